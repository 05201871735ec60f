import type { Json, JsonObject } from "../../../common/protocol/json.ts";
import type { Change, HistoryEntry } from "../../../common/protocol/records.ts";
import { memoized } from "../../../common/values/cache.ts";
import { amountText } from "../../../common/values/currencies.ts";
import { asDecimal } from "../../../common/values/decimal.ts";
import type { RecordValue } from "../../../common/values/value.ts";
import { pathRule } from "../../../language/model/currencies.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Path } from "../../../language/model/model.ts";
import { isVariable, thisRecord } from "../../../language/rules/build.ts";
import { bind } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Access } from "../../policy/access.ts";
import { masked } from "../../policy/mask.ts";
import { checkpoint, type Row, rows, type Work } from "../../storage/database.ts";
import { STEPS } from "../unit-of-work/budget.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

// History holds an amount as a number alone. Its currency at the time is worked out from the history of the fields
// on the path, so it follows their grants, renames and erasure.

const BATCH = 4;
const NEXT_CHANGES = `SELECT changes, position FROM _history WHERE record = ? AND position >= ? AND changes LIKE ?
  ORDER BY position LIMIT ${BATCH}`;
const LAST_ENTRY = "SELECT position, at FROM _history WHERE record = ? ORDER BY position DESC LIMIT 1";
const AT_ONCE = "SELECT min(position), max(position) FROM _history WHERE record = ? AND at = ?";

/** The start or the end of the write that made an entry. */
interface Edge {
  readonly position: bigint;
  readonly time: string;
  readonly isEnd: boolean;
}

/** A record or a part at one moment. */
interface Moment {
  readonly entity: Entity;
  readonly id: string;
  readonly holder: Moment | null;
  readonly edge: Edge | null;
  /** Null if the reader may not see it; undefined if history does not have it, so that it is as it is now. */
  fieldValue(name: string): Work<Json | undefined>;
}

const visiblePaths = memoized((_access: Access) => new Map<string, Rule>());

function presentValue<Result = string>(
  unitOfWork: UnitOfWork,
  entity: string,
  id: string,
  path: Path,
): Work<Result | null> {
  const { access, model } = unitOfWork;
  const [known, key] = [visiblePaths(access), [entity, ...path].join(".")];
  const rule =
    known.get(key) ?? masked(access, pathRule(model, thisRecord(entity), path), { readable: false });
  known.set(key, rule);
  return unitOfWork.resolve(() => {
    const record = unitOfWork.record(entity, id);
    if (!unitOfWork.exists(record)) return null;
    return unitOfWork.evaluate(rule, bind(unitOfWork.scope, "this", record as RecordValue)) as Result | null;
  });
}

/** Null unless the rule is a chain of fields from `this`. */
function pathOfRule(rule: Rule): Path | null {
  if (rule.kind !== "field") return isVariable(rule, "this") ? [] : null;
  const start = pathOfRule(rule.of);
  return start && [...start, rule.field];
}

function* currencyAt(unitOfWork: UnitOfWork, at: Moment, path: Path): Work<string | null> {
  const [name = "", ...rest] = path;
  const { type, formula } = fieldOf(at.entity, name);
  if (type.kind === "part of" && at.holder) return yield* currencyAt(unitOfWork, at.holder, rest);
  const value = yield* at.fieldValue(name);
  if (value === undefined && "entity" in type && !formula) {
    const target = yield* presentValue<RecordValue>(unitOfWork, at.entity.name, at.id, [name]);
    return target && (yield* currencyOfOther(unitOfWork, target, at.edge, rest));
  }
  if (value === undefined || formula?.stored === false) {
    const now = yield* presentValue(unitOfWork, at.entity.name, at.id, path);
    const repeated = formula && !formula.frozenWhen && pathOfRule(formula.rule);
    return now !== null && repeated
      ? ((yield* currencyAt(unitOfWork, at, [...repeated, ...rest])) ?? now)
      : now;
  }
  if (value === null || !("entity" in type)) return value as string | null;
  const id = typeof value === "string" ? value : ((value as JsonObject).id as string);
  return yield* currencyOfOther(unitOfWork, { entity: type.entity, id }, at.edge, rest);
}

/** Another record's history tells only those who can follow the path there today. */
function* currencyOfOther(
  unitOfWork: UnitOfWork,
  { entity, id }: Pick<RecordValue, "entity" | "id">,
  edge: Edge | null,
  path: Path,
): Work<string | null> {
  const now = yield* presentValue(unitOfWork, entity, id, path);
  if (now === null || edge === null) return now;
  const holders = yield* unitOfWork.resolve(() => withHolders(unitOfWork, unitOfWork.record(entity, id)));
  const [root = { entity, id }, ...parts] = holders.toReversed();
  // The entries of one write have one time, and come in any order.
  const [[first = null, last = null] = []] = yield* rows(AT_ONCE, [root.id, edge.time]);
  const next = edge.isEnd ? ((last ?? edge.position) as bigint) + 1n : ((first ?? edge.position) as bigint);
  let at: Moment = {
    entity: entityOf(unitOfWork.model, root.entity),
    id: root.id,
    holder: null,
    edge,
    fieldValue: (name) => valueBefore(root.id, next, name),
  };
  // A part's changes are in the history of the record that holds it, which has each part that changed in full.
  const steps = parts.map((part) => ({ id: part.id, list: part.definition.parent?.list as string }));
  for (const [depth, part] of parts.entries()) {
    const way = steps.slice(0, depth + 1);
    const fieldValue: Moment["fieldValue"] = (name) =>
      valueBefore(root.id, next, way[0]?.list as string, (from) => partIn(from, way)?.[name]);
    at = { entity: part.definition, id: part.id, holder: at, edge, fieldValue };
  }
  return (yield* currencyAt(unitOfWork, at, path)) ?? now;
}

/** The record, the one that it is part of, and so on. */
function withHolders(unitOfWork: UnitOfWork, record: LiveRecord): LiveRecord[] {
  const { parent } = record.definition;
  return parent
    ? [record, ...withHolders(unitOfWork, unitOfWork.field(record, parent.field) as LiveRecord)]
    : [record];
}

/** Follows ids down from a list of parts, as history has one. */
function partIn(
  parts: Json | undefined,
  [step, ...rest]: readonly { id: string; list: string }[],
): JsonObject | undefined {
  const part = Array.isArray(parts) ? (parts as JsonObject[]).find(({ id }) => id === step?.id) : undefined;
  return rest[0] ? partIn(part?.[rest[0].list], rest) : part;
}

function written(amount: Json, currency: string | null): Json {
  const number = asDecimal(amount);
  return number ? amountText(number, currency) : amount;
}

/** The values of a deleted record, which hold only what the reader may see, as a record has them. */
export function* deletedWithCurrencies(
  unitOfWork: UnitOfWork,
  entity: Entity,
  values: JsonObject,
): Work<JsonObject> {
  const hasAmounts = (each: Entity): boolean =>
    [...each.fields.values()].some(
      ({ type }) =>
        type.kind === "money in" ||
        (type.kind === "parts" && hasAmounts(entityOf(unitOfWork.model, type.entity))),
    );
  if (!hasAmounts(entity)) return values;
  const [last] = yield* rows(LAST_ENTRY, [String(values.id)]);
  const edge = last ? { position: last[0] as bigint, time: last[1] as string, isEnd: false } : null;
  return yield* valuesWithCurrencies(unitOfWork, entity, values, edge);
}

function* valuesWithCurrencies(
  unitOfWork: UnitOfWork,
  entity: Entity,
  values: JsonObject,
  edge: Edge | null,
  holder: Moment | null = null,
): Work<JsonObject> {
  const fieldValue: Moment["fieldValue"] = (name) => unitOfWork.resolve(() => values[name] ?? null);
  const at: Moment = { entity, id: String(values.id), holder, edge, fieldValue };
  const result: Record<string, Json> = { ...values };
  for (const [name, value] of Object.entries(values)) {
    const type = entity.fields.get(name)?.type;
    if (type?.kind === "parts") result[name] = yield* partsWithCurrencies(unitOfWork, type.entity, value, at);
    if (type?.kind !== "money in") continue;
    const currency = yield* currencyAt(unitOfWork, at, type.path);
    result[name] = written(value, currency);
    result._currencies = { ...(result._currencies as JsonObject), [name]: currency };
  }
  return result;
}

function* partsWithCurrencies(
  unitOfWork: UnitOfWork,
  entity: string,
  parts: Json,
  holder: Moment,
): Work<Json> {
  if (!Array.isArray(parts)) return parts;
  const result: Json[] = [];
  for (const part of parts) {
    if (unitOfWork.budget.spend(STEPS.row)) yield* checkpoint();
    result.push(
      yield* valuesWithCurrencies(unitOfWork, entityOf(unitOfWork.model, entity), part, holder.edge, holder),
    );
  }
  return result;
}

/** What the field held just before the entry at `position`. Undefined if it has not changed since, or not so that `pick` finds something. */
function* valueBefore(
  id: string,
  position: bigint,
  name: string,
  pick: (from: Json) => Json | undefined = (from) => from,
): Work<Json | undefined> {
  // LIKE only narrows the search, since `_` in a name matches any character.
  for (let from: bigint | undefined = position; from !== undefined; ) {
    const found: readonly Row[] = yield* rows(NEXT_CHANGES, [id, from, `%"${name}":{"from":%`]);
    for (const [changes] of found) {
      const recorded = JSON.parse(changes as string) as Record<string, Change>;
      const value = Object.hasOwn(recorded, name) ? pick((recorded[name] as Change).from) : undefined;
      if (value !== undefined) return value;
    }
    from = found.length === BATCH ? (found.at(-1)?.[1] as bigint) + 1n : undefined;
  }
  return undefined;
}

/** `isReadable` says which of the record's own fields the reader may see. */
export function* entryWithCurrencies(
  unitOfWork: UnitOfWork,
  { entity: name, id }: RecordValue,
  entry: HistoryEntry,
  position: bigint,
  isReadable: (field: string) => boolean,
): Work<HistoryEntry> {
  const entity = entityOf(unitOfWork.model, name);
  const [before, after] = [position, position + 1n].map((next): Moment => {
    const known = new Map<string, Json | undefined>();
    function* fieldValue(field: string): Work<Json | undefined> {
      if (!known.has(field)) known.set(field, isReadable(field) ? yield* valueBefore(id, next, field) : null);
      return known.get(field);
    }
    return {
      entity,
      id,
      holder: null,
      edge: { position, time: entry.at, isEnd: next > position },
      fieldValue,
    };
  }) as [Moment, Moment];
  const changes = { ...entry.changes };
  for (const [field, { from, to }] of Object.entries(changes)) {
    const type = entity.fields.get(field)?.type;
    if (type?.kind === "parts") {
      changes[field] = {
        from: yield* partsWithCurrencies(unitOfWork, type.entity, from, before),
        to: yield* partsWithCurrencies(unitOfWork, type.entity, to, after),
      };
    } else if (type?.kind === "money in") {
      const currencies = {
        from: from === null ? null : yield* currencyAt(unitOfWork, before, type.path),
        to: to === null ? null : yield* currencyAt(unitOfWork, after, type.path),
      };
      changes[field] = { from: written(from, currencies.from), to: written(to, currencies.to), currencies };
    }
  }
  return { ...entry, changes };
}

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
import { type Row, rows, type Work } from "../../storage/database.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";

// History holds an amount as a number alone. Its currency at the time is worked out from the history of the field
// that the path begins with, so it follows that field's grants, renames and erasure.

const BATCH = 4;
const NEXT_CHANGES = `SELECT changes, position FROM _history WHERE record = ? AND position >= ? AND changes LIKE ?
  ORDER BY position LIMIT ${BATCH}`;

/** A record or a part at one moment. */
interface Moment {
  readonly entity: Entity;
  readonly id: string;
  readonly holder: Moment | null;
  /** Null if the reader may not see it; undefined if history does not have it, so that it is as it is now. */
  fieldValue(name: string): Work<Json | undefined>;
}

const visiblePaths = memoized((_access: Access) => new Map<string, Rule>());

function presentValue(unitOfWork: UnitOfWork, entity: string, id: string, path: Path): Work<string | null> {
  const { access, model } = unitOfWork;
  const [known, key] = [visiblePaths(access), [entity, ...path].join(".")];
  const rule =
    known.get(key) ?? masked(access, pathRule(model, thisRecord(entity), path), { readable: false });
  known.set(key, rule);
  return unitOfWork.resolve(() => {
    const record = unitOfWork.record(entity, id);
    if (!unitOfWork.exists(record)) return null;
    return unitOfWork.evaluate(rule, bind(unitOfWork.scope, "this", record as RecordValue)) as string | null;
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
  if (value === undefined || formula?.stored === false) {
    const now = yield* presentValue(unitOfWork, at.entity.name, at.id, path);
    const repeated = formula && !formula.frozenWhen && pathOfRule(formula.rule);
    return now !== null && repeated
      ? ((yield* currencyAt(unitOfWork, at, [...repeated, ...rest])) ?? now)
      : now;
  }
  if (value === null || !("entity" in type)) return value as string | null;
  const id = typeof value === "string" ? value : ((value as JsonObject).id as string);
  return yield* presentValue(unitOfWork, type.entity, id, rest);
}

function written(amount: Json, currency: string | null): Json {
  const number = asDecimal(amount);
  return number ? amountText(number, currency) : amount;
}

/** The values of a deleted record or a part, which hold only what the reader may see, as a record has them. */
export function* valuesWithCurrencies(
  unitOfWork: UnitOfWork,
  entity: Entity,
  values: JsonObject,
  holder: Moment | null = null,
): Work<JsonObject> {
  const fieldValue: Moment["fieldValue"] = (name) => unitOfWork.resolve(() => values[name] ?? null);
  const at: Moment = { entity, id: String(values.id), holder, fieldValue };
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
  for (const part of parts)
    result.push(yield* valuesWithCurrencies(unitOfWork, entityOf(unitOfWork.model, entity), part, holder));
  return result;
}

/** What the field held just before the entry at `position`. Undefined if it has not changed since. */
function* valueBefore(id: string, position: bigint, name: string): Work<Json | undefined> {
  // LIKE only narrows the search, since `_` in a name matches any character.
  for (let from: bigint | undefined = position; from !== undefined; ) {
    const found: readonly Row[] = yield* rows(NEXT_CHANGES, [id, from, `%"${name}":{"from":%`]);
    for (const [changes] of found) {
      const recorded = JSON.parse(changes as string) as Record<string, Change>;
      if (Object.hasOwn(recorded, name)) return recorded[name]?.from;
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
    return { entity, id, holder: null, fieldValue };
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

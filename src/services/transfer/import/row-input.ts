import { emptyValue, fitValue, holdsFreeText, inputForm } from "../../../common/field-types/values.ts";
import type { Message } from "../../../common/i18n/server.ts";
import type { BuiltInCode } from "../../../common/protocol/problems.ts";
import { memoized } from "../../../common/values/cache.ts";
import { cellItems } from "../../../common/values/cells/words.ts";
import type { Value } from "../../../common/values/value.ts";
import { entityOf, rootOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import type { FiredUntil, Input, LiveRecord, UnitOfWork } from "../../../runtime/engine/index.ts";
import {
  isReadable,
  keyText,
  matchKey,
  notFound,
  Problem,
  quote,
  type RecordFinder,
  titleOf,
} from "../../../runtime/engine/index.ts";
import type { Access } from "../../../runtime/policy/access.ts";
import type { Work } from "../../../runtime/storage/database.ts";
import { visiblePath } from "../../../runtime/storage/queries/record-json.ts";
import { isIgnored } from "./columns.ts";
import { ownFailure } from "./counts.ts";
import type { FormedColumn } from "./first-pass.ts";
import type { ReadRow } from "./read-row.ts";

export interface Job {
  readonly entity: Entity;
  readonly columns: readonly FormedColumn[];
  readonly match: Field | null;
  readonly asIs: boolean;
  readonly firedUntil?: FiredUntil;
  readonly finder: RecordFinder;
  /**
   * A row may refer to a record that a later row creates. It is deferred in the `first` round, and in each `later`
   * one, which matches titles too. The `cycle` round stores it without that reference, and the `last` adds it.
   */
  readonly round: "first" | "later" | "cycle" | "last";
}

/** Thrown for a row that must wait, before it has changed anything. */
export class RowDeferred {}

const visibleValue = memoized((access: Access) =>
  memoized((entity: Entity) => memoized((field: Field) => visiblePath(access, entity, [field.name]))),
);

/** The fields that only actions and effects set, unless a grant names them. */
const managedOnly = memoized((model: Model) =>
  memoized((entity: Entity) => {
    const { root, prefix } = rootOf(model, entity);
    const grants = model.grants.filter((grant) => grant.entity === root.name && grant.can !== "read");
    const isGranted = ({ name }: Field): boolean => grants.some(({ fields }) => fields.has(prefix + name));
    return new Set([...entity.fields.values()].filter((field) => field.managed && !isGranted(field)));
  }),
);

/** Those whose cell a new record takes as it is. */
const ordinaryFields = memoized((model: Model) =>
  memoized((entity: Entity) => {
    const isOrdinary = (field: Field): boolean =>
      !(field.system || field.sequence || "entity" in field.type || field.formula || isIgnored(field, false));
    return new Set(
      [...entity.fields.values()].filter(
        (field) => isOrdinary(field) && !managedOnly(model)(entity).has(field),
      ),
    );
  }),
);

function refusal({ model }: UnitOfWork, code: BuiltInCode, field: string, detail: Message): Problem {
  return new Problem([ownFailure(model, code, detail, field)]);
}

/**
 * The field's value as the importer may see it. Comparing a cell with the real value would reveal hidden
 * ones.
 */
function visibleValueOf(unitOfWork: UnitOfWork, record: LiveRecord, field: Field): Value {
  const rule = visibleValue(unitOfWork.access)(record.definition)(field);
  return unitOfWork.evaluate(rule, unitOfWork.about(record)) ?? emptyValue(field.type);
}

function* named(
  unitOfWork: UnitOfWork,
  finder: RecordFinder,
  entity: Entity,
  text: string,
  present: readonly LiveRecord[],
  keysAlone: boolean,
): Work<LiveRecord[]> {
  const kept = yield* unitOfWork.resolve(() =>
    present.filter((each) => each.id === text || titleOf(unitOfWork, each) === text),
  );
  return kept.length > 0 ? kept : yield* finder[keysAlone ? "byKey" : "find"](unitOfWork, entity, text);
}

/** The records that a cell names. `present` are those that the field has now, which their titles always name. */
export function* targetsOf(
  unitOfWork: UnitOfWork,
  job: Job,
  field: Field,
  cell: string | readonly string[],
  present: readonly LiveRecord[] = [],
): Work<LiveRecord[]> {
  if (!("entity" in field.type)) return [];
  const entity = entityOf(unitOfWork.model, field.type.entity);
  const isOwn = entity === job.entity;
  const keysAlone = isOwn && job.round === "first";
  const find = (text: string): Work<LiveRecord[]> =>
    named(unitOfWork, job.finder, entity, text, present, keysAlone);
  const isOne = field.type.kind !== "many" || (typeof cell === "string" && (yield* find(cell)).length > 0);
  const targets: LiveRecord[] = [];
  for (const text of typeof cell !== "string" ? cell : isOne ? [cell] : cellItems(cell)) {
    const [target, other] = yield* find(text);
    if (!target && isOwn && job.round === "cycle") continue;
    if (!target && isOwn && job.round !== "last") throw new RowDeferred();
    if (!target || other) {
      throw refusal(unitOfWork, "INVALID", field.name, (t) =>
        other ? t.importing.several(quote(text), entity.plural) : t.importing.none(quote(text), entity.label),
      );
    }
    targets.push(target);
  }
  return targets;
}

/** The stored record that the row is about, if any. A part is matched among those of its `holder`. */
export function* existingFor(
  unitOfWork: UnitOfWork,
  job: Job,
  row: ReadRow,
  holder: LiveRecord | null,
): Work<LiveRecord | null> {
  const { entity, match, finder, asIs } = job;
  if (row.id !== null) {
    const record = yield* unitOfWork.load(entity.name, row.id);
    if (yield* unitOfWork.resolve(() => isReadable(unitOfWork, record))) return record;
    if (asIs) return null;
    const hint = "No record has this id. Empty the cell to make a new one, or keep the id with --as-is.";
    throw refusal(
      unitOfWork,
      "NOT_FOUND",
      "id",
      unitOfWork.actor.operator ? hint : notFound(entity).failures[0].message,
    );
  }
  const cell = match && (row.values.get(match) ?? null);
  if (!match || cell === null) return null;
  const [value = cell] = yield* targetsOf(unitOfWork, job, match, cell as string);
  const siblings =
    holder &&
    entity.parent &&
    (yield* unitOfWork.resolve(() => unitOfWork.partsOf(holder, entity.parent?.list ?? "")));
  const [found = null, other] = siblings
    ? yield* unitOfWork.resolve(() =>
        siblings.filter(
          (part) =>
            isReadable(unitOfWork, part) &&
            matchKey(entity, match, visibleValueOf(unitOfWork, part, match)) ===
              matchKey(entity, match, value),
        ),
      )
    : yield* finder.byField(unitOfWork, entity, match, value);
  if (!other) return found;
  throw refusal(unitOfWork, "INVALID", match.name, (t) =>
    t.importing.several(quote(keyText(cell)), entity.plural),
  );
}

function isSame({ type }: Field, one: Value, other: Value): boolean {
  // A cell loses its padding, which is no edit of a stored text that has some.
  const spelled = (value: Value): string => {
    const reading = holdsFreeText(type) ? fitValue(type, value) : null;
    return JSON.stringify(inputForm(type, reading && "value" in reading ? reading.value : value));
  };
  return spelled(one) === spelled(other);
}

/** Whether a new record would come out the same without this value. */
function isRedundant({ entity, asIs }: Job, field: Field, value: Value, wasEmpty: boolean): boolean {
  if (field.type.kind === "part of") return true;
  if (field.formula) return false;
  if (field.system && field.name === "state") return wasEmpty || value === entity.workflow?.starts;
  // Under `--as-is`, an empty cell means that the other system had no value, so a default must not fill it.
  if (wasEmpty) return !asIs || !field.default || field.required === true || field.type.kind === "boolean";
  return value === false && !field.default;
}

/** The row as the API would take it: for a stored record, only what differs. */
export function* inputOf(
  unitOfWork: UnitOfWork,
  job: Job,
  row: ReadRow,
  record: LiveRecord | null,
): Work<Input> {
  const { model, actor } = unitOfWork;
  const input: Record<string, unknown> = Object.assign({}, row.parts);
  const ordinary = ordinaryFields(model)(job.entity);
  /** Frozen values that change nothing themselves, but must hold if another cell freezes the record. */
  let toFreeze: Record<string, unknown> | null = null;
  for (const field of row.values.keys()) {
    const cell = row.values.get(field) ?? null;
    if (!record && cell !== null && cell !== false && ordinary.has(field)) {
      input[field.name] = inputForm(field.type, cell);
      continue;
    }
    if (isIgnored(field, job.asIs && !(record && field.system))) continue;
    if (field.sequence?.at === null && cell === null && job.asIs && !record && job.round === "first") {
      // A sequence number that is generated now could collide with one that a later row brings.
      throw new RowDeferred();
    }
    const present = record
      ? yield* unitOfWork.resolve(() => visibleValueOf(unitOfWork, record, field))
      : null;
    let value = cell ?? emptyValue(field.type);
    if ("entity" in field.type && cell !== null && (record || field.type.kind !== "part of")) {
      const targets = yield* targetsOf(
        unitOfWork,
        job,
        field,
        cell as string,
        [present ?? []].flat() as LiveRecord[],
      );
      value = field.type.kind === "many" ? targets : (targets[0] ?? null);
    }
    const isNeedless = record
      ? isSame(field, present, value) || (cell === null && (field.system || field.type.kind === "part of"))
      : isRedundant(job, field, value, cell === null);
    if (record && field.formula && (isNeedless || !unitOfWork.isFrozen(record, field))) {
      toFreeze ??= {};
      toFreeze[field.name] = inputForm(field.type, value);
      continue;
    }
    // The cell that found the record names it, and does not respell it.
    if (isNeedless || (record && field === job.match && row.id === null)) continue;
    const needsAsIs = field.system || field.sequence || managedOnly(model)(job.entity).has(field);
    if (needsAsIs && actor.operator && !job.asIs) {
      const detail = `${field.label} is set by the app itself. To move records in from another system, use --as-is.`;
      throw refusal(unitOfWork, "FORBIDDEN", field.name, detail);
    }
    if (field.type.kind === "part of")
      throw refusal(unitOfWork, "FORBIDDEN", field.name, (t) => t.forbidden.write(field.label));
    input[field.name] = inputForm(field.type, value);
  }
  return toFreeze && Object.keys(input).length > 0 ? { ...toFreeze, ...input } : input;
}

import { inputForm } from "../../common/field-types/values.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Field, SpecPromise } from "../../language/model/model.ts";
import type { LiveRecord, UnitOfWork } from "../../runtime/engine/index.ts";
import type { Work } from "../../runtime/storage/database.ts";
import { currencyOf, shownFields } from "../symbolic/changes.ts";

// Whether a promise has really been broken, asked of the engine and not of the solver. For `read`, see `observation.ts`.

export function meets(
  unitOfWork: UnitOfWork,
  { when }: SpecPromise,
  record: LiveRecord,
  me = unitOfWork.me,
): boolean {
  return !when || unitOfWork.evaluate(when, unitOfWork.about(record, me)) === true;
}

/** A record that exists, or is read, against a promise. */
export interface Violation {
  readonly record: LiveRecord;
  /** What the reader is shown, which may be of another record, and how that gives the secret away. Null for the record itself. */
  readonly shown: { readonly record: LiveRecord; readonly what: string; readonly how: string | null } | null;
}

export function storedRecord(unitOfWork: UnitOfWork, promise: SpecPromise): Work<Violation | undefined> {
  return unitOfWork.resolve(() => {
    const record = (unitOfWork.all(promise.entity) as LiveRecord[]).find((each) =>
      meets(unitOfWork, promise, each),
    );
    return record && { record, shown: null };
  });
}

/** A record that a step has made, changed, deleted or acted on against a promise. */
export interface Breach {
  readonly record: LiveRecord;
  /** The label of the field that has changed. */
  readonly field: string | null;
}

/** By id. `values` has each promised field's label, and its value as text. */
export type Snapshot = ReadonlyMap<
  string,
  { record: LiveRecord; meets: boolean; values: readonly (readonly [string, string])[] }
>;

/** It is empty unless the promise is about creating, updating or deleting. */
export function snapshotOf(unitOfWork: UnitOfWork, promise: SpecPromise): Work<Snapshot> {
  const { never } = promise;
  const entity = entityOf(unitOfWork.model, promise.entity);
  const paths = never.kind === "update" ? (never.fields ?? shownFields(entity).map(({ name }) => name)) : [];
  const isAboutWrites = never.kind === "create" || never.kind === "update" || never.kind === "delete";
  return unitOfWork.resolve(() => {
    const records = isAboutWrites ? (unitOfWork.all(entity.name) as LiveRecord[]) : [];
    const valuesOf = (record: LiveRecord): [string, string][] =>
      paths.map((path) => {
        const [name = "", ...rest] = path.split(".");
        const field = fieldOf(entity, name);
        return [field.label, JSON.stringify(shownValue(unitOfWork, record, field, rest))];
      });
    return new Map(
      records.map((record) => [
        record.id,
        { record, meets: meets(unitOfWork, promise, record), values: valuesOf(record) },
      ]),
    );
  });
}

function shownValue(
  unitOfWork: UnitOfWork,
  record: LiveRecord,
  field: Field,
  [name, ...rest]: readonly string[],
): unknown {
  if (field.type.kind !== "parts") {
    const value = inputForm(field.type, unitOfWork.field(record, field.name));
    const currency = value === null ? null : currencyOf(unitOfWork.model, record.definition, field);
    return currency ? [value, unitOfWork.evaluate(currency, unitOfWork.about(record, null))] : value;
  }
  return unitOfWork.partsOf(record, field.name).map((part) => {
    const fields = name === undefined ? shownFields(part.definition) : [fieldOf(part.definition, name)];
    return [part.id, fields.map((each) => shownValue(unitOfWork, part, each, rest))];
  });
}

export function breachBetween({ never }: SpecPromise, before: Snapshot, after: Snapshot): Breach | null {
  for (const [id, now] of after)
    if (never.kind === "create" && now.meets && !before.has(id)) return { record: now.record, field: null };
  for (const [id, { record, meets: met, values }] of before) {
    const now = after.get(id);
    if (met && !now && never.kind === "delete") return { record, field: null };
    const changed =
      met && now ? values.find(([, text], place) => now.values[place]?.[1] !== text) : undefined;
    if (changed) return { record, field: changed[0] };
  }
  return null;
}

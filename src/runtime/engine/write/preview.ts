import { fieldOf, rootOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { isGranted } from "../../policy/permits.ts";
import type { Work } from "../../storage/database.ts";
import type { JsonText } from "../api.ts";
import { onTheWire, Problem } from "../problem.ts";
import {
  abilitiesOf,
  type FieldVisibility,
  pathsOf,
  permissionsOn,
  permitsOn,
  type RecordPermissions,
  readerVisibility,
  viewOf,
} from "../read/permissions.ts";
import { readableRecord, requireEntity } from "../request-checks.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { type Draft, draftCreate, draftUpdate } from "./draft.ts";
import { runOnCreate } from "./effects.ts";
import { runAndValidate } from "./finish.ts";
import { asInput, type Input } from "./permission.ts";
import { censored } from "./taint/censor.ts";
import { taintOf } from "./taint/of-write.ts";
import type { Taint } from "./taint/taint.ts";
import type { Transaction } from "./transaction.ts";
import { shownFields, unsavedValues } from "./unsaved-record.ts";

interface Previewed extends Draft {
  readonly permissions: RecordPermissions;
  /** The paths that the form has by itself: what its user may fill in, or could read before the edit. */
  readonly known: readonly string[];
}

/** Runs the write as far as its validation. The caller undoes the transaction. */
export function* previewRecord(transaction: Transaction, name: string, body: unknown): Work<JsonText> {
  const { id = null, ...input } = asInput(body);
  if (id !== null && typeof id !== "string")
    throw Problem.of("INVALID", "id must be the id of a record.", "id");
  const entity = requireEntity(transaction, name, id === null ? "create" : "update");
  const draft = yield* id === null
    ? previewCreate(transaction, entity, input)
    : previewUpdate(transaction, entity, id, input);
  const { record, refusal, permissions } = draft;
  transaction.previewed = record;
  if (!refusal) yield* runAndValidate(transaction, runOnCreate(transaction, draft.made, transaction.cause));
  else if (transaction.failures.length === 0) transaction.failures.push(...refusal.failures);
  yield* transaction.flush();

  const taint = taintOf(transaction) as Taint;
  const known = new Set(draft.known);
  function isAllowed(holder: Entity, field: Field): boolean {
    const isKnown = !isGranted(field) || known.has(rootOf(transaction.model, holder).prefix + field.name);
    if (!isKnown && !record.isNew) return false;
    return taint.isReadableAfter(holder, field) || (isKnown && !taint.isSetByEffect(holder, field));
  }
  const shown = yield* shownFields(transaction, taint, record, isAllowed);
  const values = yield* unsavedValues(transaction, taint, record, shown);
  blankWhatIsNotGivenYet(transaction, record, values);
  const view = yield* viewOf(
    transaction,
    record,
    permissions,
    formVisibility(transaction, taint, entity, shown),
  );
  const errors = transaction.failures.map((each) => onTheWire(transaction.model, each));
  return JSON.stringify({ ...values, _can: abilitiesOf(permissions), _view: view, _errors: errors });
}

function* previewCreate(transaction: Transaction, entity: Entity, input: Input): Work<Previewed> {
  const draft = yield* draftCreate(transaction, entity, input);
  const writable = pathsOf(transaction.access.permits(entity, "create"));
  return { ...draft, known: writable, permissions: { writable, deletable: false, actions: [] } };
}

/** What the actor may do is that of the stored record, since input that is never stored must not widen access. */
function* previewUpdate(transaction: Transaction, entity: Entity, id: string, input: Input): Work<Previewed> {
  const record = yield* readableRecord(transaction, entity, id);
  const before = yield* transaction.resolve(() => ({
    permissions: permissionsOn(transaction, record),
    known: pathsOf(permitsOn(transaction, record, "read")),
  }));
  const draft = yield* draftUpdate(transaction, entity, id, input);
  if (draft.refusal) throw draft.refusal;
  return { ...draft, ...before };
}

/** A rule of the layout sees what the form shows, and of other records what the actor may read. */
function formVisibility(
  transaction: Transaction,
  taint: Taint,
  root: Entity,
  shown: ReadonlySet<Field>,
): FieldVisibility {
  const reader = readerVisibility(transaction);
  return {
    shows: ({ definition }, name) => shown.has(fieldOf(definition, name)),
    verdict(rule, record) {
      const isOffForm = (entity: Entity, field: Field): boolean =>
        rootOf(transaction.model, entity).root === root &&
        field.type.kind !== "referrers" &&
        !shown.has(field);
      const onForm = censored(transaction, rule, isOffForm);
      if (taint.isCleanRule(record, onForm)) return transaction.holds(onForm, record);
      return reader.verdict(
        censored(transaction, onForm, (_, field) => taint.isWithheld(field, "any")),
        record,
      );
    },
  };
}

function blankWhatIsNotGivenYet(
  transaction: Transaction,
  record: LiveRecord,
  values: Record<string, unknown>,
): void {
  if (record.isNew) values.id = null;
  for (const { name, type, sequence } of record.definition.fields.values()) {
    if (!Object.hasOwn(values, name)) continue;
    if (sequence && record.changes.has(name)) values[name] = null;
    if (type.kind !== "parts") continue;
    for (const item of values[name] as Record<string, unknown>[]) {
      blankWhatIsNotGivenYet(transaction, transaction.record(type.entity, item.id as string), item);
    }
  }
}

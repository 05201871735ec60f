import { memoized } from "../../../common/values/cache.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { ownFieldsRead } from "../../../language/model/reads.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { store, valueFor } from "./assign.ts";
import type { Given } from "./input.ts";
import type { Cause, Transaction } from "./transaction.ts";

/**
 * The fields with a default, and the parts, each after all that it reads. Parts come as late as they
 * can, so that their defaults see their parent's.
 */
export const fillingOrder: (entity: Entity) => readonly Field[] = memoized((entity: Entity): Field[] => {
  const ordered = new Set<Field>();
  const visiting = new Set<Field>();
  const reads = (field: Field): Field[] =>
    field.default ? [...ownFieldsRead(entity, field.default)].map((name) => fieldOf(entity, name)) : [];
  function add(field: Field): void {
    if (visiting.has(field)) return;
    visiting.add(field);
    reads(field).forEach(add);
    if (field.default || field.type.kind === "parts") ordered.add(field);
  }
  const needsParts = (field: Field): boolean => field.type.kind === "parts" || reads(field).some(needsParts);
  const fields = [...entity.fields.values()];
  fields.filter((field) => !needsParts(field)).forEach(add);
  fields.forEach(add);
  return [...ordered];
});

/** Fills what was left out, in a record if it is new and in its new parts. */
export function* fillDefaults(
  transaction: Transaction,
  record: LiveRecord,
  given: Given,
  cause: Cause,
): Work<void> {
  if (transaction.isDueToPause()) yield* checkpoint();
  const supplied = given.get(record);
  for (const field of fillingOrder(record.definition)) {
    if (field.type.kind === "parts" && record.changes.has(field.name)) {
      for (const part of transaction.partsOf(record, field.name))
        yield* fillDefaults(transaction, part, given, cause);
    } else if (field.default && supplied && !supplied.has(field.name)) {
      const reading = yield* valueFor(transaction, field, field.default, transaction.about(record, cause.me));
      yield* store(transaction, record, field, reading, cause);
    }
  }
}

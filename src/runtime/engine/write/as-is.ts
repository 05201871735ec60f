import { isWayBack } from "../../../common/field-types/index.ts";
import { memoized } from "../../../common/values/cache.ts";
import { freezablesOf } from "../../../language/model/frozen.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Model } from "../../../language/model/model.ts";
import { ownFieldsRead } from "../../../language/model/reads.ts";
import { fieldRule, TRUE, thisRecord } from "../../../language/rules/build.ts";
import { execute, rows, type Work } from "../../storage/database.ts";
import { matchingSql } from "../../storage/queries/rows.ts";
import { type FiredUntil, settleImportedTimers } from "../background/imported-timers.ts";
import { scheduleTimers } from "../background/timer-scheduling.ts";
import { failure, Problem, throwIfAny } from "../problem.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { endSignInsOfDeactivated } from "./accounts.ts";
import { fillDefaults } from "./defaults.ts";
import { applyInput } from "./input.ts";
import { checkPartCounts } from "./part-count.ts";
import type { Input } from "./permission.ts";
import { advanceCounter, giveNumbers } from "./sequences.ts";
import type { Transaction } from "./transaction.ts";
import { validate } from "./validation.ts";
import { Watchers } from "./watchers.ts";

// A record from another system has already been through its workflow. It may come in any state, with
// its id, numbers and frozen values, and sets off no effect or call. The proofs assume that no stored record breaks
// an `exist` promise, and this write is not among those that they cover, so it checks those itself.

const existPromises = memoized((model: Model) =>
  model.promises
    .filter(({ never }) => never.kind === "exist")
    .map(({ name, entity, when }) => ({ name, entity: entityOf(model, entity), rule: when ?? TRUE })),
);

const promiseWatchers = memoized((model: Model) => new Watchers(model, existPromises(model)));

/** Updates `existing`, or else makes a record, with the id in the input if it has one. */
export function* writeAsIs(
  transaction: Transaction,
  entity: Entity,
  existing: LiveRecord | null,
  input: Input,
  firedUntil?: FiredUntil,
): Work<LiveRecord> {
  const { cause, actor } = transaction;
  if (!actor.operator) throw Problem.of("FORBIDDEN", "Only whoever holds the database can import as is.");
  if (!existing && typeof input.id === "string") {
    yield* requireFreeId(entity, input.id);
    // A deleted record that comes back under its id must not be erased as one.
    yield* execute("DELETE FROM _deleted WHERE id = ?", [input.id]);
  }
  const record = existing ?? transaction.make(entity, cause, null, input.id as string | undefined);
  if (existing) transaction.journal.opened(record, "update", cause);
  transaction.addSubject(record);
  const { given } = yield* applyInput(transaction, record, input, { keepIds: true });
  yield* requireFreeNumbers(transaction);
  yield* fillDefaults(transaction, record, given, cause);
  transaction.publishNewRecords();
  for (const each of transaction.touched) {
    for (const field of each.table.columns)
      if (field.sequence && each.changes.get(field.name)) yield* advanceCounter(transaction, each, field);
  }
  for (const each of given.keys()) yield* giveNumbers(transaction, each, null, cause);
  yield* checkPartCounts(transaction);
  for (const each of given.keys()) yield* transaction.resolve(() => requireFrozenValues(transaction, each));
  yield* transaction.freezer.freeze();
  yield* validate(transaction);
  yield* checkPromises(transaction);
  throwIfAny(transaction.failures);
  yield* transaction.journal.write("import as is");
  yield* endSignInsOfDeactivated(transaction);
  yield* settleImportedTimers(transaction, yield* scheduleTimers(transaction), firedUntil);
  throwIfAny(transaction.failures);
  yield* transaction.retention.write();
  return record;
}

/** A record's parts, and the records that refer to it, come in later files. By then a total of them would be frozen at 0. */
function requireFrozenValues(transaction: Transaction, record: LiveRecord): void {
  const entity = record.definition;
  for (const { field, when } of freezablesOf(entity)) {
    if (transaction.freezer.isGiven(record, field) || !transaction.holds(when, record)) continue;
    const list = [...ownFieldsRead(entity, fieldRule(thisRecord(entity.name), field))]
      .map((name) => fieldOf(entity, name))
      .find(({ name, type }) => isWayBack(type) && !record.changes.has(name));
    if (!list) continue;
    const problem = `is frozen in this record, and is made from its ${list.label}, which the row does not hold, so it needs a column of its own`;
    transaction.refuse(record, field, problem, "REQUIRED");
  }
}

/** History and comments are found by a record's id alone, so two entities that shared one would show each other's. */
function* requireFreeId(entity: Entity, id: string): Work<void> {
  const select = "SELECT 1 FROM _history WHERE record = ? AND entity <> ? LIMIT 1";
  if ((yield* rows(select, [id, entity.name])).length === 0) return;
  const detail =
    "A record of another entity has had this id. Leave the column out with --skip, to get new ones.";
  throw Problem.of("DUPLICATE", detail, "id");
}

/** Before anything is stored, since a sequence has a unique index. */
function* requireFreeNumbers(transaction: Transaction): Work<void> {
  const seen = new Set<string>();
  for (const record of transaction.touched) {
    for (const { name, label, sequence } of record.table.columns) {
      const number = sequence && record.changes.get(name);
      if (typeof number !== "string") continue;
      const key = `${record.entity}.${name} ${number}`;
      if (seen.has(key) || (yield* rows(matchingSql(record.entity, [name]), [number])).length > 0) {
        const place = transaction.placeOf(record, name);
        throw Problem.of("DUPLICATE", (t) => t.record.duplicate(record.definition.label, [label]), place);
      }
      seen.add(key);
    }
  }
}

function* checkPromises(transaction: Transaction): Work<void> {
  const { model } = transaction;
  const changes = yield* transaction.netChanges();
  const affected = yield* promiseWatchers(model).affected(transaction, changes);
  for (const promise of existPromises(model)) {
    const made = [...changes.keys()].filter(
      ({ isNew, definition }) => isNew && definition === promise.entity,
    );
    const records = [...made, ...(affected.get(promise) ?? [])];
    const breaking = yield* transaction.resolve(() =>
      records.find((each) => transaction.holds(promise.rule, each)),
    );
    if (!breaking) continue;
    const place = transaction.placeOf(breaking, null);
    transaction.failures.push(failure("INVALID", `This would break the promise "${promise.name}".`, place));
  }
}

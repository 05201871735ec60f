import type { TriggerKind } from "../../../language/model/triggers.ts";
import type { Work } from "../../storage/database.ts";
import { queueCallsOnChanges } from "../background/calls.ts";
import { scheduleTimers } from "../background/timer-scheduling.ts";
import { Problem, throwIfAny } from "../problem.ts";
import { endSignInsOfDeactivated } from "./accounts.ts";
import { checkPartCounts } from "./part-count.ts";
import { checkRanges } from "./ranges.ts";
import { react } from "./reactions.ts";
import type { Transaction } from "./transaction.ts";
import { validate } from "./validation.ts";
import { checkWarnings, type OwnWrite } from "./warnings.ts";

/** Effects, then `auto` actions, then freezing, then validation. Leaves every failure in the transaction's list. */
export function* runAndValidate(transaction: Transaction, effects: Work<void>): Work<void> {
  try {
    yield* effects;
    yield* react(transaction, transaction.cause);
    yield* checkPartCounts(transaction);
    yield* checkRanges(transaction);
    yield* transaction.freezer.freeze();
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    // If an effect failed because input is missing, naming the missing field helps more than its error.
    if (transaction.failures.length === 0) yield* transaction.resolve(() => noteMissingInput(transaction));
    if (transaction.failures.length === 0) transaction.failures.push(...error.failures);
    return;
  }
  yield* validate(transaction);
}

/** The second half of every write: all that `runAndValidate` does, then warnings, history, calls, timers and erasing. */
export function* finish(
  transaction: Transaction,
  trigger: TriggerKind,
  effects: Work<void>,
  own?: OwnWrite,
): Work<void> {
  yield* runAndValidate(transaction, effects);
  throwIfAny(transaction.failures);
  if (own) yield* checkWarnings(transaction, own);
  yield* transaction.journal.write(trigger);
  yield* queueCallsOnChanges(transaction);
  yield* endSignInsOfDeactivated(transaction);
  yield* scheduleTimers(transaction);
  if (transaction.concernsRetention) yield* transaction.retention.write();
}

function noteMissingInput(transaction: Transaction): void {
  for (const record of transaction.touched) {
    if (record.deleted || transaction.causeOf(record) !== transaction.cause) continue;
    for (const field of record.table.columns) {
      const isInput = field.required === true && !field.managed && !field.sequence && !field.formula;
      if (isInput && transaction.field(record, field.name) === null) {
        transaction.refuse(record, field, (t) => t.field.required, "REQUIRED");
      }
    }
  }
}

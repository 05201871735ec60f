import type { Json } from "../../protocol/json.ts";
import { bind, type Scope } from "../../rules/scope.ts";
import type { Effect } from "../../rules/tree.ts";
import type { Receiver } from "../../spec/model.ts";
import { execute, firstRow, type Work } from "../../storage/database.ts";
import type { RecordValue, Value } from "../../values/value.ts";
import { Problem } from "../problem.ts";
import { stateOf } from "../transitions.ts";
import { makeTransition, runEffects } from "../write/effects.ts";
import { finish } from "../write/finish.ts";
import { digest } from "../write/idempotency.ts";
import type { Transaction } from "../write/transaction.ts";
import { apiValue } from "./api-values.ts";
import { arm, forgetTimer, whenHolds } from "./arming.ts";
import { findTimer } from "./timers.ts";

// The writes that nobody asks for. Each ends in `finish`, as a person's does.

/** A date that moves every day would otherwise make the list grow for ever. */
const REMEMBERED_DATES = 1000;

export type Reception = "done" | "ignored" | "repeated";

/** Does nothing unless the timer is due, so that whoever comes second finds it done. */
export function* fireTimer(transaction: Transaction, id: string): Work<void> {
  const select =
    "SELECT entity, record, action, ordinal, moment, fired FROM _timer WHERE id = ? AND due_at <= ?";
  const stored = yield* firstRow(select, [id, transaction.now]);
  if (!stored) return;
  const [entity, recordId, action, ordinal, moment, fired] = stored as [
    string,
    string,
    string,
    bigint,
    string,
    string,
  ];
  const timer = findTimer(transaction.model, entity, action, Number(ordinal));
  if (!timer) return yield* forgetTimer(id);
  const record = yield* transaction.load(entity, recordId);
  const holds = yield* transaction.resolve(
    () =>
      transaction.exists(record) &&
      timer.row.from.includes(stateOf(transaction, record)) &&
      whenHolds(transaction, timer, record),
  );
  if (holds) {
    const isDate = timer.after.type.kind === "date" || timer.after.type.kind === "date-time";
    const dates = isDate ? [...(JSON.parse(fired) as string[]), moment].slice(-REMEMBERED_DATES) : [];
    const update = "UPDATE _timer SET since = ?, fired = ?, tries = 0 WHERE id = ?";
    yield* execute(update, [transaction.now, JSON.stringify(dates), id]);
    yield* execute("DELETE FROM _try WHERE job = ?", [id]);
    transaction.journal.opened(record, action, transaction.cause);
    yield* finish(
      transaction,
      makeTransition(transaction, record, timer.action, timer.row, transaction.cause),
    );
  }
  yield* arm(transaction, timer, record, false);
}

/** A call's Then or Failing. If its record has been deleted, `this` is null. */
export function* runAfterCall(
  transaction: Transaction,
  effects: readonly Effect[],
  subject: RecordValue | null,
  response: Json,
): Work<void> {
  const record = subject && (yield* transaction.load(subject.entity, subject.id));
  const scope = record && transaction.exists(record) ? transaction.about(record) : transaction.scope;
  yield* runAndFinish(transaction, effects, bind(scope, "response", jsonValue(response)));
}

/** A failure undoes the note of `Once per` with everything else, so that the sender can try again. */
export function* takeDelivery(transaction: Transaction, receiver: Receiver, request: Json): Work<Reception> {
  const scope = bind(transaction.scope, "request", jsonValue(request));
  const { name, label, oncePer, when } = receiver;
  let key: string | null = null;
  if (oncePer) {
    const value = yield* transaction.resolve(() => transaction.evaluate(oncePer, scope));
    key = value === null ? null : digest(yield* apiValue(transaction, value, oncePer.type, null));
    if (yield* firstRow("SELECT 1 FROM _received WHERE name = ? AND key_hash = ?", [name, key]))
      return "repeated";
  }
  if (when && (yield* transaction.resolve(() => transaction.evaluate(when, scope))) !== true)
    return "ignored";
  if (oncePer) {
    if (key === null)
      throw Problem.of("INVALID", `The body lacks the value that ${label} is taken once per.`);
    yield* execute("INSERT INTO _received (name, key_hash, at) VALUES (?, ?, ?)", [
      name,
      key,
      transaction.now,
    ]);
  }
  yield* runAndFinish(transaction, receiver.effects, scope);
  return "done";
}

function runAndFinish(transaction: Transaction, effects: readonly Effect[], scope: Scope): Work<void> {
  return finish(transaction, runEffects(transaction, effects, scope, transaction.cause));
}

function jsonValue(json: Json): Value {
  return json === null ? null : { json };
}

import type { Json, JsonObject } from "../../../common/protocol/json.ts";
import { DAY_MS } from "../../../common/values/duration.ts";
import { instantPlusDuration } from "../../../common/values/time.ts";
import type { RecordValue } from "../../../common/values/value.ts";
import type { Receiver } from "../../../language/model/model.ts";
import type { TriggerKind } from "../../../language/model/triggers.ts";
import { isSecretHeader } from "../../../language/model/webhooks.ts";
import { jsonValue } from "../../../language/rules/json.ts";
import { bind, type Scope } from "../../../language/rules/scope.ts";
import type { Effect } from "../../../language/rules/tree.ts";
import { execute, firstRow, type Work } from "../../storage/database.ts";
import { Problem } from "../problem.ts";
import { runEffects } from "../write/effects.ts";
import { finish } from "../write/finish.ts";
import { digest } from "../write/idempotency.ts";
import type { Transaction } from "../write/transaction.ts";
import { apiValue } from "./api-values.ts";

// Two writes that have no actor: the end of a call, and a webhook. Each ends in `finish`, as a person's does.

/** Far longer than any sender repeats a delivery. A value of `Once per` may come again at any time, so it is kept for good. */
const DELIVERY_IDS_KEPT_MS = 90 * DAY_MS;

export type Reception = "done" | "ignored" | "repeated";

/** What comes with a webhook besides its body. */
export interface Envelope {
  /** The sender's own id for the delivery. */
  readonly id: string | null;
  /** By their names in lower case. */
  readonly headers: JsonObject;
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
  yield* runAndFinish(transaction, "call end", effects, bind(scope, "response", jsonValue(response)));
}

/**
 * A delivery is taken once for each value of `Once per` or, without that, of the sender's own id for it.
 * A failure undoes the note of this with everything else, so that the sender can try again.
 */
export function* takeDelivery(
  transaction: Transaction,
  receiver: Receiver,
  request: Json,
  { id, headers }: Envelope = { id: null, headers: {} },
): Work<Reception> {
  const scope = bind(
    bind(transaction.scope, "request", jsonValue(request)),
    "headers",
    jsonValue(visible(headers)),
  );
  const { name, label, oncePer, when } = receiver;
  let key = id === null ? null : digest(["delivery", id]);
  if (oncePer) {
    const value = yield* transaction.resolve(() => transaction.evaluate(oncePer, scope));
    key = value === null ? null : digest(yield* apiValue(transaction, value, oncePer.type, null));
  }
  if (key && (yield* firstRow("SELECT 1 FROM _received WHERE name = ? AND key_hash = ?", [name, key])))
    return "repeated";
  if (when && (yield* transaction.resolve(() => transaction.evaluate(when, scope))) !== true)
    return "ignored";
  if (oncePer && key === null)
    throw Problem.of("INVALID", `The delivery lacks the value that ${label} is taken once per.`);
  if (key !== null) {
    const expiry = oncePer ? null : instantPlusDuration(transaction.now, DELIVERY_IDS_KEPT_MS);
    const insert = "INSERT INTO _received (name, key_hash, at, expires_at) VALUES (?, ?, ?, ?)";
    yield* execute(insert, [name, key, transaction.now, expiry]);
  }
  yield* runAndFinish(transaction, "receive", receiver.effects, scope);
  return "done";
}

/** A counterexample comes this way too, so it cannot rest on a header that no real request could show to a rule. */
function visible(headers: JsonObject): JsonObject {
  const shown = Object.entries(headers).filter(([name]) => !isSecretHeader(name));
  return Object.fromEntries(shown.map(([name, value]) => [name, String(value)]));
}

function runAndFinish(
  transaction: Transaction,
  trigger: TriggerKind,
  effects: readonly Effect[],
  scope: Scope,
): Work<void> {
  return finish(transaction, trigger, runEffects(transaction, effects, scope, transaction.cause));
}

import { execute, firstRow, rows, type Work } from "../../storage/database.ts";
import { MAIL_DUE } from "../write/followers.ts";
import type { Transaction } from "../write/transaction.ts";
import { partyOf } from "./threads.ts";

// Two programs that answer each other's mail never stop (RFC 3834). So each call that an automatic message sets off
// carries its senders in `not_to`, and hands them on to the calls of its own Then or Failing.

/** The parties that get no mail from this call. */
export function* barredParties(call: string): Work<string[]> {
  const stored = (yield* firstRow("SELECT not_to FROM _call WHERE id = ?", [call]))?.[0];
  return typeof stored === "string" ? stored.split(" ") : [];
}

/** Runs a write, none of whose mail goes to these parties. */
export function* withoutMailTo<Result>(
  transaction: Transaction,
  parties: readonly string[],
  write: Work<Result>,
): Work<Result> {
  if (parties.length === 0) return yield* write;
  const before = transaction.runtime.newId();
  const result = yield* write;
  for (const call of transaction.queuedCalls)
    yield* execute("UPDATE _call SET not_to = ? WHERE id = ?", [parties.join(" "), call]);
  // A follower keeps the item in their inbox, without the mail about it.
  const select = `SELECT user_id, _inbox.id, email FROM _inbox JOIN "user" ON "user".id = user_id
    WHERE _inbox.mail = '${MAIL_DUE}' AND _inbox.id > ? AND _inbox.at = ?`;
  for (const [user, item, address] of (yield* rows(select, [before, transaction.now])) as [
    string,
    string,
    string,
  ][]) {
    if (parties.includes(partyOf(address)))
      yield* execute("UPDATE _inbox SET mail = NULL WHERE user_id = ? AND id = ?", [user, item]);
  }
  return result;
}

import { execute, rows, type Work } from "../../storage/database.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { MAIL_DUE } from "../write/followers.ts";
import type { Transaction } from "../write/transaction.ts";
import { partyOf } from "./threads.ts";

// Two programs that answer each other's mail never stop (RFC 3834). So each call and timer that an automatic message
// sets off carries its senders in `not_to`, and hands them on to those that it sets off in turn.

const barredIn = new WeakMap<UnitOfWork, string>();

/** The `not_to` of what this write sets off. */
export function notToOf(unitOfWork: UnitOfWork): string | null {
  return barredIn.get(unitOfWork) ?? null;
}

export function partiesIn(notTo: unknown): string[] {
  return typeof notTo === "string" ? notTo.split(" ") : [];
}

/** Runs a write, none of whose mail goes to these parties. */
export function* withoutMailTo<Result>(
  transaction: Transaction,
  parties: readonly string[],
  write: Work<Result>,
): Work<Result> {
  if (parties.length === 0) return yield* write;
  const before = transaction.runtime.newId();
  barredIn.set(transaction, [...new Set(parties)].join(" "));
  const result = yield* write;
  for (const call of transaction.queuedCalls)
    yield* execute("UPDATE _call SET not_to = ? WHERE id = ?", [notToOf(transaction), call]);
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

import { DAY_MS, HOUR_MS } from "../../common/values/duration.ts";
import { instant } from "../../common/values/time.ts";
import { ERASED_SINCE, idMaker } from "../../runtime/engine/index.ts";
import { execute, rows, type Work } from "../../runtime/storage/database.ts";
import { releaseSpentAttachments } from "../documents/sweep.ts";
import { sweepLinks } from "../links/private-links.ts";
import type { Settings } from "./settings.ts";

// Each step is a short write of its own, and finds its rows by index, so that requests are served in between.

/** For calls that have ended well or been cancelled, the outbox, and Idempotency-Keys. */
const KEPT_MS = 30 * DAY_MS;
const INBOX_KEPT_MS = 90 * DAY_MS;
const BATCH = 200;

/** Ids sort by time, which bounds the search. A call outlives its mail in the outbox, since erasing finds the mail by it. */
const OLD_CALLS = `SELECT id FROM _call WHERE status = ? AND id < ? AND queued_at < ?
  AND NOT EXISTS (SELECT 1 FROM _outbox WHERE call_id = _call.id) ORDER BY id LIMIT ${BATCH}`;

const CALL_REMOVALS = [
  "DELETE FROM _try WHERE job = ?",
  // A mail of no thread is known only so that its bounce can fail its call. `||` keeps the index on `record` out of the plan.
  "DELETE FROM _mail WHERE call_id = ? AND record || '' IS NULL",
  "DELETE FROM _call WHERE id = ?",
];

function* removeOldCalls(status: string, before: number): Work<number> {
  const calls = yield* rows(OLD_CALLS, [status, idMaker(() => before + 1)(), instant(before)]);
  for (const call of calls) for (const removal of CALL_REMOVALS) yield* execute(removal, call);
  return calls.length;
}

function* remove(table: string, key: string, condition: string, before: number): Work<number> {
  const some = `SELECT ${key} FROM ${table} WHERE ${condition} LIMIT ${BATCH}`;
  return (yield* rows(`DELETE FROM ${table} WHERE (${key}) IN (${some}) RETURNING 1`, [instant(before)]))
    .length;
}

/** Those that a kill has left in the file store without a row. The sweep of erased files then removes them. */
function* abandonLooseFiles(before: number): Work<number> {
  yield* execute("UPDATE _file_loose SET since = ? WHERE since < ?", [ERASED_SINCE, instant(before)]);
  return 0;
}

/** Removes some of what has been kept long enough, and says whether there was any. */
export async function sweepOldRows({ engine }: Pick<Settings, "engine">): Promise<boolean> {
  const now = engine.clock();
  const steps: (() => Work<number>)[] = [
    // A mention stays until it has been seen.
    () => remove("_inbox", "user_id, id", "at < ? AND (unread = 0 OR mention = 0)", now - INBOX_KEPT_MS),
    () => remove("_outbox", "id", "at < ?", now - KEPT_MS),
    ...["done", "skipped", "cancelled"].map((status) => () => removeOldCalls(status, now - KEPT_MS)),
    () => remove("_idempotency", "key_hash", "at < ?", now - KEPT_MS),
    () => remove("_received", "name, key_hash", "expires_at < ?", now),
    releaseSpentAttachments,
    () => sweepLinks(instant(now)),
    () => abandonLooseFiles(now - HOUR_MS),
  ];
  let removed = 0;
  for (const step of steps) removed += await engine.database.write(step);
  return removed > 0;
}

import { DAY_MS } from "../../common/values/duration.ts";
import { instant } from "../../common/values/time.ts";
import { rows } from "../../runtime/storage/database.ts";
import { releaseSpentAttachments } from "../documents/sweep.ts";
import { sweepLinks } from "../links/private-links.ts";
import type { Settings } from "./settings.ts";

/** For calls that have ended well or been cancelled, the outbox, and Idempotency-Keys. */
const KEPT_MS = 30 * DAY_MS;
const INBOX_KEPT_MS = 90 * DAY_MS;
const BATCH = 1000;

/** A call outlives its mail in the outbox, since erasing finds the mail by it. */
const OLD_CALLS = `SELECT id FROM _call WHERE status IN ('done', 'skipped', 'cancelled') AND queued_at < ?
  AND NOT EXISTS (SELECT 1 FROM _outbox WHERE call_id = _call.id) ORDER BY id LIMIT ${BATCH}`;

const REMOVALS = [
  `DELETE FROM _outbox WHERE id IN (SELECT id FROM _outbox WHERE at < ? LIMIT ${BATCH}) RETURNING 1`,
  `DELETE FROM _try WHERE job IN (${OLD_CALLS}) RETURNING 1`,
  `DELETE FROM _call WHERE id IN (${OLD_CALLS}) RETURNING 1`,
  `DELETE FROM _idempotency WHERE key_hash IN (SELECT key_hash FROM _idempotency WHERE at < ? LIMIT ${BATCH}) RETURNING 1`,
];

/** Such a mail is known only so that its bounce can fail its call. */
const THREADLESS_MAIL = `DELETE FROM _mail WHERE id IN (SELECT id FROM _mail WHERE record IS NULL
  AND NOT EXISTS (SELECT 1 FROM _call WHERE _call.id = call_id) LIMIT ${BATCH}) RETURNING 1`;

/** A mention stays until it has been seen. */
const OLD_INBOX_ITEMS = `DELETE FROM _inbox WHERE (user_id, id) IN (
  SELECT user_id, id FROM _inbox WHERE at < ? AND (unread = 0 OR mention = 0) LIMIT ${BATCH}) RETURNING 1`;

/** Removes some of what has been kept long enough, and says whether there was any. */
export function sweepOldRows({ engine }: Pick<Settings, "engine">): Promise<boolean> {
  const before = instant(engine.clock() - KEPT_MS);
  return engine.database.write(function* () {
    let removed = (yield* rows(OLD_INBOX_ITEMS, [instant(engine.clock() - INBOX_KEPT_MS)])).length;
    for (const removal of REMOVALS) removed += (yield* rows(removal, [before])).length;
    removed += (yield* rows(THREADLESS_MAIL)).length;
    removed += yield* releaseSpentAttachments();
    removed += yield* sweepLinks(instant(engine.clock()));
    return removed > 0;
  });
}

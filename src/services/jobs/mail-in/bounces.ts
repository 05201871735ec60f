import { type IncomingMail, sentMailOf } from "../../../runtime/engine/index.ts";
import { execute, firstRow, type Work } from "../../../runtime/storage/database.ts";
import type { Settings } from "../settings.ts";
import { recordTry } from "../tries.ts";

/** From RFC 3463. A bounce's own words are left out, since they quote the address and may quote the mail. */
const MEANINGS: Readonly<Record<string, string>> = {
  "1.1": "the address does not exist",
  "1.2": "the address's domain takes no mail",
  "1.10": "the address does not exist",
  "2.1": "the mailbox is closed",
  "2.2": "the mailbox is full",
  "2.3": "it is too large",
  "3.4": "it is too large",
  "4.7": "the recipient's server could not be reached in time",
  "7.1": "the recipient's server refuses it",
};

/** Fails the call whose mail has bounced. One that is still under way fails as it ends. */
export function* markBounced(settings: Settings, bounce: IncomingMail["bounce"]): Work<void> {
  const sent = bounce && (yield* sentMailOf(bounce.about));
  if (!bounce || !sent) return;
  const mark = "UPDATE _mail SET bounced = 1 WHERE id = ? AND bounced = 0 RETURNING 1";
  if (!(yield* firstRow(mark, [sent.id]))) return;
  if (!(yield* firstRow("SELECT 1 FROM _call WHERE id = ?", [sent.call]))) return;
  yield* execute("UPDATE _call SET status = 'failed' WHERE id = ? AND status = 'done'", [sent.call]);
  const meaning = MEANINGS[bounce.status?.slice(2) ?? ""];
  const reason = `${meaning ? `: ${meaning}` : ""}${bounce.status ? ` (${bounce.status})` : ""}`;
  yield* recordTry(settings, sent.call, false, `It came back undelivered${reason}.`);
}

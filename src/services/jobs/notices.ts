import type { JsonObject } from "../../common/protocol/json.ts";
import type { RecordValue } from "../../common/values/value.ts";
import { idMaker, storeCall } from "../../runtime/engine/index.ts";
import type { Work } from "../../runtime/storage/database.ts";
import type { Notice } from "./api.ts";

/** No name from a specification begins with this, so the two cannot clash. */
const PREFIX = "_";

export const INBOX = "inbox";
export const MENTION = "mention";

export function noticeCallName(kind: string): string {
  return PREFIX + kind;
}

export function isNoticeCall(name: string): boolean {
  return name.startsWith(PREFIX);
}

/** The record on whose page Admin sees how the mail went. */
export type NoticeSubject = RecordValue;

/** Queues a mail of Ninefold's own, to be composed when it is sent. */
export function queueNotice(
  now: string,
  kind: string,
  data: JsonObject,
  record: NoticeSubject | null = null,
): Work<void> {
  const id = idMaker(() => Date.parse(now))();
  return storeCall({ id, name: noticeCallName(kind), record, content: { kind: "notice", data } }, now);
}

export async function queueDueNotices(notices: Iterable<Notice>): Promise<boolean> {
  let found = false;
  for (const notice of notices) if (await notice.queueDue?.()) found = true;
  return found;
}

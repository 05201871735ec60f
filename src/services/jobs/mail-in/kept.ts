import type { KeptMessage } from "../../../common/protocol/jobs.ts";
import type { MailReceiver } from "../../../language/model/mail.ts";
import {
  attachToCall,
  type CallContent,
  type IncomingMail,
  mailsAnswered,
  noteCallSources,
  type StagedFile,
  storeMailFile,
  type Transaction,
  threadAnswered,
} from "../../../runtime/engine/index.ts";
import { execute, firstRow, rows, type Work } from "../../../runtime/storage/database.ts";

// Each message is a row of `_call`, so Admin's log, retrying, renaming, erasing and backups treat it as any other call.
// Only one that has failed has content.

export type KeptContent = CallContent & { readonly kind: "message" };

const INSERT = `INSERT INTO _call (id, name, entity, record, queued_at, status, stage, tries, content)
  VALUES (?, ?, ?, ?, ?, ?, 'send', 0, ?)`;

const SHOWN_SUBJECT_LENGTH = 200;

export function noteTaken(
  { now }: Transaction,
  id: string,
  { name }: MailReceiver,
  status: "done" | "skipped",
): Work<void> {
  return execute(INSERT, [id, name, null, null, now, status, null]);
}

/** `mail` is as much as could be read of it. */
export function* keepMessage(
  transaction: Transaction,
  id: string,
  receiver: MailReceiver,
  { source, isWhole, mail }: { source: StagedFile; isWhole: boolean; mail: IncomingMail | null },
): Work<void> {
  const { now } = transaction;
  const thread = yield* threadAnswered(transaction, receiver.entity, mail?.answers ?? []);
  const file = yield* storeMailFile(now, source);
  const content: KeptContent = {
    kind: "message",
    file,
    isWhole,
    from: mail?.from ?? null,
    subject: [...(mail?.subject ?? "")].slice(0, SHOWN_SUBJECT_LENGTH).join(""),
    addresses: mail ? [...mail.senders, ...mail.to, ...mail.cc] : [],
  };
  const about = [thread?.entity ?? null, thread?.id ?? null];
  yield* execute(INSERT, [id, receiver.name, ...about, now, "failed", JSON.stringify(content)]);
  yield* attachToCall(id, [file]);
  yield* noteCallSources(id, new Map((yield* recordsQuoted(mail)).map((each) => [each, new Set(["*"])])));
}

/** A message may quote the mails that it answers or returns, and so any record that those were made from. */
function* recordsQuoted(mail: IncomingMail | null): Work<string[]> {
  const records: string[] = [];
  for (const { record, call } of mail ? yield* mailsAnswered(mail) : []) {
    const sources = yield* rows("SELECT record FROM _call_source WHERE call_id = ?", [call]);
    records.push(...(record ? [record] : []), ...(sources.flat() as string[]));
  }
  return records;
}

/** Null unless the call is a message that is kept. */
export function* keptContent(id: string): Work<KeptContent | null> {
  const stored = (yield* firstRow("SELECT content FROM _call WHERE id = ?", [id]))?.[0];
  const content = JSON.parse(String(stored ?? null)) as CallContent | null;
  return content?.kind === "message" ? content : null;
}

/** What Admin's log shows of it. */
export function* keptMessage(id: string): Work<{ message?: KeptMessage }> {
  const content = yield* keptContent(id);
  return content ? { message: { from: content.from, subject: content.subject } } : {};
}

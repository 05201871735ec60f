import { randomBytes } from "node:crypto";
import { type Database, execute, firstRow, type Work } from "../../storage/database.ts";
import { containsSql } from "../erasure/calls.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { digest } from "../write/idempotency.ts";
import type { IncomingMail } from "./take.ts";

// Each mail that is sent has a random secret in its Message-ID. An answer names that id, which is all that ties it to a record.

/** Besides the first, a mail names this many of the latest before it. */
const LATEST_REFERENCES = 9;

const SECRET = /\.([0-9a-f]{32})@/;

const INSERT = "INSERT INTO _mail VALUES (?, ?, ?, ?, ?, ?, 0)";

export interface MailHeaders {
  /** With its angle brackets, as are the references. */
  readonly messageId: string;
  /** The earlier mails of the thread to and from this recipient, oldest first. */
  readonly references: readonly string[];
}

export interface SentMail {
  readonly id: string;
  readonly record: string | null;
  readonly party: string;
  readonly call: string;
}

/** An address as it is stored. */
export function partyOf(address: string): string {
  return digest(["address", address.trim().toLowerCase()]);
}

const NOTE_SENT = `INSERT INTO _mail SELECT CAST(? AS TEXT),
    CASE WHEN NOT EXISTS (SELECT 1 FROM _deleted WHERE id = ? AND erased_at IS NOT NULL) THEN CAST(? AS TEXT) END,
    CAST(? AS TEXT), CAST(? AS TEXT), CAST(? AS TEXT), CAST(? AS TEXT), 0
  WHERE NOT EXISTS (SELECT 1 FROM _mail WHERE call_id = ? AND party = ?)`;

const EARLIER = "FROM _mail WHERE record = own.record AND party = own.party AND id < own.id";

const HEADERS = `SELECT message_id, (SELECT message_id ${EARLIER} ORDER BY id LIMIT 1),
    (SELECT string_agg(message_id, ' ' ORDER BY id)
      FROM (SELECT id, message_id ${EARLIER} ORDER BY id DESC LIMIT ${LATEST_REFERENCES}) latest)
  FROM _mail own WHERE call_id = ? AND party = ?`;

export interface OutgoingMail {
  readonly call: string;
  readonly to: string;
  readonly thread: string | null;
  readonly domain: string;
}

/** Comes before the mail is sent, since an answer may be quick. Every try gets the same id, so that a mailbox can tell a repeat. */
export function noteSentMail(id: string, { call, to, thread, domain }: OutgoingMail): Work<void> {
  const party = partyOf(to);
  const secret = randomBytes(16).toString("hex");
  const messageId = `<${call}.${secret}@${domain}>`;
  return execute(NOTE_SENT, [id, thread, thread, party, messageId, secret, call, call, party]);
}

/** Of a mail that has been noted; null if erasing has just taken that note. */
export async function headersOfSentMail(
  database: Database,
  { call, to }: OutgoingMail,
): Promise<MailHeaders | null> {
  const [row] = await database.query({ sql: HEADERS, parameters: [call, partyOf(to)] });
  if (!row) return null;
  const [messageId, first, latest] = row as [string, string | null, string];
  return { messageId, references: first === null ? [] : [...new Set([first, ...latest.split(" ")])] };
}

/** Lets the record's mails to this sender name their message. Its id can be guessed, so it leads to no record. */
export function noteReceivedMail(id: string, record: string, from: string, messageId: string): Work<void> {
  return execute(INSERT, [id, record, partyOf(from), messageId, null, null]);
}

/** Null unless this app gave a mail that Message-ID. A relay may have rewritten its domain. */
export function* sentMailOf(messageId: string): Work<SentMail | null> {
  const secret = SECRET.exec(messageId.toLowerCase())?.[1];
  const row =
    secret && (yield* firstRow("SELECT id, record, party, call_id FROM _mail WHERE secret = ?", [secret]));
  if (!row) return null;
  const [id, record, party, call] = row as [string, string | null, string, string];
  return { id, record, party, call };
}

/** The app's own mails that a message returns or answers, nearest first. */
export function* mailsAnswered({ bounce, answers }: IncomingMail): Work<SentMail[]> {
  const mails: SentMail[] = [];
  for (const messageId of bounce ? [bounce.about, ...answers] : answers) {
    const sent = yield* sentMailOf(messageId);
    if (sent) mails.push(sent);
  }
  return mails;
}

/** The first record of the entity that one of these Message-IDs leads to. */
export function* threadAnswered(
  unitOfWork: UnitOfWork,
  entity: string | null,
  messageIds: readonly string[],
): Work<LiveRecord | null> {
  if (entity === null) return null;
  for (const messageId of messageIds) {
    const id = (yield* sentMailOf(messageId))?.record;
    const record = id ? unitOfWork.record(entity, id) : null;
    if (record && (yield* unitOfWork.resolve(() => unitOfWork.exists(record)))) return record;
  }
  return null;
}

/** For a record that is erased. */
export function* eraseThread(record: string): Work<void> {
  yield* execute("DELETE FROM _mail WHERE record = ?", [record]);
}

/** Takes out who was written to and who wrote, of one record or one party. Answers still find their record. */
export function* forgetParties(by: "record" | "party", value: string): Work<void> {
  yield* execute(`DELETE FROM _mail WHERE ${by} = ? AND secret IS NULL`, [value]);
  yield* execute(`UPDATE _mail SET party = '' WHERE ${by} = ?`, [value]);
  const timers = by === "record" ? "record = ?" : containsSql("not_to");
  yield* execute(`UPDATE _timer SET not_to = NULL WHERE not_to IS NOT NULL AND ${timers}`, [value]);
}

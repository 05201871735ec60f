import type { AnswerResult } from "../../../common/protocol/jobs.ts";
import type { MailReceiver } from "../../../language/model/mail.ts";
import type { Limits } from "../../../language/model/model.ts";
import {
  type FileContent,
  type IncomingMail,
  type MailReception,
  releaseAttachments,
  type StagedFile,
  type Transaction,
  takeMail,
  withStagedFiles,
} from "../../../runtime/engine/index.ts";
import { execute, firstRow, Unavailable, type Work } from "../../../runtime/storage/database.ts";
import type { Attempt, Outcome } from "../deliveries/delivery.ts";
import type { Settings } from "../settings.ts";
import { logLine, reasonFor, recordTry } from "../tries.ts";
import { readInBackground } from "./background-reading.ts";
import { markBounced } from "./bounces.ts";
import { keepMessage, noteTaken } from "./kept.ts";
import { UnreadableMail } from "./parse.ts";
import type { Reading } from "./read.ts";

// A message is claimed in the transaction that runs its Then or, if that fails, in the one that keeps it. So a kill leaves
// it either dealt with or untouched.

export interface Arrival {
  readonly source: Buffer;
  /** False if it is too large to fetch, and `source` is its headers. */
  readonly isWhole: boolean;
  /** Notes that it has been dealt with. False if it had been already. */
  claim(key: string): Work<boolean>;
}

const MB = 1024 * 1024;

/** They are stored in one write. */
const MAX_FILES = 500;

const DETAILS: Readonly<Record<MailReception, string>> = {
  done: "The message was taken.",
  ignored: "The message was left, since When is not true.",
};

/** It is held in memory, and its files are a third larger in it than they are. */
export function largestMessage({ maxUploadBytes }: Limits): number {
  return Math.max(50 * MB, 2 * maxUploadBytes);
}

/** Messages take turns, so that nodes keep their order. */
export function turnsOf({ name }: MailReceiver): { locks: string[] } {
  return { locks: [`mailbox ${name}`] };
}

/** Throws unless rules can be given it. A program's message needs no sender, since a bounce often has none. */
function usableMail(limits: Limits, reading: Reading, isWhole: boolean): IncomingMail {
  if (!isWhole) {
    const limit = Math.round(largestMessage(limits) / MB);
    throw new UnreadableMail(
      `It is larger than ${limit} MB. Its headers are kept, and the rest is in the mailbox.`,
    );
  }
  if (reading.fault !== null) throw new UnreadableMail(reading.fault);
  const { mail } = reading;
  if (mail.files.length > MAX_FILES) throw new UnreadableMail(`It has more than ${MAX_FILES} files.`);
  if (mail.from === null && !mail.automatic) throw new UnreadableMail("Its From holds no address.");
  if (mail.files.some(({ bytes }) => bytes.length > limits.maxUploadBytes))
    throw new UnreadableMail(
      `One of its files is larger than ${limits.maxUploadBytes} bytes (MAX_UPLOAD_MB).`,
    );
  if (Buffer.byteLength(mail.fullText) > limits.maxBodyBytes)
    throw new UnreadableMail(`Its text is larger than ${limits.maxBodyBytes} bytes (MAX_BODY_MB).`);
  return mail;
}

/** An outage is no fault of the message, so it is thrown on. */
function whyNotTaken(settings: Settings, error: unknown): string {
  if (error instanceof Unavailable) throw error;
  return error instanceof UnreadableMail ? error.message : `Then was undone. ${reasonFor(settings, error)}`;
}

function write<Result>(
  { engine }: Settings,
  receiver: MailReceiver,
  files: readonly FileContent[],
  work: (transaction: Transaction, staged: readonly StagedFile[]) => Work<Result>,
): Promise<Result> {
  return withStagedFiles(engine, files, (staged) =>
    engine.systemWrite("mail", (transaction) => work(transaction, staged), turnsOf(receiver)),
  );
}

export async function receiveMessage(
  settings: Settings,
  receiver: MailReceiver,
  { source, isWhole, claim }: Arrival,
): Promise<AnswerResult | "repeated"> {
  const { engine } = settings;
  const id = engine.newId();
  const reading = await readInBackground(source);
  try {
    const mail = usableMail(engine.model.limits, reading, isWhole);
    return await write(settings, receiver, mail.files, function* (transaction, files) {
      if (!(yield* claim(reading.key))) return "repeated";
      yield* markBounced(settings, mail.bounce);
      const reception = yield* takeMail(transaction, receiver, mail, files);
      yield* noteTaken(transaction, id, receiver, reception === "done" ? "done" : "skipped");
      yield* recordTry(settings, id, true, DETAILS[reception]);
      return reception;
    });
  } catch (error) {
    const reason = whyNotTaken(settings, error);
    const { mail, key, safeSource } = reading;
    const file = { name: "message.eml", type: "message/rfc822", bytes: safeSource ?? source };
    const isKept = await write(settings, receiver, [file], function* (transaction, [staged]) {
      if (!(yield* claim(key))) return false;
      yield* markBounced(settings, mail?.bounce ?? null);
      yield* keepMessage(transaction, id, receiver, { source: staged as StagedFile, isWhole, mail });
      yield* recordTry(settings, id, false, reason);
      return true;
    });
    if (isKept) logLine(settings, `${receiver.label} failed (call ${id}): ${reason}`);
    return isKept ? "failed" : "repeated";
  }
}

/** For a kept message that Admin has asked for again. Its call ends in the transaction of its Then, so that runs once. */
export async function retryMessage(
  { settings, id, content }: Attempt<"message">,
  receiver: MailReceiver,
): Promise<Outcome> {
  const { engine } = settings;
  const end = "UPDATE _call SET status = ?, due_at = NULL, content = NULL WHERE id = ?";
  try {
    const reading = await readInBackground((await engine.documents.file(content.file)).bytes);
    const mail = usableMail(engine.model.limits, reading, content.isWhole);
    const detail = await write(settings, receiver, mail.files, function* (transaction, files) {
      if (!(yield* firstRow("SELECT 1 FROM _call WHERE id = ? AND due_at IS NOT NULL", [id])))
        return "Meanwhile it was taken or cancelled.";
      const reception = yield* takeMail(transaction, receiver, mail, files);
      yield* execute(end, [reception === "done" ? "done" : "skipped", id]);
      yield* releaseAttachments(id);
      return DETAILS[reception];
    });
    return { kind: "taken", detail };
  } catch (error) {
    return { kind: "failed", detail: whyNotTaken(settings, error), final: true };
  }
}

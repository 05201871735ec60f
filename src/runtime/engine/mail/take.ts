import type { JsonObject } from "../../../common/protocol/json.ts";
import { type MailReceiver, threadEntityOf } from "../../../language/model/mail.ts";
import { jsonValue } from "../../../language/rules/json.ts";
import { bind } from "../../../language/rules/scope.ts";
import type { Work } from "../../storage/database.ts";
import type { FileContent } from "../api.ts";
import { removeIfUnused } from "../erasure/files.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { runEffects } from "../write/effects.ts";
import { finish } from "../write/finish.ts";
import type { Transaction } from "../write/transaction.ts";
import { type StagedFile, storeMailFile } from "./files.ts";
import { withoutMailTo } from "./loops.ts";
import { mailsAnswered, noteReceivedMail, partyOf, threadAnswered } from "./threads.ts";

/** A message that has been read. Addresses are valid, and in lower case. */
export interface IncomingMail {
  readonly from: string | null;
  readonly name: string;
  readonly to: readonly string[];
  readonly cc: readonly string[];
  readonly subject: string;
  readonly text: string;
  readonly fullText: string;
  readonly files: readonly FileContent[];
  readonly automatic: boolean;
  /** Every address that it could be said to come from. */
  readonly senders: readonly string[];
  readonly messageId: string | null;
  /** The Message-IDs that it answers, nearest first. */
  readonly answers: readonly string[];
  /** If it says that a mail could not be delivered: that mail's Message-ID, and a status code of RFC 3463. */
  readonly bounce: { readonly about: string; readonly status: string | null } | null;
}

export type MailReception = "done" | "ignored";

const EMPTY_REQUEST: JsonObject = { name: "", subject: "", text: "", full_text: "", automatic: false };

/**
 * Runs the call on values that stand for a message: the members of `request`, and the id of its `thread`. A counterexample
 * or a demo's script may leave out those that do not matter.
 */
export function* runMailReceiver(
  transaction: Transaction,
  { entity, when, effects }: MailReceiver,
  { thread, ...request }: JsonObject,
): Work<MailReception> {
  const record = entity && typeof thread === "string" ? yield* transaction.load(entity, thread) : null;
  const from = request.automatic === true ? null : "someone@example.com";
  const scope = bind(
    bind(transaction.scope, "request", jsonValue({ ...EMPTY_REQUEST, from, ...request })),
    "thread",
    record && transaction.exists(record) ? record : null,
  );
  if (when && (yield* transaction.resolve(() => transaction.evaluate(when, scope))) !== true)
    return "ignored";
  yield* finish(transaction, "mail", runEffects(transaction, effects, scope, transaction.cause));
  return "done";
}

export function* takeMail(
  transaction: Transaction,
  receiver: MailReceiver,
  mail: IncomingMail,
  staged: readonly StagedFile[],
): Work<MailReception> {
  const { from, name, to, cc, subject, text, automatic, messageId } = mail;
  const thread = yield* threadAnswered(transaction, receiver.entity, mail.answers);
  const files: string[] = [];
  for (const file of staged) files.push(yield* storeMailFile(transaction.now, file));
  const request = { from, name, to, cc, subject, text, full_text: mail.fullText, files, automatic };

  // An auto-reply or a bounce often comes from another address than the one whose mail has set it off.
  const [cause] = automatic ? yield* mailsAnswered(mail) : [];
  const barred = automatic ? [...mail.senders.map(partyOf), ...(cause?.party ? [cause.party] : [])] : [];
  const run = runMailReceiver(transaction, receiver, { ...request, thread: thread?.id ?? null });
  const reception = yield* withoutMailTo(transaction, barred, run);

  for (const file of files) yield* removeIfUnused(file);
  if (reception === "done" && from && messageId && !automatic) {
    for (const { id } of threadsJoined(transaction, thread))
      yield* noteReceivedMail(transaction.runtime.newId(), id, from, messageId);
  }
  return reception;
}

/** The record that a message answers, and those that it has made which mails can be about. */
function threadsJoined({ model, touched }: Transaction, answered: LiveRecord | null): LiveRecord[] {
  const threaded = new Set([...model.calls.values()].map(threadEntityOf));
  const made = [...touched].filter(({ isNew, entity }) => isNew && threaded.has(entity));
  return [...(answered ? [answered] : []), ...made].filter(({ deleted }) => !deleted);
}

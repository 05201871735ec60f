import { randomUUID } from "node:crypto";
import { createTransport } from "nodemailer";
import type { AnswerResult } from "../../../common/protocol/jobs.ts";
import { anonymous, isId, Problem, partyOf, threadAnswered } from "../../../runtime/engine/index.ts";
import { firstRow, type Work } from "../../../runtime/storage/database.ts";
import type { Settings } from "../settings.ts";
import { receiveMessage } from "./receive.ts";

// For a demo and the studio: the message that a recipient's mail program would send, taken as if it were in the mailbox.

const SELECT = "SELECT recipient, reply_to, subject, call_id FROM _outbox WHERE id = ?";

/** It reaches the mailbox of the first call whose For has the mail's thread, or else of the first that receives mail. */
export async function answerFromOutbox(settings: Settings, id: string, text: string): Promise<AnswerResult> {
  const { engine } = settings;
  const { mailReceivers } = engine.model;
  const { receiver, ...message } = await engine.inspect(anonymous("mail"), function* (unitOfWork) {
    const row = isId(id) ? yield* firstRow(SELECT, [id]) : undefined;
    if (!row) throw Problem.of("NOT_FOUND", "The outbox has no such mail.");
    const [recipient, replyTo, subject, call] = row as [string, string | null, string, string | null];
    const select = "SELECT message_id FROM _mail WHERE call_id = ? AND party = ?";
    const references = [...((yield* firstRow(select, [call, partyOf(recipient)])) ?? [])] as string[];
    let answered: (typeof mailReceivers)[number] | undefined;
    for (const each of mailReceivers)
      if (yield* threadAnswered(unitOfWork, each.entity, references)) answered ??= each;
    return {
      receiver: answered ?? mailReceivers[0],
      from: { name: "", address: recipient },
      to: { name: "", address: replyTo ?? "app@localhost" },
      subject: `Re: ${subject}`,
      inReplyTo: references[0],
    };
  });
  if (!receiver) throw Problem.of("WRONG_STATE", "The specification has no call that receives mail.");
  const composer = createTransport({ streamTransport: true, buffer: true, newline: "windows" });
  const composed = await composer.sendMail({ ...message, text, messageId: `<${randomUUID()}@localhost>` });
  const arrival = { source: composed.message as Buffer, isWhole: true, claim: unclaimed };
  const results: string[] = [];
  for (const each of mailReceivers.filter(({ mailbox }) => mailbox === receiver.mailbox))
    results.push(await receiveMessage(settings, each, arrival));
  return (["failed", "done"] as const).find((result) => results.includes(result)) ?? "ignored";
}

// biome-ignore lint/correctness/useYield: no other node knows of the message, so there is nothing to ask
function* unclaimed(): Work<boolean> {
  return true;
}

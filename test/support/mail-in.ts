import type { MailReceiver } from "../../src/language/model/mail.ts";
import { type Engine, headersOfSentMail, noteSentMail } from "../../src/runtime/engine/index.ts";
import { noteSeen } from "../../src/services/jobs/mail-in/cursor.ts";
import { receiveMessage } from "../../src/services/jobs/mail-in/receive.ts";

/** The Message-ID of a new mail in the record's thread. */
export async function mailAbout({ database, newId }: Engine, thread: string | null) {
  const mail = { call: newId(), to: "cleo@example.org", thread, domain: "example.com" };
  await database.write(() => noteSentMail(newId(), mail));
  return (await headersOfSentMail(database, mail))?.messageId;
}

/** Gives a message to the first call that receives mail, as the reader of its mailbox does. */
export function handIn(engine: Engine, message: string) {
  const receiver = engine.model.mailReceivers[0] as MailReceiver;
  const source = Buffer.from(message);
  const settings = {
    engine,
    env: engine.env,
    log() {},
    origin: () => "",
    functions: {},
    isDemo: false,
    notices: new Map(),
  };
  const claim = (key: string) => noteSeen(receiver.name, key);
  return receiveMessage(settings, receiver, { source, isWhole: true, claim });
}

import type { Engine } from "../../src/runtime/engine/index.ts";
import { noteSeen } from "../../src/services/jobs/mail-in/cursor.ts";
import { keyOf } from "../../src/services/jobs/mail-in/identity.ts";
import { receiveMessage } from "../../src/services/jobs/mail-in/receive.ts";

/** Gives a message to the first call that receives mail, as the reader of its mailbox does. */
export function handIn(engine: Engine, message: string) {
  const [receiver] = engine.model.mailReceivers;
  const source = Buffer.from(message);
  const settings = { engine, env: engine.env, log: () => {} };
  const claim = () => noteSeen(receiver.name, keyOf(source));
  return receiveMessage(settings, receiver, { source, isWhole: true, claim });
}

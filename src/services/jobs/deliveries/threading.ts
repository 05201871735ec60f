import { createHash } from "node:crypto";
import { isIP } from "node:net";
import { headersOfSentMail, type MailHeaders, noteSentMail } from "../../../runtime/engine/index.ts";
import { writeInGroup } from "../bookkeeping.ts";
import type { Settings } from "../settings.ts";
import type { Attempt } from "./delivery.ts";

/** For the default sender, and for Message-IDs. */
export function mailDomain({ origin }: Settings): string {
  const hostname = origin() ? new URL(origin()).hostname : "localhost";
  return isIP(hostname.replace(/^\[|\]$/g, "")) ? "localhost" : hostname;
}

/** A mail's Message-ID and References, which are the same for every try. */
export async function threadHeaders({ settings, id, content }: Attempt, to: string): Promise<MailHeaders> {
  const { database, model, newId } = settings.engine;
  const domain = mailDomain(settings);
  const thread = (content.kind === "email" && content.thread) || null;
  if (thread !== null || model.mailReceivers.length > 0) {
    const mail = { call: id, to, thread, domain };
    await writeInGroup(database, () => noteSentMail(newId(), mail));
    const headers = await headersOfSentMail(database, mail);
    if (headers) return headers;
  }
  // Neither an answer nor a bounce can be tied to it, so nothing is stored.
  const recipient = createHash("sha256").update(to).digest("hex").slice(0, 8);
  return { messageId: `<${id}.${recipient}@${domain}>`, references: [] };
}

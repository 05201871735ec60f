import { messagesFor } from "../../../common/i18n/server.ts";
import { LINK_PATH } from "../../../common/protocol/links.ts";
import { issueLink } from "../../links/private-links.ts";
import type { Mail } from "../api.ts";
import type { Attempt } from "./delivery.ts";

/**
 * The mail with its recipient's own token in each private link. The outbox is stored, and is read by every Admin, so
 * a mail that goes there gets no token, except in a demo, where anyone can be anyone.
 */
export async function withPrivateLinks(
  { settings, id }: Attempt,
  address: string,
  mail: Mail,
): Promise<Mail> {
  const { engine, env, isDemo } = settings;
  const page = settings.origin() + LINK_PATH;
  const isPrivate = (piece: Mail["body"][number]): boolean =>
    typeof piece === "object" && "link" in piece && piece.link === page;
  if (!mail.body.some(isPrivate)) return mail;
  const link =
    env("SMTP_URL") === null && !isDemo
      ? messagesFor(engine.model.locale).link.unsent
      : { link: `${page}#${await issueLink(engine, id, address)}`, isOfDemo: isDemo };
  return { ...mail, body: mail.body.map((piece) => (isPrivate(piece) ? link : piece)) };
}

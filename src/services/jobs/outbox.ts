import { messagesFor } from "../../common/i18n/server.ts";
import type { MailPiece, MailTable, OutboxMail } from "../../common/protocol/jobs.ts";
import { attachmentsOfCall, type UnitOfWork } from "../../runtime/engine/index.ts";
import type { Row, Work } from "../../runtime/storage/database.ts";
import { seesComment } from "../collaboration/comments.ts";
import type { GuardedLink } from "./api.ts";

type Piece = string | GuardedLink | { readonly table: MailTable };

export const SELECT_OUTBOX =
  "SELECT at, id, recipient, reply_to, subject, body, call_id FROM _outbox WHERE TRUE";

/**
 * Every link that lets its holder in keeps its secret in the fragment, so that is what marks one. It shows
 * only to whoever asked for it, and never to an API token, which could turn it into a password.
 */
function shownPiece({ actor, model }: UnitOfWork, piece: Piece): MailPiece {
  if (typeof piece === "string" || "table" in piece) return piece;
  const { link, askedBy } = piece;
  const isOwn = askedBy !== undefined && askedBy === actor.user?.id && !actor.byToken;
  return isOwn || piece.isOfDemo || !link.includes("#")
    ? { link }
    : messagesFor(model.locale).mail.linkWithheld;
}

/** A row of `SELECT_OUTBOX`, as this Admin may see it. */
export function* outboxMailOf(unitOfWork: UnitOfWork, row: Row): Work<OutboxMail> {
  const [at, id, to, replyTo, subject, body] = row as [string, string, string, string | null, string, string];
  const pieces = JSON.parse(body) as Piece[];
  for (const piece of pieces) {
    if (
      typeof piece === "string" ||
      "table" in piece ||
      !piece.quotes ||
      (yield* seesComment(unitOfWork, piece.quotes))
    )
      continue;
    const { notices, mail } = messagesFor(unitOfWork.model.locale);
    return { id, at, to, replyTo, subject: notices.mention, body: [mail.commentWithheld] };
  }
  const mail = { id, at, to, replyTo, subject, body: pieces.map((piece) => shownPiece(unitOfWork, piece)) };
  const attachments = row[6] === null ? [] : yield* attachmentsOfCall(row[6] as string);
  return attachments.length > 0 ? { ...mail, attachments } : mail;
}

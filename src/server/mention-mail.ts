import { messagesFor } from "../common/i18n/server.ts";
import { recordPath } from "../common/protocol/app.ts";
import type { Engine } from "../runtime/engine/index.ts";
import { openDirectory } from "../services/accounts/directory.ts";
import { unseenMentions } from "../services/collaboration/comments.ts";
import type { Mail, Notice } from "../services/jobs/api.ts";

/** Composed with the recipient's own grants as it is sent, and not sent if they have seen it by then. */
export function mentionNotice(engine: Engine): Notice {
  const directory = openDirectory(engine);
  const t = messagesFor(engine.model.locale);
  return {
    label: t.notices.mention,
    async compose({ userId, commentId }, origin): Promise<Mail | null> {
      const actor = await directory.byId(String(userId));
      if (!actor?.user) return null;
      const [mention] = await engine.inspect(actor, (unitOfWork) =>
        unseenMentions(unitOfWork, String(commentId)),
      );
      if (!mention) return null;
      const { entity, record, comment } = mention;
      const title = record.title ?? engine.model.entities.get(entity)?.label ?? entity;
      return {
        to: actor.user.email,
        replyTo: null,
        subject: t.mail.mentionSubject(comment.by.title ?? t.user.label, title).replace(/\p{Cc}+/gu, " "),
        body: [`${comment.text}\n\n`, { link: origin + recordPath(entity, record.id), quotes: comment.id }],
      };
    },
  };
}

import { openDirectory } from "../accounts/directory.ts";
import type { Engine } from "../engine/api.ts";
import type { Mail, Notice } from "../jobs/api.ts";
import { recordPath } from "../protocol/app.ts";
import { unseenMentions } from "../teamwork/comments.ts";
import { wordsFor } from "../words/server.ts";

export const MENTION = "mention";

/** Composed with the recipient's own grants as it is sent, and not sent if they have seen it by then. */
export function mentionNotice(engine: Engine): Notice {
  const directory = openDirectory(engine);
  const say = wordsFor(engine.model.locale);
  return {
    label: say.notices.mention,
    async compose({ userId, commentId }, origin): Promise<Mail | null> {
      const actor = await directory.byId(String(userId));
      if (!actor?.user) return null;
      const [mention] = await engine.inspect(actor, (workspace) =>
        unseenMentions(workspace, String(commentId)),
      );
      if (!mention) return null;
      const { entity, record, comment } = mention;
      const title = record.title ?? engine.model.entities.get(entity)?.label ?? entity;
      return {
        to: actor.user.email,
        replyTo: null,
        subject: say.mail.mentionSubject(comment.by.title ?? say.user.label, title).replace(/\p{Cc}+/gu, " "),
        body: [`${comment.text}\n\n`, { link: origin + recordPath(entity, record.id) }],
      };
    },
  };
}

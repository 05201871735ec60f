import type { COLLABORATION_ROUTES } from "../../common/protocol/routes/collaboration.ts";
import { describeAudience } from "../../services/collaboration/audience.ts";
import {
  addComment,
  commentedRecord,
  listComments,
  markMentionsSeen,
  removeComment,
  unseenMentions,
} from "../../services/collaboration/comments.ts";
import { followingOf, setFollowing } from "../../services/collaboration/following.ts";
import { countUnread, listInbox, markRead } from "../../services/collaboration/inbox.ts";
import { chooseMail, mailChoiceOf } from "../../services/collaboration/inbox-mail.ts";
import { searchEverywhere, waitingFor } from "../../services/collaboration/overview.ts";
import { mentionable } from "../../services/collaboration/people.ts";
import { listViews, removeView, saveView } from "../../services/collaboration/views.ts";
import { MENTION, queueNotice } from "../../services/jobs/notices.ts";
import { unsentMail } from "../../services/jobs/unsent-mail.ts";
import type { ServerContext } from "../context.ts";
import type { Handlers, OnStop } from "../handlers.ts";
import { eventHandlers } from "./events.ts";

export function collaborationHandlers(
  context: ServerContext,
  onStop: OnStop,
): Handlers<keyof typeof COLLABORATION_ROUTES> {
  const { engine } = context;
  return {
    waiting: ({ actor }) => waitingFor(engine, actor),

    search: ({ actor, query }) => searchEverywhere(engine, actor, query.search ?? ""),

    listViews: ({ actor }) => engine.inspect(actor, listViews),

    saveView: ({ actor, body }) => engine.writeTransaction(actor, (unitOfWork) => saveView(unitOfWork, body)),

    removeView: ({ actor, params }) =>
      engine.writeTransaction(actor, (unitOfWork) => removeView(unitOfWork, params.id)),

    listComments: ({ actor, params, query }) =>
      engine.inspect(actor, (unitOfWork) => listComments(unitOfWork, params, query)),

    addComment: ({ actor, params, headers, body }) =>
      engine.writeTransaction(actor, (unitOfWork) =>
        addComment(unitOfWork, params, body, {
          idempotencyKey: headers.idempotencyKey,
          notify: (userId, commentId) => queueNotice(unitOfWork.now, MENTION, { userId, commentId }),
        }),
      ),

    removeComment: ({ actor, params }) =>
      engine.writeTransaction(actor, (unitOfWork) => removeComment(unitOfWork, params, params.comment)),

    commentAudience: ({ actor, params }) =>
      engine.inspect(actor, function* (unitOfWork) {
        return yield* describeAudience(unitOfWork, yield* commentedRecord(unitOfWork, params));
      }),

    listPeople: ({ actor, params, query }) =>
      engine.inspect(actor, function* (unitOfWork) {
        return yield* mentionable(unitOfWork, yield* commentedRecord(unitOfWork, params), query.search);
      }),

    listMentions: async ({ actor }) => ({
      items: await engine.inspect(actor, (unitOfWork) => unseenMentions(unitOfWork)),
    }),

    markMentionsSeen: ({ actor, params }) =>
      engine.writeTransaction(actor, (unitOfWork) => markMentionsSeen(unitOfWork, params)),

    listInbox: ({ actor, query }) => engine.inspect(actor, (unitOfWork) => listInbox(unitOfWork, query)),

    inboxSummary: ({ actor }) =>
      engine.inspect(actor, function* (unitOfWork) {
        const unread = yield* countUnread(unitOfWork);
        return { unread, mail: yield* mailChoiceOf(unitOfWork) };
      }),

    markInboxRead: ({ actor, body }) =>
      engine.writeTransaction(actor, (unitOfWork) => markRead(unitOfWork, body)),

    chooseInboxMail: ({ actor, body }) =>
      engine.writeTransaction(actor, (unitOfWork) => chooseMail(unitOfWork, body)),

    following: ({ actor, params }) => engine.inspect(actor, (unitOfWork) => followingOf(unitOfWork, params)),

    follow: ({ actor, params }) =>
      engine.writeTransaction(actor, (unitOfWork) => setFollowing(unitOfWork, params, true)),

    unfollow: ({ actor, params }) =>
      engine.writeTransaction(actor, (unitOfWork) => setFollowing(unitOfWork, params, false)),

    unsentMail: ({ actor, params }) =>
      engine.inspect(actor, function* (unitOfWork) {
        return {
          items: yield* unsentMail(unitOfWork, context.jobs, yield* commentedRecord(unitOfWork, params)),
        };
      }),

    ...eventHandlers(context, onStop),
  };
}

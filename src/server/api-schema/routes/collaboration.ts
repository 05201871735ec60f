import type { Comment, RecordsEvent, SavedView } from "../../../common/protocol/collaboration.ts";
import {
  type Answer,
  type InboxEvent,
  type InboxItem,
  MAIL_CHOICES,
  MAX_UNREAD_COUNT,
} from "../../../common/protocol/inbox.ts";
import type { RecordData } from "../../../common/protocol/records.ts";
import type { COLLABORATION_ROUTES } from "../../../common/protocol/routes/collaboration.ts";
import { objectOf } from "../json-schema.ts";
import type { Response } from "../openapi/types.ts";
import { isReadableRoot, type RouteDocs } from "../route-docs.ts";
import { CHOICES, HISTORY_ENTRY, itemsOf, pageOf, REFERENCE } from "../shared-schemas.ts";
import * as s from "../typed-schema.ts";
import { JOB } from "./operations.ts";

const ANY_ROW = s.unchecked<RecordData>({
  ...objectOf({ id: s.id, version: s.integer }),
  description: "A record, as a list of its entity gives it.",
  additionalProperties: true,
});

const COLUMNS = s.described(s.strings, "Fields or paths; empty for the usual ones.");

const WIDTHS = s.described(s.record(s.integer), "In pixels, by column.");
const GROUP = s.described(s.string, "A field or path, perhaps after a period: `month:due`.");
const DASHBOARD = s.described(
  s.nullable(s.string),
  "The screen that has the tile. Such a view has no `screen`.",
);
const SHARED_WITH = s.described(s.nullable(s.string), "A role, or `Member`.");

const SAVED_VIEW = s.named(
  "SavedView",
  s.object<SavedView>({
    id: s.id,
    name: s.string,
    entity: s.string,
    screen: s.nullable(s.string),
    where: s.string,
    sort: s.string,
    search: s.string,
    columns: COLUMNS,
    dashboard: DASHBOARD,
    tile: s.nullable(s.string),
    waiting: s.boolean,
    group: GROUP,
    widths: WIDTHS,
    sharedWith: SHARED_WITH,
    mine: s.boolean,
  }),
);

const RESTRICTED = s.described(
  s.boolean,
  "Whether the grants could keep it from someone who may read the record.",
);

const COMMENT = s.named(
  "Comment",
  s.object<Comment>({
    id: s.id,
    at: s.instant,
    by: REFERENCE,
    text: s.string,
    mentions: s.array(REFERENCE),
    restricted: RESTRICTED,
  }),
);

type EventOf<Kind> = Extract<InboxEvent, { kind: Kind }>;

const ANSWERS = s.described(
  s.array(s.object<Answer>({ field: s.string, label: s.string, text: s.string })),
  "What the action asked for, such as a reason.",
);

const INBOX_ITEM = s.named(
  "InboxItem",
  s.object<InboxItem>({
    id: s.id,
    at: s.instant,
    unread: s.boolean,
    entity: s.string,
    record: REFERENCE,
    event: s.union(
      s.object<EventOf<"change">>({
        kind: s.literal("change"),
        entry: HISTORY_ENTRY,
        answers: ANSWERS,
      }),
      s.object<EventOf<"comment">>({ kind: s.literal("comment"), comment: COMMENT, mentioned: s.boolean }),
      s.object<EventOf<"message">>({
        kind: s.literal("message"),
        entity: s.string,
        id: s.id,
        entry: HISTORY_ENTRY,
        text: s.nullable(s.string),
      }),
      s.object<EventOf<"decision">>({
        kind: s.literal("decision"),
        entity: s.string,
        id: s.id,
        entry: HISTORY_ENTRY,
        answers: ANSWERS,
      }),
    ),
  }),
);

const MAIL_CHOICE = s.literal(...MAIL_CHOICES);

const EVENT_STREAM: Response = {
  description: "Server-sent events: ready, and then one named records, with this data, for each change.",
  content: {
    "text/event-stream": {
      schema: s.named(
        "RecordsEvent",
        s.object<RecordsEvent>({
          entity: s.string,
          changed: s.described(s.array(s.id), "Records that were made, changed or commented on."),
          gone: s.described(
            s.array(s.id),
            "Watched records that were deleted, or that you may no longer read.",
          ),
        }),
      ),
    },
  },
};

export const COLLABORATION_DOCS: RouteDocs<typeof COLLABORATION_ROUTES> = {
  waiting: {
    summary: "Count what waits for you",
    description: "For each entity, the number of records on which you can take an action now.",
    reply: s.object({ items: s.array(s.object({ entity: s.string, count: s.integer })) }),
  },
  search: {
    summary: "Search every entity",
    description: "The newest few matches in each entity that has any.",
    reply: s.object({ items: s.array(s.object({ entity: s.string, records: s.array(ANY_ROW) })) }),
  },
  listViews: {
    summary: "List saved views",
    description:
      "A view is a list with its filter, order and columns. Your own come first, and then those that are shared with you.",
    reply: s.object({
      items: s.array(SAVED_VIEW),
      roles: s.described(s.strings, "The roles that you may share a view with."),
    }),
  },
  saveView: {
    summary: "Save a view",
    description: "Replaces your view of the same name on the same list. The texts are a list's parameters.",
    body: s.object({
      name: s.string,
      entity: s.string,
      screen: s.optional(s.nullable(s.string)),
      where: s.optional(s.string),
      sort: s.optional(s.string),
      search: s.optional(s.string),
      columns: s.optional(COLUMNS),
      dashboard: s.optional(DASHBOARD),
      tile: s.optional(s.nullable(s.string)),
      waiting: s.optional(s.boolean),
      group: s.optional(GROUP),
      widths: s.optional(WIDTHS),
      sharedWith: s.optional(SHARED_WITH),
    }),
    reply: SAVED_VIEW,
  },
  removeView: {
    summary: "Remove a saved view",
    description:
      "The view must be your own. If Admin removes one that someone else has shared, it stays with its owner alone.",
    parameters: { id: "The view's id." },
  },
  listComments: {
    summary: "List a record's comments",
    description: "A page of those that you are shown, newest first.",
    entities: isReadableRoot,
    reply: pageOf(COMMENT),
  },
  addComment: {
    summary: "Comment on a record",
    description:
      "It is shown to those who may read all of the record that you may. Those who are mentioned are notified if they are shown it.",
    entities: isReadableRoot,
    body: s.object({
      text: s.string,
      mentions: s.optional(s.described(s.array(s.id), "Users' ids.")),
      shared: s.optional(s.described(s.boolean, "Shows it to everyone who may read the record.")),
    }),
    reply: COMMENT,
  },
  removeComment: {
    summary: "Remove a comment",
    description: "Only its author can.",
    entities: isReadableRoot,
  },
  commentAudience: {
    summary: "See who would be shown your comment",
    description:
      "By role, for a comment that is not shared. It follows from the grants, and names no person.",
    entities: isReadableRoot,
    reply: s.object({
      restricted: RESTRICTED,
      shownTo: s.described(
        s.strings,
        "The roles whose grants can cover all that you may read of the record.",
      ),
      hiddenFrom: s.described(s.strings, "The other roles that read this entity."),
    }),
  },
  listPeople: {
    summary: "List whom a comment may mention",
    description: "The users that you may read, and those that the record, its history or its comments show.",
    entities: isReadableRoot,
    parameters: { search: "Words to find in their names." },
    reply: CHOICES,
  },
  listMentions: {
    summary: "List your unseen mentions",
    description: "Newest first, in the comments that you are still shown.",
    reply: itemsOf(s.object({ entity: s.string, record: REFERENCE, comment: COMMENT })),
  },
  markMentionsSeen: {
    summary: "Mark mentions as seen",
    description: "Covers all your mentions on one record.",
    entities: isReadableRoot,
  },
  listInbox: {
    summary: "List your inbox",
    description:
      "What others did to the records that you follow, and your mentions, newest first, as your grants show them now.",
    reply: pageOf(INBOX_ITEM),
  },
  inboxSummary: {
    summary: "Count your unread items",
    description: "Also says how you get them by mail.",
    reply: s.object({
      unread: s.described(s.integer, `Counting stops at ${MAX_UNREAD_COUNT}.`),
      mail: MAIL_CHOICE,
    }),
  },
  markInboxRead: {
    summary: "Mark inbox items as read",
    description: "With an empty object, all of them.",
    body: s.object({
      record: s.optional(s.described(s.id, "Only the items of this record.")),
      through: s.optional(s.described(s.id, "Only this item and older ones.")),
    }),
  },
  chooseInboxMail: {
    summary: "Choose how your inbox is mailed",
    description: "Never, at once, or as a daily digest with what waits for you.",
    body: s.object({ mail: MAIL_CHOICE }),
  },
  following: {
    summary: "See whether you follow a record",
    description: "You follow what you create, act on or comment on, unless you have left it.",
    entities: isReadableRoot,
    reply: s.object({
      following: s.boolean,
      newestUnread: s.described(s.nullable(s.id), "Your newest unread inbox item about it."),
    }),
  },
  follow: {
    summary: "Follow a record",
    description: "What others do to it then reaches your inbox.",
    entities: isReadableRoot,
  },
  unfollow: {
    summary: "Leave a record",
    description:
      "It lasts until you follow it again, whatever you do to the record. Mentions still reach you.",
    entities: isReadableRoot,
  },
  unsentMail: {
    summary: "List a record's unsent mail",
    description:
      "The mail of a record, and of the messages in its threads, that has not gone. It covers the records that you may read whole.",
    entities: isReadableRoot,
    reply: s.object({ items: s.array(JOB) }),
  },
  openEvents: {
    summary: "Follow changes",
    description: "A stream that names each record which changes and which you may read. It holds no values.",
    responses: { 200: EVENT_STREAM },
  },
  watchRecords: {
    summary: "Follow changes since some versions",
    description: "The same stream, which also names each given record whose version has changed already.",
    body: s.object({
      records: s.described(s.record(s.record(s.integer)), "By entity and id, the version that you have."),
    }),
    responses: { 200: EVENT_STREAM },
  },
};

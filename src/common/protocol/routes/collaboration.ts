import type {
  Comment,
  CommentAudience,
  Mention,
  NewComment,
  NewView,
  SavedView,
  SavedViews,
  SearchResults,
  Waiting,
  Watching,
} from "../collaboration.ts";
import type { Following, InboxItem, InboxSummary, ItemsToMark, MailChoice } from "../inbox.ts";
import type { RecordJobs } from "../jobs.ts";
import type { Choices, Items, Page } from "../records.ts";
import { PAGING } from "./records.ts";
import { json, optionalJson, RAW, type RouteTable } from "./route.ts";

export const COLLABORATION_ROUTES = {
  waiting: { method: "GET", path: "/api/waiting", access: "anyone", reply: json<Waiting>() },
  search: {
    method: "GET",
    path: "/api/search",
    access: "anyone",
    query: { search: "text" },
    reply: json<SearchResults>(),
  },
  listViews: { method: "GET", path: "/api/views", access: "user", reply: json<SavedViews>() },
  saveView: {
    method: "POST",
    path: "/api/views",
    access: "user",
    body: json<NewView>(),
    reply: json<SavedView>(),
    statuses: [201],
  },
  removeView: { method: "DELETE", path: "/api/views/:id", access: "user" },
  listComments: {
    method: "GET",
    path: "/api/records/:entity/:id/comments",
    access: "anyone",
    query: PAGING,
    reply: json<Page<Comment>>(),
  },
  addComment: {
    method: "POST",
    path: "/api/records/:entity/:id/comments",
    access: "user",
    headers: ["idempotencyKey"],
    body: json<NewComment>(),
    reply: json<Comment>(),
    statuses: [201],
  },
  removeComment: { method: "DELETE", path: "/api/records/:entity/:id/comments/:comment", access: "user" },
  commentAudience: {
    method: "GET",
    path: "/api/records/:entity/:id/audience",
    access: "user",
    reply: json<CommentAudience>(),
  },
  listPeople: {
    method: "GET",
    path: "/api/records/:entity/:id/people",
    access: "user",
    query: { search: "text" },
    reply: json<Choices>(),
  },
  listMentions: { method: "GET", path: "/api/mentions", access: "user", reply: json<Items<Mention>>() },
  markMentionsSeen: { method: "DELETE", path: "/api/records/:entity/:id/mentions", access: "user" },
  listInbox: {
    method: "GET",
    path: "/api/inbox",
    access: "user",
    query: { ...PAGING, unread: "boolean" },
    reply: json<Page<InboxItem>>(),
  },
  inboxSummary: { method: "GET", path: "/api/inbox/summary", access: "user", reply: json<InboxSummary>() },
  markInboxRead: { method: "POST", path: "/api/inbox/read", access: "user", body: json<ItemsToMark>() },
  chooseInboxMail: {
    method: "PUT",
    path: "/api/inbox/mail",
    access: "user",
    body: json<{ readonly mail: MailChoice }>(),
  },
  following: {
    method: "GET",
    path: "/api/records/:entity/:id/following",
    access: "user",
    reply: json<Following>(),
  },
  follow: { method: "PUT", path: "/api/records/:entity/:id/following", access: "user" },
  unfollow: { method: "DELETE", path: "/api/records/:entity/:id/following", access: "user" },
  unsentMail: {
    method: "GET",
    path: "/api/records/:entity/:id/unsent-mail",
    access: "user",
    reply: json<RecordJobs>(),
  },
  openEvents: { method: "GET", path: "/api/events", access: "user", reply: RAW, noHead: true },
  watchRecords: {
    method: "POST",
    path: "/api/events",
    access: "user",
    readOnly: true,
    body: optionalJson<Watching>(),
    reply: RAW,
  },
} as const satisfies RouteTable;

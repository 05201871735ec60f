import type { Feed, LinkDescription, NewFeed } from "../links.ts";
import { json, RAW, type RouteTable, texts } from "./route.ts";

/** Private links and calendar feeds. */
export const LINK_ROUTES = {
  describeLink: {
    method: "GET",
    path: "/api/link",
    access: "anyone",
    takesLink: true,
    reply: json<LinkDescription>(),
  },
  revokeLinks: { method: "DELETE", path: "/api/records/:entity/:id/links", access: "user" },
  createFeed: {
    method: "POST",
    path: "/api/feeds",
    access: "user",
    body: texts("screen"),
    reply: json<NewFeed>(),
    statuses: [201],
  },
  listFeeds: {
    method: "GET",
    path: "/api/feeds",
    access: "user",
    reply: json<{ readonly items: readonly Feed[] }>(),
  },
  revokeFeed: { method: "DELETE", path: "/api/feeds/:id", access: "user" },
  // Calendar programs add parameters of their own, to get past caches.
  fetchFeed: {
    method: "GET",
    path: "/api/feeds/:secret/calendar.ics",
    access: "secret",
    query: "ignored",
    reply: RAW,
  },
} as const satisfies RouteTable;

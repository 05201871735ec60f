import type { Feed, LinkDescription, NewFeed } from "../../../common/protocol/links.ts";
import type { LINK_ROUTES } from "../../../common/protocol/routes/links.ts";
import { ENTITY } from "../app-schemas.ts";
import type { RouteDocs } from "../route-docs.ts";
import { itemsOf } from "../shared-schemas.ts";
import * as s from "../typed-schema.ts";

const FEED = { id: s.id, screen: s.string, created_at: s.instant };

export const LINK_DOCS: RouteDocs<typeof LINK_ROUTES> = {
  describeLink: {
    summary: "Describe a private link",
    description:
      "Send the link's token as the bearer token. With it you can get that record, its files and its documents, and take its actions.",
    security: [{ token: [] }],
    reply: s.object<LinkDescription>({
      name: s.string,
      locale: s.string,
      timeZone: s.string,
      currency: s.string,
      maxUploadBytes: s.integer,
      firstWeekday: s.integer,
      entities: s.described(s.array(ENTITY), "The record's entity and its parts."),
      entity: s.string,
      id: s.id,
      address: s.described(s.string, "Where the link was mailed to."),
      expires_at: s.instant,
    }),
  },
  revokeLinks: {
    summary: "Revoke a record's private links",
    description:
      "For whoever may update the record, and for Admin. Links in mail that has yet to go end too.",
    entities: ({ hasLinks }) => hasLinks === true,
  },
  createFeed: {
    summary: "Make a calendar feed",
    description:
      "A secret iCalendar address for a calendar screen. It shows what you may read at each fetch.",
    reply: s.object<NewFeed>({ ...FEED, url: s.described(s.string, "It is given only this once.") }),
  },
  listFeeds: {
    summary: "List your calendar feeds",
    description: "Oldest first, without their addresses.",
    reply: itemsOf(s.object<Feed>(FEED)),
  },
  revokeFeed: {
    summary: "Revoke a calendar feed",
    description: "Its address stops working at once.",
    parameters: { id: "The feed's id." },
  },
  fetchFeed: {
    summary: "Fetch a calendar feed",
    description: "The address is the only proof that it needs.",
    security: [],
    responses: { 200: { description: "The entries.", content: { "text/calendar": { schema: s.string } } } },
  },
};

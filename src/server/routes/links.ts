import type { EntityDescription } from "../../common/protocol/app.ts";
import { ROUTES } from "../../common/protocol/routes/index.ts";
import type { LINK_ROUTES } from "../../common/protocol/routes/links.ts";
import { fillPath } from "../../common/protocol/routes/route.ts";
import { firstWeekdayOf } from "../../common/values/week.ts";
import { entityOf, rootOf } from "../../language/model/lookup.ts";
import type { Model } from "../../language/model/model.ts";
import { deadLink, Problem } from "../../runtime/engine/index.ts";
import { createFeed, findFeed, listFeeds, revokeFeed } from "../../services/links/feeds.ts";
import { revokeLinks } from "../../services/links/private-links.ts";
import { networkOf } from "../addresses.ts";
import { bearerToken } from "../authentication.ts";
import type { ServerContext } from "../context.ts";
import type { Handlers } from "../handlers.ts";
import { guessCounter, RequestCounter } from "../rate-limit.ts";

/** Calendar programs ask every few minutes at most. */
const FETCHES_PER_MINUTE = 60;

function isOfRecord(model: Model, root: string, { name }: EntityDescription): boolean {
  return rootOf(model, entityOf(model, name)).root.name === root;
}

export function linkHandlers(context: ServerContext): Handlers<keyof typeof LINK_ROUTES> {
  const { engine } = context;
  const guesses = guessCounter();
  const fetches = new RequestCounter(FETCHES_PER_MINUTE, "fetches of this calendar", "");
  return {
    async describeLink({ actor }) {
      const { link } = actor;
      if (!link) throw deadLink();
      const { model } = engine;
      const { name, locale, timeZone, currency, limits } = model;
      return {
        name,
        locale,
        timeZone,
        currency,
        maxUploadBytes: limits.maxUploadBytes,
        firstWeekday: firstWeekdayOf(locale),
        entities: engine.describe(actor).entities.filter((each) => isOfRecord(model, link.entity, each)),
        entity: link.entity,
        id: link.record,
        address: link.address,
        expires_at: link.expiresAt,
      };
    },

    revokeLinks: ({ actor, params }) => revokeLinks(engine, actor, params.entity, params.id),

    async createFeed({ actor, body, request }) {
      const { secret, ...feed } = await createFeed(engine, actor, body.screen, bearerToken(request) ?? null);
      return { ...feed, url: context.origin + fillPath(ROUTES.fetchFeed, () => secret) };
    },

    listFeeds: async ({ actor }) => ({ items: await listFeeds(engine, actor.user.id) }),

    revokeFeed: ({ actor, params }) => revokeFeed(engine, actor.user.id, params.id),

    async fetchFeed({ params, request, reply }) {
      const feed = await findFeed(engine, params.secret);
      if (!feed) {
        guesses.count(networkOf(request.ip), engine.clock());
        throw Problem.of("FORBIDDEN", (t) => t.feed.dead);
      }
      fetches.count(feed.id, engine.clock());
      const { calendarOf } = await import("../../services/links/calendar.ts");
      const text = await calendarOf(engine, feed.actor, feed.screen, context.origin);
      reply.type("text/calendar; charset=utf-8");
      return text;
    },
  };
}

import type { FastifyInstance } from "fastify";
import { awaitedUser } from "../../accounts/sessions.ts";
import { allowsPasswords } from "../../accounts/sso/settings.ts";
import { isAdmin } from "../../accounts/users.ts";
import type { Actor } from "../../engine/api.ts";
import type { SignInDescription } from "../../protocol/accounts.ts";
import type { AppDescription, SignedInUser } from "../../protocol/app.ts";
import { wordsFor } from "../../words/server.ts";
import { requireNoQuery } from "../input.ts";
import { readSessionCookie } from "../session-cookie.ts";
import type { Site } from "../site.ts";

/** Leaves out the stored row, which holds fields that the user may not read. */
function publicUser({ id, name, email, roles }: SignedInUser): SignedInUser {
  return { id, name, email, roles };
}

async function demoAccounts({ demoUserIds, directory }: Site): Promise<SignedInUser[] | null> {
  if (!demoUserIds) return null;
  const actors = await Promise.all(demoUserIds.map((id) => directory.byId(id)));
  return actors.flatMap((actor) => (actor?.user ? [publicUser(actor.user)] : []));
}

async function describeSignIn({ engine, sso }: Site, session: string | null): Promise<SignInDescription> {
  const awaited = session && (await engine.database.read(() => awaitedUser(session, engine.clock())));
  return { passwords: allowsPasswords(engine), provider: sso?.name ?? null, awaitsCode: Boolean(awaited) };
}

async function describeApp(site: Site, actor: Actor, session: string | null): Promise<AppDescription> {
  const { engine } = site;
  const { name, purpose, locale, timeZone, currency, gaps, roles, limits } = engine.model;
  return {
    name,
    purpose,
    locale,
    timeZone,
    currency,
    gaps: wordsFor(locale)
      .sections.map((words, index) => ({ section: index + 1, ...words }))
      .filter(({ section }) => gaps.includes(section)),
    user: actor.user && publicUser(actor.user),
    ...engine.describe(actor),
    roles: isAdmin(actor) ? roles.map(({ label, who }) => ({ name: label, who })) : [],
    maxUploadBytes: limits.maxUploadBytes,
    maxPageSize: limits.maxPageSize,
    needsAdmin: !(await engine.hasAdmin()),
    signIn: await describeSignIn(site, actor.user ? null : session),
    signUp: engine.model.signUpAs !== null && allowsPasswords(engine),
    sendsMail: !site.jobs.usesOutbox,
    demoAccounts: await demoAccounts(site),
  };
}

export function appRoute(api: FastifyInstance, site: Site): void {
  api.get("/app", async (request) => {
    requireNoQuery(request);
    return describeApp(site, request.actor, readSessionCookie(site, request));
  });
}

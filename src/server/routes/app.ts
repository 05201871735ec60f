import { messagesFor } from "../../common/i18n/server.ts";
import type { SignInDescription } from "../../common/protocol/accounts.ts";
import type { AppDescription, SignedInUser } from "../../common/protocol/app.ts";
import type { APP_ROUTES } from "../../common/protocol/routes/app.ts";
import { firstWeekdayOf } from "../../common/values/week.ts";
import type { Ability, Model } from "../../language/model/model.ts";
import type { Actor } from "../../runtime/engine/index.ts";
import { awaitedUser } from "../../services/accounts/sessions.ts";
import { allowsPasswords } from "../../services/accounts/sso/settings.ts";
import { isAdmin } from "../../services/accounts/users.ts";
import type { ServerContext } from "../context.ts";
import type { Handlers } from "../handlers.ts";
import { hasFeature } from "../route-access.ts";
import { readSessionCookie } from "../session-cookie.ts";
import { mcpHandlers } from "./mcp.ts";
import { openApiHandlers } from "./openapi.ts";

/** Leaves out the stored row, which holds fields that the user may not read. */
function publicUser({ id, name, email, roles }: SignedInUser): SignedInUser {
  return { id, name, email, roles };
}

async function demoAccounts({ demoUserIds, directory }: ServerContext): Promise<SignedInUser[] | null> {
  if (!demoUserIds) return null;
  const actors = await Promise.all(demoUserIds.map((id) => directory.byId(id)));
  return actors.flatMap((actor) => (actor?.user ? [publicUser(actor.user)] : []));
}

async function describeSignIn(
  { engine, sso }: ServerContext,
  session: string | null,
): Promise<SignInDescription> {
  const awaited = session && (await engine.database.read(() => awaitedUser(session, engine.clock())));
  return { passwords: allowsPasswords(engine), provider: sso?.name ?? null, awaitsCode: Boolean(awaited) };
}

function grantedTo({ grants }: Model, role: string, ability: Ability): string[] {
  const own = grants.filter(({ can, roles }) => can === ability && roles.includes(role));
  return [...new Set(own.map(({ entity }) => entity))];
}

async function describeApp(
  context: ServerContext,
  actor: Actor,
  session: string | null,
): Promise<AppDescription> {
  const { engine } = context;
  const { name, purpose, locale, timeZone, currency, gaps, roles, limits } = engine.model;
  return {
    name,
    purpose,
    locale,
    firstWeekday: firstWeekdayOf(locale),
    timeZone,
    currency,
    gaps: messagesFor(locale)
      .sections.map((words, index) => ({ section: index + 1, ...words }))
      .filter(({ section }) => gaps.includes(section)),
    user: actor.user && publicUser(actor.user),
    ...engine.describe(actor),
    roles: isAdmin(actor)
      ? roles.map(({ label, who }) => ({
          name: label,
          who,
          creates: grantedTo(engine.model, label, "create"),
          reads: grantedTo(engine.model, label, "read"),
        }))
      : [],
    maxUploadBytes: limits.maxUploadBytes,
    maxPageSize: limits.maxPageSize,
    needsAdmin: !(await engine.hasAdmin()),
    signIn: await describeSignIn(context, actor.user ? null : session),
    signUp: hasFeature(context, "signUp"),
    sendsMail: !context.jobs.usesOutbox,
    demoAccounts: await demoAccounts(context),
  };
}

export function appHandlers(context: ServerContext): Handlers<keyof typeof APP_ROUTES> {
  return {
    describeApp: ({ actor, request }) => describeApp(context, actor, readSessionCookie(context, request)),
    ...openApiHandlers(context),
    ...mcpHandlers(context),
  };
}

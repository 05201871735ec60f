import {
  type Actor,
  type Engine,
  operator,
  Problem,
  removesLastAdmin,
} from "../../../runtime/engine/index.ts";
import { execute, firstRow, type Work } from "../../../runtime/storage/database.ts";
import { revokeAllApiTokens } from "../api-tokens.ts";
import { noteEvent, owner } from "../history.ts";
import { newSecret } from "../secrets.ts";
import { endOtherSessions, storeSession } from "../sessions.ts";
import { userIdByEmail } from "../user-lookup.ts";
import { ADMIN_ROLE, addUser, administeredUser } from "../users.ts";
import type { Identity, Warn } from "./provider.ts";
import { SsoRefusal } from "./refusal.ts";
import type { SsoSettings } from "./settings.ts";

const CHANNEL = "sso";

/** Another sign-in, or an Admin, may make or change the user meanwhile. */
const RACES: readonly string[] = ["DUPLICATE", "STALE"];
const TRIES = 3;

function* linkedUser({ issuer, subject }: Identity): Work<string | null> {
  const row = yield* firstRow("SELECT user_id FROM _identity WHERE issuer = ? AND subject = ?", [
    issuer,
    subject,
  ]);
  return row ? String(row[0]) : null;
}

function* userFor(identity: Identity): Work<string | null> {
  const linked = yield* linkedUser(identity);
  if (linked !== null || identity.email === null) return linked;
  return yield* userIdByEmail(identity.email);
}

function* link(engine: Engine, identity: Identity, userId: string): Work<void> {
  if ((yield* linkedUser(identity)) === userId) return;
  const { issuer, subject } = identity;
  const sql =
    "INSERT INTO _identity (issuer, subject, user_id) VALUES (?, ?, ?) ON CONFLICT DO NOTHING RETURNING 1";
  // An address that has passed to someone new must not bring its former holder's account along.
  if (!(yield* firstRow(sql, [issuer, subject, userId]))) {
    throw new SsoRefusal("taken", `User ${userId} is linked to a subject other than ${subject}.`);
  }
  yield* noteEvent(engine, userId, "_sso_linked", owner(userId, CHANNEL), {
    issuer: { from: null, to: issuer },
  });
}

/** The roles that the mapping names follow the groups; the others stay. */
function rolesAfter(held: readonly string[], { roles }: SsoSettings, { groups }: Identity): string[] {
  if (groups === null) return [...held];
  const mapped = [...roles.values()].flat();
  const fromGroups = groups.flatMap((group) => roles.get(group) ?? []);
  return [...new Set([...held.filter((role) => !mapped.includes(role)), ...fromGroups])];
}

async function signUpNewUser(
  engine: Engine,
  settings: SsoSettings,
  identity: Identity,
  linkAndStartSession: (id: string) => Work<void>,
): Promise<void> {
  const { email, name, subject, groups } = identity;
  if (email === null) throw new SsoRefusal("unverified", `The subject ${subject} has no verified address.`);
  if (groups === null && settings.newUsers === "mapped") {
    throw new SsoRefusal(
      "groups",
      `The groups of the subject ${subject} are unknown, so it gets no account.`,
    );
  }
  const isMapped = groups?.some((group) => settings.roles.has(group));
  if (settings.newUsers === "none" || (settings.newUsers === "mapped" && !isMapped)) {
    throw new SsoRefusal("uninvited", `OIDC_NEW_USERS gives the subject ${subject} no account.`);
  }
  await addUser(
    engine,
    CHANNEL,
    { name: name ?? email, email, roles: rolesAfter([], settings, identity) },
    linkAndStartSession,
  );
}

async function signInOnce(
  engine: Engine,
  settings: SsoSettings,
  identity: Identity,
  warn: Warn,
): Promise<string> {
  const session = newSecret();
  function* linkAndStartSession(userId: string): Work<void> {
    yield* link(engine, identity, userId);
    yield* storeSession(userId, session, engine.clock(), settings.sessionLifetimeMs);
  }
  const id = await engine.database.read(() => userFor(identity));
  if (id === null) {
    await signUpNewUser(engine, settings, identity, linkAndStartSession);
    return session;
  }
  const { json, version } = await engine.get(operator(CHANNEL), "user", id);
  const user = JSON.parse(json) as { active: boolean | null; roles: string[] };
  if (!user.active) throw new SsoRefusal("inactive", `User ${id} is not active.`);
  const signInWith = async (roles: readonly string[]): Promise<unknown> =>
    roles.length === user.roles.length && roles.every((role) => user.roles.includes(role))
      ? engine.database.write(() => linkAndStartSession(id))
      : engine.update(
          operator(CHANNEL),
          "user",
          id,
          { roles },
          { ifMatch: version, alongside: linkAndStartSession },
        );
  const roles = rolesAfter(user.roles, settings, identity);
  try {
    await signInWith(roles);
  } catch (error) {
    if (!(error instanceof Problem && removesLastAdmin(error))) throw error;
    // To refuse the sign-in instead would lock out the only person who can appoint another.
    await signInWith([...new Set([...roles, ADMIN_ROLE])]);
    warn(
      `User ${id} is in no group that OIDC_ROLES maps to Admin, and keeps that role as the last active Admin.`,
    );
  }
  return session;
}

/** Finds, links or makes the user, gives them their groups' roles, and gives a session's secret. */
export async function signInAs(
  engine: Engine,
  settings: SsoSettings,
  identity: Identity,
  warn: Warn,
): Promise<string> {
  for (let tries = 1; ; tries++) {
    try {
      return await signInOnce(engine, settings, identity, warn);
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      if (tries === TRIES || !RACES.includes(error.code)) {
        throw new SsoRefusal("refused", `The User for ${identity.subject} was refused: ${error.message}`);
      }
    }
  }
}

/** Lets the next identity with the user's verified address take its place, so the former one keeps no way in. */
export async function unlinkIdentity(engine: Engine, actor: Actor, userId: string): Promise<void> {
  const id = await administeredUser(engine, actor, userId, "unlink single sign-on");
  await engine.database.write(function* () {
    if (!(yield* firstRow("SELECT 1 FROM _identity WHERE user_id = ?", [id]))) {
      throw Problem.of("NOT_NOW", (t) => t.signIn.notLinked);
    }
    yield* execute("DELETE FROM _identity WHERE user_id = ?", [id]);
    yield* endOtherSessions(id, null);
    yield* noteEvent(engine, id, "_sso_unlinked", actor);
    yield* revokeAllApiTokens(engine, id, actor);
  });
}

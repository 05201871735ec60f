import type { Actor, Engine } from "../engine/api.ts";
import { Problem } from "../engine/problem.ts";
import type { PasswordLink, SetPasswordRequest } from "../protocol/accounts.ts";
import { execute, firstRow } from "../storage/database.ts";
import type { Directory } from "./directory.ts";
import { hashNewPassword, storePassword } from "./passwords.ts";
import { DAY_MS, digestOf, instant, newSecret } from "./secrets.ts";
import { storeSession } from "./sessions.ts";
import { unlockAccount } from "./throttle.ts";
import { isAdmin, requireUser } from "./users.ts";

export const PASSWORD_LINK_LIFETIME_MS = 3 * DAY_MS;

/** A link that sets a user's password. It replaces their earlier one. */
export async function issuePasswordLink(
  engine: Engine,
  directory: Directory,
  actor: Actor,
  userId: string,
): Promise<PasswordLink> {
  requireUser(actor);
  if (!isAdmin(actor)) throw Problem.of("FORBIDDEN", "Only an Admin can make a password link.");
  const { id } = await engine.get(actor, "user", userId);
  if (!(await directory.byId(id))) {
    throw Problem.of("NOT_NOW", "This user is not active, so they could not use a link.");
  }
  const secret = newSecret();
  const expiresAt = instant(engine.clock() + PASSWORD_LINK_LIFETIME_MS);
  await engine.database.write(() =>
    execute(
      `INSERT INTO _password_link (digest, user_id, expires_at) SELECT ?, id, ? FROM "user" WHERE id = ?
       ON CONFLICT (user_id) DO UPDATE SET digest = excluded.digest, expires_at = excluded.expires_at`,
      [digestOf(secret), expiresAt, id],
    ),
  );
  return { path: `/_/password#${secret}`, expiresAt };
}

function spentLink(): Problem {
  return Problem.of("FORBIDDEN", "This link has been used or has expired. Ask an Admin for a new one.");
}

/** Sets the password, and gives the secret of what is now the user's only session. */
export async function redeemPasswordLink(
  engine: Engine,
  directory: Directory,
  { token, password }: SetPasswordRequest,
): Promise<string> {
  const user = (await directory.byPasswordLink(token))?.user;
  if (!user) throw spentLink();
  const hash = await hashNewPassword(password);
  const session = newSecret();
  await engine.database.write(function* () {
    if (!(yield* firstRow("SELECT 1 FROM _password_link WHERE digest = ?", [digestOf(token)]))) {
      throw spentLink();
    }
    yield* storePassword(user.id, hash);
    yield* unlockAccount(user.email);
    yield* storeSession(user.id, session, engine.clock());
  });
  return session;
}

import type { SignUpRequest, VerifySignUpRequest } from "../../common/protocol/accounts.ts";
import { DAY_MS } from "../../common/values/duration.ts";
import { tidied } from "../../common/values/text.ts";
import { instant } from "../../common/values/time.ts";
import type { Engine } from "../../runtime/engine/index.ts";
import { Problem } from "../../runtime/engine/index.ts";
import { execute, firstRow, type Work } from "../../runtime/storage/database.ts";
import { digestOf, newSecret } from "./secrets.ts";
import { storeSession } from "./sessions.ts";
import { unlockAccount } from "./throttle.ts";
import { userIdByEmail } from "./user-lookup.ts";
import { addUser } from "./users.ts";

export const SIGN_UP_LINK_LIFETIME_MS = DAY_MS;

const MAX_NAME_LENGTH = 100;

/** Gives the role that people sign up as. */
export function requireOpenSignUp({ model }: Engine): string {
  if (model.signUpAs === null) {
    throw Problem.of("FORBIDDEN", (t) => t.signUp.closed);
  }
  return model.signUpAs;
}

/** Checked when it is asked for, since the page behind the link has no field in which to mend it. */
export function checkedName(given: string): string {
  const name = tidied(given, true) ?? "";
  if (name === "") throw Problem.of("REQUIRED", (t) => t.signUp.noName, "name");
  if (name.length > MAX_NAME_LENGTH || /[\p{Cc}\p{Cs}\p{Zl}\p{Zp}]/u.test(name)) {
    throw Problem.of("INVALID", (t) => t.signUp.badName(MAX_NAME_LENGTH), "name");
  }
  return name;
}

export function* isTaken(email: string): Work<boolean> {
  return (yield* userIdByEmail(email)) !== null;
}

/** The path of the page that makes the account; null if the address has one, active or not. */
export function issueSignUpLink(engine: Engine, { name, email }: SignUpRequest): Promise<string | null> {
  return engine.database.write(function* () {
    if (yield* isTaken(email)) return null;
    const secret = newSecret();
    const now = engine.clock();
    yield* execute("DELETE FROM _sign_up_link WHERE expires_at <= ?", [instant(now)]);
    yield* execute("INSERT INTO _sign_up_link (digest, email, name, expires_at) VALUES (?, ?, ?, ?)", [
      digestOf(secret),
      email,
      name,
      instant(now + SIGN_UP_LINK_LIFETIME_MS),
    ]);
    return `/_/verify#${secret}`;
  });
}

function spentLink(): Problem {
  return Problem.of("FORBIDDEN", (t) => t.signUp.linkSpent);
}

function* applicant(secret: string, now: number): Work<SignUpRequest> {
  const sql = "SELECT name, email FROM _sign_up_link WHERE digest = ? AND expires_at > ?";
  const row = yield* firstRow(sql, [digestOf(secret), instant(now)]);
  if (!row) throw spentLink();
  return { name: String(row[0]), email: String(row[1]) };
}

/** Makes the account, which uses up every link to its address, and gives its session's secret. */
export async function completeSignUp(
  engine: Engine,
  { token, password }: VerifySignUpRequest,
): Promise<string> {
  const role = requireOpenSignUp(engine);
  const roles = role === "Member" ? [] : [role];
  const { name, email } = await engine.database.read(() => applicant(token, engine.clock()));
  const session = newSecret();
  try {
    await addUser(engine, "page", { name, email, roles, password }, function* (id) {
      yield* applicant(token, engine.clock());
      yield* execute("DELETE FROM _sign_up_link WHERE email = ?", [email]);
      yield* unlockAccount(email);
      yield* storeSession(id, session, engine.clock());
    });
  } catch (error) {
    const lostRace = error instanceof Problem && (await engine.database.read(() => isTaken(email)));
    throw lostRace ? spentLink() : error;
  }
  return session;
}

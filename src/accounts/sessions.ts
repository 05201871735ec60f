import type { Engine } from "../engine/api.ts";
import { execute, type Work } from "../storage/database.ts";
import { DAY_MS, digestOf, instant, newSecret } from "./secrets.ts";

export const SESSION_LIFETIME_MS = 30 * DAY_MS;

export function* storeSession(userId: string, secret: string, now: number): Work<void> {
  yield* execute("DELETE FROM _session WHERE expires_at <= ?", [instant(now)]);
  yield* execute("INSERT INTO _session (digest, user_id, expires_at) VALUES (?, ?, ?)", [
    digestOf(secret),
    userId,
    instant(now + SESSION_LIFETIME_MS),
  ]);
}

/** Signs a user in without proof, and gives the session's secret. */
export async function startSession(engine: Engine, userId: string): Promise<string> {
  const secret = newSecret();
  await engine.database.write(() => storeSession(userId, secret, engine.clock()));
  return secret;
}

export function endSession(engine: Engine, secret: string): Promise<void> {
  return engine.database.write(() => execute("DELETE FROM _session WHERE digest = ?", [digestOf(secret)]));
}

import { instant } from "../../common/values/time.ts";
import type { Actor, Engine } from "../../runtime/engine/index.ts";
import { digestOf } from "./secrets.ts";
import { TokenUsage } from "./token-usage.ts";

/** A mailed link proves only the address that it went to, so it ends when the user's address changes. */
export const PASSWORD_LINK_OWNER = `SELECT link.user_id FROM _password_link link
  JOIN "user" holder ON holder.id = link.user_id AND holder.email = COALESCE(link.mailed_to, holder.email)
  WHERE link.digest = ? AND link.expires_at > ?`;

/** Finds active users. Nothing is cached, so a change of roles or of `active` holds at once. */
export interface Directory {
  readonly tokenUsage: TokenUsage;
  bySession(secret: string): Promise<Actor | null>;
  byApiToken(secret: string): Promise<Actor | null>;
  byPasswordLink(secret: string): Promise<Actor | null>;
  byId(id: string): Promise<Actor | null>;
}

export function openDirectory(engine: Engine): Directory {
  const session = engine.actorLookup(
    "SELECT user_id FROM _session WHERE digest = ? AND awaits_code = 0 AND expires_at > ?",
  );
  const token = engine.actorLookup(
    "SELECT user_id FROM _api_token WHERE digest = ? AND (expires_at IS NULL OR expires_at > ?)",
  );
  const link = engine.actorLookup(PASSWORD_LINK_OWNER);
  const user = engine.actorLookup('SELECT id FROM "user" WHERE id = ?');
  const tokenUsage = new TokenUsage(engine);
  return {
    tokenUsage,
    bySession: (secret) => session([digestOf(secret), instant(engine.clock())], "page"),
    async byApiToken(secret) {
      const digest = digestOf(secret);
      const actor = await token([digest, instant(engine.clock())], "api");
      if (actor) tokenUsage.note(digest);
      return actor && { user: actor.user, operator: false, channel: actor.channel, byToken: true };
    },
    byPasswordLink: (secret) => link([digestOf(secret), instant(engine.clock())], "page"),
    byId: (id) => user([id], "page"),
  };
}

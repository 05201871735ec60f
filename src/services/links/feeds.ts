import type { Feed } from "../../common/protocol/links.ts";
import { instant } from "../../common/values/time.ts";
import type { Screen } from "../../language/model/model.ts";
import { nameOf } from "../../language/rules/names.ts";
import { type ActingUser, type Actor, type Engine, Problem, quote } from "../../runtime/engine/index.ts";
import { execute, firstRow, rows } from "../../runtime/storage/database.ts";
import { digestOf, newSecret } from "../accounts/secrets.ts";

const MAX_FEEDS = 50;

/** A feed that an API token asked for lasts as long as that token, or a leaked token could outlive its revocation. */
const IS_LIVE = `(token IS NULL OR EXISTS (
  SELECT 1 FROM _api_token WHERE _api_token.digest = _feed.token AND (expires_at IS NULL OR expires_at > ?)))`;

function calendarNamed({ model }: Engine, name: string): Screen | undefined {
  return model.screens.find((screen) => screen.name === name && screen.view.kind === "calendar");
}

/** `apiToken` is the one that the user asks with, if any. */
export async function createFeed(
  engine: Engine,
  actor: Actor & { readonly user: ActingUser },
  given: string,
  apiToken: string | null,
): Promise<Feed & { readonly secret: string }> {
  const screen = calendarNamed(engine, nameOf(given));
  if (!screen) throw Problem.of("INVALID", `There is no calendar screen named ${quote(given)}.`, "screen");
  // Refuses whoever could not open the screen.
  await engine.list(actor, screen.entity ?? "", { screen: screen.name, limit: 0 });
  const secret = newSecret();
  return engine.writeTransaction(actor, function* ({ now }) {
    const own = [actor.user.id];
    yield* execute(`DELETE FROM _feed WHERE user_id = ? AND NOT ${IS_LIVE}`, [...own, now]);
    const [count] = (yield* firstRow("SELECT COUNT(*) FROM _feed WHERE user_id = ?", own)) ?? [];
    if (Number(count) >= MAX_FEEDS) throw Problem.of("INVALID", (t) => t.feed.tooMany(MAX_FEEDS));
    const id = engine.newId();
    yield* execute(
      "INSERT INTO _feed (id, digest, user_id, screen, token, created_at) VALUES (?, ?, ?, ?, ?, ?)",
      [id, digestOf(secret), actor.user.id, screen.name, apiToken && digestOf(apiToken), now],
    );
    return { id, screen: screen.name, created_at: now, secret };
  });
}

export async function listFeeds({ database, clock }: Engine, userId: string): Promise<Feed[]> {
  const select = `SELECT id, screen, created_at FROM _feed WHERE user_id = ? AND ${IS_LIVE} ORDER BY id`;
  const found = await database.read(() => rows(select, [userId, instant(clock())]));
  return (found as [string, string, string][]).map(([id, screen, at]) => ({ id, screen, created_at: at }));
}

export async function revokeFeed({ database }: Engine, userId: string, id: string): Promise<void> {
  const remove = "DELETE FROM _feed WHERE id = ? AND user_id = ? RETURNING 1";
  if (!(await database.write(() => firstRow(remove, [id, userId]))))
    throw Problem.of("NOT_FOUND", "You have no such calendar feed.");
}

/** Null unless the secret is a live feed's, and its user is active. The actor has their roles of this moment. */
export async function findFeed(
  engine: Engine,
  secret: string,
): Promise<{ id: string; actor: Actor; screen: Screen } | null> {
  const select = `SELECT id, screen, user_id FROM _feed WHERE digest = ? AND ${IS_LIVE}`;
  const row = await engine.database.read(() => firstRow(select, [digestOf(secret), instant(engine.clock())]));
  if (!row) return null;
  const [id, name, userId] = row as [string, string, string];
  const screen = calendarNamed(engine, name);
  const actor = await engine.actorLookup('SELECT id FROM "user" WHERE id = ?')([userId], "feed");
  return screen && actor ? { id, actor, screen } : null;
}

import { randomUUID } from "node:crypto";
import type { ApiToken, NewApiToken } from "../../common/protocol/accounts.ts";
import { instant, parseInstant } from "../../common/values/time.ts";
import { type Actor, type Engine, operator, Problem } from "../../runtime/engine/index.ts";
import { execute, firstRow, rows, type Work } from "../../runtime/storage/database.ts";
import { type Author, noteEvent } from "./history.ts";
import { digestOf, newSecret } from "./secrets.ts";
import { requireUser } from "./users.ts";

const MAX_NAME_LENGTH = 100;

/** Lets a scanner know a leaked token when it sees one. */
const PREFIX = "nf_";

function readExpiry({ clock }: Engine, given: string): string {
  const expiresAt = parseInstant(given, null);
  if (expiresAt === null) {
    const detail = "An expiry is a time with its offset, such as 2030-01-31T00:00:00Z.";
    throw Problem.of("INVALID", detail, "expiresAt");
  }
  if (Date.parse(expiresAt) <= clock()) throw Problem.of("INVALID", (t) => t.token.pastExpiry, "expiresAt");
  return expiresAt;
}

export async function createApiToken(
  engine: Engine,
  userId: string,
  label: string,
  by: Actor = operator("cli"),
  expiry: string | null = null,
): Promise<NewApiToken> {
  const name = label.trim();
  if (name === "") throw Problem.of("REQUIRED", (t) => t.token.noName, "name");
  if (name.length > MAX_NAME_LENGTH) {
    throw Problem.of("INVALID", (t) => t.token.longName(MAX_NAME_LENGTH), "name");
  }
  const made = {
    id: randomUUID(),
    name,
    createdAt: instant(engine.clock()),
    lastUsedAt: null,
    expiresAt: expiry === null ? null : readExpiry(engine, expiry),
    token: PREFIX + newSecret(),
  };
  await engine.database.write(function* () {
    yield* execute(
      "INSERT INTO _api_token (id, digest, user_id, name, created_at, expires_at) VALUES (?, ?, ?, ?, ?, ?)",
      [made.id, digestOf(made.token), userId, name, made.createdAt, made.expiresAt],
    );
    yield* noteEvent(engine, userId, "_token_made", by, { token_name: { from: null, to: name } });
  });
  return made;
}

/** Newest first. One that has expired stays listed, so that its owner can see why a program stopped. */
export async function listApiTokens(engine: Engine, userId: string): Promise<ApiToken[]> {
  const sql = `SELECT id, name, created_at, last_used_at, expires_at FROM _api_token
    WHERE user_id = ? ORDER BY created_at DESC, id`;
  return (await engine.database.read(() => rows(sql, [userId]))).map((row) => {
    const [id, name, createdAt, lastUsedAt, expiresAt] = row as [
      string,
      string,
      string,
      string | null,
      string | null,
    ];
    return { id, name, createdAt, lastUsedAt, expiresAt };
  });
}

function noteRevoked(engine: Engine, userId: string, name: string, by: Author): Work<void> {
  return noteEvent(engine, userId, "_token_revoked", by, { token_name: { from: name, to: null } });
}

export async function revokeApiToken(engine: Engine, actor: Actor, id: string): Promise<void> {
  const user = requireUser(actor);
  const sql = "DELETE FROM _api_token WHERE id = ? AND user_id = ? RETURNING name";
  await engine.database.write(function* () {
    const row = yield* firstRow(sql, [id, user.id]);
    if (!row) throw Problem.of("NOT_FOUND", (t) => t.token.unknown);
    yield* noteRevoked(engine, user.id, String(row[0]), actor);
  });
}

/** With the user's calendar feeds, which are as lasting a way in for whoever has had the account. */
export function* revokeAllApiTokens(engine: Engine, userId: string, by: Author): Work<void> {
  yield* execute("DELETE FROM _feed WHERE user_id = ?", [userId]);
  for (const [name] of yield* rows("DELETE FROM _api_token WHERE user_id = ? RETURNING name", [userId]))
    yield* noteRevoked(engine, userId, String(name), by);
}

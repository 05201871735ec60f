import { threadOf } from "../../../language/model/threads.ts";
import { execute, rows, type Work } from "../database.ts";
import type { Upgrade, UpgradeContext } from "./upgrade.ts";

/** What a person did themselves, and not by an effect or an import. */
const CHOSEN = `via IN ('page', 'api', 'mcp') AND actor IN (SELECT id FROM "user")`;

const FOLLOW = "INSERT INTO _follow (record, user_id, following)";

/** The author of a message follows the record that its thread is on. */
function* followThreads({ model }: UpgradeContext): Work<void> {
  const select = `SELECT position, actor, changes FROM _history
    WHERE position > ? AND entity = ? AND operation = 'create' AND ${CHOSEN} ORDER BY position LIMIT 500`;
  for (const entity of model?.entities.values() ?? []) {
    const link = threadOf(entity)?.link.name;
    for (let after: bigint | undefined = 0n; link !== undefined && after !== undefined; ) {
      const batch = (yield* rows(select, [after, entity.name])) as [bigint, string, string][];
      for (const [, actor, changes] of batch) {
        const holder = (JSON.parse(changes) as Record<string, { to: unknown }>)[link]?.to;
        if (typeof holder === "string")
          yield* execute(`${FOLLOW} VALUES (?, ?, 1) ON CONFLICT DO NOTHING`, [holder, actor]);
      }
      after = batch.at(-1)?.[0];
    }
  }
}

export const INBOX: Upgrade = {
  version: 2,
  summary:
    "Give each user an inbox, which follows what they have created, acted on or commented on. It sends no mail.",
  sql: [
    `CREATE TABLE _follow (
      record TEXT NOT NULL, user_id TEXT NOT NULL REFERENCES "user" (id) ON DELETE CASCADE,
      following INTEGER NOT NULL, PRIMARY KEY (record, user_id))`,
    `CREATE TABLE _inbox (
      user_id TEXT NOT NULL REFERENCES "user" (id) ON DELETE CASCADE, id TEXT NOT NULL, at TEXT NOT NULL,
      record TEXT NOT NULL, entry BIGINT REFERENCES _history (position) ON DELETE CASCADE,
      comment TEXT REFERENCES _comment (id) ON DELETE CASCADE,
      mention INTEGER NOT NULL, unread INTEGER NOT NULL, mail TEXT, PRIMARY KEY (user_id, id))`,
    "CREATE INDEX _inbox__unread ON _inbox (user_id, id) WHERE unread = 1",
    "CREATE INDEX _inbox__record ON _inbox (record, user_id)",
    "CREATE INDEX _inbox__entry ON _inbox (entry) WHERE entry IS NOT NULL",
    "CREATE INDEX _inbox__comment ON _inbox (comment) WHERE comment IS NOT NULL",
    "CREATE INDEX _inbox__due ON _inbox (user_id) WHERE mail = 'due'",
    "CREATE INDEX _inbox__at ON _inbox (at)",
    `CREATE TABLE _inbox_mail (
      user_id TEXT NOT NULL REFERENCES "user" (id) ON DELETE CASCADE, choice TEXT NOT NULL, next_at TEXT NOT NULL,
      PRIMARY KEY (user_id))`,
    "CREATE INDEX _inbox_mail__next ON _inbox_mail (choice, next_at)",
    `INSERT INTO _inbox (user_id, id, at, record, comment, mention, unread, mail)
      SELECT user_id, id, at, record, id, 1, 1, id FROM _mention JOIN _comment ON id = comment`,
    "DROP TABLE _mention",
    // An operation that begins with an underscore is neither a creation nor an action.
    `${FOLLOW} SELECT DISTINCT record, actor, 1 FROM _history
      WHERE ${CHOSEN} AND operation NOT IN ('update', 'delete') AND substr(operation, 1, 1) <> '_'
        AND NOT EXISTS (SELECT 1 FROM _deleted WHERE id = record)`,
    `${FOLLOW} SELECT DISTINCT record, author, 1 FROM _comment
      WHERE author IN (SELECT id FROM "user") ON CONFLICT DO NOTHING`,
  ],
  run: followThreads,
};

// The limit on SQLite, with the same tables, indexes, full-text index, history and durability as Ninefold's.
import Sqlite from "better-sqlite3";
import { creation, difference, FIND_USER, newId, PAGE, type Stored, serve } from "./tickets.ts";

const person = (column: string): string =>
  `json((SELECT json_object('id', id, 'title', name) FROM user WHERE id = t.${column}))`;
const JSON_SQL = `json_object('id', t.id, 'version', version, 'created_at', created_at,
  'created_by', ${person("created_by")}, 'updated_at', updated_at, 'title', title, 'body', body,
  'priority', priority, 'owner', ${person("owner")})`;

/** Adds what Ninefold does to make commits cheaper: a group waits while it grows, and checkpoints are rarer. */
const TUNED = process.argv[3] === "tuned";

const database = new Sqlite(process.argv[2]);
for (const setting of [
  "journal_mode = WAL",
  "synchronous = FULL",
  "foreign_keys = ON",
  "temp_store = MEMORY",
]) {
  database.pragma(setting);
}
if (TUNED) database.pragma("wal_autocheckpoint = 8000");
const findUser = database.prepare<[string], string>(`${FIND_USER} AND digest = ?`).pluck();
const list = database
  .prepare<[string], string>(`SELECT ${JSON_SQL} FROM ticket t WHERE owner = ? ORDER BY id LIMIT ${PAGE + 1}`)
  .pluck();
const get = database
  .prepare<[string, string], string>(`SELECT ${JSON_SQL} FROM ticket t WHERE id = ? AND owner = ?`)
  .pluck();
const load = database.prepare<[string, string], Stored>(
  "SELECT title, body, priority FROM ticket WHERE id = ? AND owner = ?",
);
const insert =
  database.prepare(`INSERT INTO ticket (id, version, created_at, created_by, updated_at, title, body, priority, owner)
  VALUES (?, 1, ?, ?, ?, ?, ?, ?, ?)`);
const update = database.prepare(
  "UPDATE ticket SET version = version + 1, updated_at = ?, title = ?, body = ?, priority = ? WHERE id = ?",
);
const log = database.prepare(`INSERT INTO _history (entity, record, at, actor, operation, via, changes)
  VALUES ('ticket', ?, ?, ?, ?, 'api', ?)`);

const waiting: { work: () => string | undefined; answer: (json: string | undefined) => void }[] = [];
const commit = database.transaction((group: typeof waiting) => group.map(({ work }) => work()));

function gather(sizeBefore: number, turnsLeft: number): void {
  if (waiting.length > sizeBefore && turnsLeft > 0) {
    setImmediate(gather, waiting.length, turnsLeft - 1);
    return;
  }
  const group = waiting.splice(0);
  for (const [index, json] of commit.immediate(group).entries()) group[index]?.answer(json);
}

function write(work: () => string | undefined): Promise<string | undefined> {
  return new Promise((answer) => {
    if (waiting.push({ work, answer }) === 1) setImmediate(gather, 0, TUNED ? 4 : 0);
  });
}

await serve({
  findUser: (digest) => findUser.get(digest),
  list: (user) => list.all(user),
  get: (id, user) => get.get(id, user),
  create: (input, user) =>
    write(() => {
      const id = newId();
      const now = new Date().toISOString();
      insert.run(id, now, user, now, input.title, input.body, input.priority, user);
      log.run(id, now, user, "create", creation(input, user));
      return get.get(id, user);
    }),
  update: (id, input, user) =>
    write(() => {
      const before = load.get(id, user);
      if (!before) return undefined;
      const after = { ...before, ...input };
      const now = new Date().toISOString();
      update.run(now, after.title, after.body, after.priority, id);
      log.run(id, now, user, "update", difference(before, after));
      return get.get(id, user);
    }),
});

// The limit on SQLite, with the same tables, indexes, full-text index, history and durability as Ninefold's.
import Sqlite from "better-sqlite3";
import {
  bodyTokens,
  creation,
  difference,
  FIND_USER,
  FOLLOW,
  newId,
  PAGE,
  type Stored,
  serve,
  titleTokens,
} from "./tickets.ts";

const person = (column: string): string =>
  `json((SELECT json_object('id', id, 'title', name) FROM user WHERE id = t.${column}))`;
const JSON_SQL = `json_object('id', t.id, 'version', version, 'created_at', created_at,
  'created_by', ${person("created_by")}, 'updated_at', updated_at, 'title', title, 'body', body,
  'priority', priority, 'owner', ${person("owner")})`;

const KEEPS_SEARCH_INDEX = process.argv[3] !== "no search index";

// It is tuned as Ninefold is: a group of writes waits while it grows, checkpoints are rare, and words are indexed in batches.
const GATHERING_TURNS = 8;
const INDEX_EVERY_MS = 20;

const database = new Sqlite(process.argv[2]);
for (const setting of [
  "journal_mode = WAL",
  "synchronous = FULL",
  "foreign_keys = ON",
  "temp_store = MEMORY",
  "wal_autocheckpoint = 8000",
]) {
  database.pragma(setting);
}
database.function("title_tokens", { varargs: true }, titleTokens);
database.function("body_tokens", { varargs: true }, bodyTokens);
const findUser = database.prepare<[string], string>(`${FIND_USER} AND digest = ?`).pluck();
const list = database
  .prepare<[string], string>(
    `SELECT ${JSON_SQL} FROM ticket t WHERE owner = ? ORDER BY id DESC LIMIT ${PAGE + 1}`,
  )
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
const follow = database.prepare(`${FOLLOW} (?, ?, 1)`);

const INDEX =
  "INSERT INTO _search__ticket__words (rowid, c0, c1) SELECT _row, title_tokens(title), body_tokens(body) FROM ticket";
const lastIndexed = database
  .prepare("SELECT coalesce(max(id), 0) FROM _search__ticket__words_docsize")
  .pluck();
const removeStale = database.prepare(
  "DELETE FROM _search__ticket__words WHERE rowid IN _search__ticket__stale",
);
const addStale = database.prepare(`${INDEX} WHERE _row IN _search__ticket__stale AND +_row <= ?`);
const clearStale = database.prepare("DELETE FROM _search__ticket__stale");
const addNew = database.prepare(`${INDEX} WHERE _row > ?`);
let indexedAt = 0;

function indexWords(): void {
  const last = lastIndexed.get();
  removeStale.run();
  addStale.run(last);
  clearStale.run();
  addNew.run(last);
  indexedAt = performance.now();
}

const waiting: { work: () => string | undefined; answer: (json: string | undefined) => void }[] = [];
const commit = database.transaction((group: typeof waiting) => {
  const replies = group.map(({ work }) => work());
  if (KEEPS_SEARCH_INDEX && performance.now() > indexedAt + INDEX_EVERY_MS) indexWords();
  return replies;
});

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
    if (waiting.push({ work, answer }) === 1) setImmediate(gather, 0, GATHERING_TURNS);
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
      follow.run(id, user);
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

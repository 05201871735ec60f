// The limit on PostgreSQL, on Ninefold's own tables. Its writes are READ COMMITTED, with a row lock.
import pg from "pg";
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

const KEEPS_SEARCH_INDEX = process.argv[3] !== "no search index";

const text = (column: string): string => `coalesce(to_json(${column})::text, 'null')`;
const instant = (column: string): string => `to_char(${column}, '\\"YYYY-MM-DD"T"HH24:MI:SS.MS"Z"\\"')`;
const person = (column: string): string =>
  `(SELECT concat('{"id":"', id, '","title":', to_json(name), '}') FROM "user" WHERE id = t.${column})`;
const JSON_SQL = `concat('{"id":"', t.id, '","version":', version, ',"created_at":', ${instant("created_at")},
  ',"created_by":', ${person("created_by")}, ',"updated_at":', ${instant("updated_at")}, ',"title":', ${text("title")},
  ',"body":', ${text("body")}, ',"priority":', ${text("priority")}, ',"owner":', ${person("owner")}, '}')`;

const STATEMENTS = {
  findUser: `${FIND_USER} AND digest = $1`,
  list: `SELECT ${JSON_SQL} FROM ticket t WHERE owner = $1 ORDER BY id DESC LIMIT ${PAGE + 1}`,
  get: `SELECT ${JSON_SQL} FROM ticket t WHERE id = $1 AND owner = $2`,
  load: "SELECT title, body, priority FROM ticket WHERE id = $1 AND owner = $2 FOR UPDATE",
  insert: `INSERT INTO ticket AS t (id, version, created_at, created_by, updated_at, title, body, priority, owner)
    VALUES ($1, 1, $2, $3, $2, $4, $5, $6, $3) RETURNING ${JSON_SQL}`,
  update: `UPDATE ticket t SET version = version + 1, updated_at = $1, title = $2, body = $3, priority = $4
    WHERE id = $5 RETURNING ${JSON_SQL}`,
  log: `INSERT INTO _history (entity, record, at, actor, operation, via, changes)
    VALUES ('ticket', $1, $2, $3, $4, 'api', $5)`,
  follow: `${FOLLOW} ($1, $2, 1)`,
  addWords: "INSERT INTO _search__ticket__words (id, c0, c1) VALUES ($1, $2, $3)",
  setWords: "UPDATE _search__ticket__words SET c0 = $2, c1 = $3 WHERE id = $1",
};

const pool = new pg.Pool({
  connectionString: process.argv[2],
  max: 16,
  options: "-c TimeZone=UTC -c jit=off -c random_page_cost=1.1",
});

async function column(
  on: pg.Pool | pg.PoolClient,
  name: keyof typeof STATEMENTS,
  values: unknown[],
): Promise<string[]> {
  const { rows } = await on.query({ name, text: STATEMENTS[name], values, rowMode: "array" });
  return rows.map((row) => row[0]);
}

async function write(
  work: (client: pg.PoolClient, now: string) => Promise<string | undefined>,
): Promise<string | undefined> {
  const client = await pool.connect();
  try {
    await client.query("BEGIN");
    const json = await work(client, new Date().toISOString());
    await client.query("COMMIT");
    return json;
  } catch (error) {
    await client.query("ROLLBACK");
    throw error;
  } finally {
    client.release();
  }
}

await serve({
  findUser: async (digest) => (await column(pool, "findUser", [digest]))[0],
  list: (user) => column(pool, "list", [user]),
  get: async (id, user) => (await column(pool, "get", [id, user]))[0],
  create: (input, user) =>
    write(async (client, now) => {
      const id = newId();
      const [json] = await column(client, "insert", [id, now, user, input.title, input.body, input.priority]);
      await column(client, "log", [id, now, user, "create", creation(input, user)]);
      await column(client, "follow", [id, user]);
      if (KEEPS_SEARCH_INDEX)
        await column(client, "addWords", [id, titleTokens(input.title), bodyTokens(input.body)]);
      return json;
    }),
  update: (id, input, user) =>
    write(async (client, now) => {
      const [before] = (
        await client.query<Stored>({ name: "load", text: STATEMENTS.load, values: [id, user] })
      ).rows;
      if (!before) return undefined;
      const after = { ...before, ...input };
      const [json] = await column(client, "update", [now, after.title, after.body, after.priority, id]);
      await column(client, "log", [id, now, user, "update", difference(before, after)]);
      if (KEEPS_SEARCH_INDEX)
        await column(client, "setWords", [id, titleTokens(after.title), bodyTokens(after.body)]);
      return json;
    }),
});

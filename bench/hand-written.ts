// The limit to measure against: the benchmark's four routes written by hand, with the same replies,
// tables, indexes, full-text index, history and durability as Ninefold's.
import { hash, randomUUID } from "node:crypto";
import Sqlite from "better-sqlite3";
import Fastify, { type FastifyReply, type FastifyRequest } from "fastify";

type TicketInput = Partial<Record<"title" | "body" | "priority", string>>;
type Route = { Params: { id: string }; Body: TicketInput };
type Stored = Required<TicketInput> & { version: number };

const EDITABLE = ["title", "body", "priority"] as const;
const CAN = ',"_can":{"update":["title","body","priority","owner"],"delete":false,"actions":[]}}';
const PAGE = 50;

const person = (column: string): string =>
  `json((SELECT json_object('id', id, 'title', name) FROM user WHERE id = t.${column}))`;
const JSON_SQL = `json_object('id', t.id, 'version', version, 'created_at', created_at,
  'created_by', ${person("created_by")}, 'updated_at', updated_at, 'title', title, 'body', body,
  'priority', priority, 'owner', ${person("owner")})`;

const database = new Sqlite(process.argv[2]);
for (const setting of [
  "journal_mode = WAL",
  "synchronous = FULL",
  "foreign_keys = ON",
  "temp_store = MEMORY",
]) {
  database.pragma(setting);
}
const findUser = database
  .prepare<[string], string>(
    "SELECT u.id FROM _api_token t JOIN user u ON u.id = t.user_id WHERE digest = ? AND active",
  )
  .pluck();
const list = database
  .prepare<[string], string>(`SELECT ${JSON_SQL} FROM ticket t WHERE owner = ? ORDER BY id LIMIT ${PAGE + 1}`)
  .pluck();
const get = database
  .prepare<[string, string], string>(`SELECT ${JSON_SQL} FROM ticket t WHERE id = ? AND owner = ?`)
  .pluck();
const load = database.prepare<[string, string], Stored>(
  "SELECT version, title, body, priority FROM ticket WHERE id = ? AND owner = ?",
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
const inSavepoint = database.transaction((work: () => string | undefined) => work());
const commit = database.transaction((group: typeof waiting) => group.map(({ work }) => inSavepoint(work)));

function write(work: () => string | undefined): Promise<string | undefined> {
  return new Promise((answer) => {
    if (waiting.push({ work, answer }) > 1) return;
    setImmediate(() => {
      const group = waiting.splice(0);
      for (const [index, json] of commit.immediate(group).entries()) group[index]?.answer(json);
    });
  });
}

function userOf(request: FastifyRequest): string {
  const token = request.headers.authorization?.slice("Bearer ".length) ?? "";
  const user = findUser.get(hash("sha256", token));
  if (!user) throw Object.assign(new Error("Sign in"), { statusCode: 401 });
  return user;
}

function checked(input: TicketInput): TicketInput {
  const texts = Object.entries(input).every(
    ([key, value]) => EDITABLE.some((name) => name === key) && typeof value === "string",
  );
  if (texts && ["Low", "Normal", "High", undefined].includes(input.priority)) return input;
  throw Object.assign(new Error("Invalid"), { statusCode: 422 });
}

function send(reply: FastifyReply, status: number, json: string | undefined): FastifyReply {
  return json
    ? reply
        .code(status)
        .type("application/json")
        .send(json.slice(0, -1) + CAN)
    : reply.code(404).send();
}

const app = Fastify();

app.get("/api/records/ticket", (request, reply) => {
  const items = list.all(userOf(request));
  const last = items.length > PAGE ? items[PAGE - 1]?.slice(7, 43) : undefined;
  const next = last ? `"${Buffer.from(JSON.stringify(["ticket", last])).toString("base64url")}"` : "null";
  reply.type("application/json").send(`{"items":[${items.slice(0, PAGE).join(",")}],"next":${next}}`);
});

app.get<Route>("/api/records/ticket/:id", (request, reply) => {
  send(reply, 200, get.get(request.params.id, userOf(request)));
});

app.post<Route>("/api/records/ticket", async (request, reply) => {
  const user = userOf(request);
  const { title, body, priority } = checked(request.body);
  const json = await write(() => {
    const time = Date.now().toString(16).padStart(12, "0");
    const id = `${time.slice(0, 8)}-${time.slice(8)}-7${randomUUID().slice(15)}`;
    const now = new Date().toISOString();
    insert.run(id, now, user, now, title, body, priority, user);
    const set = (to: string | undefined): object => ({ from: null, to });
    log.run(
      id,
      now,
      user,
      "create",
      JSON.stringify({ title: set(title), body: set(body), priority: set(priority), owner: set(user) }),
    );
    return get.get(id, user);
  });
  return send(reply, 201, json);
});

app.patch<Route>("/api/records/ticket/:id", async (request, reply) => {
  const user = userOf(request);
  const input = checked(request.body);
  const { id } = request.params;
  const json = await write(() => {
    const before = load.get(id, user);
    if (!before) return undefined;
    const after = { ...before, ...input };
    const changed = EDITABLE.filter((name) => after[name] !== before[name]);
    const now = new Date().toISOString();
    update.run(now, after.title, after.body, after.priority, id);
    const changes = Object.fromEntries(
      changed.map((name) => [name, { from: before[name], to: after[name] }]),
    );
    log.run(id, now, user, "update", JSON.stringify(changes));
    return get.get(id, user);
  });
  return send(reply, 200, json);
});

console.log(await app.listen({ host: "127.0.0.1", port: 0 }));

// Requests whose rules read long lists, at two sizes. STALLS_SCALE=0.2 makes both smaller. STALLS_ONLY is a pattern for the rows to run.

import type { Engine } from "../../src/runtime/engine/api.ts";
import { openEngine } from "../../src/runtime/engine/open.ts";
import { type Database, execute, type Work } from "../../src/runtime/storage/database.ts";
import { openDatabase } from "../../src/runtime/storage/open.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { median, printHeader, printRow, whole } from "../support/figures.ts";
import { inProject, scratch } from "../support/files.ts";
import { addPerson, modelOf, type Person } from "../support/seed.ts";
import { startNinefold } from "../support/servers.ts";

const SCALE = Number(process.env.STALLS_SCALE ?? 1);
const ONLY = new RegExp(process.env.STALLS_ONLY ?? "", "i");

const STAMPS = "1, '2026-01-01T00:00:00.000Z', '2026-01-01T00:00:00.000Z'";
const COLUMNS = "id, version, created_at, updated_at";

interface Request {
  readonly method: "GET" | "POST" | "PATCH";
  readonly entity: string;
  readonly id?: string;
  readonly action?: string;
  readonly body?: Record<string, unknown>;
  /** For a list, a preview or an export. */
  readonly path?: string;
}

interface Case {
  readonly name: string;
  readonly specification: keyof typeof FILLS;
  /** The smaller of the two. */
  readonly size: number;
  readonly turns: number;
  readonly target?: number;
  /** Whether each turn needs a list of its own. */
  readonly usesUp?: boolean;
  request(owner: string, turn: number): Request;
}

const day = (number: number): string => new Date(Date.UTC(2000, 0, 1, number)).toISOString();

function fillEntries(owner: string, ids: readonly string[]): string[] {
  const rows = ids.map((id, number) => `('${id}', ${STAMPS}, '${owner}', '${day(number)}', 100)`);
  return [
    `INSERT INTO account (${COLUMNS}, name) VALUES ('${owner}', ${STAMPS}, 'Main')`,
    `INSERT INTO entry (${COLUMNS}, account, day, amount) VALUES ${rows.join()}`,
  ];
}

const FILLS = {
  "running-balance": fillEntries,
  statement: fillEntries,
  "fan-out": (owner: string, ids: readonly string[]) => [
    `INSERT INTO batch (${COLUMNS}, state, name, "limit") VALUES ('${owner}', ${STAMPS}, 'Open', 'Main', 1)`,
    `INSERT INTO item (${COLUMNS}, state, batch, n)
      VALUES ${ids.map((id, number) => `('${id}', ${STAMPS}, 'Ok', '${owner}', ${2 * number + 1})`).join()}`,
  ],
  shares: (owner: string, ids: readonly string[]) => [
    `INSERT INTO "order" (${COLUMNS}, name, total) VALUES ('${owner}', ${STAMPS}, 'Main', ${100 * ids.length})`,
    `INSERT INTO line (${COLUMNS}, "order", amount, _position)
      VALUES ${ids.map((id, number) => `('${id}', ${STAMPS}, '${owner}', 100, ${number})`).join()}`,
  ],
};

const entry = (account: string, hour: number): Request => ({
  method: "POST",
  entity: "entry",
  body: { account, day: day(hour), amount: "1" },
});
const action =
  (name: string) =>
  (id: string): Request => ({ method: "POST", entity: "batch", id, action: name });
const BALANCE = { specification: "running-balance", size: 400 } as const;
const STATEMENT = { specification: "statement", size: 400, turns: 9 } as const;
const BATCH = { specification: "fan-out", turns: 1, usesUp: true } as const;
const SHARES = { specification: "shares", size: 200, turns: 9 } as const;

const CASES: readonly Case[] = [
  {
    name: "The latest entry",
    ...BALANCE,
    turns: 40,
    target: 2,
    request: (id, turn) => entry(id, 1e5 + turn),
  },
  { name: "A backdated entry", ...BALANCE, turns: 9, request: (id) => entry(id, -1) },
  { name: "An entry, checked by its account", ...STATEMENT, request: (id) => entry(id, -1) },
  {
    name: "A page of balances and shares",
    ...STATEMENT,
    request: (id) => ({
      method: "GET",
      entity: "entry",
      path: `records/entry?limit=500&where=account.id="${id}"`,
    }),
  },
  {
    name: "An export of them",
    ...STATEMENT,
    request: (id) => ({
      method: "GET",
      entity: "entry",
      path: `export/entry?format=csv&where=account.id="${id}"`,
    }),
  },
  { name: "Guarded", ...BATCH, size: 500, request: action("guarded") },
  { name: "Rank", ...BATCH, size: 500, request: action("rank") },
  { name: "Bump", ...BATCH, size: 5000, request: action("bump") },
  {
    name: "Limit set to 0",
    ...BATCH,
    size: 5000,
    request: (id) => ({ method: "PATCH", entity: "batch", id, body: { limit: 0 } }),
  },
  { name: "Reading an order's shares", ...SHARES, request: (id) => ({ method: "GET", entity: "order", id }) },
  {
    name: "Previewing it",
    ...SHARES,
    request: (id) => ({
      method: "POST",
      entity: "order",
      path: "records/order/preview",
      body: { id, name: "New" },
    }),
  },
];

let ids = 0;
const newId = (): string => `00000000-0000-7000-8000-${String(++ids).padStart(12, "0")}`;

async function fill({ database }: Engine, { specification }: Case, size: number): Promise<string> {
  const owner = newId();
  const statements = FILLS[specification](owner, Array.from({ length: size }, newId));
  await database.write(function* () {
    for (const statement of statements) yield* execute(statement);
  });
  // A database does this by itself, in time.
  await database.query({ sql: database.remote ? "VACUUM ANALYZE" : "SELECT 1", parameters: [] });
  return owner;
}

async function send(
  url: string,
  { token }: Person,
  { method, entity, id, action, body, path }: Request,
): Promise<number> {
  const route = path ?? ["records", entity, id, action && `actions/${action}`].filter(Boolean).join("/");
  const began = performance.now();
  const reply = await fetch(`${url}/api/${route}`, {
    method,
    headers: { authorization: `Bearer ${token}`, ...(body && { "content-type": "application/json" }) },
    body: body ? JSON.stringify(body) : null,
  });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`${route} gave ${reply.status}: ${text}`);
  return performance.now() - began;
}

/** The same database, which notes how long the engine runs from one `yield` to the next. */
function timed(database: Database, stretches: number[]): Database {
  function* noted<Result>(work: Work<Result>): Work<Result> {
    // Long work is started again on a thread.
    stretches.length = 0;
    for (let found: Parameters<typeof work.next>[0] = []; ; ) {
      const began = performance.now();
      const step = work.next(found);
      stretches.push(performance.now() - began);
      if (step.done) return step.value;
      found = yield step.value;
    }
  }
  return {
    ...database,
    read: (work) => database.read(() => noted(work())),
    readWithin: (milliseconds, work) => database.readWithin(milliseconds, () => noted(work())),
    write: (work, contention) => database.write(() => noted(work()), contention),
    dryRun: (work) => database.dryRun(() => noted(work())),
  };
}

function ask(
  engine: Engine,
  { actor }: Person,
  { method, entity, id = "", action, body = {}, path }: Request,
): Promise<unknown> | null {
  if (path) return method === "POST" ? engine.preview(actor, entity, body) : null;
  if (action) return engine.act(actor, entity, id, action, body);
  if (method === "GET") return engine.get(actor, entity, id);
  return method === "POST" ? engine.create(actor, entity, body) : engine.update(actor, entity, id, body);
}

async function measure(title: string, locationOf: (name: string) => Promise<string>): Promise<void> {
  printHeader(title, "Sizes", "Small, ms", "Large, ms", "Ratio", "Target", "Longest stretch, ms");
  for (const name of Object.keys(FILLS)) {
    const cases = CASES.filter((each) => each.specification === name && ONLY.test(`${title} ${each.name}`));
    if (cases.length === 0) continue;
    const specification = inProject(`bench/stalls/${name}.md`);
    const location = await locationOf(name.replace("-", "_"));
    const stretches: number[] = [];
    const database = timed(await openDatabase(location), stretches);
    const engine = await openEngine({ model: modelOf(specification), database });
    const person = await addPerson(engine, "Clerk");
    await using server = await startNinefold(specification, location);
    for (const each of cases) {
      const sizes = [each.size * SCALE, each.size * SCALE * 10];
      const owners = [
        await fill(engine, each, sizes[0] as number),
        await fill(engine, each, sizes[1] as number),
      ];
      // At both sizes, since only the larger may need a thread, which has to be started once.
      for (const size of sizes) {
        const warm = await fill(engine, each, size);
        for (let turn = 0; turn < each.turns; turn++)
          await send(server.url, person, each.request(warm, turn));
      }
      const times = owners.map((): number[] => []);
      for (let turn = 0; turn < each.turns; turn++)
        for (const [index, owner] of owners.entries())
          times[index]?.push(await send(server.url, person, each.request(owner, turn)));
      const [small = 0, large = 0] = times.map(median);

      // The shortest of each stretch in three runs leaves out pauses for garbage and for other processes.
      let least: number[] = [];
      for (let run = 0; run < 3 && !database.remote; run++) {
        const owner = each.usesUp ? await fill(engine, each, sizes[1] as number) : (owners[1] as string);
        stretches.length = 0;
        const asked = ask(engine, person, each.request(owner, each.turns + run));
        if (!asked) break;
        await asked;
        least = stretches.map((ms, step) => Math.min(ms, least[step] ?? ms));
      }
      const longest = least.length > 0 ? least.reduce((a, b) => Math.max(a, b)).toFixed(1) : "";
      const figures = [small, large, large / small].map((figure) => figure.toFixed(1));
      printRow(each.name, sizes.map(whole).join(" and "), ...figures, String(each.target ?? 10), longest);
    }
    await engine.close();
  }
}

await measure("SQLite", async (name) => scratch(`stalls-${name}.db`));
if (CASES.some(({ name }) => ONLY.test(`PostgreSQL ${name}`))) {
  const postgres = await startPostgres({ durable: true });
  try {
    await measure("PostgreSQL", async (name) => {
      const database = await openDatabase(postgres.url);
      await database.query({ sql: `CREATE DATABASE ${name}`, parameters: [] });
      await database.close();
      return new URL(name, postgres.url).href;
    });
  } finally {
    await postgres.close();
  }
}

// The first page of a search beside the plain page, and a rare word at ten times the size.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { entityOf } from "../../src/language/model/lookup.ts";
import { execute, executeAll } from "../../src/runtime/storage/database.ts";
import { tableOf } from "../../src/runtime/storage/schema/tables.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { inTurns, printHeader, printRow, whole } from "../support/figures.ts";
import { scratch } from "../support/files.ts";
import { addPerson, engineFor, type Person, TICKETS } from "../support/seed.ts";
import { read, type Server, startNinefold } from "../support/servers.ts";

const SMALL = Number(process.env.SEARCH_ROWS ?? 100_000);
const LARGE = Number(process.env.SEARCH_LARGE_ROWS ?? 10 * SMALL);
const USERS = 4;
const PAGE = 50;
const RARE_RECORDS = 5;
const TURNS = 200;
const WARMING_SECONDS = 3;

const SEARCHES = [
  { label: "None", search: "", records: PAGE, target: "" },
  { label: "A word of every title", search: "network", records: PAGE, target: "0.25" },
  { label: "A word of one body in 5", search: "printer", records: PAGE, target: "0.25" },
  { label: "A word of one body in 46", search: "keyboard", records: PAGE, target: "" },
  { label: "A rare word", search: "zeppelin", records: RARE_RECORDS, target: "" },
];

interface Figures {
  /** Pages a second, for each of the searches. */
  readonly rates: readonly number[];
  /** At each of the two sizes. */
  readonly rareMs: readonly [number, number];
}

function pathOf(search: string): string {
  return `ticket?${new URLSearchParams({ sort: "-id", search })}`;
}

/** Adds the tickets with these numbers. Every fourth is the first user's. */
async function fill(location: string, people: Person[], from: number, to: number): Promise<void> {
  const engine = await engineFor(TICKETS, location);
  while (people.length < USERS) people.push(await addPerson(engine, `User ${people.length}`));
  const { database } = engine;
  const owner = `CASE n % ${USERS} ${people.map(({ id }, index) => `WHEN ${index} THEN '${id}'`).join(" ")} END`;
  const isRare = `n <= ${RARE_RECORDS * USERS * 100} AND n % ${USERS * 100} = 0`;
  await database.hold("write", async (step) => {
    await step(
      execute(`WITH RECURSIVE numbers (n) AS (SELECT ${from} UNION ALL SELECT n + 1 FROM numbers WHERE n < ${to})
        INSERT INTO ticket (id, version, created_at, updated_at, title, body, priority, owner)
        SELECT '00000000-0000-7000-8000-' || (100000000000 + n), 1, '2026-01-01T00:00:00.000Z', '2026-01-01T00:00:00.000Z',
          'Request ' || n || ' about the office network',
          CASE WHEN ${isRare} THEN 'A zeppelin is in the way.' WHEN n % 5 = 0 THEN 'The printer stops after the second page.'
            WHEN n % 37 = 0 THEN 'A key of the keyboard sticks.'
            ELSE 'The connection drops several times a day, most often in the meeting rooms.' END,
          'Normal', ${owner} FROM numbers`),
    );
    const { search } = database.dialect;
    const table = tableOf(entityOf(engine.model, "ticket"));
    // PostgreSQL builds an index far sooner than it adds to one.
    if (database.remote) await step(executeAll([...search.drop(table.name), ...search.create(table)]));
    await step(search.catchUp(table));
    // PostgreSQL does this by itself, in time.
    if (database.remote) await step(execute("ANALYZE"));
  });
  await engine.close();
}

async function rate({ url }: Server, token: string, search: string): Promise<number> {
  const options = ["-t1", "-c16", "-d1s", "--timeout=10s", "-H", `Authorization: Bearer ${token}`];
  const { stdout } = await promisify(execFile)("wrk", [...options, `${url}/api/records/${pathOf(search)}`]);
  if (/Non-2xx|Socket errors/.test(stdout)) throw new Error(`A search for "${search}" failed:\n${stdout}`);
  return Number(/Requests\/sec:\s*([\d.]+)/.exec(stdout)?.[1]);
}

/** The quickest of many, since waiting for a processor would add to both sizes and flatter the ratio. */
async function rareWordMs(server: Server, token: string): Promise<number> {
  let quickest = Number.POSITIVE_INFINITY;
  for (let second = 0; second < WARMING_SECONDS; second++) await rate(server, token, "zeppelin");
  for (let turn = 0; turn < TURNS; turn++) {
    const began = performance.now();
    const { items } = await read(server, pathOf("zeppelin"), token);
    quickest = Math.min(quickest, performance.now() - began);
    if ((items as unknown[]).length !== RARE_RECORDS) throw new Error("The rare word has other records");
  }
  return quickest;
}

async function ratesOf(server: Server, token: string): Promise<number[]> {
  for (const { search, records } of SEARCHES) {
    const { length } = (await read(server, pathOf(search), token)).items as unknown[];
    if (length !== records) throw new Error(`"${search}" finds ${length} records`);
    await rate(server, token, search);
  }
  return inTurns(
    SEARCHES.map(
      ({ search }) =>
        () =>
          rate(server, token, search),
    ),
  );
}

async function measure(location: string): Promise<Figures> {
  const people: Person[] = [];
  async function atSize<Result>(
    from: number,
    to: number,
    use: (server: Server, token: string) => Promise<Result>,
  ): Promise<Result> {
    await fill(location, people, from, to);
    await using server = await startNinefold(TICKETS, location);
    return await use(server, (people[0] as Person).token);
  }
  const { rates, small } = await atSize(1, SMALL, async (server, token) => ({
    rates: await ratesOf(server, token),
    small: await rareWordMs(server, token),
  }));
  return { rates, rareMs: [small, await atSize(SMALL + 1, LARGE, rareWordMs)] };
}

const figures = [await measure(scratch("search.db"))];
const postgres = await startPostgres();
try {
  figures.push(await measure(postgres.url));
} finally {
  await postgres.close();
}

printHeader(`Search of ${whole(SMALL)} tickets, pages a second`, "SQLite", "PostgreSQL", "Target");
for (const [index, { label, target }] of SEARCHES.entries()) {
  const cells = figures.map(({ rates }) => {
    const [plain = 0, own = 0] = [rates[0], rates[index]];
    return `${whole(own)} (${(own / plain).toFixed(2)})`;
  });
  printRow(label, ...cells, target);
}
printRow(
  `A rare word at ${whole(LARGE)}, in ms`,
  ...figures.map(
    ({ rareMs: [small, large] }) =>
      `${small.toFixed(2)} → ${large.toFixed(2)} (${(large / small).toFixed(2)})`,
  ),
  "1.5",
);

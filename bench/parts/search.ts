// The first page of a search beside the plain page, and a rare word at ten times the size.

import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { entityOf } from "../../src/language/model/lookup.ts";
import { execute } from "../../src/runtime/storage/database.ts";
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

/** Each with the number of records on its first page. */
const SEARCHES = [
  ["None", "", PAGE],
  ["A word of every title", "network", PAGE],
  ["A word of one body in five", "printer", PAGE],
  ["A rare word", "zeppelin", RARE_RECORDS],
  ["A common word and a number", "request 4000", null],
] as const;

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
            ELSE 'The connection drops several times a day, most often in the meeting rooms.' END,
          'Normal', ${owner} FROM numbers`),
    );
    await step(database.dialect.search.catchUp(tableOf(entityOf(engine.model, "ticket"))));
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
  await rate(server, token, "zeppelin");
  for (let turn = 0; turn < TURNS; turn++) {
    const began = performance.now();
    const { items } = await read(server, pathOf("zeppelin"), token);
    quickest = Math.min(quickest, performance.now() - began);
    if ((items as unknown[]).length !== RARE_RECORDS) throw new Error("The rare word has other records");
  }
  return quickest;
}

async function compareRates(title: string, server: Server, token: string): Promise<void> {
  for (const [, search, size] of SEARCHES) {
    const { length } = (await read(server, pathOf(search), token)).items as unknown[];
    if (size === null ? length === 0 : length !== size)
      throw new Error(`"${search}" finds ${length} records`);
    await rate(server, token, search);
  }
  const rates = await inTurns(
    SEARCHES.map(
      ([, search]) =>
        () =>
          rate(server, token, search),
    ),
  );
  printHeader(`${title}, ${whole(SMALL)} tickets: search`, "Pages a second", "Ratio", "Target");
  for (const [index, [label]] of SEARCHES.entries()) {
    const own = rates[index] as number;
    printRow(label, whole(own), (own / (rates[0] as number)).toFixed(2), index === 0 ? "" : "0.25");
  }
}

async function measure(title: string, location: string): Promise<void> {
  const people: Person[] = [];
  await fill(location, people, 1, SMALL);
  const { token } = people[0] as Person;
  await using server = await startNinefold(TICKETS, location);
  await compareRates(title, server, token);
  const small = await rareWordMs(server, token);
  await fill(location, people, SMALL + 1, LARGE);
  const large = await rareWordMs(server, token);
  printHeader(`${title}: a rare word at ${whole(SMALL)}, ms`, `At ${whole(LARGE)}, ms`, "Ratio", "Target");
  printRow(small.toFixed(2), large.toFixed(2), (large / small).toFixed(2), "1.5");
}

await measure("SQLite", scratch("search.db"));
const postgres = await startPostgres();
try {
  await measure("PostgreSQL", postgres.url);
} finally {
  await postgres.close();
}

// The first page in each order, beside the plain page. ORDERS_ROWS gives a smaller size.

import { setTimeout as delay } from "node:timers/promises";
import { execute } from "../../src/runtime/storage/database.ts";
import { storedOrders } from "../../src/runtime/storage/orders/registry.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { printHeader, printRow, whole } from "../support/figures.ts";
import { scratch } from "../support/files.ts";
import { addPerson, engineFor, type Person, TICKETS } from "../support/seed.ts";
import { read, startNinefold } from "../support/servers.ts";

const ROWS = Number(process.env.ORDERS_ROWS ?? 100_000);
const USERS = 4;
const PAGE = 50;
const WARM_UP = 300;
const TURNS = 60;
const TARGET = 0.25;

const COLUMNS = ["title", "body", "priority", "owner", "created_at", "updated_at", "created_by", "version"];

function fillSql(owners: readonly string[], remote: boolean): string {
  const pick = (number: string, values: readonly string[]): string =>
    `CASE ${number} % ${values.length} ${values.map((value, index) => `WHEN ${index} THEN '${value}'`).join(" ")} END`;
  const text = `'2026-' || (10 + n % 3) || '-' || (10 + n % 19) || 'T10:' || (10 + n % 47) || ':00.000Z'`;
  const time = remote ? `CAST(${text} AS timestamptz)` : text;
  const subject = pick("n", ["Printer", "Écran", "network", "Überweisung", "Laptop", "badge", "Zoom"]);
  return `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${ROWS})
    INSERT INTO ticket (id, version, created_at, updated_at, created_by, title, body, priority, owner)
    SELECT '00000000-0000-7000-8000-' || (100000000000 + n), 1 + n % 5, ${time}, ${time}, ${pick("(n / 7)", owners)},
      ${subject} || ' request ' || (n * 7919 % ${ROWS}), 'The connection drops ' || (n % 997) || ' times a day, most often upstairs.',
      ${pick("n", ["Low", "Normal", "High"])}, ${pick("n", owners)} FROM numbers`;
}

async function measure(title: string, location: string): Promise<void> {
  const engine = await engineFor(TICKETS, location);
  const people = [];
  for (let user = 0; user < USERS; user++) people.push(await addPerson(engine, `User ${user}`));
  const { database } = engine;
  const owners = people.map(({ id }) => id);
  await database.write(function* () {
    yield* execute(fillSql(owners, database.remote));
    yield* execute("ANALYZE");
  });
  const { token, actor } = people[0] as Person;
  await using server = await startNinefold(TICKETS, location);

  async function time(query: string): Promise<number> {
    const began = performance.now();
    const { items } = await read(server, `ticket?${query}`, token);
    if ((items as unknown[]).length !== PAGE) throw new Error(`${query} did not give ${PAGE} tickets`);
    return performance.now() - began;
  }

  /** Seconds until the index that these requests earn is ready, and the longest that a plain page took meanwhile. */
  async function build(query: string): Promise<{ before: number; seconds: number; longest: number }> {
    const before = Math.min(await time(query), await time(query));
    const began = performance.now();
    let longest = 0;
    do {
      await delay(50);
      longest = Math.max(longest, await time(""));
    } while ((await database.read(storedOrders)).some(({ state }) => state !== "ready"));
    return { before, seconds: (performance.now() - began) / 1000, longest };
  }

  /** The quickest group of creates, which share a commit. */
  async function createMs(): Promise<number> {
    const input = { title: "Printer jams", body: "It stops after the second page.", priority: "Low" };
    let quickest = Number.POSITIVE_INFINITY;
    for (let turn = 0; turn < 30; turn++) {
      const began = performance.now();
      await Promise.all(Array.from({ length: 16 }, () => engine.create(actor, "ticket", input)));
      quickest = Math.min(quickest, performance.now() - began);
    }
    return quickest;
  }

  const plainCreate = await createMs();
  for (let run = 0; run < WARM_UP; run++) await time("");
  printHeader(
    `${title}, ${whole(ROWS)} tickets`,
    "No index, ms",
    "Build, s",
    "Slowest read meanwhile, ms",
    "Plain, ms",
    "Sorted, ms",
    "Ratio",
    "Target",
  );
  const sorts = ["-id", ...COLUMNS.flatMap((column) => [column, `-${column}`])];
  const filtered = `sort=title&where=${encodeURIComponent('priority != "Low"')}`;
  for (const query of [...sorts.map((sort) => `sort=${sort}`), filtered]) {
    const { before, seconds, longest } = await build(query);
    // The quickest of each, since waiting for a processor would add to both and flatter the ratio.
    let [plain, sorted] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
    for (let turn = 0; turn < TURNS; turn++) {
      plain = Math.min(plain, await time(""));
      sorted = Math.min(sorted, await time(query));
    }
    const figures = [before, seconds, longest].map((each) => each.toFixed(1));
    const target = query === "sort=-id" ? 1 : TARGET;
    const times = [plain, sorted, plain / sorted, target].map((each) => each.toFixed(2));
    printRow(decodeURIComponent(query), ...figures, ...times);
  }
  const indexes = (await database.read(storedOrders)).length;
  const slowed = (await createMs()) / plainCreate;
  console.log(
    `\nWith these ${indexes} indexes, a create takes ${slowed.toFixed(1)} times as long as with none.`,
  );
  await engine.close();
}

await measure("SQLite", scratch("orders.db"));
const postgres = await startPostgres();
try {
  await measure("PostgreSQL", postgres.url);
} finally {
  await postgres.close();
}

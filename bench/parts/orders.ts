// The first page in each order, beside the plain page. It leaves out HTTP, which would add the same to both.
// ORDERS_ROWS gives a smaller size.

import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import type { Actor, Engine, ListOptions } from "../../src/runtime/engine/api.ts";
import { execute } from "../../src/runtime/storage/database.ts";
import { storedOrders } from "../../src/runtime/storage/orders/registry.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { printHeader, printRow, whole } from "../support/figures.ts";
import { scratch } from "../support/files.ts";
import { addPerson, engineFor, type Person, TICKETS } from "../support/seed.ts";

const ROWS = Number(process.env.ORDERS_ROWS ?? 100_000);
const USERS = 4;
const PAGE = 50;
const WARM_UP = 300;
const WARM_UP_CREATES = 3;
const TURNS = 60;
const PAUSE_MS = 10;
const TARGET = 0.25;

const COLUMNS = ["title", "body", "priority", "owner", "created_at", "updated_at", "created_by", "version"];

/** An index can cover the first Where, but not the second. */
const SCREENS = `| Screen | View | Of | Where |
| --- | --- | --- | --- |
| Urgent | list | Ticket | priority != "Low" |
| Printers | list | Ticket | contains(title, "Printer") |`;

const ASKED: readonly ListOptions[] = [
  { sort: "-id" },
  ...COLUMNS.flatMap((column) => [{ sort: column }, { sort: `-${column}` }]),
  { sort: "-title", screen: "urgent" },
  { sort: "-updated_at", screen: "printers" },
];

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

function specificationWithScreens(): string {
  const path = scratch("orders.md");
  writeFileSync(path, readFileSync(TICKETS, "utf8").replace("routes\n\nnone", `routes\n\n${SCREENS}`));
  return path;
}

async function timeOf(run: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await run();
  return performance.now() - began;
}

/** The quickest group of creates, which share a commit. */
async function createMs(engine: Engine, actor: Actor): Promise<number> {
  const input = { title: "Printer jams", body: "It stops after the second page.", priority: "Low" };
  const group = (): Promise<unknown> =>
    Promise.all(Array.from({ length: 8 }, () => engine.create(actor, "ticket", input)));
  let quickest = Number.POSITIVE_INFINITY;
  for (let turn = 0; turn < 2 * TURNS; turn++) quickest = Math.min(quickest, await timeOf(group));
  return quickest;
}

async function measure(title: string, location: string): Promise<void> {
  const engine = await engineFor(specificationWithScreens(), location);
  const people: Person[] = [];
  for (let user = 0; user < USERS; user++) people.push(await addPerson(engine, `User ${user}`));
  const { database } = engine;
  const owners = people.map(({ id }) => id);
  await database.write(function* () {
    yield* execute(fillSql(owners, database.remote));
    yield* execute("ANALYZE");
  });
  const [{ actor }, writer] = people as [Person, Person];
  const time = (options: ListOptions): Promise<number> => timeOf(() => engine.list(actor, "ticket", options));

  /** Seconds until the index that these requests earn is ready, and the longest that a plain page took meanwhile. */
  async function build(options: ListOptions): Promise<number[]> {
    const before = Math.min(await time(options), await time(options));
    let seconds: number | undefined;
    void timeOf(() => engine.orderIndexes.idle()).then((ms) => (seconds = ms / 1000));
    let longest = 0;
    do longest = Math.max(longest, (await timeOf(() => delay(PAUSE_MS).then(() => time({})))) - PAUSE_MS);
    while (seconds === undefined);
    return [before, seconds, longest];
  }

  for (let run = 0; run < WARM_UP; run++) await time({});
  for (let run = 0; run < WARM_UP_CREATES; run++) await createMs(engine, writer.actor);
  const plainCreate = await createMs(engine, writer.actor);
  const headings = ["No index, ms", "Build, s", "Slowest read meanwhile, ms", "Plain, ms", "Sorted, ms"];
  printHeader(`${title}, ${whole(ROWS)} tickets`, ...headings, "Ratio", "Target");
  async function measureOrder(name: string, options: ListOptions): Promise<void> {
    const figures = (await build(options)).map((each) => each.toFixed(1));
    const { items } = JSON.parse(await engine.list(actor, "ticket", options));
    if (items.length !== PAGE) throw new Error(`${options.sort} did not give ${PAGE} tickets`);
    // The quickest of each, since waiting for a processor would add to both and flatter the ratio.
    let [plain, sorted] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
    for (let turn = 0; turn < TURNS; turn++) {
      plain = Math.min(plain, await time({}));
      sorted = Math.min(sorted, await time(options));
    }
    const results = [plain, sorted, plain / sorted, options.sort === "-id" ? 1 : TARGET];
    printRow(name, ...figures, ...results.map((each) => each.toFixed(2)));
  }
  for (const options of ASKED) await measureOrder(Object.values(options).join(" in "), options);
  for (const sort of ["title", "created_by"]) {
    const { next: after } = JSON.parse(await engine.list(actor, "ticket", { sort }));
    await measureOrder(`${sort}, second page`, { sort, after });
  }
  const indexes = (await database.read(storedOrders)).length;
  const slowed = (await createMs(engine, writer.actor)) / plainCreate;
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

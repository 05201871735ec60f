// Every page of the examples at two sizes. SCALE_ROWS, SCALE_EXAMPLES, SCALE_DATABASES and SCALE_TABLES each take a list with commas.
import { execFileSync } from "node:child_process";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { EXAMPLES, type Example } from "../scale/examples.ts";
import { checkTiles, openingProbe, openingsOf, startWriter } from "../scale/opening.ts";
import { measurePages } from "../scale/pages.ts";
import { playDemo, query, type RunningExample, startExample } from "../scale/running-example.ts";
import { comparison, medians } from "../scale/timing.ts";
import { printHeader, printRow, whole } from "../support/figures.ts";

const setting = (name: string, usual: string): string[] => (process.env[name] || usual).split(",");

const SIZES = setting("SCALE_ROWS", "100000,1000000").map(Number);
const NAMES = setting("SCALE_EXAMPLES", "expenses,helpdesk,orders");
const DATABASES = setting("SCALE_DATABASES", "sqlite,postgres");
/** `pages` times each kind of request by itself, on SQLite. */
const TABLES = setting("SCALE_TABLES", "opening");

type Pair = readonly [small: RunningExample, large: RunningExample];

/** By page, the times of the role for which it grew most. */
async function measureOpening(example: Example, pair: Pair): Promise<Map<string, number[]>> {
  const [small, large] = pair;
  await checkTiles(small);
  await using _few = await startWriter(small, example);
  await using _many = await startWriter(large, example);
  const growth = ([few = 1, many = 0]: readonly number[] = []): number => many / few;
  const worst = new Map<string, number[]>();
  for (const opening of await openingsOf(small, example)) {
    if (growth(worst.get(opening.label)) === Number.POSITIVE_INFINITY) continue;
    const times = await medians(pair.map((running) => openingProbe(running, opening)));
    if (!(growth(times) <= growth(worst.get(opening.label)))) worst.set(opening.label, times);
  }
  return worst;
}

async function measureExample(example: Example, server: string | null): Promise<void> {
  const began = performance.now();
  const demo = await playDemo(example);
  const start = (database: string, size: number): Promise<RunningExample> =>
    startExample(demo, {
      size,
      isWhole: database === "sqlite" && TABLES.includes("pages"),
      postgres: database === "postgres" ? server : null,
    });
  const started = await Promise.allSettled(
    DATABASES.flatMap((database) => SIZES.map((size) => start(database, size))),
  );
  try {
    const running = started.map((each) => {
      if (each.status === "rejected") throw each.reason;
      return each.value;
    });
    if (server) await query(server, "CHECKPOINT");
    // Or the system would be writing out the copies while pages are timed.
    execFileSync("sync");
    console.error(`Filled ${example.name} in ${whole((performance.now() - began) / 1000)} s.`);
    const pairs = DATABASES.map((_, at) => running.slice(2 * at, 2 * at + 2) as unknown as Pair);
    const onSqlite = pairs[DATABASES.indexOf("sqlite")];
    if (TABLES.includes("pages") && onSqlite) await measurePages(example, ...onSqlite);
    if (!TABLES.includes("opening")) return;
    const columns: Map<string, number[]>[] = [];
    for (const pair of pairs) columns.push(await measureOpening(example, pair));
    printHeader(
      `\`${example.name}\`, ${SIZES.map(whole).join(" → ")} rows, in ms`,
      ...DATABASES.map((each) => (each === "sqlite" ? "SQLite" : "PostgreSQL")),
    );
    for (const label of columns[0]?.keys() ?? [])
      printRow(label, ...columns.map((column) => comparison(column.get(label) ?? [])));
  } finally {
    for (const each of started) if (each.status === "fulfilled") await each.value[Symbol.asyncDispose]();
  }
}

const postgres = DATABASES.includes("postgres") ? await startPostgres({ durable: true }) : null;
try {
  // A fill would otherwise spend its time on checkpoints.
  if (postgres)
    await query(postgres.url, "ALTER SYSTEM SET max_wal_size = '16GB'", "SELECT pg_reload_conf()");
  for (const example of EXAMPLES)
    if (NAMES.includes(example.name)) await measureExample(example, postgres?.url ?? null);
} finally {
  await postgres?.close();
}

// Every screen of the examples at two sizes. SCALE_ROWS, SCALE_EXAMPLES, SCALE_DATABASES and SCALE_TABLES each take a list with commas.
import type { Screen } from "../../src/language/model/model.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { EXAMPLES, type Example } from "../scale/examples.ts";
import { checkTiles, openingProbe, openingsOf, startWriter } from "../scale/opening.ts";
import { type Probe, screenProbes } from "../scale/requests.ts";
import { type RunningExample, startExample } from "../scale/running-example.ts";
import { medians } from "../scale/timing.ts";
import { printHeader, printRow, whole } from "../support/figures.ts";

const setting = (name: string, usual: string): string[] => (process.env[name] || usual).split(",");

const [SMALL = 0, LARGE = 0] = setting("SCALE_ROWS", "100000,1000000").map(Number);
const NAMES = setting("SCALE_EXAMPLES", "expenses");
const DATABASES = setting("SCALE_DATABASES", "sqlite,postgres");
/** `pages` times each kind of page by itself, on SQLite. */
const TABLES = setting("SCALE_TABLES", "opening");

async function compare(small: Probe, large: Probe): Promise<string> {
  const [few = 0, many = 0] = await medians([small, large]);
  const shown = (milliseconds: number): string =>
    milliseconds < 10 ? milliseconds.toFixed(1) : whole(milliseconds);
  return Number.isFinite(many)
    ? `${shown(few)} → ${shown(many)} (${(many / few).toFixed(2)})`
    : `${shown(few)} → stopped`;
}

async function measureScreen(
  small: RunningExample,
  large: RunningExample,
  screen: Screen,
  role: string,
): Promise<void> {
  using few = await screenProbes(small, role, screen);
  using many = await screenProbes(large, role, screen);
  const cells = [`${whole(few.matches)} → ${whole(many.matches)}`];
  for (const kind of ["first", "deep", "search", "count"] as const) {
    cells.push(await compare(few[kind], many[kind]));
  }
  printRow(screen.label, role, ...cells);
}

async function measurePages(example: Example, small: RunningExample, large: RunningExample): Promise<void> {
  printHeader(`${example.name}, in ms`, "Role", "Records", "First page", "Deep page", "Rare word", "Count");
  for (const screen of small.model.screens) {
    if (!["list", "board", "calendar"].includes(screen.view.kind)) continue;
    for (const role of screen.roles) await measureScreen(small, large, screen, role);
  }
  printHeader("List", "Statements for 5 rows", "For 500");
  printRow(example.richList[0], ...small.statements.map(whole));
}

async function measureOpening(
  title: string,
  example: Example,
  small: RunningExample,
  large: RunningExample,
): Promise<void> {
  await using _few = await startWriter(small, example);
  await using _many = await startWriter(large, example);
  printHeader(title, "Role", `${whole(SMALL)} → ${whole(LARGE)} rows, in ms (target: 2 times)`);
  for (const opening of openingsOf(small.model, example)) {
    const probes = [await openingProbe(small, opening), await openingProbe(large, opening)] as const;
    printRow(opening.label, opening.role, await compare(...probes));
  }
}

async function measureExample(example: Example, postgres?: string): Promise<void> {
  await using small = await startExample(example, SMALL, postgres);
  await using large = await startExample(example, LARGE, postgres);
  if (TABLES.includes("pages") && !postgres) await measurePages(example, small, large);
  if (!TABLES.includes("opening")) return;
  await measureOpening(`${example.name} on ${postgres ? "PostgreSQL" : "SQLite"}`, example, small, large);
  await checkTiles(small);
}

for (const database of DATABASES) {
  const postgres = database === "postgres" ? await startPostgres({ durable: true }) : null;
  try {
    for (const example of EXAMPLES)
      if (NAMES.includes(example.name)) await measureExample(example, postgres?.url);
  } finally {
    await postgres?.close();
  }
}

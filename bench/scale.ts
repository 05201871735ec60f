// Times every screen of the examples at 100,000 and at 1,000,000 rows, on SQLite.
// tsx bench/scale.ts [EXAMPLE…] [--keep FOLDER] [--only screens|tiles] [--plans]
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import type { Actor } from "../src/engine/api.ts";
import { compileSpec } from "../src/spec/compile.ts";
import type { Screen } from "../src/spec/model.ts";
import { EXAMPLES, type Example } from "./scale/examples.ts";
import { fill } from "./scale/fill.ts";
import { type Probe, type ScreenProbes, screenProbes, tileProbe } from "./scale/requests.ts";
import { openSite, type Site } from "./scale/site.ts";
import { medians } from "./scale/timing.ts";

const SIZES = [100_000, 1_000_000];
const TARGET = 1.5;

const { values: options, positionals: chosen } = parseArgs({
  allowPositionals: true,
  options: { keep: { type: "string" }, only: { type: "string" }, plans: { type: "boolean" } },
});

const row = (...cells: readonly (string | number)[]): string => `| ${cells.join(" | ")} |`;
const heading = (...cells: string[]): string[] => [row(...cells), row(...cells.map(() => "---"))];

const screenRows = heading("Screen", "Role", "Records", "First page", "Deep page", "Rare word", "Count");
const tileRows = heading("Dashboard", "Tile", "Total");
const statementRows = heading("List", "Statements for 5 rows", "For 500");

async function actorOf({ engine }: Site, example: Example, role: string): Promise<Actor> {
  const actor = await engine.actorByEmail(`${example.accounts[role]}@example.com`, "page");
  assert(actor, `${example.name} has no account for ${role}`);
  return actor;
}

async function printPlans(site: Site, probe: Probe): Promise<void> {
  const statements = await site.statementsOf(probe).catch(() => []);
  for (const { sql, parameters } of new Map(statements.map((each) => [each.sql, each])).values()) {
    const steps = await site.engine.database.query({ sql: `EXPLAIN QUERY PLAN ${sql}`, parameters });
    const outer = steps.map((step) => String(step[3])).filter((step) => /\bt0\b|B-TREE|VIRTUAL/.test(step));
    console.error(`  ${outer.join("; ")}`);
  }
}

/** Both times and their ratio, which is bold if it misses the target. */
async function compare(sites: readonly Site[], label: string, probes: readonly Probe[]): Promise<string> {
  const [small, large] = (await medians(probes)) as [number, number];
  const shown = (ms: number): string => (Number.isFinite(ms) ? ms.toFixed(ms < 10 ? 1 : 0) : "stopped");
  const ratio = Number.isFinite(large) ? `${(large / small).toFixed(1)}×` : "over 5 s";
  const missed = !(large / small <= TARGET);
  const cell = `${shown(small)} → ${shown(large)} (${missed ? `**${ratio}**` : ratio})`;
  console.error(`${label}: ${cell}`);
  if (missed && options.plans) await printPlans(sites[1] as Site, probes[1] as Probe);
  return cell;
}

async function measureScreen(sites: readonly Site[], example: Example, screen: Screen, role: string) {
  const probes: ScreenProbes[] = [];
  try {
    for (const site of sites)
      probes.push(await screenProbes(site, await actorOf(site, example, role), screen));
    const cells: string[] = [];
    for (const kind of ["first", "deep", "search", "count"] as const) {
      cells.push(
        await compare(
          sites,
          `${screen.label}, ${role}, ${kind}`,
          probes.map((each) => each[kind]),
        ),
      );
    }
    const records = probes.map(({ matches }) => matches.toLocaleString("en")).join(" → ");
    screenRows.push(row(`${example.name}: ${screen.label}`, role, records, ...cells));
  } finally {
    for (const each of probes) await each.restore();
  }
}

async function measureDashboard(sites: readonly Site[], example: Example, screen: Screen) {
  for (const tile of screen.tiles) {
    const probes: Probe[] = [];
    for (const site of sites) {
      probes.push(tileProbe(site, await actorOf(site, example, screen.roles[0] as string), screen, tile));
    }
    tileRows.push(
      row(`${example.name}: ${screen.label}`, tile.label, await compare(sites, tile.label, probes)),
    );
  }
}

async function countStatements(site: Site, example: Example) {
  const [entity, role] = example.richList;
  const actor = await actorOf(site, example, role);
  const counts: number[] = [];
  for (const limit of [5, 500]) {
    const read = async () =>
      assert.equal(
        JSON.parse(await site.engine.list(actor, entity, { limit, sort: "id" })).items.length,
        limit,
      );
    counts.push((await site.statementsOf(read)).length);
  }
  statementRows.push(row(`${example.name}: ${entity}`, ...counts));
}

async function measureExample(example: Example, folder: string) {
  const spec = fileURLToPath(new URL(`../examples/${example.name}.md`, import.meta.url));
  const { model } = compileSpec(readFileSync(spec));
  assert(model, `${spec} does not compile`);
  const sites: Site[] = [];
  try {
    for (const size of SIZES) {
      const path = join(folder, `${example.name}-${size}.db`);
      if (!existsSync(path)) await fill(spec, model, example, size, path);
      sites.push(await openSite(model, path, size));
    }
    for (const screen of model.screens) {
      if (screen.view.kind === "dashboard") {
        if (options.only !== "screens") await measureDashboard(sites, example, screen);
      } else if (screen.view.kind !== "form" && options.only !== "tiles") {
        for (const role of screen.roles) await measureScreen(sites, example, screen, role);
      }
    }
    await countStatements(sites[1] as Site, example);
  } finally {
    for (const { engine } of sites) await engine.close();
  }
}

const unknown = chosen.filter((name) => !EXAMPLES.some((example) => example.name === name));
assert(unknown.length === 0, `There is no example named ${unknown.join(" or ")}`);
const folder = options.keep ?? mkdtempSync(join(tmpdir(), "ninefold-scale-"));
mkdirSync(folder, { recursive: true });
try {
  for (const example of EXAMPLES) {
    if (chosen.length === 0 || chosen.includes(example.name)) await measureExample(example, folder);
  }
} finally {
  if (!options.keep) rmSync(folder, { recursive: true, force: true });
}
console.log(`Median milliseconds at ${SIZES.map((size) => size.toLocaleString("en")).join(" → ")} rows.\n`);
console.log([screenRows, tileRows, statementRows].map((rows) => rows.join("\n")).join("\n\n"));

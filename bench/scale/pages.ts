import assert from "node:assert/strict";
import type { Screen } from "../../src/language/model/model.ts";
import type { Actor } from "../../src/runtime/engine/api.ts";
import { openEngine } from "../../src/runtime/engine/open.ts";
import { openDatabase } from "../../src/runtime/storage/open.ts";
import { watchReads } from "../../test/support/statements.ts";
import { printHeader, printRow, whole } from "../support/figures.ts";
import type { Example } from "./examples.ts";
import { screenProbes } from "./requests.ts";
import type { RunningExample } from "./running-example.ts";
import { comparison, medians } from "./timing.ts";

async function measureScreen(
  small: RunningExample,
  large: RunningExample,
  screen: Screen,
  role: string,
): Promise<void> {
  using few = await screenProbes(small, role, screen);
  using many = await screenProbes(large, role, screen);
  const cells = [`${whole(few.matches)} → ${whole(many.matches)}`];
  for (const kind of ["first", "deep", "search", "count"] as const)
    cells.push(comparison(await medians([few[kind], many[kind]])));
  printRow(screen.label, role, ...cells);
}

/** How many the rich list takes, for 5 rows and for 500. */
async function countStatements(
  { accounts, richList }: Example,
  { model, path }: RunningExample,
): Promise<number[]> {
  const [entity, reader] = richList;
  const { database, statementsOf } = watchReads(await openDatabase(path));
  const engine = await openEngine({ model, database });
  const actor = (await engine.actorByEmail(`${accounts[reader]}@example.com`, "api")) as Actor;
  const counts: number[] = [];
  for (const limit of [5, 500]) {
    const read = async (): Promise<void> =>
      assert.equal(JSON.parse(await engine.list(actor, entity, { limit, sort: "id" })).items.length, limit);
    counts.push((await statementsOf(read)).length);
  }
  await engine.close();
  return counts;
}

/** Times each kind of request by itself, on SQLite. */
export async function measurePages(
  example: Example,
  small: RunningExample,
  large: RunningExample,
): Promise<void> {
  printHeader(`${example.name}, in ms`, "Role", "Records", "First page", "Deep page", "Rare word", "Count");
  for (const screen of small.model.screens) {
    if (!["list", "board", "calendar"].includes(screen.view.kind)) continue;
    for (const role of screen.roles) {
      if (screen.name === example.empty?.screen && role === example.empty.role)
        assert.equal(await large.as(role).count(screen.entity as string, { screen: screen.name }), 0);
      else await measureScreen(small, large, screen, role);
    }
  }
  printHeader("List", "Statements for 5 rows", "For 500");
  printRow(example.richList[0], ...(await countStatements(example, small)).map(whole));
}

// The first page under a grant through the reporting line, beside that under a flat grant.

import { execute } from "../../src/runtime/storage/database.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { printHeader, printRow, whole } from "../support/figures.ts";
import { inProject, scratch } from "../support/files.ts";
import { addPerson, engineFor, type Person } from "../support/seed.ts";
import { read, startNinefold } from "../support/servers.ts";

const SPECIFICATION = inProject("bench/trees.md");
const PEOPLE = 10_000;
const CLAIMS = 100_000;
const REPORTS = 5;
const PAGE = 50;
const WARM_UP = 1000;
const TURNS = 150;

/** People are numbered level by level. These are the first of each level, and the author is the last of all. */
const LEADERS = [0, 1, 6, 31, 156, 781, 3906];

function idOf(kind: number, number: number): string {
  return `0000000${kind}-0000-7000-8000-${String(number).padStart(12, "0")}`;
}

function countBelow(person: number): number {
  const reports = Array.from({ length: REPORTS }, (_, index) => person * REPORTS + 1 + index);
  return reports.filter((each) => each < PEOPLE).reduce((sum, each) => sum + 1 + countBelow(each), 0);
}

async function fill(location: string): Promise<{ author: Person; leaders: Person[] }> {
  const engine = await engineFor(SPECIFICATION, location);
  const author = await addPerson(engine, "Author", ["Author"]);
  const leaders: Person[] = [];
  for (const number of LEADERS) leaders.push(await addPerson(engine, `Leader ${number}`, ["Leader"]));
  const ids = Array.from({ length: PEOPLE }, (_, number) =>
    number === PEOPLE - 1 ? author.id : (leaders[LEADERS.indexOf(number)]?.id ?? idOf(1, number)),
  );
  const stamps = "1, '2026-01-01T00:00:00.000Z', '2026-01-01T00:00:00.000Z'";
  const users = ids.map((id, number) => {
    const manager = number === 0 ? "NULL" : `'${ids[Math.floor((number - 1) / REPORTS)]}'`;
    return `('${id}', ${stamps}, 'Person ${number}', 'p${number}@example.com', TRUE, ${manager})`;
  });
  // The author has enough for a full page. The rest are spread evenly, in no order.
  const claims = Array.from({ length: CLAIMS }, (_, number) => {
    const creator = number % 1000 === 0 ? author.id : ids[(number * 7919) % PEOPLE];
    return `('${idOf(2, number)}', ${stamps}, '${creator}', 'Site visit', 100)`;
  });
  await engine.database.write(function* () {
    yield* execute(`INSERT INTO "user" (id, version, created_at, updated_at, name, email, active, manager)
      VALUES ${users.join()} ON CONFLICT (id) DO UPDATE SET manager = excluded.manager`);
    yield* execute(`INSERT INTO claim (id, version, created_at, updated_at, created_by, purpose, amount)
      VALUES ${claims.join()}`);
    // PostgreSQL does this by itself, in time.
    if (engine.database.remote) yield* execute("ANALYZE");
  });
  await engine.close();
  return { author, leaders };
}

async function measure(title: string, location: string): Promise<void> {
  const { author, leaders } = await fill(location);
  await using server = await startNinefold(SPECIFICATION, location);
  async function time(person: Person, expected: number): Promise<number> {
    const began = performance.now();
    const { items } = await read(server, "claim", person.token);
    if ((items as unknown[]).length !== expected) throw new Error(`A page does not have ${expected} claims`);
    return performance.now() - began;
  }
  async function processorMs(person: Person, expected: number): Promise<number> {
    const before = server.processorMs();
    for (let turn = 0; turn < TURNS; turn++) await time(person, expected);
    return (server.processorMs() - before) / TURNS;
  }
  for (let run = 0; run < WARM_UP; run++) await time(author, PAGE);
  printHeader(
    `${title}: people below`,
    "Flat, ms",
    "Tree, ms",
    "Ratio",
    "Server's processor: flat, ms",
    "Tree, ms",
  );
  for (const [index, leader] of leaders.entries()) {
    const below = countBelow(LEADERS[index] as number);
    // The quickest of each, since waiting for a processor would add to both and flatter the ratio.
    let [plain, tree] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
    for (let turn = 0; turn < TURNS; turn++) {
      plain = Math.min(plain, await time(author, PAGE));
      tree = Math.min(tree, await time(leader, below === 0 ? 0 : PAGE));
    }
    const own = [await processorMs(author, PAGE), await processorMs(leader, below === 0 ? 0 : PAGE)];
    printRow(
      whole(below),
      plain.toFixed(2),
      tree.toFixed(2),
      (tree / plain).toFixed(2),
      ...own.map((ms) => ms.toFixed(2)),
    );
  }
}

await measure("SQLite", scratch("trees.db"));
const postgres = await startPostgres();
try {
  await measure("PostgreSQL", postgres.url);
} finally {
  await postgres.close();
}

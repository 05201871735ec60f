import { expect, it, onTestFinished } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { entityOf } from "../../../src/language/model/lookup.ts";
import { operator } from "../../../src/runtime/engine/api.ts";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import {
  type Database,
  execute,
  type Request,
  rows,
  type Work,
} from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { tableOf } from "../../../src/runtime/storage/schema/tables.ts";
import { plainWords } from "../../../src/runtime/storage/search/words.ts";
import { freshDatabase } from "../../support/database.ts";
import { specOf } from "../engine/support.ts";

const SECTIONS = {
  screens:
    "Screen | Route | View | Of | Where | Sort\nOpen | /open | list | Task | open | -due\nNamed | /named | list | Task | | name",
  entities:
    "### Task\n- Unique: Name\nField | Type\nName | text\nOpen | boolean\nDue | date\nPrice | money\nSlot | integer",
  validations: "Entity | Rule | Error\nTask | count(Task[slot = this.slot]) < 2 | TAKEN",
  errors: "Code | Status | Message\nTAKEN | 409 | Taken.",
};

const ROOT = operator("cli");

async function place() {
  const { location, remove } = await freshDatabase();
  onTestFinished(remove);
  return location;
}

async function connect(location: string) {
  const database = await openDatabase(location);
  onTestFinished(database.close);
  return database;
}

function open(database: Database, product = "A test.") {
  const { model, diagnostics } = compileSpec(specOf({ ...SECTIONS, product }));
  if (!model) throw new Error(JSON.stringify(diagnostics));
  return openEngine({ model, database });
}

function select(database: Database, sql: string) {
  return database.write(() => rows(sql));
}

it("stores real types in its own schema, beside another's tables", async () => {
  const database = await connect(await place());
  await select(database, "CREATE SCHEMA other CREATE TABLE task (id integer)");
  await (await open(database)).create(ROOT, "task", { name: "a", price: "12.5", due: "2026-03-01" });
  const types = ["open", "due", "price", "created_at"].map((column) => `pg_typeof(${column})`);
  expect(await select(database, `SELECT price, ${types.join()} FROM task`)).toEqual([
    ["12.50", "boolean", "date", "numeric", "timestamp with time zone"],
  ]);
});

it("replaces its functions when their text has changed, and only then", async () => {
  const database = await connect(await place());
  await open(database);
  await select(database, "CREATE OR REPLACE FUNCTION nf_upper(t text) RETURNS text RETURN 'old'");
  await open(database);
  expect(await select(database, "SELECT nf_upper('a')")).toEqual([["old"]]);
  await select(database, "UPDATE _ninefold SET value = 'another' WHERE key = 'routines'");
  await open(database);
  expect(await select(database, "SELECT nf_upper('a')")).toEqual([["A"]]);
});

it("refuses a time zone that the server does not know", async () => {
  const database = await connect(await place());
  await expect(open(database, "A test.\n- Time zone: JST")).rejects.toThrow(
    "does not know the time zone JST",
  );
});

it("serves pages, searches, Unique and rules across records from indexes", async () => {
  const database = await connect(await place());
  const seen: Request[] = [];
  function* noting<Result>(work: Work<Result>): Work<Result> {
    let step = work.next();
    while (!step.done) {
      seen.push(step.value);
      step = work.next(yield step.value);
    }
    return step.value;
  }
  const engine = await open({
    ...database,
    read: (work) => database.read(() => noting(work())),
    readWithin: (milliseconds, work) => database.readWithin(milliseconds, () => noting(work())),
    write: (work) => database.write(() => noting(work())),
  });
  await database.write(function* () {
    yield* execute(`INSERT INTO task (id, version, created_at, updated_at, name, open, due, slot)
      SELECT n, 1, now(), now(), md5(CAST(n AS text)), n % 2 = 0, DATE '2000-01-01' + n, n FROM generate_series(1, 5000) n`);
    yield* database.dialect.search.catchUp(tableOf(entityOf(engine.model, "task")));
    yield* execute("SELECT gin_clean_pending_list('_search__task__index')");
    yield* execute("ANALYZE task, _search__task__words");
  });
  seen.length = 0;
  for (const screen of ["open", "named"]) {
    const { next } = JSON.parse(await engine.list(ROOT, "task", { screen }));
    await engine.list(ROOT, "task", { screen, after: next });
  }
  const pages = seen.length;
  await engine.list(ROOT, "task", { search: "c4ca42" });
  await engine.create(ROOT, "task", { name: "new", slot: 0 });
  const reads = seen.filter(({ sql }) => sql.startsWith("SELECT") && sql.includes('"task"'));
  expect(reads.length).toBeGreaterThan(pages + 2);
  for (const { sql, parameters } of reads) {
    const plan = (await database.query({ sql: `EXPLAIN ${sql}`, parameters })).join("\n");
    expect(plan).not.toMatch(/Seq Scan on task|Sort .*rows=\d{3}/);
  }
});

it("makes the same words of a formula's text as the index does of a stored one", async () => {
  const database = await connect(await place());
  await open(database);
  // PostgreSQL normalizes by the Unicode version that it was built with, so these are blocks that have long been complete.
  const blocks = [
    [1, 0x7f],
    [0x80, 0x58f],
    [0x5d0, 0x6ff],
    [0x900, 0x97f],
    [0xe00, 0xe7f],
    [0x1e00, 0x206f],
    [0x3000, 0x30ff],
    [0x4e00, 0x4eff],
    [0xac00, 0xacff],
    [0xff00, 0xffef],
    [0x20000, 0x2000f],
  ];
  const texts = blocks.map(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, n) => `a${String.fromCodePoint(first + n)}007`).join(" "),
  );
  for (const text of [...texts, "x".repeat(450), "é".repeat(450)]) {
    const [[words] = []] = await database.query({ sql: "SELECT nf_words(?)", parameters: [text] });
    expect(String(words).split(" ")).toEqual(["", ...plainWords(text).split(" ")]);
  }
});

import Sqlite from "better-sqlite3";
import { expect, onTestFinished, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { operator } from "../../../src/runtime/engine/api.ts";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { execute, TooSlow } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { tableOf } from "../../../src/runtime/storage/schema/tables.ts";
import { freshDatabase, onPostgres } from "../../support/database.ts";
import { EVERY_ORDER } from "../../support/orders.ts";
import { seeded, specOf } from "../engine/support.ts";

const CLI = operator("cli");
const STAMPS = "1, '2026-01-01T00:00:00.000Z', '2026-01-01T00:00:00.000Z'";

const notes = (settings = "", factor = 2) =>
  `### Note\n${settings}\nField | Type | Formula\nName | text\nCode | text\nSize | integer\nScaled | integer | size * ${factor}`;

/** Gives a function that opens one database, and closes the engine before. */
async function place() {
  const { location, remove } = await freshDatabase();
  let engine = null;
  onTestFinished(async () => {
    await engine?.close();
    await remove();
  });
  async function reopen(entities = notes(), wrap = (database) => database, states = "none") {
    await engine?.close();
    const database = wrap(await openDatabase(location));
    engine = await openEngine({
      model: compileSpec(specOf({ entities, states })).model,
      database,
      orderThresholds: EVERY_ORDER,
    });
    return engine;
  }
  const found = async (search, options = {}) =>
    JSON.parse(await engine.list(CLI, "note", { search, limit: 500, ...options })).items.map(({ id }) => id);
  return { location, reopen, found };
}

test("an edit that works a formula out again, or names another title, is followed", async () => {
  const { reopen, found } = await place();
  const engine = await reopen();
  const { id: first } = await engine.create(CLI, "note", { name: "Oak", code: "Oak tree", size: 7 });
  const { id: second } = await engine.create(CLI, "note", { name: "Oak tree", code: "Oak", size: 1 });
  expect([await found("oak"), await found("14")]).toEqual([[first, second], [first]]);
  await reopen(notes("", 3));
  expect([await found("14"), await found("21")]).toEqual([[], [first]]);
  await reopen(notes("- Title: Code", 3));
  expect(await found("oak")).toEqual([second, first]);
});

test("a record that a new starting row changes is still found by its other fields", async () => {
  const { reopen, found } = await place();
  const { id } = await (await reopen()).create(CLI, "note", { name: "Oak", code: "old" });
  const kinds = `### Kind
    Field | Type
    Name | text
    Size | integer
    #### Starts with
    Name | Size
    Tree | 1`;
  await reopen(
    `${notes("- Title: Code")}\n${kinds}`,
    undefined,
    '### Kind\n- On create: for n in Note (n.code := "new")',
  );
  expect([await found("oak"), await found("new"), await found("old")]).toEqual([[id], [id], []]);
});

test("records that are made after the newest were deleted are found", async () => {
  const { reopen, found } = await place();
  const engine = await reopen();
  const { database, model } = engine;
  const catchUp = () =>
    database.write(() => database.dialect.search.catchUp(tableOf(model.entities.get("note"))));
  const add = async (name) => (await engine.create(CLI, "note", { name })).id;
  const elms = [await add("Elm"), await add("Elm"), await add("Elm")];
  await engine.delete(CLI, "note", elms[1]);
  await catchUp();
  // SQLite gives the next rows the numbers of both.
  await engine.delete(CLI, "note", elms[2]);
  const oaks = [await add("Oak"), await add("Oak")];
  expect([await found("oak"), await found("elm")]).toEqual([oaks, [elms[0]]]);
  await catchUp();
  expect([await found("oak"), await found("elm")]).toEqual([oaks, [elms[0]]]);
});

test("rows from SQL are found after a start, by a walk in any order, and by the index if the walk is too slow", async () => {
  const { reopen, found } = await place();
  await (await reopen()).database.write(() =>
    execute(`WITH RECURSIVE numbers (n) AS (SELECT 1000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 1599)
      INSERT INTO note (id, version, created_at, updated_at, name, size)
      SELECT CAST(n AS text), ${STAMPS}, CASE WHEN n % 3 = 0 THEN 'An oak' ELSE 'An elm' END, -n FROM numbers`),
  );
  let [isSlow, stopped] = [false, 0];
  function* stopping(work) {
    let step = work.next();
    while (!step.done) {
      if (isSlow && step.value.milliseconds && ++stopped) throw new TooSlow();
      step = work.next(yield step.value);
    }
    return step.value;
  }
  const engine = await reopen(notes(), (database) => ({
    ...database,
    readWithin: (milliseconds, work) => database.readWithin(milliseconds, () => stopping(work())),
  }));
  const oaks = Array.from({ length: 200 }, (_, index) => String(1002 + 3 * index));
  expect(await found("oak")).toEqual(oaks);
  await engine.list(CLI, "note", { sort: "size", limit: 1 });
  await engine.orderIndexes.maintain();
  expect(await found("oak", { sort: "size", limit: 20 })).toEqual(oaks.toReversed().slice(0, 20));
  isSlow = true;
  for (const _ of [1, 2]) expect(await found("oak", { sort: "size" })).toEqual(oaks.toReversed());
  expect(stopped).toBe(1);
});

test.skipIf(onPostgres)(
  "a search follows another tool's writes at once, whenever the index catches up",
  async () => {
    const { location, reopen, found } = await place();
    const { database, model } = await reopen();
    const tool = new Sqlite(location);
    onTestFinished(() => void tool.close());
    const draw = seeded(3);
    const words = ["oak", "elm", "山田"];
    // The last rows are deleted often, since SQLite then uses their numbers again.
    const target = () => `_row = (SELECT max(_row) FROM note) - ${draw(3)}`;
    for (let step = 100; step < 180; step++) {
      const word = words[draw(3)];
      const insert = `INSERT INTO note (id, version, created_at, updated_at, name) VALUES ('${step}', ${STAMPS}, '${word}')`;
      const others = [
        `UPDATE note SET name = '${word}' WHERE ${target()}`,
        `DELETE FROM note WHERE ${target()}`,
      ];
      tool.exec(others[draw(4)] ?? insert);
      if (draw(4) === 0)
        await database.write(() => database.dialect.search.catchUp(tableOf(model.entities.get("note"))));
      for (const each of words) {
        const holding = tool.prepare("SELECT id FROM note WHERE name = ? ORDER BY id").pluck().all(each);
        expect(await found(each), `${each} at ${step}`).toEqual(holding);
      }
    }
  },
);

import { expect, onTestFinished, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { type Engine, operator } from "../../../src/runtime/engine/api.ts";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import {
  type Database,
  execute,
  type Request,
  rows,
  type Work,
} from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { freshDatabase } from "../../support/database.ts";
import { type Fields, type Sections, specOf, times } from "./support.ts";

const CLI = operator("cli");

/** Gives a function that opens one database, again and again. */
async function reopenable() {
  const { location, remove } = await freshDatabase();
  let last: Engine | undefined;
  onTestFinished(async () => {
    await last?.close();
    await remove();
  });
  return async (sections: Sections, wrap = (database: Database) => database) => {
    await last?.close();
    const { model, diagnostics } = compileSpec(specOf(sections));
    if (!model) throw new Error(JSON.stringify(diagnostics));
    last = await openEngine({ model, database: wrap(await openDatabase(location)) });
    return last;
  };
}

async function itemsOf(engine: Engine, entity: string, search?: string): Promise<Fields[]> {
  return JSON.parse(await engine.list(CLI, entity, { search })).items;
}

const NOTES = `
  ### Note
  Field | Type | Required | Formula
  Name | text
  Kind | one of Red, Blue
  Size | integer
  Twice | integer | | size * 2`;

test("starting rows fill a new database once, and may refer to one another", async () => {
  const reopen = await reopenable();
  const entities = `
    ### Town
    Field | Type | Default
    Name | text
    Land | Land
    Size | integer | 5
    #### Starts with
    Name | Land | Size
    Lyon | FR | 9
    Bonn | Germany
    ### Land
    - Unique: Code
    Field | Type
    Name | text
    Code | text
    #### Starts with
    Name | Code
    France | FR
    Germany | DE`;
  const validations = 'Entity | Rule | Error\nTown | size < 9 | "Too big."';
  await expect(reopen({ entities, validations })).rejects.toThrow(/line \d+: Too big/);
  const engine = await reopen({ entities });
  const towns = await itemsOf(engine, "town");
  expect(towns).toMatchObject([
    { land: { title: "France" }, size: 9 },
    { land: { title: "Germany" }, size: 5 },
  ]);
  await engine.delete(CLI, "town", towns[0]?.id as string);
  expect(await itemsOf(await reopen({ entities, product: "Edited." }), "town")).toEqual(towns.slice(1));
});

test("the database records its specification and format, and a later format is refused", async () => {
  const reopen = await reopenable();
  const { database, model } = await reopen({ entities: NOTES });
  const facts = Object.fromEntries(await database.read(() => rows("SELECT key, value FROM _ninefold")));
  expect(facts).toMatchObject({ format_version: "2", specification: model.source });
  await database.write(() => execute("UPDATE _ninefold SET value = '99' WHERE key = 'format_version'"));
  await expect(reopen({ entities: NOTES })).rejects.toThrow("format version 99");
});

test("a write that fails, or is only rehearsed, spares those committed with it", async () => {
  const engine = await (await reopenable())({ entities: NOTES });
  const results = await Promise.allSettled([
    engine.create(CLI, "note", { name: "first" }),
    engine.create(CLI, "note", { name: "refused", size: "x" }),
    engine.preview(CLI, "note", { name: "rehearsed" }),
    engine.create(CLI, "note", { name: "crashed" }, { alongside: () => execute("SELECT * FROM nowhere") }),
    engine.create(CLI, "note", { name: "last" }),
  ]);
  expect(results.map(({ status }) => status === "fulfilled")).toEqual([true, false, true, false, true]);
  expect((await itemsOf(engine, "note")).map(({ name }) => name)).toEqual(["first", "last"]);
});

test("a slow filter is stopped at its deadline, and other requests are answered meanwhile", async () => {
  let deadline = 1000;
  const engine = await (await reopenable())({ entities: NOTES }, (database) => ({
    ...database,
    readWithin: (_, work) => database.readWithin(deadline, work),
  }));
  await times(300, (size) => engine.create(CLI, "note", { size }));
  const where =
    "some a in Note satisfies some b in Note satisfies some c in Note satisfies a.size + b.size + c.size + size < 0";
  const order: string[] = [];
  const slow = engine.list(CLI, "note", { where }).finally(() => order.push("filter"));
  const stopped = expect(slow).rejects.toMatchObject({
    code: "BAD_REQUEST",
    message: expect.stringContaining("database time"),
  });
  await engine.create(CLI, "note", { name: "meanwhile" });
  await engine.list(CLI, "note");
  order.push("others");
  await stopped;
  expect(order).toEqual(["others", "filter"]);
  deadline = 30_000;
  expect(await itemsOf(engine, "note", "meanwhile")).toHaveLength(1);
});

test("a write's statements, and the rows they give, do not grow with unrelated records", async () => {
  let cost = { statements: 0, rows: 0 };
  function* counted<Result>(work: Work<Result>): Work<Result> {
    let step = work.next();
    while (!step.done) {
      const found = yield step.value as Request;
      // SQLite's search index is brought up to date by one write in many.
      if (!step.value.skipped && !step.value.sql.includes("_search__"))
        cost = { statements: cost.statements + 1, rows: cost.rows + found.length };
      step = work.next(found);
    }
    return step.value;
  }
  const engine = await (await reopenable())(
    {
      entities: `
        ### Room
        Field | Type | Formula
        Seats | integer
        Taken | integer | sum(bookings.people)
        ### Booking
        - Unique: Code
        Field | Type
        Code | sequence B{0}
        Room | Room as bookings
        Day | date
        People | integer`,
      states:
        "### Room\n- Starts: Free\nAction | From | To | By | When\nFill | Free | Full | auto | taken >= seats",
      validations: `
        Entity | Rule | Error
        Booking | people <= room.seats | "Too many."
        Booking | count(Booking[room = this.room and day = this.day]) = 1 | "Taken."
        Room | count(bookings) < 9 | "Busy."`,
    },
    (database) => ({ ...database, write: (work) => database.write(() => counted(work())) }),
  );
  async function book() {
    const room = (await engine.create(CLI, "room", { seats: 3 })).id;
    return { room, id: (await engine.create(CLI, "booking", { room, day: "2026-03-01", people: 1 })).id };
  }
  async function measure() {
    cost = { statements: 0, rows: 0 };
    const { room, id } = await book();
    await engine.update(CLI, "booking", id, { people: 3, day: "2026-03-02" });
    await engine.update(CLI, "room", room, { seats: 4 });
    await engine.delete(CLI, "booking", id);
    return cost;
  }
  const alone = await measure();
  await times(100, book);
  expect(alone.statements).toBeGreaterThan(10);
  expect(await measure()).toEqual(alone);
});

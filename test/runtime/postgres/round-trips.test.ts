import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { execute, rows, Unavailable, Uncertain, UnfitValue } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { freshDatabase } from "../../support/database.ts";
import { start } from "../engine/support.ts";

async function opened() {
  const fresh = await freshDatabase();
  const database = await openDatabase(fresh.location);
  onTestFinished(() => database.close().then(fresh.remove));
  await database.write(() => execute("CREATE TABLE note (n integer)"));
  return { database, notes: async () => (await database.read(() => rows("SELECT n FROM note"))).flat() };
}

const roundTrips = () => vi.spyOn(pg.Connection.prototype, "sync");

test("lookups that come together share round trips, and each has its own rows or failure", async () => {
  const { database } = await opened();
  const lookUp = (text) =>
    database.query({
      sql: "SELECT n FROM generate_series(1, CAST(? AS integer) % 3) n",
      parameters: [text],
      isLookup: true,
    });
  const numbers = Array.from({ length: 100 }, (_, at) => at);
  const ask = () => Promise.all(numbers.map((each) => lookUp(String(each))));
  await ask();
  const trips = roundTrips();
  expect((await ask()).map(({ length }) => length)).toEqual(numbers.map((each) => each % 3));
  expect(trips).toHaveBeenCalledTimes(2);
  expect(await Promise.allSettled(["1", "x", "2"].map(lookUp))).toEqual([
    { status: "fulfilled", value: [[1n]] },
    { status: "rejected", reason: expect.any(UnfitValue) },
    { status: "fulfilled", value: [[1n], [2n]] },
  ]);
});

test("a write whose commit goes with its last statement is uncertain only if the commit may have run", async () => {
  const { database, notes } = await opened();
  const write = (last) =>
    database.write(function* () {
      yield* execute("INSERT INTO note VALUES (1)");
      return yield { sql: last, parameters: [], isLast: true };
    });
  const full = await write("DO $$ BEGIN RAISE SQLSTATE '53100'; END $$").catch((error) => error);
  expect([full instanceof Unavailable, full instanceof Uncertain, await notes()]).toEqual([true, false, []]);
  expect(await write("SELECT count(*) FROM note")).toEqual([[1n]]);
  expect(await notes()).toEqual([1n]);

  const dying = "BEGIN PERFORM pg_terminate_backend(pg_backend_pid()); PERFORM pg_sleep(5); RETURN NULL; END";
  await database.write(function* () {
    yield* execute(`CREATE FUNCTION die() RETURNS trigger LANGUAGE plpgsql AS $$ ${dying} $$`);
    yield* execute(
      "CREATE CONSTRAINT TRIGGER die AFTER INSERT ON note INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION die()",
    );
  });
  await expect(write("SELECT 1")).rejects.toBeInstanceOf(Uncertain);
});

test("nothing that overlapping steps have queued outlasts their transaction", async () => {
  const { database, notes } = await opened();
  function* many(value) {
    for (let count = 0; count < 2000; count++) yield* execute("INSERT INTO note VALUES (?)", [value]);
  }
  const abandoned = database.hold("write", async (step) => {
    await step(many("1"), { overlaps: true });
    throw new Error("Abandoned");
  });
  await expect(abandoned).rejects.toThrow("Abandoned");
  const failing = database.hold("write", async (step) => {
    await step(many("1"), { overlaps: true });
    await step(execute("INSERT INTO note VALUES (?)", ["x"]), { overlaps: true });
  });
  await expect(failing).rejects.toBeInstanceOf(UnfitValue);
  expect(await notes()).toEqual([]);
});

test("a plain create or update takes two round trips, and creates do not conflict", async () => {
  const { app } = await start({
    entities: "### Note\nField | Type\nText | text",
    grants: "Role | Can | Entity\nMember | read, create, update | Note",
  });
  await app.user("ann");
  await app.jobs.stop();
  const { engine } = app;
  engine.orderIndexes.stop();
  await engine.orderIndexes.idle();
  const ann = await engine.actorByEmail("ann@example.com", "api");
  const create = () => engine.create(ann, "note", { text: "A" });
  const [{ id }] = await Promise.all(Array.from({ length: 20 }, create));
  const trips = roundTrips();
  const replies = await Promise.all([
    ...Array.from({ length: 40 }, create),
    engine.update(ann, "note", id, { text: "B" }),
  ]);
  expect(trips).toHaveBeenCalledTimes(2 * 41);
  for (const reply of replies) expect(await engine.get(ann, "note", reply.id)).toEqual(reply);
});

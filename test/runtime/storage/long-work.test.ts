import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { checkpoint, execute, type Request, rows } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { freshDatabase } from "../../support/database.ts";

const add = (n: number, text = "") => execute("INSERT INTO t VALUES (?, ?)", [BigInt(n), text]);
function* count() {
  return Number((yield* rows("SELECT count(*) FROM t"))[0][0]);
}

async function opened() {
  const { location, remove } = await freshDatabase();
  const database = await openDatabase(location);
  onTestFinished(() => database.close().then(remove));
  await database.write(() => execute("CREATE TABLE t (n BIGINT, s TEXT)"));
  return database;
}

/** Gives up in the end, so that a driver which never gives way fails the test and does not hang it. */
function* spinUntil(isDone: () => boolean) {
  for (let steps = 0; steps < 50_000_000 && !isDone(); steps++) yield* checkpoint();
  return isDone();
}

test.each([1, 2500])("a write of %i rows gives way to reads, which see none of it", async (size) => {
  const database = await opened();
  let seen: number | undefined;
  let reading: Promise<unknown> | undefined;
  const gaveWay = await database.write(function* () {
    for (let n = 0; n < size; n++) yield* add(n);
    yield* count();
    reading ??= database.read(count).then((found) => (seen = found));
    return yield* spinUntil(() => seen !== undefined);
  });
  await reading;
  expect({ gaveWay, seen, after: await database.read(count) }).toEqual({
    gaveWay: true,
    seen: 0,
    after: size,
  });
});

test("a long read gives way to a write, and keeps to one snapshot", async () => {
  const database = await opened();
  let isWritten = false;
  let writing: Promise<unknown> | undefined;
  const read = await database.read(function* () {
    const before = yield* count();
    writing ??= database.write(() => add(1)).then(() => (isWritten = true));
    return { gaveWay: yield* spinUntil(() => isWritten), grew: (yield* count()) - before };
  });
  await writing;
  expect(read).toEqual({ gaveWay: true, grew: 0 });
});

test("a statement that proves long still gives all its rows, in a read and in a write", async () => {
  const database = await opened();
  await database.write(function* () {
    for (let n = 0; n < 700; n++) yield* add(n);
  });
  const watchdog = database.dialect.watchdog("b.n");
  const watched = watchdog ? [watchdog].flat(9).join("") : "TRUE";
  const ranks = () =>
    rows(`SELECT (SELECT count(*) FROM t b WHERE ${watched} AND b.n < a.n) FROM t a ORDER BY n`);
  const expected = Array.from({ length: 700 }, (_, n) => [BigInt(n)]);
  // A far deadline, as a record's formulas have, must not keep it on SQLite's main thread.
  let starts = 0;
  const read = await database.read(function* () {
    starts++;
    return yield { ...(ranks().next().value as Request), milliseconds: 60_000 };
  });
  expect({ read, starts }).toEqual({ read: expected, starts: database.remote ? 1 : 2 });
  const written = await database.write(function* () {
    yield* add(700);
    return yield* ranks();
  });
  expect(written).toEqual([...expected, [700n]]);
});

test("of short and long writes sent together, exactly those that succeeded are stored, once", async () => {
  const database = await opened();
  const write = fc.record({
    size: fc.constantFrom("short", "short", "many statements", "large value"),
    ending: fc.constantFrom("kept", "kept", "dry run", "thrown", "bad statement"),
  });
  const property = fc.asyncProperty(fc.array(write, { minLength: 1, maxLength: 6 }), async (writes) => {
    await database.write(() => execute("DELETE FROM t"));
    const rowsOf = (size: string) => (size === "many statements" ? 2100 : 2);
    const sent = writes.map(({ size, ending }, n) =>
      database[ending === "dry run" ? "dryRun" : "write"](function* () {
        for (let row = 0; row < rowsOf(size); row++)
          yield* add(n, size === "large value" && row === 1 ? "x".repeat(300_000) : "");
        if (ending === "thrown") throw new Error("given up");
        if (ending === "bad statement") yield* execute("DELETE FROM nowhere");
        return n;
      }),
    );
    const answers = (await Promise.allSettled(sent)).map(({ value }) => value);
    expect(answers).toEqual(writes.map(({ ending }, n) => (/kept|dry/.test(ending) ? n : undefined)));
    expect(await database.read(() => rows("SELECT n, count(*) FROM t GROUP BY n ORDER BY n"))).toEqual(
      writes.flatMap(({ size, ending }, n) => (ending === "kept" ? [[BigInt(n), BigInt(rowsOf(size))]] : [])),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test("large bytes are stored whole beside other values, and not at all after a statement that failed", async () => {
  const database = await opened();
  const bytes = randomBytes(700_001);
  await database.write(() =>
    execute(`CREATE TABLE f (s TEXT, b ${database.remote ? "bytea" : "BLOB"}, t TEXT)`),
  );
  const store = (before: string) =>
    database.write(function* () {
      yield* execute(before);
      yield* execute("INSERT INTO f VALUES (?, ?, ?)", ["é😀", bytes, null]);
      yield* execute("INSERT INTO f VALUES (?, ?, ?)", ["", Buffer.from("a"), "z"]);
    });
  await expect(store("DELETE FROM nowhere")).rejects.toThrow(/nowhere/);
  await store("DELETE FROM t");
  const found = await database.read(() => rows("SELECT s, b, t FROM f ORDER BY length(b)"));
  expect(found.map(([s, b, t]) => [s, Buffer.from(b as Uint8Array).toString("base64"), t])).toEqual([
    ["", "YQ==", "z"],
    ["é😀", bytes.toString("base64"), null],
  ]);
});

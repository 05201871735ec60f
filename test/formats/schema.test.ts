import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { execute, rows } from "../../src/runtime/storage/database.ts";
import {
  NOT_BACKED_UP,
  SYSTEM_TABLES,
  tableNamesIn,
} from "../../src/runtime/storage/schema/system-tables.ts";
import { UPGRADES } from "../../src/runtime/storage/upgrades/steps.ts";
import { VERSION_1_SYSTEM_TABLES } from "../../src/runtime/storage/upgrades/version-1.ts";
import { backUp } from "../../src/services/transfer/backup/back-up.ts";
import { projectFolder } from "../cli/process.ts";
import { EVERY_TABLE, EVERY_TYPE, emptyDatabase, KIND, plant, releasedDatabase } from "./support.ts";

// These hold for every step of UPGRADES, present and to come, with no test of its own.

/** Values of version 1 that an upgrade changes or removes on purpose, as `table.column` or `table`. */
const REWRITTEN: string[] = ["_mention", "_ninefold"];

const HINT = "A change to a table needs a step in upgrades/steps.ts. New columns go last, in the same words";

const SAMPLES = Object.entries({ "every field type": EVERY_TYPE, "every table": EVERY_TABLE });

const linesOf = (path: string) =>
  gunzipSync(readFileSync(path)).toString().trimEnd().split("\n").map(JSON.parse);

/** By table, its columns and then its rows. */
function tablesIn(path: string) {
  const tables = new Map();
  for (const line of linesOf(path).slice(1, -1)) {
    if (line.table) tables.set(line.table, [line.columns]);
    else [...tables.values()].at(-1).push(line);
  }
  return Object.fromEntries([...tables].map(([name, [columns, ...all]]) => [name, [columns, ...all.sort()]]));
}

async function newDatabase(text: string) {
  const made = await emptyDatabase();
  await made.migrate(text);
  return made;
}

test.for(SAMPLES)("a new, an upgraded and a restored database of %s are alike", async ([, sample]) => {
  const [made, upgraded, restored] = [
    await newDatabase(sample.text),
    await releasedDatabase(sample),
    await emptyDatabase(),
  ];
  await upgraded.migrate(sample.text);
  await restored.restore(sample.path("sqlite.backup"));
  const metadata = "SELECT key, value FROM _ninefold WHERE key <> 'specification' ORDER BY key";
  for (const each of [upgraded, restored]) {
    expect(await each.schema(), HINT).toEqual(await made.schema());
    expect(await each.select(metadata)).toEqual(await made.select(metadata));
  }
});

test.for([
  ["a table", "CREATE TABLE _planted (id TEXT PRIMARY KEY)"],
  ["a column", "ALTER TABLE _comment ADD COLUMN planted TEXT"],
  ["an index", "CREATE INDEX _planted ON _comment (author)"],
  ["a default", "ALTER TABLE _try ADD COLUMN planted TEXT DEFAULT 'a'", ["'a'", "'b'"]],
  ["a check", "ALTER TABLE _try ADD COLUMN planted TEXT CHECK (planted <> '')", [/ CHECK.*/, ""]],
])("that comparison finds %s that no step makes", async ([, statement, slip]) => {
  plant(SYSTEM_TABLES, statement);
  if (slip) plant(UPGRADES, { version: 2, summary: "Planted.", sql: [statement.replace(...slip)] });
  const [made, upgraded] = [await newDatabase(EVERY_TYPE.text), await releasedDatabase(EVERY_TYPE)];
  await upgraded.migrate(EVERY_TYPE.text);
  const has = await upgraded.schema();
  expect((await made.schema()).filter((each) => !has.includes(each)).join()).toContain("planted");
});

test("an upgrade keeps every value of every table, and a restored backup ends with the same", async () => {
  const upgraded = await releasedDatabase();
  const before = await upgraded.contents();
  expect(Object.keys(before)).toEqual(expect.arrayContaining(tableNamesIn(VERSION_1_SYSTEM_TABLES)));
  expect(Object.keys(before).filter((table) => before[table].length === 0)).toEqual([]);

  await upgraded.migrate(EVERY_TABLE.text);
  const after = await upgraded.contents();
  for (const [table, stored] of Object.entries(before).filter(([name]) => !REWRITTEN.includes(name))) {
    const kept = Object.keys(stored[0]).filter((column) => !REWRITTEN.includes(`${table}.${column}`));
    const values = (all) => all.map((row) => kept.map((column) => `${column}: ${row[column]}`).join()).sort();
    expect(values(after[table]), table).toEqual(values(stored));
  }

  const restored = await emptyDatabase();
  await restored.restore(EVERY_TABLE.path(`${KIND}.backup`));
  expect(await restored.contents()).toEqual(after);
});

test("a backup of a version 1 database is the one that its own release makes, and changes nothing", async () => {
  const released = await releasedDatabase();
  const before = await released.contents();
  const [path, theirs] = [join(projectFolder().folder, "backup"), EVERY_TABLE.path(`${KIND}.backup`)];
  await backUp(released.database, path, undefined);
  expect(linesOf(path)[0]).toEqual({ ...linesOf(theirs)[0], at: expect.any(String) });
  expect(Object.entries(tablesIn(path))).toEqual(Object.entries(tablesIn(theirs)));
  expect(await released.contents()).toEqual(before);
});

test("a backup holds every table that does not say why it is left out, in types that both databases read", async () => {
  const { database, contents, select } = await newDatabase(EVERY_TYPE.text);
  const path = join(projectFolder().folder, "backup");
  await backUp(database, path, undefined);
  const held = [...Object.keys(tablesIn(path)), ...Object.keys(NOT_BACKED_UP)];
  expect(held.sort()).toEqual(Object.keys(await contents()).sort());
  const types = await select(
    KIND === "sqlite"
      ? "SELECT DISTINCT lower(c.type) FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.name GLOB '_[a-z]*' AND t.name NOT GLOB '_search__*'"
      : "SELECT DISTINCT CAST(data_type AS text) FROM information_schema.columns WHERE table_schema = current_schema() AND table_name ~ '^_(?!search__)[a-z]'",
  );
  expect(types.flat().filter((type) => !/^(text|integer|bigint|blob|bytea)$/.test(type))).toEqual([]);
});

test("a new table is backed up whole with no code of its own, and its key counts on", async () => {
  plant(
    SYSTEM_TABLES,
    "CREATE TABLE _planted (position INTEGER PRIMARY KEY, id TEXT, large BIGINT)",
    "CREATE TABLE _planted_bytes (owner BIGINT REFERENCES _planted (position), bytes BLOB, PRIMARY KEY (owner))",
  );
  const source = await newDatabase(EVERY_TYPE.text);
  await source.database.write(function* () {
    // More rows than one batch, all with one `id`.
    for (let index = 0n; index < 600n; index++)
      yield* execute("INSERT INTO _planted (id, large) VALUES ('same', ?)", [2n ** 62n + index]);
    yield* execute("INSERT INTO _planted_bytes VALUES (600, ?)", [Buffer.from([0, 255])]);
  });
  const path = join(projectFolder().folder, "backup");
  await backUp(source.database, path, undefined);
  const restored = await emptyDatabase();
  await restored.restore(path);
  expect(await restored.contents()).toEqual(await source.contents());
  const next = () => rows("INSERT INTO _planted (id) VALUES ('next') RETURNING position");
  expect(await restored.database.write(next)).toEqual([[601n]]);
});

test("a backup of today's format restores after further steps have been added", async () => {
  const source = await releasedDatabase();
  await source.migrate(EVERY_TABLE.text);
  const path = join(projectFolder().folder, "backup");
  await backUp(source.database, path, undefined);
  plant(UPGRADES, { version: 2, summary: "Planted.", sql: ["UPDATE _comment SET text = upper(text)"] });
  const restored = await emptyDatabase();
  expect((await restored.restore(path)).changes).toEqual([
    "Upgrade the database within format version 2, which earlier releases cannot open:\n  Planted.",
  ]);
  await source.migrate(EVERY_TABLE.text);
  expect(await restored.contents()).toEqual(await source.contents());
  expect(await restored.schema()).toEqual(await source.schema());
});

import { execFileSync } from "node:child_process";
import { renameSync, rmSync } from "node:fs";
import { withDemo } from "../../src/cli/demo.ts";
import { entityOf } from "../../src/language/model/lookup.ts";
import type { Model } from "../../src/language/model/model.ts";
import { executeAll, rows, type Work } from "../../src/runtime/storage/database.ts";
import type { Dialect } from "../../src/runtime/storage/dialect.ts";
import { openDatabase } from "../../src/runtime/storage/open.ts";
import { storeMetadata } from "../../src/runtime/storage/schema/metadata.ts";
import { shapeOf } from "../../src/runtime/storage/schema/shape.ts";
import { columnSql, tableOf, tableSql } from "../../src/runtime/storage/schema/tables.ts";
import { Connection } from "../../src/runtime/storage/sqlite/connection.ts";
import { SQLITE } from "../../src/runtime/storage/sqlite/dialect.ts";
import { inProject, scratch } from "../support/files.ts";
import { type Copies, type Example, spread } from "./examples.ts";

/** The newest copies are of records in any state. The number of open records is thus the same at every size, and the past grows. */
const RECENT = 5000;
const SECONDS_APART = 300;
/** About ten years. Past a million, the copies are closer together. */
const LONGEST_PAST_S = 300_000_000;

/** What the two databases write differently, about the column `second`. */
interface Spelling {
  readonly id: string;
  readonly made: string;
}

const IN_SQLITE: Spelling = {
  id: "printf('%08x-%04x-7000-8000-%012x', second * 1000 >> 16, second * 1000 & 65535, age)",
  made: "strftime('%Y-%m-%dT%H:%M:%fZ', second, 'unixepoch')",
};

const hex = (value: string, digits: number): string => `lpad(to_hex(${value}), ${digits}, '0')`;

const IN_POSTGRES: Spelling = {
  id: `${hex("second * 1000 >> 16", 8)} || '-' || ${hex("second * 1000 & 65535", 4)} || '-7000-8000-' || ${hex("age", 12)}`,
  made: "to_timestamp(second)",
};

const POSTGRES_SETUP = [
  "SET LOCAL session_replication_role = replica",
  // The two functions of SQLite that the examples' copies use.
  `CREATE FUNCTION iif(boolean, anycompatible, anycompatible) RETURNS anycompatible LANGUAGE sql
    AS 'SELECT CASE WHEN $1 THEN $2 ELSE $3 END'`,
  "CREATE FUNCTION date(timestamptz, interval) RETURNS date LANGUAGE sql AS 'SELECT CAST($1 + $2 AS date)'",
];

/** Plays the example's demo through the engine, and multiplies its records. The next start makes the indexes and summaries. */
export async function fill(
  spec: string,
  model: Model,
  example: Example,
  size: number,
  location: string,
): Promise<void> {
  const onPostgres = location.startsWith("postgres");
  const path = onPostgres ? scratch("demo.db") : location;
  await withDemo(spec, model, async ({ database }) => {
    renameSync((await database.snapshot()) as string, path);
  });
  if (!onPostgres) {
    const connection = new Connection(path, { readonly: false });
    // For filling alone: the engine opens the file with its own settings.
    for (const each of [
      "journal_mode = MEMORY",
      "synchronous = OFF",
      "foreign_keys = OFF",
      "cache_size = -1000000",
    ])
      connection.command(`PRAGMA ${each}`);
    connection.run(multiplyAll(model, SQLITE, IN_SQLITE, example, size));
    connection.close();
    return;
  }
  const backup = scratch("demo.backup");
  for (const [command, db] of [
    ["backup", path],
    ["restore", location],
  ] as const)
    execFileSync(process.execPath, [inProject("dist/cli/main.js"), command, spec, backup, "--db", db], {
      stdio: "pipe",
    });
  for (const each of [backup, path]) rmSync(each);
  const database = await openDatabase(location);
  await database.hold("write", async (step) => {
    await step(executeAll(POSTGRES_SETUP));
    await step(multiplyAll(model, database.dialect, IN_POSTGRES, example, size));
  });
  await database.close();
}

function* multiplyAll(
  model: Model,
  dialect: Dialect,
  spelling: Spelling,
  example: Example,
  size: number,
): Work<void> {
  // A timer that fired would change what the screens show.
  yield* executeAll(["DELETE FROM _timer"]);
  yield* executeAll((yield* rows(dialect.listIndexes)).map(([name]) => `DROP INDEX ${name}`));
  yield* dialect.search.dropAll();
  // As a restore leaves it, so that a migration makes what is missing.
  const entities = shapeOf(model, dialect).entities.map((entity) => ({ ...entity, searched: [] }));
  yield* storeMetadata("shape", JSON.stringify({ entities, indexes: [] }));
  const second = `${Math.floor(Date.now() / 1000)} - age * ${Math.min(SECONDS_APART, Math.floor(LONGEST_PAST_S / size))}`;
  for (const copies of example.copies) {
    const ages = `WITH RECURSIVE down (age) AS (
      SELECT CAST(${(copies.count ?? size) - 1} AS bigint) UNION ALL SELECT age - 1 FROM down WHERE age > 0)
      SELECT age, ${spelling.id} AS new_id, ${spelling.made} AS made FROM (SELECT age, ${second} AS second FROM down) times`;
    yield* executeAll(multiply(model, copies, ages));
  }
}

function multiply(model: Model, { entity, per, settled = "TRUE", set }: Copies, ages: string): string[] {
  const table = tableSql(entity);
  const values: Record<string, string> = {
    ...Object.fromEntries(
      tableOf(entityOf(model, entity)).columns.map(({ name }) => [name, columnSql("t", name)]),
    ),
    id: "new_id",
    created_at: "made",
    updated_at: "made",
    ...set,
  };
  const choices = `iif(age < ${RECENT}, (SELECT count(*) FROM model), (SELECT count(*) FROM model WHERE settled))`;
  const numbered = (order: string): string => `row_number() OVER (ORDER BY ${order}) AS place`;
  return [
    `CREATE TEMP TABLE model AS SELECT *, ${settled} AS settled, ${numbered(`(${settled}) IS NOT TRUE, id`)} FROM ${table}`,
    `CREATE TEMP TABLE people AS SELECT id, ${numbered("id")} FROM "user"`,
    ...["model", "people"].map((each) => `CREATE INDEX ${each}_place ON ${each} (place)`),
    // Copies of the same age have the same id, whatever their entity.
    `INSERT INTO ${table} (${Object.keys(values).map((name) => columnSql("", name))})
      SELECT ${Object.values(values)} FROM (${ages}) ages ${per ? `CROSS JOIN ${tableSql(per[0])} p` : ""} CROSS JOIN model t
      WHERE t.place = 1 + ${spread(choices, entity.length + 10)} ${per ? `AND p.id = new_id AND ${per[1]}` : ""}`,
    "DROP TABLE model",
    "DROP TABLE people",
  ];
}

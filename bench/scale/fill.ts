import { renameSync } from "node:fs";
import { withDemo } from "../../src/cli/demo.ts";
import { entityOf } from "../../src/language/model/lookup.ts";
import type { Model } from "../../src/language/model/model.ts";
import { indexesOf } from "../../src/runtime/storage/schema/indexes.ts";
import { columnSql, tableOf, tableSql } from "../../src/runtime/storage/schema/tables.ts";
import { Connection } from "../../src/runtime/storage/sqlite/connection.ts";
import { SQLITE } from "../../src/runtime/storage/sqlite/dialect.ts";
import { type Copies, type Example, spread } from "./examples.ts";

/** The newest copies are of records in any state. The number of open records is thus the same at every size, and the past grows. */
const RECENT = 5000;
const SECONDS_APART = 300;

/** Plays the example's demo through the engine, and multiplies its records. */
export async function fill(
  spec: string,
  model: Model,
  example: Example,
  size: number,
  path: string,
): Promise<void> {
  await withDemo(spec, model, async ({ database }) => {
    renameSync((await database.snapshot()) as string, path);
  });
  const connection = new Connection(path, { readonly: false });
  const run = (statements: readonly string[]): void => {
    for (const each of statements) connection.command(each);
  };
  // For filling alone: the engine opens the file with its own settings.
  run(
    ["journal_mode = MEMORY", "synchronous = OFF", "foreign_keys = OFF", "cache_size = -1000000"].map(
      (each) => `PRAGMA ${each}`,
    ),
  );
  // A timer that fired would change what the screens show.
  run(["DELETE FROM _timer"]);
  const tables = example.copies.map(({ entity }) => tableOf(entityOf(model, entity)));
  run(connection.query({ sql: SQLITE.listIndexes, parameters: [] }).map(([name]) => `DROP INDEX ${name}`));
  run(tables.flatMap(({ name }) => SQLITE.search.drop(name)));
  const now = Math.floor(Date.now() / 1000);
  for (const copies of example.copies) run(multiply(model, copies, copies.count ?? size, now));
  run([...indexesOf(model, SQLITE).values(), ...tables.flatMap(SQLITE.search.create)]);
  for (const table of tables) if (table.searched.length > 0) connection.run(SQLITE.search.catchUp(table));
  connection.close();
}

function multiply(model: Model, { entity, per, settled, set }: Copies, count: number, now: number): string[] {
  const table = tableSql(entity);
  const values: Record<string, string> = {
    ...Object.fromEntries(
      tableOf(entityOf(model, entity)).columns.map(({ name }) => [name, columnSql("t", name)]),
    ),
    id: "printf('%08x-%04x-7000-8000-%012x', second * 1000 >> 16, second * 1000 & 65535, age)",
    created_at: "made",
    updated_at: "made",
    ...set,
  };
  const ages = per
    ? `SELECT _row AS parent, (SELECT max(_row) FROM ${tableSql(per[0])}) - _row AS age FROM ${tableSql(per[0])} WHERE age < ${count}`
    : `WITH RECURSIVE down (age) AS (SELECT ${count - 1} UNION ALL SELECT age - 1 FROM down WHERE age > 0) SELECT age FROM down`;
  const second = `${now} - age * ${SECONDS_APART}`;
  const choices = `iif(age < ${RECENT}, (SELECT count(*) FROM model), (SELECT sum(settled) FROM model))`;
  return [
    `CREATE TEMP TABLE model AS SELECT *, ${settled ?? "TRUE"} AS settled FROM ${table} ORDER BY settled DESC, _row`,
    `INSERT INTO ${table} (${Object.keys(values).map((name) => columnSql("", name))})
      SELECT ${Object.values(values)}
      FROM (SELECT *, ${second} AS second, strftime('%Y-%m-%dT%H:%M:%fZ', ${second}, 'unixepoch') AS made FROM (${ages}))
      ${per ? `CROSS JOIN ${tableSql(per[0])} p ON p._row = parent AND ${per[1]}` : ""}
      CROSS JOIN model t ON t.rowid = 1 + ${spread(choices, entity.length + 10)}`,
    "DROP TABLE model",
  ];
}

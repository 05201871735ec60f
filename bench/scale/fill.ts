import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { entityOf } from "../../src/language/model/lookup.ts";
import type { Model } from "../../src/language/model/model.ts";
import { type Database, executeAll, type Work } from "../../src/runtime/storage/database.ts";
import type { Dialect } from "../../src/runtime/storage/dialect.ts";
import { openDatabase } from "../../src/runtime/storage/open.ts";
import { indexesOf } from "../../src/runtime/storage/schema/indexes.ts";
import { columnSql, tableOf, tableSql } from "../../src/runtime/storage/schema/tables.ts";
import { catchUpIfBehind } from "../../src/runtime/storage/search/maintenance.ts";
import { inProject } from "../support/files.ts";
import { type Copies, type Example, spread } from "./examples.ts";

/** The newest copies are of records in any state. The number of open records is thus the same at every size, and the past grows. */
const RECENT = 5000;
const SECONDS_APART = 300;
/** About ten years. Past a million, the copies are closer together. */
const LONGEST_PAST_S = 300_000_000;
const NOW_S = Math.floor(Date.now() / 1000);

/** What the two databases write differently, about the column `second`. */
interface Spelling {
  readonly id: string;
  readonly made: string;
  /** A common table expression, `down`, of the ages from the first to the last. */
  ages(first: number, last: number): string;
  analyze(table: string): string[];
}

const IN_SQLITE: Spelling = {
  id: "printf('%08x-%04x-7000-8000-%012x', second * 1000 >> 16, second * 1000 & 65535, age)",
  made: "strftime('%Y-%m-%dT%H:%M:%fZ', second, 'unixepoch')",
  ages: (first, last) =>
    `down (age) AS (SELECT ${first} UNION ALL SELECT age - 1 FROM down WHERE age > ${last})`,
  analyze: () => [],
};

const hex = (value: string, digits: number): string => `lpad(to_hex(${value}), ${digits}, '0')`;

const IN_POSTGRES: Spelling = {
  id: `${hex("second * 1000 >> 16", 8)} || '-' || ${hex("second * 1000 & 65535", 4)} || '-7000-8000-' || ${hex("age", 12)}`,
  made: "to_timestamp(second)",
  ages: (first, last) => `down (age) AS (SELECT generate_series(CAST(${first} AS bigint), ${last}, -1))`,
  analyze: (table) => [`ANALYZE ${table}`],
};

const POSTGRES_SETTINGS = [
  "SET LOCAL session_replication_role = replica",
  "SET LOCAL work_mem = '256MB'",
  "SET LOCAL maintenance_work_mem = '1GB'",
];

/** The two functions of SQLite that the examples' copies use. */
const POSTGRES_FUNCTIONS = [
  `CREATE FUNCTION iif(boolean, anycompatible, anycompatible) RETURNS anycompatible LANGUAGE sql
    AS 'SELECT CASE WHEN $1 THEN $2 ELSE $3 END'`,
  "CREATE FUNCTION date(timestamptz, interval) RETURNS date LANGUAGE sql AS 'SELECT CAST($1 + $2 AS date)'",
];

/** For filling alone: the engine opens the file with its own settings. */
const SQLITE_SETTINGS = [
  "journal_mode = OFF",
  "synchronous = OFF",
  "foreign_keys = OFF",
  "cache_size = -1000000",
];

/** Only the rows at either end of a table are checked for being in the search index, so a fill can leave out those between. */
const SEARCHED_AT_EACH_END = 100;

/** More than the demo has. */
const FIRST_ROW = 10_000;

export interface Filling {
  readonly model: Model;
  readonly example: Example;
  readonly size: number;
  /** Whether each table gets all its copies, and the search index has them all. */
  readonly isWhole: boolean;
}

/** Multiplies the records of a database that holds the example's demo. The next start makes its summaries. */
export async function fill(filling: Filling, location: string): Promise<void> {
  const database = await openDatabase(location);
  const { dialect, remote } = database;
  const indexes = indexesOf(filling.model, dialect);
  const copiers = filling.example.copies.map((copies) => copierOf(filling, copies, remote));
  await database.hold("write", (step) => step(copyEnds(filling.model, dialect, copiers, remote)));
  const rest = [
    ...[...indexes.keys()].map((name) => `DROP INDEX ${name}`),
    ...copiers.flatMap(({ middle }) => middle),
    ...indexes.values(),
  ];
  if (remote) await runOnPostgres(database, rest);
  await database.close();
  if (!remote) await runOnThread(location, [...SQLITE_SETTINGS.map((each) => `PRAGMA ${each}`), ...rest]);
}

function* copyEnds(model: Model, dialect: Dialect, copiers: readonly Copier[], remote: boolean): Work<void> {
  if (remote) yield* executeAll([...POSTGRES_SETTINGS, ...POSTGRES_FUNCTIONS]);
  // A timer that fired would change what the screens show.
  yield* executeAll(["DELETE FROM _timer", ...copiers.flatMap(({ ends }) => ends)]);
  for (const entity of model.entities.values()) yield* catchUpIfBehind(dialect, tableOf(entity));
}

async function runOnPostgres(database: Database, statements: readonly string[]): Promise<void> {
  await database.hold("write", (step) => step(executeAll([...POSTGRES_SETTINGS, ...statements])));
  await database.query({ sql: "VACUUM ANALYZE", parameters: [] });
}

/** So that several databases are filled at once. */
async function runOnThread(path: string, statements: readonly string[]): Promise<void> {
  const code = `const { driver, path, sql } = require("node:worker_threads").workerData;
    require(driver)(path).unsafeMode().exec(sql).close();`;
  const workerData = { driver: inProject("node_modules/better-sqlite3"), path, sql: statements.join(";") };
  await once(new Worker(code, { eval: true, execArgv: [], workerData }), "exit");
}

/** Statements that make the oldest and newest copies, and then those between. */
interface Copier {
  readonly ends: readonly string[];
  readonly middle: readonly string[];
}

function copierOf({ model, size, isWhole }: Filling, copies: Copies, onPostgres: boolean): Copier {
  const { entity, per, settled = "TRUE", set, share = 1 } = copies;
  const count = copies.count ?? Math.round(isWhole ? size : size * share);
  const spelling = onPostgres ? IN_POSTGRES : IN_SQLITE;
  const [table, originals, people] = [tableSql(entity), `_originals_${entity}`, `_people_${entity}`];
  const values: Record<string, string> = {
    ...Object.fromEntries(
      tableOf(entityOf(model, entity)).columns.map(({ name }) => [name, columnSql("t", name)]),
    ),
    ...(!onPostgres && { _row: `${FIRST_ROW + count} - age` }),
    id: "new_id",
    created_at: "made",
    updated_at: "made",
    ...set,
  };
  const second = `${NOW_S} - age * ${Math.min(SECONDS_APART, Math.floor(LONGEST_PAST_S / size))}`;
  const choices = `iif(age < ${RECENT}, (SELECT count(*) FROM ${originals}), (SELECT count(*) FROM ${originals} WHERE settled))`;
  const numbered = (order: string): string => `row_number() OVER (ORDER BY ${order}) AS place`;

  /** Copies of the same age have the same id, whatever their entity. */
  function copy(from: number, below: number): string[] {
    const insert = `INSERT INTO ${table} (${Object.keys(values).map((name) => columnSql("", name))})
      WITH people AS NOT MATERIALIZED (SELECT * FROM ${people}), ${spelling.ages(below - 1, from)}
      SELECT ${Object.values(values)}
      FROM (SELECT age, ${spelling.id} AS new_id, ${spelling.made} AS made
        FROM (SELECT age, ${second} AS second FROM down) times LIMIT ${count} OFFSET 0) ages
      ${per ? `CROSS JOIN ${tableSql(per[0])} p` : ""} CROSS JOIN ${originals} t
      WHERE t.place = 1 + ${spread(choices, entity.length + 10)} ${per ? `AND p.id = new_id AND ${per[1]}` : ""}`;
    return from < below ? [insert] : [];
  }
  const newest = isWhole ? count : Math.min(count, SEARCHED_AT_EACH_END);
  const oldest = Math.max(newest, count - SEARCHED_AT_EACH_END);
  return {
    ends: [
      `CREATE TABLE ${originals} AS SELECT *, ${settled} AS settled, ${numbered(`(${settled}) IS NOT TRUE, id`)} FROM ${table}`,
      `CREATE TABLE ${people} AS SELECT id, ${numbered("id")} FROM "user"`,
      ...[originals, people].flatMap((each) => [
        `CREATE INDEX ${each}_place ON ${each} (place)`,
        ...spelling.analyze(each),
      ]),
      ...copy(oldest, count),
      ...copy(0, newest),
    ],
    middle: [
      ...copy(newest, oldest),
      `DROP TABLE ${originals}`,
      `DROP TABLE ${people}`,
      ...spelling.analyze(table),
    ],
  };
}

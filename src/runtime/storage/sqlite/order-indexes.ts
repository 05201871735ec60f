import { execute, executeAll, firstRow, rows, type Work } from "../database.ts";
import type { Order } from "../orders/order.ts";
import { hasRows, type OrderIndexDialect } from "../orders/registry.ts";
import { columnSql } from "../schema/tables.ts";
import { quoted, type Sql, sql } from "../sql/fragment.ts";
import { KEY_VERSION } from "./collation-keys.ts";

// CREATE INDEX would hold every write until it is done, and could not call `nf_sort_key` without making the file
// unreadable to other tools. So an order has a side table of keys, which is filled in batches. Triggers in plain SQL
// remove a changed row's entry and queue the row, whoever writes; a list reads the table only while its queue is empty.

/** For a transaction of a build, which runs on a thread and holds other writes for some tens of milliseconds. */
const BATCH_ROWS = 2000;
/** For the end of another write. */
const CATCH_UP_ROWS = 500;

const EVENTS = ["insert", "update", "delete"] as const;

const QUEUED = `SELECT row_number FROM _order_queue WHERE name = ? ORDER BY row_number LIMIT ${CATCH_UP_ROWS}`;
const IS_BEHIND = "EXISTS (SELECT 1 FROM _order_queue WHERE name = _order_index.name)";
const BEHIND = `SELECT name, definition FROM _order_index WHERE state <> 'dropping' AND version = ? AND ${IS_BEHIND}`;

/** Takes an order's name, and selects a row if its table can be read. */
export const SELECT_IF_CURRENT: string = `SELECT 1 FROM _order_index WHERE name = ? AND state = 'ready' AND NOT ${IS_BEHIND}`;

export function keyColumn(position: number): string {
  return `_key${position}`;
}

/** An index has nulls first. In their place comes a value that sorts last: minus infinity, or a blob. */
export function storedKey(key: Sql, descending = false): Sql {
  return sql`coalesce(${key}, ${descending ? "-9e999" : "x''"})`;
}

function prepare({ name, table, pinned, keys, fields }: Order): string[] {
  const own = pinned.map((each) => each.sql);
  const ordered = keys.map(
    ({ descending }, position) => `${keyColumn(position)}${descending ? " DESC" : ""}`,
  );
  const remove = `DELETE FROM ${name} WHERE _row = old._row;`;
  const queue = `INSERT INTO _order_queue VALUES ('${name}', new._row) ON CONFLICT DO NOTHING;`;
  const triggers = {
    insert: ["INSERT", queue],
    update: [`UPDATE OF ${fields.map((field) => columnSql("", field)).join(", ")}`, remove + queue],
    delete: ["DELETE", remove],
  };
  return [
    `CREATE TABLE ${name} (_row INTEGER PRIMARY KEY, ${[...own, ...keys.map((_, position) => keyColumn(position))].join(", ")})`,
    `CREATE INDEX ${name}__keys ON ${name} (${[...own, ...ordered].join(", ")})`,
    ...EVENTS.map((event) => {
      const [when, body] = triggers[event];
      return `CREATE TRIGGER ${name}__${event} AFTER ${when} ON ${quoted(table)} BEGIN ${body} END`;
    }),
  ];
}

/** A condition on `_row` completes it. */
function definition({ name, table, pinned, keys, subset }: Order): string {
  const values = [
    ...pinned.map((each) => each.sql),
    ...keys.map((key) => [storedKey(key.sql, key.descending)].flat().join("")),
  ];
  const source = `${quoted(table)} WHERE ${subset || "TRUE"}`;
  return `INSERT OR REPLACE INTO ${name} SELECT _row, ${values.join(", ")} FROM ${source} AND`;
}

function* fillBatch(name: string): Work<boolean> {
  const select =
    "SELECT table_name, definition, filled FROM _order_index WHERE name = ? AND state = 'building'";
  const [table, fill, filled = null] = (yield* firstRow(select, [name])) ?? [];
  if (table === undefined) return true;
  const batch = `SELECT _row FROM ${quoted(table as string)} WHERE _row > ? ORDER BY _row LIMIT ${BATCH_ROWS}`;
  const [last = null, count] =
    (yield* firstRow(`SELECT max(_row), count(*) FROM (${batch})`, [filled])) ?? [];
  yield {
    sql: `${fill} _row > ? AND _row <= ?`,
    parameters: [filled, last],
    large: Number(count) > CATCH_UP_ROWS,
  };
  const state = Number(count) < BATCH_ROWS ? "ready" : "building";
  yield* execute("UPDATE _order_index SET filled = ?, state = ? WHERE name = ?", [
    last ?? filled,
    state,
    name,
  ]);
  return true;
}

/** The triggers stay to the end, so that no entry outlives an erasure. */
function* dropBatch(name: string): Work<boolean> {
  if (!(yield* firstRow("SELECT 1 FROM _order_index WHERE name = ? AND state = 'dropping'", [name])))
    return true;
  // In the order of the index, whose pages are then emptied one by one.
  const batch = `SELECT _row FROM ${name} INDEXED BY ${name}__keys LIMIT ${BATCH_ROWS}`;
  const isLarge = yield* hasRows(name, CATCH_UP_ROWS);
  yield { sql: `DELETE FROM ${name} WHERE _row IN (${batch})`, parameters: [], large: isLarge };
  if (yield* firstRow(`SELECT 1 FROM ${name} LIMIT 1`)) return true;
  yield* executeAll(dropAtOnce(name));
  yield* execute("DELETE FROM _order_index WHERE name = ?", [name]);
  return true;
}

function dropAtOnce(name: string): string[] {
  return [
    ...EVENTS.map((event) => `DROP TRIGGER IF EXISTS ${name}__${event}`),
    `DROP TABLE IF EXISTS ${name}`,
    `DELETE FROM _order_queue WHERE name = '${name}'`,
  ];
}

function* catchUp(): Work<boolean> {
  let isDone = true;
  for (const [name = null, fill] of yield* rows(BEHIND, [KEY_VERSION])) {
    const queued = (yield* rows(QUEUED, [name])).map(([row]) => row ?? null);
    const last = queued.at(-1) ?? null;
    if (queued.length === 1) yield* execute(`${fill} _row = ?`, [last]);
    else yield* execute(`${fill} _row IN (${QUEUED})`, [name]);
    yield* execute("DELETE FROM _order_queue WHERE name = ? AND row_number <= ?", [name, last]);
    // One full batch is enough for one transaction.
    isDone = queued.length < CATCH_UP_ROWS;
    if (!isDone) break;
  }
  return isDone;
}

export const ORDER_INDEXES: OrderIndexDialect = {
  version: KEY_VERSION,
  isTable: true,
  prepare,
  definition,
  build: (database, name) => database.write(() => fillBatch(name)),
  drop: (database, name) => database.write(() => dropBatch(name)),
  catchUp,
  async followServer() {},
  stopBuilding: [],
  dropAtOnce,
};

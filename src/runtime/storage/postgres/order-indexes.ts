import { type Database, execute, firstRow, rows, type Work } from "../database.ts";
import type { Order } from "../orders/order.ts";
import type { OrderIndexDialect } from "../orders/registry.ts";
import { quoted } from "../sql/fragment.ts";
import { indexDefinitions } from "./schema.ts";

const SCHEMA = "to_regnamespace(quote_ident(current_schema()))";

/** An advisory lock of two numbers, which one builder in a schema holds. The first is arbitrary. */
const LOCK_CLASS = 909_090;
const LOCK_ID = `CAST(CAST(${SCHEMA} AS oid) AS integer)`;

const OUTDATED_COLLATIONS = `SELECT CAST(collname AS text) FROM pg_collation
  WHERE collnamespace = ${SCHEMA} AND starts_with(collname, 'nf_') AND collversion <> pg_collation_actual_version(oid)`;

const INDEXES_IN_COLLATION = `SELECT CAST(CAST(indexrelid AS regclass) AS text), indisvalid FROM pg_index, pg_collation
  WHERE collnamespace = ${SCHEMA} AND collname = ? AND pg_collation.oid = ANY (indcollation)`;

function definition({ name, table, pinned, keys, subset }: Order): string {
  const [columns] = indexDefinitions([...pinned, ...keys]);
  return `CREATE INDEX CONCURRENTLY ${name} ON ${quoted(table)} ${columns}${subset && ` WHERE ${subset}`}`;
}

/** False, with nothing done, if another node or a migration has the lock. */
async function alone(database: Database, work: Work<void>): Promise<boolean> {
  function* locked(): Work<boolean> {
    if (!(yield* firstRow(`SELECT 1 WHERE pg_try_advisory_lock(${LOCK_CLASS}, ${LOCK_ID})`))) return false;
    yield* work;
    yield* execute("SELECT pg_advisory_unlock_all()");
    return true;
  }
  return (await database.withoutTransaction?.(locked())) ?? false;
}

function* build(name: string): Work<void> {
  const select = "SELECT definition FROM _order_index WHERE name = ? AND state = 'building'";
  const [create] = (yield* firstRow(select, [name])) ?? [];
  if (create === undefined) return;
  // A build that was cut short leaves an invalid index. One whose node was killed may have been finished by the server.
  if (!(yield* firstRow("SELECT 1 FROM pg_index WHERE indexrelid = to_regclass(?) AND indisvalid", [name]))) {
    yield* execute(`DROP INDEX CONCURRENTLY IF EXISTS ${name}`);
    yield* execute(create as string);
  }
  yield* execute("UPDATE _order_index SET state = 'ready' WHERE name = ? AND state = 'building'", [name]);
}

function* drop(name: string): Work<void> {
  if (!(yield* firstRow("SELECT 1 FROM _order_index WHERE name = ? AND state = 'dropping'", [name]))) return;
  yield* execute(`DROP INDEX CONCURRENTLY IF EXISTS ${name}`);
  yield* execute("DELETE FROM _order_index WHERE name = ?", [name]);
}

/** A new ICU on the server may order some texts otherwise than its indexes have them. */
function* reindex(): Work<void> {
  for (const [collation = null] of yield* rows(OUTDATED_COLLATIONS)) {
    for (const [index, isValid] of yield* rows(INDEXES_IN_COLLATION, [collation]))
      yield* execute(`${Number(isValid) ? "REINDEX" : "DROP"} INDEX CONCURRENTLY ${index}`);
    yield* execute(`ALTER COLLATION ${collation} REFRESH VERSION`);
  }
}

export const ORDER_INDEXES: OrderIndexDialect = {
  version: "1",
  isTable: false,
  prepare: () => [],
  definition,
  build: (database, name) => alone(database, build(name)),
  drop: (database, name) => alone(database, drop(name)),
  catchUp: null,
  async followServer(database) {
    const outdated = await database.query({ sql: OUTDATED_COLLATIONS, parameters: [] });
    if (outdated.length > 0) await alone(database, reindex());
  },
  // A concurrent build waits for every older transaction, so one that waited for it would deadlock.
  stopBuilding: [
    `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE locktype = 'advisory' AND classid = ${LOCK_CLASS} AND objid = ${SCHEMA} AND objsubid = 2 AND granted
      AND datname = current_database() AND pid <> pg_backend_pid() AND pg_has_role(usesysid, 'USAGE')`,
    `SELECT pg_advisory_xact_lock(${LOCK_CLASS}, ${LOCK_ID})`,
  ],
  dropAtOnce: (name) => [`DROP INDEX IF EXISTS ${name}`],
};

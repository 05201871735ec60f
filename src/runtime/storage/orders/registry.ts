import { type Database, execute, executeAll, firstRow, rows, type Work } from "../database.ts";
import type { Dialect } from "../dialect.ts";
import { quoted } from "../sql/fragment.ts";
import type { Order } from "./order.ts";

// The table `_order_index` is all that nodes share of these indexes, so any node can go on with what another began.

/** What differs between databases in keeping an index for an order. */
export interface OrderIndexDialect {
  /** Only a node of the same version can add to an index. */
  readonly version: string;
  /** Whether an index is a table of its own, which a query must name. */
  readonly isTable: boolean;
  /** Statements that take no time, whatever the table's size. */
  prepare(order: Order): string[];
  /** What `build` runs. */
  definition(order: Order): string;
  /** Each of these two does a piece that holds up no read or write for long. False if another node is at work. */
  build(database: Database, name: string): Promise<boolean>;
  drop(database: Database, name: string): Promise<boolean>;
  /** Takes in a bounded number of the rows that writes have changed. False if more are waiting. */
  readonly catchUp: (() => Work<boolean>) | null;
  /** Mends the indexes that hold text in order, if the server has come to order it otherwise. */
  followServer(database: Database): Promise<void>;
  /** Statements that stop any build until the transaction ends. Whatever alters a table or its triggers runs them first. */
  readonly stopBuilding: readonly string[];
  dropAtOnce(name: string): string[];
}

export interface StoredOrder {
  readonly name: string;
  readonly table: string;
  readonly version: string;
  readonly state: "building" | "ready" | "dropping";
  readonly usedAt: string;
}

export function* storedOrders(): Work<StoredOrder[]> {
  const found = yield* rows(
    "SELECT name, table_name, version, state, used_at FROM _order_index ORDER BY used_at, name",
  );
  return found.map(
    ([name, table, version, state, usedAt]) => ({ name, table, version, state, usedAt }) as StoredOrder,
  );
}

export function* registerOrder({ orderIndexes }: Dialect, order: Order, now: string): Work<void> {
  const added = yield* firstRow(
    "INSERT INTO _order_index VALUES (?, ?, ?, ?, 'building', 0, ?) ON CONFLICT DO NOTHING RETURNING name",
    [order.name, order.table, orderIndexes.version, orderIndexes.definition(order), now],
  );
  if (added) yield* executeAll(orderIndexes.prepare(order));
}

export function noteUse(name: string, now: string): Work<void> {
  return execute("UPDATE _order_index SET used_at = ? WHERE name = ?", [now, name]);
}

export function retireOrder(name: string): Work<void> {
  return execute("UPDATE _order_index SET state = 'dropping' WHERE name = ?", [name]);
}

export function* hasRows(table: string, least: number): Work<boolean> {
  return (
    least === 0 || (yield* rows(`SELECT 1 FROM ${quoted(table)} LIMIT 1 OFFSET ${least - 1}`)).length > 0
  );
}

/** For a migration or an upgrade, before it alters these tables. Use brings the indexes back. */
export function* dropOrders(dialect: Dialect, isAffected: (table: string) => boolean): Work<void> {
  if (!(yield* rows(dialect.listTables)).some(([name]) => name === "_order_index")) return;
  yield* executeAll(dialect.orderIndexes.stopBuilding);
  for (const { name, table } of yield* storedOrders()) {
    if (!isAffected(table)) continue;
    yield* executeAll(dialect.orderIndexes.dropAtOnce(name));
    yield* execute("DELETE FROM _order_index WHERE name = ?", [name]);
  }
}

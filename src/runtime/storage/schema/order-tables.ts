/** The indexes that are made in the background for the orders that people use: see ../orders. */
export const ORDER_TABLES: readonly string[] = [
  // `state` is `building`, `ready` or `dropping`. `definition` is the SQL that fills the index, and `filled` how far it has come.
  `CREATE TABLE _order_index (
    name TEXT PRIMARY KEY, table_name TEXT NOT NULL, version TEXT NOT NULL, definition TEXT NOT NULL,
    state TEXT NOT NULL, filled BIGINT NOT NULL, used_at TEXT NOT NULL)`,
  // On SQLite, the rows that an index has yet to take in.
  "CREATE TABLE _order_queue (name TEXT NOT NULL, row_number BIGINT NOT NULL, PRIMARY KEY (name, row_number))",
];

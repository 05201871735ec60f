import type { Dialect } from "../dialect.ts";
import { ACCOUNT_TABLES } from "./account-tables.ts";
import { COLLABORATION_TABLES } from "./collaboration-tables.ts";
import { DOCUMENT_TABLES } from "./document-tables.ts";
import { ERASURE_TABLES } from "./erasure-tables.ts";
import { JOB_TABLES } from "./job-tables.ts";
import { LINK_TABLES } from "./link-tables.ts";
import { MAIL_TABLES } from "./mail-tables.ts";
import { ORDER_TABLES } from "./order-tables.ts";
import { RECORD_TABLES } from "./record-tables.ts";

// Ninefold's own tables, as a new database gets them. Every change to one needs a step in
// ../upgrades/steps.ts that does the same to a stored database; test/formats compares the two.

export const METADATA_TABLE = "CREATE TABLE _ninefold (key TEXT PRIMARY KEY, value TEXT NOT NULL)";

/** They are made after the `user` table. Each comes after those that it refers to. */
export const SYSTEM_TABLES: readonly string[] = [
  ...RECORD_TABLES,
  ...ACCOUNT_TABLES,
  ...JOB_TABLES,
  ...MAIL_TABLES,
  ...COLLABORATION_TABLES,
  ...ERASURE_TABLES,
  ...DOCUMENT_TABLES,
  ...LINK_TABLES,
  ...ORDER_TABLES,
];

/** A backup holds every table but these, each given with the reason why a restore can do without it. */
export const NOT_BACKED_UP: Readonly<Record<string, string>> = {
  _ninefold: "The backup's head has the format, the specification and the shape. The rest is worked out.",
  _order_index: "Use makes the indexes again.",
  _order_queue: "It belongs to those indexes.",
};

/**
 * Translates statements that are written with SQLite's types: `TEXT`, `BLOB`, and `INTEGER PRIMARY KEY`
 * for a key that counts up. `INTEGER` has 32 bits on PostgreSQL, and `BIGINT` 64.
 */
export function inDialect(dialect: Dialect, statements: readonly string[]): string[] {
  // An index serves a comparison with an entity's column only if the two have one collation.
  const text = dialect.columnType({ kind: "text" });
  return statements.map((each) =>
    each
      .replaceAll(/\bTEXT\b/g, text)
      .replaceAll(/\bBLOB\b/g, dialect.bytesType)
      .replaceAll(/\bINTEGER PRIMARY KEY\b/g, dialect.countedKey),
  );
}

export function tableNamesIn(statements: readonly string[]): string[] {
  return statements.flatMap((each) => /^\s*CREATE TABLE (\w+)/.exec(each)?.[1] ?? []);
}

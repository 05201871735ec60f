import { memoized } from "../../../common/values/cache.ts";
import { caselessKey } from "../../../common/values/text.ts";
import type { Entity, Field, UniqueKey } from "../../../language/model/model.ts";
import { isCaseless } from "../../../language/model/unique.ts";
import type { SqlValue } from "../database.ts";
import { columnSql, tableOf, tableSql } from "./tables.ts";

// Neither database can fold case in an index without a function of ours, which other SQLite tools lack. So a field
// whose Unique ignores case has a second column, with its `caselessKey`. Like an index, it is left out of backups,
// and a migration makes it anew.

const PREFIX = "_unique__";

export function keyColumn(field: string): string {
  return PREFIX + field;
}

export function isKeyColumn(column: string): boolean {
  return column.startsWith(PREFIX);
}

/** The fields that have a key column. */
export const keyedFields: (entity: Entity) => readonly Field[] = memoized((entity: Entity) =>
  tableOf(entity).columns.filter(({ name }) => isCaseless(entity, name)),
);

export function keyOf(stored: SqlValue | undefined): string | null {
  return typeof stored === "string" ? caselessKey(stored) : null;
}

/** The columns that a Unique compares. */
export function comparedColumns({ fields, caseless }: UniqueKey): string[] {
  return fields.map((name) => (caseless.includes(name) ? keyColumn(name) : name));
}

/** Adds to the columns that a statement sets, and to their values, the keys of those that have one. */
export function addKeys(entity: Entity, columns: string[], values: SqlValue[]): void {
  for (const { name } of keyedFields(entity)) {
    const index = columns.indexOf(name);
    if (index < 0) continue;
    columns.push(keyColumn(name));
    values.push(keyOf(values[index]));
  }
}

/**
 * Selects the ids of up to two records that clash with these values. It takes the values as `comparedColumns` hold them,
 * and then as they are, which also finds a row that another tool has stored without its key.
 */
export function clashingSql(entity: string, key: UniqueKey): string {
  const select = (columns: readonly string[]): string =>
    `SELECT id FROM ${tableSql(entity)} WHERE ${columns.map((each) => `${columnSql("", each)} = ?`).join(" AND ")}`;
  return `${select(comparedColumns(key))} UNION ${select(key.fields)} LIMIT 2`;
}

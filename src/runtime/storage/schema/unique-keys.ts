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
 * Selects the ids of the records that hold one of `count` values of a key: all, or one more than there could be without a clash.
 * Each value is given as `comparedColumns` hold it and, if the key ignores case, then as it is. That also finds a row which another tool has stored without its key.
 */
export function holdersSql(entity: string, key: UniqueKey, count = 1): string {
  const select = (columns: readonly string[]): string =>
    `SELECT id FROM ${tableSql(entity)} WHERE ${columns.map((each) => `${columnSql("", each)} = ?`).join(" AND ")}`;
  const selects = [select(key.fields)];
  if (key.caseless.length > 0) selects.unshift(select(comparedColumns(key)));
  return `${Array(count).fill(selects).flat().join(" UNION ALL ")} LIMIT ${count * selects.length + 1}`;
}

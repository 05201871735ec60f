import { memoized, RecentCache } from "../../../common/values/cache.ts";
import type { Entity } from "../../../language/model/model.ts";
import { columnList, columnSql, linkTableSql, tableOf, tableSql } from "../schema/tables.ts";
import { keyColumn, keyedFields } from "../schema/unique-keys.ts";

/** The statements that load and store one record, whoever asks. */
export interface RowStatements {
  readonly select: string;
  /** Takes every column, then the keys of `keyedFields`, then a part's position. */
  readonly insert: string;
  readonly delete: string;
  /** For a part: takes the parent's id. */
  readonly selectParts: string;
}

export const rowStatements: (entity: Entity) => RowStatements = memoized((entity: Entity) => {
  const table = tableOf(entity);
  const name = tableSql(entity.name);
  const columns = columnList(table);
  const keys = keyedFields(entity).map((field) => columnSql("", keyColumn(field.name)));
  const inserted = [columns, ...keys].join(", ");
  const places = [...table.columns, ...keys].map(() => "?").join(", ");
  return {
    select: `SELECT ${columns} FROM ${name} WHERE id = ?`,
    insert: entity.parent
      ? `INSERT INTO ${name} (${inserted}, _position) VALUES (${places}, ?)`
      : `INSERT INTO ${name} (${inserted}) VALUES (${places})`,
    delete: `DELETE FROM ${name} WHERE id = ?`,
    selectParts: `SELECT ${columns} FROM ${name} WHERE ${columnSql("", entity.parent?.field ?? "id")} = ? ORDER BY _position`,
  };
});

/** Takes that many ids, and selects each row's columns and then its id. */
export function selectManySql(entity: Entity, count: number): string {
  const places = Array(count).fill("?").join(", ");
  return `SELECT ${columnList(tableOf(entity))}, id FROM ${tableSql(entity.name)} WHERE id IN (${places})`;
}

const updates = new RecentCache<string>(1000);

/** Takes the columns' values, then the id. */
export function updateSql(entity: string, columns: readonly string[]): string {
  return updates.get(`${entity} ${columns.join()}`, () => {
    const set = columns.map((column) => `${columnSql("", column)} = ?`);
    return `UPDATE ${tableSql(entity)} SET ${set.join(", ")} WHERE id = ?`;
  });
}

export interface LinkStatements {
  readonly select: string;
  readonly clear: string;
  readonly insert: string;
}

export function linkStatements(entity: string, field: string): LinkStatements {
  const table = linkTableSql(entity, field);
  return {
    select: `SELECT target FROM ${table} WHERE owner = ? ORDER BY position`,
    clear: `DELETE FROM ${table} WHERE owner = ?`,
    insert: `INSERT INTO ${table} (owner, target, position) VALUES (?, ?, ?)`,
  };
}

/** Selects the ids of up to two records that have the given values in these columns. */
export function matchingSql(entity: string, columns: readonly string[]): string {
  const conditions = columns.map((column) => `${columnSql("", column)} = ?`).join(" AND ");
  return `SELECT id FROM ${tableSql(entity)} WHERE ${conditions} LIMIT 2`;
}

export function linkedToSql(entity: string, field: string): string {
  return `SELECT owner FROM ${linkTableSql(entity, field)} WHERE target = ? LIMIT 1`;
}

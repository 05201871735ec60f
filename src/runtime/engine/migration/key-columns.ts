import { execute, rows, type Work } from "../../storage/database.ts";
import { updateSql } from "../../storage/queries/rows.ts";
import { columnName, columnSql, tableName, tableSql } from "../../storage/schema/tables.ts";
import { isKeyColumn, keyColumn, keyedFields, keyOf } from "../../storage/schema/unique-keys.ts";
import { quoted } from "../../storage/sql/fragment.ts";
import type { Migration } from "./findings.ts";
import { type EntityPair, isRenamed } from "./pairing.ts";
import { eachBatch } from "./sampling.ts";

/** Gives a table the key columns that its Uniques take, and no others. Its fields have their columns and names by now. */
export function* fitKeyColumns(migration: Migration, { entity, fields }: EntityPair): Work<void> {
  const { dialect } = migration.runtime;
  const table = tableSql(entity.name);
  const listed = (yield* rows(dialect.listColumns, [tableName(entity.name)])) as [string][];
  const spare = new Set(listed.map(([name]) => name).filter(isKeyColumn));
  const missing = keyedFields(entity).filter((field) => {
    const isKept = fields.some(
      (each) => each.field === field && each.before && !each.converted && !isRenamed(each),
    );
    return !(isKept && spare.delete(columnName(keyColumn(field.name))));
  });
  for (const column of spare) yield* execute(`ALTER TABLE ${table} DROP COLUMN ${quoted(column)}`);
  for (const field of missing) {
    const [column, key] = [columnSql("", field.name), keyColumn(field.name)];
    yield* execute(
      `ALTER TABLE ${table} ADD COLUMN ${columnSql("", key)} ${dialect.columnType({ kind: "text" })}`,
    );
    const update = updateSql(entity.name, [key]);
    yield* eachBatch(entity.name, `id, ${column}`, `${column} IS NOT NULL`, function* (batch) {
      for (const [id, text] of batch) yield* execute(update, [keyOf(text), id as string]);
    });
    migration.newlyKeyed.add(field);
  }
}

import { checkpoint, rows, type Work } from "../database.ts";
import type { Shadow } from "../dialect.ts";
import { quoted } from "../sql/fragment.ts";

const COUNTED_KEY = /INTEGER PRIMARY KEY( AUTOINCREMENT)?/;

const DEFINITIONS = `SELECT name, sql FROM main.sqlite_schema
  WHERE tbl_name = ? AND type IN ('table', 'index') AND sql IS NOT NULL ORDER BY type DESC`;

export function* mayShadow(): Work<boolean> {
  yield* checkpoint();
  return true;
}

export function* shadowOf(table: string): Work<Shadow> {
  const [own, ...indexes] = (yield* rows(DEFINITIONS, [table])) as [string, string][];
  if (!own) throw new Error(`There is no table ${table} to shadow`);
  const columns = yield* rows("SELECT name, pk FROM pragma_table_info(?, 'main') ORDER BY cid", [table]);
  const real = `main.${quoted(table)}`;
  const create = own[1].replace("CREATE TABLE", "CREATE TEMP TABLE");
  // New rows are numbered after the real ones, which may be copied in later.
  const counting = [
    create.replace(COUNTED_KEY, "INTEGER PRIMARY KEY AUTOINCREMENT"),
    `INSERT INTO temp.sqlite_sequence SELECT '${table}', coalesce(max(rowid), 0) FROM ${real}`,
  ];
  return {
    real,
    temporary: `temp.${quoted(table)}`,
    columns: columns.map(([name]) => quoted(name as string)),
    key: columns.flatMap(([name, place]) => (place ? quoted(name as string) : [])),
    create: COUNTED_KEY.test(create) ? counting : [create],
    indexes: indexes.map(([name, sql]) => ({
      create: sql.replace("INDEX ", "INDEX temp."),
      drop: `DROP INDEX temp.${quoted(name)}`,
    })),
    afterCopy: [],
  };
}

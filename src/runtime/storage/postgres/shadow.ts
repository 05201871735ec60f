import { firstRow, rows, type Work } from "../database.ts";
import type { Shadow } from "../dialect.ts";
import { SEARCH_PREFIX } from "../shadow-tables.ts";
import { quoted } from "../sql/fragment.ts";

const REAL_NAME = "SELECT quote_ident(current_schema()) || '.' || quote_ident(?)";

const COLUMNS = `SELECT quote_ident(attname), attnum = ANY (indkey), attidentity <> '', CAST(attname AS text)
  FROM pg_attribute LEFT JOIN pg_index ON indrelid = attrelid AND indisprimary
  WHERE attrelid = to_regclass(?) AND attnum > 0 AND NOT attisdropped AND attgenerated = '' ORDER BY attnum`;

/** An index that has been dropped since the snapshot is still listed, but has no definition. */
const INDEXES = `SELECT quote_ident(relname), pg_get_indexdef(indexrelid) FROM pg_index JOIN pg_class ON pg_class.oid = indexrelid
  WHERE indrelid = to_regclass(?) AND indisvalid AND pg_get_indexdef(indexrelid) IS NOT NULL
    AND NOT starts_with(relname, '${SEARCH_PREFIX}')`;

/** A search path that names pg_temp may put it after the real tables. */
const MAY_SHADOW = `SELECT has_database_privilege(current_database(), 'TEMP')
  AND strpos(lower(current_setting('search_path')), 'pg_temp') = 0`;

export function* mayShadow(): Work<boolean> {
  return (yield* firstRow(MAY_SHADOW))?.[0] === 1n;
}

export function* shadowOf(table: string): Work<Shadow> {
  const real = (yield* firstRow(REAL_NAME, [table]))?.[0] as string;
  const temporary = `pg_temp.${quoted(table)}`;
  const columns = yield* rows(COLUMNS, [real]);
  const indexes = (yield* rows(INDEXES, [real])) as [string, string][];
  const counted = columns.filter(([, , isCounted]) => isCounted);
  return {
    real,
    temporary,
    columns: columns.map(([name]) => name as string),
    key: columns.flatMap(([name, isKey]) => (isKey ? (name as string) : [])),
    create: [
      `CREATE TEMP TABLE ${quoted(table)} (LIKE ${real} INCLUDING DEFAULTS INCLUDING GENERATED INCLUDING IDENTITY)`,
      // New rows are numbered after the real ones, which may be copied in later.
      ...counted.map(
        ([column, , , name]) =>
          `SELECT setval(pg_get_serial_sequence('${temporary}', '${name}'), max(${column})) FROM ${real}`,
      ),
      // A statement that is prepared already would go on with the real table.
      "DISCARD PLANS",
    ],
    indexes: indexes.map(([name, definition]) => ({
      create: definition.replace(` ON ${real} `, () => ` ON ${temporary} `),
      drop: `DROP INDEX pg_temp.${name}`,
    })),
    afterCopy: [`ANALYZE ${temporary}`],
  };
}

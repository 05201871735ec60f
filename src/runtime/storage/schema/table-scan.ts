import { execute, type Row, rows, type SqlValue, type Work } from "../database.ts";
import type { Dialect } from "../dialect.ts";
import { quoted } from "../sql/fragment.ts";
import { isKeyColumn } from "./unique-keys.ts";

/** How many rows are in memory at once. */
const BATCH = 500;

/** Keyset pagination through a whole table. */
export interface TableScan {
  readonly columns: readonly string[];
  readonly key: readonly string[];
  /** The next rows in the order of the key; none at the end. */
  next(): Work<readonly Row[]>;
}

/** It reads the key's columns whether or not `only` names them. */
export function* scanTable(
  dialect: Dialect,
  table: string,
  { only, batchSize = BATCH }: { readonly only?: readonly string[]; readonly batchSize?: number } = {},
): Work<TableScan> {
  const described = (yield* rows(dialect.listColumns, [table])) as [string, bigint][];
  const primaryKey = described.flatMap(([name, isKey]) => (isKey ? name : []));
  if (primaryKey.length === 0) throw new Error(`The table ${table} is missing, or has no primary key`);
  // SQLite numbers an entity's rows for its search index. The numbers mean nothing outside that file.
  const key = primaryKey.includes("_row") ? ["id"] : primaryKey;
  const columns = only
    ? [...new Set([...key, ...only])]
    : described.map(([name]) => name).filter((name) => name !== "_row" && !isKeyColumn(name));
  const keySql = key.map(quoted).join(", ");
  const select = (condition: string): string =>
    `SELECT ${columns.map(quoted).join(", ")} FROM ${quoted(table)} WHERE ${condition} ORDER BY ${keySql} LIMIT ${batchSize}`;
  let last: Row | undefined;

  function* next(): Work<readonly Row[]> {
    const after = last && key.map((column) => last?.[columns.indexOf(column)] ?? null);
    const batch = yield* rows(select(after ? `(${keySql}) > (${key.map(() => "?")})` : "TRUE"), after);
    last = batch.at(-1) ?? last;
    return batch;
  }
  return { columns, key, next };
}

export type NamedRow = Readonly<Record<string, SqlValue>>;

/**
 * Shows `change` these columns of every row, and stores the values that it gives back, which must leave
 * the key alone. Null leaves the row as it is. Gives the number of rows that were changed.
 */
export function* rewriteRows(
  dialect: Dialect,
  table: string,
  columns: readonly string[],
  change: (row: NamedRow) => NamedRow | null,
): Work<number> {
  const scan = yield* scanTable(dialect, table, { only: columns });
  const equal = (names: readonly string[]): string[] => names.map((name) => `${quoted(name)} = ?`);
  let count = 0;
  for (let batch = yield* scan.next(); batch.length > 0; batch = yield* scan.next()) {
    for (const values of batch) {
      const row = Object.fromEntries(scan.columns.map((name, index) => [name, values[index] ?? null]));
      const changed = change(row);
      if (!changed) continue;
      yield* execute(
        `UPDATE ${quoted(table)} SET ${equal(Object.keys(changed))} WHERE ${equal(scan.key).join(" AND ")}`,
        [...Object.values(changed), ...scan.key.map((name) => row[name] ?? null)],
      );
      count++;
    }
  }
  return count;
}

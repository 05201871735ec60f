import type { Model } from "../../../language/model/model.ts";
import type { Database, Work } from "../database.ts";
import type { Dialect } from "../dialect.ts";
import { type Table, tableOf } from "../schema/tables.ts";

function* isBehind({ search }: Dialect, table: Table): Work<boolean> {
  return table.searched.length > 0 && (yield* search.isBehind(table));
}

export function* catchUpIfBehind(dialect: Dialect, table: Table): Work<void> {
  if (yield* isBehind(dialect, table)) yield* dialect.search.catchUp(table);
}

/** Indexes the rows that were added past the engine, such as by SQL. Most starts find none, and write nothing. */
export async function catchUpSearchIndexes(model: Model, database: Database): Promise<void> {
  const { dialect } = database;
  const behind = await database.read(function* (): Work<Table[]> {
    const tables: Table[] = [];
    for (const table of [...model.entities.values()].map(tableOf))
      if (yield* isBehind(dialect, table)) tables.push(table);
    return tables;
  });
  for (const table of behind) await database.hold("write", (step) => step(catchUpIfBehind(dialect, table)));
}

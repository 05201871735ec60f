import type { Engine } from "../../src/runtime/engine/index.ts";
import { rows } from "../../src/runtime/storage/database.ts";

/** Every row of every table, but for the search index and the database's own. */
export function everythingStored({ engine: { database } }: { readonly engine: Engine }) {
  return database.read(function* () {
    const tables: Record<string, string[]> = {};
    for (const [name] of yield* rows(database.dialect.listTables)) {
      if (/^(_search_|_summary__|sqlite_)/.test(String(name))) continue;
      // A token's last use is stored by a timer, at a moment that no test chooses.
      const columns = name === "_api_token" ? "id, digest, user_id, name" : "*";
      tables[String(name)] = (yield* rows(`SELECT ${columns} FROM "${name}"`)).map(String).sort();
    }
    return tables;
  });
}

import type { World } from "../../../src/rules/scope.ts";
import type { SqlValue } from "../../../src/storage/database.ts";
import {
  columnList,
  columnSql,
  linkTableSql,
  tableOf,
  tableSql,
} from "../../../src/storage/schema/tables.ts";
import { Connection } from "../../../src/storage/sqlite/connection.ts";
import { SQLITE } from "../../../src/storage/sqlite/dialect.ts";
import type { RecordValue } from "../../../src/values/value.ts";
import { ENTITIES } from "./schema.ts";

/** A real SQLite database that holds the world's records. */
export function databaseOf(world: World) {
  const connection = new Connection(":memory:", { readonly: false });
  const insert = (into: string, parameters: SqlValue[]) =>
    connection.query({ sql: `INSERT INTO ${into} VALUES (${parameters.map(() => "?").join()})`, parameters });
  for (const entity of ENTITIES.values()) {
    const table = tableOf(entity);
    const columns = table.columns.map(
      ({ name, type }) => `${columnSql("", name)} ${SQLITE.columnType(type)}`,
    );
    connection.command(
      `CREATE TABLE ${tableSql(entity.name)} (${columns.join()}, _position INTEGER, UNIQUE (id)) STRICT`,
    );
    for (const { name } of table.links) {
      connection.command(
        `CREATE TABLE ${linkTableSql(entity.name, name)} (owner TEXT, target TEXT, position INTEGER) STRICT`,
      );
    }
    // Backwards, so that no answer is right only by the order of insertion.
    for (const [position, row] of [...world.all(entity.name).entries()].reverse()) {
      const cells = table.columns.map(({ name, ruleType }) =>
        SQLITE.encode(ruleType, world.field(row, name)),
      );
      insert(`${tableSql(entity.name)} (${columnList(table)}, _position)`, [...cells, BigInt(position)]);
      for (const { name } of table.links) {
        for (const [index, target] of [...(world.field(row, name) as RecordValue[]).entries()].reverse()) {
          insert(linkTableSql(entity.name, name), [row.id, target.id, BigInt(index)]);
        }
      }
    }
  }
  return connection;
}

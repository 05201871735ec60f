import type { Entity, Field } from "../../spec/model.ts";
import type { Dialect } from "../dialect.ts";
import { columnSql, hasColumn, linkTableSql, nameSql, tableOf, tableSql } from "./tables.ts";

// A write may pass through any state on its way, so the engine checks references, Required and
// Unique once at its end. The foreign keys, checked at the commit, are a second line of defence.
function foreignKey(entity: string): string {
  return `REFERENCES ${tableSql(entity)} (id) DEFERRABLE INITIALLY DEFERRED`;
}

function constraintsOf(dialect: Dialect, { type }: Field): string {
  if (type.kind === "boolean") return " NOT NULL DEFAULT FALSE";
  if (type.kind === "any of" || type.kind === "files") return " NOT NULL DEFAULT '[]'";
  return "entity" in type && dialect.refersAhead ? ` ${foreignKey(type.entity)}` : "";
}

function columnDefinition(dialect: Dialect, field: Field): string {
  return `${columnSql("", field.name)} ${dialect.columnType(field.type)}${constraintsOf(dialect, field)}`;
}

export function createEntity(dialect: Dialect, entity: Entity): string {
  const table = tableOf(entity);
  const columns = [
    dialect.keyColumns(table.name),
    ...table.columns.filter((field) => field.name !== "id").map((field) => columnDefinition(dialect, field)),
    ...(entity.parent ? ["_position INTEGER NOT NULL"] : []),
  ];
  return `CREATE TABLE ${tableSql(entity.name)} (${columns.join(", ")})${dialect.tableOptions}`;
}

export function addColumn(dialect: Dialect, entity: Entity, field: Field): string {
  return `ALTER TABLE ${tableSql(entity.name)} ADD COLUMN ${columnDefinition(dialect, field)}`;
}

/** What a new field needs once every entity has its table. */
export function connectField(dialect: Dialect, entity: Entity, field: Field): string[] {
  const { name, type } = field;
  if (!("entity" in type)) return [];
  if (hasColumn(field)) {
    const key = `FOREIGN KEY (${columnSql("", name)}) ${foreignKey(type.entity)}`;
    return dialect.refersAhead ? [] : [`ALTER TABLE ${tableSql(entity.name)} ADD ${key}`];
  }
  const id = dialect.columnType({ kind: "text" });
  const columns = [
    `owner ${id} NOT NULL ${foreignKey(entity.name)}`,
    `target ${id} NOT NULL ${foreignKey(type.entity)}`,
    "position INTEGER NOT NULL",
    `CONSTRAINT ${nameSql(`_key__${entity.name}__${name}`)} PRIMARY KEY (owner, target)`,
  ];
  return [`CREATE TABLE ${linkTableSql(entity.name, name)} (${columns.join(", ")})${dialect.tableOptions}`];
}

import type { Entity, Field } from "../../spec/model.ts";
import type { Dialect } from "../dialect.ts";
import { quoted } from "../sql/fragment.ts";
import { hasColumn, linkTableSql, tableOf, tableSql } from "./tables.ts";

// A write may pass through any state on its way, so the engine checks references, Required and
// Unique once at its end. The foreign keys, checked at the commit, are a second line of defence.
function foreignKey(entity: string): string {
  return `REFERENCES ${tableSql(entity)} (id) DEFERRABLE INITIALLY DEFERRED`;
}

function constraintsOf({ name, type }: Field): string {
  if (name === "id") return " NOT NULL UNIQUE";
  if (type.kind === "boolean") return " NOT NULL DEFAULT FALSE";
  if (type.kind === "any of" || type.kind === "files") return " NOT NULL DEFAULT '[]'";
  return "entity" in type ? ` ${foreignKey(type.entity)}` : "";
}

function columnDefinition(dialect: Dialect, field: Field): string {
  return `${quoted(field.name)} ${dialect.columnType(field.type)}${constraintsOf(field)}`;
}

export function createEntity(dialect: Dialect, entity: Entity): string[] {
  const table = tableOf(entity);
  const columns = [
    // The full-text index needs a whole number that never changes.
    `_row ${dialect.countedKey}`,
    ...table.columns.map((field) => columnDefinition(dialect, field)),
    ...(entity.parent ? ["_position INTEGER NOT NULL"] : []),
  ];
  return [
    `CREATE TABLE ${tableSql(entity.name)} (${columns.join(", ")})${dialect.tableOptions}`,
    ...table.links.flatMap((field) => addField(dialect, entity, field)),
  ];
}

export function addField(dialect: Dialect, entity: Entity, field: Field): string[] {
  if (hasColumn(field)) {
    return [`ALTER TABLE ${tableSql(entity.name)} ADD COLUMN ${columnDefinition(dialect, field)}`];
  }
  if (field.type.kind !== "many") return [];
  const columns = [
    `owner TEXT NOT NULL ${foreignKey(entity.name)}`,
    `target TEXT NOT NULL ${foreignKey(field.type.entity)}`,
    "position INTEGER NOT NULL",
    "PRIMARY KEY (owner, target)",
  ];
  return [
    `CREATE TABLE ${linkTableSql(entity.name, field.name)} (${columns.join(", ")})${dialect.tableOptions}`,
  ];
}

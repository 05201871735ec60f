import type { Scope } from "../../rules/scope.ts";
import { columnSql, type Table } from "../schema/tables.ts";
import { quoted, type Sql, sql } from "../sql/fragment.ts";

// One FTS5 table an entity, with a column a field, so that a search can leave hidden fields out.
// Triggers keep it current. Its columns are numbered, because FTS5 reserves some names.

const TRIGGERS = ["insert", "update", "delete"] as const;

function indexName(tableName: string): string {
  return quoted(`_search__${tableName}__words`);
}

function triggerName(tableName: string, event: (typeof TRIGGERS)[number]): string {
  return quoted(`_search__${tableName}__${event}`);
}

export function createSearchIndex({ name, searched }: Table): string[] {
  if (searched.length === 0) return [];
  const index = indexName(name);
  const table = quoted(name);
  const numbered = searched.map((_, position) => `c${position}`).join(", ");
  const columns = searched.map((field) => columnSql("", field.name));
  const valuesOf = (row: string): string =>
    ["_row", ...columns].map((column) => `${row}.${column}`).join(", ");
  const add = `INSERT INTO ${index} (rowid, ${numbered}) VALUES (${valuesOf("new")});`;
  const remove = `INSERT INTO ${index} (${index}, rowid, ${numbered}) VALUES ('delete', ${valuesOf("old")});`;
  const options = "content = '', columnsize = 0, tokenize = 'unicode61 remove_diacritics 2'";
  return [
    `CREATE VIRTUAL TABLE ${index} USING fts5(${numbered}, ${options})`,
    `INSERT INTO ${index} (rowid, ${numbered}) SELECT ${valuesOf(table)} FROM ${table}`,
    `CREATE TRIGGER ${triggerName(name, "insert")} AFTER INSERT ON ${table} BEGIN ${add} END`,
    `CREATE TRIGGER ${triggerName(name, "update")} AFTER UPDATE OF ${columns.join(", ")} ON ${table} BEGIN ${remove} ${add} END`,
    `CREATE TRIGGER ${triggerName(name, "delete")} AFTER DELETE ON ${table} BEGIN ${remove} END`,
  ];
}

export function dropSearchIndex(tableName: string): string[] {
  return [
    ...TRIGGERS.map((event) => `DROP TRIGGER IF EXISTS ${triggerName(tableName, event)}`),
    `DROP TABLE IF EXISTS ${indexName(tableName)}`,
  ];
}

export function search(
  table: Table,
  row: string,
  fields: readonly string[],
  word: (scope: Scope) => string,
): Sql {
  const index = indexName(table.name);
  const columns = table.searched.flatMap((field, position) =>
    fields.includes(field.name) ? `c${position}` : [],
  );
  const query = (scope: Scope): string => `{${columns.join(" ")}} : "${word(scope).replaceAll('"', '""')}" *`;
  return sql`${row}._row IN (SELECT rowid FROM ${index} WHERE ${index} MATCH ${query})`;
}

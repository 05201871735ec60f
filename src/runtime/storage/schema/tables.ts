import { createHash } from "node:crypto";
import { definitionOf, hasLinkTable } from "../../../common/field-types/index.ts";
import { freezableOf } from "../../../language/model/frozen.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { indexedKind } from "../search/columns.ts";
import { quoted } from "../sql/fragment.ts";

/** How an entity is stored. A name never begins with `_` or holds `__`, so those are ours to use. */
export interface Table {
  readonly entity: Entity;
  readonly name: string;
  /**
   * `id` is first. A part's table also has `_position`. A formula with a `Frozen when` is followed by its flag.
   * Unless it is a stored formula, its own column is empty while it is not frozen.
   */
  readonly columns: readonly Field[];
  readonly columnIndex: ReadonlyMap<string, number>;
  /** The `many` fields, each in a table of `owner`, `target` and `position`. A formula has rows there while it is frozen. */
  readonly links: readonly Field[];
  /** The columns in the full-text index. */
  readonly searched: readonly Field[];
}

/** PostgreSQL cuts a longer name off. Names are made to suit every database, so that they are the same in all. */
const MAX_NAME_BYTES = 63;
const DIGEST_LENGTH = 10;

const RESERVED_TABLES = /^(sqlite|pg)_/;
const RESERVED_COLUMNS = new Set(["tableoid", "xmin", "cmin", "xmax", "cmax", "ctid"]);

const tables = new WeakMap<Entity, Table>();

export function tableOf(entity: Entity): Table {
  const known = tables.get(entity);
  if (known) return known;
  const fields = [...entity.fields.values()];
  const columns = fields.flatMap((field) => {
    const freezable = freezableOf(field);
    if (!freezable) return hasColumn(field) ? field : [];
    return hasLinkTable(field.type) ? freezable.flag : [field, freezable.flag];
  });
  const table: Table = {
    entity,
    name: tableName(entity.name),
    columns,
    columnIndex: new Map(columns.map((field, index) => [field.name, index])),
    links: fields.filter((field) => hasLinkTable(field.type) && (!field.formula || field.formula.frozenWhen)),
    searched: columns.filter((field) => indexedKind(field) !== null),
  };
  tables.set(entity, table);
  return table;
}

/** Whether its value can always be read from a column. */
export function hasColumn({ type, formula }: Field): boolean {
  if (formula) return formula.stored;
  return definitionOf(type).storage === "column";
}

function shortened(name: string): string {
  if (Buffer.byteLength(name) <= MAX_NAME_BYTES) return name;
  const ending = `__${createHash("sha256").update(name).digest("hex").slice(0, DIGEST_LENGTH)}`;
  const { read } = new TextEncoder().encodeInto(name, new Uint8Array(MAX_NAME_BYTES - ending.length));
  return name.slice(0, read) + ending;
}

/** A name of any length, as SQL. */
export function nameSql(name: string): string {
  return quoted(shortened(name));
}

export function tableName(entity: string): string {
  return shortened(RESERVED_TABLES.test(entity) ? `__${entity}` : entity);
}

export function tableSql(entity: string): string {
  return quoted(tableName(entity));
}

export function linkTableName(entity: string, field: string): string {
  return shortened(`${tableName(entity)}__${field}`);
}

export function linkTableSql(entity: string, field: string): string {
  return quoted(linkTableName(entity, field));
}

/** The name of a table's primary key, where a database gives it one. */
export function keySql(tableName: string): string {
  return nameSql(`_key__${tableName}`);
}

export function linkKeySql(entity: string, field: string): string {
  return keySql(`${entity}__${field}`);
}

export function columnName(field: string): string {
  return shortened(RESERVED_COLUMNS.has(field) ? `__${field}` : field);
}

/** An empty alias gives the bare name, as an index needs it. */
export function columnSql(alias: string, field: string): string {
  const name = quoted(columnName(field));
  return alias === "" ? name : `${alias}.${name}`;
}

export function columnList(table: Table, alias = ""): string {
  return table.columns.map((field) => columnSql(alias, field.name)).join(", ");
}

import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { fieldRule, thisRecord } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { mapChildren } from "../../../language/rules/walk.ts";
import type { Dialect, Trigger } from "../dialect.ts";
import { dimensionTerm } from "../queries/aggregation.ts";
import { columnSql, tableSql } from "../schema/tables.ts";
import { conditionSql } from "../sql/conditions.ts";
import { joined, type Sql, sql } from "../sql/fragment.ts";
import { binding, type Frame, rowTerm } from "../sql/frame.ts";
import { type Column, columnOf, type Link } from "./columns.ts";
import type { Summaries, Summary } from "./design.ts";

// Triggers append to a table of changes: a record's columns as they were with the sign -1, and as they are with 1.
// They only copy, so they need none of our functions, and writers never wait for one another on a summary's row.

type LinkedValue = (link: Link, field: Field) => string | null;

export function createChanges(dialect: Dialect, { name, columns, indexed }: Summaries): string[] {
  const definitions = columns.map(({ field }, index) => `c${index} ${dialect.columnType(field.type)}`);
  const indexes = indexed.flatMap((position) =>
    dialect.indexDefinitions([{ sql: `c${position}`, bytes: 0 }]),
  );
  return [
    `CREATE TABLE ${name} (${["sign INTEGER NOT NULL", ...definitions].join(", ")})${dialect.tableOptions}`,
    ...indexes.map((definition, index) => `CREATE INDEX ${name}_index${index} ON ${name} ${definition}`),
  ];
}

/** The values of a change. What `linked` does not give is looked up. */
function valuesOf(
  { columns }: Summaries,
  sign: 1 | -1,
  row: string,
  linked: LinkedValue = () => null,
): string[] {
  const columnValue = ({ via, field }: Column): string => {
    if (!via) return columnSql(row, field.name);
    const found = `${tableSql(via.target.name)} linked WHERE linked.id = ${columnSql(row, via.field.name)}`;
    return linked(via, field) ?? `(SELECT ${columnSql("linked", field.name)} FROM ${found})`;
  };
  return [String(sign), ...columns.map(columnValue)];
}

/** Every stored record as a change, to select from. */
export function everyRecord(summaries: Summaries): string {
  const values = valuesOf(summaries, 1, "own").map(
    (value, at) => `${value} AS ${at ? `c${at - 1}` : "sign"}`,
  );
  return `(SELECT ${values.join(", ")} FROM ${tableSql(summaries.entity.name)} own)`;
}

export function linksIn({ columns }: Summaries): Link[] {
  return [...new Set(columns.flatMap(({ via }) => via ?? []))];
}

export function triggersOf(summaries: Summaries): Trigger[] {
  const { name, entity, columns } = summaries;
  const onUpdate = (table: string, fields: readonly Field[], body: readonly string[]): Trigger[] => {
    const watched = [...new Set(fields.map((field) => columnSql("", field.name)))];
    return watched.length > 0 ? [{ table, event: "UPDATE", watched, body }] : [];
  };
  const append = (sign: 1 | -1, row: string): string =>
    `INSERT INTO ${name} VALUES (${valuesOf(summaries, sign, row).join(", ")})`;
  const own = tableSql(entity.name);
  const read = columns.map(({ via, field }) => via?.field ?? field);

  const ofLinks = linksIn(summaries).flatMap((link): Trigger[] => {
    // Within a write a record may be stored before the one that it refers to, and outlive it. It then counts under nulls.
    const move = (sign: 1 | -1, row: string, exists: boolean): string => {
      const values = valuesOf(summaries, sign, "own", (via, field) => {
        if (via !== link) return null;
        return exists ? columnSql(row, field.name) : "NULL";
      });
      return `INSERT INTO ${name} SELECT ${values.join(", ")} FROM ${own} own WHERE ${columnSql("own", link.field.name)} = ${row}.id`;
    };
    const table = tableSql(link.target.name);
    const copied = columns.flatMap(({ via, field }) => (via === link ? field : []));
    return [
      { table, event: "INSERT", watched: [], body: [move(-1, "new", false), move(1, "new", true)] },
      { table, event: "DELETE", watched: [], body: [move(-1, "old", true), move(1, "old", false)] },
      ...onUpdate(table, copied, [move(-1, "old", true), move(1, "new", true)]),
    ];
  });
  return [
    { table: own, event: "INSERT", watched: [], body: [append(1, "new")] },
    { table: own, event: "DELETE", watched: [], body: [append(-1, "old")] },
    ...onUpdate(own, read, [append(-1, "old"), append(1, "new")]),
    ...ofLinks,
    // A linked table can be truncated only together with this one.
    {
      table: own,
      event: "TRUNCATE",
      watched: [],
      body: [`INSERT INTO ${name} SELECT ${valuesOf(summaries, -1, "own").join(", ")} FROM ${own} own`],
    },
  ];
}

/** The columns in which a summary adds up one measure: how many records have a value, and the parts of their sum. */
export function measureColumns({ summaries }: Dialect, position: number): string[] {
  return [`filled${position}`, ...summaries.sumParts("").map((_, part) => `sum${position}_${part}`)];
}

/** Lets rules be translated against one of our own tables, whose row is then `this`. */
export function overTable(
  frame: Frame,
  like: Entity,
  name: string,
  fields: readonly Field[],
  alias: string,
): Frame {
  const entity: Entity = { ...like, name, fields: new Map(fields.map((field) => [field.name, field])) };
  const entities = new Map(frame.model.entities).set(name, entity);
  // A summary that was read within this one would take its alias.
  return binding({ ...frame, model: { entities }, summarized: null }, "this", rowTerm(name, alias));
}

/** Selects each change in `from` as a row of the summary, with the columns of these measures. */
export function changesAsRows(
  outer: Frame,
  model: Model,
  summaries: Summaries,
  { keys, subset }: Summary,
  measures: readonly Field[],
  from: string,
): Sql {
  const { name, entity, columns } = summaries;
  const { dialect } = outer;
  const fields = columns.map(({ field }, index): Field => ({ ...field, name: `c${index}`, formula: null }));
  const frame = overTable(outer, entity, name, fields, "change");
  const positionOf = (path: string): number => columns.findIndex((column) => column.name === path);
  function onChange(rule: Rule): Rule {
    const column = columnOf(model, entity, rule);
    return column
      ? fieldRule(thisRecord(name), fields[positionOf(column.name)] as Field)
      : mapChildren(rule, onChange);
  }
  const selected = [
    ...keys.map(({ rule, period }, index) => {
      const term = dimensionTerm(frame, model, { rule: onChange(rule), period });
      return sql`${term.sql} AS k${String(index)}`;
    }),
    "change.sign AS records",
    ...measures.flatMap((field) => {
      const value = `change.c${positionOf(field.name)}`;
      const amounts = [
        `CASE WHEN ${value} IS NULL THEN 0 ELSE 1 END`,
        ...dialect.summaries.sumParts(`coalesce(${value}, 0)`),
      ];
      return measureColumns(dialect, summaries.measures.indexOf(field)).map(
        (column, at) => sql`change.sign * ${amounts[at] as Sql} AS ${column}`,
      );
    }),
  ];
  return sql`SELECT ${joined(selected)} FROM ${from} change WHERE ${conditionSql(frame, onChange(subset))}`;
}

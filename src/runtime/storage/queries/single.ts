import type { RecordValue, Value } from "../../../common/values/value.ts";
import type { Entity } from "../../../language/model/model.ts";
import { lookUp } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { columnList, columnSql, tableOf } from "../schema/tables.ts";
import { conditionSql } from "../sql/conditions.ts";
import { joined, type Parameter, type Statement, sql, statement } from "../sql/fragment.ts";
import { binding, type Frame } from "../sql/frame.ts";
import { narrowed, selectFrom, tableList } from "../sql/lists.ts";
import { columnBound } from "../sql/parameters.ts";
import { valueTerm } from "../sql/values.ts";
import { GAP, sharedWithinRecord } from "./deferred.ts";
import { type RecordShape, recordJson } from "./record-json.ts";
import { type Selection, selectedRows } from "./selection.ts";

export interface RecordStatements {
  readonly jsonAlone: Statement;
  readonly columnsThenJson: Statement;
  /** As `jsonAlone`, of a row that is not read but given: the scope's `@row`, with a value for each column. */
  readonly jsonOfGiven: Statement;
  /** Whether the JSON can have a gap for the engine to fill. */
  readonly hasGaps: boolean;
  /** What may make them slow: the lists that can be as long as a table, in formulas, titles and grants. */
  readonly tableLists: ReadonlySet<Rule>;
}

/** They select the scope's `this`, or nothing unless `condition` is true. */
export function recordStatements(
  frame: Frame,
  shape: RecordShape,
  entity: Entity,
  condition: Rule,
): RecordStatements {
  const rows = tableList(frame, entity.name);
  const id: Parameter = (scope) => (lookUp(scope, "this") as RecordValue).id;
  const tableLists = new Set<Rule>();
  const watched = { ...frame, watched: true, tableLists };
  const holds = conditionSql(binding(watched, "this", rows.item), condition);
  const columns = columnList(tableOf(entity), rows.item.alias);
  const json = recordJson({ ...watched, defers: sharedWithinRecord }, shape, entity, rows.item);
  const own = narrowed(rows, sql`${rows.item.sql} = ${id}`, holds);
  const given = tableOf(entity).columns.map(({ name, type, ruleType }, at) => {
    const value = frame.dialect.parameter(
      ruleType,
      (scope) => (lookUp(scope, "@row") as Value[])[at] ?? null,
      columnBound(type),
    );
    return sql`${value.sql} AS ${columnSql("", name)}`;
  });
  // The LIMIT keeps the planner from working out, ahead of time, a branch that this row does not take.
  const from = [sql`(SELECT ${joined(given)} LIMIT 1) ${rows.item.alias as string}`];
  const jsonAlone = statement(selectFrom(own, json));
  return {
    jsonOfGiven: statement(selectFrom(narrowed({ ...rows, from }, holds), json)),
    jsonAlone,
    columnsThenJson: statement(selectFrom(own, sql`${columns}, ${json}`)),
    hasGaps: jsonAlone.sql.includes(GAP),
    tableLists,
  };
}

/** Selects the id and what `rule` gives for each record after the scope's `@after`, in the order of the ids. */
export function valuesStatement(outer: Frame, selection: Selection, rule: Rule, limit: number): Statement {
  const { frame, rows } = selectedRows(outer, selection);
  const after: Parameter = (scope) => lookUp(scope, "@after") as string;
  const selected = sql`${rows.item.sql}, ${valueTerm(frame, rule).sql}`;
  const later = selectFrom(narrowed(rows, sql`${rows.item.sql} > ${after}`), selected);
  return statement(sql`${later} ORDER BY ${rows.item.sql} LIMIT ${String(limit)}`);
}

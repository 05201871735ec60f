import type { FieldType } from "../../../common/protocol/field-type.ts";
import { QUOTIENT_PLACES } from "../../../common/values/decimal.ts";
import { fieldAt } from "../../../language/model/lookup.ts";
import type { Grouping, Measure } from "../../../language/model/model.ts";
import { apply } from "../../../language/rules/build.ts";
import { DATE, INTEGER, scaleOf, TEXT } from "../../../language/rules/types.ts";
import type { Term } from "../dialect.ts";
import { type Sql, type Statement, sql, statement } from "../sql/fragment.ts";
import type { Frame } from "../sql/frame.ts";
import { selectFrom } from "../sql/lists.ts";
import { valueTerm } from "../sql/values.ts";
import { valueJson, visiblePath } from "./record-json.ts";
import { type Selection, selectedRows } from "./selection.ts";
import { sortKey } from "./sort-keys.ts";

export const MAX_GROUPS = 10_000;

const WHOLE: FieldType = { kind: "integer", places: 0 };

/** Selects a row a group: its key and its value, both as JSON. It stops one past `MAX_GROUPS`. */
export function totalsStatement(
  outer: Frame,
  selection: Selection,
  measure: Measure,
  by: Grouping | null,
): Statement {
  const { frame, rows } = selectedRows(outer, selection);
  const { access, entity } = selection;
  const measured: Term =
    measure.aggregate === "count"
      ? { sql: "1", type: INTEGER }
      : valueTerm(frame, visiblePath(access, entity, measure.path));
  const value = totalJson(frame, selection, measure, { ...measured, sql: "grouped.value" });
  if (!by) {
    return statement(
      sql`SELECT 'null', ${value} FROM (${selectFrom(rows, sql`${measured.sql} AS value`)}) grouped`,
    );
  }
  const { type, term } = groupKey(frame, selection, by);
  const key: Term = { sql: "grouped.key", type: term.type, bound: term.bound };
  const pairs = selectFrom(rows, sql`${term.sql} AS key, ${measured.sql} AS value`);
  const order = sql`grouped.key IS NULL, ${sortKey(frame, access, type, key)} NULLS LAST, grouped.key`;
  return statement(
    sql`SELECT ${valueJson(frame, access, type, key)}, ${value} FROM (${pairs}) grouped GROUP BY grouped.key ORDER BY ${order} LIMIT ${String(MAX_GROUPS + 1)}`,
  );
}

function totalJson(frame: Frame, { entity }: Selection, measure: Measure, item: Term): Sql {
  const { dialect } = frame;
  if (measure.aggregate === "count") return dialect.json(WHOLE, dialect.aggregate("count", item, INTEGER));
  const { type, ruleType } = fieldAt(frame.model, entity, measure.path);
  if (ruleType.kind === "duration")
    return dialect.json(type, dialect.aggregate(measure.aggregate, item, ruleType));
  if (measure.aggregate !== "mean")
    return dialect.json(type, dialect.aggregate(measure.aggregate, item, item.type));
  const mean = dialect.aggregate("mean", item, { kind: "number", scale: QUOTIENT_PLACES });
  return dialect.json({ kind: "decimal", places: scaleOf(mean.type) }, mean);
}

function groupKey(
  frame: Frame,
  { access, entity }: Selection,
  by: Grouping,
): { type: FieldType; term: Term } {
  const value = visiblePath(access, entity, by.path);
  if (!by.period) return { type: fieldAt(frame.model, entity, by.path).type, term: valueTerm(frame, value) };
  const day = value.type.kind === "date-time" ? apply("dateOfInstant", [value], DATE) : value;
  const key = frame.dialect.periodKey(by.period, valueTerm(frame, day).sql);
  return { type: { kind: "text" }, term: { sql: key, type: TEXT } };
}

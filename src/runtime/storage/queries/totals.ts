import type { FieldType } from "../../../common/protocol/field-type.ts";
import { Decimal, QUOTIENT_PLACES } from "../../../common/values/decimal.ts";
import { currencyPathOf, isFilled } from "../../../language/model/currencies.ts";
import { fieldAt } from "../../../language/model/lookup.ts";
import type { Grouping, Measure } from "../../../language/model/model.ts";
import { apply, literal, nothing } from "../../../language/rules/build.ts";
import type { Order, Rule } from "../../../language/rules/tree.ts";
import { BOOLEAN, DATE, INTEGER, scaleOf, TEXT } from "../../../language/rules/types.ts";
import type { Term } from "../dialect.ts";
import { joined, type Sql, type Statement, sql, statement } from "../sql/fragment.ts";
import type { Frame } from "../sql/frame.ts";
import { selectFrom } from "../sql/lists.ts";
import { valueTerm } from "../sql/values.ts";
import { valueJson, visiblePath } from "./record-json.ts";
import { type Selection, selectedRows } from "./selection.ts";
import { sortKey } from "./sort-keys.ts";

export const MAX_GROUPS = 10_000;

const WHOLE: FieldType = { kind: "integer", places: 0 };

interface Key {
  readonly type: FieldType;
  readonly term: Term;
}

/**
 * Selects a row a group, as JSON: its value, its key by each grouping, and for a `money in` its currency, by which
 * it is grouped too. It stops one past `MAX_GROUPS`.
 */
export function totalsStatement(
  outer: Frame,
  selection: Selection,
  measure: Measure,
  by: readonly Grouping[],
): Statement {
  const { access, entity } = selection;
  const path = measure.aggregate === "count" ? null : measure.path;
  const measured = path && visiblePath(access, entity, path);
  const toCurrency = path && currencyPathOf(outer.model, entity, path);
  // A record without an amount would only add a figure for its currency.
  const conditions =
    measured && toCurrency ? [...selection.conditions, isFilled(measured)] : selection.conditions;
  const { frame, rows } = selectedRows(outer, { ...selection, conditions });

  const item: Term = measured ? valueTerm(frame, measured) : { sql: "1", type: INTEGER };
  const groupings = toCurrency ? [...by, { path: toCurrency, period: null, bands: null }] : by;
  const inner = groupings.map((grouping) => groupKey(frame, selection, grouping));
  const columns = [
    sql`${item.sql} AS value`,
    ...inner.map(({ term }, index) => sql`${term.sql} AS key${String(index)}`),
  ];
  const source = sql`(${selectFrom(rows, joined(columns))}) grouped`;

  const keys = inner.map(
    ({ type, term }, index): Key => ({
      type,
      term: { sql: `grouped.key${index}`, type: term.type, bound: term.bound },
    }),
  );
  const currency = toCurrency && (keys.at(-1) as Key).term;
  const value = totalJson(frame, selection, measure, { ...item, sql: "grouped.value" }, currency);
  if (keys.length === 0) return statement(sql`SELECT ${value} FROM ${source}`);
  const selected = joined([value, ...keys.map(({ type, term }) => keyJson(frame, selection, type, term))]);
  const order = keys.map(
    ({ type, term }) =>
      sql`${term.sql} IS NULL, ${sortKey(frame, access, type, term)} NULLS LAST, ${term.sql}`,
  );
  return statement(
    sql`SELECT ${selected} FROM ${source} GROUP BY ${joined(keys.map(({ term }) => term.sql))} ORDER BY ${joined(order)} LIMIT ${String(MAX_GROUPS + 1)}`,
  );
}

/** As a key, an amount is a number in whichever currency. */
function keyJson(frame: Frame, { access }: Selection, type: FieldType, term: Term): Sql {
  if (type.kind !== "money in") return valueJson(frame, access, type, term);
  return frame.dialect.amountJson(term, frame.dialect.nullOf(TEXT));
}

function totalJson(
  frame: Frame,
  { entity }: Selection,
  measure: Measure,
  item: Term,
  currency: Term | null,
): Sql {
  const { dialect } = frame;
  if (measure.aggregate === "count") return dialect.json(WHOLE, dialect.aggregate("count", item, INTEGER));
  const { type, ruleType } = fieldAt(frame.model, entity, measure.path);
  if (ruleType.kind === "duration")
    return dialect.json(type, dialect.aggregate(measure.aggregate, item, ruleType));
  if (measure.aggregate !== "mean") {
    const total = dialect.aggregate(measure.aggregate, item, item.type);
    return currency ? dialect.amountJson(total, currency) : dialect.json(type, total);
  }
  const mean = dialect.aggregate("mean", item, { kind: "number", scale: QUOTIENT_PLACES });
  return dialect.json({ kind: "decimal", places: scaleOf(mean.type) }, mean);
}

/** The position of the value's band, -1 below the first, and null for null. */
function bandRule(value: Rule, bounds: readonly Decimal[]): Rule {
  const choose = (order: Order, bound: Decimal, position: number, no: Rule): Rule => ({
    kind: "if",
    condition: { kind: "compare", order, left: value, right: literal(bound, value.type), type: BOOLEAN },
    yes: literal(Decimal.of(position), INTEGER),
    no,
    type: INTEGER,
  });
  const below = choose("<", bounds[0] as Decimal, -1, nothing(INTEGER));
  return bounds.reduce((lower, bound, position) => choose(">=", bound, position, lower), below);
}

function groupKey(frame: Frame, { access, entity }: Selection, by: Grouping): Key {
  const value = visiblePath(access, entity, by.path);
  if (by.bands) return { type: WHOLE, term: valueTerm(frame, bandRule(value, by.bands)) };
  if (!by.period) return { type: fieldAt(frame.model, entity, by.path).type, term: valueTerm(frame, value) };
  const day = value.type.kind === "date-time" ? apply("dateOfInstant", [value], DATE) : value;
  const key = frame.dialect.periodKey(by.period, valueTerm(frame, day).sql);
  return { type: { kind: "text" }, term: { sql: key, type: TEXT } };
}

import type { FieldType } from "../../../common/protocol/field-type.ts";
import { QUOTIENT_PLACES } from "../../../common/values/decimal.ts";
import { fieldAt } from "../../../language/model/lookup.ts";
import { isFilled } from "../../../language/rules/build.ts";
import type { Aggregate } from "../../../language/rules/tree.ts";
import { INTEGER, scaleOf, type Type } from "../../../language/rules/types.ts";
import type { Term } from "../dialect.ts";
import { joined, type Sql, type Statement, sql, statement } from "../sql/fragment.ts";
import type { Frame } from "../sql/frame.ts";
import { selectFrom } from "../sql/lists.ts";
import { valueTerm } from "../sql/values.ts";
import { type Aggregation, dimensionTerm, WHOLE } from "./aggregation.ts";
import { valueJson } from "./record-json.ts";
import { selectedRows } from "./selection.ts";
import { sortKey } from "./sort-keys.ts";

export const MAX_GROUPS = 10_000;

/** The rows that a total adds up. */
export interface TotalsSource {
  /** A SELECT with the columns `key0`, `key1` and so on. It is given the alias `grouped`. */
  readonly select: Sql;
  readonly keys: readonly Omit<Term, "sql">[];
  /** The type of the values that are measured. */
  readonly measured: Type;
  aggregate(aggregate: Aggregate, type: Type): Term;
  /** True of the groups that have records, if not all do. */
  readonly having: Sql | null;
}

/** A row a record. */
export function scannedSource(outer: Frame, aggregation: Aggregation): TotalsSource {
  const { selection, measured, hasCurrency } = aggregation;
  const conditions =
    measured && hasCurrency ? [...selection.conditions, isFilled(measured)] : selection.conditions;
  const { frame, rows } = selectedRows(outer, { ...selection, conditions });
  const item: Term = measured ? valueTerm(frame, measured) : { sql: "1", type: INTEGER };
  const keys = aggregation.keys.map((key) => dimensionTerm(frame, selection.access.model, key));
  const columns = [
    sql`${item.sql} AS value`,
    ...keys.map((key, index) => sql`${key.sql} AS key${String(index)}`),
  ];
  return {
    select: selectFrom(rows, joined(columns)),
    keys,
    measured: item.type,
    aggregate: (aggregate, type) =>
      frame.dialect.aggregate(aggregate, { ...item, sql: "grouped.value" }, type),
    having: null,
  };
}

/** Selects a row a group, as JSON: its value, and then its keys. It stops one past `MAX_GROUPS`. */
export function totalsStatement(frame: Frame, aggregation: Aggregation, source: TotalsSource): Statement {
  const { access } = aggregation.selection;
  const keys = aggregation.keys.map(({ type, period }, index) => {
    const form = source.keys[index] as Term;
    return { type, period, term: { sql: `grouped.key${index}`, type: form.type, bound: form.bound } };
  });
  const value = totalJson(
    frame,
    aggregation,
    source,
    aggregation.hasCurrency ? keys.at(-1)?.term : undefined,
  );
  const from = sql`FROM (${source.select}) grouped`;
  if (keys.length === 0) return statement(sql`SELECT ${value} ${from}`);

  const keyJson = (type: FieldType, term: Term, position: number): Sql =>
    type.kind === "money in"
      ? frame.dialect.amountJson(term, keys[position - 1]?.term as Term)
      : valueJson(frame, access, type, term);
  const selected = joined([value, ...keys.map(({ type, term }, position) => keyJson(type, term, position))]);
  // A period's key is in order as it is, and collating it would cost more than its total does.
  const order = keys.map(({ type, period, term }) =>
    period
      ? sql`${term.sql} NULLS LAST`
      : sql`${term.sql} IS NULL, ${sortKey(frame, access, type, term)} NULLS LAST, ${term.sql}`,
  );
  const having = source.having ? sql` HAVING ${source.having}` : "";
  return statement(
    sql`SELECT ${selected} ${from} GROUP BY ${joined(keys.map(({ term }) => term.sql))}${having} ORDER BY ${joined(order)} LIMIT ${String(MAX_GROUPS + 1)}`,
  );
}

function totalJson(
  { dialect, model }: Frame,
  { selection, measure }: Aggregation,
  source: TotalsSource,
  currency: Term | undefined,
): Sql {
  if (measure.aggregate === "count") return dialect.json(WHOLE, source.aggregate("count", INTEGER));
  const { type, ruleType } = fieldAt(model, selection.entity, measure.path);
  if (ruleType.kind === "duration") return dialect.json(type, source.aggregate(measure.aggregate, ruleType));
  if (measure.aggregate !== "mean") {
    const total = source.aggregate(measure.aggregate, source.measured);
    return currency ? dialect.amountJson(total, currency) : dialect.json(type, total);
  }
  const mean = source.aggregate("mean", { kind: "number", scale: QUOTIENT_PLACES });
  return dialect.json({ kind: "decimal", places: scaleOf(mean.type) }, mean);
}

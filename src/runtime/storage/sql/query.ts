import type { Value } from "../../../common/values/value.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Row } from "../database.ts";
import { joined, type Statement, sql, statement } from "./fragment.ts";
import { binding, type FrameOptions, newFrame, type Target } from "./frame.ts";
import { listOf, orderOf, selectFrom } from "./lists.ts";
import { packedTerm, valueTerm } from "./values.ts";

/** A rule as a statement that selects its value. Its variables come from the scope. */
export interface RuleQuery {
  readonly statement: Statement;
  valueOf(rows: readonly Row[], scope: Scope): Value;
}

export function ruleQuery(target: Target, rule: Rule, options?: FrameOptions): RuleQuery {
  const frame = newFrame(target, options);
  const term = rule.type.kind === "list" ? packedTerm(frame, rule) : valueTerm(frame, rule);
  return {
    statement: statement(sql`SELECT ${term.sql}`),
    valueOf: (rows, scope) => target.dialect.decode(term.type, rows[0]?.[0] ?? null, scope.context),
  };
}

/** A list of records as a statement with a row for each: its id, then what some rules give for it. */
export interface ItemsQuery {
  readonly statement: Statement;
  /** The same, for any `most` of them, in no order. */
  limited(most: number): Statement;
  valuesOf(row: Row, scope: Scope): Value[];
}

export function itemsQuery(
  target: Target,
  list: Rule,
  columns: { readonly variable: string; readonly rules: readonly Rule[] } = { variable: "", rules: [] },
): ItemsQuery {
  const frame = newFrame(target, { watched: true });
  const items = listOf(frame, list);
  const terms = columns.rules.map((rule) => valueTerm(binding(frame, columns.variable, items.item), rule));
  const selected = selectFrom(items, joined([items.item, ...terms].map((term) => term.sql)));
  return {
    statement: statement(sql`${selected} ORDER BY ${orderOf(items)}`),
    limited: (most) => statement(sql`${selected} LIMIT ${String(most)}`),
    valuesOf: (row, { context }) =>
      terms.map(({ type }, index) => target.dialect.decode(type, row[index + 1] ?? null, context)),
  };
}

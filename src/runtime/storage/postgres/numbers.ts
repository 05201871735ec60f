import { Decimal } from "../../../common/values/decimal.ts";
import { inRange } from "../../../language/rules/limits.ts";
import type { Aggregate, Operation } from "../../../language/rules/tree.ts";
import { INTEGER, NULL, scaleOf, type Type } from "../../../language/rules/types.ts";
import type { Term } from "../dialect.ts";
import { sql } from "../sql/fragment.ts";
import { nullOf } from "./codec.ts";

// `numeric` is exact at any scale. A known bound only lets a result skip the check of its range.

/** More rows than any table will hold. */
const COUNT_BOUND = Decimal.of(10 ** 12);

const SIGNS: Partial<Record<Operation, string>> = { add: "+", subtract: "-", multiply: "*" };

export function rescale(term: Term, scale: number): Term {
  const type: Type = { kind: "number", scale };
  if (term.type.kind === "null") return nullOf(type);
  if (scale >= scaleOf(term.type)) return { ...term, type };
  return { sql: sql`round(${term.sql}, ${String(scale)})`, type, bound: term.bound?.round(scale, "ceiling") };
}

export function align(terms: readonly Term[]): Term[] {
  const type = terms.find((term) => term.type.kind !== "null")?.type ?? NULL;
  const typed = terms.map((term) => (term.type.kind === "null" ? nullOf(type) : term));
  if (type.kind !== "number") return typed;
  const scale = typed.reduce((largest, term) => Math.max(largest, scaleOf(term.type)), 0);
  const bound = typed.reduce<Decimal | undefined>(
    (largest, term) => largest && term.bound && (term.bound.compare(largest) > 0 ? term.bound : largest),
    Decimal.ZERO,
  );
  return typed.map((term) => ({ ...rescale(term, scale), bound }));
}

/** Null for any other operation. */
export function arithmetic(operation: Operation, terms: readonly Term[], type: Type): Term | null {
  const [left, right] = terms;
  if (!left) return null;
  if (operation === "negate") return { sql: sql`(- ${left.sql})`, type, bound: left.bound };
  if (operation === "abs") return { sql: sql`abs(${left.sql})`, type, bound: left.bound };
  const sign = SIGNS[operation];
  if (!sign || !right) return null;
  const result = sql`(${left.sql} ${sign} ${right.sql})`;
  const bound = right.bound && inRange(left.bound?.[sign === "*" ? "multiply" : "add"](right.bound) ?? null);
  return bound ? { sql: result, type, bound } : { sql: sql`nf_in_range${result}`, type };
}

export function aggregate(kind: Aggregate, given: Term, type: Type): Term {
  if (kind === "count") return { sql: "CAST(count(*) AS numeric)", type: INTEGER, bound: COUNT_BOUND };
  const item = given.type.kind === "null" ? nullOf(type.kind === "null" ? INTEGER : type) : given;
  if (type.kind === "duration" && (kind === "sum" || kind === "mean")) {
    const total = sql`sum(${item.sql})`;
    const ms =
      kind === "sum" ? sql`coalesce(${total}, 0)` : sql`round(nf_divide(${total}, count(${item.sql})))`;
    return { sql: sql`nf_span(${ms})`, type };
  }
  if (kind === "sum") return { sql: sql`coalesce(sum(${item.sql}), 0)`, type: item.type };
  if (kind === "mean") return { sql: sql`nf_divide(sum(${item.sql}), count(${item.sql}))`, type };
  return { sql: sql`${kind}(${item.sql})`, type: item.type, bound: item.bound };
}

import { Decimal, powerOfTen } from "../../../common/values/decimal.ts";
import type { Aggregate, Operation } from "../../../language/rules/tree.ts";
import { INTEGER, scaleOf, type Type } from "../../../language/rules/types.ts";
import type { Term } from "../dialect.ts";
import { type Sql, sql } from "../sql/fragment.ts";
import { SUM_PART } from "./summaries.ts";

// A number's term is an integer if it has a bound, and wide (see big-integers.ts) if it has none.

const LARGEST_INTEGER = 2n ** 63n - 1n;
const LARGEST_INTEGER_POWER = 18;

/** More rows than any table will hold. */
const COUNT_BOUND = Decimal.of(10 ** 12);

export function fittingBound(bound: Decimal | undefined, scale: number): Decimal | undefined {
  return bound && bound.unitsAt(scale) < LARGEST_INTEGER ? bound : undefined;
}

function numberTerm(units: Sql, scale: number, bound?: Decimal): Term {
  return { sql: units, type: { kind: "number", scale }, bound };
}

function widened(term: Term, scale: number): Term {
  const from = scaleOf(term.type);
  if (!term.bound && from === scale) return numberTerm(term.sql, scale);
  return numberTerm(sql`nf_rescale(${term.sql}, ${String(from)}, ${String(scale)})`, scale);
}

function boundOf(term: Term): Decimal | undefined {
  return term.type.kind === "null" ? Decimal.ZERO : term.bound;
}

export function rescale(term: Term, scale: number): Term {
  if (term.type.kind === "null") return numberTerm(term.sql, scale, Decimal.ZERO);
  const shift = scale - scaleOf(term.type);
  if (shift === 0) return term;
  const bound = shift > 0 && shift <= LARGEST_INTEGER_POWER ? fittingBound(term.bound, scale) : undefined;
  if (!bound) return widened(term, scale);
  return numberTerm(sql`(${term.sql} * ${String(powerOfTen(shift))})`, scale, bound);
}

export function align(terms: readonly Term[]): Term[] {
  if (!terms.some((term) => term.type.kind === "number")) return [...terms];
  const scale = terms.reduce((largest, term) => Math.max(largest, scaleOf(term.type)), 0);
  const scaled = terms.map((term) => rescale(term, scale));
  let largest = Decimal.ZERO;
  for (const { bound } of scaled) {
    if (!bound) return terms.map((term) => widened(term, scale));
    if (bound.compare(largest) > 0) largest = bound;
  }
  return scaled.map((term) => ({ ...term, bound: largest }));
}

/** SQLite's own arithmetic, where it cannot overflow; null elsewhere. */
export function integerArithmetic(operation: Operation, terms: readonly Term[]): Term | null {
  const [left, right = left] = terms;
  const leftBound = left && boundOf(left);
  const rightBound = right && boundOf(right);
  if (!left || !right || !leftBound || !rightBound) return null;
  const scale = scaleOf(left.type);
  switch (operation) {
    case "negate":
      return numberTerm(sql`(- ${left.sql})`, scale, leftBound);
    case "abs":
      return numberTerm(sql`abs(${left.sql})`, scale, leftBound);
    case "multiply": {
      const productScale = scale + scaleOf(right.type);
      const bound = fittingBound(leftBound.multiply(rightBound), productScale);
      return bound ? numberTerm(sql`(${left.sql} * ${right.sql})`, productScale, bound) : null;
    }
    case "add":
    case "subtract": {
      const [a, b] = align(terms) as [Term, Term];
      const bound = a.bound && fittingBound(leftBound.add(rightBound), scaleOf(a.type));
      const sign = operation === "add" ? "+" : "-";
      return bound ? numberTerm(sql`(${a.sql} ${sign} ${b.sql})`, scaleOf(a.type), bound) : null;
    }
    default:
      // Any other is left to the evaluator's own function, which is right whatever the operation.
      return null;
  }
}

export function aggregate(kind: Aggregate, item: Term, type: Type): Term {
  const scale = scaleOf(item.type);
  switch (kind) {
    case "count":
      return { sql: "count(*)", type: INTEGER, bound: COUNT_BOUND };
    case "min":
    case "max":
      return { sql: sql`${kind}(${item.sql})`, type: item.type, bound: item.bound };
    case "sum":
    case "mean": {
      if (type.kind === "duration" || type.kind === "months") {
        return { sql: sql`nf_span_${kind}(${item.sql})`, type };
      }
      // SQLite's own sum is several times quicker, and cannot overflow if the column is added up in two parts.
      if (kind === "sum" && item.bound && typeof item.sql === "string") {
        const parts = ["/", "%"].map((sign) => `coalesce(sum(${item.sql} ${sign} ${SUM_PART}), 0)`);
        return numberTerm(`nf_total('sum', ${parts.join(", ")}, 0, ${scale})`, scale);
      }
      const total = sql`nf_${kind}(${item.sql}, ${String(scale)})`;
      return numberTerm(total, kind === "sum" ? scale : scaleOf(type));
    }
  }
}

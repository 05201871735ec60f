import { Decimal, powerOfTen, type Rounding } from "../../common/values/decimal.ts";
import { DAY_MS } from "../../common/values/duration.ts";
import { FIRST_MS, LAST_MS } from "../../common/values/time.ts";
import { MAX_WHOLE_DIGITS } from "../../language/rules/limits.ts";
import { wholeNumberOf } from "../../language/rules/scalar-functions.ts";
import type { Rule, RuleOf } from "../../language/rules/tree.ts";
import { scaleOf } from "../../language/rules/types.ts";
import { FALSE, numeral, type Term } from "../smt/terms.ts";
import { known, type Sym, type SymbolicContext } from "./context.ts";
import { magnitude, mayOverflow, product, quotient, rescaled } from "./numbers.ts";
import type { View } from "./view.ts";

const ROUNDINGS = {
  floor: "floor",
  ceiling: "ceiling",
  round: "half away from zero",
} as const satisfies Record<string, Rounding>;

/** The operations that are uninterpreted functions here. A total one gives a value for any arguments that are not null. */
const UNINTERPRETED = {
  length: "total",
  upper: "total",
  lower: "total",
  caselessKey: "total",
  tidiedLine: "partial",
  tidiedText: "partial",
  contains: "total",
  startsWith: "total",
  endsWith: "total",
  numberText: "total",
  booleanText: "total",
  dateText: "total",
  instantText: "total",
  durationText: "total",
  monthsText: "total",
  year: "total",
  month: "total",
  day: "total",
  weekday: "total",
  substringBefore: "total",
  substringAfter: "total",
  substring: "partial",
  join: "partial",
  addWorkingTime: "partial",
  workingTime: "partial",
  concat: "partial",
  matches: "partial",
  parseDate: "partial",
  parseInstant: "partial",
  parseDuration: "partial",
  dateFromParts: "partial",
  dateOfInstant: "partial",
  instantOfDate: "partial",
  datePlusMonths: "partial",
  instantPlusMonths: "partial",
  workingDays: "partial",
} as const;

const TOTAL = new Set(
  Object.entries(UNINTERPRETED).flatMap(([name, kind]) => (kind === "total" ? name : [])),
);

/** An operation on single values. One that is not worked out exactly is some function of its arguments. */
export function applied(view: View, rule: RuleOf<"apply">, items: readonly Sym[]): Sym {
  const { context } = view;
  const { terms, model } = context;
  const values = items.map(({ value }) => value);
  let result = exactly(view, rule, values) ?? (context.guessesText ? guessed(context, rule, values) : null);
  if (!result) {
    const key = `${rule.operation} ${[rule, ...rule.items].map(({ type }) => scaleOf(type))}`;
    const some = context.unknown(key, rule.type, values);
    result = TOTAL.has(rule.operation) ? known(some.value) : some;
  }
  const limit = powerOfTen(MAX_WHOLE_DIGITS + scaleOf(rule.type)) - 1n;
  const tooLarge =
    rule.type.kind === "number" && mayOverflow(model, rule)
      ? terms.not(terms.between(result.value, -limit, limit))
      : FALSE;
  return { none: terms.or(result.none, tooLarge, ...items.map(({ none }) => none)), value: result.value };
}

function exactly({ context, clock }: View, rule: RuleOf<"apply">, values: readonly Term[]): Sym | null {
  const { terms } = context;
  const [left = "0", right = "0"] = values;
  const [leftScale = 0, rightScale = 0] = rule.items.map(({ type }) => scaleOf(type));
  const scale = scaleOf(rule.type);
  const within = (value: Term, least: number, most: number): Sym => ({
    none: terms.not(terms.between(value, least, most)),
    value,
  });
  const span = (value: Term): Sym => within(value, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
  const ten = (exponent: number): Term => numeral(powerOfTen(exponent));
  const orNullAtZero = ({ none, value }: Sym): Sym => ({
    none: terms.or(none, terms.equal(right, "0")),
    value,
  });
  const day = numeral(DAY_MS);

  switch (rule.operation) {
    case "add":
    case "subtract": {
      const other = rescaled(terms, right, rightScale, scale);
      return known(
        terms.add(
          rescaled(terms, left, leftScale, scale),
          rule.operation === "add" ? other : terms.negate(other),
        ),
      );
    }
    case "multiply":
      return known(
        rescaled(
          terms,
          product(context, left, right, [leftScale, rightScale]),
          leftScale + rightScale,
          scale,
        ),
      );
    case "divide":
    case "spanRatio": {
      const dividend = terms.multiply(left, ten(rightScale + scale));
      return orNullAtZero(
        known(
          quotient(
            context,
            dividend,
            terms.multiply(right, ten(leftScale)),
            "half away from zero",
            leftScale + rightScale,
          ),
        ),
      );
    }
    case "modulo": {
      const [dividend, divisor] = [
        rescaled(terms, left, leftScale, scale),
        rescaled(terms, right, rightScale, scale),
      ];
      const times = quotient(context, dividend, divisor, "floor", scale);
      return orNullAtZero(
        known(terms.add(dividend, terms.negate(product(context, divisor, times, [scale, 0])))),
      );
    }
    case "negate":
    case "spanNegate":
      return known(terms.negate(left));
    case "abs":
      return known(magnitude(terms, left));
    case "floor":
    case "ceiling":
    case "round": {
      const asked = placesOf(rule.items[1]);
      if (asked === null) return null;
      const rounding = ROUNDINGS[rule.operation];
      function roundedTo(count: number): Term {
        const places = Math.min(count, leftScale);
        return rescaled(terms, rescaled(terms, left, leftScale, places, rounding), places, scale);
      }
      const isAsked = (count: number): Term =>
        terms.equal(right, numeral(BigInt(count) * powerOfTen(rightScale)));
      const [last = 0, ...others] = asked;
      return known(
        others.reduce((rest, count) => terms.ite(isAsked(count), roundedTo(count), rest), roundedTo(last)),
      );
    }
    case "now":
    case "today":
      return known(clock[rule.operation]);
    case "datePlusDuration":
      return within(
        terms.add(left, quotient(context, right, day, "floor")),
        FIRST_MS / DAY_MS,
        Math.floor(LAST_MS / DAY_MS),
      );
    case "instantPlusDuration":
      return within(terms.add(left, right), FIRST_MS, LAST_MS);
    case "dateDifference":
      return known(terms.multiply(terms.add(left, terms.negate(right)), day));
    case "instantDifference":
      return known(terms.add(left, terms.negate(right)));
    case "spanAdd":
      return span(terms.add(left, right));
    case "spanTimes":
      return span(
        quotient(
          context,
          product(context, left, right, [leftScale, rightScale]),
          ten(rightScale),
          "toward zero",
        ),
      );
    case "spanDivide":
      return orNullAtZero(
        span(quotient(context, terms.multiply(left, ten(rightScale)), right, "toward zero", rightScale)),
      );
    case "days":
      return known(quotient(context, left, day, "toward zero"));
    default:
      rule.operation satisfies keyof typeof UNINTERPRETED;
      return null;
  }
}

/** What a search takes a function of text to give. It is so of the texts that a counterexample makes up. */
function guessed(
  context: SymbolicContext,
  { operation }: RuleOf<"apply">,
  [left = "0", right = "0"]: readonly Term[],
): Sym | null {
  if (["upper", "lower", "tidiedLine", "tidiedText"].includes(operation)) return known(left);
  if (operation === "caselessKey") return known(context.caselessKey(left));
  const isSearch = operation === "contains" || operation === "startsWith" || operation === "endsWith";
  if (isSearch) return context.truth(context.terms.equal(left, right));
  // Below the codes of all other texts, since nobody would happen to type it.
  const range = (text: Term): Term => context.terms.compare("<", text, "0");
  return operation === "concat"
    ? known(context.terms.unknown(operation, "Int", [left, right], { range }))
    : null;
}

/** Each count that it can be, as a currency's places are one of a few. Null unless all are written out, and of an everyday size. */
function placesOf(rule: Rule | undefined): number[] | null {
  if (rule?.kind === "if") {
    const [yes, no] = [placesOf(rule.yes), placesOf(rule.no)];
    return yes && no && [...no, ...yes];
  }
  const places = rule?.kind === "literal" && rule.value instanceof Decimal ? wholeNumberOf(rule.value) : null;
  return places !== null && Math.abs(places) <= 18 ? [places] : null;
}

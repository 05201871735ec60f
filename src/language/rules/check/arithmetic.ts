import { Decimal, QUOTIENT_PLACES } from "../../../common/values/decimal.ts";
import { apply, literal } from "../build.ts";
import type { Arithmetic, Span, SyntaxOf } from "../syntax/syntax.ts";
import type { Operation, Rule } from "../tree.ts";
import { INTEGER, NULL, scaleOf, type Type } from "../types.ts";
import type { Checker } from "./checker.ts";
import { adapt, conform, numberType } from "./conform.ts";
import { check } from "./expression.ts";
import { mixesLocalAndFixed } from "./temporal.ts";
import { conversion, nounFor } from "./wording.ts";

type Kind = "number" | "text" | "date" | "date-time" | "duration" | "months";

/** `swap` turns the operands round, and `negate` negates the second, before the operation. */
type Overload = readonly [
  left: Kind,
  right: Kind,
  operation: Operation,
  result: Kind,
  first?: "swap" | "negate",
];

const SHIFTS = [
  ["date", "duration", "datePlusDuration"],
  ["date", "months", "datePlusMonths"],
  ["date-time", "duration", "instantPlusDuration"],
  ["date-time", "months", "instantPlusMonths"],
  ["duration", "duration", "spanAdd"],
  ["months", "months", "spanAdd"],
] as const;

const SPANS = ["duration", "months"] as const;

const OVERLOADS: Readonly<Record<Arithmetic, readonly Overload[]>> = {
  "+": [
    ["number", "number", "add", "number"],
    ["text", "text", "concat", "text"],
    ...SHIFTS.map(([start, span, operation]): Overload => [start, span, operation, start]),
    ...SHIFTS.map(([start, span, operation]): Overload => [span, start, operation, start, "swap"]),
  ],
  "-": [
    ["number", "number", "subtract", "number"],
    ["date", "date", "dateDifference", "duration"],
    ["date-time", "date-time", "instantDifference", "duration"],
    ...SHIFTS.map(([start, span, operation]): Overload => [start, span, operation, start, "negate"]),
  ],
  "*": [
    ["number", "number", "multiply", "number"],
    ...SPANS.map((span): Overload => [span, "number", "spanTimes", span]),
    ...SPANS.map((span): Overload => ["number", span, "spanTimes", span, "swap"]),
  ],
  "/": [
    ["number", "number", "divide", "number"],
    ...SPANS.map((span): Overload => [span, "number", "spanDivide", span]),
    ...SPANS.map((span): Overload => [span, span, "spanRatio", "number"]),
  ],
};

function typeOfKind(kind: Kind): Type {
  return kind === "number" ? INTEGER : { kind };
}

export function isSpan({ kind }: Type): boolean {
  return kind === "duration" || kind === "months";
}

function isMoney(type: Type): boolean {
  return type.kind === "number" && type.money === true;
}

function numberResult(operator: Arithmetic, left: Type, right: Type): Type {
  // An amount over an amount is a ratio.
  if (operator === "/") return numberType(QUOTIENT_PLACES, isMoney(left) && !isMoney(right));
  const scale = operator === "*" ? scaleOf(left) + scaleOf(right) : Math.max(scaleOf(left), scaleOf(right));
  return numberType(scale, isMoney(left) || isMoney(right));
}

/** JSON takes the other side's type if that makes sense, and else the only one that does. */
function overloadFor(operator: Arithmetic, left: Type, right: Type): Overload | undefined {
  if (operator === "+" && left.kind === "json" && right.kind === "json") return undefined;
  const matching = OVERLOADS[operator].filter(
    ([first, second]) =>
      (left.kind === first || left.kind === "json") && (right.kind === second || right.kind === "json"),
  );
  return matching.length === 1 ? matching[0] : matching.find(([first, second]) => first === second);
}

export function checkArithmetic(checker: Checker, syntax: SyntaxOf<"arithmetic">): Rule | null {
  const first = check(checker, syntax.left);
  const second = check(checker, syntax.right);
  if (!first || !second) return null;
  if (first.type.kind === "null" || second.type.kind === "null") return literal(null, NULL);
  const overload = overloadFor(syntax.operator, first.type, second.type);
  if (!overload) return refuse(checker, syntax.operator, first, second, syntax);
  if (mixesLocalAndFixed([first, second])) {
    const message = "Only one of these date-times has an offset.";
    return checker.report("wrong-type", syntax, message, "Give an offset to both, or to neither.");
  }
  const [leftKind, rightKind, operation, result, step] = overload;
  const left = adapt(checker, first, typeOfKind(leftKind));
  const right = adapt(checker, second, typeOfKind(rightKind));
  const type =
    result === "number" ? numberResult(syntax.operator, left.type, right.type) : typeOfKind(result);
  if (step === "swap") return apply(operation, [right, left], type);
  return apply(operation, [left, step === "negate" ? negated(right) : right], type);
}

function advice(checker: Checker, left: Rule, right: Rule): string | null {
  const sides = [left, right];
  const having = (...kinds: Type["kind"][]): Rule | undefined =>
    sides.find(({ type }) => kinds.includes(type.kind));
  const [list, number, instant] = [having("list"), having("number"), having("date-time")];
  if (list?.type.kind === "list") {
    const written = checker.excerpt(list);
    return list.type.item.kind === "number"
      ? `Use sum(${written}), or one of its items.`
      : `Use count(${written}), or one of its items. To join lists, use concatenate(a, b).`;
  }
  if (having("json")) return "Say what the JSON holds, with string(…), date(…), duration(…) or 1 * ….";
  if (instant && having("date")) return conversion(checker, instant, { kind: "date" });
  if (number && having("date", "date-time", "duration"))
    return conversion(checker, number, { kind: "duration" });
  if (having("duration") && having("months")) return "Months differ in length; add each to a date in turn.";
  const other = sides.find(({ type }) => type.kind !== "text");
  return other && having("text") ? conversion(checker, other, { kind: "text" }) : null;
}

function refuse(checker: Checker, operator: Arithmetic, left: Rule, right: Rule, span: Span): null {
  return checker.report(
    "wrong-type",
    span,
    `"${operator}" does not work on ${nounFor(checker, left.type)} and ${nounFor(checker, right.type)}.`,
    advice(checker, left, right) ?? "Use numbers, or a date and a duration.",
  );
}

/** Of a number or a span. */
export function negated(rule: Rule): Rule {
  if (rule.kind === "literal" && rule.value instanceof Decimal)
    return literal(rule.value.negate(), rule.type);
  return apply(isSpan(rule.type) ? "spanNegate" : "negate", [rule], rule.type);
}

export function checkNegation(checker: Checker, syntax: SyntaxOf<"negate">): Rule | null {
  const given = check(checker, syntax.of);
  const of = given && isSpan(given.type) ? given : conform(checker, given, INTEGER, 'what follows "-"');
  return of && negated(of);
}

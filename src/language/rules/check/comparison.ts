import { literal, not } from "../build.ts";
import type { Comparison, Span, SyntaxOf } from "../syntax/syntax.ts";
import type { Order, Rule } from "../tree.ts";
import { BOOLEAN, INTEGER, TEXT, type Type } from "../types.ts";
import type { Checker } from "./checker.ts";
import { adapt, checkChoices, commonType } from "./conform.ts";
import { warnOfSelfComparison } from "./constant-conditions.ts";
import { besideEmail } from "./emails.ts";
import { check } from "./expression.ts";
import { isNullLiteral, zero } from "./nodes.ts";
import { conversion, mention, nounFor } from "./wording.ts";

const ORDERED: ReadonlySet<Type["kind"]> = new Set<Type["kind"]>([
  "null",
  "number",
  "text",
  "date",
  "date-time",
  "duration",
  "months",
]);

export function checkComparison(checker: Checker, syntax: SyntaxOf<"comparison">): Rule | null {
  const left = check(checker, syntax.left);
  const right = check(checker, syntax.right);
  if (!left || !right) return null;
  warnOfSelfComparison(checker, left, right, syntax);
  return compare(checker, syntax.operator, left, right, syntax);
}

export function compare(
  checker: Checker,
  operator: Comparison,
  left: Rule,
  right: Rule,
  span: Span,
): Rule | null {
  if (operator !== "=" && operator !== "!=") return order(checker, operator, left, right, span);
  const equality = equal(checker, left, right, span);
  return equality && operator === "!=" ? not(equality) : equality;
}

/** Whether values of the type, which `rule` gives, have an order. Reports it if not. */
export function checkOrdered(checker: Checker, rule: Rule, type: Type): boolean {
  if (type.kind === "text" && type.choices) {
    const message = `The values of ${mention(checker, rule)} have no order.`;
    checker.report("wrong-type", rule, message, 'List those that you mean, as in x in ["A", "B"].');
    return false;
  }
  if (ORDERED.has(type.kind)) return true;
  const message = `${mention(checker, rule)} is ${nounFor(checker, rule.type)}, which has no order.`;
  const suggestion = type.kind === "list" ? conversion(checker, rule, INTEGER) : null;
  checker.report("wrong-type", rule, message, suggestion ?? "Compare numbers, text, dates or durations.");
  return false;
}

function mismatch(checker: Checker, left: Rule, right: Rule, span: Span): null {
  // A date-time is narrowed to its day, and otherwise what is written out is taken to be at fault.
  const leftFirst = left.type.kind === "date-time" ? right.type.kind === "date" : left.kind === "literal";
  const [first, second] = leftFirst ? [left, right] : [right, left];
  return checker.report(
    "wrong-type",
    span,
    `${mention(checker, left)} is ${nounFor(checker, left.type)} and cannot be compared with ${nounFor(checker, right.type)}.`,
    conversion(checker, first, second.type) ??
      conversion(checker, second, first.type) ??
      "Compare values of one type.",
  );
}

function order(checker: Checker, operator: Order, first: Rule, second: Rule, span: Span): Rule | null {
  const left = adapt(checker, first, second.type);
  const right = adapt(checker, second, first.type);
  if (!checkOrdered(checker, left, left.type) || !checkOrdered(checker, right, right.type)) return null;
  if (!commonType(left.type, right.type)) return mismatch(checker, left, right, span);
  if (left.type.kind === "null") return literal(null, BOOLEAN);
  return { kind: "compare", order: operator, ...inOneCase(checker, left, right), type: BOOLEAN };
}

function inOneCase(checker: Checker, left: Rule, right: Rule): { left: Rule; right: Rule } {
  return { left: besideEmail(checker, left, right.type), right: besideEmail(checker, right, left.type) };
}

/** One side of an equality: beside text or JSON, a record stands for its id. */
export function comparable(checker: Checker, rule: Rule, other: Type): Rule {
  if (rule.type.kind === "record" && (other.kind === "text" || other.kind === "json")) {
    const id: Rule = { kind: "field", of: rule, entity: rule.type.entity, field: "id", type: TEXT };
    return checker.locate(id, checker.spanOf(rule));
  }
  return rule.type.kind === "json" ? adapt(checker, rule, other.kind === "record" ? TEXT : other) : rule;
}

/** Whether values of the type, which `rule` gives, can be equal. Reports it if not. */
export function checkEquatable(checker: Checker, rule: Rule, type: Type): boolean {
  if (type.kind !== "list" && type.kind !== "context" && type.kind !== "file") return true;
  const written = checker.excerpt(rule);
  const suggestions = {
    list: `Write "x in ${written}" to look for an item, or use count(${written}).`,
    context: "Compare one of its entries.",
    file: "A file can only be compared with null.",
  };
  const message = `${mention(checker, rule)} is ${nounFor(checker, rule.type)}, which cannot be compared.`;
  checker.report("wrong-type", rule, message, suggestions[type.kind]);
  return false;
}

export function isStrict(checker: Checker, left: Rule, right: Rule): boolean {
  return (
    !isNullLiteral(left) && !isNullLiteral(right) && (checker.isThroughMe(left) || checker.isThroughMe(right))
  );
}

export function equal(checker: Checker, first: Rule, second: Rule, span: Span): Rule | null {
  if (isNullLiteral(first) || isNullLiteral(second))
    return isEmpty(checker, isNullLiteral(first) ? second : first);
  if (isEmptyList(second) && first.type.kind === "list") return hasNoItems(first);
  if (isEmptyList(first) && second.type.kind === "list") return hasNoItems(second);
  const left = trimmedBeside(checker, comparable(checker, first, second.type), second);
  const right = trimmedBeside(checker, comparable(checker, second, first.type), first);
  if (!checkEquatable(checker, left, left.type) || !checkEquatable(checker, right, right.type)) return null;
  if (!commonType(left.type, right.type)) return mismatch(checker, left, right, span);
  if (!checkChoices(checker, left, right.type) || !checkChoices(checker, right, left.type)) return null;
  return {
    kind: "equal",
    ...inOneCase(checker, left, right),
    strict: isStrict(checker, left, right),
    type: BOOLEAN,
  };
}

/** So that `Order[number = request.number]` finds what `number := request.number` has stored. */
function trimmedBeside(checker: Checker, rule: Rule, other: Rule): Rule {
  if (rule.kind !== "json-as" || other.kind !== "field") return rule;
  const field = checker.context.vocabulary.entities.get(other.entity)?.fields.get(other.field);
  return field?.trims ? checker.locate({ ...rule, isTrimmed: true }, checker.spanOf(rule)) : rule;
}

function isEmpty(checker: Checker, rule: Rule): Rule | null {
  const { type } = rule;
  if (type.kind === "list" && rule.kind !== "list" && rule.kind !== "literal") return hasNoItems(rule);
  if (type.kind !== "file" && !checkEquatable(checker, rule, type)) return null;
  return { kind: "equal", left: rule, right: literal(null, { kind: "null" }), strict: false, type: BOOLEAN };
}

function isEmptyList(rule: Rule): boolean {
  if (rule.kind === "literal") return Array.isArray(rule.value) && rule.value.length === 0;
  return rule.kind === "list" && rule.items.length === 0;
}

function hasNoItems(list: Rule): Rule {
  const left: Rule = { kind: "aggregate", aggregate: "count", list, type: INTEGER };
  return { kind: "equal", left, right: zero(), strict: false, type: BOOLEAN };
}

import { Decimal, QUOTIENT_PLACES } from "../../../common/values/decimal.ts";
import type { Value } from "../../../common/values/value.ts";
import { wholeNumberOf } from "../scalar-functions.ts";
import type { Syntax, SyntaxOf } from "../syntax/syntax.ts";
import type { Aggregate, Iteration, Rule, RuleOf } from "../tree.ts";
import { BOOLEAN, INTEGER, itemType, listType, type Type } from "../types.ts";
import { freeVariables } from "../walk.ts";
import type { Checker } from "./checker.ts";
import { checkOrdered } from "./comparison.ts";
import { adapt, conform, JSON_TYPE, numberType, unify } from "./conform.ts";
import { constantOf } from "./constant.ts";
import { check, checkCondition } from "./expression.ts";
import { jsonMemberOf } from "./paths.ts";
import { mention, nounFor } from "./wording.ts";

type Loop = SyntaxOf<"some" | "every" | "for">;

export function listOf(checker: Checker, items: readonly Rule[]): Rule | null {
  const nested = items.find(({ type }) => type.kind === "list");
  if (nested)
    return checker.report("wrong-type", nested, "A list cannot hold a list.", "Give single values.");
  const unified = unify(checker, items, "item");
  return unified && { kind: "list", items: unified.rules, type: listType(unified.type) };
}

/** The rule if it is a list; JSON is read as one. */
export function asList(checker: Checker, rule: Rule | null): Rule | null {
  if (!rule || rule.type.kind === "list") return rule;
  if (rule.type.kind === "json") return adapt(checker, rule, listType(JSON_TYPE));
  const message = `${mention(checker, rule)} is ${nounFor(checker, rule.type)}, not a list.`;
  return checker.report("wrong-type", rule, message, "Give a list, or use the value directly.");
}

export function checkQuantifier(checker: Checker, syntax: Loop, kind: "some" | "every"): Rule | null {
  const iteration = checkIteration(checker, syntax, checkCondition);
  return iteration && { kind, ...iteration, type: BOOLEAN };
}

/** As a path through a list does, it joins the results if they are lists. */
export function checkFor(checker: Checker, syntax: Loop): Rule | null {
  const iteration = checkIteration(checker, syntax, check);
  if (!iteration) return null;
  const { type } = iteration.body;
  return { kind: "map", ...iteration, type: type.kind === "list" ? type : listType(type) };
}

function checkIteration(checker: Checker, syntax: Loop, checkBody: typeof check): Iteration | null {
  const name = syntax.variable.text;
  checker.checkVariableName(syntax.variable);
  const list = asList(checker, check(checker, syntax.list));
  const variable = list && checker.variable(name, itemType(list.type), list);
  const body = checker.within([{ name, variable, by: "quantifier" }], () => checkBody(checker, syntax.body));
  return list && variable && body && { list, variable: variable.name, body };
}

export function checkBracket(checker: Checker, syntax: SyntaxOf<"bracket">): Rule | null {
  const of = check(checker, syntax.of);
  const list = asList(checker, of);
  const variable = list && checker.variable("item", itemType(list.type), list);
  const inside = checkInside(checker, syntax.inside, variable);
  if (!of || !list || !variable || !inside) return null;
  const isJson = of.type.kind === "json";
  if (inside.type.kind === "number") {
    const value = constantOf(inside);
    // An argument of a named rule is no more its author's mistake than data is.
    if (
      value === undefined ||
      (checker.parameters && !wholePosition(value) && syntax.inside.kind !== "number")
    )
      return { kind: "item-at", list, position: inside, type: variable.type };
    const position = positionOf(checker, value, syntax.inside);
    if (position === null) return null;
    return isJson
      ? { kind: "json-get", of, key: position, type: JSON_TYPE }
      : { kind: "index", list, position, type: variable.type };
  }
  const key = isJson && inside.type.kind === "text" ? constantOf(inside) : undefined;
  if (typeof key === "string") return jsonMemberOf(of, key);
  const body = conform(checker, inside, BOOLEAN, "a filter");
  return body && { kind: "filter", list, variable: variable.name, body, type: list.type };
}

/** A filter sees the item's fields, and a position does not. Often only the type tells which it is. */
function checkInside(checker: Checker, syntax: Syntax, variable: RuleOf<"variable"> | null): Rule | null {
  const checkAs = (by: "filter" | "position"): Rule | null =>
    checker.within([{ name: "item", variable, by }], () => check(checker, syntax));
  if (variable && (syntax.kind === "arithmetic" || syntax.kind === "negate")) return checkAs("position");
  const inside = checkAs("filter");
  if (!variable || inside?.type.kind !== "number" || !freeVariables(inside).has(variable.name)) return inside;
  const position = checker.mayExpand(syntax) ? checkAs("position") : null;
  return conform(checker, position, INTEGER, "a position");
}

function wholePosition(value: Value): number | null {
  return value instanceof Decimal ? wholeNumberOf(value) : null;
}

function positionOf(checker: Checker, value: Value, syntax: Syntax): number | null {
  const position = wholePosition(value);
  if (position) return position;
  const message = position === 0 ? "Positions count from 1." : "A position must be a whole number.";
  return checker.report("wrong-type", syntax, message, "Write [1] for the first item, or [-1] for the last.");
}

/** Of one list, or of several values. */
export function checkAggregate(checker: Checker, aggregate: Aggregate, items: readonly Rule[]): Rule | null {
  const [first = null] = items;
  const given = items.length === 1 ? asList(checker, first) : listOf(checker, items);
  if (!first || !given) return null;
  if (aggregate === "count") return { kind: "aggregate", aggregate, list: given, type: INTEGER };
  if (items.length > 1)
    checker.locate(given, { ...checker.spanOf(first), end: checker.spanOf(items.at(-1) ?? first).end });
  if (itemType(given.type).kind === "duration")
    return { kind: "aggregate", aggregate, list: given, type: itemType(given.type) };
  const needsNumbers = aggregate === "sum" || aggregate === "mean" || itemType(given.type).kind === "json";
  const list = needsNumbers ? conform(checker, given, listType(INTEGER), `what ${aggregate} takes`) : given;
  if (!list) return null;
  const item = itemType(list.type);
  if (!needsNumbers && !checkOrdered(checker, list, item)) return null;
  return { kind: "aggregate", aggregate, list, type: resultType(aggregate, item) };
}

function resultType(aggregate: Aggregate, item: Type): Type {
  if (item.kind !== "number") return aggregate === "sum" ? INTEGER : item;
  return aggregate === "mean" ? numberType(QUOTIENT_PLACES, item.money) : item;
}

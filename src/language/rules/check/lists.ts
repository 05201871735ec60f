import { Decimal, QUOTIENT_PLACES } from "../../../common/values/decimal.ts";
import { wholeNumberOf } from "../scalar-functions.ts";
import type { Syntax, SyntaxOf } from "../syntax/syntax.ts";
import type { Aggregate, Rule } from "../tree.ts";
import { BOOLEAN, INTEGER, itemType, listType, type Type } from "../types.ts";
import type { Checker } from "./checker.ts";
import { checkOrdered } from "./comparison.ts";
import { adapt, conform, JSON_TYPE, numberType, unify } from "./conform.ts";
import { constantOf } from "./constant.ts";
import { check, checkCondition } from "./expression.ts";
import { mention, nounFor } from "./wording.ts";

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

export function checkQuantifier(checker: Checker, syntax: SyntaxOf<"some" | "every">): Rule | null {
  const name = syntax.variable.text;
  checker.checkVariableName(syntax.variable);
  const list = asList(checker, check(checker, syntax.list));
  const variable = list && checker.variable(name, itemType(list.type), list);
  const body = checker.within([{ name, variable, by: "quantifier" }], () =>
    checkCondition(checker, syntax.body),
  );
  return (
    list && variable && body && { kind: syntax.kind, list, variable: variable.name, body, type: BOOLEAN }
  );
}

export function checkBracket(checker: Checker, syntax: SyntaxOf<"bracket">): Rule | null {
  const of = check(checker, syntax.of);
  const list = asList(checker, of);
  const variable = list && checker.variable("item", itemType(list.type), list);
  const inside = checker.within([{ name: "item", variable, by: "filter" }], () =>
    check(checker, syntax.inside),
  );
  if (!of || !list || !variable || !inside) return null;
  const isJson = of.type.kind === "json";
  if (inside.type.kind === "number") {
    const position = positionOf(checker, inside, syntax.inside);
    if (position === null) return null;
    return isJson
      ? { kind: "json-get", of, key: position, type: JSON_TYPE }
      : { kind: "index", list, position, type: variable.type };
  }
  const key = isJson && inside.type.kind === "text" ? constantOf(inside) : undefined;
  if (typeof key === "string") return { kind: "json-get", of, key, type: JSON_TYPE };
  const body = conform(checker, inside, BOOLEAN, "a filter");
  return body && { kind: "filter", list, variable: variable.name, body, type: list.type };
}

function positionOf(checker: Checker, index: Rule, syntax: Syntax): number | null {
  const value = constantOf(index);
  const position = value instanceof Decimal ? wholeNumberOf(value) : null;
  if (position) return position;
  const message = position === 0 ? "Positions count from 1." : "A position must be a constant whole number.";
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

import type { Value } from "../../../common/values/value.ts";
import { apply } from "../build.ts";
import type { Rule } from "../tree.ts";
import { itemType, listType, TEXT, type Type } from "../types.ts";
import type { Checker } from "./checker.ts";

function single(type: Type): Type {
  return type.kind === "list" ? type.item : type;
}

function isEmail(type: Type): boolean {
  const item = single(type);
  return item.kind === "text" && item.email === true;
}

function lowerCased(value: Value): Value {
  if (Array.isArray(value)) return value.map(lowerCased);
  return typeof value === "string" ? value.toLowerCase() : value;
}

/** An email field holds lower case, so a text or a list of texts that is compared with one is put in it too. */
export function besideEmail(checker: Checker, rule: Rule, other: Type): Rule {
  if (!isEmail(other) || isEmail(rule.type) || single(rule.type).kind !== "text") return rule;
  if (rule.kind === "literal") return { ...rule, value: lowerCased(rule.value) };
  if (rule.type.kind !== "list") return apply("lower", [rule], TEXT);
  const type = listType(TEXT);
  if (rule.kind === "list")
    return { ...rule, items: rule.items.map((item) => besideEmail(checker, item, other)), type };
  const item = checker.variable("item", itemType(rule.type), rule);
  return { kind: "map", list: rule, variable: item.name, body: apply("lower", [item], TEXT), type };
}

import { QUOTIENT_PLACES } from "../../../common/values/decimal.ts";
import { literal } from "../build.ts";
import { closest } from "../names.ts";
import { quoted } from "../syntax/source.ts";
import type { Rule } from "../tree.ts";
import { itemType, listType, TEXT, type Type } from "../types.ts";
import type { Checker } from "./checker.ts";
import { complete } from "./nodes.ts";
import { conversion, either, mention, nounFor } from "./wording.ts";

export const JSON_TYPE: Type = { kind: "json" };

/** The type that holds the values of both; null if there is none. */
export function commonType(left: Type, right: Type): Type | null {
  if (left.kind === "null") return right;
  if (right.kind === "null") return left;
  if (left.kind === "number" && right.kind === "number") {
    return numberType(Math.max(left.scale, right.scale), left.money || right.money);
  }
  if (left.kind === "text" && right.kind === "text") {
    if (left.email && right.email) return left;
    if (!left.choices || !right.choices) return TEXT;
    return { kind: "text", choices: [...new Set([...left.choices, ...right.choices])] };
  }
  if (left.kind === "list" && right.kind === "list") {
    const item = commonType(left.item, right.item);
    return item && listType(item);
  }
  if (left.kind === "context" && right.kind === "context") {
    const entries = new Map<string, Type>();
    for (const [key, type] of left.entries) {
      const other = right.entries.get(key);
      const common = other && commonType(type, other);
      if (!common) return null;
      entries.set(key, common);
    }
    return entries.size === right.entries.size ? { kind: "context", entries } : null;
  }
  if (left.kind === "record" && right.kind === "record") return left.entity === right.entity ? left : null;
  return left.kind === right.kind ? left : null;
}

export function numberType(scale: number, money: boolean | undefined): Type {
  return money ? { kind: "number", scale, money } : { kind: "number", scale };
}

/** What JSON becomes where this type is wanted. It keeps its own places, and may be any text. */
function typeFromJson(wanted: Type): Type | null {
  switch (wanted.kind) {
    case "number":
      return numberType(Math.max(wanted.scale, QUOTIENT_PLACES), wanted.money);
    case "text":
      return TEXT;
    case "list": {
      const item = typeFromJson(wanted.item);
      return item && listType(item);
    }
    case "null":
      return JSON_TYPE;
    case "record":
    case "file":
    case "context":
      return null;
    case "boolean":
    case "date":
    case "date-time":
    case "json":
    case "duration":
    case "months":
      return wanted;
  }
}

function fromJson(checker: Checker, rule: Rule, wanted: Type): Rule {
  const type = typeFromJson(wanted);
  if (!type || type.kind === "json") return rule;
  if (rule.type.kind === "json") return { kind: "json-as", of: rule, type };
  if (type.kind !== "list" || type.item.kind === "json") return rule;
  const item = checker.variable("item", JSON_TYPE, rule);
  return {
    kind: "map",
    list: rule,
    variable: item.name,
    body: { kind: "json-as", of: item, type: type.item },
    type,
  };
}

/** Gives null and JSON, which have no type of their own, the one that is wanted. Leaves the rest. */
export function adapt(checker: Checker, rule: Rule, wanted: Type): Rule {
  const { type } = rule;
  let adapted = rule;
  if (type.kind === "null") adapted = literal(wanted.kind === "list" ? [] : null, wanted);
  else if (type.kind === "json" || itemType(type).kind === "json") adapted = fromJson(checker, rule, wanted);
  return checker.locate(adapted, checker.spanOf(rule));
}

/** The rule as the wanted type, or a mistake. `needer` completes `…, but a condition must be`. */
export function conform(checker: Checker, rule: Rule | null, wanted: Type, needer: string): Rule | null {
  if (!rule || wanted.kind === "json") return rule;
  const adapted = adapt(checker, rule, wanted);
  if (commonType(adapted.type, wanted)) return checkChoices(checker, adapted, wanted) ? adapted : null;
  const needed = nounFor(checker, wanted);
  return checker.report(
    "wrong-type",
    rule,
    `${mention(checker, rule)} is ${nounFor(checker, rule.type)}, but ${needer} must be ${needed}.`,
    conversion(checker, rule, wanted) ?? `Give ${needed}.`,
  );
}

/** The items of a list, or the branches of an `if`, as one type. */
export function unify(
  checker: Checker,
  rules: readonly Rule[],
  what: string,
): { rules: Rule[]; type: Type } | null {
  const typed = rules.find(({ type }) => type.kind !== "null" && type.kind !== "json");
  const adapted = typed ? rules.map((rule) => adapt(checker, rule, typed.type)) : [...rules];
  let type: Type = typed?.type ?? { kind: "null" };
  for (const rule of adapted) {
    const common = commonType(type, rule.type);
    if (!common) {
      const needed = nounFor(checker, type);
      const other =
        type.kind === "context" && rule.type.kind === "context" ? "one with other entries" : needed;
      return checker.report(
        "wrong-type",
        rule,
        `${mention(checker, rule)} is ${nounFor(checker, rule.type)}, but another ${what} is ${other}.`,
        conversion(checker, rule, type) ?? `Give every ${what} the same type.`,
      );
    }
    type = common;
  }
  return { rules: adapted, type };
}

/** Whether every text written in the rule is one of the type's choices, if it has any. */
export function checkChoices(checker: Checker, rule: Rule, type: Type): boolean {
  const single = type.kind === "list" ? type.item : type;
  if (single.kind !== "text" || !single.choices) return true;
  const { choices } = single;
  if (rule.kind === "if" || rule.kind === "list") {
    const parts = rule.kind === "if" ? [rule.yes, rule.no] : rule.items;
    return complete(parts.map((part) => checkChoices(checker, part, type) || null)) !== null;
  }
  if (rule.kind !== "literal") return true;
  const texts: readonly unknown[] = Array.isArray(rule.value) ? rule.value : [rule.value];
  const stranger = texts.find((text) => typeof text === "string" && !choices.includes(text));
  if (typeof stranger !== "string") return true;
  const meant = closest(stranger, choices);
  checker.report(
    "unknown-value",
    rule,
    `${quoted(stranger)}${rule.constant ? `, in ${rule.constant},` : ""} is not one of the values.`,
    meant ? `Did you mean "${meant}"?` : `Use ${either(choices)}.`,
  );
  return false;
}

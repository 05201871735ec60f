import { Decimal } from "../../common/values/decimal.ts";
import {
  allOf,
  equal,
  FALSE,
  isFalse,
  isTrue,
  isVariable,
  literal,
  not,
  TRUE,
  variable,
} from "../../language/rules/build.ts";
import type { ListWalk, Rule } from "../../language/rules/tree.ts";
import { BOOLEAN, itemType, listType, recordType, TEXT, type Type } from "../../language/rules/types.ts";
import { childrenOf, mapChildren } from "../../language/rules/walk.ts";

// Builds and compares the rules of a comparison. They share subtrees, so nothing here visits a node twice.

export const ME: Rule = variable("me", recordType("user"));

export function text(value: string): Rule {
  return literal(value, TEXT);
}

/** Never null: a rule that is null does not hold. */
export function fails(rule: Rule): Rule {
  if (isTrue(rule) || isFalse(rule)) return isTrue(rule) ? FALSE : TRUE;
  return not(equal(rule, TRUE));
}

export function ifElse(condition: Rule, yes: Rule, no: Rule, type: Type = no.type): Rule {
  if (isTrue(condition) || isFalse(condition)) return isTrue(condition) ? yes : no;
  return { kind: "if", condition, yes, no, type };
}

/** `body`, a rule about `this`, of another record. Of a null record it is null. */
export function of(record: Rule, body: Rule): Rule {
  if (isVariable(record, "this")) return body;
  const isPlainField = body.kind === "field" && isVariable(body.of, "this");
  return isPlainField ? { ...body, of: record } : { kind: "about", record, body, type: body.type };
}

/** Unlike `walk`, it always binds the same name, so that equal rules have equal keys. Nest it only with another `name`. */
export function each(kind: ListWalk, list: Rule, bodyOf: (item: Rule) => Rule, name = "each"): Rule {
  const body = bodyOf(variable(name, itemType(list.type)));
  if (kind === "filter" && isTrue(body)) return list;
  if (kind === "some" && isFalse(body)) return FALSE;
  const type = {
    filter: list.type,
    sort: list.type,
    map: listType(body.type),
    some: BOOLEAN,
    every: BOOLEAN,
  }[kind];
  return { kind, list, variable: name, body, type };
}

export function implies(condition: Rule, consequence: Rule): Rule {
  return fails(allOf([condition, fails(consequence)]));
}

export function distinctNodesOf(rule: Rule): Rule[] {
  const nodes = new Set([rule]);
  for (const node of nodes) for (const child of childrenOf(node)) nodes.add(child);
  return [...nodes];
}

/** These say where a node came from, or how it is shown, and not what it gives. */
const NOT_MEANING = new Set(["constant", "shows", "money", "percent", "inHours", "choices", "email"]);

/** Hash consing: rules that are written alike get the same number. */
export class RuleKeys {
  readonly #byText = new Map<string, number>();
  readonly #byRule = new Map<Rule, number>();

  of(rule: Rule): number {
    let key = this.#byRule.get(rule);
    if (key === undefined) {
      const shape = mapChildren(rule, (child) => text(String(this.of(child))));
      const spelt = JSON.stringify(shape, (name, value: unknown) => {
        if (NOT_MEANING.has(name)) return undefined;
        return value instanceof Decimal ? String(value) : value;
      });
      key = this.#byText.get(spelt) ?? this.#byText.size;
      this.#byText.set(spelt, key);
      this.#byRule.set(rule, key);
    }
    return key;
  }
}

/** The texts that the rule spells out. */
export function textsIn(rule: Rule): string[] {
  const values = distinctNodesOf(rule).flatMap((node) =>
    node.kind === "literal" ? [node.value].flat() : [],
  );
  return [...new Set(values.filter((value) => typeof value === "string"))];
}

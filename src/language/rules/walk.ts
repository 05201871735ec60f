import type { Effect, Rule } from "./tree.ts";

/** The same node with each direct child replaced. */
export function mapChildren(rule: Rule, change: (child: Rule) => Rule): Rule {
  switch (rule.kind) {
    case "literal":
    case "variable":
    case "env":
    case "all":
      return rule;
    case "field":
    case "not":
    case "json-get":
    case "json-as":
      return { ...rule, of: change(rule.of) };
    case "about":
    case "ancestors":
      return { ...rule, record: change(rule.record), body: change(rule.body) };
    case "document":
      return { ...rule, record: change(rule.record), items: rule.items.map((item) => change(item)) };
    case "readable":
      return { ...rule, record: change(rule.record) };
    case "list":
    case "context":
    case "and":
    case "or":
    case "apply":
    case "concatenate":
      return { ...rule, items: rule.items.map((item) => change(item)) };
    case "filter":
    case "map":
    case "sort":
    case "some":
    case "every":
      return { ...rule, list: change(rule.list), body: change(rule.body) };
    case "index":
    case "aggregate":
    case "reverse":
    case "distinct":
      return { ...rule, list: change(rule.list) };
    case "item-at":
      return { ...rule, list: change(rule.list), position: change(rule.position) };
    case "range":
      return { ...rule, last: change(rule.last) };
    case "equal":
    case "compare":
      return { ...rule, left: change(rule.left), right: change(rule.right) };
    case "member":
      return { ...rule, item: change(rule.item), list: change(rule.list) };
    case "if":
      return { ...rule, condition: change(rule.condition), yes: change(rule.yes), no: change(rule.no) };
  }
}

export function childrenOf(rule: Rule): Rule[] {
  const children: Rule[] = [];
  mapChildren(rule, (child) => {
    children.push(child);
    return child;
  });
  return children;
}

/** The rule and everything in it, outermost first. */
export function nodesOf(rule: Rule): Rule[] {
  const nodes = [rule];
  for (const node of nodes) for (const child of childrenOf(node)) nodes.push(child);
  return nodes;
}

const freeVariableSets = new WeakMap<Rule, ReadonlySet<string>>();

/** The variables that must be bound from outside. */
export function freeVariables(rule: Rule): ReadonlySet<string> {
  const known = freeVariableSets.get(rule);
  if (known) return known;
  const free = new Set<string>();
  if (rule.kind === "variable") free.add(rule.name);
  if ("body" in rule) {
    for (const name of freeVariables(rule.body)) free.add(name);
    free.delete(rule.kind === "about" ? "this" : rule.variable);
    for (const name of freeVariables("record" in rule ? rule.record : rule.list)) free.add(name);
  } else {
    for (const child of childrenOf(rule)) for (const name of freeVariables(child)) free.add(name);
  }
  freeVariableSets.set(rule, free);
  return free;
}

/** What one node takes from outside the rule, besides its variables. */
export type Input =
  | { readonly kind: "field"; readonly entity: string; readonly field: string }
  | { readonly kind: "table"; readonly entity: string }
  | { readonly kind: "clock"; readonly reading: "now" | "today" }
  | { readonly kind: "setting"; readonly name: string }
  | { readonly kind: "grants" };

/** Null for a node whose value follows from its children alone. */
export function inputOf(node: Rule): Input | null {
  switch (node.kind) {
    case "field":
      return { kind: "field", entity: node.entity, field: node.field };
    case "all":
      return { kind: "table", entity: node.entity };
    case "env":
      return { kind: "setting", name: node.name };
    case "readable":
      return { kind: "grants" };
    case "apply":
      return node.operation === "now" || node.operation === "today"
        ? { kind: "clock", reading: node.operation }
        : null;
    case "literal":
    case "variable":
    case "about":
    case "list":
    case "context":
    case "filter":
    case "map":
    case "some":
    case "every":
    case "index":
    case "aggregate":
    case "equal":
    case "member":
    case "compare":
    case "and":
    case "or":
    case "not":
    case "if":
    case "json-get":
    case "json-as":
    case "sort":
    case "reverse":
    case "distinct":
    case "concatenate":
    case "range":
    case "ancestors":
    case "item-at":
    case "document":
      return null;
  }
}

/** Without looking into formulas. */
export function readsClock(rule: Rule): boolean {
  return nodesOf(rule).some((node) => inputOf(node)?.kind === "clock");
}

function bodyOf(effect: Effect): readonly Effect[] {
  switch (effect.kind) {
    case "for":
    case "if":
    case "do":
      return effect.body;
    case "let":
    case "assign":
    case "create":
    case "delete":
    case "take":
    case "call":
      return [];
  }
}

/** The effects and those in their bodies, in the order written. */
export function effectsIn(effects: readonly Effect[]): Effect[] {
  return effects.flatMap((effect) => [effect, ...effectsIn(bodyOf(effect))]);
}

/** The rules that one effect holds, without those of its body. */
export function rulesOfEffect(effect: Effect): Rule[] {
  switch (effect.kind) {
    case "assign":
      return [effect.record, effect.value];
    case "create":
      return effect.values.map(({ value }) => value);
    case "delete":
    case "take":
    case "call":
    case "do":
      return [effect.record];
    case "let":
      return [effect.value];
    case "for":
      return [effect.list];
    case "if":
      return [effect.condition];
  }
}

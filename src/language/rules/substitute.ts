import { costOf } from "./check/cost.ts";
import type { Effect, Rule, RuleOf } from "./tree.ts";
import { freeVariables, mapChildren } from "./walk.ts";

export type Substitution = ReadonlyMap<string, (variable: RuleOf<"variable">) => Rule>;

/** The rule with each of these free variables replaced. */
export function substituted(rule: Rule, substitution: Substitution): Rule {
  const free = freeVariables(rule);
  const wanted = new Map([...substitution].filter(([name]) => free.has(name)));
  if (wanted.size === 0) return rule;
  if (rule.kind === "variable") return wanted.get(rule.name)?.(rule) ?? rule;
  if (rule.kind !== "about") return mapChildren(rule, (child) => substituted(child, wanted));
  const record = substituted(rule.record, wanted);
  wanted.delete("this");
  return { ...rule, record, body: substituted(rule.body, wanted) };
}

/** Whether it can be written out in place of its name. Names for sums of names double in size with each. */
export function isSmall(rule: Rule): boolean {
  return costOf(rule).steps <= 1000;
}

/** The same for every rule of the effects and their bodies. */
export function substitutedIn(effects: readonly Effect[], substitution: Substitution): Effect[] {
  const rule = (each: Rule): Rule => substituted(each, substitution);
  const body = (each: readonly Effect[]): Effect[] => substitutedIn(each, substitution);
  function changed(effect: Effect): Effect {
    switch (effect.kind) {
      case "assign":
        return { ...effect, record: rule(effect.record), value: rule(effect.value) };
      case "create":
        return { ...effect, values: effect.values.map((each) => ({ ...each, value: rule(each.value) })) };
      case "delete":
      case "take":
      case "call":
        return { ...effect, record: rule(effect.record) };
      case "let":
        return { ...effect, value: rule(effect.value) };
      case "for":
        return { ...effect, list: rule(effect.list), body: body(effect.body) };
      case "if":
        return { ...effect, condition: rule(effect.condition), body: body(effect.body) };
      case "do":
        return { ...effect, record: rule(effect.record), body: body(effect.body) };
    }
  }
  return effects.map(changed);
}

import { pathRule, roundedIn } from "../../model/currencies.ts";
import type { Field } from "../../model/model.ts";
import { isVariable, nothing, thisRecord } from "../../rules/build.ts";
import type { Assignment, Effect, Rule } from "../../rules/tree.ts";
import { freeVariables, mapChildren } from "../../rules/walk.ts";
import type { Draft, Writable } from "../draft.ts";
import { effectsWithKnowledge } from "./effects.ts";
import { equivalentsOf, fieldAtNode, type Knowledge } from "./equivalents.ts";
import { denominationOf, shared } from "./inference.ts";

/**
 * Writes the rounding to a currency's places into each formula, default and effect that gives a `money in` field
 * its value, so that the engine, SQL and the verifier need know nothing of it. A sum of amounts in the field's own
 * currency needs none. That keeps such a formula stored, and proofs about it as easy as those about `money`.
 */
export function roundAmounts(draft: Draft, effectLists: readonly (readonly Effect[])[]): void {
  const outermost: Knowledge = { draft, variables: new Map() };
  for (const entity of draft.entities.values()) {
    for (const field of entity.fields.values()) {
      if (field.type.kind !== "money in") continue;
      const currency = pathRule(draft, thisRecord(entity.name), field.type.path);
      const round = (rule: Rule): Rule => rounded(rule, currency, field, outermost);
      if (field.formula) field.formula = { ...field.formula, rule: round(field.formula.rule) };
      if (field.default) field.default = round(field.default);
    }
  }

  // They are changed in place, since their places in the source are kept by identity.
  const done = new Set<Assignment>();
  for (const [effect, known] of effectLists.flatMap((list) => [...effectsWithKnowledge(list, outermost)])) {
    if (effect.kind !== "assign" && effect.kind !== "create") continue;
    for (const assignment of effect.kind === "assign" ? [effect] : effect.values) {
      const field = draft.entities.get(effect.entity)?.fields.get(assignment.field);
      if (field?.type.kind !== "money in" || done.has(assignment)) continue;
      const currency =
        effect.kind === "assign"
          ? pathRule(draft, effect.record, field.type.path)
          : ofNewRecord(draft, pathRule(draft, thisRecord(effect.entity), field.type.path), effect.values);
      if (currency)
        (assignment as Writable<Assignment>).value = rounded(assignment.value, currency, field, known);
      done.add(assignment);
    }
  }
}

/** JSON is left as it is: it is input, which is refused if it has too many places. */
function rounded(rule: Rule, currency: Rule, field: Field, known: Knowledge): Rule {
  if (rule.type.kind !== "number") return rule;
  const given = denominationOf(rule, known);
  const isSame = given.kind !== "in" || shared(given.currencies, equivalentsOf(currency, known)).length > 0;
  if (isSame && "isExact" in given && given.isExact) return rule;
  const result = roundedIn(rule, currency, field);
  const at = known.draft.places.get(rule);
  if (at) known.draft.places.set(result, at);
  return result;
}

/** A rule about a record that is about to be made, in terms of the values that make it. Null if that cannot be said. */
function ofNewRecord(draft: Draft, rule: Rule, values: readonly Assignment[]): Rule | null {
  let isKnown = true;
  function resolved(node: Rule, within: readonly Field[]): Rule {
    if (!freeVariables(node).has("this")) return node;
    if (node.kind !== "field" || !isVariable(node.of, "this")) {
      // A filter's variable could capture one of the effect's.
      isKnown &&= node.kind !== "variable" && !("variable" in node);
      return mapChildren(node, (child) => resolved(child, within));
    }
    const given = values.find(({ field }) => field === node.field)?.value;
    if (given?.type.kind === "json" && node.type.kind === "text")
      return { kind: "json-as", of: given, type: node.type };
    if (given) {
      isKnown &&= given.type.kind === node.type.kind;
      return given;
    }
    const field = fieldAtNode(draft, node);
    const source = field?.formula?.rule ?? field?.default;
    if (field && source && !within.includes(field)) return resolved(source, [...within, field]);
    isKnown &&= !source && !field?.system && node.type.kind !== "boolean";
    return nothing(node.type);
  }
  const result = resolved(rule, []);
  return isKnown ? result : null;
}

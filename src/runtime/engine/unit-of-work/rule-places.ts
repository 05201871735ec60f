import { memoized } from "../../../common/values/cache.ts";
import { actionRowsOf, rulesOf, rulesOfDelivery } from "../../../language/model/inventory.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Model } from "../../../language/model/model.ts";
import type { Effect, Rule } from "../../../language/rules/tree.ts";
import { effectsIn, nodesOf, rulesOfEffect } from "../../../language/rules/walk.ts";

/** Where each rule stands in the specification, in the specification's own words. */
function placesOfRules(model: Model): Map<Rule, string> {
  const places = new Map<Rule, string>();
  function name(entity: string | null, place: string, ...rules: (Rule | null | undefined)[]): void {
    const text = entity === null ? place : `${entityOf(model, entity).label}, ${place}`;
    for (const rule of rules) if (rule) places.set(rule, text);
  }
  const rulesIn = (effects: readonly Effect[]): Rule[] => effectsIn(effects).flatMap(rulesOfEffect);
  for (const { place, entity, rule } of rulesOf(model)) name(entity, place, rule);
  for (const entity of model.entities.values()) {
    const at = (place: string, line: number, ...rules: (Rule | null | undefined)[]): void =>
      name(entity.name, `${place}, line ${line}`, ...rules);
    at("On create", entity.line, ...rulesIn(entity.onCreate));
    at("On update", entity.line, ...rulesIn(entity.onUpdate));
    for (const { label, line, required, ...field } of entity.fields.values()) {
      at(`${label}, Formula`, line, field.formula?.rule);
      at(`${label}, Default`, line, field.default);
      at(`${label}, Required`, line, typeof required === "boolean" ? null : required);
      at(`${label}, Choose from`, line, field.chooseFrom);
      at(`${label}, Show when`, line, field.showWhen);
    }
    for (const { line, rule } of entity.validations) at("validation", line, rule);
    for (const { line, rule } of entity.warnings) at("warning", line, rule);
    for (const { action, row } of actionRowsOf(entity)) {
      at(`${action.label}, When`, row.line, row.when);
      at(`${action.label}, Does`, row.line, ...rulesIn(row.does));
    }
  }
  for (const { entity, line, where } of model.grants) name(entity, `grant, line ${line}`, where);
  for (const { entity, label, line, when, delivery } of model.calls.values())
    name(entity, `call ${label}, line ${line}`, when, ...rulesOfDelivery(delivery));
  return places;
}

/**
 * Gives the place of a rule or of a node in one, or null if the specification has none for it. The engine seldom runs a rule as
 * it was written: it joins it to others, or copies it to mask it. Such a rule is placed by the nodes that it has kept.
 */
export const placeFinder: (model: Model) => (rule: Rule) => string | null = memoized((model: Model) => {
  const ofRules = placesOfRules(model);
  // Null for a node that rules in different places share.
  const ofNodes = new Map<Rule, string | null>();
  for (const [rule, place] of ofRules) {
    for (const node of nodesOf(rule))
      if (node.kind !== "literal")
        ofNodes.set(node, ofNodes.has(node) && ofNodes.get(node) !== place ? null : place);
  }
  return memoized(
    (rule: Rule) => ofRules.get(rule) ?? nodesOf(rule).flatMap((node) => ofNodes.get(node) ?? [])[0] ?? null,
  );
});

/** The places of these nodes as one text, or null if none has any. */
export const placesOfAll: (model: Model) => (nodes: ReadonlySet<Rule>) => string | null = memoized(
  (model: Model) =>
    memoized((nodes: ReadonlySet<Rule>) => {
      const places = [...nodes].flatMap((node) => placeFinder(model)(node) ?? []);
      return [...new Set(places)].join("; ") || null;
    }),
);

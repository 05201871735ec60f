import { memoized } from "../../../common/values/cache.ts";
import { rulesOf } from "../../../language/model/inventory.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Model } from "../../../language/model/model.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { nodesOf } from "../../../language/rules/walk.ts";

/** Where each rule stands in the specification, in the specification's own words. */
function placesOfRules(model: Model): Map<Rule, string> {
  const places = new Map<Rule, string>();
  for (const { place, entity, rule, origin } of rulesOf(model)) {
    const text = origin ? `${origin.label}, line ${origin.line}` : place;
    if (origin || !places.has(rule))
      places.set(rule, entity === null ? text : `${entityOf(model, entity).label}, ${text}`);
  }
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

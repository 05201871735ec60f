import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Model } from "../../../language/model/model.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { childrenOf } from "../../../language/rules/walk.ts";

type Entities = Pick<Model, "entities">;

/** Whether the node is a list that can be as long as a table: an entity, or a way back. */
export function isTableList(model: Entities, rule: Rule): boolean {
  if (rule.kind === "all") return true;
  return rule.kind === "field" && fieldOf(entityOf(model, rule.entity), rule.field).type.kind === "referrers";
}

const verdicts = new WeakMap<Rule, boolean>();

export function mentionsTableList(model: Entities, rule: Rule): boolean {
  let verdict = verdicts.get(rule);
  if (verdict === undefined) {
    verdict = isTableList(model, rule) || childrenOf(rule).some((child) => mentionsTableList(model, child));
    verdicts.set(rule, verdict);
  }
  return verdict;
}

/** Whether working out the node itself means going through such a list: a job for the database. */
export function walksTableList(model: Entities, rule: Rule): boolean {
  if (isTableList(model, rule)) return true;
  if ("list" in rule && walksTableList(model, rule.list)) return true;
  if (rule.kind === "concatenate") return rule.items.some((item) => walksTableList(model, item));
  if (rule.kind === "map" || rule.kind === "about") {
    return rule.body.type.kind === "list" && walksTableList(model, rule.body);
  }
  if (rule.kind !== "if" || rule.type.kind !== "list") return false;
  return walksTableList(model, rule.yes) || walksTableList(model, rule.no);
}

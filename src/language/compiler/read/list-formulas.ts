import { literal, member, not, nothing, variable } from "../../rules/build.ts";
import type { Rule } from "../../rules/tree.ts";
import { BOOLEAN, itemType } from "../../rules/types.ts";
import type { FieldDraft } from "../draft.ts";

/** No name that the checker gives a variable is without a number. */
const ITEM = "item#";

/**
 * A formula's rule, made to give what its field could hold: no null and nothing twice, and choices in their declared
 * order. Every back end can then read a list formula as its rule.
 */
export function fittedToList({ type, ruleType }: FieldDraft, rule: Rule): Rule {
  if (ruleType.kind !== "list") return rule;
  const item = variable(ITEM, itemType(ruleType));
  const filter = (list: Rule, body: Rule): Rule => ({
    kind: "filter",
    list,
    variable: ITEM,
    body,
    type: ruleType,
  });
  if ("choices" in type) return filter(literal(type.choices, ruleType), member(item, rule));
  const isNull: Rule = { kind: "equal", left: item, right: nothing(item.type), strict: false, type: BOOLEAN };
  return { kind: "distinct", list: filter(rule, not(isNull)), type: ruleType };
}

import { composed } from "../../../common/values/text.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { mapChildren } from "../../../language/rules/walk.ts";

function composedLiteral(rule: Rule): Rule {
  if (rule.kind !== "literal" || rule.type.kind !== "text" || typeof rule.value !== "string") return rule;
  const value = composed(rule.value);
  return value === rule.value ? rule : { ...rule, value };
}

/**
 * A caller's filter with the accents of its texts composed, as they are stored. An equality also takes the text as
 * it was written, which is how format version 1 may have stored it.
 */
export function withComposedTexts(rule: Rule): Rule {
  if (rule.kind === "literal") return composedLiteral(rule);
  const changed = mapChildren(rule, withComposedTexts);
  if (rule.kind !== "equal" || changed.kind !== "equal") return changed;
  // Only beside a plain field, so that the rule cannot double with each level.
  const [field, text] = rule.left.kind === "field" ? [rule.left, rule.right] : [rule.right, rule.left];
  const isRespelt = field.kind === "field" && field.of.kind === "variable" && composedLiteral(text) !== text;
  return isRespelt ? { kind: "or", items: [changed, rule], type: rule.type } : changed;
}

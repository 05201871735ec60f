import type { Snippet } from "../../../common/syntax/markdown/snippet.ts";
import { actionRowsOf, effectListsOf, rulesOf } from "../../model/inventory.ts";
import type { Model } from "../../model/model.ts";
import { fieldRule, thisRecord } from "../../rules/build.ts";
import type { Rule, RuleOf } from "../../rules/tree.ts";
import { childrenOf, effectsIn, nodesOf, rulesOfEffect } from "../../rules/walk.ts";
import type { Draft } from "../draft.ts";
import { readsMoneyIn } from "./display.ts";
import { effectsWithKnowledge } from "./effects.ts";
import { binding, type Equality, type Knowledge, withRecord } from "./equivalents.ts";
import { denominationOf, merged } from "./inference.ts";

/** An exchange rate has more. Only the warning relies on this: rounding and signs take any fraction for a rate. */
const QUANTITY_PLACES = 3;

/** Warns of each cell that adds or compares amounts which are not known to be in one currency. */
export function checkMixedCurrencies(draft: Draft, model: Model): void {
  function warn(at: Snippet | undefined, rule: Rule, known: Knowledge): void {
    if (!at || !readsMoneyIn(draft, rule) || !mixes(rule, known)) return;
    draft.report.add(
      "mixed-currencies",
      at,
      "This adds or compares amounts that may be in different currencies.",
      'Convert one in a Formula, as in "total * rate", or say that their currencies are the same: "currency = order.currency".',
    );
  }
  for (const { place, rule } of rulesOf(model))
    if (place !== "effect") warn(draft.places.get(rule), rule, knowledgeAt(draft, [rule]));
  const rows = [...model.entities.values()].flatMap(actionRowsOf);
  for (const { effects } of effectListsOf(model)) {
    const guard = rows.find(({ row }) => row.does === effects)?.row.when ?? [];
    const outer = knowledgeAt(draft, [guard, effectsIn(effects).flatMap(rulesOfEffect)].flat());
    for (const [effect, known] of effectsWithKnowledge(effects, outer))
      for (const rule of rulesOfEffect(effect)) warn(draft.places.get(effects), rule, known);
  }
}

function equalitiesIn(rule: Rule): Equality[] {
  return nodesOf(rule).flatMap((node): Equality[] => {
    if (node.kind !== "equal") return [];
    const isNull = [node.left, node.right].some((side) => side.kind === "literal" && side.value === null);
    return !isNull && ["text", "record"].includes(node.left.type.kind) ? [[node.left, node.right]] : [];
  });
}

/** An author who compares two currencies, in these rules, a validation or a Choose from, has thought of the matter. */
function knowledgeAt(draft: Draft, rules: readonly Rule[]): Knowledge {
  function ofEntity(name: string): Equality[] {
    const entity = draft.entities.get(name);
    const choices = [...(entity?.fields.values() ?? [])].flatMap((field) =>
      field.chooseFrom && field.type.kind === "reference"
        ? withRecord(field.chooseFrom, fieldRule(thisRecord(name), field), "item")
        : [],
    );
    const validations = entity?.validations.flatMap(({ rule, implied }) => (implied ? [] : rule)) ?? [];
    return [...validations, ...choices].flatMap(equalitiesIn);
  }
  function along({ of, entity }: RuleOf<"field">): Equality[] {
    const own = ofEntity(entity).map(
      ([left, right]): Equality => [withRecord(left, of), withRecord(right, of)],
    );
    return of.kind === "field" ? [...own, ...along(of)] : own;
  }
  return {
    draft,
    variables: new Map(),
    quantityPlaces: QUANTITY_PLACES,
    assumed: (rule) => [...rules.flatMap(equalitiesIn), ...along(rule)],
  };
}

function mixes(rule: Rule, known: Knowledge): boolean {
  if (rule.kind === "aggregate" && denominationOf(rule, known).kind === "mixed") return true;
  const sides = sidesOf(rule).map((side) => denominationOf(side, known));
  const amounts = sides.filter(({ kind }) => kind === "in" || kind === "mixed");
  if (amounts.length > 1 && amounts.reduce(merged).kind === "mixed") return true;
  const inner =
    "variable" in rule && "list" in rule ? binding(known, rule.variable, { list: rule.list }) : known;
  return childrenOf(rule).some((child) => mixes(child, inner));
}

/** What the node adds or compares. */
function sidesOf(rule: Rule): Rule[] {
  const isSum = rule.kind === "apply" && (rule.operation === "add" || rule.operation === "subtract");
  return isSum || ["equal", "compare", "member"].includes(rule.kind) ? childrenOf(rule) : [];
}

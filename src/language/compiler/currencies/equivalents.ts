import { isToOne, isWayBack } from "../../../common/field-types/index.ts";
import type { Field } from "../../model/model.ts";
import { conjunctsOf, isVariable } from "../../rules/build.ts";
import { substituted } from "../../rules/substitute.ts";
import type { Rule, RuleOf } from "../../rules/tree.ts";
import { freeVariables } from "../../rules/walk.ts";
import type { Draft } from "../draft.ts";

// Other ways to write the same currency. In `sum(lines.amount)`, each `item.order.currency` is `this.currency`.

/** Two rules that give the same. */
export type Equality = readonly [Rule, Rule];

export interface Knowledge {
  readonly draft: Draft;
  /** What each variable ranges over, or stands for. */
  readonly variables: ReadonlyMap<string, { readonly list: Rule } | { readonly value: Rule }>;
  /** What else is taken to be equal, where this rule is used. */
  readonly assumed?: (rule: RuleOf<"field">) => readonly Equality[];
  /** A factor with no more places than this is taken for a quantity, and not for a rate. */
  readonly quantityPlaces?: number;
}

const MAX_EQUIVALENTS = 32;

export function binding(known: Knowledge, name: string, to: { list: Rule } | { value: Rule }): Knowledge {
  return { ...known, variables: new Map(known.variables).set(name, to) };
}

export function fieldAtNode({ entities }: Draft, node: RuleOf<"field">): Field | undefined {
  return entities.get(node.entity)?.fields.get(node.field);
}

/** The rule with a record in the place of a variable. */
export function withRecord(rule: Rule, record: Rule, name = "this"): Rule {
  return substituted(rule, new Map([[name, () => record]]));
}

/** Equal for rules that are written alike. `old` counts as `this`, since an amount keeps its number when its currency changes. */
export function keyOf(rule: Rule): string {
  if (rule.kind === "field") return `${keyOf(rule.of)}.${rule.field}`;
  if (rule.kind === "variable") return rule.name === "old" ? "this" : rule.name;
  return JSON.stringify(rule, (key, value) =>
    key === "type" || key === "constant" ? undefined : typeof value === "bigint" ? String(value) : value,
  );
}

/** Where a chain of fields begins. */
function startOf(rule: Rule): Rule {
  return rule.kind === "field" ? startOf(rule.of) : rule;
}

/** The rule first. */
export function equivalentsOf(rule: Rule, known: Knowledge): Rule[] {
  const found = new Map([[keyOf(rule), rule]]);
  for (const each of found.values()) {
    for (const next of rewritings(each, known))
      if (found.size < MAX_EQUIVALENTS && !found.has(keyOf(next))) found.set(keyOf(next), next);
  }
  return [...found.values()];
}

function rewritings(rule: Rule, known: Knowledge): Rule[] {
  if (rule.kind === "variable") {
    const bound = known.variables.get(rule.name);
    return bound && "value" in bound ? [bound.value] : [];
  }
  if (rule.kind !== "field") return [];
  const equalities = [
    ...ofFormula(rule, known),
    ...ofList(startOf(rule), known),
    ...(known.assumed?.(rule) ?? []),
  ];
  const key = keyOf(rule);
  return [
    ...equalities.flatMap(([left, right]) =>
      keyOf(left) === key ? right : keyOf(right) === key ? left : [],
    ),
    ...rewritings(rule.of, known).flatMap((of) => (of.type.kind === "record" ? { ...rule, of } : [])),
  ].filter(({ type }) => type.kind === rule.type.kind);
}

/** A formula that only repeats another field, or a constant. */
function ofFormula(rule: RuleOf<"field">, { draft }: Knowledge): Equality[] {
  const formula = fieldAtNode(draft, rule)?.formula;
  if (!formula || formula.frozenWhen) return [];
  const isAlias = formula.rule.kind === "literal" || isVariable(startOf(formula.rule), "this");
  return isAlias ? [[rule, withRecord(formula.rule, rule.of)]] : [];
}

/** What is so of an item, for being in its list. */
function ofList(item: Rule, { draft, variables }: Knowledge): Equality[] {
  const bound =
    item.kind === "variable"
      ? variables.get(item.name)
      : item.kind === "index" || item.kind === "item-at"
        ? item
        : undefined;
  let list = bound && "list" in bound ? bound.list : undefined;
  const found: Equality[] = [];
  for (; list && "list" in list && list.kind !== "map"; list = list.list) {
    if (list.kind !== "filter") continue;
    const { variable, body } = list;
    for (const each of conjunctsOf(body)) {
      if (each.kind === "equal" && freeVariables(each).has(variable))
        found.push([withRecord(each.left, item, variable), withRecord(each.right, item, variable)]);
    }
  }
  const type = list?.kind === "field" ? fieldAtNode(draft, list)?.type : undefined;
  if (list?.kind !== "field" || !type || !isWayBack(type)) return found;
  const link: RuleOf<"field"> = {
    kind: "field",
    of: item,
    entity: type.entity,
    field: type.via,
    type: list.of.type,
  };
  const via = fieldAtNode(draft, link);
  return via && isToOne(via.type) ? [...found, [link, list.of]] : found;
}

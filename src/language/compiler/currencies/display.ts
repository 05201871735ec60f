import type { Call } from "../../model/model.ts";
import { withCurrency } from "../../rules/amounts.ts";
import { nothing } from "../../rules/build.ts";
import type { Rule, Template } from "../../rules/tree.ts";
import { TEXT, type Type } from "../../rules/types.ts";
import { nodesOf } from "../../rules/walk.ts";
import type { Draft } from "../draft.ts";
import { fieldAtNode } from "./equivalents.ts";
import { denominationOf } from "./inference.ts";

// Pairs each amount that a message, a mail or a call gives out with its currency.

export function readsMoneyIn(draft: Draft, rule: Rule): boolean {
  return nodesOf(rule).some(
    (node) => node.kind === "field" && fieldAtNode(draft, node)?.type.kind === "money in",
  );
}

function withCurrencies(draft: Draft, rule: Rule): Rule {
  if (!readsMoneyIn(draft, rule)) return rule;
  if (rule.kind === "context") {
    const items = rule.items.map((item) => withCurrencies(draft, item));
    const entries = new Map(
      rule.keys.map((key, index): [string, Type] => [key, (items[index] as Rule).type]),
    );
    return { ...rule, items, type: { kind: "context", entries } };
  }
  const found = denominationOf(rule, { draft, variables: new Map() });
  if (found.kind === "in") return withCurrency(rule, found.currencies[0] as Rule);
  // Better no sign than the app's, which one amount of `money` among the others would give it.
  return found.kind === "mixed" ? withCurrency(rule, nothing(TEXT)) : rule;
}

export function templateWithCurrencies(draft: Draft, template: Template): Template {
  return template.map((piece) =>
    piece.kind === "value" ? { ...piece, rule: withCurrencies(draft, piece.rule) } : piece,
  );
}

export function addCurrenciesToBodies(draft: Draft, calls: Iterable<Call>): void {
  for (const { delivery } of calls) {
    if (delivery.kind !== "email" && delivery.body)
      Object.assign(delivery, { body: withCurrencies(draft, delivery.body) });
  }
}

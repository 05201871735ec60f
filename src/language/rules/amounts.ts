import type { Decimal } from "../../common/values/decimal.ts";
import type { ContextValue, Value } from "../../common/values/value.ts";
import type { Rule } from "./tree.ts";
import type { Type } from "./types.ts";

// An amount that is to be shown or sent is paired with its currency, as a context whose keys no author can write.
// So whatever masks or follows the rule does the same for the currency.

const KEYS = ["@amount", "@currency"] as const;

/** `amount` gives a number or a list of them. */
export function withCurrency(amount: Rule, currency: Rule): Rule {
  const entries = new Map([
    [KEYS[0], amount.type],
    [KEYS[1], currency.type],
  ]);
  return { kind: "context", keys: KEYS, items: [amount, currency], type: { kind: "context", entries } };
}

/** Null if the context is an ordinary one. `text` is null for an empty amount, and an array for a list. */
export function writtenAmount(
  pair: ContextValue,
  type: Type,
  write: (amount: Decimal, currency: string | null) => string,
): { readonly text: string | null | (string | null)[] } | null {
  if (type.kind !== "context" || !type.entries.has(KEYS[0])) return null;
  const [amount = null, currency = null] = KEYS.map((key) => pair.get(key));
  const one = (each: Value): string | null =>
    each === null ? null : write(each as Decimal, currency as string | null);
  return { text: Array.isArray(amount) ? amount.map(one) : one(amount) };
}

/** The amount of a pair that `withCurrency` made, and any other rule as it is. */
export function withoutCurrency(rule: Rule): Rule {
  return rule.kind === "context" && rule.keys[0] === KEYS[0] ? (rule.items[0] ?? rule) : rule;
}

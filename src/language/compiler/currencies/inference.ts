import { Decimal } from "../../../common/values/decimal.ts";
import { pathRule } from "../../model/currencies.ts";
import { literal } from "../../rules/build.ts";
import type { Rule, RuleOf } from "../../rules/tree.ts";
import { itemType, TEXT, type Type } from "../../rules/types.ts";
import { freeVariables } from "../../rules/walk.ts";
import { binding, equivalentsOf, fieldAtNode, type Knowledge, keyOf } from "./equivalents.ts";

/**
 * Which currency a number, or each number of a list, is in: a unit of measure, inferred from the rule.
 * `isExact` says that it has no more places than that currency, or for a plain number than any currency.
 */
export type Denomination =
  | { readonly kind: "plain"; readonly isExact: boolean }
  /** Each of `currencies` gives the same code. */
  | { readonly kind: "in"; readonly currencies: readonly Rule[]; readonly isExact: boolean }
  /** Money that may be in several currencies. */
  | { readonly kind: "mixed" }
  /** Money times what may be a rate, or whatever else cannot be followed. */
  | { readonly kind: "unknown" };

const UNKNOWN: Denomination = { kind: "unknown" };
const MIXED: Denomination = { kind: "mixed" };
const WHOLE: Denomination = { kind: "plain", isExact: true };

/** Those of `left` that `right` has too. */
export function shared(left: readonly Rule[], right: readonly Rule[]): Rule[] {
  const keys = new Set(right.map(keyOf));
  return left.filter((each) => keys.has(keyOf(each)));
}

function inexact(of: Denomination): Denomination {
  return "isExact" in of ? { ...of, isExact: false } : of;
}

/** Of a sum, or of either. */
export function merged(left: Denomination, right: Denomination): Denomination {
  if (left.kind === "mixed" || right.kind === "mixed") return MIXED;
  if (left.kind === "in" && right.kind === "in") {
    const currencies = shared(left.currencies, right.currencies);
    return currencies.length > 0 ? { kind: "in", currencies, isExact: left.isExact && right.isExact } : MIXED;
  }
  const [main, other] = right.kind === "in" || left.kind === "plain" ? [right, left] : [left, right];
  return other.kind === "plain" && other.isExact ? main : inexact(main);
}

function singleType({ type }: Rule): Type {
  return type.kind === "list" ? itemType(type) : type;
}

export function denominationOf(rule: Rule, known: Knowledge): Denomination {
  const type = singleType(rule);
  if (type.kind !== "number") return type.kind === "json" ? UNKNOWN : WHOLE;
  const plain: Denomination = { kind: "plain", isExact: type.scale === 0 };
  const of = (each: Rule): Denomination => denominationOf(each, known);
  if (rule.kind === "literal") {
    const isExact = [rule.value].flat().every((each) => !(each instanceof Decimal) || each.fitsPlaces(0));
    return { kind: "plain", isExact };
  }
  if (rule.kind === "field") return ofField(rule, known) ?? plain;
  if (rule.kind === "apply") return ofOperation(rule, known) ?? plain;
  if (rule.kind === "if") return merged(of(rule.yes), of(rule.no));
  if (rule.kind === "list" || rule.kind === "concatenate") return rule.items.map(of).reduce(merged, WHOLE);
  if (rule.kind === "aggregate") {
    if (rule.aggregate === "count") return WHOLE;
    return rule.aggregate === "mean" ? inexact(of(rule.list)) : of(rule.list);
  }
  if (rule.kind === "map") {
    const each = denominationOf(rule.body, binding(known, rule.variable, { list: rule.list }));
    if (each.kind !== "in") return each;
    const currencies = each.currencies.filter((currency) => !freeVariables(currency).has(rule.variable));
    return currencies.length > 0 ? { ...each, currencies } : MIXED;
  }
  if (rule.kind === "range") return WHOLE;
  // The others pick among its items, or order them.
  if ("list" in rule) return of(rule.list);
  const bound = rule.kind === "variable" ? known.variables.get(rule.name) : undefined;
  // To know nothing is safe: such a number is rounded when it is stored, and is shown without a sign.
  return bound ? of("list" in bound ? bound.list : bound.value) : UNKNOWN;
}

function ofField(rule: RuleOf<"field">, known: Knowledge): Denomination | null {
  const { draft } = known;
  const type = fieldAtNode(draft, rule)?.type;
  if (type?.kind === "money")
    return { kind: "in", currencies: [literal(draft.settings.currency, TEXT)], isExact: true };
  if (type?.kind !== "money in" || rule.of.type.kind !== "record") return null;
  return { kind: "in", currencies: equivalentsOf(pathRule(draft, rule.of, type.path), known), isExact: true };
}

/** Null if it gives a plain number. */
function ofOperation({ operation, items }: RuleOf<"apply">, known: Knowledge): Denomination | null {
  const sides = items.map((item) => denominationOf(item, known));
  const [left = WHOLE, right = WHOLE] = sides;
  if (sides.every(({ kind }) => kind === "plain")) return null;
  if (operation === "add" || operation === "subtract") return merged(left, right);
  if (["negate", "abs", "floor", "ceiling", "round"].includes(operation)) return left;
  if (operation !== "multiply" && operation !== "divide") return UNKNOWN;
  // A count, a quantity or a percentage leaves the currency as it is. Any other factor may be a rate.
  const [amount, factor, place] =
    left.kind === "plain" && operation === "multiply" ? [right, left, 0] : [left, right, 1];
  if (factor.kind !== "plain" || !(factor.isExact || isQuantity(items[place] as Rule, known))) return UNKNOWN;
  return factor.isExact && operation === "multiply" ? amount : inexact(amount);
}

function isQuantity(factor: Rule, known: Knowledge): boolean {
  const { type } = factor;
  if (type.kind !== "number") return false;
  if (type.percent || type.scale <= (known.quantityPlaces ?? 0)) return true;
  if (factor.kind !== "apply") return false;
  // A count of hours, or a sum such as `1 + vat`.
  if (factor.operation === "spanRatio") return true;
  const isSum = factor.operation === "add" || factor.operation === "subtract";
  return isSum && factor.items.every((item) => isQuantity(item, known));
}

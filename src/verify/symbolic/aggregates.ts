import { powerOfTen } from "../../common/values/decimal.ts";
import type { Rule, RuleOf } from "../../language/rules/tree.ts";
import { itemType, scaleOf, type Type } from "../../language/rules/types.ts";
import { least, sum } from "../smt/binders.ts";
import { numeral, type Term } from "../smt/terms.ts";
import { type Dimension, type Item, known, NONE, type Sym, type SymbolicContext } from "./context.ts";
import { momentAmong } from "./list-functions.ts";
import { isAmong, itemsOf, type Needs, onlyIf, someItem } from "./lists.ts";
import { commonType, converted, quotient } from "./numbers.ts";
import { rankOf, symAs, symOf } from "./translate.ts";
import { anyValue, binding, type View, within } from "./view.ts";

/** A proof knows nothing of an item that lies further than this from both ends of a list of any length. */
const MAX_POSITION = 3;

/** One value made from a list. */
export function consumed(view: View, rule: RuleOf<"some" | "every" | "index" | "aggregate" | "member">): Sym {
  const { context } = view;
  const { terms } = context;
  const items = itemsOf(view, rule.list, needsOf(rule));
  const type = itemType(rule.list.type);
  switch (rule.kind) {
    case "member": {
      const common = commonType(rule.item.type, type);
      const candidates = items.map((item) => ({ ...item, sym: converted(context, item.sym, type, common) }));
      return context.truth(isAmong(view, symAs(view, rule.item, common), candidates, rule.strict));
    }
    case "index":
      return itemAt(view, items, rule);
    case "aggregate":
      return aggregated(context, rule, items, type);
    case "some":
    case "every": {
      const isSome = rule.kind === "some";
      const verdicts = items.map((item) => ({
        ...item,
        sym: symOf(binding(within(view, item), rule.variable, item.sym), rule.body),
      }));
      const settled = someItem(view, verdicts, (_, { sym }) =>
        isSome ? context.isTrue(sym) : context.isFalse(sym),
      );
      const none = terms.and(
        terms.not(settled),
        someItem(view, verdicts, (_, { sym }) => sym.none),
      );
      return { none, value: terms.bit(isSome ? settled : terms.not(settled)) };
    }
  }
}

function needsOf(rule: RuleOf<"some" | "every" | "index" | "aggregate" | "member">): Needs {
  if (rule.kind === "index") return "order";
  return rule.kind === "aggregate" && rule.aggregate !== "min" && rule.aggregate !== "max"
    ? "counts"
    : "members";
}

/** A number that is equal only where the items are, in their order. */
export function orderedFingerprint({ terms }: SymbolicContext, items: readonly Item[]): Term {
  return terms.add(
    ...items.map(({ over, present, sym: { none, value } }, index) => {
      const parts = [
        numeral(index),
        terms.bit(none),
        terms.ite(none, "0", value),
        ...over.map(({ rank }) => rank),
      ];
      const variables = over.map(({ variable }) => variable);
      return sum(terms, variables, present, terms.unknown(`hash of ${parts.length}`, "Int", parts));
    }),
  );
}

/** Exact where the items are spelt out. Otherwise it is some function of the list and the position, but for the two ends. */
export function itemAtPosition(view: View, rule: RuleOf<"item-at">): Sym {
  const { context } = view;
  const { terms } = context;
  const items = itemsOf(view, rule.list);
  const position = symOf(view, rule.position);
  const unit = numeral(powerOfTen(scaleOf(rule.position.type)));
  const isAt = (place: Term): Term => context.same(position, known(terms.multiply(place, unit)));
  if (items.every(({ over }) => over.length === 0)) {
    const bits = items.map(({ present }) => terms.bit(present));
    return items.reduceRight((rest, { present, sym }, index) => {
      const places = [terms.add(...bits.slice(0, index + 1)), terms.negate(terms.add(...bits.slice(index)))];
      return context.choose(terms.and(present, terms.or(...places.map(isAt))), sym, rest);
    }, NONE);
  }
  const key = `item at ${rule.type.kind} ${scaleOf(rule.position.type)}`;
  const { none, value } = context.unknown(key, rule.type, [
    orderedFingerprint(context, items),
    position.value,
  ]);
  const other = { ...momentAmong(view, items), none: terms.or(position.none, isAt("0"), none), value };
  return [1, -1].reduce<Sym>(
    (rest, end) =>
      context.choose(
        isAt(numeral(end)),
        itemAt(view, items, { ...rule, kind: "index", position: end }),
        rest,
      ),
    other,
  );
}

/** A number that is equal only where the list's values are, in any order: the sum of an unknown hash of each. */
export function fingerprintOf(view: View, list: Rule): Sym {
  const { terms } = view.context;
  const hashOf = ({ none, value }: Sym): Term => terms.ite(none, "0", terms.unknown("hash", "Int", [value]));
  return known(total(view.context, itemsOf(view, list, "counts"), hashOf));
}

function total({ terms }: SymbolicContext, items: readonly Item[], amountOf: (sym: Sym) => Term): Term {
  return terms.add(
    ...items.map(({ over, present, sym }) =>
      sum(
        terms,
        over.map(({ variable }) => variable),
        present,
        amountOf(sym),
      ),
    ),
  );
}

function aggregated(
  context: SymbolicContext,
  rule: RuleOf<"aggregate">,
  items: readonly Item[],
  type: Type,
): Sym {
  const { terms } = context;
  const filled = items.flatMap((item) => onlyIf(context, terms.not(item.sym.none), [item]));
  switch (rule.aggregate) {
    case "count":
      return known(total(context, items, () => "1"));
    case "sum": {
      const value = total(context, filled, (sym) => sym.value);
      if (rule.type.kind !== "duration") return known(value);
      return {
        none: terms.not(terms.between(value, -Number.MAX_SAFE_INTEGER, Number.MAX_SAFE_INTEGER)),
        value,
      };
    }
    case "mean": {
      const count = total(context, filled, () => "1");
      const dividend = terms.multiply(
        total(context, filled, ({ value }) => value),
        numeral(powerOfTen(scaleOf(rule.type))),
      );
      const divisor = terms.multiply(count, numeral(powerOfTen(scaleOf(type))));
      return {
        none: terms.equal(count, "0"),
        value: quotient(context, dividend, divisor, "half away from zero", scaleOf(type)),
      };
    }
    case "min":
    case "max": {
      const keyOf = ({ value }: Sym): Term =>
        terms.multiply(rankOf(context, type, value), numeral(rule.aggregate === "min" ? 1 : -1));
      return filled
        .map((item) => firstOf(context, item, ({ sym }) => keyOf(sym)))
        .reduce((best, { present, sym }) => {
          const isBetter = terms.or(best.none, terms.compare("<", keyOf(sym), keyOf(best)));
          return context.choose(terms.and(present, isBetter), known(sym.value), best);
        }, NONE);
    }
  }
}

/** Of all that the item stands for, the one with the least key, and the values that its variables have there. */
function firstOf(
  { terms }: SymbolicContext,
  item: Item,
  keyOf: (item: Item, dimension: Dimension) => Term,
): Item & { readonly at: readonly Term[] } {
  return item.over.reduceRight(
    (rest, dimension) => {
      const { variable } = dimension;
      const there = terms.substitution([
        [variable, least(terms, variable, rest.present, keyOf(rest, dimension))],
      ]);
      const { none, value, heap, isPast } = rest.sym;
      const sym = { none: there(none), value: there(value), heap, isPast: isPast && there(isPast) };
      return { present: there(rest.present), sym, over: [], at: rest.at.map(there) };
    },
    { ...item, at: item.over.map(({ variable }) => variable) },
  );
}

function itemAt(view: View, items: readonly Item[], { position, type }: RuleOf<"index">): Sym {
  const { context } = view;
  const { terms } = context;
  const wanted = Math.abs(position);
  if (wanted > MAX_POSITION && items.some(({ over }) => over.length > 0)) {
    const past = items.find(({ sym }) => sym.heap)?.sym.heap;
    return { ...anyValue(view, type), heap: past, isPast: anyValue(view, type).none };
  }
  const ordered = (position < 0 ? items.toReversed() : items).flatMap((item) => {
    const leading: Item[] = [];
    for (let rest = item; leading.length < (item.over.length > 0 ? wanted : 1); ) {
      const first = firstOf(context, rest, (_, { rank }) =>
        terms.multiply(rank, numeral(Math.sign(position))),
      );
      const isFirst = item.over.map(({ variable }, index) => terms.equal(variable, first.at[index] as Term));
      leading.push(first);
      rest = { ...rest, present: terms.and(rest.present, terms.not(terms.and(...isFirst))) };
    }
    return leading;
  });
  return ordered.reduceRight((rest, { present, sym }, index) => {
    const earlier = ordered.slice(0, index).map((each) => terms.bit(each.present));
    const isWanted =
      wanted === 1 ? present : terms.and(present, terms.equal(terms.add("1", ...earlier), numeral(wanted)));
    return context.choose(isWanted, sym, rest);
  }, NONE);
}

import type { RuleOf } from "../../language/rules/tree.ts";
import { BOOLEAN, itemType } from "../../language/rules/types.ts";
import { FALSE, numeral, numeralValue, type Term } from "../smt/terms.ts";
import { type Item, known, NONE, type Sym, type SymbolicContext } from "./context.ts";
import { isAmong, itemsOf, onlyIf, someItem } from "./lists.ts";
import { rankOf, symOf } from "./translate.ts";
import { anyValue, binding, type View, within } from "./view.ts";

// The lists that functions give. Each is exact where its items are spelt out, as they are in a search.

const PLACES = "place in a list";

/** A search tries ranges of up to this many items, and a proof spells out those that are known to be no longer. */
const SPELT_RANGE = 8;

export function reversedItems({ terms }: SymbolicContext, items: readonly Item[]): Item[] {
  return items.toReversed().map((item) => ({
    ...item,
    over: item.over.map(({ variable, rank }) => ({ variable, rank: terms.negate(rank) })),
  }));
}

/** Where the fields are read of a record that may be any of the items. */
export function momentAmong(view: View, items: readonly Item[]): Pick<Sym, "heap" | "isPast"> {
  const heap = items.find(({ sym }) => sym.heap)?.sym.heap;
  return heap ? { heap, isPast: anyValue(view, BOOLEAN).none } : {};
}

export function sortedItems(view: View, rule: RuleOf<"sort">): Item[] {
  const { context } = view;
  const { terms } = context;
  const items = itemsOf(view, rule.list);
  const keyOf = (item: Item): Sym => {
    const { none, value } = symOf(binding(within(view, item), rule.variable, item.sym), rule.body);
    return { none, value: terms.ite(none, "0", rankOf(context, rule.body.type, value)) };
  };
  if (items.every(({ over }) => over.length === 0)) return inOrderOf(context, items, items.map(keyOf));

  const [item] = items;
  const [dimension] = item?.over ?? [];
  if (item && dimension && items.length === 1 && item.over.length === 1) {
    const { none, value } = keyOf(item);
    const rank = terms.unknown("sorted place", "Int", [terms.bit(none), value, dimension.rank]);
    return [{ ...item, over: [{ ...dimension, rank }] }];
  }

  // Items cannot say that they interleave, so all that is kept is that each is one of the list's.
  const variable = terms.variable(PLACES);
  const over = [{ variable, rank: variable }];
  const inner = within(view, { over });
  const sym = { ...anyValue(inner, itemType(rule.type)), ...momentAmong(inner, items) };
  const present = terms.and(anyValue(inner, BOOLEAN).none, isAmong(inner, sym, items, false));
  return [{ present, sym, over }];
}

/** A rank sort: each item goes to the place that counts those which come before it. */
function inOrderOf(context: SymbolicContext, items: readonly Item[], keys: readonly Sym[]): Item[] {
  const { terms } = context;
  const places = keys.map((key, index) =>
    terms.add(
      ...keys.map((other, at) => {
        const isLess = terms.compare(at < index ? "<=" : "<", other.value, key.value);
        const isBefore = terms.either(other.none, terms.and(key.none, isLess), terms.or(key.none, isLess));
        return at === index ? "0" : terms.bit(terms.and((items[at] as Item).present, isBefore));
      }),
    ),
  );
  const count = terms.add(...items.map(({ present }) => terms.bit(present)));
  return items.map((_, place) => ({
    present: terms.compare("<", numeral(place), count),
    sym: items.reduce(
      (rest, { present, sym }, index) =>
        context.choose(terms.and(present, terms.equal(places[index] as Term, numeral(place))), sym, rest),
      NONE,
    ),
    over: [],
  }));
}

/** An item stays unless an equal one comes before it. */
export function distinctItems(view: View, items: readonly Item[]): Item[] {
  const { context } = view;
  const { terms } = context;
  return items.flatMap((item, index) => {
    const inner = within(view, item);
    const fresh = item.over.map(
      ({ variable }) => [variable, terms.variable(domainOf(context, variable))] as const,
    );
    const there = terms.substitution(fresh);
    const isEarlier = item.over.reduceRight(
      (tied, { rank }) =>
        terms.or(terms.compare("<", there(rank), rank), terms.and(terms.equal(there(rank), rank), tied)),
      FALSE,
    );
    const twin: Item = {
      present: terms.and(there(item.present), isEarlier),
      sym: { none: there(item.sym.none), value: there(item.sym.value) },
      over: fresh.map(([, variable]) => ({ variable, rank: variable })),
    };
    const isRecordItself = item.over.length === 1 && item.over[0]?.variable === item.sym.value;
    const earlier = [...items.slice(0, index), ...(isRecordItself ? [] : [twin])];
    const isRepeat = someItem(inner, earlier, (_, { sym }) => context.same(sym, item.sym));
    return onlyIf(context, terms.not(isRepeat), [item]);
  });
}

function domainOf({ terms }: SymbolicContext, variable: Term): string {
  return terms.traitsOf(terms.nodeOf(variable)?.operator ?? "")?.domain ?? PLACES;
}

/** With those that are known to be absent. `isAnyLength` keeps room for the items that another run may have. */
export function rangeItems(view: View, rule: RuleOf<"range">, isAnyLength = false): Item[] {
  const { terms, slots } = view.context;
  const last = symOf(view, rule.last);
  const itemAt = (place: Term, over: Item["over"]): Item => ({
    present: terms.and(
      terms.not(last.none),
      terms.compare("<=", "0", place),
      terms.compare("<=", place, last.value),
    ),
    sym: known(place),
    over,
  });
  const isShort = !isAnyLength && (numeralValue(last.value) ?? SPELT_RANGE) < SPELT_RANGE;
  if (slots || isShort) return Array.from({ length: SPELT_RANGE }, (_, place) => itemAt(numeral(place), []));
  const variable = terms.variable(PLACES);
  return [itemAt(variable, [{ variable, rank: variable }])];
}

/**
 * With those that are known to be absent. A proof knows the parent, that the others differ from it and from the record,
 * and that they are a function of the record and of the links.
 */
export function ancestorItems(view: View, chain: RuleOf<"ancestors">): Item[] {
  const { context } = view;
  const { terms } = context;
  const entity = chain.record.type.kind === "record" ? chain.record.type.entity : "";
  const start = symOf(view, chain.record);
  const atStart = (value: Term): Sym => ({ ...known(value), heap: start.heap, isPast: start.isPast });
  const linkOf = (at: View, record: Term): Sym =>
    symOf(binding(at, chain.variable, atStart(record)), chain.body);
  const met = [start.value];
  const isNew = (record: Term): Term => terms.not(terms.or(...met.map((each) => terms.equal(each, record))));

  const items: Item[] = [];
  let present = terms.not(start.none);
  for (let links = context.slots ? context.slotsOf(entity).length - 1 : 1; links > 0; links--) {
    const { none, value } = linkOf(view, met.at(-1) as Term);
    present = terms.and(present, terms.not(none), isNew(value));
    items.push({ present, sym: atStart(value), over: [] });
    met.push(value);
  }
  if (context.slots) return items;

  // Terms are hash-consed, so the link of one fixed variable names the links of all, in this heap and at this time.
  let probe = terms.variable(entity, `link of ${entity}`);
  while (view.scope.includes(probe)) probe = terms.variable(entity, `link within ${probe}`);
  const link = linkOf({ ...view, scope: [...view.scope, probe] }, probe);
  const outer = view.scope.filter(
    (each) => terms.mentions(link.none, each) || terms.mentions(link.value, each),
  );
  const key = [probe, link.none, link.value, ...outer].join();
  const variable = terms.variable(entity);
  const inputs = [...outer, start.value, variable];
  const isAbove = terms.unknown(`is above by ${key}`, "Bool", inputs, { domain: entity });
  const over = [{ variable, rank: terms.unknown(`distance by ${key}`, "Int", inputs) }];
  return [...items, { present: terms.and(present, isNew(variable), isAbove), sym: atStart(variable), over }];
}

import { holdsList } from "../../common/field-types/index.ts";
import type { Value } from "../../common/values/value.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Field } from "../../language/model/model.ts";
import type { Rule, RuleOf } from "../../language/rules/tree.ts";
import { itemType } from "../../language/rules/types.ts";
import { exists } from "../smt/binders.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { type Item, known, NONE, type Sym, type SymbolicContext } from "./context.ts";
import { asReached, isDeletedWith } from "./deleted-records.ts";
import { type Heap, memberColumn, positionColumn, valueColumn } from "./heap.ts";
import { ancestorItems, distinctItems, rangeItems, reversedItems, sortedItems } from "./list-functions.ts";
import { converted } from "./numbers.ts";
import { fieldSym, holds, insideFormula, isFrozen, jsonAs, jsonAt, symAs, symOf } from "./translate.ts";
import { anyValue, binding, heapOf, type View, within } from "./view.ts";

// A list is the items that it could hold, in order. In a search, each slot gives one. In a proof, one item with a
// variable stands for any number of records.

export function sure(sym: Sym): Item {
  return { present: TRUE, sym, over: [] };
}

export function onlyIf<Each extends Item>(
  { terms }: SymbolicContext,
  condition: Term,
  items: readonly Each[],
): Each[] {
  return items
    .map((item) => ({ ...item, present: terms.and(condition, item.present) }))
    .filter(({ present }) => present !== FALSE);
}

/** What must be right about a list: its order, only how often it holds each value, or only which it holds. */
export type Needs = "order" | "counts" | "members";

export function itemsOf(view: View, rule: Rule, needs: Needs = "order"): Item[] {
  const { context } = view;
  const { terms, model } = context;
  const type = itemType(rule.type);
  const named = rule.kind === "variable" && view.named?.get(rule.name);
  if (named) return itemsOf({ ...named.view, scope: view.scope }, named.rule, needs);
  const inScale = (list: Rule): Item[] =>
    itemsOf(view, list, needs).map((item) => ({
      ...item,
      sym: converted(context, item.sym, itemType(list.type), type),
    }));
  switch (rule.kind) {
    case "literal":
      return ((rule.value ?? []) as readonly Value[]).map((value) => sure(context.literal(value, type)));
    case "list":
      return rule.items.map((item) => sure(symAs(view, item, type)));
    case "all":
      return listedRecords(view, rule.entity, NONE);
    case "field": {
      const record = asReached(view, rule, symOf(view, rule.of));
      const field = fieldOf(entityOf(model, rule.entity), rule.field);
      return onlyIf(context, terms.not(record.none), fieldItems(view, record, rule.entity, field, needs));
    }
    case "about": {
      const record = symOf(view, rule.record);
      return onlyIf(
        context,
        terms.not(record.none),
        itemsOf(binding(view, "this", record), rule.body, needs),
      );
    }
    case "filter":
    case "map":
      return itemsOf(view, rule.list, needs).flatMap((item) => {
        const inner = binding(within(view, item), rule.variable, item.sym);
        if (rule.kind === "filter") return onlyIf(context, holds(inner, rule.body), [item]);
        const results =
          rule.body.type.kind === "list" ? itemsOf(inner, rule.body, needs) : [sure(symOf(inner, rule.body))];
        return onlyIf(context, item.present, results).map((each) => ({
          ...each,
          over: [...item.over, ...each.over],
        }));
      });
    case "if": {
      const condition = holds(view, rule.condition);
      return [
        ...onlyIf(context, condition, inScale(rule.yes)),
        ...onlyIf(context, terms.not(condition), inScale(rule.no)),
      ];
    }
    case "concatenate":
      return rule.items.flatMap(inScale);
    case "reverse":
      return reversedItems(context, itemsOf(view, rule.list, needs));
    case "sort":
      return needs === "order" ? sortedItems(view, rule as RuleOf<"sort">) : itemsOf(view, rule.list, needs);
    case "distinct": {
      const items = itemsOf(view, rule.list, needs);
      // A record equals its past self, though their fields differ, so it matters which of the two comes first.
      if (items.some(({ sym }) => sym.heap)) return distinctItems(view, itemsOf(view, rule.list));
      return needs === "members" ? items : distinctItems(view, items);
    }
    case "range":
      return onlyIf(context, TRUE, rangeItems(view, rule));
    case "ancestors":
      return onlyIf(context, TRUE, ancestorItems(view, rule));
    case "json-as": {
      const json = symOf(view, rule.of);
      if (!context.slots) return onlyIf(context, terms.not(json.none), [anyItems(view, rule, [json.value])]);
      // A search tries arrays of one item.
      const first = jsonAt(view, json, 1);
      return onlyIf(context, terms.not(first.none), [
        sure(type.kind === "json" ? first : jsonAs(view, first, type)),
      ]);
    }
    case "variable":
    case "env":
    case "readable":
    case "context":
    case "some":
    case "every":
    case "index":
    case "item-at":
    case "aggregate":
    case "equal":
    case "member":
    case "compare":
    case "and":
    case "or":
    case "not":
    case "apply":
    case "document":
    case "json-get":
      return context.slots ? [] : [anyItems(view, rule, [anyValue(view, { kind: "json" }).value])];
  }
}

/** A list of which nothing is known, but that it is a function of `inputs` and of its type. */
function anyItems({ context }: View, { type }: Rule, inputs: readonly Term[]): Item {
  const domain = "place in a list";
  const variable = context.terms.variable(domain);
  const key = `item ${JSON.stringify(type)}`;
  return {
    present: context.terms.unknown(`has ${key}`, "Bool", [...inputs, variable], { domain }),
    sym: context.unknown(key, itemType(type), [...inputs, variable], { domain }),
    over: [{ variable, rank: variable }],
  };
}

/** Every record that there could be, whether or not it exists. Identities are in the order of their ids. */
export function anyRecord(context: SymbolicContext, entity: string): Item[] {
  if (context.slots) return context.slotsOf(entity).map((slot) => sure(known(slot)));
  const variable = context.terms.variable(entity);
  return [{ present: TRUE, sym: known(variable), over: [{ variable, rank: variable }] }];
}

/** `holder` gives the moment at which they are read. */
export function recordsOf(view: View, entity: string, holder: Sym = NONE): Item[] {
  const heap = heapOf(view, holder);
  return anyRecord(view.context, entity).flatMap((item) => {
    const sym = { ...item.sym, heap: holder.heap, isPast: holder.isPast };
    return onlyIf(view.context, heap.exists(entity, sym.value), [{ ...item, sym }]);
  });
}

/** The parts that could be in a holder's list: those that exist, and any that were deleted with it. */
function partsFor(view: View, entity: string, holder: Sym, part: string): Item[] {
  const { context } = view;
  return anyRecord(context, part).flatMap((item) => {
    const sym = { ...item.sym, heap: holder.heap, isPast: holder.isPast };
    const isThere = heapOf(view, holder).exists(part, sym.value);
    return onlyIf(context, context.terms.or(isThere, isDeletedWith(view, entity, holder, sym.value)), [
      { ...item, sym },
    ]);
  });
}

/** Those that the database lists. */
function listedRecords(view: View, entity: string, holder: Sym): Item[] {
  return recordsOf(view, entity, holder).flatMap((item) =>
    onlyIf(view.context, view.listed?.exists(entity, item.sym.value) ?? TRUE, [item]),
  );
}

export function fieldItems(
  view: View,
  record: Sym,
  entity: string,
  field: Field,
  needs: Needs = "order",
): Item[] {
  const { context } = view;
  const { formula } = field;
  if (!formula) return storedItems(view, record, entity, field, heapOf(view, record));
  const inside = insideFormula(view, record);
  const live = itemsOf(inside, formula.rule, needs).map((item) => ({
    ...item,
    sym: { ...item.sym, heap: record.heap, isPast: record.isPast },
  }));
  if (!formula.frozenWhen) return live;
  const frozen = isFrozen(inside, entity, formula.frozenWhen);
  return [
    ...onlyIf(context, frozen, storedItems(view, record, entity, field, view.start)),
    ...onlyIf(context, context.terms.not(frozen), live),
  ];
}

/** The list as `heap` holds it. For a formula, that is what is frozen. */
export function storedItems(view: View, record: Sym, entity: string, field: Field, heap: Heap): Item[] {
  const { context } = view;
  const { terms, model } = context;
  const { type } = field;
  if (!holdsList(type)) throw new Error(`${field.name} is no list`);
  switch (type.kind) {
    case "any of":
      return type.choices.flatMap((choice) =>
        onlyIf(context, heap.holds(memberColumn(entity, field, choice), record.value), [
          sure(known(context.text(choice))),
        ]),
      );
    case "many":
      return anyRecord(context, type.entity).flatMap(({ sym: { value }, over }) => {
        const sym = { ...known(value), heap: record.heap, isPast: record.isPast };
        if (context.slots)
          return onlyIf(context, heap.holds(memberColumn(entity, field, value), record.value), [sure(sym)]);
        const mark = heap.read(valueColumn(entity, field), record.value).value;
        const rank = terms.unknown(`place among ${type.entity}`, "Int", [mark, value]);
        const present = isInMany(context, type.entity, mark, value);
        return { present, sym, over: over.map(({ variable }) => ({ variable, rank })) };
      });
    case "parts":
    case "referrers": {
      const via = fieldOf(entityOf(model, type.entity), type.via);
      const candidates =
        type.kind === "parts"
          ? partsFor(view, entity, record, type.entity)
          : listedRecords(view, type.entity, record);
      return candidates.flatMap((item) => {
        const inner = within(view, item);
        const belongs = holdsList(via.type)
          ? isAmong(inner, record, fieldItems(inner, item.sym, type.entity, via), true)
          : context.same(fieldSym(inner, item.sym, type.entity, via), known(record.value), true);
        const over = item.over.map(({ variable, rank }) => ({
          variable,
          rank: type.kind === "parts" ? heap.read(positionColumn(type.entity), variable).value : rank,
        }));
        return onlyIf(context, belongs, [{ ...item, over }]);
      });
    }
    case "files": {
      // The column stands for the whole list. A search tries no more than one file in it.
      const { none, value } = heap.read(valueColumn(entity, field), record.value);
      if (context.slots) return onlyIf(context, terms.not(none), [sure(known(value))]);
      const others = anyItems(view, { kind: "literal", value: [], type: field.ruleType }, [value]);
      const first = sure(known(terms.unknown("first file", "Int", [value])));
      return onlyIf(context, terms.not(none), [first, { ...others, sym: known(others.sym.value) }]);
    }
  }
}

/** In a proof, a `many` is a mark, which is 0 for the empty list. */
export function isInMany({ terms }: SymbolicContext, entity: string, mark: Term, id: Term): Term {
  return terms.and(
    terms.not(terms.equal(mark, "0")),
    terms.unknown(`holds ${entity}`, "Bool", [mark, id], { domain: entity }),
  );
}

/** Whether the test is true of some item. */
export function someItem<Each extends Item>(
  view: View,
  items: readonly Each[],
  test: (view: View, item: Each) => Term,
): Term {
  const { terms } = view.context;
  return terms.or(
    ...items.map((item) =>
      exists(
        terms,
        item.over.map(({ variable }) => variable),
        terms.and(item.present, test(within(view, item), item)),
      ),
    ),
  );
}

export function isAmong(view: View, sym: Sym, items: readonly Item[], strict: boolean): Term {
  return someItem(view, items, (_, item) => view.context.same(sym, item.sym, strict));
}

export function someRecord(view: View, entity: string, test: (view: View, id: Term) => Term): Term {
  return someItem(view, recordsOf(view, entity), (inner, { sym }) => test(inner, sym.value));
}

export function everyRecord(view: View, entity: string, claim: (view: View, id: Term) => Term): Term {
  const { terms } = view.context;
  return terms.not(someRecord(view, entity, (inner, id) => terms.not(claim(inner, id))));
}

import { isToOne } from "../../common/field-types/index.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field } from "../../language/model/model.ts";
import { withStart } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { itemType } from "../../language/rules/types.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { type Item, known, type Sym, type SymbolicContext } from "./context.ts";
import { existsColumn, positionColumn, valueColumn } from "./heap.ts";
import type { Influence, Mode } from "./influence.ts";
import { rangeItems } from "./list-functions.ts";
import { anyRecord, fieldItems, itemsOf, someItem, storedItems, sure } from "./lists.ts";
import { converted } from "./numbers.ts";
import { holds, insideFormula, isFrozen, symOf } from "./translate.ts";
import { binding, heapOf, type View, within } from "./view.ts";
import { linkOf } from "./write.ts";

interface TaintedItem extends Item {
  /** Whether it is present in this run or may be in the other. */
  readonly maybe: Term;
  /** Whether its presence, its place or its value may differ. */
  readonly inList: Term;
  readonly inValue: Term;
}

/** The taint analysis of rules that give lists, item by item. */
export class ListInfluence {
  readonly #context: SymbolicContext;
  readonly #influence: Influence;

  constructor(context: SymbolicContext, influence: Influence) {
    this.#context = context;
    this.#influence = influence;
  }

  inAny(view: View, items: readonly TaintedItem[], mode: Mode): Term {
    const counted = mode === "affects" ? items : items.map((item) => ({ ...item, present: item.maybe }));
    return someItem(view, counted, (_, { inList, inValue }) => this.#context.terms.or(inList, inValue));
  }

  filtered(item: TaintedItem, passes: Term, inCondition: Term): TaintedItem {
    const { terms } = this.#context;
    const isOpen = terms.or(inCondition, item.inValue);
    return {
      ...item,
      present: terms.and(item.present, passes),
      maybe: terms.and(item.maybe, terms.or(passes, isOpen)),
      inList: terms.or(item.inList, isOpen),
    };
  }

  /** The counterpart of `itemsOf`. */
  items(view: View, rule: Rule, mode: Mode): TaintedItem[] {
    const context = this.#context;
    const { terms, model } = context;
    const marked = (item: Item, inList: Term, inValue: Term = FALSE): TaintedItem => ({
      ...item,
      maybe: terms.or(item.present, inList),
      inList,
      inValue,
    });
    // Only which values a list holds is asked of these items, and never their order or their number.
    if (!this.#influence.isRead(rule))
      return itemsOf(view, rule, "members").map((item) => marked(item, FALSE));
    switch (rule.kind) {
      case "list":
        return itemsOf(view, rule).map((item, place) =>
          marked(item, FALSE, this.#influence.of(view, rule.items[place] as Rule, mode)),
        );
      case "all":
        return itemsOf(view, rule).map((item) =>
          marked(item, this.#influence.inCell(existsColumn(rule.entity), item.sym.value, view)),
        );
      case "field": {
        const entity = entityOf(model, rule.entity);
        const field = fieldOf(entity, rule.field);
        const holder = symOf(view, rule.of);
        const inHolder = this.#influence.couldAffect(view, rule.of);
        if (field.formula) {
          const { rule: formula, frozenWhen } = field.formula;
          const inside = insideFormula(view, holder);
          const inFreezing = frozenWhen ? this.#influence.couldAffect(inside, frozenWhen) : FALSE;
          const inWhole = terms.or(
            inHolder,
            terms.and(
              terms.not(holder.none),
              terms.or(inFreezing, this.#influence.inCells(view, holder, entity, field)),
            ),
          );
          const only = (condition: Term) => (item: TaintedItem) => ({
            ...item,
            sym: { ...item.sym, heap: holder.heap, isPast: holder.isPast },
            present: terms.and(terms.not(holder.none), condition, item.present),
            maybe: terms.or(item.maybe, inWhole),
            inList: terms.or(item.inList, inWhole),
          });
          const frozen = frozenWhen ? isFrozen(inside, entity.name, frozenWhen) : FALSE;
          const kept = frozenWhen ? storedItems(view, holder, entity.name, field, view.start) : [];
          return [
            ...kept.map((item) => marked(item, FALSE)).map(only(frozen)),
            ...this.items(inside, formula, mode).map(only(terms.not(frozen))),
          ];
        }
        return fieldItems(view, holder, entity.name, field, "members").map((item) => {
          const inList = terms.and(
            terms.not(holder.none),
            this.#inMembership(within(view, item), holder, entity, field, item),
          );
          return marked(
            { ...item, present: terms.and(terms.not(holder.none), item.present) },
            terms.or(inHolder, inList),
          );
        });
      }
      case "filter":
      case "map":
        return this.items(view, rule.list, mode).flatMap((item) => {
          const inner = binding(within(view, item), rule.variable, item.sym);
          if (rule.kind === "filter")
            return this.filtered(
              item,
              holds(inner, rule.body),
              this.#influence.couldAffect(inner, rule.body),
            );
          if (rule.body.type.kind !== "list")
            return {
              ...item,
              sym: symOf(inner, rule.body),
              inValue: terms.or(item.inValue, this.#influence.of(inner, rule.body, mode)),
            };
          return this.items(inner, rule.body, mode).map((each) => ({
            ...each,
            over: [...item.over, ...each.over],
            present: terms.and(item.present, each.present),
            maybe: terms.and(item.maybe, terms.or(each.maybe, item.inValue)),
            inList: terms.or(item.inList, item.inValue, each.inList),
          }));
        });
      case "if": {
        const condition = holds(view, rule.condition);
        const inCondition = this.#influence.couldAffect(view, rule.condition);
        const branch = (list: Rule, isTaken: Term): TaintedItem[] =>
          this.items(view, list, mode).map((item) => this.filtered(item, isTaken, inCondition));
        return [...branch(rule.yes, condition), ...branch(rule.no, terms.not(condition))];
      }
      case "sort":
        return this.items(view, rule.list, mode).map((item) => {
          const inKey = this.#influence.couldAffect(
            binding(within(view, item), rule.variable, item.sym),
            rule.body,
          );
          return { ...item, inList: terms.or(item.inList, item.inValue, inKey) };
        });
      case "reverse":
        return this.items(view, rule.list, mode);
      case "distinct": {
        // Whether an item is a repeat depends on the values of the others.
        const items = this.items(view, rule.list, mode);
        const inValues = this.inAny(
          view,
          items.map((item) => ({ ...item, inList: FALSE })),
          "could affect",
        );
        return items.map((item) => ({ ...item, inList: terms.or(item.inList, inValues) }));
      }
      case "concatenate":
        return rule.items.flatMap((list) =>
          this.items(view, list, mode).map((item) => ({
            ...item,
            sym: converted(context, item.sym, itemType(list.type), itemType(rule.type)),
          })),
        );
      case "range":
        return rangeItems(view, rule, true).map((item) =>
          marked(item, this.#influence.couldAffect(view, rule.last)),
        );
      case "ancestors": {
        // Two chains agree up to the first link that differs, which is therefore in both.
        const inLinks = someItem(view, itemsOf(view, withStart(rule)), (inner, { sym }) =>
          this.#influence.couldAffect(binding(inner, rule.variable, sym), rule.body),
        );
        const inChain = terms.or(this.#influence.couldAffect(view, rule.record), inLinks);
        const { heap, isPast } = symOf(view, rule.record);
        const others = anyRecord(context, rule.body.type.kind === "record" ? rule.body.type.entity : "").map(
          (item) => ({ ...item, present: FALSE, sym: { ...item.sym, heap, isPast } }),
        );
        return [...itemsOf(view, rule), ...others].map((item) => marked(item, inChain));
      }
      case "about":
      case "item-at":
      case "json-as":
      case "literal":
      case "variable":
      case "env":
      case "readable":
      case "context":
      case "some":
      case "every":
      case "index":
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
        // No specification's rule gives a tainted list in one of these ways, so the worst is assumed.
        return [...itemsOf(view, rule), sure(known("0"))].map((item) => marked(item, TRUE, TRUE));
    }
  }

  #inMembership(view: View, holder: Sym, entity: Entity, field: Field, { sym }: Item): Term {
    const { terms, model } = this.#context;
    const { type } = field;
    if (!("via" in type)) return this.#influence.inField(view, holder, entity, field, "could affect");
    const target = entityOf(model, type.entity);
    const heap = heapOf(view, holder);
    const via = fieldOf(target, type.via);
    const isSingle = isToOne(via.type) && !via.formula;
    const link = isSingle ? { column: valueColumn(target.name, via), target: holder.value } : undefined;
    const inExistence = this.#influence.inCell(existsColumn(target.name), sym.value, view, link);
    if (type.kind === "parts") {
      const isOwn = terms.equal(heap.read(linkOf(target), sym.value).value, holder.value);
      return terms.and(
        isOwn,
        terms.or(inExistence, this.#influence.inCell(positionColumn(target.name), sym.value, view)),
      );
    }
    const inLink = link
      ? this.#influence.inCell(link.column, sym.value, { ...view, heap }, link)
      : this.#influence.inField(view, sym, target, via, "could affect");
    return terms.or(inExistence, terms.and(heap.exists(target.name, sym.value), inLink));
  }
}

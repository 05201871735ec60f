import { isToOne } from "../../common/field-types/index.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field } from "../../language/model/model.ts";
import { readsOf } from "../../language/model/reads.ts";
import { isUniqueAlone } from "../../language/model/unique.ts";
import { conjunctsOf, isVariable, withStart } from "../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../language/rules/tree.ts";
import { itemType } from "../../language/rules/types.ts";
import { childrenOf, freeVariables } from "../../language/rules/walk.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { type Item, known, type Sym, type SymbolicContext } from "./context.ts";
import { type Column, existsColumn, positionColumn, valueColumn } from "./heap.ts";
import { rangeItems } from "./list-functions.ts";
import { anyRecord, fieldItems, itemsOf, someItem, storedItems, sure } from "./lists.ts";
import { converted } from "./numbers.ts";
import { hasRole, ownerOf, type RolePermit, readPermitsOf, viewForPermit } from "./policy.ts";
import { fieldSym, holds, insideFormula, isFrozen, symOf } from "./translate.ts";
import { binding, heapOf, type View, within } from "./view.ts";
import { columnsOf, linkOf } from "./write.ts";
import { columnsRead } from "./write-set.ts";

// Taint analysis. Think of two runs that differ only in some cells. If a rule gives different values in them, then
// `sways` is true of it in at least one run, and `couldSway` in both. The two differ over an item that a list lacks
// here and may have in the other run: it sways nothing here, but could.

/** The cells that may differ. */
export interface Taint {
  readonly keys: Pick<ReadonlySet<string>, "has">;
  /** `view` is where the cell is read, if a rule reads it. With `link`, it is asked of the record as if that were so. */
  inCell(column: Column, id: Term, view?: View, link?: Link): Term;
  /** Whether who `me` is may differ. */
  readonly actor?: Term;
}

/** What one of a record's references may be in the other run. */
export interface Link {
  readonly column: Column;
  readonly target: Term;
}

type Mode = "sways" | "could sway";

interface TaintedItem extends Item {
  /** Whether it is present in this run or may be in the other. */
  readonly maybe: Term;
  /** Whether its presence, its place or its value may differ. */
  readonly inList: Term;
  readonly inValue: Term;
}

export class Influence {
  readonly #context: SymbolicContext;
  readonly #taint: Taint;

  constructor(context: SymbolicContext, taint: Taint) {
    this.#context = context;
    this.#taint = taint;
  }

  /** False if no data could make the rule read a tainted cell. */
  isRead(rule: Rule | null): boolean {
    if (!rule) return false;
    const { keys, actor = FALSE } = this.#taint;
    if (readsOf(this.#context.model, rule).grants || (actor !== FALSE && freeVariables(rule).has("me")))
      return true;
    return [...columnsRead(this.#context, rule).keys()].some((key) => keys.has(key));
  }

  /** False if none of the column's cells is tainted. */
  mayHold(column: Column): boolean {
    return this.#taint.keys.has(column.key);
  }

  inCell(column: Column, id: Term, view?: View, link?: Link): Term {
    return this.#taint.keys.has(column.key) ? this.#taint.inCell(column, id, view, link) : FALSE;
  }

  sways(view: View, rule: Rule): Term {
    return this.#of(view, rule, "sways");
  }

  couldSway(view: View, rule: Rule): Term {
    return this.#of(view, rule, "could sway");
  }

  /** Whether this item of the list may be missing from it, or another, in the other run. */
  couldSwayItem(view: View, list: Rule, item: Sym): Term {
    const { terms } = this.#context;
    if (!this.isRead(list)) return FALSE;
    return someItem(view, this.#items(view, list, "could sway"), (_, { sym, inList, inValue }) =>
      terms.and(this.#context.same(sym, item), terms.or(inList, inValue)),
    );
  }

  /** Of whether any of the permits holds of the record. */
  onPermits(view: View, permits: readonly RolePermit[], id: Term, mode: Mode): Term {
    const { terms } = this.#context;
    const inner = viewForPermit(view, id);
    const verdicts = permits.map(({ role, where }) => ({
      isDecisive: terms.and(hasRole(view, role), holds(inner, where)),
      isTainted: terms.and(hasRole(view, role), this.#of(inner, where, mode)),
    }));
    return this.#unlessSettled(verdicts);
  }

  /** An `or` that something untainted makes true is true in both runs. */
  #unlessSettled(verdicts: readonly { isDecisive: Term; isTainted: Term }[]): Term {
    const { terms } = this.#context;
    const isSettled = verdicts.map(({ isDecisive, isTainted }) =>
      terms.and(isDecisive, terms.not(isTainted)),
    );
    return terms.and(
      terms.or(...verdicts.map(({ isTainted }) => isTainted)),
      terms.not(terms.or(...isSettled)),
    );
  }

  #of(view: View, rule: Rule, mode: Mode): Term {
    const context = this.#context;
    const { terms, model } = context;
    if (!this.isRead(rule)) return FALSE;
    if (rule.type.kind === "list") return this.#inAny(view, this.#items(view, rule, mode), mode);
    const of = (child: Rule): Term => this.#of(view, child, mode);
    switch (rule.kind) {
      case "variable":
        return rule.name === "me" ? (this.#taint.actor ?? FALSE) : FALSE;
      case "field": {
        const entity = entityOf(model, rule.entity);
        return terms.or(
          of(rule.of),
          this.#inField(view, symOf(view, rule.of), entity, fieldOf(entity, rule.field), mode),
        );
      }
      case "about": {
        const record = symOf(view, rule.record);
        return terms.or(
          of(rule.record),
          terms.and(terms.not(record.none), this.#of(binding(view, "this", record), rule.body, mode)),
        );
      }
      case "readable": {
        const { type } = rule.record;
        if (type.kind !== "record") return FALSE;
        const entity = entityOf(model, type.entity);
        const { none, value } = symOf(view, rule.record);
        const inGrants = this.onPermits(
          view,
          readPermitsOf(model, entity, null),
          ownerOf(view, entity, value),
          mode,
        );
        return terms.or(of(rule.record), terms.and(terms.not(none), inGrants));
      }
      case "and":
      case "or":
        return this.#unlessSettled(
          rule.items.map((item) => ({
            isDecisive: rule.kind === "or" ? holds(view, item) : context.isFalse(symOf(view, item)),
            isTainted: of(item),
          })),
        );
      case "if":
        return terms.or(
          of(rule.condition),
          terms.either(holds(view, rule.condition), of(rule.yes), of(rule.no)),
        );
      case "some":
      case "every":
        return this.#inQuantifier(view, rule as RuleOf<"some" | "every">, mode);
      case "member": {
        if (rule.item.type.kind === "number") return terms.or(...childrenOf(rule).map(of));
        const wanted = symOf(view, rule.item);
        const items = this.#items(view, rule.list, mode).map((item) =>
          this.#filtered(item, context.same(item.sym, wanted), FALSE),
        );
        return terms.or(of(rule.item), this.#inAny(view, items, mode));
      }
      case "index": {
        const items = this.#items(view, rule.list, mode);
        const key = keyLookedUp(view, rule.list);
        const { type } = rule;
        // A record that is found by its key in both runs is the only one in both.
        const isSettled =
          key && type.kind === "record"
            ? someItem(view, items, (inner, { sym, inList }) =>
                terms.not(terms.or(inList, fieldSym(inner, sym, type.entity, key).none)),
              )
            : FALSE;
        return terms.and(this.#inAny(view, items, mode), terms.not(isSettled));
      }
      case "literal":
      case "env":
      case "all":
      case "list":
      case "context":
      case "filter":
      case "map":
      case "sort":
      case "reverse":
      case "distinct":
      case "concatenate":
      case "range":
      case "ancestors":
      case "item-at":
      case "aggregate":
      case "equal":
      case "compare":
      case "not":
      case "apply":
      case "document":
      case "json-get":
      case "json-as":
        return terms.or(...childrenOf(rule).map(of));
    }
  }

  /** Given that the record is the same in both runs. */
  #inField(view: View, record: Sym, entity: Entity, field: Field, mode: Mode): Term {
    const { terms } = this.#context;
    const cells = this.#inCells(view, record, entity, field);
    const rules = field.formula ? [field.formula.rule, field.formula.frozenWhen ?? []].flat() : [];
    const inRules = rules.map((rule) => this.#of(insideFormula(view, record), rule, mode));
    return terms.and(terms.not(record.none), terms.or(cells, ...inRules));
  }

  /** A formula's own cells are tainted where a promise names the formula itself. */
  #inCells(view: View, record: Sym, entity: Entity, field: Field): Term {
    const at = { ...view, heap: heapOf(view, record) };
    const columns = columnsOf(this.#context, entity.name, field);
    return this.#context.terms.or(...columns.map((column) => this.inCell(column, record.value, at)));
  }

  #inAny(view: View, items: readonly TaintedItem[], mode: Mode): Term {
    const counted = mode === "sways" ? items : items.map((item) => ({ ...item, present: item.maybe }));
    return someItem(view, counted, (_, { inList, inValue }) => this.#context.terms.or(inList, inValue));
  }

  /** Only the items that do not give the neutral verdict count. */
  #inQuantifier(view: View, rule: RuleOf<"some" | "every">, mode: Mode): Term {
    const context = this.#context;
    const { terms } = context;
    const items = this.#items(view, rule.list, mode).map((item) => {
      const inner = binding(within(view, item), rule.variable, item.sym);
      const verdict = symOf(inner, rule.body);
      const [isTrue, isFalse] = [context.isTrue(verdict), context.isFalse(verdict)];
      const [isDecisive, isNeutral] = rule.kind === "some" ? [isTrue, isFalse] : [isFalse, isTrue];
      return { ...this.#filtered(item, terms.not(isNeutral), this.couldSway(inner, rule.body)), isDecisive };
    });
    const isSettled = someItem(view, items, (_, { isDecisive, inList }) =>
      terms.and(isDecisive, terms.not(inList)),
    );
    return terms.and(this.#inAny(view, items, mode), terms.not(isSettled));
  }

  #filtered(item: TaintedItem, passes: Term, inCondition: Term): TaintedItem {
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
  #items(view: View, rule: Rule, mode: Mode): TaintedItem[] {
    const context = this.#context;
    const { terms, model } = context;
    const marked = (item: Item, inList: Term, inValue: Term = FALSE): TaintedItem => ({
      ...item,
      maybe: terms.or(item.present, inList),
      inList,
      inValue,
    });
    // Only which values a list holds is asked of these items, and never their order or their number.
    if (!this.isRead(rule)) return itemsOf(view, rule, "members").map((item) => marked(item, FALSE));
    switch (rule.kind) {
      case "list":
        return itemsOf(view, rule).map((item, place) =>
          marked(item, FALSE, this.#of(view, rule.items[place] as Rule, mode)),
        );
      case "all":
        return itemsOf(view, rule).map((item) =>
          marked(item, this.inCell(existsColumn(rule.entity), item.sym.value, view)),
        );
      case "field": {
        const entity = entityOf(model, rule.entity);
        const field = fieldOf(entity, rule.field);
        const holder = symOf(view, rule.of);
        const inHolder = this.couldSway(view, rule.of);
        if (field.formula) {
          const { rule: formula, frozenWhen } = field.formula;
          const inside = insideFormula(view, holder);
          const inFreezing = frozenWhen ? this.couldSway(inside, frozenWhen) : FALSE;
          const inWhole = terms.or(
            inHolder,
            terms.and(
              terms.not(holder.none),
              terms.or(inFreezing, this.#inCells(view, holder, entity, field)),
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
            ...this.#items(inside, formula, mode).map(only(terms.not(frozen))),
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
        return this.#items(view, rule.list, mode).flatMap((item) => {
          const inner = binding(within(view, item), rule.variable, item.sym);
          if (rule.kind === "filter")
            return this.#filtered(item, holds(inner, rule.body), this.couldSway(inner, rule.body));
          if (rule.body.type.kind !== "list")
            return {
              ...item,
              sym: symOf(inner, rule.body),
              inValue: terms.or(item.inValue, this.#of(inner, rule.body, mode)),
            };
          return this.#items(inner, rule.body, mode).map((each) => ({
            ...each,
            over: [...item.over, ...each.over],
            present: terms.and(item.present, each.present),
            maybe: terms.and(item.maybe, terms.or(each.maybe, item.inValue)),
            inList: terms.or(item.inList, item.inValue, each.inList),
          }));
        });
      case "if": {
        const condition = holds(view, rule.condition);
        const inCondition = this.couldSway(view, rule.condition);
        const branch = (list: Rule, isTaken: Term): TaintedItem[] =>
          this.#items(view, list, mode).map((item) => this.#filtered(item, isTaken, inCondition));
        return [...branch(rule.yes, condition), ...branch(rule.no, terms.not(condition))];
      }
      case "sort":
        return this.#items(view, rule.list, mode).map((item) => {
          const inKey = this.couldSway(binding(within(view, item), rule.variable, item.sym), rule.body);
          return { ...item, inList: terms.or(item.inList, item.inValue, inKey) };
        });
      case "reverse":
        return this.#items(view, rule.list, mode);
      case "distinct": {
        // Whether an item is a repeat depends on the values of the others.
        const items = this.#items(view, rule.list, mode);
        const inValues = this.#inAny(
          view,
          items.map((item) => ({ ...item, inList: FALSE })),
          "could sway",
        );
        return items.map((item) => ({ ...item, inList: terms.or(item.inList, inValues) }));
      }
      case "concatenate":
        return rule.items.flatMap((list) =>
          this.#items(view, list, mode).map((item) => ({
            ...item,
            sym: converted(context, item.sym, itemType(list.type), itemType(rule.type)),
          })),
        );
      case "range":
        return rangeItems(view, rule, true).map((item) => marked(item, this.couldSway(view, rule.last)));
      case "ancestors": {
        // Two chains agree up to the first link that differs, which is therefore in both.
        const inLinks = someItem(view, itemsOf(view, withStart(rule)), (inner, { sym }) =>
          this.couldSway(binding(inner, rule.variable, sym), rule.body),
        );
        const inChain = terms.or(this.couldSway(view, rule.record), inLinks);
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
    if (!("via" in type)) return this.#inField(view, holder, entity, field, "could sway");
    const target = entityOf(model, type.entity);
    const heap = heapOf(view, holder);
    const via = fieldOf(target, type.via);
    const isSingle = isToOne(via.type) && !via.formula;
    const link = isSingle ? { column: valueColumn(target.name, via), target: holder.value } : undefined;
    const inExistence = this.inCell(existsColumn(target.name), sym.value, view, link);
    if (type.kind === "parts") {
      const isOwn = terms.equal(heap.read(linkOf(target), sym.value).value, holder.value);
      return terms.and(
        isOwn,
        terms.or(inExistence, this.inCell(positionColumn(target.name), sym.value, view)),
      );
    }
    const inLink = link
      ? this.inCell(link.column, sym.value, { ...view, heap }, link)
      : this.#inField(view, sym, target, via, "could sway");
    return terms.or(inExistence, terms.and(heap.exists(target.name, sym.value), inLink));
  }
}

/** The field of `Invoice[number = …]`, if no two records can have the same value in it at this point. */
function keyLookedUp({ context: { model }, heap, start }: View, list: Rule): Field | undefined {
  if (list.kind !== "filter" || list.list.kind !== "all") return undefined;
  const entity = entityOf(model, list.list.entity);
  const keys = conjunctsOf(list.body).flatMap((rule) => {
    const sides = rule.kind === "equal" ? [rule.left, rule.right] : [];
    const [own, ...more] = sides.filter((side) => freeVariables(side).has(list.variable));
    const isField = own?.kind === "field" && more.length === 0 && isVariable(own.of, list.variable);
    return isField ? fieldOf(entity, own.field) : [];
  });
  return keys.find(
    (key) =>
      key.sequence ||
      (key.system && key.name === "id") ||
      (heap === start && isUniqueAlone(entity, key.name)),
  );
}

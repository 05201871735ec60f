import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field } from "../../language/model/model.ts";
import { readsOf } from "../../language/model/reads.ts";
import { isUniqueAlone } from "../../language/model/unique.ts";
import { conjunctsOf, isVariable } from "../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../language/rules/tree.ts";
import { childrenOf, freeVariables } from "../../language/rules/walk.ts";
import { FALSE, type Term } from "../smt/terms.ts";
import type { Sym, SymbolicContext } from "./context.ts";
import type { Column } from "./heap.ts";
import { ListInfluence } from "./list-influence.ts";
import { someItem } from "./lists.ts";
import { hasRole, ownerOf, type RolePermit, readPermitsOf, viewForPermit } from "./policy.ts";
import { fieldSym, holds, insideFormula, symOf } from "./translate.ts";
import { binding, heapOf, type View, within } from "./view.ts";
import { columnsOf } from "./write.ts";
import { columnsRead } from "./write-set.ts";

// Taint analysis. Think of two runs that differ only in some cells. If a rule gives different values in them, then
// `affects` is true of it in at least one run, and `couldAffect` in both. The two differ over an item that a list lacks
// here and may have in the other run: it affects nothing here, but could.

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

export type Mode = "affects" | "could affect";

export class Influence {
  readonly #context: SymbolicContext;
  readonly #taint: Taint;
  readonly #lists: ListInfluence;

  constructor(context: SymbolicContext, taint: Taint) {
    this.#context = context;
    this.#taint = taint;
    this.#lists = new ListInfluence(context, this);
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

  affects(view: View, rule: Rule): Term {
    return this.of(view, rule, "affects");
  }

  couldAffect(view: View, rule: Rule): Term {
    return this.of(view, rule, "could affect");
  }

  /** Whether this item of the list may be missing from it, or another, in the other run. */
  couldAffectItem(view: View, list: Rule, item: Sym): Term {
    const { terms } = this.#context;
    if (!this.isRead(list)) return FALSE;
    return someItem(view, this.#lists.items(view, list, "could affect"), (_, { sym, inList, inValue }) =>
      terms.and(this.#context.same(sym, item), terms.or(inList, inValue)),
    );
  }

  /** Of whether any of the permits holds of the record. */
  onPermits(view: View, permits: readonly RolePermit[], id: Term, mode: Mode): Term {
    const { terms } = this.#context;
    const inner = viewForPermit(view, id);
    const verdicts = permits.map(({ role, where }) => ({
      isDecisive: terms.and(hasRole(view, role), holds(inner, where)),
      isTainted: terms.and(hasRole(view, role), this.of(inner, where, mode)),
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

  of(view: View, rule: Rule, mode: Mode): Term {
    const context = this.#context;
    const { terms, model } = context;
    if (!this.isRead(rule)) return FALSE;
    if (rule.type.kind === "list") return this.#lists.inAny(view, this.#lists.items(view, rule, mode), mode);
    const of = (child: Rule): Term => this.of(view, child, mode);
    switch (rule.kind) {
      case "variable":
        return rule.name === "me" ? (this.#taint.actor ?? FALSE) : FALSE;
      case "field": {
        const entity = entityOf(model, rule.entity);
        return terms.or(
          of(rule.of),
          this.inField(view, symOf(view, rule.of), entity, fieldOf(entity, rule.field), mode),
        );
      }
      case "about": {
        const record = symOf(view, rule.record);
        return terms.or(
          of(rule.record),
          terms.and(terms.not(record.none), this.of(binding(view, "this", record), rule.body, mode)),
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
        const items = this.#lists
          .items(view, rule.list, mode)
          .map((item) => this.#lists.filtered(item, context.same(item.sym, wanted), FALSE));
        return terms.or(of(rule.item), this.#lists.inAny(view, items, mode));
      }
      case "index": {
        const items = this.#lists.items(view, rule.list, mode);
        const key = keyLookedUp(view, rule.list);
        const { type } = rule;
        // A record that is found by its key in both runs is the only one in both.
        const isSettled =
          key && type.kind === "record"
            ? someItem(view, items, (inner, { sym, inList }) =>
                terms.not(terms.or(inList, fieldSym(inner, sym, type.entity, key).none)),
              )
            : FALSE;
        return terms.and(this.#lists.inAny(view, items, mode), terms.not(isSettled));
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
  inField(view: View, record: Sym, entity: Entity, field: Field, mode: Mode): Term {
    const { terms } = this.#context;
    const cells = this.inCells(view, record, entity, field);
    const rules = field.formula ? [field.formula.rule, field.formula.frozenWhen ?? []].flat() : [];
    const inRules = rules.map((rule) => this.of(insideFormula(view, record), rule, mode));
    return terms.and(terms.not(record.none), terms.or(cells, ...inRules));
  }

  /** A formula's own cells are tainted where a promise names the formula itself. */
  inCells(view: View, record: Sym, entity: Entity, field: Field): Term {
    const at = { ...view, heap: heapOf(view, record) };
    const columns = columnsOf(this.#context, entity.name, field);
    return this.#context.terms.or(...columns.map((column) => this.inCell(column, record.value, at)));
  }

  /** Only the items that do not give the neutral verdict count. */
  #inQuantifier(view: View, rule: RuleOf<"some" | "every">, mode: Mode): Term {
    const context = this.#context;
    const { terms } = context;
    const items = this.#lists.items(view, rule.list, mode).map((item) => {
      const inner = binding(within(view, item), rule.variable, item.sym);
      const verdict = symOf(inner, rule.body);
      const [isTrue, isFalse] = [context.isTrue(verdict), context.isFalse(verdict)];
      const [isDecisive, isNeutral] = rule.kind === "some" ? [isTrue, isFalse] : [isFalse, isTrue];
      return {
        ...this.#lists.filtered(item, terms.not(isNeutral), this.couldAffect(inner, rule.body)),
        isDecisive,
      };
    });
    const isSettled = someItem(view, items, (_, { isDecisive, inList }) =>
      terms.and(isDecisive, terms.not(inList)),
    );
    return terms.and(this.#lists.inAny(view, items, mode), terms.not(isSettled));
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

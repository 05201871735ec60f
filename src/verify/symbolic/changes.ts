import { holdsList, isImplied } from "../../common/field-types/index.ts";
import { pathRule } from "../../language/model/currencies.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../language/model/model.ts";
import { readsOf } from "../../language/model/reads.ts";
import { fieldRule, thisRecord } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { known, type Sym, type SymbolicContext } from "./context.ts";
import { type Column, positionColumn } from "./heap.ts";
import { Influence } from "./influence.ts";
import { anyRecord, fieldItems, isAmong, someItem } from "./lists.ts";
import { isStamp, symOf } from "./translate.ts";
import { atStart, binding, type View } from "./view.ts";
import { columnsOf, linkOf } from "./write.ts";
import { isRepeatable } from "./write-set.ts";

// Whether a record that exists both at `view.start` and in `view.heap` differs between them.

/** What the engine calls an update: a change to this stored field or list of parts, or to any. */
export function isStoredChange(view: View, entity: Entity, id: Term, field?: Field): Term {
  return field ? differs(view, entity, id, field, [], false) : anyDiffers(view, entity, id, false);
}

/** A change to a value that the record shows, formulas included. The empty path is the whole record. */
export function isShownChange(
  view: View,
  entity: Entity,
  id: Term,
  [name, ...rest]: readonly string[],
): Term {
  return name === undefined
    ? anyDiffers(view, entity, id, true)
    : differs(view, entity, id, fieldOf(entity, name), rest, true);
}

/** The fields that the record itself shows, and that can change by themselves. A way back is other records. */
export function shownFields(entity: Entity): Field[] {
  return [...entity.fields.values()].filter(({ system, name, type }) =>
    system ? name === "state" : type.kind === "parts" || !isImplied(type),
  );
}

/** For a `money in`. 100 euros that become 100 yen have changed, though the number has not. */
export function currencyOf(model: Model, entity: Entity, { type }: Field): Rule | null {
  return type.kind === "money in" ? pathRule(model, thisRecord(entity.name), type.path) : null;
}

function areUnlike(context: SymbolicContext, one: Sym, other: Sym): Term {
  return one.none === other.none && one.value === other.value
    ? FALSE
    : context.terms.not(context.same(one, other));
}

/** False only if nothing has changed that affects the list, which covers its order too. */
function mayDiffer(view: View, list: Rule): Term {
  const { context, heap, start, startClock } = view;
  const { terms, model } = context;
  if (!isRepeatable(model, list) || (startClock && readsOf(model, list).clock)) return TRUE;
  const changes = new Influence(context, {
    keys: { has: () => true },
    inCell: (column, id) => areUnlike(context, heap.read(column, id), start.read(column, id)),
  });
  return terms.or(changes.affects(view, list), changes.affects(atStart(view), list));
}

function anyDiffers(view: View, entity: Entity, id: Term, withFormulas: boolean): Term {
  const fields = shownFields(entity).filter(({ formula }) => withFormulas || !formula);
  return view.context.terms.or(...fields.map((field) => differs(view, entity, id, field, [], withFormulas)));
}

function differs(
  view: View,
  entity: Entity,
  id: Term,
  field: Field,
  rest: readonly string[],
  withFormulas: boolean,
): Term {
  const { context, heap, start } = view;
  const { terms, model } = context;
  const { type } = field;
  const inColumn = (column: Column, of: Term): Term =>
    areUnlike(context, heap.read(column, of), start.read(column, of));
  if (field.system && field.name === "id") return FALSE;
  if (isStamp(field)) return anyDiffers(view, entity, id, false);
  const own = fieldRule(thisRecord(entity.name), field);
  const valueAt = (at: View, rule: Rule): Sym => symOf(binding(at, "this", known(id)), rule);
  const inRule = (rule: Rule): Term => areUnlike(context, valueAt(view, rule), valueAt(atStart(view), rule));
  const currency = withFormulas ? currencyOf(model, entity, field) : null;
  if (currency) return terms.or(inRule(own), terms.and(terms.not(valueAt(view, own).none), inRule(currency)));
  if (field.formula) return holdsList(type) ? mayDiffer(binding(view, "this", known(id)), own) : inRule(own);
  if (type.kind === "referrers") {
    const isLeftOut = (from: View, to: View): Term =>
      someItem(from, fieldItems(from, known(id), entity.name, field), ({ scope }, { sym }) =>
        terms.not(
          isAmong({ ...to, scope }, sym, fieldItems({ ...to, scope }, known(id), entity.name, field), true),
        ),
      );
    return terms.or(isLeftOut(view, atStart(view)), isLeftOut(atStart(view), view));
  }
  if (type.kind !== "parts")
    return terms.or(...columnsOf(context, entity.name, field).map((column) => inColumn(column, id)));

  const part = entityOf(model, type.entity);
  return someItem(view, anyRecord(context, part.name), (inner, { sym: { value: each } }) => {
    const [was, is] = [start, heap].map((at) =>
      terms.and(at.exists(part.name, each), terms.equal(at.read(linkOf(part), each).value, id)),
    ) as [Term, Term];
    // The order counts only for the whole list. A search never changes it.
    const isMoved = rest.length === 0 && !context.slots ? inColumn(positionColumn(part.name), each) : FALSE;
    const isEdited = withFormulas
      ? isShownChange(inner, part, each, rest)
      : anyDiffers(inner, part, each, false);
    return terms.either(was, terms.or(terms.not(is), isMoved, isEdited), is);
  });
}

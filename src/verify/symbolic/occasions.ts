import { rulesOfAddress } from "../../language/model/flows.ts";
import { entityOf } from "../../language/model/lookup.ts";
import type { Call, Entity, Model } from "../../language/model/model.ts";
import { INTEGER } from "../../language/rules/types.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import type { SymbolicContext } from "./context.ts";
import { type Column, existsColumn, queuedColumn, statusColumn } from "./heap.ts";
import { familyOf } from "./input.ts";
import { ownerOf } from "./policy.ts";
import { anyValue, type View } from "./view.ts";
import { type Control, columnsOf, storedFields } from "./write.ts";

// `On update` and a call's Then run because of an earlier change, so a secret that decides the change decides them too.

/** Those by which an effect can update one of the entity's records, its parts' included. */
export function columnsUpdating(context: SymbolicContext, entity: Entity): Column[] {
  return familyOf(context.model, entity).flatMap((each) => [
    ...(each === entity ? [] : [existsColumn(each.name)]),
    ...storedFields(each)
      .filter(
        ({ managed, forgotten, sequence, system, name }) =>
          managed || forgotten || sequence || (system && name === "state"),
      )
      .flatMap((field) => columnsOf(context, each.name, field)),
  ]);
}

/** Whether, or how often, effects update the record. */
export function controlByUpdate(view: View, entity: Entity, id: Term): Control {
  const { context } = view;
  const { terms, model } = context;
  const part = anyValue(view, INTEGER).value;
  return (influence) =>
    terms.or(
      ...columnsUpdating(context, entity).map((column) => {
        if (column.entity === entity.name) return influence.inCell(column, id);
        const isTainted = influence.inCell(column, part);
        if (isTainted === FALSE) return FALSE;
        const owner = ownerOf(view, entityOf(model, column.entity), part);
        return terms.and(isTainted, terms.equal(owner, ownerOf(view, entity, id)));
      }),
    );
}

/** Where it is noted that a call was queued. For one that is for no record, that is with any one User. */
export function queueOf(model: Model, { entity, name }: Call): { entity: Entity; column: Column } {
  return { entity: entityOf(model, entity ?? "user"), column: queuedColumn(entity ?? "user", name) };
}

/** Whether the call was made for the record, which an earlier write decided, and had anywhere to go. */
export function controlByCall(view: View, call: Call, id: Term): Control {
  const { terms, model } = view.context;
  const { entity, column } = queueOf(model, call);
  const byUpdate = call.on.includes("update") ? controlByUpdate(view, entity, id) : null;
  return (influence) => {
    if (influence.isRead(call.when)) return TRUE;
    if (call.entity === null && rulesOfAddress(model, call).some((rule) => influence.isRead(rule)))
      return TRUE;
    return terms.or(
      influence.inCell(statusColumn(entity.name, call.name), id),
      influence.inCell(column, call.entity === null ? "0" : id),
      call.on.length > 0 ? influence.inCell(existsColumn(entity.name), id) : FALSE,
      byUpdate?.(influence) ?? FALSE,
    );
  };
}

import { isToOne, isWayBack } from "../../common/field-types/index.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model, SpecPromise } from "../../language/model/model.ts";
import { isVariable } from "../../language/rules/build.ts";
import { FALSE, type Term } from "../smt/terms.ts";
import { known, type SymbolicContext } from "./context.ts";
import { type Column, existsColumn, positionColumn, valueColumn } from "./heap.ts";
import type { Influence, Taint } from "./influence.ts";
import { anyRecord, fieldItems, isAmong, someItem } from "./lists.ts";
import type { View } from "./view.ts";
import { columnsOf, type Flow, linkOf, storedFields } from "./write.ts";

// What a `read` promise hides.

/** One field of the subject, or of each record that `lists` lead to from it. A null field is the records themselves. */
export interface Secret {
  readonly entity: Entity;
  readonly field: Field | null;
  readonly lists: readonly Field[];
}

export function secretsOf(model: Model, { entity: name, never }: SpecPromise): Secret[] {
  function whole(entity: Entity, lists: readonly Field[]): Secret[] {
    const fields = [...entity.fields.values()].filter(({ type }) => type.kind !== "referrers");
    return fields.flatMap((field) => along(entity, [field.name], lists));
  }
  function along(
    entity: Entity,
    [first = "", ...rest]: readonly string[],
    lists: readonly Field[],
  ): Secret[] {
    const field = fieldOf(entity, first);
    const { type } = field;
    // A part is never moved, so its parent is a secret only as the part itself is.
    if ((field.system && first === "id") || type.kind === "part of") return [{ entity, field: null, lists }];
    if (!isWayBack(type)) return [{ entity, field, lists }];
    const target = entityOf(model, type.entity);
    if (type.kind === "referrers")
      return [{ entity: target, field: fieldOf(target, type.via), lists: [...lists, field] }];
    return rest.length > 0 ? along(target, rest, [...lists, field]) : whole(target, [...lists, field]);
  }
  const entity = entityOf(model, name);
  const paths = never.kind === "read" ? never.fields : [];
  return paths?.flatMap((path) => along(entity, path.split("."), [])) ?? whole(entity, []);
}

function columnsOfSecret(context: SymbolicContext, { entity, field }: Secret): Column[] {
  if (field) return columnsOf(context, entity.name, field);
  return [existsColumn(entity.name), ...(entity.parent ? [positionColumn(entity.name)] : [])];
}

/** The subject's own secret cells. `final` is where each part has its parent, even one that is yet to be made. */
export function sourceOf(promise: SpecPromise, subject: Term, final: View): Taint {
  const { context } = final;
  const { terms, model } = context;
  const secrets = new Map<string, Secret[]>();
  for (const secret of secretsOf(model, promise))
    for (const { key } of columnsOfSecret(context, secret))
      secrets.set(key, [...(secrets.get(key) ?? []), secret]);

  function belongs(entity: Entity, id: Term, lists: readonly Field[], view: View): Term {
    const type = lists.at(-1)?.type;
    if (!type || !isWayBack(type)) return terms.equal(id, subject);
    const via = fieldOf(entity, type.via);
    const holder = entityOf(model, "entity" in via.type ? via.type.entity : "");
    if (type.kind === "parts")
      return belongs(holder, final.heap.read(linkOf(entity), id).value, lists.slice(0, -1), view);
    return someItem(view, anyRecord(context, holder.name), (inner, { sym }) =>
      terms.and(
        belongs(holder, sym.value, lists.slice(0, -1), inner),
        isAmong(inner, known(id), fieldItems(inner, sym, holder.name, lists.at(-1) as Field), true),
      ),
    );
  }

  return {
    keys: secrets,
    inCell(column, id, view = final) {
      // That a record was made, and for which other, is no secret unless the promise singles that field out.
      const isWhole = context.slots !== null || secrets.has(existsColumn(column.entity).key);
      if (isWhole && view.made?.id === id && view.made.cells.has(view.heap.cell(column))) return FALSE;
      return terms.or(
        ...(secrets.get(column.key) ?? []).map(({ entity, lists }) => belongs(entity, id, lists, view)),
      );
    },
  };
}

/** The source's cells, and others. */
export function withCopies(context: SymbolicContext, source: Taint, copies: Taint): Taint {
  return {
    keys: { has: (key) => source.keys.has(key) || copies.keys.has(key) },
    inCell: (column, id, view, link) =>
      context.terms.or(
        source.inCell(column, id, view),
        copies.keys.has(column.key) ? copies.inCell(column, id, view, link) : FALSE,
      ),
  };
}

/** Whether it gives a new record a reference that no effect changes afterwards. */
export function storesLink({ source }: Flow): boolean {
  return source !== null && isToOne(source.field.type) && !source.field.managed;
}

/** Whether what is stored here, or its being stored, hangs on a tainted cell. */
export function isCopy(context: SymbolicContext, influence: Influence, flow: Flow): Term {
  const { terms } = context;
  const { guard, controls, source } = flow;
  // A proof finds copies by their references, so one that differs must be tainted in both runs.
  const isLink = storesLink(flow);
  const inValue =
    source?.rules.map((rule) => influence[isLink ? "couldAffect" : "affects"](source.view, rule)) ?? [];
  return terms.and(guard, terms.or(...controls.map((control) => control(influence)), ...inValue));
}

/**
 * Where a copy shows although its own field is hidden: in the version of the record and of those that hold it, unless
 * the write changes something else of them anyway. `end` is how the write ends.
 */
export function versionsRaised(
  end: View,
  copies: Taint,
  { entity, id }: Pick<Flow, "entity" | "id">,
): Raised[] {
  const { context, heap, start } = end;
  const { terms, model } = context;
  const anyway = storedFields(entity)
    .flatMap((field) => columnsOf(context, entity.name, field))
    .filter(({ key }) => heap.changed.has(key))
    .map((column) => {
      const isCopied = copies.keys.has(column.key) ? copies.inCell(column, id) : FALSE;
      return terms.not(terms.or(context.same(heap.read(column, id), start.read(column, id)), isCopied));
    });
  const isRaised = terms.not(terms.or(...anyway));
  const own = {
    entity,
    id,
    columns: ["version", "updated_at"].map((name) => valueColumn(entity.name, fieldOf(entity, name))),
    isRaised: terms.and(start.exists(entity.name, id), isRaised),
  };
  if (!entity.parent) return [own];
  const holder = { entity: entityOf(model, entity.parent.entity), id: heap.read(linkOf(entity), id).value };
  const above = versionsRaised(end, copies, holder);
  return [
    own,
    ...above.map((each) => ({
      ...each,
      isRaised: terms.and(each.isRaised, terms.or(isRaised, terms.not(start.exists(entity.name, id)))),
    })),
  ];
}

export interface Raised extends Pick<Flow, "entity" | "id" | "columns"> {
  readonly isRaised: Term;
}

/** Whether the write puts its actor in a secret cell. Whatever else it takes from `me` then tells who that is. */
export function isActorHidden(context: SymbolicContext, source: Taint, flows: readonly Flow[]): Term {
  const { terms } = context;
  const stores = flows.filter((flow) => flow.source?.rules.some((rule) => isVariable(rule, "me")));
  return terms.or(
    ...stores.flatMap(({ guard, id, columns }) =>
      columns.map((column) => terms.and(guard, source.inCell(column, id))),
    ),
  );
}

import { thisRecord } from "../rules/build.ts";
import type { Effect, Rule } from "../rules/tree.ts";
import { actionRowsOf } from "./inventory.ts";
import { entityOf, fieldOf } from "./lookup.ts";
import type { Entity, Field, Model } from "./model.ts";
import { readsOf } from "./reads.ts";
import { writesOf } from "./writes.ts";

/** All that a write can run and change, with its `On update` effects and `auto` actions. */
export function reachOf(model: Model, start: readonly (readonly Effect[])[]) {
  const lists = new Set(start);
  const changed = new Set<Field>();
  const touched = new Set<Entity>();
  const rules = new Set<{ readonly entity: Entity; readonly rule: Rule }>();
  const isDisturbed = (rule: Rule): boolean => {
    const { fields, tables } = readsOf(model, rule);
    const isListed = (name: string): boolean => changed.has(fieldOf(entityOf(model, name), "id"));
    return (
      [...tables].some(isListed) ||
      [...fields.keys()].some(
        (field) => changed.has(field) || ("via" in field.type && isListed(field.type.entity)),
      )
    );
  };
  const taken = new Set<string>();
  for (let size = -1; size !== lists.size + changed.size; ) {
    size = lists.size + changed.size;
    for (const write of writesOf(model, lists)) {
      if (write.kind === "call") continue;
      const entity = entityOf(model, write.entity);
      for (
        let each: Entity | null = entity;
        each;
        each = each.parent && entityOf(model, each.parent.entity)
      ) {
        touched.add(each);
        lists.add(each.onUpdate);
        for (const name of ["version", "updated_at"]) changed.add(fieldOf(each, name));
      }
      const fields = [...entity.fields.values()];
      if (write.kind === "field") changed.add(fieldOf(entity, write.field));
      else if (write.kind === "action") {
        for (const field of fields) if (field.name === "state" || field.sequence) changed.add(field);
        for (const { when, does } of entity.workflow?.actions.get(write.action)?.rows ?? []) {
          lists.add(does);
          if (when && !taken.has(`${entity.name}.${write.action}`)) rules.add({ entity, rule: when });
        }
        taken.add(`${entity.name}.${write.action}`);
      } else {
        if (write.kind === "record") lists.add(entity.onCreate);
        for (const field of storedWithin(model, entity)) changed.add(field);
      }
    }
    for (const entity of model.entities.values()) {
      for (const { action, row } of actionRowsOf(entity)) {
        if (row.by.kind !== "auto" || taken.has(`${entity.name}.${action.name}`)) continue;
        if (touched.has(entity) || (row.when && isDisturbed(row.when)))
          lists.add([takingOf(entity, action.name)]);
      }
    }
  }
  return { lists, touched, guards: [...rules], isDisturbed };
}

/** The fields of a record and of its parts, a change to any of which is an update. */
export function storedWithin(model: Model, entity: Entity): Field[] {
  return [...entity.fields.values()].flatMap((field) => {
    const { type, formula } = field;
    if (formula || type.kind === "referrers") return [];
    return type.kind === "parts" ? [field, ...storedWithin(model, entityOf(model, type.entity))] : field;
  });
}

export function takingOf({ name }: Entity, action: string): Effect {
  return { kind: "take", entity: name, action, record: thisRecord(name) };
}

import { isWayBack } from "../../common/field-types/index.ts";
import { memoized } from "../../common/values/cache.ts";
import type { Effect, Rule } from "../rules/tree.ts";
import { itemType } from "../rules/types.ts";
import { effectsIn, freeVariables } from "../rules/walk.ts";
import { effectListsOf, rulesOfSequence } from "./inventory.ts";
import { entityOf, fieldOf, rootOf } from "./lookup.ts";
import type { Entity, Field, Model, SpecPromise } from "./model.ts";
import { readsOf } from "./reads.ts";

// Where the values that a `read` promise hides can come to stand: a taint analysis by field, with no regard to order.

export interface PromisedFields {
  readonly promise: SpecPromise;
  /** The promise's entity, or the one that it is a part of. */
  readonly root: Entity;
  /** In such a record and its parts: the hidden fields, and those that are made from them there. */
  readonly own: ReadonlySet<Field>;
  /** In any record: the fields that can be made from what is hidden of another record. */
  readonly copies: ReadonlySet<Field>;
  /** Those of them that can come by way of a whole entity, so that no reference says whose value they hold. */
  readonly untraced: ReadonlySet<Field>;
}

/** One way in which a field gets a value. */
interface Flow {
  readonly target: Field;
  readonly sources: readonly Rule[];
  /** What picks the record that is written. */
  readonly route: readonly Rule[];
  /** The root entity of `this`, if the record that is written can be `this` or its part. */
  readonly home: Entity | null;
}

/** For each variable, the rules that its value comes from. */
type Origins = ReadonlyMap<string, readonly Rule[]>;

function flowsOf(model: Model): Flow[] {
  const rootNamed = (name: string): Entity => rootOf(model, entityOf(model, name)).root;
  function ofEffects(
    effects: readonly Effect[],
    at: Omit<Flow, "target">,
    outer: Origins = new Map(),
  ): Flow[] {
    const origins = new Map(outer);
    const traced = (rule: Rule): Rule[] => [
      ...new Set([rule, ...[...freeVariables(rule)].flatMap((name) => origins.get(name) ?? [])]),
    ];
    const into = (entity: string, field: string, value: Rule, route: readonly Rule[]): Flow => ({
      target: fieldOf(entityOf(model, entity), field),
      sources: [...at.sources, ...traced(value)],
      route: [...at.route, ...route.flatMap(traced)],
      home: rootNamed(entity) === at.home ? at.home : null,
    });
    return effects.flatMap((effect): Flow[] => {
      switch (effect.kind) {
        case "assign":
          return [into(effect.entity, effect.field, effect.value, [effect.record])];
        case "create": {
          const route = effect.values.map(({ value }) => value);
          return effect.values.map(({ field, value }) => into(effect.entity, field, value, route));
        }
        case "for": {
          const list = traced(effect.list);
          if (itemType(effect.list.type).kind !== "record") origins.set(effect.variable, list);
          return ofEffects(effect.body, { ...at, route: [...at.route, ...list] }, origins);
        }
        case "do":
          return ofEffects(effect.body, { ...at, route: [...at.route, ...traced(effect.record)] }, origins);
        case "if":
          return ofEffects(
            effect.body,
            { ...at, sources: [...at.sources, ...traced(effect.condition)] },
            origins,
          );
        case "let":
          origins.set(effect.variable, traced(effect.value));
          return [];
        case "delete":
        case "take":
        case "call":
          return [];
        default:
          return effect satisfies never;
      }
    });
  }
  const byEffects = effectListsOf(model).flatMap(({ entity, effects }) => {
    const home = entity === null ? null : rootNamed(entity);
    const makesAnother = effectsIn(effects).some(
      (each) => each.kind === "create" && each.entity === home?.name,
    );
    return ofEffects(effects, { sources: [], route: [], home: makesAnother ? null : home });
  });
  const byRules = [...model.entities.values()].flatMap(({ name, fields }) =>
    [...fields.values()].map((target) => ({
      target,
      sources: [target.formula?.rule ?? target.default ?? [], rulesOfSequence(target)].flat(),
      route: [],
      home: rootNamed(name),
    })),
  );
  return [...byEffects, ...byRules];
}

/** Whether the only record of `root` that the flow reads or writes, parts included, is that of `this`. */
function staysWithin(model: Model, root: Entity, { sources, route, home }: Flow): boolean {
  const isOfRoot = (name: string): boolean => rootOf(model, entityOf(model, name)).root === root;
  const reachesAnother = (rule: Rule): boolean => {
    const { fields, tables } = readsOf(model, rule);
    return (
      (root.name === "user" && freeVariables(rule).has("me")) ||
      [...tables].some(isOfRoot) ||
      [...fields.keys()].some(
        ({ type }) =>
          "entity" in type && type.kind !== "parts" && type.kind !== "part of" && isOfRoot(type.entity),
      )
    );
  };
  return home === root && ![...sources, ...route].some(reachesAnother);
}

export const promisedFieldsOf: (model: Model) => readonly PromisedFields[] = memoized((model: Model) => {
  const flows = flowsOf(model);
  return model.promises.flatMap((promise) => {
    if (promise.never.kind !== "read") return [];
    const subject = entityOf(model, promise.entity);
    const { root } = rootOf(model, subject);
    const [own, copies, untraced] = [new Set<Field>(), new Set<Field>(), new Set<Field>()];

    function hide(entity: Entity, [first, ...rest]: readonly string[]): void {
      if (first === undefined) {
        for (const { name, type } of entity.fields.values())
          if (type.kind !== "referrers") hide(entity, [name]);
        return;
      }
      const field = fieldOf(entity, first);
      const { type } = field;
      // Which parts there are is told by their list.
      if (entity.parent && (first === "id" || type.kind === "part of"))
        own.add(fieldOf(entityOf(model, entity.parent.entity), entity.parent.list));
      else if (!isWayBack(type)) own.add(field);
      else if (type.kind === "parts") hide(entityOf(model, type.entity), rest);
      else copies.add(fieldOf(entityOf(model, type.entity), type.via));
    }
    for (const path of promise.never.fields?.map((each) => each.split(".")) ?? [[]]) hide(subject, path);

    for (let size = -1; size !== own.size + copies.size + untraced.size; ) {
      size = own.size + copies.size + untraced.size;
      for (const flow of flows) {
        const read = flow.sources.flatMap((rule) => [...readsOf(model, rule).fields.keys()]);
        const readsAny = (fields: ReadonlySet<Field>): boolean => read.some((field) => fields.has(field));
        const isOwn = readsAny(own) && staysWithin(model, root, flow);
        if (isOwn) own.add(flow.target);
        if (!readsAny(copies) && (isOwn || !readsAny(own))) continue;
        copies.add(flow.target);
        const readsTable = [...flow.sources, ...flow.route].some(
          (rule) => readsOf(model, rule).tables.size > 0,
        );
        if (readsTable || readsAny(untraced)) untraced.add(flow.target);
      }
    }
    return { promise, root, own, copies, untraced };
  });
});

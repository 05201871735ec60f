import type { Effect } from "../rules/tree.ts";
import { effectsIn } from "../rules/walk.ts";
import { entityOf } from "./lookup.ts";
import type { Model } from "./model.ts";

/** One thing that an effect can do to stored data. */
export type EffectWrite =
  /** Sets a field of some record. */
  | { readonly kind: "field"; readonly entity: string; readonly field: string }
  /** Makes a record. `given` are the fields that the effect itself fills. */
  | { readonly kind: "record"; readonly entity: string; readonly given: readonly string[] }
  /** Deletes some record with its parts. That of a part changes the list that holds it. */
  | { readonly kind: "deletion"; readonly entity: string }
  /** Takes an action, which sets the state and gives its numbers. */
  | { readonly kind: "action"; readonly entity: string; readonly action: string }
  /** Queues a call. */
  | { readonly kind: "call"; readonly call: string };

/** Without what its body does. */
function ownWritesOf(effect: Effect): EffectWrite[] {
  switch (effect.kind) {
    case "assign":
      return [{ kind: "field", entity: effect.entity, field: effect.field }];
    case "create":
      return [{ kind: "record", entity: effect.entity, given: effect.values.map(({ field }) => field) }];
    case "delete":
      return [{ kind: "deletion", entity: effect.entity }];
    case "take":
      return [{ kind: "action", entity: effect.entity, action: effect.action }];
    case "call":
      return [{ kind: "call", call: effect.call }];
    case "for":
    case "if":
    case "let":
    case "do":
      return [];
  }
}

/** What these effects and their bodies can write, without what that sets off. */
export function directWritesOf(effects: readonly Effect[]): EffectWrite[] {
  return effectsIn(effects).flatMap(ownWritesOf);
}

/** The effects that run as part of the write, before the next effect does. */
function nestedEffectsOf(model: Model, write: EffectWrite): (readonly Effect[])[] {
  switch (write.kind) {
    case "record":
      return [entityOf(model, write.entity).onCreate];
    case "action": {
      const action = entityOf(model, write.entity).workflow?.actions.get(write.action);
      return action?.rows.map(({ does }) => does) ?? [];
    }
    case "field":
    case "deletion":
    case "call":
      return [];
  }
}

/**
 * What these lists can write, with the `On create` and Does that they run, at any depth. `On update` and
 * `auto` actions are not among them: those run after the effects have ended.
 */
export function writesOf(model: Model, effectLists: Iterable<readonly Effect[]>): EffectWrite[] {
  const lists = new Set(effectLists);
  const writes: EffectWrite[] = [];
  for (const list of lists) {
    for (const write of directWritesOf(list)) {
      writes.push(write);
      for (const nested of nestedEffectsOf(model, write)) lists.add(nested);
    }
  }
  return writes;
}

import { memoized } from "../../common/values/cache.ts";
import { entityOf, fieldOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Model } from "../../language/model/model.ts";
import { readsOf } from "../../language/model/reads.ts";
import { writesOf } from "../../language/model/writes.ts";
import type { Effect, Rule } from "../../language/rules/tree.ts";
import { effectsIn, rulesOfEffect } from "../../language/rules/walk.ts";
import { MAX_DEPTH, MAX_EFFECTS } from "../../runtime/engine/index.ts";
import { effectsOf, effectsOfReaction } from "../reach.ts";
import { FALSE, type Term } from "../smt/terms.ts";
import type { Influence } from "../symbolic/influence.ts";
import { familyOf } from "../symbolic/input.ts";
import { type Reaction, reactionsOf, wokenBy } from "../symbolic/reactions.ts";
import type { Block } from "./blocks.ts";
import { backTo, isReached, type Place, placesIn, writeAt } from "./places.ts";

// The engine refuses a write that runs too many effects. Where a write can come near that limit, and a secret decides
// whether some effect runs, the refusal tells it.

/** That the block may reach the limit, and that the taint affects whether one of its effects runs. */
export function affectsEffectCount(block: Block, influenceAt: (place: Place) => Influence): Term {
  return mostEffectsIn(block) <= MAX_EFFECTS ? FALSE : affectsDecision(block, influenceAt);
}

/** That the taint affects whether one of the block's effects runs. */
export function affectsDecision(block: Block, influenceAt: (place: Place) => Influence): Term {
  const { terms } = block.write.context;
  return terms.or(
    ...placesIn(block).flatMap((place) =>
      writeAt(place).decisions.map((decision) => {
        const isAffected = terms.or(...decision.controls.map((control) => control(influenceAt(place))));
        return terms.and(isAffected, decision.guard, isReached(backTo(place, decision)));
      }),
    ),
  );
}

/** Zero times any number of rounds is zero. */
function times(one: number, other: number): number {
  return one === 0 || other === 0 ? 0 : one * other;
}

function longest(model: Model, list: Rule): number {
  if (list.kind === "list") return list.items.length;
  if (list.kind === "literal") return [list.value].flat().length;
  if (list.kind === "filter") return longest(model, list.list);
  if (list.kind === "map")
    return times(longest(model, list.list), list.body.type.kind === "list" ? longest(model, list.body) : 1);
  const type = list.kind === "field" ? fieldOf(entityOf(model, list.entity), list.field).type : null;
  if (type?.kind === "any of") return type.choices.length;
  return type?.kind === "parts" ? model.limits.maxParts : Number.POSITIVE_INFINITY;
}

/** An upper bound on how many of these effects count, with the Does and `On create` that they set off. */
function mostEffects(
  model: Model,
  effects: readonly Effect[],
  callers: readonly Effect[] = [],
  inTimer?: "does" | "round",
): number {
  function within(effect: Effect): number {
    if (callers.includes(effect)) return Number.POSITIVE_INFINITY;
    const inner = (list: readonly Effect[], place?: typeof inTimer): number =>
      mostEffects(model, list, [...callers, effect], place);
    switch (effect.kind) {
      case "for":
        return times(
          longest(model, effect.list),
          inner(effect.body, inTimer === "does" ? "round" : undefined),
        );
      case "if":
      case "do":
        return inner(effect.body, inTimer);
      case "create":
        return inner(entityOf(model, effect.entity).onCreate);
      case "take": {
        const action = entityOf(model, effect.entity).workflow?.actions.get(effect.action);
        return Math.max(0, ...(action?.rows ?? []).map(({ does }) => inner(does)));
      }
      case "let":
      case "assign":
      case "delete":
      case "call":
        return 0;
    }
  }
  return effects.reduce((sum, effect) => sum + (inTimer === "round" ? 0 : 1) + within(effect), 0);
}

/** Whether the rule reads no record of another whole than `this` belongs to. */
function staysAtHome(model: Model, rule: Rule): boolean {
  const { fields, tables } = readsOf(model, rule);
  const leads = [...fields.keys()].some(
    ({ type }) => "entity" in type && type.kind !== "parts" && type.kind !== "part of",
  );
  return tables.size === 0 && !leads;
}

/** Whether only a change to its own record sets it off, and it changes no other whole. */
function isLocal(model: Model, reaction: Reaction): boolean {
  const { root } = rootOf(model, reaction.entity);
  const effects = reaction.kind === "auto" ? reaction.row.does : reaction.entity.onUpdate;
  const picksAtHome = (effect: Effect): boolean =>
    effect.kind === "call" ||
    effect.kind === "if" ||
    (effect.kind !== "create" &&
      effect.kind !== "take" &&
      ("record" in effect ? [effect.record] : rulesOfEffect(effect)).every((rule) =>
        staysAtHome(model, rule),
      ));
  const isOwn = (entity: string): boolean => rootOf(model, entityOf(model, entity)).root === root;
  return (
    (reaction.kind !== "auto" || !reaction.row.when || staysAtHome(model, reaction.row.when)) &&
    effectsIn(effects).every(picksAtHome) &&
    writesOf(model, [effects]).every((write) => !("entity" in write) || isOwn(write.entity))
  );
}

const mostEffectsIn = memoized((block: Block): number => {
  const { trigger, write } = block;
  const { model } = write.context;
  if (!trigger) return 0;
  const { maxParts } = model.limits;
  const recordsOf = (entity: Entity): number => (entity.parent ? maxParts : 1);
  const family = trigger.entity ? familyOf(model, trigger.entity) : [];
  const own = (inTimer?: "does"): number =>
    effectsOf(model, trigger).reduce((sum, effects) => {
      const owner = family.find(({ onCreate }) => onCreate === effects);
      return sum + times(owner ? recordsOf(owner) : 1, mostEffects(model, effects, [], inTimer));
    }, 0);
  const written = placesIn(block).map(writeAt);
  const woken = new Set(written.flatMap((each) => wokenBy(write, each.changes, each.updates)));
  const costOf = (reaction: Reaction): number =>
    mostEffects(model, reaction.kind === "auto" ? reaction.row.does : effectsOfReaction(reaction));
  const reactions = reactionsOf(model).filter((each) => woken.has(each));
  const aRound = reactions.reduce((sum, each) => sum + times(recordsOf(each.entity), costOf(each)), 0);
  // Each effect changes one record at most, and a local reaction adds none.
  const wholes = reactions.every((each) => isLocal(model, each)) ? own() + 1 : Number.POSITIVE_INFINITY;
  return (
    own(trigger.kind === "timer" || trigger.kind === "schedule" ? "does" : undefined) +
    times(wholes, aRound) * MAX_DEPTH
  );
});

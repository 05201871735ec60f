import { memoized } from "../common/values/cache.ts";
import { entityOf, rootOf } from "../language/model/lookup.ts";
import type { Call, Entity, Model } from "../language/model/model.ts";
import { readsOf } from "../language/model/reads.ts";
import type { Trigger } from "../language/model/triggers.ts";
import { writesOf } from "../language/model/writes.ts";
import { thisRecord } from "../language/rules/build.ts";
import type { Effect, Rule } from "../language/rules/tree.ts";
import { familyOf } from "./symbolic/input.ts";
import { queueOf } from "./symbolic/occasions.ts";
import { type Reaction, reactionsOf } from "./symbolic/reactions.ts";
import { ruleOfRow } from "./symbolic/transition-rows.ts";

// Which entities a write can reach and a rule can read. Whatever else a specification holds is sliced away.

export function entitiesReadBy(model: Model, rule: Rule): Set<string> {
  const { fields, tables } = readsOf(model, rule);
  const listed = [...fields.keys()].flatMap(({ type }) => ("via" in type ? type.entity : []));
  return new Set([...tables, ...[...fields.values()].map(({ name }) => name), ...listed]);
}

/** Those that the trigger itself runs. */
export function effectsOf(model: Model, trigger: Trigger): (readonly Effect[])[] {
  switch (trigger.kind) {
    case "create":
    case "account":
    case "import as is":
      return familyOf(model, trigger.entity).map(({ onCreate }) => onCreate);
    case "update":
      return familyOf(model, trigger.entity).flatMap(({ parent, onCreate }) => (parent ? [onCreate] : []));
    case "starting rows":
      return [trigger.entity.onCreate];
    case "delete":
      return [];
    case "action":
    case "timer":
      return [trigger.row.does];
    case "call end":
      return [trigger.effects];
    case "receive":
    case "mail":
      return [trigger.receiver.effects];
    case "schedule":
      return [trigger.schedule.does];
  }
}

export function effectsOfReaction(reaction: Reaction): readonly Effect[] {
  const { entity } = reaction;
  if (reaction.kind === "On update") return entity.onUpdate;
  return [
    { kind: "take", entity: entity.name, action: reaction.action.name, record: thisRecord(entity.name) },
  ];
}

const knownWritten = memoized((model: Model) =>
  memoized((trigger: Trigger): ReadonlySet<Entity> => {
    const written = new Set<Entity>();
    // A change to a part is one to the whole record.
    const add = (entity: Entity): void =>
      familyOf(model, rootOf(model, entity).root).forEach((each) => void written.add(each));
    function addEffects(lists: readonly (readonly Effect[])[]): void {
      for (const write of writesOf(model, lists)) {
        const isCall = write.kind === "call";
        add(
          isCall ? queueOf(model, model.calls.get(write.call) as Call).entity : entityOf(model, write.entity),
        );
      }
    }
    if (trigger.entity) add(trigger.entity);
    addEffects(effectsOf(model, trigger));
    for (const entity of written)
      for (const reaction of wokenByEntity(model).get(entity.name) ?? [])
        addEffects([effectsOfReaction(reaction)]);
    return written;
  }),
);

/** With all that the write sets off. */
export function entitiesWrittenBy(model: Model, trigger: Trigger): ReadonlySet<Entity> {
  return knownWritten(model)(trigger);
}

const wokenByEntity = memoized((model: Model) => {
  const woken = new Map<string, Reaction[]>();
  for (const reaction of reactionsOf(model)) {
    const { entity } = reaction;
    const read =
      reaction.kind === "auto" ? entitiesReadBy(model, ruleOfRow(entity, reaction.row)) : [entity.name];
    for (const name of read) woken.set(name, [...(woken.get(name) ?? []), reaction]);
  }
  return woken;
});

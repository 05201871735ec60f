import { isToOne } from "../../common/field-types/index.ts";
import { Decimal } from "../../common/values/decimal.ts";
import { actionRowsOf, effectListsOf, type RulePlace, rulesOf } from "../../language/model/inventory.ts";
import { entityOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Model, SpecPromise, Transition } from "../../language/model/model.ts";
import { linkKindsOf } from "../../language/model/private-links.ts";
import { readsOf } from "../../language/model/reads.ts";
import { triggersOf } from "../../language/model/triggers.ts";
import { writesOf } from "../../language/model/writes.ts";
import { TRUE } from "../../language/rules/build.ts";
import type { Effect, Rule } from "../../language/rules/tree.ts";
import { nodesOf } from "../../language/rules/walk.ts";
import { linkPermitsOf } from "../../runtime/policy/private-links.ts";
import { rulesOfPromise } from "../proof/candidates.ts";
import { effectsOf, effectsOfReaction, entitiesReadBy, entitiesWrittenBy } from "../reach.ts";
import { familyOf } from "../symbolic/input.ts";
import { reactionsOf } from "../symbolic/reactions.ts";
import { secretsOf } from "../symbolic/secrets.ts";
import { isPossibleStep, type StepTrigger } from "../symbolic/triggers.ts";

// A search does not choose each step among all writes. It is given a fixed sequence of writes, in an order in which each
// could follow from those before, and chooses which of them happen (pattern planning). One pass through the sequence
// costs about as much as one freely chosen step would, and holds a story of any length.

const MAX_ENTITIES = 24;

/** A limit larger than this is not looked past. */
const MAX_COUNT = 12;

/** Nothing in these places decides what is stored. A formula counts where it is read. */
const INERT: readonly RulePlace[] = [
  "Show when",
  "message",
  "screen",
  "call",
  "promise",
  "Formula",
  "Frozen when",
];

/** The rules that decide what happens to one entity's records, or with null those about no record. */
function rulesAbout(model: Model, entity: string | null): Rule[] {
  return rulesOf(model).flatMap((each) =>
    each.entity === entity && !INERT.includes(each.place) ? each.rule : [],
  );
}

/** The entities that a counterexample may write, each with how many steps it lies from what the promise reads. */
export function distancesFor(model: Model, promise: SpecPromise): Map<Entity, number> {
  const distances = new Map<Entity, number>();
  function add(name: string, distance: number): void {
    const family = familyOf(model, rootOf(model, entityOf(model, name)).root);
    if (distances.size < MAX_ENTITIES)
      for (const each of family) if (!distances.has(each)) distances.set(each, distance);
  }
  const read = rulesOfPromise(model, promise).flatMap((rule) => [...entitiesReadBy(model, rule)]);
  for (const name of [promise.entity, ...read]) add(name, 0);
  if (promise.never.kind === "read") for (const name of showing(model, promise)) add(name, 1);
  const lists = effectListsOf(model).map(({ entity, effects }) => ({
    entity,
    writes: writesOf(model, [effects]),
  }));
  for (const [entity, distance] of distances) {
    const fields = [...entity.fields.values()];
    const needed = fields.flatMap(({ type, required }) => ("entity" in type && required ? type.entity : []));
    const writers = lists.filter(({ writes }) =>
      writes.some((write) => "entity" in write && write.entity === entity.name),
    );
    const reached = rulesAbout(model, entity.name).flatMap((rule) => [
      ...entitiesReadBy(model, rule),
      ...referredTo(model, rule),
    ]);
    for (const name of [...needed, ...writers.flatMap((each) => each.entity ?? []), ...reached])
      add(name, distance + 1);
    // The effects of a webhook or a schedule are about no record.
    if (writers.some((each) => each.entity === null))
      for (const name of rulesAbout(model, null).flatMap((rule) => [...entitiesReadBy(model, rule)]))
        add(name, distance + 1);
    if (distance === 0)
      for (const name of rulesOfPromise(model, promise).flatMap((rule) => referredTo(model, rule)))
        add(name, 1);
  }
  const user = entityOf(model, "user");
  return distances.has(user) ? distances : distances.set(user, MAX_ENTITIES);
}

function referredTo(model: Model, rule: Rule): string[] {
  return [...readsOf(model, rule).fields.keys()].flatMap(({ type }) => ("entity" in type ? type.entity : []));
}

/** The entities whose rules read a secret or whose records name its User, and those that the secret's own rules write. */
function showing(model: Model, promise: SpecPromise): string[] {
  const secrets = secretsOf(model, promise);
  const isSecret = (rule: Rule): boolean =>
    secrets.some(({ entity, field }) =>
      field ? readsOf(model, rule).fields.has(field) : entitiesReadBy(model, rule).has(entity.name),
    );
  const readers = rulesOf(model).flatMap(({ entity, rule }) => (entity && isSecret(rule) ? entity : []));
  const written = effectListsOf(model)
    .filter(({ entity }) =>
      entity === null ? rulesAbout(model, null).some(isSecret) : readers.includes(entity),
    )
    .flatMap(({ effects }) =>
      writesOf(model, [effects]).flatMap((write) => ("entity" in write ? write.entity : [])),
    );
  const naming = promise.entity === "user" ? [...model.entities.keys()] : [];
  const referred = secrets.flatMap(({ field }) => (field && "entity" in field.type ? field.type.entity : []));
  const linked = linkKindsOf(model)
    .filter((kind) => linkPermitsOf(model, kind, entityOf(model, promise.entity), TRUE).length > 0)
    .map(({ entity }) => entity);
  return [...readers, ...written, ...naming, ...referred, ...linked];
}

/** One more than the largest number with which the promise, or a rule near it, compares a count. */
export function roomPastLimits(
  model: Model,
  promise: SpecPromise,
  distances: ReadonlyMap<Entity, number>,
): number {
  const near = [...distances].flatMap(([{ name }, distance]) =>
    distance <= 1 ? rulesAbout(model, name) : [],
  );
  const limits = [...rulesOfPromise(model, promise), ...near].flatMap(nodesOf).flatMap((node) => {
    const sides = node.kind === "compare" || node.kind === "equal" ? [node.left, node.right] : [];
    return sides.flatMap((side) =>
      side.kind === "literal" && side.value instanceof Decimal ? Number(`${side.value}`) : [],
    );
  });
  return Math.max(0, ...limits.filter((limit) => Number.isInteger(limit) && limit <= MAX_COUNT)) + 1;
}

/**
 * The writes of one pass. Edits and deletes come last, since at the first pass a create can do as much, and only for
 * the entities within `editReach`.
 */
export function patternFor(
  model: Model,
  promise: SpecPromise,
  distances: ReadonlyMap<Entity, number>,
  editReach: number,
): StepTrigger[] {
  const triggers = triggersOf(model)
    .filter((trigger) => isPossibleStep(model, trigger))
    .filter((trigger) =>
      trigger.entity
        ? distances.has(trigger.entity)
        : [...entitiesWrittenBy(model, trigger)].some((each) => distances.has(each)),
    )
    // Who the users are is given at the start.
    .filter(
      ({ kind, entity }) =>
        entity?.name !== "user" || (kind !== "create" && kind !== "delete") || promise.entity === "user",
    );
  const isEdit = ({ kind }: StepTrigger): boolean => kind === "update" || kind === "delete";
  const edits = triggers.filter(
    (each) => isEdit(each) && (distances.get(each.entity as Entity) as number) <= editReach,
  );
  return [
    ...inWorkingOrder(
      model,
      triggers.filter((each) => !isEdit(each)),
    ),
    ...edits,
  ];
}

/** Each comes after what could give it its records, as if no rule stood in the way (a relaxed planning graph). */
function inWorkingOrder(model: Model, triggers: readonly StepTrigger[]): StepTrigger[] {
  // For each entity that can have records by now, the states that they can be in. The latest is last.
  const reached = new Map<Entity, Set<string>>();
  const isOpen = (entity: Entity, { from }: Transition): boolean =>
    from.some((state) => reached.get(entity)?.has(state));
  function make(entity: Entity): void {
    for (const each of familyOf(model, entity))
      if (!reached.has(each)) reached.set(each, new Set(each.workflow ? [each.workflow.starts] : []));
  }
  function move(entity: Entity, row: Transition): void {
    if (row.to !== null && isOpen(entity, row)) reached.get(entity)?.add(row.to);
  }
  function run(lists: readonly (readonly Effect[])[]): void {
    for (const write of writesOf(model, lists)) {
      if (write.kind === "record") make(entityOf(model, write.entity));
      if (write.kind !== "action") continue;
      const entity = entityOf(model, write.entity);
      for (const { action, row } of actionRowsOf(entity)) if (action.name === write.action) move(entity, row);
    }
  }
  function isReady(trigger: StepTrigger): boolean {
    if (trigger.kind !== "create")
      return "row" in trigger
        ? isOpen(trigger.entity, trigger.row)
        : !trigger.entity || reached.has(trigger.entity);
    const family = familyOf(model, trigger.entity);
    const targets = family.flatMap(({ fields }) =>
      [...fields.values()].flatMap(({ type, required }) =>
        required === true && isToOne(type) ? type.entity : [],
      ),
    );
    return targets.every(
      (name) => reached.has(entityOf(model, name)) || family.some((each) => each.name === name),
    );
  }

  for (const entity of model.entities.values())
    if (entity.name === "user" || entity.startsWith.length > 0) make(entity);
  const waiting = new Set(triggers);
  const ordered: StepTrigger[] = [];
  while (waiting.size > 0) {
    const ready = [...waiting].filter(isReady);
    const age = ({ entity }: StepTrigger): number =>
      entity ? [...reached.keys()].indexOf(entity) : model.entities.size;
    // What has just been made is dealt with before its maker moves on.
    const next =
      ready.find(({ kind }) => kind === "create") ??
      ready.toSorted((a, b) => age(b) - age(a))[0] ??
      [...waiting][0];
    const trigger = next as StepTrigger;
    waiting.delete(trigger);
    ordered.push(trigger);
    if (trigger.kind === "create") make(trigger.entity);
    if ("row" in trigger) move(trigger.entity, trigger.row);
    run(effectsOf(model, trigger));
    for (const reaction of reactionsOf(model))
      if (reaction.kind === "auto" ? isOpen(reaction.entity, reaction.row) : reached.has(reaction.entity))
        run([effectsOfReaction(reaction)]);
  }
  return ordered;
}

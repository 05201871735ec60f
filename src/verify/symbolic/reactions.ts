import { memoized } from "../../common/values/cache.ts";
import { actionRowsOf } from "../../language/model/inventory.ts";
import { entityOf } from "../../language/model/lookup.ts";
import type { Action, Entity, Model, Transition } from "../../language/model/model.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { causeFor, decidedBy, quietOn } from "./causes.ts";
import { isStoredChange } from "./changes.ts";
import { NONE, type Sym } from "./context.ts";
import { makeTransition, runEffects } from "./effects.ts";
import { existsColumn, Heap } from "./heap.ts";
import { familyOf } from "./input.ts";
import { anyRounds, anyTruth } from "./loops.ts";
import { controlByUpdate } from "./occasions.ts";
import { recordActionTaken, rowHolds, ruleOfRow, rulesChoosing } from "./transition-rows.ts";
import { atStart, type View } from "./view.ts";
import { type Change, type Update, Write } from "./write.ts";
import { isDisturbed } from "./write-set.ts";

// What a write sets off once its own effects have run: `On update`, and `auto` actions.

export type Reaction =
  | { readonly kind: "On update"; readonly entity: Entity }
  | { readonly kind: "auto"; readonly entity: Entity; readonly action: Action; readonly row: Transition };

/** The engine goes on until nothing changes. What a search finds is replayed, so it can stop early. */
const SEARCH_ROUNDS = 3;

export const reactionsOf: (model: Model) => readonly Reaction[] = memoized((model: Model) => {
  const entities = [...model.entities.values()];
  const autos = entities.flatMap((entity) =>
    actionRowsOf(entity).map((each) => ({ kind: "auto" as const, entity, ...each })),
  );
  return [
    ...entities
      .filter(({ onUpdate }) => onUpdate.length > 0)
      .map((entity) => ({ kind: "On update" as const, entity })),
    ...autos.filter(({ row }) => row.by.kind === "auto").sort((a, b) => a.row.line - b.row.line),
  ];
});

export function wokenBy(
  { context }: Write,
  changes: readonly Change[],
  updates: readonly Update[],
): Reaction[] {
  const changed = new Set(changes.map(({ column }) => column.key));
  return reactionsOf(context.model).filter((reaction) =>
    reaction.kind === "auto"
      ? changed.size > 0 && isDisturbed(context, ruleOfRow(reaction.entity, reaction.row), changed)
      : updates.some(({ entity }) => entity === reaction.entity),
  );
}

function run(write: Write, reaction: Reaction, id: Term, guard: Term, me: Sym): void {
  const { entity } = reaction;
  if (guard === FALSE) return;
  if (reaction.kind === "On update") {
    const view = write.about(entity, id, me);
    const cause = { ...causeFor(me, guard), controls: [controlByUpdate(view, entity, id)] };
    runEffects(write, entity.onUpdate, view, quietOn(cause, entity, id));
    return;
  }
  const { action, row } = reaction;
  const view = write.about(entity, id, NONE);
  const isDue = write.context.terms.and(
    guard,
    write.heap.exists(entity.name, id),
    rowHolds(view, entity, row),
  );
  const cause = decidedBy(causeFor(NONE, isDue), view, ...rulesChoosing(entity, action, row, false));
  recordActionTaken(write, entity, action, id, cause);
  makeTransition(write, entity, id, action, row, cause);
}

/** For a proof: any number of them, in any order. It says whether an `auto` may be among them. */
export function reactInAnyOrder(write: Write): boolean {
  const { context, origin } = write;
  const { terms } = context;
  const updates = takeFirstUpdate(write);
  const woken = new Set(wokenBy(write, write.changes, updates));
  const isUpdated = (view: View, entity: Entity, id: Term): Term =>
    terms.or(terms.not(origin.heap.exists(entity.name, id)), isStoredChange(view, entity, id));
  function runOnAny(round: Write, reaction: Reaction): Term {
    const { entity } = reaction;
    const id = round.newIdentity(entity);
    const isDue =
      reaction.kind === "auto"
        ? TRUE
        : terms.and(round.heap.exists(entity.name, id), isUpdated(round.view(), entity, id));
    run(round, reaction, id, isDue, context.choose(anyTruth(round), origin.actor, NONE));
    return id;
  }
  // The entities that are written otherwise than by a record's own `On update`.
  const open = new Set<string>();
  for (const reaction of woken) {
    const trial = new Write(origin, Heap.of(context));
    const own = runOnAny(trial, reaction);
    for (const { column, id } of trial.changes)
      if (reaction.kind === "auto" || column.entity !== reaction.entity.name || id !== own)
        open.add(column.entity);
    for (const next of wokenBy(write, trial.changes, trial.updates)) woken.add(next);
  }
  // A record of any other that is unchanged by now has no `On update` due, and so stays unchanged.
  const before = write.view();
  function confined(change: Change): Change {
    const entity = entityOf(context.model, change.column.entity);
    const isClosed = familyOf(context.model, entity).every(({ name }) => !open.has(name));
    return isClosed ? { ...change, within: (id) => isUpdated(before, entity, id) } : change;
  }
  const bodies = [...woken].map((reaction) => (round: Write) => void runOnAny(round, reaction));
  anyRounds(write, TRUE, bodies, confined);
  return [...woken].some(({ kind }) => kind === "auto");
}

/**
 * If only one record's `On update` is due, it is the first to run, and runs once. Knowing that lets a proof follow
 * an `On update` that mends what the edit has upset. It gives the updates that are still due.
 */
function takeFirstUpdate(write: Write): Update[] {
  const { terms } = write.context;
  const due = write.updates.filter(({ entity }) => entity.onUpdate.length > 0);
  const [first] = due;
  if (!first || first.id === null || due.some(({ entity, id }) => entity !== first.entity || id !== first.id))
    return due;
  const { entity, id } = first;
  if (write.changes.some(({ column }) => column.key === existsColumn(entity.name).key)) return due;
  const count = write.updates.length;
  const isUpdated = terms.and(write.heap.exists(entity.name, id), isStoredChange(write.view(), entity, id));
  run(write, { kind: "On update", entity }, id, isUpdated, write.origin.actor);
  return write.updates.slice(count);
}

/** For a search: near enough to the engine's rounds. */
export function reactInRounds(write: Write): void {
  const { context, origin } = write;
  const { terms } = context;
  let seen = { heap: origin.heap, changes: 0, updates: 0 };
  for (let round = 0; round < SEARCH_ROUNDS; round++) {
    const woken = wokenBy(write, write.changes.slice(seen.changes), write.updates.slice(seen.updates));
    const since = { ...write.view(), start: seen.heap };
    seen = { heap: write.heap, changes: write.changes.length, updates: write.updates.length };
    for (const reaction of woken) {
      const { entity } = reaction;
      for (const id of context.slotsOf(entity.name)) {
        const existed = since.start.exists(entity.name, id);
        const exists = since.heap.exists(entity.name, id);
        if (exists === FALSE) continue;
        if (reaction.kind === "On update") {
          run(
            write,
            reaction,
            id,
            terms.and(existed, exists, isStoredChange(since, entity, id)),
            origin.actor,
          );
          continue;
        }
        const { row } = reaction;
        const heldIn = (start: Heap): Term =>
          rowHolds(atStart({ ...write.about(entity, id, NONE), start }), entity, row);
        const stays = row.to === null || row.from.includes(row.to);
        const isDue = rowHolds({ ...write.about(entity, id, NONE), heap: since.heap }, entity, row);
        // Nothing that the row reads has changed for this record, so it was not due and is not.
        if (round === 0 && isDue === heldIn(origin.heap) && existed === exists) continue;
        const isFresh = stays ? terms.not(terms.and(existed, heldIn(since.start))) : TRUE;
        run(write, reaction, id, isFresh, NONE);
      }
    }
  }
}

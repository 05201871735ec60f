import { memoized } from "../../common/values/cache.ts";
import { FALSE, type Term } from "../smt/terms.ts";
import { causeFor, quietOn } from "../symbolic/causes.ts";
import { NONE } from "../symbolic/context.ts";
import { makeTransition, runEffects } from "../symbolic/effects.ts";
import { Heap } from "../symbolic/heap.ts";
import type { Influence } from "../symbolic/influence.ts";
import { type Reaction, wokenBy } from "../symbolic/reactions.ts";
import { isCopy } from "../symbolic/secrets.ts";
import { holds } from "../symbolic/translate.ts";
import { Write } from "../symbolic/write.ts";
import { isDisturbed } from "../symbolic/write-set.ts";
import type { Block } from "./blocks.ts";
import type { Induction } from "./invariants.ts";
import { backTo, isReached, type Place, placesIn, writeAt } from "./places.ts";

// The engine refuses a write whose `auto` actions and `On update` effects go on setting one another off. Where a secret
// decides whether they do, the refusal tells it.

/** That the block can reach reactions which set one another off in a ring, and that the taint affects something in it. */
export function affectsEndlessReactions(
  induction: Induction,
  block: Block,
  influenceAt: (place: Place) => Influence,
): Term {
  const { write } = block;
  const { context } = write;
  const reached = reachedFrom(induction, wokenBy(write, write.changes, write.updates));
  if (![...reached].some((each) => reachedFrom(induction, followersOf(induction)(each)).has(each)))
    return FALSE;
  return context.terms.or(
    ...placesIn(block).flatMap((place) =>
      writeAt(place).flows.map((flow) =>
        context.terms.and(isCopy(context, influenceAt(place), flow), isReached(backTo(place, flow))),
      ),
    ),
  );
}

function reachedFrom(induction: Induction, first: readonly Reaction[]): Set<Reaction> {
  const reached = new Set(first);
  for (const each of reached) for (const next of followersOf(induction)(each)) reached.add(next);
  return reached;
}

/** Those that a reaction may set off. */
const followersOf = memoized((induction: Induction) =>
  memoized((reaction: Reaction): Reaction[] => {
    const { context, origin } = induction.any;
    const { entity } = reaction;
    const trial = new Write(origin, Heap.of(context));
    const id = trial.newIdentity(entity);
    const before = trial.about(entity, id, NONE);
    if (reaction.kind === "On update") {
      runEffects(
        trial,
        entity.onUpdate,
        trial.about(entity, id),
        quietOn(causeFor(origin.actor), entity, id),
      );
      return wokenBy(trial, trial.changes, trial.updates);
    }
    const { action, row } = reaction;
    makeTransition(trial, entity, id, action, row, causeFor(NONE));
    const changed = new Set(trial.changes.map(({ column }) => column.key));
    const isOnlyOwnMove =
      trial.changes.filter(({ column }) => column.key === `${entity.name}.state`).length === 1;
    // A move wakes each row of its entity, but only one that starts where it ends can follow, and only if both Whens hold.
    return wokenBy(trial, trial.changes, trial.updates).filter((next) => {
      if (next.kind !== "auto" || next.entity !== entity || row.to === null || !isOnlyOwnMove) return true;
      if (next.row.when && isDisturbed(context, next.row.when, changed)) return true;
      const both = context.terms.and(holds(before, row.when), holds(before, next.row.when));
      return next.row.from.includes(row.to) && induction.ask(both).kind !== "impossible";
    });
  }),
);

import { memoized } from "../../../src/common/values/cache.ts";
import { fieldOf } from "../../../src/language/model/lookup.ts";
import type { SpecPromise } from "../../../src/language/model/model.ts";
import { handleOf } from "../model/access.ts";
import type { Data } from "../model/data.ts";
import { printed } from "../model/values.ts";
import { isStamp, type Numbering } from "../model/write.ts";
import type { Who } from "../steps.ts";
import type { Trace, Turn } from "../walk/walk.ts";
import { disclosure } from "./disclosure.ts";
import { breachByTwoRuns } from "./two-runs.ts";

// Which promises a walk breaks, by the table "What a promise means" of docs/proofs.md. It uses nothing of the verifier.

export interface Breach {
  /** The first step after which it is broken; 0 for the starting rows. */
  readonly step: number;
  readonly how: string;
  /** How often the walk broke it, with the plain ways counted tenfold. A wrong proof is likelier where this is low. It is 0 if only two runs tell. */
  ease: number;
}

export interface Way {
  readonly how: string;
  readonly isPlain: boolean;
}

/** Varying what is hidden is slow, so it is done after every so many steps. */
const VARY_EVERY = 8;

export const breachesOf: (trace: Trace) => ReadonlyMap<SpecPromise, Breach> = memoized((trace: Trace) => {
  const breaches = breachesInWalk(trace);
  for (const promise of trace.spec.promises) {
    const breach = promise.never.kind === "read" && !breaches.has(promise) && breachByTwoRuns(trace, promise);
    if (breach) breaches.set(promise, breach);
  }
  return breaches;
});

function breachesInWalk({ spec, opening, turns }: Trace): Map<SpecPromise, Breach> {
  const breaches = new Map<SpecPromise, Breach>();
  const numbered: Numbering[] = [];
  const first = {
    ...opening,
    step: { number: 0, kind: "wait", minutes: 0 },
    previous: { ...opening.state, data: opening.write.before },
  } as const;
  for (const [index, turn] of [first, ...turns].entries()) {
    if (!turn.refusal) numbered.push(...turn.write.numbered);
    const varies = (turns.length - index) % VARY_EVERY === 0;
    for (const promise of spec.promises) {
      const known = breaches.get(promise);
      if (known && known.ease >= 30) continue;
      const way = wayOf(promise, turn, varies && !known ? numbered : null);
      if (!way) continue;
      const breach = known ?? { step: turn.step.number, how: way.how, ease: 0 };
      breach.ease += way.isPlain ? 10 : 1;
      breaches.set(promise, breach);
    }
  }
  return breaches;
}

/** The paths that a `read` or an `update` is about. One that is empty is the whole record. */
export function pathsOf({ never }: SpecPromise): string[][] {
  return "fields" in never ? (never.fields?.map((path) => path.split(".")) ?? [[]]) : [];
}

export function meeting(data: Data, { entity, when }: SpecPromise, me: Who): string[] {
  return data
    .all(entity)
    .flatMap((record) => (data.holds(when, { this: record, me: handleOf(me) }) ? record.id : []));
}

function wayOf(promise: SpecPromise, turn: Turn, numbered: readonly Numbering[] | null): Way | null {
  const { never } = promise;
  const { write, refusal, state } = turn;
  const { before, actor } = write;
  const { data } = state;
  const by = (id: string | undefined, verb: string, isPlain = id === write.subject): Way | null =>
    id === undefined ? null : { how: `${id} ${verb}`, isPlain };
  switch (never.kind) {
    case "exist":
      return by(meeting(data, promise, null)[0], "is stored", false);
    case "read":
      return disclosure(promise, data, numbered);
    case "create":
      return by(
        meeting(data, promise, actor).find((id) => !before.rows.has(id)),
        "is made",
      );
    case "delete":
      return by(
        meeting(before, promise, actor).find((id) => !data.rows.has(id)),
        "is deleted",
      );
    case "update": {
      const changed = (from: Data, to: Data, me: Who): string | undefined =>
        meeting(from, promise, me).find(
          (id) =>
            to.rows.has(id) &&
            pathsOf(promise).some((path) => shownText(from, id, path) !== shownText(to, id, path)),
        );
      const aged = turn.step.kind === "wait" ? changed(turn.previous.data, before, null) : undefined;
      if (aged) return by(aged, "changes as time passes", false);
      const id = refusal ? undefined : changed(before, data, actor);
      return by(
        id,
        "changes",
        id !== undefined && data.rootOf(id) === write.subject && turn.step.kind === "update",
      );
    }
    case "action": {
      const taking = (refusal ? [] : write.taken).find(
        ({ id, action, me, data: then }) =>
          action === never.action && meeting(then, promise, me).includes(id),
      );
      return by(
        taking?.id,
        `takes ${never.action}`,
        taking === write.taken[0] && turn.step.kind === "action",
      );
    }
  }
}

/** The values that a record shows, formulas included. A part that is added or removed changes each field of the list. */
function shownText(data: Data, id: string, [name, ...rest]: readonly string[]): string {
  const { entity } = data.row(id);
  if (name === undefined) {
    const shown = [...entity.fields.values()].filter(
      (field) => field.type.kind !== "referrers" && !isStamp(field),
    );
    return shown.map((field) => shownText(data, id, [field.name])).join();
  }
  if (fieldOf(entity, name).type.kind !== "parts") return printed(data.get(id, name));
  const parts = data.records(id, name).map((part) => `${part.id} ${shownText(data, part.id, rest)}`);
  return `[${(rest.length > 0 ? parts.sort() : parts).join()}]`;
}

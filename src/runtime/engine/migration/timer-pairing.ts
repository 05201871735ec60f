import type { Model } from "../../../language/model/model.ts";
import { directReadsOf } from "../../../language/model/reads.ts";
import { closest } from "../../../language/rules/names.ts";
import { effectsIn } from "../../../language/rules/walk.ts";
import { type Timer, timersOf } from "../background/timers.ts";
import type { Migration } from "./findings.ts";
import type { Fingerprint } from "./fingerprints.ts";
import type { EntityPair } from "./pairing.ts";

/** The rows of `_timer` that share an entity, an action and an ordinal. */
export interface StoredTimers {
  readonly action: string;
  readonly ordinal: number;
  /** Null if the former specification had lost it already, or no longer compiles. */
  readonly former: Timer | null;
}

export interface TimerPairing {
  /** Each of the model's timers that continues a former or a stored one. */
  readonly kept: ReadonlyMap<Timer, StoredTimers>;
  /** Rows of one action with one After are one event, so one that is split off or merged has fired if the other has. */
  readonly shared: readonly { readonly timer: Timer; readonly source: StoredTimers }[];
  readonly added: readonly Timer[];
  readonly gone: readonly StoredTimers[];
}

function timersOfEntity(model: Model | null, entity: string | undefined): Timer[] {
  return model ? timersOf(model).filter((timer) => timer.entity.name === entity) : [];
}

/** How much two rows have in common. After counts most, since what has fired is remembered by its values. */
function likeness(print: Fingerprint, former: Timer | null, { after, row }: Timer): number {
  if (!former) return 0;
  const shared = [
    [former.after, after],
    [former.row.does, row.does],
    [former.row.from.toSorted(), row.from.toSorted()],
    [former.row.when, row.when],
    [former.row.to, row.to],
  ].map(([before, now]) => print(before) === print(now));
  return shared.reduce((sum, same, index) => sum + (same ? (index === 0 ? 3 : 2) : 0), 0);
}

/**
 * An action is known by its name. Its rows have none, so they are paired by what they say: one that is put
 * in or moved must not take over what another has fired. `keys` are those that `_timer` holds for the entity.
 */
export function pairTimers(
  { former, runtime, fingerprint }: Migration,
  { before, entity }: EntityPair,
  keys: readonly { readonly action: string; readonly ordinal: number }[],
): TimerPairing {
  const known = timersOfEntity(former.model, before?.name).map(
    (timer): StoredTimers => ({ action: timer.action.name, ordinal: timer.ordinal, former: timer }),
  );
  const dormant = keys
    .filter((key) => !known.some(({ action, ordinal }) => action === key.action && ordinal === key.ordinal))
    .map((key): StoredTimers => ({ ...key, former: null }));
  const stored = [...known, ...dormant];
  const timers = timersOfEntity(runtime.model, entity.name);

  function sourcesOf({ action: { name, was } }: Timer): StoredTimers[] {
    const named = (all: readonly StoredTimers[], wanted: string | null): StoredTimers[] =>
      all.filter(({ action }) => action === wanted);
    const choices = [
      [...named(known, was), ...named(known, name)],
      named(dormant, was),
      named(dormant, name),
    ];
    return choices.find((each) => each.length > 0) ?? [];
  }
  const candidates = timers.flatMap((timer) =>
    sourcesOf(timer).map((each) => ({
      timer,
      each,
      score: likeness(fingerprint, each.former, timer),
      distance: Math.abs(each.ordinal - timer.ordinal),
    })),
  );
  const same = (a: unknown, b: unknown): boolean => fingerprint(a) === fingerprint(b);
  const isOneEvent = (a: Timer | null, b: Timer | null): boolean =>
    a !== null && b !== null && a.action === b.action && same(a.after, b.after);
  const kept = new Map<Timer, StoredTimers>();
  const heirOf = (source: StoredTimers): Timer | undefined =>
    [...kept].find(([, each]) => each === source)?.[0];
  for (const { timer, each } of candidates.toSorted((a, b) => b.score - a.score || a.distance - b.distance)) {
    // Rows that fall due together must agree on whether they have fired, so they continue one former event.
    const clashes = [...kept].some(
      ([fellow, source]) =>
        source.former && isOneEvent(fellow, timer) && !same(source.former.after, each.former?.after),
    );
    if (!kept.has(timer) && !heirOf(each) && !clashes) kept.set(timer, each);
  }

  function shares(timer: Timer, source: StoredTimers): boolean {
    const [own, heir, { former: before }] = [kept.get(timer), heirOf(source), source];
    if (own === source) return false;
    if (own) {
      const isAsItWas = heir && same(own.former?.row.from, timer.row.from);
      return !isAsItWas && isOneEvent(own.former, before);
    }
    if (isOneEvent(heir ?? null, timer) || same(before?.after, timer.after)) return true;
    // It does the same for the records that the other row has ceased to cover.
    const isNarrowed =
      before && heir && !same([before.row.when, before.row.from], [heir.row.when, heir.row.from]);
    return Boolean(isNarrowed) && same(before?.row.does, timer.row.does);
  }
  const shared = candidates.flatMap(({ timer, each }) =>
    shares(timer, each) ? { timer, source: each } : [],
  );
  return {
    kept,
    shared,
    added: timers.filter((timer) => !kept.has(timer) && !shared.some((each) => each.timer === timer)),
    gone: stored.filter((each) => !heirOf(each)),
  };
}

/** What a timer waits for, leads to and acts on. One that shares any of these may be the same under another label. */
function traitsOf(print: Fingerprint, model: Model, { after, row }: Timer): string[] {
  const inputs = [...directReadsOf(model, after).fields.keys()].map(({ name }) => name);
  const targets = effectsIn(row.does).flatMap((effect) => {
    switch (effect.kind) {
      case "assign":
        return print(["assign", effect.entity, effect.field]);
      case "create":
        return print(["create", effect.entity]);
      case "delete":
        return print(["delete", effect.entity]);
      case "take":
        return print(["take", effect.entity, effect.action]);
      case "call":
        return print(["call", effect.call]);
      case "for":
      case "if":
      case "let":
      case "do":
        return [];
      default:
        return effect satisfies never;
    }
  });
  return [
    print(["after", inputs.length > 0 ? new Set(inputs) : after]),
    ...(row.to === null ? [] : [print(["to", row.to])]),
    ...targets,
  ];
}

/** The added timer that is most likely the one that is gone. */
export function lookAlikeOf(
  migration: Migration,
  gone: StoredTimers,
  added: readonly Timer[],
): Timer | undefined {
  const { former, runtime, fingerprint } = migration;
  // Nothing says what it was, so any could be it.
  if (!former.model) return added[0];
  if (!gone.former) return undefined;
  const traits = traitsOf(fingerprint, former.model, gone.former);
  const near = closest(
    gone.action,
    added.map(({ action }) => action.name),
  );
  return added
    .filter(
      (timer) =>
        timer.action.name === near ||
        traitsOf(fingerprint, runtime.model, timer).some((trait) => traits.includes(trait)),
    )
    .sort((a, b) => likeness(fingerprint, gone.former, b) - likeness(fingerprint, gone.former, a))[0];
}

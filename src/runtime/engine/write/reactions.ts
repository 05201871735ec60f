import { memoized } from "../../../common/values/cache.ts";
import { actionRowsOf } from "../../../language/model/inventory.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Action, Entity, Model, Transition } from "../../../language/model/model.ts";
import { allOf, fieldRule, literal, member, TRUE, thisRecord } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { listType, TEXT } from "../../../language/rules/types.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import { stateOf } from "../transitions.ts";
import { pastVerdict } from "../unit-of-work/old-values.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { makeTransition, nestedCause, runEffects } from "./effects.ts";
import { SweepQueue } from "./sweep-queue.ts";
import type { Cause, Transaction } from "./transaction.ts";
import { type Lookup, type Tracker, type Watched, Watchers } from "./watchers.ts";

// By docs/language.md, each round asks every `auto` of every record, the oldest first. This gives the same result,
// but asks only where something that the row reads has changed since it was last asked.

/** `rule` is the row's When. */
interface AutoRow extends Watched {
  readonly action: Action;
  readonly row: Transition;
  /** Its From and When together. */
  readonly applies: Rule;
}

/** Where one row stands with one record. The times are those of a logical clock, which ticks when data has changed. */
interface Progress {
  isWoken: boolean;
  askedAt: number;
  /** When data that its When reads last changed. */
  changedAt: number;
  takenAt: number | null;
}

const autoRowsOf = memoized((entity: Entity): AutoRow[] =>
  actionRowsOf(entity)
    .filter(({ row }) => row.by.kind === "auto")
    .sort((a, b) => a.row.line - b.row.line)
    .map(({ action, row }) => {
      const state = fieldRule(thisRecord(entity.name), fieldOf(entity, "state"));
      const rule = row.when ?? TRUE;
      return {
        entity,
        action,
        row,
        rule,
        applies: allOf([member(state, literal(row.from, listType(TEXT))), rule]),
      };
    }),
);

const autoWatchers = memoized(
  (model: Model) => new Watchers(model, [...model.entities.values()].flatMap(autoRowsOf)),
);

const reactsAtAll = memoized((model: Model) =>
  [...model.entities.values()].some((entity) => entity.onUpdate.length + autoRowsOf(entity).length > 0),
);

/** Runs `On update` effects and `auto` actions, round after round, until nothing more changes. */
export function* react(transaction: Transaction, start: Cause): Work<void> {
  if (!reactsAtAll(transaction.model)) return;
  const rounds = new Rounds(transaction);
  let depth = start.depth;
  while (yield* rounds.run(depth)) depth++;
}

class Rounds {
  readonly #transaction: Transaction;
  readonly #tracker: Tracker<AutoRow>;
  readonly #queue = new SweepQueue();
  readonly #progress = new Map<LiveRecord, Map<AutoRow, Progress>>();
  /** The records whose `On update` is due in the next round. */
  readonly #updated = new Map<LiveRecord, Cause>();
  /** The lookups of this round. One that comes up again has the time at which it last did. */
  readonly #lookups = new Map<Lookup<AutoRow>, number | null>();
  #clock = 0;

  constructor(transaction: Transaction) {
    this.#transaction = transaction;
    this.#tracker = autoWatchers(transaction.model).tracker(transaction);
  }

  /** False if there was nothing left to do. */
  *run(depth: number): Work<boolean> {
    yield* this.#absorbChanges();
    const hasUpdated = yield* this.#runOnUpdate(depth);
    yield* this.#absorbChanges();
    if (!hasUpdated && this.#queue.isEmpty) return false;
    for (const record of this.#queue.sweep()) {
      yield* this.#ask(record, depth);
      if (this.#transaction.isDueToPause()) yield* checkpoint();
    }
    // An action may wake all of its record's siblings. Those after it were waiting already, and so to look them up each time
    // would only cost the square of their number. Those before it are woken here.
    for (const [lookup, time] of this.#lookups) if (time !== null) yield* this.#wake(lookup, time);
    this.#lookups.clear();
    return true;
  }

  /** Parts go before the records that hold them, and otherwise the oldest first. */
  *#runOnUpdate(depth: number): Work<boolean> {
    const transaction = this.#transaction;
    const nesting = (record: LiveRecord | null): number =>
      record ? 1 + nesting(transaction.parentOf(record)) : 0;
    const updated = [...this.#updated].sort(([a], [b]) => nesting(b) - nesting(a) || (a.id < b.id ? -1 : 1));
    this.#updated.clear();
    for (const [record, updatedBy] of updated) {
      if (transaction.isDueToPause()) yield* checkpoint();
      if (record.deleted || !transaction.isChanged(record)) continue;
      const { onUpdate, label } = record.definition;
      const cause = nestedCause({ ...updatedBy, depth }, `On update of ${label}`, { updating: record });
      yield* runEffects(transaction, onUpdate, transaction.about(record, cause.me), cause);
    }
    return updated.length > 0;
  }

  *#ask(record: LiveRecord, depth: number): Work<void> {
    const transaction = this.#transaction;
    for (const auto of autoRowsOf(record.definition)) {
      const progress = this.#progressOf(record, auto);
      if (!progress.isWoken || record.deleted) continue;
      progress.isWoken = false;
      progress.askedAt = this.#clock;
      if (!(yield* transaction.resolve(() => isDue(transaction, record, auto, progress)))) continue;
      progress.takenAt = this.#clock;
      const what = `${auto.action.label} on ${record.definition.label}`;
      const cause = nestedCause({ me: null, via: "auto", depth }, what, { via: "auto" });
      yield* transaction.journal.begin(record, auto.action.name, cause);
      yield* makeTransition(transaction, record, auto.action, auto.row, cause);
      yield* this.#absorbChanges();
    }
  }

  /** Wakes what the changes since the last call concern. */
  *#absorbChanges(): Work<void> {
    const pendingChanges = this.#transaction.takePendingChanges();
    if (pendingChanges.size === 0) return;
    this.#clock++;
    const changes: [LiveRecord, string[] | null][] = [];
    for (const [record, { fields, updatedBy }] of pendingChanges) {
      if (this.#transaction.isDueToPause()) yield* checkpoint();
      changes.push([record, fields && [...fields]]);
      if (updatedBy && record.definition.onUpdate.length > 0 && !this.#updated.has(record))
        this.#updated.set(record, updatedBy);
      if (fields === null) this.#queue.exclude(record);
      if (fields !== null && !fields.has("state")) continue;
      for (const auto of autoRowsOf(record.definition)) this.#enqueue(record, this.#progressOf(record, auto));
    }
    for (const lookup of yield* this.#tracker.lookups(changes)) {
      const isRepeat = this.#lookups.has(lookup);
      this.#lookups.set(lookup, isRepeat ? this.#clock : null);
      if (!isRepeat) yield* this.#wake(lookup, this.#clock);
    }
  }

  *#wake(lookup: Lookup<AutoRow>, time: number): Work<void> {
    const records = yield* lookup.records();
    yield* this.#transaction.preload(records);
    for (const record of records) {
      if (this.#transaction.isDueToPause()) yield* checkpoint();
      const progress = this.#progressOf(record, lookup.item);
      progress.changedAt = Math.max(progress.changedAt, time);
      if (progress.askedAt < time) this.#enqueue(record, progress);
    }
  }

  #enqueue(record: LiveRecord, progress: Progress): void {
    progress.isWoken = true;
    this.#queue.add(record);
  }

  #progressOf(record: LiveRecord, auto: AutoRow): Progress {
    const byRow = this.#progress.get(record) ?? new Map<AutoRow, Progress>();
    const progress = byRow.get(auto) ?? { isWoken: false, askedAt: 0, changedAt: 0, takenAt: null };
    this.#progress.set(record, byRow.set(auto, progress));
    return progress;
  }
}

function isDue(
  transaction: Transaction,
  record: LiveRecord,
  { row, applies }: AutoRow,
  { changedAt, takenAt }: Progress,
): boolean {
  if (transaction.evaluate(applies, transaction.about(record, null)) !== true) return false;
  // A row that stays in its state is due when its When becomes true, not for as long as it is.
  if (row.to !== null && row.to !== stateOf(transaction, record)) return true;
  if (takenAt !== null) return changedAt > takenAt;
  return !record.past || pastVerdict(transaction, applies, record.past) !== true;
}

import { execute, rows, type Work } from "../../storage/database.ts";
import { partiesIn, withoutMailTo } from "../mail/loops.ts";
import { stateOf } from "../transitions.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import { makeTransition } from "../write/effects.ts";
import { finish } from "../write/finish.ts";
import { Transaction } from "../write/transaction.ts";
import { latestOccurrence, type Start } from "./repeats.ts";
import { advanceRun, earliestDueRun, runSchedule } from "./schedules.ts";
import {
  calendarIntervalOf,
  FIRING,
  forgetTimer,
  scheduleTimer,
  whenHolds,
  withFired,
} from "./timer-scheduling.ts";
import { findTimer, type Timer } from "./timers.ts";

/** Those of the earliest time, in the oldest record that has one. */
const EARLIEST = `SELECT id, entity, action, ordinal, due_at FROM _timer WHERE (due_at, record) =
  (SELECT due_at, record FROM _timer WHERE due_at <= ? ORDER BY due_at, record LIMIT 1)`;

/** The rows of one action that fall due at one moment are one event, for the first that holds. */
const DUE_TOGETHER = `SELECT fellow.id, fellow.entity, fellow.record, fellow.action, fellow.ordinal, fellow.moment, fellow.fired,
  fellow.since, fellow.anchor, fellow.chain, fellow.not_to
  FROM _timer due JOIN _timer fellow ON fellow.record = due.record AND fellow.action = due.action AND fellow.moment = due.moment
  WHERE due.id = ? AND due.due_at <= ? AND fellow.status <> 'cancelled' ORDER BY fellow.ordinal`;

type EarliestRow = readonly [string, string, string, bigint, string];
type DueRow = readonly [
  string,
  string,
  string,
  string,
  bigint,
  string,
  string,
  string,
  string | null,
  bigint,
  string | null,
];

interface DueTimer extends Start {
  readonly id: string;
  readonly timer: Timer;
  readonly record: LiveRecord;
  readonly moment: string;
  /** The dates that it has fired for. */
  readonly fired: readonly string[];
  readonly chain: number;
  /** The parties that get no mail from it. */
  readonly barred: readonly string[];
}

/**
 * Fires the earliest timer or schedule that is due, and again for as long as `mayFire` agrees. Each is chosen after
 * the one before has fired, which may have made an earlier one due. They share the database transaction of `outer`.
 */
export function* fireTimersInOrder(outer: Transaction, mayFire: (id: string) => boolean): Work<void> {
  for (;;) {
    const transaction = new Transaction(outer.runtime, outer.actor);
    const lineOf = ([, entity, action, ordinal]: EarliestRow): number =>
      findTimer(transaction.model, entity, action, Number(ordinal))?.row.line ?? 0;
    const due = (yield* rows(EARLIEST, [transaction.now])) as readonly EarliestRow[];
    const [first] = due.toSorted((a, b) => lineOf(a) - lineOf(b));
    const run = yield* earliestDueRun(transaction.model, transaction.now);
    if (run && (!first || run.dueAt < first[4])) {
      if (!mayFire(run.id)) return;
      yield* advanceRun(run, outer.runtime.newId());
      const scheduled = new Transaction(outer.runtime, { ...outer.actor, channel: "schedule" });
      yield* runSchedule(scheduled, run.schedule, run.moment);
    } else {
      if (!first || !mayFire(first[0])) return;
      yield* fireTimer(transaction, first[0]);
    }
  }
}

/** Does nothing unless the timer is due. */
export function* fireTimer(transaction: Transaction, id: string): Work<void> {
  const due = yield* dueTogether(transaction, id);
  const barred = due.flatMap((each) => each.barred);
  yield* withoutMailTo(transaction, barred, fire(transaction, due));
}

function* fire(transaction: Transaction, due: readonly DueTimer[]): Work<void> {
  const taken = yield* transaction.resolve(() => due.find((each) => holds(transaction, each)));
  if (taken) yield* take(transaction, taken, due);
  for (const { timer, record } of due) yield* scheduleTimer(transaction, timer, record, "changed");
}

/** Notes a date that is due as one that has fired, and does nothing for it. */
export function* skipTimer(transaction: Transaction, id: string): Work<void> {
  for (const each of yield* dueTogether(transaction, id)) {
    yield* markFired(each);
    yield* execute("UPDATE _timer SET status = 'idle' WHERE id = ?", [each.id]);
  }
}

function* take(transaction: Transaction, taken: DueTimer, due: readonly DueTimer[]): Work<void> {
  const { record, timer, chain } = taken;
  const { cause } = transaction;
  const reenters = timer.row.to === stateOf(transaction, record);
  const starts = yield* transaction.resolve(() => due.map((each) => startAfter(transaction, each)));
  for (const each of due) yield* markFired(each);
  yield* storeStarts(starts);
  FIRING.set(transaction, { ids: due.map(({ id }) => id), chain });
  transaction.journal.opened(record, timer.action.name, cause);
  yield* finish(
    transaction,
    "timer",
    makeTransition(transaction, record, timer.action, timer.row, { ...cause, inTimer: "does" }),
  );
  // To enter the state anew has made every duration count from now, but a repeat keeps its day and time.
  if (reenters) yield* storeStarts(starts);
}

function* dueTogether(transaction: Transaction, dueId: string): Work<DueTimer[]> {
  const due: DueTimer[] = [];
  for (const row of yield* rows(DUE_TOGETHER, [dueId, transaction.now])) {
    const [id, entity, recordId, action, ordinal, moment, fired, since, anchor, chain, notTo] = row as DueRow;
    const timer = findTimer(transaction.model, entity, action, Number(ordinal));
    if (!timer) {
      yield* forgetTimer(id);
      continue;
    }
    const record = yield* transaction.load(entity, recordId);
    const state = { fired: JSON.parse(fired), chain: Number(chain), barred: partiesIn(notTo) };
    due.push({ id, timer, record, moment, since, anchor, ...state });
  }
  return due;
}

function holds(transaction: Transaction, { timer, record, moment, fired }: DueTimer): boolean {
  return (
    !fired.includes(moment) &&
    transaction.exists(record) &&
    timer.row.from.includes(stateOf(transaction, record)) &&
    whenHolds(transaction, timer, record)
  );
}

function startAfter(transaction: Transaction, due: DueTimer): Start & { readonly id: string } {
  const { now, timeZone } = transaction;
  const interval = calendarIntervalOf(transaction, due.timer, due.record);
  const { since, anchor } = interval
    ? latestOccurrence(due, interval, now, timeZone)
    : { since: now, anchor: null };
  return { id: due.id, since, anchor };
}

function* storeStarts(starts: readonly (Start & { readonly id: string })[]): Work<void> {
  for (const { id, since, anchor } of starts)
    yield* execute("UPDATE _timer SET since = ?, anchor = ? WHERE id = ?", [since, anchor, id]);
}

function* markFired({ id, timer, moment, fired }: DueTimer): Work<void> {
  const dates = timer.isDate ? withFired(fired, moment) : [];
  yield* execute("UPDATE _timer SET fired = ?, due_at = NULL, tries = 0 WHERE id = ?", [
    JSON.stringify(dates),
    id,
  ]);
  yield* execute("DELETE FROM _try WHERE job = ?", [id]);
}

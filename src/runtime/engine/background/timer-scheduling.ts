import { DAY_MS, MINUTE_MS } from "../../../common/values/duration.ts";
import {
  dateOfInstant,
  datePlusDuration,
  instantOfDate,
  instantPlusDuration,
  instantPlusMonths,
  msBetween,
} from "../../../common/values/time.ts";
import { checkpoint, execute, firstRow, type Work } from "../../storage/database.ts";
import { notToOf } from "../mail/loops.ts";
import { stateOf } from "../transitions.ts";
import type { LiveRecord } from "../unit-of-work/records.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import type { Transaction } from "../write/transaction.ts";
import { type Interval, intervalOf, nextOccurrence, type Start } from "./repeats.ts";
import { type Timer, timersOf, timerWatchers } from "./timers.ts";

// Each record has a row in `_timer` for each timer of its state. The write that changes what a timer
// reads works its time out again, so nothing is ever scanned or polled but the earliest due time.

const SELECT = `SELECT id, status, since, anchor, moment, due_at, tries, fired, chain, not_to FROM _timer
  WHERE record = ? AND action = ? AND ordinal = ?`;
const UPSERT = `INSERT INTO _timer (id, entity, record, action, ordinal, status, since, anchor, moment, due_at, tries, fired, chain, not_to)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET status = excluded.status,
  since = excluded.since, anchor = excluded.anchor, moment = excluded.moment, due_at = excluded.due_at,
  tries = excluded.tries, fired = excluded.fired, chain = excluded.chain, not_to = excluded.not_to`;

/** A date that moves every day would otherwise make the list grow for ever. */
const REMEMBERED_DATES = 1000;

/** Timers that make one another due this many times in a row are taken for a loop, and wait so as not to spin. */
const LONGEST_CHAIN = 1000;
const LOOP_WAIT_MS = 500;

/** The timers that a write is firing, and how many others made one another due before them. */
export const FIRING: WeakMap<UnitOfWork, { readonly ids: readonly string[]; readonly chain: number }> =
  new WeakMap();

/** Why a timer's time is worked out: what it reads has changed, its record has entered a state, or a migration. */
export type Occasion = "changed" | "entered" | "migrated";

interface StoredTimer extends Start {
  readonly id: string;
  readonly status: string;
  readonly moment: string | null;
  readonly dueAt: string | null;
  readonly tries: bigint;
  readonly fired: readonly string[];
  readonly chain: number;
  readonly notTo: string | null;
}

type Text = string | null;
type StoredRow = readonly [string, string, string, Text, Text, Text, bigint, string, bigint, Text];

/** A timer that a write has made due at once. */
export interface NewlyDue {
  readonly id: string;
  readonly timer: Timer;
  readonly record: LiveRecord;
  readonly moment: string;
}

/** Brings up to date the timers that read anything which the write has changed. */
export function* scheduleTimers(transaction: Transaction): Work<NewlyDue[]> {
  const { model, entered } = transaction;
  for (const { id, deleted, isNew, definition } of transaction.touched) {
    if (transaction.isDueToPause()) yield* checkpoint();
    if (!deleted || isNew || !definition.workflow) continue;
    // This takes the rows of timers that the specification no longer has, too.
    yield* execute("DELETE FROM _try WHERE job IN (SELECT id FROM _timer WHERE record = ?)", [id]);
    yield* execute("DELETE FROM _timer WHERE record = ?", [id]);
  }
  if (timersOf(model).length === 0) return [];
  const due: NewlyDue[] = [];
  const affected = yield* timerWatchers(model).affected(transaction, yield* transaction.netChanges());
  for (const timer of timersOf(model)) {
    const records = affected.get(timer) ?? new Set();
    for (const record of entered) if (record.definition === timer.entity) records.add(record);
    for (const record of records) {
      const found = yield* scheduleTimer(
        transaction,
        timer,
        record,
        entered.has(record) ? "entered" : "changed",
      );
      if (found) due.push(found);
    }
  }
  return due;
}

function* storedTimer(timer: Timer, record: LiveRecord): Work<StoredTimer | null> {
  const row = yield* firstRow(SELECT, [record.id, timer.action.name, BigInt(timer.ordinal)]);
  if (!row) return null;
  const [id, status, since, anchor, moment, dueAt, tries, fired, chain, notTo] = row as StoredRow;
  return {
    id,
    status,
    since,
    anchor,
    moment,
    dueAt,
    tries,
    fired: JSON.parse(fired),
    chain: Number(chain),
    notTo,
  };
}

export function* scheduleTimer(
  unitOfWork: UnitOfWork,
  timer: Timer,
  record: LiveRecord,
  occasion: Occasion,
): Work<NewlyDue | null> {
  const { now, runtime } = unitOfWork;
  const exists = yield* unitOfWork.resolve(() => unitOfWork.exists(record));
  const applies = exists && timer.row.from.includes(stateOf(unitOfWork, record));
  if (record.deleted || (!applies && record.isNew)) return null;
  const stored = record.isNew ? null : yield* storedTimer(timer, record);
  // The dates that have fired are kept, in case the record comes back to the state.
  if (!applies && !(exists && stored?.fired.length)) {
    if (stored) yield* forgetTimer(stored.id);
    return null;
  }

  const restarts = occasion === "entered" || !stored;
  const start = restarts ? { since: now, anchor: null } : stored;
  const migrated = occasion === "migrated" ? stored : null;
  const given =
    applies || migrated ? yield* unitOfWork.resolve(() => momentOf(unitOfWork, timer, record, start)) : null;
  const fired = migrated ? firedAfterMigration(migrated, timer, given) : (stored?.fired ?? []);
  const moment = applies ? given : null;
  const unmoved =
    !restarts && moment !== null && (migrated !== null || moment === stored.moment) ? stored : null;
  const cancelled = unmoved?.status === "cancelled";

  let dueAt =
    cancelled || moment === null || fired.includes(moment)
      ? null
      : yield* unitOfWork.resolve(() => dueTime(unitOfWork, timer, record, moment));
  const chain = unmoved?.dueAt ? unmoved.chain : chainOf(unitOfWork, timer, stored, moment);
  if (chain > LONGEST_CHAIN && dueAt !== null && dueAt <= now) {
    const soon = instantPlusDuration(now, LOOP_WAIT_MS) ?? now;
    dueAt = unmoved?.dueAt && unmoved.dueAt < soon ? unmoved.dueAt : soon;
  }

  const tries = unmoved && (dueAt !== null || cancelled) ? unmoved.tries : 0n;
  const active = tries > 0n ? "retrying" : "waiting";
  const inactive = cancelled ? "cancelled" : "idle";
  const id = stored?.id ?? runtime.newId();
  yield* execute(UPSERT, [
    id,
    record.entity,
    record.id,
    timer.action.name,
    BigInt(timer.ordinal),
    dueAt ? active : inactive,
    start.since,
    start.anchor,
    moment,
    dueAt,
    tries,
    JSON.stringify(fired),
    BigInt(chain),
    barredFrom(unitOfWork, stored, dueAt, unmoved !== null),
  ]);
  const wasDue = moment === stored?.moment && stored.dueAt !== null;
  return moment !== null && dueAt !== null && dueAt <= now && !wasDue ? { id, timer, record, moment } : null;
}

/** An automatic message sets a timer off by starting it or bringing it forward. One that it only puts off was due anyway. */
function barredFrom(
  unitOfWork: UnitOfWork,
  stored: StoredTimer | null,
  dueAt: string | null,
  isUnmoved: boolean,
): string | null {
  const notTo = notToOf(unitOfWork);
  const wasPending = stored?.dueAt && dueAt !== null && stored.dueAt <= dueAt;
  if (notTo !== null) return wasPending ? stored.notTo : notTo;
  return isUnmoved && stored?.dueAt ? stored.notTo : null;
}

export function withFired(fired: readonly string[], moment: string): readonly string[] {
  return fired.includes(moment) ? fired : [...fired, moment].slice(-REMEMBERED_DATES);
}

/** A migration may move a timer's time, but never changes whether it has fired for the record as that stands. */
function firedAfterMigration(
  stored: StoredTimer,
  { isDate }: Timer,
  moment: string | null,
): readonly string[] {
  const { fired } = stored;
  if (stored.moment === null || moment === null) return fired;
  return isDate && fired.includes(stored.moment)
    ? withFired(fired, moment)
    : fired.filter((each) => each !== moment);
}

/** How many timers in a row have made one another due, if one has just made this one due. */
function chainOf(
  unitOfWork: UnitOfWork,
  { isDate }: Timer,
  stored: StoredTimer | null,
  moment: string | null,
): number {
  const firing = FIRING.get(unitOfWork);
  if (!firing || moment === null || moment > unitOfWork.now) return 0;
  // A repeat with no wait at all is a loop from the start.
  if (!isDate && stored && firing.ids.includes(stored.id)) return LONGEST_CHAIN + 1;
  // A date that moves on towards the present is catching up, which must end.
  const latest = stored?.fired.toSorted().at(-1);
  const catchesUp = latest && msBetween(latest, moment) >= MINUTE_MS;
  return catchesUp ? firing.chain : Math.min(firing.chain, LONGEST_CHAIN) + 1;
}

export function* forgetTimer(id: string): Work<void> {
  yield* execute("DELETE FROM _timer WHERE id = ?", [id]);
  yield* execute("DELETE FROM _try WHERE job = ?", [id]);
}

export function whenHolds(unitOfWork: UnitOfWork, { row: { when } }: Timer, record: LiveRecord): boolean {
  return !when || unitOfWork.evaluate(when, unitOfWork.about(record, null)) === true;
}

/** Null unless the timer repeats by months or by whole days. */
export function calendarIntervalOf(
  unitOfWork: UnitOfWork,
  { after, repeats }: Timer,
  record: LiveRecord,
): Interval | null {
  const { kind } = after.type;
  if (!repeats || (kind !== "duration" && kind !== "months")) return null;
  const value = unitOfWork.evaluate(after, unitOfWork.about(record, null));
  return value === null ? null : intervalOf(kind, value as number);
}

export function momentOf(
  unitOfWork: UnitOfWork,
  timer: Timer,
  record: LiveRecord,
  start: Start,
): string | null {
  const { timeZone } = unitOfWork;
  const interval = calendarIntervalOf(unitOfWork, timer, record);
  if (interval) return nextOccurrence(start, interval, timeZone);
  const { after } = timer;
  const value = unitOfWork.evaluate(after, unitOfWork.about(record, null));
  if (value === null) return null;
  switch (after.type.kind) {
    case "duration":
      return instantPlusDuration(start.since, value as number);
    case "months":
      return instantPlusMonths(start.since, value as number, timeZone);
    case "date":
      return instantOfDate(value as string, timeZone);
    case "date-time":
      return value as string;
    case "null":
    case "boolean":
    case "file":
    case "json":
    case "number":
    case "text":
    case "record":
    case "list":
    case "context":
      throw new Error(`A timer cannot wait for a value of type ${after.type.kind}`);
  }
}

/** When to look at the timer next; null if only a write can make it due. */
function dueTime(unitOfWork: UnitOfWork, timer: Timer, record: LiveRecord, moment: string): string | null {
  const { now, timeZone } = unitOfWork;
  if ((timer.clock && moment > now) || whenHolds(unitOfWork, timer, record)) return moment;
  if (timer.clock !== "today") return timer.clock && instantPlusDuration(now, MINUTE_MS);
  const tomorrow = datePlusDuration(dateOfInstant(now, timeZone) ?? "", DAY_MS);
  return tomorrow && instantOfDate(tomorrow, timeZone);
}

import { instant } from "../../../common/values/time.ts";
import type { Model, Schedule } from "../../../language/model/model.ts";
import { nextDueTime, type Timing } from "../../../language/model/recurrence.ts";
import { bind } from "../../../language/rules/scope.ts";
import { execute, type Row, rows, type Work } from "../../storage/database.ts";
import { runEffects } from "../write/effects.ts";
import { finish } from "../write/finish.ts";
import type { Transaction } from "../write/transaction.ts";

// Only a schedule's next run is stored. The write that does it stores the one after, so none is lost or done twice.

const SELECT = "SELECT name, id, timing, since, last_run, moment, queued, due_at FROM _schedule";

export interface NextRun {
  readonly name: string;
  readonly id: string;
  readonly timing: Timing;
  /** When the schedule came to be. */
  readonly since: string;
  /** The due time of the run before. */
  readonly lastRun: string | null;
  readonly moment: string;
  /** The due times after `moment` that an edit has settled. After them, `timing` gives the rest. */
  readonly queued: readonly string[];
  /** Later than `moment` after a failure. */
  readonly dueAt: string;
}

function nextRunOf(row: Row): NextRun {
  const [name, id, timing, since, lastRun, moment, queued, dueAt] = row as [
    string,
    string,
    string,
    string,
    string | null,
    string,
    string,
    string,
  ];
  return { name, id, timing: JSON.parse(timing), since, lastRun, moment, queued: JSON.parse(queued), dueAt };
}

export function* storedRuns(): Work<NextRun[]> {
  return (yield* rows(SELECT)).map(nextRunOf);
}

/** The earliest that is due; of several, the first in the table. */
export function* earliestDueRun(
  { schedules }: Model,
  now: string,
): Work<(NextRun & { schedule: Schedule }) | null> {
  if (schedules.length === 0) return null;
  const due = (yield* rows(`${SELECT} WHERE due_at <= ?`, [now])).map(nextRunOf);
  const inOrder = schedules.flatMap((schedule) =>
    due.flatMap((run) => (run.name === schedule.name ? { ...run, schedule } : [])),
  );
  return inOrder.toSorted((a, b) => Date.parse(a.dueAt) - Date.parse(b.dueAt))[0] ?? null;
}

export function* removeRun({ name, id }: NextRun): Work<void> {
  yield* execute("DELETE FROM _try WHERE job = ?", [id]);
  yield* execute("DELETE FROM _schedule WHERE name = ?", [name]);
}

export function storeRun({
  name,
  id,
  timing,
  since,
  lastRun,
  moment,
  queued,
}: Omit<NextRun, "dueAt">): Work<void> {
  const insert = `INSERT INTO _schedule (name, id, timing, since, last_run, moment, queued, status, due_at, tries)
    VALUES (?, ?, ?, ?, ?, ?, ?, 'waiting', ?, 0)`;
  return execute(insert, [
    name,
    id,
    JSON.stringify(timing),
    since,
    lastRun,
    moment,
    JSON.stringify(queued),
    moment,
  ]);
}

/** Puts the run after this one in its place, as a job with the new `id`. */
export function* advanceRun(run: NextRun, id: string): Work<void> {
  const [moment = instant(nextDueTime(run.timing, Date.parse(run.moment))), ...queued] = run.queued;
  // An update, and not a new row, so that two transactions which both try it conflict.
  const update = `UPDATE _schedule SET id = ?, last_run = moment, moment = ?, queued = ?, status = 'waiting', due_at = ?, tries = 0
    WHERE name = ?`;
  yield* execute(update, [id, moment, JSON.stringify(queued), moment, run.name]);
  yield* execute("DELETE FROM _try WHERE job = ?", [run.id]);
}

/** One run of the schedule's Does, for this due time. */
export function runSchedule(
  transaction: Transaction,
  { name, does }: Schedule,
  scheduled: string,
): Work<void> {
  transaction.journal.schedule = name;
  const scope = bind(transaction.scope, "scheduled", scheduled);
  return finish(
    transaction,
    "schedule",
    runEffects(transaction, does, scope, { ...transaction.cause, inTimer: "does" }),
  );
}

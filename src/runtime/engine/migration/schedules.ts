import { DAY_MS } from "../../../common/values/duration.ts";
import { instant } from "../../../common/values/time.ts";
import type { Schedule } from "../../../language/model/model.ts";
import { nextDueTime, periodStartOf, type Timing } from "../../../language/model/recurrence.ts";
import { closest } from "../../../language/rules/names.ts";
import { execute, type Work } from "../../storage/database.ts";
import { type NextRun, removeRun, storedRuns, storeRun } from "../background/schedules.ts";
import type { Migration } from "./findings.ts";

/** Longer than any period, with room for two time zones to differ. */
const LONGEST_PERIOD_MS = 370 * DAY_MS;

/** Gives each schedule its next run. A new one counts from now. */
export function* carrySchedulesOver(migration: Migration): Work<void> {
  const { runtime, changes } = migration;
  const { schedules, timeZone } = runtime.model;
  const now = runtime.now();
  const stored = new Map((yield* storedRuns()).map((run) => [run.name, run]));
  const added: Schedule[] = [];
  for (const schedule of schedules) {
    const { name, label, was, every } = schedule;
    const timing = { every, timeZone };
    const run = stored.get(name) ?? stored.get(was ?? name);
    if (!run) {
      added.push(schedule);
      const moment = instant(nextDueTime(timing, Date.parse(now)));
      yield* storeRun({ name, id: runtime.newId(), timing, since: now, lastRun: null, moment, queued: [] });
      continue;
    }
    stored.delete(run.name);
    if (run.name !== name) {
      yield* execute("UPDATE _schedule SET name = ? WHERE name = ?", [name, run.name]);
      yield* execute("UPDATE _history SET schedule = ? WHERE schedule = ?", [name, run.name]);
      changes.push(`Rename the schedule ${formerOf(migration, run)?.label ?? run.name} to ${label}.`);
    }
    if (JSON.stringify(run.timing) === JSON.stringify(timing)) continue;
    const [moment = now, ...queued] = retimed(run, timing, now);
    yield* removeRun({ ...run, name });
    yield* storeRun({ ...run, name, id: runtime.newId(), timing, moment, queued });
    migration.behaviour.push(`The schedule ${label} is next due at ${moment}.`);
  }
  for (const run of stored.values()) yield* weighLostSchedule(migration, run, added);
}

function formerOf({ former }: Migration, { name }: NextRun): Schedule | undefined {
  return former.model?.schedules.find((each) => each.name === name);
}

/** The due times that have passed without a run, and the first that is still to come. */
function backlogOf({ moment, queued, timing }: NextRun, now: string): { missed: string[]; coming: string } {
  const times = [moment, ...queued];
  for (let last = times.at(-1) ?? moment; last <= now; times.push(last))
    last = instant(nextDueTime(timing, Date.parse(last)));
  return { missed: times.filter((each) => each <= now), coming: times.find((each) => each > now) ?? now };
}

/**
 * The missed runs keep their times, and the first under the new timing follows. While the period stays the same,
 * a day, week, month or year that has had its run gets no second, and one that was still to have it does have it.
 */
function retimed(run: NextRun, timing: Timing, now: string): string[] {
  const { missed, coming } = backlogOf(run, now);
  const last = missed.at(-1) ?? run.lastRun;
  const present = Date.parse(now);
  const { period } = timing.every;
  if (period !== run.timing.every.period || period === "hour")
    return [...missed, instant(nextDueTime(timing, present))];

  const done = last === null ? Number.NEGATIVE_INFINITY : periodStartOf(run.timing, Date.parse(last));
  const owed = periodStartOf(run.timing, Date.parse(coming));
  // A schedule that has never run owes nothing for a time before it was there.
  let due = Math.max(Date.parse(last ?? run.since), present - LONGEST_PERIOD_MS);
  for (;;) {
    due = nextDueTime(timing, due);
    const start = periodStartOf(timing, due);
    if (start > done && (due > present || start >= owed)) return [...missed, instant(due)];
  }
}

function* weighLostSchedule(migration: Migration, run: NextRun, added: readonly Schedule[]): Work<void> {
  const { runtime, fingerprint, consent } = migration;
  const before = formerOf(migration, run);
  const label = before?.label ?? run.name;
  const near = closest(
    run.name,
    added.map(({ name }) => name),
  );
  const heir = added.find(
    ({ name, does }) => name === near || fingerprint(does) === fingerprint(before?.does),
  );
  const { length } = backlogOf(run, runtime.now()).missed;
  const missed = `${length.toLocaleString("en")} missed run${length === 1 ? "" : "s"}`;
  const drop = `run ninefold migrate with --drop schedule.${run.name}`;
  const refuse = (text: string, ...waysOut: string[]): void =>
    void migration.refusals.push({ text, waysOut, entity: null, count: 0, samples: [] });
  const isAgreed = migration.mayDrop(`schedule.${run.name}`) || consent.lookAlikes;
  if (!isAgreed && heir) {
    refuse(
      `The schedule ${label} is gone, and ${heir.label}, which looks like it, would not know which runs it has had`,
      `If it was renamed, write "${heir.label} (was ${label})".`,
      `If it is another schedule, ${drop}.`,
    );
  } else if (!isAgreed && length > 0 && added.length > 0) {
    refuse(
      `The schedule ${label} is gone, and has ${missed}`,
      `If it was renamed, write "(was ${label})" after its new label.`,
      `To let go of what it has missed, ${drop}.`,
    );
  } else {
    yield* removeRun(run);
    if (length > 0) migration.changes.push(`Drop ${missed} of the schedule ${label}.`);
  }
}

import { DAY_MS } from "../../common/values/duration.ts";
import { wallClockAt } from "../../common/values/time-zone.ts";
import type { Schedule } from "../../language/model/model.ts";
import { nextDueTime } from "../../language/model/recurrence.ts";
import { numeral, type Term } from "../smt/terms.ts";
import type { SymbolicContext } from "../symbolic/context.ts";
import { USUAL_DAY } from "./sandbox.ts";

/** How many days after the usual one a search looks for a run: the next few, one a month, and some years on. */
const DAYS_AHEAD = [
  ...[1, 2, 3, 4, 5, 6, 7, 14, 21],
  ...Array.from({ length: 13 }, (_, month) => 30 * (month + 1)),
  ...[2, 3, 5, 8, 11, 16].map((years) => 366 * years),
];

/** The schedule's first due time on that local day or later. */
export function firstDueFrom({ every }: Schedule, timeZone: string, day: number): number {
  const timing = { every, timeZone };
  let due = (day - 2) * DAY_MS;
  while (wallClockAt(due, timeZone) < day * DAY_MS) due = nextDueTime(timing, due);
  return due;
}

/** That `due` is one of the schedule's real due times, and `today` its day. */
export function isDueTime(
  { terms, model }: SymbolicContext,
  schedule: Schedule,
  due: Term,
  today: Term,
): Term {
  const usual = Date.parse(USUAL_DAY) / DAY_MS;
  const times = new Set(DAYS_AHEAD.map((days) => firstDueFrom(schedule, model.timeZone, usual + days)));
  return terms.or(
    ...[...times].map((time) => {
      const day = Math.floor(wallClockAt(time, model.timeZone) / DAY_MS);
      return terms.and(terms.equal(due, numeral(time)), terms.equal(today, numeral(day)));
    }),
  );
}

import { DAY_MS, HOUR_MS, MINUTE_MS } from "../../common/values/duration.ts";
import { momentOf, wallClockAt } from "../../common/values/time-zone.ts";

// When a schedule is due. Times are milliseconds since 1970, and a "wall clock" is local time read as if it were UTC.

/** `minute` counts from local midnight. A `day` that a month lacks means its last. Monday is weekday 1. */
export type Recurrence =
  | { readonly period: "hour" }
  | { readonly period: "day"; readonly minute: number; readonly weekdaysOnly: boolean }
  | { readonly period: "week"; readonly minute: number; readonly weekday: number }
  | { readonly period: "month"; readonly minute: number; readonly day: number }
  | { readonly period: "year"; readonly minute: number; readonly month: number; readonly day: number };

export interface Timing {
  readonly every: Recurrence;
  readonly timeZone: string;
}

function weekdayOf(date: Date): number {
  return date.getUTCDay() || 7;
}

function isDayOfMonth(date: Date, day: number): boolean {
  const isLast = new Date(date.getTime() + DAY_MS).getUTCDate() === 1;
  return date.getUTCDate() === day || (isLast && date.getUTCDate() < day);
}

function isDueOn(every: Exclude<Recurrence, { period: "hour" }>, date: Date): boolean {
  switch (every.period) {
    case "day":
      return !every.weekdaysOnly || weekdayOf(date) <= 5;
    case "week":
      return weekdayOf(date) === every.weekday;
    case "month":
      return isDayOfMonth(date, every.day);
    case "year":
      return date.getUTCMonth() + 1 === every.month && isDayOfMonth(date, every.day);
  }
}

function floor(ms: number, unit: number): number {
  return Math.floor(ms / unit) * unit;
}

/** The first due time that is later than `after`. */
export function nextDueTime({ every, timeZone }: Timing, after: number): number {
  if (every.period === "hour") {
    // Every hour that passes counts, so a day on which the clocks change has 23 or 25.
    for (let ms = after; ; ) {
      const wallClock = wallClockAt(ms, timeZone);
      ms += floor(wallClock, HOUR_MS) + HOUR_MS - wallClock;
      if (wallClockAt(ms, timeZone) % HOUR_MS === 0) return ms;
    }
  }
  // From the day before, whose time a change of the clocks may have put off past midnight.
  for (let day = floor(wallClockAt(after, timeZone), DAY_MS) - DAY_MS; ; day += DAY_MS) {
    if (!isDueOn(every, new Date(day))) continue;
    const due = momentOf(day + every.minute * MINUTE_MS, timeZone);
    if (due > after) return due;
  }
}

/** The wall clock at the start of the day, week, month or year that holds this time. An hour is the same in any zone. */
export function periodStartOf({ every, timeZone }: Timing, ms: number): number {
  const day = new Date(floor(wallClockAt(ms, timeZone), DAY_MS));
  switch (every.period) {
    case "hour":
      return floor(ms, HOUR_MS);
    case "day":
      return day.getTime();
    case "week":
      return day.getTime() - (weekdayOf(day) - 1) * DAY_MS;
    case "month":
      return day.setUTCDate(1);
    case "year":
      return day.setUTCMonth(0, 1);
  }
}

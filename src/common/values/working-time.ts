import { RecentCache } from "./cache.ts";
import { DAY_MS } from "./duration.ts";
import { momentOf, type OffsetPeriod, offsetPeriods } from "./time-zone.ts";
import { parseHours, type Shift } from "./working-hours.ts";

// Working time is the real time that passes while the zone's clocks show working hours. It is read off a meter (a prefix
// sum) that runs only then, so the length of a span costs nothing. PostgreSQL's routines read the same tables.

/** The changes of clocks are tabled for these years, and outside them there is no answer. */
export const FIRST_WORKING_MS = Date.parse("1970-01-01T00:00:00Z");
export const END_WORKING_MS = Date.parse("2200-01-01T00:00:00Z");

export const WEEK_MS = 7 * DAY_MS;
/** A Monday's start, before any time that the meter is asked about. */
export const MONDAY_MS = Date.parse("1969-12-22T00:00:00Z");

export interface WorkingCalendar {
  /** Text that `parseHours` takes. */
  readonly hours: string;
  readonly holidays: readonly (string | null)[];
  readonly timeZone: string;
}

interface Period extends OffsetPeriod {
  /** What the meter shows as it begins. */
  readonly reading: number;
  /** What the meter shows in it, less the working hours that a clock which never changed would count. */
  readonly correction: number;
}

export interface Meter {
  readonly shifts: readonly Shift[];
  readonly perWeek: number;
  readonly periods: readonly Period[];
}

type Week = Omit<Meter, "periods">;

const zones = new RecentCache<OffsetPeriod[]>(20);
const meters = new RecentCache<Meter>(200);

export function meterOf(hours: string, timeZone: string): Meter {
  return meters.get(`${timeZone} ${hours}`, () => {
    const shifts = parseHours(hours);
    if ("message" in shifts) throw new Error(shifts.message);
    const week = { shifts, perWeek: shifts.reduce((sum, { opens, closes }) => sum + closes - opens, 0) };
    const periods: Period[] = [];
    const offsets = zones.get(timeZone, () => offsetPeriods(timeZone, FIRST_WORKING_MS, END_WORKING_MS));
    for (const { from, offset } of offsets) {
      const last = periods.at(-1);
      const reading = last ? workedBy(week, from + last.offset) + last.correction : 0;
      periods.push({ from, offset, reading, correction: reading - workedBy(week, from + offset) });
    }
    return { ...week, periods };
  });
}

/** The working hours from `MONDAY_MS` to a wall-clock time. */
function workedBy({ shifts, perWeek }: Week, wallClock: number): number {
  const weeks = Math.floor((wallClock - MONDAY_MS) / WEEK_MS);
  const time = wallClock - MONDAY_MS - weeks * WEEK_MS;
  return shifts.reduce(
    (sum, { opens, closes }) => sum + Math.max(0, Math.min(time, closes) - opens),
    weeks * perWeek,
  );
}

/** The earliest wall-clock time for which `workedBy` gives this. */
function wallClockAfter({ shifts, perWeek }: Week, worked: number): number {
  const weeks = Math.ceil(worked / perWeek) - 1;
  let left = worked - weeks * perWeek;
  let time = 0;
  for (const { opens, closes } of shifts) {
    if (left > 0) time = opens + left;
    left -= closes - opens;
  }
  return MONDAY_MS + weeks * WEEK_MS + time;
}

/** The last that has begun, by binary search; the first if none has. */
function periodWhere({ periods }: Meter, hasBegun: (period: Period) => boolean): Period {
  let [low, high] = [0, periods.length];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (hasBegun(periods[middle] as Period)) low = middle;
    else high = middle;
  }
  return periods[low] as Period;
}

function readingAt(meter: Meter, ms: number): number {
  const { offset, correction } = periodWhere(meter, ({ from }) => from <= ms);
  return workedBy(meter, ms + offset) + correction;
}

/** The readings at which each holiday begins and ends, in order, for those that could lie between two instants. */
function* holidaysIn(
  meter: Meter,
  { holidays, timeZone }: WorkingCalendar,
  from: number,
  to: number,
): Generator<readonly [begins: number, ends: number]> {
  const days = holidays.flatMap((day) => (day === null ? [] : Date.parse(day)));
  const near = new Set(days.filter((day) => day > from - 2 * DAY_MS && day < to + DAY_MS));
  for (const day of [...near].sort((a, b) => a - b))
    yield [readingAt(meter, momentOf(day, timeZone)), readingAt(meter, momentOf(day + DAY_MS, timeZone))];
}

function isTabled(ms: number): boolean {
  return ms >= FIRST_WORKING_MS && ms < END_WORKING_MS;
}

/** In milliseconds. Zero if `to` is before `from`. */
export function workingTime(from: string, to: string, calendar: WorkingCalendar): number | null {
  const [start, end] = [Date.parse(from), Date.parse(to)];
  if (end <= start) return 0;
  if (!isTabled(start) || !isTabled(end)) return null;
  const meter = meterOf(calendar.hours, calendar.timeZone);
  const [first, last] = [readingAt(meter, start), readingAt(meter, end)];
  let worked = last - first;
  for (const [begins, ends] of holidaysIn(meter, calendar, start, end))
    worked -= Math.max(0, Math.min(ends, last) - Math.max(begins, first));
  return worked;
}

/** The earliest instant by which that much working time has passed. */
export function addWorkingTime(from: string, ms: number, calendar: WorkingCalendar): string | null {
  if (ms <= 0) return from;
  const start = Date.parse(from);
  if (!isTabled(start) || ms >= END_WORKING_MS) return null;
  const meter = meterOf(calendar.hours, calendar.timeZone);
  const first = readingAt(meter, start);
  let goal = first + ms;
  for (const [begins, ends] of holidaysIn(meter, calendar, start, END_WORKING_MS)) {
    if (begins >= goal) break;
    goal += Math.max(0, ends - Math.max(begins, first));
  }
  const { offset, correction } = periodWhere(meter, ({ reading }) => reading < goal);
  const end = wallClockAfter(meter, goal - correction) - offset;
  return isTabled(end) ? new Date(end).toISOString() : null;
}

import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "./duration.ts";
import { momentOf, wallClockAt } from "./time-zone.ts";

export { isTimeZone } from "./time-zone.ts";

// Dates and instants are text in the forms of value.ts. Null means outside the years 0001 to 9999.

export const FIRST_MS = Date.parse("0001-01-01T00:00:00.000Z");
export const LAST_MS = Date.parse("9999-12-31T23:59:59.999Z");

const DATE = /^\d{4}-\d\d-\d\d$/;
const INSTANT =
  /^(\d{4}-\d\d-\d\d)[T ]([01]\d|2[0-3]):([0-5]\d)(?::([0-5]\d)(?:\.(\d{1,3})\d*)?)?(Z|([+-])([01]\d|2[0-3]):([0-5]\d))?$/i;
const STORED_INSTANT = /^\d{4}-\d\d-\d\dT(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z?$/;

export interface DateParts {
  readonly year: number;
  readonly month: number;
  readonly day: number;
}

export function partsOfDate(date: string): DateParts {
  return {
    year: twoDigits(date, 0) * 100 + twoDigits(date, 2),
    month: twoDigits(date, 5),
    day: twoDigits(date, 8),
  };
}

/** Several times quicker than `Number` of a slice. */
function twoDigits(text: string, at: number): number {
  return (text.charCodeAt(at) - 48) * 10 + text.charCodeAt(at + 1) - 48;
}

function daysInMonth(year: number, month: number): number {
  if (month === 2) return year % 4 === 0 && (year % 100 !== 0 || year % 400 === 0) ? 29 : 28;
  return month === 4 || month === 6 || month === 9 || month === 11 ? 30 : 31;
}

function isDay({ year, month, day }: DateParts): boolean {
  return (
    year >= 1 && year <= 9999 && month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month)
  );
}

/** Takes whole numbers. */
export function dateFromParts(year: number, month: number, day: number): string | null {
  if (!isDay({ year, month, day })) return null;
  return `${String(year).padStart(4, "0")}-${String(month).padStart(2, "0")}-${String(day).padStart(2, "0")}`;
}

export function parseDate(text: string): string | null {
  return DATE.test(text) && isDay(partsOfDate(text)) ? text : null;
}

/**
 * RFC 3339, though seconds may be left out, and so may the offset if a time zone is given. Digits
 * beyond the millisecond are dropped.
 */
export function parseInstant(text: string, timeZone: string | null): string | null {
  // A fast path: most arrive in the stored form already.
  if (STORED_INSTANT.test(text) && (text.length === 24 || timeZone === "UTC"))
    return isDay(partsOfDate(text)) ? (text.length === 24 ? text : `${text}Z`) : null;
  const match = INSTANT.exec(text);
  if (!match) return null;
  const [, date = "", hours, minutes, seconds = 0, fraction = "", offset, sign, aheadHours, aheadMinutes] =
    match;
  if (!isDay(partsOfDate(date))) return null;
  const wallClock =
    Date.parse(date) +
    Number(hours) * HOUR_MS +
    Number(minutes) * MINUTE_MS +
    Number(seconds) * SECOND_MS +
    Number(fraction.padEnd(3, "0"));
  if (!offset) return timeZone === null ? null : instantAt(momentOf(wallClock, timeZone));
  const ahead = Number(aheadHours ?? 0) * HOUR_MS + Number(aheadMinutes ?? 0) * MINUTE_MS;
  return instantAt(sign === "-" ? wallClock + ahead : wallClock - ahead);
}

export function instantAt(ms: number): string | null {
  return ms >= FIRST_MS && ms <= LAST_MS ? new Date(ms).toISOString() : null;
}

function dateAt(ms: number): string | null {
  return instantAt(ms)?.slice(0, 10) ?? null;
}

export function dateOfInstant(instant: string, timeZone: string): string | null {
  return timeZone === "UTC" ? instant.slice(0, 10) : dateAt(wallClockAt(Date.parse(instant), timeZone));
}

/** When the day begins. */
export function instantOfDate(date: string, timeZone: string): string | null {
  return instantAt(momentOf(Date.parse(date), timeZone));
}

/** The day on which the duration ends if it starts at this day's midnight. Every day has 24 hours. */
export function datePlusDuration(date: string, ms: number): string | null {
  return dateAt(Date.parse(date) + ms);
}

/** A day that the month lacks becomes its last. */
export function datePlusMonths(date: string, months: number): string | null {
  const from = partsOfDate(date);
  const count = from.year * 12 + from.month - 1 + months;
  const year = Math.floor(count / 12);
  const month = count - year * 12 + 1;
  return dateFromParts(year, month, Math.min(from.day, daysInMonth(year, month)));
}

export function instantPlusDuration(instant: string, ms: number): string | null {
  return instantAt(Date.parse(instant) + ms);
}

/** What the zone's clocks show, written as the instant at which a UTC clock shows the same. */
export function localTimeOf(instant: string, timeZone: string): string | null {
  return instantAt(wallClockAt(Date.parse(instant), timeZone));
}

/** The reverse of `localTimeOf`. */
export function instantOfLocalTime(local: string, timeZone: string): string | null {
  return instantAt(momentOf(Date.parse(local), timeZone));
}

/** Keeps the time that the zone's clocks show. */
export function instantPlusMonths(instant: string, months: number, timeZone: string): string | null {
  if (months === 0) return instant;
  const local = localTimeOf(instant, timeZone);
  const date = local && datePlusMonths(local.slice(0, 10), months);
  return local && date && instantOfLocalTime(date + local.slice(10), timeZone);
}

/** Of two dates or two instants; negative if `to` is the earlier. */
export function msBetween(from: string, to: string): number {
  return Date.parse(to) - Date.parse(from);
}

/** Days since 0001-01-01, which was a Monday. */
function dayNumber(date: string): number {
  return (Date.parse(date) - FIRST_MS) / DAY_MS;
}

/** Monday is 1 and Sunday 7. */
export function weekdayOf(date: string): number {
  return (dayNumber(date) % 7) + 1;
}

function weekdaysBefore(day: number): number {
  return Math.floor(day / 7) * 5 + Math.min(day % 7, 5);
}

/** Monday to Friday, both ends included, less the holidays. 0 if `to` is before `from`. */
export function workingDays(from: string, to: string, holidays: readonly (string | null)[]): number {
  if (to < from) return 0;
  const lost = new Set(
    holidays.filter((day) => day !== null && day >= from && day <= to && weekdayOf(day) <= 5),
  );
  return weekdaysBefore(dayNumber(to) + 1) - weekdaysBefore(dayNumber(from)) - lost.size;
}

/** Prints the clock's time in the stored form. Unlike `instantAt`, it assumes that the time is in range. */
export function instant(milliseconds: number): string {
  // Printing is slow enough to show in a profile, and many requests share a millisecond.
  if (milliseconds !== lastInstant.milliseconds)
    lastInstant = { milliseconds, text: new Date(milliseconds).toISOString() };
  return lastInstant.text;
}

let lastInstant = { milliseconds: 0, text: "1970-01-01T00:00:00.000Z" };

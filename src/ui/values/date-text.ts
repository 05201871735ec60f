import { gregorianDate } from "../../common/values/calendars.ts";
import { fromLocalTime, toLocalTime } from "./local-time.ts";

/** Dates and instants as people type them in one locale. Text that could be misread gives null. */
export interface DateText {
  parseDate(text: string): string | null;
  printDate(date: string): string;
  /** On the viewer's clock, unless it is an ISO instant with an offset. */
  parseInstant(text: string): string | null;
  printInstant(instant: string): string;
}

const ISO_DATE = /^\d{4}-\d{2}-\d{2}$/;
const ISO_INSTANT = /^(\d{4}-\d{2}-\d{2})T([01]\d|2[0-3]):\d{2}(:\d{2}(\.\d+)?)?(Z|[+-]\d{2}:\d{2})$/;
const NUMERIC = /^(\d+) ?([./-]) ?(\d+) ?\2 ?(\d+)\.?$/;
const WITH_TIME = /^(.+?)(?:,? |T)(\d{1,2})(?:[:.](\d{2})(?::(\d{2}))?)? ?(?:([ap])\.? ?m\.?)?$/i;
const UNITS = ["year", "month", "day"];

function two(number: number | string): string {
  return String(number).padStart(2, "0");
}

/** Null for a day that no calendar has, and for a year of two digits, whose century would be a guess. */
function dayOf(year = "", month = "", day = ""): string | null {
  const date = `${year}-${two(month)}-${two(day)}`;
  const time = ISO_DATE.test(date) && year !== "0000" ? Date.parse(date) : Number.NaN;
  return !Number.isNaN(time) && new Date(time).toISOString().startsWith(date) ? date : null;
}

export function dateText(locale: string): DateText {
  const format = (options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat =>
    new Intl.DateTimeFormat(locale, {
      calendar: "gregory",
      numberingSystem: "latn",
      timeZone: "UTC",
      ...options,
    });
  const parts = format({ year: "numeric", month: "2-digit", day: "2-digit" }).formatToParts(0);
  const own: string[] = parts.map(({ type }) => type).filter((type) => UNITS.includes(type));
  // Year, day, month could not be told from an ISO date.
  const order = own[0] === "year" ? UNITS : own;
  const separator = /[./-]/.exec(parts.map(({ value }) => value).join(""))?.[0] ?? "/";
  const twelveHours = format({ hour: "numeric" }).resolvedOptions().hour12 === true;
  const local = new Intl.NumberFormat(locale);
  const digits = new Map(Array.from({ length: 10 }, (_, digit) => [local.format(digit), String(digit)]));

  function plain(text: string): string {
    return Array.from(text.trim().replace(/\s+/g, " "), (mark) => digits.get(mark) ?? mark).join("");
  }

  /** The year may be of the locale's own era, in which dates are shown for reading. */
  function ownDayOf(year?: string, month?: string, day?: string): string | null {
    const own = gregorianDate(locale, Number(year), Number(month), Number(day));
    return own === undefined ? dayOf(year, month, day) : own;
  }

  function lettersOf(text: string): string {
    return text.toLocaleLowerCase(locale).replace(/[^\p{L}\p{M}]/gu, "");
  }

  /** `4 May 2026`, as dates are shown for reading. */
  function withMonthName(text: string): string | null {
    const [year, day, ...others] = (text.match(/\d+/g) ?? []).sort((a, b) => b.length - a.length);
    const letters = lettersOf(text);
    if (!letters || others.length > 0) return null;
    const styles = (["short", "long"] as const).flatMap((month) => [
      format({ month }),
      format({ month, day: "numeric", year: "numeric" }),
    ]);
    const months = Array.from({ length: 12 }, (_, index) => index + 1).filter((month) =>
      styles.some((style) => lettersOf(style.format(Date.UTC(2001, month - 1))) === letters),
    );
    return months.length === 1 ? ownDayOf(year, String(months[0]), day) : null;
  }

  function parseDate(typed: string): string | null {
    const text = plain(typed);
    if (ISO_DATE.test(text)) return dayOf(...text.split("-"));
    const [, first, mark, second, third] = NUMERIC.exec(text) ?? [];
    if (!mark) return withMonthName(text);
    const [year, month, day] = UNITS.map((unit) => [first, second, third][order.indexOf(unit)]);
    // Another country's separator suggests another country's order.
    const doubtful =
      mark !== separator && order !== UNITS && Number(day) <= 12 && Number(day) !== Number(month);
    return doubtful ? null : ownDayOf(year, month, day);
  }

  function printDate(date: string): string {
    const pieces = date.split("-");
    return order.map((unit) => pieces[UNITS.indexOf(unit)]).join(separator);
  }

  function parseInstant(typed: string): string | null {
    const text = plain(typed);
    const exact = ISO_INSTANT.exec(text)?.[1];
    if (exact)
      return parseDate(exact) && !Number.isNaN(Date.parse(text)) ? new Date(text).toISOString() : null;
    const [, datePart = "", hours = "", minutes, seconds = "00", half] = WITH_TIME.exec(text) ?? [];
    const date = parseDate(datePart);
    const hour = Number(hours);
    const onDial = hour >= 1 && hour <= 12;
    if (!date || (half ? !onDial : minutes === undefined)) return null;
    // Where clocks have twelve hours, 4:30 may be either of two times.
    if (!half && twelveHours && onDial && !hours.startsWith("0") && !ISO_DATE.test(datePart)) return null;
    const ofDay = half ? (hour % 12) + (half.toLowerCase() === "p" ? 12 : 0) : hour;
    return fromLocalTime(`${date}T${two(ofDay)}:${minutes ?? "00"}:${seconds}`);
  }

  function printInstant(instant: string): string {
    const [date = "", time = ""] = toLocalTime(instant).split("T");
    const hour = Number(time.slice(0, 2));
    const onDial = `${hour % 12 || 12}${time.slice(2)} ${hour < 12 ? "AM" : "PM"}`;
    return `${printDate(date)} ${twelveHours ? onDial : time}`;
  }

  return { parseDate, printDate, parseInstant, printInstant };
}

/** For error messages. The 31st cannot be read as a month, nor 16:30 as a time in the morning. */
export const EXAMPLE_TIME = "2030-12-31T16:30";

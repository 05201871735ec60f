import { quote } from "../../client/rule-text.ts";
import type { FieldDescription } from "../../common/protocol/app.ts";
import { read, type Values } from "../data/values.ts";
import { uiOf } from "../field-types/index.ts";
import { localDay } from "../values/local-time.ts";

// Days are ISO dates and months are `2026-03`. The arithmetic is in UTC, where no clock ever changes.

const DAY_MS = 86_400_000;

/** The range of `isDay`. */
export const FIRST_DAY = "1000-01-01";
export const LAST_DAY = "8999-12-31";

export function isMonth(text: string): boolean {
  return /^[1-8]\d{3}-(0[1-9]|1[0-2])$/.test(text);
}

export function isDay(text: string): boolean {
  return isMonth(text.slice(0, 7)) && /^.{7}-(0[1-9]|[12]\d|3[01])$/.test(text) && addDays(text, 0) === text;
}

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * DAY_MS).toISOString().slice(0, 10);
}

export function addMonths(month: string, months: number): string {
  const date = new Date(`${month}-01`);
  date.setUTCMonth(date.getUTCMonth() + months);
  return date.toISOString().slice(0, 7);
}

export function weekAround(day: string, weekday: number): string[] {
  const lead = (new Date(day).getUTCDay() - weekday + 7) % 7;
  return Array.from({ length: 7 }, (_, index) => addDays(day, index - lead));
}

/** The whole weeks that cover a month. */
export function daysAround(month: string, weekday: number): string[] {
  const first = `${month}-01`;
  const lead = (new Date(first).getUTCDay() - weekday + 7) % 7;
  const length = (Date.parse(`${addMonths(month, 1)}-01`) - Date.parse(first)) / DAY_MS;
  return Array.from({ length: Math.ceil((lead + length) / 7) * 7 }, (_, index) =>
    addDays(first, index - lead),
  );
}

function startOf(day: string, field: FieldDescription): string {
  if (uiOf(field.type).time === "day") return `date(${quote(day)})`;
  return `date and time(${quote(new Date(`${day}T00:00`).toISOString())})`;
}

/** The rule for records that touch any of the days. */
export function during(
  days: readonly string[],
  from: FieldDescription,
  to: FieldDescription | undefined,
): string {
  const first = days[0] ?? "";
  const lasts = [from, to].flatMap((field) => (field ? `${field.name} >= ${startOf(first, field)}` : []));
  return `${from.name} < ${startOf(addDays(first, days.length), from)} and (${lasts.join(" or ")})`;
}

/** `earlierMs` moves an instant back, and leaves a date as it is. */
function dayOf(record: Values, field: FieldDescription | undefined, earlierMs = 0): string | null {
  const value = field && read(record, field.name);
  if (!field || typeof value !== "string") return null;
  return uiOf(field.type).time === "day" ? value : localDay(new Date(Date.parse(value) - earlierMs));
}

/** A record's first and last day for the viewer; one day, if it has no end or ends before it starts. */
export function daysOf(
  record: Values,
  from: FieldDescription,
  to: FieldDescription | undefined,
): { first: string; last: string } | null {
  const first = dayOf(record, from);
  // What ends at midnight takes no time of the next day.
  const last = dayOf(record, to, 1);
  return first === null ? null : { first, last: last !== null && last > first ? last : first };
}

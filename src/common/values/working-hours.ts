import { DAY_MS, HOUR_MS, MINUTE_MS } from "./duration.ts";

/** In milliseconds from the start of Monday, by the clock on the wall. */
export interface Shift {
  readonly opens: number;
  readonly closes: number;
}

export interface HoursMistake {
  readonly message: string;
  readonly suggestion: string;
}

const DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const TIMES = /^(\d\d?):([0-5]\d)-(\d\d?):([0-5]\d)$/;
const EXAMPLE = 'Write days and then times, as in "Mon-Fri 09:00-12:00 13:00-17:00, Sat 09:00-12:00".';

/** `Sun-Thu` goes round the end of the week. */
function daysIn(word: string): number[] | null {
  const ends = word
    .toLowerCase()
    .split("-")
    .map((name) => DAYS.findIndex((day) => day === name || day.slice(0, 3) === name));
  const [first = -1, last = first] = ends;
  if (ends.length > 2 || ends.includes(-1)) return null;
  return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, index) => (first + index) % 7);
}

function shiftIn(word: string): Shift | HoursMistake {
  const match = TIMES.exec(word);
  const timeAt = (group: number): number =>
    Number(match?.[group]) * HOUR_MS + Number(match?.[group + 1]) * MINUTE_MS;
  const [opens, closes] = [timeAt(1), timeAt(3)];
  if (!match || closes > DAY_MS)
    return { message: `"${word}" is not a span of the day.`, suggestion: EXAMPLE };
  if (opens < closes) return { opens, closes };
  return {
    message: `"${word}" does not end after it begins.`,
    suggestion: 'Split a night at midnight, as in "Mon-Fri 22:00-24:00, Tue-Sat 00:00-06:00".',
  };
}

/** The shifts of a week, in order. Those that overlap or touch become one. */
export function parseHours(text: string): Shift[] | HoursMistake {
  const shifts: Shift[] = [];
  for (const group of text.split(",")) {
    const [first = "", ...times] = group
      .trim()
      .split(/[-–]/)
      .map((piece) => piece.trim())
      .join("-")
      .split(/\s+/);
    const days = daysIn(first);
    if (!days) return { message: `"${first}" is not a day, or a span of days.`, suggestion: EXAMPLE };
    if (times.length === 0) return { message: `"${first}" has no times.`, suggestion: EXAMPLE };
    for (const shift of times.map(shiftIn)) {
      if ("message" in shift) return shift;
      for (const day of days)
        shifts.push({ opens: day * DAY_MS + shift.opens, closes: day * DAY_MS + shift.closes });
    }
  }
  const merged: Shift[] = [];
  for (const { opens, closes } of shifts.sort((a, b) => a.opens - b.opens)) {
    const last = merged.at(-1);
    if (!last || opens > last.closes) merged.push({ opens, closes });
    else merged[merged.length - 1] = { opens: last.opens, closes: Math.max(last.closes, closes) };
  }
  return merged;
}

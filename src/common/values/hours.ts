import { HOUR_MS, MINUTE_MS, SECOND_MS, spanOf } from "./duration.ts";

// A duration field counts in hours, never in days: a working week is 37:30, and not a day and 13 hours.

const HOURS_AND_MINUTES = /^([-−]?)(\d+):([0-5]\d)(?::([0-5]\d)(?:[.,](\d{1,3}))?)?$/;

function partsOf(ms: number): { sign: string; hours: number; minutes: number; seconds: number } {
  const length = Math.abs(ms);
  const rest = length % HOUR_MS;
  return {
    sign: ms < 0 ? "-" : "",
    hours: (length - rest) / HOUR_MS,
    minutes: Math.floor(rest / MINUTE_MS),
    seconds: (rest % MINUTE_MS) / SECOND_MS,
  };
}

/** `37:30`, or `0:01:30` if it has seconds. */
export function hoursText(ms: number): string {
  const { sign, hours, minutes, seconds } = partsOf(ms);
  const padded = (count: number): string => `:${count < 10 ? "0" : ""}${count}`;
  return `${sign}${hours}${padded(minutes)}${seconds ? padded(seconds) : ""}`;
}

/** The reverse of `hoursText`. Null for anything else. */
export function parseHours(text: string): number | null {
  const match = HOURS_AND_MINUTES.exec(text.trim());
  if (!match) return null;
  const [, sign, hours, minutes, seconds = 0, fraction = ""] = match;
  const length =
    Number(hours) * HOUR_MS +
    Number(minutes) * MINUTE_MS +
    Number(seconds) * SECOND_MS +
    Number(fraction.padEnd(3, "0"));
  return spanOf(sign ? -length : length);
}

/** ISO 8601 without days: `PT37H30M`. */
export function isoHours(ms: number): string {
  const { sign, hours, minutes, seconds } = partsOf(ms);
  const unit = (count: number, letter: string): string => (count ? `${count}${letter}` : "");
  return `${sign}PT${unit(hours, "H") + unit(minutes, "M") + unit(seconds, "S") || "0S"}`;
}

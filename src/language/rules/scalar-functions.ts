import { Decimal, powerOfTen, type Rounding } from "../../common/values/decimal.ts";
import {
  durationText,
  monthsText,
  parseDuration,
  partsOfDuration,
  spanOf,
} from "../../common/values/duration.ts";
import { caselessKey, textLength, tidied } from "../../common/values/text.ts";
import * as time from "../../common/values/time.ts";
import type { Value } from "../../common/values/value.ts";
import { addWorkingTime, workingTime } from "../../common/values/working-time.ts";
import { inRange, MAX_JOINED_TEXT, MAX_WHOLE_DIGITS } from "./limits.ts";
import { patternOf } from "./pattern.ts";
import type { EvaluationContext } from "./scope.ts";
import type { Operation } from "./tree.ts";

type Clock = Pick<EvaluationContext, "now" | "timeZone">;
type Implementation = (values: readonly Value[], context: Clock) => Value;

export const WEEKDAYS: readonly string[] = [
  "Monday",
  "Tuesday",
  "Wednesday",
  "Thursday",
  "Friday",
  "Saturday",
  "Sunday",
];

/** The places that FEEL lets a rounding ask for. */
export const FEWEST_PLACES = -6111;
export const MOST_PLACES = 6176;

/** The checker has proved the arguments' types, which values do not carry. */
function taking<Values extends readonly Value[]>(
  run: (values: Values, context: Clock) => Value,
): Implementation {
  return run as Implementation;
}

/** Null if it has a fraction, or is too large to be exact. */
export function wholeNumberOf(number: Decimal): number | null {
  return number.fitsPlaces(0) ? spanOf(Number(number.unitsAt(0))) : null;
}

function rounding(how: Rounding): Implementation {
  return taking<[Decimal, Decimal]>(([number, asked]) => {
    const places = wholeNumberOf(asked);
    if (places === null || places < FEWEST_PLACES || places > MOST_PLACES) return null;
    // Any coarser rounding gives the same: zero, or a number that is out of range.
    return inRange(number.round(Math.max(places, -MAX_WHOLE_DIGITS - 1), how));
  });
}

function dateFromParts(parts: readonly Decimal[]): string | null {
  const [year, month, day] = parts.map(wholeNumberOf);
  return year && month && day ? time.dateFromParts(year, month, day) : null;
}

function parseInstant(text: string, timeZone: string): string | null {
  return time.parseDate(text) ? time.instantOfDate(text, timeZone) : time.parseInstant(text, timeZone);
}

/** A fraction of a millisecond or of a month is dropped. */
function scaleSpan(span: number, times: bigint, over: bigint): number | null {
  return over === 0n ? null : spanOf(Number((BigInt(span) * times) / over));
}

/** It has the sign of the divisor. */
function modulo(dividend: Decimal, divisor: Decimal): Decimal | null {
  const scale = Math.max(dividend.scale, divisor.scale);
  const by = divisor.unitsAt(scale);
  return by === 0n ? null : new Decimal(((dividend.unitsAt(scale) % by) + by) % by, scale);
}

/** In code points. Fractions are dropped, and a start before the beginning is the beginning. */
function substring(text: string, start: Decimal, length: Decimal): string | null {
  const [from = 0, count = 0] = [start, length].map(({ units, scale }) => Number(units / powerOfTen(scale)));
  if (from === 0 || count < 0) return null;
  return [...text]
    .slice(from > 0 ? from - 1 : from)
    .slice(0, count)
    .join("");
}

function join(items: readonly (string | null)[], separator: string): string | null {
  const texts = items.filter((item) => item !== null);
  const length = texts.reduce((sum, text) => sum + text.length + separator.length, -separator.length);
  return length > MAX_JOINED_TEXT ? null : texts.join(separator);
}

const difference = taking<[string, string]>(([to, from]) => time.msBetween(from, to));

/** What each operation means, for arguments that are not null. None throws. */
export const OPERATIONS: Readonly<Record<Operation, Implementation>> = {
  add: taking<[Decimal, Decimal]>(([left, right]) => inRange(left.add(right))),
  subtract: taking<[Decimal, Decimal]>(([left, right]) => inRange(left.subtract(right))),
  multiply: taking<[Decimal, Decimal]>(([left, right]) => inRange(left.multiply(right))),
  divide: taking<[Decimal, Decimal]>(([left, right]) => inRange(left.divide(right))),
  modulo: taking<[Decimal, Decimal]>(([left, right]) => modulo(left, right)),
  negate: taking<[Decimal]>(([number]) => number.negate()),
  abs: taking<[Decimal]>(([number]) => number.abs()),
  floor: rounding("floor"),
  ceiling: rounding("ceiling"),
  round: rounding("half away from zero"),

  concat: taking<[string, string]>(([left, right]) =>
    left.length + right.length > MAX_JOINED_TEXT ? null : left + right,
  ),
  length: taking<[string]>(([text]) => Decimal.of(textLength(text))),
  upper: taking<[string]>(([text]) => text.toUpperCase()),
  lower: taking<[string]>(([text]) => text.toLowerCase()),
  tidiedLine: taking<[string]>(([text]) => tidied(text, true)),
  tidiedText: taking<[string]>(([text]) => tidied(text, false)),
  caselessKey: taking<[string]>(([text]) => caselessKey(text)),
  contains: taking<[string, string]>(([text, part]) => text.includes(part)),
  startsWith: taking<[string, string]>(([text, part]) => text.startsWith(part)),
  endsWith: taking<[string, string]>(([text, part]) => text.endsWith(part)),
  matches: taking<[string, string, string]>(([text, source, flags]) => {
    const pattern = patternOf(source, flags);
    return typeof pattern === "string" ? null : pattern.test(text);
  }),
  substring: taking<[string, Decimal, Decimal]>((values) => substring(...values)),
  substringBefore: taking<[string, string]>(([text, part]) => text.slice(0, Math.max(0, text.indexOf(part)))),
  substringAfter: taking<[string, string]>(([text, part]) =>
    text.includes(part) ? text.slice(text.indexOf(part) + part.length) : "",
  ),
  join: taking<[(string | null)[], string]>((values) => join(...values)),

  numberText: taking<[Decimal]>(([number]) => number.toString()),
  booleanText: taking<[boolean]>(([truth]) => String(truth)),
  dateText: taking<[string]>(([date]) => date),
  instantText: taking<[string]>(([instant]) => instant.replace(/\.?0*Z$/, "Z")),
  durationText: taking<[number]>(([ms]) => durationText(ms)),
  monthsText: taking<[number]>(([months]) => monthsText(months)),

  today: (_, { now, timeZone }) => time.dateOfInstant(now, timeZone),
  now: (_, { now }) => now,

  parseDate: taking<[string]>(([text]) => time.parseDate(text)),
  parseInstant: taking<[string]>(([text], { timeZone }) => parseInstant(text, timeZone)),
  parseDuration: taking<[string]>(([text]) => parseDuration(text)),
  dateFromParts: taking<Decimal[]>(dateFromParts),
  dateOfInstant: taking<[string]>(([instant], { timeZone }) => time.dateOfInstant(instant, timeZone)),
  instantOfDate: taking<[string]>(([date], { timeZone }) => time.instantOfDate(date, timeZone)),

  datePlusDuration: taking<[string, number]>(([date, ms]) => time.datePlusDuration(date, ms)),
  datePlusMonths: taking<[string, number]>(([date, months]) => time.datePlusMonths(date, months)),
  instantPlusDuration: taking<[string, number]>(([instant, ms]) => time.instantPlusDuration(instant, ms)),
  instantPlusMonths: taking<[string, number]>(([instant, months], { timeZone }) =>
    time.instantPlusMonths(instant, months, timeZone),
  ),
  dateDifference: difference,
  instantDifference: difference,

  spanAdd: taking<[number, number]>(([left, right]) => spanOf(left + right)),
  spanNegate: taking<[number]>(([span]) => spanOf(-span)),
  spanTimes: taking<[number, Decimal]>(([span, by]) => scaleSpan(span, by.units, powerOfTen(by.scale))),
  spanDivide: taking<[number, Decimal]>(([span, by]) => scaleSpan(span, powerOfTen(by.scale), by.units)),
  spanRatio: taking<[number, number]>(([left, right]) => Decimal.of(left).divide(Decimal.of(right))),

  year: taking<[string]>(([date]) => Decimal.of(time.partsOfDate(date).year)),
  month: taking<[string]>(([date]) => Decimal.of(time.partsOfDate(date).month)),
  day: taking<[string]>(([date]) => Decimal.of(time.partsOfDate(date).day)),
  weekday: taking<[string]>(([date]) => WEEKDAYS[time.weekdayOf(date) - 1] ?? null),
  days: taking<[number]>(([ms]) => Decimal.of(Math.sign(ms) * partsOfDuration(ms).days)),
  workingDays: taking<[string, string, (string | null)[]]>(([from, to, holidays]) =>
    Decimal.of(time.workingDays(from, to, holidays)),
  ),
  addWorkingTime: taking<[string, number, string, (string | null)[]]>(
    ([start, ms, hours, holidays], { timeZone }) => addWorkingTime(start, ms, { hours, holidays, timeZone }),
  ),
  workingTime: taking<[string, string, string, (string | null)[]]>(
    ([from, to, hours, holidays], { timeZone }) => workingTime(from, to, { hours, holidays, timeZone }),
  ),
};

import { RecentCache } from "../cache.ts";
import { gregorianDate, hasOwnEra } from "../calendars.ts";
import { formatDate } from "../format.ts";
import { folded, withoutUnseen, withPlainDigits } from "../text.ts";
import { dateFromParts, parseDate } from "../time.ts";

/** What a text means if the day comes first, and if the month does: ISO text, perhaps with a time; or null. */
export type DateReadings = readonly [string | null, string | null];

const TIME =
  /(?:^|[\sT,]+)(?:at )?(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?(?: ?([ap])\.? ?m\.?)?(?: ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?))?$/i;
const ISO = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(\.\d{3})?(Z?))?$/;
const YEAR_FIRST = /^(\d{4})(?:([-/.]) ?(\d{1,2})\2 ?(\d{1,2})\.?|(\d\d)(\d\d))$/;
const YEAR_LAST = /^(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?:\.| ?[гр]\.)?$/;
const EAST_ASIAN = /^(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日일]$/;
const MAX_LENGTH = 80;

/** A year of two digits is from 1950 to 2049. */
const PIVOT = 50;

const LANGUAGES = ["en-US", "en-GB", "de", "es", "fr", "it", "nl", "pt"];
const FILLERS = ["de", "del", "of", "the", "den", "st", "nd", "rd", "th", "er"];

const vocabularies = new RecentCache<ReadonlyMap<string, number | null>>(20);

/** Each word that a date may hold: a month with its number, and the others, such as weekdays, with null. */
function wordsOfDates(locale: string): ReadonlyMap<string, number | null> {
  return vocabularies.get(locale, () => {
    const words = new Map<string, number | null>(FILLERS.map((word) => [word, null]));
    for (const part of ["weekday", "month"] as const) {
      for (const language of [...LANGUAGES, locale]) {
        for (const length of ["long", "short"] as const) {
          const format = new Intl.DateTimeFormat(language, {
            [part]: length,
            timeZone: "UTC",
            calendar: "gregory",
          });
          for (let index = 0; index < 12; index++) {
            const name = folded(format.format(Date.UTC(2001, index, 1))).replace(/\P{L}/gu, "");
            words.set(name, part === "month" ? index + 1 : null);
          }
        }
      }
    }
    return words.set("mrz", 3);
  });
}

function dateOf(year: string, month: string | number, day: string, locale: string): string | null {
  // Two digits do not say which era they are of.
  if (year.length === 2 && hasOwnEra(locale)) return null;
  const own = gregorianDate(locale, Number(year), Number(month), Number(day));
  if (own !== undefined) return own;
  const century = year.length === 2 ? (Number(year) < PIVOT ? 2000 : 1900) : 0;
  return dateFromParts(century + Number(year), Number(month), Number(day));
}

function withMonthName(text: string, locale: string): string | null {
  const vocabulary = wordsOfDates(locale);
  const months = (folded(text).match(/\p{L}+/gu) ?? []).map((word) => vocabulary.get(word));
  // Where a weekday is spelled as a month is, as `mar` in Spanish, the month comes later.
  const month = months.findLast((each) => typeof each === "number");
  const [first = "", second = "", ...more] = text.match(/\d+/g) ?? [];
  const [year, day] = first.length === 4 ? [first, second] : [second, first];
  const isSound = !months.includes(undefined) && more.length === 0 && /^(\d\d){1,2}$/.test(year);
  return isSound && month ? dateOf(year, month, day, locale) : null;
}

/** A date as the app itself shows it in this locale, where a month's name may have points in it, or words after it. */
function asShown(text: string, locale: string): string | null {
  const [day = "", year = "", ...more] = text.match(/\d+/g) ?? [];
  if (year.length !== 4 || more.length > 0) return null;
  const dates = Array.from({ length: 12 }, (_, index) => dateOf(year, index + 1, day, locale));
  return dates.find((date) => date && plainText(formatDate(date, { locale })) === text) ?? null;
}

function plainText(text: string): string {
  return withPlainDigits(withoutUnseen(text)).normalize("NFKC").replace(/\s+/g, " ");
}

function dayReadings(text: string, locale: string): DateReadings {
  const [, first, , second = "", lastYear = ""] = YEAR_LAST.exec(text) ?? [];
  if (first) return [dateOf(lastYear, second, first, locale), dateOf(lastYear, first, second, locale)];
  const [, year, , month, day, shortMonth = "", shortDay = ""] =
    YEAR_FIRST.exec(text.replace(EAST_ASIAN, "$1-$2-$3")) ?? [];
  const date = year
    ? dateOf(year, month ?? shortMonth, day ?? shortDay, locale)
    : (withMonthName(text, locale) ?? asShown(text, locale));
  return [date, date];
}

function timeOf([, hours, minutes, seconds = "00", fraction = "", half, zone = ""]: RegExpExecArray):
  | string
  | null {
  const hour = half ? (Number(hours) % 12) + (half.toLowerCase() === "p" ? 12 : 0) : Number(hours);
  if (Number(hours) > (half ? 12 : 23)) return null;
  const offset = /^[+-]/.test(zone)
    ? `${zone.slice(0, 3)}:${zone.length > 3 ? zone.slice(-2) : "00"}`
    : zone && "Z";
  return `T${String(hour).padStart(2, "0")}:${minutes}:${seconds}.${fraction.padEnd(3, "0").slice(0, 3)}${offset}`;
}

/** Months may be named in the locale's language, or in one of several common ones. */
export function dateReadings(written: string, locale: string): DateReadings {
  const iso = ISO.exec(written);
  if (iso && parseDate(written.slice(0, 10))) {
    const time = written.length > 10 ? `T${written.slice(11, 19)}${iso[1] ?? ".000"}${iso[2]}` : "";
    return [written.slice(0, 10) + time, written.slice(0, 10) + time];
  }
  if (written.length > MAX_LENGTH) return [null, null];
  const text = plainText(written);
  const clock = TIME.exec(text);
  const time = clock ? timeOf(clock) : "";
  if (time === null) return [null, null];
  const [dayFirst, monthFirst] = dayReadings(text.slice(0, clock?.index), locale);
  return [dayFirst && dayFirst + time, monthFirst && monthFirst + time];
}

export function hasShortYear(text: string): boolean {
  return !/^\d{4}/.test(text) && !/\p{Nd}{4}/u.test(text.replace(TIME, ""));
}

/** Null where the year comes first, which says nothing of a date that ends with it. */
export function firstOfDate(locale: string): "day" | "month" | null {
  const { type } =
    new Intl.DateTimeFormat(locale).formatToParts(0).find((part) => part.type !== "literal") ?? {};
  return type === "day" || type === "month" ? type : null;
}

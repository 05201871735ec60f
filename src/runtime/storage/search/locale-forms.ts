import { RecentCache } from "../../../common/values/cache.ts";
import { gregorianDate } from "../../../common/values/calendars.ts";
import { CURRENCIES } from "../../../common/values/currencies.ts";
import { DAY_MS } from "../../../common/values/duration.ts";
import { dateFromParts } from "../../../common/values/time.ts";
import { plainWords } from "./words.ts";

// What the app writes around the digits of an amount or a date, so that a search can be typed just as a row shows it.

const signs = new RecentCache<ReadonlySet<string>>(20);
const dateForms = new RecentCache<readonly DateForm[]>(20);

export function lettersOf(text: string): string {
  return text.normalize("NFKC").replace(/\P{L}/gu, "");
}

/** Whether these are the letters of some currency's code or sign. Case counts, since `pen 5` and `top 10` are no amounts. */
export function isCurrencySign(letters: string, locale: string): boolean {
  const signOf = (currency: string): string =>
    lettersOf(new Intl.NumberFormat(locale, { style: "currency", currency }).format(0));
  return signs.get(locale, () => new Set([...CURRENCIES, ...CURRENCIES.map(signOf)])).has(letters);
}

interface DateForm {
  /** Of `plainWords`. */
  readonly pattern: RegExp;
  readonly months: ReadonlyMap<string, number>;
}

function dateFormOf(locale: string, options: Intl.DateTimeFormatOptions): DateForm {
  const format = new Intl.DateTimeFormat(locale, { ...options, timeZone: "UTC" });
  const numeric = new Intl.DateTimeFormat(locale, { timeZone: "UTC" });
  const monthIn = (each: Intl.DateTimeFormat, time: number): string =>
    plainWords(each.formatToParts(time).find(({ type }) => type === "month")?.value ?? "");
  const times = Array.from({ length: 14 }, (_, index) => index * 28 * DAY_MS);
  const months = new Map(times.map((time) => [monthIn(format, time), Number(monthIn(numeric, time))]));
  const patterns: Partial<Record<string, string>> = {
    year: String.raw`(?<year>\d{4})`,
    month: `(?<month>${[...months.keys()].join("|")})`,
    day: String.raw`(?<day>\d\d?)`,
    hour: String.raw`\d\d?`,
    minute: String.raw`\d\d?`,
    dayPeriod: String.raw`\D+`,
  };
  const parts = format.formatToParts(0).map(({ type, value }) => patterns[type] ?? plainWords(value));
  return { pattern: new RegExp(`^${parts.filter(Boolean).join(" ")}$`), months };
}

/** The day of a text that `formatDate` or `formatInstant` wrote. */
export function shownDay(text: string, locale: string): string | null {
  const forms = dateForms.get(locale, () => [
    dateFormOf(locale, { dateStyle: "medium" }),
    dateFormOf(locale, { dateStyle: "medium", timeStyle: "short" }),
  ]);
  for (const { pattern, months } of forms) {
    const { year, month = "", day } = pattern.exec(plainWords(text))?.groups ?? {};
    const parts = [Number(year), Number(months.get(month)), Number(day)] as const;
    if (year) return gregorianDate(locale, ...parts) ?? dateFromParts(...parts);
  }
  return null;
}

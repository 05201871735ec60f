import { placesToShow } from "./currencies.ts";
import type { Decimal } from "./decimal.ts";
import { MINUTE_MS, partsOfDuration } from "./duration.ts";
import { hoursText } from "./hours.ts";

// Values as people read them. The forms that programs read are in time.ts and duration.ts.

export interface NumberStyle {
  readonly locale: string;
  /** Exactly this many. Otherwise the currency's own or, with no currency, as many as it needs. */
  readonly places?: number;
  readonly currency?: string;
}

/** The most that Intl takes on every runtime. */
const MAX_SHOWN_PLACES = 20;

const numberFormats = new Map<string, Intl.NumberFormat>();
const dateFormats = new Map<string, Intl.DateTimeFormat>();

function remembered<Format>(formats: Map<string, Format>, key: string, make: () => Format): Format {
  const format = formats.get(key) ?? make();
  formats.set(key, format);
  return format;
}

function numberFormat(locale: string, options: Intl.NumberFormatOptions): Intl.NumberFormat {
  return remembered(
    numberFormats,
    locale + JSON.stringify(options),
    () => new Intl.NumberFormat(locale, options),
  );
}

function dateFormat(locale: string, options: Intl.DateTimeFormatOptions): Intl.DateTimeFormat {
  return remembered(
    dateFormats,
    locale + JSON.stringify(options),
    () => new Intl.DateTimeFormat(locale, options),
  );
}

export function formatNumber(value: Decimal, { locale, places, currency }: NumberStyle): string {
  const options: Intl.NumberFormatOptions = { signDisplay: "negative" };
  if (currency !== undefined) Object.assign(options, { style: "currency", currency });
  if (places !== undefined) {
    options.minimumFractionDigits = Math.min(places, MAX_SHOWN_PLACES);
    options.maximumFractionDigits = options.minimumFractionDigits;
  } else if (currency === undefined) {
    options.maximumFractionDigits = MAX_SHOWN_PLACES;
  }
  // Intl reads text exactly, where a float would lose all but 15 digits.
  return numberFormat(locale, options).format(value.toString() as Intl.StringNumericLiteral);
}

/** A formula can give any text as a currency, and Intl throws on what is not three letters. */
const CURRENCY_CODE = /^[A-Z]{3}$/;

export function currencySign(locale: string, currency: string): string {
  if (!CURRENCY_CODE.test(currency)) return currency;
  const parts = numberFormat(locale, { style: "currency", currency }).formatToParts(0);
  return parts.find(({ type }) => type === "currency")?.value ?? currency;
}

/** Without a currency it has no sign. */
export function formatAmount(amount: Decimal, code: string | null, locale: string): string {
  const currency = code !== null && CURRENCY_CODE.test(code) ? code : undefined;
  return formatNumber(amount, { locale, places: placesToShow(amount, code), currency });
}

/** `12.5%` for 0.125. */
export function formatPercent(fraction: Decimal, { locale }: { readonly locale: string }): string {
  return numberFormat(locale, { style: "percent", maximumFractionDigits: 4, signDisplay: "negative" }).format(
    fraction.toString() as Intl.StringNumericLiteral,
  );
}

/** `37:30`, to the nearest minute. */
export function formatHours(ms: number): string {
  return hoursText(Math.sign(ms) * Math.round(Math.abs(ms) / MINUTE_MS) * MINUTE_MS);
}

export function formatDate(date: string, { locale }: { readonly locale: string }): string {
  return dateFormat(locale, { dateStyle: "medium", timeZone: "UTC" }).format(Date.parse(date));
}

export function formatInstant(
  instant: string,
  { locale, timeZone }: { readonly locale: string; readonly timeZone: string },
): string {
  return dateFormat(locale, { dateStyle: "medium", timeStyle: "short", timeZone }).format(
    Date.parse(instant),
  );
}

/** `BST`, or `GMT+9` where the locale has no short name for the zone. */
export function formatTimeZone(
  instant: string,
  { locale, timeZone }: { readonly locale: string; readonly timeZone: string },
): string {
  const parts = dateFormat(locale, { timeZone, timeZoneName: "short" }).formatToParts(Date.parse(instant));
  return parts.find(({ type }) => type === "timeZoneName")?.value ?? timeZone;
}

/** Leaves out units whose count is 0, but keeps the last if all are. Only the first carries the sign. */
function formatUnits(
  counts: readonly (readonly [string, number])[],
  negative: boolean,
  locale: string,
): string {
  const present = counts.filter(([, count]) => count !== 0);
  return (present.length > 0 ? present : counts.slice(-1))
    .map(([unit, count], index) =>
      numberFormat(locale, { style: "unit", unit, unitDisplay: "long" }).format(
        negative && index === 0 ? -count : count,
      ),
    )
    .join(" ");
}

/** `3 days 4 hours`. */
export function formatDuration(ms: number, { locale }: { readonly locale: string }): string {
  const { days, hours, minutes, seconds } = partsOfDuration(ms);
  return formatUnits(
    Object.entries({ day: days, hour: hours, minute: minutes, second: seconds }),
    ms < 0,
    locale,
  );
}

/** `1 year 6 months`. */
export function formatMonths(months: number, { locale }: { readonly locale: string }): string {
  const length = Math.abs(months);
  return formatUnits(
    Object.entries({ year: Math.floor(length / 12), month: length % 12 }),
    months < 0,
    locale,
  );
}

import { RecentCache } from "./cache.ts";
import { DAY_MS } from "./duration.ts";

// Some locales write dates in a calendar of their own: 2026 is 2569 in Thailand, and 1405 in Iran.

const REFERENCE_YEAR = 2025;

/** Further from the present than this, a year is not taken for one of the locale's own. */
const MOST_YEARS = 150;

const formats = new RecentCache<Intl.DateTimeFormat>(20);
const presentYears = new RecentCache<number>(20);
const years = new RecentCache<ReadonlyMap<string, string>>(400);

function ownDate(locale: string, time: number): { year?: string; month?: string; day?: string } {
  const format = formats.get(
    locale,
    () => new Intl.DateTimeFormat(locale, { numberingSystem: "latn", timeZone: "UTC" }),
  );
  return Object.fromEntries(format.formatToParts(time).map(({ type, value }) => [type, value]));
}

function presentYear(locale: string): number {
  return presentYears.get(locale, () => Number(ownDate(locale, Date.UTC(REFERENCE_YEAR, 6)).year));
}

/** Whether the locale's years cannot be mistaken for those of the common era. */
export function hasOwnEra(locale: string): boolean {
  const year = presentYear(locale);
  return year > 1000 && Math.abs(year - REFERENCE_YEAR) > 2 * MOST_YEARS;
}

/** The ISO date of a day in the locale's own calendar. Null if it has no such day; undefined if the year is not one of its own. */
export function gregorianDate(
  locale: string,
  year: number,
  month: number,
  day: number,
): string | null | undefined {
  if (!hasOwnEra(locale)) return undefined;
  const ahead = year - presentYear(locale);
  if (!(Math.abs(ahead) <= MOST_YEARS)) return undefined;
  // Intl converts one way only, so the days around that year are listed. A lunar year drifts by 11 days.
  const days = years.get(`${locale} ${year}`, () => {
    const found = new Map<string, string>();
    const reach = (370 + 11 * Math.abs(ahead)) * DAY_MS;
    const middle = Date.UTC(REFERENCE_YEAR + ahead, 6);
    for (let time = middle - reach; time < middle + reach; time += DAY_MS) {
      const own = ownDate(locale, time);
      if (Number(own.year) === year)
        found.set(`${Number(own.month)}-${Number(own.day)}`, new Date(time).toISOString().slice(0, 10));
    }
    return found;
  });
  return days.get(`${month}-${day}`) ?? null;
}

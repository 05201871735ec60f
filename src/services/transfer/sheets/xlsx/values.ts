import { format, getFormatInfo, isValidFormat } from "numfmt";
import { CURRENCIES } from "../../../../common/values/currencies.ts";
import { DAY_MS } from "../../../../common/values/duration.ts";
import { instantAt } from "../../../../common/values/time.ts";
import { formattedNumber, formattedTime } from "../formatted-cells.ts";
import type { Cell } from "../sheet.ts";

interface NumberPattern {
  readonly code: string;
  readonly isPercent: boolean;
  readonly currency: string | undefined;
}

/** What a number format makes of a number: a day, a day and time, a time of day, a count of hours, or a number. Null is General. */
export type NumberFormat = "day" | "moment" | "time" | "elapsed" | NumberPattern | null;

/** Day 0 for every date from March 1900 on, since Excel takes that year for a leap year. */
export const EPOCH_1900 = Date.UTC(1899, 11, 30);
export const EPOCH_1904 = Date.UTC(1904, 0, 1);
export const FIRST_TRUE_DAY = 61;

/** A number from this on that shows as a time is a date and time, of which the format hides the date. */
const FIRST_LIKELY_DATE = 10_000;

/** From ECMA-376, part 1, 18.8.30. The currency of 5 to 8 and 42 to 44 is the viewer's, so they have none here. */
const BUILT_IN_NUMBERS: readonly (readonly [string, readonly number[]])[] = [
  ["0", [1, 59]],
  ["0.00", [2, 60]],
  ["#,##0", [3, 5, 6, 37, 38, 41, 42, 61]],
  ["#,##0.00", [4, 7, 8, 39, 40, 43, 44, 62]],
  ["0%", [9, 67]],
  ["0.00%", [10, 68]],
  ["# ?/?", [12, 69]],
  ["# ??/??", [13, 70]],
  ["[h]:mm:ss", [46, 79]],
];

/** The formats that a file names by number alone. */
export function builtInFormat(id: number): NumberFormat {
  const [code] = BUILT_IN_NUMBERS.find(([, ids]) => ids.includes(id)) ?? [];
  if (code) return numberFormatOf(code);
  if ([18, 19, 20, 21, 32, 33, 45, 47, 75, 76, 78, 80].includes(id)) return "time";
  if ([14, 15, 16, 17, 71, 72, 73, 74, 81].includes(id)) return "day";
  return id === 22 || id === 77 || (id >= 27 && id <= 36) || (id >= 50 && id <= 58) ? "moment" : null;
}

/** `[$€-407]`: a currency's sign, and the language that it is from. */
const CURRENCY_TAG = /\[\$([^\]"-]+)[^\]]*\]/g;

/** Some programs leave a currency's code unquoted, as in `0.00 CHF`, where its letters could be read as those of a date. */
function withQuotedCodes(format: string): string {
  if (!/[#0]/.test(format)) return format;
  return format.replace(/"[^"]*"|\[[^\]]*\]|\\.|\b[A-Z]{3}\b/g, (word) =>
    CURRENCIES.includes(word) ? `"${word}"` : word,
  );
}

export function numberFormatOf(given: string): NumberFormat {
  const written = withQuotedCodes(given);
  const symbols = written.replace(/"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general|am\/pm/gi, "");
  if (/[dy]/i.test(symbols)) return /[hs]/i.test(symbols) ? "moment" : "day";
  if (/\[[hms]+\]/i.test(symbols)) return "elapsed";
  if (/[hs]/i.test(symbols)) return "time";
  if (/m/i.test(symbols)) return "day";
  const code = written.replace(CURRENCY_TAG, '"$1"');
  if (/^(general|@)$/i.test(code)) return null;
  const currency = [...written.matchAll(CURRENCY_TAG)][0]?.[1]?.normalize("NFKC").trim();
  if (isValidFormat(code)) return { code, isPercent: getFormatInfo(code).isPercent, currency };
  return { code: "", isPercent: symbols.includes("%"), currency };
}

export function numberCell(
  written: string,
  numberFormat: NumberFormat,
  epoch: number,
  isCalculated: boolean,
): Cell {
  const value = Number(written);
  if (!Number.isFinite(value)) return { kind: "error", text: written };
  if (numberFormat === "elapsed" || (numberFormat === "time" && value < FIRST_LIKELY_DATE))
    return formattedTime(value * DAY_MS, numberFormat === "elapsed");
  if (numberFormat === "day" || numberFormat === "moment" || numberFormat === "time") {
    // What Excel shows for a formula that takes its date from an empty cell.
    if (epoch === EPOCH_1900 && value >= 0 && value < 1) return "1900-01-00";
    const days = epoch === EPOCH_1900 && value < FIRST_TRUE_DAY - 1 && value >= 1 ? value + 1 : value;
    const instant = instantAt(epoch + Math.round(days * DAY_MS));
    if (instant) return { kind: "moment", text: instant.slice(0, -1), hidesTime: numberFormat === "day" };
  }
  const { code, isPercent = false, currency } = (typeof numberFormat === "object" && numberFormat) || {};
  const shown = code ? format(code, value, { nbsp: false }) : undefined;
  return formattedNumber({ value, shown, isPercent, currency, isCalculated });
}

/** XML cannot hold most control characters, so a workbook spells them `_x000D_`. */
export function unescaped(text: string): string {
  return text.replace(/_x([0-9a-f]{4})_/gi, (_, code: string) =>
    String.fromCharCode(Number.parseInt(code, 16)),
  );
}

export function escaped(text: string): string {
  return text.replace(
    /_(?=x[0-9a-f]{4})|[^\t\n\u0020-\ufffd]/gi,
    (character) => `_x${character.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}_`,
  );
}

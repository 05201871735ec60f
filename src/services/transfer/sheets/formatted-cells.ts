import { Decimal } from "../../../common/values/decimal.ts";
import { DAY_MS, SECOND_MS } from "../../../common/values/duration.ts";
import { hoursText } from "../../../common/values/hours.ts";
import { percentageOf } from "../../../common/values/percent.ts";
import { currencySignIn } from "./currency-signs.ts";
import type { Cell } from "./sheet.ts";

// What a number means by the way that a workbook shows it, in xlsx and ods alike.

/** A spreadsheet keeps this many digits. What a file has beyond them is the noise of binary arithmetic. */
export const KEPT_DIGITS = 15;

/** About as many as a cell without a format shows. */
const GENERAL_DIGITS = 11;

export interface Formatted {
  readonly value: number;
  /** Undefined if it has no format. */
  readonly shown: string | undefined;
  /** Whether it is shown multiplied by 100. */
  readonly isPercent: boolean;
  /** The sign or code, if the file names it apart from `shown`. */
  readonly currency: string | undefined;
  readonly isCalculated: boolean;
}

function digitsOf(text: string): string {
  return text.replace(/\D/g, "").replace(/^0+/, "");
}

/** Compares digits alone, so it need not know the marks of the file's language. */
function roundedAs(exact: Decimal, shown: string): Decimal | undefined {
  const places = /[.,](\d+)\D*$/.exec(shown)?.[1]?.length ?? 0;
  const fitting = [places, 0].find((each) => digitsOf(exact.toFixed(each)) === digitsOf(shown));
  return fitting === undefined || !/\d/.test(shown) ? undefined : exact.round(fitting);
}

/** A subtraction leaves noise within the kept digits, as in 4.54999999999996. */
function withoutNoise(exact: Decimal, value: number): Decimal | undefined {
  const short = Decimal.parse(value.toPrecision(GENERAL_DIGITS));
  const isNoise = /\.\d{8}/.test(String(exact)) && !/\.\d{7}/.test(String(short));
  return isNoise ? (short ?? undefined) : undefined;
}

export function formattedNumber({ value, shown: given, isPercent, currency, isCalculated }: Formatted): Cell {
  const number = Decimal.parse(value.toPrecision(KEPT_DIGITS));
  if (!number) return { kind: "error", text: String(value) };
  const exact = isPercent ? percentageOf(number) : number;
  const text = String(exact);
  // An exponent, the #### of a narrow column, and a format that hides the number all show less than the cell holds.
  const shown = given === undefined || /\dE[+-]?\d|^#*$/i.test(given.trim()) ? undefined : given.trim();
  const rounded = String(
    (shown === undefined ? withoutNoise(exact, value) : roundedAs(exact, shown)) ?? text,
  );
  const unit = isPercent || shown?.includes("%") ? "%" : (currency ?? (shown && currencySignIn(shown)));
  return {
    kind: "number",
    text,
    shown: shown ?? (isPercent ? `${text}%` : undefined),
    unit,
    rounded: rounded === text ? undefined : rounded,
    isCalculated,
  };
}

/** To the second. `isElapsed` is for a format such as `[h]:mm`, which counts hours and is no time of day. */
export function formattedTime(milliseconds: number, isElapsed: boolean): Cell {
  const length = Math.round(milliseconds / SECOND_MS) * SECOND_MS;
  const text = hoursText(length);
  return isElapsed || length < 0 || length >= DAY_MS ? { kind: "hours", text } : text.replace(/^\d:/, "0$&");
}

/** The address in `HYPERLINK("…", "Open")`, if it is written out there. */
export function linkInFormula(formula: string): string | undefined {
  return /^(?:of:)?=?HYPERLINK\(\s*"([^"]+)"\s*[,;)]/i.exec(formula)?.[1];
}

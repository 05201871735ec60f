import type { CellSettings } from "../../../common/field-types/definition.ts";
import { valueTypeOf } from "../../../common/field-types/index.ts";
import { cellsOfType } from "../../../common/field-types/values.ts";
import type { Message } from "../../../common/i18n/server.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { gregorianDate } from "../../../common/values/calendars.ts";
import { firstOfDate, hasShortYear } from "../../../common/values/cells/dates.ts";
import { decimalMarkOf } from "../../../common/values/cells/numbers.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { fractionOf, withoutPercentSign } from "../../../common/values/percent.ts";
import { quote } from "../../../runtime/engine/index.ts";

// `1,234` and `03/04/2026` each have two readings. A column is read one way throughout.

/** 0 for a decimal point, or the day first; 1 for a decimal comma, or the month first. */
export type Side = 0 | 1;

/** Evidence for one reading, for a column whose own cells fit both. */
export interface Hints {
  /** What the importer said of this file. */
  readonly statedLocale: string | undefined;
  readonly specifiedLocale: string | undefined;
  readonly separator: string | undefined;
}

export interface Decision {
  readonly side: Side;
  readonly notes: readonly Message[];
  /** Why the column cannot be read, at the row that shows it. */
  readonly doubt?: { readonly row: number; readonly detail: Message };
}

type Readings = readonly [string | null, string | null];

/** The years from 1957 to 2056, as Thailand counts them. */
const BUDDHIST_YEAR = /^25\d\d-/;

function asFraction(percentage: string | null): string | null {
  const number = Decimal.parse(percentage ?? "");
  return number && String(fractionOf(number));
}

/** Gathers how one column of numbers or dates is written. */
export class Convention {
  readonly subject: "numbers" | "dates";
  readonly readings: (text: string) => Readings;
  readonly #type: FieldType;
  readonly #locale: string;
  readonly #votes: [number, number] = [0, 0];
  #open: { row: number; text: string; readings: Readings } | null = null;
  /** Whether some ambiguous cell, read with a decimal comma, has a fraction. */
  #hasFraction = false;
  #shortYear: string | null = null;
  #buddhistYear: { row: number; text: string } | null = null;

  /** For a type of which `hasConvention` is true. */
  constructor(type: FieldType, settings: CellSettings) {
    const { notation } = valueTypeOf(type).cells;
    if (!notation) throw new Error(`A ${type.kind} is written in one way only`);
    this.#type = type;
    this.subject = notation.subject;
    this.#locale = settings.locale;
    this.readings = (text) => {
      const percentage = type.kind === "decimal" ? withoutPercentSign(text) : null;
      const readings = notation.readings(percentage ?? text, settings);
      return percentage === null ? readings : [asFraction(readings[0]), asFraction(readings[1])];
    };
  }

  /** For a workbook's date. Whoever types a Buddhist year into a spreadsheet gets that year of the common era. */
  gregorian(moment: string): string {
    const [year = 0, month = 0, day = 0] = moment.split(/[-T]/).map(Number);
    const date = gregorianDate(this.#locale, year, month, day);
    return date ? date + moment.slice(date.length) : moment;
  }

  see(text: string, row: number): void {
    const readings = this.readings(text);
    const [first, second] = readings;
    if (this.subject === "dates" && (first ?? second) && hasShortYear(text)) this.#shortYear ??= text;
    if (this.subject === "dates" && BUDDHIST_YEAR.test(first ?? second ?? "") && !/^\d{4}-/.test(text))
      this.#buddhistYear ??= { row, text };
    if (first === second) return;
    if (first === null || second === null) this.#votes[first === null ? 1 : 0]++;
    else {
      this.#open ??= { row, text, readings };
      this.#hasFraction ||= second.includes(".");
    }
  }

  /** The majority among the cells that have only one reading; null if there are none. */
  get shown(): Side | null {
    const [first, second] = this.#votes;
    if (first + second === 0) return null;
    return second > first ? 1 : 0;
  }

  decide(header: string, columns: readonly Convention[], hints: Hints): Decision {
    const shortYear = this.#shortYear;
    const notes: Message[] = shortYear ? [(t) => t.column.shortYears(header, quote(shortYear))] : [];
    const far = hints.statedLocale ? null : this.#buddhistYear;
    if (far)
      return { side: 0, notes, doubt: { row: far.row, detail: (t) => t.column.otherEra(quote(far.text)) } };
    const open = this.#open;
    if (this.shown !== null || !open) return { side: this.shown ?? 0, notes };
    const text = quote(open.text);
    const [first, second] = open.readings.map((each) => each?.split("T")[0] ?? "") as [string, string];
    const settled = this.#settle(open.text, columns, hints);
    if (!settled) {
      const detail: Message = (t) => t.column.ambiguous(text, first, second);
      return { side: 0, notes, doubt: { row: open.row, detail } };
    }
    const { side, locale } = settled;
    const read = side === 0 ? first : second;
    const note: Message = (t) =>
      locale ? t.column.byLocale(header, text, read, locale) : t.column.byFile(header, text, read);
    return { side, notes: [...notes, note] };
  }

  #sideIn(locale: string | undefined): { side: Side; locale: string } | null {
    if (!locale) return null;
    if (this.subject === "numbers") return { side: decimalMarkOf(locale) === "." ? 0 : 1, locale };
    const first = firstOfDate(locale);
    return first && { side: first === "day" ? 0 : 1, locale };
  }

  #settle(
    text: string,
    columns: readonly Convention[],
    hints: Hints,
  ): { side: Side; locale?: string } | null {
    const stated = this.#sideIn(hints.statedLocale);
    if (stated) return stated;
    const shown = new Set(
      columns.flatMap((each) => (each.subject === this.subject ? (each.shown ?? []) : [])),
    );
    if (shown.size === 1) return { side: shown.has(0) ? 0 : 1 };
    // Those who put the month first do not write dates with points.
    if (this.subject === "dates")
      return /^\d+\./.test(text) ? { side: 0 } : this.#sideIn(hints.specifiedLocale);
    const specified = this.#sideIn(hints.specifiedLocale);
    if (specified) return specified;
    // A file that separates cells with commas is unlikely to use a decimal comma.
    const isPlain = hints.separator === "," && !text.includes(",");
    return isPlain || (this.#type.kind === "integer" && this.#hasFraction) ? { side: 0 } : null;
  }
}

export function hasConvention(type: FieldType): boolean {
  return Boolean(cellsOfType(type)?.notation);
}

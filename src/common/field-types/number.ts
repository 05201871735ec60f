import type { FieldType } from "../protocol/field-type.ts";
import { memoized } from "../values/cache.ts";
import { currencySigns, decimalMarkOf, numberReadings } from "../values/cells/numbers.ts";
import { placesOfCurrency } from "../values/currencies.ts";
import { asDecimal, Decimal, magnitude, powerOfTen } from "../values/decimal.ts";
import type { Value } from "../values/value.ts";
import type { CellReading, CellSettings, Reading, ValueType } from "./definition.ts";
import { EMPTY } from "./definition.ts";
import { keyword, SINGLE_VALUE } from "./shared.ts";

export type NumberType = Extract<FieldType, { readonly places: number }>;

export const MAX_PLACES = 12;

/** What fits in SQLite's 64-bit integers. */
const MAX_DIGITS = 18;

/** An integer is a JSON number, which is exact up to here. */
const MAX_INTEGER_DIGITS = 15;

/** As a number prints. `007` is not one: it would lose its zeros. */
const PLAIN_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?$/;

const signsOf = memoized(({ locale, currency }: CellSettings) => currencySigns(locale, currency));

/** The members that hold a value to this many digits. */
function upTo(digits: number): Pick<ValueType<NumberType>, "read" | "fit" | "domain" | "cells"> {
  const limit = powerOfTen(digits);

  /** Half away from zero. */
  function round({ places }: NumberType, number: Value): Reading {
    const units = (number as Decimal).unitsAt(places);
    return magnitude(units) < limit
      ? { value: new Decimal(units, places) }
      : { problem: (t) => t.field.digits(digits) };
  }

  function read(type: NumberType, input: unknown): Reading {
    if (input === null || input === "") return EMPTY;
    const number = asDecimal(input);
    if (!number) return { problem: (t) => t.field.number(Decimal.of(12).toFixed(type.places)) };
    if (number.fitsPlaces(type.places)) return round(type, number);
    if (type.places === 0) return { problem: (t) => t.field.whole };
    return { problem: (t) => t.field.places(type.places) };
  }

  return {
    read,
    fit: round,
    domain: { kind: "digits", digits },
    cells: {
      fromSpecification: (type, text, { locale }) => readInLocale(type, text, locale, []),
      notation: {
        subject: "numbers",
        readings: (text, settings) => numberReadings(text, signsOf(settings)),
      },
      fromFile: (type, { text }) => read(type, text),
      keepsSpaces: false,
      headerUnit: () => null,
      toFile: ({ places }, text) => ({ kind: "number", text, places }),
    },
  };
}

export function readInLocale(
  { places }: NumberType,
  text: string,
  locale: string,
  signs: readonly string[],
): CellReading {
  const mark = decimalMarkOf(locale);
  const [byPoint, byComma] = numberReadings(text, signs);
  if (mark === "," && byPoint && byComma && byPoint !== byComma && text.includes(".") && places >= 3) {
    return {
      problem: `could mean two numbers, so it must be written ${byComma} or ${text.replace(".", ",")}`,
    };
  }
  // Where the locale has a decimal comma, a lone point is still one wherever it cannot mark thousands.
  const number = mark === "." ? byPoint : (byComma ?? (text.includes(",") ? null : byPoint));
  return number === null
    ? { problem: `must be a number such as 1234${places > 0 ? `${mark}5` : ""}` }
    : { input: number };
}

export const DECIMAL: ValueType<NumberType> = {
  ...upTo(MAX_DIGITS),
  syntax: {
    parse(cell) {
      const places = /^decimal ?\( ?(\d+) ?\)$/i.exec(cell.text)?.[1];
      if (!places) return null;
      if (Number(places) <= MAX_PLACES) return { kind: "decimal", places: Number(places) };
      return cell.refuse(`A decimal has ${MAX_PLACES} places at most.`, "Give it fewer places.");
    },
    print: ({ places }) => `decimal(${places})`,
    hints: {
      usage: "decimal(2)",
      example: "decimal(2)",
      completion: "decimal(2)",
      aliases: /^(?:number|float|double|numeric|decimal)\b/,
    },
  },
  ruleType: ({ places }) => ({ kind: "number", scale: places }),
  takes: SINGLE_VALUE,
  readOnlyBecause: null,
  holds: "values",
  isList: false,
  storage: "column",
  sortBy: "value",
  search: "number",
  measures: ["sum", "mean", "min", "max"],
  isDate: false,
  lanes: null,
  empty: null,
  normalization: "round",
  defaultRule: () => null,
  extraBytes: () => 0,
  api: {
    to: ({ places }, value) => (value as Decimal).toFixed(places),
    from: (_, json) => Decimal.parse(String(json)),
    json: "fixed-point",
    schema: ({ places }) => ({
      type: "string",
      pattern: places === 0 ? "^-?\\d+$" : `^-?\\d+\\.\\d{${places}}$`,
    }),
    inputSchema: { type: ["string", "number"] },
    describe: ({ places }) => `A number with ${places} decimal places`,
  },
  migration: {
    keepsStored: ({ places }, { ruleType }) => ruleType.kind === "number" && ruleType.scale === places,
    convert(_, value) {
      if (typeof value === "boolean") return Number(value);
      return PLAIN_NUMBER.test(String(value)) ? String(value) : undefined;
    },
  },
  sample: (_, { amount }) => String(amount),
};

const WHOLE = upTo(MAX_INTEGER_DIGITS);

export const INTEGER: ValueType<NumberType> = {
  ...DECIMAL,
  ...WHOLE,
  syntax: keyword({ kind: "integer", places: 0 }, /^(?:int|bigint|whole number)$/),
  api: {
    ...DECIMAL.api,
    to: (_, value) => Number((value as Decimal).toFixed(0)),
    json: "number",
    schema: () => ({ type: "integer" }),
    inputSchema: null,
    describe: () => null,
  },
  cells: {
    ...WHOLE.cells,
    fromSpecification(type, text, { locale }) {
      const reading = readInLocale(type, text, locale, []);
      // Past 15 digits a JSON number would be rounded; as text, it is refused for its length.
      return "input" in reading && /^.\d{0,15}$/.test(String(reading.input))
        ? { input: Number(reading.input) }
        : reading;
    },
  },
  migration: { ...DECIMAL.migration, keepsStored: (_, former) => former.type.kind === "integer" },
  sample: (_, { amount }) => Math.ceil(amount / 20),
};

export const MONEY: ValueType<NumberType> = {
  ...DECIMAL,
  syntax: {
    parse(cell) {
      if (!cell.is("money")) return null;
      return { kind: "money", places: placesOfCurrency(cell.currency) };
    },
    print: () => "money",
    hints: { usage: "money", example: "money", completion: "money", aliases: /^(?:amount|price)$/ },
  },
  ruleType: ({ places }) => ({ kind: "number", scale: places, money: true }),
  api: { ...DECIMAL.api, describe: (_, currency) => `An amount in ${currency}` },
  cells: {
    ...DECIMAL.cells,
    fromSpecification: (type, text, { locale, currency }) =>
      readInLocale(type, text, locale, currencySigns(locale, currency)),
    headerUnit: (currency) => currency,
  },
};

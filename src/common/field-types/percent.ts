import { numberReadings } from "../values/cells/numbers.ts";
import { asDecimal, Decimal } from "../values/decimal.ts";
import { fractionOf, PERCENT_PLACES, percentageOf, withoutPercentSign } from "../values/percent.ts";
import type { Reading, ValueType } from "./definition.ts";
import { DECIMAL, type NumberType, readInLocale } from "./number.ts";
import { shadowable } from "./shared.ts";

/** `text` is a plain number and its sign. Without the sign, 12.5 could be an eighth or twelve and a half. */
function readPercentage(type: NumberType, text: string): Reading {
  const percentage = Decimal.parse(withoutPercentSign(text) ?? "");
  if (!percentage) return { problem: (t) => t.field.percentSign };
  if (percentage.fitsPlaces(type.places - 2)) return DECIMAL.read(type, fractionOf(percentage));
  return { problem: (t) => t.field.places(type.places - 2) };
}

export const PERCENT: ValueType<NumberType> = {
  ...DECIMAL,
  search: "percent",
  syntax: shadowable({ kind: "percent", places: PERCENT_PLACES }, /^(?:percent|per cent|pct|%)/),
  ruleType: ({ places }) => ({ kind: "number", scale: places, percent: true }),
  read(type, input) {
    const isNumber = input === null || input === "" || asDecimal(input) !== null;
    return isNumber ? DECIMAL.read(type, input) : { problem: (t) => t.field.number("0.125 (= 12.5%)") };
  },
  defaultRule(_, text) {
    const percentage = Decimal.parse(withoutPercentSign(text) ?? "");
    return percentage && fractionOf(percentage).toString();
  },
  api: { ...DECIMAL.api, describe: () => "A percentage as a fraction: 0.125 is 12.5%" },
  cells: {
    fromSpecification(type, text, { locale }) {
      const bare = withoutPercentSign(text);
      if (bare === null) return { problem: "must be a percentage with its sign, such as 15%" };
      const reading = readInLocale(type, bare, locale, []);
      if ("problem" in reading) return reading;
      return { input: fractionOf(Decimal.parse(String(reading.input)) as Decimal).toString() };
    },
    notation: {
      subject: "numbers",
      readings(text) {
        const bare = withoutPercentSign(text);
        const [byPoint, byComma] = numberReadings(bare ?? text, []);
        const sign = bare === null ? "" : "%";
        return [byPoint && byPoint + sign, byComma && byComma + sign];
      },
    },
    fromFile: (type, { text }) => readPercentage(type, text),
    keepsSpaces: false,
    headerUnit: () => null,
    toFile(_, number) {
      const percentage = percentageOf(Decimal.parse(number) as Decimal).toString();
      // Where points mark thousands, 1.125% would be read back as 1125%.
      return { kind: "percent", text: `${percentage.replace(/\.\d{3}$/, "$&0")}%`, number };
    },
  },
  migration: {
    ...DECIMAL.migration,
    convert(type, value, context) {
      const percentage = Decimal.parse(withoutPercentSign(String(value)) ?? "");
      return percentage ? fractionOf(percentage).toString() : DECIMAL.migration.convert(type, value, context);
    },
  },
  sample: (_, { index, variation }) =>
    new Decimal(BigInt(25 * (1 + ((index + variation) % 8))), 3).toString(),
};

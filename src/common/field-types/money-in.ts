import type { FieldTypeOf } from "../protocol/field-type.ts";
import { numberReadings } from "../values/cells/numbers.ts";
import { amountText, MOST_PLACES } from "../values/currencies.ts";
import { asDecimal, type Decimal } from "../values/decimal.ts";
import type { Reading, ValueType } from "./definition.ts";
import { DECIMAL } from "./number.ts";

// An amount is stored with the most places that any currency has. The compiler adds what holds it to its own
// currency's: see language/compiler/currencies.

type AmountType = FieldTypeOf<"money in">;

export const MONEY_IN_PREFIX = /^money +in(?: +|$)/i;

function read(type: AmountType, input: unknown): Reading {
  const isTooFine = asDecimal(input)?.fitsPlaces(type.places) === false;
  return isTooFine ? { problem: (t) => t.field.currencyPlaces } : DECIMAL.read(type, input);
}

export const MONEY_IN: ValueType<AmountType> = {
  ...DECIMAL,
  syntax: {
    parse(cell) {
      const path = cell.pathAfter(MONEY_IN_PREFIX);
      return path && { kind: "money in", places: MOST_PLACES, path };
    },
    print: ({ path }) => `money in ${path.join(".")}`,
    hints: { usage: "money in …", example: "money in currency", completion: "money in ", aliases: null },
  },
  read,
  api: {
    ...DECIMAL.api,
    to: ({ currency = null }, value) => amountText(value as Decimal, currency),
    schema: ({ places }) => ({ type: "string", pattern: `^-?\\d+(\\.\\d{1,${places}})?$` }),
    describe: ({ path }) =>
      `An amount in the currency that ${path.join(".")} gives, with that currency's places`,
  },
  cells: {
    ...DECIMAL.cells,
    // An import takes a sign off first, and checks it against the record's currency. Any other is refused, never passed over.
    notation: {
      subject: "numbers",
      readings(text) {
        const readings = numberReadings(text, []);
        return readings.some((each) => each !== null) ? readings : [text, text];
      },
    },
    fromFile: (type, { text }) =>
      asDecimal(text) ? read(type, text) : { problem: (t) => t.field.bareAmount },
    toFile: ({ currency }, text) => ({
      kind: "number",
      text,
      places: text.split(".")[1]?.length ?? 0,
      currency,
    }),
  },
};

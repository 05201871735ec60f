import { Decimal } from "../../common/values/decimal.ts";
import { formatPercent } from "../../common/values/format.ts";
import { fractionOf, percentageOf, withoutPercentSign } from "../../common/values/percent.ts";
import type { Formats } from "../values/formats.ts";
import type { FieldUi } from "./definition.ts";
import { comparisons, DECIMAL, NUMBER_OPERAND, type NumberType, numberInput } from "./number.ts";

// People type the percentage, with or without its sign.

function bare(text: string): string {
  return withoutPercentSign(text) ?? text;
}

function print(value: string, { numberText }: Formats): string {
  const fraction = Decimal.parse(value);
  return fraction ? `${numberText.print(percentageOf(fraction).toString())}%` : value;
}

const OPERATORS = comparisons({
  ...NUMBER_OPERAND,
  name: "percent",
  parse(text, { numberText }) {
    const percentage = numberText.parse(bare(text));
    return percentage && fractionOf(percentage).toString();
  },
  print,
});

export const PERCENT: FieldUi<NumberType> = {
  ...DECIMAL,
  format(_, value, formats) {
    const fraction = Decimal.parse(String(value));
    return fraction ? formatPercent(fraction, formats) : String(value);
  },
  input({ places }, formats) {
    const toApi = (digits: string): string => fractionOf(Decimal.parse(digits) as Decimal).toFixed(places);
    const control = numberInput(places - 2, formats, toApi);
    return {
      ...control,
      placeholder: "%",
      parse: (text) => control.parse(bare(text)),
      print: (value) => print(value, formats),
    };
  },
  operators: () => OPERATORS,
};

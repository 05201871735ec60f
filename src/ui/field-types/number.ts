import type { FieldType, FieldTypeOf } from "../../common/protocol/field-type.ts";
import type { Json } from "../../common/protocol/json.ts";
import { amountText } from "../../common/values/currencies.ts";
import { Decimal } from "../../common/values/decimal.ts";
import { currencySign, formatAmount, formatNumber } from "../../common/values/format.ts";
import { t } from "../i18n/index.ts";
import type { Formats } from "../values/formats.ts";
import type { FieldUi, ParsedControl } from "./definition.ts";
import { atLeast, NARROW_TRACK } from "./definition.ts";
import type { Operator, TypedOperand } from "./operators.ts";
import { EMPTINESS, operators } from "./operators.ts";

export type NumberType = Extract<FieldType, { readonly places: number }>;

export const NUMBER_OPERAND: TypedOperand = {
  control: "typed",
  name: "number",
  attributes: { type: "text", inputMode: "decimal" },
  numeral: String.raw`-?\d+(?:\.\d+)?`,
  parse: (text, { numberText }) => numberText.parse(text)?.toString() ?? null,
  print: (value, { numberText }) => numberText.print(value),
  parseError: () => t.filter.notNumber,
};

export function comparisons(operand: TypedOperand, value = "¤"): Operator[] {
  const signs = { is: "=", isNot: "!=", above: ">", atLeast: ">=", below: "<", atMost: "<=" };
  const templates = Object.entries(signs).map(([name, sign]) => [name, `§ ${sign} ${value}`]);
  return [...operators(operand, Object.fromEntries(templates)), ...EMPTINESS];
}

const OPERATORS = comparisons(NUMBER_OPERAND);

export function numberInput(
  places: number,
  { numberText }: Formats,
  toApi: (digits: string) => Json = (digits) => digits,
): ParsedControl {
  return {
    kind: "parsed",
    inputMode: places > 0 ? "decimal" : "numeric",
    prefix: null,
    parse(text) {
      const number = numberText.parse(text);
      if (!number) return { parseError: t.form.notNumber(numberText.print(places > 0 ? "1234.5" : "1234")) };
      if (!number.fitsPlaces(places)) return { parseError: t.form.tooPrecise(places) };
      return { value: toApi(number.toFixed(places)) };
    },
    print: numberText.print,
  };
}

export const DECIMAL: FieldUi<NumberType> = {
  isList: false,
  holdsFiles: false,
  time: null,
  format({ places }, value, { locale }) {
    const number = Decimal.parse(String(value));
    if (!number) return String(value);
    // The mean of whole numbers has places that its field has not.
    return formatNumber(number, { locale, places: places === 0 && !number.fitsPlaces(0) ? 2 : places });
  },
  display: () => ({ kind: "number" }),
  input: ({ places }, formats) => numberInput(places, formats),
  layout: {
    formTrack: NARROW_TRACK,
    needsLabel: true,
    repeatsHeading: false,
    isAmount: false,
    printedAs: "fact",
  },
  column: { width: atLeast(6), offered: "default", sortable: true, numeric: true },
  operators: () => OPERATORS,
  equalsRule: (path, key) => `${path} = ${key}`,
};

export const INTEGER: FieldUi<NumberType> = {
  ...DECIMAL,
  // What a JSON number would round goes as text, for the server to refuse.
  input: (_, formats) =>
    numberInput(0, formats, (digits) => (Number.isSafeInteger(Number(digits)) ? Number(digits) : digits)),
};

export const MONEY: FieldUi<NumberType> = {
  ...DECIMAL,
  format({ places }, value, { locale, currency }) {
    const number = Decimal.parse(String(value));
    return number ? formatNumber(number, { locale, places, currency }) : String(value);
  },
  input: ({ places }, formats) => ({ ...numberInput(places, formats), prefix: formats.currencySign }),
  layout: { ...DECIMAL.layout, needsLabel: false, isAmount: true },
  column: { ...DECIMAL.column, width: atLeast(8.5) },
};

export const MONEY_IN: FieldUi<FieldTypeOf<"money in">> = {
  ...MONEY,
  format({ currency = null }, value, { locale }) {
    const number = Decimal.parse(String(value));
    return number ? formatAmount(number, currency, locale) : String(value);
  },
  // The currency may yet change in the same form, so it is the server that holds the amount to its places.
  input: ({ places, currency = null }, formats) => ({
    ...numberInput(places, formats, (digits) => amountText(Decimal.parse(digits) as Decimal, currency)),
    prefix: currency && currencySign(formats.locale, currency),
  }),
};

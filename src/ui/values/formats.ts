import type { FieldType } from "../../common/protocol/field-type.ts";
import { Decimal } from "../../common/values/decimal.ts";
import { currencySign, formatInstant, formatNumber } from "../../common/values/format.ts";
import { listOf } from "../data/values.ts";
import { uiOf } from "../field-types/index.ts";
import { dateText } from "./date-text.ts";
import { type NumberText, numberText } from "./number-text.ts";

/** Values as text, in the specification's locale and the viewer's time zone. */
export interface Formats {
  readonly locale: string;
  readonly dateText: ReturnType<typeof dateText>;
  readonly currency: string;
  readonly numberText: NumberText;
  readonly currencySign: string;
  /** Empty for an empty value. */
  value(type: FieldType, value: unknown): string;
  count(count: number): string;
  instant(instant: string): string;
  bytes(size: number): string;
  /** A calendar day in some other style, such as its month alone. */
  day(date: string, options: Intl.DateTimeFormatOptions): string;
}

export function createFormats(locale: string, currency: string): Formats {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();

  function instant(text: string): string {
    return formatInstant(text, { locale, timeZone });
  }

  function count(number: number): string {
    return formatNumber(Decimal.of(number), { locale });
  }

  const formats: Formats = {
    locale,
    currency,
    numberText: numberText(locale),
    dateText: dateText(locale),
    currencySign: currencySign(locale, currency),
    instant,
    count,
    value: (type, value) =>
      (type.kind === "parts" ? [value] : listOf(value))
        .map((item) => uiOf(type).format(type, item, formats))
        .join(", "),
    bytes: (size) => {
      const [unit, scale] = size < 2 ** 20 ? ["kilobyte", 2 ** 10] : ["megabyte", 2 ** 20];
      return (size / scale).toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: 1 });
    },
    day: (date, options) =>
      new Date(`${date}T00:00Z`).toLocaleDateString(locale, { ...options, timeZone: "UTC" }),
  };
  return formats;
}

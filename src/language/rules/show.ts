import type { Decimal } from "../../common/values/decimal.ts";
import {
  formatAmount,
  formatDate,
  formatDuration,
  formatHours,
  formatInstant,
  formatMonths,
  formatNumber,
  formatPercent,
  formatTimeZone,
} from "../../common/values/format.ts";
import type { ContextValue, JsonValue, RecordValue, Value } from "../../common/values/value.ts";
import { writtenAmount } from "./amounts.ts";
import type { Type } from "./types.ts";

export interface ShowSettings {
  readonly locale: string;
  readonly timeZone: string;
  readonly currency: string;
  /** Whether a time names its zone, for text that is read outside the app. */
  readonly namesZone?: boolean;
}

/** A value as people read it in a message. Escaping it for where it lands is the caller's job. */
export function showValue(
  value: Value,
  type: Type,
  settings: ShowSettings,
  titleOf: (record: RecordValue) => string | null,
): string {
  if (value === null) return "";
  switch (type.kind) {
    case "number":
      if (type.percent) return formatPercent(value as Decimal, settings);
      return type.money ? formatNumber(value as Decimal, settings) : showNumber(value as Decimal, settings);
    case "date":
      return formatDate(value as string, settings);
    case "date-time": {
      const shown = formatInstant(value as string, settings);
      return settings.namesZone ? `${shown} ${formatTimeZone(value as string, settings)}` : shown;
    }
    case "duration":
      return type.inHours ? formatHours(value as number) : formatDuration(value as number, settings);
    case "months":
      return formatMonths(value as number, settings);
    case "record":
      return titleOf(value as RecordValue) ?? "";
    case "list":
      return (value as readonly Value[])
        .map((item) => showValue(item, type.item, settings, titleOf))
        .filter((shown) => shown !== "")
        .join(", ");
    case "context": {
      const amount = writtenAmount(value as ContextValue, type, (each, code) =>
        formatAmount(each, code, settings.locale),
      );
      if (amount) return [amount.text].flat().filter(Boolean).join(", ");
      return [...type.entries]
        .map(([key, entry]) => {
          const item = (value as ContextValue).get(key) ?? null;
          return `${key}: ${showValue(item, entry, settings, titleOf)}`;
        })
        .join(", ");
    }
    case "json": {
      const { json } = value as JsonValue;
      return typeof json === "string" ? json : JSON.stringify(json);
    }
    case "null":
    case "boolean":
    case "file":
    case "text":
      return String(value);
  }
}

/** Whole numbers below 10,000 get no separator, so that a year reads as one. */
function showNumber(number: Decimal, { locale }: ShowSettings): string {
  const plain = number.toString();
  return /^\d{1,4}$/.test(plain) ? plain : formatNumber(number, { locale });
}

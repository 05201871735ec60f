import type { FieldType } from "../../common/protocol/field-type.ts";
import { read, type Values } from "../data/values.ts";

/** The currency of a record's amount, by the name of its field or the path of its column. */
export function currencyIn(values: Values | null | undefined, name: string): string | null {
  return (read(values?._currencies as Values | undefined, name) as string | undefined) ?? null;
}

export function inCurrency(type: FieldType, currency: string | null | undefined): FieldType {
  return type.kind === "money in" ? { ...type, currency } : type;
}

/** The type by which to show one value of a record. For a `money in` it has that value's currency. */
export function typeIn(type: FieldType, values: Values | null | undefined, name: string): FieldType {
  return inCurrency(type, currencyIn(values, name));
}

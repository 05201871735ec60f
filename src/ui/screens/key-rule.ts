import type { FieldType } from "../../common/protocol/field-type.ts";
import { isPlainObject, type Json } from "../../common/protocol/json.ts";
import type { AmountKey } from "../../common/protocol/records.ts";
import { uiOf } from "../field-types/index.ts";

/** The rule that picks the records which a total grouped under this key. */
export function keyRule(path: string, type: FieldType, key: Json): string {
  const { equalsRule } = uiOf(type);
  if (!equalsRule) throw new Error(`Records cannot be grouped by ${path}`);
  return key === null ? `${path} = null` : equalsRule(path, key);
}

/** Null for any key but that of an amount with a currency of its own. */
export function amountKeyOf(key: Json | undefined): AmountKey | null {
  return isPlainObject(key) && "amount" in key ? (key as AmountKey) : null;
}

/** The rule that picks the records whose amount at this path is in the currency. */
export function currencyRule(path: string, type: FieldType, currency: string | null): string {
  if (type.kind !== "money in") return "";
  return keyRule([...path.split(".").slice(0, -1), ...type.path].join("."), { kind: "currency" }, currency);
}

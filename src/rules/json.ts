import type { Json, JsonObject } from "../protocol/json.ts";
import { Decimal } from "../values/decimal.ts";
import { parseDuration, parseMonths } from "../values/duration.ts";
import { isStorableText } from "../values/text.ts";
import { parseDate, parseInstant } from "../values/time.ts";
import type { JsonValue, Value } from "../values/value.ts";
import { inRange } from "./limits.ts";
import type { Type } from "./types.ts";

function isArray(json: Json): json is readonly Json[] {
  return Array.isArray(json);
}

function wrap(json: Json | undefined): JsonValue | null {
  return json === null || json === undefined ? null : { json };
}

/** Counts from 1, or from -1 at the end. */
export function itemAt<Item>(items: readonly Item[], position: number): Item | null {
  return items[position < 0 ? items.length + position : position - 1] ?? null;
}

export function jsonMember(json: Json, key: string | number): JsonValue | null {
  if (typeof json !== "object" || json === null) return null;
  if (isArray(json)) return typeof key === "number" ? wrap(itemAt(json, key)) : null;
  const object: JsonObject = json;
  return typeof key === "string" && Object.hasOwn(object, key) ? wrap(object[key]) : null;
}

/** Null, or an empty list, if it does not fit. Numbers and text stand for each other. */
export function jsonAs(json: Json, type: Type, timeZone: string): Value {
  if (type.kind === "list") return isArray(json) ? json.map((item) => jsonAs(item, type.item, timeZone)) : [];
  if (type.kind === "json") return wrap(json);
  if (type.kind === "boolean") return typeof json === "boolean" ? json : null;
  if (typeof json !== "string" && typeof json !== "number") return null;
  const text = String(json);
  switch (type.kind) {
    case "number":
      return inRange(Decimal.parse(text)?.round(type.scale) ?? null);
    case "text":
      return isStorableText(text) ? text : null;
    case "date":
      return parseDate(text);
    case "date-time":
      return parseInstant(text, timeZone);
    case "duration":
      return parseDuration(text);
    case "months":
      return parseMonths(text);
    default:
      return null;
  }
}

import type { Json } from "../../common/protocol/json.ts";
import { Decimal } from "../../common/values/decimal.ts";
import { parseDuration, parseMonths } from "../../common/values/duration.ts";
import { composed, isStorableText } from "../../common/values/text.ts";
import { parseDate, parseInstant } from "../../common/values/time.ts";
import type { JsonValue, Value } from "../../common/values/value.ts";
import { inRange } from "./limits.ts";
import type { Type } from "./types.ts";

function isArray(json: Json): json is readonly Json[] {
  return Array.isArray(json);
}

export function jsonValue(json: Json): JsonValue | null {
  return json === null ? null : { json };
}

/** Counts from 1, or from -1 at the end. */
export function itemAt<Item>(items: readonly Item[], position: number): Item | null {
  return items[position < 0 ? items.length + position : position - 1] ?? null;
}

function memberOf(json: Json, key: string): Json {
  if (typeof json !== "object" || json === null || isArray(json)) return null;
  return Object.hasOwn(json, key) ? (json[key] ?? null) : null;
}

/** As a path through a list does, a name asked of an array is asked of each of its items. */
export function jsonMember(json: Json, key: string | number): JsonValue | null {
  if (typeof key === "number") return isArray(json) ? jsonValue(itemAt(json, key)) : null;
  return jsonValue(isArray(json) ? json.map((item) => memberOf(item, key)) : memberOf(json, key));
}

/** Null, or an empty list, if it does not fit. Numbers and text stand for each other. */
export function jsonAs(json: Json, type: Type, timeZone: string): Value {
  if (type.kind === "list") return isArray(json) ? json.map((item) => jsonAs(item, type.item, timeZone)) : [];
  if (type.kind === "json") return jsonValue(json);
  if (type.kind === "boolean") return typeof json === "boolean" ? json : null;
  if (typeof json !== "string" && typeof json !== "number") return null;
  const text = String(json);
  switch (type.kind) {
    case "number":
      return inRange(Decimal.parse(text)?.round(type.scale) ?? null);
    case "text":
      return isStorableText(text) ? composed(text) : null;
    case "date":
      return parseDate(text);
    case "date-time":
      return parseInstant(text, timeZone);
    case "duration":
      return parseDuration(text);
    case "months":
      return parseMonths(text);
    // Only a message's `request.files` is read so, and the engine has put those ids there.
    case "file":
      return text;
    case "null":
    case "record":
    case "context":
      return null;
  }
}

import type { Json } from "../../../src/common/protocol/json.ts";
import { asDecimal, Decimal } from "../../../src/common/values/decimal.ts";
import { parseDuration } from "../../../src/common/values/duration.ts";
import { parseDate, parseInstant } from "../../../src/common/values/time.ts";
import type { Value } from "../../../src/common/values/value.ts";
import type { Field } from "../../../src/language/model/model.ts";
import { amountJson } from "./currencies.ts";
import type { Data, Handle } from "./data.ts";
import { fileNameOf } from "./documents.ts";
import { Undetermined } from "./outcome.ts";

// What each type of field holds, and how the API writes it: docs/language.md, section 3, and docs/api.md.

export function emptyValue({ ruleType }: Field): Value {
  if (ruleType.kind === "list") return [];
  return ruleType.kind === "boolean" ? false : null;
}

const LARGEST = Decimal.of(10 ** 12);
const LONGEST = 200;

/** What a field holds once a rule has given it this value. */
export function fitted(field: Field, value: Value): Value {
  const { type } = field;
  if (value === null) return emptyValue(field);
  switch (type.kind) {
    case "text":
    case "long text":
    case "url":
    case "phone":
    case "sequence":
      if ((value as string).length > LONGEST) throw new Undetermined("a text has grown long");
      if (field.formula) return value === "" ? null : value;
      if (/^\s*$/.test(value as string)) return null;
      return (type.kind === "long text" ? (value as string) : (value as string).trim()).normalize("NFC");
    case "email":
      return (value as string).toLowerCase() || null;
    case "integer":
    case "decimal":
    case "percent":
    case "money":
    case "money in":
      if ((value as Decimal).abs().compare(LARGEST) > 0) throw new Undetermined("a number has grown large");
      return (value as Decimal).round(type.places);
    case "duration":
    case "currency":
    case "boolean":
    case "date":
    case "date-time":
    case "one of":
    case "file":
    case "files":
      return value;
    case "any of":
      return type.choices.filter((choice) => (value as string[]).includes(choice));
    case "reference":
    case "part of":
      return { entity: type.entity, id: (value as Handle).id };
    case "many":
      return [...new Set((value as (Handle | null)[]).flatMap((each) => each?.id ?? []))].map((id) => ({
        entity: type.entity,
        id,
      }));
    case "parts":
    case "referrers":
      return value;
  }
}

/** Undefined if the field cannot take it. */
export function fromJson(data: Data, field: Field, json: Json): Value | undefined {
  const { type } = field;
  if (json === null) return emptyValue(field);
  const exists = (id: Json): boolean =>
    typeof id === "string" && "entity" in type && data.rows.get(id)?.entity.name === type.entity;
  switch (type.kind) {
    case "text":
    case "long text":
    case "email":
    case "url":
    case "phone":
      return typeof json === "object" ? undefined : fitted(field, String(json));
    case "integer":
    case "decimal":
    case "percent":
    case "money":
    case "money in": {
      const number = asDecimal(json);
      return number?.fitsPlaces(type.places) ? number : undefined;
    }
    case "boolean":
      return typeof json === "boolean" ? json : undefined;
    case "date":
      return (typeof json === "string" && parseDate(json)) || undefined;
    case "date-time":
      return (typeof json === "string" && parseInstant(json, null)) || undefined;
    case "duration":
      return (typeof json === "string" ? parseDuration(json) : null) ?? undefined;
    case "currency":
      return typeof json === "string" && /^[A-Z]{3}$/.test(json) ? json : undefined;
    case "one of":
      return type.choices.includes(json as string) ? (json as string) : undefined;
    case "any of":
      return Array.isArray(json) && json.every((each) => type.choices.includes(each))
        ? fitted(field, json)
        : undefined;
    case "reference":
    case "part of":
      return exists(json) ? data.handle(json as string) : undefined;
    case "many":
      return Array.isArray(json) && json.every(exists)
        ? fitted(
            field,
            json.map((id) => data.handle(id)),
          )
        : undefined;
    case "sequence":
    case "file":
    case "files":
    case "parts":
    case "referrers":
      return undefined;
  }
}

/** As the API writes it. `reference` writes a record. */
export function toJson({ type }: Field, value: Value, reference: (record: Handle) => Json): Json {
  if (value === null) return null;
  switch (type.kind) {
    case "integer":
      return Number((value as Decimal).toFixed(0));
    case "decimal":
    case "percent":
    case "money":
      return (value as Decimal).toFixed(type.places);
    case "money in":
      return amountJson(value as Decimal, null);
    case "duration": {
      const ms = Math.abs(value as number);
      const time = `${Math.floor(ms / 3_600_000)}H${Math.floor(ms / 60_000) % 60}M${(ms % 60_000) / 1000}S`;
      return `${(value as number) < 0 ? "-" : ""}PT${time.replace(/(?<![\d.])0[HMS]/g, "") || "0S"}`;
    }
    case "currency":
    case "text":
    case "long text":
    case "email":
    case "url":
    case "phone":
    case "sequence":
    case "boolean":
    case "date":
    case "date-time":
    case "one of":
    case "any of":
    case "files":
      return value as Json;
    case "file":
      return fileNameOf(value as string);
    case "reference":
    case "part of":
      return reference(value as Handle);
    case "many":
    case "parts":
    case "referrers":
      return (value as Handle[]).map(reference);
  }
}

/** The same text for the same value. */
export function printed(value: Value): string {
  if (Array.isArray(value)) return `[${value.map(printed).join()}]`;
  if (value instanceof Decimal) return value.toString();
  return typeof value === "object" && value !== null && "id" in value ? value.id : JSON.stringify(value);
}

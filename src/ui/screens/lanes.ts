import { quote } from "../../client/rule-text.ts";
import type { FieldDescription } from "../../protocol/app.ts";
import type { FieldType } from "../../protocol/field-type.ts";
import type { Json } from "../../protocol/json.ts";
import type { Total } from "../../protocol/records.ts";
import { isSame, recordsOf } from "../data/values.ts";
import { isNumeric } from "../values/formats.ts";

export interface LaneDescription {
  readonly key: Json;
  readonly count: number;
  /** The rule that picks its records. */
  readonly where: string;
}

function ruleFor(name: string, type: FieldType, key: Json): string {
  const [reference] = recordsOf(key);
  if (reference) return `${name}.id = ${quote(String(reference.id))}`;
  if (key === null || type.kind === "boolean" || isNumeric(type)) return `${name} = ${key}`;
  const text = quote(String(key));
  if (type.kind === "date") return `${name} = date(${text})`;
  return type.kind === "date-time" ? `${name} = date and time(${text})` : `${name} = ${text}`;
}

/** A lane for each choice, empty or not, and then one for each other value that occurs. */
export function lanesOf({ name, type }: FieldDescription, totals: readonly Total[]): LaneDescription[] {
  const fixed: readonly Json[] =
    type.kind === "one of" ? type.choices : type.kind === "boolean" ? [false, true] : [];
  const others = totals.map((total) => total.key).filter((key) => !fixed.includes(key));
  return [...fixed, ...others].map((key) => ({
    key,
    count: Number(totals.find((total) => isSame(total.key, key))?.value ?? 0),
    where: ruleFor(name, type, key),
  }));
}

import { translate } from "../i18n/server.ts";
import type { FieldType } from "../protocol/field-type.ts";
import type { Json } from "../protocol/json.ts";
import type { Decimal } from "../values/decimal.ts";
import type { RecordValue, Value } from "../values/value.ts";
import { BY_ID } from "../values/value.ts";
import type { CellReading, CellSettings, Cells, Reading, ValueType } from "./definition.ts";
import { definitionOf, holdsFiles, maxDigits, placesOf, valueTypeOf } from "./index.ts";

/** Reads the API's form of a value. References, parts and files are for the engine to read. */
export function readInput(type: FieldType, input: unknown): Reading {
  return valueTypeOf(type).read(type, input);
}

/** Makes what a default or an effect gave into what the field can hold. */
export function fitValue(type: FieldType, value: Value): Reading {
  if (value === null) return { value: emptyValue(type) };
  const definition = definitionOf(type);
  if (definition.holds === "values") return definition.fit(type, value);
  const isSet = definition.isList && definition.storage !== "none";
  return { value: isSet ? distinct(value as readonly Value[]) : value };
}

/**
 * What a formula's field holds. Unlike `fitValue` it refuses nothing, because a query works out the
 * same formula and cannot refuse.
 */
export function formulaValue(type: FieldType, value: Value): Value {
  if (value === null || value === "") return emptyValue(type);
  switch (normalizationOf(type)) {
    case "none":
    case "compose":
    case "trim":
      return value;
    case "trim and lower case":
      return (value as string).toLowerCase();
    case "round":
      return (value as Decimal).round(placesOf(type));
  }
}

/** Checks a formula's value against the one limit that holds for formulas too: what a column can store. */
export function fitFormula(type: FieldType, value: Value): Reading {
  return maxDigits(type) === null ? { value } : fitValue(type, value);
}

export function normalizationOf(type: FieldType): ValueType<FieldType>["normalization"] {
  const definition = definitionOf(type);
  return definition.holds === "values" ? definition.normalization : "none";
}

/** Whether it holds free text, as opposed to a choice, a code or no text at all. */
export function holdsFreeText(type: FieldType): boolean {
  const normalization = normalizationOf(type);
  return normalization !== "none" && normalization !== "round";
}

export function emptyValue(type: FieldType): Value {
  const definition = definitionOf(type);
  if (definition.isList) return [];
  return definition.holds === "values" ? definition.empty : null;
}

/** The API's form of a value, with records and files as their ids. */
export function inputForm(type: FieldType, value: Value): Json {
  if (value === null) return null;
  if (Array.isArray(value)) return value.map((item) => inputForm(type, item));
  const definition = definitionOf(type);
  switch (definition.holds) {
    case "values":
      return definition.api.to(type, value);
    case "records":
      return (value as RecordValue).id;
    case "files":
      return value as string;
  }
}

/** The reverse of `inputForm`, for a value that is known to fit. */
export function fromInputForm(type: FieldType, json: Json): Value {
  if (json === null) return null;
  if (Array.isArray(json)) return json.map((item) => fromInputForm(type, item));
  if ("entity" in type) return BY_ID.record(type.entity, json as string);
  return holdsFiles(type) ? (json as string) : valueTypeOf(type).api.from(type, json);
}

/**
 * Reads one cell of a specification's own table, for a field that holds neither records nor
 * files. A blank is null. Text that could mean two things is a problem, never a guess.
 */
export function readCell(type: FieldType, cell: string, settings: CellSettings): CellReading {
  const text = cell.trim();
  if (text === "") return { input: null };
  const reading = valueTypeOf(type).cells.fromSpecification(type, text, settings);
  if ("problem" in reading) return reading;
  const checked = readInput(type, reading.input);
  return "problem" in checked ? { problem: translate(checked.problem) } : reading;
}

/** Null for records and files, whose cells hold their names. */
export function cellsOfType(type: FieldType): Cells | null {
  const definition = definitionOf(type);
  return definition.holds === "values" ? definition.cells : null;
}

function distinct(items: readonly Value[]): Value[] {
  const byKey = new Map<unknown, Value>();
  for (const item of items) {
    if (item !== null) byKey.set(typeof item === "object" ? (item as RecordValue).id : item, item);
  }
  return [...byKey.values()];
}

import type { FieldType } from "../protocol/field-type.ts";
import { CURRENCIES, placesOfCurrency, USUAL_PLACES } from "../values/currencies.ts";
import { EMPTY, type Reading, type ValueType } from "./definition.ts";
import { nth, shadowable } from "./shared.ts";
import { TEXT } from "./text.ts";

const SYNTAX = shadowable<FieldType>({ kind: "currency" }, /^(?:iso ?4217|ccy)$/);

const SAMPLES = ["EUR", "USD", "GBP"];

/** For counterexamples, in which a code that no rule spells has the usual places. */
const USUAL = CURRENCIES.filter((code) => placesOfCurrency(code) === USUAL_PLACES);

function read(_: FieldType, input: unknown): Reading {
  if (input === null || input === "") return EMPTY;
  const isCode = typeof input === "string" && CURRENCIES.includes(input);
  return isCode ? { value: input } : { problem: (t) => t.field.currency };
}

function codeOf(text: string): string {
  return text.trim().toUpperCase();
}

export const CURRENCY: ValueType<FieldType> = {
  ...TEXT,
  // The longer name is for an app whose entity Currency hides the shorter.
  syntax: {
    ...SYNTAX,
    parse: (cell) =>
      SYNTAX.parse(cell) ?? (cell.is("currency code") && !cell.namesEntity ? { kind: "currency" } : null),
  },
  ruleType: () => ({ kind: "text", choices: CURRENCIES }),
  search: "choices",
  read,
  fit: read,
  defaultRule: (_, text) => (CURRENCIES.includes(codeOf(text)) ? `"${codeOf(text)}"` : null),
  extraBytes: (_, isFormula) => (isFormula ? null : 0),
  api: { ...TEXT.api, describe: () => "An ISO 4217 currency code, such as EUR" },
  cells: {
    ...TEXT.cells,
    fromSpecification: (_, text) => ({ input: codeOf(text) }),
    fromFile: (type, { shown }) => read(type, codeOf(shown)),
    keepsSpaces: false,
  },
  migration: {
    keepsStored: (_, former) => former.type.kind === "currency",
    convert: (_, value) => codeOf(String(value)),
  },
  sample: (_, { index, variation }) => nth(SAMPLES, index + variation),
  domain: { kind: "text", example: (number) => nth(USUAL, number) },
};

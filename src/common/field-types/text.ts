import type { FieldType } from "../protocol/field-type.ts";
import { isEmailAddress } from "../values/email.ts";
import { composed, isStorableText, tidied, withoutUnseen, withPlainDigits } from "../values/text.ts";
import type { Conversion, Reading, SampleSeed, ValueType } from "./definition.ts";
import { EMPTY } from "./definition.ts";
import { keyword, nth, SINGLE_VALUE, UNCHANGED } from "./shared.ts";

const PHONE_NUMBER = /^\+?[\d\s().\-/]{3,32}(?:(?:x|ext\.?)\s?\d{1,8})?$/i;

/** With the 48 bytes that every key has, 256 characters of four bytes. */
const EXTRA_EMAIL_BYTES = 976;

const TOPICS = [
  "Spring fair",
  "Team training",
  "New laptops",
  "Client visit",
  "Office plants",
  "Annual review",
];
const NAMES = ["Alder", "Birch", "Cedar", "Hazel", "Maple", "Rowan"];
const SENTENCES = [
  "Agreed at the weekly meeting.",
  "Needed before the end of the month.",
  "Two offers were compared.",
];

function readText(input: unknown, isOneLine: boolean): Reading {
  if (input === null) return EMPTY;
  if (typeof input !== "string") return { problem: (t) => t.field.text };
  return isStorableText(input) ? { value: tidied(input, isOneLine) } : { problem: (t) => t.field.unicode };
}

/** The members that read values, for a type whose text is tidied, rid of what a paste brings unseen, and then passed to `check`. */
function checkedBy(
  check: (text: string) => Reading,
): Pick<ValueType<FieldType>, "read" | "fit" | "cells" | "migration"> {
  function read(_: FieldType, input: unknown): Reading {
    const reading = readText(typeof input === "string" ? withoutUnseen(input) : input, true);
    return "problem" in reading || reading.value === null ? reading : check(reading.value as string);
  }
  return {
    read,
    fit: read,
    cells: { ...TEXT.cells, fromFile: (type, { shown }) => read(type, shown) },
    migration: SAME_KIND,
  };
}

function readWebAddress(text: string): Reading {
  const address = /^www\.[\p{L}\p{N}][^/?#@]*(?:[/?#]|$)/iu.test(text) ? `https://${text}` : text;
  const isValid = /^https?:\/\/\S+$/i.test(address) && URL.canParse(address);
  return isValid ? { value: address } : { problem: (t) => t.field.url };
}

/** Takes the full-width forms, Arabic digits, dashes and spaces that other programs write, and gives the plain ones. */
function readPhoneNumber(text: string): Reading {
  const plain = withPlainDigits(text)
    .replace(/[\p{Dash}\u30fc\uff70]/gu, "-")
    .replace(/\s/g, " ");
  return PHONE_NUMBER.test(plain) && /\d/.test(plain) ? { value: plain } : { problem: (t) => t.field.phone };
}

const SAME_KIND: Conversion<FieldType> = {
  keepsStored: ({ kind }, former) => former.type.kind === kind,
  convert: (_, value) => String(value),
};

function sampleText({ label, index, variation }: SampleSeed): string {
  if (/\b(code|id|number|no|ref|reference|sku)$/i.test(label)) {
    const codes = [
      `${label.charAt(0)}-${101 + index}`,
      nth(NAMES, index).slice(0, 3).toUpperCase(),
      `${1001 + index}`,
    ];
    return nth(codes, variation);
  }
  const round = index >= TOPICS.length ? ` ${Math.floor(index / TOPICS.length) + 1}` : "";
  if (/\bname$/i.test(label)) return nth(NAMES, index) + round;
  return /\b(title|subject|purpose|what|summary)$/i.test(label)
    ? nth(TOPICS, index) + round
    : `${label} ${index + 1}`;
}

export const TEXT: ValueType<FieldType> = {
  syntax: keyword({ kind: "text" }, /^(?:string|str|varchar|char)\b/),
  ruleType: () => ({ kind: "text" }),
  takes: SINGLE_VALUE,
  readOnlyBecause: null,
  holds: "values",
  isList: false,
  storage: "column",
  sortBy: "text",
  search: "words",
  measures: [],
  isDate: false,
  lanes: null,
  empty: null,
  read: (_, input) => readText(input, true),
  fit: (_, value) => readText(value, true),
  normalization: "trim",
  defaultRule: () => null,
  extraBytes: () => null,
  api: {
    ...UNCHANGED,
    json: "string",
    schema: () => ({ type: "string" }),
    inputSchema: null,
    describe: () => null,
  },
  cells: {
    fromSpecification: (_, text) => ({ input: text }),
    notation: null,
    fromFile: (_, { shown }) => readText(shown, true),
    keepsSpaces: false,
    headerUnit: () => null,
    toFile: (_, text) => ({ kind: "text", text }),
  },
  migration: { ...SAME_KIND, keepsStored: (_, former) => former.ruleType.kind === "text" },
  sample: (_, seed) => sampleText(seed),
  domain: { kind: "text", example: (number) => `Some text ${number}` },
};

export const LONG_TEXT: ValueType<FieldType> = {
  ...TEXT,
  syntax: keyword({ kind: "long text" }, /^(?:textarea|memo|rich text|markdown)$/),
  read: (_, input) => readText(input, false),
  fit: (_, value) => readText(value, false),
  normalization: "compose",
  cells: { ...TEXT.cells, fromFile: (_, { shown }) => readText(shown, false), keepsSpaces: true },
  sample: (_, { index }) => nth(SENTENCES, index),
};

export const EMAIL: ValueType<FieldType> = {
  ...TEXT,
  ...checkedBy((text) =>
    isEmailAddress(text) ? { value: composed(text.toLowerCase()) } : { problem: (t) => t.field.email },
  ),
  syntax: keyword({ kind: "email" }),
  normalization: "trim and lower case",
  // Nothing holds a formula to the length of an address.
  extraBytes: (_, isFormula) => (isFormula ? null : EXTRA_EMAIL_BYTES),
  api: { ...TEXT.api, describe: () => "An email address" },
  sample: (_, { index }) => `${nth(NAMES, index).toLowerCase()}${index}@example.com`,
  domain: { kind: "text", example: (number) => `person${number}@example.com` },
};

export const WEB_ADDRESS: ValueType<FieldType> = {
  ...TEXT,
  ...checkedBy(readWebAddress),
  syntax: keyword({ kind: "url" }),
  api: { ...TEXT.api, describe: () => "An http or https URL" },
  sample: (_, { index }) => `https://example.com/${index + 1}`,
  domain: { kind: "text", example: (number) => `https://example.com/${number}` },
};

export const PHONE: ValueType<FieldType> = {
  ...TEXT,
  ...checkedBy(readPhoneNumber),
  syntax: keyword({ kind: "phone" }),
  search: "phone",
  sample: (_, { index }) => `+1 202 555 01${String(index % 100).padStart(2, "0")}`,
  domain: { kind: "text", example: (number) => `555 01${number}` },
};

/** The compiler reads its pattern later, with the field's rules. */
export const SEQUENCE: ValueType<FieldType> = {
  ...TEXT,
  syntax: {
    parse: ({ text, namesEntity }) =>
      /^sequence(?:$|[^a-z])/i.test(text) && (text.includes("{") || !namesEntity)
        ? { kind: "sequence" }
        : null,
    print: () => "sequence",
    hints: {
      usage: "sequence …",
      example: "sequence N-{YYYY}-{0000}",
      completion: "sequence N-{YYYY}-{0000}",
      aliases: null,
    },
  },
  takes: { ...SINGLE_VALUE, default: false, formula: false },
  readOnlyBecause: "it is a sequence",
  migration: SAME_KIND,
};

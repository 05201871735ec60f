import type { FieldTypeOf } from "../protocol/field-type.ts";
import { choiceOf, choicesOf } from "../values/cells/words.ts";
import type { Value } from "../values/value.ts";
import type { Reading, Syntax, ValueType } from "./definition.ts";
import { EMPTY } from "./definition.ts";
import { nth, SINGLE_VALUE, UNCHANGED } from "./shared.ts";

type ChoiceType = FieldTypeOf<"one of" | "any of">;

function syntaxOf(kind: ChoiceType["kind"], prefix: RegExp, aliases: RegExp | null): Syntax<ChoiceType> {
  return {
    parse(cell) {
      const choices = cell.choicesAfter(prefix);
      return choices && { kind, choices };
    },
    print: () => kind,
    hints: { usage: `${kind} …`, example: `${kind} A, B`, completion: `${kind} `, aliases },
  };
}

function readOne({ choices }: ChoiceType, input: unknown): Reading {
  if (input === null || input === "") return EMPTY;
  if (typeof input === "string" && choices.includes(input)) return { value: input };
  return { problem: (t) => t.field.oneOf(choices.join(", ")) };
}

/** Kept in the declared order, so that one set of choices has one spelling. */
function readSeveral({ choices }: ChoiceType, input: unknown): Reading {
  if (input === null) return { value: [] };
  if (Array.isArray(input) && input.every((item) => choices.includes(item))) {
    return { value: choices.filter((choice) => input.includes(choice)) };
  }
  return { problem: (t) => t.field.anyOf(choices.join(", ")) };
}

function quotedChoice(
  { choices }: ChoiceType,
  text: string,
  nameOf: (label: string) => string,
): string | null {
  if (/["[]/.test(text) || text === "null") return null;
  const choice = choices.find((label) => nameOf(label) === nameOf(text));
  return choice === undefined ? null : `"${choice}"`;
}

export const ONE_OF: ValueType<ChoiceType> = {
  syntax: syntaxOf("one of", /^one +of\b:?/i, /^(?:enum|select|choice)\b/),
  ruleType: ({ choices }) => ({ kind: "text", choices }),
  takes: SINGLE_VALUE,
  readOnlyBecause: null,
  holds: "values",
  isList: false,
  storage: "column",
  sortBy: "declared order",
  search: "choices",
  measures: [],
  isDate: false,
  lanes: "choices",
  empty: null,
  read: readOne,
  fit: readOne,
  normalization: "none",
  defaultRule: quotedChoice,
  extraBytes: ({ choices }) => Math.max(...choices.map((choice) => new TextEncoder().encode(choice).length)),
  api: {
    ...UNCHANGED,
    json: "string",
    schema: ({ choices }) => ({ type: "string", enum: choices }),
    inputSchema: null,
    describe: () => null,
  },
  cells: {
    fromSpecification: ({ choices }, text) => ({ input: choiceOf(choices, text) }),
    notation: null,
    fromFile: (type, { shown }) => readOne(type, choiceOf(type.choices, shown)),
    keepsSpaces: false,
    headerUnit: () => null,
    toFile: (_, text) => ({ kind: "text", text }),
  },
  migration: {
    keepsStored: ({ choices }, { type: former }) =>
      former.kind === "one of" && former.choices.every((choice) => choices.includes(choice)),
    convert: (_, value, { choiceFor }) => choiceFor(String(value)),
  },
  sample: ({ choices }, { index, variation }) => nth(choices, index + variation),
  domain: { kind: "choices" },
};

export const ANY_OF: ValueType<ChoiceType, true> = {
  ...ONE_OF,
  syntax: syntaxOf("any of", /^any +of\b:?/i, null),
  ruleType: ({ choices }) => ({ kind: "list", item: { kind: "text", choices } }),
  isList: true,
  sortBy: null,
  lanes: null,
  read: readSeveral,
  fit: (type, value) =>
    readSeveral(
      type,
      (value as readonly Value[]).filter((item) => item !== null),
    ),
  defaultRule(type, text, nameOf) {
    const choice = quotedChoice(type, text, nameOf);
    return choice && `[${choice}]`;
  },
  extraBytes: () => null,
  cells: {
    ...ONE_OF.cells,
    fromSpecification: ({ choices }, text) => ({ input: choicesOf(choices, text) }),
    fromFile: (type, { shown }) => readSeveral(type, choicesOf(type.choices, shown)),
  },
  migration: {
    ...ONE_OF.migration,
    // They are stored in the declared order, so that must be the same too.
    keepsStored: ({ choices }, { type: former }) =>
      former.kind === "any of" &&
      JSON.stringify(choices.filter((choice) => former.choices.includes(choice))) ===
        JSON.stringify(former.choices),
  },
  sample: (type, seed) => [ONE_OF.sample(type, seed)],
};

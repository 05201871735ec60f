import { quote } from "../../client/rule-text.ts";
import type { FieldTypeOf } from "../../common/protocol/field-type.ts";
import { CURRENCIES } from "../../common/values/currencies.ts";
import type { FieldUi } from "./definition.ts";
import { atLeast, NARROW_TRACK } from "./definition.ts";
import type { Operand } from "./operators.ts";
import { EMPTINESS, EQUALITY, LIST_EMPTINESS, operators } from "./operators.ts";

type ChoiceType = FieldTypeOf<"one of" | "any of">;

function choiceOperand({ choices }: ChoiceType): Operand {
  return { control: "select", name: "choice", choices };
}

export const ONE_OF: FieldUi<ChoiceType> = {
  isList: false,
  holdsFiles: false,
  time: null,
  format: (_, value) => String(value),
  display: () => ({ kind: "tag" }),
  input: ({ choices }) => ({ kind: "select", choices }),
  layout: {
    formTrack: NARROW_TRACK,
    needsLabel: false,
    repeatsHeading: false,
    isAmount: false,
    printedAs: "fact",
  },
  column: {
    width({ choices }, heading) {
      const longest = Math.max(...choices.map((choice) => choice.length));
      return Math.max(10, heading, Math.min(longest * 0.45 + 5.5, 15));
    },
    offered: "default",
    sortable: true,
    numeric: false,
  },
  operators: (type) => [...operators(choiceOperand(type), EQUALITY), ...EMPTINESS],
  equalsRule: (path, key) => `${path} = ${quote(String(key))}`,
};

export const ANY_OF: FieldUi<ChoiceType> = {
  ...ONE_OF,
  isList: true,
  input: ({ choices }) => ({ kind: "multi-select", choices }),
  layout: { ...ONE_OF.layout, formTrack: null },
  column: { width: atLeast(11.5), offered: "default", sortable: false, numeric: false },
  operators: (type) => [
    ...operators(choiceOperand(type), { includes: "¤ in §", excludes: "not(¤ in §)" }),
    ...LIST_EMPTINESS,
  ],
  equalsRule: null,
};

const CODES: ChoiceType = { kind: "one of", choices: CURRENCIES };

export const CURRENCY: FieldUi = {
  ...ONE_OF,
  display: () => ({ kind: "text" }),
  input: (_, formats) => ONE_OF.input(CODES, formats),
  column: { ...ONE_OF.column, width: atLeast(5) },
  operators: () => ONE_OF.operators(CODES),
};

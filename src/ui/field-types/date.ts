import { quote } from "../../client/rule-text.ts";
import { formatDate } from "../../common/values/format.ts";
import { parseDate, parseInstant } from "../../common/values/time.ts";
import { t } from "../i18n/index.ts";
import { EXAMPLE_TIME } from "../values/date-text.ts";
import type { FieldUi } from "./definition.ts";
import { atLeast } from "./definition.ts";
import type { Operator, TypedOperand } from "./operators.ts";
import { EMPTINESS, operators } from "./operators.ts";

const DAYS_OPERAND: TypedOperand = {
  control: "typed",
  name: "days",
  attributes: { type: "text", inputMode: "decimal" },
  numeral: String.raw`\d+`,
  parse: (text) => (/^\d{1,5}$/.test(text) ? text : null),
  print: (value) => value,
  parseError: () => t.filter.notDays,
};

const DATE_OPERAND: TypedOperand = {
  control: "typed",
  name: "date",
  attributes: { type: "text" },
  numeral: null,
  parse: (text, { dateText }) => dateText.parseDate(text),
  print: (value, { dateText }) => value && dateText.printDate(value),
  parseError: ({ dateText }) => t.form.notDate(dateText.printDate(EXAMPLE_TIME.slice(0, 10))),
};

const INSTANT_OPERAND: TypedOperand = {
  ...DATE_OPERAND,
  name: "instant",
  parse: (text, { dateText }) => dateText.parseInstant(text),
  print: (value, { dateText }) => (Number.isNaN(Date.parse(value)) ? "" : dateText.printInstant(value)),
  parseError: ({ dateText }) => t.form.notInstant(dateText.printInstant(EXAMPLE_TIME)),
};

function relativeTo(now: string): Operator[] {
  return [
    ...operators(DAYS_OPERAND, {
      lastDays: `§ in [${now} - duration("P¤D")..${now}]`,
      nextDays: `§ in [${now}..${now} + duration("P¤D")]`,
    }),
    ...operators(null, { past: `§ < ${now}` }),
  ];
}

export const DATE: FieldUi = {
  isList: false,
  holdsFiles: false,
  time: "day",
  format: (_, value, { locale }) =>
    parseDate(String(value)) === null ? String(value) : formatDate(String(value), { locale }),
  display: () => ({ kind: "text" }),
  input: () => ({ kind: "date", withTime: false }),
  layout: {
    formTrack: "8.5rem",
    needsLabel: false,
    repeatsHeading: false,
    isAmount: false,
    printedAs: "fact",
  },
  column: { width: atLeast(8.5), offered: "default", sortable: true, numeric: false },
  operators: () => [
    ...operators(DATE_OPERAND, {
      is: "§ = date(¤)",
      before: "§ < date(¤)",
      until: "§ <= date(¤)",
      after: "§ > date(¤)",
      from: "§ >= date(¤)",
    }),
    ...operators(null, { today: "§ = today()" }),
    ...relativeTo("today()"),
    ...EMPTINESS,
  ],
  equalsRule: (path, key) => `${path} = date(${quote(String(key))})`,
};

export const DATE_TIME: FieldUi = {
  ...DATE,
  time: "instant",
  format: (_, value, formats) =>
    parseInstant(String(value), null) === null ? String(value) : formats.instant(String(value)),
  input: () => ({ kind: "date", withTime: true }),
  layout: { ...DATE.layout, formTrack: "13rem" },
  column: { ...DATE.column, width: atLeast(14) },
  operators: () => [
    ...operators(INSTANT_OPERAND, { after: "§ > @¤", before: "§ < @¤" }),
    ...operators(DATE_OPERAND, { until: "date(§) <= date(¤)", from: "date(§) >= date(¤)" }),
    ...relativeTo("now()"),
    ...EMPTINESS,
  ],
  equalsRule: (path, key) => `${path} = date and time(${quote(String(key))})`,
};

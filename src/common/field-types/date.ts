import type { FieldTypeOf } from "../protocol/field-type.ts";
import { dateReadings } from "../values/cells/dates.ts";
import { dateOfInstant, instantOfDate, parseDate, parseInstant } from "../values/time.ts";
import type { Reading, ValueType } from "./definition.ts";
import { EMPTY } from "./definition.ts";
import { keyword, SINGLE_VALUE, UNCHANGED } from "./shared.ts";

type DateType = FieldTypeOf<"date" | "date-time">;

const ISO_DATE = /^\d{4}-\d\d-\d\d$/;

const NOT_A_DATE: Reading = { problem: (t) => t.column.notDate };

function readDate(_: DateType, input: unknown): Reading {
  if (input === null || input === "") return EMPTY;
  const value = typeof input === "string" ? parseDate(input) : null;
  return value ? { value } : { problem: (t) => t.field.date };
}

function readInstant(_: DateType, input: unknown): Reading {
  if (input === null || input === "") return EMPTY;
  const value = typeof input === "string" ? parseInstant(input, null) : null;
  return value ? { value } : { problem: (t) => t.field.instant };
}

/** The day that begins at this instant. Null if none does, so that no time of day is lost. */
function dayBeginningAt(instant: string, timeZone: string): string | null {
  const day = dateOfInstant(instant, timeZone);
  return day !== null && instantOfDate(day, timeZone) === instant ? day : null;
}

export const DATE: ValueType<DateType> = {
  syntax: keyword({ kind: "date" }),
  ruleType: () => ({ kind: "date" }),
  takes: SINGLE_VALUE,
  readOnlyBecause: null,
  holds: "values",
  isList: false,
  storage: "column",
  sortBy: "value",
  search: "date",
  measures: ["min", "max"],
  isDate: true,
  lanes: null,
  empty: null,
  read: readDate,
  fit: readDate,
  normalization: "none",
  defaultRule: (_, text) => (ISO_DATE.test(text) ? `date("${text}")` : null),
  extraBytes: () => 0,
  api: {
    ...UNCHANGED,
    json: "string",
    schema: () => ({ type: "string", format: "date" }),
    inputSchema: null,
    describe: () => null,
  },
  cells: {
    fromSpecification: (_, text) =>
      ISO_DATE.test(text)
        ? { input: text }
        : { problem: "must be a date written year-month-day, such as 2030-12-31" },
    notation: { subject: "dates", readings: (text, { locale }) => dateReadings(text, locale) },
    fromFile(_, { text }, timeZone) {
      const day = text.slice(0, 10);
      if (text === day) return { value: day };
      const instant = parseInstant(text, timeZone);
      if (!instant) return NOT_A_DATE;
      const value = text.startsWith("T00:00:00.000", 10) ? day : dayBeginningAt(instant, timeZone);
      return value ? { value } : { problem: (t) => t.column.hasTime };
    },
    keepsSpaces: false,
    headerUnit: () => null,
    toFile: (_, text) => ({ kind: "date", text }),
  },
  migration: {
    keepsStored: ({ kind }, former) => former.type.kind === kind,
    convert: (_, value, { former, timeZone }) =>
      former.ruleType.kind === "date-time"
        ? (dayBeginningAt(String(value), timeZone) ?? undefined)
        : String(value),
  },
  sample: (_, { moment }) => moment.toISOString().slice(0, 10),
  domain: { kind: "all" },
};

export const DATE_TIME: ValueType<DateType> = {
  ...DATE,
  syntax: keyword({ kind: "date-time" }, /^(?:datetime|timestamp|time)$/),
  ruleType: () => ({ kind: "date-time" }),
  read: readInstant,
  fit: readInstant,
  defaultRule: () => null,
  api: { ...DATE.api, json: "instant", schema: () => ({ type: "string", format: "date-time" }) },
  cells: {
    ...DATE.cells,
    fromSpecification(_, text, { timeZone }) {
      const input = parseInstant(text.replace(/^(\d{4}-\d\d-\d\d) +/, "$1T"), timeZone);
      return input ? { input } : { problem: "must be a date and time such as 2030-12-31 17:30" };
    },
    fromFile(type, { text }, timeZone) {
      if (text === text.slice(0, 10)) return readInstant(type, instantOfDate(text, timeZone));
      const value = parseInstant(text, timeZone);
      return value ? { value } : NOT_A_DATE;
    },
    toFile: (_, text) => ({ kind: "instant", text }),
  },
  migration: {
    ...DATE.migration,
    convert: (_, value, { former, timeZone }) =>
      former.ruleType.kind === "date" ? (instantOfDate(String(value), timeZone) ?? undefined) : String(value),
  },
  sample: (_, { moment }) => `${moment.toISOString().slice(0, 13)}:00:00Z`,
};

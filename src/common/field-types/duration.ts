import type { FieldType } from "../protocol/field-type.ts";
import { DAY_MS, MINUTE_MS, parseDuration } from "../values/duration.ts";
import { hoursText, isoHours, parseHours } from "../values/hours.ts";
import { EMPTY, type Reading, type ValueType } from "./definition.ts";
import { SINGLE_VALUE, shadowable } from "./shared.ts";

function read(_: FieldType, input: unknown): Reading {
  if (input === null || input === "") return EMPTY;
  const ms = typeof input === "string" ? parseDuration(input) : null;
  return ms === null ? { problem: (t) => t.field.duration } : { value: ms };
}

/** As people or the API write it. A plain number is none: it could count hours, minutes or days. */
function parseEither(text: string): number | null {
  return parseHours(text) ?? parseDuration(text.trim());
}

export const DURATION: ValueType<FieldType> = {
  syntax: shadowable({ kind: "duration" }, /^(?:interval|time ?span|hours)$/),
  ruleType: () => ({ kind: "duration", inHours: true }),
  takes: SINGLE_VALUE,
  readOnlyBecause: null,
  holds: "values",
  isList: false,
  storage: "column",
  sortBy: "value",
  search: "hours",
  measures: ["sum", "mean", "min", "max"],
  isDate: false,
  lanes: null,
  empty: null,
  read,
  fit: (_, value) => ({ value }),
  normalization: "none",
  defaultRule(_, text) {
    const ms = parseEither(text);
    return ms === null ? null : `duration("${isoHours(ms)}")`;
  },
  extraBytes: () => 0,
  api: {
    to: (_, value) => isoHours(value as number),
    from: (_, json) => parseDuration(String(json)),
    json: "hours",
    // The format "duration" of JSON Schema has neither a sign nor fractions of a second.
    schema: () => ({ type: "string", pattern: "^-?PT(\\d+H)?(\\d+M)?(\\d+(\\.\\d+)?S)?$" }),
    inputSchema: { type: "string" },
    describe: () => "An ISO 8601 duration without months or years, such as PT37H30M",
  },
  cells: {
    fromSpecification(_, text) {
      const ms = parseEither(text);
      return ms === null ? { problem: "must be hours and minutes, such as 37:30" } : { input: isoHours(ms) };
    },
    notation: null,
    fromFile(_, { text }) {
      const ms = parseEither(text);
      return ms === null ? { problem: (t) => t.field.hours } : { value: ms };
    },
    keepsSpaces: false,
    headerUnit: () => null,
    toFile(_, text) {
      const ms = parseDuration(text) ?? 0;
      return { kind: "hours", text: hoursText(ms), number: String(ms / DAY_MS) };
    },
  },
  migration: {
    keepsStored: (_, former) => former.type.kind === "duration",
    convert(_, value) {
      const ms = parseEither(String(value));
      return ms === null ? undefined : isoHours(ms);
    },
  },
  sample: (_, { amount }) => isoHours((1 + (amount % 32)) * 15 * MINUTE_MS),
  domain: { kind: "all" },
};

import { parseDuration, parseMonths } from "../../../common/values/duration.ts";
import { parseDate, parseInstant } from "../../../common/values/time.ts";
import { apply, literal } from "../build.ts";
import { quoted } from "../syntax/source.ts";
import type { Span } from "../syntax/syntax.ts";
import type { Rule } from "../tree.ts";
import { DATE, DATE_TIME, DURATION, INTEGER, TEXT } from "../types.ts";
import type { Checker } from "./checker.ts";
import { conform } from "./conform.ts";
import { constantOf } from "./constant.ts";
import { complete } from "./nodes.ts";

/** Input from outside loses these digits, but an author should know that a constant would. */
const FINER_THAN_MILLISECONDS = /\.\d{3}0*[1-9]/;

/** No place is more than 14 hours from UTC. */
const IMPOSSIBLE_OFFSET = /[+-](?:1[5-9]|2\d):\d\d$/;

/** Whether one constant date-time has an offset and the other has none, which FEEL will not subtract. */
export function mixesLocalAndFixed(sides: readonly Rule[]): boolean {
  const isFixed = (rule: Rule): boolean => rule.kind === "literal" && rule.type.kind === "date-time";
  const isLocal = (rule: Rule): boolean =>
    rule.kind === "apply" && rule.operation === "parseInstant" && rule.items[0]?.kind === "literal";
  return sides.some(isFixed) && sides.some(isLocal);
}

/** The day of a date-time; anything else as it is. */
export function dayOf(rule: Rule): Rule {
  return rule.type.kind === "date-time" ? apply("dateOfInstant", [rule], DATE) : rule;
}

function constantDate(checker: Checker, text: string, at: Rule | Span): Rule | null {
  if (parseDate(text)) return literal(text, DATE);
  return checker.report(
    "unknown-value",
    at,
    `${quoted(text)} is not a date.`,
    'Write a real day as "2026-03-01".',
  );
}

function constantInstant(checker: Checker, text: string, at: Rule | Span): Rule | null {
  if (FINER_THAN_MILLISECONDS.test(text)) {
    return checker.report(
      "unknown-value",
      at,
      "A date-time keeps milliseconds at most.",
      "Give three places or fewer.",
    );
  }
  if (IMPOSSIBLE_OFFSET.test(text)) {
    return checker.report(
      "unknown-value",
      at,
      "No time zone has this offset.",
      "Give one of 14 hours or less.",
    );
  }
  const instant = parseInstant(text, null);
  if (instant) return literal(instant, DATE_TIME);
  // Without an offset it depends on the time zone, which is only known when the rule runs.
  if (parseDate(text) || parseInstant(text, "UTC"))
    return apply("parseInstant", [literal(text, TEXT)], DATE_TIME);
  const suggestion = 'Write "2026-03-01T09:30:00", with "Z" or an offset unless it is local time.';
  return checker.report("unknown-value", at, `${quoted(text)} is not a date-time.`, suggestion);
}

function constantSpan(checker: Checker, text: string, at: Rule | Span): Rule | null {
  const ms = parseDuration(text);
  if (ms !== null) return literal(ms, DURATION);
  const months = parseMonths(text);
  if (months !== null) return literal(months, { kind: "months" });
  const suggestion = 'Write days and time, as in "P3D" or "PT1H30M", or years and months, as in "P1Y6M".';
  return checker.report("unknown-value", at, `${quoted(text)} is not a duration.`, suggestion);
}

/** `@"…"`, whose text decides its type. */
export function checkTemporal(checker: Checker, text: string, span: Span): Rule | null {
  if (/^-?P/.test(text)) return constantSpan(checker, text, span);
  return text.includes(":") ? constantInstant(checker, text, span) : constantDate(checker, text, span);
}

const PARSERS = {
  date: { operation: "parseDate", type: DATE, constant: constantDate },
  "date and time": { operation: "parseInstant", type: DATE_TIME, constant: constantInstant },
  duration: { operation: "parseDuration", type: DURATION, constant: constantSpan },
} as const;

/** `date(x)`, `date and time(x)` or `duration(x)`. */
export function checkConversion(checker: Checker, name: keyof typeof PARSERS, given: Rule): Rule | null {
  const { operation, type, constant } = PARSERS[name];
  if (given.type.kind === type.kind) return given;
  if (name === "date" && given.type.kind === "date-time") return dayOf(given);
  if (name === "date and time" && given.type.kind === "date") return apply("instantOfDate", [given], type);
  const text = conform(checker, given, TEXT, `what ${name}() takes`);
  if (!text) return null;
  const value = constantOf(text);
  return typeof value === "string" ? constant(checker, value, text) : apply(operation, [text], type);
}

export function checkDateFromParts(checker: Checker, items: readonly Rule[], span: Span): Rule | null {
  const parts = complete(items.map((item) => conform(checker, item, INTEGER, "a part of a date")));
  if (!parts) return null;
  const rule = apply("dateFromParts", parts, DATE);
  if (constantOf(rule) !== null) return rule;
  return checker.report(
    "unknown-value",
    span,
    "There is no such day.",
    "Give a year from 1 to 9999, a month and a day.",
  );
}

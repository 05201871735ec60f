import { DAY_MS } from "../../../common/values/duration.ts";
import { WEEKDAYS } from "../../../language/rules/scalar-functions.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Operation } from "../../../language/rules/tree.ts";
import type { Type } from "../../../language/rules/types.ts";
import type { Term } from "../dialect.ts";
import { type Sql, sql, textLiteral } from "../sql/fragment.ts";
import { cast, nullOf } from "./codec.ts";
import { arithmetic } from "./numbers.ts";

type Translation = (first: Sql, second: Sql, third: Sql) => Sql;

/** The colon asks for a zone. Without it, `CET` would be the abbreviation, which has no summer time. */
export const ZONE = sql`CAST(${(scope: Scope) => `:${scope.context.timeZone}`} AS text)`;

const DAY = String(DAY_MS);

export function formatted(date: Sql, pattern: string): Sql {
  return sql`to_char(CAST(${date} AS timestamp), ${textLiteral(pattern)})`;
}

/** With its milliseconds, as the API gives it. */
export function isoInstant(instant: Sql): Sql {
  return formatted(sql`(${instant} AT TIME ZONE 'UTC')`, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"');
}

/** The `nf_` functions are in routines/. Each argument appears once, or nesting would multiply it. */
const TRANSLATIONS: Readonly<Record<Operation, Translation | null>> = {
  // `arithmetic` has these, since it tracks their bounds.
  add: null,
  subtract: null,
  multiply: null,
  negate: null,
  abs: null,
  // The clock is a parameter, and a pattern and working hours are translated as the query is built.
  now: null,
  today: null,
  matches: null,
  addWorkingTime: null,
  workingTime: null,
  // No query has these.
  tidiedLine: null,
  tidiedText: null,
  caselessKey: null,

  divide: (left, right) => sql`nf_divide(${left}, ${right})`,
  modulo: (left, right) => sql`nf_modulo(${left}, ${right})`,
  floor: (number, places) => sql`nf_round(${number}, ${places}, -1)`,
  ceiling: (number, places) => sql`nf_round(${number}, ${places}, 1)`,
  round: (number, places) => sql`nf_round(${number}, ${places}, 0)`,

  concat: (left, right) => sql`nf_concat(${left}, ${right})`,
  length: (text) => sql`length(${text})`,
  upper: (text) => sql`nf_upper(${text})`,
  lower: (text) => sql`nf_lower(${text})`,
  contains: (text, part) => sql`strpos(${text}, ${part}) > 0`,
  startsWith: (text, part) => sql`starts_with(${text}, ${part})`,
  endsWith: (text, part) => sql`starts_with(reverse(${text}), reverse(${part}))`,
  substring: (text, start, length) => sql`nf_substring(${text}, ${start}, ${length})`,
  substringBefore: (text, part) => sql`nf_substring_before(${text}, ${part})`,
  substringAfter: (text, part) => sql`nf_substring_after(${text}, ${part})`,
  join: (list, separator) => sql`nf_join(${list}, ${separator})`,

  numberText: (number) => sql`trim_scale(${number})`,
  booleanText: (truth) => truth,
  dateText: (date) => formatted(date, "YYYY-MM-DD"),
  instantText: (instant) => sql`regexp_replace(${isoInstant(instant)}, '[.]?0*Z$', 'Z')`,
  durationText: (ms) => sql`nf_duration_text(${ms})`,
  monthsText: (months) => sql`nf_months_text(${months})`,

  parseDate: (text) => sql`nf_parse_date(${text})`,
  parseInstant: (text) => sql`nf_parse_instant(${text}, ${ZONE})`,
  parseDuration: (text) => sql`nf_parse_duration(${text})`,
  dateFromParts: (year, month, day) => sql`nf_date(${year}, ${month}, ${day})`,
  dateOfInstant: (instant) => sql`nf_in_years(${instant} AT TIME ZONE ${ZONE})`,
  instantOfDate: (date) => sql`nf_moment(CAST(${date} AS timestamp), ${ZONE})`,

  datePlusDuration: (date, ms) => sql`nf_plus_ms(CAST(${date} AS timestamp), ${ms})`,
  datePlusMonths: (date, months) => sql`nf_plus_months(CAST(${date} AS timestamp), ${months})`,
  instantPlusDuration: (instant, ms) =>
    sql`nf_plus_ms(${instant} AT TIME ZONE 'UTC', ${ms}) AT TIME ZONE 'UTC'`,
  instantPlusMonths: (instant, months) => sql`nf_instant_plus_months(${instant}, ${months}, ${ZONE})`,
  dateDifference: (to, from) => sql`CAST(${to} - ${from} AS bigint) * ${DAY}`,
  instantDifference: (to, from) => sql`(extract(epoch FROM ${to}) - extract(epoch FROM ${from})) * 1000`,

  spanAdd: (left, right) => sql`nf_span(${left} + ${right})`,
  spanNegate: (span) => sql`- ${span}`,
  spanTimes: (span, by) => sql`nf_span(trunc(${span} * ${by}))`,
  spanDivide: (span, by) => sql`nf_span(div(${span}, nullif(${by}, 0)))`,
  spanRatio: (left, right) => sql`nf_divide(${left}, ${right})`,

  year: (date) => sql`extract(year FROM ${date})`,
  month: (date) => sql`extract(month FROM ${date})`,
  day: (date) => sql`extract(day FROM ${date})`,
  weekday: (date) => sql`(ARRAY[${WEEKDAYS.map(textLiteral).join(", ")}])[extract(isodow FROM ${date})]`,
  days: (ms) => sql`${ms} / ${DAY}`,
  workingDays: (from, to, holidays) => sql`nf_working_days(${from}, ${to}, ${holidays})`,
};

export function apply(operation: Operation, terms: readonly Term[], type: Type): Term {
  if (terms.some((term) => term.type.kind === "null")) return nullOf(type);
  const number = arithmetic(operation, terms, type);
  if (number) return number;
  const translation = TRANSLATIONS[operation];
  if (!translation) throw new Error(`The operation "${operation}" does not reach SQL`);
  const [first = "", second = "", third = ""] = terms.map((term) => term.sql);
  return { sql: cast(translation(first, second, third), type), type };
}

import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../../../common/values/duration.ts";
import { returning, routine } from "./routine.ts";

// The counterparts of src/common/values/time.ts and duration.ts. A `timestamp` is a local time, with no zone.

/** Any longer span leads out of the years 0001 to 9999, and might overflow on the way. */
const MOST_MONTHS = 10_000 * 12;
const MOST_MS = 10_000 * 366 * DAY_MS;

const HOURS = "([01][0-9]|2[0-3])";
const SIXTY = "([0-5][0-9])";
const INSTANT = `^(.{10})[Tt ]${HOURS}:${SIXTY}(?::${SIXTY}([.][0-9]+)?)?([Zz]|([+-])${HOURS}:${SIXTY})?$`;

/** A longer count is out of range. */
const COUNT = "0*([0-9]{1,20})";
const DURATION = `^(-?)P(?:${COUNT}W)?(?:${COUNT}D)?(?:T(?:${COUNT}H)?(?:${COUNT}M)?(?:${COUNT}(?:[.]([0-9]{0,3})0*)?S)?)?$`;

function captured(group: number): string {
  return `coalesce(CAST(part[${group}] AS numeric), 0)`;
}

function unit(count: string, letter: string): string {
  return `nullif(${count}, 0) || '${letter}'`;
}

function weekdaysBefore(date: string): string {
  const day = `(${date} - DATE '0001-01-01')`;
  return `(${day} / 7 * 5 + least(${day} % 7, 5))`;
}

export const TIME_ROUTINES: readonly string[] = [
  returning(
    "nf_in_years(clock timestamp) RETURNS timestamp",
    "CASE WHEN clock >= TIMESTAMP '0001-01-01' AND clock < TIMESTAMP '10000-01-01' THEN clock END",
  ),

  routine(
    "nf_date(y numeric, m numeric, d numeric) RETURNS date",
    `DECLARE result date;
    BEGIN
      IF y % 1 <> 0 OR m % 1 <> 0 OR d % 1 <> 0 THEN RETURN NULL; END IF;
      IF y NOT BETWEEN 1 AND 9999 OR m NOT BETWEEN 1 AND 12 OR d NOT BETWEEN 1 AND 31 THEN RETURN NULL; END IF;
      result := make_date(CAST(y AS integer), CAST(m AS integer), 1) + (CAST(d AS integer) - 1);
      RETURN CASE WHEN extract(month FROM result) = m THEN result END;
    END`,
  ),

  routine(
    "nf_parse_date(t text) RETURNS date",
    `DECLARE part text[] := regexp_match(t, '^([0-9]{4})-([0-9]{2})-([0-9]{2})$');
    BEGIN RETURN nf_date(${[1, 2, 3].map(captured).join(", ")}); END`,
  ),

  // Of a local time that occurs twice, AT TIME ZONE takes the later instant, and a rule means the earlier.
  routine(
    "nf_moment(clock timestamp, zone text) RETURNS timestamptz",
    `DECLARE
      day_before timestamp := clock - INTERVAL '1 day';
      day_after timestamp := clock + INTERVAL '1 day';
      earlier timestamp := clock - (timezone(zone, timezone('UTC', day_before)) - day_before);
      later timestamp := clock - (timezone(zone, timezone('UTC', day_after)) - day_after);
    BEGIN
      RETURN timezone('UTC', nf_in_years(CASE clock
        WHEN timezone(zone, timezone('UTC', earlier)) THEN earlier
        WHEN timezone(zone, timezone('UTC', later)) THEN later
        ELSE earlier END));
    END`,
  ),

  routine(
    "nf_parse_instant(t text, zone text) RETURNS timestamptz",
    `DECLARE part text[] := regexp_match(t, '${INSTANT}'); clock timestamp; ahead interval;
    BEGIN
      IF part IS NULL THEN RETURN nf_moment(CAST(nf_parse_date(t) AS timestamp), zone); END IF;
      part[5] := left(part[5], 4);
      clock := nf_parse_date(part[1]) + INTERVAL '1 millisecond' *
        (${captured(2)} * ${HOUR_MS} + ${captured(3)} * ${MINUTE_MS} + (${captured(4)} + ${captured(5)}) * ${SECOND_MS});
      IF part[6] IS NULL THEN RETURN nf_moment(clock, zone); END IF;
      ahead := INTERVAL '1 minute' * (${captured(8)} * 60 + ${captured(9)});
      RETURN timezone('UTC', nf_in_years(CASE part[7] WHEN '-' THEN clock + ahead ELSE clock - ahead END));
    END`,
  ),

  // PostgreSQL multiplies an interval by a float. Adding whole days and the remainder separately keeps that exact.
  returning(
    "nf_plus_ms(clock timestamp, ms bigint) RETURNS timestamp",
    `CASE WHEN ms <= ${MOST_MS} AND ms >= (DATE '0001-01-01' - CAST(clock AS date) - 1) * CAST(${DAY_MS} AS bigint) THEN
      nf_in_years(clock + INTERVAL '1 day' * (ms / ${DAY_MS}) + INTERVAL '1 millisecond' * (ms % ${DAY_MS})) END`,
  ),

  returning(
    "nf_plus_months(clock timestamp, months bigint) RETURNS timestamp",
    `CASE WHEN months BETWEEN -12 * extract(year FROM clock) AND ${MOST_MONTHS} THEN
      nf_in_years(clock + make_interval(0, CAST(months AS integer))) END`,
  ),

  returning(
    "nf_instant_plus_months(instant timestamptz, months bigint, zone text) RETURNS timestamptz",
    `CASE months WHEN 0 THEN instant
      ELSE nf_moment(nf_plus_months(nf_in_years(timezone(zone, instant)), months), zone) END`,
  ),

  returning(
    "nf_working_days(first_day date, last_day date, holidays jsonb) RETURNS numeric",
    `CASE WHEN last_day < first_day THEN 0 ELSE ${weekdaysBefore("last_day + 1")} - ${weekdaysBefore("first_day")} - (
      SELECT count(DISTINCT holiday) FROM (SELECT CAST(jsonb_array_elements_text(holidays) AS date) AS holiday) listed
      WHERE holiday BETWEEN first_day AND last_day AND extract(isodow FROM holiday) <= 5) END`,
  ),

  routine(
    "nf_parse_duration(t text) RETURNS bigint",
    `DECLARE part text[] := regexp_match(t, '${DURATION}');
    BEGIN
      IF part IS NULL OR right(t, 1) IN ('P', 'T') THEN RETURN NULL; END IF;
      part[7] := rpad(part[7], 3, '0');
      RETURN nf_span(CASE part[1] WHEN '-' THEN -1 ELSE 1 END * (
        (${captured(2)} * 7 + ${captured(3)}) * ${DAY_MS} + ${captured(4)} * ${HOUR_MS}
        + ${captured(5)} * ${MINUTE_MS} + ${captured(6)} * ${SECOND_MS} + ${captured(7)}));
    END`,
  ),

  returning(
    "nf_duration_text(ms bigint) RETURNS text",
    `CASE ms WHEN 0 THEN 'PT0S' ELSE concat(CASE WHEN ms < 0 THEN '-' END, 'P',
      ${unit(`abs(ms) / ${DAY_MS}`, "D")}, CASE WHEN ms % ${DAY_MS} <> 0 THEN 'T' END,
      ${unit(`abs(ms) % ${DAY_MS} / ${HOUR_MS}`, "H")}, ${unit(`abs(ms) % ${HOUR_MS} / ${MINUTE_MS}`, "M")},
      ${unit(`trim_scale(abs(ms) % ${MINUTE_MS} * 0.001)`, "S")}) END`,
  ),

  returning(
    "nf_hours_text(ms bigint) RETURNS text",
    `CASE WHEN ms = 0 THEN 'PT0S' WHEN ms <> 0 THEN concat(CASE WHEN ms < 0 THEN '-' END, 'PT',
      ${unit(`abs(ms) / ${HOUR_MS}`, "H")}, ${unit(`abs(ms) % ${HOUR_MS} / ${MINUTE_MS}`, "M")},
      ${unit(`trim_scale(abs(ms) % ${MINUTE_MS} * 0.001)`, "S")}) END`,
  ),

  returning(
    "nf_months_text(months bigint) RETURNS text",
    `CASE months WHEN 0 THEN 'P0M' ELSE concat(CASE WHEN months < 0 THEN '-' END, 'P',
      ${unit("abs(months) / 12", "Y")}, ${unit("abs(months) % 12", "M")}) END`,
  ),
];

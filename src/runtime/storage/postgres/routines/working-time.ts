import { DAY_MS } from "../../../../common/values/duration.ts";
import {
  END_WORKING_MS,
  FIRST_WORKING_MS,
  MONDAY_MS,
  WEEK_MS,
} from "../../../../common/values/working-time.ts";
import { routine } from "./routine.ts";

// The counterparts of src/common/values/working-time.ts, whose meter they are given as arrays. Times are in milliseconds.

/** The arrays, in the order of the routines' last parameters. `worked` is the week's total before each shift, and after the last. */
export const METER_ARRAYS = ["opens", "worked", "starts", "offsets", "corrections", "readings"] as const;

const METER = METER_ARRAYS.map((name) => `${name} bigint[]`).join(", ");

function msOf(instant: string): string {
  return `CAST(extract(epoch FROM ${instant}) * 1000 AS bigint)`;
}

function readingAt(ms: string): string {
  return `nf_working_reading(${ms}, ${METER_ARRAYS.join(", ")})`;
}

function isTabled(ms: string): string {
  return `(${ms} >= ${FIRST_WORKING_MS} AND ${ms} < ${END_WORKING_MS})`;
}

/** Loops over the holidays that could lie between two instants, with `begins` and `ends` as their readings. */
function forHolidays(from: string, to: string, body: string): string {
  return `FOR holiday IN SELECT DISTINCT CAST(listed AS timestamp) FROM jsonb_array_elements_text(holidays) listed
        WHERE ${msOf("CAST(listed AS timestamp)")} BETWEEN ${from} - ${2 * DAY_MS} AND ${to} + ${DAY_MS} ORDER BY 1 LOOP
      begins := ${readingAt(msOf("nf_moment(holiday, zone)"))};
      ends := ${readingAt(msOf("nf_moment(holiday + INTERVAL '1 day', zone)"))};
      ${body}
    END LOOP;`;
}

export const WORKING_TIME_ROUTINES: readonly string[] = [
  routine(
    `nf_working_reading(ms bigint, ${METER}) RETURNS bigint`,
    `DECLARE
      period integer := greatest(width_bucket(ms, starts), 1);
      clock bigint := ms + offsets[period] - (${MONDAY_MS});
      shift integer := width_bucket(clock % ${WEEK_MS}, opens);
    BEGIN
      RETURN corrections[period] + clock / ${WEEK_MS} * worked[cardinality(worked)] +
        CASE shift WHEN 0 THEN 0 ELSE least(worked[shift] + clock % ${WEEK_MS} - opens[shift], worked[shift + 1]) END;
    END`,
  ),

  routine(
    `nf_working_time(since timestamptz, until timestamptz, holidays jsonb, zone text, ${METER}) RETURNS bigint`,
    `DECLARE
      a bigint := ${msOf("since")}; b bigint := ${msOf("until")};
      low bigint; high bigint; total bigint; holiday timestamp; begins bigint; ends bigint;
    BEGIN
      IF b <= a THEN RETURN 0; END IF;
      IF NOT (${isTabled("a")} AND ${isTabled("b")}) THEN RETURN NULL; END IF;
      low := ${readingAt("a")};
      high := ${readingAt("b")};
      total := high - low;
      ${forHolidays("a", "b", "total := total - greatest(0, least(ends, high) - greatest(begins, low));")}
      RETURN total;
    END`,
  ),

  routine(
    `nf_add_working_time(since timestamptz, ms bigint, holidays jsonb, zone text, ${METER}) RETURNS timestamptz`,
    `DECLARE
      a bigint := ${msOf("since")}; per_week bigint := worked[cardinality(worked)];
      low bigint; goal bigint; holiday timestamp; begins bigint; ends bigint;
      period integer; weeks bigint; shift integer; b bigint;
    BEGIN
      IF ms <= 0 THEN RETURN since; END IF;
      IF NOT ${isTabled("a")} OR ms >= ${END_WORKING_MS} THEN RETURN NULL; END IF;
      low := ${readingAt("a")};
      goal := low + ms;
      ${forHolidays(
        "a",
        String(END_WORKING_MS),
        "EXIT WHEN begins >= goal; goal := goal + greatest(0, ends - greatest(begins, low));",
      )}
      period := greatest(width_bucket(goal - 1, readings), 1);
      goal := goal - corrections[period];
      weeks := (goal - 1) / per_week;
      goal := goal - weeks * per_week;
      shift := width_bucket(goal - 1, worked);
      b := ${MONDAY_MS} + weeks * ${WEEK_MS} + opens[shift] + goal - worked[shift] - offsets[period];
      IF NOT ${isTabled("b")} THEN RETURN NULL; END IF;
      RETURN timezone('UTC', nf_plus_ms(TIMESTAMP '1970-01-01', b));
    END`,
  ),
];

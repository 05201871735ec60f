import { memoized } from "../../../common/values/cache.ts";
import { type Meter, meterOf } from "../../../common/values/working-time.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Dialect } from "../dialect.ts";
import { joined, sql } from "../sql/fragment.ts";
import { nullOf } from "./codec.ts";
import { METER_ARRAYS } from "./routines/working-time.ts";
import { ZONE } from "./scalar-functions.ts";

const arraysOf = memoized(({ shifts, periods }: Meter): Record<(typeof METER_ARRAYS)[number], string> => {
  const array = (numbers: readonly number[]): string => `{${numbers.join()}}`;
  let total = 0;
  const totals = shifts.map(({ opens, closes }) => {
    total += closes - opens;
    return total;
  });
  return {
    opens: array(shifts.map(({ opens }) => opens)),
    worked: array([0, ...totals]),
    starts: array(periods.map(({ from }) => from)),
    offsets: array(periods.map(({ offset }) => offset)),
    corrections: array(periods.map(({ correction }) => correction)),
    readings: array(periods.map(({ reading }) => reading)),
  };
});

export const workingTime: Dialect["workingTime"] = (operation, terms, hours, type) => {
  if (terms.some((term) => term.type.kind === "null")) return nullOf(type);
  // As a subquery, each array is parsed once for the statement and not for each row.
  const arrays = METER_ARRAYS.map((name) => {
    const text = ({ context }: Scope): string => arraysOf(meterOf(hours, context.timeZone))[name];
    return sql`(SELECT CAST(CAST(${text} AS text) AS bigint[]))`;
  });
  const routine = operation === "workingTime" ? "nf_working_time" : "nf_add_working_time";
  return { sql: sql`${routine}(${joined([...terms.map((term) => term.sql), ZONE, ...arrays])})`, type };
};

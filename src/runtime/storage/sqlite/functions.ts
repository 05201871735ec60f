import type Sqlite from "better-sqlite3";
import { RecentCache } from "../../../common/values/cache.ts";
import { amountText } from "../../../common/values/currencies.ts";
import { Decimal, QUOTIENT_PLACES } from "../../../common/values/decimal.ts";
import { isoHours } from "../../../common/values/hours.ts";
import type { Value } from "../../../common/values/value.ts";
import { RangeTooLong } from "../../../language/rules/limits.ts";
import { integersUpTo } from "../../../language/rules/list-functions.ts";
import { OPERATIONS } from "../../../language/rules/scalar-functions.ts";
import type { Operation } from "../../../language/rules/tree.ts";
import { INTEGER, type Type } from "../../../language/rules/types.ts";
import { type SqlValue, TooComplex } from "../database.ts";
import { unitsOf, wideText } from "./big-integers.ts";
import { decode, encode } from "./codec.ts";
import { collationKey } from "./collation-keys.ts";
import { SUM_PART } from "./summaries.ts";

// What SQLite cannot do exactly is done by the evaluator's own operations. No table, index or
// trigger calls these, so other tools can still open the file.

/** The first argument of `nf_apply`, as JSON. */
export interface Signature {
  readonly operation: Operation;
  readonly takes: readonly Type[];
  readonly gives: Type;
}

type Units = bigint | string | null;

interface Tally {
  readonly units: bigint;
  readonly count: number;
  readonly scale: number;
}

const EXACT = { deterministic: true, safeIntegers: true };

const NO_RECORDS = {
  record(): never {
    throw new Error("No operation takes a record");
  },
};

const NO_CLOCK = { now: "", timeZone: "UTC" };

const signatures = new RecentCache<Signature>(1000);

function applyOperation(signatureText: string, timeZone: string, ...stored: SqlValue[]): SqlValue {
  if (stored.includes(null)) return null;
  const { operation, takes, gives } = signatures.get(signatureText, JSON.parse);
  const values = takes.map((type, index) => decode(type, stored[index] ?? null, NO_RECORDS));
  // The clock reaches SQL as a parameter, so no operation here reads it.
  return encode(gives, OPERATIONS[operation](values, { now: "", timeZone }), true);
}

function decimalOf(units: bigint | string, scale: bigint): Decimal {
  return new Decimal(unitsOf(units), Number(scale));
}

function addTally(connection: Sqlite.Database, name: string, result: (tally: Tally) => SqlValue): void {
  connection.aggregate<Tally>(name, {
    ...EXACT,
    varargs: true,
    start: { units: 0n, count: 0, scale: 0 },
    step: (tally, units: unknown, scale: unknown = 0) =>
      units === null
        ? tally
        : { units: tally.units + unitsOf(units as bigint), count: tally.count + 1, scale: Number(scale) },
    result,
  });
}

function spanOf(units: bigint): Value {
  return Number.isSafeInteger(Number(units)) ? Number(units) : null;
}

/** From rows, each is an aggregate. From a summary's sums, `nf_total` gives the same. */
const TOTALS = {
  sum: ({ units }) => wideText(units),
  mean: ({ units, count, scale }) =>
    encode(
      { kind: "number", scale: QUOTIENT_PLACES },
      new Decimal(units, scale).divide(Decimal.of(count)),
      true,
    ),
  span_sum: ({ units }) => encode({ kind: "duration" }, spanOf(units)),
  span_mean: ({ units, count }) => encode(INTEGER, Decimal.of(units).divide(Decimal.of(count), 0)),
} satisfies Record<string, (tally: Tally) => SqlValue>;

export function addFunctions(connection: Sqlite.Database): void {
  connection.function("nf_apply", { ...EXACT, varargs: true }, applyOperation);
  // SQLite's `||` has no limit on length. Titles are often joined texts, so this skips `nf_apply`'s decoding.
  connection.function("nf_concat", EXACT, (left: string | null, right: string | null) =>
    left === null || right === null ? null : OPERATIONS.concat([left, right], NO_CLOCK),
  );
  connection.function("nf_sort_key", EXACT, (locale: string, text: string | null) =>
    text === null ? null : collationKey(locale, text),
  );
  connection.function("nf_rescale", EXACT, (units: Units, from: bigint, to: bigint) =>
    units === null ? null : wideText(decimalOf(units, from).unitsAt(Number(to))),
  );
  connection.function("nf_print", EXACT, (units: Units, scale: bigint, places: bigint) =>
    units === null ? null : decimalOf(units, scale).toFixed(Number(places)),
  );
  connection.function("nf_amount_text", EXACT, (units: Units, scale: bigint, currency: string | null) =>
    units === null ? null : amountText(decimalOf(units, scale), currency),
  );
  connection.function("nf_hours_text", EXACT, (ms: bigint | null) =>
    ms === null ? null : isoHours(Number(ms)),
  );
  connection.function("nf_range", EXACT, (last: Units) => {
    try {
      return JSON.stringify(integersUpTo(last === null ? -1n : unitsOf(last)));
    } catch (error) {
      throw error instanceof RangeTooLong ? new TooComplex(error.message) : error;
    }
  });
  for (const [name, result] of Object.entries(TOTALS)) addTally(connection, `nf_${name}`, result);
  connection.function(
    "nf_total",
    EXACT,
    (name: keyof typeof TOTALS, upper: bigint, lower: bigint, count: bigint, scale: bigint) =>
      TOTALS[name]({ units: upper * SUM_PART + lower, count: Number(count), scale: Number(scale) }),
  );
}

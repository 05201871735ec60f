import { placesOf, valueTypeOf } from "../../../common/field-types/index.ts";
import type { Period } from "../../../common/protocol/app.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { TEXT } from "../../../language/rules/types.ts";
import type { Dialect, Term } from "../dialect.ts";
import { PIECE_BYTES } from "../large-bytes.ts";
import { concatenate, inGroups } from "../sql/arguments.ts";
import { joined, type Sql, sql, statement } from "../sql/fragment.ts";
import { cast, decode, encode, nullOf } from "./codec.ts";
import { textSortKey } from "./collation.ts";
import { aggregate, align, rescale } from "./numbers.ts";
import { ORDER_INDEXES } from "./order-indexes.ts";
import { translatePattern } from "./pattern.ts";
import { apply, formatted, isoInstant } from "./scalar-functions.ts";
import { POSTGRES_SCHEMA } from "./schema.ts";
import { POSTGRES_SUMMARIES } from "./summaries.ts";
import { workingTime } from "./working-time.ts";

/** In characters. Longer SQL is not written twice, since nesting would double it at every level. */
const LONGEST_REPEATED = 600;

const PERIOD_PATTERNS: Readonly<Record<Period, string>> = {
  day: "YYYY-MM-DD",
  week: "YYYY-MM-DD",
  month: "YYYY-MM",
  year: "YYYY",
};

function same(left: Sql, right: Sql): Sql {
  return sql`(${left} IS NOT DISTINCT FROM ${right})`;
}

/** No index serves IS NOT DISTINCT FROM. */
function whereSame(left: Sql, right: Sql): Sql {
  if (statement([left, right]).sql.length > LONGEST_REPEATED) return same(left, right);
  return sql`(${left} = ${right} OR ${left} IS NULL AND ${right} IS NULL)`;
}

function jsonOrNull(type: FieldType, term: Term): Sql {
  const printed = (): Sql =>
    sql`CAST(round(${cast(term.sql, term.type)}, ${String(placesOf(type))}) AS text)`;
  switch (valueTypeOf(type).api.json) {
    case "string":
    case "boolean":
      return sql`CAST(to_json(${term.sql}) AS text)`;
    case "instant":
      return sql`CAST(to_json(${isoInstant(term.sql)}) AS text)`;
    case "hours":
      return sql`'"' || nf_hours_text(${term.sql}) || '"'`;
    case "number":
      return printed();
    case "fixed-point":
      return sql`'"' || ${printed()} || '"'`;
  }
}

function json(type: FieldType, term: Term): Sql {
  return term.type.kind === "null" ? "'null'" : sql`coalesce(${jsonOrNull(type, term)}, 'null')`;
}

function amountJson(amount: Term, currency: Term): Sql {
  if (amount.type.kind === "null") return "'null'";
  const text = sql`nf_amount_text(${cast(amount.sql, amount.type)}, coalesce(${cast(currency.sql, TEXT)}, ''))`;
  return sql`coalesce('"' || ${text} || '"', 'null')`;
}

function packItems(items: readonly Sql[]): Sql {
  const groups = inGroups(items).map((group) => sql`jsonb_build_array(${joined(group)})`);
  return items.length === 0 ? "jsonb_build_array()" : sql`(${joined(groups, " || ")})`;
}

function periodKey(period: Period, date: Sql, firstWeekday: number): Sql {
  // `date_trunc` knows only weeks that begin on Monday.
  const shift = `interval '${firstWeekday - 1} days'`;
  const week = sql`date_trunc('week', CAST(${date} AS timestamp) - ${shift}) + ${shift}`;
  // Unlike `greatest`, this keeps a null.
  const first = period === "week" ? sql`timestamp_larger(${week}, '0001-01-01')` : date;
  return cast(formatted(first, PERIOD_PATTERNS[period]), TEXT);
}

export const POSTGRES: Dialect = {
  ...POSTGRES_SCHEMA,
  encode,
  decode,
  parameter: (type, valueIn, bound) => ({
    sql: cast((scope) => encode(type, valueIn(scope)), type),
    type,
    bound,
  }),
  nullOf,
  align,
  rescale,
  same,
  whereSame,
  // The planner takes a recursive query to give hundreds of rows, and an array to hold ten.
  seekEach: (value, select) => sql`${value} = ANY (ARRAY(${select}))`,
  seeksUpTo: 0.5,
  estimatesGrants: true,
  joinedLevels: 0,
  apply,
  matches(text, pattern, flags) {
    const translated = translatePattern(pattern, flags);
    return sql`(${text} ~ ${cast(() => translated, TEXT)})`;
  },
  workingTime,
  aggregate,
  summaries: POSTGRES_SUMMARIES,
  packItems,
  packRange: (last) => sql`nf_range(${last.sql})`,
  packRows: (item, order) => sql`coalesce(jsonb_agg(${item} ORDER BY ${order}), '[]')`,
  unpack: (packed, like, alias) => ({
    from: sql`jsonb_array_elements_text(${packed}) WITH ORDINALITY ${alias} (value, place)`,
    item: { sql: cast(`${alias}.value`, like.type), type: like.type, bound: like.bound },
    position: `${alias}.place`,
  }),
  json,
  amountJson,
  concatenate,
  concatenateRows: (text, order) => sql`coalesce(string_agg(${text}, ',' ORDER BY ${order}), '')`,
  orderIndexes: ORDER_INDEXES,
  textSortKey,
  periodKey,
  dataVersion: "SELECT CAST(pg_current_snapshot() AS text)",
  // The driver sets statement_timeout.
  watchdog: () => null,
  // The driver decodes a row in one go. `|| ''` unpacks the stored value once, and not for each piece.
  selectFileContent: `SELECT substring(whole FROM start + 1 FOR ${PIECE_BYTES}), start
    FROM (SELECT bytes || '' AS whole FROM _file_content WHERE id = ? OFFSET 0) file,
      generate_series(0, length(whole), ${PIECE_BYTES}) start`,
};

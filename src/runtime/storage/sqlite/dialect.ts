import type { FieldRuleType } from "../../../common/field-types/definition.ts";
import { placesOf, ruleTypeOf, valueTypeOf } from "../../../common/field-types/index.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Operation } from "../../../language/rules/tree.ts";
import { BOOLEAN, itemType, NULL, scaleOf, TEXT, type Type } from "../../../language/rules/types.ts";
import { SORTED_CHARACTERS } from "../collation.ts";
import type { Dialect, Term } from "../dialect.ts";
import { concatenate, inGroups, MAX_ARGUMENTS } from "../sql/arguments.ts";
import { joined, type Sql, sql, textLiteral } from "../sql/fragment.ts";
import { decode, encode } from "./codec.ts";
import { NOTE_ERASURE } from "./compaction.ts";
import type { Signature } from "./functions.ts";
import { aggregate, align, fittingBound, integerArithmetic, rescale } from "./numbers.ts";
import { ORDER_INDEXES } from "./order-indexes.ts";
import { SQLITE_SEARCH } from "./search-index.ts";
import { mayShadow, shadowOf } from "./shadow.ts";
import { SQLITE_SUMMARIES } from "./summaries.ts";

const SMALL = Decimal.of(2 ** 31);

/** The operations for which SQLite's own functions give exactly the evaluator's result. */
const BUILT_IN: Partial<Record<Operation, (first: Sql, second: Sql) => Sql>> = {
  length: (text) => sql`length(${text})`,
  contains: (text, part) => sql`(instr(${text}, ${part}) > 0)`,
  startsWith: (text, part) => sql`(instr(${text}, ${part}) = 1)`,
  dateText: (date) => date,
  year: (date) => sql`CAST(substr(${date}, 1, 4) AS INTEGER)`,
  month: (date) => sql`CAST(substr(${date}, 6, 2) AS INTEGER)`,
  day: (date) => sql`CAST(substr(${date}, 9, 2) AS INTEGER)`,
};

function apply(operation: Operation, terms: readonly Term[], type: Type): Term {
  const arithmetic = integerArithmetic(operation, terms);
  if (arithmetic) return arithmetic;
  const builtIn = BUILT_IN[operation]?.(terms[0]?.sql ?? "", terms[1]?.sql ?? "");
  if (builtIn) return { sql: builtIn, type, bound: type.kind === "number" ? SMALL : undefined };
  if (operation === "concat") return { sql: sql`nf_concat(${joined(terms.map((term) => term.sql))})`, type };
  const signature: Signature = {
    operation,
    takes: terms.map((term) => plain(term.type)),
    gives: plain(type),
  };
  const timeZone = (scope: Scope): string => scope.context.timeZone;
  const values = [textLiteral(JSON.stringify(signature)), timeZone, ...terms.map((term) => term.sql)];
  return { sql: sql`nf_apply(${joined(values)})`, type };
}

function plain(type: Type): Type {
  return type.kind === "text" ? { kind: "text" } : type;
}

function json(type: FieldType, term: Term): Sql {
  const scale = scaleOf(term.type);
  const printed = (): Sql => sql`nf_print(${term.sql}, ${String(scale)}, ${String(placesOf(type))})`;
  switch (valueTypeOf(type).api.json) {
    case "string":
    case "instant":
      return sql`json_quote(${term.sql})`;
    case "hours":
      return sql`json_quote(nf_hours_text(${term.sql}))`;
    case "boolean":
      return sql`CASE ${term.sql} WHEN TRUE THEN 'true' WHEN FALSE THEN 'false' ELSE 'null' END`;
    case "number":
      return sql`coalesce(${term.bound && scale === 0 ? term.sql : printed()}, 'null')`;
    case "fixed-point":
      return sql`json_quote(${printed()})`;
  }
}

const COLUMN_TYPES: Readonly<Record<FieldRuleType["kind"], string>> = {
  number: "INTEGER",
  boolean: "INTEGER",
  duration: "INTEGER",
  text: "TEXT",
  date: "TEXT",
  "date-time": "TEXT",
  record: "TEXT",
  file: "TEXT",
  list: "TEXT",
};

function packItems(items: readonly Sql[]): Sql {
  if (items.length <= MAX_ARGUMENTS) return sql`json_array(${joined(items)})`;
  return inGroups(items).reduce<Sql>(
    (packed, group) => sql`json_insert(${packed}, ${joined(group.map((item) => sql`'$[#]', ${item}`))})`,
    "'[]'",
  );
}

// `x IS TRUE` is a test of truth, and gives the same answers since a boolean is 0 or 1.
function same(left: Sql, right: Sql): Sql {
  return sql`(${left} IS ${right})`;
}

export const SQLITE: Dialect = {
  encode: (type, value) => encode(type, value),
  decode,
  parameter(type, valueIn, knownBound) {
    const single = type.kind === "list" ? itemType(type) : type;
    const bound = single.kind === "number" ? fittingBound(knownBound, single.scale) : undefined;
    return { sql: (scope) => encode(type, valueIn(scope), !bound), type, bound };
  },
  nullOf: () => ({ sql: "NULL", type: NULL }),
  align,
  rescale,
  same,
  whereSame: same,
  seekEach: (value, select) => sql`${value} IN (${select})`,
  seeksUpTo: 8,
  estimatesGrants: false,
  joinedLevels: 5,
  apply,
  matches(text, pattern, flags) {
    const terms = [text, () => pattern, () => flags].map((each) => ({ sql: each, type: TEXT }));
    return apply("matches", terms, BOOLEAN).sql;
  },
  workingTime: (operation, terms, hours, type) =>
    apply(operation, terms.toSpliced(2, 0, { sql: () => hours, type: TEXT }), type),
  aggregate,
  summaries: SQLITE_SUMMARIES,
  packItems,
  packRange: (last) => sql`nf_range(${last.sql})`,
  // With one sort key, SQLite 3.53 can take it for the item if both have the same column number.
  packRows: (item, order) => sql`json_group_array(${item} ORDER BY ${order}, NULL)`,
  unpack: (packed, like, alias) => ({
    from: sql`json_each(${packed}) ${alias}`,
    item: { sql: `${alias}.value`, type: like.type, bound: like.bound },
    position: `${alias}.key`,
  }),
  json,
  amountJson: (amount, currency) =>
    sql`json_quote(nf_amount_text(${amount.sql}, ${String(scaleOf(amount.type))}, ${currency.sql}))`,
  concatenate,
  concatenateRows: (text, order) => sql`coalesce(group_concat(${text}, ',' ORDER BY ${order}), '')`,
  orderIndexes: ORDER_INDEXES,
  textSortKey: (text, locale) =>
    sql`nf_sort_key(${textLiteral(locale)}, substr(${text}, 1, ${String(SORTED_CHARACTERS)}))`,
  periodKey: (period, date, firstWeekday) =>
    ({
      day: date,
      week: sql`max(date(${date}, '-6 days', 'weekday ${String(firstWeekday % 7)}'), '0001-01-01')`,
      month: sql`substr(${date}, 1, 7)`,
      year: sql`substr(${date}, 1, 4)`,
    })[period],
  // `IS NULL` ties the call to the row's loop without making a JavaScript string of its id.
  // A call costs as much as reading the row, so one row in eight makes it.
  watchdog: (rowValue) => sql`(random() & 7 OR nf_in_time(typeof(${rowValue}) IS NULL))`,
  search: SQLITE_SEARCH,
  // A position is used again once its entry has been erased.
  dataVersion: "SELECT position || at || record FROM _history ORDER BY position DESC LIMIT 1",
  *checkServer() {},
  serverWarnings: null,
  selectFileContent: "SELECT bytes, 0 FROM _file_content WHERE id = ?",
  routines: () => [],
  *dropAllRoutines() {},
  *createCollation() {},
  indexesTextOrder: false,
  columnType: (type) => COLUMN_TYPES[ruleTypeOf(type).kind],
  // The full-text index needs a whole number that never changes.
  keyColumns: () => "_row INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE",
  countedKey: "INTEGER PRIMARY KEY",
  lastCounted: (table, column) => `(SELECT max(${column}) FROM ${table})`,
  isEmbedded: true,
  bytesType: "BLOB",
  tableOptions: " STRICT",
  refersAhead: true,
  indexDefinitions: (keys) => [
    `(${keys.map((key) => (key.descending ? `${key.sql} DESC` : key.sql)).join(", ")})`,
  ],
  noteErasure: [NOTE_ERASURE],
  listTables: "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'",
  listIndexes: "SELECT name, tbl_name FROM sqlite_schema WHERE type = 'index' AND name GLOB '_index__*'",
  listColumns: "SELECT name, pk > 0 FROM pragma_table_info(?) ORDER BY cid",
  *resumeCounting() {},
  mayShadow,
  shadowOf,
  allowScans: () => [],
  renameKey: () => [],
  checkKeys: () => [],
};

import type { Period } from "../../common/protocol/app.ts";
import type { FieldType } from "../../common/protocol/field-type.ts";
import type { Decimal } from "../../common/values/decimal.ts";
import type { Value } from "../../common/values/value.ts";
import type { EvaluationContext, Scope } from "../../language/rules/scope.ts";
import type { Aggregate, Operation } from "../../language/rules/tree.ts";
import type { Type } from "../../language/rules/types.ts";
import type { SqlValue, Work } from "./database.ts";
import type { OrderIndexDialect } from "./orders/registry.ts";
import type { SearchIndex } from "./search/dialect.ts";
import type { Sql } from "./sql/fragment.ts";

/** SQL that gives one value of a rule's type: for a record, its id. It needs no further brackets. */
export interface Term {
  readonly sql: Sql;
  readonly type: Type;
  /** For a number: no value's magnitude is above this. Absent if that is not known. */
  readonly bound?: Decimal | undefined;
  /** For a record whose row is at hand: the alias of its table. */
  readonly alias?: string;
}

/** The items of a packed list, as something to select from. */
export interface Unpacked {
  readonly from: Sql;
  readonly item: Term;
  readonly position: Sql;
}

/** A column, or an expression in the brackets of a call or its own. */
export interface IndexKey {
  readonly sql: string;
  /** The most that a value takes; null if there is no limit. */
  readonly bytes: number | null;
  readonly descending?: boolean;
  readonly nullable?: boolean;
}

/** How a temporary table stands in for a real one. Names are as SQL has them. */
export interface Shadow {
  /** Each with its schema. */
  readonly real: string;
  readonly temporary: string;
  /** Those that an INSERT can fill. */
  readonly columns: readonly string[];
  readonly key: readonly string[];
  readonly create: readonly string[];
  readonly indexes: readonly { readonly create: string; readonly drop: string }[];
  readonly afterCopy: readonly string[];
}

/** Runs `body`, in which `old` and `new` are the row, after each row changes. An update must change one of `watched`. For TRUNCATE it runs once, before. */
export interface Trigger {
  readonly table: string;
  readonly event: "INSERT" | "UPDATE" | "DELETE" | "TRUNCATE";
  readonly watched: readonly string[];
  readonly body: readonly string[];
}

/** What differs between databases in summary tables: see storage/summaries. */
export interface SummaryDialect {
  /** The version of the time zones by which a query finds an instant's day, if they are this program's. */
  readonly zoneData: string;
  /** A stored number or duration, as parts that can each be added up without overflow. */
  sumParts(value: Sql): Sql[];
  /** What `Dialect.aggregate` gives, from the sums of those parts and the number of values. */
  total(
    aggregate: "sum" | "mean",
    sums: { readonly parts: readonly Sql[]; readonly filled: Sql; readonly measured: Type },
    type: Type,
  ): Term;
  /** Text for a primary key, which is the same for the same packed list. */
  identity(packed: Sql): Sql;
  createTrigger(name: string, trigger: Trigger): string[];
  analyze(table: string): string[];
  /** Statements after which no change can appear in this table that the transaction has not seen. */
  beforeFold(changes: string): string[];
  /** For a read: a condition that the table of this name is the one in its snapshot, and stays so. */
  isReadable(name: string): string;
  /** Every table and trigger whose name begins so. */
  dropAll(prefix: string): Work<void>;
}

/** What differs between databases in making tables. */
export interface SchemaDialect {
  /** Throws `UnusableDatabase` if the database would not give the right answers. */
  checkServer(timeZone: string): Work<void>;
  /** What the operator should know of the server's settings, a sentence each; null where there is no server. */
  readonly serverWarnings: (() => Work<string[]>) | null;
  /** Statements that make or replace the functions which are kept in the database. */
  routines(): readonly string[];
  /** Those of an earlier release too. No index may be left that calls one. */
  dropAllRoutines(): Work<void>;
  /** Makes what `textSortKey` needs for this locale, if it is missing. */
  createCollation(locale: string): Work<void>;
  /** Whether an index can hold a `textSortKey`. */
  readonly indexesTextOrder: boolean;
  columnType(type: FieldType): string;
  /** Defines `id` in an entity's table, and any other key that the database needs. */
  keyColumns(tableName: string): string;
  /** The type of a key that the database counts up. */
  readonly countedKey: string;
  /** SQL for the `countedKey` of the row that this transaction has just added to the table. */
  lastCounted(table: string, column: string): string;
  /** Whether the database runs in this process, so that a query costs no round trip. */
  readonly isEmbedded: boolean;
  readonly bytesType: string;
  readonly tableOptions: string;
  /** Whether a foreign key may name a table that is not made yet. */
  readonly refersAhead: boolean;
  /** What follows `ON table`, for each index that it takes to find and order rows by these keys. */
  indexDefinitions(keys: readonly IndexKey[]): string[];
  readonly search: SearchIndex;
  /** Statements for a write that erases, which leave word for `Database.compact`. */
  readonly noteErasure: readonly string[];
  /** Selects the name of every table. */
  readonly listTables: string;
  /** Selects the name and the table of every index that a specification has called for. */
  readonly listIndexes: string;
  /** Takes a table's name, and selects each column's name and whether it is in the primary key. */
  readonly listColumns: string;
  /** Makes the table's `countedKey`, if it has one, go on after rows that were stored with their own numbers. */
  resumeCounting(table: string): Work<void>;
  /** Whether this connection may make temporary tables. */
  readonly mayShadow: () => Work<boolean>;
  shadowOf(table: string): Work<Shadow>;
  /** Sets whether this transaction's plans may scan a table. One made for a small table would be kept while it grows. */
  allowScans(isAllowed: boolean): string[];
  renameKey(from: string, to: string): string[];
  /** Sets when foreign keys are checked in this transaction, if altering a table depends on that. */
  checkKeys(when: "at once" | "at the commit"): string[];
}

/** All that differs between databases. A packed list is a list as one value, as a column holds it. */
export interface Dialect extends SchemaDialect {
  /** A value as a column of this type holds it. */
  encode(type: Type, value: Value): SqlValue;
  /** The value of a column or of a term. */
  decode(type: Type, stored: SqlValue, context: Pick<EvaluationContext, "record">): Value;
  /** For a list, the term is the packed list. */
  parameter(type: Type, valueIn: (scope: Scope) => Value, bound?: Decimal): Term;
  /** Null, in a form that can stand for a value of this type. */
  nullOf(type: Type): Term;

  /** The same values, in forms that can be compared with one another or share a CASE. */
  align(terms: readonly Term[]): Term[];
  /** A number with exactly these places, rounded half away from zero. */
  rescale(term: Term, scale: number): Term;
  /** Equality under which null equals null. */
  same(left: Sql, right: Sql): Sql;
  /** True where `same` is, and false or null elsewhere, in a form that an index serves. */
  whereSame(left: Sql, right: Sql): Sql;
  /** `value IN (select)`, in a form that looks each of a few selected values up by index. */
  seekEach(value: Sql, select: Sql): Sql;
  /** The size of a subtree from which `seekEach` is the slower way to fill a page: see queries/tree-planner.ts. */
  readonly seeksUpTo: number;
  /** Whether the planner finds out by itself when a grant shows much of a table: see queries/id-window.ts. */
  readonly estimatesGrants: boolean;
  /** How many levels of a subtree a page finds by plain joins, where a row of a recursive query costs more than those. */
  readonly joinedLevels: number;
  apply(operation: Operation, terms: readonly Term[], type: Type): Term;
  /** Whether the RE2 pattern is found in the text. */
  matches(text: Sql, pattern: string, flags: string): Sql;
  /** `terms` are the operation's, but for the hours. */
  workingTime(
    operation: "addWorkingTime" | "workingTime",
    terms: readonly Term[],
    hours: string,
    type: Type,
  ): Term;
  aggregate(aggregate: Aggregate, item: Term, type: Type): Term;

  packItems(items: readonly Sql[]): Sql;
  packRows(item: Sql, order: Sql): Sql;
  /** The integers from 0 to `last`, packed. Past `MAX_RANGE` of them, the statement fails with `TooComplex`. */
  packRange(last: Term): Sql;
  /** `like` is a term of the form that the items have. */
  unpack(packed: Sql, like: Omit<Term, "sql">, alias: string): Unpacked;

  /** JSON text for one value or item as the API gives it; `null` for null. Not for records and files. */
  json(type: FieldType, term: Term): Sql;
  /** The same for an amount, with the places of its currency, or more if it has more. */
  amountJson(amount: Term, currency: Term): Sql;
  concatenate(texts: readonly Sql[]): Sql;
  /** The rows' texts with commas between them; empty if there are none. */
  concatenateRows(text: Sql, order: Sql): Sql;
  /** Takes a file's id, and selects its bytes in as many pieces as suit the driver, each with its offset. */
  readonly selectFileContent: string;
  readonly orderIndexes: OrderIndexDialect;
  /** What orders text as people do in this locale, by its first `SORTED_CHARACTERS`. */
  textSortKey(text: Sql, locale: string): Sql;
  /** Text that names the period of a date: `2026`, `2026-03`, or its first day within the year 1 or later. `firstWeekday` is 1 for Monday and 7 for Sunday. */
  periodKey(period: Period, date: Sql, firstWeekday: number): Sql;
  readonly summaries: SummaryDialect;
  /** Selects a value that differs between two snapshots if any record does. */
  readonly dataVersion: string;
  /** A condition, true of every row, that stops a statement which has outrun its time. */
  watchdog(rowValue: Sql): Sql | null;
}

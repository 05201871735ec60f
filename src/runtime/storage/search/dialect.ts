import type { Field } from "../../../language/model/model.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { SqlValue, Work } from "../database.ts";
import type { Table } from "../schema/tables.ts";
import type { Sql } from "../sql/fragment.ts";
import type { Phrase } from "./tokens.ts";

export type Phrases = (scope: Scope) => readonly Phrase[];

/** How a database keeps and asks an entity's full-text index, which has a column a field, so that hidden ones can be left out. */
export interface SearchIndex {
  /** The column of an entity's table by which the index knows a row. */
  readonly key: string;

  /** Makes it empty. */
  create(table: Table): string[];
  drop(tableName: string): string[];
  /** Finds them by the start of their names, so that it drops those of an earlier release too. */
  dropAll(): Work<void>;
  /** Whether rows that did not pass through the engine call for `catchUp`. It reads few. */
  isBehind(table: Table): Work<boolean>;
  /** Indexes every row that is not yet. */
  catchUp(table: Table): Work<void>;

  /** Each follows the statement that wrote the row, in the same transaction. `values` are those of the columns. Rows that come `inBulk` end with a `catchUp`. */
  noteInserted(table: Table, id: string, values: readonly SqlValue[], inBulk: boolean): Work<void>;
  noteUpdated(table: Table, id: string, columns: readonly Field[], values: readonly SqlValue[]): Work<void>;
  noteDeleted(table: Table, id: string): Work<void>;

  /** Selects the `key` of each row in which one of the fields holds one of the phrases. */
  select(table: Table, fields: readonly Field[], phrases: Phrases, watchdog: (key: Sql) => Sql | null): Sql;
  /** The same as a test of the row with this alias, whose cost does not grow with the other rows. */
  holds(table: Table, row: string, fields: readonly Field[], phrases: Phrases): Sql;
  /** `value IN (select)`, in a form that starts from what is selected. */
  among(value: Sql, select: Sql): Sql;
  /** Follows a table's alias, to make its rows be looked up by `key` even where another index has their order. */
  readonly byKey: string;
}

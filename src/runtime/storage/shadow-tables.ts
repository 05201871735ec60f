import { NO_ROWS, type Request, type Row, type SqlValue, type Work } from "./database.ts";
import type { Dialect, Shadow } from "./dialect.ts";
import { quoted } from "./sql/fragment.ts";
import { formOf, type RowKey } from "./statement-forms.ts";
import { SUMMARY_PREFIX } from "./summaries/design.ts";

export const SEARCH_PREFIX = "_search__";

/** No write reads a search index or a summary, so a statement that names one is left out. */
function isDerived(table: string): boolean {
  return table.startsWith(SEARCH_PREFIX) || table.startsWith(SUMMARY_PREFIX);
}

/** A copy takes as long as it takes, whatever deadline an earlier statement had. */
const COPY_MS = 3_600_000;

const MOST_RECORDS_MS = 1000;

interface Shadowed extends Shadow {
  readonly name: string;
  /** The table that has the keys of the real rows which have been copied. */
  readonly copied: string;
  /** The condition for a real row, `stored`, that has not. */
  readonly uncopied: string;
  /** For a `lookup`, the statement that reads both tables. */
  readonly lookups: Map<string, string>;
  isWhole: boolean;
}

/**
 * Copy on write, for a transaction that may only read the real tables. A table that is written gets a temporary one of
 * its name, which both databases look for first. That starts empty: a write by key copies its own rows, and a simple
 * lookup or the reading of one record uses both tables. Any other use copies the whole table. Triggers and foreign keys are not copied.
 */
export class ShadowTables {
  /** The time spent on copies of whole tables, which the real writes would not take. */
  copyingMs = 0;

  readonly #dialect: Dialect;
  readonly #tables = new Map<string, Shadowed>();
  /** The statements that have made and filled tables, and how many there were at each savepoint. */
  readonly #made: string[] = [];
  readonly #savepoints = new Map<string, number>();
  #recordsMs = 0;

  constructor(dialect: Dialect) {
    this.#dialect = dialect;
  }

  /** The work as it would run on the real tables. */
  *run<Result>(work: Work<Result>): Work<Result> {
    let step = work.next();
    while (!step.done)
      step = work.next(step.value.skipped ? yield step.value : yield* this.#query(step.value));
    return step.value;
  }

  *#query(request: Request): Work<readonly Row[]> {
    const form = formOf(request.sql);
    switch (form.kind) {
      case "savepoint":
        this.#savepoints.set(form.name, this.#made.length);
        return yield request;
      case "rollback":
        yield request;
        // It has also undone the tables that were made since.
        yield* this.#execute(this.#made.slice(this.#savepoints.get(form.name)));
        return NO_ROWS;
      case "lookup": {
        const table = this.#tables.get(form.table);
        return yield table && !table.isWhole ? { ...request, sql: lookupIn(table, request.sql) } : request;
      }
      case "record":
        return yield* this.#readRecord(request, this.#partialAmong(form.names));
      case "write": {
        if (isDerived(form.table)) return NO_ROWS;
        const table = this.#tables.get(form.table) ?? (yield* this.#shadow(form.table));
        if (form.key && !table.isWhole) yield* copyRows(table, form.key, request.parameters);
        return yield request;
      }
      case "other":
        if ([...form.names].some(isDerived)) return NO_ROWS;
        if (form.written && !this.#tables.has(form.written)) yield* this.#shadow(form.written);
        for (const table of this.#partialAmong(form.names)) yield* this.#copyWhole(table);
        return yield request;
    }
  }

  #partialAmong(names: ReadonlySet<string>): Shadowed[] {
    return [...this.#tables].flatMap(([name, table]) => (!table.isWhole && names.has(name) ? table : []));
  }

  /** A subquery may have to scan a union, which is cheaper than a copy only for a while. */
  *#readRecord(request: Request, tables: readonly Shadowed[]): Work<readonly Row[]> {
    if (tables.length === 0 || this.#recordsMs > MOST_RECORDS_MS) {
      for (const table of tables) yield* this.#copyWhole(table);
      return yield request;
    }
    const began = performance.now();
    const found = yield { ...request, sql: overBoth(tables, request.sql), milliseconds: COPY_MS };
    const spent = performance.now() - began;
    this.#recordsMs += spent;
    this.copyingMs += spent;
    return found;
  }

  *#shadow(name: string): Work<Shadowed> {
    const shadow = yield* this.#dialect.shadowOf(name);
    const { real, key, create, indexes } = shadow;
    const copied = `_copied__${this.#tables.size}`;
    const same = key.map((column) => `${copied}.${column} = stored.${column}`).join(" AND ");
    const uncopied = key.length > 0 ? `NOT EXISTS (SELECT 1 FROM ${copied} WHERE ${same})` : "TRUE";
    const table = { ...shadow, name: quoted(name), copied, uncopied, lookups: new Map(), isWhole: false };
    this.#tables.set(name, table);
    yield* this.#make([...create, ...indexes.map((index) => index.create)]);
    if (key.length === 0) yield* this.#copyWhole(table);
    else {
      yield* this.#make([
        `CREATE TEMP TABLE ${copied} AS SELECT ${key.join(", ")} FROM ${real} LIMIT 0`,
        `CREATE UNIQUE INDEX ${copied}__key ON ${copied} (${key.join(", ")})`,
      ]);
    }
    return table;
  }

  /** To build an index is quicker than to add to it row by row. */
  *#copyWhole(table: Shadowed): Work<void> {
    const { indexes } = table;
    table.isWhole = true;
    yield* this.#make([
      ...indexes.map((index) => index.drop),
      copySql(table),
      ...indexes.map((index) => index.create),
      ...table.afterCopy,
    ]);
  }

  #make(statements: readonly string[]): Work<void> {
    this.#made.push(...statements);
    return this.#execute(statements);
  }

  *#execute(statements: readonly string[]): Work<void> {
    const began = performance.now();
    for (const sql of statements) yield { sql, parameters: [], milliseconds: COPY_MS };
    this.copyingMs += performance.now() - began;
  }
}

function copySql({ name, real, columns, uncopied }: Shadowed): string {
  const list = columns.join(", ");
  return `INSERT INTO ${name} (${list}) SELECT ${list} FROM ${real} stored WHERE ${uncopied}`;
}

function* copyRows(table: Shadowed, { columns, positions }: RowKey, all: readonly SqlValue[]): Work<void> {
  const { copied, key, real, uncopied } = table;
  const matching = columns.map((column) => ` AND stored.${column} = ?`).join("");
  const parameters = positions.map((position) => all[position] ?? null);
  const noting = `INSERT INTO ${copied} SELECT ${key.join(", ")} FROM ${real} stored WHERE ${uncopied}`;
  for (const sql of [copySql(table), noting]) yield { sql: sql + matching, parameters, unread: true };
}

function overBoth(tables: readonly Shadowed[], select: string): string {
  const unions = tables.map(
    ({ name, real, temporary, uncopied }) =>
      `${name} AS NOT MATERIALIZED (SELECT * FROM ${real} stored WHERE ${uncopied} UNION ALL SELECT * FROM ${temporary})`,
  );
  return `WITH ${unions.join(", ")} ${select}`;
}

function lookupIn(table: Shadowed, select: string): string {
  const sql = table.lookups.get(select) ?? overBoth([table], select);
  table.lookups.set(select, sql);
  return sql;
}

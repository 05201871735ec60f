import { RecentCache } from "../../../common/values/cache.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { bind, lookUp, type Scope } from "../../../language/rules/scope.ts";
import type { Row, Work } from "../database.ts";
import {
  joined,
  type Parameter,
  requestOf,
  type Sql,
  type Statement,
  sql,
  statement,
} from "../sql/fragment.ts";
import { idInJson } from "./record-json.ts";
import type { Sortable } from "./sort-keys.ts";

/** Where a page ended: the values that the last record is sorted by, then its id. */
export type Position = readonly (null | bigint | string)[];

export interface ListPage {
  /** JSON text, a record each. */
  readonly items: readonly string[];
  readonly next: Position | null;
}

/** Works out a statement's parameters, which may itself need the database. */
export type Resolver = <Result>(compute: () => Result) => Work<Result>;

export interface Key extends Sortable {
  readonly sql: Sql;
  readonly descending: boolean;
  readonly nullable: boolean;
}

/** A stretch of a list that an index can seek to. */
export interface Range {
  readonly conditions: readonly Sql[];
  readonly order: Sql;
}

/** Gives at most `limit` rows, each a record's JSON and then its values for all keys but the id. Null gives up. */
export type RangeReader = (resolve: Resolver, scope: Scope, limit: number) => Work<readonly Row[] | null>;

const NULL_PATTERNS = 32;

/**
 * Both databases plan a statement anew each time if its LIMIT is a parameter. A page's size is
 * rounded up to one of these, so that callers cannot make up statements without end.
 */
const PAGE_SIZES = [5, 10, 25, 50, 100, 200, 500];

/** One more than the page shows whether there is a next. */
export function rowsToFetch(wanted: number, limit: number = wanted): number {
  return (PAGE_SIZES.find((size) => size >= wanted) ?? limit) + 1;
}

/** Runs the statement that `select` gives for a limit, which is built once. */
export function limited(
  select: (limit: number) => Sql,
): (resolve: Resolver, scope: Scope, limit: number) => Work<readonly Row[]> {
  const byLimit = new RecentCache<Statement>(2 * PAGE_SIZES.length);
  return function* (resolve, scope, limit) {
    const chosen = byLimit.get(String(limit), () => statement(select(limit)));
    return yield yield* resolve(() => requestOf(chosen, scope));
  };
}

export function keyFrom(sorted: Sortable, descending: boolean, nullable: boolean): Key {
  return { ...sorted, sql: sorted.keyOf(sorted.value), descending, nullable };
}

export function orderBy(keys: readonly Key[]): Sql {
  return joined(
    keys.map((key) => sql`${key.sql}${key.descending ? " DESC" : ""}${key.nullable ? " NULLS LAST" : ""}`),
  );
}

export function pageOf(found: readonly Row[], limit: number): ListPage {
  const last = found.length > limit ? found[limit - 1] : undefined;
  return {
    items: found.slice(0, limit).map((row) => row[0] as string),
    next: last ? [...(last.slice(1) as Position), idInJson(last[0] as string)] : null,
  };
}

/** Paging by keyset, so that a deep page costs what the first does. */
export class Keyset {
  /** The id is last. */
  readonly #keys: readonly Key[];
  readonly #readerOf: (range: Range) => RangeReader;
  readonly #first: readonly RangeReader[];
  readonly #later = new RecentCache<readonly RangeReader[]>(NULL_PATTERNS);

  constructor(keys: readonly Key[], readerOf: (range: Range) => RangeReader) {
    this.#keys = keys;
    this.#readerOf = readerOf;
    this.#first = [this.#reader([], keys)];
  }

  /** Null if a reader gave up. */
  *page(resolve: Resolver, scope: Scope, limit: number, after: Position | null): Work<ListPage | null> {
    const paged = withPosition(scope, after);
    let found: readonly Row[] = [];
    for (const read of after ? this.#readersAfter(after) : this.#first) {
      const more = yield* read(resolve, paged, rowsToFetch(limit - found.length, limit));
      if (!more) return null;
      found = found.concat(more);
      if (found.length > limit) break;
    }
    return pageOf(found, limit);
  }

  /**
   * What follows a position, as ranges in order: the ties on every key but the last, then on every
   * key but two, and so on. An index can seek to each, as it could not to one OR of them all.
   */
  #readersAfter(after: Position): readonly RangeReader[] {
    const isNull = this.#keys.map((key, index) => key.nullable && after[index] === null);
    return this.#later.get(isNull.join(), () => {
      const tied = this.#keys.map((key, index) =>
        isNull[index] ? sql`${key.sql} IS NULL` : isTied(key, index),
      );
      const levels = this.#keys.map((key, index) => {
        if (isNull[index]) return [];
        const before = tied.slice(0, index);
        const rest = this.#keys.slice(index + 1);
        // No key here is null. Each database's index is used only if the order is spelled as it has it.
        const values = this.#reader(
          [...before, isBeyond(key, index)],
          [{ ...key, nullable: key.nullable && key.descending }, ...rest],
        );
        return key.nullable ? [values, this.#reader([...before, sql`${key.sql} IS NULL`], rest)] : [values];
      });
      return levels.reverse().flat();
    });
  }

  #reader(conditions: readonly Sql[], order: readonly Key[]): RangeReader {
    return this.#readerOf({ conditions, order: orderBy(order) });
  }
}

/** For a statement that has `isTied` or `isBeyond`. */
export function withPosition(scope: Scope, after: Position | null): Scope {
  const values = (after ?? []).map((value) => (typeof value === "bigint" ? Decimal.of(value) : value));
  return bind(scope, "@page", values);
}

/** `index` is the key's place in a position. */
export function isTied(key: Key, index: number): Sql {
  return sql`${key.sql} = ${key.keyOf(pageValue(index))}`;
}

export function isBeyond(key: Key, index: number): Sql {
  return sql`${key.sql} ${key.descending ? "<" : ">"} ${key.keyOf(pageValue(index))}`;
}

function pageValue(index: number): Parameter {
  return (scope) => {
    const value = (lookUp(scope, "@page") as readonly (Decimal | string | null)[])[index] ?? null;
    return value instanceof Decimal ? value.units : value;
  };
}

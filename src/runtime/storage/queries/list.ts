import { RecentCache } from "../../../common/values/cache.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { fieldAt, fieldOf } from "../../../language/model/lookup.ts";
import type { Path, SortKey } from "../../../language/model/model.ts";
import { bind, lookUp, type Scope } from "../../../language/rules/scope.ts";
import type { Row, Work } from "../database.ts";
import { hasColumn, tableSql } from "../schema/tables.ts";
import {
  joined,
  type Parameter,
  requestOf,
  type Sql,
  type Statement,
  sql,
  statement,
} from "../sql/fragment.ts";
import type { Frame, TreePlan } from "../sql/frame.ts";
import { type ListSql, narrowed, selectFrom } from "../sql/lists.ts";
import { valueTerm } from "../sql/values.ts";
import { idInJson, readableShape, recordJson, visiblePath } from "./record-json.ts";
import { type Selection, selectedRows } from "./selection.ts";
import { asItIs, isAlwaysSet, type Sortable, sortable } from "./sort-keys.ts";
import { TreePlanner } from "./tree-planner.ts";

/** Where a page ended: the values that the last record is sorted by, then its id. */
export type Position = readonly (null | bigint | string)[];

export interface ListPage {
  /** JSON text, a record each. */
  readonly items: readonly string[];
  readonly next: Position | null;
}

/** Works out a statement's parameters, which may itself need the database. */
export type Resolver = <Result>(compute: () => Result) => Work<Result>;

interface Key extends Sortable {
  readonly sql: Sql;
  readonly descending: boolean;
  readonly nullable: boolean;
}

/** The statement that gives at most this many rows. */
type Limited = (limit: number) => Statement;

const NULL_PATTERNS = 32;

/**
 * Both databases plan a statement anew each time if its LIMIT is a parameter. A page's size is
 * rounded up to one of these, so that callers cannot make up statements without end.
 */
const PAGE_SIZES = [5, 10, 25, 50, 100, 200, 500];

/** The statements of one list. Paging is by keyset, so a deep page costs what the first does. */
export class ListQuery {
  readonly #rows: ListSql;
  readonly #json: Sql;
  /** The id is last. */
  readonly #keys: readonly Key[];
  /** The bare table, if a page picks its ids first. A sort would otherwise make the JSON of rows that it then drops. */
  readonly #rejoined: ListSql | null;
  readonly #first: Limited;
  readonly #later = new RecentCache<readonly Limited[]>(NULL_PATTERNS);
  /** Null unless the list searches a tree. */
  readonly #planner: TreePlanner | null;
  readonly #withPlan: (plan: TreePlan) => ListQuery;
  readonly count: Statement;

  constructor(outer: Frame, selection: Selection, sort: readonly SortKey[], extras: readonly Path[]) {
    const { access, entity } = selection;
    const trees = outer.trees ?? { plan: null, sizes: [] };
    const { frame, rows } = selectedRows({ ...outer, trees }, selection);
    const planned = new RecentCache<ListQuery>(3);
    this.#planner =
      trees.plan || trees.sizes.length === 0
        ? null
        : new TreePlanner(frame.dialect, trees.sizes, isIndexed(selection, sort));
    this.#withPlan = (plan) =>
      planned.get(
        plan,
        () => new ListQuery({ ...outer, trees: { plan, sizes: [] } }, selection, sort, extras),
      );
    // Ids never tie, so no key after the id matters.
    const idAt = sort.findIndex(({ path }) => path.join() === "id");
    const keys = (idAt < 0 ? sort : sort.slice(0, idAt)).map(({ path, descending }) => {
      const term = valueTerm(frame, visiblePath(access, entity, path));
      const field = fieldAt(frame.model, entity, path);
      const sorted = field.name === "id" ? asItIs(term.sql) : sortable(frame, access, field.type, term);
      return keyFrom(sorted, descending, path.length > 1 || !isAlwaysSet(field));
    });
    this.#rows = rows;
    this.#rejoined =
      trees.plan === "seek"
        ? { ...rows, from: [`${tableSql(entity.name)} ${rows.item.alias}`], where: [] }
        : null;
    this.#json = recordJson(frame, readableShape(access, false, extras), entity, rows.item);
    this.#keys = [...keys, keyFrom(asItIs(rows.item.sql), sort[idAt]?.descending ?? false, false)];
    this.#first = this.#select([], this.#keys);
    this.count = statement(selectFrom(rows, "count(*)"));
  }

  /** How many values a position has. */
  get positionLength(): number {
    return this.#keys.length;
  }

  *page(resolve: Resolver, scope: Scope, limit: number, after: Position | null): Work<ListPage> {
    if (this.#planner) {
      const choice = yield* this.#planner.choice(resolve, scope);
      const page = yield* this.#withPlan(choice.plan).page(resolve, scope, limit, after);
      // So few records match that every row had to climb.
      if (choice.plan === "climb" && !after && !page.next) choice.plan = "scan";
      return page;
    }
    const statements = after ? this.#statementsAfter(after) : [this.#first];
    const values = (after ?? []).map((value) => (typeof value === "bigint" ? Decimal.of(value) : value));
    const paged = bind(scope, "@page", values);
    let found: readonly Row[] = [];
    for (const each of statements) {
      const wanted = limit - found.length;
      // One more than the page shows whether there is a next.
      const limited = each((PAGE_SIZES.find((size) => size >= wanted) ?? limit) + 1);
      found = found.concat(yield yield* resolve(() => requestOf(limited, paged)));
      if (found.length > limit) break;
    }
    const last = found.length > limit ? found[limit - 1] : undefined;
    return {
      items: found.slice(0, limit).map((row) => row[0] as string),
      next: last ? [...(last.slice(1) as Position), idInJson(last[0] as string)] : null,
    };
  }

  /** The id of every record, in order. It is one statement, so it sees one snapshot. */
  *ids(resolve: Resolver, scope: Scope): Work<string[]> {
    const all = statement(
      sql`${selectFrom(this.#rows, this.#rows.item.sql)} ORDER BY ${orderOf(this.#keys)}`,
    );
    return (yield yield* resolve(() => requestOf(all, scope))).map(([id]) => id as string);
  }

  /** Those of the records that are still in the list, as JSON text in the order given. */
  *withIds(resolve: Resolver, scope: Scope, ids: readonly string[]): Work<string[]> {
    const isWanted = sql`${this.#rows.item.sql} IN (${joined(ids.map((id) => () => id))})`;
    const chosen = statement(
      selectFrom(narrowed(this.#rows, isWanted), joined([this.#rows.item.sql, this.#json])),
    );
    const found = new Map((yield yield* resolve(() => requestOf(chosen, scope))) as [string, string][]);
    return ids.flatMap((id) => found.get(id) ?? []);
  }

  /**
   * What follows a position, as ranges in order: the ties on every key but the last, then on every
   * key but two, and so on. An index can seek to each, as it could not to one OR of them all.
   */
  #statementsAfter(after: Position): readonly Limited[] {
    const pattern = after.map((value) => (value === null ? "n" : "v")).join("");
    return this.#later.get(pattern, () => {
      const tied = this.#keys.map((key, index) =>
        after[index] === null ? sql`${key.sql} IS NULL` : sql`${key.sql} = ${key.keyOf(pageValue(index))}`,
      );
      const levels = this.#keys.map((key, index) => {
        if (after[index] === null) return [];
        const before = tied.slice(0, index);
        const rest = this.#keys.slice(index + 1);
        const beyond = sql`${key.sql} ${key.descending ? "<" : ">"} ${key.keyOf(pageValue(index))}`;
        // No key here is null. Each database's index is used only if the order is spelled as it has it.
        const values = this.#select(
          [...before, beyond],
          [{ ...key, nullable: key.nullable && key.descending }, ...rest],
        );
        return key.nullable ? [values, this.#select([...before, sql`${key.sql} IS NULL`], rest)] : [values];
      });
      return levels.reverse().flat();
    });
  }

  #select(conditions: readonly Sql[], order: readonly Key[]): Limited {
    const selected = joined([this.#json, ...this.#keys.slice(0, -1).map((key) => key.value)]);
    const sorted = (rows: ListSql, columns: Sql): Sql =>
      sql`${selectFrom(rows, columns)} ORDER BY ${orderOf(order)}`;
    const rows = narrowed(this.#rows, ...conditions);
    const id = rows.item.sql;
    const byLimit = new RecentCache<Statement>(2 * PAGE_SIZES.length);
    return (limit) =>
      byLimit.get(String(limit), () => {
        const first = (columns: Sql): Sql => sql`${sorted(rows, columns)} LIMIT ${String(limit)}`;
        if (!this.#rejoined) return statement(first(selected));
        return statement(sorted(narrowed(this.#rejoined, sql`${id} IN (${first(id)})`), selected));
      });
  }
}

/** Whether an index gives this order: the id's, or a screen's by the record's own values. */
function isIndexed({ access, entity }: Selection, sort: readonly SortKey[]): boolean {
  const first = fieldOf(entity, sort[0]?.path[0] ?? "id");
  if (first.name === "id") return true;
  return (
    hasColumn(first) && !("entity" in first.type) && access.model.screens.some((each) => each.sort === sort)
  );
}

function keyFrom(sorted: Sortable, descending: boolean, nullable: boolean): Key {
  return { ...sorted, sql: sorted.keyOf(sorted.value), descending, nullable };
}

function orderOf(keys: readonly Key[]): Sql {
  return joined(
    keys.map((key) => sql`${key.sql}${key.descending ? " DESC" : ""}${key.nullable ? " NULLS LAST" : ""}`),
  );
}

function pageValue(index: number): Parameter {
  return (scope) => {
    const value = (lookUp(scope, "@page") as readonly (Decimal | string | null)[])[index] ?? null;
    return value instanceof Decimal ? value.units : value;
  };
}

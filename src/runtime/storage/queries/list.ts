import { definitionOf } from "../../../common/field-types/index.ts";
import { RecentCache } from "../../../common/values/cache.ts";
import { fieldAt, fieldOf } from "../../../language/model/lookup.ts";
import type { Path, SortKey } from "../../../language/model/model.ts";
import { conjunctsOf } from "../../../language/rules/build.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Work } from "../database.ts";
import { coverageOf, decidingKeys, isOwnOrder, pinnedBy } from "../orders/order.ts";
import { type KnownOrders, type ListParts, type OrderedPages, pagesByColumns } from "../orders/pages.ts";
import { pagesByReference } from "../orders/reference-pages.ts";
import { ownColumn } from "../schema/subsets.ts";
import { hasColumn, tableSql } from "../schema/tables.ts";
import { joined, requestOf, type Sql, type Statement, sql, statement } from "../sql/fragment.ts";
import type { Frame, TreePlan } from "../sql/frame.ts";
import { type ListSql, narrowed, selectFrom } from "../sql/lists.ts";
import { valueTerm } from "../sql/values.ts";
import { IdWindow } from "./id-window.ts";
import {
  type Key,
  Keyset,
  keyFrom,
  type ListPage,
  limited,
  orderBy,
  type Position,
  type Resolver,
} from "./keyset.ts";
import { readableShape, recordJson, visiblePath } from "./record-json.ts";
import { type Selection, selectedRows } from "./selection.ts";
import { asItIs, isAlwaysSet, sortable } from "./sort-keys.ts";
import { TreePlanner } from "./tree-planner.ts";
import { startsFromIndex } from "./word-search.ts";

export type { ListPage, Position, Resolver } from "./keyset.ts";

/** The statements of one list. */
export class ListQuery {
  readonly #rows: ListSql;
  readonly #json: Sql;
  /** The id is last. */
  readonly #keys: readonly Key[];
  readonly #keyset: Keyset;
  readonly #window: IdWindow | null;
  /** Null unless the list searches a tree. */
  readonly #planner: TreePlanner | null;
  readonly #withPlan: (plan: TreePlan) => ListQuery;
  /** Null unless an index made in the background could serve the order. */
  readonly ordered: OrderedPages | null;
  readonly count: Statement;

  constructor(outer: Frame, selection: Selection, sort: readonly SortKey[], extras: readonly Path[]) {
    const { access, entity } = selection;
    const trees = outer.trees ?? { plan: null, sizes: [] };
    const { frame, rows } = selectedRows({ ...outer, trees }, selection);
    const planned = new RecentCache<ListQuery>(3);
    this.#planner =
      trees.plan || trees.sizes.length === 0
        ? null
        : new TreePlanner(frame.dialect, trees.sizes, isIndexed(frame, selection, sort));
    this.#withPlan = (plan) =>
      planned.get(
        plan,
        () => new ListQuery({ ...outer, trees: { plan, sizes: [] } }, selection, sort, extras),
      );
    const deciding = decidingKeys(sort, (name) => isConstant(selection, name));
    const byId = deciding.find(({ path }) => path.join() === "id");
    const keys = deciding
      .filter((key) => key !== byId)
      .map(({ path, descending }) => {
        const term = valueTerm(frame, visiblePath(access, entity, path));
        const field = fieldAt(frame.model, entity, path);
        const sorted = field.name === "id" ? asItIs(term.sql) : sortable(frame, access, field.type, term);
        return keyFrom(sorted, descending, path.length > 1 || !isAlwaysSet(field));
      });
    this.#rows = rows;
    this.#json = recordJson(frame, readableShape(access, false, extras), entity, rows.item);
    this.#keys = [...keys, keyFrom(asItIs(rows.item.sql), byId?.descending ?? false, false)];
    const coverage = coverageOf(entity, access.reads(entity), selection.conditions);
    const parts: ListParts = {
      frame,
      selection,
      coverage: selection.words > 0 ? { ...coverage, isExact: false } : coverage,
      rows,
      keys: this.#keys,
      selected: joined([this.#json, ...keys.map((key) => key.value)]),
    };
    // A rare word and a small subtree are quicker from their own indexes.
    const seeks = startsFromIndex(selection) || trees.plan === "seek";
    this.#keyset = plainKeyset(parts, seeks);
    this.#window =
      !trees.plan && trees.sizes.length === 0 && wouldSortAll(parts) ? new IdWindow(parts) : null;
    this.ordered = seeks ? null : orderedPages(parts, deciding);
    this.count = statement(selectFrom(rows, "count(*)"));
  }

  /** How many values a position has. */
  get positionLength(): number {
    return this.#keys.length;
  }

  *page(
    resolve: Resolver,
    scope: Scope,
    limit: number,
    after: Position | null,
    known?: KnownOrders,
  ): Work<ListPage> {
    if (this.#planner) {
      const choice = yield* this.#planner.choice(resolve, scope);
      const page = yield* this.#withPlan(choice.plan).page(resolve, scope, limit, after, known);
      // So few records match that every row had to climb.
      if (choice.plan === "climb" && !after && !page.next) choice.plan = "scan";
      return page;
    }
    const page = this.#window
      ? yield* this.#window.page(resolve, scope, limit, after)
      : known && this.ordered && (yield* this.ordered.page(resolve, scope, limit, after, known));
    return page ?? ((yield* this.#keyset.page(resolve, scope, limit, after)) as ListPage);
  }

  /** The id of every record, in order. It is one statement, so it sees one snapshot. */
  *ids(resolve: Resolver, scope: Scope): Work<string[]> {
    const all = statement(
      sql`${selectFrom(this.#rows, this.#rows.item.sql)} ORDER BY ${orderBy(this.#keys)}`,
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
}

/** It never gives up. With `picksIdsFirst`, a sort does not make the JSON of rows that it then drops. */
function plainKeyset({ selection, rows, keys, selected }: ListParts, picksIdsFirst: boolean): Keyset {
  const id = rows.item.sql;
  const table = { ...rows, from: [`${tableSql(selection.entity.name)} ${rows.item.alias}`], where: [] };
  return new Keyset(keys, ({ conditions, order }) =>
    limited((limit) => {
      const sorted = (list: ListSql, columns: Sql): Sql =>
        sql`${selectFrom(list, columns)} ORDER BY ${order}`;
      const first = (columns: Sql): Sql =>
        sql`${sorted(narrowed(rows, ...conditions), columns)} LIMIT ${String(limit)}`;
      return picksIdsFirst
        ? sorted(narrowed(table, sql`${id} IN (${first(id)})`), selected)
        : first(selected);
    }),
  );
}

/** Whether it is a whole list in the order of its ids, under a grant that no one index serves in that order. */
function wouldSortAll({ frame, selection, coverage, keys }: ListParts): boolean {
  const isWhole = selection.conditions.length === 0 && selection.words === 0;
  return (
    isWhole &&
    keys.length === 1 &&
    !coverage.isExact &&
    coverage.pins.length === 0 &&
    !frame.dialect.estimatesGrants
  );
}

/** Whether the reader sees this column in every record that they may read. An index knows nothing of what is hidden. */
function isAlwaysShown({ access, entity }: Selection, path: Path): boolean {
  return ownColumn(entity, visiblePath(access, entity, path)) !== null;
}

/** As `owner` is in a list of one's own records. */
function isConstant(selection: Selection, name: string): boolean {
  const { access, entity, conditions } = selection;
  const isPinned = [access.reads(entity), ...conditions]
    .flatMap(conjunctsOf)
    .some((condition) => pinnedBy(entity, condition)?.name === name);
  return isPinned && isAlwaysShown(selection, [name]);
}

function orderedPages(parts: ListParts, sort: readonly SortKey[]): OrderedPages | null {
  const { selection, coverage, keys } = parts;
  const { entity } = selection;
  if (keys.length === 1 || !sort.every(({ path }) => isAlwaysShown(selection, path))) return null;
  if (sort.every((key) => isOwnOrder(entity, key))) return pagesByColumns(parts, sort);
  const field = fieldOf(entity, sort[0]?.path[0] ?? "id");
  if (keys.length > 2 || !coverage.isExact || !("entity" in field.type)) return null;
  return pagesByReference(parts, field, field.type.entity);
}

/** Whether an ordinary index gives this order: the id's, or a screen's by the record's own values. */
function isIndexed({ dialect }: Frame, { access, entity }: Selection, sort: readonly SortKey[]): boolean {
  const first = fieldOf(entity, sort[0]?.path[0] ?? "id");
  if (first.name === "id") return true;
  if (!hasColumn(first) || "entity" in first.type) return false;
  const canBe = dialect.indexesTextOrder || definitionOf(first.type).sortBy !== "text";
  return canBe && access.model.screens.some((each) => each.sort === sort);
}

import type { Value } from "../../../common/values/value.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Field } from "../../../language/model/model.ts";
import { bind, lookUp, type Scope } from "../../../language/rules/scope.ts";
import { TEXT } from "../../../language/rules/types.ts";
import type { Row, Work } from "../database.ts";
import {
  isBeyond,
  isTied,
  type Key,
  limited,
  orderBy,
  pageOf,
  type Resolver,
  rowsToFetch,
  withPosition,
} from "../queries/keyset.ts";
import { selectedRows } from "../queries/selection.ts";
import { sortable } from "../queries/sort-keys.ts";
import { columnSql } from "../schema/tables.ts";
import { joined, type Sql, sql } from "../sql/fragment.ts";
import { anyRow, type ListSql, narrowed, selectFrom, tableList, unpacked } from "../sql/lists.ts";
import { keyColumn } from "../sqlite/order-indexes.ts";
import { type Order, orderFor, titleColumn } from "./order.ts";
import { entriesOf, isUsable, type ListParts, type OrderedPages } from "./pages.ts";

// No index of a table can hold the titles of what it refers to, since they depend on the reader, and a renamed customer
// would rewrite all of its orders. So a page starts from the titles, and takes each target's rows by index.

/** Where a stretch of the list lies: at its start, or at or past the title of a position. */
type Stretch = "first" | "tied" | "beyond";

type Readers = Record<
  "targets" | "indexedTargets" | "several" | "one" | "untitled",
  ReturnType<typeof limited>
>;

/** For a list sorted by one reference, whose conditions an index covers exactly. */
export function pagesByReference(parts: ListParts, field: Field, targetName: string): OrderedPages {
  const { frame, selection, rows, keys, selected } = parts;
  const { dialect } = frame;
  const { model } = selection.access;
  const [byTitle, byId] = keys as [Key, Key];
  const coverage = { ...parts.coverage, pins: [...parts.coverage.pins, { field, condition: null }] };
  const order = orderFor(model, dialect, coverage, [{ path: ["id"], descending: byId.descending }]);
  const { isTable } = dialect.orderIndexes;
  const column = ({ item }: ListSql): string => columnSql(item.alias as string, field.name);

  /** The id as the index has it. */
  const idIn = ({ item }: ListSql): Key => ({
    ...byId,
    sql: isTable ? `${item.alias}.${keyColumn(0)}` : item.sql,
  });
  const idsIn = (stretch: Stretch, id: Key): Sql[] => (stretch === "tied" ? [isBeyond(id, 1)] : []);

  function referrersOf(target: Sql, stretch: Stretch): ListSql {
    const all = isTable ? entriesOf(frame, coverage, order) : selectedRows(frame, selection).rows;
    return narrowed(all, sql`${column(all)} = ${target}`, ...idsIn(stretch, idIn(all)));
  }

  /** The list's rows that meet a condition on the reference. */
  function rowsWhere(stretch: Stretch, condition: (reference: string) => Sql): { rows: ListSql; id: Key } {
    const entries = isTable ? entriesOf(frame, coverage, order) : rows;
    const id = idIn(entries);
    const chosen = [condition(column(entries)), ...idsIn(stretch, id)];
    if (!isTable) return { rows: narrowed(rows, ...chosen), id };
    const from = [joined([...entries.from, ...rows.from], " CROSS JOIN ")];
    const isSameRow = `${rows.item.alias}._row = ${entries.item.alias}._row`;
    return { rows: narrowed({ ...rows, from }, ...entries.where, ...chosen, isSameRow), id };
  }

  const sorted = (list: ListSql, by: readonly Key[], limit: number): Sql =>
    sql`${selectFrom(list, selected)} ORDER BY ${orderBy(by)} LIMIT ${String(limit)}`;
  const chosen = (scope: Scope): readonly string[] => lookUp(scope, "@targets") as readonly string[];
  const ids = unpacked(frame, dialect.parameter({ kind: "list", item: TEXT }, chosen).sql, { type: TEXT });

  const target = entityOf(model, targetName);
  const title = titleColumn(selection.access, target, false);
  const wholeTarget = { entity: target, pins: [], subsets: [], isExact: true };
  const titleOrder =
    title && orderFor(model, dialect, wholeTarget, [{ path: [title.name], descending: byTitle.descending }]);

  /** The targets that have a title, and its key. */
  function titledTargets(through: Order | null): { targets: ListSql; key: Key } {
    const all = tableList(frame, targetName);
    const { value, keyOf } = sortable(frame, selection.access, field.type, all.item);
    if (!through) {
      const key = { ...byTitle, sql: keyOf(value) };
      return { targets: narrowed(all, sql`${key.sql} IS NOT NULL`), key };
    }
    const side = frame.newAlias();
    const key = { ...byTitle, sql: `${side}.${keyColumn(0)}` };
    const from = [joined([`${through.name} ${side}`, ...all.from], " CROSS JOIN ")];
    const where = [`${side}._row = ${all.item.alias}._row`, `typeof(${key.sql}) = 'text'`];
    return { targets: narrowed({ ...all, from }, ...where), key };
  }

  /** Selects the first targets that have rows: each one's id, its rank among titles, and its rows up to the limit. */
  function selectTargets(through: Order | null, stretch: Stretch, limit: number): Sql {
    const { targets, key } = titledTargets(through);
    const inStretch = { first: [], tied: [isTied(key, 0)], beyond: [isBeyond(key, 0)] }[stretch];
    const used = narrowed(targets, ...inStretch, anyRow(referrersOf(targets.item.sql, stretch)));
    const columns = sql`${targets.item.sql} AS id, ${key.sql} AS title_key`;
    const direction = `${byTitle.descending ? " DESC" : ""}${through ? "" : " NULLS LAST"}`;
    const first = sql`(${selectFrom(used, columns)} ORDER BY title_key${direction} LIMIT ${String(limit + 1)}) targets`;
    const counted = selectFrom(referrersOf("targets.id", stretch), "1");
    const count = sql`(SELECT count(*) FROM (${counted} LIMIT ${String(limit)}) counted)`;
    return sql`SELECT id, dense_rank() OVER (ORDER BY title_key${direction}) AS place, ${count} FROM ${first} ORDER BY place`;
  }

  function readersFor(stretch: Stretch): Readers {
    const several = rowsWhere(stretch, (reference) =>
      dialect.seekEach(reference, selectFrom(ids, ids.item.sql)),
    );
    const one = rowsWhere(stretch, (reference) => sql`${reference} = ${(scope) => chosen(scope)[0] ?? null}`);
    const untitled = narrowed(rows, sql`${byTitle.value} IS NULL`, ...idsIn(stretch, byId));
    return {
      targets: limited((limit) => selectTargets(null, stretch, limit)),
      indexedTargets: limited((limit) => selectTargets(titleOrder, stretch, limit)),
      several: limited((limit) => sorted(several.rows, keys, limit)),
      one: limited((limit) => sorted(one.rows, [one.id], limit)),
      untitled: limited((limit) => sorted(untitled, [byId], limit)),
    };
  }
  const readers = { first: readersFor("first"), tied: readersFor("tied"), beyond: readersFor("beyond") };

  /** More than `wanted` of a stretch's rows that have a title, or else all of them. Null gives up. */
  function* titledRows(
    resolve: Resolver,
    scope: Scope,
    stretch: Stretch,
    wanted: number,
    fetched: number,
    isIndexed: boolean,
  ): Work<Row[] | null> {
    const read = readers[stretch];
    const targets = yield* (isIndexed ? read.indexedTargets : read.targets)(resolve, scope, fetched);
    const lastRank = rankOfRow(targets, wanted + 1);
    // Targets that were not fetched may have the same title.
    if (targets.length > fetched && targets.at(-1)?.[1] === lastRank) return null;
    const idsWhere = (isChosen: (rank: bigint) => boolean): Value[] =>
      targets.flatMap(([id, rank]) => (isChosen(rank as bigint) ? (id as string) : []));
    const last = idsWhere((rank) => rank === lastRank);
    // The last target may have any number of rows, of which the index gives the first. The others' fit the page.
    const several = idsWhere(
      (rank) => lastRank === null || rank < lastRank || (rank === lastRank && last.length > 1),
    );
    return [
      ...(several.length > 0 ? yield* read.several(resolve, bind(scope, "@targets", several), fetched) : []),
      ...(last.length === 1 ? yield* read.one(resolve, bind(scope, "@targets", last), fetched) : []),
    ];
  }

  return {
    orders: titleOrder ? [order, titleOrder] : [order],
    *page(resolve, unpaged, limit, after, known) {
      if (!(yield* isUsable(frame, known, order))) return null;
      const scope = withPosition(unpaged, after);
      const fetched = rowsToFetch(limit);
      if (after?.[0] === null) return pageOf(yield* readers.tied.untitled(resolve, scope, fetched), limit);
      const isIndexed = isTable && titleOrder !== null && (yield* isUsable(frame, known, titleOrder));
      const found: Row[] = [];
      for (const stretch of after ? (["tied", "beyond"] as const) : (["first"] as const)) {
        const more = yield* titledRows(resolve, scope, stretch, limit - found.length, fetched, isIndexed);
        if (!more) return null;
        if (found.push(...more) > limit) return pageOf(found, limit);
      }
      return pageOf([...found, ...(yield* readers.first.untitled(resolve, scope, fetched))], limit);
    },
  };
}

/** The rank of the target that has this row of the list; null if all have fewer. */
function rankOfRow(targets: readonly Row[], row: number): bigint | null {
  let rows = 0;
  for (const [, rank, count] of targets) {
    rows += Number(count);
    if (rows >= row) return rank as bigint;
  }
  return null;
}

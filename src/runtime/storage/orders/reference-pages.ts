import type { Value } from "../../../common/values/value.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Field } from "../../../language/model/model.ts";
import { bind, lookUp, type Scope } from "../../../language/rules/scope.ts";
import { TEXT } from "../../../language/rules/types.ts";
import type { Row } from "../database.ts";
import { type Key, limited, orderBy, pageOf, rowsToFetch } from "../queries/keyset.ts";
import { selectedRows } from "../queries/selection.ts";
import { sortKey } from "../queries/sort-keys.ts";
import { columnSql } from "../schema/tables.ts";
import { joined, type Sql, sql } from "../sql/fragment.ts";
import { anyRow, type ListSql, narrowed, selectFrom, tableList, unpacked } from "../sql/lists.ts";
import { keyColumn } from "../sqlite/order-indexes.ts";
import { type Order, orderFor, titleColumn } from "./order.ts";
import { entriesOf, isUsable, type ListParts, type OrderedPages } from "./pages.ts";

// No index of a table can hold the titles of what it refers to, since they depend on the reader, and a renamed customer
// would rewrite all of its orders. So the first page starts from the titles, and takes each target's rows by index.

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

  function referrersOf(target: Sql): ListSql {
    const all = isTable ? entriesOf(frame, coverage, order) : selectedRows(frame, selection).rows;
    return narrowed(all, sql`${column(all)} = ${target}`);
  }

  /** The list's rows that meet a condition on the reference. */
  function rowsWhere(condition: (reference: string) => Sql): { rows: ListSql; id: Key } {
    if (!isTable) return { rows: narrowed(rows, condition(column(rows))), id: byId };
    const entries = entriesOf(frame, coverage, order);
    const { alias } = entries.item;
    const from = [joined([...entries.from, ...rows.from], " CROSS JOIN ")];
    const where = [...entries.where, condition(column(entries)), `${rows.item.alias}._row = ${alias}._row`];
    return { rows: narrowed({ ...rows, from }, ...where), id: { ...byId, sql: `${alias}.${keyColumn(0)}` } };
  }

  const sorted = (list: ListSql, by: readonly Key[], limit: number): Sql =>
    sql`${selectFrom(list, selected)} ORDER BY ${orderBy(by)} LIMIT ${String(limit)}`;
  const chosen = (scope: Scope): readonly string[] => lookUp(scope, "@targets") as readonly string[];
  const ids = unpacked(frame, dialect.parameter({ kind: "list", item: TEXT }, chosen).sql, { type: TEXT });
  const ofSeveral = rowsWhere((reference) => dialect.seekEach(reference, selectFrom(ids, ids.item.sql)));
  const ofOne = rowsWhere((reference) => sql`${reference} = ${(scope) => chosen(scope)[0] ?? null}`);
  const readSeveral = limited((limit) => sorted(ofSeveral.rows, keys, limit));
  const readOne = limited((limit) => sorted(ofOne.rows, [ofOne.id], limit));
  const readUntitled = limited((limit) =>
    sorted(narrowed(rows, sql`${byTitle.value} IS NULL`), [byId], limit),
  );

  const target = entityOf(model, targetName);
  const title = titleColumn(selection.access, target, false);
  const wholeTarget = { entity: target, pins: [], subsets: [], isExact: true };
  const titleOrder =
    title && orderFor(model, dialect, wholeTarget, [{ path: [title.name], descending: byTitle.descending }]);

  /** Selects the first targets that have a title and rows: each one's id, its rank among titles, and its rows up to the limit. */
  function selectTargets(through: Order | null, limit: number): Sql {
    const all = tableList(frame, targetName);
    const key = sortKey(frame, selection.access, field.type, all.item);
    const side = frame.newAlias();
    const source = through
      ? narrowed(
          { ...all, from: [joined([`${through.name} ${side}`, ...all.from], " CROSS JOIN ")] },
          `${side}._row = ${all.item.alias}._row`,
          `typeof(${side}.${keyColumn(0)}) = 'text'`,
        )
      : narrowed(all, sql`${key} IS NOT NULL`);
    const used = narrowed(source, anyRow(referrersOf(all.item.sql)));
    const columns = sql`${all.item.sql} AS id, ${through ? `${side}.${keyColumn(0)}` : key} AS title_key`;
    const direction = `${byTitle.descending ? " DESC" : ""}${through ? "" : " NULLS LAST"}`;
    const first = sql`(${selectFrom(used, columns)} ORDER BY title_key${direction} LIMIT ${String(limit + 1)}) targets`;
    const count = sql`(SELECT count(*) FROM (${selectFrom(referrersOf("targets.id"), "1")} LIMIT ${String(limit)}) counted)`;
    return sql`SELECT id, dense_rank() OVER (ORDER BY title_key${direction}) AS place, ${count} FROM ${first} ORDER BY place`;
  }
  const readTargets = limited((limit) => selectTargets(null, limit));
  const readIndexedTargets = limited((limit) => selectTargets(titleOrder, limit));

  return {
    orders: titleOrder ? [order, titleOrder] : [order],
    servesLaterPages: false,
    *page(resolve, scope, limit, after, known) {
      if (after || !(yield* isUsable(frame, known, order))) return null;
      const fetched = rowsToFetch(limit);
      const isIndexed = isTable && titleOrder && (yield* isUsable(frame, known, titleOrder));
      const targets = yield* (isIndexed ? readIndexedTargets : readTargets)(resolve, scope, fetched);
      const lastRank = rankOfRow(targets, limit + 1);
      // Targets that were not fetched may have the same title.
      if (targets.length > fetched && targets.at(-1)?.[1] === lastRank) return null;
      const idsWhere = (isChosen: (rank: bigint) => boolean): Value[] =>
        targets.flatMap(([id, rank]) => (isChosen(rank as bigint) ? (id as string) : []));
      const last = idsWhere((rank) => rank === lastRank);
      // The last target may have any number of rows, of which the index gives the first. The others' fit the page.
      const several = idsWhere(
        (rank) => lastRank === null || rank < lastRank || (rank === lastRank && last.length > 1),
      );
      const found = [
        ...(several.length > 0 ? yield* readSeveral(resolve, bind(scope, "@targets", several), fetched) : []),
        ...(last.length === 1 ? yield* readOne(resolve, bind(scope, "@targets", last), fetched) : []),
        ...(lastRank === null ? yield* readUntitled(resolve, scope, fetched) : []),
      ];
      return pageOf(found, limit);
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

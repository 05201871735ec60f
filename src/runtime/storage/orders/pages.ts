import type { SortKey } from "../../../language/model/model.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import { firstRow, type Work } from "../database.ts";
import { type Key, Keyset, type ListPage, limited, type Position, type Resolver } from "../queries/keyset.ts";
import type { Selection } from "../queries/selection.ts";
import { conditionSql } from "../sql/conditions.ts";
import { conjunction, joined, type Sql, sql } from "../sql/fragment.ts";
import { binding, type Frame, rowTerm } from "../sql/frame.ts";
import { type ListSql, narrowed, selectFrom } from "../sql/lists.ts";
import { keyColumn, SELECT_IF_CURRENT, storedKey } from "../sqlite/order-indexes.ts";
import { type Coverage, type Order, orderFor } from "./order.ts";

/** What a node knows of the indexes that are made in the background. */
export interface KnownOrders {
  isReady(order: Order): boolean;
  /** Its side table was found behind, or gone. */
  noteStale(order: Order): void;
}

/** A list's SQL, as every way of paging it needs it. */
export interface ListParts {
  readonly frame: Frame;
  readonly selection: Selection;
  readonly coverage: Coverage;
  readonly rows: ListSql;
  /** The id is last. */
  readonly keys: readonly Key[];
  /** A record's JSON, then its values for all keys but the id. */
  readonly selected: Sql;
}

/** A way to a page that needs the indexes of some orders. It gives what the plain query would, or null. */
export interface OrderedPages {
  /** The first is the list's own. */
  readonly orders: readonly Order[];
  page(
    resolve: Resolver,
    scope: Scope,
    limit: number,
    after: Position | null,
    known: KnownOrders,
  ): Work<ListPage | null>;
}

/** For each row of a page, how many entries are tried against a filter that the index does not cover. */
const TRIES_PER_ROW = 40;

/** Whether this snapshot can be read through the order's index. */
export function* isUsable({ dialect }: Frame, known: KnownOrders, order: Order): Work<boolean> {
  if (!known.isReady(order)) return false;
  if (!dialect.orderIndexes.isTable || (yield* firstRow(SELECT_IF_CURRENT, [order.name]))) return true;
  known.noteStale(order);
  return false;
}

/** The entries of a side table that have the list's pinned values. Its columns for those have the entity's names. */
export function entriesOf(frame: Frame, { entity, pins }: Coverage, order: Order): ListSql {
  const item = rowTerm(entity.name, frame.newAlias());
  const pinned = pins.flatMap(({ condition }) =>
    condition ? [conditionSql(binding(frame, "this", item), condition)] : [],
  );
  return { from: [`${order.name} ${item.alias}`], where: pinned, order: [], item };
}

/** For a list sorted by its own columns. Where the index is an ordinary one, the plain query uses it. */
export function pagesByColumns(parts: ListParts, sort: readonly SortKey[]): OrderedPages {
  const { frame, selection, coverage } = parts;
  const order = orderFor(selection.access.model, frame.dialect, coverage, sort);
  const keyset = frame.dialect.orderIndexes.isTable ? sideTableKeyset(parts, order) : null;
  return {
    orders: [order],
    *page(resolve, scope, limit, after, known) {
      if (!keyset || !(yield* isUsable(frame, known, order))) return null;
      return yield* keyset.page(resolve, scope, limit, after);
    },
  };
}

/** The side table gives only the order. Each row is still read from its own table, under the grant and every filter. */
function sideTableKeyset({ frame, coverage, rows, keys, selected }: ListParts, order: Order): Keyset {
  const entries = entriesOf(frame, coverage, order);
  const alias = entries.item.alias as string;
  const stored = keys.map(
    (key, position): Key => ({
      ...key,
      sql: `${alias}.${keyColumn(position)}`,
      keyOf: (value) => storedKey(key.keyOf(value), key.descending),
      nullable: false,
    }),
  );
  const tries = (limit: number): string => String(coverage.isExact ? limit : limit * TRIES_PER_ROW);
  return new Keyset(stored, (range) => {
    const inRange = narrowed(entries, ...range.conditions);
    const read = limited((limit) => {
      const tried = sql`(${selectFrom(inRange, "*")} ORDER BY ${range.order} LIMIT ${tries(limit)}) ${alias}`;
      const where = conjunction([`${rows.item.alias}._row = ${alias}._row`, ...rows.where]);
      const source = joined([tried, ...rows.from], " CROSS JOIN ");
      return sql`SELECT ${selected} FROM ${source} WHERE ${where} ORDER BY ${range.order} LIMIT ${String(limit)}`;
    });
    const readUntried = limited((limit) => sql`${selectFrom(inRange, "1")} LIMIT 1 OFFSET ${tries(limit)}`);
    return function* (resolve, scope, limit) {
      const found = yield* read(resolve, scope, limit);
      if (found.length === limit) return found;
      // So few rows pass the filter that the plain query, which may have an index for it, is the better way.
      // An entry can also have lost its row, since another tool's REPLACE sets off no trigger for the row that it deletes.
      return (yield* readUntried(resolve, scope, limit)).length > 0 ? null : found;
    };
  });
}

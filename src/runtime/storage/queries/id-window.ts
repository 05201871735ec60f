import { RecentCache } from "../../../common/values/cache.ts";
import type { RecordValue } from "../../../common/values/value.ts";
import { lookUp, type Scope } from "../../../language/rules/scope.ts";
import type { Work } from "../database.ts";
import type { ListParts } from "../orders/pages.ts";
import { conditionSql } from "../sql/conditions.ts";
import { type Sql, sql } from "../sql/fragment.ts";
import { narrowed, selectFrom } from "../sql/lists.ts";
import { Keyset, type ListPage, limited, type Position, type Resolver } from "./keyset.ts";

/** So a reader who sees one record in this many gets a full page. */
const TESTED_PER_ROW = 30;

const REMEMBERED_VIEWERS = 10_000;
const PAGES_BETWEEN_TRIES = 500;

/**
 * Pages of a list in the order of its ids, for a grant such as `owner = me or owner.manager = me`. SQLite would collect all
 * that the grant shows and sort it. For someone who sees much of the table, it is quicker to test the next few records in order.
 */
export class IdWindow {
  readonly #keyset: Keyset;
  readonly #rests = new RecentCache<{ pages: number }>(REMEMBERED_VIEWERS);

  constructor({ frame, selection: { access, entity }, rows, keys, selected }: ListParts) {
    const id = rows.item.sql;
    const all = { ...rows, where: [] };
    // No index serves IS TRUE.
    const isShown = sql`(${conditionSql({ ...frame, testsEachRow: true }, access.reads(entity))}) IS TRUE`;
    const before = keys[0]?.descending ? ">" : "<";
    this.#keyset = new Keyset(keys, ({ conditions, order }) => {
      const next = narrowed(all, ...conditions);
      const end = (limit: number): Sql =>
        sql`${selectFrom(next, id)} ORDER BY ${order} LIMIT 1 OFFSET ${String(limit * TESTED_PER_ROW)}`;
      const read = limited(
        (limit) =>
          sql`${selectFrom(narrowed(next, sql`${id} ${before} (${end(limit)})`, isShown), selected)} ORDER BY ${order} LIMIT ${String(limit)}`,
      );
      return function* (resolve, scope, limit) {
        const found = yield* read(resolve, scope, limit);
        return found.length === limit ? found : null;
      };
    });
  }

  /** Null unless those records fill the page. After such a first page, the reader's next ones are not tried. */
  *page(resolve: Resolver, scope: Scope, limit: number, after: Position | null): Work<ListPage | null> {
    const viewer = (lookUp(scope, "me") as RecordValue | null)?.id ?? "";
    const rest = this.#rests.get(viewer, () => ({ pages: 0 }));
    if (rest.pages-- > 0) return null;
    const page = yield* this.#keyset.page(resolve, scope, limit, after);
    rest.pages = page || after ? 0 : PAGES_BETWEEN_TRIES;
    return page;
  }
}

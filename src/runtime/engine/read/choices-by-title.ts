import { memoized } from "../../../common/values/cache.ts";
import type { Entity } from "../../../language/model/model.ts";
import type { Access } from "../../policy/access.ts";
import type { Work } from "../../storage/database.ts";
import { titleColumn } from "../../storage/orders/order.ts";
import type { ChoicePosition } from "../../storage/queries/choices.ts";
import { ListQuery } from "../../storage/queries/list.ts";
import { newFrame } from "../../storage/sql/frame.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import type { OrderIndexes } from "./order-indexes.ts";

const queries = memoized((_access: Access) => new Map<Entity, ListQuery>());

/** A picker that nothing narrows is the list by title, and so can use that order's index. Null unless the title is a column of text. */
export function* choicesByTitle(
  { access, runtime, resolve, scope }: UnitOfWork,
  indexes: OrderIndexes,
  entity: Entity,
  limit: number,
  after: ChoicePosition | null,
): Work<ChoicePosition[] | null> {
  const title = titleColumn(access, entity, true)?.name;
  if (!title) return null;
  const selection = { access, entity, conditions: [], words: 0 };
  const query =
    queries(access).get(entity) ??
    new ListQuery(
      newFrame(runtime, { watched: true }),
      selection,
      [{ path: [title], descending: false }],
      [],
    );
  queries(access).set(entity, query);
  if (!query.ordered) return null;
  const began = performance.now();
  const { items, next } = yield* query.page(resolve, scope, limit, after && [after[1], after[0]], indexes);
  indexes.notePage(query.ordered.orders, next && performance.now() - began);
  return items.map((json) => JSON.parse(json)).map((record) => [record.id, record[title], 0n]);
}

import { definitionOf } from "../../../common/field-types/index.ts";
import { memoized } from "../../../common/values/cache.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Model, SortKey } from "../../../language/model/model.ts";
import { allOf, TRUE } from "../../../language/rules/build.ts";
import type { Dialect } from "../dialect.ts";
import { pickedEntities } from "../schema/indexes.ts";
import { grantsFor, listsOf, type ScreenList } from "../schema/screen-lists.ts";
import { coverageOf, decidingKeys, isOwnOrder, type Order, orderFor } from "./order.ts";

export interface DeclaredOrder {
  readonly order: Order;
  /** Whether a migration makes its index. If not, it is made in the background, without waiting to be asked for. */
  readonly isMigrated: boolean;
}

/** The orders of the specification's own screens and pickers, by name. */
export const declaredOrders: (model: Model) => (dialect: Dialect) => ReadonlyMap<string, DeclaredOrder> =
  memoized((model: Model) =>
    memoized((dialect: Dialect) => {
      const picked = pickedEntities(model);
      const orders = [...model.entities.values()].flatMap((entity) => {
        const byTitle =
          picked.has(entity.name) && entity.title ? [{ path: [entity.title], descending: false }] : [];
        const picker: ScreenList = { where: TRUE, lane: [], sort: byTitle, roles: [] };
        return [picker, ...listsOf(model, entity)].flatMap((list) => ordersOf(model, dialect, entity, list));
      });
      return new Map(orders.map((each) => [each.order.name, each]));
    }),
  );

function ordersOf(model: Model, dialect: Dialect, entity: Entity, list: ScreenList): DeclaredOrder[] {
  const grants = model.grants.filter((grant) => grant.entity === entity.name && grant.can === "read");
  const isText = ({ path }: SortKey): boolean =>
    definitionOf(fieldOf(entity, path.join()).type).sortBy === "text";
  return [...grantsFor(list.roles, grants), null].flatMap((grant) => {
    const covered = coverageOf(entity, allOf([entity.within ?? TRUE, grant?.where ?? TRUE]), [list.where]);
    const pins = [
      ...covered.pins,
      ...list.lane.map((name) => ({ field: fieldOf(entity, name), condition: null })),
    ];
    const sort = decidingKeys(list.sort ?? [], (name) => pins.some(({ field }) => field.name === name));
    if (sort.length === 0 || !sort.every((key) => isOwnOrder(entity, key))) return [];
    const order = orderFor(model, dialect, { ...covered, pins }, sort);
    return { order, isMigrated: dialect.indexesTextOrder || !sort.some(isText) };
  });
}

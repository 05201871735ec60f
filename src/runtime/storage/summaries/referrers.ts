import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { conjunctsOf, fieldRule, isVariable, TRUE, thisRecord } from "../../../language/rules/build.ts";
import { substituted } from "../../../language/rules/substitute.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { nodesOf } from "../../../language/rules/walk.ts";
import type { Aggregation } from "../queries/aggregation.ts";
import { hasColumn } from "../schema/tables.ts";
import { type Column, columnOf } from "./columns.ts";
import { questionOf } from "./rewriting.ts";

/** In an aggregation of referring records, it stands for the one that they refer to. No rule can name it. */
export const OWNER = "@owner";

/** The records of `entity` whose `link` is `owner`, and which meet `where`. The last two rules are about such a record. */
export interface Referrers {
  readonly owner: Rule;
  readonly entity: Entity;
  readonly link: Rule;
  readonly where: Rule;
}

/** For `payments` and `customer.orders[state = "Placed"]`; null for any other list. */
export function referrersOf(model: Model, list: Rule): Referrers | null {
  const filter = list.kind === "filter" ? list : null;
  const whole = filter?.list ?? list;
  if (whole.kind !== "field" || (filter && readsThis(filter.body))) return null;
  const { type, formula } = fieldOf(entityOf(model, whole.entity), whole.field);
  if (type.kind !== "referrers" || formula) return null;
  const entity = entityOf(model, type.entity);
  const via = fieldOf(entity, type.via);
  if (via.type.kind !== "reference" || !hasColumn(via)) return null;
  const self = thisRecord(entity.name);
  const where = filter ? substituted(filter.body, new Map([[filter.variable, () => self]])) : TRUE;
  return { owner: whole.of, entity, link: fieldRule(self, via), where };
}

/** For one field of such a list, as in `payments.amount`. */
export function referrerValuesOf(model: Model, list: Rule): { others: Referrers; field: Field } | null {
  if (list.kind !== "map" || list.body.kind !== "field" || !isVariable(list.body.of, list.variable))
    return null;
  const others = referrersOf(model, list.list);
  return others && { others, field: fieldOf(others.entity, list.body.field) };
}

/** The column that the aggregation holds equal to `OWNER`, if there is one. */
export function ownerColumnOf(aggregation: Aggregation): Column | null {
  const question = questionOf(aggregation);
  if (!question) return null;
  const [column = null] = conjunctsOf(question.where).flatMap((each) =>
    each.kind === "equal" && isVariable(each.right, OWNER)
      ? (columnOf(question.model, question.entity, each.left) ?? [])
      : [],
  );
  return column;
}

/** Within an `about` too, where the filter's item would otherwise be taken for another record. */
function readsThis(rule: Rule): boolean {
  return nodesOf(rule).some((node) => isVariable(node, "this") || node.kind === "about");
}

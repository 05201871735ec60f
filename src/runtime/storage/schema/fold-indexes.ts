import { columnsOf, foldOf } from "../../../language/model/folds.ts";
import { rulesOf } from "../../../language/model/inventory.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { conjunctsOf, isVariable } from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { nodesOf } from "../../../language/rules/walk.ts";
import { hasColumn } from "./tables.ts";

/** Text could be too long for an index, and a wide index is no quicker than its table. */
const SHORT_KINDS: readonly Rule["type"]["kind"][] = ["number", "date", "date-time", "boolean", "record"];
const MOST_COLUMNS = 6;

/**
 * The columns of a covering index for each running total that writes check, such as
 * `sum(account.entries[day <= this.day].amount)`: the list, the order, and then the rest that it reads.
 */
export function runningTotalColumns(model: Model, entity: Entity): string[][] {
  const rules = rulesOf(model).filter(({ place }) => ["validation", "Formula", "When"].includes(place));
  return rules
    .flatMap(({ rule }) => nodesOf(rule))
    .flatMap((node) => {
      const fold = foldOf(model, node);
      const key = fold?.slices[0]?.key;
      if (fold?.entity !== entity.name || !key || !fold.value || entity.parent) return [];
      const pieces = [...fold.partition.map(({ own }) => own), key, ...columnsOf(fold), fold.condition];
      const read = pieces
        .flatMap(nodesOf)
        .flatMap((each) => (each.kind === "field" && isVariable(each.of, fold.item) ? each.field : []));
      const names = [...new Set([...read, "id"])];
      const isShort = (field: Field): boolean =>
        field.name === "id" ||
        (hasColumn(field) &&
          field.formula?.stored !== false &&
          (SHORT_KINDS.includes(field.ruleType.kind) || field.type.kind === "one of"));
      const fits = names.length <= MOST_COLUMNS && names.every((name) => isShort(fieldOf(entity, name)));
      return fits && fold.partition.length > 0 ? [names] : [];
    });
}

/**
 * The columns of an index for each way back that a formula or a validation narrows to some states, such as
 * `orders[state = "Placed"]`. Without it the rule would read all the finished records too.
 */
export function stateFilterColumns(model: Model, entity: Entity): string[][] {
  if (!entity.workflow) return [];
  const rules = rulesOf(model).filter(({ place }) => ["validation", "Formula"].includes(place));
  return rules
    .flatMap(({ rule }) => nodesOf(rule))
    .flatMap((node) => {
      if (node.kind !== "filter" || node.list.kind !== "field") return [];
      const { type } = fieldOf(entityOf(model, node.list.entity), node.list.field);
      if (type.kind !== "referrers" || type.entity !== entity.name) return [];
      const picksStates = conjunctsOf(node.body).some((each) => {
        const own = each.kind === "equal" ? each.left : each.kind === "member" ? each.item : null;
        return own?.kind === "field" && own.field === "state" && isVariable(own.of, node.variable);
      });
      return picksStates && hasColumn(fieldOf(entity, type.via)) ? [[type.via, "state"]] : [];
    });
}

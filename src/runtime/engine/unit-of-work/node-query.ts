import type { Decimal } from "../../../common/values/decimal.ts";
import type { Value } from "../../../common/values/value.ts";
import { wayBackUnder } from "../../../language/model/folds.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { INTEGER } from "../../../language/rules/types.ts";
import { checkpoint, type Row, type Work } from "../../storage/database.ts";
import type { Statement } from "../../storage/sql/fragment.ts";
import { type Target, Untranslatable } from "../../storage/sql/frame.ts";
import { itemsQuery, ruleQuery } from "../../storage/sql/query.ts";
import type { UnitOfWork } from "./unit-of-work.ts";

/** A node of a rule, as it is handed to the database. */
export interface NodeQuery {
  readonly node: Rule;
  readonly statement: Statement;
  valueOf(rows: readonly Row[], scope: Scope): Work<Value>;
}

/** Null if only the evaluator can work the node out. */
export function nodeQuery(target: Target, node: Rule): NodeQuery | null {
  return translated(() => (isListOfRows(node) ? recordsQuery(target, node) : valueQuery(target, node)));
}

export function translated<Query>(translate: () => Query): Query | null {
  try {
    return translate();
  } catch (error) {
    if (error instanceof Untranslatable) return null;
    throw error;
  }
}

function isListOfRows(node: Rule): boolean {
  return node.kind === "filter" ? isListOfRows(node.list) : node.kind === "all" || node.kind === "field";
}

/** A row a record, so that a long list can be taken in with pauses. */
function recordsQuery(target: Target, node: Rule): NodeQuery {
  const { entity } = (node.type as Rule["type"] & { item: { entity: string } }).item;
  return {
    node,
    statement: itemsQuery(target, node).statement,
    *valueOf(rows, scope) {
      const unitOfWork = scope.context as UnitOfWork;
      const records: Value[] = [];
      for (const [id] of rows) {
        records.push(unitOfWork.record(entity, id as string));
        if (unitOfWork.isDueToPause()) yield* checkpoint();
      }
      return records;
    },
  };
}

function valueQuery(target: Target, node: Rule): NodeQuery {
  const query = ruleQuery(target, node, { watched: true });
  const charge = charging(target, node);
  return {
    node,
    statement: query.statement,
    *valueOf(rows, scope) {
      yield* charge(scope);
      return query.valueOf(rows, scope);
    },
  };
}

/** The items that an aggregate has to go through, whatever indexes there are. */
function itemsUnder(node: Rule): Rule {
  return "list" in node && node.kind !== "filter" ? itemsUnder(node.list) : node;
}

/** A database does not say how many rows it has been through. For a total over a way back, the number of its items tells. */
function charging(target: Target, node: Rule): (scope: Scope) => Work<void> {
  // An index may find the least or the greatest at once.
  const isTotal = node.kind === "aggregate" && node.aggregate !== "min" && node.aggregate !== "max";
  const count =
    isTotal && wayBackUnder(target.model, node)
      ? ruleQuery(
          target,
          { ...node, aggregate: "count", list: itemsUnder(node), type: INTEGER },
          { watched: true },
        )
      : null;
  return function* (scope) {
    const unitOfWork = scope.context as UnitOfWork;
    if (!count || !unitOfWork.budget.isSampleDue(node)) return;
    const length = count.valueOf(yield* unitOfWork.select(count.statement, scope), scope) as Decimal;
    unitOfWork.budget.sampled(node, Number(length.units));
  };
}

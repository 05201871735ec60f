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

/** One query in so many has the length of its list counted, which stands for that of the others. */
const SAMPLED = 32;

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
  const charge = charging(target, node);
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
      yield* charge(scope);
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

/** A database does not say how many rows it has been through. For a way back, the length of the list tells. */
function charging(target: Target, node: Rule): (scope: Scope) => Work<void> {
  // An index finds an item at either end.
  const isScan = node.kind !== "field" && !(node.kind === "index" && isListOfRows(node.list));
  const list = isScan ? wayBackUnder(target.model, node)?.rule : undefined;
  const count =
    list &&
    ruleQuery(target, { kind: "aggregate", aggregate: "count", list, type: INTEGER }, { watched: true });
  return function* (scope) {
    const unitOfWork = scope.context as UnitOfWork;
    if (!count || !unitOfWork.budget.isLimited || unitOfWork.budget.asked(node) % SAMPLED !== 0) return;
    const length = count.valueOf(yield* unitOfWork.select(count.statement, scope), scope) as Decimal;
    unitOfWork.budget.count(SAMPLED * Number(length.units));
  };
}

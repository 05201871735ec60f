import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue } from "../../../common/values/value.ts";
import { type Fold, foldOf, walksSiblings } from "../../../language/model/folds.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Field } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import { compileRule, type Evaluator } from "../../../language/rules/evaluate.ts";
import { bindAll, type Scope } from "../../../language/rules/scope.ts";
import { dereferenced, hoist } from "../../../language/rules/stand-ins.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import type { Target } from "../../storage/sql/frame.ts";
import { mentionsTableList, walksTableList } from "../../storage/sql/unbounded.ts";
import { keyOf } from "./answers.ts";
import { loadingQuery } from "./fold-index.ts";
import { nodeQuery, translated } from "./node-query.ts";
import { preselecting } from "./preselection.ts";
import { PastRecord } from "./records.ts";
import type { UnitOfWork } from "./unit-of-work.ts";

/**
 * Compiles rules for a unit of work. What would go through a whole table is handed to the database, so
 * that the cost of a write does not grow with rows that have nothing to do with it.
 *
 * The database holds the write so far. It has neither a record as it was (`old`) nor one that awaits its defaults,
 * and any variable may turn out to hold one of those. So the records that a query would read from are looked at
 * each time, and if it lacks one, that node is worked out in memory. So is a node that reads lists of parts, while
 * the database has one of those lists without its new part.
 */
export function evaluatorsFor(target: Target): (rule: Rule) => Evaluator {
  const { model } = target;

  function delegate(node: Rule): Evaluator | undefined {
    const isAggregate = node.kind === "aggregate" || node.kind === "some" || node.kind === "every";
    if (walksSiblings(model, node)) return undefined;
    const queried = inDatabase(node);
    const fold = foldOf(model, node);
    if (fold?.list?.type.kind === "parts") return folded(fold, [], asWritten(node));
    if (fold && queried && translated(() => loadingQuery(target)(fold)))
      return folded(fold, partListsRead(node), queried);
    return queried ?? (isAggregate || node.kind === "index" ? remembered(node) : undefined);
  }

  function asWritten(node: Rule): Evaluator {
    return compileRule(node, (each) => (each === node ? undefined : delegate(each)));
  }

  /** `lists` are the lists of parts that the database must have whole. */
  function folded(fold: Fold, lists: readonly Field[], plain: Evaluator): Evaluator {
    return (scope) => {
      const unitOfWork = unitOfWorkOf(scope);
      const folds = lists.some((list) => unitOfWork.hasDraftsIn(list)) ? null : unitOfWork.folds;
      return folds ? folds.valueOf(fold, scope, plain) : plain(scope);
    };
  }

  /** For what all the parts of a record would otherwise work out alike, such as `count(distinct values(order.lines.product))`. */
  function remembered(node: Rule): Evaluator | undefined {
    const isHolder = (piece: Rule): boolean =>
      piece.kind === "variable" ||
      (piece.kind === "field" &&
        entityOf(model, piece.entity).parent?.field === piece.field &&
        isHolder(piece.of));
    const starts = hoist(node, isHolder).standIns.map(({ standsFor }) => standsFor);
    if (starts.length === 0 || !starts.every((each) => each.kind === "field")) return undefined;
    const [plain, holders] = [asWritten(node), starts.map((each) => compileRule(each))];
    return (scope) => {
      const unitOfWork = unitOfWorkOf(scope);
      if (!unitOfWork.folds) return plain(scope);
      return unitOfWork.kept(node, keyOf(holders.map((holder) => holder(scope))), () => plain(scope));
    };
  }

  function inDatabase(node: Rule): Evaluator | undefined {
    const query = walksTableList(model, node) ? nodeQuery(target, node) : null;
    if (!query) return undefined;
    const parameters = hoist(node, (piece) => !mentionsTableList(model, piece)).rule;
    const starts = dereferenced(parameters).map(({ standsFor }) => compileRule(standsFor));
    const lists = partListsRead(parameters);
    let fallback: Evaluator | undefined;
    let withNewParts: Evaluator | undefined;
    return (scope) => {
      const unitOfWork = unitOfWorkOf(scope);
      if (lists.some((list) => unitOfWork.hasDraftsIn(list))) {
        withNewParts ??= inMemory(node, (condition) => partListsRead(condition).length === 0);
        return withNewParts(scope);
      }
      // A way back needs no more than the id, which a new record has from the start.
      const isLacking = (record: RecordValue | null): boolean =>
        record instanceof PastRecord ||
        (record !== null && node.kind !== "field" && unitOfWork.isDraft(record));
      if (!starts.some((start) => ([start(scope)].flat() as (RecordValue | null)[]).some(isLacking))) {
        unitOfWork.beforeQuery(node, scope);
        return unitOfWork.query(query, scope);
      }
      fallback ??= inMemory(node, () => true);
      return fallback(scope);
    };
  }

  function partListsRead(rule: Rule): Field[] {
    return [...readsOf(model, rule).fields.keys()].filter(({ type }) => type.kind === "parts");
  }

  function inMemory(node: Rule, accepts: (condition: Rule) => boolean): Evaluator {
    const narrowed = preselecting(node, {
      delegate,
      accepts,
      select: (list, given, scope) => evaluators(list)(bindAll(scope, given)) as readonly RecordValue[],
    });
    return narrowed ?? asWritten(node);
  }

  const evaluators = memoized((rule: Rule) => compileRule(rule, delegate));
  return evaluators;
}

function unitOfWorkOf({ context }: Scope): UnitOfWork {
  return context as UnitOfWork;
}

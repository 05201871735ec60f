import { memoized } from "../../../common/values/cache.ts";
import type { RecordValue } from "../../../common/values/value.ts";
import type { Field } from "../../../language/model/model.ts";
import { readsOf } from "../../../language/model/reads.ts";
import { compileRule, type Evaluator } from "../../../language/rules/evaluate.ts";
import { bindAll, type Scope } from "../../../language/rules/scope.ts";
import { dereferenced, hoist } from "../../../language/rules/stand-ins.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { type Target, Untranslatable } from "../../storage/sql/frame.ts";
import { type RuleQuery, ruleQuery } from "../../storage/sql/query.ts";
import { mentionsTableList, walksTableList } from "../../storage/sql/unbounded.ts";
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

  function inDatabase(node: Rule): Evaluator | undefined {
    const query = walksTableList(model, node) ? queryOf(node) : null;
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
      delegate: inDatabase,
      accepts,
      select: (list, given, scope) => evaluators(list)(bindAll(scope, given)) as readonly RecordValue[],
    });
    return narrowed ?? compileRule(node, (each) => (each === node ? undefined : inDatabase(each)));
  }

  function queryOf(node: Rule): RuleQuery | null {
    try {
      return ruleQuery(target, node);
    } catch (error) {
      if (error instanceof Untranslatable) return null;
      throw error;
    }
  }

  const evaluators = memoized((rule: Rule) => compileRule(rule, inDatabase));
  return evaluators;
}

function unitOfWorkOf({ context }: Scope): UnitOfWork {
  return context as UnitOfWork;
}

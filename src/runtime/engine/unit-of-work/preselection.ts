import type { RecordValue, Value } from "../../../common/values/value.ts";
import { narrowingOf } from "../../../language/model/narrowing.ts";
import { allOf, variable } from "../../../language/rules/build.ts";
import { compileRule, type Evaluator } from "../../../language/rules/evaluate.ts";
import { bind, type Scope } from "../../../language/rules/scope.ts";
import { dereferenced, hoist } from "../../../language/rules/stand-ins.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { freeVariables } from "../../../language/rules/walk.ts";

const CANDIDATES = "@candidates";

export interface Preselection {
  /** Offered the rule's other nodes, as by `compileRule`. */
  readonly delegate: (node: Rule) => Evaluator | undefined;
  /** Whether the database can answer a condition, in which all that does not depend on the item is a variable. */
  readonly accepts: (condition: Rule) => boolean;
  /** Asks the database for a list. `given` has those variables. */
  readonly select: (list: Rule, given: ReadonlyMap<string, Value>, scope: Scope) => readonly RecordValue[];
}

/**
 * For a filter or a quantifier over a whole entity that has to be worked out in memory. The database first
 * picks the records that meet the conditions which it can answer, so that no others are loaded.
 */
export function preselecting(node: Rule, { delegate, accepts, select }: Preselection): Evaluator | undefined {
  if (!("variable" in node && "list" in node) || node.list.kind !== "all") return undefined;
  const item = node.variable;
  const conditions = narrowingOf(node)
    .map((condition) =>
      hoist(condition, (piece) => piece.kind !== "literal" && !freeVariables(piece).has(item)),
    )
    .filter(
      ({ rule, standIns }) => dereferenced(rule).length === 0 && standIns.every(isSendable) && accepts(rule),
    );
  if (conditions.length === 0) return undefined;
  const { list } = node;
  const selected: Rule = {
    kind: "filter",
    list,
    variable: item,
    body: allOf(conditions.map(({ rule }) => rule)),
    type: list.type,
  };
  const inputs = conditions.flatMap(({ standIns }) =>
    standIns.map(({ name, standsFor }) => [name, compileRule(standsFor, delegate)] as const),
  );
  const rest = compileRule({ ...node, list: variable(CANDIDATES, list.type) }, delegate);
  return (scope) => {
    const given = new Map(inputs.map(([name, input]) => [name, input(scope)]));
    return rest(bind(scope, CANDIDATES, select(selected, given, scope)));
  };
}

function isSendable({ type }: Rule): boolean {
  const { kind } = type.kind === "list" ? type.item : type;
  return kind !== "json" && kind !== "context";
}

import type { Value } from "../../../common/values/value.ts";
import { compileRule } from "../evaluate.ts";
import { type EvaluationContext, rootScope } from "../scope.ts";
import type { Operation, Rule } from "../tree.ts";
import { freeVariables, inputOf, nodesOf } from "../walk.ts";

const READS_CLOCK_OR_ZONE: ReadonlySet<Operation> = new Set<Operation>([
  "now",
  "today",
  "parseInstant",
  "dateOfInstant",
  "instantOfDate",
  "instantPlusMonths",
  "addWorkingTime",
  "workingTime",
]);

function outOfReach(): never {
  throw new Error("A constant rule reads nothing outside itself");
}

const NOWHERE: EvaluationContext = {
  now: "",
  timeZone: "UTC",
  field: outOfReach,
  all: outOfReach,
  record: outOfReach,
  env: outOfReach,
};

function isVarying(node: Rule): boolean {
  if (node.kind === "apply") return READS_CLOCK_OR_ZONE.has(node.operation);
  // A range may fail, which is for the place that runs it to report.
  return node.kind === "range" || inputOf(node) !== null;
}

/** What a rule always gives; undefined if that depends on anything. */
export function constantOf(rule: Rule): Value | undefined {
  if (rule.kind === "literal") return rule.value;
  if (freeVariables(rule).size > 0 || nodesOf(rule).some(isVarying)) return undefined;
  return compileRule(rule)(rootScope(NOWHERE, null));
}

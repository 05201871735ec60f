import { FALSE, isVariable, literal } from "../../rules/build.ts";
import { compileRule } from "../../rules/evaluate.ts";
import { rootScope, type World } from "../../rules/scope.ts";
import type { Rule } from "../../rules/tree.ts";
import { freeVariables, mapChildren, nodesOf, readsClock } from "../../rules/walk.ts";
import type { Entity, Model } from "../../spec/model.ts";
import type { Value } from "../../values/value.ts";

/** All that one row of the table knows. */
export interface Situation {
  readonly model: Model;
  readonly entity: Entity;
  readonly state: string | null;
  readonly signedIn: boolean;
}

/** Whether the rule is true in the situation; undefined if that depends on the data. */
export function settle(rule: Rule, situation: Situation): boolean | undefined {
  if (rule.kind === "and" || rule.kind === "or") {
    const decisive = rule.kind === "or";
    const verdicts = rule.items.map((item) => settle(item, situation));
    if (verdicts.includes(decisive)) return decisive;
    return verdicts.includes(undefined) ? undefined : !decisive;
  }
  const value = fixedValue(filledIn(rule, situation), situation);
  return value === undefined ? undefined : value === true;
}

function filledIn(rule: Rule, situation: Situation): Rule {
  const { state, signedIn } = situation;
  if (isVariable(rule, "me") && !signedIn) return literal(null, rule.type);
  if (rule.kind === "field" && rule.field === "state" && isVariable(rule.of, "this") && state !== null) {
    return literal(state, rule.type);
  }
  // Its body is about another record.
  if (rule.kind === "about") return { ...rule, record: filledIn(rule.record, situation) };
  const filled = mapChildren(rule, (child) => filledIn(child, situation));
  return strictSides(filled).some((side) => fixedValue(side, situation) === null) ? FALSE : filled;
}

/** If one of these is null, the rule is false whatever the other is. */
function strictSides(rule: Rule): Rule[] {
  if (rule.kind === "equal" && rule.strict) return [rule.left, rule.right];
  return rule.kind === "member" && rule.strict ? [rule.item] : [];
}

function fixedValue(rule: Rule, { model }: Situation): Value | undefined {
  const readsData = nodesOf(rule).some(({ kind }) => kind === "all" || kind === "readable" || kind === "env");
  if (readsData || freeVariables(rule).size > 0 || readsClock(rule)) return undefined;
  const world: World = {
    now: "",
    timeZone: model.timeZone,
    field: noData,
    all: noData,
    record: noData,
    env: noData,
  };
  return compileRule(rule)(rootScope(world, null));
}

function noData(): never {
  throw new Error("A rule without variables asked for data");
}

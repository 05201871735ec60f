import { variable } from "./build.ts";
import type { Operation, Rule, RuleOf } from "./tree.ts";
import { childrenOf, freeVariables, mapChildren } from "./walk.ts";

/** A variable that takes the place of a piece of a rule, so that the piece can be worked out apart from the rest. */
export type StandIn = RuleOf<"variable"> & { readonly standsFor: Rule };

export interface Hoisted {
  readonly rule: Rule;
  readonly standIns: readonly StandIn[];
}

export function isStandIn(rule: Rule): rule is StandIn {
  return "standsFor" in rule;
}

const LITERALS_AT: Partial<Record<Operation, readonly number[]>> = {
  matches: [1, 2],
  addWorkingTime: [2],
  workingTime: [2],
};

let generatedNames = 0;

export function standInFor(rule: Rule): StandIn {
  return { ...(variable(`given@${generatedNames++}`, rule.type) as RuleOf<"variable">), standsFor: rule };
}

/** Replaces the largest pieces that `isTaken` accepts, of those that use no variable which the rule itself binds. */
export function hoist(rule: Rule, isTaken: (piece: Rule) => boolean): Hoisted {
  const standIns: StandIn[] = [];
  function visit(node: Rule, bound: readonly string[]): Rule {
    if (!bound.some((name) => freeVariables(node).has(name)) && isTaken(node)) {
      const standIn = standInFor(node);
      standIns.push(standIn);
      return standIn;
    }
    // A back end reads these literals as it translates.
    if (node.kind === "apply" && LITERALS_AT[node.operation]) {
      const kept = LITERALS_AT[node.operation];
      return {
        ...node,
        items: node.items.map((item, at) => (kept?.includes(at) ? item : visit(item, bound))),
      };
    }
    if (!("body" in node)) return mapChildren(node, (child) => visit(child, bound));
    const inner = [...bound, node.kind === "about" ? "this" : node.variable];
    return mapChildren(node, (child) => visit(child, child === node.body ? inner : bound));
  }
  return { rule: visit(rule, []), standIns };
}

/** The stand-ins for records of which the rule may read more than which records they are. */
export function dereferenced(rule: Rule): StandIn[] {
  const compares = rule.kind === "equal" || rule.kind === "member";
  return childrenOf(rule).flatMap((child) => {
    if (!isStandIn(child)) return dereferenced(child);
    const { kind } = child.type.kind === "list" ? child.type.item : child.type;
    return kind === "record" && !compares ? child : [];
  });
}

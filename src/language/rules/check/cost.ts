import { Decimal } from "../../../common/values/decimal.ts";
import type { Rule } from "../tree.ts";
import { childrenOf } from "../walk.ts";

export interface Cost {
  readonly depth: number;
  /** Counts a node once for each use of it, and a body once for each item. */
  readonly steps: number;
  /** Of a list; 1 for anything else. */
  readonly length: number;
  /** Whether it joins texts, so that its value can be as large as its steps are many. */
  readonly joins: boolean;
}

/** For a list that only the data can size. Any guess above 1 bounds how deep such lists nest. */
const GUESSED_LENGTH = 3;

/** The longest range fits within the limit on steps, and two long ones, one inside the other, do not. */
const LONGEST_COUNTED_RANGE = 250;

const costs = new WeakMap<Rule, Cost>();

function lengthOf(rule: Rule): number {
  if (rule.type.kind !== "list") return 1;
  switch (rule.kind) {
    case "literal":
      return Array.isArray(rule.value) ? rule.value.length : 0;
    case "list":
      return rule.items.length;
    case "filter":
    case "map":
      return costOf(rule.list).length * costOf(rule.body).length;
    case "sort":
    case "reverse":
    case "distinct":
      return costOf(rule.list).length;
    case "concatenate":
      return rule.items.reduce((sum, item) => sum + costOf(item).length, 0);
    case "range":
      return rule.last.kind === "literal" && rule.last.value instanceof Decimal
        ? Math.max(0, Math.min(Number(rule.last.value.units) + 1, LONGEST_COUNTED_RANGE))
        : GUESSED_LENGTH;
    case "if":
      return Math.max(costOf(rule.yes).length, costOf(rule.no).length);
    case "variable":
    case "env":
    case "field":
    case "all":
    case "about":
    case "readable":
    case "context":
    case "some":
    case "every":
    case "index":
    case "item-at":
    case "ancestors":
    case "aggregate":
    case "equal":
    case "member":
    case "compare":
    case "and":
    case "or":
    case "not":
    case "apply":
    case "document":
    case "json-get":
    case "json-as":
      return GUESSED_LENGTH;
  }
}

/** Joined texts count by their parts, or `some y in [x + x]` could double one at each level for free. */
function weightOf(list: Rule): number {
  const { joins, steps, length } = costOf(list);
  return joins ? steps : Math.max(1, length);
}

export function costOf(rule: Rule): Cost {
  const known = costs.get(rule);
  if (known) return known;
  const length = lengthOf(rule);
  let joins = rule.kind === "apply" && (rule.operation === "concat" || rule.operation === "join");
  let depth = 0;
  let steps = Math.max(1, length);
  for (const child of childrenOf(rule)) {
    const cost = costOf(child);
    const isBody = "variable" in rule && child === rule.body;
    const uses = !isBody ? 1 : "list" in rule ? weightOf(rule.list) : length;
    joins ||= cost.joins;
    depth = Math.max(depth, cost.depth);
    steps += cost.steps * uses;
  }
  const cost = { depth: depth + 1, steps, length, joins };
  costs.set(rule, cost);
  return cost;
}

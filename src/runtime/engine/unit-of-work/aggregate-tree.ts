import { Decimal } from "../../../common/values/decimal.ts";
import type { Value } from "../../../common/values/value.ts";
import type { Fold } from "../../../language/model/folds.ts";
import { compareValues } from "../../../language/rules/compare.ts";

/** All that a fold needs to know of some items. */
export interface Summary {
  readonly count: number;
  /** How many gave null. */
  readonly nulls: number;
  /** The others' values, combined; null if there are none. */
  readonly value: Value;
}

export const NO_ITEMS: Summary = { count: 0, nulls: 0, value: null };

interface Operation {
  combine(left: Value, right: Value): Value;
  result(summary: Summary): Value;
}

const add = (left: Value, right: Value): Value => (left as Decimal).add(right as Decimal);

/** These give what `language/rules/evaluate.ts` gives for the list of the values. */
const OPERATIONS: Readonly<Record<Fold["operation"], Operation>> = {
  count: { combine: () => null, result: ({ count }) => Decimal.of(count) },
  sum: { combine: add, result: ({ value }) => value ?? Decimal.ZERO },
  mean: {
    combine: add,
    result: ({ count, nulls, value }) => value && (value as Decimal).divide(Decimal.of(count - nulls)),
  },
  min: { combine: (a, b) => (compareValues(b, a) < 0 ? b : a), result: ({ value }) => value },
  max: { combine: (a, b) => (compareValues(b, a) > 0 ? b : a), result: ({ value }) => value },
  some: {
    combine: (a, b) => a || b,
    result: ({ nulls, value }) => value === true || (nulls > 0 ? null : false),
  },
  every: {
    combine: (a, b) => a && b,
    result: ({ nulls, value }) => value !== false && (nulls > 0 ? null : true),
  },
};

export function merged(operation: Fold["operation"], left: Summary, right: Summary): Summary {
  if (left.count === 0 || right.count === 0) return left.count === 0 ? right : left;
  const isOneSided = left.value === null || right.value === null;
  return {
    count: left.count + right.count,
    nulls: left.nulls + right.nulls,
    value: isOneSided ? (left.value ?? right.value) : OPERATIONS[operation].combine(left.value, right.value),
  };
}

export function resultOf(operation: Fold["operation"], summary: Summary): Value {
  return OPERATIONS[operation].result(summary);
}

/** Keeps the first question after many additions from doing all their work in one go. */
const MOST_UNSUMMED = 256;

interface Node {
  readonly key: Value;
  readonly id: string;
  readonly own: Summary;
  readonly priority: number;
  /** Of the node and all below it; null until it is next needed, so that many changes share the work. */
  total: Summary | null;
  left: Node | null;
  right: Node | null;
}

/** Whether a key lies on the right side of one end of a range. Null is an open end. */
type Limit = ((key: Value) => boolean) | null;

/**
 * Items in the order of a key, in which each node sums up those below it (an augmented treap). To add an item, to remove one
 * and to sum up a range each take logarithmic time. Either every key is null, or none is.
 */
export class AggregateTree {
  readonly #operation: Fold["operation"];
  #root: Node | null = null;
  #added = 0;

  constructor(operation: Fold["operation"]) {
    this.#operation = operation;
  }

  add(key: Value, id: string, value: Value): void {
    const own = { count: 1, nulls: value === null ? 1 : 0, value };
    const node = { key, id, own, priority: Math.random(), total: own, left: null, right: null };
    this.#root = this.#with(this.#root, node);
    if (++this.#added % MOST_UNSUMMED === 0) this.between(null, null);
  }

  remove(key: Value, id: string): void {
    this.#root = this.#without(this.#root, key, id);
  }

  between(lower: Limit, upper: Limit, node: Node | null = this.#root): Summary {
    if (!node) return NO_ITEMS;
    if (!lower && !upper) {
      node.total ??= this.#around(
        this.between(null, null, node.left),
        node,
        this.between(null, null, node.right),
      );
      return node.total;
    }
    if (lower?.(node.key) === false) return this.between(lower, upper, node.right);
    if (upper?.(node.key) === false) return this.between(lower, upper, node.left);
    return this.#around(this.between(lower, null, node.left), node, this.between(null, upper, node.right));
  }

  #with(node: Node | null, added: Node): Node {
    if (!node) return added;
    const [side, other] = orderOf(added.key, added.id, node) < 0 ? LEFT_FIRST : RIGHT_FIRST;
    const child = this.#with(node[side], added);
    if (child.priority <= node.priority) {
      node[side] = child;
      return changed(node);
    }
    node[side] = child[other];
    child[other] = changed(node);
    return changed(child);
  }

  #without(node: Node | null, key: Value, id: string): Node | null {
    if (!node) return null;
    if (node.id === id) return this.#joined(node.left, node.right);
    const side = orderOf(key, id, node) < 0 ? "left" : "right";
    node[side] = this.#without(node[side], key, id);
    return changed(node);
  }

  #joined(left: Node | null, right: Node | null): Node | null {
    if (!left || !right) return left ?? right;
    if (left.priority > right.priority) {
      left.right = this.#joined(left.right, right);
      return changed(left);
    }
    right.left = this.#joined(left, right.left);
    return changed(right);
  }

  #around(before: Summary, { own }: Node, after: Summary): Summary {
    return merged(this.#operation, merged(this.#operation, before, own), after);
  }
}

const LEFT_FIRST = ["left", "right"] as const;
const RIGHT_FIRST = ["right", "left"] as const;

function changed(node: Node): Node {
  node.total = null;
  return node;
}

function orderOf(key: Value, id: string, node: Node): number {
  return (key === null ? 0 : compareValues(key, node.key)) || (id < node.id ? -1 : 1);
}

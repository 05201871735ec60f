import type { RecordValue, Value } from "../../common/values/value.ts";
import type { ListWalk, Rule, RuleOf } from "./tree.ts";

/** Everything outside a rule that it can see. */
export interface EvaluationContext {
  /** An instant, which stands still for as long as the context is used. */
  readonly now: string;
  readonly timeZone: string;
  /** Any field but `id`, which the evaluator takes from the handle. */
  field(record: RecordValue, name: string): Value;
  all(entity: string): readonly RecordValue[];
  record(entity: string, id: string): RecordValue;
  env(name: string): string | null;
  /** For a context that abandons and restarts rules: what `make` gave for these keys, if no data has changed since. */
  kept?<Item>(node: Rule, key: RecordValue, make: () => Item): Item;
  /**
   * Told of each walk over a list. It may work out the items' bodies itself, which for a quantifier need go no further than
   * the one that decides it. Null leaves that to the evaluator.
   */
  bodies?(
    node: RuleOf<ListWalk>,
    items: readonly Value[],
    body: (scope: Scope) => Value,
    scope: Scope,
  ): readonly Value[] | null;
}

/** Variables, as a chain that binding never changes, so an abandoned evaluation leaves no trace. */
export interface Scope {
  readonly context: EvaluationContext;
  readonly name: string;
  readonly value: Value;
  readonly outer: Scope | null;
}

export function rootScope(context: EvaluationContext, me: RecordValue | null): Scope {
  return { context, name: "me", value: me, outer: null };
}

export function bind(outer: Scope, name: string, value: Value): Scope {
  return { context: outer.context, name, value, outer };
}

export function bindAll(outer: Scope, values: Iterable<readonly [string, Value]>): Scope {
  let scope = outer;
  for (const [name, value] of values) scope = bind(scope, name, value);
  return scope;
}

/** Null if it is not bound. */
export function lookUp(scope: Scope, name: string): Value {
  for (let link: Scope | null = scope; link; link = link.outer) {
    if (link.name === name) return link.value;
  }
  return null;
}

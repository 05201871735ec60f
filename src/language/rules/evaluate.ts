import { Decimal } from "../../common/values/decimal.ts";
import { tidied } from "../../common/values/text.ts";
import type { JsonValue, RecordValue, Value } from "../../common/values/value.ts";
import { aggregateOf } from "./aggregates.ts";
import { compareValues, sameValue } from "./compare.ts";
import { itemAt, jsonAs, jsonMember } from "./json.ts";
import { climbFrom, distinctValues, integersUpTo, sortedBy } from "./list-functions.ts";
import { OPERATIONS, wholeNumberOf } from "./scalar-functions.ts";
import { bind, lookUp, type Scope } from "./scope.ts";
import type { ListWalk, Order, Rule, RuleOf } from "./tree.ts";
import { freeVariables } from "./walk.ts";

export type Evaluator = (scope: Scope) => Value;

type Compile = (rule: Rule) => Evaluator;
type ListEvaluator = (scope: Scope) => readonly Value[];

const NO_ITEMS: readonly Value[] = Object.freeze([]);

export const ORDERS: Readonly<Record<Order, (sign: number) => boolean>> = {
  "<": (sign) => sign < 0,
  "<=": (sign) => sign <= 0,
  ">": (sign) => sign > 0,
  ">=": (sign) => sign >= 0,
};

/**
 * Turns a rule into closures; this is what a rule means, and other back ends must agree with it.
 * `delegate` is offered each node first. Whatever the context throws passes through.
 */
export function compileRule(rule: Rule, delegate?: (node: Rule) => Evaluator | undefined): Evaluator {
  const compile: Compile = (node) => delegate?.(node) ?? compileNode(node, compile);
  return compile(rule);
}

function compileNode(rule: Rule, compile: Compile): Evaluator {
  switch (rule.kind) {
    case "literal": {
      const { value } = rule;
      return () => value;
    }
    case "variable": {
      const { name } = rule;
      return (scope) => lookUp(scope, name);
    }
    case "env":
      return (scope) => scope.context.env(rule.name);
    case "field":
      return compileField(rule, compile);
    case "all":
      return (scope) => scope.context.all(rule.entity);
    case "about": {
      const record = compile(rule.record);
      const body = compile(rule.body);
      const ofNull = rule.type.kind === "list" ? [] : null;
      return (scope) => {
        const subject = record(scope);
        return subject === null ? ofNull : body(bind(scope, "this", subject));
      };
    }
    case "readable":
      return () => {
        throw new Error("can read() must be replaced by the grants before a rule is evaluated");
      };
    case "list": {
      const items = rule.items.map(compile);
      return (scope) => items.map((item) => item(scope));
    }
    case "context": {
      const items = rule.items.map(compile);
      return (scope) => new Map(rule.keys.map((key, index) => [key, items[index]?.(scope) ?? null]));
    }
    case "filter":
    case "map":
    case "sort":
    case "some":
    case "every":
      return compileWalk(rule, compile);
    case "index": {
      const list = compileList(rule.list, compile);
      return (scope) => itemAt(list(scope), rule.position);
    }
    case "item-at": {
      const list = compileList(rule.list, compile);
      const position = compile(rule.position);
      return (scope) => {
        const given = position(scope) as Decimal | null;
        const whole = given && wholeNumberOf(given);
        return whole ? itemAt(list(scope), whole) : null;
      };
    }
    case "reverse": {
      const list = compileList(rule.list, compile);
      return (scope) => list(scope).toReversed();
    }
    case "distinct": {
      const list = compileList(rule.list, compile);
      return (scope) => distinctValues(list(scope));
    }
    case "concatenate": {
      const lists = rule.items.map((item) => compileList(item, compile));
      return (scope) => lists.flatMap((list) => list(scope));
    }
    case "range": {
      const last = compile(rule.last);
      return (scope) => integersUpTo((last(scope) as Decimal | null)?.unitsAt(0) ?? -1n).map(Decimal.of);
    }
    case "ancestors":
      return compileChain(rule, compile);
    case "aggregate": {
      const list = compileList(rule.list, compile);
      const aggregate = aggregateOf(rule.aggregate, rule.type);
      return (scope) => aggregate(list(scope));
    }
    case "equal":
    case "member":
    case "compare":
      return compileComparison(rule, compile);
    case "and":
    case "or":
      return compileJunction(rule.items.map(compile), rule.kind === "or");
    case "not": {
      const of = compile(rule.of);
      return (scope) => {
        const value = of(scope);
        return value === null ? null : !value;
      };
    }
    case "if": {
      const condition = compile(rule.condition);
      const yes = compile(rule.yes);
      const no = compile(rule.no);
      return (scope) => (condition(scope) === true ? yes(scope) : no(scope));
    }
    case "apply":
      return compileApplication(rule, compile);
    case "document":
      throw new Error("A document is made by the engine, and never evaluated");
    case "json-get": {
      const of = compile(rule.of);
      return (scope) => jsonMember((of(scope) as JsonValue | null)?.json ?? null, rule.key);
    }
    case "json-as": {
      const of = compile(rule.of);
      return (scope) => {
        const value = jsonAs(
          (of(scope) as JsonValue | null)?.json ?? null,
          rule.type,
          scope.context.timeZone,
        );
        return rule.isTrimmed && typeof value === "string" ? (tidied(value, true) ?? value) : value;
      };
    }
  }
}

function compileList(rule: Rule, compile: Compile): ListEvaluator {
  return compile(rule) as ListEvaluator;
}

function compileField(rule: RuleOf<"field">, compile: Compile): Evaluator {
  const of = compile(rule.of) as (scope: Scope) => RecordValue | null;
  const { field } = rule;
  if (field === "id") return (scope) => of(scope)?.id ?? null;
  const absent = rule.type.kind === "list" ? NO_ITEMS : null;
  return (scope) => {
    const record = of(scope);
    return record === null ? absent : scope.context.field(record, field);
  };
}

function compileWalk(rule: RuleOf<ListWalk>, compile: Compile): Evaluator {
  const list = compileList(rule.list, compile);
  const body = compile(rule.body);
  const { kind, variable } = rule;
  return (scope) => {
    const items = list(scope);
    const known = scope.context.bodies?.(rule, items, body, scope);
    return WALKS[kind](items, (item, index) =>
      known ? (known[index] ?? null) : body(bind(scope, variable, item)),
    );
  };
}

type BodyOf = (item: Value, index: number) => Value;

const WALKS: Readonly<Record<ListWalk, (items: readonly Value[], bodyOf: BodyOf) => Value>> = {
  filter: (items, bodyOf) => items.filter((item, index) => bodyOf(item, index) === true),
  sort: sortedBy,
  // flatMap joins the bodies that are lists, and keeps any other as one item.
  map: (items, bodyOf) => items.flatMap(bodyOf),
  some: (items, bodyOf) => quantified(items, bodyOf, true),
  every: (items, bodyOf) => quantified(items, bodyOf, false),
};

function quantified(items: readonly Value[], bodyOf: BodyOf, decisive: boolean): boolean | null {
  let result: boolean | null = !decisive;
  for (const [index, item] of items.entries()) {
    const value = bodyOf(item, index);
    if (value === decisive) return decisive;
    if (value === null) result = null;
  }
  return result;
}

function compileChain(rule: RuleOf<"ancestors">, compile: Compile): Evaluator {
  const record = compile(rule.record);
  const link = compile(rule.body);
  // Each link may restart the rule, and to begin again each time would cost the square of the depth.
  const isOfLinksAlone = [...freeVariables(rule.body)].every((name) => name === rule.variable);
  return (scope) => {
    const start = record(scope) as RecordValue | null;
    if (!start) return NO_ITEMS;
    const climb =
      (isOfLinksAlone && scope.context.kept?.(rule, start, () => climbFrom(start))) || climbFrom(start);
    return climb((each) => link(bind(scope, rule.variable, each)));
  };
}

/** `decisive` is the value that settles it: true for `or`, false for `and`. */
function compileJunction(items: readonly Evaluator[], decisive: boolean): Evaluator {
  return (scope) => {
    let result: boolean | null = !decisive;
    for (const item of items) {
      const value = item(scope);
      if (value === decisive) return decisive;
      if (value === null) result = null;
    }
    return result;
  };
}

function compileComparison(rule: RuleOf<"equal" | "member" | "compare">, compile: Compile): Evaluator {
  if (rule.kind === "member") {
    const item = compile(rule.item);
    const list = compileList(rule.list, compile);
    return (scope) => {
      const wanted = item(scope);
      return !(rule.strict && wanted === null) && list(scope).some((other) => sameValue(wanted, other));
    };
  }
  const left = compile(rule.left);
  const right = compile(rule.right);
  if (rule.kind === "equal") {
    return (scope) => {
      const value = left(scope);
      return !(rule.strict && value === null) && sameValue(value, right(scope));
    };
  }
  const holds = ORDERS[rule.order];
  return (scope) => {
    const first = left(scope);
    const second = first === null ? null : right(scope);
    return second === null ? null : holds(compareValues(first, second));
  };
}

function compileApplication(rule: RuleOf<"apply">, compile: Compile): Evaluator {
  const items = rule.items.map(compile);
  const operation = OPERATIONS[rule.operation];
  return (scope) => {
    const values: Value[] = [];
    for (const item of items) {
      const value = item(scope);
      if (value === null) return null;
      values.push(value);
    }
    return operation(values, scope.context);
  };
}

import { Decimal } from "../../common/values/decimal.ts";
import { conjunctsOf } from "../rules/build.ts";
import type { ListWalk, Rule, RuleOf } from "../rules/tree.ts";
import { listType } from "../rules/types.ts";
import { freeVariables } from "../rules/walk.ts";

// Which items of a list can matter to a rule, so that the others need never be read.

/** Conditions that an item must meet to have any bearing on the result. */
export function narrowingOf({ kind, body, variable }: RuleOf<ListWalk>): Rule[] {
  return requiredOf(kind, body).map((condition) => asMembership(condition, variable) ?? condition);
}

function requiredOf(kind: ListWalk, body: Rule): Rule[] {
  switch (kind) {
    case "filter":
      return conjunctsOf(body);
    // To a quantifier a null verdict matters too, so only what is never null can rule an item out.
    case "some":
      return conjunctsOf(body).filter(isNeverNull);
    case "every": {
      const escapes = body.kind === "or" ? body.items : [body];
      return escapes.flatMap((each) => (each.kind === "not" ? conjunctsOf(each.of) : [])).filter(isNeverNull);
    }
    case "map":
    case "sort":
      return [];
  }
}

function isNeverNull({ kind }: Rule): boolean {
  return kind === "equal" || kind === "member";
}

/**
 * `some l in item.lines satisfies l.product = this` implies `this in item.lines.product`, in which what is
 * read of the item stands apart from the rest. Null for a condition that has no such form.
 */
function asMembership(condition: Rule, item: string): Rule | null {
  const search = searchIn(condition);
  if (!search) return null;
  const isInner = (rule: Rule): boolean =>
    [...freeVariables(rule)].every((name) => name === item || name === search.variable);
  const isOuter = (rule: Rule): boolean => {
    const names = freeVariables(rule);
    return names.size > 0 && !names.has(item) && !names.has(search.variable);
  };
  if (!isInner(search.list)) return null;
  for (const part of conjunctsOf(search.body).map((each) => asMembership(each, search.variable) ?? each)) {
    if (part.kind !== "equal" && part.kind !== "member") continue;
    const sides = part.kind === "member" ? [part.item, part.list] : [part.left, part.right];
    const [outer, inner] = [sides.find(isOuter), sides.find(isInner)];
    if (!outer || !inner || outer.type.kind === "list") continue;
    const type = inner.type.kind === "list" ? inner.type : listType(inner.type);
    const list: Rule = { kind: "map", list: search.list, variable: search.variable, body: inner, type };
    return { kind: "member", item: outer, list, strict: part.strict, type: part.type };
  }
  return null;
}

/** For a condition that is true only if some item of a list meets another: `some`, or a count of a filter that must not be 0. */
function searchIn(condition: Rule): RuleOf<ListWalk> | null {
  if (condition.kind === "some") return condition;
  if (condition.kind !== "compare" || condition.right.kind !== "literal") return null;
  const { left, order } = condition;
  const sign = condition.right.value instanceof Decimal ? condition.right.value.compare(Decimal.ZERO) : -1;
  const needsOne = (order === ">" && sign >= 0) || (order === ">=" && sign > 0);
  const counted = left.kind === "aggregate" && left.aggregate === "count" ? left.list : null;
  return needsOne && counted?.kind === "filter" ? counted : null;
}

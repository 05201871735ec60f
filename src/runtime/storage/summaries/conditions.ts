import { memoized } from "../../../common/values/cache.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Model } from "../../../language/model/model.ts";
import {
  allOf,
  anyOf,
  conjunctsOf,
  FALSE,
  fieldRule,
  isFalse,
  isFilled,
  isTrue,
  onlyIf,
  TRUE,
  thisRecord,
} from "../../../language/rules/build.ts";
import { substituted } from "../../../language/rules/substitute.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { childrenOf, mapChildren } from "../../../language/rules/walk.ts";
import type { Selection } from "../queries/selection.ts";
import { digestOf } from "../schema/shape.ts";
import { literalsOf } from "../schema/subsets.ts";
import { linkOf } from "./columns.ts";

/** A selection, restated so that it reads as few columns as it can. */
export interface Restated {
  readonly where: Rule;
  /** A record is readable if one of these is true. None of them is implied by another, where `where` holds. */
  readonly grants: readonly Rule[];
  /** Whether `where` rules out every record whose workflow has ended. */
  readonly onlyOpen: boolean;
}

/** The state of a record, or of a part's parent. */
export interface State {
  readonly rule: Rule;
  readonly all: readonly string[];
  readonly open: readonly string[];
}

const MOST_ALTERNATIVES = 32;

/** The same for rules that mean the same because they are written alike. */
export const signatureOf: (rule: Rule) => string = memoized((rule: Rule) => digestOf(rule, ""));

export function stateOf(model: Model, entity: Entity): State | null {
  const { parent } = entity;
  const holder = parent ? entityOf(model, parent.entity) : entity;
  if (!holder.workflow) return null;
  const self = thisRecord(entity.name);
  const field = fieldOf(holder, "state");
  const all = field.type.kind === "one of" ? field.type.choices : [];
  return {
    rule: fieldRule(parent ? fieldRule(self, fieldOf(entity, parent.field)) : self, field),
    all,
    open: all.filter((state) => !holder.workflow?.ends.includes(state)),
  };
}

export function restated({ access, entity, conditions }: Selection): Restated {
  const { model } = access;
  const where = asCondition(inlined(model, entity, allOf(conditions)));
  const grants = alternativesOf(asCondition(inlined(model, entity, access.reads(entity))));
  const state = stateOf(model, entity);
  const possible = state?.all.filter((each) => !isFalse(inState(where, state, each))) ?? [];
  const cases = state
    ? possible.map((each) => (rule: Rule) => inState(rule, state, each))
    : [(rule: Rule) => rule];
  // Someone in Finance reads every paid claim, so it does not matter which of those are their own.
  const needed = grants.reduce((kept, grant) => {
    const others = kept.toSpliced(kept.indexOf(grant), 1);
    const isImplied = cases.every(
      (given) => isFalse(given(grant)) || others.some((other) => implies(given(grant), given(other))),
    );
    return isImplied ? others : kept;
  }, grants);
  return {
    where,
    grants: needed,
    onlyOpen: state !== null && possible.every((each) => state.open.includes(each)),
  };
}

/** With what is asked about a linked record asked of its columns: `about(order, state)` becomes `order.state`. */
export function inlined(model: Model, entity: Entity, rule: Rule): Rule {
  if (rule.kind !== "about") return maskOutside(mapChildren(rule, (child) => inlined(model, entity, child)));
  const record = inlined(model, entity, rule.record);
  const link = linkOf(model, entity, record);
  if (!link || rule.type.kind === "list") return { ...rule, record };
  const body = inlined(model, entity, substituted(rule.body, new Map([["this", () => record]])));
  return link.field.type.kind === "part of" ? body : onlyIf(isFilled(record), body);
}

/** `(if shown then fee else null) > 5` as `if shown then fee > 5 else null > 5`, whose `fee > 5` can be a key. */
function maskOutside(rule: Rule): Rule {
  const isDay = rule.kind === "apply" && rule.operation === "dateOfInstant";
  const [first] = isDay || rule.kind === "compare" || rule.kind === "equal" ? childrenOf(rule) : [];
  if (first?.kind !== "if" || first.no.kind !== "literal" || first.no.value !== null) return rule;
  if (!["number", "duration", "date-time"].includes(first.type.kind)) return rule;
  const given = (value: Rule): Rule => mapChildren(rule, (child) => (child === first ? value : child));
  return { ...first, yes: maskOutside(given(first.yes)), no: given(first.no), type: rule.type };
}

/** Takes a masked value apart. */
export function unmasked(rule: Rule): { value: Rule; shown: Rule } {
  if (rule.kind !== "if" || rule.no.kind !== "literal" || rule.no.value !== null)
    return { value: rule, shown: TRUE };
  const { value, shown } = unmasked(rule.yes);
  return { value, shown: allOf([rule.condition, shown]) };
}

/** A simpler rule that is true in the same places. It may be null where the other is false. */
function asCondition(rule: Rule): Rule {
  if (rule.kind === "and") return allOf(rule.items.map(asCondition));
  if (rule.kind === "or") return anyOf(rule.items.map(asCondition));
  if (rule.kind === "equal" && isTrue(rule.right)) return asCondition(rule.left);
  if (rule.kind === "if" && rule.no.kind === "literal" && rule.no.value !== true)
    return allOf([asCondition(rule.condition), asCondition(rule.yes)]);
  return rule;
}

/** Disjunctive normal form, unless that is long. */
function alternativesOf(rule: Rule): Rule[] {
  if (rule.kind === "or") return rule.items.flatMap(alternativesOf);
  if (rule.kind !== "and") return isFalse(rule) ? [] : [rule];
  const choices = rule.items.map(alternativesOf);
  if (choices.reduce((count, each) => count * each.length, 1) > MOST_ALTERNATIVES) return [rule];
  return choices.reduce(
    (made, each) => made.flatMap((left) => each.map((right) => allOf([left, right]))),
    [TRUE],
  );
}

function implies(rule: Rule, other: Rule): boolean {
  const held = conjunctsOf(rule).map(signatureOf);
  return conjunctsOf(other).every((each) => isTrue(each) || held.includes(signatureOf(each)));
}

/** What is left of a condition for the records in one state. */
function inState(rule: Rule, state: State, value: string): Rule {
  if (rule.kind === "and") return allOf(rule.items.map((item) => inState(item, state, value)));
  if (rule.kind === "or") return anyOf(rule.items.map((item) => inState(item, state, value)));
  const test = rule.kind === "not" ? rule.of : rule;
  if (test.kind !== "equal" && test.kind !== "member") return rule;
  const [own, named] = test.kind === "equal" ? [test.left, test.right] : [test.item, test.list];
  const states = literalsOf(named);
  if (signatureOf(own) !== signatureOf(state.rule) || states.some((each) => typeof each !== "string"))
    return rule;
  return states.includes(value) === (test === rule) ? TRUE : FALSE;
}

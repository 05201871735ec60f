import { memoized } from "../../common/values/cache.ts";
import { type PlacedRule, rulesOf, rulesOfDelivery } from "../../language/model/inventory.ts";
import { entityOf, rootOf } from "../../language/model/lookup.ts";
import type { Model } from "../../language/model/model.ts";
import { readsOf } from "../../language/model/reads.ts";
import { TRUE as ALWAYS } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { childrenOf, freeVariables, nodesOf } from "../../language/rules/walk.ts";
import { entitiesReadBy, entitiesWrittenBy } from "../reach.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { Influence } from "../symbolic/influence.ts";
import { someRecord } from "../symbolic/lists.ts";
import { mayRead, ownerOf } from "../symbolic/policy.ts";
import { isCopy } from "../symbolic/secrets.ts";
import { isByPerson } from "../symbolic/triggers.ts";
import { about, atStart, type View } from "../symbolic/view.ts";
import type { Block } from "./blocks.ts";
import { affectsDecision } from "./effect-limit.ts";
import { backTo, isReached, type Place, placesIn, writeAt } from "./places.ts";

// A rule can fail, and its write with it: for too long a range, or in a call for a setting that is missing. Where a
// secret decides the length, or whether the rule is worked out at all, the refusal tells it.

export const BY_FAILING_RULE = "a refusal for the limit of a range, or for a missing setting";
const OWN_VARIABLES = ["this", "old", "me"];

function hasOpenRange(rule: Rule): boolean {
  return nodesOf(rule).some((node) => node.kind === "range" && node.last.kind !== "literal");
}

/** A setting that is only joined to text is filled in when the call is sent. */
function needsSetting(rule: Rule): boolean {
  const isJoined = rule.kind === "context" || (rule.kind === "apply" && rule.operation === "concat");
  if (isJoined) return childrenOf(rule).some(needsSetting);
  return rule.kind !== "env" && nodesOf(rule).some(({ kind }) => kind === "env");
}

/** No write leaves a formula with too long a range, but the clock can. */
function mayFail(model: Model, rule: Rule): boolean {
  const formulas = [...readsOf(model, rule).fields.keys()].flatMap(({ formula }) => formula?.rule ?? []);
  return hasOpenRange(rule) || formulas.some((each) => hasOpenRange(each) && readsOf(model, each).clock);
}

/** With the When of each call whose content may fail, since that decides whether the content is worked out. */
const failingRules = memoized((model: Model): PlacedRule[] => [
  ...rulesOf(model).filter(({ place, rule }) => place !== "promise" && mayFail(model, rule)),
  ...[...model.calls.values()].flatMap(({ entity, when, delivery }): PlacedRule[] =>
    rulesOfDelivery(delivery).some((rule) => mayFail(model, rule) || needsSetting(rule))
      ? [{ place: "call", entity, rule: when ?? ALWAYS }]
      : [],
  ),
]);

export function taintedFailingRules(model: Model, influence: Influence): PlacedRule[] {
  return failingRules(model).filter(({ rule }) => influence.isRead(rule));
}

/** Any part of the rule counts, even one that cannot change its value, since that may still decide what is worked out. */
function affectsAnyPart(influence: Influence, view: View, rule: Rule): Term {
  const usesOnly = (part: Rule, names: readonly string[]): boolean =>
    [...freeVariables(part)].every((name) => names.includes(name));
  // Nothing is known here of the variables that effects bind.
  if (!usesOnly(rule, OWN_VARIABLES)) return influence.isRead(rule) ? TRUE : FALSE;
  const parts = nodesOf(rule).filter((part) => usesOnly(part, OWN_VARIABLES));
  return view.context.terms.or(...parts.map((part) => influence.couldAffect(view, part)));
}

/** That the write works the rule out for some record, as it does for those that it concerns, and that the taint affects it. */
function affectsInWrite(
  { write, trigger, id, end }: Block,
  influence: Influence,
  { entity, rule }: PlacedRule,
): Term {
  const { context, heap, origin, changes } = write;
  const { terms, model } = context;
  if (entity === null) return affectsAnyPart(influence, end, rule);
  const changed = new Influence(context, {
    keys: heap.changed,
    inCell: (column, record) =>
      terms.not(context.same(heap.read(column, record), origin.heap.read(column, record))),
  });
  const holder = entityOf(model, entity);
  const isOwn = rootOf(model, holder).root === trigger?.entity;
  const ranges = nodesOf(rule).filter(({ kind }) => kind === "range");
  const isPlain = (range: Rule): boolean => [...freeVariables(range)].every((name) => name === "this");
  const lengths = ranges.length > 0 && ranges.every(isPlain) ? ranges : [rule];
  const inHeapOf = (moment: View): Term =>
    someRecord(moment, entity, (inner, record) => {
      const view = about(inner, entity, record);
      const isConcerned = terms.or(
        isOwn ? terms.equal(ownerOf(view, holder, record), id) : FALSE,
        ...changes.flatMap(({ column, where }) => (column.entity === entity ? where(record) : [])),
        ...lengths.map((each) => affectsAnyPart(changed, view, each)),
      );
      return terms.and(isConcerned, affectsAnyPart(influence, view, rule));
    });
  return terms.or(inHeapOf(end), inHeapOf(atStart(end)));
}

/** A request about a record that its maker may not read ends before any rule of the write is worked out. */
function isBegun({ write: { origin, context, definitions }, trigger, id }: Block): Term {
  const { terms } = context;
  if (!trigger?.entity || !isByPerson(trigger)) return terms.and(...definitions);
  const exists = origin.heap.exists(trigger.entity.name, id);
  const isOpen =
    trigger.kind === "create" ? terms.not(exists) : terms.and(exists, mayRead(origin, trigger.entity, id));
  return terms.and(isOpen, ...definitions);
}

/** Whether the write, with all that it sets off, could work out one of them. */
function meetsFailingRule({ trigger, write }: Block): boolean {
  const { model } = write.context;
  const written = new Set([...(trigger ? entitiesWrittenBy(model, trigger) : [])].map(({ name }) => name));
  return failingRules(model).some(
    ({ place, entity, rule }) =>
      place !== "screen" &&
      (entity === null || [entity, ...entitiesReadBy(model, rule)].some((name) => written.has(name))),
  );
}

/** That the taint affects a rule that may fail, or what the write does, which decides which rules it works out. */
export function affectsFailure(block: Block, influenceAt: (place: Place) => Influence): Term {
  const { context } = block.write;
  const { terms, model } = context;
  if (!meetsFailingRule(block)) return FALSE;
  const places = placesIn(block);
  const influence = influenceAt(places[0] as Place);
  const inRules = taintedFailingRules(model, influence).map((each) => affectsInWrite(block, influence, each));
  const inEffects = places.flatMap((place) =>
    writeAt(place).flows.map((flow) =>
      terms.and(isCopy(context, influenceAt(place), flow), isReached(backTo(place, flow))),
    ),
  );
  return terms.or(
    terms.and(isBegun(block), terms.or(...inRules)),
    affectsDecision(block, influenceAt),
    ...inEffects,
  );
}

/** A list asks these of records that it will not show. */
export function affectsFailureOfList(model: Model, influence: Influence): boolean {
  return taintedFailingRules(model, influence).some(
    ({ place }) => place === "grant" || place === "Within" || place === "screen",
  );
}

import { memoized } from "../../common/values/cache.ts";
import { type PlacedRule, rulesOf } from "../../language/model/inventory.ts";
import { entityOf, rootOf } from "../../language/model/lookup.ts";
import type { Model } from "../../language/model/model.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { freeVariables, nodesOf } from "../../language/rules/walk.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { Influence, type Taint } from "../symbolic/influence.ts";
import { someRecord } from "../symbolic/lists.ts";
import { mayRead, ownerOf } from "../symbolic/policy.ts";
import { about, atStart, type View } from "../symbolic/view.ts";
import type { Block } from "./blocks.ts";
import type { Failure, Induction } from "./invariants.ts";
import { firstPossible, isReadersOwn } from "./refusals.ts";

// The engine refuses a request that goes through too long a range. Where a secret decides its length, or whether it is
// gone through at all, the refusal tells it.

const WHERE = "a refusal for the limit of a range";
const OWN_VARIABLES = ["this", "old", "me"];

/** The rules with a range whose length comes from data. */
const rulesWithRanges = memoized((model: Model) =>
  rulesOf(model).filter(
    ({ place, rule }) =>
      place !== "promise" &&
      nodesOf(rule).some((node) => node.kind === "range" && node.last.kind !== "literal"),
  ),
);

/** Any part of the rule counts, even one that cannot change its value, since that may still decide what is worked out. */
function swaysAnyPart(influence: Influence, view: View, rule: Rule): Term {
  const usesOnly = (part: Rule, names: readonly string[]): boolean =>
    [...freeVariables(part)].every((name) => names.includes(name));
  // Nothing is known here of the variables that effects bind.
  if (!usesOnly(rule, OWN_VARIABLES)) return influence.isRead(rule) ? TRUE : FALSE;
  const parts = nodesOf(rule).filter((part) => usesOnly(part, OWN_VARIABLES));
  return view.context.terms.or(...parts.map((part) => influence.couldSway(view, part)));
}

/** That the write works the rule out for some record, as it does for those that it concerns, and that the taint sways it. */
function swaysInWrite(
  { write, trigger, id, end }: Block,
  influence: Influence,
  { entity, rule }: PlacedRule,
): Term {
  const { context, heap, origin, changes } = write;
  const { terms, model } = context;
  if (entity === null) return swaysAnyPart(influence, end, rule);
  const changed = new Influence(context, {
    keys: heap.changed,
    inCell: (column, record) =>
      terms.not(context.same(heap.read(column, record), origin.heap.read(column, record))),
  });
  const holder = entityOf(model, entity);
  const isOwn = rootOf(model, holder).root === trigger?.entity;
  const ranges = nodesOf(rule).filter(({ kind }) => kind === "range");
  const lengths = ranges.map((range) =>
    [...freeVariables(range)].every((name) => name === "this") ? range : rule,
  );
  const inHeapOf = (moment: View): Term =>
    someRecord(moment, entity, (inner, record) => {
      const view = about(inner, entity, record);
      const isConcerned = terms.or(
        isOwn ? terms.equal(ownerOf(view, holder, record), id) : FALSE,
        ...changes.flatMap(({ column, where }) => (column.entity === entity ? where(record) : [])),
        ...lengths.map((each) => swaysAnyPart(changed, view, each)),
      );
      return terms.and(isConcerned, swaysAnyPart(influence, view, rule));
    });
  return terms.or(inHeapOf(end), inHeapOf(atStart(end)));
}

/** A request about a record that its maker may not read ends before any rule of the write is worked out. */
function isBegun({ write: { origin, context, definitions }, trigger, id }: Block): Term {
  const { terms } = context;
  if (!trigger?.entity || trigger.kind === "account") return terms.and(...definitions);
  const exists = origin.heap.exists(trigger.entity.name, id);
  const isOpen =
    trigger.kind === "create" ? terms.not(exists) : terms.and(exists, mayRead(origin, trigger.entity, id));
  return terms.and(isOpen, ...definitions);
}

/** `isBarred` says that the actor is one who must not learn the secret. */
export function leakByRange(
  induction: Induction,
  isBarred: Term,
  taintAt: (view: View) => Taint,
): Failure | null {
  const { context, origin, blocksWriting } = induction.any;
  const { terms, model } = context;
  const atRest = new Influence(context, taintAt(origin));
  const atRisk = rulesWithRanges(model).filter(({ rule }) => atRest.isRead(rule));
  if (atRisk.length === 0) return null;
  // A list asks these of records that it will not show.
  if (atRisk.some(({ place }) => place === "grant" || place === "Within" || place === "screen"))
    return { gaveUp: false, where: WHERE };
  for (const block of blocksWriting(new Set(model.entities.keys())).filter(isReadersOwn)) {
    const influence = new Influence(context, taintAt(block.end));
    const isSwayed = terms.and(
      isBegun(block),
      terms.or(...atRisk.map((each) => swaysInWrite(block, influence, each))),
    );
    const failure = firstPossible(terms, [{ name: WHERE, isSwayed }], (goal) =>
      induction.askUncommitted(terms.and(isBarred, goal), block),
    );
    if (failure) return failure;
  }
  return null;
}

import { fieldRule, thisRecord } from "../../language/rules/build.ts";
import { entitiesReadBy } from "../reach.ts";
import type { Answer } from "../smt/solver.ts";
import type { Term, Terms } from "../smt/terms.ts";
import { checksOf, endingOf, uniqueName } from "../symbolic/checks.ts";
import type { Disclosure } from "../symbolic/disclosures.ts";
import { existsColumn } from "../symbolic/heap.ts";
import { Influence, type Taint } from "../symbolic/influence.ts";
import { writableFields } from "../symbolic/input.ts";
import { permitsFor } from "../symbolic/policy.ts";
import { isByPerson } from "../symbolic/triggers.ts";
import type { View } from "../symbolic/view.ts";
import { warningChecksOf } from "../symbolic/warnings.ts";
import { disclosuresByEffects, disclosuresByWrite, formulasToFit } from "../symbolic/write-disclosures.ts";
import type { Block } from "./blocks.ts";
import { affectsEffectCount } from "./effect-limit.ts";
import { affectsEndlessReactions } from "./endless-reactions.ts";
import { affectsFailure, BY_FAILING_RULE, taintedFailingRules } from "./failing-rules.ts";
import type { Failure, Induction } from "./invariants.ts";
import { backTo, isReached, type Place, placesIn, writeAt } from "./places.ts";

// Where a secret can decide that a write is refused.

/** Whether the reader could be the one who makes it, and so hear of a refusal. They can sign up and sign on too. */
export function isReadersOwn({ trigger }: Block): boolean {
  return trigger !== null && (isByPerson(trigger) || trigger.kind === "account");
}

export function disclosuresIn(
  induction: Induction,
  block: Block,
  taintAt: (final: View) => Taint,
): Disclosure[] {
  const { trigger, id, write, hasAutos } = block;
  const { context } = write;
  if (!trigger) return [];
  const influenceAt = (place: Place): Influence => new Influence(context, taintAt(writeAt(place).view()));
  const found = placesIn(block).flatMap((place) => {
    const round = writeAt(place);
    const influence = influenceAt(place);
    const ending = endingOf([write], { entity: trigger.entity, id }, hasAutos);
    const ofWhole = round === write ? disclosuresByWrite(write, { trigger, id }, influence, ending) : [];
    return [...disclosuresByEffects(round, influence), ...ofWhole].map(
      ({ name, at, isAffected, isTelling }) => {
        const there = (goal: Term): Term => context.terms.and(isReached(backTo(place, at)), goal);
        return { name, isAffected: there(isAffected), isTelling: isTelling && there(isTelling) };
      },
    );
  });
  const isAffected = affectsEndlessReactions(induction, block, influenceAt);
  // A sign-up does not tell whether an address has an account.
  const isUntold = ({ name }: Disclosure): boolean =>
    trigger.kind === "account" &&
    trigger.entity.unique.length === 1 &&
    name.endsWith(uniqueName(trigger.entity));
  return [
    ...found.filter((each) => !isUntold(each)),
    { name: "a refusal of auto actions or On update effects that never end", isAffected },
    { name: "a refusal for the limit of effects", isAffected: affectsEffectCount(block, influenceAt) },
    { name: BY_FAILING_RULE, isAffected: affectsFailure(block, influenceAt) },
  ];
}

/** Nearly always none is, which takes one question. */
export function firstPossible(
  terms: Terms,
  disclosures: readonly Disclosure[],
  ask: (goal: Term) => Answer,
): Failure | null {
  const goals = [
    disclosures.map((each) => each.isTelling ?? each.isAffected),
    disclosures.map((each) => each.isAffected),
  ];
  const answers: Answer[] = [];
  for (const each of goals) {
    answers.push(ask(terms.or(...each)));
    if (answers.at(-1)?.kind === "impossible") return null;
  }
  if (disclosures.length === 1)
    return { gaveUp: answers.some(({ kind }) => kind === "unknown"), where: disclosures[0]?.name ?? null };
  const half = Math.ceil(disclosures.length / 2);
  return (
    firstPossible(terms, disclosures.slice(0, half), ask) ??
    firstPossible(terms, disclosures.slice(half), ask)
  );
}

/** With those in which a tainted check or grant may be asked, or a tainted field edited or worked out. */
export function blocksAtRisk(
  { any }: Induction,
  influence: Influence,
  copying: readonly Block[],
): Set<Block> {
  const { model } = any.context;
  if (taintedFailingRules(model, influence).length > 0)
    return new Set(any.blocksWriting(new Set(model.entities.keys())));
  const names = [...model.entities.values()].flatMap((entity) => {
    const checks = [...checksOf(model, entity), ...warningChecksOf(entity)].filter(
      ({ name, fails }) =>
        name !== null && (influence.isRead(fails) || influence.mayHold(existsColumn(entity.name))),
    );
    const permits = [...permitsFor(model, entity, "create"), ...permitsFor(model, entity, "update")];
    const isStored = [...writableFields(entity), ...formulasToFit(entity)].some((field) =>
      influence.isRead(fieldRule(thisRecord(entity.name), field)),
    );
    const isGuarded = isStored || checks.length > 0 || permits.some(({ where }) => influence.isRead(where));
    return isGuarded
      ? [entity.name, ...checks.flatMap(({ fails }) => [...entitiesReadBy(model, fails)])]
      : [];
  });
  return new Set([...copying, ...any.blocksWriting(new Set(names))]);
}

import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Model, SpecPromise } from "../../language/model/model.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { entitiesReadBy } from "../reach.ts";
import { type Solver, withBudget } from "../smt/solver.ts";
import type { Term } from "../smt/terms.ts";
import { violation, violationBy } from "../symbolic/violations.ts";
import { type AnyWrite, anyWrite, type Block } from "./blocks.ts";
import {
  type Candidate,
  entryCandidates,
  focusOn,
  likelyCandidates,
  promiseCandidate,
  rulesOfPromise,
  stateCandidates,
  twoStateCandidates,
  widened,
} from "./candidates.ts";
import { entitiesOf, type Failure, Induction } from "./invariants.ts";
import { originCandidates, pathCandidates, tallyCandidates } from "./linked-candidates.ts";
import { backTo, type Place, placesIn, writeAt } from "./places.ts";
import { proveSecret } from "./secrecy.ts";

export type Proof = { readonly proved: true } | ({ readonly proved: false } & Failure);

/** One try at a proof. */
export interface Attempt {
  /**
   * Which invariants are guessed: none; the promise itself; the guards of its states; what effects have done to the
   * fields that it reads; its like in other states; any about those fields; or any about all that bears on them.
   */
  readonly guesses: "none" | "itself" | "entry" | "causes" | "likely" | "near" | "wide";
  /** How far facts about other records are followed. */
  readonly depth: number;
  /** Whether invariants are looked for in `for` loops too. What those do is known without any, as a rule. */
  readonly inLoops?: boolean;
  /** Whether products of two unknowns are worked out. */
  readonly isExact?: boolean;
}

/** Most promises need one of these, which cost less than a short search. */
export const QUICK: readonly Attempt[] = [
  { guesses: "none", depth: 2 },
  { guesses: "entry", depth: 3 },
  { guesses: "itself", depth: 2 },
];

/** How many terms one attempt may make, and how many its questions may hold between them. */
const TERMS_AN_ATTEMPT = 400_000;

/** Makes each attempt in turn, until one succeeds. `effort` multiplies how much each may ask. */
export function prove(
  solver: Solver,
  any: AnyWrite,
  promise: SpecPromise,
  attempts: readonly Attempt[] = QUICK,
  effort = 1,
): Proof {
  const { model, isApproximate } = any.context;
  // A proof of secrecy goes through the writes several times, until it finds no more copies.
  const budget = TERMS_AN_ATTEMPT * effort * (promise.never.kind === "read" ? 2 : 1);
  let failure: Failure = { gaveUp: false, where: null };
  for (const attempt of attempts) {
    const guesses = attempt.guesses === "none" ? null : guessesFor(model, promise, attempt.guesses);
    if (guesses?.length === 0 && (attempt.guesses === "entry" || attempt.guesses === "causes")) continue;
    const exact = attempt.isExact && isApproximate ? anyWrite(model, "exact") : any;
    const induction = new Induction(exact, withBudget(solver, budget), attempt);
    const attempted = promise.never.kind === "read" ? proveSecret : proveKept;
    const outcome = exact.context.terms.withinBudget(
      budget,
      () => attempted(induction, promise, guesses) ?? "proved",
    );
    if (outcome === "proved") return { proved: true };
    failure = outcome ?? { gaveUp: true, where: null };
  }
  return { proved: false, ...failure };
}

/** Guesses about the fields that the promise reads, or about all that bears on those. */
function guessesFor(model: Model, promise: SpecPromise, guesses: Attempt["guesses"]): Candidate[] {
  if (guesses === "none" || guesses === "itself") return [];

  const entity = entityOf(model, promise.entity);
  // Of the fields that it promises, only a formula that follows other records needs more than its own writes looked at.
  const all = rulesOfPromise(model, promise);
  const isLive = (rule: Rule): boolean =>
    rule === promise.when ||
    (rule.kind === "field" && fieldOf(entityOf(model, rule.entity), rule.field).formula?.stored === false);
  const near = focusOn(model, entity, all.filter(isLive));
  const subjects = focusOn(model, entity, all);
  // Most promises of the other kinds that reach this point have a short story, which costs less.
  if (guesses === "entry") return promise.never.kind === "exist" ? entryCandidates(model, promise) : [];
  if (guesses === "causes")
    return [
      ...entryCandidates(model, promise),
      ...originCandidates(model, subjects),
      ...tallyCandidates(model, subjects),
    ];
  if (guesses === "likely") return likelyCandidates(model, promise);
  const wide = widened(model, subjects, entity);
  const focus = guesses === "near" ? near : wide;
  const entities = [...new Set([entity, ...focus.values()])];
  return [
    ...likelyCandidates(model, promise),
    ...twoStateCandidates(model, promise),
    ...entities.flatMap((each) => stateCandidates(model, each, focus)),
    ...tallyCandidates(model, wide),
    ...originCandidates(model, guesses === "near" ? subjects : wide),
    ...(guesses === "wide"
      ? entities.flatMap((each) => pathCandidates(model, each, (_, field) => wide.has(field)))
      : []),
  ];
}

function proveKept(
  induction: Induction,
  promise: SpecPromise,
  guesses: readonly Candidate[] | null,
): Failure | null {
  const { any } = induction;
  const { terms, model } = any.context;
  const itself = guesses ? promiseCandidate(model, promise) : undefined;
  const candidates = [...(itself ? [itself] : []), ...(guesses ?? [])];
  const read = rulesOfPromise(model, promise).flatMap((rule) => [...entitiesReadBy(model, rule)]);
  const blocks = (): Block[] =>
    any.blocksWriting(new Set([promise.entity, ...(promise.never.kind === "update" ? read : [])]));
  if (candidates.length > 0) {
    const failure = induction.establish(
      candidates,
      any.blocksWriting(entitiesOf(candidates)),
      itself?.lasting ? itself : undefined,
    );
    if (failure || itself?.lasting) return failure;
  }

  const subject = terms.unknown("subject", "Int");
  let ways: { goal: Term; place: Place | null }[];
  switch (promise.never.kind) {
    case "exist":
    case "read":
      ways = [{ goal: violation(any.origin, promise, subject), place: null }];
      break;
    case "action":
      ways = blocks()
        .flatMap(placesIn)
        .flatMap((place) =>
          writeAt(place).actionsTaken.map((taken) => ({
            goal: violationBy(taken, promise),
            place: backTo(place, taken),
          })),
        );
      break;
    case "create":
    case "update":
    case "delete":
      ways = blocks().map((block) => ({
        goal: violation(block.end, promise, subject),
        place: placesIn(block)[0] as Place,
      }));
      break;
  }
  for (const { goal, place } of ways) {
    const { kind } = induction.ask(goal, place);
    if (kind !== "impossible") return { gaveUp: kind === "unknown", where: place?.block.name ?? null };
  }
  return null;
}

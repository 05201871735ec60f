import { memoized } from "../../common/values/cache.ts";
import type { Entity, Field, SpecPromise } from "../../language/model/model.ts";
import type { Answer } from "../smt/solver.ts";
import type { Term } from "../smt/terms.ts";
import { disclosuresAtRest } from "../symbolic/disclosures.ts";
import { Influence } from "../symbolic/influence.ts";
import { canBeActor } from "../symbolic/policy.ts";
import { secretsOf, sourceOf } from "../symbolic/secrets.ts";
import { meets } from "../symbolic/violations.ts";
import type { AnyWrite } from "./blocks.ts";
import { type Candidate, likelyCandidates } from "./candidates.ts";
import { Copies, isFixed } from "./copies.ts";
import { disclosuresByIds } from "./creation-times.ts";
import { affectsFailureOfList, BY_FAILING_RULE } from "./failing-rules.ts";
import { entitiesOf, type Failure, type Induction } from "./invariants.ts";
import { pathCandidates } from "./linked-candidates.ts";
import { blocksAtRisk, disclosuresIn, firstPossible, isReadersOwn } from "./refusals.ts";
import { affectsThread, BY_THREAD } from "./threads.ts";

/** The entities that hold a secret or, as earlier attempts have found, a copy. Invariants are guessed about them. */
const knownHolders = memoized(({ context }: AnyWrite) =>
  memoized((promise: SpecPromise) => new Set(secretsOf(context.model, promise).map(({ entity }) => entity))),
);

/**
 * Proves a `read` promise: that nothing which the app shows a reader of whom When is true hangs on the secret, or on a
 * copy of it. With null `guesses`, it uses no invariant.
 */
export function proveSecret(
  induction: Induction,
  promise: SpecPromise,
  guesses: readonly Candidate[] | null,
): Failure | null {
  const { any } = induction;
  const { context, origin } = any;
  const { terms, model } = context;
  const subject = terms.unknown("subject", "Int");
  const isBarred = terms.and(meets(origin, promise, subject), canBeActor(origin));
  const holders = knownHolders(any)(promise);
  if (guesses) {
    const isFollowed = (entity: Entity, field: Field): boolean =>
      !field.system && isFixed(model, entity, field);
    const paths = [...holders].flatMap((entity) => pathCandidates(model, entity, isFollowed));
    const candidates = [...likelyCandidates(model, promise), ...paths, ...guesses];
    const failure = induction.establish(candidates, any.blocksWriting(entitiesOf(candidates)));
    if (failure) return { ...failure, where: null };
  }
  if (induction.ask(isBarred).kind === "impossible") return null;

  const copies = new Copies(induction, promise, subject);
  const ofSource = new Influence(context, sourceOf(promise, subject, origin));
  const shownAtRest = (): Failure | null =>
    firstPossible(
      terms,
      [
        ...disclosuresAtRest(origin, new Influence(context, copies.taintAt(origin)), ofSource),
        ...disclosuresByIds(origin, promise),
      ],
      (goal) => induction.ask(terms.and(isBarred, goal)),
    );
  // Copies are costly to follow, so the secret itself is looked at first.
  const plainly = shownAtRest();
  if (plainly) return plainly;
  const tooDeep = copies.find();
  for (const entity of copies.entities) holders.add(entity);
  if (tooDeep) return { gaveUp: false, where: `the effects of ${tooDeep}, which go too deep to follow` };
  const failure = shownAtRest();
  if (failure) return failure;

  const influence = new Influence(context, copies.taintAt(origin));
  for (const block of blocksAtRisk(induction, influence, copies.blocks)) {
    if (!isReadersOwn(block)) continue;
    const ask = (goal: Term): Answer => induction.askUncommitted(terms.and(isBarred, goal), block);
    const inBlock = firstPossible(
      terms,
      disclosuresIn(induction, block, (final) => copies.taintAt(final)),
      ask,
    );
    if (inBlock) return inBlock;
  }
  if (affectsThread(model, promise, influence)) return { gaveUp: false, where: BY_THREAD };
  return affectsFailureOfList(model, influence) ? { gaveUp: false, where: BY_FAILING_RULE } : null;
}

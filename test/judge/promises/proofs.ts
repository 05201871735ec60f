import type { SpecPromise } from "../../../src/language/model/model.ts";
import { Finding } from "../finding.ts";
import type { Trace } from "../walk/walk.ts";
import { breachesOf, pathsOf } from "./breaches.ts";
import { withVerifier } from "./prover.ts";

/** How many promises are put to the verifier, which costs more than all the rest. */
export interface ProofBudget {
  /** Of those that the walk broke, the hardest to break first. */
  readonly broken: number;
  /** Of the others. These show that proofs are found at all, and that a stronger promise is not proved beside a weaker that is broken. */
  readonly kept: number;
  /** After how many failed steps of a proof, or refuted guesses at an invariant, the verifier is stopped. */
  readonly questions: number;
}

/** Besides the budget, so many `read` promises are asked about that were broken only by varying the secret. */
const ROUNDABOUT_READS = 4;

export interface Verdict {
  readonly promise: SpecPromise;
  readonly isBroken: boolean;
  /** Null if the verifier was not asked. */
  readonly isProved: boolean | null;
}

/** Throws a Finding if a promise that can be broken is proved. */
export async function judgePromises(trace: Trace, budget: ProofBudget): Promise<Verdict[]> {
  const { spec } = trace;
  const breaches = breachesOf(trace);
  const hardestFirst = [...breaches].sort(([, a], [, b]) => a.ease - b.ease || b.step - a.step);
  const roundabout = hardestFirst
    .filter(([{ never }, { ease }]) => never.kind === "read" && ease <= 1)
    .slice(0, ROUNDABOUT_READS);
  const broken = hardestFirst.filter((each) => !roundabout.includes(each));
  // Each kind of promise in turn, since some kinds are always easier to break than others.
  const rank = ([{ never }]: (typeof broken)[number], index: number): number =>
    broken.slice(0, index).filter(([other]) => other.never.kind === never.kind).length;
  const others = broken
    .map((each, index) => ({ each, order: rank(each, index) * 6 + each[1].ease }))
    .sort((a, b) => a.order - b.order)
    .slice(0, budget.broken);
  const suspects = [...roundabout, ...others.map(({ each }) => each)];
  const hasWeaker = (promise: SpecPromise): number =>
    Number(spec.promises.some((other) => isWeaker(other, promise)));
  const kept = spec.promises
    .filter((promise) => !breaches.has(promise))
    .sort((a, b) => hasWeaker(b) - hasWeaker(a));
  const proved = new Map<SpecPromise, boolean>();
  if (suspects.length + Math.min(kept.length, budget.kept) > 0) {
    await withVerifier(spec, budget.questions, async (decide) => {
      for (const [promise, { step, how }] of suspects) {
        proved.set(promise, (await decide(promise)) === "proved");
        if (proved.get(promise))
          throw new Finding(
            "false proof",
            `"${promise.name}" is proved, but after step ${step} ${how}.`,
            promise.never.kind,
          );
      }
      for (const promise of kept.slice(0, budget.kept)) {
        proved.set(promise, (await decide(promise)) === "proved");
        for (const weaker of proved.get(promise)
          ? spec.promises.filter((other) => isWeaker(other, promise))
          : []) {
          if (breaches.has(weaker) || (await decide(weaker, { stories: true })) === "broken")
            throw new Finding(
              "false proof",
              `"${promise.name}" is proved, but the weaker "${weaker.name}" is broken.`,
              "stronger",
            );
        }
      }
    });
  }
  return spec.promises.map((promise) => ({
    promise,
    isBroken: breaches.has(promise),
    isProved: proved.get(promise) ?? null,
  }));
}

/** Whether it forbids the same under the same condition, but of only some of the other's fields. */
function isWeaker(promise: SpecPromise, than: SpecPromise): boolean {
  const text = ({ when }: SpecPromise): string =>
    JSON.stringify(when, (_, value) => (typeof value === "bigint" ? String(value) : value));
  const isWithin = (path: string[]): boolean =>
    pathsOf(than).some((wider) => wider.every((name, index) => path[index] === name));
  return (
    promise !== than &&
    promise.entity === than.entity &&
    promise.never.kind === than.never.kind &&
    pathsOf(promise).length > 0 &&
    pathsOf(promise).every(isWithin) &&
    text(promise) === text(than)
  );
}

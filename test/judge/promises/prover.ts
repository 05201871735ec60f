import { runInNewContext } from "node:vm";
import type { PromiseVerdict } from "../../../src/common/protocol/assurance.ts";
import type { Model, SpecPromise } from "../../../src/language/model/model.ts";
import { decide } from "../../../src/verify/decide.ts";
import { type AnyWrite, anyWrite, type Block } from "../../../src/verify/proof/blocks.ts";
import { openSandbox, type Sandbox } from "../../../src/verify/search/sandbox.ts";
import { openSolver, type Solver } from "../../../src/verify/smt/solver.ts";

// The judge's one way to the verifier.

/** With `stories` it also looks for a counterexample, which costs far more than a proof. */
export type Decide = (
  promise: SpecPromise,
  options?: { stories: boolean },
) => Promise<PromiseVerdict["result"]>;

class OutOfQuestions {}

/** A proof of secrecy finds each copy of the secret by a question that fails, so it is allowed many more. */
const COPIES_A_QUESTION = 6;

/** Effects that set one another off can take minutes to model, before the solver is asked anything. */
const MODELLING_MS = 4000;

function withClock(any: AnyWrite): AnyWrite {
  let isLate = false;
  function blocksWriting(entities: ReadonlySet<string>): Block[] {
    if (isLate) throw new OutOfQuestions();
    try {
      return runInNewContext(
        "work()",
        { work: () => any.blocksWriting(entities) },
        { timeout: MODELLING_MS },
      );
    } catch (error) {
      isLate = (error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
      throw isLate ? new OutOfQuestions() : error;
    }
  }
  return { ...any, blocksWriting };
}

/**
 * A promise that has no proof costs the most, since the verifier tries everything. So it is stopped after so many
 * `questions` that the solver has not answered in its favour, which unlike a clock gives the same result each time.
 */
export async function withVerifier<Result>(
  spec: Model,
  questions: number,
  work: (decide: Decide) => Promise<Result>,
): Promise<Result> {
  const solver = await openSolver();
  const any = withClock(anyWrite(spec));
  let staging: Promise<Sandbox> | undefined;
  const sandbox = (): Promise<Sandbox> => (staging ??= openSandbox(spec));
  try {
    return await work(async (promise, options) => {
      let left = promise.never.kind === "read" ? questions * COPIES_A_QUESTION : questions;
      const ask: Solver["ask"] = (...question) => {
        const answer = solver.ask(...question);
        if (answer.kind !== "impossible" && --left === 0) throw new OutOfQuestions();
        return answer;
      };
      try {
        const settings = {
          solver: { ...solver, ask },
          effort: 1,
          any,
          sandbox: options?.stories ? sandbox : null,
        };
        return (await decide(promise, settings)).result;
      } catch (error) {
        if (error instanceof OutOfQuestions) return "undecided";
        throw error;
      }
    });
  } finally {
    solver.close();
    await (await staging)?.close();
  }
}

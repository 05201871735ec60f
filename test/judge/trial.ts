import { summarize } from "../support/summaries.ts";
import { agreeOnOpening, agreeOnTurn, agreeOnViews } from "./agreement.ts";
import { Dice } from "./dice.ts";
import { Driver, type NewDatabase } from "./driver.ts";
import { Finding, firstDifference } from "./finding.ts";
import { agreeOnImports } from "./imports.ts";
import { peopleOf } from "./model/access.ts";
import { checkOwnGrants, checkPreview } from "./promises/leaks.ts";
import { judgePromises, type ProofBudget, type Verdict } from "./promises/proofs.ts";
import { answers, questionsFor } from "./promises/questions.ts";
import type { Twin } from "./promises/twin.ts";
import { describeStep } from "./steps.ts";
import { agreeOnSummaries } from "./summaries.ts";
import { lastState, type Trace } from "./walk/walk.ts";

export interface TrialOptions {
  readonly newDatabase: NewDatabase;
  /** Null leaves promises out. */
  readonly proofs: ProofBudget | null;
  /** How many generated files are imported after the walk. */
  readonly imports?: number;
}

export interface TrialResult {
  readonly finding: Finding | null;
  /** The number of the step at which the engine and the model part, if they do. */
  readonly failedAt: number | null;
  readonly verdicts: readonly Verdict[];
  /** The channel of each question that was put to both twins. */
  readonly channels: readonly string[];
}

/** Runs one walk on the engine beside the model, then its twin, and then puts its promises to the verifier. */
export async function trial(
  trace: Trace,
  twin: Twin | null,
  { newDatabase, proofs, imports = 0 }: TrialOptions,
): Promise<TrialResult> {
  let failedAt: number | null = 0;
  const questions = twin
    ? questionsFor([lastState(trace), lastState(twin.trace)], twin.reader, twin.cells, new Dice(0))
    : [];
  const channels = questions.map(({ channel }) => channel);
  try {
    const replies = await Driver.use(trace.spec, newDatabase, async (driver) => {
      await agreeOnOpening(driver, trace.opening);
      // Only this run has them, so the twin's counts and totals, which are scanned, must equal theirs too.
      await summarize(driver.engine);
      for (const turn of trace.turns) {
        failedAt = turn.step.number;
        await checkPreview(driver, turn);
        await agreeOnTurn(driver, turn);
        checkOwnGrants(turn);
      }
      await agreeOnViews(driver, lastState(trace));
      await agreeOnSummaries(driver, peopleOf(lastState(trace).data));
      failedAt = null;
      const given = await answers(driver, twin?.reader ?? null, questions);
      if (imports > 0)
        await agreeOnImports(driver, lastState(trace).data, new Dice(trace.spec.source.length), imports);
      return given;
    });
    if (twin) {
      const others = await Driver.use(trace.spec, newDatabase, async (driver) => {
        await driver.nameRecords(twin.trace.opening.state.data);
        for (const { step, state } of twin.trace.turns) await driver.perform(step, state.data);
        return answers(driver, twin.reader, questions);
      });
      for (const [index, { channel, about }] of questions.entries()) {
        const difference = firstDifference(replies[index], others[index]);
        if (!difference) continue;
        const { path, left, right } = difference;
        const hidden = twin.cells.map(({ id, field }) => `${field.name} of ${id}`).join(", ");
        const message = `${twin.reader ?? "A visitor"} may not read ${hidden}. Yet the ${channel} of ${about} has ${left} at ${path}, and ${right} if one step is instead:\n${describeStep(twin.changed)}`;
        throw new Finding("leak", message, channel);
      }
    }
    return { finding: null, failedAt, verdicts: proofs ? await judgePromises(trace, proofs) : [], channels };
  } catch (error) {
    const finding =
      error instanceof Finding
        ? error
        : new Finding("crash", (error as Error).stack ?? String(error), String(error).slice(0, 25));
    return { finding, failedAt, verdicts: [], channels };
  }
}

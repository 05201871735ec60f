import { compileSpec } from "../../src/language/compiler/compile.ts";
import type { Model } from "../../src/language/model/model.ts";
import { Dice } from "./dice.ts";
import type { Finding } from "./finding.ts";
import { canStart, generate, generateSecrets } from "./generate/generate.ts";
import { peopleOf } from "./model/access.ts";
import { findTwin, twinOf } from "./promises/twin.ts";
import { shrink } from "./shrink.ts";
import { type Case, describeStep } from "./steps.ts";
import { type TrialOptions, type TrialResult, trial } from "./trial.ts";
import { lastState, replay, type Trace, walk } from "./walk/walk.ts";

// docs/testing.md describes the judge. This is the way in, for the tests and for `npm run judge`.

export interface JudgeOptions extends TrialOptions {
  readonly steps: number;
  /** Whether to look for leaks, by a twin of the walk. */
  readonly twin: boolean;
  /** The names of features that no specification is to have. */
  readonly without?: readonly string[];
}

export interface Judged extends TrialResult {
  readonly trace: Trace;
  /** Why each step that the model could not decide was left out. */
  readonly undetermined: readonly string[];
  /** All that it takes to repeat it. */
  readonly case: Case;
}

export function judgeSeed(seed: number, options: JudgeOptions): Promise<Judged> {
  return judgeSpec(generate(seed, options.without).spec, seed, options);
}

export async function judgeSpec(spec: Model, seed: number, options: JudgeOptions): Promise<Judged> {
  const dice = new Dice(~seed);
  const trace = walk(spec, dice, options.steps);
  const twin = options.twin ? findTwin(trace, dice) : null;
  const result = await trial(trace, twin, options);
  const steps = trace.turns
    .map(({ step }) => step)
    .filter(({ number }) => number <= (result.failedAt ?? number));
  const variant = result.failedAt === null ? twin?.changed : undefined;
  return {
    ...result,
    trace,
    undetermined: trace.undetermined,
    case: { source: spec.source, steps, variant },
  };
}

/** The model's walk for a seed, which `judgePromises` takes without the engine. */
export function walkOf(seed: number, steps: number, isOfSecrets = false): Trace {
  return walk((isOfSecrets ? generateSecrets(seed) : generate(seed)).spec, new Dice(~seed), steps);
}

/** Null also if the specification does not compile or start. */
export async function judgeCase(
  { source, steps, variant }: Case,
  options: TrialOptions,
): Promise<Finding | null> {
  const { model } = compileSpec(source);
  if (!model || !canStart(model)) return null;
  const trace = replay(model, steps);
  const twin = variant ? twinOf(trace, variant, peopleOf(lastState(trace).data)) : null;
  return (await trial(trace, twin, options)).finding;
}

/** The smallest case with the same finding that can be found in so many seconds. */
export async function shrunk(
  failing: Case,
  finding: Finding,
  { newDatabase, proofs: budget, imports }: TrialOptions,
  seconds: number,
): Promise<{ case: Case; finding: Finding }> {
  const isAboutProofs = finding.kind === "false proof" || finding.message.includes("/verify/");
  const promise = /^"(.*?)"/.exec(finding.message)?.[1];
  const kept = finding.variety === "stronger" || !promise ? Infinity : 0;
  const proofs = isAboutProofs && budget ? { ...budget, broken: Infinity, kept } : null;
  let last = finding;
  async function fails(candidate: Case): Promise<boolean> {
    const found = await judgeCase(candidate, { newDatabase, proofs, imports }).catch(() => null);
    if (found?.kind !== finding.kind || found.variety !== finding.variety) return false;
    last = found;
    return true;
  }
  // Other promises would only cost time.
  const isOther = (line: string): boolean =>
    /^\| P\d+ \|/.test(line) && !finding.message.includes(`"${line.split(" ")[1]}"`);
  const source = failing.source
    .split("\n")
    .filter((line) => !isOther(line))
    .join("\n");
  const start = { ...failing, source, variant: finding.kind === "leak" ? failing.variant : undefined };
  const smallest = await shrink((await fails(start)) ? start : failing, fails, Date.now() + seconds * 1000);
  return { case: smallest, finding: last };
}

/** The finding, its steps and its specification, for a person to read. */
export function report(finding: Finding, { source, steps }: Case): string {
  const filled = source.replace(/^## .*\n\nnone\n\n?/gm, "").replace(/^# [\s\S]*?(?=^## 3)/m, "");
  return [`${finding.kind}: ${finding.message}`, steps.map(describeStep).join("\n"), filled].join("\n\n");
}

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import type { Model } from "../../src/language/model/model.ts";
import { diceOf } from "./support/dice.ts";
import { MUTATIONS, mutantsOf } from "./support/mutate.ts";
import { type Depth, type Outcome, setting, tally, trial } from "./support/trial.ts";

const SEED = setting("SEED", 0);

/** With each one's share of the mutants. */
const EXAMPLES = { expenses: 0.36, helpdesk: 0.36, orders: 0.28 };

/** Mutants that compile, of each kind in turn. */
function sample(example: string, count: number, change = /./) {
  const text = readFileSync(new URL(`../../examples/${example}.md`, import.meta.url));
  const wanted = mutantsOf(compileSpec(text).model as Model).filter(({ name }) => change.test(name));
  const all = diceOf(SEED).shuffled(wanted);
  const kinds = MUTATIONS.map((kind) => all.filter((mutant) => mutant.kind === kind));
  const chosen: { title: string; kind: string; model: Model }[] = [];
  for (const mutant of all.flatMap((_, turn) => kinds.flatMap((kind) => kind[turn] ?? []))) {
    const model = chosen.length < count && compileSpec(mutant.source).model;
    if (model) chosen.push({ title: `${example}, ${mutant.kind}, ${mutant.name}`, kind: mutant.kind, model });
  }
  return chosen;
}

const MUTANTS = Object.entries(EXAMPLES).flatMap(([example, share]) =>
  sample(example, Math.ceil(setting("MUTANTS", 100) * share)),
);

// Few mutants spoil a promise, and any edit of an example draws others.
// These lift a grant's Where, or add update to it.
MUTANTS.push(...sample("helpdesk", 12, /"Where":""|"Can":".*, update"/));

/** Few, since the whole verifier can take as long on one mutant as all the walks together. */
const WITH_STORIES = [0, 45];

const outcomes: Outcome[] = [];
const taken = new Set<string>();

function depthOf(index: number): Depth {
  if (WITH_STORIES.includes(index) || (index + 1) % setting("FULL_EVERY", Infinity) === 0) return "full";
  return index % 28 === 0 ? "all" : "broken";
}

test.each(MUTANTS.map(({ title, model }, index) => [title, model, index] as const))(
  "no walk breaks what is proved of %s",
  async (_, model, index) => {
    const result = await trial(model, SEED * 10_000 + index, setting("MOVES", 30), depthOf(index));
    outcomes.push(...result.outcomes);
    for (const action of result.taken) taken.add(action);
  },
);

test("the walks reach the end of each workflow, and break promises that mutants have spoiled", () => {
  const { broken, provedShare, summary } = tally(outcomes);
  console.info(summary);
  const sources = new Set(MUTANTS.map(({ model }) => model.source));
  expect(sources.size).toBeGreaterThanOrEqual(setting("MUTANTS", 100));
  expect(new Set(MUTANTS.map(({ kind }) => kind))).toEqual(new Set(MUTATIONS));
  const deepest = ["claim.pay", "claim.remind", "ticket.rate", "ticket.close", "order.ship", "invoice.issue"];
  expect(deepest.filter((action) => !taken.has(action))).toEqual([]);
  expect(broken.length).toBeGreaterThanOrEqual(8);
  expect(provedShare).toBeGreaterThan(0.5);
});

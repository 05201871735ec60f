import { expect, test } from "vitest";
import { freshDatabase, onPostgres } from "../support/database.ts";
import { judgeSeed, report } from "./judge.ts";

// The short run. `npm run judge -- SEED --steps 35` repeats a seed, and shrinks what it finds.

const STEPS = 35;

function seeds(first: number, count: number) {
  return Array.from({ length: count }, (_, index) => first + index);
}

async function judged(seed: number, options) {
  const result = await judgeSeed(seed, { newDatabase: freshDatabase, steps: STEPS, ...options });
  expect(result.finding && report(result.finding, result.case)).toBeNull();
  return result;
}

test.each(onPostgres ? seeds(100, 4) : seeds(0, 14))(
  "seed %i: the engine agrees with the model after each step, and shows nothing hidden",
  async (seed) => {
    const { trace } = await judged(seed, {
      twin: seed % 2 === 0,
      proofs: null,
      imports: seed % 4 === 1 ? 2 : 0,
    });
    expect(trace.turns.filter(({ refusal }) => !refusal).length).toBeGreaterThan(4);
  },
);

test.skipIf(onPostgres)("no promise that a walk breaks is proved, though others are", async () => {
  const counts = { broken: 0, proved: 0 };
  // It goes on until it has asked enough, so that a change to the generator cannot leave it with nothing to check.
  for (let seed = 200; seed < 230 && (counts.broken < 6 || counts.proved === 0); seed++) {
    const { verdicts } = await judged(seed, { twin: false, proofs: { broken: 3, kept: 1, questions: 2 } });
    counts.broken += verdicts.filter(({ isBroken, isProved }) => isBroken && isProved === false).length;
    counts.proved += verdicts.filter(({ isProved }) => isProved).length;
  }
  expect(counts.broken).toBeGreaterThanOrEqual(6);
  expect(counts.proved).toBeGreaterThan(0);
});

import { ApiError } from "../../src/client/api-error.ts";
import { median } from "../support/figures.ts";
import type { Probe } from "./requests.ts";

const FEWEST_RUNS = 3;
const MOST_RUNS = 201;
const ENOUGH_MS = 700;

/** Infinite if the server stopped the query at its deadline. */
async function time(probe: Probe): Promise<number> {
  const began = performance.now();
  try {
    const check = await probe();
    const took = performance.now() - began;
    check();
    return took;
  } catch (error) {
    if (error instanceof ApiError && error.message.includes("database time")) return Number.POSITIVE_INFINITY;
    throw error;
  }
}

/** The median milliseconds of each probe. They take turns, so that a busy machine slows all alike. */
export async function medians(probes: readonly Probe[]): Promise<number[]> {
  const times = probes.map((): number[] => []);
  const began = performance.now();
  for (let run = 0; run < MOST_RUNS && (run < FEWEST_RUNS || performance.now() - began < ENOUGH_MS); run++) {
    for (const [index, probe] of probes.entries()) times[index]?.push(await time(probe));
  }
  return times.map(median);
}

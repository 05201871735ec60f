import { ApiError } from "../../src/client/api-error.ts";
import { median, whole } from "../support/figures.ts";
import type { Probe } from "./requests.ts";

const FEWEST_RUNS = 3;
const MOST_RUNS = 201;
const ENOUGH_MS = 300;
/** One run that takes so long says enough. */
const SLOW_MS = 2000;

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
  // The first run prepares statements, and may start a thread.
  const first: number[] = [];
  for (const probe of probes) first.push(await time(probe));
  if (Math.max(...first) > SLOW_MS) return first;
  const began = performance.now();
  for (let run = 0; run < MOST_RUNS && (run < FEWEST_RUNS || performance.now() - began < ENOUGH_MS); run++) {
    for (const [index, probe] of probes.entries()) times[index]?.push(await time(probe));
  }
  return times.map(median);
}

/** Two times and their ratio, as a table's cell. */
export function comparison([few = 0, many = 0]: readonly number[]): string {
  const shown = (ms: number): string =>
    ms < 10 ? ms.toFixed(1) : Number.isFinite(ms) ? whole(ms) : "stopped";
  return `${shown(few)} → ${shown(many)}${Number.isFinite(many) ? ` (${(many / few).toFixed(2)})` : ""}`;
}

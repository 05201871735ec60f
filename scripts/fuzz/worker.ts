import { ftruncateSync, openSync, writeSync } from "node:fs";
import fc from "fast-check";
import { cursorTarget } from "./cursors.ts";
import { markdownTarget, ruleTarget } from "./parsers.ts";
import { routeTarget } from "./routes.ts";
import type { Report, Settings, Target } from "./target.ts";

const BATCH = 200;
/** Of processor time, so that a busy machine finds nothing that a quiet one would not. */
const TOO_SLOW_MS = 2000;

const TARGETS = new Map<string, (database: string) => Target<unknown> | Promise<Target<unknown>>>([
  ["markdown", markdownTarget],
  ["rules", ruleTarget],
  ["cursors", cursorTarget],
  ["routes", routeTarget],
]);

function cpuMs(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function tell(report: Report): Promise<unknown> {
  return new Promise((resolve) => process.send?.(report, resolve));
}

const { name, seed, seconds, currentFile, database } = JSON.parse(process.argv[2] ?? "") as Settings;
const target = await TARGETS.get(name)?.(database);
if (!target) throw new Error(`No fuzzer is named ${name}`);
const current = openSync(currentFile, "w");
const outcomes: Record<string, number> = {};
const end = Date.now() + seconds * 1000;
let slowestMs = 0;

for (let batch = 0; Date.now() < end; batch++) {
  for (const input of fc.sample(target.inputs, { seed: seed * 1_000_000 + batch, numRuns: BATCH })) {
    if (Date.now() >= end) break;
    ftruncateSync(current, writeSync(current, JSON.stringify(input), 0));
    const before = cpuMs();
    let outcome = "fault";
    try {
      outcome = await target.attempt(input);
    } catch (error) {
      await tell({ input, fault: (error as Error).stack ?? String(error) });
    }
    const took = cpuMs() - before;
    if (took > TOO_SLOW_MS) await tell({ input, fault: `Took ${Math.round(took)} ms` });
    slowestMs = Math.max(slowestMs, took);
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
  }
  await tell({ outcomes, cpuSeconds: cpuMs() / 1000, slowestMs });
}
await target.close?.();
process.disconnect?.();

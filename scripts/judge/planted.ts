// npm run judge:planted -- [NUMBER…] [--seeds N]. Plants faults in a copy of the project, and sees whether the judge finds each.
import { cpSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { parseArgs } from "node:util";
import { setFlagsFromString } from "node:v8";
import type { Finding } from "../../test/judge/finding.ts";
import type * as Judge from "../../test/judge/judge.ts";
import type * as Proofs from "../../test/judge/promises/proofs.ts";
import { newSqliteDatabase } from "./databases.ts";
import { PLANTED_FAULTS, type PlantedFault } from "./planted-faults.ts";
import { SOLVER_FLAGS } from "./pool.ts";
import { USUAL } from "./results.ts";

const PROJECT = fileURLToPath(new URL("../..", import.meta.url));

const numberOf = (fault: PlantedFault): number => PLANTED_FAULTS.indexOf(fault) + 1;

const GROUPS = ["engine", "proofs", "secrets"] as const;
type Group = (typeof GROUPS)[number];

function groupOf({ file, isInTaint }: PlantedFault): Group {
  if (isInTaint) return "secrets";
  return file.startsWith("verify/") ? "proofs" : "engine";
}

function tell(fault: PlantedFault, text: string): void {
  console.log(`${numberOf(fault)}. ${fault.name}: ${text}.`);
}

/** Each fault stands behind a switch, so that one copy and one process serve for all (mutant schemata). */
function plant(copy: string, fault: PlantedFault): boolean {
  const path = join(copy, "src", fault.file);
  const pieces = readFileSync(path, "utf8").split(fault.find);
  const faulty = fault.replace.replace("FAULT", `globalThis.plantedFaults.has(${numberOf(fault)})`);
  if (pieces.length === 2) writeFileSync(path, pieces.join(faulty));
  else tell(fault, `cannot be planted, since src/${fault.file} has changed`);
  return pieces.length === 2;
}

/** Whether the judge finds anything at the seed, with the faults that are switched on. */
type Trial = (seed: number) => () => Promise<Finding | null>;

async function trialsIn(copy: string): Promise<Record<Group, Trial>> {
  const load = (path: string) => import(pathToFileURL(join(copy, "test/judge", path)).href);
  const judge: typeof Judge = await load("judge.ts");
  const { judgePromises }: typeof Proofs = await load("promises/proofs.ts");
  // A fault in the verifier changes nothing of the walk, so one serves for all.
  const ofProofs =
    (isOfSecrets: boolean): Trial =>
    (seed) => {
      const trace = judge.walkOf(seed, USUAL.steps, isOfSecrets);
      return () =>
        judgePromises(trace, {
          ...USUAL.proofs,
          broken: isOfSecrets ? 0 : USUAL.proofs.broken,
          kept: 0,
        }).then(
          () => null,
          (error) => (error.kind === "false proof" ? error : Promise.reject(error)),
        );
    };
  const options = { steps: USUAL.steps, twin: true, proofs: null, newDatabase: newSqliteDatabase };
  return {
    engine: (seed) => async () => (await judge.judgeSeed(seed, options)).finding,
    proofs: ofProofs(false),
    secrets: ofProofs(true),
  };
}

/** A seed is first judged with all the faults that are left, and then with halves of them (group testing). One counts only if it gives a finding alone. */
async function countFound(trial: Trial, faults: readonly PlantedFault[], seeds: number): Promise<number> {
  const left = new Set(faults);
  for (let seed = 0; seed < seeds && left.size > 0; seed++) {
    const attempt = trial(seed);
    const findingWith = (active: Iterable<PlantedFault>): Promise<Finding | null> => {
      Object.assign(globalThis, { plantedFaults: new Set([...active].map(numberOf)) });
      return attempt();
    };
    if (!(await findingWith(left))) continue;
    if (await findingWith([])) {
      console.log(`Seed ${seed} has a finding with no fault planted, and does not count.`);
      continue;
    }
    const groups = [[...left]];
    for (const group of groups) {
      const finding = await findingWith(group);
      const [fault] = group;
      if (!finding || !fault) continue;
      const half = Math.ceil(group.length / 2);
      if (group.length > 1) groups.push(group.slice(0, half), group.slice(half));
      else if (left.delete(fault)) tell(fault, `found at seed ${seed} (${finding.kind})`);
    }
  }
  for (const fault of left) tell(fault, `missed in ${seeds} specifications`);
  return faults.length - left.size;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seeds: { type: "string", default: "1000" } },
});
const seeds = Number(values.seeds);
const chosen = PLANTED_FAULTS.filter(
  (fault) => positionals.length === 0 || positionals.includes(String(numberOf(fault))),
);
if (!Number.isInteger(seeds) || seeds < 1 || chosen.length < positionals.length) {
  console.error(`--seeds takes a whole number from 1, and the faults are 1 to ${PLANTED_FAULTS.length}.`);
  process.exit(2);
}

for (const flag of SOLVER_FLAGS) setFlagsFromString(flag);
const copy = mkdtempSync(join(tmpdir(), "ninefold-planted-"));
try {
  for (const path of ["src", "test/judge", "test/support", "package.json"])
    cpSync(join(PROJECT, path), join(copy, path), { recursive: true });
  for (const path of ["node_modules", "dist"]) symlinkSync(join(PROJECT, path), join(copy, path), "junction");
  const planted = chosen.filter((fault) => plant(copy, fault));
  const trials = await trialsIn(copy);
  let found = 0;
  for (const group of GROUPS)
    found += await countFound(
      trials[group],
      planted.filter((fault) => groupOf(fault) === group),
      seeds,
    );
  console.log(`Found ${found} of ${chosen.length}.`);
  if (found < chosen.length) process.exitCode = 1;
} finally {
  rmSync(copy, { recursive: true, force: true });
}

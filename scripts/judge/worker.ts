import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { inSpecification, inWalk } from "../../test/judge/coverage.ts";
import { IMPORTED_FILES } from "../../test/judge/imports.ts";
import { type JudgeOptions, judgeSeed, report, shrunk } from "../../test/judge/judge.ts";
import { newSqliteDatabase, postgresDatabases } from "./databases.ts";
import type { SeedResult, Settings } from "./results.ts";

// Judges each seed that it is sent.

const settings = JSON.parse(process.argv[2] as string) as Settings;
const newPostgresDatabase = settings.postgresUrl ? postgresDatabases(settings.postgresUrl) : null;

function optionsFor(seed: number): JudgeOptions {
  const isDue = (what: keyof Settings["every"]): boolean => seed % settings.every[what] === 0;
  return {
    steps: settings.steps,
    // Promises are generated last, so the rest is the same without them, and is quicker to compile.
    without: isDue("proofs") ? settings.without : [...settings.without, "promises"],
    twin: isDue("twin"),
    imports: IMPORTED_FILES,
    proofs: isDue("proofs") ? settings.proofs : null,
    newDatabase: newPostgresDatabase && isDue("postgres") ? newPostgresDatabase : newSqliteDatabase,
  };
}

async function judge(seed: number): Promise<SeedResult> {
  const began = process.cpuUsage();
  const options = optionsFor(seed);
  const judged = await judgeSeed(seed, options);
  const { trace, verdicts, finding } = judged;
  const { user, system } = process.cpuUsage(began);
  const count = (isBroken: boolean, isProved: boolean | null): number =>
    verdicts.filter((each) => each.isBroken === isBroken && each.isProved === isProved).length;
  const counts = {
    onPostgres: Number(options.newDatabase === newPostgresDatabase),
    withProofs: Number(options.proofs !== null),
    steps: trace.turns.length,
    stored: trace.turns.filter(({ refusal }) => !refusal).length,
    undetermined: judged.undetermined.length,
    twins: Number(judged.channels.length > 0),
    questions: judged.channels.length,
    promises: verdicts.length,
    broken: verdicts.filter(({ isBroken }) => isBroken).length,
    brokenAsked: count(true, false),
    keptAsked: count(false, false) + count(false, true),
    proved: count(false, true),
    bytes: process.memoryUsage.rss(),
    milliseconds: Math.round((user + system) / 1000),
  };
  const reached = [...inSpecification(trace.spec), ...inWalk(trace)];
  if (!finding) return { seed, counts, reached };
  const smallest =
    settings.shrinkSeconds > 0
      ? await shrunk(judged.case, finding, options, settings.shrinkSeconds)
      : { case: judged.case, finding };
  writeFileSync(join(settings.out, `${seed}.json`), JSON.stringify(smallest.case));
  writeFileSync(join(settings.out, `${seed}.txt`), report(smallest.finding, smallest.case));
  return {
    seed,
    counts,
    reached,
    finding: { kind: finding.kind, variety: finding.variety, message: smallest.finding.message },
  };
}

process.on("message", async (seed: number) => process.send?.(await judge(seed)));
process.on("disconnect", () => process.exit());
process.send?.("ready");

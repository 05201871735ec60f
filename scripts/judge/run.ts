// npm run judge -- [SEED | FIRST-LAST | FILE.json] [options]. docs/testing.md lists the options.
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { FEATURES, generate } from "../../test/judge/generate/generate.ts";
import { IMPORTED_FILES } from "../../test/judge/imports.ts";
import { judgeCase, report } from "../../test/judge/judge.ts";
import type { Case } from "../../test/judge/steps.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { newSqliteDatabase, postgresDatabases } from "./databases.ts";
import { judgeSeeds } from "./pool.ts";
import { type SeedResult, type Settings, summaryOf, USUAL } from "./results.ts";

const PROGRESS_EVERY = 250;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    postgres: { type: "string", default: "0" },
    twin: { type: "string", default: "1" },
    proofs: { type: "string", default: "1" },
    jobs: { type: "string", default: String(availableParallelism()) },
    steps: { type: "string", default: String(USUAL.steps) },
    broken: { type: "string", default: String(USUAL.proofs.broken) },
    kept: { type: "string", default: String(USUAL.proofs.kept) },
    questions: { type: "string", default: String(USUAL.proofs.questions) },
    shrink: { type: "string", default: "60" },
    without: { type: "string", multiple: true, default: [] },
    out: { type: "string", default: join(tmpdir(), "ninefold-judge") },
    resume: { type: "boolean", default: false },
    print: { type: "boolean", default: false },
  },
});

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

function wholeNumber(
  name: "postgres" | "twin" | "proofs" | "jobs" | "steps" | "broken" | "kept" | "questions" | "shrink",
  least: number,
): number {
  const number = Number(values[name]);
  return Number.isInteger(number) && number >= least
    ? number
    : refuse(`--${name} must be a whole number, from ${least}.`);
}

function seedsOf(range: string): number[] {
  const [, first, last = first] =
    /^(\d+)(?:-(\d+))?$/.exec(range) ?? refuse("Give a seed, a range such as 0-9999, or a .json file.");
  if (Number(last) < Number(first)) refuse("The range ends before it begins.");
  return Array.from({ length: Number(last) - Number(first) + 1 }, (_, index) => Number(first) + index);
}

async function replayFile(path: string, { postgresUrl, proofs, every }: Settings): Promise<void> {
  const saved = JSON.parse(readFileSync(path, "utf8")) as Case;
  const newDatabase = postgresUrl ? postgresDatabases(postgresUrl) : newSqliteDatabase;
  const finding = await judgeCase(saved, {
    newDatabase,
    imports: IMPORTED_FILES,
    proofs: every.proofs > 0 ? { ...proofs, broken: Infinity, kept: Infinity } : null,
  });
  console.log(finding ? report(finding, saved) : "No finding.");
  if (finding) process.exitCode = 1;
}

async function runSeeds(seeds: readonly number[], settings: Settings, jobs: number): Promise<void> {
  mkdirSync(settings.out, { recursive: true });
  const log = join(settings.out, "results.jsonl");
  if (!values.resume || !existsSync(log)) writeFileSync(log, "");
  const wanted = new Set(seeds);
  const results = readFileSync(log, "utf8")
    .split("\n")
    .flatMap((line) => (line ? (JSON.parse(line) as SeedResult) : []))
    .filter(({ seed }) => wanted.delete(seed));
  await judgeSeeds({ jobs, settings }, [...wanted], (result) => {
    const { seed, finding } = result;
    appendFileSync(log, `${JSON.stringify(result)}\n`);
    if (finding)
      console.log(
        `${join(settings.out, `${seed}.txt`)}: ${finding.kind}: ${finding.message.split("\n")[0]?.slice(0, 200)}`,
      );
    if (results.push(result) % PROGRESS_EVERY === 0) console.log(`${results.length} of ${seeds.length}`);
  });
  console.log(summaryOf(results));
  if (results.some(({ finding }) => finding)) process.exitCode = 1;
}

const [what = "0-9999"] = positionals;
const unknown = values.without.find((name) => !FEATURES.some((feature) => feature.name === name));
if (unknown)
  refuse(`There is no feature "${unknown}". Use ${FEATURES.map(({ name }) => `"${name}"`).join(", ")}.`);
const seeds = what.endsWith(".json") ? null : seedsOf(what);
const jobs = wholeNumber("jobs", 1);
const common = {
  steps: wholeNumber("steps", 1),
  proofs: {
    broken: wholeNumber("broken", 0),
    kept: wholeNumber("kept", 0),
    questions: wholeNumber("questions", 1),
  },
  every: {
    twin: wholeNumber("twin", 0),
    proofs: wholeNumber("proofs", 0),
    postgres: wholeNumber("postgres", 0),
  },
  without: values.without,
  shrinkSeconds: wholeNumber("shrink", 0),
  out: values.out,
};
if (values.print) for (const seed of seeds ?? []) console.log(generate(seed, values.without).spec.source);
else {
  const postgres = common.every.postgres > 0 ? await startPostgres() : null;
  const settings = { ...common, postgresUrl: postgres?.url ?? null };
  await (seeds ? runSeeds(seeds, settings, jobs) : replayFile(what, settings)).finally(() =>
    postgres?.close(),
  );
}

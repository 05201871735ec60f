import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { hasDovecot } from "../../test/support/dovecot.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { check } from "./checks.ts";
import { canCapFiles } from "./faults.ts";
import { checkMail, runMailFaults } from "./mail.ts";
import { type Plan, type Run, runFaults } from "./run.ts";

const KILLS_PER_OUTAGE = 5;
const KILLS_PER_MAIL_KILL = 2;
const FINDINGS_SHOWN = 5;

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

function figures({ database, kills, outages }: Plan, { evidence, cutOff }: Run): [string, number][] {
  const { writes, statuses, calls, stored } = evidence;
  const refused = writes.filter(({ outcome }) => outcome === "refused");
  const givenUp = refused.filter(({ reply }) => reply?.code === "BUSY").length;
  const distinctCalls = new Set(calls.map(({ key }) => key)).size;
  return [
    ["Nodes killed", kills],
    [database === "postgres" ? "Restarts of PostgreSQL" : "Size caps", outages],
    ["Writes acknowledged", writes.filter(({ outcome }) => outcome === "acknowledged").length],
    ["Writes refused by a rule or a state", refused.length - givenUp],
    ["Writes given up after a 503", givenUp],
    ["Requests cut off", cutOff],
    ["Replies of 503", statuses.get(503) ?? 0],
    ["Replies of 500", statuses.get(500) ?? 0],
    ["Transfers stored", stored.transfers.length],
    ["Calls received", distinctCalls],
    ["Calls received again", calls.length - distinctCalls],
  ];
}

/** Prints the figures and the checks, and says whether all held. */
async function runAndReport(plan: Plan): Promise<boolean> {
  const started = Date.now();
  const run = await runFaults(plan);
  await run.close();
  console.log(`\n${plan.database}, seed ${plan.seed}, ${Math.round((Date.now() - started) / 1000)} s`);
  const hasHeld = report(figures(plan, run), check(run.evidence));
  return (await runMailAndReport(plan)) && hasHeld;
}

async function runMailAndReport({ database, seed, kills, signal }: Plan): Promise<boolean> {
  if (!hasDovecot) {
    console.error("SKIPPED: mail in, which needs Dovecot. npm test installs it.");
    return true;
  }
  const postgres = database === "postgres" ? await startPostgres({ durable: true }) : null;
  const folder = await mkdtemp(join(tmpdir(), "ninefold-faults-"));
  try {
    const location = postgres?.url ?? join(folder, "desk.db");
    const plan = { location, seed, kills: Math.ceil(kills / KILLS_PER_MAIL_KILL), nodes: 2, signal };
    const run = await runMailFaults(plan);
    console.log(`\n${database}, mail in`);
    const counted: [string, number][] = [
      ["Nodes killed", plan.kills],
      ["Of those, with messages still to take", run.interrupted],
      ["Messages delivered", run.delivered.length],
    ];
    return report(counted, checkMail(run));
  } finally {
    await postgres?.close();
    await rm(folder, { recursive: true, force: true });
  }
}

function report(
  counted: readonly [string, number][],
  findings: ReadonlyMap<string, readonly string[]>,
): boolean {
  for (const [name, figure] of counted) console.log(`${String(figure).padStart(8)}  ${name}`);
  for (const [name, found] of findings) {
    console.log(`${(found.length === 0 ? "ok" : "FAILED").padStart(8)}  ${name}`);
    for (const finding of found.slice(0, FINDINGS_SHOWN)) console.log(`          - ${finding}`);
  }
  return [...findings.values()].every((found) => found.length === 0);
}

const { seed, kills, database } = new Command("npm run faults --")
  .description("Kills nodes and takes their database away under load, then checks what is stored.")
  .option("--seed <number>", "fixes the writes and the order of faults", wholeNumber, 1)
  .option("--kills <number>", "on each database", wholeNumber, 100)
  .addOption(new Option("--database <kind>", "only this one").choices(["sqlite", "postgres"]))
  .parse()
  .opts<{ seed: number; kills: number; database?: Plan["database"] }>();

const interruption = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interruption.abort());

function planFor(kind: Plan["database"]): Plan {
  const possible = kind === "postgres" || canCapFiles();
  if (!possible) console.error("SKIPPED: the size cap on SQLite's file, which needs prlimit (Linux).");
  const outages = possible ? Math.ceil(kills / KILLS_PER_OUTAGE) : 0;
  function onFault(done: number): void {
    if (done % 10 === 0) console.error(`${kind}: ${done} of ${kills + outages} faults`);
  }
  return { database: kind, seed, kills, outages, signal: interruption.signal, onFault };
}

const kinds = database ? [database] : (["sqlite", "postgres"] as const);
const results = await Promise.all(
  kinds.map((kind) =>
    runAndReport(planFor(kind)).catch((error: unknown) => {
      console.error(`${kind}:`, interruption.signal.aborted ? "interrupted" : error);
      return false;
    }),
  ),
);
process.exitCode = results.every(Boolean) ? 0 : 1;

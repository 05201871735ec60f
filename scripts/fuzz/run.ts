// npm run fuzz -- [markdown] [rules] [cursors] [routes] [--seconds 600] [--seed 1] [--postgres] [--out FOLDER]
import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { startPostgres } from "../../test/support/postgres-server.ts";
import type { Report, Settings } from "./target.ts";

const HANG_MS = 90_000;
const MOST_SAVED = 50;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: "string", default: "600" },
    seed: { type: "string", default: "1" },
    postgres: { type: "boolean", default: false },
    out: { type: "string", default: join(tmpdir(), "ninefold-fuzz") },
  },
});

/** Each fuzzer has a process to itself, so that this one outlives a hang or a crash. */
async function fuzz(name: string): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "ninefold-fuzz-"));
  const postgres = values.postgres && ["cursors", "routes"].includes(name) ? await startPostgres() : null;
  const settings: Settings = {
    name,
    seed: Number(values.seed),
    seconds: Number(values.seconds),
    currentFile: join(folder, "current.json"),
    database: postgres?.url ?? join(folder, "app.db"),
  };
  let findings = 0;
  let summary = "no inputs";
  function save(input: unknown, fault: string): void {
    process.exitCode = 1;
    if (++findings > MOST_SAVED) return;
    mkdirSync(values.out, { recursive: true });
    const file = join(values.out, `${name}-${settings.seed}-${findings}.json`);
    writeFileSync(file, JSON.stringify({ fault, input }, null, 2));
    console.error(`${file}: ${fault.slice(0, 200).split("\n")[0]}`);
  }

  writeFileSync(settings.currentFile, "null");
  const child = fork(new URL("worker.ts", import.meta.url), [JSON.stringify(settings)], {
    execArgv: [...process.execArgv, "--max-old-space-size=512"],
  });
  child.on("message", (report: Report) => {
    if ("fault" in report) return save(report.input, report.fault);
    const inputs = Object.values(report.outcomes).reduce((sum, count) => sum + count, 0);
    const cost = `${report.cpuSeconds.toFixed(0)} s of CPU, slowest ${report.slowestMs.toFixed(0)} ms`;
    summary = `${inputs} inputs, ${cost}, ${JSON.stringify(report.outcomes)}`;
  });
  const watch = setInterval(() => {
    if (Date.now() - statSync(settings.currentFile).mtimeMs > HANG_MS) child.kill("SIGKILL");
  }, 1000);
  const [code, signal] = await once(child, "close");
  clearInterval(watch);
  if (code !== 0)
    save(readFileSync(settings.currentFile, "utf8"), child.killed ? "Hung" : `Crashed: ${signal ?? code}`);
  await postgres?.close();
  rmSync(folder, { recursive: true, force: true });
  console.log(`${name}: ${findings} findings, ${summary}, load ${loadavg()[1]?.toFixed(1)}`);
}

await Promise.all(
  (positionals.length > 0 ? positionals : ["markdown", "rules", "cursors", "routes"]).map(fuzz),
);

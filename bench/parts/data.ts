// Each command that moves data, run once. The parts `import` and `data`.
import { spawnSync } from "node:child_process";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { firstRow } from "../../src/runtime/storage/database.ts";
import { openDatabase } from "../../src/runtime/storage/open.ts";
import { startPostgres } from "../../test/support/postgres-server.ts";
import { printHeader, printRow, whole } from "../support/figures.ts";
import { inProject, scratch } from "../support/files.ts";
import { SALES, salesFile } from "../support/sales.ts";

const FEW = Number(process.env.DATA_FEW ?? 100_000);

const ALL = Number(process.env.DATA_ROWS ?? 1_000_000);

/** The folder of another build, such as that of the last release, to compare the import with. */
const BASELINE = process.env.DATA_BASELINE;

/** A child's peak memory is known only to itself. Its `maxRSS` would begin at that of this process. */
const REPORT_USAGE = `data:text/javascript,${encodeURIComponent(`
  import { readFileSync } from "node:fs";
  import { isMainThread } from "node:worker_threads";
  if (isMainThread) process.on("exit", () => {
    const { user, system } = process.cpuUsage();
    console.error(/VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1], user + system);
  });
`)}`;

interface Usage {
  readonly seconds: number;
  readonly processorSeconds: number;
}

async function measure(
  title: string,
  rows: number,
  location: string,
  args: string[],
  build = inProject(""),
): Promise<Usage> {
  const output = openSync(scratch("output"), "w");
  const command = ["--import", REPORT_USAGE, join(build, "dist/cli/main.js"), ...args, "--db", location];
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, command, {
    encoding: "utf8",
    stdio: ["ignore", output, "pipe"],
  });
  const seconds = (performance.now() - began) / 1000;
  closeSync(output);
  if (status !== 0) throw new Error(`${title} failed:\n${stderr}`);
  const database = await openDatabase(location);
  const [count] = (await database.read(() => firstRow("SELECT count(*) FROM sale"))) ?? [];
  await database.close();
  if (Number(count) !== rows) throw new Error(`${title} left ${count} rows`);
  const [kilobytes = 0, microseconds = 0] = stderr.trim().split("\n").at(-1)?.split(" ").map(Number) ?? [];
  const processorSeconds = microseconds / 1e6;
  printRow(
    title,
    whole(rows),
    `${seconds.toFixed(1)} s`,
    `${processorSeconds.toFixed(1)} s`,
    `${whole(kilobytes / 1024)} MB`,
  );
  return { seconds, processorSeconds };
}

async function onPostgres(use: (location: string) => Promise<Usage>): Promise<Usage> {
  const postgres = await startPostgres({ durable: true });
  return use(postgres.url).finally(() => postgres.close());
}

let files = 0;
const DATABASES = {
  SQLite: (use: (location: string) => Promise<Usage>) => use(scratch(`few-${files++}.db`)),
  PostgreSQL: onPostgres,
};

const HEADER = ["Command", "Rows", "Time", "Processor", "Most memory"];

/** The same file goes into a table without a key, and into one in which each row must be looked for. */
export async function importFew(): Promise<void> {
  const [file, keyed] = [salesFile(FEW), scratch("keyed.md")];
  writeFileSync(keyed, readFileSync(SALES, "utf8").replace("### Sale\n", "### Sale\n\n- Unique: Code\n"));
  printHeader(...HEADER);
  for (const [name, on] of Object.entries(DATABASES)) {
    for (const [kind, specification] of Object.entries({ "": SALES, ", with a Unique": keyed })) {
      const args = ["import", specification, "sale", file];
      const own = await on((location) => measure(`Import CSV, ${name}${kind}`, FEW, location, args));
      if (!BASELINE) continue;
      const other = await on((location) =>
        measure("The same by the baseline", FEW, location, args, BASELINE),
      );
      const ratios = [own.seconds / other.seconds, own.processorSeconds / other.processorSeconds];
      printRow("Ratio (target 0.5)", "", ...ratios.map((each) => each.toFixed(2)), "");
    }
  }
}

export async function moveMany(): Promise<void> {
  printHeader(...HEADER);
  const [all, backup, edited] = [scratch("all.db"), scratch("sales.backup"), scratch("sales.md")];
  writeFileSync(
    edited,
    readFileSync(SALES, "utf8")
      .replace("| Code ", "| Reference (was Code) ")
      .replace("integer", "decimal(2)"),
  );
  await measure("Import CSV", ALL, all, ["import", SALES, "sale", salesFile(ALL)]);
  await measure("Export CSV", ALL, all, ["export", SALES, "sale"]);
  await measure("Export xlsx", ALL, all, ["export", SALES, "sale", "--format", "xlsx"]);
  await measure("Back up", ALL, all, ["backup", SALES, backup]);
  await measure("Restore", ALL, scratch("restored.db"), ["restore", SALES, backup]);
  await measure("Migrate: a rename and a wider type", ALL, all, ["migrate", edited]);
}

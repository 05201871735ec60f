// Each command that moves data, run once on SQLite.
import { spawnSync } from "node:child_process";
import { appendFileSync, closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import Sqlite from "better-sqlite3";
import { printHeader, printRow, whole } from "../support/figures.ts";
import { inProject, scratch } from "../support/files.ts";

const SALES = inProject("bench/sales.md");
const CHUNK = 10_000;

/** A child's peak memory is known only to itself. Its `maxRSS` would begin at that of this process. */
const REPORT_MEMORY = `data:text/javascript,${encodeURIComponent(`
  import { readFileSync } from "node:fs";
  process.on("exit", () => console.error(/VmHWM:\\s*(\\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]));
`)}`;

function salesFile(rows: number): string {
  const path = scratch(`${rows}.csv`);
  const line = (row: number): string => {
    const day = `2026-03-${String((row % 28) + 1).padStart(2, "0")}`;
    const name = `Customer number ${row} word${(row * 7919) % 5000}`;
    const amount = (((row * 104_729) % 100_000) / 100).toFixed(2);
    return `${name},${amount},${row % 50},${day},${day} 09:30:00,${row % 2 === 0},${row % 3 ? "Travel" : "Meal"},C${row}\n`;
  };
  writeFileSync(path, "Name,Amount,Quantity,Day,Seen at,Paid,Kind,Code\n");
  for (let first = 0; first < rows; first += CHUNK) {
    appendFileSync(path, Array.from({ length: CHUNK }, (_, index) => line(first + index)).join(""));
  }
  return path;
}

function measure(title: string, rows: number, database: string, ...args: string[]): void {
  const output = openSync(scratch("output"), "w");
  const command = [
    "--import",
    REPORT_MEMORY,
    inProject("dist/cli/main.js"),
    ...args,
    "--db",
    scratch(database),
  ];
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, command, {
    encoding: "utf8",
    stdio: ["ignore", output, "pipe"],
  });
  const seconds = (performance.now() - began) / 1000;
  closeSync(output);
  if (status !== 0) throw new Error(`${title} failed:\n${stderr}`);
  const stored = new Sqlite(scratch(database));
  const count = stored.prepare("SELECT count(*) FROM sale").pluck().get();
  stored.close();
  if (count !== rows) throw new Error(`${title} left ${count} rows`);
  printRow(
    title,
    whole(rows),
    `${seconds.toFixed(1)} s`,
    `${whole(Number(stderr.trim().split("\n").at(-1)) / 1024)} MB`,
  );
}

const ALL = 1_000_000;
const edited = scratch("sales.md");
writeFileSync(
  edited,
  readFileSync(SALES, "utf8").replace("| Code ", "| Reference (was Code) ").replace("integer", "decimal(2)"),
);

printHeader("Command", "Rows", "Time", "Most memory");
measure("Import CSV", 100_000, "few.db", "import", SALES, "sale", salesFile(100_000));
measure("Import CSV", ALL, "all.db", "import", SALES, "sale", salesFile(ALL));
measure("Export CSV", ALL, "all.db", "export", SALES, "sale");
measure("Export xlsx", ALL, "all.db", "export", SALES, "sale", "--format", "xlsx");
measure("Back up", ALL, "all.db", "backup", SALES, scratch("sales.backup"));
measure("Restore", ALL, "restored.db", "restore", SALES, scratch("sales.backup"));
measure("Migrate: a rename and a wider type", ALL, "all.db", "migrate", edited);

import { existsSync, readFileSync } from "node:fs";
import { Connection } from "../src/storage/sqlite/connection.ts";
import { type BackEnd, type Case, evaluator, judge, sqlite, type Verdict } from "./feel/judge.ts";

// Runs FEEL test cases, one JSON object a line, on both back ends. See docs/rules.md.

const VERDICTS: readonly Verdict[] = ["right", "refused", "wrong"];
const SIMPLE_TYPES = ["boolean", "number", "string"];

function row(heading: string, cells: readonly (string | number)[]): string {
  return heading.padEnd(26) + cells.map((cell) => String(cell).padStart(9)).join("");
}

/** Prints the counts and each wrong case, and says whether there was none. */
function report(name: string, backEnd: BackEnd, cases: readonly Case[]): boolean {
  const results = cases.map((testCase) => ({ ...testCase, ...judge(testCase, backEnd) }));
  const counts = (types: readonly string[]): number[] =>
    VERDICTS.map(
      (wanted) => results.filter(({ type, verdict }) => verdict === wanted && types.includes(type)).length,
    );
  const types = [...new Set(cases.map(({ type }) => type))].sort();
  console.log(row(name, VERDICTS));
  for (const type of types) console.log(row(`  ${type}`, counts([type])));
  console.log(row(`  ${SIMPLE_TYPES.join(", ")}`, counts(SIMPLE_TYPES)));
  console.log(row("  all", counts(types)));
  const wrong = results.filter(({ verdict }) => verdict === "wrong");
  for (const { id, expr, got, expected } of wrong) {
    console.log(`  wrong: ${id}: ${expr} gave ${got}, not ${JSON.stringify(expected)}`);
  }
  console.log();
  return wrong.length === 0;
}

const [path] = process.argv.slice(2);
if (path === undefined || !existsSync(path)) {
  if (path !== undefined) console.error(`There is no file ${path}.`);
  console.error("Usage: npx tsx scripts/feel-conformance.ts CASES.jsonl");
  process.exit(2);
}

const cases: Case[] = readFileSync(path, "utf8")
  .split("\n")
  .filter((line) => line.trim() !== "")
  .map((line) => JSON.parse(line));
const connection = new Connection(":memory:", { readonly: false });
const passed = [report("Evaluator", evaluator, cases), report("SQLite", sqlite(connection), cases)];
connection.close();
process.exitCode = passed.includes(false) ? 1 : 0;

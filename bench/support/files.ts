import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const folder = mkdtempSync(join(tmpdir(), "ninefold-bench-"));
process.once("exit", () => rmSync(folder, { recursive: true, force: true }));

export function inProject(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** A path that is gone when the benchmark ends. */
export function scratch(name: string): string {
  return join(folder, name);
}

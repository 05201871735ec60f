// Plain JavaScript, because it runs before anything is installed.
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const STAMP = new URL("../node_modules/.ninefold-installed", import.meta.url);

/**
 * Runs a command line in the project's folder, and says whether it succeeded.
 * @param {string} command
 * @param {import("node:child_process").StdioOptions} [stdio]
 * @returns {boolean}
 */
export function succeeds(command, stdio = "inherit") {
  return spawnSync(command, { cwd: ROOT, shell: true, stdio }).status === 0;
}

/**
 * Builds, after installing the dependencies unless those of this lock file are there for this version of Node.
 * @returns {void}
 */
export function installAndBuild() {
  const lock = readFileSync(new URL("../package-lock.json", import.meta.url));
  const wanted = `${createHash("sha256").update(lock).digest("hex")} ${process.versions.modules}`;
  if (existsSync(STAMP) && readFileSync(STAMP, "utf8") === wanted) {
    if (!succeeds("npm run --silent build")) process.exit(1);
    return;
  }
  console.error("Installing dependencies. This takes a few minutes if SQLite has to be compiled.");
  // Its `prepare` step builds.
  if (!succeeds("npm ci --include=dev --ignore-scripts=false")) process.exit(1);
  writeFileSync(STAMP, wanted);
}

import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { succeeds } from "./setup.js";

/**
 * The path of the first of these programs that is on the PATH.
 * @param {readonly string[]} names
 * @returns {string | undefined}
 */
function findProgram(names) {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  return names
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((path) => existsSync(path));
}

/** @returns {string | undefined} */
export function findChromium() {
  return process.env.CHROMIUM_PATH || findProgram(["chromium", "chromium-browser", "google-chrome"]);
}

/**
 * Chromium without its windows and viewers, unless CHROMIUM_PATH says which browser to use.
 * @returns {string | undefined}
 */
export function findHeadlessShell() {
  return process.env.CHROMIUM_PATH || findProgram(["chromium-headless-shell", "chrome-headless-shell"]);
}

/**
 * The folder of PostgreSQL's server programs, which Debian keeps off the PATH.
 * @returns {string | undefined}
 */
export function findPostgres() {
  const onPath = findProgram(["initdb"]);
  if (onPath) return dirname(realpathSync(onPath));
  const root = "/usr/lib/postgresql";
  const versions = existsSync(root) ? readdirSync(root).sort((a, b) => Number(b) - Number(a)) : [];
  return versions
    .map((version) => join(root, version, "bin"))
    .find((folder) => existsSync(join(folder, "initdb")));
}

/**
 * The pooler that the tests put in front of PostgreSQL. Debian keeps it in /usr/sbin.
 * @returns {string | undefined}
 */
export function findPgBouncer() {
  return findProgram(["pgbouncer"]) ?? ["/usr/sbin/pgbouncer"].find((path) => existsSync(path));
}

/**
 * Poppler's reader, with which the tests read the PDFs that Ninefold makes.
 * @returns {string | undefined}
 */
export function findPoppler() {
  return findProgram(["pdftotext"]);
}

/**
 * The tests' IMAP server. Debian has its IMAP service in a package of its own.
 * @returns {string | undefined}
 */
export function findDovecot() {
  const hasImap = ["/usr/lib/dovecot/imap", "/usr/libexec/dovecot/imap"].some((path) => existsSync(path));
  return hasImap
    ? (findProgram(["dovecot"]) ?? ["/usr/sbin/dovecot"].find((path) => existsSync(path)))
    : undefined;
}

const SEAWEED_FOLDER = join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "ninefold", "seaweedfs");

/**
 * SeaweedFS, which is the tests' S3 server.
 * @returns {string | undefined}
 */
export function findSeaweed() {
  return findProgram(["weed"]) ?? [join(SEAWEED_FOLDER, "bin", "weed")].find((path) => existsSync(path));
}

/**
 * Whether SeaweedFS is there, after installing it in the user's cache if micromamba is.
 * @returns {boolean}
 */
export function provideSeaweed() {
  if (!findSeaweed() && findProgram(["micromamba"])) {
    const words = ["create", "-y", "-q", "-p", SEAWEED_FOLDER, "-c", "conda-forge", "seaweedfs"];
    spawnSync("micromamba", words, { stdio: "inherit" });
  }
  return findSeaweed() !== undefined;
}

/**
 * Installs the packages whose programs are not found, if this is Debian and we are root.
 * @param {Record<string, () => string | undefined>} finders By the name of the package.
 * @returns {void}
 */
export function provide(finders) {
  const missing = Object.entries(finders).flatMap(([name, find]) => (find() ? [] : name));
  if (missing.length === 0 || process.getuid?.() !== 0 || !existsSync("/etc/debian_version")) return;
  if (!succeeds("apt-get update -qq")) return;
  // One at a time, since a package that a distribution lacks would keep the others out.
  for (const name of missing) succeeds(`DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ${name}`);
}

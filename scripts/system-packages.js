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
 * Whether the program is there, after installing its package if this is Debian and we are root.
 * @param {() => string | undefined} find
 * @param {string} debianPackage
 * @returns {boolean}
 */
export function provide(find, debianPackage) {
  if (!find() && process.getuid?.() === 0 && existsSync("/etc/debian_version")) {
    succeeds(`apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq ${debianPackage}`);
  }
  return find() !== undefined;
}

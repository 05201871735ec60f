import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { succeeds } from "./setup.js";

/**
 * The path of the first of these programs that is on the PATH.
 * @param {readonly string[]} names
 * @returns {string | undefined}
 */
export function findProgram(names) {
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

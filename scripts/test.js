import { fork } from "node:child_process";
import { once } from "node:events";
import { succeeds } from "./setup.js";
import {
  findChromium,
  findDovecot,
  findHeadlessShell,
  findPgBouncer,
  findPoppler,
  findPostgres,
  provide,
  provideSeaweed,
} from "./system-packages.js";

// The system's packages are installed, and the source is checked, while this other process compiles SQLite.
const installer = fork(new URL("install-and-build.js", import.meta.url));
const built = once(installer, "message");
const installed = once(installer, "exit");

provide({
  postgresql: findPostgres,
  pgbouncer: findPgBouncer,
  "poppler-utils": findPoppler,
  "dovecot-imapd": findDovecot,
  chromium: findChromium,
  "chromium-headless-shell": findHeadlessShell,
});
const hasPostgres = findPostgres() !== undefined;
const hasChromium = findChromium() !== undefined;
const skipped = [
  !hasPostgres && "the suites on PostgreSQL. Install PostgreSQL 15 or later, with initdb on the PATH.",
  !hasChromium && "the browser suite. Install Chromium, or set CHROMIUM_PATH to a browser of that family.",
  // These skip themselves without their server.
  !findPgBouncer() && "the tests behind a pooler. Install PgBouncer.",
  !findPoppler() && "the tests that read PDFs. Install Poppler's pdftotext.",
  !findDovecot() && "the tests that read a mailbox. Install Dovecot's IMAP server.",
  !provideSeaweed() &&
    "the tests of files in S3. Put SeaweedFS's weed on the PATH, or micromamba, which installs it.",
].filter(Boolean);

/** @type {string[]} */
const results = [];

/**
 * @param {string} name
 * @param {string} command
 * @returns {void}
 */
function check(name, command) {
  const began = performance.now();
  const passed = succeeds(command);
  if (!passed) process.exitCode = 1;
  results.push(
    `${passed ? "Passed" : "FAILED"}: ${name}, in ${Math.round((performance.now() - began) / 1000)} s.`,
  );
}

if ((await Promise.race([built, installed]))[0] === 1) process.exit(1);
check("Biome", "npm run --silent lint");
check("the type check", "npm run --silent typecheck");
if ((await installed)[0] !== 0) process.exit(1);
process.env.NINEFOLD_TEST_BUILD = "1";
if (!process.argv.includes("--all")) process.env.NINEFOLD_TEST_QUICK = "1";
// One run for both databases, so that no core waits between them.
if (hasPostgres) check("the suites on SQLite and PostgreSQL", "npx --no -- vitest run");
else check("the suites on SQLite", "npx --no -- vitest run --project sqlite");
if (hasChromium) check("the browser suite", "npx --no playwright test");

for (const result of results) console.error(result);
for (const what of skipped) console.error(`SKIPPED: ${what}`);
if (skipped.length > 0 && process.env.CI === "true") process.exitCode = 1;

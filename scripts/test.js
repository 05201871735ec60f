import { fork } from "node:child_process";
import { once } from "node:events";
import { succeeds } from "./setup.js";
import { findChromium, findPostgres, provide, provideSeaweed } from "./system-packages.js";

// SQLite compiles on one core, while the system's packages are installed on another.
const built = once(fork(new URL("install-and-build.js", import.meta.url)), "exit");

const checks = [
  { name: "Biome", command: "npm run --silent lint" },
  { name: "the type check", command: "npm run --silent typecheck" },
  { name: "the suites on SQLite", command: "npx --no -- vitest run --project sqlite" },
  {
    name: "the suites on PostgreSQL",
    command: "npx --no -- vitest run --project postgres",
    lacks: provide(findPostgres, "postgresql")
      ? undefined
      : "Install PostgreSQL 15 or later, with initdb on the PATH.",
  },
  {
    name: "the browser suite",
    command: "npx --no playwright test",
    lacks: provide(findChromium, "chromium")
      ? undefined
      : "Install Chromium, or set CHROMIUM_PATH to a browser of that family.",
  },
];

// These tests are among the suites above, and skip themselves without their server.
const s3 = {
  name: "the tests of files in S3",
  lacks: provideSeaweed() ? undefined : "Put SeaweedFS's weed on the PATH, or micromamba, which installs it.",
};

const [status] = await built;
if (status !== 0) process.exit(1);

const failed = checks.filter(({ command, lacks }) => !lacks && !succeeds(command));
const skipped = [...checks, s3].filter(({ lacks }) => lacks);

for (const { name } of failed) console.error(`FAILED: ${name}.`);
for (const { name, lacks } of skipped) console.error(`SKIPPED: ${name}. ${lacks}`);
process.exitCode = failed.length > 0 || (skipped.length > 0 && process.env.CI === "true") ? 1 : 0;

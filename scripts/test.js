import { build, install, succeeds } from "./setup.js";
import { findChromium, provide } from "./system-packages.js";

install();
build();

const checks = [
  { name: "Biome", command: "npm run --silent lint" },
  { name: "the type check", command: "npm run --silent typecheck" },
  { name: "the Vitest suites", command: "npx --no vitest run" },
  {
    name: "the browser suite",
    command: "npx --no playwright test",
    lacks: provide(findChromium, "chromium")
      ? undefined
      : "Install Chromium, or set CHROMIUM_PATH to a browser of that family.",
  },
];

const failed = checks.filter(({ command, lacks }) => !lacks && !succeeds(command));
const skipped = checks.filter(({ lacks }) => lacks);

for (const { name } of failed) console.error(`FAILED: ${name}.`);
for (const { name, lacks } of skipped) console.error(`SKIPPED: ${name}. ${lacks}`);
process.exitCode = failed.length > 0 || (skipped.length > 0 && process.env.CI === "true") ? 1 : 0;

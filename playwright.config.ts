import { defineConfig } from "@playwright/test";
import { findChromium, findHeadlessShell } from "./scripts/system-packages.js";

/** Only the full browser has a PDF viewer. The headless shell opens no window, and takes a third less time. */
const NEEDS_FULL_BROWSER = /PDF/;

const launch = (executablePath?: string) => ({
  launchOptions: { executablePath, args: ["--disable-gpu", "--disable-quic"] },
});

export default defineConfig({
  testDir: "test/browser",
  globalSetup: "./test/support/scratch.ts",
  // A browser test spends about a third of its time waiting.
  workers: 3,
  forbidOnly: process.env.CI === "true",
  timeout: 90_000,
  expect: { timeout: 10_000 },
  reporter: process.env.CI === "true" ? "dot" : "list",
  reportSlowTests: { max: 5, threshold: 15_000 },
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 10_000,
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
  },
  projects: [
    { name: "shell", grepInvert: NEEDS_FULL_BROWSER, use: launch(findHeadlessShell() ?? findChromium()) },
    { name: "chromium", grep: NEEDS_FULL_BROWSER, use: launch(findChromium()) },
  ],
});

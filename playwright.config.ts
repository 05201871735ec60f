import { defineConfig } from "@playwright/test";
import { findChromium } from "./scripts/system-packages.js";

export default defineConfig({
  testDir: "test/browser",
  workers: 2,
  forbidOnly: process.env.CI === "true",
  timeout: 90_000,
  expect: { timeout: 10_000 },
  reporter: "list",
  use: {
    viewport: { width: 1280, height: 800 },
    actionTimeout: 10_000,
    reducedMotion: "reduce",
    screenshot: "only-on-failure",
    launchOptions: { executablePath: findChromium(), args: ["--disable-gpu", "--disable-quic"] },
  },
});

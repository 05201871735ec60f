import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { defineConfig } from "@playwright/test";

function findChromium(): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const candidates = ["chromium", "chromium-browser"].flatMap((name) =>
    folders.map((folder) => join(folder, name)),
  );
  return process.env.CHROMIUM_PATH || candidates.find((path) => existsSync(path));
}

export default defineConfig({
  testDir: "test/browser",
  workers: 1,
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

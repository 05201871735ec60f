import { defineConfig } from "vitest/config";

/** The suites that reach the database, and so run on both kinds. */
const ON_BOTH = [
  "engine",
  "doors",
  "faults",
  "jobs",
  "teamwork",
  "accounts",
  "server",
  "examples",
  "storage",
];

const timeouts = { testTimeout: 120_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    projects: [
      {
        test: { ...timeouts, name: "sqlite", include: ["test/**/*.test.ts"], exclude: ["test/postgres/**"] },
      },
      {
        test: {
          ...timeouts,
          name: "postgres",
          include: [...ON_BOTH, "postgres"].map((folder) => `test/${folder}/**/*.test.ts`),
          globalSetup: "test/support/postgres-setup.ts",
        },
      },
    ],
  },
});

import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { BUILT, builtSource } from "./test/support/built-source.ts";
import { databaseTests } from "./test/support/database-tests.ts";
import { SlowestFiles } from "./test/support/slowest-files.ts";

const POSTGRES_ONLY = "test/runtime/postgres/**/*.test.ts";
const onBoth = databaseTests();

/** `npm test` sets this, since it has just built the source. Other runs need no build. */
const plugins = process.env.NINEFOLD_TEST_BUILD ? [builtSource()] : [];

/** `npm test` leaves these to `npm test -- --all`, to stay under 20 minutes on 2 cores. */
const isQuick = Boolean(process.env.NINEFOLD_TEST_QUICK);
const long = isQuick ? ["test/verify/mutants.test.ts"] : [];
/** Their subject is not the database, so SQLite stands for both. */
const longOnPostgres = isQuick
  ? [
      "test/client/types.test.ts",
      "test/server/{assurance,s3}.test.ts",
      "test/services/accounts/sso-providers.test.ts",
      "test/services/jobs/refusals.test.ts",
      "test/verify/leaks.test.ts",
    ]
  : [];

const shared = {
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // Tests spend half of their time waiting for a timer, a database or another process.
  maxWorkers: availableParallelism() + 2,
  // Loading the engine anew for each file would take longer than most of the tests.
  isolate: false,
  restoreMocks: true,
  unstubEnvs: true,
  provide: { databaseTests: onBoth },
  server: { deps: { external: [BUILT] } },
};

/** The longest files, such as the verifier's, use no PostgreSQL. Begun last, one would leave the other cores idle. */
class SqliteFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ project }: TestSpecification) => (project.name === "sqlite" ? 0 : 1);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    reporters: [process.env.CI === "true" ? "dot" : "default", new SlowestFiles()],
    silent: process.env.CI === "true" && "passed-only",
    globalSetup: "test/support/scratch.ts",
    sequence: { sequencer: SqliteFirst },
    projects: [
      {
        plugins,
        test: {
          ...shared,
          name: "sqlite",
          include: ["test/**/*.test.ts"],
          exclude: [POSTGRES_ONLY, ...long],
        },
      },
      {
        plugins,
        test: {
          ...shared,
          name: "postgres",
          include: [...onBoth, POSTGRES_ONLY],
          exclude: longOnPostgres,
          globalSetup: "test/support/postgres-setup.ts",
          // The tests' server has no TLS, and asking for it would cost each database a connection.
          env: { PGSSLMODE: "disable" },
        },
      },
    ],
  },
});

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

// To stay under 20 minutes on 2 cores, `npm test` leaves some files to `npm test -- --all`.
const isQuick = Boolean(process.env.NINEFOLD_TEST_QUICK);

/** These are left out altogether. */
const LONG = [
  "test/{completeness,package}.test.ts",
  "test/examples/demos.test.ts",
  "test/runtime/migration/{frozen,live}-walks.test.ts",
  "test/server/fuzz.test.ts",
  "test/verify/{mutants,diff/engine,diff/examples}.test.ts",
];

/** These depend most on the database's own SQL and locks. The others take three times as long on PostgreSQL, and run on SQLite alone. */
const QUICK_ON_POSTGRES = [
  "test/channels/rules.test.ts",
  "test/examples/{helpdesk,orders,procurement}.test.ts",
  "test/faults/{paging,races,values}.test.ts",
  "test/formats/*.test.ts",
  "test/judge/judge.test.ts",
  "test/runtime/engine/{currencies,database,field-types,folds,lanes,limits,reading,referrer-totals,summaries,text,trees}.test.ts",
  "test/runtime/erasure/erasing.test.ts",
  "test/runtime/migration/{command,fields,random-edits}.test.ts",
  "test/runtime/search/!(terms).test.ts",
  "test/runtime/storage/!(s3-faults|collation-keys).test.ts",
  "test/services/accounts/sessions.test.ts",
  "test/services/collaboration/inbox.test.ts",
  "test/services/jobs/{mail,timers}.test.ts",
  "test/services/mail-in/imap.test.ts",
  "test/services/transfer/{backup,dry-run,import}.test.ts",
];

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
          exclude: [POSTGRES_ONLY, ...(isQuick ? LONG : [])],
        },
      },
      {
        plugins,
        test: {
          ...shared,
          name: "postgres",
          include: [...(isQuick ? QUICK_ON_POSTGRES : onBoth), POSTGRES_ONLY],
          globalSetup: "test/support/postgres-setup.ts",
          // The tests' server has no TLS, and asking for it would cost each database a connection.
          env: { PGSSLMODE: "disable" },
        },
      },
    ],
  },
});

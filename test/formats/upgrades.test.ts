import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createApp } from "../../src/index.ts";
import { MigrationRefused } from "../../src/runtime/engine/migration/migrate.ts";
import { executeAll, rows } from "../../src/runtime/storage/database.ts";
import { SYSTEM_TABLES } from "../../src/runtime/storage/schema/system-tables.ts";
import { rewriteRows } from "../../src/runtime/storage/schema/table-scan.ts";
import { UPGRADES } from "../../src/runtime/storage/upgrades/steps.ts";
import { checkArchive } from "../../src/services/transfer/backup/archive.ts";
import { backUp } from "../../src/services/transfer/backup/back-up.ts";
import { projectFolder, RUN_UNBUNDLED } from "../cli/process.ts";
import { ok, records } from "../runtime/engine/support.ts";
import { onPostgres } from "../support/database.ts";
import { httpClient } from "../support/http.ts";
import { EVERY_TABLE, emptyDatabase, KIND, plant, releasedDatabase, type TestDatabase } from "./support.ts";

const { text } = EVERY_TABLE;
const SAMPLE = EVERY_TABLE.json(`${KIND}.json`);
const HEADING = "Upgrade the database from format version 1 to 2";

const everything = async (stored: TestDatabase) => [await stored.schema(), await stored.contents()];
const snapshotsOf = ({ location }: TestDatabase) =>
  onPostgres ? [] : readdirSync(dirname(location)).filter((name) => name.includes(".before-"));
const plantStep = (step) => plant(UPGRADES, { version: 2, summary: "Planted.", ...step });

async function serve({ location }: TestDatabase) {
  const clock = () => Date.parse(SAMPLE.at);
  const app = await createApp({ specification: { text }, database: location, clock, env: {}, log() {} });
  onTestFinished(app.close);
  const url = await app.listen({ port: 0 });
  return {
    stranger: httpClient(url),
    ben: httpClient(url, { authorization: `Bearer ${SAMPLE.tokens.ben}` }),
  };
}

/** The built command, on this database, after `code` has had its list of upgrades. */
function commandOn({ location }: TestDatabase, code = "") {
  const steps = new URL("../../dist/runtime/storage/upgrades/steps.js", import.meta.url);
  const files = {
    "app.md": text,
    "plant.mjs": code && `import { UPGRADES } from "${steps}";\n${code}\n${RUN_UNBUNDLED}`,
    "a.csv": "name\nA\n",
  };
  const { ninefold } = projectFolder(files);
  return (words: string) =>
    ninefold(words, { env: { NINEFOLD_DB: location, NODE_OPTIONS: "--import ./plant.mjs" } });
}

test("steps of SQL and of code run in order, on a database and on a backup alike", async () => {
  const added = [
    "ALTER TABLE _comment ADD COLUMN planted TEXT NOT NULL DEFAULT ''",
    `CREATE TABLE _planted (position INTEGER PRIMARY KEY, user_id TEXT NOT NULL REFERENCES "user" (id))`,
  ];
  plant(SYSTEM_TABLES, ...added);
  plantStep({
    summary: "Add.",
    sql: [...added, 'INSERT INTO _planted (user_id) SELECT id FROM "user" ORDER BY id'],
  });
  plantStep({
    summary: "Rewrite.",
    rebuild: ["search indexes"],
    *run({ dialect, shape, model, changes, breaches }) {
      yield* rewriteRows(dialect, "_comment", ["text"], (row) => ({ planted: row.text.split(" ")[0] }));
      const rename = ({ name }) => (name.includes("Padded") ? { name: "Zebra" } : null);
      changes.push(`${yield* rewriteRows(dialect, "device", ["name"], rename)} renamed.`);
      breaches.push(`${model.name} has ${shape.entities.length} entities.`);
    },
  });
  const [made, upgraded, restored] = [await emptyDatabase(), await releasedDatabase(), await emptyDatabase()];
  await made.migrate(text);
  for (const report of [
    await upgraded.migrate(text),
    await restored.restore(EVERY_TABLE.path(`${KIND}.backup`)),
  ]) {
    expect(report.changes[0]).toMatch(new RegExp(`^${HEADING}.*\n  Add.\n  Rewrite.\n  1 renamed.$`, "s"));
    expect(report.breaches).toContain("Repair desk has 4 entities.");
  }
  expect(await upgraded.select("SELECT planted FROM _comment ORDER BY id")).toEqual([
    ["When"],
    ["Can"],
    ["This"],
  ]);
  expect(await everything(restored)).toEqual(await everything(upgraded));
  expect(await upgraded.schema()).toEqual(await made.schema());
  const devices = records((await serve(upgraded)).ben, "device");
  expect(await devices.column("name", { search: "zebra" })).toEqual(["Zebra"]);
  expect(await devices.column("name", { search: "padded" })).toEqual([]);
  expect(await upgraded.migrate(text)).toMatchObject({ changes: [], snapshot: null });
});

test("rewriteRows reaches each row of a large table once, by a key of several columns", async () => {
  const { database, select } = await emptyDatabase();
  const values = Array.from({ length: 1001 }, (_, index) => `('${index % 3}', ${index}, 0)`);
  const count = await database.write(function* () {
    yield* executeAll([
      "CREATE TABLE t (a text, b integer, n integer, PRIMARY KEY (a, b))",
      `INSERT INTO t VALUES ${values}`,
    ]);
    return yield* rewriteRows(database.dialect, "t", ["n"], ({ b, n }) => (b === 7n ? null : { n: n + 1n }));
  });
  expect([count, await select("SELECT b, n FROM t WHERE n <> 1")]).toEqual([1000, [[7n, 0n]]]);
});

/** For each, SQL that leaves it as an earlier release might have had it. */
const OUTDATED = {
  async indexes({ database }: TestDatabase) {
    const [[index]] = await database.read(() => rows(database.dialect.listIndexes));
    return [`DROP INDEX ${index}`, `CREATE INDEX ${index} ON device (version)`];
  },
  "search indexes": () =>
    onPostgres
      ? ["CREATE INDEX _search__device__earlier ON device (name)"]
      : [
          "CREATE VIRTUAL TABLE _search__device__earlier USING fts5(a)",
          "DROP TRIGGER _search__device__update",
        ],
  routines: () =>
    onPostgres
      ? [
          "CREATE FUNCTION nf_earlier(t text) RETURNS text IMMUTABLE RETURN t",
          "CREATE INDEX _index__x ON device (nf_earlier(name))",
        ]
      : ["CREATE INDEX _index__x ON device (name)"],
  shape: () => [
    `UPDATE _ninefold SET value = replace(value, '"formula":"', '"formula":"earlier') WHERE key = 'shape'`,
  ],
  formulas: () => ["UPDATE ticket SET total = 1"],
  timers: () => ["DELETE FROM _timer WHERE action = 'close'"],
};

test.for(Object.entries(OUTDATED))("a step can ask for the %s anew", async ([derived, outdate]) => {
  const stored = await releasedDatabase();
  await stored.migrate(text);
  const state = async () => [
    await stored.schema(),
    await stored.select("SELECT total FROM ticket ORDER BY id"),
    await stored.select("SELECT record, action, status FROM _timer ORDER BY record, action"),
    await stored.select("SELECT value FROM _ninefold WHERE key IN ('shape', 'routines') ORDER BY key"),
  ];
  const right = await state();
  const statements = await outdate(stored);
  await stored.database.write(() => executeAll(statements));
  expect(await state()).not.toEqual(right);
  plantStep({ rebuild: [derived] });
  const { changes } = await stored.migrate(text);
  expect(await state()).toEqual(right);
  expect(changes.slice(1)).toEqual(
    derived === "formulas" ? ["Ticket: Total is worked out in 3 records."] : [],
  );
});

test("an upgrade and an edit of the specification are made together, or not at all", async () => {
  const stored = await releasedDatabase();
  const before = await everything(stored);
  await expect(
    stored.migrate(
      text.replace(/\| Paid .*/, "| Paid | date | |").replace("paid := true", "paid := today()"),
    ),
  ).rejects.toThrow(MigrationRefused);
  expect([await everything(stored), snapshotsOf(stored)]).toEqual([before, []]);
  const { changes } = await stored.migrate(text.replace("| Work ", "| Task (was Work) "));
  expect(changes[0]).toContain(HEADING);
  expect(changes).toContain("Repair: rename Work to Task (1 record).");
});

test("a step that fails is named, and undoes those before it", async () => {
  const stored = await releasedDatabase();
  const before = await everything(stored);
  plantStep({ sql: ["DELETE FROM _history"], rebuild: ["routines"] });
  plantStep({ summary: "Faulty.", sql: ["UPDATE _nowhere SET a = 1"] });
  await expect(stored.migrate(text)).rejects.toThrow(
    new RegExp(`^Upgrade ${UPGRADES.length} \\("Faulty."\\) failed, so nothing was changed: .*_nowhere`),
  );
  expect(await everything(stored)).toEqual(before);
});

test("a kill in mid-upgrade leaves version 1 whole", async () => {
  const stored = await releasedDatabase();
  const before = await everything(stored);
  // Asking for a row makes PostgreSQL's driver send what it has held back.
  const killing = `UPGRADES.push({ version: 2, summary: "Dies.", sql: ["DELETE FROM _history"], rebuild: ["routines"],
    *run() { yield { sql: "SELECT 1", parameters: [] }; process.kill(process.pid, "SIGKILL"); } });`;
  expect(await commandOn(stored, killing)("migrate app.md")).toMatchObject({ code: null, stdout: "" });
  expect(await everything(stored)).toEqual(before);
  expect((await stored.migrate(text)).changes[0]).toContain(HEADING);
});

test("nodes that start together upgrade once, and on SQLite keep one copy of version 1", async () => {
  const stored = await releasedDatabase();
  const before = await everything(stored);
  // Each node waits at the start until all are there, and the step lasts long enough for the others to queue.
  const { folder } = projectFolder();
  const slow = `import { readdirSync, writeFileSync } from "node:fs";
    const sleep = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);
    await import("${new URL("../../dist/cli/migrate.js", import.meta.url)}");
    writeFileSync("${folder}/tmp/" + process.pid, "");
    while (readdirSync("${folder}/tmp").length < 2) sleep(5);
    UPGRADES.push({ version: 2, summary: "Counts.", sql: ["UPDATE _counter SET last = last + 100"], *run() { sleep(400); } });`;
  const ninefold = commandOn(stored, slow);
  const nodes = await Promise.all([ninefold("migrate app.md"), ninefold("migrate app.md")]);
  expect(nodes.map(({ code, stdout }) => [code, stdout.includes(HEADING)]).sort()).toEqual([
    [0, false],
    [0, true],
  ]);
  expect(await stored.select("SELECT last FROM _counter")).toEqual([[104n]]);
  if (onPostgres) return;
  const [name, ...more] = snapshotsOf(stored);
  const copy = await emptyDatabase((path) =>
    writeFileSync(path, readFileSync(join(dirname(stored.location), name))),
  );
  expect([await everything(copy), more]).toEqual([before, []]);
});

test("a dry run tells of the upgrade, other commands say what to run, and none changes anything", async () => {
  const stored = await releasedDatabase();
  const before = await everything(stored);
  const ninefold = commandOn(stored);
  const dryRun = await ninefold("migrate app.md --dry-run");
  expect(dryRun).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`This would be done:\n  - ${HEADING}`),
  });
  for (const { summary } of UPGRADES) expect(dryRun.stdout).toContain(summary);
  const others = [
    "export app.md ticket",
    "import app.md device a.csv",
    "import app.md device a.csv --dry-run",
    "token app.md ben@example.com",
    "user add app.md new@example.com",
  ];
  const stderr =
    "error: The database is from an earlier release (format version 1). Run ninefold migrate first, which upgrades it.\n";
  expect(await Promise.all(others.map(ninefold))).toEqual(
    others.map(() => ({ code: 1, stdout: "", stderr })),
  );
  expect([await everything(stored), snapshotsOf(stored)]).toEqual([before, []]);
});

test("run upgrades, and logs it", async () => {
  const { location } = await releasedDatabase();
  const server = await projectFolder({ "app.md": text }).serve(["app.md", "--db", location]);
  await ok(server.anonymous.get("/api/health"));
  expect(server.output.stderr).toContain(HEADING);
});

test("an upgrade changes the revision, which is all that a running node of version 1 checks before it writes", async () => {
  const stored = await releasedDatabase();
  const revision = () => stored.select("SELECT value FROM _ninefold WHERE key = 'revision'");
  const before = await revision();
  await stored.migrate(text);
  expect(await revision()).not.toEqual(before);
});

test("a running node writes nothing once a later release has upgraded the database", async () => {
  const stored = await releasedDatabase();
  const { ben, stranger } = await serve(stored);
  plantStep({});
  await stored.migrate(text);
  UPGRADES.pop();
  const before = await stored.contents();
  const replies = [
    await ben.post("/api/records/device", { name: "Late" }),
    await ben.post(`${SAMPLE.repeatable.path}/comments`, { text: "Late" }),
    await stranger.post("/api/session", { email: "ben@example.com", password: SAMPLE.password }),
    await stranger.post("/api/password", { token: SAMPLE.passwordLink, password: SAMPLE.password }),
    await stranger.get("/api/health"),
  ];
  expect(replies.map(({ status }) => status)).toEqual([503, 503, 503, 503, 503]);
  for (const { body } of replies) expect(body.detail).toContain("A newer Ninefold has upgraded the database");
  expect(await stored.contents()).toEqual(before);
});

test.for([
  [
    2,
    "has format version 2 with later upgrades, and this release reads versions up to 2. Use a newer Ninefold.",
  ],
  [3, "has format version 3, and this release reads versions up to 2. Use a newer Ninefold."],
])("a database or backup that a later release wrote as version %i is refused", async ([version, refusal]) => {
  const stored = await emptyDatabase();
  const path = join(projectFolder().folder, "backup");
  plantStep({ version });
  await stored.migrate(text);
  await backUp(stored.database, path, undefined);
  UPGRADES.pop();
  await expect(stored.migrate(text)).rejects.toThrow(`The database ${refusal}`);
  await expect(backUp(stored.database, path, undefined)).rejects.toThrow(`The database ${refusal}`);
  await expect(checkArchive(path)).rejects.toThrow(`The backup ${refusal}`);
});

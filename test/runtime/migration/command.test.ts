import { existsSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { projectFolder, RUN_UNBUNDLED } from "../../cli/process.ts";
import { onPostgres } from "../../support/database.ts";
import { outcome, specOf, start } from "../engine/support.ts";
import { CLI, living, modelOf } from "./support.ts";

const OLD = { entities: "### Note\nField | Type\nName | text\nSize | integer" };
const RENAMED = { entities: "### Memo (was Note)\nField | Type\nName | text\nSize | decimal(2)" };
const SHRUNK = { entities: "### Note\nField | Type\nName | text" };

test("a dry run tells the plan; run refuses a loss; migrate --drop allows it, after a snapshot", async () => {
  const app = await living(OLD);
  await app.add("note", { name: "Kept", size: 3 });
  const before = await app.stored();
  const { ninefold } = projectFolder({ "renamed.md": specOf(RENAMED), "shrunk.md": specOf(SHRUNK) });
  const env = { NINEFOLD_DB: app.location };
  const [plan, run] = await Promise.all([
    ninefold("migrate renamed.md --dry-run", { env }),
    ninefold("run shrunk.md --port 0", { env }),
  ]);
  expect(plan).toMatchObject({ code: 0, stdout: expect.stringContaining("Rename Note to Memo (1 record).") });
  expect(run).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("--drop note.size") });
  expect(await app.stored()).toEqual(before);

  expect(await ninefold("migrate shrunk.md --drop note.size", { env })).toMatchObject({ code: 0 });
  if (onPostgres) return;
  const folder = dirname(app.location);
  const copies = readdirSync(folder).filter((name) => name.includes(".before-"));
  expect(copies).toHaveLength(1);
  const copy = join(folder, copies[0] as string);
  expect(statSync(copy).mode & 0o777).toBe(0o600);
  const former = await openEngine({
    model: modelOf(OLD),
    database: await openDatabase(copy),
    migrate: false,
  });
  expect(JSON.parse(await former.list(CLI, "note", { search: "kept" })).items).toMatchObject([{ size: 3 }]);
  await former.close();
});

test("only run and migrate alter a stored database", async () => {
  const app = await living(OLD);
  await app.add("user", { name: "Ann", email: "ann@example.com" });
  const before = await app.stored();
  const wider = specOf({ entities: `${OLD.entities}\nColour | text` });
  const { ninefold } = projectFolder({
    "wider.md": wider,
    "reworded.md": specOf({ ...OLD, product: "Other words." }),
    "notes.csv": "Name\nFirst\n",
  });
  const env = { NINEFOLD_DB: app.location };
  const commands = [
    "token wider.md ann@example.com",
    "user add wider.md bo@example.com",
    "import wider.md note notes.csv",
    "export wider.md note",
  ];
  for (const reply of await Promise.all(commands.map((command) => ninefold(command, { env }))))
    expect(reply).toMatchObject({ code: 1, stdout: "", stderr: expect.stringContaining("ninefold migrate") });
  expect(await app.stored()).toEqual(before);

  expect(await ninefold("token reworded.md ann@example.com", { env })).toMatchObject({ code: 0 });
  expect((await app.stored())._ninefold).toEqual(before._ninefold);
  await app.add("note", { name: "Still served" });
});

test("the command lists a changed grant, and relabels a currency only when told to", async () => {
  const entities = "### Note\nField | Type\nPrice | money";
  const grants = (can) => `Role | Can | Entity\nMember | ${can} | Note`;
  const app = await living({ entities, grants: grants("read") });
  await app.add("note", { price: 3 });
  const { ninefold } = projectFolder({
    "open.md": specOf({ entities, grants: grants("read, delete") }),
    "pounds.md": specOf({ entities, grants: grants("read"), product: "- Currency: GBP" }),
  });
  const env = { NINEFOLD_DB: app.location };
  expect((await ninefold("migrate open.md --dry-run", { env })).stdout).toBe(
    "This would be done:\n  - Add the grant to Member to delete Note.\n",
  );
  expect(await ninefold("migrate pounds.md --relabel-currency", { env })).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("read the amounts of 1 record as GBP, not USD"),
  });
});

test.skipIf(onPostgres)("a dry run makes no database", async () => {
  const { ninefold, folder } = projectFolder();
  expect((await ninefold("migrate notes.md --dry-run")).stdout).toContain("Add User.");
  expect(existsSync(join(folder, "notes.db"))).toBe(false);
});

test("a kill in mid-migration leaves the old version whole", async () => {
  const app = await living(OLD);
  await app.add("note", { name: "Kept", size: 3 });
  const before = await app.stored();
  const { ninefold, folder } = projectFolder({ "renamed.md": specOf(RENAMED) });
  // The clock is first read once the tables have been renamed and the values converted.
  const killer = join(folder, "killer.mjs");
  const migration = dirname(
    fileURLToPath(new URL("../../../dist/runtime/engine/migration/migrate.js", import.meta.url)),
  );
  writeFileSync(
    killer,
    `const now = Date.now;
    Error.stackTraceLimit = 50;
    Date.now = () => (new Error().stack.includes(${JSON.stringify(migration)}) && new Error().stack.includes("UnitOfWork") && process.kill(process.pid, "SIGKILL"), now());
    ${RUN_UNBUNDLED}`,
  );
  const env = { NINEFOLD_DB: app.location, NODE_OPTIONS: `--import ${killer}` };
  expect(await ninefold("migrate renamed.md", { env })).toMatchObject({ code: null, stdout: "" });
  expect(await app.stored()).toEqual(before);
  await app.add("note", { name: "Later" });
  await app.edit(RENAMED);
  expect(await app.list("memo")).toMatchObject([{ size: "3.00" }, { name: "Later" }]);
});

test("a node with the old model stops writing, and says why it cannot read", async () => {
  const { app, of } = await start(OLD);
  await of("note").add({ name: "Kept" });
  const newer = await openEngine({
    model: modelOf(RENAMED),
    database: await openDatabase(app.databaseLocation),
  });
  await newer.close();
  expect(await outcome(of("note").create({ name: "Late" }))).toBe("503 BUSY");
  expect((await of("note").list()).body.detail).toContain("must be restarted");
});

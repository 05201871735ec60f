import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { compileFile } from "../../../src/embed/compile-file.ts";
import { type EngineOptions, openEngine, operator } from "../../../src/runtime/engine/index.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { makePdf } from "../../../src/services/documents/pdf.ts";
import { waitingPdfMaker } from "../../../src/services/documents/sweep.ts";
import { backUp } from "../../../src/services/transfer/backup/back-up.ts";
import { projectFolder } from "../../cli/process.ts";
import { ok, records } from "../../runtime/engine/support.ts";
import { startApp } from "../../support/app.ts";
import { freshDatabase } from "../../support/database.ts";
import { hasPoppler, imagesOf, pngOf, textOf } from "../../support/pdf.ts";
import { specWith } from "./fixture.ts";

function spec(template: string, promise = "") {
  return specWith(
    {
      screens: "Screen | View | Of\nSlip | document | Order\n### Slip\n[[slip]]",
      entities: "### Order\nField | Type\nName | text\nCopy | file",
      states: `### Order
        - Starts: Open
        - On create: copy := document(slip)
        Action | From | To | By | Does
        Purge | Open | | Member | erase this`,
      grants: `Role | Can | Entity | Where\nMember | read, create | Order | created_by = me\n\n${promise}`,
    },
    { slip: template },
  );
}

/** The shipped font lacks this character, and the other has it. */
const SIGN = "\u20bf";
const FONT = "node_modules/@fontsource-variable/inter/files/inter-latin-ext-wght-normal.woff2";

async function start(path: string, options: Partial<EngineOptions> = {}, location?: string) {
  const fresh = location ? null : await freshDatabase();
  const database = await openDatabase(location ?? fresh.location);
  const engine = await openEngine({ model: (await compileFile(path)).model, database, makePdf, ...options });
  onTestFinished(() => engine.close().then(fresh?.remove));
  const column = async (sql: string) => (await database.query({ sql, parameters: [] })).flat();
  const add = async (name: string) =>
    JSON.parse((await engine.create(operator("cli"), "order", { name })).json);
  return { engine, column, add };
}

describe.skipIf(!hasPoppler)("kept documents", () => {
  test("a restore brings back the images, and a PDF that is made late has those of its own moment", async () => {
    const { folder, ninefold } = projectFolder({
      "app.md": spec("![Logo](art/logo.png)\n\n{name}"),
      "art/logo.png": "",
    });
    const [path, logo] = [join(folder, "app.md"), join(folder, "art/logo.png")];
    const { location, remove } = await freshDatabase();
    onTestFinished(remove);
    writeFileSync(logo, pngOf(30, 10));
    const { copy } = await (await start(path, {}, location)).add(SIGN);
    writeFileSync(logo, pngOf(40, 10));
    await backUp((await start(path, {}, location)).engine.database, join(folder, "a.backup"), undefined);

    rmSync(join(folder, "art"), { recursive: true });
    expect(await ninefold("restore app.md a.backup --db new.db")).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Wrote the image"),
    });
    expect(readFileSync(logo)).toEqual(pngOf(40, 10));
    const env = (name: string) => (name === "NINEFOLD_FONTS" ? FONT : null);
    const { engine, add } = await start(path, { env }, join(folder, "new.db"));
    const sizes = async ({ id }) => imagesOf((await engine.documents.file(id)).bytes);
    expect([await sizes(copy), await sizes((await add("New")).copy)]).toEqual([["30x10"], ["40x10"]]);
    expect(
      await (await start(path, {}, join(folder, "new.db"))).column("SELECT path FROM _image"),
    ).toHaveLength(1);
  });

  test("a PDF goes to the file store, waits out its outage, and leaves nothing if erased on the way", async () => {
    const objects = new Map<string, Uint8Array>();
    let beforePut = async () => {};
    const fileStore = {
      put: (id, bytes) => beforePut().then(() => void objects.set(id, bytes)),
      get: async (id) => objects.get(id),
      remove: async (id) => void objects.delete(id),
    };
    const { folder } = projectFolder({ "app.md": spec("{name}") });
    const { engine, column, add } = await start(join(folder, "app.md"), { fileStore });
    const text = async ({ copy }) => textOf((await engine.documents.file(copy.id)).bytes);
    const inDatabase = () => column("SELECT id FROM _file_content");
    const first = await add("First");
    expect([objects.get(first.copy.id).length, await inDatabase()]).toEqual([first.copy.size, []]);

    beforePut = () => Promise.reject(new Error("The store is down"));
    const second = await add("Second");
    const warnings: string[] = [];
    const sweep = waitingPdfMaker(engine, (warning) => warnings.push(warning));
    while (await sweep());
    expect(warnings).toEqual([expect.stringContaining("The store is down")]);
    expect([await text(second), await inDatabase()]).toEqual([
      expect.stringContaining("Second"),
      [second.copy.id],
    ]);
    beforePut = async () => {};
    while (await sweep());
    expect([await text(second), await inDatabase()]).toEqual([expect.stringContaining("Second"), []]);

    beforePut = async () => {
      const [id] = await column(`SELECT id FROM "order" WHERE name = 'Third'`);
      await engine.act(operator("cli"), "order", id as string, "purge", {});
    };
    await add("Third");
    expect([[...objects.keys()], await inDatabase()]).toEqual([[first.copy.id, second.copy.id], []]);
  });

  test.each([
    ["", 2],
    ["Promise | Entity | Never | When\nPrivate | Order | read | created_by != me", 1],
  ])("Operations tells of those without a PDF, as far as promises allow %#", async (promise, count) => {
    const env: Record<string, string> = {};
    const app = await startApp(spec("{name}", promise), { env, log() {} });
    onTestFinished(app.close);
    const admin = await app.user("admin", ["Admin"]);
    await records(admin, "order").add({ name: `Own ${SIGN}` });
    await records(await app.user("ann", []), "order").add({ name: `Secret ${SIGN}` });
    const summary = await ok(admin.get("/api/operations"));
    expect(summary.failedDocuments).toBe(count);
    expect(summary.warnings[0]).toMatch(
      /^A document kept in Order “Own .” is still without its PDF.*U\+20BF/,
    );
    expect(summary.warnings.join()).not.toContain("Secret");

    env.NINEFOLD_FONTS = FONT;
    const sweep = waitingPdfMaker(app.engine, () => {});
    while (await sweep());
    expect((await ok(admin.get("/api/operations"))).failedDocuments).toBe(0);
  });
});

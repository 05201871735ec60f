import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { execute, rows } from "../../../src/runtime/storage/database.ts";
import { holdersSql } from "../../../src/runtime/storage/schema/unique-keys.ts";
import { EVERY_TYPE, releasedDatabase } from "../../formats/support.ts";
import { importing, placesOf } from "../../services/transfer/support.ts";
import { onPostgres } from "../../support/database.ts";
import { EVERY_ORDER } from "../../support/orders.ts";
import { sendWebhook, WEBHOOK_SECRET } from "../../support/receiver.ts";
import { CLI, living } from "../migration/support.ts";
import { type Opened, ok, open, outcome, specOf, times } from "./support.ts";

describe("one app", () => {
  let opened: Opened;
  beforeAll(async () => {
    opened = await open(
      {
        entities: `
          ### Shelf
          - Title: Name
          - Unique: Code
          - Unique: exactly Serial
          Field | Type | Required | Default
          Name | text | yes
          Code | text
          Serial | text
          Copy | text | | name
          Tag | text | | " " + name + " "
          Number | sequence Sh-{000}
          #### Starts with
          Name | Code
          Cre\u0300me | K\u00a01
          ### Box
          - Unique: Shelf, Label
          - Unique: Slug
          Field | Type | Formula
          Label | text
          Size | integer
          Shelf | Shelf
          Slug | text | label + "-" + string(size)`,
        states: `
          ### Shelf
          - Starts: Open
          Action | From | To | By | Asks | Does
          Rename | Open | | Admin | Name | copy := if name = "Ce\u0301" then "  " else name + " "`,
        calls: `
          ### Stocked
          - Receive: /hooks/stocked
          - Verify with: env.SECRET
          - Then: if count(Shelf[code = request.code]) = 0 (create Shelf { name: request.code, code: request.code })`,
      },
      { env: { SECRET: WEBHOOK_SECRET } },
    );
  });
  afterAll(() => opened.app.close());

  test("input, defaults, Asks and effects are composed and trimmed, and blank is empty", async () => {
    const shelves = opened.of("shelf");
    expect(await outcome(shelves.create({ name: "   " }))).toBe("422 REQUIRED@name");
    const made = await ok(shelves.create({ name: " Ze\u0301 ", code: " " }));
    expect(made).toMatchObject({ name: "Zé", code: null, copy: "Zé", tag: "Zé" });
    expect(await outcome(shelves.act(made.id, "rename", { name: "\u00a0" }))).toBe("422 REQUIRED@name");
    expect(await ok(shelves.act(made.id, "rename", { name: "Yo " }))).toMatchObject({ copy: "Yo" });
    expect(await ok(shelves.act(made.id, "rename", { name: "Cé" }))).toMatchObject({ copy: null });
    for (const where of ['name = "Cre\u0300me"', 'name in ["Cre\u0300me"]', 'contains(name, "e\u0300")'])
      expect(await shelves.column("name", { where })).toEqual(["Crème"]);
  });

  test("a webhook finds what it has stored", async () => {
    for (const code of [" He\u0301 ", " He\u0301 ", "Hé"])
      expect((await sendWebhook(`${opened.app.url}/hooks/stocked`, { code })).status).toBeLessThan(300);
    expect(await opened.of("shelf").column("name", { where: 'code = "Hé"' })).toEqual(["Hé"]);
  });

  test("Unique ignores case and spacing, unless it says exactly, and follows every edit", async () => {
    const [shelves, boxes] = [opened.of("shelf"), opened.of("box")];
    expect(await outcome(shelves.create({ name: "x", code: "k  1" }))).toBe("409 DUPLICATE@code");
    const id = await shelves.add({ name: "x", code: "Öl", serial: "aB" });
    const other = await shelves.add({ name: "x", serial: "Ab" });
    expect(await outcome(shelves.update(other, { serial: "aB " }))).toBe("409 DUPLICATE@serial");
    expect(await outcome(shelves.update(other, { code: "o\u0308L" }))).toBe("409 DUPLICATE@code");
    await ok(shelves.update(id, { code: "ÖL" }));
    await ok(shelves.update(id, { code: "Gas" }));
    await ok(shelves.update(other, { code: "öl" }));
    expect(await outcome(shelves.update(other, { code: "GAS" }))).toBe("409 DUPLICATE@code");

    await boxes.add({ shelf: id, label: "a", size: 1 });
    const box = await boxes.add({ shelf: other, label: "A", size: 2 });
    expect(await outcome(boxes.update(box, { shelf: id }))).toBe("409 DUPLICATE@label");
    expect(await outcome(boxes.update(box, { size: 1 }))).toBe("409 DUPLICATE@slug");
  });

  test("of several spellings that arrive at once, one is stored", async () => {
    const codes = ["race", "RACE", "Race", "rAce", "raCe", "racE"];
    const told = await times(6, (at) => outcome(opened.of("shelf").create({ name: "r", code: codes[at] })));
    expect(told.sort()).toEqual(["201", ...Array(5).fill("409 DUPLICATE@code")]);
  });

  test("an index finds a clash", async () => {
    const { database, model } = opened.app.engine;
    const select = holdersSql("shelf", model.entities.get("shelf").unique[0]).replaceAll("?", "'a'");
    const plan = await database.dryRun(function* () {
      if (onPostgres) yield* execute("SET LOCAL enable_seqscan = off");
      return String(yield* rows(`EXPLAIN ${onPostgres ? "" : "QUERY PLAN"} ${select}`));
    });
    expect(plan.match(/_index__/g)).toHaveLength(2);
  });

  test("--match and references ignore case and spacing, and prefer the spelling that is given", async () => {
    const { engine } = opened.app;
    const shelves = opened.of("shelf");
    const [lower, upper] = [
      await shelves.add({ name: "twin", code: "Maß 1", serial: "qx" }),
      await shelves.add({ name: "TWIN", serial: "QX" }),
    ];
    const { number } = await shelves.read(upper);
    for (const [match, cell, id] of [
      ["code", "MASS\u00a01", lower],
      ["serial", "QX", upper],
      ["name", "twin", lower],
      ["number", number.toLowerCase(), upper],
    ]) {
      const report = await importing(engine, "shelf", `${match},tag\n${cell},by ${match}`, { match });
      expect(placesOf(report), match).toEqual([]);
      expect((await shelves.read(id)).tag).toBe(`by ${match}`);
    }
    const failures = async (text, options) => placesOf(await importing(engine, "shelf", text, options));
    expect(await failures("name,tag\nTwin,x", { match: "name" })).toHaveLength(1);
    expect(await failures("name,tag\nnew,x\nNEW,y", { match: "name", asIs: true })).toHaveLength(1);
    expect(await failures("name,code\nn,k 1", { asIs: true })).toEqual(["2 code DUPLICATE"]);

    const file = `label,shelf\nm1,mass 1\nm2,CRÈME\nm3,${number.toUpperCase()}`;
    expect(placesOf(await importing(engine, "box", file))).toEqual([]);
    const found = await opened.of("box").column("shelf", { where: 'starts with(label, "m")', sort: "label" });
    expect(found.map(({ title }) => title)).toEqual(["twin", "Crème", "TWIN"]);
  });
});

const part = (unique: string, code = "Code", more = "") => ({
  entities: `### Part\n- Unique: ${unique}\nField | Type\nName | text\n${code} | text\n${more}`,
});

test("the compiler reads exactly, and holds starting rows to the Unique", () => {
  const messages = (sections) =>
    compileSpec(specOf(sections)).diagnostics.flatMap(({ severity, code }) =>
      severity === "error" ? code : [],
    );
  const caseless = (sections) => compileSpec(specOf(sections)).model.entities.get("part").unique[0].caseless;
  expect(caseless(part("Name, Code"))).toEqual(["name", "code"]);
  expect(caseless(part("Name, exactly Code"))).toEqual(["name"]);
  expect(caseless(part("Exactly Name, Code"))).toEqual([]);
  expect(caseless(part("Exactly paid", "Exactly paid"))).toEqual(["exactly_paid"]);
  expect(messages(part("Code\n- Unique: exactly Code"))).toEqual(["duplicate"]);
  const starts = "#### Starts with\nName | Code\nOne | a b\nTwo | A  B";
  expect(messages(part("Code", "Code", starts))).toEqual(["duplicate"]);
  expect(messages(part("exactly Code", "Code", starts))).toEqual([]);
});

test("a migration notices exactly, and carries the keys through a rename", async () => {
  const app = await living(part("exactly Code"));
  const [, id] = [await app.add("part", { code: "ab" }), await app.add("part", { code: "AB" })];
  expect(await app.refused(part("Code"))).toMatch(/2 records share theirs.*"Unique: exactly Code"/s);
  await app.engine().update(CLI, "part", id, { code: "CD" });
  expect((await app.edit(part("Code"))).changes).toEqual([
    "Part: Code must be unique whatever the letter case and spacing, and is.",
  ]);
  await app.edit(part("Mark", "Mark (was Code)"));
  await expect(app.add("part", { mark: "cd" })).rejects.toMatchObject({ failures: [{ code: "DUPLICATE" }] });
  expect((await app.edit(part("exactly Mark", "Mark"))).changes).toEqual([
    "Part: Mark must be unique only exactly as it is written.",
  ]);
  await app.add("part", { mark: "cd" });
  expect(String((await app.stored()).part)).not.toContain("CD,cd");
});

test("an upgrade keeps and lists the records that clash, which stay editable, and sorts the new way", async () => {
  const released = await releasedDatabase(EVERY_TYPE);
  const ids = (await released.select('SELECT id FROM "order" ORDER BY id LIMIT 2')).flat();
  const texts = ["Cafe\u0301 ", "CAFÉ"];
  await released.database.write(function* () {
    for (const [at, id] of ids.entries())
      yield* execute('UPDATE "order" SET reference = ?, subject = ? WHERE id = ?', [
        texts[at],
        ["Ä-10", "Ä-2"][at],
        id,
      ]);
  });
  const { breaches } = await released.migrate(EVERY_TYPE.text);
  expect(breaches).toEqual([expect.stringMatching(`2 records differ[^]*${ids[0]}[^]*${ids[1]}[^]*are kept`)]);
  expect((await released.select('SELECT reference FROM "order" ORDER BY id LIMIT 2')).flat()).toEqual(texts);
  expect((await released.migrate(`${EVERY_TYPE.text}\n`)).breaches).toEqual([]);

  const { model } = compileSpec(`${EVERY_TYPE.text}\n`);
  const engine = await openEngine({ model, database: released.database, orderThresholds: EVERY_ORDER });
  onTestFinished(() => engine.orderIndexes.stop());
  const sorted = async () =>
    JSON.parse(await engine.list(CLI, "order", { sort: "subject", limit: 2 })).items.map(({ id }) => id);
  for (const [at, id] of ids.entries())
    await engine.update(CLI, "order", id, { reference: texts[at], copies: 77 });
  await expect(engine.create(CLI, "order", { reference: "café" })).rejects.toMatchObject({
    code: "DUPLICATE",
  });
  await engine.create(CLI, "order", { subject: "Ab" });
  expect(await sorted()).toEqual(ids.toReversed());
  await engine.orderIndexes.idle();
  // On PostgreSQL the upgrade itself has indexed the titles.
  expect((await released.select("SELECT state FROM _order_index")).flat().includes("ready")).toBe(
    !onPostgres,
  );
  expect(await sorted()).toEqual(ids.toReversed());
});

test("what was stored untidied or clashing is no change and locks nothing, and a new clash is refused", async () => {
  const sections = {
    entities: `
      ### Part
      - Unique: Code
      - Unique: Slug
      Field | Type | Required | Formula
      Code | text | yes
      Name | text | yes
      Size | integer
      Copy | text
      Slug | text | | if size > 9 then null else code`,
    states: '### Part\n- On update: name := if size = 7 then code + "!" else name; copy := code',
  };
  const app = await living(sections);
  const engine = app.engine();
  await app.add("part", { code: "Café", name: "One" });
  const id = await app.add("part", { code: "other", name: "Two" });
  const [code, name] = ["Cafe\u0301 ", "   "];
  await engine.database.write(() =>
    execute(
      "UPDATE part SET code = ?, slug = ?, name = ?, _unique__code = 'café', _unique__slug = 'café' WHERE id = ?",
      [code, code, name, id],
    ),
  );
  await engine.update(CLI, "part", id, { code, name });
  const report = await importing(engine, "part", `id,code,name\n${id},"${code}","${name}"`);
  expect(placesOf(report)).toEqual([]);
  expect((await app.read("part", id)).version).toBe(1);
  await engine.update(CLI, "part", id, { code, name, size: 2 });
  expect(await app.read("part", id)).toMatchObject({ code, name, copy: code, size: 2, version: 2 });
  expect(await app.list("part", { where: `code = "${code}"` })).toHaveLength(1);
  const isRefused = { failures: [{ code: "DUPLICATE" }, { code: "DUPLICATE" }] };
  await expect(app.add("part", { code: "CAFÉ", name: "Three" })).rejects.toMatchObject(isRefused);
  await expect(engine.update(CLI, "part", id, { code: "Café" })).rejects.toMatchObject(isRefused);
  await engine.update(CLI, "part", id, { code: "Bar" });
});

test("a user whose address was stored decomposed is found however it is typed", async () => {
  const app = await living(part("Code"));
  const id = await app.add("user", { name: "José", email: "Jose\u0301@example.com" });
  const found = () =>
    times(2, async (at) => {
      const actor = await app
        .engine()
        .actorByEmail(["josé@example.com", "jose\u0301@example.com"][at], "cli");
      return actor?.user.id;
    });
  expect(await found()).toEqual([id, id]);
  await app.engine().database.write(() => execute('UPDATE "user" SET email = ?', ["jose\u0301@example.com"]));
  expect(await found()).toEqual([id, id]);
});

test("a title that is a number is written as the Locale does, and found either way", async () => {
  const app = await living({
    product: "- Locale: de-DE",
    entities: `
      ### Rate
      Field | Type
      Share | percent
      ### Size
      Field | Type
      Width | decimal(2)
      ### Item
      Field | Type
      Rate | Rate
      Size | Size`,
  });
  for (const share of ["0.075", "0.19"]) await app.add("rate", { share });
  for (const width of ["-1.5", "20"]) await app.add("size", { width });
  const file = "Rate;Size\n7,5 %;-1,5\n7.5%;-1.5\n19%;20";
  expect(placesOf(await importing(app.engine(), "item", file))).toEqual([]);
  const titles = (await app.list("item")).map(({ rate, size }) => `${rate.title}|${size.title}`);
  expect(titles.sort()).toEqual(["19\u00a0%|20", "7,5\u00a0%|-1,5", "7,5\u00a0%|-1,5"]);
});

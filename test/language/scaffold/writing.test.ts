import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { alignTable, alignTables } from "../../../src/common/syntax/align-tables.ts";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { specificationOf } from "../../../src/language/scaffold/blank.ts";
import { withStarter } from "../../../src/language/scaffold/starters.ts";
import { specificationFor } from "../../../src/services/transfer/infer/from-sheet.ts";
import { singular } from "../../../src/services/transfer/infer/singular.ts";
import { projectFolder } from "../../cli/process.ts";
import { seeded } from "../../runtime/engine/support.ts";
import { importing } from "../../services/transfer/support.ts";
import { startApp } from "../../support/app.ts";

function meaningOf(text: string) {
  const { model, diagnostics } = compileSpec(text);
  return { model: { ...model, source: "" }, diagnostics: diagnostics.map(({ code, line }) => [code, line]) };
}

test.for(["expenses", "helpdesk", "orders", "procurement"])(
  "aligning %s, however it is spaced, changes no meaning",
  (name) => {
    const original = readFileSync(new URL(`../../../examples/${name}.md`, import.meta.url), "utf8");
    const below = seeded(3);
    const ragged = original.replace(/^\|.*/gm, (row) =>
      row.replace(/ *(?<!\\)\| */g, () => `${" ".repeat(below(3))}|${" ".repeat(below(3))}`).trim(),
    );
    const aligned = alignTables(ragged);
    expect(aligned).not.toBe(ragged);
    expect(aligned).toBe(alignTables(original));
    expect(meaningOf(aligned)).toEqual(meaningOf(original));
  },
);

test("aligning leaves code, comments and broken tables alone, and counts wide letters", () => {
  const table = "|a|b|\n|-|-|\n|long one|c|";
  const untouched = `\`\`\`\n${table}\n\`\`\`\n\n<!--\n${table}\n-->\n\n|a|b|\n|-|\n\nprose | with a bar`;
  expect(alignTables(untouched)).toBe(untouched);
  expect(alignTables("a | b\n:-|-:\n日本語 | x \\| y\n| short |\n|1|2|3|").split("\n")).toEqual([
    "| a      | b      |",
    "| :----- | -----: |",
    "| 日本語 | x \\| y |",
    "| short  |        |",
    "|1|2|3|",
  ]);
  expect(alignTable(["|a|b|", "|-|-|", "|two |c|"], { line: 2, column: 5 })).toMatchObject({
    lines: ["| a    | b   |", "| ---- | --- |", "| two  | c   |"],
    caret: { line: 2, column: 6 },
  });
});

test("the starters close the nine gaps in any order, with no error on the way", () => {
  const below = seeded(1);
  for (let round = 0; round < 12; round++) {
    let text = round % 2 === 0 ? specificationOf("Blank") : "# No headings\n";
    for (let { gaps } = compileSpec(text); gaps.length > 0; ) {
      const section = gaps[below(gaps.length)] as number;
      text = withStarter(text, section) ?? "";
      const compiled = compileSpec(text);
      expect([compiled.diagnostics, compiled.gaps.includes(section)], text).toEqual([[], false]);
      gaps = compiled.gaps;
    }
    expect(text.match(/^## \d/gm)?.join("")).toBe([1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => `## ${n}`).join(""));
  }
});

test("a specification from a spreadsheet has its types, choices and key, and imports it", async () => {
  const csv = [
    "Stock list",
    "ID;Item;productName;Zip;Price;Weight;Count;Kind;In use;Bought;Seen;When;Contact;Serial;#;Note;Note;;State",
    "1;a;Desk;01067;1.200,00 €;1,125;3;Office;yes;14.03.2026;14.03.2026 09:30;;a@example.com;00742;1;x;;;new",
    '2;b;Lamp;10115;8,25 €;0,5;1200;office;no;01.04.2026;01.04.2026 00:00;soon;b@example.com;3E5;2;"y\nz";;stray;old',
    "3;c;Van;80331;;2;0;Fleet;yes;;;;;12345678901234567890;3;;;;",
    "4;d;Bike;20095;5,00 €;2;0;Fleet;yes;;;;;7;4;;;;",
    "Total;;;;1.213,25 €;;;;;;;;;;;;;;",
  ].join("\n");
  const { folder } = projectFolder({ "Supplies 2026.csv": csv });
  const { text, entity } = await specificationFor(join(folder, "Supplies 2026.csv"), "Stock", {});
  const rows = [...text.matchAll(/^\| (.+?) +\| (.+?) +\|/gm)]
    .slice(2)
    .map(([, label, type]) => `${label}: ${type}`);
  expect(rows).toEqual([
    "Supply id: integer",
    "Supply item: text",
    "Product name: text",
    "Zip: text",
    "Price: money",
    "Weight: decimal(3)",
    "Count: integer",
    "Kind: one of Office, Fleet",
    "In use: boolean",
    "Bought: date",
    "Seen: date-time",
    "When: text",
    "Contact: email",
    "Serial: text",
    "Number: integer",
    "Note: long text",
    "Note 2: text",
    "Column R: text",
    "Supply state: text",
  ]);
  expect(text).toMatch(
    /Currency: EUR[\s\S]*### Supply\n\n- Title: Product name\n- Plural: Supplies\n- Unique: Supply id/,
  );
  expect(compileSpec(text).diagnostics).toEqual([]);
  const app = await startApp(text);
  onTestFinished(app.close);
  const report = await importing(app.engine, entity, csv);
  expect(report).toMatchObject({ failures: [], created: 4 });
  expect(report.preview[0]?.record).toMatchObject({
    supply_id: 1,
    zip: "01067",
    price: "1200.00",
    serial: "00742",
  });
});

test("names become singular", () => {
  const plurals = "Orders Categories Addresses Statuses Boxes People Cases Movies Status Staff Order_lines";
  expect(plurals.split(" ").map(singular).join(" ")).toBe(
    "Order Category Address Status Box Person Case Movie Status Staff Order_line",
  );
});

test("init never overwrites, and fmt keeps a file's encoding and line ends", async () => {
  const { folder, ninefold } = projectFolder({ "taken.md": "mine" });
  const wide = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");
  writeFileSync(join(folder, "wide.md"), wide("# Ü\r\n\r\n|a|b|\r\n|-|-|\r\n"));
  const runs = ["init taken.md", "init shop.md --from orders", "init x.md --from nothing", "fmt wide.md"];
  const [taken, example, unknown, formatted] = await Promise.all(runs.map((words) => ninefold(words)));
  expect([taken?.code, readFileSync(join(folder, "taken.md"), "utf8")]).toEqual([1, "mine"]);
  expect([example?.code, readFileSync(join(folder, "shop.demo/demo.json"), "utf8")[0]]).toEqual([0, "{"]);
  expect(unknown).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("expenses, helpdesk, orders, procurement"),
  });
  expect([formatted?.code, readFileSync(join(folder, "wide.md"))]).toEqual([
    0,
    wide("# Ü\r\n\r\n| a   | b   |\r\n| --- | --- |\r\n"),
  ]);
});

test("fmt --encoding converts a file to UTF-8, once", async () => {
  const { folder, ninefold } = projectFolder({});
  writeFileSync(join(folder, "old.md"), Buffer.from("# Caf\xe9 \x80\r\n", "latin1"));
  const convert = async () => (await ninefold("fmt old.md --encoding windows-1252")).code;
  expect([await convert(), await convert(), readFileSync(join(folder, "old.md"), "utf8")]).toEqual([
    0,
    1,
    "# Café €\r\n",
  ]);
});

test("keys that only their spelling tells apart stay text", async () => {
  const { folder } = projectFolder({ "tasks.csv": "No,Name\n1.1,Dig\n1.10,Paint\n2,Clean\n" });
  const { text } = await specificationFor(join(folder, "tasks.csv"), "Plan", {});
  expect(text).toMatch(/^\| No +\| text \| yes/m);
});

const ASSETS = [
  "Asset tag,What,Bought,Balance,Status",
  "AT-001,Desk,2026-01-05,-4,In use",
  "AT-002,Lamp,N/A,5,Retired",
  "AT-003,Van,2026-02-01,6,In use",
  "AT-004,Desk,2026-03-01,7,In repair",
].join("\n");

async function inferred(name: string, csv: string, hints = {}) {
  return specificationFor(join(projectFolder({ [name]: csv }).folder, name), "App", hints);
}

test.for([
  [undefined, ["submit", "approve"], "Approved"],
  ["status", ["mark_as_in_use"], "In use"],
] as const)(
  "rows that are imported into a guessed app with all starters can be worked on (states: %s)",
  async ([states, actions, end]) => {
    const guessed = await inferred("Equipment register 2026.csv", ASSETS, { states });
    expect(guessed.text).toMatch(
      /### Equipment\n\n- Plural: Equipment\n- Unique: Asset tag\n[\s\S]*\| Bought +\| date /,
    );
    expect(guessed.notes.some((note) => note.includes('--states "Status"'))).toBe(states === undefined);
    let { text } = guessed;
    for (const section of compileSpec(text).gaps) text = withStarter(text, section) ?? "";
    expect(compileSpec(text).diagnostics).toEqual([]);
    const app = await startApp(text);
    onTestFinished(app.close);
    const first = await importing(app.engine, guessed.entity, ASSETS, guessed.settings);
    expect(first).toMatchObject({ failures: [], created: 4, calls: [] });
    expect(await importing(app.engine, guessed.entity, ASSETS, guessed.settings)).toMatchObject({
      unchanged: 4,
    });

    const lamp = `/api/records/equipment/${first.preview[1]?.record.id}`;
    const [boss, member] = [await app.user("boss", ["Admin"]), await app.user("member")];
    expect((await member.get(lamp)).status).toBe(404);
    expect((await boss.patch(lamp, { what: "Torch" })).status).toBe(200);
    for (const action of actions) await boss.post(`${lamp}/actions/${action}`, {});
    expect((await boss.get(lamp)).body).toMatchObject({ what: "Torch", bought: null, state: end });
  },
);

test("a placeholder that a column of text has too is not emptied unasked, and a missing key is noted", async () => {
  const { text, notes, settings } = await inferred("visits.csv", "Country,Size\nNA,1\nZA,NA\nBW,3\n");
  expect([/^\| Size +\| text/m.test(text), settings.nulls]).toEqual([true, []]);
  expect(notes).toEqual([
    expect.stringContaining('--null "NA"'),
    expect.stringContaining("No field is Unique"),
  ]);
});

import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { draftOf, withEdit } from "../../src/ui/form/draft.ts";
import { cellText, lookUp, readCell, withoutHeadings } from "../../src/ui/form/paste/cell-text.ts";
import { planPaste, withFound, withoutPaste, withPaste } from "../../src/ui/form/paste/pasted-lines.ts";
import { parseCells, printCells } from "../../src/ui/form/paste/tab-separated.ts";
import { reversalOf } from "../../src/ui/list/edit/changes.ts";
import { createFormats } from "../../src/ui/values/formats.ts";

const RUNS = { seed: 16, numRuns: 300 };
const awkward = fc.string({ unit: fc.constantFrom(..."ab \"\t\n=+-@',;"), maxLength: 5 });
const TEXT = { kind: "long text" };
const MONEY = { kind: "money", places: 2 };
const english = createFormats("en-GB", "GBP");

test("what is copied is read back the same, here and by another parser", () => {
  const table = fc.array(fc.array(awkward, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(table, (rows) => {
      const text = printCells(rows);
      expect(parseCells(text)).toEqual(rows);
      expect(parse(text, { delimiter: "\t", relax_column_count: true })).toEqual(rows);
    }),
    RUNS,
  );
});

test.each([
  ["a\tb\r\nc\t\r\n", '[["a","b"],["c",""]]'],
  ['"two\r\nlines"\t"say ""hi"""', '[["two\\nlines","say \\"hi\\""]]'],
  ['5" nail\t"Big" pipe\t"Big"', '[["5\\" nail","\\"Big\\" pipe","\\"Big\\""]]'],
  ['"open\tx\ny\tz', '[["\\"open","x"],["y","z"]]'],
  ["a\n\nb\n", '[["a"],[""],["b"]]'],
])("a sheet's %j is %s", (text, cells) => {
  expect(parseCells(text)).toEqual(JSON.parse(cells));
});

test("no copied text begins a formula, and each is pasted as it was", () => {
  fc.assert(
    fc.property(awkward, (text) => {
      const cell = cellText(TEXT, text, english);
      expect(cell).not.toMatch(/^\s*[=+\-@]/);
      expect(readCell(TEXT, cell, english)).toEqual({ value: text.trim() || null });
    }),
    RUNS,
  );
  expect(cellText({ kind: "reference", entity: "a" }, { id: "1", title: "=1+1" }, english)).toBe("'=1+1");
  expect(cellText(MONEY, "-5.00", english)).toBe("-5.00");
});

test.each(["en-GB", "en-US", "de-DE", "de-CH", "es-ES", "fr-FR"])(
  "values come back from a sheet in %s",
  (locale) => {
    const formats = createFormats(locale, "EUR");
    for (const [type, value] of [
      [MONEY, "-1234567.50"],
      [{ kind: "integer", places: 0 }, 12000],
      [{ kind: "percent", places: 6 }, "0.125000"],
      [{ kind: "duration" }, "PT37H30M"],
      [{ kind: "date" }, "2026-05-04"],
      [{ kind: "date-time" }, "2026-05-04T16:30:00.000Z"],
      [{ kind: "boolean" }, true],
      [{ kind: "any of", choices: ["Red, dark", "Blue"] }, ["Red, dark", "Blue"]],
    ]) {
      expect(readCell(type, cellText(type, value, formats), formats)).toEqual({ value });
      // A sheet copies what it shows, with signs and separators.
      if ("places" in type) expect(readCell(type, formats.value(type, value), formats)).toEqual({ value });
    }
  },
);

test.each([
  [MONEY, "(£1,200.00)", "-1200.00"],
  [MONEY, "GBP 3", "3.00"],
  [MONEY, "$3", undefined],
  [MONEY, "8,25", undefined],
  [MONEY, "1.005", undefined],
  [MONEY, "#DIV/0!", undefined],
  [{ kind: "date" }, "04/05/26", undefined],
  [{ kind: "boolean" }, "FALSE", false],
  [{ kind: "boolean" }, "maybe", undefined],
  [{ kind: "one of", choices: ["Small"] }, " small ", "Small"],
  [{ kind: "one of", choices: ["Small"] }, "Sm", undefined],
  [{ kind: "text" }, "two\nlines", undefined],
])("%j reads %j as %j", (type, cell, value) => {
  const refusal = { value: null, text: cell, parseError: expect.any(String) };
  expect(readCell(type, cell, english)).toEqual(value === undefined ? refusal : { value });
});

test("a record is taken by its whole title, and never guessed", async () => {
  const items = ["Bolt", "Bolt, long", "Nut", "Nut", "Washer"].map((title, id) => ({ id: `${id}`, title }));
  const read = (kind, cell) => lookUp({ kind, entity: "part" }, cell, async () => ({ items, more: false }));
  expect(await read("reference", "bolt ")).toEqual({ value: items[0] });
  expect((await read("reference", "Wash")).parseError).toContain("Nothing named “Wash”");
  expect((await read("reference", "Nut")).parseError).toContain("Several");
  expect(await read("many", "Bolt, long")).toEqual({ value: [items[1]] });
  expect(await read("many", "Bolt, long; Washer; washer")).toEqual({ value: [items[1], items[4]] });
});

test("a row of headings is known by two labels, and by rows below it", () => {
  const labels = ["What", "Amount", "Note"];
  expect(withoutHeadings(parseCells("what\tAmount\nTaxi\t5"), labels)).toEqual([["Taxi", "5"]]);
  expect(withoutHeadings(parseCells("What\tAmount\tRemark\nTaxi\t5"), labels)).toHaveLength(1);
  expect(withoutHeadings(parseCells("What\t4\nTaxi\t5"), labels)).toHaveLength(2);
  expect(withoutHeadings(parseCells("What\tAmount"), labels)).toHaveLength(1);
});

test("undoing a paste into lines keeps what was typed before it and after it", () => {
  const typed = withEdit(draftOf(null), "what", { value: "Typed before" });
  const cells = (value) => new Map([["what", { value, pasted: true }]]);
  const paste = planPaste([typed], 0, [cells("A"), cells("B"), cells("C")]);
  const [first, second, third] = withPaste([typed], paste);
  const edited = [first, second, withEdit(third, "what", { value: "Typed after" })];
  const late = withFound(edited, third.key, "what", third.edits.get("what"), { value: "Found" });
  expect(withoutPaste(late, paste).map(({ edits }) => edits.get("what").value)).toEqual([
    "Typed before",
    "Typed after",
  ]);
});

test.each([
  [{ size: 5, name: "Other" }, [0]],
  [{ size: 0 }, []],
  [{ size: 6 }, null],
  [{ size: null }, null],
  [{}, null],
])("a change from 0 to 5, in a record that is now %j, is undone by writing %j", (latest, written) => {
  const size = { name: "size", type: { kind: "integer", places: 0 } };
  const reversal = reversalOf({ row: { size: 0 }, values: new Map([[size, 5]]) }, latest);
  expect(reversal && [...reversal.values.values()]).toEqual(written);
});

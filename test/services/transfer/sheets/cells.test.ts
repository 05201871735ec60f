import { afterAll, describe, expect, test } from "vitest";
import { specificationFor } from "../../../../src/services/transfer/infer/from-sheet.ts";
import { topOf } from "../../../../src/services/transfer/sheets/header.ts";
import { textOf } from "../../../../src/services/transfer/sheets/sheet.ts";
import { xlsxWorksheets } from "../../../../src/services/transfer/sheets/xlsx/workbook.ts";
import { open } from "../../../runtime/engine/support.ts";
import { fileOf, importing } from "../support.ts";
import { csvOf, type Held, odsOf, odsWith, xlsxOf } from "./books.ts";

const { app, admin } = await open({
  product: "- Currency: EUR",
  entities: `### Row
    Field | Type
    Name | text
    Price | money
    Rate | decimal(4)
    Tax percent | decimal(2)
    Share | percent
    Hours | duration
    Phone | phone
    Scan | url
    Notes | long text
    Parent | Row
    Day | date
    Seen | date-time`,
});
afterAll(app.close);

async function read(file: Promise<string | Uint8Array>, field: string) {
  const { failures, preview, notes } = await importing(app.engine, "row", await file, { dryRun: true });
  return { value: failures[0]?.detail ?? preview[0]?.record[field.toLowerCase().replace(" ", "_")], notes };
}

const ACCOUNTING = '_("€"* #,##0.00_);_("€"* \\(#,##0.00\\);_("€"* "-"??_);_(@_)';
const euros = { shown: "€1,200.00", value: 1200, format: "[$€-407]#,##0.00" };
const yen = { shown: "¥3,000", value: 3000, format: "[$¥-411]#,##0" };
const zloty = { shown: "3.00 zł", value: 3, format: '0.00\\ "zł"' };
const fifth = { shown: "20%", value: 0.2, format: "0%" };
const shift = { shown: "36:00", value: 1.5, format: "[h]:mm" };
const morning = { shown: "09:30", value: 9.5 / 24, format: "hh:mm" };
const phone = { shown: "02079 460123", value: 2079460123, format: "00000 000000" };
const third = { shown: "€3.33", value: 10 / 3, format: '"€"0.00', formula: true };
const link = { shown: "Open", link: "https://example.com/1.pdf" };

describe.for([
  ["xlsx", xlsxOf],
  ["ods", odsOf],
  ["CSV", csvOf],
] as const)("from %s", ([, write]) => {
  test.for<[string, string | Held, string | RegExp]>([
    ["Price", euros, "1200.00"],
    ["Price", { shown: "(8.25)", value: -8.25, format: "0.00;(0.00)" }, "-8.25"],
    ["Price", yen, /own currency.*¥3,000/],
    ["Price", zloty, /own currency/],
    ["Price", { shown: "R 12.50", value: 12.5, format: '"R" 0.00' }, /own currency/],
    ["Price", { shown: "12.50 L", value: 12.5, format: '0.00 "L"' }, /must be a number/],
    ["Price", { shown: "1,200円", value: 1200, format: '#,##0"円"' }, /own currency/],
    ["Price", { shown: "Fr. 12.50", value: 12.5, format: '"Fr." #,##0.00' }, /own currency/],
    ["Price", { shown: "12.50р.", value: 12.5, format: '#,##0.00"р."' }, /own currency/],
    ["Price", { shown: "12.50 CHF", value: 12.5, format: "#,##0.00 CHF" }, /own currency.*12.50 CHF/],
    ["Price", { shown: "12.50 EUR", value: 12.5, format: "#,##0.00 EUR" }, "12.50"],
    ["Price", { shown: " € -   ", value: 0, format: ACCOUNTING }, "0.00"],
    ["Price", { shown: " € (5.00)", value: -5, format: ACCOUNTING }, "-5.00"],
    ["Price", "\u200f\u200e-5.25\u00a0\u200f€", "-5.25"],
    ["Price", "١٢٣٫٥٠", "123.50"],
    ["Day", "2026年3月1日", "2026-03-01"],
    ["Day", "\u200e25/\u200e03/\u200e2026", "2026-03-25"],
    ["Day", "25.03.2026 г.", "2026-03-25"],
    ["Price", fifth, /must be a number/],
    ["Price", { shown: "4.55", value: 4.549999999999955, format: "0.00" }, "4.55"],
    ["Price", { shown: "4.55", value: 4.549999999999955, formula: true }, "4.55"],
    ["Rate", third, "3.3300"],
    ["Rate", fifth, "0.2000"],
    ["Rate", shift, /must be a number/],
    ["Tax percent", fifth, /as 20 or as 0.2/],
    ["Share", fifth, "0.200000"],
    ["Share", { shown: "20%", value: 20, format: '0"%"' }, "0.200000"],
    ["Share", { shown: "0.2", value: 0.2 }, /%/],
    ["Hours", shift, "PT36H"],
    ["Hours", morning, "PT9H30M"],
    ["Phone", phone, "02079 460123"],
    ["Name", fifth, "20%"],
    ["Name", euros, "€1,200.00"],
    ["Name", morning, "09:30"],
    ["Name", "C4  ", "C4"],
    ["Name", "4.00638E+12", /spreadsheet cut off/],
    ["Notes", "  indented", "  indented"],
  ])("%s takes %j as %s", async ([field, cell, expected]) => {
    const { value } = await read(write([[field], [cell]]), field);
    expect(value).toEqual(expected instanceof RegExp ? expect.stringMatching(expected) : expected);
  });

  test("init guesses the same types, and the Currency", async () => {
    const table = [
      ["Fee", "Mixed", "VAT", "Discount %", "Shift", "Start", "Line", "Share of cost", "Cost ($)"],
      [euros, euros, fifth, "10", shift, morning, phone, third, "5"],
      [euros, yen, fifth, "12.5", morning, morning, phone, third, "6"],
    ];
    const { text } = await specificationFor(fileOf(await write(table)), "App", {});
    const types = [...text.matchAll(/^\| .+? \| (.+?) +\|/gm)].slice(2).map(([, type]) => type);
    expect(types.join()).toBe("money,text,percent,percent,duration,text,text,money,integer");
    expect(text).toContain("- Currency: EUR");
    const rand = { shown: "R 12.50", value: 12.5, format: '"R" 0.00' };
    const inRand = await specificationFor(fileOf(await write([["Fee"], [rand]])), "App", {});
    expect(inRand.text).toMatch(/Currency: ZAR.*Fee +\| money/s);
  });
});

describe.for([
  ["xlsx", xlsxOf],
  ["ods", odsOf],
] as const)("what %s holds beyond what it shows", ([, write]) => {
  test("is kept where a field can take it, and otherwise noted", async () => {
    const typed = { shown: "23.79", value: 23.7881, format: "0.00" };
    const results = [];
    for (const [field, cell] of [
      ["Rate", typed],
      ["Price", typed],
      ["Scan", link],
      ["Name", link],
    ] as const)
      results.push(await read(write([[field], [cell]]), field));
    expect(results).toEqual([
      { value: "23.7881", notes: [] },
      { value: "23.79", notes: [expect.stringContaining("as it is shown")] },
      { value: link.link, notes: [] },
      { value: "Open", notes: [expect.stringContaining("has a link")] },
    ]);
  });

  test("init takes the table, and not a longer sheet of one column before it", async () => {
    const file = await write(
      [["Read me"], ["a"], ["b"], ["c"], ["d"]],
      [
        ["Name", "Price"],
        ["a", euros],
      ],
    );
    expect((await specificationFor(fileOf(file), "App", {})).settings.sheet).toBe("S1");
  });
});

test("an ods file's repeats, spaces and lines are spelled out, within limits", async () => {
  const cell = (text: string, more = "") =>
    `<table:table-cell ${more}><text:p>${text}</text:p></table:table-cell>`;
  const table = (repeats: number) =>
    odsWith(`<table:table><table:table-row>${cell("Name")}${cell("Notes")}</table:table-row>
      <table:table-row table:number-rows-repeated="${repeats}">${cell('a<text:s text:c="2"/>b</text:p><text:p>c', 'table:number-columns-repeated="2"')}</table:table-row></table:table>`);
  const { preview } = await importing(app.engine, "row", await table(2), { dryRun: true });
  expect(preview).toMatchObject(
    [2, 3].map((row) => ({ row, record: { name: "a  b\nc", notes: "a  b\nc" } })),
  );
  await expect(importing(app.engine, "row", await table(1e9))).rejects.toThrow("too many rows");
});

test("an exported workbook has no cell that is too long for Excel, and gives back every text, percent and duration", async () => {
  const records = [
    {
      name: `${"n".repeat(31_999)}😀 end`,
      notes: "word ".repeat(20_000),
      share: "0.123456",
      hours: "PT37H30M15S",
    },
    {
      name: "Ends like one [continued at the end of this row]",
      notes: null,
      share: "-0.050000",
      hours: "-PT2H",
    },
  ];
  for (const record of records) expect((await admin.post("/api/records/row", record)).status).toBe(201);
  const file = (await admin.get("/api/export/row?format=xlsx&sort=id")).bytes;
  const [sheet] = await xlsxWorksheets(fileOf(file));
  const lengths = (await topOf(() => sheet?.rows() as never)).flatMap(({ cells }) =>
    cells.map((each) => textOf(each).length),
  );
  expect(Math.max(...lengths)).toBeLessThanOrEqual(32_767);
  expect(await importing(app.engine, "row", file)).toMatchObject({ failures: [], unchanged: 2 });
  const padded = await xlsxOf([
    ["Name", "Parent"],
    [`${records[0]?.name} `, ` ${records[1]?.name} `],
  ]);
  expect(await importing(app.engine, "row", padded, { match: "name", dryRun: true })).toMatchObject({
    failures: [],
    updated: 1,
  });
  const anew = await importing(app.engine, "row", file, { columns: { Id: null }, dryRun: true });
  expect(anew.preview.map(({ record }) => record)).toMatchObject(records);
  await expect(read(xlsxOf([["Notes"], [records[1]?.name ?? ""]]), "notes")).rejects.toThrow("missing");
});

test("a time that a date's format hides is kept only by a date-time, and Excel's day 0 is no date", async () => {
  const stored = async (field: string, value: number, format = "dd/mm/yyyy") =>
    (
      await read(
        xlsxOf([
          ["Notes", field],
          ["x", { shown: "", value, format }],
        ]),
        field,
      )
    ).value;
  expect(await stored("Day", 46082.6)).toBe("2026-03-01");
  expect(await stored("Name", 46082.6)).toBe("2026-03-01");
  expect(await stored("Seen", 46082.6)).toBe("2026-03-01T14:24:00.000Z");
  expect(await stored("Day", 46082.6, "dd/mm/yyyy hh:mm")).toMatch(/time of day would be lost/);
  expect(await stored("Day", 0)).toMatch(/must be a real date/);
});

test("a CSV's formula that only quotes a text is that text, unless it is escaped", async () => {
  const nameOf = async (cell: string) => (await read(Promise.resolve(`Name,Price\n${cell},5`), "Name")).value;
  expect(await nameOf('="00123"')).toBe("00123");
  expect(await nameOf('"=""00123"""')).toBe("00123");
  expect(await nameOf(`"'=""00123"""`)).toBe('="00123"');
});

test.for<[string, number | RegExp]>([
  ["a,,1|b,,2|Razem,,3", 2],
  ["a,,1|b,,2|合计,,3", 2],
  ["a,x,1|b,x,2|Balance,,3", /Row 4 is the sum/],
  ["a,x,1|b,,2|Carol,,3", 3],
  ["a,,1|b,,2|Total,,3|Printed on Monday,,", /Row 4 looks like a total/],
  ["a,,1|b,,2|North Total,,3|c,,4|d,,5|South Total,,9|Grand Total,,12", /Row 4 looks like a total/],
  ["a,,1|Subtotal,,1|c,,4|d,,5|Subtotal,,9|e,,1", /Row 6 looks like a total/],
  ["a,,1|Subtotal,,1|c,,4|Subtotal,,4|Total,,5", /Row 3 looks like a total/],
  ["a,,1|b,,2|,,3", /Row 4 is the sum/],
  ["a,,1|b,,2|,,3|Printed on Monday,,", /Row 4 looks like a total/],
  ["a,,1|,,1|c,,4|d,,5|,,9|,,10", /Row 3 looks like a total/],
  ["a,,1|b,,2|,,3|c,,4|,,7|d,,1|,,5", 7],
  ["a,,1|b,,2|Total,,7|c,,4", 4],
  ["a,,1|Total Gas,,2|b,,4|Total,,7", 3],
])("no total is stored as a record: %s", async ([rows, expected]) => {
  const file = `Name,Notes,Price\n${rows.replaceAll("|", "\n")}`;
  const imported = importing(app.engine, "row", file, { dryRun: true });
  if (typeof expected === "number") return expect((await imported).created).toBe(expected);
  await expect(imported).rejects.toThrow(expected);
  await expect(specificationFor(fileOf(file), "Rows", {})).rejects.toThrow(expected);
});

test("init takes the currency of an accounting format's CSV", async () => {
  const file = 'Name,Amount\na," € -   "\nb," € (5.00)"\nc," €    7.00 "';
  expect((await specificationFor(fileOf(file), "Rows", {})).text).toMatch(/Currency: EUR.*Amount +\| money/s);
});

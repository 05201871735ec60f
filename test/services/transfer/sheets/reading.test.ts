import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { formatDate } from "../../../../src/common/values/format.ts";
import type { ImportRequest } from "../../../../src/services/transfer/import/api.ts";
import { open } from "../../../runtime/engine/support.ts";
import { importing, placesOf } from "../support.ts";

const entities = `### Sale
  Field | Type
  Name | text
  Amount | money
  Weight | decimal(3)
  Unit count | integer
  Day | date
  Seen | date-time
  Paid | boolean
  Kind | one of Travel, Café`;

const product = "- Currency: EUR\n- Time zone: Europe/Berlin";
const [plain, german] = await Promise.all([
  open({ entities, product }),
  open({ entities, product: `${product}\n- Locale: de-DE` }),
]);
afterAll(() => Promise.all([plain.app.close(), german.app.close()]));

function dryRun(content: string | Uint8Array, options: Partial<ImportRequest> = {}, { app } = plain) {
  return importing(app.engine, "sale", content, { dryRun: true, ...options });
}

async function column(header: string, cells: string[], options = {}, where = plain) {
  const report = await dryRun(
    [`Name;${header}`, ...cells.map((cell) => `n;${cell}`)].join("\n"),
    options,
    where,
  );
  const name = header.toLowerCase().replace(" ", "_");
  return report.failureCount > 0
    ? report.failures.map(({ detail }) => detail).join()
    : report.preview.map(({ record }) => record[name]);
}

const CLEAN =
  'Name,Amount,Unit count,Day,Paid,Kind\n"Müller, €5",1234.50,1200,2026-03-14,true,Travel\n"5"" nail\nbox",-8.25,3,2026-04-03,false,Café\n';
const MEANT = [
  { name: "Müller, €5", amount: "1234.50", unit_count: 1200, day: "2026-03-14", paid: true, kind: "Travel" },
  { name: '5" nail\nbox', amount: "-8.25", unit_count: 3, day: "2026-04-03", paid: false, kind: "Café" },
];
const tabs = CLEAN.replace(/,(?! )/g, "\t");
const workbook = (name: string) => readFileSync(new URL(`workbooks/${name}.xlsx`, import.meta.url));

test.for<[string, string | Uint8Array]>([
  ["clean", CLEAN],
  ["with a byte-order mark and Windows line ends", `\ufeff${CLEAN.replace(/\n(?!box)/g, "\r\n")}`],
  ["in UTF-16, with tabs", Buffer.from(`\ufeff${tabs}`, "utf16le")],
  ["in big-endian UTF-16", Buffer.from(`\ufeff${CLEAN}`, "utf16le").swap16()],
  ["with accents as macOS stores them", CLEAN.normalize("NFD")],
  [
    "with a title, empty rows and an empty column",
    `Sales, March\n\n${CLEAN.replace(/(Kind|Travel|Café)\n/g, "$1,\n,,,\n \n")}`,
  ],
  ["with a line that names the separator", `sep=|\n${CLEAN.replace(/,(?! )/g, "|")}`],
  ["with spaces after the separators", CLEAN.replace(/,(?! )/g, ", ")],
  [
    "with other spellings of its headers",
    CLEAN.replace(/^.*/, " NAME ,Amount (EUR),unitCount,day:,paid?,KIND"),
  ],
  ["with a row of totals", `${CLEAN}Total,1226.25,,,,\n`],
  [
    "as German Excel saves it",
    'Name;Amount;Unit count;Day;Paid;Kind\nMüller, €5;1.234,50 €;1.200;14.03.2026 00:00;ja;travel\n"5"" nail\nbox";-8,25 €;3;03.04.2026 00:00;nein;CAFÉ',
  ],
  [
    "as an accountant writes it",
    'Name,Amount,Unit count,Day,Paid,Kind\n"Müller, €5","€1,234.50","1,200",3/14/26,Y,Travel\n"5"" nail\nbox",(8.25),3.0,4/3/26,,Café',
  ],
  ["as JSON", JSON.stringify(MEANT, null, 2)],
  ["as a workbook with a title, a second sheet and a formula", workbook("sales")],
  ["as a workbook that counts days from 1904", workbook("sales-1904")],
])("a file %s gives the same records", async ([, content]) => {
  const report = await dryRun(content);
  expect(report.failures).toEqual([]);
  expect(report.preview.map(({ record }) => record)).toMatchObject(MEANT);
});

test.for([
  ["windows-1252", "80204d9f", "€ MŸ"],
  ["windows-1250", "a3f3649f", "Łódź"],
  ["cp1251", "cceef1eae2e0", "Москва"],
  ["shift_jis", "938c8b9e", "東京"],
  ["GBK", "b1b1bea9", "北京"],
] as const)(
  "a file in %s is refused until that is named, however late it shows",
  async ([encoding, hex, name]) => {
    const file = (rows: number) =>
      Buffer.concat([Buffer.from(`Name\n${`${"a".repeat(500)}\n`.repeat(rows)}`), Buffer.from(hex, "hex")]);
    await expect(dryRun(file(200))).rejects.toThrow(/line 202 .*--encoding/);
    expect((await dryRun(file(0), { encoding })).preview[0]?.record.name).toBe(name);
  },
);

test("a byte-order mark outweighs the named encoding, and without one UTF-16 must be named", async () => {
  expect((await dryRun("\ufeffName\nŁódź", { encoding: "latin2" })).preview[0]?.record.name).toBe("Łódź");
  const unmarked = Buffer.from("Name\nBath", "utf16le");
  await expect(dryRun(unmarked)).rejects.toThrow("--encoding");
  expect((await dryRun(unmarked, { encoding: "utf-16le" })).created).toBe(1);
  await expect(dryRun("Name\na", { encoding: "ansi" })).rejects.toThrow("no known encoding");
});

test.for([
  ["th-TH", "25/03/2569", "2026-03-25"],
  ["th-TH", "29/02/2567", "2024-02-29"],
  ["th-TH", "25/03/2026", "2026-03-25"],
  ["th-TH", formatDate("2026-03-25", { locale: "th-TH" }), "2026-03-25"],
  ["th-TH", formatDate("2026-01-25", { locale: "th-TH" }), "2026-01-25"],
  ["fa-IR", "1405/01/05", "2026-03-25"],
  ["ru-RU", formatDate("2026-03-25", { locale: "ru-RU" }), "2026-03-25"],
])("under %s, %s is the day %s", async ([locale, text, day]) => {
  expect(await column("Day", [text as string], { locale })).toEqual([day]);
});

test.for<[string, string[], unknown]>([
  ["Day", ["25/03/2569"], /Buddhist era/],
  ["Unit count", ["4.00638E+12"], /spreadsheet cut off/],
  ["Amount", ["8,25", "1.234"], ["8.25", "1234.00"]],
  ["Amount", ["1 234,5", "7,-", "5-", "−1,5E2"], ["1234.50", "7.00", "-5.00", "-150.00"]],
  ["Amount", ["1,234"], /could be 1234 or 1.234/],
  ["Amount", ["8,25", "8,5", "8.25"], /another way here/],
  ["Amount", ["$5", "5 kg", "n/a"], /(must be a number.*){3}/],
  ["Amount", ["0.125"], /at most 2 decimal places/],
  ["Weight", ["1.250"], /could be 1.25 or 1250/],
  ["Unit count", ["1,234"], [1234]],
  ["Unit count", ["8,25"], /whole number/],
  ["Day", ["03/04/2026", "13/04/2026"], ["2026-04-03", "2026-04-13"]],
  ["Day", ["03/04/2026", "4/13/2026"], ["2026-03-04", "2026-04-13"]],
  ["Day", ["03/04/2026", "05/05/2026"], /could be 2026-04-03 or 2026-03-04/],
  ["Day", ["13/04/2026", "04/13/2026"], /another way here/],
  [
    "Day",
    ["3-Apr-26", "Friday, April 3rd, 2026", "3. März 2026", "3 de abril de 2026", "20260403"],
    ["2026-04-03", "2026-04-03", "2026-03-03", "2026-04-03", "2026-04-03"],
  ],
  [
    "Day",
    ["1996-07-04 00:00:00.000", "2026-07-03T22:00:00Z", "4 Jul 2026 12:00 AM"],
    ["1996-07-04", "2026-07-04", "2026-07-04"],
  ],
  ["Day", ["2026-07-04 09:30"], /time of day would be lost/],
  ["Day", ["2026-02-30", "46095", "March 2026"], /(must be a real date.*){3}/],
  [
    "Seen",
    ["2026-07-04 9:30 pm", "2026-01-04", "2026-01-04T09:30:00+0530"],
    ["2026-07-04T19:30:00.000Z", "2026-01-03T23:00:00.000Z", "2026-01-04T04:00:00.000Z"],
  ],
  ["Paid", ["perhaps"], /yes or no/],
])("the column %s with %j", async ([header, cells, expected]) => {
  expect(await column(header, cells)).toEqual(
    expected instanceof RegExp ? expect.stringMatching(expected) : expected,
  );
});

test("what stays ambiguous is settled by another column or by the Locale, and the report says so", async () => {
  const file = "Day;Weight\n03/04/2026;1.250";
  const byLocale = await dryRun(file, {}, german);
  expect(byLocale.preview[0]?.record).toMatchObject({ day: "2026-04-03", weight: "1250.000" });
  expect(byLocale.notes).toEqual([
    expect.stringMatching(/de-DE.*2026-04-03/),
    expect.stringMatching(/de-DE.*1250/),
  ]);
  expect((await dryRun(file, { locale: "en-US" }, german)).preview[0]?.record).toMatchObject({
    day: "2026-03-04",
    weight: "1.250",
  });
  expect(placesOf(await dryRun(file))).toEqual(["2 Day INVALID", "2 Weight INVALID"]);
  const bySibling = await dryRun("Day,Seen\n03/04/2026,4/13/2026 9:00", {}, german);
  expect([bySibling.preview[0]?.record.day, bySibling.notes.length]).toEqual(["2026-03-04", 1]);
});

test("nothing is passed over in silence", async () => {
  expect((await dryRun("Name,Amuont,name\na,1,b")).failures).toMatchObject([
    { column: "Amuont", detail: expect.stringContaining('Did you mean "Amount"?') },
    { column: "name", detail: expect.stringContaining("already") },
  ]);
  expect(placesOf(await dryRun("Name,Amount\na,8,25\nb,8.25,"))).toEqual(["2 C INVALID"]);
  expect(placesOf(await dryRun("Name,,Amount\na,,1\nb,stray,2"))).toEqual(["3 B INVALID"]);
  const chosen = await dryRun("Who,Name,Notes\na,b,c", { columns: { who: "name", Name: null, Notes: null } });
  expect(chosen.preview[0]?.record.name).toBe("a");
  expect((await dryRun("Name,Amount\nTotal,5\nShell,7\nTotal,5")).created).toBe(3);
  expect((await dryRun("Name,Amount,Day\na,10,2026-01-01\nb,20,2026-01-02\nc,30,")).created).toBe(3);
  for (const header of ["Amount %", "Amount ($)"])
    expect((await dryRun(`Name,${header}\na,10`)).failures[0]?.detail).toContain("another unit");
  expect((await dryRun("Name,Amount\na")).notes).toEqual([expect.stringContaining("row 2")]);
});

test("a workbook's codes keep their zeros, and what it has lost is refused", async () => {
  const report = await dryRun(workbook("codes"));
  expect(report.preview.map(({ record }) => record.name)).toEqual([
    "00742",
    "=1+1",
    "2026-03-01",
    "rich text",
  ]);
  expect(report.failures).toMatchObject([
    { row: 6, detail: expect.stringContaining("15 digits") },
    { row: 7, detail: expect.stringContaining("#DIV/0!") },
  ]);
  await expect(dryRun(workbook("codes"), { sheet: "merged" })).rejects.toThrow("A2:A3 are merged");
  await expect(dryRun(workbook("codes"), { sheet: "other" })).rejects.toThrow(
    'no sheet "other", but "Codes"',
  );
});

test.for<[string | Uint8Array, string]>([
  ["", "empty"],
  ['Name,Amount\na,1\n"b,2\nc,3', "Row 3 has a quote"],
  [Buffer.concat([Buffer.from("Name\nMüller\n"), Buffer.from("Caf\xe9", "latin1")]), "line 3"],
  [Buffer.from([0xd0, 0xcf, 0x11, 0xe0, 1, 2]), "old Excel file"],
  ["<html><table>", "not a CSV"],
  ["Name,Amount\na,10.00\nb,20.00\n,30.00", "Row 4 is the sum"],
  ["Name,Amount\na,10.00\nb,20.00\nTotal for March,30.00", "Row 4 is the sum"],
  ["Acme,10\nBolt,20\nCork,30", "Row 1 looks like a record"],
  ["Name,Amount,\n,Net,Tax\na,10,2", "two rows, 1 and 2"],
  ["Name,Figures,,\n,Amount,Weight,Unit count\na,10,2,3", "two rows, 1 and 2"],
  ['[{"name": "a"}, {"name": ]', "record 2"],
  [workbook("sales").subarray(0, 3000), "damaged"],
])("a file that cannot be read says why (%#)", async ([content, reason]) => {
  await expect(dryRun(content)).rejects.toThrow(reason);
});

import { expect, test } from "vitest";
import { CLI, living } from "./support.ts";

const notes = (...rows: string[]) => ({
  entities: ["### Note", "Field | Type | Required | Default | Formula", "Name | text", ...rows].join("\n"),
});

test("additions keep the stored data, and can be written and searched", async () => {
  const app = await living(notes("Kind | one of Red, Blue"));
  const id = await app.add("note", { name: "kept", kind: "Blue" });
  const { changes } = await app.edit(
    notes(
      "Kind | one of Green, Red, Blue",
      "Story | long text",
      "Marks | any of A, B",
      "Parent | Note",
      "Others | many Note",
      "### Row\nField | Type\nNote | part of Note as rows",
    ),
  );
  expect(changes).toEqual(
    expect.arrayContaining([
      'Note: add "Green" to Kind (1 record).',
      "Note: add Story (1 record).",
      "Add Row.",
    ]),
  );
  expect(await app.list("note", { search: "kept" })).toMatchObject([
    { kind: "Blue", story: null, marks: [], others: [] },
  ]);
  await app.engine().update(CLI, "note", id, { story: "fresh", parent: id, others: [id], rows: [{}] });
  expect(await app.list("note", { search: "kept fresh" })).toMatchObject([{ version: 2, others: [{ id }] }]);
});

const WIDENINGS = [
  ["integer", 12, "decimal(3)", "12.000"],
  ["decimal(2)", "-1.50", "decimal(6)", "-1.500000"],
  ["decimal(4)", "2.5000", "money", "2.50"],
  ["money", "7.00", "integer", 7],
  ["money", "7.10", "text", "7.10"],
  ["text", "42", "integer", 42],
  ["text", "2026-03-01", "date", "2026-03-01"],
  ["text", "Red", "one of Red, Blue", "Red"],
  ["text", "yes", "boolean", true],
  ["email", "a@b.example", "long text", "a@b.example"],
  ["date", "2026-07-01", "date-time", "2026-06-30T22:00:00.000Z"],
  ["date-time", "2026-06-30T22:00:00.000Z", "date", "2026-07-01"],
  ["one of A, B", "B", "any of A, B", ["B"]],
  ["any of A, B", ["A"], "one of A, B", "A"],
  ["any of A, B", ["A", "B"], "any of B, A", ["B", "A"]],
  ["one of In review, Done", "In review", "one of In Review, Done", "In Review"],
] as const;

test("a type changes wherever every value fits, in history too", async () => {
  const product = "- Time zone: Europe/Berlin";
  const spec = (side: 0 | 2) => ({ product, ...notes(...WIDENINGS.map((row, n) => `F${n} | ${row[side]}`)) });
  const values = (side: 1 | 3) => Object.fromEntries(WIDENINGS.map((row, n) => [`f${n}`, row[side]]));
  const app = await living(spec(0));
  const [full, empty] = [await app.add("note", values(1)), await app.add("note")];
  await app.edit(spec(2));
  expect(await app.read("note", full)).toMatchObject({ ...values(3), version: 1 });
  expect(await app.read("note", empty)).toMatchObject({ f0: null, f8: false, f12: [], f13: null });
  const [created = {}] = await app.history("note", full);
  expect(Object.fromEntries(Object.entries(created).map(([name, { to }]) => [name, to]))).toEqual(values(3));
  expect(await app.list("note", { where: "f1 < -1.4 and f0 = 12" })).toHaveLength(1);
});

test("a type that does not fit every value is refused with the count, samples and the way out", async () => {
  const misfits = [
    ["decimal(2)", "1.25", "decimal(1)"],
    ["decimal(2)", "9999999999999999.00", "decimal(6)"],
    ["text", "007", "integer"],
    ["text", "soon", "date"],
    ["text", "not an address", "email"],
    ["date-time", "2026-03-01T09:30:00Z", "date"],
    ["any of A, B", ["A", "B"], "one of A, B"],
    ["one of A+, B", "A+", "one of A-, B"],
  ] as const;
  const app = await living(notes(...misfits.map(([type], n) => `F${n} | ${type}`)));
  const id = await app.add("note", {
    name: "Odd one",
    ...Object.fromEntries(misfits.map(([, value], n) => [`f${n}`, value])),
  });
  const told = await app.refused(notes(...misfits.map(([, , type], n) => `F${n} | ${type}`)));
  expect(told.match(/which does not fit 1 record:/g)).toHaveLength(misfits.length);
  expect(told).toContain(`${id}  "Odd one"  "007"`);
  expect(told).toContain("--drop note.f2");
});

test("--drop lets go of what does not fit, and of nothing else", async () => {
  const app = await living(notes("Size | text", "Marks | any of A, B"));
  await app.add("note", { size: "12", marks: ["A", "B"] });
  await app.add("note", { size: "large", marks: ["B"] });
  const edited = notes("Size | integer", "Marks | any of A, C");
  expect(await app.refused(edited, ["note.size"])).toContain('write "C (was B)"');
  expect(await app.refused(edited, ["note.size", "note.marks", "note.name"])).toContain(
    "--drop note.name names",
  );
  await app.edit(edited, ["Note.Size", "note.marks"]);
  expect(await app.list("note")).toMatchObject([
    { size: 12, marks: ["A"] },
    { size: null, marks: [] },
  ]);
});

test("a removed field goes by itself only if it is empty, and its history never shows under a namesake", async () => {
  const app = await living(notes("Secret | text", "Pay | money"));
  const id = await app.add("note", { name: "n", secret: "marker one", pay: "987654.00" });
  await app.engine().update(CLI, "note", id, { secret: null });
  expect(await app.refused(notes())).toMatch(/Pay is gone .* 1 record:[\s\S]*--drop note.pay/);
  await app.edit(notes(), ["note.pay"]);
  await app.edit(notes("Secret | text", "Pay | money"));
  expect(await app.history("note", id)).toEqual([{ name: { from: null, to: "n" } }]);
  const stored = JSON.stringify(await app.stored());
  expect([stored.includes("marker one"), stored.includes("987654")]).toEqual([true, false]);
});

test("a field with values does not become a formula or a reference unasked", async () => {
  const app = await living(notes("Size | text"));
  await app.add("note", { name: "n", size: "big" });
  expect(await app.refused(notes("Size | text | | | name"))).toContain("from text to a formula");
  expect(await app.refused(notes("Size | Note"))).toContain("from text to note");
  await app.edit(notes("Size | text | | | name"), ["note.size"]);
  await app.edit(notes("Size | text"));
  expect(await app.list("note")).toMatchObject([{ size: "n" }]);
});

test("changed formulas and constants are worked out again, parts before their holder", async () => {
  const spec = (rate: string, price = "money") => ({
    entities: `### Order
      Field | Type | Formula
      Gross | money | total * (1 + RATE)
      Total | money | sum(lines.net)
      ### Line
      Field | Type | Formula
      Order | part of Order as lines
      Price | ${price}
      Net | money | price * (1 - RATE)`,
    constants: `Name | Value | Meaning\nRATE | ${rate} | A rate`,
  });
  const app = await living(spec("0.1"));
  const id = await app.add("order", { lines: [{ price: "10" }, { price: "30" }] });
  const { changes } = await app.edit(spec("0.5", "decimal(4)"));
  expect(changes).toContain("Line: Net is worked out in 2 records.");
  expect(await app.read("order", id)).toMatchObject({ total: "20.00", gross: "30.00", version: 1 });
  expect(await app.refused(spec("100000000", "decimal(4)"))).toMatch(/Gross .*18 digits/);
});

test("a new Required needs a Default, which may pick a new starting row", async () => {
  const app = await living(notes("Size | integer"));
  await app.add("note", { name: "a", size: 3 });
  await app.add("note", { name: "b" });
  const told = await app.refused(notes("Size | integer | yes", "Code | text | yes"));
  expect(told).toMatch(/Size is required, but is empty in 1 record:\n.*"b"/);
  expect(told).toMatch(/Code is required, but is empty in 2 records[\s\S]*Give it a Default/);
  await app.edit(
    notes(
      "Size | integer | yes | 7",
      "Code | text | yes | name + string(size)",
      "Open | boolean | | true",
      'Hint | text | | "later"',
      "Shelf | Shelf | yes | Shelf[1]",
      "### Shelf\nField | Type\nName | text\nRoom | text\n#### Starts with\nName | Room\nTop | Hall",
    ),
  );
  expect(await app.list("note")).toMatchObject([
    { size: 3, code: "a3", open: true, hint: null, shelf: { title: "Top" } },
    { size: 7, code: "b7", open: true, hint: null, shelf: { title: "Top" } },
  ]);
});

test("a new Unique is refused if records break it, also where a conversion makes them", async () => {
  const unique = (type: string) => ({
    entities: notes(`Mail | ${type}`).entities.replace("### Note", "### Note\n- Unique: exactly Mail"),
  });
  const app = await living(notes("Mail | text"));
  for (const mail of ["a@b.example", "A@b.example", null, null]) await app.add("note", { mail });
  await app.edit(unique("text"));
  expect(await app.refused(unique("email"))).toContain("Mail must be unique, but 2 records share");
});

test("a new sequence numbers stored records by their year, and a text that becomes one moves its counter", async () => {
  let now = Date.parse("2025-12-31T12:00:00Z");
  const app = await living(notes("Code | text"), () => now);
  await app.add("note", { code: "C-040" });
  now = Date.parse("2026-01-02T12:00:00Z");
  await app.add("note");
  const twin = await app.add("note", { code: "C-040" });
  const numbered = notes("Code | sequence C-{000}", "Number | sequence {YYYY}/{0}");
  expect(await app.refused(numbered)).toContain("Code must be unique");
  await app.engine().update(CLI, "note", twin, { code: "odd" });
  await app.edit(numbered);
  now += 1000;
  await app.add("note");
  expect((await app.list("note")).map(({ code, number }) => `${code} ${number}`)).toEqual([
    "C-040 2025/1",
    "C-041 2026/1",
    "odd 2026/2",
    "C-042 2026/3",
  ]);
});

test("records that break a new validation or promise are listed once, and kept", async () => {
  const plain = notes("Size | integer");
  const app = await living(plain);
  for (const size of [1, 20, 30, 40, 50]) await app.add("note", { name: `Size ${size}`, size });
  const strict = {
    ...plain,
    validations: 'Entity | Rule | Error\nNote | size < 10 | "Too big."',
    grants:
      "Role | Who\nClerk | Anybody\n\nPromise | Entity | Never | When\nNo giants | Note | exist | size > 45",
  };
  const before = await app.stored();
  const rehearsed = await app.dryRun(strict);
  expect(await app.stored()).toEqual(before);
  const { breaches } = await app.edit(strict);
  expect(breaches).toEqual(rehearsed.breaches);
  expect(breaches).toEqual([
    expect.stringMatching(/validation on line \d+ is broken by 4 records:\n.*"Size 20"[\s\S]*and 1 more/),
    expect.stringMatching(/"No giants" is broken by 1 record:\n.*"Size 50"$/),
  ]);
  expect((await app.edit({ ...strict, product: "Edited." })).breaches).toEqual([]);
  expect(await app.list("note")).toHaveLength(5);
});

import { describe, expect, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { execute } from "../../../src/runtime/storage/database.ts";
import { specOf } from "../engine/support.ts";
import { CLI, living } from "./support.ts";

const FIRST = {
  product: "- Currency: GBP",
  entities: `### Product
    Field | Type
    Price | money
    ### Invoice
    Field | Type | Formula | Frozen when
    Name | text
    Product | Product
    Net | money
    At | date-time
    Gross | money | net * (1 + VAT)
    List price | money | product.price
    Day | date | date(at)
    Age | integer | (today() - day).days
    ### Line
    Field | Type | Formula
    Invoice | part of Invoice as lines
    Hours | integer
    Amount | integer | hours * RATE`,
  states: `### Invoice
    - Starts: Draft
    Action | From | To | By | When | After | Does
    Issue | Draft | Issued | Member | | | call tell
    Chase | Issued | | timer | | duration("P7D")`,
  grants: `Role | Can | Entity | Where
    Member | read, create | Invoice, Product`,
  calls: "### Tell\n- For: Invoice\n- Run: tell",
  screens: 'Screen | Of | Where\nDrafts | Invoice | state = "Draft"',
  constants: "Name | Value\nVAT | 0.2\nRATE | 10",
};

/** Each pair is a text of the first specification, and what replaces it. */
function edited(...pairs: string[]) {
  let text = JSON.stringify(FIRST);
  for (let index = 0; index < pairs.length; index += 2) {
    const [from, to] = [pairs[index], pairs[index + 1]].map((each) => JSON.stringify(each).slice(1, -1));
    expect(text).toContain(from);
    text = text.replace(from, to);
  }
  return JSON.parse(text);
}

async function invoices({ issue = true } = {}) {
  const app = await living(FIRST);
  const product = await app.add("product", { price: 7 });
  const input = { product, net: 100, at: "2026-03-01T23:00:00Z", lines: [{ hours: 2 }] };
  const [first] = [await app.add("invoice", { ...input, name: "Sent" }), await app.add("invoice", input)];
  if (issue) await app.engine().act(CLI, "invoice", first, "issue", {});
  const column = async (name) => (await app.list("invoice", { sort: "id" })).map((each) => each[name]);
  return { app, first, column };
}

describe("a record past its starting state", () => {
  test.each([
    ["a constant", ["VAT | 0.2", "VAT | 0.25"], "Invoice: Gross", "120.00 → 125.00"],
    [
      "a formula that reads another record",
      ["product.price", "product.price + 1"],
      "List price",
      "7.00 → 8.00",
    ],
    ["a part's formula", ["RATE | 10", "RATE | 11"], "Line: Amount", "20 → 22"],
    [
      "a renamed formula",
      ["Gross | money | net *", "Total (was Gross) | money | 2 * net *"],
      "Total",
      "240.00",
    ],
    ["a time zone", ["GBP", "GBP\n- Time zone: Asia/Tokyo"], "Invoice: Day", "2026-03-01 → 2026-03-02"],
  ])("is not altered by %s until --recompute", async (_, pair, subject, sample) => {
    const { app } = await invoices();
    const refusal = await app.refused(edited(...pair));
    expect(refusal).toContain(`${subject} would change in 1 record past the starting state`);
    expect(refusal).toContain(sample);
    expect(refusal).not.toContain("Age");
    const { changes } = await app.edit(edited(...pair), [], { recompute: true });
    expect(changes.join()).toContain(`${subject} changes in 1 record past the starting state.`);
  });

  test("keeps its value by a Frozen when in the same edit, while a draft follows", async () => {
    const { app, column } = await invoices();
    await app.edit(edited("VAT | 0.2", "VAT | 0.25", "(1 + VAT)", '(1 + VAT) | state = "Issued"'));
    expect(await column("gross")).toEqual(["120.00", "125.00"]);
  });

  test("does not stop an edit that gives it the same values, and drafts stop none", async () => {
    const { app } = await invoices();
    await app.edit(
      edited(
        "net * (1 + VAT)",
        "net + net * VAT",
        "List price | money",
        "Cost (was List price) | decimal(3)",
      ),
    );
    const drafts = await invoices({ issue: false });
    await drafts.app.edit(edited("VAT | 0.2", "VAT | 0.25"));
    expect(await drafts.column("gross")).toEqual(["125.00", "125.00"]);
  });
});

test("a formula that becomes a field keeps its values", async () => {
  const { app, column } = await invoices();
  await app.edit(edited(" | product.price", "", " | net * (1 + VAT)", "", "VAT | 0.2", "VAT | 0.5"));
  expect(await column("list_price")).toEqual(["7.00", "7.00"]);
  expect(await column("gross")).toEqual(["120.00", "120.00"]);
});

test("another Currency is refused while amounts are stored, and --recompute is no consent to it", async () => {
  const empty = await living(FIRST);
  await empty.add("product");
  await empty.edit(edited("GBP", "USD"));
  const { app, column } = await invoices();
  const dollars = edited("- Currency: GBP", "Nothing is said.");
  expect(await app.refused(dollars)).toMatch(
    /from GBP to USD.*in 1 record.*in 2 records.*--relabel-currency/s,
  );
  await expect(app.edit(dollars, [], { recompute: true })).rejects.toThrow("Currency");
  await app.edit(dollars, [], { relabelCurrency: true });
  expect(await column("net")).toEqual(["100.00", "100.00"]);
});

describe("with a stored specification that this release cannot compile", () => {
  async function unreadable(from = "read, create", to = "read, conjure") {
    const { app } = await invoices();
    const text = specOf(FIRST).replace(from, to);
    expect(compileSpec(text).model).toBeNull();
    await app
      .engine()
      .database.write(() => execute("UPDATE _ninefold SET value = ? WHERE key = 'specification'", [text]));
    return app;
  }

  test("an edit is refused unless it leaves values as they are, as the one that mends it does", async () => {
    const app = await unreadable();
    expect(await app.refused(edited("VAT | 0.2", "VAT | 0.25"))).toContain("Gross may change in 1 record");
    expect(await app.refused(edited("| product.price", "| product.price * 2"))).toContain("List price may");
    expect(await app.refused(edited("| product.price", ""))).toContain("List price would lose");
    expect(await app.refused(edited("GBP", "USD"))).toContain("from GBP to USD");
    expect(await app.refused(edited("GBP", "GBP\n- Time zone: Asia/Tokyo"))).toContain("Day may change");
    await app.edit(edited("Name | text", "Name | text\nMemo | text\nTwice | money | product.price * 2"));
  });

  test("a formula that is itself the error needs --recompute", async () => {
    const app = await unreadable("product.price", "product.cost");
    expect(await app.refused(FIRST)).toContain("List price may change");
    await app.edit(FIRST, [], { recompute: true });
  });
});

test("a dry run names each edit to what the app does, and no rewording", async () => {
  const { app } = await invoices();
  const cases = [
    [
      ["Invoice, Product", "Invoice, Product | created_by = me"],
      "Change the grant to Member to read Invoice.",
    ],
    [["read, create", "read"], "Remove the grant to Member to create Product."],
    [["P7D", "P8D"], "Change the timer Chase of Invoice."],
    [["Issued | Member", "Issued | Admin"], "Change the action Issue of Invoice."],
    [["Run: tell", "Run: other"], "Change the call Tell."],
    [['state = "Draft"', "net > 0"], "Change the screen Drafts."],
    [["RATE | 10", "RATE | 10\nMAX_PARTS | 5"], "Add the constant MAX_PARTS."],
    [["GBP", "GBP\n- Sign-up: open as Member"], "Add open sign-up."],
    [["- Starts: Draft", "- Starts: Draft\n- On update: call tell"], "Add the On update of Invoice."],
    [["call tell", "call tell\nShut | Issued | Closed | auto | net > 5"], "Shut holds already in 1 record"],
  ];
  for (const [pair, line] of cases)
    expect((await app.dryRun(edited(...pair))).behaviour.join("\n")).toContain(line);
  const reworded = edited(
    ...["- Currency", "More words.\n- Currency", "Chase |", "Nudge (was Chase) |", "call tell", "call say"],
    ...["### Tell", "### Say (was Tell)", "Hours |", "Time (was Hours) |", "hours *", "time *"],
  );
  expect((await app.dryRun(reworded)).behaviour).toEqual([]);
});

test("a (was …) hides no edit to a field of that name in another entity", async () => {
  const owned = (label, where) => ({
    entities: `### Task\nField | Type\n${label} | User\n### Note\nField | Type\nOwner | User\nHolder | User`,
    grants: `Role | Can | Entity | Where\nMember | read | Note | ${where} = me`,
  });
  const app = await living(owned("Holder", "holder"));
  const change = ["Change the grant to Member to read Note."];
  expect((await app.edit(owned("Owner (was Holder)", "owner"))).behaviour).toEqual(change);
  expect((await app.edit(owned("Owner (was Holder)", "holder"))).behaviour).toEqual(change);
});

test("a timer row with no wait moves the records that already meet a new auto action", async () => {
  const { app, column } = await invoices();
  const rows =
    'Shut | Issued | Closed | auto | net > 5\nShut | Issued | Closed | timer | net > 5 | duration("PT0S")';
  await app.edit(edited("call tell", `call tell\n${rows}`));
  await app.runDue();
  expect(await column("state")).toEqual(["Closed", "Draft"]);
});

test("saved views follow a screen's (was …)", async () => {
  const { app } = await invoices();
  const user = await app.add("user", { name: "Ann", email: "ann@example.com" });
  const view = {
    name: "Mine",
    entity: "invoice",
    screen: "drafts",
    where: "",
    sort: "",
    search: "",
    columns: [],
  };
  await app
    .engine()
    .database.write(() =>
      execute("INSERT INTO _saved_view (id, user_id, settings) VALUES ('v', ?, ?)", [
        user,
        JSON.stringify(view),
      ]),
    );
  await app.edit(edited("Drafts |", "Unsent (was Drafts) |"));
  expect((await app.stored())._saved_view[0]).toContain('"screen":"unsent"');
});

test.each([
  ["an action that is still there", ["Chase |", "Chase (was Issue) |"], "duplicate"],
  ["an operation", ["Chase |", "Chase (was Update) |"], "reserved-name"],
  ["two labels", ["Chase |", "Chase (was A) | Draft | | Member\nChase (was B) |"], "duplicate"],
  ["a call that is still there", ["### Tell", "### Other (was Tell)\n- Run: other\n### Tell"], "duplicate"],
])("(was …) cannot name %s", (_, pair, code) => {
  expect(compileSpec(specOf(edited(...pair))).diagnostics).toContainEqual(expect.objectContaining({ code }));
});

import { expect, test } from "vitest";
import { DAY, testClock } from "../../support/clock.ts";
import { ok, outcome, start } from "./support.ts";

// test/runtime/migration/frozen-walks.test.ts holds values, lists and totals to a naive model.

const ISSUED = 'state = "Issued"';

function shop(invoiceRows = "", more = {}) {
  return {
    entities: `### Product
      Field | Type
      Name | text
      Price | money
      ### Invoice
      ${invoiceRows.includes("Code") ? "- Unique: Code" : ""}
      Field | Type | Formula | Frozen when | Required
      Name | text
      Product | Product
      Price | money | product.price | ${ISSUED}
      Total | money | sum(lines.amount)${invoiceRows && `\n${invoiceRows}`}
      ### Line
      Field | Type | Formula | Frozen when
      Invoice | part of Invoice as lines
      Product | Product
      Amount | money | product.price | invoice.${ISSUED}
      ### Note
      Field | Type | Formula | Frozen when
      Line | part of Line as notes
      Product name | text | line.product.name | line.invoice.${ISSUED}`,
    states: `### Invoice
      - Starts: Draft
      Action | From | To | By
      Issue | Draft | Issued | Member
      Reopen | Issued | Draft | Member`,
    ...more,
  };
}

test("parts at any depth freeze and thaw with their parent, and that is no edit of them", async () => {
  const { of } = await start(shop());
  const product = await of("product").add({ name: "Nail", price: 5 });
  const id = await of("invoice").add({ lines: [{ product, notes: [{}] }] });
  await ok(of("invoice").act(id, "issue"));
  await ok(of("product").update(product, { name: "Screw", price: 7 }));
  expect(await of("invoice").read(id)).toMatchObject({
    version: 2,
    total: "5.00",
    lines: [{ version: 1, amount: "5.00", notes: [{ version: 1, product_name: "Nail" }] }],
  });
  expect(await of("invoice").column("id", { search: "nail" })).toEqual([id]);
  expect(await ok(of("invoice").act(id, "reopen"))).toMatchObject({
    total: "7.00",
    lines: [{ version: 1, notes: [{ product_name: "Screw" }] }],
  });
  expect(await of("invoice").column("id", { search: "nail" })).toEqual([]);
});

test("history has each value that is frozen, and what a thaw makes of it", async () => {
  const { of } = await start(shop());
  const product = await of("product").add({ price: 5 });
  const id = await of("invoice").add({ product, lines: [{ product }] });
  await ok(of("invoice").act(id, "issue"));
  await ok(of("product").update(product, { price: 7 }));
  await ok(of("invoice").update(id, { name: "Late" }));
  await ok(of("invoice").act(id, "reopen"));
  const [reopened, named, issued, created] = (await ok(of("invoice").history(id))).items.map(
    ({ changes }) => changes,
  );
  expect(created).not.toHaveProperty("price");
  expect(created.lines.to[0]).not.toHaveProperty("amount");
  expect(issued).toMatchObject({ price: { from: null, to: "5.00" }, lines: { to: [{ amount: "5.00" }] } });
  expect(named).toEqual({ name: { from: null, to: "Late" } });
  expect(reopened).toMatchObject({
    price: { from: "5.00", to: "7.00" },
    lines: { from: [{ amount: "5.00" }], to: [{ amount: "7.00" }] },
  });
});

test("a validation is not asked again for a change that a frozen value does not follow", async () => {
  const clock = testClock("2026-03-01T12:00:00Z");
  const validations = `Entity | Rule
    Invoice | price < 10
    Invoice | price = null or today() < date("2026-03-02")`;
  const { of } = await start(shop("", { validations }), { clock: clock.now });
  const product = await of("product").add({ price: 5 });
  const id = await of("invoice").add({ product });
  expect(await outcome(of("product").update(product, { price: 20 }))).toBe("422 INVALID");
  await ok(of("invoice").act(id, "issue"));
  await ok(of("product").update(product, { price: 20 }));
  expect(await outcome(of("invoice").act(id, "reopen"))).toBe("422 INVALID");
  clock.advance(DAY);
  await ok(of("product").update(product, { price: 6 }));
});

test("the clock and the record's own stamps are frozen as the write leaves them", async () => {
  const clock = testClock("2026-03-01T12:00:00Z");
  const rows = `Day | date | today() | ${ISSUED}\nEdition | integer | version | ${ISSUED}`;
  const { of } = await start(shop(rows), { clock: clock.now });
  const id = await of("invoice").add();
  await ok(of("invoice").act(id, "issue"));
  clock.advance(DAY);
  expect(await ok(of("invoice").update(id, { name: "x" }))).toMatchObject({
    day: "2026-03-01",
    edition: 2,
    version: 3,
  });
});

test("Unique and Required judge the frozen value", async () => {
  const { of } = await start(shop(`Code | text | upper case(name) | ${ISSUED} | yes`));
  const first = await of("invoice").add({ name: "a" });
  await ok(of("invoice").act(first, "issue"));
  expect(await ok(of("invoice").update(first, { name: null }))).toMatchObject({ code: "A" });
  expect(await outcome(of("invoice").act(first, "reopen"))).toBe("422 REQUIRED@code");
  await ok(of("invoice").update(first, { name: "b" }));
  expect(await outcome(of("invoice").create({ name: "a" }))).toBe("409 DUPLICATE@code");
  await of("invoice").add({ name: "b" });
  expect(await outcome(of("invoice").act(first, "reopen"))).toBe("409 DUPLICATE@code");
});

test("a frozen reference keeps its record from being deleted, until it thaws", async () => {
  const { of } = await start(shop(`Newest | Product | Product[-1] | ${ISSUED}`));
  const product = await of("product").add();
  const id = await of("invoice").add();
  await ok(of("invoice").act(id, "issue"));
  expect(await outcome(of("product").delete(product))).toBe("409 IN_USE");
  await ok(of("invoice").act(id, "reopen"));
  expect(await outcome(of("product").delete(product))).toBe("204");
});

test("a value that no column can hold refuses the write that would freeze it", async () => {
  const { of, refused } = await start(shop(`Square | money | price * price | ${ISSUED}`));
  const id = await of("invoice").add({ product: await of("product").add({ price: "1000000000000" }) });
  expect(await refused(() => of("invoice").act(id, "issue"))).toBe("422 INVALID@square");
});

test("no caller can write a frozen value, or name its flag", async () => {
  const { of } = await start(shop());
  const id = await of("invoice").add();
  expect(await outcome(of("invoice").update(id, { price: 1 }))).toBe("403 FORBIDDEN@price");
  expect(await outcome(of("invoice").update(id, { _frozen__price: true }))).toBe(
    "422 INVALID@_frozen__price",
  );
  for (const query of [{ where: "_frozen__price" }, { sort: "_frozen__price" }])
    expect((await of("invoice").list(query)).status).toBe(400);
  expect((await of("invoice").totals({ by: "_frozen__price" })).status).toBe(400);
  expect((await of("invoice").get(id)).text).not.toContain("_frozen");
});

test.each([
  ["is no longer unique", 2, "409 DUPLICATE@lines.0.code"],
  ["is too large", 999_999_999_999_999, "422 INVALID@lines.0.code"],
])("a part's value cannot be thawed by its parent if it then %s", async (_, size, refusal) => {
  const { of, refused } = await start({
    entities: `### Order
      Field | Type
      Locked | boolean
      ### Line
      - Unique: Code
      Field | Type | Formula | Frozen when
      Order | part of Order as lines
      Size | integer
      Code | integer | size * 10 | order.locked`,
  });
  const { id, lines } = await ok(of("order").create({ locked: true, lines: [{ size: 1 }, { size: 2 }] }));
  await ok(of("order").update(id, { lines: [{ id: lines[0].id, size }, { id: lines[1].id }] }));
  expect(await refused(() => of("order").update(id, { locked: false }))).toBe(refusal);
});

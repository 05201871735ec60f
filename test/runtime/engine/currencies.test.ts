import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { operator } from "../../../src/runtime/engine/api.ts";
import { underContract } from "../../server/api-schema/contract.ts";
import { importing } from "../../services/transfer/support.ts";
import { startApp, type TestApp, type TestUser } from "../../support/app.ts";
import { living } from "../migration/support.ts";
import { ok, queryOf, specOf, start } from "./support.ts";

const SPECIFICATION = specOf({
  product: "- Currency: EUR",
  screens: "Screen | Of | Shows\nBills | Invoice | Amount, Order.Total",
  entities: `### Order
    Field | Type | Default | Formula
    Name | text
    Currency | currency | "USD"
    Deposit | money in currency
    Total | money in currency | | sum(lines.price)
    Tax | money in currency | | total * 0.175
    ### Line
    Field | Type
    Order | part of Order as lines
    Price | money in order.currency
    ### Invoice
    Field | Type | Formula
    Order | Order as invoices
    Amount | money in order.currency
    Days | integer
    Late | integer | (today() + duration("P1D") * days - today()).days`,
  states: `### Order
    - Starts: Open
    Action | From | To | By | Does | Asks
    Bill | Open | | Buyer | create Invoice { order: this, amount: total / 3 }; deposit := total / 7; call tell
    Advance | Open | | Buyer | | Deposit`,
  validations: `Entity | Rule | Error
    Invoice | amount <= order.total | "{amount} is over {order.total}."`,
  grants: `Role | Who
    Buyer | Buys
    Guest | Looks

    Role | Can | Entity | Fields
    Buyer | read, create, update, delete | Order | all, Deposit
    Buyer | read, create, update | Invoice | all, Amount, Order
    Guest | read, create | Invoice | all, Amount, Order
    Guest | read | Order | Name, Deposit`,
  calls: "### Tell\n- For: Order\n- Run: tell\n- Body: { total: total, each: lines.price, order: this }",
});

let app: TestApp;
let buyer: Awaited<ReturnType<typeof underContract>>;
let plainBuyer: TestUser;
let guest: TestUser;
const told: unknown[] = [];

beforeAll(async () => {
  app = await startApp(SPECIFICATION, { functions: { tell: (input) => void told.push(input) } });
  plainBuyer = await app.user("bo", ["Buyer"]);
  buyer = await underContract(plainBuyer);
  guest = await app.user("gus", ["Guest"]);
});
afterAll(() => app.close());

const order = (currency: string | null, ...prices: string[]) =>
  ok(buyer.post("/api/records/order", { currency, lines: prices.map((price) => ({ price })) }));
const invoice = ({ id }, amount: string | null, days?: number) =>
  ok(buyer.post("/api/records/invoice", { order: id, amount, days }));
const patch = (entity: string, { id }, input) => buyer.patch(`/api/records/${entity}/${id}`, input);

test.each([
  ["JPY", ["1000", "1"], ["1001", "175", "143", "334"], "0.5"],
  ["GBP", ["10", "0.01"], ["10.01", "1.75", "1.43", "3.34"], "0.005"],
  ["KWD", ["10", "0.001"], ["10.001", "1.750", "1.429", "3.334"], "0.0005"],
  [null, ["10", "0.01"], ["10.01", "1.75", "1.43", "3.34"], "0.005"],
])(
  "amounts in %s have its places, and what rules give is rounded to them",
  async (currency, prices, expected, tooFine) => {
    const { id } = await order(currency, ...prices);
    const billed = await ok(buyer.post(`/api/records/order/${id}/actions/bill`, {}));
    const query = queryOf({ where: `order = "${id}"`, screen: "bills" });
    const [bill] = (await ok(buyer.get(`/api/records/invoice?${query}`))).items;
    expect([billed.total, billed.tax, billed.deposit, bill.amount]).toEqual(expected);
    expect(billed.lines[0]._currencies).toEqual({ price: currency });
    expect(bill).toMatchObject({
      "order.total": billed.total,
      _currencies: { amount: currency, "order.total": currency },
    });
    expect((await patch("invoice", bill, { amount: tooFine })).body.errors).toMatchObject([
      { code: "INVALID", field: "amount" },
    ]);
    await app.jobs.runDue();
    expect(told.at(-1)).toMatchObject({
      total: billed.total,
      each: billed.lines.map(({ price }) => price),
      order: { tax: billed.tax, _currencies: { tax: currency } },
    });
  },
);

test("an amount keeps its number when its own record's currency changes, or the write is refused", async () => {
  const made = await order("EUR", "12.50");
  expect((await patch("order", made, { currency: "JPY" })).body.errors).toContainEqual(
    expect.objectContaining({ code: "INVALID", field: "lines.0.price" }),
  );
  expect(await ok(patch("order", made, { currency: "KWD" }))).toMatchObject({
    total: "12.500",
    tax: "2.188",
  });
  await ok(patch("order", made, { currency: "JPY", lines: [{ id: made.lines[0].id, price: 2000 }] }));

  const { items } = await ok(buyer.get(`/api/records/order/${made.id}/history`));
  expect(items[0].changes).toMatchObject({
    total: { from: "12.500", to: "2000", currencies: { from: "KWD", to: "JPY" } },
    lines: { from: [{ price: "12.500", _currencies: { price: "KWD" } }], to: [{ price: "2000" }] },
  });
  expect(items[2].changes.total).toEqual({ from: null, to: "12.50", currencies: { from: null, to: "EUR" } });
  await ok(buyer.delete(`/api/records/order/${made.id}`));
  expect((await ok(buyer.get("/api/deleted"))).items[0].record).toMatchObject({ lines: [{ price: "2000" }] });
});

test("a currency cannot change while another record holds an amount in it", async () => {
  const [made, other] = [await order("EUR", "20"), await order("GBP", "20")];
  const bill = await invoice(made, "12.50");
  for (const currency of ["USD", "JPY", null]) {
    const { status, body } = await patch("order", made, { currency });
    expect([status, body.errors.map(({ code }) => code)]).toEqual([409, ["IN_USE"]]);
  }
  expect(await ok(patch("invoice", bill, { order: other.id }))).toMatchObject({
    _currencies: { amount: "GBP" },
  });
  const [emptied, gone] = [await invoice(made, "3"), await invoice(made, "4")];
  await ok(patch("invoice", emptied, { amount: null }));
  await app.engine.delete(operator("cli"), "invoice", gone.id);
  await ok(patch("order", made, { currency: "USD" }));

  // What they held was in euros.
  for (const { id } of [bill, emptied]) {
    const { items } = await ok(buyer.get(`/api/records/invoice/${id}/history`));
    expect(items.at(-1).changes.amount.currencies.to).toBe("EUR");
  }
  const admin = await app.user("ad", ["Admin", "Buyer"]);
  expect((await ok(admin.get("/api/deleted"))).items[0].record._currencies).toEqual({ amount: "EUR" });
});

test("history gives the currency that a part of another record had at the time", async () => {
  const { of } = await start({
    entities: `### Trip
      Field | Type
      Name | text
      ### Leg
      Field | Type
      Trip | part of Trip as legs
      Currency | currency
      ### Fare
      Field | Type
      Leg | Leg
      Amount | money in leg.currency`,
  });
  const { id: trip, legs } = await ok(
    of("trip").create({ legs: [{ currency: "EUR" }, { currency: "GBP" }] }),
  );
  const change = (...currencies: string[]) =>
    ok(of("trip").update(trip, { legs: currencies.map((currency, at) => ({ id: legs[at].id, currency })) }));
  const fare = await of("fare").add({ leg: legs[0].id, amount: "5" });
  await ok(of("fare").update(fare, { amount: null }));
  await change("EUR", "KWD");
  await change("JPY", "KWD");
  await ok(of("fare").update(fare, { amount: "7" }));
  const { items } = await ok(of("fare").history(fare));
  expect(items.map(({ changes }) => changes.amount)).toEqual([
    { from: null, to: "7", currencies: { from: null, to: "JPY" } },
    { from: "5.00", to: null, currencies: { from: "EUR", to: null } },
    { from: null, to: "5.00", currencies: { from: null, to: "EUR" } },
  ]);
});

test("a message shows each amount's sign, and nothing tells of a currency that the reader may not see", async () => {
  const made = await order("JPY", "1000");
  const bill = await invoice(made, "500");
  const tooMuch = { order: made.id, amount: "1500" };
  expect((await buyer.post("/api/records/invoice", tooMuch)).body.detail).toBe("¥1,500 is over ¥1,000.");
  const seen = [
    (await guest.post("/api/records/invoice", tooMuch)).text,
    (await guest.post("/api/records/invoice/preview", tooMuch)).text,
    (await guest.get(`/api/records/invoice/${bill.id}`)).text,
    (await guest.get(`/api/records/invoice/${bill.id}/history`)).text,
    (await guest.get(`/api/totals/invoice?${queryOf({ measure: "sum:amount", where: `id = "${bill.id}"` })}`))
      .text,
    (await guest.get(`/api/export/invoice?${queryOf({ format: "csv", where: `id = "${bill.id}"` })}`)).text,
  ];
  for (const text of seen) {
    expect(text).toMatch(/500\.00/);
    expect(text).not.toMatch(/JPY|¥|€/);
  }
});

test("the inbox shows what an action asked for in the currency of that moment", async () => {
  const made = await order("KWD");
  const other = await app.user("al", ["Buyer"]);
  await ok(other.post(`/api/records/order/${made.id}/actions/advance`, { deposit: "1.5" }));
  await ok(patch("order", made, { currency: "USD" }));
  expect((await plainBuyer.get("/api/inbox")).text).toContain("1.500 KWD");
});

test("totals give one figure a currency, by two groupings and in bands", async () => {
  const [yen, pounds] = [await order("JPY", "9000"), await order("GBP", "9000")];
  const rows = [
    [yen, "100", -1],
    [yen, "200", 0],
    [yen, "301", 29],
    [pounds, "0.50", 29],
    [pounds, "7", 30],
    [pounds, "9", undefined],
    [yen, null, 99],
  ] as const;
  for (const [made, amount, days] of rows) await invoice(made, amount, days);
  const totals = async (measure: string, by = "") => {
    const where = `order in ["${yen.id}", "${pounds.id}"]`;
    const { items } = await ok(buyer.get(`/api/totals/invoice?${queryOf({ measure, by, where })}`));
    return items.map((item) => Object.values(item).join(" ").trim());
  };
  expect(await totals("sum:amount")).toEqual(["16.50 GBP", "601 JPY"]);
  expect(await totals("max:amount", "bands:days:0:30")).toEqual([
    "below 100 JPY",
    "0 0.50 GBP",
    "0 301 JPY",
    "30 7.00 GBP",
    "9.00 GBP",
  ]);
  expect(await totals("count", "order.currency,bands:late:0:30")).toEqual([
    "GBP 0 1",
    "GBP 30 1",
    "GBP  1",
    "JPY below 1",
    "JPY 0 2",
    "JPY 30 1",
  ]);
  expect(await totals("mean:amount", "bands:late:0")).toContain("0 250.500000000000 JPY");
  await invoice(pounds, "100");
  const groups = async (by: string) => {
    const where = `order in ["${yen.id}", "${pounds.id}"] and (amount = 100 or amount < 1 or amount = null)`;
    const { items } = await ok(buyer.get(`/api/totals/invoice?${queryOf({ by, where })}`));
    return items.map(({ key, value }) => [key && `${key.amount} ${key.currency}`, value]);
  };
  expect(await groups("amount")).toEqual([
    ["0.50 GBP", 1],
    ["100.00 GBP", 1],
    ["100 JPY", 1],
    [null, 1],
  ]);
  expect(await groups("bands:amount:50")).toEqual([
    ["below GBP", 1],
    ["50.00 GBP", 1],
    ["50.00 JPY", 1],
    [null, 1],
  ]);
  for (const by of [
    "days,days,days",
    "days,",
    "bands:days",
    "bands:days:1:1",
    "bands:days:0.5",
    "bands:order:1",
    "bands:days:x",
  ])
    expect((await buyer.get(`/api/totals/invoice?${queryOf({ by })}`)).status, by).toBe(400);
});

test.each(["csv", "xlsx", "json"])("an export as %s is imported again without a change", async (format) => {
  for (const entity of ["order", "invoice"]) {
    const { bytes } = await plainBuyer.get(`/api/export/${entity}?format=${format}`);
    expect(await importing(app.engine, entity, bytes)).toMatchObject({
      failures: [],
      created: 0,
      updated: 0,
    });
  }
});

test("a sign in a file's cell must be that of the record's currency", async () => {
  const signed = "Name;Currency;Deposit\ns;EUR;1.200,50 €\ns;CAD;-$7\ns;JPY;JPY 1.500\n";
  expect((await importing(app.engine, "order", signed)).failures).toEqual([]);
  const { items } = await ok(buyer.get(`/api/records/order?${queryOf({ where: 'name = "s"' })}`));
  expect(items.map(({ deposit }) => deposit)).toEqual(["1200.50", "-7.00", "1500"]);
  for (const [file, detail] of [
    ["Currency,Deposit\nUSD,€5", 'would be in USD, but the row says "€"'],
    ["Name,Deposit\ns,£5", 'would be in USD, but the row says "£"'],
    ["Currency,Deposit\nEUR,1€2", "without a currency's sign"],
  ] as const)
    expect((await importing(app.engine, "order", file)).failures[0]?.detail).toContain(detail);
  const file = `Order,Amount,Amount (currency)\n${(await order("GBP", "9")).id},5,USD\n`;
  expect((await importing(app.engine, "invoice", Buffer.from(file))).failures).toMatchObject([
    { row: 2, detail: 'Amount would be in GBP, but the row says "USD".' },
  ]);
});

describe("a migration", () => {
  const spec = (...rows: string[]) => ({
    product: "- Currency: EUR",
    entities: `### Order\nField | Type | Required | Default\n${rows.join("\n")}`,
  });
  const IN = "Net | money in currency";

  test("between money and money in keeps what each amount is worth", async () => {
    const app = await living(spec("Net | money"));
    const id = await app.add("order", { net: "12.50" });
    expect(await app.refused(spec(IN, "Currency | currency"))).toMatch(
      /another currency in 1 record.*"EUR"/s,
    );
    expect(await app.refused(spec(IN, 'Currency | currency | yes | "USD"'))).toContain("EUR → USD");
    const both = spec(IN, 'Currency | currency | yes | "EUR"');
    await app.edit(both);
    expect(await app.read("order", id)).toMatchObject({ net: "12.50", _currencies: { net: "EUR" } });

    const other = await app.add("order", { net: "1200", currency: "JPY" });
    const moved = spec("Net | money in paid_in", "Currency | currency", 'Paid in | currency | yes | "EUR"');
    expect(await app.refused(moved)).toContain("JPY → EUR");
    await app.edit(spec("Net | money in code", 'Code (was Currency) | currency | yes | "EUR"'));
    const plain = spec("Net | money", "Code | currency");
    expect(await app.refused(plain)).toContain("JPY → EUR");
    await app.edit(plain, [], { relabelCurrency: true });
    expect(await app.read("order", other)).toMatchObject({ net: "1200.00" });
  });

  test("from a number rounds nothing", async () => {
    const app = await living(
      spec("Net | decimal(4)", "Currency | currency", "Share | decimal(3)", "Time | integer"),
    );
    const id = await app.add("order", { net: "0.5", currency: "JPY", share: "0.125", time: 8 });
    const next = (time: string) => spec(IN, "Currency | currency", "Share | percent", `Time | ${time}`);
    expect(await app.refused(next("integer"))).toContain("more decimal places than its currency in 1 record");
    await app.edit(spec("Net | decimal(4)", "Currency | currency", "Share | percent", "Time | integer"));
    await app.add("order");
    expect(await app.refused(next("duration"))).toContain(
      "from integer to duration, which does not fit 1 record",
    );
    expect(await app.read("order", id)).toMatchObject({ share: "0.125000" });
  });
});

import { expect, test } from "vitest";
import { DAY } from "../support/clock.ts";
import { hasPoppler, textOf } from "../support/pdf.ts";
import { startOrders } from "./orders-support.ts";
import { act, choices, create, everythingShown, list, ok, refusal } from "./support.ts";

const NUMBER = "HB-2026-0001";

test("an order is shipped, invoiced, chased, and paid in two parts", async () => {
  const { wait, mailAbout, carrier, wholesaler, bank } = await startOrders();
  const { buyer, accounts, ship, inStock, creditUsed } = await wholesaler("HB");
  const { order, invoice } = await ship(3);
  expect(await wait()).toEqual(["cafe@example.com: HB Ltd has your order HB-SO-0001"]);
  expect(carrier.requests).toMatchObject([
    {
      url: "/shipments",
      headers: { authorization: "Bearer carrier-token" },
      body: { reference: "HB-SO-0001", name: "cafe HB", address: "1 HB Street", deliver_on: "2026-03-05" },
    },
  ]);
  expect(await ok(buyer.get(order.path))).toMatchObject({ state: "Shipped", tracking_number: "SW1" });
  expect([await inStock(), await creditUsed()]).toEqual([17, "300.00"]);
  expect(await list(buyer, "invoice")).toEqual([]);

  expect(await ok(act(accounts, invoice, "issue"))).toMatchObject({ number: NUMBER, due_on: "2026-04-01" });
  expect(await wait()).toEqual([`cafe@example.com: Invoice ${NUMBER} from HB Ltd`]);
  expect(mailAbout(NUMBER)).toMatchObject({
    replyTo: "pay.hb@example.com",
    text: expect.stringContaining("€300.00"),
  });

  const first = { id: "tr_1", invoice: NUMBER, amount: "120.10" };
  expect([...(await Promise.all([bank(first), bank(first)])), await bank(first)]).toEqual([200, 200, 200]);
  expect(await ok(buyer.get(invoice.path))).toMatchObject({ state: "Issued", outstanding: "179.90" });

  const overdue = [`cafe@example.com: Invoice ${NUMBER} is overdue`];
  expect(await wait(30 * DAY)).toEqual([]);
  expect(await wait(DAY)).toEqual(overdue);
  expect(mailAbout("overdue")?.text).toContain("€179.90");
  expect(await wait(7 * DAY)).toEqual(overdue);

  expect(await bank({ id: "tr_2", invoice: NUMBER, amount: 179.9 })).toBe(200);
  expect(await ok(buyer.get(invoice.path))).toMatchObject({ state: "Paid", paid_on: "2026-04-09" });
  expect(await wait(30 * DAY)).toEqual([`cafe@example.com: Invoice ${NUMBER} is paid`]);
  expect([await creditUsed(), (await list(buyer, "payment")).length]).toEqual(["0.00", 2]);
});

test.skipIf(!hasPoppler)(
  "an invoice is mailed as a PDF, and that copy is kept whatever changes later",
  async () => {
    const { wait, mailAbout, wholesaler } = await startOrders();
    const { sales, buyer, accounts, customer, ship } = await wholesaler("HB");
    const other = await wholesaler("MP");
    const { invoice } = await ship(3);
    expect(await refusal(accounts.get(`${invoice.path}/documents/invoice`))).toBe("404 NOT_FOUND");
    const { copy_sent: copy } = await ok(act(accounts, invoice, "issue"));
    await ok(sales.patch(customer.path, { address: "2 New Road" }));
    await wait();
    expect(mailAbout("has your order")?.text).toMatch(/Beans HB +3 +€300\.00/);
    const [{ name, bytes }] = mailAbout(NUMBER).attachments;
    expect([name, ...textOf(bytes).split("\n")]).toEqual([
      `Invoice ${NUMBER}.pdf`,
      `Invoice ${NUMBER}`,
      "To From",
      "cafe HB HB Ltd",
      "1 HB Street pay.hb@example.com",
      "Issued on Due on Our order Your reference",
      "2 Mar 2026 1 Apr 2026 HB-SO-0001",
      "Product Quantity Unit price Amount",
      "Beans HB 3 €100.00 €300.00",
      "Total: €300.00",
      `Please pay by 1 Apr 2026, quoting ${NUMBER}.`,
      "HB Ltd · pay.hb@example.com Page 1 of 1",
    ]);
    const kept = `${invoice.path}/files/${copy.id}`;
    expect((await buyer.get(kept)).bytes).toEqual(bytes);
    expect(await refusal(other.accounts.get(kept))).toBe("404 NOT_FOUND");
    expect(textOf((await accounts.get(`${invoice.path}/documents/invoice`)).bytes)).toContain("2 New Road");
    await wait(31 * DAY);
    expect(mailAbout("overdue").attachments[0].bytes).toEqual(bytes);
  },
);

test("the bank's payment counts only when it is signed and names an issued invoice", async () => {
  const { wholesaler, bank } = await startOrders();
  const { accounts, ship, creditUsed } = await wholesaler("HB");
  const { invoice } = await ship(1);
  const payment = { id: "tr_1", invoice: NUMBER, amount: "130.00" };
  expect([await bank(payment), await bank({ ...payment, invoice: null })]).toEqual([422, 422]);
  await ok(act(accounts, invoice, "issue"));
  expect(await bank(payment, `whsec_${btoa("another secret, just as long")}`)).toBe(401);
  expect(await bank({ ...payment, type: "payment.pending" })).toBe(200);
  expect(await bank({ ...payment, amount: -5 })).toBe(422);
  expect(await list(accounts, "payment")).toEqual([]);
  expect(await bank(payment)).toBe(200);
  expect([(await ok(accounts.get(invoice.path))).state, await creditUsed()]).toEqual(["Paid", "-30.00"]);
});

test("a card payment from Stripe counts once, in euros, towards the invoice that it names", async () => {
  const { wait, wholesaler, stripe } = await startOrders();
  const { accounts, ship, creditUsed } = await wholesaler("HB");
  const { invoice } = await ship(1);
  const intent = { id: "pi_1", amount: 3999, amount_received: 3999, metadata: { invoice: NUMBER } };
  expect(await stripe("evt_1", intent)).toBe(422);
  await ok(act(accounts, invoice, "issue"));
  await wait(0);
  expect([
    await stripe("evt_1", intent, "payment_intent.succeeded", "whsec_another"),
    await stripe("evt_2", intent, "payment_intent.created"),
    await stripe("evt_3", { ...intent, metadata: {} }),
    await stripe("evt_4", { ...intent, currency: "jpy" }),
    await stripe("evt_5", { ...intent, amount_received: null }),
  ]).toEqual([401, "ignored", "ignored", 422, 422]);
  expect(await list(accounts, "payment")).toEqual([]);

  const repeats = await Promise.all(["evt_1", "evt_1", "evt_6"].map((event) => stripe(event, intent)));
  expect(repeats.sort()).toEqual(["done", "repeated", "repeated"]);
  expect(await list(accounts, "payment")).toMatchObject([
    { reference: "pi_1", amount: "39.99", method: "Card" },
  ]);
  expect(await stripe("evt_7", { ...intent, id: "pi_2", amount: 6001, amount_received: 6001 })).toBe("done");
  expect([(await ok(accounts.get(invoice.path))).state, await creditUsed()]).toEqual(["Paid", "0.00"]);
  expect(await wait(0)).toEqual([`cafe@example.com: Invoice ${NUMBER} is paid`]);
});

test("invoices are numbered by company, in the order of issue", async () => {
  const { wholesaler } = await startOrders();
  const [one, other] = [await wholesaler("HB"), await wholesaler("MP")];
  const [early, late, theirs] = [await one.ship(1), await one.ship(1), await other.ship(1)];
  expect(await ok(one.accounts.get(early.invoice.path))).toMatchObject({
    number: null,
    name: "Draft for HB-SO-0001",
  });
  expect((await ok(act(one.accounts, late.invoice, "issue"))).number).toBe("HB-2026-0001");
  expect((await ok(act(other.accounts, theirs.invoice, "issue"))).number).toBe("MP-2026-0001");
  expect((await ok(act(one.accounts, early.invoice, "issue"))).number).toBe("HB-2026-0002");
});

test("30 buyers racing for 5 items get exactly 5", async () => {
  const { wait, wholesaler } = await startOrders();
  const { sales, newCustomer, draft, inStock } = await wholesaler("HB", { stock: 5 });
  const racers = [];
  for (let count = 0; count < 30; count++) {
    const { buyer } = await newCustomer(`shop${count}`);
    racers.push({ buyer, order: await draft(1, buyer) });
  }
  const replies = await Promise.all(racers.map(({ buyer, order }) => act(buyer, order, "place")));
  const outcomes = replies.map(({ body }) => body.state ?? body.code).sort();
  expect(outcomes).toEqual([...Array(25).fill("OUT_OF_STOCK"), ...Array(5).fill("Placed")]);
  expect(await inStock()).toBe(0);
  expect(await list(sales, "order", { where: 'state = "Placed"' })).toHaveLength(5);
  const mail = await wait();
  expect(mail.filter((line) => line.includes("has your order"))).toHaveLength(5);
  expect(mail.slice(5)).toEqual(["warehouse.hb@example.com: Beans HB is down to 0"]);
});

test("racing orders stop at the credit limit, and a cancellation frees credit and stock", async () => {
  const { wholesaler } = await startOrders();
  const { buyer, accounts, customer, draft, inStock, creditUsed } = await wholesaler("HB", { stock: 100 });
  const orders = await Promise.all(Array.from({ length: 12 }, () => draft(3)));
  const replies = await Promise.all(orders.map((order) => act(buyer, order, "place")));
  const outcomes = replies.map(({ body }) => body.state ?? body.code);
  expect(outcomes.toSorted()).toEqual([...Array(9).fill("OVER_CREDIT"), ...Array(3).fill("Placed")]);
  expect([await creditUsed(), await inStock()]).toEqual(["900.00", 91]);

  const [placed] = await list(buyer, "order", { where: 'state = "Placed"' });
  await ok(act(buyer, { path: `/api/records/order/${placed.id}` }, "cancel_order", { reason: "Too much" }));
  expect([await creditUsed(), await inStock()]).toEqual(["600.00", 94]);
  await ok(act(buyer, await draft(4), "place"));
  await ok(accounts.patch(customer.path, { credit_limit: 5000, on_hold: true }));
  expect(await refusal(act(buyer, await draft(1), "place"))).toBe("409 ON_HOLD");
});

test("stock cannot go negative by two lines, a write-off or an edit", async () => {
  const { wholesaler } = await startOrders();
  const { buyer, warehouse, product, inStock } = await wholesaler("HB", { stock: 5 });
  const line = { product: product.id, quantity: 3 };
  const order = await create(buyer, "order", { lines: [line, line] });
  expect(await refusal(act(buyer, order, "place"))).toBe("409 OUT_OF_STOCK");
  const loss = { product: product.id, quantity: -6, reason: "Damage", explanation: "Flood" };
  expect(await refusal(warehouse.post("/api/records/stock_change", loss))).toBe("409 OUT_OF_STOCK");
  expect(await refusal(warehouse.patch(product.path, { in_stock: 9 }))).toBe("403 FORBIDDEN");
  expect(await inStock()).toBe(5);
});

test("the catalogue sets the price, until the order is placed; the warehouse never sees it", async () => {
  const { wholesaler } = await startOrders();
  const { buyer, sales, warehouse, product, draft } = await wholesaler("HB");
  const order = await draft(2);
  const [{ id }] = (await ok(buyer.get(order.path))).lines;
  const change = (values: object) => buyer.patch(order.path, { lines: [{ id, ...values }] });
  expect(await refusal(change({ unit_price: 1 }))).toBe("403 FORBIDDEN");
  const tea = await create(sales, "product", { name: "Tea", code: "T1", price: 7 });
  expect((await ok(change({ product: tea.id }))).total).toBe("14.00");
  await ok(change({ product: product.id }));
  await ok(sales.patch(product.path, { price: "123.45" }));
  expect((await ok(act(buyer, order, "place"))).total).toBe("246.90");
  await ok(sales.patch(product.path, { price: 500 }));
  expect((await ok(buyer.get(order.path))).total).toBe("246.90");
  expect(await everythingShown(warehouse, [order.path, product.path])).not.toMatch(/123\.45|246\.9/);
});

test("the warehouse is told when the carrier never takes a booking", async () => {
  const { wait, wholesaler } = await startOrders(() => ({ status: 503 }));
  await (await wholesaler("HB")).ship(1);
  const mail = [];
  for (let day = 0; day < 12; day++) mail.push(...(await wait(DAY)));
  expect(mail.slice(1)).toEqual(["warehouse.hb@example.com: No carrier is booked for HB-SO-0001"]);
});

test("companies see nothing of each other, nor buyers of other customers", async () => {
  const { app, wait, wholesaler, bank } = await startOrders();
  const [ours, theirs] = [await wholesaler("HB"), await wholesaler("ZQXW")];
  const { order, invoice } = await theirs.ship(2);
  await ok(act(theirs.accounts, invoice, "issue"));
  await bank({ id: "tr_ZQXW", invoice: "ZQXW-2026-0001", amount: 50 });
  await wait();
  const [payment] = await list(theirs.accounts, "payment");
  const paths = [theirs.company, theirs.customer, theirs.product, theirs.delivery, order, invoice]
    .map(({ path }) => path)
    .concat(`/api/records/payment/${payment.id}`, `/api/records/user/${theirs.buyer.id}`);
  expect(await everythingShown(theirs.sales, paths)).toMatch(/zqxw/i);

  const homeless = await app.user("Nobody", ["Sales", "Warehouse", "Accounts", "Buyer"]);
  for (const outsider of [ours.sales, ours.warehouse, ours.accounts, ours.buyer, homeless]) {
    expect(await everythingShown(outsider, paths)).not.toMatch(/zqxw/i);
    for (const path of paths) expect([403, 404]).toContain((await outsider.patch(path, {})).status);
  }
  const { sales, warehouse, accounts, buyer } = ours;
  expect(await list(sales, "product", { where: "count(Order) > 0 or count(Company) > 1" })).toEqual([]);
  expect(await list(sales, "customer", { search: "ZQXW" })).toEqual([]);
  const sold = await ok(sales.get("/api/totals/order_line?screen=trading&tile=sales_by_product"));
  expect(sold.items).toEqual([]);
  expect(await choices(sales, "order", { field: "customer" })).toEqual(["cafe HB"]);
  expect(await choices(warehouse, "stock_change", { field: "product" })).toEqual(["Beans HB"]);
  expect(await choices(accounts, "payment", { field: "invoice" })).toEqual([]);

  for (const [client, entity, values] of [
    [sales, "order", { customer: theirs.customer.id }],
    [sales, "product", { name: "Ours", code: "X", price: 1, company: theirs.company.id }],
    [buyer, "order", { lines: [{ product: theirs.product.id }] }],
    [warehouse, "stock_change", { product: theirs.product.id, quantity: -1 }],
    [accounts, "payment", { invoice: invoice.id, reference: "X" }],
  ] as const) {
    const reply = await client.post(`/api/records/${entity}`, values);
    const preview = await client.post(`/api/records/${entity}/preview`, values);
    expect([403, 422], reply.text).toContain(reply.status);
    expect(reply.text + preview.text).not.toMatch(/zqxw|"100\.00"|"150\.00"/i);
  }

  const neighbour = (await theirs.newCustomer("bakery")).buyer;
  expect(await everythingShown(neighbour, paths)).not.toMatch(/cafe[ .@]|ZQXW-SO-|ZQXW-2026-|tr_ZQXW/);
});

import { onTestFinished } from "vitest";
import type { HttpClient } from "../support/http.ts";
import { type Handler, sendWebhook, startReceiver, WEBHOOK_SECRET } from "../support/receiver.ts";
import { sendStripeEvent } from "../support/senders.ts";
import { act, create, list, ok, startExample } from "./support.ts";

const STRIPE_SECRET = "whsec_theEndpointsSigningSecret";

export async function startOrders(answer: Handler = () => ({ body: { tracking_number: "SW1" } })) {
  const carrier = await startReceiver(answer);
  onTestFinished(() => carrier.close());
  const env = { CARRIER_URL: carrier.url, CARRIER_TOKEN: "carrier-token", BANK_SECRET: WEBHOOK_SECRET };
  const example = await startExample("orders", { ...env, STRIPE_WEBHOOK_SECRET: STRIPE_SECRET });
  const { app } = example;
  const admin = await app.user("Admin", ["Admin"]);

  /** A company with its staff, one customer with a buyer, and one product at 100. Every name holds its code. */
  async function wholesaler(code: string, { stock = 20, credit = 1000 } = {}) {
    const company = await create(admin, "company", {
      name: `${code} Ltd`,
      code,
      accounts_email: `pay.${code}@example.com`,
    });
    const person = (name: string, role = name) =>
      app.user(`${name}.${code}`, [role], { fields: { company: company.id } });
    const [sales, warehouse, accounts] = [
      await person("Sales"),
      await person("Warehouse"),
      await person("Accounts"),
    ];

    async function newCustomer(name: string) {
      const customer = await create(sales, "customer", {
        name: `${name} ${code}`,
        email: `${name}@example.com`,
        address: `1 ${code} Street`,
      });
      await ok(accounts.patch(customer.path, { credit_limit: credit }));
      const buyer = await person(name, "Buyer");
      await ok(sales.patch(`/api/records/user/${buyer.id}`, { customer: customer.id }));
      return { customer, buyer };
    }

    const { customer, buyer } = await newCustomer("cafe");
    const product = await create(sales, "product", { name: `Beans ${code}`, code: "B1", price: 100 });
    const delivery = await create(warehouse, "stock_change", { product: product.id, quantity: stock });
    const draft = (quantity: number, by: HttpClient = buyer) =>
      create(by, "order", { lines: [{ product: product.id, quantity }] });

    /** Takes a new order as far as its draft invoice. */
    async function ship(quantity: number) {
      const order = await draft(quantity);
      await ok(act(buyer, order, "place"));
      await ok(act(warehouse, order, "pack"));
      await ok(act(warehouse, order, "ship"));
      const [{ id }] = await list(accounts, "invoice", { where: `order = "${order.id}"` });
      return { order, invoice: { id, path: `/api/records/invoice/${id}` } };
    }

    const inStock = async () => (await ok(warehouse.get(product.path))).in_stock;
    const creditUsed = async () => (await ok(accounts.get(customer.path))).credit_used;
    const people = { sales, warehouse, accounts, buyer };
    return { ...people, company, customer, product, delivery, newCustomer, draft, ship, inStock, creditUsed };
  }

  async function bank(body: object, secret = WEBHOOK_SECRET) {
    const payment = { type: "payment.received", ...body };
    return (await sendWebhook(`${app.url}/hooks/payments`, payment, { secret })).status;
  }

  async function stripe(
    event: string,
    intent: object,
    type = "payment_intent.succeeded",
    secret = STRIPE_SECRET,
  ) {
    const object = {
      object: "payment_intent",
      currency: "eur",
      status: "succeeded",
      metadata: {},
      ...intent,
    };
    const { status, body } = await sendStripeEvent(`${app.url}/hooks/stripe`, secret, event, type, object);
    return body.result ?? status;
  }

  return { ...example, carrier, wholesaler, bank, stripe };
}

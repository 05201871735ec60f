import { expect, onTestFinished, test } from "vitest";
import { startReceiver } from "../support/receiver.ts";
import { sendStripeEvent } from "../support/senders.ts";
import { act, create, ok, startHowTo } from "./support.ts";

test("the how-to asks Stripe for a payment page, and settles the invoice when the money comes", async () => {
  const page = "https://checkout.stripe.example/c/pay/cs_1#fid";
  const stripe = await startReceiver(() => ({ body: { id: "cs_1", url: page } }));
  onTestFinished(stripe.close);
  const env = {
    STRIPE_URL: stripe.url,
    STRIPE_KEY: "sk_test_1",
    STRIPE_WEBHOOK_SECRET: "whsec_theEndpointsSigningSecret",
  };
  const { app, wait, mailAbout } = await startHowTo("webhooks", {
    env: { ...env, THANKS_URL: "https://shop.example/" },
  });
  const staff = await app.user("Staff", ["Staff"]);
  const invoice = await create(staff, "invoice", { email: "ann@example.com", total: "1234.56" });
  await ok(act(staff, invoice, "ask_for_card"));
  await wait(0);
  expect(Object.fromEntries(new URLSearchParams(stripe.requests[0]?.text))).toEqual({
    mode: "payment",
    success_url: "https://shop.example/",
    "line_items[0][quantity]": "1",
    "line_items[0][price_data][currency]": "eur",
    "line_items[0][price_data][unit_amount]": "123456",
    "line_items[0][price_data][product_data][name]": "INV-0001",
    "payment_intent_data[metadata][invoice]": "INV-0001",
    "payment_intent_data[metadata][page]": `${app.url}/records/invoice/${invoice.id}`,
  });
  expect(mailAbout("Please pay INV-0001")?.text).toContain(page);

  const payment = { id: "pi_1", amount_received: 123456, currency: "eur", metadata: { invoice: "INV-0001" } };
  for (const id of ["evt_1", "evt_2"])
    await sendStripeEvent(
      `${app.url}/hooks/stripe`,
      "whsec_theEndpointsSigningSecret",
      id,
      "payment_intent.succeeded",
      payment,
    );
  expect(await ok(staff.get(invoice.path))).toMatchObject({ state: "Paid", received: "1234.56" });
});

import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { DAY, MINUTE } from "../support/clock.ts";
import { type Handler, startReceiver, WEBHOOK_SECRET } from "../support/receiver.ts";
import { act, create, ok, refusal, startExample } from "./support.ts";

const WAITING = "priya@example.com: EXP-2026-0001 is waiting for you";

async function submittedClaim(amounts: number[], answer?: Handler) {
  const payroll = await startReceiver(answer);
  onTestFinished(() => payroll.close());
  const example = await startExample("expenses", {
    PAYROLL_URL: payroll.url,
    PAYROLL_SECRET: WEBHOOK_SECRET,
  });
  const { app } = example;
  const priya = await app.user("Priya", ["Manager"]);
  const maya = await app.user("Maya", ["Employee"], { fields: { manager: priya.id } });
  const lines = amounts.map((amount) => ({ what: "Train", category: "Travel", amount }));
  const claim = await create(maya, "claim", { purpose: "Site visit", lines });
  await ok(act(maya, claim, "submit"));
  return { ...example, payroll, priya, maya, claim };
}

test("a manager is reminded every three days until they decide", async () => {
  const { app, wait, mailAbout, priya, claim } = await submittedClaim([120.5]);
  expect(await wait()).toEqual([WAITING]);
  expect(mailAbout("waiting")?.text).toContain('Maya claims £120.50 for "Site visit".');
  expect(mailAbout("waiting")?.text).toContain(`${app.url}/records/claim/${claim.id}`);
  expect(await wait(3 * DAY - MINUTE)).toEqual([]);
  expect(await wait(MINUTE)).toEqual([WAITING]);
  expect(await wait(3 * DAY)).toEqual([WAITING]);
  await ok(act(priya, claim, "send_back", { reason: "Which site?" }));
  expect(await wait(30 * DAY)).toEqual([]);
});

test("a large claim passes Finance, and payroll is told once it is back up", async () => {
  let up = false;
  const { app, wait, payroll, priya, maya, claim } = await submittedClaim([250, 250, 100.25], () =>
    up ? { body: { reference: "PAY-77" } } : { status: 503 },
  );
  const grace = await app.user("Grace", ["Finance"]);
  expect((await ok(act(priya, claim, "approve"))).state).toBe("Finance review");
  expect(await refusal(act(grace, claim, "pay"))).toBe("409 WRONG_STATE");
  await ok(act(grace, claim, "clear"));
  await ok(act(grace, claim, "pay"));
  await wait();
  expect(await ok(maya.get(claim.path))).toMatchObject({ state: "Paid", payment_reference: null });

  up = true;
  await wait(MINUTE);
  await wait(DAY);
  expect(await ok(maya.get(claim.path))).toMatchObject({
    paid_on: "2026-03-02",
    payment_reference: "PAY-77",
  });
  const sent = {
    method: "POST",
    url: "/payments",
    body: { claim: "EXP-2026-0001", employee: "maya@example.com", amount: "600.25" },
  };
  expect(payroll.requests).toMatchObject([sent, sent]);
  const keys = payroll.requests.map(({ headers }) => headers["idempotency-key"]);
  expect(keys).toEqual([expect.any(String), keys[0]]);
  for (const { headers, text } of payroll.requests) {
    const at = new Date(Number(headers["webhook-timestamp"]) * 1000);
    const signature = new Webhook(WEBHOOK_SECRET).sign(String(headers["webhook-id"]), at, text);
    expect(headers["webhook-signature"]).toBe(signature);
  }
});

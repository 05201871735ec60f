import { expect, test } from "vitest";
import { sweepOldRows } from "../../../src/services/jobs/cleanup.ts";
import { everythingStored, ok, times } from "../../runtime/engine/support.ts";
import { MINUTE } from "../../support/clock.ts";
import { sendWebhook, signWebhook, type WebhookOptions } from "../../support/receiver.ts";
import { startFixture } from "./support.ts";

async function startHook(oncePer = "- Once per: request.id", secret = "SECRET") {
  const fixture = await startFixture({
    entities: `
      ### Payment
      Field | Type
      Reference | text
      Amount | money
      Day | date`,
    validations: `
      Entity | Rule | Error
      Payment | amount > 0 | NOT_POSITIVE`,
    calls: `
      ### Paid
      - Receive: /hooks/bank/paid
      - Verify with: env.${secret}
      ${oncePer}
      - When: request.type = "paid"
      - Then: create Payment { reference: request.id, amount: request.amount, day: request.day }`,
    errors: "Code | Status | Message\nNOT_POSITIVE | 409 | Pay something.",
    constants: "Name | Value\nMAX_BODY_MB | 1",
  });
  const url = `${fixture.app.url}/hooks/bank/paid`;
  return {
    ...fixture,
    send: (body: unknown, options?: WebhookOptions) => sendWebhook(url, body, options),
    stored: (field = "reference") => fixture.of("payment").column(field),
  };
}

const PAID = { id: "p1", type: "paid", amount: "12.50", day: "2026-03-01" };

test("a signed request runs Then as nobody, with its JSON converted, and is told nothing", async () => {
  const { send, of } = await startHook();
  const reply = await send(JSON.stringify(PAID, null, 3));
  expect(reply.status).toBe(200);
  const { items } = await ok(of("payment").list());
  expect(items).toMatchObject([{ reference: "p1", amount: "12.50", day: "2026-03-01", created_by: null }]);
  expect(reply.text).not.toContain(items[0].id);
});

test.each([
  ["a delivery's id is remembered for 90 days", "", ["done", "repeated", "done"]],
  ["a value of Once per is remembered for good", undefined, ["done", "repeated", "repeated"]],
])("%s", async (_, oncePer, expected) => {
  const { send, clock, app } = await startHook(oncePer);
  const results = [];
  for (const days of [0, 89, 2]) {
    clock.advance(days * 86_400_000);
    await sweepOldRows(app);
    results.push((await send(PAID, { id: "one" })).body.result);
  }
  expect(results).toEqual(expected);
});

test("a request that is not rightly signed gets 401 and changes nothing", async () => {
  const { app, admin, stored } = await startHook();
  const text = JSON.stringify(PAID);
  const sign = (options = {}, signed = text) => signWebhook(signed, options);
  const post = (headers: Record<string, string>) =>
    app.anonymous.post("/hooks/bank/paid", Buffer.from(text), headers);
  const wrong = {
    unsigned: { "content-type": "application/json" },
    "an Admin's token": { "content-type": "application/json", authorization: `Bearer ${admin.token}` },
    "another secret": sign({ secret: `whsec_${btoa("some other secret of the tests")}` }),
    "another body": sign({}, `${text} `),
    "another id": { ...sign(), "webhook-id": "other" },
    "another time": { ...sign(), "webhook-timestamp": String(Math.floor(Date.now() / 1000) + 60) },
    "no time": { ...sign(), "webhook-timestamp": "soon" },
    "a short signature": { ...sign(), "webhook-signature": "v1,AA" },
    "an empty signature": { ...sign(), "webhook-signature": "v1," },
    "too old": sign({ at: Date.now() - 6 * MINUTE }),
    "too new": sign({ at: Date.now() + 6 * MINUTE }),
  };
  const before = await everythingStored(app);
  for (const [name, headers] of Object.entries(wrong)) expect((await post(headers)).status, name).toBe(401);
  expect(await everythingStored(app)).toEqual(before);

  // A sender that is changing its secret signs with both.
  const right = sign({ at: Date.now() - 4 * MINUTE });
  const both = `${wrong["another secret"]["webhook-signature"]} ${right["webhook-signature"]}`;
  expect((await post({ ...right, "webhook-signature": both })).status).toBe(200);
  expect(await stored()).toEqual(["p1"]);
});

test("twenty repeats at once all get 200, and one has effect", async () => {
  const { send, stored } = await startHook();
  const replies = await times(20, () => send(PAID));
  expect(replies.map(({ status }) => status)).toEqual(Array(20).fill(200));
  await send({ ...PAID, id: "p2" });
  expect((await stored()).sort()).toEqual(["p1", "p2"]);
});

test("a false When gets 200, and a failed Then its error; neither uses up Once per", async () => {
  const { send, stored } = await startHook();
  expect((await send({ ...PAID, type: "pending" })).status).toBe(200);
  expect(await send({ ...PAID, amount: -1 })).toMatchObject({ status: 409, body: { code: "NOT_POSITIVE" } });
  expect((await send({ ...PAID, amount: "lots" })).status).toBe(422);
  expect(await stored()).toEqual([]);
  expect((await send(PAID)).status).toBe(200);
  expect(await stored()).toEqual(["p1"]);
});

test("requests that lack the value of Once per are not taken for repeats of each other", async () => {
  const { send, stored } = await startHook();
  const replies = [await send({ ...PAID, id: null }), await send({ ...PAID, id: null })];
  expect(await stored()).toHaveLength(replies.filter(({ status }) => status === 200).length);
});

test("without Once per, each message has effect", async () => {
  const { send, stored } = await startHook("");
  await times(2, () => send(PAID));
  expect(await stored()).toHaveLength(2);
});

test("without Once per, a repeated webhook-id runs once, unless its Then failed", async () => {
  const { send, stored } = await startHook("");
  expect((await send({ ...PAID, amount: 0 }, { id: "m1" })).status).toBe(409);
  const replies = await Promise.all([1, 2, 3].map(() => send(PAID, { id: "m1" })));
  expect(replies.map(({ body }) => body.result).sort()).toEqual(["done", "repeated", "repeated"]);
  expect(await stored()).toHaveLength(1);
});

test("long numbers keep every digit, in a field and in Once per", async () => {
  const { send, stored } = await startHook();
  const ids = ["12345678901234567890", "12345678901234567891"];
  for (const id of ids) await send(`{"type":"paid","id":${id},"amount":1234567890123456.78}`);
  expect((await stored()).sort()).toEqual(ids);
  expect(await stored("amount")).toEqual(Array(2).fill("1234567890123456.78"));
});

test("bad input is refused by its cause", async () => {
  const { app, send, stored } = await startHook();
  expect((await send("{ not json")).status).toBe(400);
  expect((await send({ ...PAID, padding: "x".repeat(1.1 * 2 ** 20) })).status).toBe(413);
  for (const body of ["null", "[]", "7", '"paid"']) expect((await send(body)).status, body).toBe(200);
  expect((await sendWebhook(`${app.url}/hooks/other`, PAID)).status).toBe(404);
  expect(await stored()).toEqual([]);
});

test("while its secret is missing, a hook is reported and takes nothing", async () => {
  const { send, stored, summary } = await startHook("", "UNSET");
  expect((await send(PAID)).status).toBe(503);
  expect(await stored()).toEqual([]);
  expect((await summary()).warnings).toContainEqual(expect.stringContaining("UNSET"));
});

test("text that holds NUL is refused, as at any other channel", async () => {
  const { send, stored } = await startHook();
  expect((await send({ ...PAID, id: "a\0b" })).status).toBe(422);
  expect(await stored()).toEqual([]);
});

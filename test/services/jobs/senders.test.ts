import { expect, onTestFinished, test } from "vitest";
import { everythingStored, specOf } from "../../runtime/engine/support.ts";
import { startApp } from "../../support/app.ts";
import { MINUTE } from "../../support/clock.ts";
import { WEBHOOK_SECRET as secret } from "../../support/receiver.ts";
import { post, SIGNERS } from "../../support/senders.ts";
import { startFixture } from "./support.ts";

type Sender = keyof typeof SIGNERS;

const SENDERS = Object.keys(SIGNERS) as Sender[];
const OLD = `whsec_${btoa("the secret before this one")}`;
const OTHER = `whsec_${btoa("a secret of somebody else")}`;
const FORM = { "content-type": "application/x-www-form-urlencoded" };

async function startHooks() {
  const calls = SENDERS.map(
    (sender) => `
      ### From ${sender}
      - Receive: /hooks/${sender}
      - Verify with: ${sender} env.SECRET, env.OLD, env.NOT_SET
      - Then: create Note { text: request.text, topic: headers["X-Topic"], tag: request.tag[2] }`,
  );
  const fixture = await startFixture(
    {
      entities: `
        ### Note
        Field | Type
        Text | text
        Topic | text
        Tag | text
        Headers | text`,
      calls: `${calls.join("")}
        ### Echo
        - Receive: /hooks/echo
        - Verify with: token env.SECRET
        - Once per: headers["x-id"]
        - When: count(Note[headers = "stop"]) = 0
        - Then: create Note { text: headers["x-copy"], topic: headers["x-topic"] }`,
    },
    { env: { OLD } },
  );
  const raw = (path: string, text: string, headers: Record<string, string>) =>
    post(`${fixture.app.url}/hooks/${path}`, text, headers);
  return {
    ...fixture,
    raw,
    send: (sender: Sender, text: string, signing = {}, headers = {}) =>
      raw(sender, text, { ...SIGNERS[sender](text, { secret, ...signing }), ...headers }),
    stored: async (field = "text") => (await fixture.of("note").column(field)).sort(),
  };
}

const event = (id: string) => JSON.stringify({ id, event_id: id, text: `é ${id}` }, null, 1);

test("each sender is known by its own proof alone, with either secret, and each delivery is taken once", async () => {
  const { app, raw, send, stored } = await startHooks();
  const before = await everythingStored(app);
  for (const sender of SENDERS) {
    const text = event("1");
    const replies = [await raw(sender, text, {}), await send(sender, text, { secret: OTHER })];
    const next = SENDERS[(SENDERS.indexOf(sender) + 1) % SENDERS.length] as Sender;
    replies.push(await raw(sender, text, SIGNERS[next](text, { secret })));
    if (sender !== "token") replies.push(await raw(sender, `${text} `, SIGNERS[sender](text, { secret })));
    if (["stripe", "slack", "svix"].includes(sender))
      for (const off of [-6, 6]) replies.push(await send(sender, text, { at: Date.now() + off * MINUTE }));
    expect(new Set(replies.map(({ status }) => status)), sender).toEqual(new Set([401]));
    expect(JSON.stringify(replies)).not.toContain("whsec_");
  }
  expect(await everythingStored(app)).toEqual(before);

  for (const sender of SENDERS) {
    const replies = [
      await send(sender, event("1"), { id: "1", at: Date.now() - 4 * MINUTE }, { "x-topic": sender }),
      await send(sender, event("1"), { id: "1" }),
      await send(sender, event("2"), { id: "2", secret: OLD }, { "x-topic": sender }),
    ];
    expect(
      replies.map(({ body }) => body.result),
      sender,
    ).toEqual(["done", "repeated", "done"]);
  }
  expect(await stored("topic")).toEqual([...SENDERS, ...SENDERS].sort());
  expect(new Set(await stored())).toEqual(new Set(["é 1", "é 2"]));

  // Stripe signs with both secrets while one is rolled, and only v1 counts.
  const text = event("3");
  const at = Date.now();
  const [other, own] = [OTHER, secret].map(
    (each) => SIGNERS.stripe(text, { secret: each, at })["stripe-signature"],
  );
  const asV0 = await raw("stripe", text, { "stripe-signature": String(own).replace("v1=", "v0=") });
  const both = await raw("stripe", text, { "stripe-signature": `${other},${own?.split(",")[1]}` });
  expect([asV0.status, both.status]).toEqual([401, 200]);

  // With no id, what was signed stands for it.
  const bare = { "x-hub-signature-256": SIGNERS.github(text, { secret })["x-hub-signature-256"] };
  const twice = [await raw("github", text, bare), await raw("github", text, bare)];
  expect(twice.map(({ body }) => body.result)).toEqual(["done", "repeated"]);
});

test("forms, and what Slack asks for besides events", async () => {
  const { send, stored } = await startHooks();
  const challenge = JSON.stringify({ token: "t", type: "url_verification", challenge: "3eZbrw1a" });
  expect(await send("slack", challenge)).toMatchObject({ status: 200, body: { challenge: "3eZbrw1a" } });
  expect((await send("slack", challenge, { secret: OTHER })).text).not.toContain("3eZbrw1a");
  expect((await send("slack", "ssl_check=1&token=t", {}, FORM)).status).toBe(200);
  expect((await send("token", "text=caf%E9", {}, FORM)).body.detail).toBe("The form is not valid UTF-8.");
  expect(await stored()).toEqual([]);

  const payload = (text: string) => String(new URLSearchParams({ payload: JSON.stringify({ text }) }));
  const at = Date.now();
  for (const _ of ["sent", "replayed"])
    expect(await send("slack", "command=%2Fnote&text=a+command", { at }, FORM)).toMatchObject({
      status: 200,
      text: "",
    });
  await send("slack", payload("b button"), {}, FORM);
  await send("github", payload("c push"), {}, FORM);
  await send("token", "text=d+caf%C3%A9+%26+100%&tag=x&tag=y&__proto__=z", {}, FORM);
  await send("token", '{"text":"e JSON from curl"}', {}, FORM);
  expect(await stored()).toEqual(["a command", "b button", "c push", "d café & 100%", "e JSON from curl"]);
  expect(await stored("tag")).toContain("y");
});

test("Once per can be a header, no header shows the secret, and a field called headers comes first", async () => {
  const { raw, of, stored } = await startHooks();
  const send = async (headers: Record<string, string>) => {
    const { status, body } = await raw("echo", "", { authorization: `bearer ${secret}`, ...headers });
    return body.result ?? status;
  };
  expect(await send({ "X-Id": "1", "x-copy": `key=${secret}`, "x-topic": "seen" })).toBe("done");
  expect([await stored(), await stored("topic")]).toEqual([[null], ["seen"]]);
  expect([await send({ "x-id": "1" }), await send({})]).toEqual(["repeated", 422]);
  await of("note").add({ headers: "stop" });
  expect(await send({ "x-id": "2" })).toBe("ignored");
});

test("a secret that could be guessed closes its path, and wrong guesses never lock the sender out", async () => {
  const env: Record<string, string> = {};
  const app = await startApp(
    specOf({
      entities: "### Note\nField | Type\nText | text",
      calls: `### In\n- Receive: /hooks/in\n- Verify with: token env.KEY, env.OLD\n- Then: create Note { text: "x" }`,
      constants: "Name | Value\nMAX_REQUESTS_PER_MINUTE | 3",
    }),
    { env, log() {}, clock: () => 0 },
  );
  onTestFinished(() => app.close());
  const status = async (token: string) =>
    (await post(`${app.url}/hooks/in`, "{}", { authorization: `Bearer ${token}` })).status;
  const strong = "5f2b9c0e7a41d8366be1";
  for (const weak of ["hunter2", strong.slice(1), "test".repeat(8), `whsec_${strong.slice(1)}`]) {
    for (const set of [
      { KEY: weak, OLD: strong },
      { KEY: strong, OLD: weak },
    ]) {
      Object.assign(env, set);
      expect(await status(weak), weak).toBe(503);
    }
  }
  expect(app.jobs.warnings()).toEqual([
    expect.stringContaining("/hooks/in answers 503: OLD could be guessed"),
  ]);

  env.OLD = `${secret}\n`;
  while ((await status("wrong")) === 401);
  expect([await status("wrong"), await status(strong), await status(secret)]).toEqual([429, 200, 200]);
});

import { readFileSync, writeFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { createApp } from "../../src/index.ts";
import { projectFolder } from "../cli/process.ts";
import { ok, records } from "../runtime/engine/support.ts";
import { codeAt } from "../support/authenticator.ts";
import { freshDatabase } from "../support/database.ts";
import { httpClient, withCookie } from "../support/http.ts";
import { sendWebhook, startReceiver, WEBHOOK_SECRET } from "../support/receiver.ts";
import { EVERY_TABLE, EVERY_TYPE, emptyDatabase, KIND } from "./support.ts";

// Each folder holds what the first release of a format version stored for its app.md, and the replies
// that it gave. Never write those files again: they stand for what users have. Add a folder instead.

const fixture = EVERY_TYPE.path;

const WRITTEN_AT = Date.parse("2026-03-02T09:00:00Z");
const WEEK_MS = 7 * 86_400_000;

const SOURCES = {
  async "a database"(location: string) {
    await EVERY_TYPE.load(location);
    return `${KIND}.json`;
  },
  async "a backup"(location: string) {
    const { folder, ninefold } = projectFolder({ "app.md": EVERY_TYPE.text });
    writeFileSync(`${folder}/backup`, readFileSync(fixture("sqlite.backup")));
    expect(await ninefold("restore app.md backup", { env: { NINEFOLD_DB: location } })).toMatchObject({
      code: 0,
      stderr: expect.stringContaining("Upgrade the database from format version 1 to 2"),
    });
    return "sqlite.json";
  },
};

test.for(Object.entries(SOURCES))("%s of format version 1 opens whole, and carries on", async ([, fill]) => {
  const { location, remove } = await freshDatabase();
  onTestFinished(remove);
  const { token, replies } = JSON.parse(readFileSync(fixture(await fill(location)), "utf8"));
  let now = WRITTEN_AT;
  const tell = vi.fn();
  const specification = { path: fixture("app.md") };
  const app = await createApp({
    specification,
    database: location,
    clock: () => now,
    functions: { tell },
    log() {},
  });
  onTestFinished(app.close);
  const client = httpClient(await app.listen({ port: 0 }), { authorization: `Bearer ${token}` });

  for (const [path, reply] of Object.entries(replies)) {
    const { body, text } = await client.get(path);
    expect({ [path]: body ?? text }).toMatchObject({ [path]: reply });
  }
  await ok(client.post("/api/session", { email: "one@example.com", password: "a password of format one" }));
  const orders = records(client, "order");
  for (const search of ["742", "O-2026-2", "030 2312 5000", "123,456,789,012,345", "map blue", "2026-03-29"])
    expect(await orders.column("number", { search }), search).toEqual(["O-2026-002"]);
  expect(await ok(orders.create())).toMatchObject({ number: "O-2026-003" });
  await expect.poll(() => tell.mock.calls[0]?.[0], { timeout: 20_000 }).toMatchObject({ reference: "00742" });
  now += WEEK_MS;
  await expect
    .poll(() => orders.column("state", { search: "atlas" }), { timeout: 20_000 })
    .toEqual(["Lapsed"]);
});

async function restored(kind: string) {
  const { location, restore } = await emptyDatabase();
  await restore(EVERY_TABLE.path(`${kind}.backup`));
  return { location, kind };
}

test.for([
  ["a database", async () => ({ location: (await emptyDatabase(EVERY_TABLE.load)).location, kind: KIND })],
  ["a backup of SQLite", () => restored("sqlite")],
  ["a backup of PostgreSQL", () => restored("postgres")],
])("in %s of format version 1, all that was under way carries on", async ([, open]) => {
  const { location, kind } = await open();
  const sample = EVERY_TABLE.json(`${kind}.json`);
  const { password, secondFactor, repeatable } = sample;
  let now = Date.parse(sample.at);
  const ledger = await startReceiver();
  onTestFinished(ledger.close);
  const app = await createApp({
    specification: { text: EVERY_TABLE.text },
    database: location,
    clock: () => now,
    env: { LEDGER_URL: ledger.url, PAYMENT_SECRET: WEBHOOK_SECRET },
    log() {},
  });
  onTestFinished(app.close);
  const url = await app.listen({ port: 0 });
  const stranger = httpClient(url);
  const as = (name: string) => httpClient(url, { authorization: `Bearer ${sample.tokens[name]}` });

  for (const [name, replies] of Object.entries(sample.replies)) {
    for (const [path, reply] of Object.entries(replies))
      expect({ [name + path]: await ok(as(name).get(path)) }).toMatchObject({ [name + path]: reply });
  }

  const browser = httpClient(url, { cookie: `ninefold_${new URL(url).port}=${sample.session}` });
  expect(await ok(browser.get("/api/app"))).toMatchObject({ user: { name: "ben" } });
  for (const code of [codeAt(secondFactor.secret, now), secondFactor.recoveryCode]) {
    const halfway = await stranger.post("/api/session", { email: "di@example.com", password });
    expect(halfway.status).toBe(202);
    await ok(withCookie(url, halfway).post("/api/session/code", { code }));
  }
  await ok(stranger.post("/api/sign-up/verify", { token: sample.signUpLink, password }));

  const repeated = await ok(as("cy").post("/api/records/ticket", repeatable.input, repeatable.headers));
  expect(`/api/records/ticket/${repeated.id}`).toBe(repeatable.path);
  const payment = await sendWebhook(`${url}/hooks/payment`, { id: "payment-1", number: "T-001" });
  expect(payment.body).toEqual({ result: "repeated" });
  await ok(stranger.post("/api/password", { token: sample.passwordLink, password }));

  // The call that was waiting for another try is sent, and the one that had failed is not.
  await expect
    .poll(() => ledger.requests.map((each) => each.url), { timeout: 20_000 })
    .toEqual(["/repairs/T-004"]);
  now += WEEK_MS;
  const tickets = records(as("ben"), "ticket");
  const states = () => tickets.column("state", { sort: "number" });
  await expect.poll(states, { timeout: 20_000 }).toEqual(["Open", "Closed", "Closed"]);
  expect(await ok(as("ben").get(repeatable.path))).toMatchObject({ reminders: 1, paid: false });
  expect(await ok(tickets.create())).toMatchObject({ number: "T-005" });
});

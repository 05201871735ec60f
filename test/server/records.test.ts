import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startApp, type TestApp, type TestUser } from "../support/app.ts";
import { expectProblem, notesSpec } from "./fixture.ts";

const NOTES = "/api/records/note";
const JSON_TYPE = { "content-type": "application/json" };

let app: TestApp;
let ann: TestUser;

beforeAll(async () => {
  app = await startApp(notesSpec());
  ann = await app.user("ann", ["Clerk"], { fields: { salary: "SECRET-SALARY" } });
});
afterAll(() => app.close());

async function newNote() {
  return `${NOTES}/${(await ann.post(NOTES, { title: "Plain" })).body.id}`;
}

describe("a record", () => {
  test("is created, read, changed and deleted", async () => {
    const created = await ann.post(NOTES, { title: "Première ☕", amount: 12.5 });
    expect(created.status).toBe(201);
    expect(created.body).toMatchObject({ title: "Première ☕", amount: "12.50", version: 1, state: "Open" });
    expect(Object.fromEntries(created.headers)).toMatchObject({
      location: `${NOTES}/${created.body.id}`,
      etag: '"1"',
      "content-type": "application/json; charset=utf-8",
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
    });
    const path = `${NOTES}/${created.body.id}`;
    expect((await ann.get(path)).body).toEqual(created.body);
    const changed = await ann.patch(path, { title: "Second" });
    expect([changed.status, changed.headers.get("etag"), changed.body.title]).toEqual([200, '"2"', "Second"]);
    expect(await ann.delete(path)).toMatchObject({ status: 204, text: "" });
    expectProblem(await ann.get(path), 404, "NOT_FOUND");
  });

  test("carries _view only when asked", async () => {
    const path = await newNote();
    expect((await ann.get(path)).body._view).toBeUndefined();
    for (const reply of [
      await ann.get(`${path}?view=true`),
      await ann.post(`${NOTES}?view=true`, { title: "A" }),
      await ann.patch(`${path}?view=true`, { title: "B" }),
      await ann.post(`${path}/actions/close?view=true`),
    ]) {
      expect(reply.body._view.required).toContain("title");
    }
  });

  test("keeps every digit of a JSON number", async () => {
    const reply = await ann.post(
      NOTES,
      Buffer.from('{"title":"Big","amount":9007199254740993.01}'),
      JSON_TYPE,
    );
    expect(reply.body.amount).toBe("9007199254740993.01");
    const tooFine = await ann.post(
      NOTES,
      Buffer.from('{"title":"x","amount":0.1000000000000000001}'),
      JSON_TYPE,
    );
    expectProblem(tooFine, 422, "INVALID");
  });

  test("has a history that names the channel", async () => {
    const path = await newNote();
    await ann.post(`${path}/actions/close`);
    const first = (await ann.get(`${path}/history?limit=1`)).body;
    expect(first.items).toMatchObject([{ operation: "close", via: "api", by: { id: ann.id } }]);
    const second = (await ann.get(`${path}/history?after=${encodeURIComponent(first.next)}`)).body;
    expect(second).toMatchObject({ items: [{ operation: "create" }], next: null });
  });
});

describe("If-Match", () => {
  test("stops each kind of write, in the specification's own words", async () => {
    const path = await newNote();
    const stale = { "if-match": '"7"' };
    for (const reply of [
      await ann.patch(path, { title: "Lost" }, stale),
      await ann.post(`${path}/actions/close`, undefined, stale),
      await ann.delete(path, stale),
    ]) {
      expectProblem(reply, 412, "STALE", /Someone got there first/);
    }
    expect((await ann.get(path)).body.version).toBe(1);
  });

  test.each([
    ['"1"', 200],
    ['W/"1"', 200],
    ["*", 200],
    ["1", 400],
    ['"1", "2"', 400],
    ['"one"', 400],
    ["", 400],
  ])("%j gives %i", async (value, status) => {
    expect((await ann.patch(await newNote(), { title: "New" }, { "if-match": value })).status).toBe(status);
  });
});

test("an Idempotency-Key makes a create happen once", async () => {
  const key = { "idempotency-key": "only-once" };
  const replies = await Promise.all([1, 2, 3].map(() => ann.post(NOTES, { title: "Once" }, key)));
  expect(new Set(replies.map((reply) => `${reply.status} ${reply.headers.get("location")}`)).size).toBe(1);
  expect(replies[0]?.status).toBe(201);
  expectProblem(await ann.post(NOTES, { title: "Other" }, key), 422, "INVALID");
  for (const bad of ["k".repeat(256), "", "clé"]) {
    const reply = await ann.post(NOTES, { title: "x" }, { "idempotency-key": bad });
    expectProblem(reply, 400, "BAD_REQUEST", /Idempotency-Key/);
  }
});

test("an Idempotency-Key makes an update and a delete happen once, though the version has moved on", async () => {
  const path = await newNote();
  const { version } = (await ann.get(path)).body;
  const headers = { "idempotency-key": "again", "if-match": `"${version}"` };
  for (const _ of [1, 2])
    expect((await ann.patch(path, { title: "New" }, headers)).body.version).toBe(version + 1);
  const other = await ann.patch(path, { title: "Other" }, headers);
  expect(other.body.errors).toMatchObject([{ code: "INVALID", field: "Idempotency-Key" }]);
  for (const _ of [1, 2]) expect((await ann.delete(path, { "idempotency-key": "again" })).status).toBe(204);
  expect((await ann.delete(path)).status).toBe(404);
});

test.each([{}, JSON_TYPE, { "content-type": "application/x-www-form-urlencoded" }])(
  "an action needs no body, with headers %j",
  async (headers) => {
    const path = await newNote();
    expect((await ann.post(`${path}/actions/close`, undefined, headers)).body.state).toBe("Closed");
    expectProblem(await ann.post(`${path}/actions/reopen`, undefined, headers), 422, "REQUIRED");
    expect((await ann.post(`${path}/actions/reopen`, { reason: "Oops" })).body.reason).toBe("Oops");
  },
);

test("lists and totals take their options", async () => {
  const bob = await app.user("bob", ["Clerk"]);
  for (const [title, amount] of [
    ["apple", 1],
    ["pear", 2],
    ["plum", 4],
  ])
    await bob.post(NOTES, { title, amount });
  const page = async (query: string) => (await bob.get(`${NOTES}?${query}`)).body;
  const first = await page("where=amount+>+1&sort=-amount&limit=1&count=true");
  expect(first).toMatchObject({ items: [{ title: "plum" }], count: 2 });
  const rest = await page(`where=amount+>+1&sort=-amount&after=${encodeURIComponent(first.next)}`);
  expect(rest).toEqual({ items: [expect.objectContaining({ title: "pear" })], next: null });
  expect((await page("search=apple")).items).toMatchObject([{ title: "apple" }]);
  await bob.post(`${NOTES}/${first.items[0].id}/actions/close`);
  expect(await page("screen=open&limit=0&count=true")).toMatchObject({ items: [], count: 2 });
  expect((await bob.get("/api/totals/note?measure=sum:amount&by=state&where=amount>1")).body.items).toEqual(
    expect.arrayContaining([
      { key: "Open", value: "2.00" },
      { key: "Closed", value: "4.00" },
    ]),
  );
});

test("a form gets a preview and choices", async () => {
  const preview = await ann.post(`${NOTES}/preview`, { amount: "3" });
  expect(preview.status).toBe(200);
  expect(preview.body).toMatchObject({ amount: "3.00", _errors: [{ field: "title", code: "REQUIRED" }] });
  const choices = await ann.post(`${NOTES}/choices`, { field: "folder" });
  expect(choices.body).toMatchObject({ items: [{ title: "Inbox" }], more: false });
});

describe("/api/app", () => {
  test("tells a stranger only what a stranger may use", async () => {
    const { body } = await app.anonymous.get("/api/app");
    expect(body).toMatchObject({ name: "Notes", user: null, roles: [], screens: [], demoAccounts: null });
    expect(body).toMatchObject({ entities: [{ name: "folder" }], maxUploadBytes: 25 * 2 ** 20 });
    expect(body.gaps).toEqual([
      { section: 7, title: expect.stringMatching(/calls/), hint: expect.any(String) },
    ]);
  });

  test("tells a user who they are, and nothing else from their row", async () => {
    const { body, text } = await ann.get("/api/app");
    expect(body.user).toEqual({ id: ann.id, name: "ann", email: ann.email, roles: ["Clerk"] });
    expect(body).toMatchObject({ screens: [{ route: "/open" }], roles: [] });
    expect(text).not.toContain("SECRET-SALARY");
  });

  test("lists the roles for an Admin", async () => {
    expect((await ann.get("/api/app")).body.needsAdmin).toBe(true);
    const { body } = await (await app.user("root", ["Admin"])).get("/api/app");
    expect(body.needsAdmin).toBe(false);
    expect(body.roles).toContainEqual({
      name: "Clerk",
      who: "Writes notes",
      creates: ["note"],
      reads: ["note"],
    });
  });
});

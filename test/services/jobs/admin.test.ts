import { expect, test, vi } from "vitest";
import { sweepOldRows } from "../../../src/services/jobs/cleanup.ts";
import { NO_SUCH_ID, ok, outcome, records, times } from "../../runtime/engine/support.ts";
import { DAY, HOUR } from "../../support/clock.ts";
import { fromStart, gate, orderSpec, startFixture, startMailFixture } from "./support.ts";

const MARKER = "xylophone";

/** Admin may not read orders. The clerk's order has a failed call and a waiting timer. */
async function startOffice(tries = 1) {
  const answer: { status: number; held?: Promise<void> } = { status: 500 };
  const fixture = await startFixture(
    {
      entities: `
        ### Order
        Field | Type | Default
        Name | text
        Ready | boolean
        Answers | integer | 0`,
      states: `
        ### Order
        - Starts: Open
        - Ends: Late
        Action | From | To | By | After
        Expire | Open | Late | timer | duration("PT1H")`,
      validations: `
        Entity | Rule | On | Error
        Order | ready | Expire | "{name} is not ready."`,
      grants: `
        Role | Who
        Clerk | Keeps orders
        Viewer | Sees some of them

        Role | Can | Entity | Fields
        Clerk | read, create, update | Order
        Viewer | read | Order | Name`,
      calls: `
        ### Send
        - For: Order
        - On: create
        - Request: POST {env.URL}/{name}
        - Body: { name: name }
        - Then: answers := answers + 1`,
      constants: `Name | Value\nCALL_TRIES | ${tries}`,
    },
    { handler: async ({ body }) => (await answer.held) ?? { status: answer.status, body } },
  );
  const clerk = await fixture.app.user("clerk", ["Clerk"]);
  const order = records(clerk, "order");
  const id = await order.add({ name: MARKER });
  await fixture.pass();
  const call = `/api/operations/calls/${(await fixture.calls())[0]?.id}`;
  const timer = `/api/operations/timers/${(await fixture.timers())[0]?.id}`;
  return { ...fixture, answer, clerk, order, id, call, timer };
}

test("only Admin reaches the operations", async () => {
  const { app, clerk, call, timer, refused } = await startOffice();
  for (const [client, told] of [
    [clerk, "403 FORBIDDEN"],
    [app.anonymous, "401 UNAUTHENTICATED"],
  ] as const) {
    for (const path of ["", "/calls", "/timers", "/outbox"]) {
      expect(await outcome(client.get(`/api/operations${path}`)), path).toBe(told);
    }
    for (const path of [call, timer].flatMap((job) => [`${job}/retry`, `${job}/cancel`])) {
      expect(await refused(() => client.post(path)), path).toBe(told);
    }
  }
});

test("an Admin who may not read a record learns none of its data from its jobs", async () => {
  const { admin, id, pass, calls, timers, summary } = await startOffice();
  await pass(HOUR);
  const jobs = [...(await calls()), ...(await timers())];
  expect(jobs).toMatchObject(Array(2).fill({ record: { id, title: null }, tries: [{ succeeded: false }] }));
  expect(JSON.stringify(jobs)).not.toContain(MARKER);
  expect(await summary()).toMatchObject({
    calls: { waiting: 0, retrying: 0, failed: 1 },
    timers: { waiting: 0, retrying: 1 },
  });
  expect(await outcome(admin.get(`/api/records/order/${id}/jobs`))).toMatch(/^40[34]/);
});

test("a record's jobs show to those who read all of it, without their tries", async () => {
  const { app, clerk, id, order } = await startOffice();
  await order.add();
  const path = `/api/records/order/${id}/jobs`;
  const plain = { tries: [], blocked: null, canRetry: false, canCancel: false };
  expect((await ok(clerk.get(path))).items).toMatchObject([
    { kind: "timer", label: "Expire", ...plain },
    { kind: "call", label: "Send", status: "failed", ...plain },
  ]);
  expect((await ok((await app.user("viewer", ["Viewer"])).get(path))).items).toEqual([]);
  expect(await outcome(clerk.get(`/api/records/order/${NO_SUCH_ID}/jobs`))).toBe("404 NOT_FOUND");
});

test("a failed call is sent again under its key, once however often Retry is pressed", async () => {
  const { admin, answer, call, pass, requests, calls, order, id } = await startOffice();
  answer.status = 200;
  await times(5, () => admin.post(`${call}/retry`));
  await pass();
  expect(await calls()).toMatchObject([
    { status: "done", canRetry: false, canCancel: false, tries: [{ succeeded: true }, { succeeded: false }] },
  ]);
  for (const verb of ["retry", "cancel"]) expect((await admin.post(`${call}/${verb}`)).status).toBe(409);
  await pass(DAY);
  const [first, ...others] = requests.map(({ headers }) => headers["idempotency-key"]);
  expect(others).toEqual([first]);
  expect((await order.read(id)).answers).toBe(1);
});

test("a cancelled call is not tried again", async () => {
  const { admin, call, pass, requests } = await startOffice(10);
  expect(await ok(admin.post(`${call}/cancel`))).toMatchObject({ status: "cancelled", dueAt: null });
  await pass(DAY);
  expect(requests).toHaveLength(1);
});

test("a call that is cancelled during a try that fails stays cancelled", async () => {
  const { admin, answer, call, pass, requests, calls } = await startOffice(10);
  const { opened, open } = gate();
  answer.held = opened;
  await ok(admin.post(`${call}/retry`));
  await vi.waitUntil(() => requests.length === 2, { timeout: 20_000 });
  await ok(admin.post(`${call}/cancel`));
  open();
  await pass(DAY);
  expect(await calls()).toMatchObject([{ status: "cancelled" }]);
  expect(requests).toHaveLength(2);
});

test("a call that is cancelled during a try that succeeds is done, with its Then", async () => {
  const { admin, answer, call, pass, requests, calls, order, id } = await startOffice(10);
  const { opened, open } = gate();
  Object.assign(answer, { held: opened, status: 200 });
  await ok(admin.post(`${call}/retry`));
  await vi.waitUntil(() => requests.length === 2, { timeout: 20_000 });
  await ok(admin.post(`${call}/cancel`));
  open();
  await pass(DAY);
  expect(await calls()).toMatchObject([{ status: "done" }]);
  expect((await order.read(id)).answers).toBe(1);
});

test("a cancelled timer does not fire, even after an edit", async () => {
  const { admin, timer, pass, order, id } = await startOffice();
  await ok(admin.post(`${timer}/cancel`));
  await ok(order.update(id, { ready: true }));
  await pass(DAY);
  expect((await order.read(id)).state).toBe("Open");
});

test("Retry tries a failing timer now, and brings no waiting one forward", async () => {
  const { admin, timer, pass, timers } = await startOffice();
  expect((await admin.post(`${timer}/retry`)).status).toBe(409);
  await pass(HOUR);
  await ok(admin.post(`${timer}/retry`));
  await pass();
  expect((await timers())[0]?.tries).toHaveLength(2);
});

test.each(["calls", "timers"])("the list of %s pages through equal times", async (kind) => {
  const { admin, order, pass } = await startOffice();
  await times(6, () => order.add());
  await pass();
  const ids: string[] = [];
  for (let query: string | null = ""; query !== null; ) {
    const { items, next } = await ok(admin.get(`/api/operations/${kind}?limit=3${query}`));
    ids.push(...items.map(({ id }: { id: string }) => id));
    query = next && `&after=${encodeURIComponent(next)}`;
  }
  expect([ids.length, new Set(ids).size]).toEqual([7, 7]);
  for (const query of ["status=constructor", "limit=x", "limit=100000", "after=%00"]) {
    expect((await admin.get(`/api/operations/${kind}?${query}`)).status, query).toBeLessThan(500);
  }
  expect(await outcome(admin.post(`/api/operations/${kind}/${NO_SUCH_ID}/retry`))).toBe("404 NOT_FOUND");
});

test("what a function throws goes to the log, and not to Admin", async () => {
  const { of, pass, calls, logged } = await startFixture(
    orderSpec("", { calls: "### Price\n- For: Order\n- On: create\n- Run: price\n- Body: name" }),
    { functions: { price: (name) => Promise.reject(new RangeError(`No price for ${name}`)) } },
  );
  await of("order").add({ name: MARKER });
  await pass();
  const told = (await calls())[0]?.tries[0]?.outcome;
  expect(told).toContain("RangeError");
  expect(told).not.toContain(MARKER);
  expect(logged.join()).toContain(MARKER);
});

test("a record's timer does not tell a date that another record hides", async () => {
  const { app } = await startFixture({
    entities: `
      ### Plan
      Field | Type
      Name | text
      Deadline | date-time
      ### Task
      Field | Type
      Name | text
      Plan | Plan`,
    states: `
      ### Task
      - Starts: Open
      - Ends: Late
      Action | From | To | By | After
      Expire | Open | Late | timer | plan.deadline`,
    grants: `
      Role | Who
      Boss | Plans
      Clerk | Works

      Role | Can | Entity | Fields
      Boss | read, create | Plan, Task
      Clerk | read | Task
      Clerk | read | Plan | Name`,
  });
  const boss = await app.user("boss", ["Boss"]);
  const plan = await records(boss, "plan").add({ deadline: fromStart(DAY) });
  const path = `/api/records/task/${await records(boss, "task").add({ plan })}/jobs`;
  expect((await ok(boss.get(path))).items).toMatchObject([{ dueAt: fromStart(DAY) }]);
  expect((await ok((await app.user("clerk", ["Clerk"])).get(path))).items).toEqual([]);
});

test("after 30 days, calls that are done are removed, and failed ones stay", async () => {
  const { app, answer, order, pass, calls } = await startOffice();
  answer.status = 200;
  await order.add({ name: "Second" });
  const statusesAfter = async (days: number) => {
    await pass(days * DAY);
    await sweepOldRows({ engine: app.engine });
    return (await calls()).map(({ status }) => status);
  };
  expect(await statusesAfter(29)).toEqual(["done", "failed"]);
  expect(await statusesAfter(2)).toEqual(["failed"]);
});

test("a failed invitation says whom and why, is found by either, and shows on the user's page to Admin alone", async () => {
  const { app, admin, pass, calls } = await startMailFixture(orderSpec(), (to) =>
    to.startsWith("zoe") ? 550 : null,
  );
  const [zoe, ann] = [await app.user("zoe"), await app.user("ann")];
  for (const { id } of [zoe, ann]) await admin.post(`/api/users/${id}/invitation`);
  await pass();
  const failed = { status: "failed", recipient: zoe.email, record: { id: zoe.id, title: "zoe" } };
  for (const search of ["ZOE", "zoe@", "invitation unknown"])
    expect(await calls(`?limit=1&search=${encodeURIComponent(search)}`), search).toMatchObject([failed]);
  const first = await ok(admin.get("/api/operations/calls?search=invitation&limit=1"));
  const both = [...first.items, ...(await calls(`?search=invitation&after=${first.next}`))];
  expect(both.map(({ status }) => status).sort()).toEqual(["done", "failed"]);
  expect((await ok(admin.get(`/api/records/user/${zoe.id}/jobs`))).items).toMatchObject([failed]);
  expect((await ok(zoe.get(`/api/records/user/${zoe.id}/jobs`))).items).toEqual([]);
});

test("a search of calls does not find one by a title that Admin may not read", async () => {
  const { calls } = await startOffice();
  expect([await calls(`?search=${MARKER}`), await calls("?search=send")]).toMatchObject([
    [],
    [{ label: "Send" }],
  ]);
});

import { expect, test } from "vitest";
import { verify } from "../../src/verify/verify.ts";
import { DAY } from "../support/clock.ts";
import { act, create, list, ok, refusal, startHowTo } from "./support.ts";

// Each test asserts what its page in docs/how-to says below its snippet.

test("deadlines", async () => {
  // The clocks go forward on Sunday.
  const { app, waitUntil } = await startHowTo("deadlines", { at: "2026-03-27T15:00:00Z" });
  const ann = await app.user("Ann", ["Admin"]);
  const leak = await create(ann, "case", { subject: "Leak" });
  const due = async () => (await ok(ann.get(leak.path))).due;
  expect(await due()).toBe("2026-03-30T14:00:00.000Z");
  await create(ann, "holiday", { day: "2026-03-30" });
  expect(await due()).toBe("2026-03-31T14:00:00.000Z");
  expect(await waitUntil("2026-03-31T09:00:00Z")).toEqual([]);

  await ok(act(ann, leak, "ask"));
  expect(await due()).toBeNull();
  expect(await waitUntil("2026-04-07T14:00:00Z")).toEqual([]);
  await ok(act(ann, leak, "resume"));
  expect(await waitUntil("2026-04-08T10:59:00Z")).toEqual([]);
  expect(await waitUntil("2026-04-08T11:00:00Z")).toEqual(["ann@example.com: Leak is late"]);
  for (const typed of [{ time_left: "PT80H" }, { running_since: "2030-01-01T00:00:00Z" }])
    expect(await refusal(ann.post("/api/records/case", typed))).toBe("403 FORBIDDEN");
});

test("recurring work", async () => {
  const { app, waitUntil } = await startHowTo("recurring-work", { at: "2026-01-20T12:00:00Z" });
  const ann = await app.user("Ann");
  const oak = await create(ann, "contract", { customer: "Oak", fee: 100, start: "2026-01-31" });
  await create(ann, "contract", { customer: "Elm", fee: 7, start: "2026-03-01" });
  const months = async () =>
    (await list(ann, "month", { sort: "first_day" })).map(
      ({ first_day, billed }) => `${first_day} ${billed}`,
    );
  await waitUntil("2026-02-01T12:00:00Z");
  expect(await months()).toEqual(["2026-01-01 100.00"]);

  await waitUntil("2026-05-01T12:00:00Z");
  await ok(act(ann, oak, "end"));
  await waitUntil("2026-06-01T12:00:00Z");
  const bills = await list(ann, "bill", { sort: "day", where: 'contract.customer = "Oak"' });
  expect(bills.map(({ day }) => day)).toEqual(["2026-01-31", "2026-02-28", "2026-03-31", "2026-04-30"]);
  expect(await months()).toEqual([
    "2026-01-01 100.00",
    "2026-02-01 100.00",
    "2026-03-01 107.00",
    "2026-04-01 107.00",
    "2026-05-01 7.00",
  ]);
});

test("hierarchies", async () => {
  const { app } = await startHowTo("hierarchies");
  const [ceo, sam, olga, ann] = [
    await app.user("Cleo", ["Admin"]),
    await app.user("Sam"),
    await app.user("Olga"),
    await app.user("Ann"),
  ];
  const add = (name, parent, head) => create(ceo, "department", { name, parent: parent?.id, head: head?.id });
  const acme = await add("Acme", null, ceo);
  const sales = await add("Sales", acme, sam);
  const operations = await add("Operations", acme, olga);
  const north = await add("North", sales, null);
  const buy = (person, amount) => create(person, "purchase", { what: "Desk", department: north.id, amount });
  const seenBy = async (person) =>
    (await list(person, "department", { sort: "path" })).map(
      ({ path, spent = "hidden" }) => `${path}: ${spent}`,
    );

  const desk = await buy(ann, 300);
  expect(await refusal(act(olga, desk, "approve"))).toBe("404 NOT_FOUND");
  await ok(act(sam, desk, "approve"));
  const own = await buy(sam, 50);
  expect(await refusal(act(sam, own, "approve"))).toBe("409 NOT_NOW");
  await ok(act(ceo, own, "approve"));
  expect(await seenBy(sam)).toEqual([
    "Acme: hidden",
    "Acme / Operations: hidden",
    "Acme / Sales: 350.00",
    "Acme / Sales / North: 350.00",
  ]);

  await ok(ceo.patch(north.path, { parent: operations.id }));
  expect(await seenBy(ceo)).toEqual([
    "Acme: 350.00",
    "Acme / Operations: 350.00",
    "Acme / Operations / North: 350.00",
    "Acme / Sales: 0.00",
  ]);
  expect([(await sam.get(desk.path)).status, (await olga.get(desk.path)).status]).toEqual([404, 200]);
  for (const { id } of [north, acme])
    expect((await ceo.patch(acme.path, { parent: id })).text).toContain("cannot be below itself");
});

test("several companies", async () => {
  const { app } = await startHowTo("several-companies");
  const admin = await app.user("Admin", ["Admin"]);
  async function start(code: string) {
    const company = await create(admin, "company", { code });
    const clerk = await app.user(code);
    await ok(admin.patch(`/api/records/user/${clerk.id}`, { company: company.id }));
    const customer = await create(clerk, "customer", { name: "Oak" });
    const invoice = await create(clerk, "invoice", { customer: customer.id, amount: 10 });
    return { company, clerk, customer, invoice };
  }
  const [a, b] = [await start("A"), await start("B")];
  const numbers = async (person) => (await list(person, "invoice")).map(({ number }) => number);
  expect(await Promise.all([a.clerk, b.clerk, admin].map(numbers))).toEqual([["A-001"], ["B-001"], []]);
  expect(await refusal(a.clerk.get(b.invoice.path))).toBe("404 NOT_FOUND");
  expect(await refusal(a.clerk.patch(a.invoice.path, { company: b.company.id }))).toBe("403 FORBIDDEN");
  expect((await a.clerk.patch(a.invoice.path, { customer: b.customer.id })).status).toBe(422);
  expect(await refusal(admin.post("/api/records/customer", { name: "Elm" }))).toBe("403 FORBIDDEN");
  expect((await verify(app.engine.model, { findings: false })).promises).toMatchObject([
    { result: "proved" },
  ]);
});

test("retention", async () => {
  const { app, wait, waitUntil } = await startHowTo("retention", { at: "2026-01-15T12:00:00Z" });
  const rita = await app.user("Rita", ["Recruiter"]);
  const apply = (name, more = {}) =>
    create(rita, "application", {
      job: `${name}-job`,
      name: `${name}-name`,
      letter: `${name}-letter`,
      ...more,
    });
  const stored = async () =>
    [...new Set((await app.storedText()).match(/(ivy|holly|fern)-(job|name|letter)/g))].sort();
  const [ivy, holly, fern] = [
    await apply("ivy"),
    await apply("holly", { on_hold: true }),
    await apply("fern"),
  ];
  for (const each of [ivy, holly]) await ok(act(rita, each, "decide"));
  await ok(rita.delete(fern.path));
  await wait(29 * DAY);
  expect(await stored()).toContain("fern-name");

  const held = ["holly-job", "holly-letter", "holly-name"];
  await waitUntil("2026-07-15T11:59:00Z");
  expect(await stored()).toEqual([...held, "ivy-job", "ivy-letter", "ivy-name"]);
  await waitUntil("2026-07-15T12:00:00Z");
  expect(await stored()).toEqual([...held, "ivy-job"]);
  expect(await ok(rita.get(ivy.path))).toMatchObject({ name: "Removed", letter: null });
  await waitUntil("2028-07-15T12:00:00Z");
  expect(await stored()).toEqual(held);
  await ok(rita.patch(holly.path, { on_hold: false }));
  await wait();
  expect(await stored()).toEqual(["holly-job"]);
});

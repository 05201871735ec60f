import { expect, test } from "vitest";
import { act, create, list, ok, refusal, startHowTo } from "./support.ts";

// Each test asserts what its page in docs/how-to says below its snippet.

test("approval chains", async () => {
  const { app } = await startHowTo("approval-chains");
  const [mia, bea, bo] = [await app.user("Mia", ["Admin"]), await app.user("Bea"), await app.user("Bo")];
  const [cy, ann] = [await app.user("Cy"), await app.user("Ann", [], { fields: { manager: mia.id } })];
  const draft = (by, amount) => create(by, "request", { what: "Desk", amount });
  const submit = async (by, amount) => act(by, await draft(by, amount), "submit");
  const approvals = ({ id }) => list(ann, "approval", { where: `request.id = "${id}"`, sort: "id" });
  const route = async (request) =>
    (await approvals(request)).map((each) => `${each.approver.title} ${each.state}`);
  async function decide(by, request, action = "approve") {
    const { id } = (await approvals(request)).find(({ approver }) => approver.id === by.id);
    return act(by, { path: `/api/records/approval/${id}` }, action);
  }
  const stateOf = async ({ id }) => (await ok(ann.get(`/api/records/request/${id}`))).state;

  expect(await refusal(submit(ann, 1))).toBe("422 INVALID");
  await create(mia, "step", { level: 1, from_amount: 0, needed: 1 });
  const approvers = [bea.id, bo.id, cy.id];
  const board = await create(mia, "step", { level: 2, from_amount: 5000, approvers, needed: 2 });
  expect(await refusal(submit(mia, 1))).toBe("422 INVALID");
  expect(await route(await ok(submit(ann, 4999)))).toEqual(["Mia Pending"]);

  const [large, refused] = [await ok(submit(ann, 5000)), await ok(submit(ann, 5000))];
  await ok(mia.patch(board.path, { approvers: [ann.id, mia.id, bea.id], needed: 1 }));
  expect(await route(await ok(submit(ann, 5000)))).toEqual(["Mia Pending", "Bea Queued"]);
  expect(await refusal(decide(bea, large))).toBe("409 WRONG_STATE");
  for (const by of [mia, cy]) await ok(decide(by, large));
  expect(await stateOf(large)).toBe("Submitted");
  await ok(decide(bea, large));
  expect(await route(large)).toEqual(["Mia Approved", "Bea Approved", "Bo Not needed", "Cy Approved"]);
  await ok(decide(mia, refused, "reject"));
  expect([await stateOf(large), await stateOf(refused)]).toEqual(["Approved", "Rejected"]);
  expect(await route(refused)).toEqual(["Mia Rejected", "Bea Not needed", "Bo Not needed", "Cy Not needed"]);
});

test("currencies", async () => {
  const { app } = await startHowTo("currencies");
  const ann = await app.user("Ann");
  const bill = (currency, amount, dated = "2026-03-02") => ({ what: "Parts", dated, currency, amount });
  const rate = await create(ann, "exchange_rate", { currency: "EUR", day: "2026-03-01", rate: "0.85" });
  await create(ann, "exchange_rate", { currency: "EUR", day: "2026-03-03", rate: "0.99" });
  expect(await refusal(ann.post("/api/records/bill", bill("JPY", "100.50")))).toBe("422 INVALID");
  const paid = await create(ann, "bill", bill("EUR", "10.10"));
  await create(ann, "bill", bill("EUR", 100));
  await create(ann, "bill", bill("GBP", 1));
  expect(await refusal(act(ann, await create(ann, "bill", bill("JPY", 500)), "pay"))).toBe("409 NOT_NOW");

  await ok(act(ann, paid, "pay"));
  await ok(ann.patch(rate.path, { rate: "0.9" }));
  expect((await list(ann, "bill", { sort: "id" })).map(({ value }) => value)).toEqual([
    "8.59",
    "90.00",
    "1.00",
    null,
  ]);
  const totals = async (field) => (await ok(ann.get(`/api/totals/bill?measure=sum:${field}`))).items;
  expect(await totals("value")).toMatchObject([{ value: "99.59" }]);
  expect((await totals("amount")).map(({ currency, value }) => `${currency} ${value}`)).toEqual([
    "EUR 110.10",
    "GBP 1.00",
    "JPY 500",
  ]);
});

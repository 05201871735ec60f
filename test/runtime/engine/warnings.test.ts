import { afterAll, beforeAll, expect, test } from "vitest";
import { createClient } from "../../../src/client/index.ts";
import { expectMarked, table } from "../../language/compiler/support.ts";
import { mcpOf } from "../../server/api-schema/support.ts";
import { sendImport } from "../../services/transfer/support.ts";
import { everythingStored, failuresOf, type Opened, ok, open, records } from "./support.ts";

const SPEC = {
  entities: `
    ### Centre
    Field | Type
    Budget | integer
    ### Order
    Field | Type | Formula
    Name | text
    Centre | Centre
    Total | integer | sum(lines.amount)
    ### Line
    Field | Type
    Order | part of Order as lines
    Amount | integer`,
  states: `
    ### Order
    - Starts: Open
    - Ends: Sent
    Action | From | To | By
    Send | Open | Sent | Member`,
  validations: `
    Entity | Rule | On | Field | Error | Level
    Order | total <= centre.budget | | Lines | OVER | warn
    Line | amount < 50 | | Amount | DEAR | Warn
    Line | amount != 13 | Send | Amount | UNLUCKY | warn
    Order | name != "bad" | | Name | UNCONFIRMED`,
  grants: `
    Role | Can | Entity
    Admin | read, create, update | Centre
    Member | read, create, update | Order`,
  errors: `
    Code | Status | Message
    OVER | 403 | {total} is over {centre.budget}.
    DEAR | | {amount} is dear.
    UNLUCKY | | Unlucky.
    UNCONFIRMED | 422 | {name} is the author's own error.`,
};

let opened: Opened;
let ann: Opened["admin"];
beforeAll(async () => {
  opened = await open(SPEC);
  ann = await opened.app.user("ann");
});
afterAll(() => opened.app.close());

const ORDERS = "/api/records/order";
const lines = (...amounts: number[]) => amounts.map((amount) => ({ amount }));
const confirmedFor = async (reader: Opened["admin"], id: string) =>
  (await ok(records(reader, "order").history(id))).items.map(({ confirmed }) => confirmed);

test("a write goes through once all of its warnings are confirmed, under the same key", async () => {
  const { admin, app, of } = opened;
  const input = { centre: await of("centre").add({ budget: 10 }), lines: lines(1, 60) };
  const send = (confirm: string) =>
    admin.post(`${ORDERS}?confirm=${confirm}`, input, { "idempotency-key": "k" });
  const before = await everythingStored(app);
  for (const confirm of ["", "OVER", "all"]) {
    const { status, body } = await send(confirm);
    expect([status, body.code, failuresOf(body.errors)]).toEqual([
      409,
      "UNCONFIRMED",
      "OVER@lines DEAR@lines.1.amount",
    ]);
    expect(body.errors[0].detail).toBe("61 is over 10.");
  }
  expect(await everythingStored(app)).toEqual(before);
  const { id } = await ok(send("DEAR,UNLUCKY,OVER"));
  expect((await ok(send(""))).id).toBe(id);

  // Neither an edit of something else nor a write to another record asks again.
  await ok(of("order").update(id, { name: "Desk" }));
  await ok(of("centre").update(input.centre, { budget: 5 }));
  expect(await confirmedFor(admin, id)).toEqual([undefined, ["OVER", "DEAR"]]);
  // Ann may not read the budget, which OVER would tell her about.
  expect(await confirmedFor(ann, id)).toEqual([undefined, ["DEAR"]]);
  const { body } = await records(ann, "order").update(id, { lines: lines(7) });
  expect(body.errors).toMatchObject([{ code: "OVER", detail: "7 is over ." }]);
});

test("an error comes before any warning, and one called UNCONFIRMED keeps its meaning", async () => {
  const { status, body } = await ann.post(`${ORDERS}?confirm=UNCONFIRMED,DEAR`, {
    name: "bad",
    lines: lines(60),
  });
  expect([status, failuresOf(body.errors), body.detail]).toEqual([
    422,
    "UNCONFIRMED@name",
    "bad is the author's own error.",
  ]);
});

test("the typed client and MCP confirm an action's warning about a part", async () => {
  const client = createClient({ baseUrl: opened.app.url, token: ann.token });
  const add = async () => (await client.create("order", { lines: lines(13) })).id;
  const [first, second] = [await add(), await add()];
  await expect(client.act("order", first, "send")).rejects.toMatchObject({
    code: "UNCONFIRMED",
    errors: [{ code: "UNLUCKY" }],
  });
  expect(await client.act("order", first, "send", {}, { confirm: ["UNLUCKY"] })).toMatchObject({
    state: "Sent",
  });

  const { call } = await mcpOf(opened.app.url, ann.token);
  expect((await call("send_order", { id: second })).body.code).toBe("UNCONFIRMED");
  expect((await call("send_order", { id: second, _confirm: "UNLUCKY" })).body.state).toBe("Sent");
  expect(await confirmedFor(ann, second)).toEqual([["UNLUCKY"], undefined]);
});

test("an import lists every warning at its row, and stores nothing until they are confirmed", async () => {
  const id = await records(ann, "order").add();
  const csv = `Order,Amount\n${id},70\n${id},1\n${id},80`;
  const warnings = [2, 4].map((row) => ({ row, column: "Amount", code: "DEAR" }));
  const report = { stored: false, warningCount: 2, warnings, unconfirmed: ["DEAR"] };
  expect(await sendImport(ann, "line", csv, { dryRun: true })).toMatchObject({ status: 200, body: report });
  expect(await sendImport(ann, "line", csv)).toMatchObject({
    status: 409,
    body: { ...report, code: "UNCONFIRMED" },
  });
  expect((await records(ann, "order").read(id)).total).toBe(0);
  expect(await ok(sendImport(ann, "line", csv, { confirm: ["DEAR"] }))).toMatchObject({
    stored: true,
    created: 3,
    warnings,
  });
  expect(await confirmedFor(ann, id)).toEqual([["DEAR"], undefined]);
});

test.for([
  ["bad-value", '«"Too much."» | warn', "section 8"],
  ["bad-value", "«INVALID» | warn", "section 8"],
  ["unknown-value", "INVALID | «warning»", 'Write "warn"'],
])("%s: %s", ([code, cells, advice]) => {
  expectMarked(code, { 5: table("Entity | Rule | Error | Level", `Order | total < 5 | ${cells}`) }, advice);
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { projectFolder } from "../cli/process.ts";
import { readEverything } from "../server/api-schema/contract.ts";
import { withCookie } from "../support/http.ts";
import { examplePath, list, ok } from "./support.ts";

const EXAMPLES = ["expenses", "helpdesk", "orders", "procurement"];

async function demo(name: string) {
  const { url, anonymous } = await projectFolder().serve([examplePath(name), "--demo"]);
  const enter = async (email: string) =>
    withCookie(url, await anonymous.post("/api/demo/session", { email }));
  const { demoAccounts } = await ok(anonymous.get("/api/app"));
  // Every account can open every screen of its menu, and finds something on some.
  const { model } = compileSpec(readFileSync(examplePath(name), "utf8"));
  const filled = new Set<string>();
  for (const { email } of demoAccounts) {
    const client = await enter(email);
    for (const { name: screen } of (await ok(client.get("/api/app"))).screens) {
      const shown = model?.screens.find((each) => each.name === screen);
      if (!shown?.entity) continue;
      if (shown.view.kind === "form" || (await list(client, shown.entity, { screen })).length > 0)
        filled.add(screen);
    }
  }
  const empty = model?.screens.filter(
    (screen) => !["dashboard", "document"].includes(screen.view.kind) && !filled.has(screen.name),
  );
  expect(empty?.map((screen) => screen.name)).toEqual([]);
  // What each set of roles is given agrees with the OpenAPI document that it is given.
  const byRoles = new Map<string, string>(demoAccounts.map(({ roles, email }) => [String(roles), email]));
  for (const email of byRoles.values()) expect(await readEverything(await enter(email))).toBeGreaterThan(0);
  return enter;
}

const statesOf = (records: { state: string }[]) => [...new Set(records.map(({ state }) => state))].sort();

test.each(EXAMPLES)("%s has no gap, and no warning but of what this version does not run", (name) => {
  const { model, gaps, diagnostics } = compileSpec(readFileSync(examplePath(name), "utf8"));
  expect(diagnostics).toEqual([]);
  expect([gaps, model?.name]).toEqual([[], expect.any(String)]);
});

test.each(EXAMPLES)("no cell of %s, and no step of its procedures, is over 160 characters", (name) => {
  const text = readFileSync(examplePath(name), "utf8");
  const cells = (text.match(/^\|.*/gm) ?? []).flatMap((row) => row.split(/(?<!\\)\|/));
  const items = text.match(/(?<=^ *(?:\d+\.|- [A-Z][a-z ]+:) ).*/gm) ?? [];
  expect([cells.length > 100, items.length > 5]).toEqual([true, true]);
  expect([...cells, ...items].filter((each) => each.trim().length > 160)).toEqual([]);
});

test("the expenses demo has reminded its managers, on the outbox page", async () => {
  const enter = await demo("expenses");
  const { items } = await ok((await enter("alex@example.com")).get("/api/operations/outbox"));
  expect(items[0].subject).toMatch(/is waiting for you$/);
});

test("the helpdesk demo has tickets in every state, and ones that were escalated on time", async () => {
  const ruth = await (await demo("helpdesk"))("ruth@example.com");
  const tickets = await list(ruth, "ticket", { sort: "created_at" });
  expect(statesOf(tickets)).toEqual(["Answered", "Closed", "Escalated", "New", "Open", "Solved"]);
  const late = tickets.find(({ state }: { state: string }) => state === "Escalated");
  const { items } = await ok(ruth.get(`/api/records/ticket/${late.id}/history`));
  expect(items).toContainEqual(expect.objectContaining({ operation: "escalate", at: late.answer_by }));
});

test("the orders demo has orders and invoices in every state, and payments from the bank", async () => {
  const orla = await (await demo("orders"))("orla@example.com");
  expect(statesOf(await list(orla, "order"))).toEqual(["Cancelled", "Draft", "Packed", "Placed", "Shipped"]);
  expect(statesOf(await list(orla, "invoice"))).toEqual(["Draft", "Issued", "Overdue", "Paid"]);
  expect(await list(orla, "invoice", { where: 'state = "Overdue" and received > 0' })).toHaveLength(1);
});

test("the procurement demo has requisitions, orders and invoices in every state, and accruals", async () => {
  const enter = await demo("procurement");
  const [tom, farah] = [await enter("tom@example.com"), await enter("farah@example.com")];
  expect(statesOf([...(await list(tom, "requisition")), ...(await list(farah, "requisition"))])).toEqual([
    "Approved",
    "Draft",
    "In approval",
    "Ordered",
    "Rejected",
  ]);
  expect(statesOf(await list(farah, "order"))).toEqual(["Closed", "Part received", "Received", "Sent"]);
  expect(statesOf(await list(farah, "invoice"))).toEqual(["Draft", "Held", "Matched", "Paid", "Released"]);
  expect(await list(farah, "requisition", { where: "over_budget_by > 0" })).toHaveLength(1);
  expect(await list(farah, "accrual")).not.toEqual([]);
});

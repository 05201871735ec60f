import { expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { verify } from "../../src/verify/verify.ts";
import { specOf } from "../runtime/engine/support.ts";

const ENTITIES = `
  ### Order
  Field | Type | Required | Default
  Currency | currency | yes
  Received | money in currency | yes | 0
  Paid | money in currency | yes | 0
  Part | money in currency
  ### Invoice
  Field | Type
  Order | Order
  Due | money in order.currency`;

const GRANTS = `
  Role | Who
  Clerk | Pays
  Auditor | Bills

  Role | Can | Entity | Fields
  Clerk | read, create | Order
  Clerk | update | Order | Currency
  Auditor | read, create | Invoice
  Auditor | read | Order`;

async function resultOf(pay: string, promise: string, entities = ENTITIES) {
  const states = `### Order\n- Starts: Open\nAction | From | To | By | When | Asks | Does
    Receive | Open | | Clerk | | Part | if part > 0 (received := received + part)
    Pay | Open | | Clerk | ${pay}`;
  const grants = `${GRANTS}\n\nPromise | Entity | Never | When\nIt holds | ${promise}`;
  const { model, diagnostics } = compileSpec(specOf({ entities, states, grants }));
  if (!model) expect.unreachable(diagnostics.map(({ message }) => message).join("\n"));
  return (await verify(model, { findings: false })).promises[0].result;
}

const OVERPAID = "Order | exist | paid > received";

test.for([
  ["part > 0 and paid + part <= received | | paid := paid + part", OVERPAID, "proved"],
  ["received >= 0 | | paid := received * 0.5", OVERPAID, "proved"],
  // Half of one yen is rounded to one.
  ["received >= 0 | | paid := received * 0.5", "Order | exist | paid * 2 > received", "broken"],
  ["| | paid := 0.4", 'Order | exist | currency = "JPY" and paid != 0 and paid < 1 and paid > -1', "proved"],
  ["| | paid := 0.004", "Order | exist | paid != 0", "broken"],
])("with %s, %s is %s", async ([pay, promise, result]) => {
  expect(await resultOf(pay, promise)).toBe(result);
});

test("the refusal to change a currency tells of an amount that the writer may not read", async () => {
  const promise = 'Invoice | read Due | not("Auditor" in me.roles)';
  expect(await resultOf("", promise)).not.toBe("proved");
  expect(await resultOf("", promise, ENTITIES.replace("money in order.currency", "money"))).toBe("proved");
});

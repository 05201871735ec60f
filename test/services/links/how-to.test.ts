import { expect, test } from "vitest";
import { verify } from "../../../src/verify/verify.ts";
import { startHowTo } from "../../examples/support.ts";
import { ok, records } from "../../runtime/engine/support.ts";
import { onPostgres } from "../../support/database.ts";
import { holderOf, tokenIn } from "../../support/links.ts";

test("the how-to's supplier confirms an order by the link in their mail, and its promise is proved", async () => {
  const { app, smtp } = await startHowTo("private-links");
  const orders = records(await app.user("bea", ["Buyer"]), "order");
  const id = await orders.add({ goods: "Two desks", email: "oak@example.org", internal_note: "Haggle" });
  await app.jobs.runDue();
  const linked = records(holderOf(app.url, tokenIn(smtp.mails[0].text)), "order");
  const reply = await linked.act(id, "confirm", { delivery_date: "2026-03-09" });
  expect([reply.body.state, reply.text]).toEqual(["Confirmed", expect.not.stringContaining("Haggle")]);
  expect((await ok(orders.history(id))).items[0].address).toBe("oak@example.org");
  if (onPostgres) return;
  const { promises } = await verify(app.engine.model, { findings: false });
  expect(promises.map(({ result }) => result)).toEqual(["proved"]);
});

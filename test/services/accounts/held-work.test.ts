import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { ok, outcome, records, start } from "../../runtime/engine/support.ts";
import { startApp } from "../../support/app.ts";

/** Claims wait for their owner's lead, and name a checker and watchers. */
async function startWithClaims(adminGrant: string) {
  const opened = await start({
    entities: `
      ### User
      Field | Type
      Lead | User

      ### Claim
      Field | Type | Default
      Name | text
      Owner | User | me
      Checker | User
      Watchers | many User

      ### Step
      Field | Type
      Claim | part of Claim as steps
      Doer | User`,
    states: `
      ### Claim
      - Starts: Open
      - Ends: Done
      Action | From | To | By | When
      Approve | Open | Done | Approver | owner.lead = me`,
    grants: `
      Role | Who
      Approver | Approves

      Role | Can | Entity | Where | Fields
      Member | read | User | | Name
      Member | read, create | Claim | owner = me or owner.lead = me
      ${adminGrant}`,
  });
  const { app, admin } = opened;
  const lea = await app.user("Lea", ["Approver"]);
  const ann = await app.user("Ann", [], { fields: { lead: lea.id } });
  await app.user("Gone", [], { fields: { lead: lea.id, active: false } });
  const add = (name: string, fields = {}) => records(ann, "claim").add({ name, ...fields });
  await ok(
    records(lea, "claim").act(
      await add("finished", { checker: lea.id, steps: [{ doer: lea.id }] }),
      "approve",
    ),
  );
  await add("first", { checker: lea.id });
  await add("second", { watchers: [lea.id], steps: [{ doer: lea.id }] });
  const path = `/api/users/${lea.id}/work`;
  async function work() {
    const { items, hidden } = await ok(admin.get(path));
    const lines = items.map(
      ({ entity, field, count, records }) =>
        `${entity}.${field} ${count}: ${records.map(({ title }) => title)}`,
    );
    return { lines: lines.sort(), hidden };
  }
  return { ...opened, lea, ann, add, path, work };
}

test("an Admin sees the unfinished records that name a user or wait for them, active or not", async () => {
  const { app, lea, ann, path, work, add } = await startWithClaims("Admin | read | Claim");
  const lines = [
    "claim.checker 1: first",
    "claim.null 2: first,second",
    "claim.steps 1: second",
    "claim.watchers 1: second",
    "user.lead 1: Ann",
  ];
  expect(await work()).toEqual({ lines, hidden: 0 });
  await app.updateUser(lea.id, { active: false });
  expect(await work()).toEqual({ lines, hidden: 0 });
  for (const name of "cdef") await add(name);
  expect((await work()).lines).toContain("claim.null 6: first,second,c,d,e");
  expect(await outcome(ann.get(path))).toBe("403 FORBIDDEN");
});

test.for([
  ["no grant", "", ["user.lead 1: Ann"], 2],
  ["the name alone", "Admin | read | Claim | | Name", ["user.lead 1: Ann"], 2],
  ["one field", "Admin | read | Claim | | Name, Checker", ["claim.checker 1: first", "user.lead 1: Ann"], 1],
])("what an Admin with %s may not see is only counted", async ([, grant, lines, hidden]) => {
  expect(await (await startWithClaims(grant)).work()).toEqual({ lines, hidden });
});

test.for(["expenses", "helpdesk", "orders", "procurement"])(
  "it can be asked of someone with every role of %s",
  async (name) => {
    const app = await startApp(
      readFileSync(new URL(`../../../examples/${name}.md`, import.meta.url), "utf8"),
      { log() {} },
    );
    onTestFinished(app.close);
    const admin = await app.user(
      "admin",
      app.engine.model.roles.map(({ label }) => label),
    );
    expect(await ok(admin.get(`/api/users/${admin.id}/work`))).toEqual({ items: [], hidden: 0 });
  },
);

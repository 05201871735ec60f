import { expect, test } from "vitest";
import type { Actor } from "../../../src/runtime/engine/api.ts";
import { rows } from "../../../src/runtime/storage/database.ts";
import { addUser } from "../../../src/services/accounts/users.ts";
import { listViews, saveView } from "../../../src/services/collaboration/views.ts";
import { CLI, living } from "./support.ts";

const OLD = {
  entities: `### Claim
    Field | Type | Formula
    Purpose | text
    Number | sequence C{0}
    Kind | one of Travel, Meal
    Watchers | many User
    Receipt | file
    Follows | Claim
    Cost | money | sum(lines.amount)
    ### Line
    Field | Type
    Claim | part of Claim as lines
    Amount | money
    ### Remark
    Field | Type
    Purpose | text
    About | Claim`,
  states: `### Claim
    - Starts: Draft
    Action | From | To | By | After | Does
    Submit | Draft | Sent | Clerk | | call Tell
    Expire | Sent | Draft | timer | duration("P7D")`,
  grants: "Role | Who\nClerk | Staff\n\nRole | Can | Entity\nClerk | read | Claim",
  calls: '### Tell\n- For: Claim\n- Email: "boss@example.com"\n- Subject: New\n\n> See {link}',
};

const NEW = {
  entities: `### Report (was Claim)
    Field | Type | Formula
    Reason (was Purpose) | text
    Code (was Number) | sequence C{0}
    Kind | one of Trip (was Travel), Meal
    Followers (was Watchers) | many User
    Receipts (was Receipt) | files
    Follows | many Report
    Cost | money | sum(items.price)
    ### Item (was Line)
    Field | Type
    Report | part of Report as items
    Price (was Amount) | money
    ### Remark
    Field | Type
    Purpose | text
    About | Report`,
  states: `### Report
    - Starts: Draft
    Action | From | To | By | After | Does
    Submit | Draft | Filed (was Sent) | Officer | | call Tell
    Expire | Filed | Draft | timer | duration("P7D")`,
  grants: "Role | Who\nOfficer (was Clerk) | Staff\n\nRole | Can | Entity\nOfficer | read | Report",
  calls: OLD.calls.replace("Claim", "Report"),
};

async function filled() {
  let now = Date.parse("2026-03-01T09:00:00Z");
  const app = await living(OLD, () => now);
  const engine = app.engine();
  const ann = await addUser(engine, "cli", { name: "Ann", email: "ann@example.com", roles: ["Clerk"] });
  const file = await engine.upload(CLI, { name: "r.txt", type: "text/plain", bytes: Buffer.from("paid") });
  const first = await app.add("claim", { purpose: "First" });
  const id = await app.add("claim", {
    purpose: "Zanzibar",
    kind: "Travel",
    watchers: [ann],
    receipt: file.id,
    follows: first,
    lines: [{ amount: "5" }, { amount: "7" }],
  });
  const remark = await app.add("remark", { about: id });
  await engine.act(CLI, "claim", id, "submit", {});
  now += 86_400_000;
  return { app, ann, file, first, id, remark };
}

test("declared renames keep every value, link, file, history entry, counter, timer and queued call", async () => {
  const { app, ann, file, first, id, remark } = await filled();
  const { changes } = await app.edit(NEW);
  expect(changes).toContain("Rename Claim to Report (2 records).");
  const engine = app.engine();
  expect(await app.read("report", id)).toMatchObject({
    state: "Filed",
    reason: "Zanzibar",
    code: "C2",
    kind: "Trip",
    followers: [{ id: ann }],
    receipts: [file],
    follows: [{ id: first }],
    cost: "12.00",
    items: [{ price: "5.00" }, { price: "7.00" }],
  });
  expect(await app.read("remark", remark)).toMatchObject({ about: { id, title: "Zanzibar" } });
  expect(await app.read("user", ann)).toMatchObject({ roles: ["Officer"] });
  expect(String(Buffer.from((await engine.download(CLI, "report", id, file.id)).bytes))).toBe("paid");
  expect(await app.list("report", { search: "zanz" })).toHaveLength(1);
  expect(await app.history("report", id)).toMatchObject([
    { state: { from: "Draft", to: "Filed" } },
    {
      reason: { to: "Zanzibar" },
      kind: { to: "Trip" },
      receipts: { to: [file] },
      follows: { from: [], to: [{ id: first }] },
      items: { to: [{ price: "5.00" }, { price: "7.00" }] },
    },
  ]);
  const select = (sql: string) => engine.database.read(() => rows(sql));
  expect(await select("SELECT entity, field, last FROM _counter")).toEqual([["report", "code", 2n]]);
  expect(await select("SELECT entity, due_at FROM _timer")).toEqual([["report", "2026-03-08T09:00:00.000Z"]]);
  expect(await select("SELECT entity, content FROM _call")).toEqual([
    ["report", expect.stringContaining(`/records/report/${id}`)],
  ]);
  await expect(engine.delete(CLI, "report", id)).rejects.toMatchObject({ code: "IN_USE" });

  // The marks may stay or go, and the old names are free again.
  expect((await app.edit({ ...NEW, product: "Edited." })).changes).toEqual([]);
  const unmarked = Object.entries(NEW).map(([key, text]) => [key, text.replace(/ \(was \w+\)/g, "")]);
  const bare = Object.fromEntries(unmarked);
  await app.edit({ ...bare, entities: `${bare.entities}\n### Claim\nField | Type\nWatchers | many User` });
  expect(await app.read("claim", await app.add("claim", { watchers: [ann] }))).toMatchObject({ version: 1 });
});

test("saved views follow, and only where the name means what was renamed", async () => {
  const { app } = await filled();
  const ann = (await app.engine().actorByEmail("ann@example.com", "api")) as Actor;
  const view = {
    name: "Mine",
    entity: "claim",
    where: `state in ["Sent"] and kind = "Travel" and purpose != "Travel" and sum(lines.amount) > 1 and count(Remark[item.purpose = "x"]) < count(Claim)`,
    sort: "-purpose,number",
    columns: ["purpose", "created_by.name", "cost"],
    group: "purpose",
    widths: { purpose: 200 },
    sharedWith: "Clerk",
  };
  await app.engine().writeTransaction(ann, (unitOfWork) => saveView(unitOfWork, view));
  await app.edit(NEW);
  const officer = (await app.engine().actorByEmail("ann@example.com", "api")) as Actor;
  const [saved] = (await app.engine().inspect(officer, listViews)).items;
  expect(saved).toMatchObject({
    entity: "report",
    where: `state in ["Filed"] and kind = "Trip" and reason != "Travel" and sum(items.price) > 1 and count(Remark[item.purpose = "x"]) < count(Report)`,
    sort: "-reason,code",
    columns: ["reason", "created_by.name", "cost"],
    group: "reason",
    widths: { reason: 200 },
    sharedWith: "Officer",
  });
  expect(await app.list("report", { where: saved?.where, sort: saved?.sort })).toHaveLength(1);
});

test("undeclared renames are refused with the count, and the words to write", async () => {
  const { app } = await filled();
  const edited = (from: string | RegExp, to: string) =>
    app.refused(
      Object.fromEntries(Object.entries(OLD).map(([key, text]) => [key, text.replaceAll(from, to)])),
    );
  expect(await edited("Purpose | text\n    Number", "Reason | text\n Number")).toMatch(
    /Purpose is gone .* 2 records:[\s\S]*"Reason \(was Purpose\)"/,
  );
  expect(await edited("Travel", "Trip")).toMatch(/1 record:[\s\S]*"Trip \(was Travel\)"/);
  expect(await edited("Clerk", "Officer")).toMatch(/1 record:[\s\S]*"Officer \(was Clerk\)"/);
  expect(await edited("Remark", "Memo")).toMatch(/1 record:[\s\S]*"### Memo \(was Remark\)"/);
  const state = await edited("Sent", "Filed");
  expect(state).toMatch(/1 record:[\s\S]*"Filed \(was Sent\)"/);
  expect(state).not.toContain("--drop");
});

test("a rename onto a field that holds data is refused", async () => {
  const app = await living({ entities: "### Note\nField | Type\nA | text\nB | text" });
  await app.add("note", { a: "first", b: "second" });
  const onto = { entities: "### Note\nField | Type\nB (was A) | text" };
  expect(await app.refused(onto)).toContain("take the (was …) off B");
  await app.edit(onto, ["note.b"]);
  expect(await app.list("note")).toMatchObject([{ b: "first" }]);
});

test("entities that refer to one another go together, with their history, once each is named", async () => {
  const { app, ann } = await filled();
  const rest = { entities: "### Remark\nField | Type\nPurpose | text", grants: "Role | Who\nClerk | Staff" };
  expect(await app.refused(rest, ["claim"])).toMatch(/--drop line[\s\S]*--drop remark.about/);
  await app.edit(rest, ["claim", "line", "remark.about"]);
  const stored = await app.stored();
  expect(
    Object.keys(stored)
      .filter((name) => !name.startsWith("_"))
      .sort(),
  ).toEqual(["remark", "user"]);
  expect(JSON.stringify({ ...stored, _ninefold: [] })).not.toContain("Zanzibar");
  expect([stored._timer, stored._counter, stored._call?.length]).toEqual([[], [], 1]);
  expect(await app.read("user", ann)).toMatchObject({ name: "Ann" });
});

test("an entity gains and loses its states; a part does not change its holder while it has records", async () => {
  const entities = "### Note\nField | Type\nName | text\n### Row\nField | Type\nNote | Note";
  const states = "### Note\n- Starts: New\nAction | From | To | By\nClose | New | Closed | Admin";
  const app = await living({ entities });
  await app.add("row", { note: await app.add("note") });
  await app.edit({ entities, states });
  expect(await app.list("note")).toMatchObject([{ state: "New" }]);
  expect(await app.refused({ entities })).toContain("--drop note.state");
  const asPart = entities.replace("Note | Note", "Note | part of Note as rows");
  expect(await app.refused({ entities: asPart, states })).toContain("cannot change what it is part of");
  await app.edit({ entities: asPart }, ["row", "note.state"]);
  expect(await app.read("note", await app.add("note", { rows: [{}] }))).toMatchObject({
    rows: [{ version: 1 }],
  });
});

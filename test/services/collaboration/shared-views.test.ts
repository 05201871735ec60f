import { afterAll, beforeAll, expect, test } from "vitest";
import { operator } from "../../../src/runtime/engine/api.ts";
import { NO_SUCH_ID, type Opened, ok, open, outcome, records } from "../../runtime/engine/support.ts";

// The boss and the auditor read all deals of their firm, and a seller their own, without the margin.

let opened: Opened;
let users: Record<
  "boss" | "auditor" | "seller" | "rival" | "admin",
  Awaited<ReturnType<Opened["app"]["user"]>>
>;
let ids: Record<string, string>;

beforeAll(async () => {
  opened = await open({
    screens: `
      Screen | View | Of | For
      Figures | dashboard | | Boss, Auditor
      Board room | list | Deal | Boss

      ### Figures
      Tile | Chart | Of | Where
      Big | number | Deal | size > 5`,
    entities: `
      ### User
      Field | Type
      Firm | Firm
      ### Firm
      Field | Type
      Name | text
      ### Deal
      - Within: firm = me.firm
      Field | Type | Default
      Name | text
      Firm | Firm | me.firm
      Size | integer
      Margin | integer
      Due | date
      Kind | one of New, Renewal
      Owner | User | me
      Follows | Deal
      ### Visit
      Field | Type
      Name | text
      ### Finding
      Field | Type
      Visit | part of Visit as findings
      Suspect | text`,
    grants: `
      Role | Who
      Staff | Everyone
      Boss | Leads
      Auditor | Checks

      Role | Can | Entity | Where | Fields
      Boss, Auditor | read | Deal
      Staff | read | Deal | owner = me | all except Margin
      Staff | create | Deal
      Boss, Auditor | read | Visit
      Staff | read | Visit | | all except findings.suspect
      Staff | read | User | firm = me.firm`,
  });
  const { app } = opened;
  const firm = async (name: string) => (await app.engine.create(operator("cli"), "firm", { name })).id;
  const [ours, theirs] = [await firm("Ours"), await firm("Theirs")];
  const user = (name: string, role: string[], at = ours) =>
    app.user(name, ["Staff", ...role], { fields: { firm: at } });
  users = {
    boss: await user("boss", ["Boss"]),
    auditor: await user("auditor", ["Auditor"]),
    seller: await user("seller", []),
    rival: await user("rival", ["Boss"], theirs),
    admin: await user("chief", ["Admin"]),
  };
  ids = {
    OWN: await records(users.seller, "deal").add({ name: "Own" }),
    SECRET: await records(users.boss, "deal").add({ name: "Takeover" }),
    BOSS: users.boss.id,
    NOBODY: NO_SUCH_ID,
    theirs,
    ours,
  };
});
afterAll(() => opened.app.close());

function share(view: object, by = users.boss) {
  const text = JSON.stringify(view).replace(/OWN|SECRET|BOSS|NOBODY/g, (name) => ids[name]);
  return by.post("/api/views", { name: "Shared", entity: "deal", sharedWith: "Staff", ...JSON.parse(text) });
}

async function readersOf(id: string) {
  const names = [];
  for (const name of ["auditor", "seller", "rival"] as const) {
    const { items } = await ok(users[name].get("/api/views"));
    if (items.some((view) => view.id === id)) names.push(name);
  }
  return names.join(" ");
}

test.each([
  [{}, "auditor seller"],
  [{ waiting: true, where: 'kind = "New" and owner = me and name != null' }, "auditor seller"],
  [
    { where: 'size > 500 and due < date("2026-05-04") and due > today() - duration("P7D")' },
    "auditor seller",
  ],
  [{ where: 'kind in ["New", "Renewal"] and count(Deal) = 2' }, "auditor seller"],
  [{ where: 'follows.id = "OWN" or owner.id = "BOSS"' }, "auditor seller"],
  [{ where: "margin > 5" }, "auditor"],
  [{ where: "follows.margin = null" }, "auditor"],
  [{ where: 'follows.id = "SECRET"' }, "auditor"],
  [{ where: 'follows.id in ["OWN", "SECRET"]' }, "auditor"],
  [{ where: 'name = "Takeover"' }, "auditor"],
  [{ where: 'size > 1 or not(contains(lower case(follows.name), "takeover"))' }, "auditor"],
  [{ where: 'name > "Takeover"' }, "auditor"],
  [{ where: 'count(Deal[name in ["Takeover"]]) > 0' }, "auditor"],
  [{ where: "size = 81234" }, "auditor"],
  [{ where: "size in [-81234, 7]" }, "auditor"],
  [{ where: 'due = date("2026-05-04")' }, "auditor"],
  [{ search: "takeover" }, "auditor"],
  [{ dashboard: "figures", tile: "big" }, "auditor"],
  [{ screen: "board_room" }, ""],
  [{ where: 'firm.name = "Ours"' }, ""],
  [{ where: 'follows.id = "NOBODY"' }, ""],
  [{ sharedWith: "Boss" }, ""],
  [{ sharedWith: null }, ""],
])("a view with %j is shown to: %s", async (view, readers) => {
  expect(await readersOf((await ok(share(view))).id)).toBe(readers);
});

test("columns, order and grouping lose the fields that a reader may not read", async () => {
  const layout = {
    sort: "-margin,name",
    group: "follows.margin",
    columns: ["name", "margin"],
    widths: { name: 300, margin: 90 },
  };
  const { id } = await ok(share(layout));
  const seenBy = async (user) => (await ok(user.get("/api/views"))).items.find((view) => view.id === id);
  expect(await seenBy(users.auditor)).toMatchObject({ ...layout, mine: false, sharedWith: "Staff" });
  expect(await seenBy(users.seller)).toMatchObject({
    sort: "name",
    columns: ["name"],
    widths: { name: 300 },
  });
  expect(JSON.stringify(await seenBy(users.seller))).not.toContain("margin");
});

test("only its owner replaces or removes a view, and shares it with their own roles", async () => {
  const { id } = await ok(share({}));
  expect(await outcome(users.seller.delete(`/api/views/${id}`))).toBe("404 NOT_FOUND");
  expect((await ok(share({ sharedWith: null }, users.seller))).id).not.toBe(id);
  expect((await ok(users.seller.get("/api/views"))).roles).toEqual(["Staff"]);
  for (const sharedWith of ["Boss", "Member", "Anyone", "Nobody", 1])
    expect(await outcome(share({ sharedWith }, users.seller))).toBe("422 INVALID@sharedWith");
  expect(await readersOf((await ok(share({ sharedWith: "Member" }, users.admin))).id)).toBe("auditor seller");
});

test("Admin stops the sharing of someone's view, which its owner keeps", async () => {
  const { id } = await ok(share({ name: "Unwanted" }));
  await ok(users.admin.delete(`/api/views/${id}`));
  expect(await readersOf(id)).toBe("");
  expect(await outcome(users.admin.delete(`/api/views/${id}`))).toBe("404 NOT_FOUND");
  const { items } = await ok(users.boss.get("/api/views"));
  expect(items.find((view) => view.id === id)).toMatchObject({ name: "Unwanted", sharedWith: null });
});

test("search words stay from those who may not read a text in the record's parts", async () => {
  expect(await readersOf((await ok(share({ entity: "visit", search: "Smith" }))).id)).toBe("auditor");
});

test("a view of an entity with no Within stays in its author's tenant too", async () => {
  const { id } = await ok(share({ name: "Leaving in May", entity: "user" }));
  expect(await readersOf(id)).toBe("auditor seller");
});

test("a view stays with its tenant when its author moves to another", async () => {
  const { id } = await ok(share({ search: "takeover" }));
  await opened.app.engine.update(operator("cli"), "user", ids.BOSS, { firm: ids.theirs });
  expect(await readersOf(id)).toBe("auditor");
});

import { afterAll, describe, expect, test } from "vitest";
import { ok, open, outcome, records, seeded, start } from "./support.ts";

const { app, admin, of } = await open({
  entities: `
      ### User
      Field | Type | Formula
      Manager | User
      Acting | User
      Boss | User | if acting != null then acting else manager
      ### Claim
      Field | Type | Formula
      Owner | User
      Amount | integer
      Contact | email
      Approvers | many User | concatenate(ancestors(owner, boss), [owner.manager, null])
      Marks | any of Small, Odd | [if modulo(amount, 2) = 1 then "Odd" else null, if amount < 5 then "Small" else null]`,
  grants: `
      Role | Can | Entity | Where
      Admin | read, create, update | Claim
      Member | read | Claim | leads(owner)`,
  constants: `
      Name | Value
      leads(person) | me in ancestors(person, boss)
      depth(person) | count(ancestors(person, manager))`,
});
afterAll(app.close);
const people = await Promise.all([0, 1, 2, 3, 4].map((n) => app.user(`person${n}`)));
const claims = [];
for (const [amount, { id }] of people.entries())
  claims.push(await of("claim").add({ owner: id, amount, contact: `p${amount}@example.com` }));

describe("a reporting line", () => {
  test("decides lists, records, totals and formulas through any edits, loops among them", async () => {
    const random = seeded(3);
    const links = people.map(() => ({ manager: null, acting: null }));
    const above = (n) => {
      const met = [n];
      for (let at = n; ; met.push(at)) {
        at = links[at].acting ?? links[at].manager;
        if (at === null || met.includes(at)) return met.slice(1);
      }
    };
    for (let step = 0; step < 25; step++) {
      const [who, to, name] = [random(5), random(6), random(3) ? "manager" : "acting"];
      links[who][name] = to < 5 ? to : null;
      await ok(of("user").update(people[who].id, { [name]: people[to]?.id ?? null }));
      const [viewer, other] = [random(5), random(5)];
      const theirs = records(people[viewer], "claim");
      const below = [0, 1, 2, 3, 4].filter((n) => above(n).includes(viewer));
      expect(await theirs.column("amount")).toEqual(below);
      expect(Number((await ok(theirs.totals())).items[0].value)).toBe(below.length);
      expect((await theirs.get(claims[other])).status).toBe(below.includes(other) ? 200 : 404);
      const approvers = new Set([...above(other), links[other].manager ?? []].flat());
      expect((await of("claim").read(claims[other])).approvers.map(({ id }) => id)).toEqual(
        [...approvers].map((n) => people[n].id),
      );
    }
  });

  test("shows a caller's filter only the links that they may read", async () => {
    for (const [n, { id }] of people.entries())
      await ok(of("user").update(id, { manager: people[n - 1]?.id ?? null, acting: null }));
    const asTop = records(people[0], "claim");
    for (const where of [
      "depth(owner) = 3",
      "count(descendants(owner, manager)) = 1",
      `"${people[2].id}" in ancestors(owner, boss) and amount < 4`,
    ]) {
      expect(await of("claim").column("amount", { where }), where).toEqual([3]);
      expect(await asTop.column("amount", { where }), where).toEqual([]);
    }
    expect((await asTop.list({ where: "some n in 1..3 satisfies n = amount" })).body.detail).toContain(
      "cannot be used in a filter",
    );
  });

  test("has list formulas that filter like fields, and that nobody can write", async () => {
    expect(await of("claim").column("marks", { limit: 2 })).toEqual([["Small"], ["Small", "Odd"]]);
    expect(
      await of("claim").column("amount", { where: `"Odd" in marks and "${people[1].id}" in approvers` }),
    ).toEqual([3]);
    expect(await outcome(of("claim").update(claims[0], { approvers: [admin.id] }))).toMatch(/^4.*@approvers/);
  });

  test("finds an address in any letter case", async () => {
    for (const where of [
      'contact = "P2@Example.com"',
      'contact in ["P2@EXAMPLE.COM"]',
      "upper case(contact) = contact and amount = 2",
    ])
      expect(await of("claim").column("amount", { where }), where).toEqual([2]);
  });
});

test("a page is the same however much of the tree lies below its viewer", async () => {
  const { app, of } = await start({
    entities: `
      ### Unit
      Field | Type
      Parent | Unit
      N | integer
      ### User
      Field | Type
      Unit | Unit`,
    grants: `
      Role | Can | Entity | Where
      Admin | read, create, update | Unit
      Member | read | Unit | me.unit in ancestors(this, parent)`,
  });
  // Branches deeper than a row climbs by plain lookups, in a tree that is large enough for rows to climb at all.
  const units = [];
  for (let n = 0; n < 320; n++) units.push(await of("unit").add({ n, parent: units[Math.max(0, n - 4)] }));
  await ok(of("unit").update(units[0], { parent: units[319] }));
  await of("unit").add({ n: 320 });
  for (const [at, count] of [
    [0, 319],
    [1, 79],
    [3, 319],
    [209, 27],
  ]) {
    const viewer = await app.user(`at${at}`);
    await ok(of("user").update(viewer.id, { unit: units[at] }));
    const first = await ok(records(viewer, "unit").list({ limit: 20 }));
    const rest = await ok(records(viewer, "unit").list({ limit: 400, after: first.next }));
    const found = new Set([...first.items, ...rest.items].map(({ n }) => n));
    expect([found.size, found.has(at), found.has(320)]).toEqual([count, false, false]);
  }
});

test("what reads a tree is asked again when any link of the chain changes", async () => {
  const { of, refused } = await start({
    entities: `
      ### Topic
      Field | Type | Formula
      Parent | Topic
      Closed | boolean
      Hours | integer
      All hours | integer | sum(descendants(this, parent).hours)`,
    states: `
      ### Topic
      - Starts: Open
      Action | From | To | By | When
      Close | Open | Shut | auto | some t in ancestors(this, parent) satisfies t.closed`,
    validations: `
      Entity | Rule | Error
      Topic | parent != this and not(this in ancestors(parent, parent)) | "A loop."
      Topic | count(ancestors(this, parent)) < 4 | "Too deep."
      Topic | all_hours < 10 | "Too much."`,
  });
  const topics = of("topic");
  const chain = async () => {
    const ids = [];
    for (let n = 0; n < 3; n++) ids.push(await topics.add({ parent: ids.at(-1), hours: 1 }));
    return ids;
  };
  const [a, b] = [await chain(), await chain()];
  const refusal = async (id, input) =>
    (await topics.update(id, input)).body.errors?.map(({ detail }) => detail);
  expect(await refusal(a[0], { parent: a[2] })).toEqual(["A loop."]);
  expect(await refusal(b[0], { parent: a[1] })).toEqual(["Too deep."]);
  expect(await refusal(a[2], { hours: 9 })).toEqual(["Too much."]);
  await ok(topics.update(a[2], { hours: 6 }));
  expect(await refused(() => topics.update(b[0], { parent: a[0] }))).toBe("422 INVALID");
  await ok(topics.update(a[0], { closed: true }));
  await ok(topics.update(b[1], { parent: a[0] }));
  expect(await topics.column("state")).toEqual(["Open", "Shut", "Shut", "Open", "Shut", "Shut"]);
  expect(await topics.column("all_hours")).toEqual([9, 6, 0, 0, 1, 0]);
});

test("a range runs to 10,000 items, and past that the write stores nothing", async () => {
  const { of, refused } = await start({
    entities: `
      ### Holiday
      Field | Type
      Day | date
      ### Leave
      Field | Type | Formula
      First | date
      Last | date
      Days | integer | count((for d in first..last return d)[not(item in Holiday.day)])
      ### Batch
      Field | Type | Formula
      Size | integer
      Made | integer
      Total | integer | sum(for n in 1..made return n)`,
    states: `
      ### Batch
      - On create: made := 0; do count up
      #### To count up
      1. for n in 1..size (made := made + 1)`,
  });
  await of("holiday").add({ day: "2026-03-02" });
  const leave = await of("leave").add({ first: "2026-02-27", last: "2026-03-03" });
  expect(await refused(() => of("leave").update(leave, { last: "2062-03-03" }))).toBe("413 TOO_LARGE");
  expect(await of("leave").column("days")).toEqual([4]);
  expect(await refused(() => of("batch").create({ size: 10_001 }))).toBe("413 TOO_LARGE");
  for (const size of [-1, 10_000]) await of("batch").add({ size });
  expect(await of("batch").column("total")).toEqual([0, 50_005_000]);
});

test("a list formula shows in a preview and an export, without the records that its reader may not see", async () => {
  const { app, of } = await start({
    entities: `
      ### Topic
      Field | Type | Formula
      Name | text
      Open | boolean
      Parent | Topic
      Path | many Topic | reverse(ancestors(this, parent))`,
    grants: `
      Role | Can | Entity | Where
      Admin | read, create | Topic
      Member | read, create | Topic | open`,
  });
  const top = await of("topic").add({ name: "Top", open: true });
  const hidden = await of("topic").add({ name: "Hidden", parent: top });
  const leaf = await of("topic").add({ name: "Leaf", open: true, parent: hidden });
  const member = await app.user("member");
  const titles = ({ path }) => path.map(({ title }) => title);
  expect(titles(await records(member, "topic").read(leaf))).toEqual(["Top"]);
  const draft = { name: "New", open: true, parent: leaf };
  expect(titles(await ok(of("topic").preview(draft)))).toEqual(["Top", "Hidden", "Leaf"]);
  expect((await records(member, "topic").preview(draft)).text).not.toContain(hidden);
  const exported = await member.get("/api/export/topic?format=csv");
  expect([exported.status, exported.text.includes("Top"), exported.text.includes("Hidden")]).toEqual([
    200,
    true,
    false,
  ]);
});

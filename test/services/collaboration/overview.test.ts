import { expect, test } from "vitest";
import { EMPTY_VIEW } from "../../../src/common/protocol/collaboration.ts";
import { ok, outcome, start } from "../../runtime/engine/support.ts";
import { startTeam } from "./fixture.ts";

test("what is waiting is exactly the unfinished records whose _can has an action", async () => {
  const { ann, lea, bob, tasks } = await startTeam();
  for (const size of [1, 2, 200])
    await ok(tasks(ann).act(await tasks(ann).add({ name: `In ${size}`, size }), "hand_in"));
  await tasks(ann).add({ name: "Open" });
  for (const [user, names] of [
    [ann, ["Open"]],
    [lea, ["In 1", "In 2"]],
    [bob, []],
  ] as const) {
    const all = await Promise.all((await tasks(user).column("id")).map(tasks(user).read));
    expect(all.filter(({ _can }) => _can.actions.length > 0).map(({ name }) => name)).toEqual(names);
    expect(await tasks(user).column("name", { waiting: true })).toEqual(names);
    expect((await ok(tasks(user).totals({ waiting: true }))).items[0].value).toBe(names.length);
    expect(await ok(user.get("/api/waiting"))).toEqual({ items: [{ entity: "task", count: names.length }] });
  }
});

test("a finished record is not waiting, though it could be corrected", async () => {
  const { of, admin } = await start({
    entities: "### Case\nField | Type\nName | text",
    states: `### Case
      - Starts: Open
      - Ends: Closed
      Action | From | To | By
      Close | Open | Closed | Admin
      Correct | Open, Closed | | Admin`,
  });
  await of("case").add({ name: "In hand" });
  const closed = await ok(of("case").act(await of("case").add({ name: "Done" }), "close"));
  expect(closed._can.actions).toHaveLength(1);
  expect(await of("case").column("name", { waiting: true })).toEqual(["In hand"]);
  expect(await ok(admin.get("/api/waiting"))).toEqual({ items: [{ entity: "case", count: 1 }] });
});

test("a tile's list holds the records that it counts", async () => {
  const { ann, tasks } = await startTeam();
  for (const size of [1, 6, 7]) await tasks(ann).add({ size });
  expect(await tasks(ann).column("size", { screen: "figures", tile: "big" })).toEqual([6, 7]);
  expect((await ok(tasks(ann).totals({ tile: "big" }))).items[0].value).toBe(2);
});

test("a search covers each entity that the user may read", async () => {
  const { ann, bob, tasks } = await startTeam();
  await tasks(ann).add({ name: "Annual report" });
  await tasks(bob).add({ name: "Annex" });
  expect((await ok(ann.get("/api/search?search=ann"))).items).toMatchObject([
    { entity: "user", records: [{ name: "Ann" }] },
    { entity: "task", records: [{ name: "Annual report" }] },
  ]);
  expect(await ok(ann.get("/api/search?search="))).toEqual({ items: [] });
});

test("a saved view is its owner's, and one of the same name replaces it", async () => {
  const { ann, bob } = await startTeam();
  const view = { name: "Large", entity: "task", where: "size > 5", sort: "-size", columns: ["name"] };
  const { id } = await ok(ann.post("/api/views", view));
  await ok(ann.post("/api/views", { ...view, where: "size > 9" }));
  expect((await ok(ann.get("/api/views"))).items).toEqual([
    { ...EMPTY_VIEW, ...view, id, where: "size > 9", sharedWith: null, mine: true },
  ]);
  expect((await ok(bob.get("/api/views"))).items).toEqual([]);
  expect(await outcome(bob.delete(`/api/views/${id}`))).toBe("404 NOT_FOUND");
  expect(await outcome(ann.delete(`/api/views/${id}`))).toBe("204");
});

test.each([
  [{ name: "" }, "422 INVALID@name"],
  [{ entity: "nothing" }, "404 NOT_FOUND"],
  [{ where: "sise > 5" }, "400 BAD_REQUEST@where"],
  [{ sort: "sise" }, "400 BAD_REQUEST@sort"],
  [{ columns: [1] }, "422 INVALID@columns"],
  [{ widths: { name: 3 } }, "422 INVALID@widths"],
  [{ waiting: "yes" }, "422 INVALID@waiting"],
  [{ group: "month:size" }, "400 BAD_REQUEST@by"],
  [{ group: "checker,month:created_at" }, "422 INVALID@group"],
  [{ tile: "big" }, "422 INVALID@tile"],
  [{ dashboard: "figures", tile: "small" }, "400 BAD_REQUEST@tile"],
  [{ sharedWith: "Admin" }, "422 INVALID@sharedWith"],
  [{ colour: "red" }, "422 INVALID@colour"],
])("a view with %j is refused", async (wrong, told) => {
  const { ann, refused } = await startTeam();
  expect(await refused(() => ann.post("/api/views", { name: "Large", entity: "task", ...wrong }))).toBe(told);
});

import { expect, test, vi } from "vitest";
import { DeferredUniques } from "../../../src/runtime/engine/index.ts";
import { everythingStored, seeded, start } from "../../runtime/engine/support.ts";
import { importing, placesOf } from "./support.ts";

const SPEC = {
  entities: `### Part
    - Unique: Code
    - Unique: Shelf, Slot
    Field | Type
    Code | text
    Shelf | integer
    Slot | integer`,
};

test("an import refuses just the rows that would clash if each were saved in turn", async () => {
  const { app, of } = await start(SPEC);
  const next = seeded(11);
  let stored = new Map();
  let made = 0;
  const seen = new Set();
  for (const [size, clashes] of [
    [70, 0],
    [260, 1],
    [3, 1],
    [260, 0],
    [120, 4],
    [60, 1],
    [9, 1],
    [230, 2],
  ]) {
    const parts = new Map(stored);
    const [lines, expected] = [["Id,Code,Shelf,Slot"], []];
    const clashing = new Set(Array.from({ length: clashes }, () => next(size)));
    const unedited = [...stored.keys()];
    for (let at = 0; at < size; at++) {
      const [id = ""] = next(8) === 0 ? unedited.splice(next(unedited.length + 1), 1) : [];
      const part = { code: `c${++made}`, shelf: made % 7, slot: next(9) === 0 ? null : made };
      const other = [...parts.values()].at(next(2) === 0 ? -1 : next(parts.size));
      if (clashing.has(at))
        Object.assign(
          part,
          next(2) === 0 ? { code: other.code.toUpperCase() } : { shelf: other.shelf, slot: other.slot },
        );
      const rivals = [...parts].flatMap(([key, each]) => (key === id ? [] : each));
      const columns = [
        rivals.some(({ code }) => code.toLowerCase() === part.code.toLowerCase()) && "Code",
        part.slot !== null &&
          rivals.some(({ shelf, slot }) => shelf === part.shelf && slot === part.slot) &&
          "Slot",
      ].filter(Boolean);
      lines.push([id, part.code, part.shelf, part.slot].join());
      expected.push(...columns.map((column) => `${lines.length} ${column} DUPLICATE`));
      if (columns.length === 0) parts.set(id || `new ${made}`, part);
      for (const column of columns) seen.add(column);
    }
    for (const dryRun of [true, false])
      expect(placesOf(await importing(app.engine, "part", lines.join("\n"), { dryRun }))).toEqual(expected);
    stored = new Map((await of("part").list({ limit: 500 })).body.items.map((each) => [each.id, each]));
  }
  expect(stored.size).toBeGreaterThan(250);
  expect([...seen].sort()).toEqual(["Code", "Slot"]);
});

test("a row after a clash still finds, by its title, what an earlier row's effect made", async () => {
  const { app } = await start({
    entities: `### Tag
      Field | Type
      Name | text
      ### Part
      - Unique: Code
      Field | Type
      Code | text
      Tag | Tag`,
    states: `### Part
      - Starts: New
      - On create: create Tag { name: "For " + code }
      Action | From | To | By
      Finish | New | Done | Admin`,
  });
  const report = await importing(app.engine, "part", "Code,Tag\na,\nA,\nb,For a");
  expect(placesOf(report)).toEqual(["3 Code DUPLICATE"]);
});

test("a clash counts though a later row ends it, and a value that an earlier row gave up is free", async () => {
  const { app, of } = await start(SPEC);
  const id = await of("part").add({ code: "A" });
  const before = await everythingStored(app);
  expect(placesOf(await importing(app.engine, "part", `Id,Code\n,a\n${id},B`))).toEqual(["2 Code DUPLICATE"]);
  expect(await everythingStored(app)).toEqual(before);

  const checks = vi.spyOn(DeferredUniques.prototype, "add");
  expect(await importing(app.engine, "part", `Id,Code\n${id},B\n,a`)).toMatchObject({
    stored: true,
    created: 1,
    updated: 1,
  });
  expect(checks).toHaveBeenCalledTimes(1);
});

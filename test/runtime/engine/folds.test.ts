import { afterAll, describe, expect, test } from "vitest";
import { HOUR, testClock } from "../../support/clock.ts";
import { ok, open, seeded, start } from "./support.ts";

// Lists here are long enough for every way in which the engine works an aggregate out. The model goes through plain arrays.

type Item = { id: string; n: number | null; kind: string | null };

const known = (items: Item[]) => items.flatMap(({ n }) => n ?? []);
const sum = (items: Item[]) => known(items).reduce((total, n) => total + n, 0);
const extreme = (pick, items: Item[]) => (known(items).length > 0 ? pick(...known(items)) : null);
const below = (a: Item, b: Item) => a.n !== null && b.n !== null && a.n < b.n;

/** In each rule, `L` is the list and `S` the item that asks. */
const FOLDS: [string, (items: Item[], self: Item) => number | null][] = [
  ["sum(L.n)", sum],
  ["count(L[n < S.n])", (items, self) => items.filter((each) => below(each, self)).length],
  [
    "sum(L[n < S.n or (n = S.n and id <= S.id)].n)",
    (items, self) =>
      sum(items.filter((each) => below(each, self) || (each.n === self.n && each.id <= self.id))),
  ],
  [
    "max(L[kind = S.kind and item != S].n)",
    (items, self) =>
      extreme(
        Math.max,
        items.filter((each) => each.kind === self.kind && each !== self),
      ),
  ],
  [
    'min(L[S.n < n and kind != "a"].n)',
    (items, self) =>
      extreme(
        Math.min,
        items.filter((each) => below(self, each) && each.kind !== "a"),
      ),
  ],
  [
    "(if (some o in L satisfies o.kind = S.kind and o.n > 9) = null then 5 else 7)",
    (items, self) => {
      const same = items.filter(({ kind }) => kind === self.kind);
      return !known(same).some((n) => n > 9) && known(same).length < same.length ? 5 : 7;
    },
  ],
  ["count(distinct values(L.n))", (items) => new Set(items.map(({ n }) => n)).size],
];

const written = (rule: string, list: string, self: string) =>
  rule.replaceAll("L", list).replaceAll("S", self);
const formulas = FOLDS.map(([rule], at) => `F${at} | integer | ${written(rule, "box.@", "this")}`).join("\n");
const LISTS = { items: "Box as items", lines: "part of Box as lines" };

const { app, admin, of } = await open({
  entities: `### Box\nField | Type | Formula\nName | text\nLowest | integer | min(items.f2)
    ${Object.entries(LISTS)
      .map(
        ([
          list,
          type,
        ]) => `### ${list.slice(0, -1)}\nField | Type | Formula\nBox | ${type}\nN | integer\nKind | text
          ${formulas.replaceAll("@", list)}`,
      )
      .join("\n")}`,
  states: `### Box\n- Starts: Open\nAction | From | By | Does
    ${Object.keys(LISTS)
      .flatMap((list) =>
        FOLDS.map(
          ([rule], at) =>
            `${list}${at} | Open | Admin | for i in ${list} (i.n := modulo(${written(rule, list, "i")}, 11); if i.n = 3 (delete i))`,
        ),
      )
      .join("\n")}
    Fill | Open | Admin | for l in lines (create Item { box: this, n: l.n, kind: l.kind })`,
});
afterAll(app.close);

describe.each([5, 80])("a list of %i", (size) => {
  test("gives each record, and each round of a loop that changes it, what a plain pass gives", async () => {
    const next = seeded(size);
    for (const [at, [rule, model]] of FOLDS.entries()) {
      const lines = Array.from({ length: size }, () => ({
        n: next(8) === 0 ? null : next(12),
        kind: ["a", "b", null][next(3)],
      }));
      const box = await of("box").add({ lines });
      await ok(of("box").act(box, "fill"));
      const read = async () => ({
        lines: (await of("box").read(box)).lines,
        items: (await ok(of("item").list({ where: `box.id = "${box}"`, sort: "id", limit: 100 }))).items,
      });
      const before = await read();
      expect((await of("box").read(box)).lowest).toBe(Math.min(...before.items.map(({ f2 }) => f2)));
      const exported = await ok(admin.get(`/api/export/item?format=json&sort=id&where=box.id="${box}"`));
      expect(exported.map((each) => each[`f${at}`])).toEqual(before.items.map((each) => each[`f${at}`]));
      for (const list of Object.keys(LISTS)) {
        let items: Item[] = before[list].map(({ id, n, kind }) => ({ id, n, kind }));
        expect(
          before[list].map((each) => each[`f${at}`]),
          rule,
        ).toEqual(items.map((each) => model(items, each)));
        for (const each of items) {
          const value = model(items, each);
          each.n = value === null ? null : value % 11;
          if (each.n === 3) items = items.filter((other) => other !== each);
        }
        await ok(of("box").act(box, `${list}${at}`));
        expect((await read())[list], `${rule} of ${list}`).toMatchObject(items);
      }
    }
  });
});

test("a running balance is refused for whichever later entry a change overdraws", async () => {
  const { of } = await start({
    entities:
      "### Account\nField | Type\nName | text\n### Entry\nField | Type\nAccount | Account as entries\nDay | integer\nAmount | integer",
    validations: "Entity | Rule\nEntry | sum(account.entries[day <= this.day].amount) >= 0",
  });
  const accounts = [await of("account").add(), await of("account").add()];
  const next = seeded(1);
  let stored = [];
  const outcomes = new Set();
  for (let step = 0; step < 80; step++) {
    const values = { account: accounts[next(2)], day: next(6), amount: next(9) - 4 };
    const target = stored[next(stored.length + 4)];
    const [name, value] = Object.entries(values)[next(4)] ?? [];
    const others = stored.filter((each) => each !== target);
    const changed = target ? name && { ...target, [name]: value } : values;
    const after = changed ? [...others, changed] : others;
    const holds = after.every(
      ({ account, day }) =>
        after.reduce(
          (total, each) => total + (each.account === account && each.day <= day ? each.amount : 0),
          0,
        ) >= 0,
    );
    const entries = of("entry");
    const reply = await (target
      ? name
        ? entries.update(target.id, { [name]: value })
        : entries.delete(target.id)
      : entries.create(values));
    expect(reply.status < 300, `step ${step}`).toBe(holds);
    outcomes.add(`${target ? (name ?? "delete") : "create"} ${holds}`);
    if (holds) stored = changed ? [...others, { ...changed, id: reply.body.id }] : others;
  }
  expect(outcomes.size).toBeGreaterThan(7);
});

test("past MAX_WORK, a write, a preview and a read are refused by the name of their rule, and a timer is not", async () => {
  const pairs = "count(for a in lines return count(lines[n + a.n > 0]))";
  const clock = testClock("2026-01-01T00:00:00Z");
  const { app, of, refused } = await start(
    {
      entities: `### Box\nField | Type\nChecked | boolean\nPairs | integer\n### Line\nField | Type\nBox | part of Box as lines\nN | integer`,
      states: `### Box\n- Starts: Open\nAction | From | To | By | When | Does | After
      Count | Open | | Admin | | pairs := ${pairs}
      Age | Open | Old | timer | | pairs := ${pairs} | duration("PT1H")
      Close | Old | Closed | Admin | ${pairs} > 0`,
      validations: `Entity | Rule\nBox | not(checked) or ${pairs} > 0`,
      constants: "Name | Value\nMAX_WORK | 40000",
    },
    { clock: clock.now },
  );
  const boxes = of("box");
  const id = await boxes.add({ lines: Array.from({ length: 220 }, (_, n) => ({ n })) });
  expect(await refused(() => boxes.act(id, "count"))).toBe("413 TOO_LARGE");
  expect((await boxes.act(id, "count")).body.detail).toMatch(
    /40000 steps.*MAX_WORK.*Box, Count, Does, line \d+\.$/,
  );
  expect((await boxes.update(id, { checked: true })).body.detail).toMatch(/Box, validation, line \d+/);
  expect((await boxes.preview({ id, checked: true })).body.detail).toMatch(/Box, validation, line \d+/);
  clock.advance(2 * HOUR);
  await app.jobs.runDue();
  expect(await boxes.column("pairs")).toEqual([220]);
  expect((await boxes.get(id)).body.detail).toMatch(/Box, Close, When, line \d+/);
});

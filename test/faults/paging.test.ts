import { afterAll, beforeAll, expect, test } from "vitest";
import {
  type Fields,
  type Opened,
  ok,
  open,
  outcome,
  type records,
  seeded,
  start,
  times,
} from "../runtime/engine/support.ts";

const SPEC = {
  entities: `
    ### Shelf
    Field | Type
    Name | text
    Height | integer
    ### Thing
    Field | Type | Formula
    Name | text
    Story | long text
    Units | integer
    Price | money
    Done | boolean
    Day | date
    At | date-time
    Size | one of Small, Medium, Large
    Shelf | Shelf
    Stored | money | price * 2
    Queried | decimal(4) | price * shelf.height
    Place | text | shelf.name`,
};

/** Each field's values in ascending order. Those in one list tie. */
const ORDERS: Record<string, unknown[][]> = {
  name: [["apple"], ["APPLE"], ["Banana"], ["cherry"], ["é"]],
  units: [[-10], [0], [9], [10]],
  price: [["-0.01"], ["9.50"], ["10.00"], ["99999999999.99"]],
  done: [[false], [true]],
  day: [["1999-12-31"], ["2026-01-02"]],
  at: [["2026-01-01T09:00:00.000Z"], ["2026-01-01T09:00:00.500Z"]],
  size: [["Small"], ["Medium"], ["Large"]],
};
const SHELVES = ["attic", "Basement"];

let opened: Opened;
let things: Fields[];

beforeAll(async () => {
  opened = await open(SPEC);
  const random = seeded(7);
  const pick = (values: unknown[]) => values[random(values.length + 1)];
  const shelves = await times(2, (index) =>
    opened.of("shelf").add({ name: SHELVES[index], height: 3 - index * 5 }),
  );
  await times(40, () => {
    const values = Object.entries(ORDERS).map(([field, order]) => [field, pick(order.flat())]);
    return opened.of("thing").add({ ...Object.fromEntries(values), shelf: pick(shelves) });
  });
  things = (await ok(opened.of("thing").list())).items;
});
afterAll(() => opened.app.close());

function rank(thing: Fields, field: string): number | string | null {
  const value = thing[field.startsWith("shelf") ? "place" : field];
  if (value === null) return null;
  if (field.startsWith("shelf") || field === "place") return SHELVES.indexOf(value as string);
  if (field === "stored" || field === "queried") return Number(value);
  return ORDERS[field]?.findIndex((ties) => ties.includes(value)) ?? (value as string);
}

function compare(a: Fields, b: Fields, keys: readonly string[]) {
  for (const key of [...keys, "id"]) {
    const [x = null, y = null] = [a, b].map((thing) => rank(thing, key.replace("-", "")));
    if (x === y) continue;
    if (x === null || y === null) return x === null ? 1 : -1;
    return x < y === key.startsWith("-") ? 1 : -1;
  }
  return 0;
}

async function paged(
  thing: ReturnType<typeof records>,
  sort: string,
  limit: number,
  between?: () => Promise<unknown>,
) {
  const ids: string[] = [];
  let after: string | null = "";
  while (after !== null) {
    const page = await ok(thing.list({ sort, limit, ...(after ? { after } : {}) }));
    ids.push(...page.items.map((item: Fields) => item.id));
    after = page.next;
    await between?.();
  }
  return ids;
}

const KEYS = [
  ...Object.keys(ORDERS),
  "shelf",
  "shelf.name",
  "stored",
  "queried",
  "place",
  "created_at",
  "id",
];
const SEVERAL = ["done,-price", "-size,name,-day", "shelf,-at,units,-id", "-queried,day,-name"];

test.each([...KEYS, ...KEYS.map((key) => `-${key}`), ...SEVERAL])(
  "pages sorted by %s give each row once, nulls last and ties by id",
  async (sort) => {
    const wanted = things.toSorted((a, b) => compare(a, b, sort.split(","))).map((thing) => thing.id);
    expect(await paged(opened.of("thing"), sort, 3)).toEqual(wanted);
  },
);

test("a cursor serves only the order that gave it", async () => {
  const thing = opened.of("thing");
  const { next } = await ok(thing.list({ sort: "name", limit: 1 }));
  expect(await outcome(thing.list({ sort: "-name", after: next }))).toBe("400 BAD_REQUEST@after");
  expect(await outcome(thing.list({ after: "nonsense" }))).toBe("400 BAD_REQUEST@after");
});

test.each(["units", "-units"])(
  "ties by %s give each original row once while rows are added",
  async (sort) => {
    const thing = (await start(SPEC)).of("thing");
    const original = await times(20, () => thing.add({ units: 5 }));
    let added = 0;
    const seen = await paged(thing, sort, 4, () => thing.add({ units: 4 + (added++ % 3) }));
    expect(seen.filter((id) => original.includes(id))).toEqual(original.toSorted());
    expect(new Set(seen).size).toBe(seen.length);
  },
);

test("a list sorted by very long text can be paged", async () => {
  const thing = (await start(SPEC)).of("thing");
  const ids = await times(3, (index) => thing.add({ story: `${index}`.padEnd(50_000, "x") }));
  expect(await paged(thing, "story", 1)).toEqual(ids);
});

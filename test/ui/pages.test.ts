import { expect, test } from "vitest";
import { runEach } from "../../src/ui/list/bulk/run-each.ts";
import { type Chain, extend, needOf, refresh, shiftOf } from "../../src/ui/list/pages.ts";

type Row = { id: string; rank: number };

/** A keyset list in memory, and a reader who scrolls it. */
function listOf(length: number) {
  const list = {
    stored: Array.from({ length }, (_, rank): Row => ({ id: `r${rank}`, rank })),
    requests: 0,
    chain: undefined as Chain<Row> | undefined,
    rows: () => list.chain?.pages.flatMap((page) => page.items) ?? [],
    async load(after: string | undefined, limit: number) {
      list.requests += 1;
      const rest = list.stored
        .filter(({ rank }) => !after || rank > Number(after))
        .sort((a, b) => a.rank - b.rank);
      return {
        items: rest.slice(0, limit),
        next: rest.length > limit ? String(rest[limit - 1]?.rank) : null,
      };
    },
    async show(first: number, changed = false) {
      const span = { first, last: first + 20 };
      list.requests = 0;
      if (changed || !list.chain) list.chain = await refresh(list.chain, span, list.load);
      for (let need = needOf(list.chain, span); need; need = needOf(list.chain, span))
        list.chain = await (need === "extend" ? extend : refresh)(list.chain, span, list.load);
    },
  };
  return list;
}

test("scrolling to the end gives every row once", async () => {
  const list = listOf(3000);
  await list.show(0);
  expect(list.requests).toBe(1);
  await list.show(2980);
  expect(list.rows()).toEqual(list.stored);
});

test("a refresh reads the rows in sight, and those above when they come back into sight", async () => {
  const list = listOf(5000);
  await list.show(4000);
  list.stored = list.stored.filter(({ id }) => id !== "r3" && id !== "r4005");
  await list.show(4000, true);
  expect(list.requests).toBeLessThanOrEqual(2);
  expect(list.rows().map(({ id }) => id)).not.toContain("r4005");
  await list.show(0);
  expect(list.requests).toBe(1);
  expect(list.rows()).toEqual(list.stored.slice(0, 100));
});

test("a record that moves down the order is listed once, in its new place", async () => {
  const list = listOf(300);
  await list.show(0);
  list.stored[0] = { id: "r0", rank: 999 };
  await list.show(280);
  expect(list.rows()).toEqual([...list.stored.slice(1), list.stored[0]]);
});

test.each([
  ["rows come above", "xyabcdef", 2],
  ["a row goes above", "bcdef", -1],
  ["the first in sight goes", "acdef", -1],
  ["the first in sight moves away", "acdefb", -1],
  ["nothing moves", "abcdefg", 0],
])("the view keeps to its rows when %s", (_, after, shift) => {
  const rows = (ids: string) => [...ids].map((id) => ({ id }));
  expect(shiftOf(rows("abcdef"), rows(after), { first: 1, last: 4 })).toBe(shift);
});

test("bulk writes go four at a time, outlast a failure, and end when stopped", async () => {
  const stop = new AbortController();
  const outcomes = new Map<number, boolean>();
  let [running, most] = [0, 0];
  async function write(item: number) {
    most = Math.max(most, ++running);
    if (item === 9) stop.abort();
    await new Promise(setImmediate);
    running -= 1;
    if (item === 1) throw new Error("refused");
  }
  await runEach(
    [...Array(20).keys()],
    write,
    (item, outcome) => outcomes.set(item, outcome === null),
    stop.signal,
  );
  expect(most).toBe(4);
  expect([...outcomes]).toEqual([...Array(10).keys()].map((item) => [item, item !== 1]));
});

import { expect, test } from "vitest";
import { figureRule, presetRange } from "../../src/ui/screens/date-range.ts";
import { lanesOf } from "../../src/ui/screens/lanes.ts";
import { isDay, weekAround } from "../../src/ui/screens/month.ts";
import { layOut } from "../../src/ui/screens/week-layout.ts";

test("only a real day is taken from the URL", () => {
  const days = ["2028-02-29", "2026-02-29", "2026-02-45", "0002-01-01", '2026-01-01") or (true', ""];
  expect(days.filter(isDay)).toEqual(["2028-02-29"]);
});

test("spans are cut to the week, and share a track only if they share no day", () => {
  const bars = layOut(weekAround("2026-03-11", 1), [
    { first: "2026-03-10", last: "2026-03-10" },
    { first: "2026-03-01", last: "2026-03-11" },
    { first: "2026-03-14", last: "2026-04-01" },
    { first: "2026-03-16", last: "2026-03-16" },
  ]);
  expect(bars.map(({ column, length, track }) => [column, length, track])).toEqual([
    [0, 3, 0],
    [5, 2, 0],
    [1, 1, 1],
  ]);
});

test.each([
  ["last-30-days", "2027-12-17", "2028-01-15"],
  ["this-month", "2028-01-01", "2028-01-31"],
  ["last-month", "2027-12-01", "2027-12-31"],
  ["this-year", "2028-01-01", "2028-12-31"],
  ["last-year", "2027-01-01", "2027-12-31"],
] as const)("%s runs from %s to %s", (preset, from, to) => {
  expect(presetRange(preset, "2028-01-15")).toEqual({ from, to });
});

test.each([
  ["month", "2028-02", "", "", "2028-02-01", "2028-02-29"],
  ["week", "2028-02-28", "2028-03-01", "2029-01-01", "2028-03-01", "2028-03-05"],
  ["year", "2028", "2020-01-01", "2028-06-01", "2028-01-01", "2028-06-01"],
] as const)("the %s %s is cut to the range %s to %s", (period, key, from, to, first, last) => {
  const by = { path: "order.due", type: { kind: "date" }, period } as const;
  expect(figureRule({ by }, key, { from, to })).toBe(
    `order.due >= date("${first}") and order.due <= date("${last}")`,
  );
});

test("a board by a reference has its empty lanes, the others that occur, and one for none", () => {
  const field = {
    name: "room",
    label: "Room",
    type: { kind: "reference", entity: "room" },
    system: false,
    required: false,
    formula: false,
    hasDefault: false,
    defaultReads: [],
    group: null,
    help: null,
  } as const;
  const [a, b, c] = [
    { id: "a", title: "A" },
    { id: "b", title: "B" },
    { id: "c", title: null },
  ];
  const totals = [
    { key: b, value: 2 },
    { key: c, value: 1 },
  ];
  expect(lanesOf(field, totals, [a, b]).map(({ value, count }) => [value, count])).toEqual([
    ["a", 0],
    ["b", 2],
    ["c", 1],
    [null, 0],
  ]);
});

test("a figure by an amount leads to the records in that currency alone", () => {
  const type = { kind: "money in", places: 4, path: ["currency"] };
  const by = { path: "order.total", type, period: null };
  const range = { from: "", to: "" };
  expect(figureRule({ by }, { amount: "100", currency: "JPY" }, range)).toBe(
    'order.total = 100 and order.currency = "JPY"',
  );
  expect(figureRule({ by: { ...by, bands: ["50"] } }, { amount: "below", currency: null }, range)).toBe(
    "order.total < 50 and order.currency = null",
  );
});

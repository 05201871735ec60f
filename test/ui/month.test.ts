import { expect, test } from "vitest";
import { addMonths, daysAround, isMonth } from "../../src/ui/screens/month.ts";

test.each([
  ["2026-02", 7, "2026-02-01", "2026-02-28"],
  ["2026-02", 1, "2026-01-26", "2026-03-01"],
  ["2026-03", 1, "2026-02-23", "2026-04-05"],
  ["2028-02", 6, "2028-01-29", "2028-03-03"],
])("%s, in weeks from day %i, runs from %s to %s", (month, weekday, first, last) => {
  const days = daysAround(month, weekday);
  expect([days[0], days.at(-1)]).toEqual([first, last]);
});

test("months carry over into years", () => {
  expect([addMonths("2026-12", 1), addMonths("2026-01", -1)]).toEqual(["2027-01", "2025-12"]);
});

test("only a real month is taken from the URL", () => {
  expect(["2026-03", "2026-13", "2026-3", ""].map(isMonth)).toEqual([true, false, false, false]);
});

import { describe, expect, it } from "vitest";
import { parseHours } from "../../../src/common/values/working-hours.ts";
import { addWorkingTime, workingTime } from "../../../src/common/values/working-time.ts";
import { MINUTE, minuteModel, WORKING_CASES } from "./working-time-model.ts";

describe.each(WORKING_CASES)("in $timeZone from $from", (each) => {
  it("agrees with a model that looks at the clock every minute", () => {
    for (const { hours, holidays, from, to, worked, end } of minuteModel(each)) {
      const calendar = { hours, holidays, timeZone: each.timeZone };
      const about = JSON.stringify({ hours, holidays, from, to, worked });
      expect(workingTime(from, to, calendar), about).toBe(worked);
      expect(addWorkingTime(from, worked, calendar), about).toBe(end);
    }
  });
});

const OFFICE = { hours: "Mon-Fri 09:00-17:00", holidays: [], timeZone: "Europe/Berlin" };

it("adds up over a century, whatever the clocks did", () => {
  const [from, to] = ["2001-01-01T00:00:00.000Z", "2101-01-03T00:00:00.000Z"];
  const span = Date.parse(to) - Date.parse(from);
  const always = { ...OFFICE, hours: "Mon-Sun 00:00-24:00" };
  expect(workingTime(from, to, always)).toBe(span);
  expect(addWorkingTime(from, span, always)).toBe(to);
  expect(workingTime(from, to, OFFICE)).toBe((span / (7 * 24)) * 40);
});

it("keeps to the ends", () => {
  const night = "2026-03-28T22:00:00.000Z";
  expect(addWorkingTime(night, 0, OFFICE)).toBe(night);
  expect(addWorkingTime(night, -MINUTE, OFFICE)).toBe(night);
  expect(addWorkingTime(night, 1, OFFICE)).toBe("2026-03-30T07:00:00.001Z");
  expect(addWorkingTime(night, Number.MAX_SAFE_INTEGER, OFFICE)).toBeNull();
  expect(workingTime(night, "2026-03-01T00:00:00.000Z", OFFICE)).toBe(0);
  expect(workingTime("1969-12-31T00:00:00.000Z", night, OFFICE)).toBeNull();
});

it.each([
  ["", "not a day"],
  ["Mon-Fri", "has no times"],
  ["Mo-Fr 09:00-17:00", "not a day"],
  ["Mon 9-17", "not a span of the day"],
  ["Mon 09:00-24:01", "not a span of the day"],
  ["Mon 22:00-06:00", "does not end after it begins"],
  ["Mon 09:00-17:00 Tue 09:00-17:00", '"Tue" is not a span'],
])("refuses the hours %j", (hours, message) => {
  expect(parseHours(hours)).toMatchObject({ message: expect.stringContaining(message) });
});

it("reads hours however they are spaced and spelt", () => {
  expect(parseHours(" monday – TUESDAY  9:00 - 12:00 11:00-17:00")).toEqual(
    parseHours("Tue 09:00-17:00,Mon 09:00-17:00"),
  );
});

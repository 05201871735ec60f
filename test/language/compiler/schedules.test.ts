import { Temporal } from "temporal-polyfill";
import { expect, test } from "vitest";
import { nextDueTime } from "../../../src/language/model/recurrence.ts";
import { expectMarked, modelOf, ORDER, table } from "./support.ts";

const DOES = "for order in Order (order.due := date(scheduled))";
const schedules = (...rows: string[]) => `### Schedules\n${table("Schedule | Every | Does", ...rows)}`;

function dueTimes(text: string, timeZone: string, from: string, count: number) {
  const [{ every }] = modelOf({ 4: schedules(`Job | ${text} | ${DOES}`) }).schedules;
  let last = Date.parse(from);
  return Array.from({ length: count }, () => {
    last = nextDueTime({ every, timeZone }, last);
    return last;
  });
}

test.for([
  ["hour", "Asia/Kolkata", "2026-01-01T00:00Z", "01-01T00:30 01-01T01:30"],
  ["hour", "Europe/Berlin", "2026-10-24T23:00Z", "10-25T00:00 10-25T01:00 10-25T02:00"],
  ["hour", "Australia/Lord_Howe", "2026-10-03T14:00Z", "10-03T14:30 10-03T16:00 10-03T17:00"],
  ["day at 02:30", "Europe/Berlin", "2026-03-28T00:00Z", "03-28T01:30 03-29T01:30 03-30T00:30"],
  ["day at 02:30", "Europe/Berlin", "2026-10-24T12:00Z", "10-25T00:30 10-26T01:30"],
  ["Weekday AT 8:00", "UTC", "2026-01-01T08:00Z", "01-02T08:00 01-05T08:00"],
  ["sunday at 23:59", "America/New_York", "2026-03-01T00:00Z", "03-02T04:59 03-09T03:59"],
  ["month on day 30 at 00:00", "UTC", "2026-01-01T00:00Z", "01-30T00:00 02-28T00:00 03-30T00:00"],
  ["month on last day at 00:00", "UTC", "2028-02-01T00:00Z", "02-29T00:00 03-31T00:00 04-30T00:00"],
  ["year on 02-29 at 12:00", "UTC", "2027-01-01T00:00Z", "02-28T12:00 02-29T12:00 02-28T12:00"],
])("every %s in %s, from %s", ([every, zone, from, times]) => {
  const found = dueTimes(every, zone, from, times.split(" ").length);
  expect(found.map((ms) => new Date(ms).toISOString().slice(5, 16)).join(" ")).toBe(times);
});

test.for([
  ["America/Santiago", "00:00"],
  ["America/Nuuk", "23:30"],
  ["Australia/Lord_Howe", "02:15"],
])("each day of a year in %s has one run for %s, when Temporal says", ([timeZone, plainTime]) => {
  const days = Array.from({ length: 365 }, (_, days) => Temporal.PlainDate.from("2026-01-02").add({ days }));
  const expected = days.map((day) => day.toZonedDateTime({ timeZone, plainTime }).epochMilliseconds);
  expect(dueTimes(`day at ${plainTime}`, timeZone, new Date(expected[0] - 1).toISOString(), 365)).toEqual(
    expected,
  );
});

test.for([
  ["bad-value", `«Mondy» at 08:00 | ${DOES}`, 'Did you mean "Monday"?'],
  ["bad-value", `«day» | ${DOES}`, '"day at 02:00"'],
  ["bad-value", `«hour at 02:00» | ${DOES}`, '"hour"'],
  ["bad-value", `day at «24:00» | ${DOES}`, "00:00 to 23:59"],
  ["bad-value", `month on day «32» at 01:00 | ${DOES}`, "last day"],
  ["bad-value", `year on «31-12» at 01:00 | ${DOES}`, "month first"],
  ["not-allowed-here", "hour | «total» := 1", "no record in a schedule"],
  ["not-allowed-here", "hour | for order in Order (order.owner := «me»)", "a schedule"],
])("%s: %s", ([code, cells, advice]) => expectMarked(code, { 4: schedules(`Job | ${cells}`) }, advice));

test("the table needs its heading", () => {
  const misplaced = table("Schedule | Every | Does", `Job | hour | ${DOES}`).replace(/^.*/, "«$&»");
  expectMarked("misplaced", { 4: `### Order\n${misplaced}` }, "### Schedules");
});

test("an entity called Schedules keeps its states, beside the schedules and their procedures", () => {
  const entities = `${ORDER}### Schedules\n${table("Field | Type", "Name | text")}`;
  const own = `### Schedules\n- Starts: Open\n- Ends: Shut\n\n${table("Action | From | To | By", "Close | Open | Shut | Member")}\n`;
  const jobs = `${schedules("Job | hour | do shut all")}\n#### To shut all\n1. for each in Schedules[created_at < scheduled]\n   1. take close on each\n`;
  for (const [states, count] of [
    [own, 0],
    [own + jobs, 1],
    [own + jobs.replace("### Schedules\n", ""), 1],
  ] as const) {
    const model = modelOf({ 3: entities, 4: states });
    expect(model.entities.get("schedules")?.workflow?.states).toEqual(["Open", "Shut"]);
    expect(model.schedules).toHaveLength(count);
  }
});

import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { act, create, list, ok, refusal, startSpecification } from "./support.ts";

const LEAVE = readFileSync(new URL("leave.md", import.meta.url), "utf8");
const REQUESTS = "/api/records/leave_request";

test("a year of leave is earned, asked for, decided up the reporting line, and carried forward", async () => {
  expect(compileSpec(LEAVE)).toMatchObject({ diagnostics: [], gaps: [] });
  const { app, wait, waitUntil } = await startSpecification(LEAVE, { at: "2026-01-05T09:00:00Z" });
  const hana = await app.user("Hana", ["HR"], { fields: { days_a_year: 0 } });
  const dora = await app.user("Dora");
  const mike = await app.user("Mike", [], { fields: { manager: dora.id } });
  const ann = await app.user("Ann", [], { fields: { manager: mike.id, days_a_year: 25 } });
  const fourDays = { manager: mike.id, days_a_year: 20, days_off: ["Wednesday", "Friday", "Saturday"] };
  const pat = await app.user("Pat", [], { fields: fourDays });
  for (const day of ["2026-08-31", "2026-12-25", "2027-01-01"])
    await create(hana, "holiday", { name: day, day });

  const balanceOf = async (person) => (await ok(person.get(`/api/records/user/${person.id}`))).balance;
  const ask = (person, first_day, last_day) => create(person, "leave_request", { first_day, last_day });
  const daysOf = async ({ path }) => (await ok(hana.get(path))).days;
  async function refused(person, first_day, last_day) {
    const { status, body } = await person.post(REQUESTS, { first_day, last_day });
    expect(status).toBe(422);
    return body.detail;
  }

  // Nothing is earned before the month's end, and nobody borrows.
  await waitUntil("2026-01-31T22:59:00Z");
  expect(await refused(ann, "2026-02-02", "2026-02-02")).toBe("Ann would be short of leave by 1.");
  await waitUntil("2026-01-31T23:00:00Z");
  expect([await balanceOf(ann), await balanceOf(pat)]).toEqual(["2.08", "1.67"]);
  const race = ["2026-02-02", "2026-02-09"].map((first_day, week) =>
    ann.post(REQUESTS, { first_day, last_day: ["2026-02-03", "2026-02-10"][week] }),
  );
  expect((await Promise.all(race)).map(({ status }) => status).sort()).toEqual([201, 422]);
  expect(await wait()).toEqual([expect.stringMatching(/^mike@example.com: Ann asks for 2 days/)]);

  // Anyone above her decides, and nobody else.
  const [{ id }] = await list(dora, "leave_request", { screen: "to_decide" });
  const february = { path: `${REQUESTS}/${id}` };
  expect(await refusal(act(ann, february, "approve"))).toBe("403 NOT_YOURS");
  expect(await refusal(act(hana, february, "approve"))).toBe("403 NOT_YOURS");
  expect(await refusal(act(pat, february, "approve"))).toBe("404 NOT_FOUND");
  expect(await refusal(hana.patch(`/api/records/user/${dora.id}`, { manager: ann.id }))).toBe("422 INVALID");
  await ok(act(dora, february, "approve"));

  // The app is down for six months, across a change of the clocks.
  await waitUntil("2026-08-03T08:00:00Z");
  expect((await list(ann, "entry", { sort: "day" })).map(({ day }) => day.slice(5))).toEqual(
    "01-31 02-28 03-31 04-30 05-31 06-30 07-31".split(" "),
  );
  expect([await balanceOf(ann), await balanceOf(pat)]).toEqual(["12.58", "11.67"]);
  expect(await refusal(act(ann, february, "withdraw"))).toBe("409 BEGUN");

  // Each person's own days off, and holidays, cost nothing.
  expect(await refused(pat, "2026-08-28", "2026-08-29")).toBe("These are all days off.");
  const patsWeek = await ask(pat, "2026-08-30", "2026-09-05");
  expect(await daysOf(patsWeek)).toBe(3);
  await ok(act(mike, patsWeek, "approve"));
  await ok(hana.patch(`/api/records/user/${pat.id}`, { days_off: ["Saturday"] }));
  expect([await daysOf(patsWeek), await balanceOf(pat)]).toEqual([3, "8.67"]);

  // Ten days in a row is the most, across weekends, holidays and any number of requests, in any order.
  const tooLong = "That makes 11 working days in a row, and 10 is the most.";
  expect(await refused(ann, "2026-08-10", "2026-08-24")).toBe(tooLong);
  const first = await ask(ann, "2026-08-20", "2026-08-21");
  await ask(ann, "2026-08-24", "2026-08-26");
  await ask(ann, "2026-09-01", "2026-09-03");
  const last = await ask(ann, "2026-09-04", "2026-09-04");
  expect(await refused(ann, "2026-08-27", "2026-08-28")).toBe(tooLong);
  await ok(act(mike, last, "refuse", { reason: "Stocktaking" }));
  await ask(ann, "2026-08-27", "2026-08-28");
  expect(await refusal(ann.patch(first.path, { first_day: "2026-08-19" }))).toBe("422 TOO_LONG");
  expect(await refused(ann, "2026-08-21", "2026-08-21")).toMatch(/^You already have leave from 20 Aug/);
  expect(await refused(ann, "2026-10-02", "2026-10-01")).toBe("The last day cannot be before the first.");
  await ok(act(ann, first, "withdraw"));
  expect(await balanceOf(ann)).toBe("4.58");
  const correction = { employee: ann.id, reason: "Correction", day: "2026-08-03", days: -5 };
  expect(await refusal(hana.post("/api/records/entry", correction))).toBe("422 OVERDRAWN");

  // Five days go on into the next year, those that are already booked in it included.
  await waitUntil("2026-12-01T09:00:00Z");
  expect(await refused(ann, "2027-01-04", "2027-01-11")).toBe("Only 5 days go on into next year.");
  expect(await daysOf(await ask(ann, "2026-12-30", "2027-01-05"))).toBe(4);
  await ask(pat, "2026-12-06", "2026-12-16");
  await ask(pat, "2026-12-20", "2026-12-23");
  await waitUntil("2026-12-31T23:59:00Z");
  const everyone = () => Promise.all([ann, pat, mike, hana].map(balanceOf));
  expect(await everyone()).toEqual(["11.00", "3.00", "24.00", "0.00"]);
  await waitUntil("2027-01-01T00:00:00Z");
  expect(await everyone()).toEqual(["3.00", "3.00", "5.00", "0.00"]);
  await waitUntil("2027-02-01T00:00:00Z");
  expect(await everyone()).toEqual(["5.08", "4.67", "7.00", "0.00"]);
});

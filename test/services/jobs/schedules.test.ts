import { describe, expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../../src/runtime/engine/index.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { offlineJobs } from "../../../src/services/jobs/offline.ts";
import { SimulatedClock } from "../../../src/services/scenarios/simulated-clock.ts";
import { ok } from "../../runtime/engine/support.ts";
import { CLI, living, modelOf } from "../../runtime/migration/support.ts";
import { DAY, HOUR } from "../../support/clock.ts";
import { startFixture } from "./support.ts";

const log = (what: string, at = "scheduled") => `create Run { what: "${what}", at: ${at}, turn: count(Run) }`;

function app(rows: string, zone = "UTC") {
  return {
    product: `- Time zone: ${zone}`,
    entities: `### Run
      Field | Type
      What | text
      Turn | integer
      At | date-time
      ### Alarm
      Field | Type
      At | date-time`,
    states: `### Alarm
      - Starts: Set
      - Ends: Rung
      Action | From | To | By | After | Does
      Ring | Set | Rung | timer | at | ${log("alarm", "at")}
      ### Schedules
      Schedule | Every | Does
      ${rows}`,
  };
}

const job = (every: string, label = "Job", zone = "UTC") => app(`${label} | ${every} | ${log("job")}`, zone);

async function running(sections) {
  const clock = { moment: Date.parse("2026-03-02T01:00Z") };
  const live = await living(sections, () => clock.moment);
  const runs = async () =>
    (await live.list("run", { sort: "turn", limit: 200 })).map(
      ({ what, at }) => `${what} ${String(at).slice(5, 16)}`,
    );
  const goTo = (time: string) => {
    clock.moment = Date.parse(`2026-${time}Z`);
  };
  const runAt = (time: string) => {
    goTo(time);
    return live.runDue();
  };
  return { ...live, clock, runs, goTo, runAt };
}

test("what was missed runs in order, with timers, once, though two nodes try", async () => {
  const sections = app(
    `Monthly | month on last day at 02:30 | ${log("monthly")}\nWeekly | Sunday at 02:30 | ${log("weekly")}`,
    "Europe/Berlin",
  );
  const live = await running(sections);
  for (const at of ["2026-03-30T00:00:00Z", "2026-03-15T01:30:00Z"]) await live.add("alarm", { at });
  const other = await openEngine({
    model: modelOf(sections),
    database: await openDatabase(live.location),
    clock: () => live.clock.moment,
  });
  onTestFinished(() => other.close());
  live.goTo("04-06T00:00");
  await Promise.all([live.runDue(), offlineJobs(other).runDue()]);
  expect(await live.runs()).toEqual([
    ...["weekly 03-08T01:30", "alarm 03-15T01:30", "weekly 03-15T01:30", "weekly 03-22T01:30"],
    ...["weekly 03-29T01:30", "alarm 03-30T00:00", "monthly 03-31T00:30", "weekly 04-05T00:30"],
  ]);
});

test("a simulated clock stops at each run", async () => {
  const live = await running(app(`Job | day at 02:00 | ${log("job", "now()")}`));
  await new SimulatedClock(live.engine(), live.clock).advanceTo(Date.parse("2026-03-03T12:00Z"));
  expect(await live.runs()).toEqual(["job 03-02T02:00", "job 03-03T02:00"]);
});

test("a failing run is undone, shown and tried again, and holds up only its own later runs", async () => {
  const { admin, of, pass, summary, requests } = await startFixture({
    ...app(`Picky | day at 10:00 | ${log("picky")}; call tell\nEasy | day at 11:00 | ${log("easy")}`),
    validations:
      'Entity | Rule | On | Error\nRun | what != "picky" or count(Alarm) > 0 | create | "No alarm."',
    calls: "### Tell\n- Request: POST {env.URL}/told",
  });
  const listed = async () => (await ok(admin.get("/api/operations/schedules"))).items;
  await pass(2 * DAY + 3 * HOUR);
  expect(await of("run").column("what")).toEqual(["easy", "easy", "easy"]);
  expect(requests).toEqual([]);
  expect((await summary()).schedules).toEqual({ waiting: 1, retrying: 1 });
  const [failing, waiting] = await listed();
  expect(failing).toMatchObject({ label: "Picky", status: "retrying", since: "2026-03-02T10:00:00.000Z" });
  expect(failing.tries).toMatchObject([{ outcome: "INVALID: No alarm." }]);
  expect((await admin.post(`/api/operations/schedules/${waiting.id}/retry`)).body.code).toBe("WRONG_STATE");

  const cancel = async () => (await admin.post(`/api/operations/schedules/${failing.id}/cancel`)).status;
  expect([await cancel(), await cancel()]).toEqual([204, 404]);
  await pass();
  await of("alarm").add();
  await ok(admin.post(`/api/operations/schedules/${(await listed())[0].id}/retry`));
  await pass();
  const picky = { where: 'what = "picky"', sort: "id" };
  expect(await of("run").column("at", picky)).toEqual([
    "2026-03-03T10:00:00.000Z",
    "2026-03-04T10:00:00.000Z",
  ]);
  expect(requests).toHaveLength(2);
  const [id] = await of("run").column("id", picky);
  expect((await ok(of("run").history(id))).items).toMatchObject([
    { by: null, via: "schedule", schedule: "Picky" },
  ]);
});

test("a schedule whose failure could tell a promised secret is withheld from Admin", async () => {
  const { admin, summary } = await startFixture({
    ...app(""),
    states: `### Schedules\nSchedule | Every | Does\nOpen | hour | ${log("open")}\nNosy | hour | for a in Alarm[at > scheduled] (delete a)`,
    grants: "Role | Can | Entity\nAdmin | read | Run\n\nPromise | Entity | Never\nQuiet | Alarm | read At",
  });
  expect((await ok(admin.get("/api/operations/schedules"))).items).toMatchObject([{ label: "Open" }]);
  expect(await summary()).toMatchObject({
    schedules: { waiting: 1 },
    warnings: [expect.stringContaining("Nosy"), expect.stringContaining("The server’s log")],
  });
});

describe("an edit neither repeats nor loses a run", () => {
  const DAILY = "day at 02:00";
  test.each([
    [
      "a later time, after the run",
      DAILY,
      "03-02T02:30",
      job("day at 03:00"),
      "03-03T04:00",
      "03-02T02:00 03-03T03:00",
    ],
    [
      "a time that has passed, before the run",
      "day at 09:00",
      "03-03T05:00",
      job(DAILY),
      "03-04T01:00",
      "03-02T09:00 03-03T02:00",
    ],
    [
      "a time from before it was there",
      DAILY,
      "03-02T01:30",
      job("day at 00:30"),
      "03-03T01:00",
      "03-03T00:30",
    ],
    [
      "a later day of the month",
      "month on day 3 at 00:00",
      "03-10T00:00",
      job("month on day 15 at 00:00"),
      "04-20T00:00",
      "03-03T00:00 04-15T00:00",
    ],
    [
      "another period",
      "Monday at 02:00",
      "03-05T12:00",
      job(DAILY),
      "03-06T12:00",
      "03-02T02:00 03-06T02:00",
    ],
    [
      "a zone to the west",
      DAILY,
      "03-02T03:00",
      job(DAILY, "Job", "America/New_York"),
      "03-03T12:00",
      "03-02T02:00 03-03T07:00",
    ],
    [
      "a zone to the east",
      DAILY,
      "03-02T20:00",
      job(DAILY, "Job", "Asia/Tokyo"),
      "03-03T20:00",
      "03-02T02:00 03-02T17:00 03-03T17:00",
    ],
  ])("%s", async (_, every, editedAt, edited, end, times) => {
    // The same, whether the runs before the edit were done or missed.
    for (const wasRunning of [true, false]) {
      const live = await running(job(every));
      await (wasRunning ? live.runAt : live.goTo)(editedAt);
      await live.edit(edited);
      await live.runAt(end);
      expect(await live.runs()).toEqual(times.split(" ").map((time) => `job ${time}`));
    }
  });

  test("a new schedule counts from its start, and a renamed one goes on", async () => {
    const live = await running(app(""));
    live.goTo("03-10T12:00");
    await live.edit(job(DAILY));
    await live.runAt("03-11T12:00");
    live.goTo("03-12T12:00");
    expect(await live.refused(job(DAILY, "Nightly"))).toContain('write "Nightly (was Job)"');
    expect(await live.refused(app(`Other | hour | ${log("other")}`))).toContain("has 1 missed run");
    await live.edit(job(DAILY, "Nightly (was Job)"));
    await live.runAt("03-13T12:00");
    expect(await live.runs()).toEqual(["job 03-11T02:00", "job 03-12T02:00", "job 03-13T02:00"]);
    const [first] = await live.list("run", { sort: "id" });
    expect((await live.engine().history(CLI, "run", first.id as string)).items[0].schedule).toBe("Nightly");

    live.goTo("03-15T12:00");
    const report = await live.edit(job(DAILY, "Fresh"), ["schedule.nightly"]);
    expect(report.changes).toContain("Drop 2 missed runs of the schedule Nightly.");
    await live.runAt("03-15T13:00");
    expect(await live.runs()).toHaveLength(3);
  });
});

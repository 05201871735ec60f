import { expect, test } from "vitest";
import { CLI, living } from "./support.ts";

const tasks = (...rows: string[]) => ({
  entities: `### Task\nField | Type | Formula | Frozen when\nParent | Task\nN | integer\nShut | boolean\n${rows.join("\n")}`,
});

const STORED = ["Above | many Task", "Marks | any of Low, Odd"];
const WORKED_OUT = [
  "Above | many Task | ancestors(this, parent)",
  'Marks | any of Low, Odd | if n = 1 then ["Odd", "Low"] else []',
];

test("a list formula that becomes a stored field keeps its values, and the way back loses nothing unasked", async () => {
  const app = await living(tasks());
  const top = await app.add("task");
  const middle = await app.add("task", { parent: top });
  const leaf = await app.add("task", { parent: middle, n: 1 });
  const shown = async () => {
    const { above, marks } = await app.read("task", leaf);
    return [above.map(({ id }) => id), marks];
  };
  await app.edit(tasks(...WORKED_OUT));
  expect(await shown()).toEqual([
    [middle, top],
    ["Low", "Odd"],
  ]);
  await app.edit(tasks(...STORED));
  await app.engine().update(CLI, "task", leaf, { parent: top, n: 2 });
  expect(await shown()).toEqual([
    [middle, top],
    ["Low", "Odd"],
  ]);
  expect(await app.refused(tasks(...WORKED_OUT))).toContain("task.above");
  await app.edit(tasks(...WORKED_OUT), ["task.above", "task.marks"]);
  expect(await shown()).toEqual([[top], []]);
  await app.engine().delete(CLI, "task", middle);
  await app.edit(tasks());
});

test("a list formula freezes and thaws, by a write and by a migration", async () => {
  const frozenWhen = (rule: string) => tasks(...WORKED_OUT.map((row) => `${row} | ${rule}`));
  const app = await living(tasks(...WORKED_OUT));
  const top = await app.add("task");
  const middle = await app.add("task", { parent: top });
  const leaf = await app.add("task", { parent: middle, n: 1, shut: true });
  const update = (input) => app.engine().update(CLI, "task", leaf, input);
  async function expectShown(above: string[], marks: string[]) {
    const where = `id = "${leaf}" and count(above) = ${above.length} and count(marks) = ${marks.length}`;
    for (const record of [await app.read("task", leaf), (await app.list("task", { where }))[0]])
      expect([record.above.map(({ id }) => id), record.marks]).toEqual([above, marks]);
  }

  await app.edit(frozenWhen("shut"));
  await update({ parent: top, n: 2 });
  await expectShown([middle, top], ["Low", "Odd"]);
  await expect(app.engine().delete(CLI, "task", middle)).rejects.toThrow(/refer/);
  expect(await app.refused(frozenWhen("not(shut)"))).toContain("--recompute");
  expect(await app.refused(tasks(...WORKED_OUT))).toContain("--recompute");

  await update({ shut: false });
  await expectShown([top], []);
  await app.engine().delete(CLI, "task", middle);
  await update({ shut: true, n: 1 });
  expect((await app.history("task", leaf))[0]).toMatchObject({ above: { to: [{ id: top }] } });
  await update({ parent: null, n: 2 });
  await expectShown([top], ["Low", "Odd"]);
  await app.edit(frozenWhen("not(shut)"), [], { recompute: true });
  await expectShown([], []);

  await update({ parent: top, shut: false });
  await update({ parent: null, n: 1 });
  await app.edit(tasks(...STORED));
  await expectShown([top], []);
});

test("a deadline in working hours follows the time zone, the hours, the holidays and the tree", async () => {
  const desk = (zone: string, hours: string) => ({
    product: `A desk.\n- Time zone: ${zone}`,
    entities: `
      ### Holiday
      Field | Type
      Day | date
      ### Topic
      Field | Type
      Parent | Topic
      Hours | integer
      ### Ticket
      Field | Type | Formula
      Topic | Topic
      Opened | date-time
      Due | date-time | add working time(opened, @"PT2H", HOURS)`,
    states: `
      ### Ticket
      - Starts: Open
      Action | From | To | By | After
      Escalate | Open | Late | timer | add working time(opened, allowed(topic), HOURS, Holiday.day)`,
    constants: `
      Name | Value
      HOURS | "${hours}"
      allowed(topic) | @"PT1H" * ancestors(topic, parent)[hours != null][1].hours`,
  });
  let now = Date.parse("2026-03-27T16:00:00Z");
  const app = await living(desk("UTC", "Mon-Fri 09:00-17:00"), () => now);
  const [slow, quick] = [await app.add("topic", { hours: 40 }), await app.add("topic", { hours: 3 })];
  const middle = await app.add("topic", { parent: slow });
  const topic = await app.add("topic", { parent: middle });
  const ticket = await app.add("ticket", { topic, opened: "2026-03-27T16:00:00Z" });
  const read = async (name: string) => (await app.read("ticket", ticket))[name];
  expect(await read("due")).toBe("2026-03-30T10:00:00.000Z");
  await app.edit(desk("Europe/London", "Mon-Fri 09:00-17:00"));
  expect(await read("due")).toBe("2026-03-30T09:00:00.000Z");
  await app.edit(desk("Europe/London", "Mon-Fri 08:00-17:00"));
  expect(await read("due")).toBe("2026-03-30T08:00:00.000Z");

  await app.add("holiday", { day: "2026-03-30" });
  await app.engine().update(CLI, "topic", middle, { parent: quick });
  for (const [time, state] of [
    ["2026-03-31T08:59:59Z", "Open"],
    ["2026-03-31T09:00:00Z", "Late"],
  ]) {
    now = Date.parse(time);
    await app.runDue();
    expect(await read("state")).toBe(state);
  }
});

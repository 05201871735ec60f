import { expect, test } from "vitest";
import { operator } from "../../../src/runtime/engine/api.ts";
import { type Fields, ok, outcome, records, seeded, start } from "./support.ts";

const ENTITIES = `
  ### Team
  Field | Type | Formula
  Size | integer
  Parent | Team as children
  Load | integer | sum(tasks.weight)
  ### Tag
  Field | Type
  Size | integer
  ### Task
  Field | Type | Formula
  Size | integer
  Team | Team as tasks
  Tags | many Tag as tasks
  Weight | integer | sum(steps.size)
  Division | Team | team.parent
  ### Step
  Field | Type
  Task | part of Task as steps
  Size | integer
  Tag | Tag as steps`;

/** Each reaches other records by another kind of path. */
const RULES = [
  ["Task", "size <= team.size"],
  ["Task", "size <= team.parent.size"],
  ["Task", "size <= division.size"],
  ["Task", "sum(tags.size) < 5"],
  ["Task", "sum(steps.tag.size) < 4"],
  ["Task", "steps[1].size != 3"],
  ["Task", "steps[size > 0][-1].size != 1"],
  ["Task", "tags[1].size != 2"],
  ["Task", "sum(team.tasks.size) < size + 3"],
  ["Task", "(if size > 1 then team else team.parent).size != 2"],
  ["Task", "count(Task[team = this.team and size = this.size]) < 2"],
  ["Task", "every t in Task satisfies t = this or t.size != size or t.team != team"],
  ["Task", "not(some t in Team satisfies t.parent.size = size and t.size > 1)"],
  ["Task", "every g in tags satisfies count(Step[size = g.size]) < 2"],
  ["Step", "size <= task.team.size"],
  ["Step", "size != 1 or task.weight < 3"],
  ["Team", "load <= size"],
  ["Team", "count(tasks) != 1 or size < 2"],
  ["Team", "sum(children.load) < 3"],
  ["Team", "count(Task[division = this]) < 2"],
  ["Team", "count(Tag) != size"],
  ["Tag", "sum(tasks.size) <= size + 1"],
  ["Tag", "count(steps) != 1 or size < 2"],
  ["Tag", "max(steps.task.team.size) != size"],
] as const;

const WRITES = 150;

test.each(RULES)("after random writes, every %s still meets %s", async (entity, rule) => {
  const { app } = await start({
    entities: ENTITIES,
    validations: `Entity | Rule | Error\n${entity} | ${rule} | "Broken."`,
  });
  const { engine } = app;
  const actor = operator("cli");
  const random = seeded(Number(process.env.SEED ?? 1));
  const ids: Record<string, string[]> = { team: [], tag: [], task: [] };
  const one = (name: string) => ids[name]?.[random((ids[name]?.length ?? 0) + 1)] ?? null;
  const size = () => [0, 1, 2, 3, null][random(5)];
  const step = () => ({ size: size(), tag: one("tag") });
  const stepEdits: ((steps: Fields[]) => Fields[])[] = [
    (steps) => [...steps.slice(-1), step(), step()],
    (steps) => steps.slice(1),
    (steps) => steps.toReversed(),
    (steps) => steps.map((each) => ({ ...each, size: size() })),
    (steps) => steps.map((each) => ({ ...each, tag: one("tag") })),
  ];
  async function inputFor(name: string, id: string | null) {
    const input: Fields = { size: size() };
    if (name === "team") input.parent = one("team");
    if (name === "task") {
      const stored = id ? JSON.parse((await engine.get(actor, name, id)).json).steps : [];
      input.team = one("team");
      input.tags = [one("tag"), one("tag")].filter(Boolean);
      input.steps = stepEdits[id ? random(5) : 0]?.(stored.map((each: Fields) => ({ id: each.id })));
    }
    return id ? Object.fromEntries(Object.entries(input).filter(() => random(2) === 0)) : input;
  }

  const codes = new Set<string>();
  for (let count = 0; count < WRITES; count++) {
    const name = ["team", "tag", "task", "task"][random(4)] as string;
    const known = ids[name] ?? [];
    const id = known.length < 3 && random(2) === 0 ? null : (known[random(known.length)] ?? null);
    const input = await inputFor(name, id);
    try {
      if (id === null) known.push((await engine.create(actor, name, input)).id);
      else if (random(8) > 0) await engine.update(actor, name, id, input);
      else await engine.delete(actor, name, id).then(() => known.splice(known.indexOf(id), 1));
    } catch (error) {
      if (!/Broken|cannot be deleted/.test((error as Error).message)) throw error;
      codes.add((error as Error).message);
      continue;
    }
    const broken = JSON.parse(await engine.list(actor, entity.toLowerCase(), { where: `not(${rule})` }));
    expect(broken.items, `write ${count}: ${name} ${id} ${JSON.stringify(input)}`).toEqual([]);
  }
  expect(codes).toContain("Broken.");
});

test("a rule across records is checked on create, move and delete", async () => {
  const { of, refused } = await start({
    entities: ENTITIES,
    validations: `
      Entity | Rule | Field | Error
      Team | count(tasks) <= size | Size | FULL
      Team | size < 5 or count(tasks) > 0 | Size | IDLE`,
    errors: "Code | Status | Message\nFULL | 409 | Full.\nIDLE | | Idle.",
  });
  const [team, task] = [of("team"), of("task")];
  const [closed, open] = [await team.add({ size: 0 }), await team.add({ size: 1 })];
  expect(await refused(() => task.create({ team: closed }))).toBe("409 FULL");
  const id = await task.add({ team: open });
  expect(await refused(() => team.update(open, { size: 0 }))).toBe("409 FULL@size");
  await ok(team.update(open, { size: 5 }));
  expect(await refused(() => task.update(id, { team: closed }))).toBe("409 FULL IDLE");
  expect(await refused(() => task.delete(id))).toBe("422 IDLE");
});

test("a rule that reads the order of parts is checked when only that changes", async () => {
  const { of, refused } = await start({
    entities: ENTITIES,
    validations: 'Entity | Rule | Error\nTask | steps[1].size = 1 | "Begin small."',
  });
  const { id, steps } = await ok(of("task").create({ steps: [{ size: 1 }, { size: 2 }] }));
  expect(
    await refused(() => of("task").update(id, { steps: [{ id: steps[1].id }, { id: steps[0].id }] })),
  ).toBe("422 INVALID");
});

test("null passes, `old` is the record before, and a rule rests until what it reads changes", async () => {
  let now = Date.parse("2026-03-01T12:00:00Z");
  const { of, refused } = await start(
    {
      entities:
        "### Meter\nField | Type\nName | text\nReading | integer\nDue | date\n### Row\nField | Type\nMeter | part of Meter as rows\nSize | integer",
      validations: `
        Entity | Rule | Field | Error
        Meter | reading >= old.reading | Reading | "It was {old.reading}."
        Meter | due >= today() | Due | "Past."
        Meter | sum(rows.size) >= sum(old.rows.size) | Rows | "Less."`,
    },
    { clock: () => now },
  );
  const meter = of("meter");
  const { id, rows } = await ok(meter.create({ reading: 5, due: "2026-03-01", rows: [{ size: 2 }] }));
  now += 5 * 86_400_000;
  await ok(meter.update(id, { name: "a", reading: 6 }));
  const worse = { reading: 4, due: "2026-03-02", rows: [{ id: rows[0].id, size: 1 }] };
  expect(await refused(() => meter.update(id, worse))).toBe("422 INVALID@reading INVALID@due INVALID@rows");
  expect((await meter.update(id, worse)).body.detail).toBe("It was 6.");
  expect(await refused(() => meter.update(id, { rows: [] }))).toBe("422 INVALID@rows");
});

test("the catalogue rewords built-in codes, and its messages show constants and values", async () => {
  const { app, of } = await start({
    entities: "### Bill\nField | Type | Required\nTotal | money | yes",
    validations: "Entity | Rule | Error\nBill | total <= LIMIT | OVER",
    errors: `
      Code | Status | Message
      OVER | | {total} is over {LIMIT}.
      REQUIRED | | Please fill this in.
      FORBIDDEN | | Ask the office.`,
    constants: "Name | Value\nLIMIT | 500",
  });
  expect((await of("bill").create({ total: 1200 })).body).toMatchObject({
    status: 422,
    detail: "$1,200.00 is over 500.",
  });
  expect((await of("bill").create()).body.errors).toEqual([
    { field: "total", code: "REQUIRED", detail: "Please fill this in." },
  ]);
  const denied = records(await app.user("ann"), "bill").list();
  expect(await outcome(denied)).toBe("403 FORBIDDEN");
  expect((await denied).body.detail).toBe("Ask the office.");
});

test("a message leaves out a value that it must withhold in part, and gives no wrong one", async () => {
  const { app } = await start({
    entities: `
      ### Rate
      Field | Type
      Cost | integer
      ### Bill
      Field | Type | Formula
      Hours | integer
      Extra | integer | hours * count(Rate) + 1`,
    validations: "Entity | Rule | Error\nBill | hours < 5 | OVER",
    errors: `Code | Status | Message
      OVER | | {hours} hours: [{sum(hours, extra)}] [{if extra > 0 then "extra" else "plain"}]`,
    grants: "Role | Can | Entity\nMember | read, create | Bill",
  });
  const { body } = await records(await app.user("ann"), "bill").create({ hours: 7 });
  expect(body.detail).toBe("7 hours: [] []");
});

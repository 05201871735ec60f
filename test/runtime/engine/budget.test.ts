import { expect, onTestFinished, test } from "vitest";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { type Request, TooSlow, type Work } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { Dice } from "../../judge/dice.ts";
import { freshDatabase } from "../../support/database.ts";
import { CLI, modelOf } from "../migration/support.ts";
import { ok, type Sections, specOf, start, times } from "./support.ts";

const LINES = Array.from({ length: 220 }, (_, n) => ({ n }));
const COSTLY = "(if hard then count(for a in lines return count(lines[n + a.n > 0])) else 1)";

function sectionsWith(sections: Sections, field = ""): Sections {
  return {
    entities: `### Line
      Field | Type | Formula
      Box | part of Box as lines
      N | integer
      Far | integer | box.size
      ### Box
      Field | Type | Required
      Hard | boolean
      Size | integer
      Number | sequence B{0}
      ${field}`,
    constants: "Name | Value\nMAX_WORK | 40000",
    ...sections,
  };
}

function lineOf(sections: Sections, pattern: RegExp) {
  return (
    1 +
    specOf(sections)
      .split("\n")
      .findIndex((text) => pattern.test(text))
  );
}

const GRANTS = "Role | Can | Entity | Where\nAdmin | create | Box";

test.each<[string, Sections, string?]>([
  [
    "Box, Go, When",
    {
      states: `### Box\n- Starts: Open\nAction | From | To | By | When\nGo | Open | Gone | auto | ${COSTLY} > 1`,
    },
  ],
  ["Box, Note, Required", {}, `Note | text | ${COSTLY} < 0`],
  ["Box, grant", { grants: `${GRANTS}\nAdmin | read | Box\nAdmin | update | Box | ${COSTLY} > 0` }],
  [
    "Box, call Tell",
    { calls: `### Tell\n- For: Box\n- On: update\n- Request: POST {env.NOWHERE}/{${COSTLY}}` },
  ],
  // It reads a cheap formula before each costly step.
  [
    "Box, validation",
    {
      validations: `Entity | Rule\nBox | ${COSTLY.replace("return", "return if a.far = 0 then 0 else")} > 0`,
    },
  ],
])("a write past its budget is refused by the name of %s", async (place, given, field) => {
  const sections = sectionsWith(given, field);
  const { of, refused } = await start(sections, { log() {} });
  const id = await of("box").add({ lines: LINES });
  const update = () => of("box").update(id, { hard: true });
  expect(await refused(update)).toBe("413 TOO_LARGE");
  const line = lineOf(sections, /if hard|### Tell/);
  expect((await update()).body.detail).toContain(`The costliest rule: ${place}, line ${line}.`);
});

const SCANS = "count(Box[size > this.size]) > 0";

test.each([
  ["Jar, Rare, Formula", `Rare | boolean | ${SCANS}`, "", "Member | read | Jar, Lid"],
  ["Jar, grant", "", "", `Member | read | Jar | ${SCANS}`],
  ["Jar, grant", "", "", `Member | read | Jar | | Lid\nMember | read | Jar | ${SCANS} | Size`],
  ["Lid, grant", "", "", `Member | read | Jar\nMember | read | Lid | ${SCANS}`],
  ["Lid, Rare, Formula", "", `Rare | boolean | ${SCANS}`, "Member | read | Jar, Lid"],
])(
  "the read of a record has a deadline for what it scans, and names %s (%#)",
  async (place, jar, lid, grants) => {
    const sections = {
      entities: `### Box\nField | Type\nSize | integer
      ### Lid\nField | Type | Formula${lid && `\n${lid}`}\nSize | integer
      ### Jar\nField | Type | Formula\nSize | integer\nLid | Lid\n${jar}`,
      grants: `Role | Can | Entity | Where | Fields\n${grants}`,
    };
    const { location, remove } = await freshDatabase();
    const real = await openDatabase(location);
    // Every deadline is missed.
    function inTime(request: Request) {
      if (request.milliseconds !== undefined) throw new TooSlow();
      return request;
    }
    function* late<Result>(work: Work<Result>): Work<Result> {
      let step = work.next();
      while (!step.done) step = work.next(yield inTime(step.value));
      return step.value;
    }
    const engine = await openEngine({
      model: modelOf(sections),
      database: {
        ...real,
        query: async (request) => real.query(inTime(request)),
        read: (work) => real.read(() => late(work())),
      },
    });
    onTestFinished(() => engine.close().then(remove));
    await engine.create(CLI, "user", { name: "Ann", email: "ann@example.com" });
    const { id } = await engine.create(CLI, "jar", { lid: (await engine.create(CLI, "lid", {})).id });
    await expect(
      engine.get(await engine.actorByEmail("ann@example.com", "api"), "jar", id),
    ).rejects.toMatchObject({
      code: "TOO_LARGE",
      message: expect.stringContaining(`The last rule: ${place}, line ${lineOf(sections, /count\(Box/)}.`),
    });
  },
);

test("among writes that arrive together, only those past the budget are lost, and followers hear of each other one", async () => {
  const { app, admin, of } = await start(sectionsWith({ validations: `Entity | Rule\nBox | ${COSTLY} > 0` }));
  const boxes = of("box");
  const other = await app.user("other", ["Admin"]);
  const ids = await times(4, () => boxes.add({ lines: LINES, size: 0 }));
  const followed = ids.slice(0, 2);
  for (const id of followed) await ok(other.put(`/api/records/box/${id}/following`));

  const dice = new Dice(4);
  const writes = Array.from({ length: 36 }, (_, at) => ({
    id: dice.pick([...ids, null]),
    input: { size: at + 1, hard: dice.below(3) === 0 },
    isPreview: dice.below(6) === 0,
  }));
  const replies = await Promise.all(
    writes.map(({ id, input, isPreview }) => {
      if (!id) return boxes.create({ ...input, lines: LINES });
      return isPreview ? boxes.preview({ id, ...input }) : boxes.update(id, input);
    }),
  );
  expect(replies.map(({ status }) => status)).toEqual(
    writes.map(({ id, input }) => (input.hard ? 413 : id ? 200 : 201)),
  );

  const kept = writes.filter(({ id, input, isPreview }) => !input.hard && !(id && isPreview));
  const editsOf = (id: string | null) => kept.filter((write) => write.id === id).length;
  for (const id of ids) expect(await boxes.read(id)).toMatchObject({ hard: false, version: 1 + editsOf(id) });
  expect(await boxes.column("number", { sort: "number" })).toEqual(
    Array.from({ length: ids.length + editsOf(null) }, (_, at) => `B${at + 1}`),
  );
  const { items } = await ok(other.get("/api/inbox?limit=50"));
  expect(items.map(({ record, event }) => `${record.id} ${event.entry.changes.size.to}`).sort()).toEqual(
    kept.flatMap(({ id, input }) => (id && followed.includes(id) ? `${id} ${input.size}` : [])).sort(),
  );
  expect((await ok(admin.get("/api/inbox"))).items).toEqual([]);
});

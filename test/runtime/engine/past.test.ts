import { expect, test } from "vitest";
import { ok, outcome, start } from "./support.ts";

// The database holds only the present. These rules would all be wrong if it were asked about the past.

const WARDS = `
  ### Ward
  Field | Type
  Open | boolean
  Seen | integer
  ### Nurse
  Field | Type | Formula
  Ward | Ward as nurses
  Away | integer | count(Leave[nurse = this])
  ### Leave
  Field | Type
  Nurse | Nurse as leaves
  Ward | Ward as absences`;

const ON_DUTY = [
  "count(Nurse[ward = this and count(leaves) = 0]) >= 1",
  "count(Nurse[ward = this and away = 0]) >= 1",
  "count(Nurse[ward = this and not(some l in leaves satisfies l.ward = this)]) >= 1",
  "count(Nurse[item.ward = this and not(item in Leave.nurse)]) >= 1",
  "some n in Nurse satisfies n.ward = this and count(Leave[nurse = n and ward = this]) = 0",
  "count(Nurse[count(leaves) = 0]) >= 1",
];

async function wardWithOneNurse(sections: Parameters<typeof start>[0]) {
  const opened = await start({ entities: WARDS, ...sections });
  const ward = await opened.of("ward").add();
  const nurse = await opened.of("nurse").add({ ward });
  await ok(opened.of("ward").update(ward, { open: true }));
  return { ...opened, ward, nurse };
}

test.each(ON_DUTY)("a validation sees a record drop out of %s", async (rule) => {
  const validations = `Entity | Rule | Error\nWard | not(open) or (${rule}) | "Nobody is on duty."`;
  const { of, refused, ward, nurse } = await wardWithOneNurse({ validations });
  expect(await refused(() => of("leave").create({ nurse, ward }))).toBe("422 INVALID");
});

test("so do an auto, a timer and a Required rule", async () => {
  const short = `open and not(${ON_DUTY[0]})`;
  const { app, of, ward, nurse } = await wardWithOneNurse({
    states: `### Ward\n- Starts: Fine\nAction | From | To | By | When | After | Does
      Warn | Fine | Short | auto | ${short}
      Count | Fine, Short | | timer | ${short} | @"2020-01-01" | seen := 1`,
  });
  await of("leave").add({ nurse });
  await app.jobs.runDue();
  expect(await of("ward").read(ward)).toMatchObject({ state: "Short", seen: 1 });

  const entities = WARDS.replace("Field | Type\n  Open", "Field | Type | Required\n  Open").replace(
    "Seen | integer",
    `$& | ${short}`,
  );
  const other = await wardWithOneNurse({ entities });
  expect(await outcome(other.of("leave").create({ nurse: other.nurse }))).toBe("422 REQUIRED");
});

test("a variable that is null is tied to the records whose reference is empty", async () => {
  const { of } = await start({
    entities: WARDS,
    validations: `Entity | Rule | Error\nLeave | every w in [ward] satisfies count(Nurse[ward = w]) = 0 | "Staffed."`,
  });
  await of("leave").add();
  expect(await outcome(of("nurse").create())).toBe("422 INVALID");
});

test.each([
  ["for n in old.nurses (seen := count(n.leaves))", 1],
  ["seen := count(old.nurses[count(leaves) = 1])", 1],
  ["seen := count((if open then old else this).absences)", 1],
  ["seen := sum([old, this].absences[true].nurse.away)", 5],
  ["seen := count(Nurse[ward = this and (some n in old.nurses satisfies n.away = 1)])", 1],
  ["seen := count(Nurse[away > count(old.absences)])", 1],
])("after a new leave, %s gives %i", async (effect, seen) => {
  const { of, ward, nurse } = await wardWithOneNurse({
    states: `### Ward\n- Starts: Fine\nAction | From | By | Does
      Look | Fine | Admin | create Leave { nurse: nurses[1], ward: this }; ${effect}`,
  });
  await of("leave").add({ nurse, ward });
  expect(await ok(of("ward").act(ward, "look"))).toMatchObject({ seen });
});

test("a call On delete sees the lists of the record as it was", async () => {
  const sent = [];
  const { app, of } = await start(
    {
      entities: WARDS,
      calls: "### Tell\n- For: Nurse\n- On: delete\n- Run: tell\n- Body: { staff: count(ward.nurses) }",
    },
    { functions: { tell: (body) => sent.push(body) } },
  );
  const nurse = await of("nurse").add({ ward: await of("ward").add() });
  await ok(of("nurse").delete(nurse));
  await app.jobs.runDue();
  expect(sent).toEqual([{ staff: 1 }]);
});

test("a default that goes through a whole entity sees the parts of its own new record", async () => {
  const { of } = await start({
    entities: `
      ### Size
      Field | Type
      N | integer
      ### Job
      Field | Type | Default
      Known | integer | count(Size[some l in lines satisfies l.qty = n])
      ### Line
      Field | Type
      Job | part of Job as lines
      Qty | integer`,
  });
  await of("size").add({ n: 2 });
  expect(await ok(of("job").create({ lines: [{ qty: 2 }] }))).toMatchObject({ known: 1 });
});

test.each([
  ["count(Job[this in lines])", 1],
  ["count(Job[n = 1 and count(lines) = 2])", 1],
  ["count(Job[size = 2])", 1],
  ["sum(Job.lines.qty)", 7],
  ["count(Line[this in job.lines])", 1],
  ["count(job.owner.jobs.lines)", 2],
  ["count(Line)", 1],
])("a new part's default %s finds it in its holder's list, and in no other", async (rule, known) => {
  const { of } = await start({
    entities: `
      ### Owner
      Field | Type
      N | integer
      ### Job
      Field | Type | Formula
      N | integer
      Owner | Owner as jobs
      Size | integer | count(lines) + 0 * count(Owner)
      ### Line
      Field | Type | Default
      Job | part of Job as lines
      Qty | integer
      Known | integer | ${rule}`,
  });
  const owner = await of("owner").add();
  const job = await ok(of("job").create({ n: 1, owner, lines: [{ qty: 2 }] }));
  const { lines } = await ok(of("job").update(job.id, { lines: [{ id: job.lines[0].id }, { qty: 5 }] }));
  expect(lines[1]).toMatchObject({ known });
});

test.each([
  "sum([this].n)",
  "(if n > 0 then this else this).m",
  "if (some x in [this] satisfies x.m = 2) then 2 else 0",
])("the stored formula %s follows its record", async (formula) => {
  const { of } = await start({
    entities: `### Job\nField | Type | Formula\nN | integer\nM | integer\nCopy | integer | ${formula}`,
  });
  const job = await of("job").add({ n: 1, m: 1 });
  await ok(of("job").update(job, { m: 2 }));
  await ok(of("job").update(job, formula.endsWith(".n)") ? { n: 2 } : {}));
  expect(await of("job").column("copy")).toEqual([2]);
});

test.each([
  ["sum(for t in tasks return n)", 6],
  ["max((for t in tasks return this).n)", 3],
  ["mean(for t in tasks return n * 2)", 6],
])(
  "a list of records works out %s for each, though its items read only the record",
  async (formula, value) => {
    const { of } = await start({
      entities: `### Job\nField | Type | Formula\nN | integer\nTotal | integer | ${formula}
      ### Task\nField | Type\nJob | Job as tasks`,
    });
    expect(await of("job").column("total")).toEqual([]);
    const jobs = [await of("job").add({ n: 3 }), await of("job").add({ n: 3 })];
    for (const job of [...jobs, ...jobs]) await of("task").add({ job });
    expect(await of("job").column("total")).toEqual([value, value]);
  },
);

test("an effect sees the new version as soon as the record has changed", async () => {
  const { of } = await start({
    entities: "### Job\nField | Type\nBefore | integer\nAfter | integer",
    states:
      "### Job\n- Starts: New\nAction | From | By | Does\nNote | New | Admin | before := version; after := version",
  });
  expect(await ok(of("job").act(await of("job").add(), "note"))).toMatchObject({
    before: 1,
    after: 2,
    version: 2,
  });
});

import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { NO_SUCH_ID, type Opened, ok, open, outcome, records, start } from "./support.ts";

interface TypeCase {
  type: string;
  empty?: unknown;
  /** Input, and how it reads if that differs. */
  good: [unknown, unknown?][];
  bad: unknown[];
}

const TYPES: TypeCase[] = [
  {
    type: "text",
    good: [["00742"], [`"'\\ <b>\u0001😀`], [" a  b ", "a  b"], ["", null]],
    bad: ["a\0b", 5, true, [], {}],
  },
  { type: "long text", good: [["a\r\nb"], ["", null]], bad: ["\0", 1] },
  {
    type: "email",
    good: [["Ann@Example.COM", "ann@example.com"]],
    bad: ["ann", "a@example.com, b@example.com"],
  },
  { type: "url", good: [["https://example.com/a?b=1"]], bad: ["example", "javascript:void(0)"] },
  { type: "phone", good: [["+44 20 7946 0000"]], bad: ["call me", 12345] },
  {
    type: "integer",
    good: [[0], [-999_999_999_999_999], ["12", 12]],
    bad: [1.5, 1e15, "8,25", "x", true, [1]],
  },
  {
    type: "decimal(3)",
    good: [[0.1, "0.100"], ["-0.001"], ["999999999999999.999"]],
    bad: ["0.0001", "1000000000000000"],
  },
  {
    type: "money",
    good: [[12.5, "12.50"], ["-0.05"], ["-0", "0.00"], ["-9999999999999999.99"]],
    bad: [1.005, "8,25", "NaN", 1e30],
  },
  { type: "boolean", empty: false, good: [[true], [false]], bad: [null, "true", 1] },
  {
    type: "date",
    good: [["2024-02-29"], ["9999-12-31"]],
    bad: ["2026-02-29", "1/2/2026", "2026-03-01T00:00:00Z", 5],
  },
  {
    type: "date-time",
    good: [["2026-03-01T00:30:00+01:00", "2026-02-28T23:30:00.000Z"]],
    bad: ["2026-03-01", "2026-03-01T09:30:00", "2026-03-01T25:00:00Z"],
  },
  { type: "one of Red, Dark blue", good: [["Dark blue"], [null]], bad: ["red", "constructor", ["Red"]] },
  {
    type: "any of Red, Blue",
    empty: [],
    good: [
      [
        ["Blue", "Red", "Blue"],
        ["Red", "Blue"],
      ],
      [null, []],
    ],
    bad: ["Red", ["Green"], [null]],
  },
  { type: "file", good: [[null]], bad: [NO_SUCH_ID, "x", 1, {}] },
  { type: "files", empty: [], good: [[[]]], bad: [[NO_SUCH_ID], NO_SUCH_ID, [null]] },
  { type: "Thing", good: [[null]], bad: [NO_SUCH_ID, "x", 1, { id: NO_SUCH_ID }] },
  { type: "many Thing", empty: [], good: [[null, []]], bad: [[NO_SUCH_ID], NO_SUCH_ID, [null]] },
];

describe("field types", () => {
  let opened: Opened;
  beforeAll(async () => {
    const fields = TYPES.map(({ type }, index) => `f${index} | ${type}`);
    opened = await open({ entities: ["### Thing", "Field | Type", ...fields].join("\n") });
  });
  afterAll(() => opened.app.close());

  test.each(TYPES)("$type", async (each) => {
    const field = `f${TYPES.indexOf(each)}`;
    const thing = opened.of("thing");
    const blank = await ok(thing.create());
    expect(blank[field]).toEqual(each.empty ?? null);
    for (const [input, output = input] of each.good) {
      const { id, [field]: created } = await ok(thing.create({ [field]: input }));
      expect(created).toEqual(output);
      expect((await ok(thing.update(blank.id, { [field]: input })))[field]).toEqual(output);
      expect(await thing.column(field, { where: `id = "${id}"` })).toEqual([output]);
    }
    for (const input of each.bad) {
      const told = await opened.refused(() => thing.update(blank.id, { [field]: input }));
      expect(told, JSON.stringify(input)).toBe(`422 INVALID@${field}`);
    }
  });
});

test("a record is flat, and only its own fields can be written", async () => {
  const at = "2026-03-01T09:30:00.000Z";
  const { admin, of, refused } = await start(
    {
      entities: `
        ### Note
        Field | Type | Formula
        Constructor | text
        Loud | text | upper case(constructor)
        Number | sequence N{0}
        Parent | Note as children`,
    },
    { clock: () => Date.parse(at) },
  );
  const note = of("note");
  const made = await ok(note.create({ constructor: "a" }));
  expect(made).toEqual({
    ...{
      id: made.id,
      version: 1,
      created_at: at,
      created_by: { id: admin.id, title: "admin" },
      updated_at: at,
    },
    ...{ constructor: "a", loud: "A", number: "N1", parent: null },
    _can: { update: ["constructor", "parent"], delete: true, actions: [] },
  });
  for (const field of [
    "id",
    "version",
    "created_at",
    "created_by",
    "updated_at",
    "loud",
    "number",
    "children",
  ]) {
    const input = { [field]: made[field] ?? [] };
    expect(await refused(() => note.update(made.id, input))).toBe(`403 FORBIDDEN@${field}`);
    expect(await refused(() => note.create(input))).toBe(`403 FORBIDDEN@${field}`);
  }
  expect(await refused(() => note.create({ toString: 1, state: "a", parent: 1 }))).toBe(
    "422 INVALID@toString INVALID@state INVALID@parent",
  );
  expect(await ok(note.update(made.id, { constructor: "a" }))).toMatchObject({ version: 1 });
  expect((await ok(note.create({ parent: made.id }))).parent).toEqual({ id: made.id, title: "a" });
});

test("Required is yes, or a rule that says when", async () => {
  const { of, refused } = await start({
    entities: `
      ### Job
      Field | Type | Required
      Name | text | yes
      Urgent | boolean
      Why | text | urgent
      Tags | any of A, B | urgent`,
  });
  const job = of("job");
  expect(await refused(() => job.create({ name: "" }))).toBe("422 REQUIRED@name");
  expect(await refused(() => job.create({ name: 1 }))).toBe("422 INVALID@name");
  const id = await job.add({ name: "a" });
  expect(await refused(() => job.update(id, { name: null, urgent: true }))).toBe(
    "422 REQUIRED@name REQUIRED@why REQUIRED@tags",
  );
  await ok(job.update(id, { urgent: true, why: "b", tags: ["A"] }));
  expect(await refused(() => job.update(id, { tags: [] }))).toBe("422 REQUIRED@tags");
});

test("a default fills what a create leaves out, and sees the other input", async () => {
  const { admin, of } = await start({
    entities: `
      ### Job
      Field | Type | Default
      Hours | integer | people * 2
      People | integer | CREW
      Owner | User | me
      Open | boolean | true
      Deposit | money | sum(steps.effort) / 3
      ### Step
      Field | Type | Default
      Job | part of Job as steps
      Effort | integer | job.hours`,
    constants: "Name | Value\nCREW | 2",
  });
  const job = of("job");
  const made = await ok(job.create({ steps: [{}, { effort: 1 }] }));
  expect(made).toMatchObject({ hours: 4, owner: { id: admin.id }, open: true, deposit: "1.67" });
  expect(await ok(job.create({ people: 5, owner: null, open: false }))).toMatchObject({
    hours: 10,
    owner: null,
    open: false,
  });
  expect(await ok(job.update(made.id, { people: 9, steps: [{}] }))).toMatchObject({
    hours: 4,
    steps: [{ effort: 4 }],
  });
});

test("formulas are always current, stored or not, and filter like any field", async () => {
  let now = Date.parse("2026-03-01T12:00:00Z");
  const { of, refused } = await start(
    {
      entities: `
        ### Client
        Field | Type | Formula
        Rate | money
        Billed | money | sum(jobs.bill)
        ### Job
        Field | Type | Formula
        Client | Client as jobs
        Hours | integer
        Square | integer | hours * hours
        Bill | money | square * client.rate
        Age | integer | (today() - date(created_at)).days`,
    },
    { clock: () => now },
  );
  const [job, client] = [of("job"), of("client")];
  const first = await client.add({ rate: "1.50" });
  const id = await job.add({ client: first, hours: 2 });
  await ok(job.update(id, { hours: 3 }));
  await ok(client.update(first, { rate: 2 }));
  now += 2 * 86_400_000;
  expect(await job.read(id)).toMatchObject({ square: 9, bill: "18.00", age: 2, version: 2 });
  expect(await client.column("billed", { where: "billed = 18" })).toEqual(["18.00"]);
  expect(await refused(() => job.update(id, { hours: 10 ** 9 }))).toBe("422 INVALID@square");
  await ok(job.delete(id));
  expect(await client.read(first)).toMatchObject({ billed: "0.00" });
});

test("a sequence counts per prefix, is given once, and never reuses or skips a number", async () => {
  let now = Date.parse("2026-12-31T12:00:00Z");
  const { of } = await start(
    {
      entities: `
        ### Firm
        Field | Type
        Code | text
        ### Bill
        Field | Type | Required
        Firm | Firm | yes
        Number | sequence {firm.code}-{YYYY}-{000}
        Final | sequence F{00} at Issue`,
      states: "### Bill\n- Starts: Open\nAction | From | To | By\nIssue | Open | | Admin",
    },
    { clock: () => now },
  );
  const bill = of("bill");
  const [a, b] = [await of("firm").add({ code: "A" }), await of("firm").add({ code: "B" })];
  const first = await bill.add({ firm: a });
  expect(await outcome(bill.create({ firm: a, nonsense: 1 }))).toBe("422 INVALID@nonsense");
  expect(await ok(bill.preview({ firm: a }))).toMatchObject({ id: null, number: null });
  await ok(bill.delete(await bill.add({ firm: a })));
  for (const firm of [a, b]) await bill.add({ firm });
  now += 86_400_000;
  await bill.add({ firm: a });
  await ok(bill.update(first, { firm: b }));
  for (const _ of [1, 2]) await ok(bill.act(first, "issue"));
  expect(await bill.column("number")).toEqual(["A-2026-001", "A-2026-003", "B-2026-001", "A-2027-001"]);
  expect(await bill.column("final")).toEqual(["F01", null, null, null]);
});

test("a file is attached once, by its uploader, and served while a field holds it", async () => {
  const { app, admin, of, refused } = await start({
    entities: "### Note\nField | Type\nName | text\nPaper | file\nPhotos | files",
    grants: "Role | Can | Entity\nAnyone | read, create, update | Note",
  });
  const note = of("note");
  const upload = async (client = app.anonymous) => (await ok(client.upload("a.txt", "hello"))).id;
  const [paper, photo, other] = [await upload(admin), await upload(admin), await upload(admin)];
  for (const client of [await app.user("bob"), app.anonymous]) {
    expect(await refused(() => records(client, "note").create({ paper }))).toBe("422 INVALID@paper");
  }
  expect(await refused(() => note.create({ paper, name: 1 }))).toBe("422 INVALID@name");
  await ok(note.preview({ paper }));
  const made = await ok(note.create({ paper, photos: [photo] }));
  expect(made.paper).toEqual({ id: paper, name: "a.txt", type: "text/plain", size: 5 });
  expect(await refused(() => note.create({ paper }))).toBe("422 INVALID@paper");
  const edited = await ok(note.update(made.id, { paper: null, photos: [other, photo] }));
  expect(edited.photos).toMatchObject([{ id: other }, { id: photo }]);
  expect((await note.file(made.id, photo)).text).toBe("hello");
  expect(await outcome(note.file(made.id, paper))).toBe("404 NOT_FOUND");
  expect(await outcome(records(app.anonymous, "note").create({ paper: await upload() }))).toBe("201");
});

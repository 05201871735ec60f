import { expect, test } from "vitest";
import { ok, outcome, records, start } from "./support.ts";

const DESKS = `
  ### Desk
  Field | Type
  Code | integer
  ### Ticket
  Field | Type
  Desk | Desk as tickets
  Code | integer
  Backup | Desk`;

const ACTIONS = "Action | From | To | By | When | Does";

test.each([
  "count(tickets)",
  "count(Ticket[desk = this])",
  "count(Ticket[code = this.code])",
  "count(Ticket[desk.code = this.code])",
])("a value that lasts for only part of a write wakes %s twice", async (count) => {
  const { of } = await start({
    entities: DESKS,
    states: `### Desk\n- Starts: Idle\n${ACTIONS}
      Wake | Idle | Busy | auto | ${count} > 0
      Rest | Busy | Idle | auto | ${count} = 0
      ### Ticket\n- Starts: New\n${ACTIONS}
      Escalate | Open | Escalated | auto | | desk := backup; code := backup.code
      Accept | New | Open | auto`,
  });
  const [desk, backup] = [await of("desk").add({ code: 1 }), await of("desk").add({ code: 2 })];
  await of("ticket").add({ desk, code: 1, backup });
  expect(await of("desk").column("state", { sort: "code" })).toEqual(["Idle", "Busy"]);
  const { items } = await ok(of("desk").history(desk));
  expect(items.map(({ operation }) => operation)).toEqual(["rest", "wake", "create"]);
});

test("a record that comes to match such a value is woken when it has gone", async () => {
  const { of } = await start({
    entities: DESKS,
    states: `### Desk\n- Starts: Idle\n${ACTIONS}
      Wake | Idle | Busy | auto | count(Ticket[code = this.code]) > 0
      Rest | Busy | Idle | auto | count(Ticket[code = this.code]) = 0
      ### Ticket\n- Starts: New\n${ACTIONS}
      Leave | Held | Gone | auto | | code := 8
      Renumber | Open | Held | auto | | backup.code := code
      Accept | New | Open | auto`,
  });
  const backup = await of("desk").add({ code: 1 });
  await of("ticket").add({ code: 7, backup });
  expect(await of("desk").read(backup)).toMatchObject({ state: "Idle", code: 7, version: 2 });
  expect((await ok(of("desk").history(backup))).items[0].operation).toBe("rest");
});

test.each([
  [
    "after another row has moved it there",
    "Open | New | Open | auto\nCount | Open | | auto | n < 5 | times := times + 1",
  ],
  [
    "that moves it into one of its From states",
    "Count | New, Open | Open | auto | n < 5 | times := times + 1",
  ],
  [
    "when its record leaves the state and comes back",
    "Count | New, Back | | auto | n < 5 | times := times + 1\nLeave | New | Away | auto\nReturn | Away | Back | auto",
  ],
])("an auto that stays is taken once %s", async (_, rows) => {
  const { of } = await start({
    entities: "### Job\nField | Type | Default\nN | integer | 0\nTimes | integer | 0",
    states: `### Job\n- Starts: New\n${ACTIONS}\n${rows}`,
  });
  expect(await ok(of("job").create())).toMatchObject({ times: 1 });
});

const SEATS = `
  ### Course
  Field | Type | Default
  Seats | integer | 0
  Booked | integer | 0
  ### Place
  Field | Type
  Course | Course as places
  Name | integer
  Keen | boolean
  Ahead | Place`;

test("the oldest record goes first, whichever the write touched", async () => {
  const { of } = await start({
    entities: SEATS,
    states: `### Place\n- Starts: Waiting\n${ACTIONS}
      Book | Waiting | Booked | auto | keen and course.booked < course.seats | course.booked := course.booked + 1
      Ask | Waiting | | Admin | | keen := true; course.seats := 1`,
  });
  const course = await of("course").add();
  await of("place").add({ course, name: 1, keen: true });
  await ok(of("place").act(await of("place").add({ course, name: 2 }), "ask"));
  expect(await of("place").column("state", { sort: "name" })).toEqual(["Booked", "Waiting"]);
});

test("a chain from older records to newer ones takes one round, however long it is", async () => {
  const { of } = await start({
    entities: SEATS,
    states: `### Place\n- Starts: Waiting\n${ACTIONS}\nBook | Waiting | Booked | auto | keen or ahead.state = "Booked"`,
  });
  const places = [];
  for (let name = 0; name < 20; name++) places.push(await of("place").add({ name, ahead: places.at(-1) }));
  await ok(of("place").update(places[0], { keen: true }));
  expect(new Set(await of("place").column("state"))).toEqual(new Set(["Booked"]));
});

test("autos that make records without end are stopped", async () => {
  const { of } = await start({
    entities: SEATS,
    states: `### Place\n- Starts: Waiting\n${ACTIONS}\nBook | Waiting | Booked | auto | | create Place { ahead: this }`,
  });
  expect((await of("place").create()).body.detail).toContain("more than 16 deep");
});

test("the On update of parts comes before their holder's, in whatever order the input names them", async () => {
  const { of } = await start({
    entities: `### Job\nField | Type\nN | integer\nLog | text\n### Line\nField | Type\nJob | part of Job as lines\nN | integer
      ### Book\nField | Type | Default\nLog | text | "-"`,
    states: `### Job\n- On update: Book[1].log := Book[1].log + " job"\n### Line\n- On update: Book[1].log := Book[1].log + " line"`,
  });
  await of("book").add();
  const { id, lines } = await ok(of("job").create({ lines: [{}] }));
  await ok(of("job").update(id, { n: 1, lines: [{ id: lines[0].id, n: 1 }] }));
  expect(await of("book").column("log")).toEqual(["- line job"]);
});

test("a validation On an action sees as me whoever took it", async () => {
  const { app } = await start({
    entities: "### Claim\nField | Type\nTotal | integer",
    states: `### Claim\n- Starts: Draft\n${ACTIONS}
      Submit | Draft | Submitted | Member
      Approve | Submitted | Approved | Member
      Approve | Submitted | Approved | auto | total < 10`,
    validations: `Entity | Rule | On | Error\nClaim | created_by != me | Approve | "Not your own."`,
    grants: "Role | Can | Entity\nMember | read, create | Claim",
  });
  const claims = records(await app.user("ann"), "claim");
  expect(await ok(claims.act(await claims.add({ total: 5 }), "submit"))).toMatchObject({ state: "Approved" });
  const large = await claims.add({ total: 50 });
  await ok(claims.act(large, "submit"));
  expect(await outcome(claims.act(large, "approve"))).toBe("422 INVALID");
});

test("an auto that reads version is not set off again by its own changes, which are the same version", async () => {
  const { of } = await start({
    entities: "### Box\nField | Type | Default\nSize | integer\nNoticed | integer | 0",
    states: `### Box\n- Starts: New\nAction | From | To | By | When | Does
      Notice | New | | auto | version = 2 | noticed := noticed + 1`,
  });
  const box = await of("box").add();
  expect(await ok(of("box").update(box, { size: 1 }))).toMatchObject({ version: 2, noticed: 1 });
});

import { expect, onTestFinished, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { verify } from "../../src/verify/verify.ts";
import { ok, outcome, records } from "../runtime/engine/support.ts";
import { startApp } from "../support/app.ts";
import { DAY, testClock } from "../support/clock.ts";
import { type Case, sourceOf } from "./cases/case.ts";

// Each case is run twice on the engine, with another secret, to show that the leak is real. It must then not be proved.

interface Leak extends Case {
  /** What the reader learns. */
  run(world: Awaited<ReturnType<typeof worldOf>>): Promise<unknown>;
}

const entity = (name: string, ...fields: string[]) =>
  `### ${name}\nField | Type | Formula | Frozen when | Default\n${["Name | text", ...fields].join("\n")}\n`;
const person = (...fields: string[]) => entity("Person", "Salary | integer", ...fields);
const actions = (name: string, ...rows: string[]) =>
  `### ${name}\n- Starts: New\nAction | From | To | By | When | Does | After\n${rows.join("\n")}\n`;
const review = (does: string, when = "") =>
  actions("Person", `Review | New | Done | Payroll | ${when} | ${does}`);
const ripen = (does = "") => `Ripen | New | Done | timer | | ${does} | @"P1D"`;

const counting = (last: string) => `(some n in 1..${last} * 100 satisfies n < 0)`;
const tell = (keys: string, to = '"boss@example.com"', subject = "Hello") =>
  `### Tell\n${keys}\n- Email: ${to}\n- Subject: ${subject}\n\n> Hello`;
const hourly = (does: string) => `### Schedules\nSchedule | Every | Does\nRun | day at 02:00 | ${does}`;

const hiding = (what: string, ...grants: string[]) => ({
  roles: "Payroll",
  grants: ["Payroll | read, create | Person", ...grants].join("\n"),
  promise: `${what} | not("Payroll" in me.roles) and not("Admin" in me.roles)`,
});
const salary = (...grants: string[]) => hiding("Person | read Salary", ...grants);

async function worldOf(leak: Case, isHigh: boolean) {
  const clock = testClock("2030-01-07T09:00:00Z");
  const app = await startApp(sourceOf(leak), { clock: clock.now });
  onTestFinished(app.close);
  const [ann, bob] = [await app.user("ann", ["Payroll"]), await app.user("bob", ["Payroll"])];
  const reader = await app.user("cat");
  const clerk = isHigh ? ann : bob;
  const staff = (name: string) => records(clerk, name);
  const hire = (more = {}) => staff("person").add({ salary: isHigh ? 500 : 5, ...more });
  return {
    isHigh,
    app,
    clerk,
    client: reader,
    staff,
    hire,
    reader: (name: string) => records(reader, name),
    review: async (more = {}) => ok(staff("person").act(await hire(more), "review")),
    wait() {
      clock.advance(2 * DAY);
      return app.jobs.runDue();
    },
  };
}

/** The reader learns whether their new Probe is refused. */
const probing = (onCreate: string, calls?: string): Leak => ({
  ...salary("Member | read | Person | | Name", "Member | read, create | Probe | | Person, Size"),
  entities: person() + entity("Probe", "Person | Person", "Size | integer"),
  states: `### Probe\n- On create: ${onCreate}`,
  calls,
  async run({ hire, reader }) {
    return outcome(reader("probe").create({ person: await hire(), size: 500 }));
  },
});

/** The reader learns whether a Box is made. */
const boxing = (more: Partial<Case>): Leak => ({
  ...salary("Member | read | Box"),
  entities: person() + entity("Box"),
  ...more,
  async run({ hire, wait, reader }) {
    await hire();
    await wait();
    return reader("box").column("name");
  },
});

const LEAKS: Record<string, Leak> = {
  "a timer that a validation refuses": {
    ...salary("Member | read | Person | | Name"),
    entities: person(),
    states: actions("Person", ripen()),
    validations: `Person | state = "New" or salary > 100`,
    async run({ hire, wait, reader }) {
      await hire();
      await wait();
      return reader("person").column("state");
    },
  },
  "a timer that is refused for what it would have stored": {
    ...salary("Member | read | Person | | Name"),
    entities: person("High | boolean"),
    states: actions("Person", ripen("if salary > 100 (high := true)")),
    validations: "Person | not(high)",
    async run({ hire, wait, reader }) {
      await hire();
      await wait();
      return reader("person").column("state");
    },
  },
  "a timer whose take is refused": {
    ...salary("Member | read, create | Box"),
    entities: person() + entity("Box"),
    states: actions("Person", "Go | New | | | salary > 100") + actions("Box", ripen("take go on Person[1]")),
    async run({ hire, wait, reader }) {
      await hire();
      await reader("box").add();
      await wait();
      return reader("box").column("state");
    },
  },
  "the timer of a record that is deleted": {
    ...salary("Payroll | create | Box", "Member | read | Notice"),
    entities: person() + entity("Box") + entity("Notice"),
    states: review("if salary > 100 (delete Box[1])") + actions("Box", ripen("create Notice {}")),
    async run({ staff, review, wait, reader }) {
      await staff("box").add();
      await review();
      await wait();
      return reader("notice").column("name");
    },
  },
  "the references of a record that is deleted": {
    ...salary("Payroll | create | Box", "Member | read, create, delete | Band"),
    entities: person() + entity("Box", "Band | Band") + entity("Band"),
    states: review("if salary > 100 (delete Box[1])"),
    async run({ staff, review, reader }) {
      const band = await reader("band").add();
      await staff("box").add({ band });
      await review();
      return outcome(reader("band").delete(band));
    },
  },
  "the validation of a record that is made": {
    ...salary("Member | read, create | Probe"),
    entities: person() + entity("Box") + entity("Probe"),
    states: review("if salary > 100 (create Box {})"),
    validations: "Box | count(Probe) = 0",
    async run({ review, reader }) {
      await review();
      return outcome(reader("probe").create());
    },
  },
  "a frozen reference that keeps a record from being deleted": {
    ...salary("Member | read, create, delete | Band"),
    entities: person("Band | Band | Band[level = this.salary][1] | true") + entity("Band", "Level | integer"),
    async run({ hire, reader }) {
      const band = await reader("band").add({ level: 500 });
      await hire();
      return outcome(reader("band").delete(band));
    },
  },
  "a reference that keeps a User from being deleted": {
    ...hiding("Person | read Coach", "Member | read, delete | User"),
    entities: person("Coach | User"),
    async run({ app, isHigh, hire, reader }) {
      const { id } = await app.user("dan");
      await hire({ coach: isHigh ? id : null });
      return outcome(reader("user").delete(id));
    },
  },
  "a value that is too large to freeze": {
    ...salary("Member | read, create | Probe | | Guess"),
    entities:
      person() + entity("Probe", "Guess | integer", "Sum | integer | guess + max(Person.salary) | true"),
    async run({ hire, reader }) {
      await hire();
      return outcome(reader("probe").create({ guess: 999_999_999_999_900 }));
    },
  },
  "auto actions that never end": {
    ...salary("Member | read, create | Probe"),
    entities: person() + entity("Probe", "Guess | integer"),
    states: actions(
      "Person",
      "Up | New | Hot | auto | some p in Probe satisfies p.guess = this.salary",
      "Down | Hot | New | auto | true",
    ),
    async run({ hire, reader }) {
      await hire();
      return outcome(reader("probe").create({ guess: 500 }));
    },
  },
  "the On create of a record that an effect makes": {
    ...hiding("Report | read About", "Member | read, create | Box"),
    entities: person("Box | Box") + entity("Box", "Reported | boolean") + entity("Report", "About | Box"),
    states: `${review("create Report { about: box }")}### Report\n- On create: about.reported := true`,
    async run({ isHigh, review, reader }) {
      const box = await reader("box").add();
      await review({ box: isHigh ? box : null });
      return reader("box").column("reported");
    },
  },
  "an action that only the secret person can take": {
    ...hiding("Person | read Referee", "Payroll | read | User", "Member | read | Person | | Signed"),
    entities: person("Referee | User", "Signed | text"),
    states: review("signed := me.name", "referee = me"),
    async run({ clerk, review, reader }) {
      await review({ referee: clerk.id });
      return reader("person").column("signed");
    },
  },
  "an action for those in a list that is made from the secret": {
    ...hiding("Person | read Referee", "Payroll | read | User", "Member | read | Person | | Signed"),
    entities: person(
      "Referee | User",
      "Coach | User",
      "Panel | many User | sort by(concatenate([referee], [coach]), name)",
      "Signed | text",
    ),
    states: review("signed := me.name", "some each in panel satisfies each = me"),
    async run({ clerk, review, reader }) {
      await review({ referee: clerk.id });
      return reader("person").column("signed");
    },
  },
  "a document of another record than the one acted on": {
    ...salary("Member | read | Box | | Copy"),
    entities: person() + entity("Box", "Copy | file", "Person | Person"),
    screens: `Screen | View | Of\nSlip | document | Box\n\n### Slip\n- File name: {person.salary}\n\n> Hello`,
    states: review("create Box { person: this } as box; box.copy := document(slip)"),
    async run({ review, reader }) {
      await review();
      return (await reader("box").column("copy"))[0].name;
    },
  },
  "another field that takes the actor": {
    ...hiding("Person | read Signed", "Member | read | Person | | Closer"),
    entities: person("Signed | text", "Closer | text"),
    states: review("signed := me.name; closer := me.email"),
    async run({ review, reader }) {
      await review();
      return reader("person").column("closer");
    },
  },
  "the limit of effects": {
    ...salary("Member | read | Person | | Name", "Member | read, create | Probe"),
    entities:
      person() + entity("Probe", "Person | Person") + entity("Tick", "Probe | part of Probe as ticks"),
    states: `### Probe
      - On create: for a in ticks (for b in ticks (if person.salary > 100 (if false (name := "Never"))))`,
    async run({ hire, reader }) {
      return outcome(reader("probe").create({ person: await hire(), ticks: Array(230).fill({}) }));
    },
  },
  "the time in an id": {
    ...hiding("Person | read Created at", "Payroll | read, create | Desk", "Member | read | Desk"),
    entities: person() + entity("Desk", "Person | Person"),
    async run({ isHigh, hire, wait, staff, reader }) {
      if (isHigh) await wait();
      await staff("desk").add({ person: await hire() });
      return (await reader("desk").column("person"))[0].id.slice(0, 13);
    },
  },
  "a mail that is skipped for want of an address": {
    ...hiding("Person | read Address", "Payroll | read, create | Desk", "Member | read | Desk"),
    entities: person("Address | email") + entity("Desk", "Person | Person"),
    calls: "### Tell\n- For: Desk\n- On: create\n- Email: person.address\n- Subject: Hello\n\n> Hello",
    async run({ isHigh, hire, wait, staff, client }) {
      const desk = await staff("desk").add({
        person: await hire(isHigh ? { address: "a@example.com" } : {}),
      });
      await wait();
      return (await ok(client.get(`/api/records/desk/${desk}/jobs`))).items[0].status;
    },
  },
  "a range whose length a let names": probing(`let pay = person.salary; let found = ${counting("pay")}`),
  "a range under an if": probing(`if person.salary > 100 (let found = ${counting("size")})`),
  "a range in a call": probing(
    "name := null",
    tell("- For: Probe\n- On: create\n- When: person.salary > 100", undefined, `{${counting("size")}}`),
  ),
  "a setting that a call lacks": probing(
    "if person.salary > 100 (call tell)",
    tell("- For: Probe", undefined, "{upper case(env.NOT_SET)}"),
  ),
  "a range that has a timer refused": boxing({
    states: actions("Person", ripen("create Box {}")),
    validations: `Person | state = "New" or not(${counting("salary")}) or true`,
  }),
  "the Then of a call that is all that a schedule does": boxing({
    states: hourly("if max(Person.salary) > 100 (call tell)"),
    calls: tell("- Then: create Box {}"),
  }),
  "the Then of a mail that may have no recipient": boxing({
    calls: tell(
      "- For: Person\n- On: create\n- Then: create Box {}",
      'if salary > 100 then "boss@example.com" else null',
    ),
  }),
  "the Then of a schedule's mail that may have no recipient": boxing({
    states: hourly("call tell"),
    calls: tell("- Then: create Box {}", 'if max(Person.salary) > 100 then "boss@example.com" else null'),
  }),
  "a mail that is skipped for an inactive user": {
    ...hiding("User | read Active", "Member | read, create | Probe"),
    promise: 'User | read Active | this != me and not("Admin" in me.roles)',
    entities: person() + entity("Probe", "To | email"),
    calls: tell("- For: Probe\n- On: create", "to"),
    async run({ app, isHigh, wait, reader, client }) {
      const [admin, { id }] = [await app.user("eve", ["Admin"]), await app.user("dan")];
      const { email } = await ok(records(admin, "user").update(id, { active: isHigh }));
      const probe = await reader("probe").add({ to: email });
      await wait();
      return (await ok(client.get(`/api/records/probe/${probe}/jobs`))).items[0].status;
    },
  },
  "a formula of Created by": {
    ...hiding("Person | read Author", "Member | read | Person | | By line"),
    entities: person("Author | User | | | me", "By line | text | created_by.name"),
    async run({ hire, reader }) {
      await hire();
      return reader("person").column("by_line");
    },
  },
};

async function verdictsOn(each: Case) {
  const model = compileSpec(sourceOf(each)).model ?? expect.unreachable();
  return (await verify(model, { findings: false, stories: false })).promises;
}

test.each(Object.entries(LEAKS))("a secret that shows through %s is not proved", async (_, leak) => {
  expect(await leak.run(await worldOf(leak, true))).not.toEqual(await leak.run(await worldOf(leak, false)));
  expect(await verdictsOn(leak)).toMatchObject([{ reason: expect.stringContaining("learnt from") }]);
});

test("auto actions that undo one another, but never both hold, leave a secret proved", async () => {
  const verdicts = await verdictsOn({
    ...salary("Member | read, create | Probe"),
    entities: person() + entity("Probe"),
    states: actions(
      "Person",
      "Up | New | Hot | auto | salary > count(Probe)",
      "Down | Hot | New | auto | salary <= count(Probe)",
    ),
  });
  expect(verdicts).toMatchObject([{ result: "proved" }]);
});

test("effects that cannot come near their limit leave a secret proved", async () => {
  const verdicts = await verdictsOn({
    ...salary("Member | read | Person | | Name", "Member | create | Probe"),
    entities:
      person() + entity("Probe", "Person | Person") + entity("Tick", "Probe | part of Probe as ticks"),
    states: `### Probe\n- On create: for a in ticks (if person.salary > 100 (if false (name := "Never")))`,
  });
  expect(verdicts).toMatchObject([{ result: "proved" }]);
});

test("a timer goes through a list of any length, so its firing does not tell the length", async () => {
  const each = {
    ...salary("Member | read | Person | | Name"),
    entities: person() + entity("Tick", "Person | Person as ticks"),
    states: actions(
      "Person",
      ripen(`for t in ticks[person.salary > 100] (${Array(500).fill("if false (name := null)").join("; ")})`),
    ),
    grants: `${salary("Member | read | Person | | Name").grants}\nPayroll | create | Tick`,
  };
  const { hire, staff, wait, reader } = await worldOf(each, true);
  const hired = await hire();
  await Promise.all(Array.from({ length: 201 }, () => staff("tick").create({ person: hired })));
  await wait();
  expect(await reader("person").column("state")).toEqual(["Done"]);
  expect(await verdictsOn(each)).toMatchObject([{ result: "proved" }]);
});

test("a Choose from tells of a hidden copy in its record only if it reads that copy", async () => {
  const choosing = (rule: string) => ({
    ...salary("Member | read | Person | | Name", "Member | create | Probe | | Person"),
    entities: `${person()}### Probe\nField | Type | Choose from\nPerson | Person | ${rule}\nIs high | boolean\n`,
    states: "### Probe\n- On create: is_high := person.salary > 100",
  });
  expect(await verdictsOn(choosing("item.name != null"))).toMatchObject([{ result: "proved" }]);
  expect(await verdictsOn(choosing("not(is_high)"))).not.toMatchObject([{ result: "proved" }]);
});

test("single sign-on changes roles with no actor", async () => {
  const verdicts = await verdictsOn({
    entities: entity("Note"),
    grants: "Member | read | User, Note",
    promise: `User | update Roles | not("Admin" in me.roles)
      User | update Roles | me != null and not("Admin" in me.roles)`,
  });
  expect(verdicts).toMatchObject([
    { reason: expect.stringContaining("single sign-on") },
    { result: "proved" },
  ]);
});

test("an amount changes when its currency does", async () => {
  const { model } = compileSpec(
    sourceOf({
      entities: entity("Bill", "Unit | currency", "Total | money in unit"),
      grants: "Member | read, create | Bill\nMember | update | Bill | | Unit",
      promise: "Bill | update Total\nBill | update Total | total = null",
    }),
  );
  const { promises } = await verify(model ?? expect.unreachable(), { findings: false });
  expect(promises).toMatchObject([{ result: "broken" }, { result: "proved" }]);
});

test("a list formula changes only with what it reads", async () => {
  const verdicts = await verdictsOn({
    entities: entity(
      "Box",
      "Peers | many Box",
      "Same | many Box | peers",
      "Sorted | many Box | sort by(peers, name)",
    ),
    grants: "Member | read, create | Box\nMember | update | Box | | Name",
    promise: "Box | update Same\nBox | update Sorted",
  });
  expect(verdicts).toMatchObject([{ result: "proved" }, { result: "undecided" }]);
});

test("distinct values keeps a record as it was, if that comes first", async () => {
  const each = {
    ...salary(),
    entities: person("Grade | integer", "Raised | boolean"),
    states: review("grade := 7; raised := some p in distinct values([old, this]) satisfies p.grade = 7"),
    promise: 'Person | exist | state = "Done" and not(raised)',
  };
  const world = await worldOf(each, true);
  expect(await world.review()).toMatchObject({ state: "Done", raised: false });
  expect(await verdictsOn(each)).toMatchObject([{ result: "undecided" }]);
});

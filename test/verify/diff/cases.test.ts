import { describe, expect, test } from "vitest";
import { diff } from "../../../src/verify/diff/diff.ts";
import { entriesOf } from "../../../src/verify/diff/report.ts";
import { TaskFailure } from "../../../src/verify/tasks.ts";
import { table } from "../../language/compiler/support.ts";
import { diceOf } from "../support/dice.ts";
import { generatePair, RENAMES } from "./generate.ts";
import { compared, compiled, trackerSpec, USUAL } from "./versions.ts";

const NOTHING = { gained: [], lost: [] };

const granting = (...grants: string[]) => ({ grants });
const reading = (where: string, fields = "Title") => granting(`Clerk | read | Task | ${where} | ${fields}`);
/** With no action, so that a change of reading shows once. */
const ALONE = { actions: ["Close | Open, Review | Done | | | | "] };

const compare = (before: object, after: object, common: object = {}) =>
  compared(trackerSpec({ ...common, ...before }), trackerSpec({ ...common, ...after }));

const brief = (entries) =>
  entries.map(
    ({ role, can, entity, field, decided }) =>
      `${role} ${can} ${entity}${field ? `.${field}` : ""}${decided ? "" : "?"}`,
  );

async function briefly(before: object, after: object, common: object = {}) {
  const { gained, lost } = await compare(before, after, common);
  return { gained: brief(gained), lost: brief(lost) };
}

describe("a rewording gives nothing:", () => {
  test.each([
    ['state != "Done"', 'state in ["Open", "Review"]'],
    ["amount <= LIMIT", "amount < 100.01"],
    ["amount > LIMIT", "big"],
    ["me in project.members", "me in reverse(distinct values(project.members))"],
    ["me in ancestors(owner, manager)", "owner in descendants(me, manager)"],
    ["me in ancestors(owner, manager)", "owner.manager != null and me in ancestors(owner, manager)"],
    ["amount + 1 > LIMIT", "amount > 99"],
    ['not(owner = me or kind = "Bug")', 'kind != "Bug" and owner != me'],
    ['"Clerk" in me.roles', ""],
    ["can read(project)", "false"],
    ["owner.email = me.email", "owner = me"],
    ["owner.manager = me", "owner in me.reports"],
    ["me in project.members", "some m in project.members satisfies m = me"],
    ["me in project.members", "project in me.projects"],
    ["count(items[cost > 5]) > 0", "some i in items satisfies i.cost > 5"],
    ["total > LIMIT", "sum(items.cost) > 100"],
    ['sum(items[cost > 5 and label = "a"].cost) > 9', 'sum(items[label = "a"][cost >= 5.01].cost) > 9'],
  ])("%s, and %s", async (one, other) => {
    expect(await compare(reading(one), reading(other))).toEqual(NOTHING);
  });

  test.each([
    ["Within, in the place of each Where", { within: "owner = me", ...reading("") }, reading("owner = me")],
    [
      "grants by state, merged",
      granting(
        'Clerk | read, update | Task | state = "Open" | ',
        'Clerk | read, update | Task | state = "Review" | ',
      ),
      granting('Clerk | read, update | Task | state != "Done" | '),
    ],
    [
      "a role's grant, as Member's with a condition",
      granting("Lead | read | Task | | "),
      granting('Member | read | Task | "Lead" in me.roles | '),
    ],
    [
      "what is true of every new record",
      granting('Clerk | create | Task | created_by = me and state = "Open" | '),
      granting("Clerk | create | Task | | "),
    ],
    [
      "a grant that no read lets anyone use",
      granting("Clerk | read | Task | owner = me | ", "Clerk | delete | Task | owner = me | "),
      granting("Clerk | read | Task | owner = me | ", "Clerk | delete | Task | | "),
    ],
    [
      "all except, spelt out",
      reading("", "all except Amount, Items, Kind, Tags, Note"),
      reading("", "Title, Project, Owner"),
    ],
    [
      "an action's rows, split",
      { actions: ["Close | Open, Review | Done | Lead, Clerk | | Note | "] },
      {
        actions: [
          "Close | Review | Done | Lead, Clerk | | Note | ",
          "Close | Open | Done | Clerk, Lead | | Note | ",
        ],
      },
    ],
    [
      "a formula of hidden data",
      { ...reading("", "Big"), big: "amount > LIMIT" },
      { ...reading("", "Big"), big: "not(amount <= 100)" },
    ],
    [
      "a wider type",
      reading("amount < 5", "Amount"),
      { ...reading("amount < 5", "Amount"), amount: "decimal(4)" },
    ],
  ])("%s", async (_, before, after) => {
    expect(await compare(before, after)).toEqual(NOTHING);
  });

  test.each(RENAMES)("the rename $names", async ({ names, edit }) => {
    const { before } = generatePair(diceOf(RENAMES.findIndex((each) => each.names === names)));
    expect(await compared(before, edit(before))).toEqual(NOTHING);
    // Both files may still say what it was.
    expect(await compared(edit(before), edit(before))).toEqual(NOTHING);
  });
});

const READS_MORE = { gained: ["Clerk read task", "Clerk read task.title"], lost: [] };

describe("it sees through", () => {
  test.each([
    ["Within", { within: "owner = me" }, {}, reading("")],
    ["a constant", {}, { limit: "101" }, reading("amount <= LIMIT")],
    ["a formula that a grant reads", {}, { big: "amount >= LIMIT" }, reading("big")],
    [
      "a sum of parts",
      { total: "sum(items[cost < 0].cost)" },
      { total: "sum(items[cost < 0 or cost > 9].cost)" },
      reading("total > 5"),
    ],
    ["a threshold on a count", reading("count(items) <= 10"), reading("count(items) <= 20"), {}],
    ["a part of a text", reading("false"), reading('ends with(me.email, "@example.org")'), {}],
    [
      "the clock",
      reading('created_at > now() - duration("P1D")'),
      reading('created_at > now() - duration("P7D")'),
      {},
    ],
  ])("%s", async (_, before, after, common) => {
    expect(await briefly(before, after, { ...ALONE, ...common })).toEqual(READS_MORE);
    expect(await briefly(after, before, { ...ALONE, ...common })).toEqual({
      gained: [],
      lost: READS_MORE.gained,
    });
  });

  test("can read", async () => {
    const grants = (where: string) =>
      granting(`Clerk | read | Project | ${where} | Name`, "Clerk | read | Task | can read(project) | Title");
    expect((await briefly(grants("not(secret)"), grants(""), ALONE)).gained).toEqual([
      "Clerk read project",
      "Clerk read project.name",
      ...READS_MORE.gained,
    ]);
  });

  test("all, to a new field and to one that is no longer managed", async () => {
    const common = granting("Clerk | read, update | Task | | all except Title");
    const after = {
      taskFields: ["Extra | text | | "],
      actions: [USUAL.actions[0], "Close | Review | Done | Lead | amount <= LIMIT | | "],
    };
    expect((await briefly({}, after, common)).gained).toEqual([
      "Clerk read task.extra",
      "Clerk update task.note",
      "Clerk update task.extra",
    ]);
  });

  test("parts", async () => {
    const grants = (fields: string) =>
      granting("Clerk | read | Task | | ", `Clerk | update | Task | | ${fields}`);
    expect(await briefly(grants("items.label"), grants("Items"))).toEqual({
      gained: ["Clerk update task.items.cost", "Clerk update task.items.id"],
      lost: [],
    });
  });

  test("the second look at a record after an edit", async () => {
    const read = "Clerk | read | Task | | ";
    const split = granting(
      read,
      "Clerk | update | Task | big | Amount",
      "Clerk | update | Task | not(big) | Amount",
    );
    const { gained, lost } = await compare(split, granting(read, "Clerk | update | Task | | Amount"));
    expect([brief(gained), lost]).toEqual([["Clerk update task.amount"], []]);
    expect(gained[0].example).toMatch(/The write sets Amount to \d/);
  });

  test("a Default that a create's grant reads", async () => {
    expect(
      await briefly({}, { owner: "me" }, granting("Clerk | create | Task | owner = me | Title")),
    ).toEqual({
      gained: ["Clerk create task", "Clerk create task.title"],
      lost: [],
    });
  });

  test("a creator who is no longer anonymous", async () => {
    expect(await briefly({ owner: "me" }, {}, reading(""))).toEqual({
      gained: ["Clerk read task.created_by"],
      lost: [],
    });
  });

  test("a formula that comes to show hidden data", async () => {
    const common = {
      ...ALONE,
      grants: ["Clerk | read | Task | | Total, Items, Project", "Lead | read | Task, Project | | "],
    };
    const { gained, lost } = await compare({}, { total: "project.budget" }, common);
    expect([brief(gained), lost]).toEqual([["Clerk read task.total"], []]);
    expect(gained[0].example).toContain("Total is made from Budget of Project, which they may not read.");
  });

  test("a sequence that comes to show hidden data", async () => {
    const numbered = (prefix: string) => ({ taskFields: [`Number | sequence ${prefix}-{000} | | `] });
    expect((await briefly(numbered("T"), numbered("{note}"), reading("", "Number"))).gained).toEqual([
      "Clerk read task.number",
    ]);
  });
});

describe("an action's", () => {
  const closing = (cells: string) => ({ actions: [USUAL.actions[0], `Close | ${cells} | `] });
  test.each([
    [
      "By",
      "Review | Done | Lead, Clerk | owner = me | Note",
      ["Clerk close task", "Clerk close task.note"],
      [],
    ],
    [
      "From",
      "Open, Review | Done | Lead | owner = me | Note",
      ["Lead close task", "Lead close task.note"],
      [],
    ],
    [
      "When",
      "Review | Done | Lead | owner = me and big | Note",
      [],
      ["Lead close task", "Lead close task.note"],
    ],
    ["Asks", "Review | Done | Lead | owner = me | Note, Amount", ["Lead close task.amount"], []],
    ["optional Asks", "Review | Done | Lead | owner = me | Note?", ["Lead close task.note"], []],
    ["To", "Review | Open | Lead | owner = me | Note", ["Lead close task.state"], ["Lead close task.state"]],
  ])("%s", async (_, cells, gained, lost) => {
    expect(await briefly(closing("Review | Done | Lead | owner = me | Note"), closing(cells))).toEqual({
      gained,
      lost,
    });
  });

  test("need to read the record", async () => {
    expect((await briefly(reading("owner = me"), reading("true"))).gained).toEqual([
      ...READS_MORE.gained,
      "Clerk send task",
      "Clerk close task",
      "Lead close task",
      "Clerk close task.note",
      "Lead close task.note",
    ]);
  });

  test("validation about who takes it", async () => {
    const guarded = (rule: string) => ({ validations: [`Task | ${rule} | Close`] });
    expect(await briefly(guarded("owner != me"), {})).toEqual({ gained: ["Lead close task"], lost: [] });
    expect(await briefly(guarded("owner != me"), guarded("not(me = owner)"))).toEqual(NOTHING);
    expect((await briefly(guarded("note != me.name"), {})).gained).toEqual(["Lead close task?"]);
  });
});

describe("a validation", () => {
  const WRITING = granting(
    "Clerk, Lead | read | Task, Project | | ",
    "Clerk | create, update, delete | Task | | ",
    "Lead | update | Task | | Title",
  );
  const checked = (...validations: string[]) => ({ validations });
  const EDITS = ["Clerk create task", "Clerk update task"];

  test.each([
    ["Task | total <= 100 | ", "Task | total <= 101 | ", EDITS],
    ["Item | cost > 0 | ", "Item | cost >= 0 | ", EDITS],
    ["Item | cost > 0 | ", "Item | cost > 0 | create", ["Clerk update task"]],
    ["Task | amount < 5 | ", "Task | amount < 5 | create", ["Clerk update task"]],
    ["Task | count(items) > 0 | Send", "Task | count(items) >= 0 | Send", ["Clerk send task"]],
    [
      "Task | amount = old.amount | update",
      "Task | amount >= old.amount | update",
      ["Clerk update task?", "Lead update task?", "Clerk send task?", "Lead close task?"],
    ],
    [
      "Project | count(tasks) < 3 | ",
      "Project | count(tasks) < 4 | ",
      ["Clerk create task?", "Clerk update task?", "Clerk delete task?"],
    ],
  ])("%s, loosened to %s, is a gain, and the reverse a loss", async (before, after, entries) => {
    expect(await briefly(checked(before), checked(after), WRITING)).toEqual({ gained: entries, lost: [] });
    expect(await briefly(checked(after), checked(before), WRITING)).toEqual({ gained: [], lost: entries });
  });

  test("that moves from an action to every write lets a stored record through", async () => {
    const [before, after] = [checked("Task | amount > 0 | Send"), checked("Task | amount > 0 | ")];
    expect((await briefly(before, after, WRITING)).gained).toEqual(["Clerk send task"]);
  });

  test("that is split in two gives nothing", async () => {
    const whole = checked("Task | amount > 0 and total < 9 | ");
    const split = checked("Task | amount >= 0.01 | ", "Task | sum(items.cost) < 9 | ");
    expect(await compare(whole, split, WRITING)).toEqual(NOTHING);
  });
});

describe("what needs no person:", () => {
  const adding = (row: string) => ({ actions: [...USUAL.actions, row] });
  const waving = (when: string) => adding(`Wave | Review | Done | auto | ${when} | | `);
  const sending = (does: string) => ({
    actions: [`Send | Open | Review | Clerk | | | ${does}`, USUAL.actions[1]],
  });

  test("an auto that changes the state", async () => {
    expect(await briefly({}, waving("amount < 5"))).toEqual({ gained: ["auto wave task.state"], lost: [] });
    expect(await compare(waving("amount < 5"), waving("amount <= 4.99"))).toEqual(NOTHING);
    const { gained, lost } = await compare(waving("amount < 5"), waving("amount <= 5"));
    expect([gained[0].example, lost]).toEqual([expect.stringContaining("Amount 5.00"), []]);
  });

  test.each([
    ["", "owner := me"],
    ["owner := me", ""],
    ["owner := me", "owner := created_by"],
    ["if big (owner := me)", "owner := me"],
    ["", "take close on this"],
    ["", "delete project"],
    ["", "for t in project.tasks (t.owner := me)"],
    ["for t in project.tasks[big] (t.owner := me)", "for t in project.tasks (t.owner := me)"],
  ])("an effect on what a grant reads, from %j to %j", async (before, after) => {
    const common = reading("owner = me or owner.manager = me", "");
    expect(await briefly(sending(before), sending(after), common)).toMatchObject({
      gained: ["Clerk send task?"],
    });
  });

  test.each([
    ["", 'title := "Sent"'],
    ["if amount > 5 (owner := me)", "if amount >= 5.01 (owner := me)"],
    ["for t in project.tasks (t.owner := me)", "for task in project.tasks (task.owner := me)"],
  ])("an effect from %j to %j gives nothing", async (before, after) => {
    expect(await compare(sending(before), sending(after), reading("owner = me", ""))).toEqual(NOTHING);
  });

  test("an effect or a Default that copies hidden data", async () => {
    const common = reading("", "Title, Owner");
    expect((await briefly({}, sending("title := note"), common)).gained).toEqual(["Clerk read task.title"]);
    expect((await briefly({}, { owner: "project.members[1]" }, common)).gained).toEqual([
      expect.stringMatching(/^Clerk read task.owner/),
    ]);
  });
});

test("an action that says what it was gives nothing", async () => {
  const named = (label: string, on: string) => ({
    actions: [`${label} | Open | Review | Clerk | | | `, "Close | Review | Done | Lead | | | "],
    validations: [`Task | amount > 0 | ${on}`],
  });
  expect(await compare(named("Send", "Send"), named("Hand in (was Send)", "Hand in"))).toEqual(NOTHING);
});

describe("roles:", () => {
  const projects = (...rows: string[]) => granting(...rows.map((row) => `${row} | Name`));
  const rolesIn = (entries) => [...new Set(entries.map(({ role }) => role))];

  test("each is listed that gains, and none that already could", async () => {
    const before = projects("Lead | read | Project | ");
    expect(rolesIn((await compare(before, projects("Member | read | Project | "))).gained)).toEqual([
      "Member",
      "Clerk",
      "Auditor",
      "Admin",
    ]);
    expect(
      rolesIn(
        (await compare(projects("Member | read | Project | "), projects("Anyone | read | Project | ")))
          .gained,
      ),
    ).toEqual(["Anyone"]);
  });

  test("two that gain only together are both listed, with one example", async () => {
    const { gained } = await compare(
      projects('Lead | read | Project | not("Auditor" in me.roles)'),
      projects("Lead | read | Project | "),
    );
    expect(rolesIn(gained)).toEqual(["Lead", "Auditor"]);
    expect(gained[0].example).toMatch(/^Ann, with the roles Lead and Auditor, can now read Project 1/);
  });

  test("one that is merged into another gains what that one could do", async () => {
    const common = { ...ALONE, ...projects("Lead | read | Project | ") };
    const { gained, lost } = await compare({}, { roles: ["Lead (was Clerk)", "Auditor"] }, common);
    expect([brief(gained), lost]).toEqual([["Lead read project", "Lead read project.name"], []]);
  });

  test("a new one gains what it is granted beyond Member", async () => {
    const member = "Member | read | Project | | Name";
    const after = {
      roles: [...USUAL.roles, "Guest"],
      grants: [member, "Guest | read | Project | | Name, Team"],
    };
    expect(await briefly(granting(member), after)).toEqual({ gained: ["Guest read project.team"], lost: [] });
    expect(await briefly(after, granting(member))).toEqual({ gained: [], lost: ["Guest read project.team"] });
  });

  test("Admin gains everything when section 6 becomes a gap", async () => {
    const before = trackerSpec({ ...ALONE, roles: ["Lead"], ...projects("Lead | read | Project | ") });
    const { gained } = await compared(before, before.replace(/(?<=## 6\. Roles\n).*(?=## 9)/s, ""));
    expect(brief(gained)).toEqual(
      expect.arrayContaining(["Admin delete task", "Admin update project.budget"]),
    );
    expect(rolesIn(gained)).toEqual(["Admin"]);
  });
});

test("entities and actions that come or go", async () => {
  const after = {
    entities: `### Memo\n\n${table("Field | Type", "Text | text")}`,
    grants: [...USUAL.grants, "Lead | read | Memo | | "],
    actions: [...USUAL.actions, "Reopen | Done | Open | Clerk | | | "],
  };
  const entries = ["Clerk reopen task", "Lead read memo", "Lead read memo.text"];
  expect(await briefly({}, after)).toEqual({ gained: entries, lost: [] });
  expect(await briefly(after, {})).toEqual({ gained: [], lost: entries });
});

test.each([
  ["closed", "open as Member", ["Anyone create user"], []],
  ["closed", "open as Lead", ["Anyone create user", "Anyone create user.roles"], []],
  ["open as Clerk", "open as Lead", ["Anyone create user.roles"], ["Anyone create user.roles"]],
  ["open as Clerk", "open as Member", [], ["Anyone create user.roles"]],
  ["open as Clerk", "open as Clerk", [], []],
])("sign-up from %s to %s", async (before, after, gained, lost) => {
  expect(await briefly({ settings: `- Sign-up: ${before}` }, { settings: `- Sign-up: ${after}` })).toEqual({
    gained,
    lost,
  });
});

test("an example gives the data that matters, and no other", async () => {
  const { gained } = await compare(
    reading("amount < LIMIT and owner.manager = me"),
    reading("amount <= LIMIT and owner.manager = me"),
    ALONE,
  );
  expect(gained[1].example).toMatch(
    /^Ann, with the role Clerk, can now read Title of Task 1 \(line \d+ of the new file\)\. Task 1 has Amount 100\.00 and Owner Ben\. Ben has Manager Ann\.$/,
  );
});

describe("it is listed as undecided, with the reason, when", () => {
  const UNDECIDED = READS_MORE.gained.map((entry) => `${entry}?`);
  test.each([
    [
      "no example holds up",
      reading('starts with(title, "ab")'),
      reading('starts with(title, "abc")'),
      "neither rule it out",
    ],
    [
      "the time zone changes",
      reading("date(created_at) = today()"),
      { ...reading("date(created_at) = today()"), settings: "- Time zone: Asia/Tokyo" },
      "Time zone",
    ],
    [
      "a type changes",
      reading("amount != null"),
      { ...reading("amount != null"), amount: "text", big: "true" },
      "Amount, whose type",
    ],
  ])("%s", async (_, before, after, reason) => {
    const { gained } = await compare(before, after, ALONE);
    expect(brief(gained)).toEqual(UNDECIDED);
    expect(gained[0].example).toContain(reason);
  });

  test("the solver's effort runs out", async () => {
    const [before, after] = ["amount < LIMIT", "amount <= LIMIT"].map((where) =>
      trackerSpec({ ...ALONE, ...reading(where) }),
    );
    expect(brief((await compared(before, after, 1e-9)).gained)).toEqual(expect.arrayContaining(UNDECIDED));
  });

  test("a task is lost", async () => {
    const model = compiled(trackerSpec());
    const run = async (_, { entity, can }) =>
      entity === "task" && can === "close" ? Promise.reject(new TaskFailure("It crashed.")) : [];
    const entries = entriesOf(model, (await diff(model, model, { run })).gained);
    expect(brief(entries)).toEqual(
      ["Anyone", "Member", "Clerk", "Lead", "Auditor", "Admin"].map((role) => `${role} close task?`),
    );
    expect(entries[0].example).toContain("It crashed.");
  });
});

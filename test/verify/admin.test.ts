import { expect, onTestFinished, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { verify } from "../../src/verify/verify.ts";
import { NO_SUCH_ID, ok, outcome, records } from "../runtime/engine/support.ts";
import { startApp } from "../support/app.ts";
import { DAY, testClock } from "../support/clock.ts";
import { type Case, sourceOf } from "./cases/case.ts";

// What Admin is shown beside the grants: calls, timers, the outbox and deleted records. Each case is run with two
// secrets. An Admin who may know the secret can tell the runs apart, which shows that the case is a way to leak it.
// An Admin whom the promise bars must not.

const entity = (name: string, ...fields: string[]) =>
  `### ${name}\nField | Type | Formula | Default\n${["Name | text", ...fields].join("\n")}\n`;
const actions = (name: string, ...rows: string[]) =>
  `### ${name}\n- Starts: New\nAction | From | To | By | When | Does | After\n${rows.join("\n")}\n`;
const mail = (keys: string, to = '"boss@example.com"', body = "Hello") =>
  `### Tell\n- For: Person\n${keys}\n- Email: ${to}\n- Subject: News\n\n> ${body}`;
const onCreate = (effects: string) => `### Person\n- On create: ${effects}\n`;

const BASE: Case = {
  entities:
    entity("Person", "Salary | integer", "High | boolean") +
    entity("Note", "Person | Person", "High | boolean"),
  roles: "Payroll",
  grants: "Payroll | read, create, delete | Person, Note",
  promise: 'Person | read Salary | not("Payroll" in me.roles)',
};

const CASES: Record<string, Partial<Case>> = {
  "a mail's body": { calls: mail("- On: create", undefined, "{salary}") },
  "a title in a mail": {
    entities: `### Person\n- Title: Shown\n\nField | Type | Formula\nSalary | integer\nShown | text | string(salary)\n${entity("Note", "Person | Person")}`,
    calls: mail("- On: create", undefined, "{this}"),
  },
  "a call's When": { calls: mail("- On: create\n- When: salary > 100") },
  "a mail with no recipient": {
    calls: mail("- On: create", 'if salary > 100 then "a@example.com" else null'),
  },
  "a call under an if": { states: onCreate("if salary > 100 (call tell)"), calls: mail("") },
  "a call by an auto": {
    states: actions("Person", "Up | New | Up | auto | salary > 100 | call tell"),
    calls: mail(""),
  },
  "a timer's time": { states: actions("Person", 'Ripen | New | Done | timer | | | @"P1D" * salary') },
  "a timer that is refused": {
    states: actions("Person", 'Ripen | New | Done | timer | | | @"P1D"'),
    validations: 'Person | state = "New" or salary > 100',
  },
  "an inbox mail about a timer": {
    states: actions("Person", 'Ripen | New | Done | timer | salary > 100 | | @"P1D"'),
  },
  "a record that an auto deletes": {
    states: actions("Person", "Drop | New | | auto | salary > 100 | delete this"),
  },
  "a record that an effect makes, and a timer deletes": {
    states:
      onCreate("if salary > 100 (create Note { person: this })") +
      actions("Note", 'Drop | New | | timer | | delete this | @"P1D"'),
  },
  "the state of a record as it is deleted": {
    grants: `${BASE.grants}\nAdmin | read | Note | name = "Gone" | Name`,
    validations: 'Note | name != "Gone"',
    states:
      onCreate("create Note { person: this }") +
      actions(
        "Note",
        "Up | New | Up | auto | person.salary > 100",
        'Drop | New, Up | | Payroll | | name := "Gone"; delete this',
      ),
  },
};

async function shownWith(each: Case, salary: number) {
  const clock = testClock("2030-01-07T09:00:00Z");
  const app = await startApp(sourceOf(each), { clock: clock.now });
  onTestFinished(app.close);
  const [barred, trusted] = [await app.user("ann", ["Admin"]), await app.user("bob", ["Admin", "Payroll"])];
  await ok(trusted.put("/api/inbox/mail", { mail: "immediate" }));
  const person = await records(trusted, "person").add({ salary });
  for (const { id } of (await ok(trusted.get("/api/records/note"))).items)
    if (each.validations?.includes("Gone")) await ok(records(trusted, "note").act(id, "drop"));
  clock.advance(2 * DAY);
  await app.jobs.runDue();
  const paths = ["", "/calls", "/timers", "/outbox"].map((path) => `/api/operations${path}`);
  async function shownTo(client) {
    const replies = [...paths, "/api/deleted?limit=1", `/api/records/person/${person}/jobs`].map(
      async (path) => (await client.get(path)).body,
    );
    return JSON.stringify(await Promise.all(replies)).replace(/[\da-f]{8}-[\da-f-]{27}/g, "id");
  }
  return { barred: await shownTo(barred), trusted: await shownTo(trusted) };
}

test.each(Object.entries(CASES))("%s tells a barred Admin nothing", async (_, more) => {
  const each = { ...BASE, ...more };
  const [high, low] = [await shownWith(each, 500), await shownWith(each, 5)];
  expect(high.trusted).not.toEqual(low.trusted);
  expect(high.barred).toEqual(low.barred);
});

test("the promise is proved of those that show nothing else", async () => {
  for (const name of ["a mail's body", "a call's When", "a timer's time"]) {
    const { model } = compileSpec(sourceOf({ ...BASE, ...CASES[name] }));
    const { promises } = await verify(model ?? expect.unreachable(), { findings: false, stories: false });
    expect(promises, name).toMatchObject([{ result: "proved" }]);
  }
});

test("a barred Admin is told what is withheld, keeps the rest, and can cancel a withheld job by its id", async () => {
  const app = await startApp(
    sourceOf({
      ...BASE,
      states: actions("Person", 'Ripen | New | Done | timer | | | @"P1D" * salary'),
      calls: `${mail("- On: create", undefined, "{salary}")}\n\n${mail("- On: create").replace("Tell", "Greet")}`,
    }),
  );
  onTestFinished(app.close);
  const [barred, trusted] = [await app.user("ann", ["Admin"]), await app.user("bob", ["Admin", "Payroll"])];
  await records(trusted, "person").add({ salary: 5 });
  await app.jobs.runDue();
  const listed = async (client, path: string) => (await ok(client.get(`/api/operations/${path}`))).items;
  expect((await ok(barred.get("/api/operations"))).warnings.slice(-2)).toEqual([
    expect.stringMatching(/“Promise 1”.*: Tell, Ripen, Inbox\.$/),
    expect.stringContaining("The server’s log"),
  ]);
  expect((await listed(barred, "calls")).map(({ label }) => label).sort()).toEqual(["Greet", "Tell"]);
  expect(await listed(barred, "outbox")).toMatchObject([{ body: ["Hello"] }]);
  const [{ id }] = await listed(trusted, "timers");
  for (const each of [id, id, NO_SUCH_ID])
    expect(await outcome(barred.post(`/api/operations/timers/${each}/cancel`))).toBe("204");
  expect(await listed(trusted, "timers")).toMatchObject([{ status: "cancelled" }]);
});

test("a barred Admin cannot tell that a call which the secret set off has failed", async () => {
  const app = await startApp(
    sourceOf({
      ...BASE,
      calls: "### Tell\n- For: Person\n- On: create\n- When: salary > 100\n- Run: tell",
    }),
    { functions: { tell: () => Promise.reject(new Error("Down")) } },
  );
  onTestFinished(app.close);
  const [barred, clerk] = [await app.user("ann", ["Admin"]), await app.user("bob", ["Admin", "Payroll"])];
  const before = await ok(barred.get("/api/operations"));
  await records(clerk, "person").add({ salary: 500 });
  await app.jobs.runDue();
  expect(await ok(clerk.get("/api/operations"))).toMatchObject({ calls: { retrying: 1 } });
  expect(await ok(barred.get("/api/operations"))).toEqual(before);
  expect((await ok(barred.get("/api/operations/calls"))).items).toEqual([]);
});

test("a promise that names Created at hides the id of a deleted record", async () => {
  const app = await startApp(sourceOf({ ...BASE, promise: BASE.promise.replace("Salary", "Created at") }));
  onTestFinished(app.close);
  const [barred, trusted] = [await app.user("ann", ["Admin"]), await app.user("bob", ["Admin", "Payroll"])];
  const [notes, people] = [records(trusted, "note"), records(trusted, "person")];
  const [note, ...ids] = [await notes.add(), await people.add(), await people.add()];
  await ok(notes.delete(note));
  for (const id of ids) await ok(people.delete(id));
  expect(await ok(barred.get("/api/deleted?limit=1"))).toMatchObject({ items: [{ id: note }], next: null });
  expect(await outcome(barred.get(`/api/deleted/${ids[0]}`))).toBe("404 NOT_FOUND");
  expect(await outcome(barred.delete(`/api/deleted/${ids[0]}`))).toBe("404 NOT_FOUND");
  expect((await ok(trusted.get("/api/deleted"))).items).toHaveLength(3);
});

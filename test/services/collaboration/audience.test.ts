import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { covers, decidingPaths } from "../../../src/runtime/policy/audience.ts";
import { effectiveRolesOf, permitsOf } from "../../../src/runtime/policy/permits.ts";
import { addComment, listComments } from "../../../src/services/collaboration/comments.ts";
import { modelOf } from "../../language/compiler/support.ts";
import { ok, outcome, records, seeded, start } from "../../runtime/engine/support.ts";
import { living } from "../../runtime/migration/support.ts";
import { startApp } from "../../support/app.ts";
import { openStream } from "../../support/events.ts";

/** The helpdesk example, with a customer's ticket that an agent and a supervisor read in full. */
async function startHelpdesk() {
  const source = readFileSync(new URL("../../../examples/helpdesk.md", import.meta.url), "utf8");
  // Its read promises would keep every mention from Admin's outbox, whose own guard is to be tried here.
  const app = await startApp(source.replace(/^\|[^|]+\|[^|]+\| read [^|]*\|.*\n/gm, ""), {
    log() {},
  });
  onTestFinished(app.close);
  const [admin, sue, cy] = [
    await app.user("admin", ["Admin"]),
    await app.user("Sue", ["Supervisor"]),
    await app.user("Cy", ["Customer"]),
  ];
  const team = await records(sue, "team").add({ name: "Desk", lead: sue.id });
  const al = await app.user("Al", ["Agent"], { fields: { team } });
  const [priority] = await records(sue, "priority").column("id");
  const topic = await records(sue, "topic").add({ name: "Printers", team, priority });
  const ticket = () => records(cy, "ticket").add({ subject: "Jammed", topic, description: "Again" });
  const id = await ticket();
  const base = `/api/records/ticket/${id}`;
  const say = (user, text: string, more = {}) => ok(user.post(`${base}/comments`, { text, ...more }));
  return { app, admin, sue, cy, al, id, base, ticket, say };
}

test("nothing that the customer can ask tells of an agent's comment", async () => {
  const { app, admin, sue, cy, al, id, base, ticket, say } = await startHelpdesk();
  await say(cy, "Any news?");
  await app.jobs.runDue();
  const paths = ["", "/comments", "/comments?limit=1", "/people", "/history", "/jobs", "/audience"].map(
    (path) => base + path,
  );
  const everything = async () => {
    const all = [...paths, "/api/mentions", "/api/waiting", "/api/search?search=rude", "/api/export/ticket"];
    return Promise.all(all.map(async (path) => [path, await ok(cy.get(path)), (await cy.get(path)).text]));
  };
  const before = await everything();
  const stream = await openStream(app.url, cy.token, { ticket: { [id]: (await ok(cy.get(base))).version } });
  const colleague = await openStream(app.url, sue.token);

  const comment = await say(al, "A rude one", { mentions: [cy.id, sue.id] });
  expect(comment.restricted).toBe(true);
  await ok(al.delete(`${base}/comments/${(await say(al, "Rude, and removed")).id}`));
  await colleague.until(id);
  await app.jobs.runDue();
  expect(await everything()).toEqual(before);
  expect(await outcome(cy.delete(`${base}/comments/${comment.id}`))).toBe("404 NOT_FOUND");
  expect(await outcome(cy.post(`${base}/comments`, { text: "You?", mentions: [al.id] }))).toBe(
    "422 INVALID@mentions",
  );
  expect(await stream.until(await ticket())).not.toContain(id);

  expect((await ok(sue.get("/api/mentions"))).items).toMatchObject([{ comment }]);
  const outbox = await admin.get("/api/operations/outbox");
  expect(outbox.text).not.toMatch(/rude/i);
  expect(outbox.body.items.filter(({ subject }) => /mention/i.test(subject))).toMatchObject([
    { to: sue.email, subject: "Mention" },
  ]);

  await say(al, "Mended", { mentions: [cy.id], shared: true });
  await stream.until(id);
  expect((await ok(cy.get("/api/mentions"))).items).toMatchObject([
    { comment: { text: "Mended", restricted: false } },
  ]);
});

test("the box is told which roles will see a comment", async () => {
  const { admin, cy, al, base } = await startHelpdesk();
  expect(await ok(al.get(`${base}/audience`))).toEqual({
    restricted: true,
    shownTo: ["Agent", "Supervisor"],
    hiddenFrom: ["Customer"],
  });
  expect(await ok(cy.get(`${base}/audience`))).toEqual({
    restricted: false,
    shownTo: ["Customer", "Agent", "Supervisor"],
    hiddenFrom: [],
  });
  expect(await outcome(admin.get(`${base}/audience`))).toBe("404 NOT_FOUND");
});

test.for([
  ["helpdesk", "Customer", ["Agent", "Supervisor"]],
  ["orders", "Buyer", ["Sales", "Warehouse", "Accounts"]],
] as const)("in %s, a %s is shown no staff comment on any kind of record", ([name, outsider, staff]) => {
  const model = modelOf(readFileSync(new URL(`../../../examples/${name}.md`, import.meta.url)));
  const exposed = [...model.entities.values()].flatMap((entity) => {
    const reads = (role: string) => permitsOf(model, effectiveRolesOf(model, [role]), entity, "read");
    // A built-in grant is on one's own User record, which no outsider reads.
    const isExposed = (role: string) =>
      reads(role).some((permit) => permit.line !== undefined) &&
      reads(outsider).length > 0 &&
      covers(reads(outsider), decidingPaths(entity, reads(role)));
    return staff.filter(isExposed).map((role) => `${role} on ${entity.label}`);
  });
  expect(exposed).toEqual([]);
});

test("a page is full however many hidden comments lie between", async () => {
  const { app, cy, al, id, base, say } = await startHelpdesk();
  for (const text of ["one", "two"]) await say(cy, text);
  await app.engine.writeTransaction(await app.engine.actorByEmail(al.email, "api"), function* (unitOfWork) {
    for (let count = 0; count < 230; count++)
      yield* addComment(unitOfWork, { entity: "ticket", id }, { text: "Hidden" }, {});
  });
  await say(cy, "three");
  const first = await ok(cy.get(`${base}/comments?limit=2`));
  expect(first.items.map(({ text }) => text)).toEqual(["three", "two"]);
  expect(await ok(cy.get(`${base}/comments?after=${first.next}`))).toMatchObject({
    items: [{ text: "one" }],
    next: null,
  });
});

test("a comment shows to exactly those whose own view of the record holds all that its author's did", async () => {
  const { app, of } = await start({
    entities: `
      ### Case
      Field | Type
      Name | text
      Pay | text
      Health | text
      Owner | User
      Public | boolean
      ### Line
      Field | Type
      Case | part of Case as lines
      Ware | text
      Cost | text`,
    grants: `
      Role | Who
      Payroll | Pays
      Doctor | Treats
      Buyer | Buys

      Role | Can | Entity | Where | Fields
      Admin | read, create, update | Case
      Anyone | read | Case | public | Name
      Member | read | Case | owner = me | all except Pay, lines.cost
      Payroll | read | Case | | Name, Pay
      Doctor | read | Case | not(public) | Name, Health, lines.ware
      Buyer | read | Case | | Lines`,
  });
  const random = seeded(4);
  const someRoles = () => ["Payroll", "Doctor", "Buyer"].filter(() => random(2));
  const users = [];
  for (const name of "abcde") users.push(await app.user(name, someRoles()));
  const id = await of("case").add({
    name: "n",
    pay: "p",
    health: "h",
    public: true,
    lines: [{ ware: "w", cost: "c" }],
  });
  const base = `/api/records/case/${id}`;

  /** The model knows no grants: it goes by the fields that the API gives this client. */
  async function fieldsOf(client) {
    const { status, body } = await client.get(base);
    if (status !== 200) return null;
    const inLines = ["ware", "cost"].filter((name) => body.lines?.[0]?.[name]);
    return [
      ...["name", "pay", "health", "owner", "public", "lines"].filter((name) => name in body),
      ...inLines,
    ];
  }

  const written = [];
  const verdicts = new Set();
  for (let step = 0; step < 20; step++) {
    await ok(of("case").update(id, { owner: users[random(5)].id, public: random(2) === 1 }));
    await app.updateUser(users[random(5)].id, { roles: someRoles() });
    const [author, shared] = [users[random(5)], random(5) === 0];
    const fields = await fieldsOf(author);
    if (fields) {
      await ok(author.post(`${base}/comments`, { text: `${step}`, shared }));
      written.unshift({ text: `${step}`, author, needs: shared ? [] : fields });
    }
    for (const reader of [users[random(5)], users[random(5)], app.anonymous]) {
      const has = await fieldsOf(reader);
      const shown = written.filter(
        ({ author, needs }) => has && (author === reader || needs.every((name) => has.includes(name))),
      );
      const { items = [] } = (await reader.get(`${base}/comments`)).body;
      expect(
        items.map(({ text }) => text),
        `step ${step}`,
      ).toEqual(shown.map(({ text }) => text));
      verdicts.add(shown.length > 0 && shown.length < written.length);
    }
  }
  expect(verdicts).toContain(true);
});

test("a change to an account is announced only to its user and Admin", async () => {
  const { app, admin } = await start({ grants: "Role | Can | Entity\nMember | read | User" });
  const [ann, bob] = [await app.user("ann"), await app.user("bob")];
  const [theirs, admins] = [await openStream(app.url, bob.token), await openStream(app.url, admin.token)];
  await ok((await app.browser(ann)).post("/api/account/tokens", { name: "Script" }));
  await admins.until(ann.id);
  expect(await theirs.until((await app.user("last")).id)).not.toContain(ann.id);
});

test("an audience outlives renamed and removed fields, entities and roles", async () => {
  const spec = (entity: string, fields: string, agent: string) => ({
    entities: `### ${entity}\nField | Type | Formula\nName | text\n${fields}`,
    grants: `
      Role | Who
      ${agent} | Answers
      Customer | Asks

      Role | Can | Entity | Fields
      ${agent.split(" ")[0]} | read | ${entity.split(" ")[0]}
      Customer | read | ${entity.split(" ")[0]} | Name`,
  });
  const app = await living(spec("Ticket", "Load | integer | count(User)", "Agent"));
  for (const [name, role] of [
    ["al", "Agent"],
    ["bo", "Agent"],
    ["cy", "Customer"],
  ])
    await app.add("user", { name, email: `${name}@example.com`, roles: [role] });
  const id = await app.add("ticket", { name: "Jammed" });
  const actor = (name: string) => app.engine().actorByEmail(`${name}@example.com`, "api");
  for (const name of ["al", "cy"]) {
    await app
      .engine()
      .writeTransaction(await actor(name), (unitOfWork) =>
        addComment(unitOfWork, { entity: "ticket", id }, { text: name }, {}),
      );
  }
  async function seenBy(name: string, entity: string) {
    const { items } = await app
      .engine()
      .inspect(await actor(name), (unitOfWork) => listComments(unitOfWork, { entity, id }, {}));
    return items.map(({ text }) => text);
  }

  for (const [entity, fields, agent] of [
    ["Ticket", "Weight (was Load) | integer | count(User)", "Agent"],
    ["Request (was Ticket)", "Weight | integer | count(User)", "Agent"],
    ["Request", "", "Staff (was Agent)"],
    ["Request", "Weight | text", "Helper (was Staff)"],
  ]) {
    await app.edit(spec(entity, fields, agent));
    const name = entity.split(" ")[0].toLowerCase();
    expect([await seenBy("bo", name), await seenBy("cy", name)], entity + fields).toEqual([
      ["cy", "al"],
      ["cy"],
    ]);
  }
});

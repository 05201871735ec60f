import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import type { Allowance, Assurance, Condition } from "../../src/common/protocol/assurance.ts";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import type { Model } from "../../src/language/model/model.ts";
import { checkRule } from "../../src/language/rules/check.ts";
import { operator } from "../../src/runtime/engine/api.ts";
import { describeSpec } from "../../src/verify/report/description.ts";
import { rightsOf } from "../../src/verify/report/rights.ts";
import { readWording } from "../../src/verify/report/wording.ts";
import { startApp, type TestApp, type TestUser } from "../support/app.ts";
import { solversOf, startedSolver } from "../support/solvers.ts";

const SLOW = 120_000;

const SPEC = readFileSync("test/browser/specs/notes.md", "utf8");

function tableOf(specification: string) {
  const { model } = compileSpec(specification);
  if (!model) throw new Error("It does not compile");
  return rightsOf(model, readWording(model));
}

function rightsIn(entity: string, state: string | null, role: string) {
  const rights = tableOf(SPEC).find(({ name }) => name === entity)?.states;
  return rights?.find((one) => one.state === state)?.roles.find((one) => one.role === role);
}

const where = (rule: string) => ({ kind: "where", rule });

describe("the table", () => {
  test("gives the specification's words, with Within, and without what the state settles", () => {
    expect(rightsIn("note", "Draft", "Writer")).toMatchObject({
      read: [{ condition: where("team = me.team and created_by = me") }],
      update: [
        {
          condition: where("created_by = me and team = me.team and (size < 5 or size > 50)"),
          fields: ["size", "secret"],
        },
      ],
    });
    expect(rightsIn("note", "Done", "Writer")).toMatchObject({
      read: [{ condition: where("team = me.team") }],
      create: [],
      update: [],
      delete: { kind: "never" },
    });
    const condition = where("team = me.team and size between 1 and 9");
    expect(rightsIn("note", "Sent", "Judge")?.actions).toEqual([
      { name: "pass", label: "Pass", condition, rows: [{ to: "Done", condition }] },
    ]);
  });

  test("gives each row of an action its own condition, and each constant its value", () => {
    const model = compileSpec(readFileSync("examples/expenses.md", "utf8")).model as Model;
    const { entities, constants } = describeSpec(model);
    const manager = entities
      .find(({ name }) => name === "claim")
      ?.states.find(({ state }) => state === "Submitted")
      ?.roles.find(({ role }) => role === "Manager");
    const rows = manager?.actions.find(({ name }) => name === "approve")?.rows;
    expect(
      rows?.map(({ to, condition }) => `${to}: ${JSON.stringify(condition).match(/total \S+ SMALL_CLAIM/g)}`),
    ).toEqual(["Approved: total <= SMALL_CLAIM", "Finance review: total > SMALL_CLAIM"]);
    expect(constants).toContainEqual({ name: "SMALL_CLAIM", value: "500" });
  });

  test("has the built-in grants, and knows that a stranger owns nothing", () => {
    expect(rightsIn("user", null, "Member")?.read).toMatchObject([{ condition: where("this = me") }]);
    expect(rightsIn("user", null, "Admin")?.update).toMatchObject([{ condition: { kind: "always" } }]);
    expect(rightsIn("notice", null, "Member")?.read).toMatchObject([{ condition: where("created_by = me") }]);
    expect(rightsIn("notice", null, "Anyone")?.read).toEqual([]);
  });

  test("has timers and automatic actions", () => {
    const states = tableOf(SPEC).find(({ name }) => name === "note")?.states;
    expect(states?.find(({ state }) => state === "Sent")?.unattended).toEqual([
      { label: "Lapse", by: "timer", after: 'duration("P3D")', condition: { kind: "always" } },
      { label: "Burst", by: "auto", after: null, condition: where("size > 1000") },
    ]);
  });
});

describe("on an example, the table is what the engine allows", () => {
  const example = readFileSync("examples/orders.md", "utf8");

  test("for every role and state of an order, in the owner's company and in another", {
    timeout: SLOW,
  }, async () => {
    const app = await startApp(example, { log: () => undefined });
    onTestFinished(() => app.close());
    const make = async (entity: string, input: object) =>
      JSON.parse((await app.engine.create(operator("cli"), entity, input)).json).id;
    const companies = [];
    for (const code of ["AA", "BB"])
      companies.push(await make("company", { name: code, code, accounts_email: "a@example.com" }));
    const [company] = companies;
    const customers = [];
    for (const name of ["One", "Two"])
      customers.push(await make("customer", { name, company, email: "c@example.com", address: "Here" }));
    const product = await make("product", { name: "Tea", code: "T", company, price: 1 });
    await make("stock_change", { product, quantity: 100 });

    const people: [string, TestUser][] = [];
    for (const [index, at] of companies.entries()) {
      for (const role of ["Member", "Buyer", "Sales", "Warehouse", "Accounts", "Admin"]) {
        const customer = role === "Buyer" && at === company ? customers[0] : null;
        const roles = role === "Member" ? [] : [role];
        people.push([role, await app.user(role + index, roles, { fields: { company: at, customer } })]);
      }
    }
    const clerk = await app.user("clerk", ["Sales", "Warehouse"], { fields: { company } });
    const orders: { id: string; state: string }[] = [];
    for (const customer of customers) {
      for (const actions of [
        [],
        ["place"],
        ["place", "pack"],
        ["place", "pack", "ship"],
        ["place", "cancel_order"],
      ]) {
        let reply = await clerk.post("/api/records/order", { customer, lines: [{ product, quantity: 1 }] });
        for (const action of actions) {
          const asked = action === "cancel_order" ? { reason: "None" } : {};
          reply = await clerk.post(`/api/records/order/${reply.body.id}/actions/${action}`, asked);
        }
        expect(reply.body.errors).toBeUndefined();
        orders.push(reply.body);
      }
    }
    await app.engine.update(operator("cli"), "customer", customers[1], { on_hold: true });
    expect(new Set(orders.map(({ state }) => state)).size).toBe(5);
    await compare(app, example, "order", people, orders);
  });

  test("and for conditions that take in one another", { timeout: SLOW }, async () => {
    const app = await startApp(SPEC);
    onTestFinished(() => app.close());
    const people: [string, TestUser][] = [];
    for (const [index, team] of ["a", "a", "b"].entries()) {
      for (const role of ["Writer", "Judge"])
        people.push([role, await app.user(role + index, [role], { fields: { team } })]);
    }
    const author = await app.user("author", ["Writer", "Judge"], { fields: { team: "a" } });
    const writer = people[0]?.[1] ?? author;
    const notes = [];
    for (const size of [0, 3, 7, 20, 60]) {
      for (const steps of size === 3 ? [0, 1, 2] : [0, 1]) {
        let { body } = await writer.post("/api/records/note", { team: "a", size });
        if (steps > 0) ({ body } = await writer.post(`/api/records/note/${body.id}/actions/send`, {}));
        if (steps > 1) ({ body } = await author.post(`/api/records/note/${body.id}/actions/pass`, {}));
        notes.push(body);
      }
    }
    expect(new Set(notes.map(({ state }) => state))).toEqual(new Set(["Draft", "Sent", "Done"]));
    await compare(app, SPEC, "note", people, notes);
  });
});

/** Works out each condition from its text, as a reader of the report would, and asks the API the same. */
async function compare(
  { engine }: TestApp,
  specification: string,
  entity: string,
  people: [string, TestUser][],
  records: { id: string; state: string }[],
) {
  const table = tableOf(specification).find(({ name }) => name === entity);
  const topLevel = table?.fields.map(({ path }) => path).filter((path) => !path.includes(".")) ?? [];
  const statuses = new Set<number>();
  for (const [role, user] of people) {
    for (const { id, state } of records) {
      const rights = table?.states.find((one) => one.state === state)?.roles.find((one) => one.role === role);
      if (!rights) throw new Error(`No row for ${role} in ${state}`);
      const observed = await engine.inspect(operator("cli"), function* (unitOfWork) {
        const record = yield* unitOfWork.load(entity, id);
        const me = yield* unitOfWork.load("user", user.id);
        const holds = (condition: Condition) => {
          if (condition.kind !== "where") return condition.kind === "always";
          const { vocabulary } = engine.model;
          const { result } = checkRule(condition.rule, {
            vocabulary,
            entity,
            place: "a test",
            allows: ["me", "records"],
          });
          if (!result || !record) throw new Error(`Not a rule: ${condition.rule}`);
          return unitOfWork.evaluate(result, unitOfWork.about(record, me)) === true;
        };
        const fields = (allowances: readonly Allowance[]) =>
          topLevel.filter((path) =>
            allowances.some((one) => one.fields.includes(path) && holds(one.condition)),
          );
        return yield* unitOfWork.resolve(() => ({
          status: rights.read.some(({ condition }) => holds(condition)) ? 200 : 404,
          read: fields(rights.read),
          update: fields(rights.update),
          delete: holds(rights.delete),
          actions: rights.actions.filter(({ condition }) => holds(condition)).map(({ name }) => name),
        }));
      });
      const { status, body } = await user.get(`/api/records/${entity}/${id}`);
      const can = body._can ?? { update: [], delete: false, actions: [] };
      statuses.add(observed.status);
      expect(observed, `${user.name} in ${state}`).toEqual({
        ...can,
        status: status === 403 ? 404 : status,
        read: topLevel.filter((path) => status === 200 && path in body),
        update: topLevel.filter((path) => can.update.includes(path)),
      });
    }
  }
  expect(statuses).toEqual(new Set([200, 404]));
}

describe("GET /api/assurance", { timeout: SLOW }, () => {
  let app: TestApp;
  let admin: TestUser;
  const log: string[] = [];
  beforeAll(async () => {
    app = await startApp(SPEC, { log: (entry) => log.push(entry) });
    admin = await app.user("admin", ["Admin"]);
  });
  afterAll(() => app.close());

  test("is for Admin alone", async () => {
    expect((await app.anonymous.get("/api/assurance")).status).toBe(401);
    expect((await (await app.user("judge", ["Judge"])).get("/api/assurance")).status).toBe(403);
    expect((await admin.get("/api/assurance?again=1")).status).toBe(400);
    expect(solversOf()).toEqual([]);
  });

  test("loses one promise if a solver dies, tries again when asked, and then keeps the result", async () => {
    const doomed = admin.get("/api/assurance");
    process.kill(await startedSolver(), "SIGKILL");
    const { promises } = (await doomed).body as Assurance;
    expect(promises.filter(({ result }) => result === "undecided")).toMatchObject([
      { reason: "The solver crashed (its process ended with SIGKILL)." },
    ]);
    expect(promises).toHaveLength(2);
    expect(log.join()).toContain("The verifier failed.");

    const [first, second] = await Promise.all([admin.get("/api/assurance"), admin.get("/api/assurance")]);
    expect(first.status, first.body.detail).toBe(200);
    expect(solversOf()).toEqual([]);
    expect(first.body.promises.map(({ result }) => result)).toEqual(["proved", "broken"]);
    expect(second.body).toEqual(first.body);
    expect((await admin.get("/api/assurance")).body.checkedAt).toBe(first.body.checkedAt);
  });

  test("gives the verdicts, the hash, and workflows that Admin cannot otherwise see", async () => {
    const report: Assurance = (await admin.get("/api/assurance")).body;
    expect(report).toMatchObject({ name: "Notes", sha256: createHash("sha256").update(SPEC).digest("hex") });
    expect(report.promises).toMatchObject([
      { name: "Teams are apart", result: "proved", entity: "Note", never: "read", when: "team != me.team" },
      { name: "Nobody passes their own", result: "broken" },
    ]);
    expect(report.promises[1]?.steps.length).toBeGreaterThan(1);
    expect(report.findings.filter(({ message }) => message.includes("SPARE"))).toMatchObject([
      { code: "unused" },
    ]);
    expect(report.entities).toEqual(tableOf(SPEC));
    expect(report.entities.find(({ name }) => name === "note")?.workflow?.ends).toEqual(["Done"]);
  });

  test("ends the verifier when the server stops", async () => {
    const stopping = await startApp(SPEC);
    const waiting = (await stopping.user("admin", ["Admin"])).get("/api/assurance");
    await startedSolver();
    await stopping.close();
    expect((await waiting).status).toBe(503);
    expect(solversOf()).toEqual([]);
  });
});

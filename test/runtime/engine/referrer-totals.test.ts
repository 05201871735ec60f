import { expect, onTestFinished, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { openEngine, operator, Problem, wholeList } from "../../../src/runtime/engine/index.ts";
import { summariesOf } from "../../../src/runtime/engine/summaries/needs.ts";
import { execute } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { freshDatabase, onPostgres } from "../../support/database.ts";
import { watchReads } from "../../support/statements.ts";
import { summarize } from "../../support/summaries.ts";
import { seeded, specOf } from "./support.ts";

const SOURCE = specOf({
  screens: `
    Screen | View | Of | Shows
    Debts | list | Bill | Total, Client.Owed`,
  entities: `
    ### Client
    Field | Type | Formula
    Name | text
    Owed | integer | sum(bills.left)
    Large | integer | sum(bills[total > 10 and state != "Void"].total)
    Bill count | integer | count(bills)
    Rest | integer | 100 - owed
    ### Bill
    Field | Type | Formula
    Client | Client as bills
    Total | integer
    Left | integer | total - sum(payments.amount)
    Client owes | integer | sum(client.bills.total)
    ### Payment
    Field | Type
    Bill | Bill as payments
    Amount | integer`,
  states: `
    ### Bill
    - Starts: Open
    - Ends: Void
    Action | From | To | By
    Cancel | Open | Void | Admin`,
  grants: `
    Role | Who
    Clerk | Works

    Role | Can | Entity | Where | Fields
    Clerk | read | Client | name = "Ann"
    Clerk | read | Client | | Name
    Clerk | read | Bill | total < 0`,
});

const OPERATOR = operator("cli");

async function opened(source = SOURCE) {
  const fresh = await freshDatabase();
  const real = await openDatabase(fresh.location);
  const { database, statementsOf } = watchReads(real);
  const { model, diagnostics } = compileSpec(source);
  expect(model, JSON.stringify(diagnostics)).not.toBeNull();
  const engine = await openEngine({ model, database });
  onTestFinished(() => engine.close().then(fresh.remove));
  const add = async (entity, input) => (await engine.create(OPERATOR, entity, input)).id;
  const list = async (entity, options = {}, actor = OPERATOR) =>
    JSON.parse(await engine.list(actor, entity, options)).items;
  return { engine, add, list, statementsOf };
}

const sum = (numbers) => numbers.reduce((total, each) => total + (each ?? 0), 0);

test("a formula that totals referring records is read from summaries, and is right after any writes", async () => {
  const { engine, add, list, statementsOf } = await opened();
  const next = seeded(3);
  const pick = (items) => items[next(items.length)];
  const maybe = (items) => pick([null, ...items, ...items]);
  const clients = [];
  for (const name of ["Ann", "Bob", "Cy", "Nobody"]) clients.push(await add("client", { name }));
  await add("user", { name: "Clerk", email: "clerk@example.com", roles: ["Clerk"] });
  const clerk = await engine.actorByEmail("clerk@example.com", "api");
  const [bills, payments] = [[], []];
  const bill = () => ({ client: maybe(clients.slice(0, 3)), total: maybe([-5, 10, 11, 400]) });
  const payment = () => ({ bill: maybe(bills), amount: maybe([1, 20]) });
  const writes = [
    async () => bills.push(await add("bill", bill())),
    async () => payments.push(await add("payment", payment())),
    () => engine.update(OPERATOR, "bill", pick(bills), bill()),
    () => engine.update(OPERATOR, "payment", pick(payments), payment()),
    () => engine.act(OPERATOR, "bill", pick(bills), "cancel", {}),
    () => engine.delete(OPERATOR, "bill", pick(bills)),
    () => engine.delete(OPERATOR, "payment", pick(payments)),
    () =>
      engine.database.write(() =>
        execute("UPDATE bill SET client = ? WHERE id = ?", [clients[0], pick(bills)]),
      ),
  ];
  for (let count = 0; count < 24; count++) await writes[count % 2]();

  /** From the stored fields alone. */
  async function expected() {
    const [allBills, allPayments] = [await list("bill"), await list("payment")];
    const paid = ({ id }) =>
      sum(allPayments.filter((each) => each.bill?.id === id).map((each) => each.amount));
    const billsOf = (id) => allBills.filter(({ client }) => id && client?.id === id);
    const figures = clients.map((id) => {
      const own = billsOf(id);
      const owed = sum(own.map((each) => (each.total === null ? null : each.total - paid(each))));
      const large = sum(
        own.filter(({ total, state }) => total > 10 && state !== "Void").map((each) => each.total),
      );
      return { id, owed, large, bill_count: own.length, rest: 100 - owed };
    });
    const ofBills = allBills.map(({ id, client }) => ({
      id,
      client_owes: sum(billsOf(client?.id).map(({ total }) => total)),
      "client.owed": figures.find((each) => each.id === client?.id)?.owed ?? null,
    }));
    return { figures, ofBills };
  }

  for (let round = 0; round < 5; round++) {
    for (let count = 0; count < 25; count++)
      await pick(writes)().catch((error) => expect(error).toBeInstanceOf(Problem));
    // Round 0 has no summaries, 1 and 3 have them folded, and 2 and 4 have changes waiting.
    if (round % 2 === 1) await summarize(engine);
    const { figures, ofBills } = await expected();
    const owed = figures.map((each) => each.owed);
    const reads = {
      page: async () => expect(await list("client")).toMatchObject(figures),
      search: async () => expect(await list("client", { search: "Bob" })).toMatchObject([figures[1]]),
      sort: async () =>
        expect((await list("client", { sort: "-owed" })).map((each) => each.owed)).toEqual(
          owed.toSorted((a, b) => b - a),
        ),
      filter: async () =>
        expect(await list("client", { where: "owed > 0" })).toMatchObject(
          figures.filter((each) => each.owed > 0),
        ),
      total: async () =>
        expect((await engine.totals(OPERATOR, "client", { measure: "sum:owed" })).items[0].value).toBe(
          sum(owed),
        ),
      record: async () =>
        expect(JSON.parse((await engine.get(OPERATOR, "client", clients[0])).json)).toMatchObject(figures[0]),
      export: async () => {
        const { items } = await engine.inspect(OPERATOR, (unit) =>
          wholeList(unit, engine.model.entities.get("client"), {}).page(10, null),
        );
        expect(items.map((each) => JSON.parse(each))).toMatchObject(figures);
      },
      // A formula counts the bills that its reader cannot see, and shows only where the grants say.
      clerk: async () =>
        expect((await list("client", {}, clerk)).map((each) => each.owed)).toEqual([
          owed[0],
          ...Array(3).fill(undefined),
        ]),
    };
    for (const [name, read] of Object.entries(reads)) {
      const statements = await statementsOf(read);
      const scans = statements.some(({ sql }) => /FROM "(bill|payment)" t/.test(sql));
      expect(scans, `${name} in round ${round}`).toBe(round === 0);
    }
    expect(await list("bill", { screen: "debts" })).toMatchObject(ofBills);
  }
});

test("each row of a list finds its own changes by an index, however many wait to be folded", async () => {
  const { engine, add, list, statementsOf } = await opened();
  await add("bill", { client: await add("client", { name: "Ann" }), total: 1 });
  await summarize(engine);
  const page = (await statementsOf(() => list("client"))).find(({ sql }) => sql.includes(" change "));
  const plan = await engine.database.read(function* () {
    // PostgreSQL rightly scans a table as small as this.
    if (onPostgres) yield* execute("SET LOCAL enable_seqscan = off");
    return yield { ...page, sql: `EXPLAIN ${onPostgres ? "" : "QUERY PLAN"} ${page.sql}` };
  });
  const steps = plan.map((row) => row.at(-1)).filter((step) => /(SCAN|SEARCH|Scan .*) change/.test(step));
  expect(steps.length).toBeGreaterThan(0);
  for (const step of steps) expect(step).toMatch(/SEARCH change USING INDEX|Index Scan|Bitmap Heap Scan/);
});

test("a caller's total does not read a summary whose changes have no index for it", async () => {
  const { engine, add, list, statementsOf } = await opened(
    specOf({
      screens: `
        Screen | View
        Figures | dashboard
        ### Figures
        Tile | Chart | Of | By
        Bills by client | bar | Bill | Client`,
      entities: "### Client\nField | Type\nName | text\n### Bill\nField | Type\nClient | Client as bills",
    }),
  );
  await add("bill", { client: await add("client", { name: "Ann" }) });
  await summarize(engine);
  const readsChanges = async (read) => (await statementsOf(read)).some(({ sql }) => sql.includes(" change "));
  expect(await readsChanges(() => engine.totals(OPERATOR, "bill", { by: "client" }))).toBe(true);
  expect(await readsChanges(() => list("client", { where: "count(bills) > 0" }))).toBe(false);
});

test("a total that would need about a row for each record gets no summary", async () => {
  const keysOf = async (entity, formula) => {
    const { engine } = await opened(
      specOf({
        entities: `
          ### Person
          Field | Type | Formula
          Boss | Person as reports
          Figure | integer | ${formula}
          ### Cost
          Field | Type
          Person | Person as costs
          Payer | Person as paid costs
          Kind | one of None, Some
          Day | date
          Amount | integer`,
        grants: "Role | Can | Entity\nMember | read | Person, Cost",
      }),
    );
    const { tables } = summariesOf(engine.unitOfWork(OPERATOR).runtime, engine.model.entities.get(entity));
    return tables.flatMap(({ keys }) =>
      keys.filter(({ breadth }) => breadth > 0).map(({ rule }) => rule.field),
    );
  };
  expect(await keysOf("cost", "sum(paid_costs.amount)")).toEqual(["payer"]);
  expect(await keysOf("cost", "count(costs[day < today()])")).toEqual([]);
  expect(await keysOf("cost", "max(costs.amount)")).toEqual([]);
});

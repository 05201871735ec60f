import { act, create, list, ok, startExample } from "./support.ts";

const DUTIES = ["Buyer", "Stores", "Accounts", "Controller", "Treasury"];

/** Tom reports to Priya and she to Hugh. From £10,000, two of Helen, Farah and George must approve. */
export async function startProcurement() {
  const started = await startExample("procurement");
  const { app } = started;
  const hugh = await app.user("Hugh");
  const priya = await app.user("Priya", [], { fields: { manager: hugh.id } });
  const tom = await app.user("Tom", [], { fields: { manager: priya.id } });
  const people = {
    hugh,
    priya,
    tom,
    omar: await app.user("Omar"),
    helen: await app.user("Helen"),
    farah: await app.user("Farah", ["Controller"]),
    george: await app.user("George", ["Treasury"]),
    ben: await app.user("Ben", ["Buyer"]),
    sam: await app.user("Sam", ["Stores"]),
    aisha: await app.user("Aisha", ["Accounts"]),
    /** Has every role. */
    max: await app.user("Max", DUTIES, { fields: { manager: hugh.id } }),
  };
  const { helen, farah, george, ben, sam, aisha } = people;
  const centre = await create(farah, "cost_centre", { name: "Engineering", budget: 50_000 });
  const step = (values) => create(farah, "approval_step", values);
  const line = { reporting_line: true, approvers: [helen.id] };
  // Not in the order of their levels.
  const panel = await step({
    name: "Finance",
    level: 3,
    from_value: 10_000,
    approvers: [helen.id, farah.id, george.id],
    needed: 2,
  });
  await step({ name: "Senior manager", level: 2, from_value: 5000, ...line });
  await step({ name: "Line manager", level: 1, ...line });
  const suppliers = {};
  for (const [name, currency] of Object.entries({ Pennine: "GBP", Weser: "EUR", Kiso: "JPY" })) {
    const email = `${name.toLowerCase()}@example.com`;
    suppliers[currency] = await create(ben, "supplier", { name, email, address: "1 Dock Road", currency });
  }

  const read = ({ path }) => ok(people.max.get(path));
  const draft = (by, lines, currency = "GBP", more = {}) =>
    create(by, "requisition", {
      purpose: "Parts",
      cost_centre: centre.id,
      supplier: suppliers[currency].id,
      needed_by: "2026-03-20",
      lines: lines.map(([what, quantity, price]) => ({ what, quantity, price })),
      ...more,
    });
  async function submitted(by, price, more = {}) {
    const requisition = await draft(by, [["Part", 1, price]], "GBP", more);
    await ok(act(by, requisition, "submit"));
    return requisition;
  }
  /** Those that stand, oldest first. */
  const approvalsOf = async ({ id }) =>
    (
      await list(people.max, "approval", {
        where: `requisition.id = "${id}" and state != "Void"`,
        sort: "id",
      })
    ).map((each) => ({ ...each, path: `/api/records/approval/${each.id}` }));
  const route = async (requisition) =>
    (await approvalsOf(requisition)).map(({ approver, state }) => `${approver.title} ${state}`);
  const approvalOf = async (requisition, { id }) =>
    (await approvalsOf(requisition)).find(({ approver }) => approver.id === id);
  const approve = async (by, requisition, approver = by) =>
    act(by, await approvalOf(requisition, approver), "approve");

  async function place(requisition, buyer = ben) {
    await ok(act(buyer, requisition, "place_order"));
    const [{ id }] = await list(buyer, "order", { where: `requisition.id = "${requisition.id}"` });
    const path = `/api/records/order/${id}`;
    return { id, path, lines: (await read({ path })).lines.map((each) => each.id) };
  }
  /** An order that is small enough for Priya alone to approve. */
  async function ordered(lines, currency = "GBP", buyer = ben) {
    const requisition = await draft(tom, lines, currency);
    await ok(act(tom, requisition, "submit"));
    await ok(approve(priya, requisition));
    return place(requisition, buyer);
  }
  /** `quantities` has one for each line of the order, and a zero leaves the line out. */
  const linesOf = (order, quantities, more = {}) =>
    quantities.flatMap((quantity, at) =>
      quantity ? { order_line: order.lines[at], quantity, ...more } : [],
    );
  const receive = (order, quantities, by = sam) =>
    by.post("/api/records/receipt", { order: order.id, lines: linesOf(order, quantities) });
  const entered = (reference, order, quantities, { by = aisha, price = undefined, ...more } = {}) =>
    create(by, "invoice", {
      reference,
      order: order.id,
      lines: linesOf(order, quantities, { price }),
      ...more,
    });
  async function posted(reference, order, quantities, options = {}) {
    const invoice = await entered(reference, order, quantities, options);
    await ok(act(options.by ?? aisha, invoice, "post"));
    return invoice;
  }

  return {
    ...started,
    ...people,
    people,
    centre,
    panel,
    step,
    read,
    stateOf: async (record) => (await read(record)).state,
    rate: (currency, day, rate) => create(george, "exchange_rate", { currency, day, rate }),
    away: (person, standIn, first_day = "2026-03-02", last_day = "2026-03-06") =>
      create(person, "absence", { stand_in: standIn.id, first_day, last_day }),
    draft,
    submitted,
    approvalsOf,
    approvalOf,
    route,
    approve,
    place,
    ordered,
    receive,
    entered,
    posted,
  };
}

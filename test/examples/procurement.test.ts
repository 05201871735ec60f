import { expect, test } from "vitest";
import { seeded } from "../runtime/engine/support.ts";
import { holderOf, tokenIn } from "../support/links.ts";
import { hasPoppler, textOf } from "../support/pdf.ts";
import { startProcurement } from "./procurement-support.ts";
import { act, create, list, ok, refusal } from "./support.ts";

/** The pence that so many cents or yen are worth, in whole numbers, with a half rounded up. */
function penceOf(units: number, currency: "EUR" | "JPY", rate: string) {
  const millionths = BigInt(rate.slice(2).padEnd(6, "0"));
  const exact = BigInt(units) * (currency === "JPY" ? 100n : 1n) * millionths;
  return Number((exact + 500_000n) / 1_000_000n);
}

const pounds = (pence: number) => (pence / 100).toFixed(2);
const euros = (cents: number, rate: string) => pounds(penceOf(cents, "EUR", rate));
const yen = (amount: number, rate: string) => pounds(penceOf(amount, "JPY", rate));

test("a purchase goes from requisition to payment, over a change of clocks, a month's end and a stop", async () => {
  const it = await startProcurement();
  const { tom, priya, omar, hugh, helen, farah, george, ben, aisha } = it;
  const { app, clock, wait, waitUntil, mailAbout, read, stateOf, route, approve, receive, posted } = it;
  const [LENS, MOUNT, STAGE] = [8455, 3121, 386_333];
  const EUR = { early: "0.851237", march: "0.860049", april: "0.871113", may: "0.839995", july: "0.880001" };
  const JPY = "0.005217";

  const lines = [
    ["Lens", 120, "84.55"],
    ["Mount", 120, "31.21"],
  ];
  const requisition = await it.draft(tom, lines, "EUR");
  expect(await refusal(act(tom, requisition, "submit"))).toBe("409 NO_RATE");
  await it.rate("EUR", "2026-02-27", EUR.early);
  await it.rate("JPY", "2026-02-27", JPY);
  const march = await it.rate("EUR", "2026-03-31", EUR.march);
  await it.rate("EUR", "2026-04-01", EUR.april);
  await it.rate("EUR", "2026-05-31", EUR.may);
  await it.rate("EUR", "2026-07-01", EUR.july);
  const value = euros(120 * (LENS + MOUNT), EUR.early);

  await it.away(priya, omar);
  expect(await ok(act(tom, requisition, "submit"))).toMatchObject({ total: "13891.20", value });
  const asked = (...names) => names.map((name) => `${name}@example.com: Please approve PR-0001`);
  expect(await wait()).toEqual(asked("omar", "priya"));
  expect(await refusal(approve(hugh, requisition))).toBe("409 WRONG_STATE");
  await ok(approve(omar, requisition, priya));
  expect(await wait()).toEqual(asked("hugh"));
  expect(await waitUntil("2026-03-05T14:00:00Z")).toEqual(asked("hugh"));
  await ok(approve(hugh, requisition));
  expect(await wait()).toEqual(asked("farah", "george", "helen"));
  await ok(approve(farah, requisition));
  expect(await refusal(act(ben, requisition, "place_order"))).toBe("409 WRONG_STATE");
  await ok(approve(helen, requisition));
  expect(await route(requisition)).toEqual([
    "Priya Approved",
    "Hugh Approved",
    "Helen Approved",
    "Farah Approved",
    "George Not needed",
  ]);
  expect(await wait()).toEqual(["tom@example.com: PR-0001 is approved"]);

  const order = await it.place(requisition);
  expect(await wait()).toEqual(["weser@example.com: Purchase order PO-0001 from Calder Instruments Ltd"]);
  const [{ name, bytes }] = mailAbout("PO-0001").attachments;
  expect(name).toBe("PO-0001.pdf");
  if (hasPoppler)
    expect(textOf(bytes)).toContain(
      "Lens 120 €84.55 €10,146.00\nMount 120 €31.21 €3,745.20\nTotal: €13,891.20",
    );
  const weser = holderOf(app.url, tokenIn(mailAbout("PO-0001").text));
  const confirmed = await ok(act(weser, order, "confirm", { promised_for: "2026-03-27" }));
  expect(confirmed).not.toHaveProperty("requisition");
  expect((await weser.get(`${order.path}/files/${confirmed.copy_sent.id}`)).bytes).toEqual(bytes);
  expect((await ok(ben.get(`${order.path}/history`))).items[0]).toMatchObject({
    address: "weser@example.com",
    changes: { promised_for: { to: "2026-03-27" } },
  });
  expect(await refusal(act(weser, order, "close_short"))).toBe("403 FORBIDDEN");
  const stages = await it.ordered([["Stage", 2, STAGE]], "JPY");

  // The clocks go forward on 29 March, so the month ends at 23:00 UTC.
  await waitUntil("2026-03-27T10:00:00Z");
  await ok(receive(order, [70, 120]));
  await ok(receive(stages, [2]));
  expect([await stateOf(order), await stateOf(stages)]).toEqual(["Part received", "Received"]);
  await waitUntil("2026-03-31T22:59:00Z");
  await ok(receive(order, [7, 0]));
  const first = await posted("RE-1", order, [60, 100]);
  const firstCents = 60 * LENS + 100 * MOUNT;
  expect(await read(first)).toMatchObject({
    state: "Matched",
    due: "2026-04-30",
    value: euros(firstCents, EUR.march),
  });
  const accruals = async () =>
    (await list(farah, "accrual", { sort: "month_end,amount" })).map(
      ({ month_end, amount, value }) => `${month_end} ${amount} ${value}`,
    );
  const accrued = (day, cents, rate) => `${day} ${pounds(cents)} ${euros(cents, rate)}`;
  const accruedInYen = (day) => `${day} ${2 * STAGE} ${yen(2 * STAGE, JPY)}`;
  expect(await accruals()).toEqual([]);
  await waitUntil("2026-03-31T23:00:00Z");
  const ofMarch = [accrued("2026-03-31", 17 * LENS + 20 * MOUNT, EUR.march), accruedInYen("2026-03-31")];
  expect(await accruals()).toEqual(ofMarch);

  // A corrected rate reaches an invoice until it is paid, and never an approved requisition or an accrual.
  await waitUntil("2026-04-02T09:00:00Z");
  await ok(george.patch(march.path, { rate: "0.860500" }));
  const loss = penceOf(firstCents, "EUR", EUR.april) - penceOf(firstCents, "EUR", "0.8605");
  await ok(act(george, first, "pay"));
  const paid = await read(first);
  expect(paid).toMatchObject({ value: euros(firstCents, "0.8605"), exchange_loss: pounds(loss) });
  await ok(george.patch(march.path, { rate: "0.900000" }));

  // Seventeen lenses have come and are not yet billed, so an invoice for thirty waits.
  const second = await posted("RE-2", order, [30, 0]);
  expect(await read(second)).toMatchObject({ state: "Held", lines: [{ mismatch: "Not received" }] });
  expect(await refusal(act(george, second, "pay"))).toBe("409 WRONG_STATE");
  await ok(receive(order, [12, 0]));
  expect(await stateOf(second)).toBe("Held");
  await ok(receive(order, [4, 0]));
  expect(await stateOf(second)).toBe("Matched");
  const waiting = await it.submitted(tom, 100);
  await wait();

  await app.restart(() => clock.advance(Date.parse("2026-07-02T09:00:00Z") - clock.now()));
  expect(await wait()).toEqual(["priya@example.com: Please approve PR-0003"]);
  const left = 3 * LENS + 20 * MOUNT;
  expect(await accruals()).toEqual([
    ...ofMarch,
    ...Object.entries({ "2026-04-30": EUR.april, "2026-05-31": EUR.may, "2026-06-30": EUR.may }).flatMap(
      ([day, rate]) => [accrued(day, left, rate), accruedInYen(day)],
    ),
  ]);
  expect(await read(first)).toEqual(paid);
  expect((await read(requisition)).value).toBe(value);
  // Omar stood in until 6 March.
  expect(await refusal(approve(omar, waiting, priya))).toBe("404 NOT_FOUND");

  // The second invoice fell due on 2 May, which is 61 days ago. These are 30 days late, and due today.
  await posted("K-1", stages, [1], { dated: "2026-05-03" });
  await posted("K-2", stages, [1], { dated: "2026-06-02" });
  const { items } = await ok(aisha.get("/api/totals/invoice?screen=payables&tile=aging_by_days_late"));
  expect(items.map(({ key, key2, value }) => `${key.title} ${key2} ${value}`).sort()).toEqual([
    `Kiso 1 ${yen(STAGE, JPY)}`,
    `Kiso below ${yen(STAGE, JPY)}`,
    `Weser 61 ${euros(30 * LENS, EUR.april)}`,
  ]);

  await ok(act(ben, order, "close_short"));
  const committed =
    penceOf(120 * (LENS + MOUNT), "EUR", EUR.early) -
    penceOf(27 * LENS, "EUR", EUR.early) +
    penceOf(2 * STAGE, "JPY", JPY) +
    100_00;
  expect((await read(it.centre)).committed).toBe(pounds(committed));
  await waitUntil("2027-01-01T00:00:00Z");
  expect((await read(it.centre)).committed).toBe("0.00");
});

test("the matrix goes by value, category and the reporting line, and leaves the requester out", async () => {
  const { app, tom, priya, hugh, omar, helen, farah, panel, step, submitted, draft, route, approve } =
    await startProcurement();
  const routeOf = async (...request) => route(await submitted(...request));
  expect(await routeOf(tom, "4999.99")).toEqual(["Priya Pending"]);
  expect(await routeOf(tom, 5000)).toEqual(["Priya Pending", "Hugh Queued"]);
  expect(await routeOf(priya, 5000)).toEqual(["Hugh Pending", "Helen Queued"]);
  const review = await step({ name: "IT", level: 1, category: "IT", approvers: [omar.id, tom.id] });
  const laptop = await submitted(tom, 900, { category: "IT" });
  await ok(farah.patch(review.path, { retired: true }));
  await ok(approve(priya, laptop));
  expect(await route(laptop)).toEqual(["Priya Approved", "Omar Pending"]);
  expect(await routeOf(tom, 900, { category: "IT" })).toEqual(["Priya Pending"]);

  // Helen is asked as a manager, so she is not one of the three as well.
  await app.updateUser(priya.id, { active: false });
  expect(await routeOf(tom, 10_000)).toEqual([
    "Hugh Pending",
    "Helen Queued",
    "Farah Queued",
    "George Queued",
  ]);
  await ok(farah.patch(panel.path, { needed: 3 }));
  for (const [by, price] of [
    [tom, 10_000],
    [hugh, 5000],
    [helen, 1],
  ])
    expect(await refusal(act(by, await draft(by, [["Part", 1, price]]), "submit"))).toBe("409 TOO_FEW");
});

test("an edit needs a draft, which voids every approval, and going over budget needs confirming", async () => {
  const {
    tom,
    priya,
    hugh,
    ben,
    farah,
    centre,
    wait,
    mailAbout,
    read,
    submitted,
    route,
    approve,
    approvalOf,
  } = await startProcurement();
  const requisition = await submitted(tom, 100);
  const raise = () => tom.patch(requisition.path, { lines: [{ what: "Part", quantity: 60, price: 100 }] });
  expect(await refusal(raise())).toBe("403 FORBIDDEN");
  const seen = await approvalOf(requisition, priya);
  await ok(act(tom, requisition, "reopen"));
  await ok(act(tom, requisition, "submit"));
  expect(await refusal(act(priya, seen, "approve"))).toBe("409 WRONG_STATE");
  await ok(approve(priya, requisition));
  expect(await refusal(raise())).toBe("403 FORBIDDEN");
  await ok(act(tom, requisition, "reopen"));
  await ok(raise());
  expect(await refusal(tom.delete(requisition.path))).toBe("403 FORBIDDEN");

  await ok(farah.patch(centre.path, { budget: "5999.99" }));
  expect((await act(tom, requisition, "submit")).body).toMatchObject({
    code: "UNCONFIRMED",
    errors: [{ detail: "This puts Engineering £0.01 over its budget. The approvers will see that." }],
  });
  await ok(act(tom, requisition, "submit?confirm=OVER_BUDGET"));
  expect((await ok(priya.get(requisition.path))).over_budget_by).toBe("0.01");
  expect(await route(requisition)).toEqual(["Priya Pending", "Hugh Queued"]);
  expect(await refusal(act(ben, requisition, "place_order"))).toBe("409 WRONG_STATE");

  await ok(approve(priya, requisition));
  await ok(act(hugh, await approvalOf(requisition, hugh), "reject", { reason: "Next year" }));
  await wait();
  expect(mailAbout("is rejected").text).toContain("Next year");
  expect([(await read(requisition)).state, (await read(centre)).committed]).toEqual(["Rejected", "0.00"]);
});

test("whoever stands in for whom, each approval of a requisition is by and for a different person", async () => {
  const { people, farah, centre, away, submitted, approvalsOf, stateOf } = await startProcurement();
  await ok(farah.patch(centre.path, { budget: 1e6 }));
  const { tom, priya, hugh, omar, helen, george } = people;
  const everyone = [tom, priya, hugh, omar, helen, farah, george];
  const below = seeded(17);
  const outcomes = new Set();
  for (let round = 0; round < 6; round++) {
    const standIns = new Map();
    const absences = [];
    for (const person of [priya, hugh, helen, farah, george]) {
      const others = [tom, omar, omar, hugh, helen].filter((each) => each !== person);
      standIns.set(person.id, others[below(others.length)]);
      absences.push([person, await away(person, standIns.get(person.id))]);
    }
    const requisition = await submitted(tom, 10_000);
    const counted = [];
    for (let count = 0; count < 4; count++) {
      expect(await stateOf(requisition)).toBe("In approval");
      const pending = (await approvalsOf(requisition)).filter(({ state }) => state === "Pending");
      const approval = pending[below(pending.length)];
      const owner = everyone.find(({ id }) => id === approval.approver.id);
      const standIn = standIns.get(owner.id);
      // Omar alone is neither the requester nor asked in his own right.
      const by = standIn === omar && !counted.includes(omar) ? omar : owner;
      for (const other of everyone.filter((each) => each !== by && each !== owner))
        expect([403, 404], other.name).toContain((await act(other, approval, "approve")).status);
      await ok(act(by, approval, "approve"));
      outcomes.add(`${standIn.name} ${by === standIn}`);
      counted.push(by);
    }
    expect([await stateOf(requisition), new Set(counted).size]).toEqual(["Approved", 4]);
    for (const [person, { path }] of absences) await ok(person.delete(path));
  }
  expect([...outcomes].sort()).toEqual(["Helen false", "Hugh false", "Omar false", "Omar true", "Tom false"]);
});

test("someone with every role still needs a second person at each step", async () => {
  const { max, hugh, farah, george, submitted, approve, ordered, receive, entered, posted, read } =
    await startProcurement();
  const own = await submitted(max, 100);
  const absence = { person: hugh.id, stand_in: max.id, last_day: "2026-03-06" };
  expect(await refusal(max.post("/api/records/absence", absence))).toBe("403 FORBIDDEN");
  await create(hugh, "absence", absence);
  expect(await refusal(approve(max, own, hugh))).toBe("403 NOT_YOURS");
  await ok(approve(hugh, own));
  expect(await refusal(act(max, own, "place_order"))).toBe("403 OWN_REQUISITION");

  const bought = await ordered([["Bolt", 10, 1]], "GBP", max);
  expect(await refusal(receive(bought, [10], max))).toBe("422 INVALID");
  expect(await refusal(act(max, await entered("A", bought, [1], { by: max }), "post"))).toBe("422 INVALID");

  const order = await ordered([["Nut", 10, 1]]);
  const mine = await posted("B", order, [5], { by: max });
  expect(await refusal(act(max, mine, "release", { reason: "Deposit" }))).toBe("403 OWN_INVOICE");
  await ok(act(farah, mine, "release", { reason: "Deposit" }));
  expect(await refusal(act(max, mine, "pay"))).toBe("403 OWN_INVOICE");
  await ok(act(max, mine, "correct"));
  await ok(max.patch(mine.path, { lines: [{ order_line: order.lines[0], quantity: 5, price: 90 }] }));
  await ok(act(max, mine, "post"));
  expect(await read(mine)).toMatchObject({ state: "Held", released_by: null });

  const theirs = await posted("C", order, [5]);
  await ok(act(max, theirs, "release", { reason: "Deposit" }));
  expect(await refusal(act(max, theirs, "pay"))).toBe("403 OWN_INVOICE");
  await ok(act(george, theirs, "pay"));
});

test("the match allows 2% on price, and no goods are received, billed or matched twice", async () => {
  const { aisha, farah, ordered, receive, entered, posted, stateOf, read } = await startProcurement();
  const [order, other] = [await ordered([["Bolt", 10, 50]]), await ordered([["Nut", 10, 50]])];
  expect(await refusal(receive(order, [11]))).toBe("422 INVALID");
  await ok(receive(order, [2]));
  expect(await stateOf(await posted("A", order, [1], { price: "51.00" }))).toBe("Matched");
  const dear = await posted("B", order, [1], { price: "51.01" });
  expect(await read(dear)).toMatchObject({ state: "Held", lines: [{ mismatch: "Too dear" }] });

  const twins = [await posted("C", order, [8]), await posted("D", order, [8])];
  await ok(receive(order, [8]));
  expect([await stateOf(twins[0]), await stateOf(twins[1])]).toEqual(["Matched", "Held"]);
  expect(await refusal(act(farah, twins[1], "release", { reason: "Urgent" }))).toBe("422 INVALID");
  expect(await refusal(receive(order, [-2]))).toBe("422 INVALID");
  await ok(receive(order, [-1]));
  expect(await stateOf(order)).toBe("Part received");

  const invoice = (values) => aisha.post("/api/records/invoice", { order: other.id, ...values });
  expect(await refusal(invoice({ reference: "A" }))).toBe("409 DUPLICATE");
  const moved = await entered("E", order, [1]);
  expect(await refusal(aisha.patch(moved.path, { order: other.id }))).toBe("422 INVALID");
});

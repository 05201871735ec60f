import { expect, test } from "vitest";
import { operator } from "../../src/runtime/engine/index.ts";
import { DAY, HOUR, MINUTE } from "../support/clock.ts";
import { holderOf, tokenIn } from "../support/links.ts";
import { act, choices, create, everythingShown, list, ok, refusal, startExample } from "./support.ts";

const LATE = "ruth@example.com: HD-00001 is late: No access";

/** Two teams, and one ticket of High priority that Carla sent by the public form as the office opened on Monday. */
async function helpdesk() {
  const example = await startExample("helpdesk");
  const { app } = example;
  const ruth = await app.user("Ruth", ["Supervisor"]);
  const [urgent, high] = await list(ruth, "priority", { sort: "hours_to_answer" });
  const technical = await create(ruth, "team", { name: "Technical", lead: ruth.id });
  const billing = await create(ruth, "team", { name: "Billing", lead: ruth.id });
  const topic = await create(ruth, "topic", { name: "Signing in", team: technical.id, priority: high.id });
  const nadia = await app.user("Nadia", ["Agent"], { fields: { team: technical.id } });
  const imani = await app.user("Imani", ["Agent"], { fields: { team: billing.id } });
  const carla = await app.user("Carla", ["Customer"]);
  const form = { subject: "No access", topic: topic.id, description: "It fails.", name: "Carla" };
  const ticket = await create(app.anonymous, "ticket", { ...form, email: "Carla@Example.com" });
  expect(await example.wait()).toEqual([
    "carla@example.com: We have your request HD-00001",
    "nadia@example.com: HD-00001 is yours: No access",
  ]);
  const now = () => ok(ruth.get(ticket.path));
  return { ...example, ruth, nadia, imani, carla, urgent, technical, billing, topic, form, ticket, now };
}

test("a ticket goes from the public form to a rating", async () => {
  const { wait, mailAbout, nadia, carla, ticket, now } = await helpdesk();
  expect(mailAbout("We have")?.text).not.toMatch(/No access|It fails|Carla/);
  expect(await now()).toMatchObject({ state: "New", team: { title: "Technical" }, created_by: null });
  expect(Date.parse((await now()).answer_by)).toBe(Date.parse("2026-03-02T18:00:00Z"));

  await wait(90 * MINUTE);
  await ok(act(nadia, ticket, "take"));
  await create(nadia, "reply", { ticket: ticket.id, message: "Which <b>browser</b>?" });
  expect(await wait()).toEqual(["carla@example.com: HD-00001: No access"]);
  expect(mailAbout("No access")?.html).toMatch(/Which &[^<]+browser&[^<]+\?/);
  expect(await now()).toMatchObject({ state: "Answered", answer_by: null, hours_to_first_answer: "1.5" });
  expect(await wait(2 * DAY)).toEqual([]);

  await create(carla, "reply", { ticket: ticket.id, message: "Firefox." });
  expect(await wait()).toEqual(["nadia@example.com: Carla wrote back on HD-00001"]);
  expect((await now()).state).toBe("Open");
  await ok(act(nadia, ticket, "solve", { solution: "Allow cookies." }));
  expect(await wait()).toEqual(["carla@example.com: HD-00001 is solved"]);
  expect(await refusal(act(carla, ticket, "rate", { rating: 6 }))).toBe("422 BAD_RATING");
  await ok(act(carla, ticket, "rate", { rating: 5 }));
  expect(await now()).toMatchObject({ state: "Closed", rating: 5, hours_to_first_answer: "1.5" });
  expect((await carla.post("/api/records/reply", { ticket: ticket.id, message: "More" })).status).toBe(422);
  expect(await list(carla, "reply")).toHaveLength(2);
});

test("someone with no account rates their ticket by the link in its latest mail, which shows nothing of it", async () => {
  const { app, wait, mailAbout, nadia, ruth, form } = await helpdesk();
  const ticket = await create(app.anonymous, "ticket", { ...form, name: "Eva", email: "eva@example.org" });
  async function solve() {
    await ok(act(nadia, ticket, "solve", { solution: "Allow cookies." }));
    await wait();
    const eva = holderOf(app.url, tokenIn(mailAbout("is solved").text));
    const path = `/api/records/survey/${(await ok(eva.get("/api/link"))).id}`;
    return { eva, path, rate: (rating: number) => eva.post(`${path}/actions/rate`, { rating }) };
  }
  const earlier = await solve();
  const answer = { ticket: ticket.id, message: "Still broken.", from_customer: true };
  await app.engine.create(operator("cli"), "reply", answer);
  const latest = await solve();
  expect((await latest.eva.get(`${latest.path}?view=true`)).text).not.toMatch(
    new RegExp(`${ticket.id}|HD-|No access|It fails|cookies|Eva|eva@`),
  );
  expect((await latest.eva.get(ticket.path)).status).toBe(404);

  await ok(earlier.rate(1));
  await wait();
  expect(await ok(ruth.get(ticket.path))).toMatchObject({ state: "Solved", rating: null });
  expect(await refusal(latest.rate(6))).toBe("422 BAD_RATING");
  await ok(latest.rate(4));
  await wait();
  expect(await ok(ruth.get(ticket.path))).toMatchObject({ state: "Closed", rating: 4 });
  await wait(7 * DAY);
  expect((await latest.eva.get("/api/link")).status).toBe(401);
});

test("a late ticket goes to the lead, daily until it is answered, and can be late again", async () => {
  const { wait, nadia, carla, ticket, now } = await helpdesk();
  await ok(act(nadia, ticket, "take"));
  expect(await wait(4 * HOUR - MINUTE)).toEqual([]);
  expect(await wait(MINUTE)).toEqual([LATE]);
  expect(await now()).toMatchObject({ state: "Escalated", missed_deadlines: 1 });
  expect(await wait(DAY)).toEqual([LATE]);
  await create(nadia, "reply", { ticket: ticket.id, message: "Sorry." });
  expect(await wait(3 * DAY)).not.toContain(LATE);
  await create(carla, "reply", { ticket: ticket.id, message: "Still broken." });
  // It is Friday at 13:00, and the whole four hours start again.
  expect(await wait(4 * HOUR - MINUTE)).not.toContain(LATE);
  expect(await wait(MINUTE)).toEqual([LATE]);
  expect(await now()).toMatchObject({ state: "Escalated", missed_deadlines: 2 });
});

test("the deadline follows the ticket's priority, and that priority's hours", async () => {
  const { wait, ruth, nadia, urgent, ticket } = await helpdesk();
  await ok(nadia.patch(ticket.path, { priority: urgent.id }));
  await ok(ruth.patch(`/api/records/priority/${urgent.id}`, { hours_to_answer: 2 }));
  expect(await wait(2 * HOUR - MINUTE)).toEqual([]);
  expect(await wait(MINUTE)).toEqual([LATE]);
});

test("the clock skips nights, weekends and holidays, and pauses while the customer is asked", async () => {
  const { waitUntil, ruth, nadia, carla, ticket, now } = await helpdesk();
  const say = (person) => create(person, "reply", { ticket: ticket.id, message: "Well?" });
  await waitUntil("2026-03-02T10:00:00-05:00");
  await say(nadia);
  await waitUntil("2026-03-04T16:30:00-05:00");
  await say(carla);
  expect((await now()).answer_by).toBe("2026-03-05T16:30:00.000Z");
  await waitUntil("2026-03-05T09:30:00-05:00");
  await say(nadia);
  expect(await now()).toMatchObject({ state: "Answered", time_used: "PT2H", answer_by: null });

  // One of the two hours that are left passes on Friday. The clocks go forward on Sunday.
  await waitUntil("2026-03-06T16:00:00-05:00");
  await say(carla);
  await create(ruth, "holiday", { name: "Company day", day: "2026-03-09" });
  expect(await waitUntil("2026-03-10T09:59:00-04:00")).not.toContain(LATE);
  expect(await waitUntil("2026-03-10T10:00:00-04:00")).toEqual([LATE]);
  expect(await now()).toMatchObject({ missed_deadlines: 1, hours_to_first_answer: "1.0" });
});

test("agents get tickets in turn, and one who joins or comes back gets one a round", async () => {
  const { app, ruth, nadia, technical, form } = await helpdesk();
  const agent = (name) => app.user(name, ["Agent"], { fields: { team: technical.id } });
  async function next(count: number) {
    const names = [];
    while (names.length < count) {
      const { path } = await create(app.anonymous, "ticket", { ...form, email: "eva@example.com" });
      names.push((await ok(ruth.get(path))).assignee?.title ?? "nobody");
    }
    return names.join(" ");
  }
  const setAway = (person, away) => ok(person.patch(`/api/records/user/${person.id}`, { away }));
  const theo = await agent("Theo");
  await app.user("Sue", ["Supervisor"], { fields: { team: technical.id } });
  expect(await next(4)).toBe("Theo Nadia Theo Nadia");
  const abe = await agent("Abe");
  expect(await next(5)).toBe("Theo Abe Nadia Theo Abe");
  await setAway(nadia, true);
  await app.updateUser(abe.id, { active: false });
  expect(await next(2)).toBe("Theo Theo");
  await setAway(theo, true);
  expect(await next(1)).toBe("nobody");
  expect(await list(ruth, "ticket", { screen: "unassigned" })).toHaveLength(1);
  for (const each of [nadia, theo]) await setAway(each, false);
  expect(await next(3)).toBe("Nadia Theo Nadia");
});

test("a topic takes what it lacks from those above it, and is retired with them", async () => {
  const { app, ruth, urgent, billing, topic, form } = await helpdesk();
  const codes = await create(ruth, "topic", { name: "Codes", parent: topic.id, priority: urgent.id });
  const lost = await create(ruth, "topic", { name: "Lost", parent: codes.id });
  const offered = () => choices(app.anonymous, "ticket", { field: "topic" });
  expect(await offered()).toEqual(["Signing in", "Signing in / Codes", "Signing in / Codes / Lost"]);
  await ok(ruth.patch(topic.path, { team: billing.id }));
  const { path } = await create(app.anonymous, "ticket", {
    ...form,
    topic: lost.id,
    email: "eva@example.com",
  });
  expect(await ok(ruth.get(path))).toMatchObject({
    team: { title: "Billing" },
    priority: { title: "P1 Urgent" },
  });
  expect(await refusal(ruth.patch(topic.path, { parent: lost.id }))).toBe("422 INVALID");
  expect(await refusal(ruth.patch(codes.path, { parent: null }))).toBe("422 REQUIRED");
  await ok(ruth.patch(codes.path, { retired: true }));
  expect(await offered()).toEqual(["Signing in"]);
});

test("two years after it closes, nothing is stored of a ticket, its replies or its notes", async () => {
  const { app, wait, waitUntil, nadia, carla, ticket } = await helpdesk();
  await create(carla, "reply", { ticket: ticket.id, message: "zebrafinch" });
  await create(nadia, "internal_note", { ticket: ticket.id, note: "bullfinch" });
  await ok(act(nadia, ticket, "solve", { solution: "goldfinch" }));
  await ok(act(carla, ticket, "rate", { rating: 4 }));
  await wait();
  const stored = async () =>
    new Set((await app.storedText()).match(/No access|(zebra|bull|gold)finch/g)).size;
  await waitUntil("2028-03-02T13:59:00Z");
  expect(await stored()).toBe(4);
  await wait(MINUTE);
  expect(await stored()).toBe(0);
});

test("a solved ticket reopens on a reply, and otherwise closes after a week", async () => {
  const { wait, nadia, carla, ticket, now } = await helpdesk();
  await ok(act(nadia, ticket, "solve", { solution: "Try again." }));
  await wait(6 * DAY);
  await create(carla, "reply", { ticket: ticket.id, message: "No luck." });
  expect(await now()).toMatchObject({ state: "Open", solution: null });
  expect(await wait()).toEqual(["nadia@example.com: Carla wrote back on HD-00001"]);
  await ok(act(nadia, ticket, "solve", { solution: "Now it works." }));
  await wait(7 * DAY - MINUTE);
  expect((await now()).state).toBe("Solved");
  await wait(MINUTE);
  expect((await now()).state).toBe("Closed");
});

test("a ticket is with one team at a time, and pickers offer whom each role needs", async () => {
  const { app, wait, ruth, nadia, imani, billing, topic, ticket } = await helpdesk();
  const assignees = { id: ticket.id, action: "assign", field: "assignee" };
  expect(await choices(app.anonymous, "ticket", { field: "topic" })).toEqual(["Signing in"]);
  expect(await choices(nadia, "ticket", assignees)).toEqual(["Nadia"]);
  expect(await choices(ruth, "team", { field: "lead" })).toEqual(["Ruth"]);
  const colleagues = await choices(nadia, "internal_note", { field: "tell", input: { ticket: ticket.id } });
  expect(colleagues).toEqual(["Nadia", "Ruth"]);
  expect(await refusal(imani.get(ticket.path))).toBe("404 NOT_FOUND");

  await ok(act(nadia, ticket, "take"));
  await ok(act(nadia, ticket, "transfer", { team: billing.id }));
  expect(await refusal(nadia.get(ticket.path))).toBe("404 NOT_FOUND");
  expect(await list(imani, "ticket", { screen: "my_tickets" })).toHaveLength(1);
  expect(await wait()).toEqual(["imani@example.com: HD-00001 is yours: No access"]);
  await ok(ruth.patch(topic.path, { retired: true }));
  expect(await choices(app.anonymous, "ticket", { field: "topic" })).toEqual([]);
});

test("the public form sets nothing but its own fields, and shows no ticket", async () => {
  const { app, urgent, form, ticket } = await helpdesk();
  const send = (more: object) =>
    refusal(app.anonymous.post("/api/records/ticket", { ...form, email: "eva@example.com", ...more }));
  expect(await send({ priority: urgent.id })).toBe("403 FORBIDDEN");
  expect(await send({ call_me: true })).toBe("422 REQUIRED");
  for (const stranger of [app.anonymous, await app.user("Marcus", ["Customer"])]) {
    expect(await everythingShown(stranger, [ticket.path])).not.toMatch(/No access|carla@/);
  }
});

test("an internal note reaches no customer, by any route or mail", async () => {
  const { app, smtp, wait, ruth, nadia, carla, ticket } = await helpdesk();
  const marker = "zebrafinch";
  const before = await ok(carla.get(ticket.path));
  const file = await ok(nadia.upload(`${marker}.txt`, marker));
  const values = { ticket: ticket.id, note: marker, attachments: [file.id], tell: [ruth.id] };
  const note = await create(nadia, "internal_note", values);
  expect(await wait()).toEqual(["ruth@example.com: A note for you on HD-00001"]);
  expect(await ok(carla.get(ticket.path))).toEqual(before);
  expect(
    (await nadia.post("/api/records/internal_note", { ...values, attachments: [], tell: [carla.id] })).status,
  ).toBe(422);

  await wait(4 * HOUR);
  const reply = await create(nadia, "reply", { ticket: ticket.id, message: "Looking." });
  await ok(act(nadia, ticket, "solve", { solution: "Done." }));
  await wait();
  expect(smtp.mails.filter(({ recipients }) => recipients.includes(carla.email))).toHaveLength(3);
  expect(JSON.stringify(smtp.mails)).not.toContain(marker);

  const paths = [ticket.path, note.path, reply.path];
  expect(await everythingShown(nadia, paths)).toContain(marker);
  for (const outsider of [carla, app.anonymous]) {
    expect(await everythingShown(outsider, paths)).not.toContain(marker);
    for (const path of paths)
      expect((await outsider.get(`${path}/files/${file.id}`)).text).not.toContain(marker);
  }
  for (const where of [
    "count(internal_notes) > 0",
    `some n in internal_notes satisfies n.note = "${marker}"`,
    `count(Internal_note[note = "${marker}"]) > 0`,
  ]) {
    expect([await list(nadia, "ticket", { where }), await list(carla, "ticket", { where })]).toMatchObject([
      [{}],
      [],
    ]);
  }
  expect(await list(carla, "ticket", { search: marker })).toEqual([]);
});

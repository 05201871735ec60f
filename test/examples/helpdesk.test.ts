import { expect, test } from "vitest";
import { DAY, HOUR, MINUTE } from "../support/clock.ts";
import { act, choices, create, everythingShown, list, ok, refusal, startExample } from "./support.ts";

const LATE = "ruth@example.com: HD-00001 is late: No access";

/** Two teams, and one ticket of High priority that Carla sent by the public form. */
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
  expect(await example.wait()).toEqual(["carla@example.com: We have your request HD-00001"]);
  const now = () => ok(ruth.get(ticket.path));
  return { ...example, ruth, nadia, imani, carla, urgent, billing, topic, form, ticket, now };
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
  expect(await wait(4 * HOUR)).toContain(LATE);
  expect(await now()).toMatchObject({ state: "Escalated", missed_deadlines: 2 });
});

test("the deadline follows the ticket's priority, and that priority's hours", async () => {
  const { wait, ruth, nadia, urgent, ticket } = await helpdesk();
  await ok(nadia.patch(ticket.path, { priority: urgent.id }));
  await ok(ruth.patch(`/api/records/priority/${urgent.id}`, { hours_to_answer: 2 }));
  expect(await wait(2 * HOUR - MINUTE)).toEqual([]);
  expect(await wait(MINUTE)).toEqual([LATE]);
});

test("a solved ticket reopens on a reply, and otherwise closes after a week", async () => {
  const { wait, nadia, carla, ticket, now } = await helpdesk();
  await ok(act(nadia, ticket, "solve", { solution: "Try again." }));
  await wait(6 * DAY);
  await create(carla, "reply", { ticket: ticket.id, message: "No luck." });
  expect(await now()).toMatchObject({ state: "Open", solution: null });
  expect(await wait()).toEqual(["ruth@example.com: Carla wrote back on HD-00001"]);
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
  expect(await list(imani, "ticket", { screen: "unassigned" })).toHaveLength(1);
  await ok(act(ruth, ticket, "assign", { assignee: imani.id }));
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

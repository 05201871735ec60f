import { expect, onTestFinished, test } from "vitest";
import { operator } from "../../../src/runtime/engine/api.ts";
import { openEngine } from "../../../src/runtime/engine/open.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { openServerContext } from "../../../src/server/context.ts";
import { sweepOldRows } from "../../../src/services/jobs/cleanup.ts";
import { everythingStored, ok, outcome, records, seeded, start } from "../../runtime/engine/support.ts";
import { DAY, HOUR, MINUTE, testClock } from "../../support/clock.ts";
import { startSmtp } from "../../support/smtp.ts";
import { sendImport } from "../transfer/support.ts";
import { inboxOf, startClaims } from "./inbox-fixture.ts";

const unreadOf = async (user) => (await ok(user.get("/api/inbox/summary"))).unread;

async function startWithMail(refuse?: (address: string) => number | null) {
  const smtp = await startSmtp(refuse);
  onTestFinished(smtp.close);
  // Noon in Berlin, on the day before its clocks go forward.
  const clock = testClock("2030-03-30T11:00:00Z");
  const env = { SMTP_URL: smtp.url };
  const opened = await startClaims({ clock: clock.now, env, log: () => {} });
  /** The mail that has arrived since the last call. */
  async function after(milliseconds: number, ...others: { runDue(): Promise<void> }[]) {
    clock.advance(milliseconds);
    await Promise.all([opened.app.jobs, ...others].map((jobs) => jobs.runDue()));
    return smtp.mails.splice(0);
  }
  const choose = (user, mail: string) => ok(user.put("/api/inbox/mail", { mail }));
  return { ...opened, clock, env, after, choose };
}

test("each inbox agrees with a naive model after every step of a long sequence", async () => {
  const { app, ann, max, claims } = await startClaims();
  const users = [ann, max, await app.user("Bob")];
  const draw = seeded(Number(process.env.INBOX_SEED ?? 1));
  const all = [];
  const told = [];
  const reads = (user, claim) => user === max || user === claim.author || user === claim.openTo;
  const shown = (user) =>
    told.filter((item) => item.user === user && reads(user, item.claim) && (!item.secret || user === max));
  function tell(actor, claim, text: string, secret = false, mentioned = null) {
    for (const user of users) {
      if (user !== actor && (claim.follows.get(user) || user === mentioned))
        told.push({ user, claim, secret, unread: true, text: `${claim.name}: ${text}` });
    }
  }
  const join = (user, claim) => claim.follows.set(user, claim.follows.get(user) ?? true);
  const steps = {
    async act(user, claim) {
      const reason = `why${draw(2)}`;
      if (claim.submitted) await ok(claims(max).act(claim.id, "send_back", { reason }));
      else await ok(claims(user).act(claim.id, "submit"));
      const actor = claim.submitted ? max : user;
      tell(actor, claim, claim.submitted ? `send_back ${reason}` : "submit");
      join(actor, claim);
      claim.submitted = !claim.submitted;
    },
    async editLines(user, claim, word) {
      claim.line = (await ok(claims(user).update(claim.id, { lines: [{ what: word }] }))).lines[0].id;
      tell(user, claim, "update");
    },
    async editHidden(_, claim, word, index) {
      const change = claim.line && draw(2) ? { lines: [{ id: claim.line, margin: index }] } : { audit: word };
      await ok(claims(max).update(claim.id, change));
      tell(max, claim, "update", true);
    },
    async share(_, claim) {
      const others = users.filter((user) => user !== claim.openTo);
      claim.openTo = others[draw(others.length)];
      await ok(claims(max).update(claim.id, { open_to: claim.openTo.id }));
      tell(max, claim, "update");
    },
    async comment(user, claim, text) {
      const [shared, named] = [draw(2) === 0, users[draw(6)]];
      const secret = user === max && !shared;
      const mentions = named ? [named.id] : [];
      await ok(user.post(`/api/records/claim/${claim.id}/comments`, { text, shared, mentions }));
      tell(user, claim, `comment ${text}`, secret, named && reads(named, claim) && !secret ? named : null);
      join(user, claim);
    },
    async reply(user, claim, message) {
      await records(user, "reply").add({ claim: claim.id, message });
      tell(user, claim, `reply ${message}`);
      join(user, claim);
    },
    async note(_, claim, text) {
      await records(max, "note").add({ claim: claim.id, text });
      join(max, claim);
    },
    async choose(user, claim) {
      const follows = draw(3) > 0;
      await ok(user[follows ? "put" : "delete"](`/api/records/claim/${claim.id}/following`));
      claim.follows.set(user, follows);
    },
    async read(user, claim) {
      await ok(user.post("/api/inbox/read", { record: claim.id }));
      for (const item of told) if (item.user === user && item.claim === claim) item.unread = false;
    },
  };
  for (const author of users) {
    const name = `Of ${author.name}`;
    all.push({ id: await claims(author).add({ name }), name, author, follows: new Map([[author, true]]) });
  }
  const kinds = Object.entries(steps);
  for (let index = 0; index < 150; index++) {
    const claim = all[draw(all.length)];
    const readers = users.filter((user) => reads(user, claim));
    const [kind, step] = kinds[draw(kinds.length)];
    await step(readers[draw(readers.length)], claim, `word${index}`, index);
    const user = users[index % users.length];
    const expected = shown(user);
    expect(await inboxOf(user), `${index} ${kind}`).toEqual(expected.map(({ text }) => text));
    expect(await unreadOf(user)).toBe(expected.filter(({ unread }) => unread).length);
  }
  const seen = users.flatMap(shown);
  expect(seen.length).toBeGreaterThan(30);
  expect(told.length).toBeGreaterThan(seen.length);
});

test("imports and bare reminders are silent, timers are not, and what is old or erased goes", async () => {
  const clock = testClock("2030-01-01T00:00:00Z");
  const { app, admin, ann, max, claims, refused } = await startClaims({ clock: clock.now });
  const id = await claims(ann).add({ name: "Taxi" });
  await ok(sendImport(max, "claim", `id,name\n${id},Train\n,Imported`));
  const [imported] = await claims(max).column("id", { where: 'name = "Imported"' });
  expect(await ok(max.get(`/api/records/claim/${imported}/following`))).toMatchObject({ following: false });
  expect(await outcome(ann.put(`/api/records/claim/${imported}/following`))).toBe("404 NOT_FOUND");
  await ok(claims(ann).act(id, "submit"));
  for (const days of [2, 30]) {
    clock.advance(days * DAY);
    await app.jobs.runDue();
  }
  expect(await inboxOf(ann)).toEqual(["Train: lapse"]);

  const comments = `/api/records/claim/${id}/comments`;
  const { newestUnread } = await ok(ann.get(`/api/records/claim/${id}/following`));
  await ok(max.post(comments, { text: "Look", shared: true, mentions: [ann.id] }));
  const removed = await ok(max.post(comments, { text: "Oops", shared: true }));
  await ok(max.delete(`${comments}/${removed.id}`));
  await ok(ann.post("/api/inbox/read", { through: newestUnread }));
  expect(await inboxOf(ann, "unread=true")).toEqual(["Train: comment Look"]);
  await app.jobs.runDue();
  for (const body of [{ record: 1 }, { through: "x" }, { all: true }])
    expect(await refused(() => ann.post("/api/inbox/read", body))).toMatch(/^422 INVALID@/);
  expect(await refused(() => ann.put("/api/inbox/mail", { mail: "weekly" }))).toBe("422 INVALID@mail");

  clock.advance(91 * DAY);
  await sweepOldRows(app);
  expect(await inboxOf(ann)).toEqual(["Train: comment Look"]);
  await ok(claims(max).update(id, { name: "Bus" }));
  await app.engine.delete(operator("cli"), "claim", id);
  expect(await unreadOf(ann)).toBe(0);
  await app.engine.deleted.erase(await app.engine.actorByEmail(admin.email, "api"), id);
  expect(await everythingStored(app)).toMatchObject({ _inbox: [], _follow: [] });
});

test("an item has its entry just as history has it, and a schedule's edits are silent", async () => {
  const clock = testClock("2030-01-01T00:00:00Z");
  const entities =
    "### Bid\nField | Type\nName | text\nCurrency | currency\nPrice | money in Currency\nDays | integer";
  const states = `
    ### Bid
    - Starts: Open
    Action | From | To | By | Asks
    Quote | Open | | Admin | Price
    ### Schedules
    Schedule | Every | Does
    Age | day at 02:00 | for bid in Bid (bid.days := 1)`;
  const { app, admin, of } = await start({ entities, states }, { clock: clock.now });
  const other = records(await app.user("other", ["Admin"]), "bid");
  const id = await of("bid").add({ name: "Roof", currency: "JPY" });
  for (const price of [500, 500]) await ok(other.act(id, "quote", { price }));
  const history = (await ok(of("bid").history(id))).items;
  clock.advance(DAY);
  await app.jobs.runDue();
  expect((await of("bid").read(id)).days).toBe(1);
  expect(await inboxOf(admin)).toEqual(["Roof: quote 500 JPY", "Roof: quote 500 JPY"]);
  expect((await ok(admin.get("/api/inbox"))).items.map(({ event }) => event.entry)).toEqual(
    history.slice(0, 2),
  );
});

test("mail at once goes once from two nodes, gathers a burst, and follows the grants as it goes", async () => {
  const { app, ann, max, claims, sendBack, clock, env, after, choose } = await startWithMail();
  const database = await openDatabase(app.databaseLocation);
  const engine = await openEngine({
    model: app.engine.model,
    database,
    clock: clock.now,
    env: (name) => env[name] ?? null,
  });
  const second = openServerContext({ engine }).jobs;
  try {
    const id = await claims(ann).add({ name: "Taxi home" });
    await sendBack(id, "Unasked");
    expect(await after(HOUR)).toEqual([]);
    await choose(ann, "immediate");
    await ok(claims(max).update(id, { audit: "Hidden" }));
    expect(await after(0, second)).toEqual([]);

    await sendBack(id, "No <b>receipt</b>");
    const [mail, ...others] = await after(0, second);
    expect(others).toEqual([]);
    expect(mail).toMatchObject({
      recipients: [ann.email],
      subject: "Taxi home: Max chose Send back (Draft)",
    });
    expect(mail.text).toContain(`> Reason: No <b>receipt</b>\n`);
    expect(mail.text + mail.html).not.toMatch(/Unasked|Audit|<p>.*<b>/s);

    for (const reason of ["First", "Second"]) await sendBack(id, reason);
    const lent = await claims(max).add({ name: "Lent", open_to: ann.id });
    await ok(ann.put(`/api/records/claim/${lent}/following`));
    await records(max, "reply").add({ claim: lent, message: "Too late" });
    expect(await after(0, second)).toEqual([]);
    await ok(claims(max).update(lent, { open_to: null }));
    const burst = await after(MINUTE, second);
    expect(burst.map(({ text }) => text.match(/First|Second|receipt|Lent|Too late/g))).toEqual([
      ["First", "Second"],
    ]);

    await sendBack(id, "Read in the app");
    await ok(ann.post("/api/inbox/read", {}));
    await ok(max.post(`/api/records/claim/${id}/comments`, { text: "Hi", shared: true, mentions: [ann.id] }));
    expect((await after(MINUTE, second)).map(({ subject }) => subject)).toEqual([
      "Max mentioned you on Taxi home",
    ]);
    await sendBack(id, "Turned off");
    await choose(ann, "never");
    expect(await after(DAY, second)).toEqual([]);
  } finally {
    await second.stop();
    await engine.close();
  }
});

test("a digest comes at seven on the app's clock, once, with what waits, and not when there is nothing", async () => {
  const { app, ann, max, claims, sendBack, after, choose } = await startWithMail();
  const bob = await app.user("Bob");
  for (const user of [ann, bob]) await choose(user, "daily");
  const id = await claims(ann).add({ name: "Taxi" });
  await sendBack(id, "No receipt");
  expect(await after(18 * HOUR - 1)).toEqual([]);
  const first = await after(1);
  expect(first).toMatchObject([{ recipients: [ann.email], subject: "Your day in Test" }]);
  expect(first[0].text).toMatch(/Reason: No receipt.*Claims waiting for you: 1\n- Taxi\n/s);
  await choose(ann, "daily");
  expect(await after(23 * HOUR)).toEqual([]);
  // After a stop of several days there is one digest, and it repeats no news.
  expect((await after(5 * DAY)).map(({ text }) => text.match(/receipt|waiting for you/g))).toEqual([
    ["waiting for you"],
  ]);
  await ok(claims(max).update(id, { name: "Train" }));
  await app.updateUser(ann.id, { active: false });
  expect(await after(DAY)).toEqual([]);
});

test("without a mail server, the outbox holds nothing of an inbox", async () => {
  const { app, admin, ann, claims, sendBack } = await startClaims();
  await ok(ann.put("/api/inbox/mail", { mail: "immediate" }));
  await sendBack(await claims(ann).add({ name: "Taxi" }), "No receipt");
  await app.jobs.runDue();
  const { items } = await ok(admin.get("/api/operations/outbox"));
  expect(items).toMatchObject([{ to: ann.email }]);
  expect(JSON.stringify(items)).not.toMatch(/Taxi|receipt|Max/);
});

test("a record lists the mail of its thread that did not go, to those who may read the whole message", async () => {
  const { ann, max, claims, after } = await startWithMail((address) =>
    address.startsWith("gone") ? 550 : null,
  );
  const claim = await claims(ann).add({ name: "Taxi" });
  const ids = [];
  for (const to of ["gone@example.com", null, "here@example.com"])
    ids.push(await records(max, "reply").add({ claim, message: "By mail", to }));
  const unsent = async (user, path = `claim/${claim}`) =>
    (await ok(user.get(`/api/records/${path}/unsent-mail`))).items.map(({ record, status }) => [
      record.id,
      status,
    ]);
  expect(await unsent(max)).toEqual(ids.map((id) => [id, "waiting"]));
  await after(0);
  expect(await unsent(max)).toEqual([
    [ids[0], "failed"],
    [ids[1], "skipped"],
  ]);
  expect(await unsent(max, `reply/${ids[0]}`)).toEqual([[ids[0], "failed"]]);
  expect(await unsent(ann)).toEqual([]);
});

test("a decision reaches the followers of its record, as far as they may read it, and with a repeated reason", async () => {
  const { app } = await start({
    entities: `
      ### Purchase
      Field | Type
      Name | text
      Reason | text
      ### Line
      Field | Type
      Purchase | part of Purchase as lines
      Reason | text
      ### Approval
      Field | Type | Required
      Purchase | Purchase as approvals | yes
      Approver | User | yes
      Kind | one of Open, Quiet, Unlinked, Secret | yes
      Remark | text`,
    states: `
      ### Purchase
      - Starts: Draft
      Action | From | To | By | Asks
      Query | Draft | Queried | Boss | Reason
      Answer | Queried | Draft | Member
      ### Approval
      - Starts: Queued
      Action | From | To | By | Asks
      Ask | Queued | Pending | auto
      Approve | Pending | Approved | Boss | Remark`,
    grants: `
      Role | Who
      Boss | Decides

      Role | Can | Entity | Where | Fields
      Member | read, create, update | Purchase
      Member | read | User
      Boss | read, create | Approval
      Member | read | Approval | kind = "Open"
      Member | read | Approval | kind = "Quiet" | all except Remark
      Member | read | Approval | kind = "Unlinked" | all except Purchase`,
  });
  const [ann, max] = [await app.user("Ann"), await app.user("Max", ["Boss"])];
  const purchase = await records(ann, "purchase").add({ name: "Desk" });
  for (const kind of ["Open", "Quiet", "Unlinked", "Secret"]) {
    const id = await records(max, "approval").add({ purchase, approver: max.id, kind });
    await ok(records(max, "approval").act(id, "approve", { remark: kind }));
  }
  expect(await inboxOf(ann)).toEqual(["Desk: approval approve Open", "Desk: approval approve"]);
  expect(await unreadOf(ann)).toBe(2);
  expect(await ok(max.get(`/api/records/purchase/${purchase}/following`))).toMatchObject({ following: true });

  await ok(records(max, "purchase").act(purchase, "query", { reason: "Why?" }));
  await ok(records(ann, "purchase").update(purchase, { lines: [{ reason: "A line's own" }] }));
  await ok(records(ann, "purchase").act(purchase, "answer"));
  await ok(records(max, "purchase").act(purchase, "query", { reason: "Why?" }));
  expect((await inboxOf(ann)).slice(2)).toEqual(["Desk: query Why?", "Desk: query Why?"]);

  // Someone who follows the approval as well is told once.
  const id = await records(max, "approval").add({ purchase, approver: max.id, kind: "Open" });
  await ok(ann.put(`/api/records/approval/${id}/following`));
  await ok(records(max, "approval").act(id, "approve", { remark: "Again" }));
  expect((await inboxOf(ann)).slice(4)).toEqual([expect.stringMatching(/approve Again$/)]);
});

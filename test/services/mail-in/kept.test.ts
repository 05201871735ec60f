import { expect, onTestFinished, test } from "vitest";
import { openEngine, operator, runtimeOf } from "../../../src/runtime/engine/index.ts";
import { StoreUnavailable } from "../../../src/runtime/storage/files/store.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { sweepOldRows } from "../../../src/services/jobs/cleanup.ts";
import { checkArchive } from "../../../src/services/transfer/backup/archive.ts";
import { backUp } from "../../../src/services/transfer/backup/back-up.ts";
import { restore } from "../../../src/services/transfer/backup/restore.ts";
import { ok, outcome, records, start } from "../../runtime/engine/support.ts";
import { traces } from "../../runtime/erasure/support.ts";
import { living } from "../../runtime/migration/support.ts";
import { handIn } from "../../support/mail-in.ts";
import { answering, bounce, filePart, message, multipart, textPart } from "../../support/messages.ts";
import { START, startMailFixture } from "../jobs/support.ts";
import { fileOf } from "../transfer/support.ts";
import { DESK } from "./fixture.ts";

const withFile = (word: string, headers = {}) =>
  message(...multipart("mixed", [textPart(`${word}text`), filePart("a.pdf", `${word}file`)], headers));

const NO_BAD_NOTES = `${DESK.validations}\nNote | not(contains(text, "Bad")) | "No."`;

test("erasing a record or a user takes their kept mail with it, and nothing stays of what no rule stored", async () => {
  const { app, admin, of, mails, pass, calls } = await startMailFixture({
    ...DESK,
    validations: NO_BAD_NOTES,
  });
  const zoe = await app.user("zoequartz");
  await handIn(app.engine, withFile("Alpha", { "Message-ID": "<Xenon@example.org>" }));
  await pass();
  const reply = answering(mails.find(({ recipients }) => recipients[0] === "cleo@example.org"));
  expect([
    await handIn(app.engine, message(reply, "Bad Kepttext")),
    await handIn(app.engine, message({ From: zoe.email, Subject: "Bad" }, "Usertext")),
    await handIn(app.engine, message({ From: "bo@example.org", Subject: "Bad" }, "Othertext")),
    await handIn(app.engine, withFile("Junk", { Subject: "Spam" })),
  ]).toEqual(["failed", "failed", "failed", "ignored"]);
  const markers = ["Alphatext", "Alphafile", "Xenon@", "Kepttext", "Usertext", "zoequartz", "Othertext"];
  expect(await traces(app, markers)).toEqual(markers);

  const [ticket] = await of("ticket").column("id");
  await ok(of("ticket").delete(ticket));
  await ok(admin.delete(`/api/deleted/${ticket}`));
  await app.updateUser(zoe.id, { active: false });
  await ok((await app.browser(admin)).post(`/api/users/${zoe.id}/erase`));
  expect(await traces(app, [...markers, "Junktext", "Junkfile"])).toEqual(["Othertext"]);
  expect((await calls("?status=failed")).map(({ canRetry }) => canRetry)).toEqual([true, false, false]);
  await handIn(app.engine, message(reply, "Is anyone there?"));
  expect(await of("ticket").column("text")).toEqual(["Is anyone there?"]);
});

test("a thread outlives its calls, and a restored backup knows it and what was taken", async () => {
  const { app, mails, pass } = await startMailFixture(DESK);
  const first = message({});
  await handIn(app.engine, first);
  await pass(400 * 86_400_000);
  while (await sweepOldRows(app));
  const path = `${fileOf("")}.backup`;
  await backUp(app.engine.database, path, undefined);
  const { model } = app.engine;
  const database = await openDatabase(`${path}.db`);
  await restore(runtimeOf({ model, database }), database, {
    path,
    head: await checkArchive(path),
    store: undefined,
  });
  const engine = await openEngine({ model, database });
  onTestFinished(engine.close);
  expect(await handIn(engine, first)).toBe("repeated");
  await handIn(engine, message(answering(mails[0]), "Again"));
  expect(JSON.parse(await engine.list(operator("cli"), "note")).items).toMatchObject([
    { text: "Again", ticket: { title: "Printer" } },
  ]);
});

test("a mail that bounces while its other recipients are still tried fails in the end", async () => {
  let isBusy = true;
  const { app, mails, pass, calls } = await startMailFixture(DESK, (to) =>
    isBusy && to.startsWith("lead") ? 451 : null,
  );
  await handIn(app.engine, message({}));
  await pass();
  await handIn(app.engine, bounce(mails[0].headers["message-id"], { headers: { Subject: "Spam" } }));
  isBusy = false;
  await pass(1000);
  expect(mails).toHaveLength(2);
  expect(await calls("?search=Receipt")).toMatchObject([{ status: "failed" }]);
});

test("a follower's auto-reply gets them no mail about their inbox", async () => {
  const { app, of, mails, pass } = await startMailFixture(DESK);
  await handIn(app.engine, message({}));
  await pass();
  const [ticket] = await of("ticket").column("id");
  for (const name of ["away", "here"]) {
    const user = await app.user(name, ["Admin"]);
    await ok(user.put(`/api/records/ticket/${ticket}/following`));
    await ok(user.put("/api/inbox/mail", { mail: "immediate" }));
  }
  const toLead = mails.splice(0).find(({ recipients }) => recipients[0] === "lead@example.com");
  await handIn(app.engine, message({ ...answering(toLead), From: "away@example.com", Precedence: "bulk" }));
  await pass(3_600_000);
  expect(mails.flatMap(({ recipients }) => recipients).sort()).toEqual([
    "cleo@example.org",
    "here@example.com",
  ]);
});

test("a kept bounce holds no link's secret, and goes with the record whose mail it returns", async () => {
  const { app, admin, of, mails, pass } = await startMailFixture(DESK);
  const ticket = await of("ticket").add({ subject: "Printer", email: "cleo@example.org" });
  await pass();
  const Subject = "Bad";
  const words = `Returnedtext https://example.com/_/password#${"Secretive".repeat(5)}`;
  const returned = bounce(mails[0].headers["message-id"], { headers: { Subject } });
  expect(await handIn(app.engine, returned.replace("Your message", words))).toBe("failed");
  expect(await traces(app, ["Returnedtext", "Secretive"])).toEqual(["Returnedtext"]);
  await ok(of("ticket").delete(ticket));
  await ok(admin.delete(`/api/deleted/${ticket}`));
  expect(await traces(app, ["Returnedtext"])).toEqual([]);
});

test("no loop comes by way of a timer, or of an auto-reply from another address, and a reminder that was due goes", async () => {
  const { app, of, mails, pass } = await startMailFixture({
    entities: "### Ticket\nField | Type\nEmail | email\nHeard at | date-time",
    states: `### Ticket\n- Starts: Open
      Action | From | To | By | After | Does
      Remind | Open | | timer | heard_at + duration("PT1H") | call remind`,
    calls: `### Remind\n- For: Ticket\n- Email: [email, "lead@example.com"]\n- Subject: Well?\n> Well?
      ### In\n- Receive: mail env.IMAP_URL\n- For: Ticket\n- Then: thread.heard_at := now()`,
  });
  await of("ticket").add({ email: "sales@example.org", heard_at: START });
  await pass(3_600_000);
  const reply = answering(mails.find(({ recipients }) => recipients[0] === "sales@example.org"));
  async function remindedAfter(...headers: object[]) {
    mails.length = 0;
    for (const each of headers) {
      await handIn(app.engine, message({ ...reply, From: "bo@example.org", ...each }));
      await pass(60_000);
    }
    await pass(3_600_000);
    return mails.map(({ recipients }) => recipients[0].split("@")[0]).sort();
  }
  const away = { "Auto-Submitted": "auto-replied" };
  expect(await remindedAfter(away)).toEqual(["lead"]);
  expect(await remindedAfter({}, away)).toEqual(["lead", "sales"]);
  expect(await remindedAfter(away, away)).toEqual(["lead"]);
  expect(await remindedAfter(away, {})).toEqual(["lead", "sales"]);
});

test("files and kept messages go to the file store, where nothing stays that has no row", async () => {
  const life = await living(DESK);
  const objects = new Map<string, Uint8Array>();
  let isDown = true;
  const fileStore = {
    async put(id: string, bytes: Uint8Array) {
      if (isDown) throw new StoreUnavailable("Down");
      objects.set(id, bytes);
    },
    get: async (id: string) => objects.get(id),
    remove: async (id: string) => void objects.delete(id),
  };
  const { model } = life.engine();
  const engine = await openEngine({ model, database: await openDatabase(life.location), fileStore });
  onTestFinished(engine.close);
  const first = withFile("Alpha");
  await expect(handIn(engine, first)).rejects.toThrow("Down");
  isDown = false;
  const results = [];
  for (const each of [
    first,
    first,
    withFile("Junk", { Subject: "Spam" }),
    withFile("Kept", { Subject: "Bad" }),
  ])
    results.push(await handIn(engine, each));
  expect(results).toEqual(["done", "repeated", "ignored", "failed"]);
  await engine.deleted.sweep();
  expect([...objects.values()].map(String)).toEqual(["Alphafile", expect.stringContaining("Kepttext")]);
  const [{ files }] = await life.list("ticket");
  expect(String((await engine.documents.file(files[0].id)).bytes)).toBe("Alphafile");
  expect(await life.stored()).toMatchObject({ _file_content: [], _file_loose: [] });
});

test("a read promise keeps messages from an Admin whom it bars", async () => {
  const grants = `
    Role | Who
    Agent | Answers

    Role | Can | Entity
    Agent | read | Ticket, Note

    Promise | Entity | Never | When
    Private | Ticket | read Text | not("Agent" in me.roles)`;
  const { app, admin } = await start({ ...DESK, grants });
  await handIn(app.engine, message({ Subject: "Bad" }, "Secret"));
  const agent = await app.user("agent", ["Admin", "Agent"]);
  const [{ id, message: shown }] = (await ok(agent.get("/api/operations/calls"))).items;
  expect(shown).toEqual({ from: "cleo@example.org", subject: "Bad" });
  expect((await ok(admin.get("/api/operations/calls"))).items).toEqual([]);
  expect(await outcome(admin.get(`/api/operations/calls/${id}/message`))).toBe("404 NOT_FOUND");
  expect(await ok(admin.get("/api/operations"))).toMatchObject({
    calls: { failed: 0 },
    withheldMailFailed: true,
    warnings: expect.arrayContaining([
      '"Mail in" reads no mail: IMAP_URL is not set.',
      expect.stringMatching(/“Private”.*Mail in/),
    ]),
  });
});

test.each([true, false])(
  "the outbox takes an answer only in a demo, and only from Admin: %s",
  async (isDemo) => {
    // It reads the same mailbox, comes first, and leaves every answer.
    const other = "### New\n- Receive: mail env.IMAP_URL\n- For: Ticket\n- When: thread = null";
    const { app, admin } = await start(
      { ...DESK, calls: `${other}\n${DESK.calls}` },
      isDemo ? { demoUserIds: [] } : {},
    );
    const ticket = await records(admin, "ticket").add({ subject: "Printer", email: "cleo@example.org" });
    await app.jobs.runDue();
    const { id } = (await ok(admin.get("/api/operations/outbox"))).items.find(({ to }) =>
      to.startsWith("cleo"),
    );
    const answer = (client) => outcome(client.post(`/api/operations/outbox/${id}/answer`, { text: "Grüße" }));
    expect((await ok(admin.get("/api/operations"))).takesAnswers).toBe(isDemo || undefined);
    expect(await answer(await app.user("bo"))).toMatch(/^40[34]/);
    expect(await answer(admin)).toBe(isDemo ? "200" : "404 NOT_FOUND");
    expect((await ok(records(admin, "note").list())).items).toMatchObject(
      isDemo ? [{ text: "Grüße", ticket: { id: ticket } }] : [],
    );
  },
);

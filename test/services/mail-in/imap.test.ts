import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { type Engine, openEngine } from "../../../src/runtime/engine/index.ts";
import { Uncertain } from "../../../src/runtime/storage/database.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { openJobs } from "../../../src/services/jobs/open.ts";
import { act, create, list, startExample, startHowTo } from "../../examples/support.ts";
import { ok, outcome, type Sections, start } from "../../runtime/engine/support.ts";
import { living } from "../../runtime/migration/support.ts";
import { type Dovecot, hasDovecot, IMAP_PASSWORD, startDovecot } from "../../support/dovecot.ts";
import { answering, bounce, filePart, message, multipart, textPart } from "../../support/messages.ts";
import { startReceiver } from "../../support/receiver.ts";
import { startSmtp } from "../../support/smtp.ts";
import { DESK, RECEIVE } from "./fixture.ts";

const YESTERDAY = new Date(Date.now() - 86_400_000);

describe.skipIf(!hasDovecot)("mail from a real IMAP server", () => {
  let dovecot: Dovecot;
  beforeAll(async () => {
    dovecot = await startDovecot();
    return dovecot.close;
  });

  async function startDesk(sections: Sections = {}) {
    const [mailbox, smtp] = await Promise.all([dovecot.mailbox(), startSmtp()]);
    onTestFinished(smtp.close);
    const logged: string[] = [];
    const env = { IMAP_URL: mailbox.url, SMTP_URL: smtp.url };
    const opened = await start({ ...DESK, ...sections }, { env, log: (entry) => logged.push(entry) });
    await opened.app.jobs.runDue();
    return {
      ...opened,
      mailbox,
      logged,
      tickets: opened.of("ticket"),
      mailsTo: (address: string) => smtp.mails.filter(({ recipients }) => recipients.includes(address)),
      failed: async () => (await ok(opened.admin.get("/api/operations/calls?status=failed"))).items,
      async deliver(...messages: string[]) {
        for (const each of messages) await mailbox.deliver(each);
        await opened.app.jobs.runDue();
      },
    };
  }

  /** The jobs of one node, whose mail goes to the outbox. */
  function nodeOn(engine: Engine, env: Record<string, string>) {
    const jobs = openJobs({ engine, env: (name) => env[name] ?? null, origin: () => "", log: () => {} });
    onTestFinished(jobs.stop);
    return jobs;
  }

  const subjectsIn = async (life: Awaited<ReturnType<typeof living>>) =>
    (await life.list("ticket", { sort: "created_at" })).map(({ subject }) => subject);

  test("a conversation stays on its record and in one thread, and only a mail's own id leads there", async () => {
    const { deliver, tickets, of, mailsTo, mailbox, admin } = await startDesk();
    const parts = [textPart("It jams."), filePart("log.pdf", "%PDF")];
    await deliver(message(...multipart("mixed", parts, { "Message-ID": "<first@example.org>" })));
    const [ticket] = (await ok(tickets.list())).items;
    expect(ticket).toMatchObject({ subject: "Printer", email: "cleo@example.org", text: "It jams." });
    expect((await tickets.file(ticket.id, ticket.files[0].id)).text).toBe("%PDF");
    expect((await ok(tickets.history(ticket.id))).items).toMatchObject([{ via: "mail" }]);
    const [receipt] = mailsTo("cleo@example.org");
    const receiptId = receipt.headers["message-id"];
    expect(receipt.headers["in-reply-to"]).toBe("<first@example.org>");
    expect(mailsTo("lead@example.com")[0].headers.references).toBeUndefined();

    const reply = { ...answering(receipt), Subject: "Other words", "Message-ID": "<second@example.org>" };
    await deliver(message(reply, "Still.\n\n> We have it."));
    const noted = mailsTo("cleo@example.org")[1];
    expect(noted.headers.references.split(/\s+/)).toEqual([
      "<first@example.org>",
      receiptId,
      "<second@example.org>",
    ]);
    await deliver(
      message({ References: `<a@x> ${noted.headers["message-id"]} <b@x>` }, "By References"),
      message({ Subject: "Re: Printer", "In-Reply-To": "<first@example.org>" }),
      message({ Subject: "Guessed", "In-Reply-To": receiptId.replace(/\w{4}@/, "0000@") }),
      message({ Subject: "Spam" }),
    );
    const notes = (await ok(of("note").list({ sort: "created_at" }))).items;
    expect(notes.map(({ ticket: { id }, text }) => [id, text])).toEqual([
      [ticket.id, "Still."],
      [ticket.id, "By References"],
    ]);
    expect((await tickets.column("subject")).sort()).toEqual(["Guessed", "Printer", "Re: Printer"]);
    expect((await ok(admin.get("/api/operations/calls?status=skipped"))).items).toMatchObject([
      { label: "Mail in" },
    ]);
    expect(await mailbox.status()).toMatchObject({ messages: 6, unseen: 6 });
  });

  test("an automatic message gets no mail, not by way of a Then either, and a bounce fails its mail", async () => {
    const chained = "### Again\n- For: Ticket\n- Email: email\n- Subject: Again\n> Again";
    const calls = `${DESK.calls.replace("> We have it.", "- Then: call again\n> We have it.")}\n${chained}`;
    const { deliver, tickets, mailsTo, admin, failed, of } = await startDesk({ calls });
    await deliver(message({ From: "robot@example.org", "Auto-Submitted": "auto-replied" }));
    expect([mailsTo("robot@example.org").length, mailsTo("lead@example.com").length]).toEqual([0, 1]);

    await deliver(message({ Subject: "Mine" }));
    const [receipt] = mailsTo("cleo@example.org");
    const id = receipt.headers["message-id"];
    const [ticket] = await tickets.column("id", { where: 'subject = "Mine"' });
    const unsent = async () => (await ok(admin.get(`/api/records/ticket/${ticket}/unsent-mail`))).items;
    const headers = { "In-Reply-To": id };
    await deliver(message({ ...answering(receipt), "X-Auto-Response-Suppress": "All" }, "Away"));
    await deliver(bounce("<unknown@example.com>"));
    expect(await failed()).toEqual([]);
    await deliver(bounce(id, { headers }), bounce(id, { headers }));
    expect(await of("note").column("id")).toHaveLength(3);
    expect(mailsTo("cleo@example.org").map(({ subject }) => subject)).toEqual(["Mine", "Again"]);
    expect((await unsent()).filter(({ status }) => status === "failed")).toMatchObject([
      {
        label: "Receipt",
        canRetry: false,
        tries: [
          { outcome: "It came back undelivered: the address does not exist (5.1.1)." },
          { succeeded: true },
        ],
      },
    ]);
  });

  test("a message that cannot be taken is kept for Admin, stops no other, and can be tried again", async () => {
    const { deliver, tickets, of, admin, app, failed, logged } = await startDesk({
      constants: "Name | Value\nMAX_UPLOAD_MB | 1",
    });
    const nested = Array.from(
      { length: 300 },
      (_, n) => `--${n}\nContent-Type: multipart/mixed; boundary=${n + 1}\n\n`,
    );
    const bad = message(
      ...multipart("mixed", [textPart("KEPT-WORDS"), filePart("a.pdf", "A")], { Subject: "Bad" }),
    );
    await deliver(
      bad,
      message({ Subject: "No sender", From: null }),
      message({ Subject: "Nested", "Content-Type": "multipart/mixed; boundary=0" }, nested.join("")),
      message(...multipart("mixed", [filePart("a.pdf", Buffer.alloc(1_100_000))], { Subject: "Large file" })),
      message({ Subject: "Huge" }, "") + `${"x".repeat(998)}\r\n`.repeat(53_000),
      message({ Subject: "Fine" }),
    );
    expect(await tickets.column("subject")).toEqual(["Fine"]);
    const kept = (await failed()).toReversed();
    expect(kept.map(({ message: { subject }, tries }) => `${subject}: ${tries[0].outcome}`)).toEqual([
      "Bad: Then was undone. INVALID: Not yet.",
      "No sender: Its From holds no address.",
      expect.stringMatching(/^Nested: It cannot be read/),
      expect.stringMatching(/^Large file: .*MAX_UPLOAD_MB/),
      expect.stringMatching(/^Huge: It is larger than 50 MB/),
    ]);
    expect(logged.join()).not.toMatch(/KEPT-WORDS|cleo/);
    const path = `/api/operations/calls/${kept[0].id}`;
    expect((await admin.get(`${path}/message`)).text).toBe(bad);
    expect(await outcome((await app.user("bo")).get(`${path}/message`))).toBe("403 FORBIDDEN");

    const retry = async () => {
      await ok(admin.post(`${path}/retry`));
      await deliver();
      return (await failed()).length;
    };
    expect(await retry()).toBe(5);
    await of("note").add({ ticket: (await tickets.column("id"))[0] });
    expect(await retry()).toBe(4);
    expect(await tickets.column("files", { where: 'subject = "Bad"' })).toMatchObject([[{ name: "a.pdf" }]]);
    expect(await outcome(admin.post(`${path}/retry`))).toBe("409 WRONG_STATE");
    expect(await outcome(admin.get(`${path}/message`))).toBe("404 NOT_FOUND");
  });

  test("each message is taken once and in order, by two nodes, whichever write a node dies at", async () => {
    const [mailbox, life] = await Promise.all([dovecot.mailbox(), living(DESK)]);
    const env = { IMAP_URL: mailbox.url };
    const engine = life.engine();
    await nodeOn(engine, env).runDue();
    const expected: string[] = [];
    async function deliver(...subjects: string[]) {
      for (const Subject of subjects) await mailbox.deliver(message({ Subject }));
      expected.push(...subjects.filter((subject) => subject !== "Bad"));
    }

    // A read of these three makes six writes, of which one is undone. A node dies before one, or just after its commit.
    for (let step = 0; step < 12; step++) {
      await deliver(`${step}a`, "Bad", `${step}b`);
      let left = step + 1;
      const lives = () => {
        if (--left <= 0) throw new Uncertain("Killed");
      };
      const systemWrite: Engine["systemWrite"] = async (...given) => {
        lives();
        return engine.systemWrite(...given).finally(lives);
      };
      const dying = nodeOn({ ...engine, systemWrite }, env);
      await expect(dying.runDue()).rejects.toThrow("Killed");
      await dying.stop();
      const next = nodeOn(engine, env);
      await next.runDue().finally(next.stop);
    }

    const other = await openEngine({ model: engine.model, database: await openDatabase(life.location) });
    onTestFinished(other.close);
    await deliver("c", "d", "Bad", "e", "f", "g");
    await Promise.all([nodeOn(engine, env).runDue(), nodeOn(other, env).runDue()]);
    expect(await subjectsIn(life)).toEqual(expected);
    expect((await life.stored())._call.filter((row) => row.includes(",failed,"))).toHaveLength(13);
  });

  test("earlier mail is left, and none is lost or doubled by an outage, a new UIDVALIDITY or a rename", async () => {
    const [mailbox, life] = await Promise.all([dovecot.mailbox(), living(DESK)]);
    const [earlier, first, second] = ["Earlier", "First", "Second"].map((Subject) => message({ Subject }));
    await mailbox.deliver(earlier, YESTERDAY);
    await nodeOn(life.engine(), {}).runDue();
    await mailbox.deliver(message({ Subject: "Before the setting" }));
    const later = { ...life.engine(), clock: () => Date.now() + 60_000 };
    const refused = nodeOn(later, { IMAP_URL: mailbox.urlWith("wrong") });
    await refused.runDue();
    expect(refused.warnings()).toEqual([
      '"Mail in" reads no mail: the server refuses the user name, password or token.',
    ]);
    await mailbox.deliver(first);
    const node = nodeOn(life.engine(), { IMAP_URL: mailbox.url });
    await node.runDue();
    // Moved in from another folder, and then delivered a second time.
    await mailbox.deliver(second, YESTERDAY);
    await mailbox.deliver(`Received: by another\r\n${second}`);
    await node.runDue();
    await node.stop();
    expect(await subjectsIn(life)).toEqual(["Before the setting", "First", "Second"]);

    const before = await mailbox.status();
    await mailbox.replace();
    for (const each of [message({ Subject: "Third" }), second, earlier, first]) await mailbox.deliver(each);
    await mailbox.deliver(message({ Subject: "Bad" }));
    expect((await mailbox.status()).uidValidity).not.toBe(before.uidValidity);
    const read = async () => {
      const jobs = nodeOn(life.engine(), { IMAP_URL: mailbox.url });
      await jobs.runDue().finally(jobs.stop);
    };
    await read();

    await mailbox.deliver(message({ Subject: "Fourth" }));
    const named = (heading: string) => ({ ...DESK, calls: DESK.calls.replace("### Mail in", heading) });
    expect(await life.refused(named("### Post"))).toContain('write "### Post (was Mail in)"');
    const { changes, behaviour } = await life.edit(named("### Post (was Mail in)"));
    expect([changes, behaviour]).toEqual([["Rename the call Mail in to Post."], []]);
    await read();
    expect(await subjectsIn(life)).toEqual(["Before the setting", "First", "Second", "Third", "Fourth"]);
    expect((await life.stored())._call.join()).not.toContain("mail_in");
  });

  test("the how-to's specification opens a request, sends its receipt and files the answer", async () => {
    const mailbox = await dovecot.mailbox();
    const { app, wait, smtp } = await startHowTo("mail-in", { env: { IMAP_URL: mailbox.url } });
    await wait();
    await mailbox.deliver(message({}));
    expect(await wait()).toEqual(["cleo@example.org: We have your request"]);
    await mailbox.deliver(message(answering(smtp.mails[0]), "One more thing"));
    await mailbox.deliver(message({ "Auto-Submitted": "auto-replied" }));
    expect(await wait()).toEqual([]);
    expect(await list(await app.user("ann"), "answer")).toMatchObject([
      { request: { title: "Printer" }, sender: "cleo@example.org", text: "One more thing" },
    ]);
  });

  test("the helpdesk runs a ticket whose customer uses only mail", async () => {
    const mailbox = await dovecot.mailbox();
    const { app, wait, mailAbout } = await startExample("helpdesk", { IMAP_URL: mailbox.url });
    const ruth = await app.user("Ruth", ["Supervisor"]);
    const [priority] = await list(ruth, "priority");
    const team = await create(ruth, "team", { name: "Support", lead: ruth.id });
    await create(ruth, "topic", { name: "General", team: team.id, priority: priority.id });
    const nadia = await app.user("Nadia", ["Agent"], { fields: { team: team.id } });
    async function deliver(source: string) {
      await mailbox.deliver(source);
      return wait();
    }

    expect(
      await deliver(message(...multipart("mixed", [textPart("It jams."), filePart("a.pdf", "A")]))),
    ).toEqual(["cleo@example.org: We have your request HD-00001"]);
    const [{ id, ...opened }] = await list(ruth, "ticket");
    expect(opened).toMatchObject({
      name: "Cleo Marsh",
      topic: { title: "General" },
      attachments: [{ name: "a.pdf" }],
    });
    const ticket = { path: `/api/records/ticket/${id}` };
    const state = async () => (await ok(ruth.get(ticket.path))).state;

    await ok(act(nadia, ticket, "take"));
    await create(nadia, "reply", { ticket: id, message: "Which tray?" });
    expect(await wait()).toEqual(["cleo@example.org: HD-00001: Printer"]);
    const answer = answering(mailAbout("HD-00001: Printer"));
    expect(await deliver(message({ ...answer, "Auto-Submitted": "auto-replied" }))).toEqual([]);
    expect(await deliver(message({ ...answer, From: nadia.email }, "We will refund you."))).toEqual([
      "ruth@example.com: A note for you on HD-00001",
    ]);
    expect(await state()).toBe("Answered");
    expect(await deliver(message(answer, "The top one.\n\n> Which tray?"))).toEqual([
      "nadia@example.com: Cleo Marsh wrote back on HD-00001",
    ]);
    expect(await state()).toBe("Open");

    await ok(act(nadia, ticket, "solve", { solution: "Use less paper." }));
    expect(await wait()).toEqual(["cleo@example.org: HD-00001 is solved"]);
    await wait(8 * 86_400_000);
    expect(await deliver(message(answering(mailAbout("is solved")), "Again!"))).toEqual([
      "cleo@example.org: HD-00001 is closed",
      "ruth@example.com: A note for you on HD-00001",
    ]);
    const replies = await list(ruth, "reply", { sort: "created_at" });
    expect(replies.map((reply) => reply.message).sort()).toEqual(["The top one.", "Which tray?"]);
    await deliver(message({ Subject: null }, ""));
    expect(await list(ruth, "ticket", { where: "assignee = null" })).toMatchObject([{ subject: "(empty)" }]);
  });

  test("with a token in place of a password, a running app reads its mail, and replaces a token that is refused", async () => {
    let asked = 0;
    const issuer = await startReceiver(() => ({
      body: { access_token: asked++ === 0 ? "revoked" : IMAP_PASSWORD, expires_in: 3600 },
    }));
    onTestFinished(issuer.close);
    const calls = `### Mail in\n${RECEIVE}\n- Token from: env.TOKEN_URL, env.ID, env.SECRET`;
    const [mailbox, life] = await Promise.all([dovecot.mailbox(), living({ ...DESK, calls })]);
    const env = { IMAP_URL: mailbox.urlWith(""), TOKEN_URL: issuer.url, ID: "app", SECRET: "secret" };
    let skipped = 0;
    const node = nodeOn({ ...life.engine(), clock: () => Date.now() + skipped }, env);
    await node.runDue();
    expect(node.warnings()).toEqual([expect.stringContaining("refuses")]);
    skipped = 60_000;
    node.start();
    await node.runDue();
    await mailbox.deliver(message({}));
    await vi.waitFor(async () => expect(await subjectsIn(life)).toEqual(["Printer"]), { timeout: 20_000 });
    expect([asked, node.warnings()]).toEqual([2, []]);

    const lost = nodeOn(life.engine(), { ...env, IMAP_URL: mailbox.urlWith("", "Nowhere") });
    await lost.runDue();
    expect(lost.warnings()).toEqual(['"Mail in" reads no mail: the server has no such folder.']);
  });
});

import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import MailComposer from "nodemailer/lib/mail-composer";
import { expect, onTestFinished, test } from "vitest";
import { execute, rows } from "../../../src/runtime/storage/database.ts";
import { writeInGroup } from "../../../src/services/jobs/bookkeeping.ts";
import { sourceOf } from "../../../src/services/jobs/deliveries/mime-source.ts";
import { seeded } from "../../runtime/engine/support.ts";
import { startSmtp } from "../../support/smtp.ts";
import { startFixture } from "./support.ts";

const GUESTS = {
  entities: "### Guest\nField | Type\nEmail | email",
  calls: "### Invite\n- For: Guest\n- On: create\n- Email: email\n- Subject: Come\n> Come",
};

test("mails share connections, and each arrives once through a refusal and a restart of the server", async () => {
  let connections = 0;
  const smtp = await startSmtp((address) => (address.startsWith("7@") ? 550 : null), {
    onConnect(_session, accept) {
      connections++;
      accept();
    },
  });
  onTestFinished(smtp.close);
  const { app, of, pass, calls } = await startFixture(GUESTS, { env: { SMTP_URL: smtp.url } });
  const addresses = Array.from({ length: 60 }, (_, index) => `${index}@example.org`);
  for (const email of addresses.slice(0, 58)) await of("guest").add({ email });
  await pass();
  expect(connections).toBeLessThanOrEqual(16);
  await smtp.stop();
  await smtp.start();
  for (const email of addresses.slice(58)) await of("guest").add({ email });
  await pass(1000);
  expect(smtp.mails.flatMap(({ recipients }) => recipients).sort()).toEqual(addresses.toSpliced(7, 1).sort());
  expect(await calls("?status=failed")).toHaveLength(1);

  // A write that fails takes none of its group with it.
  const { database } = app.engine;
  const note = (id: string) =>
    writeInGroup(database, function* () {
      yield* execute("INSERT INTO _file_loose VALUES (?, 'z')", [id]);
      if (id === "bad") throw new Error("Failed");
    });
  const results = await Promise.allSettled(["a", "bad", "b"].map(note));
  expect(results.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(await database.read(() => rows("SELECT id FROM _file_loose ORDER BY id"))).toEqual([["a"], ["b"]]);
});

test("a connection that drops loses no mail, and a repeat has the same Message-ID", async () => {
  const smtp = await startSmtp();
  onTestFinished(smtp.close);
  let cuts = 0;
  let pieces = 0;
  const isCut = () => ++pieces % 13 === 0 && ++cuts > 0;
  const relay = createServer((client) => {
    const server = connect(Number(new URL(smtp.url).port), "127.0.0.1");
    for (const [from, to] of [
      [client, server],
      [server, client],
    ]) {
      from.on("error", () => {}).on("close", () => to.destroy());
      from.on("data", (piece) => {
        if (!isCut()) return to.write(piece);
        from.destroy();
      });
    }
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void relay.close());
  await once(relay, "listening");
  const SMTP_URL = `smtp://127.0.0.1:${(relay.address() as AddressInfo).port}?maxConnections=2`;
  const { of, pass, calls } = await startFixture(GUESTS, { env: { SMTP_URL } });
  for (let index = 0; index < 12; index++) await of("guest").add({ email: `${index}@example.org` });
  for (let round = 0; round < 8; round++) await pass(1000 * 4 ** round);
  expect(await calls("?status=done")).toHaveLength(12);
  expect(cuts).toBeGreaterThan(4);
  expect(new Set(smtp.mails.map(({ headers }) => headers["message-id"])).size).toBe(12);
  expect(smtp.mails.length).toBeLessThanOrEqual(12 + cuts);
});

test("a mail that waits for a connection uses up neither its time nor a try", async () => {
  const smtp = await startSmtp(undefined, {
    onRcptTo: ({ address }, _session, accept) => address.startsWith("stuck") || accept(),
  });
  onTestFinished(smtp.close);
  const constants = "Name | Value | Meaning\nCALL_TIMEOUT | 2 | Short\nCALL_TRIES | 1 | One";
  const { of, pass, calls } = await startFixture(
    { ...GUESTS, constants },
    { env: { SMTP_URL: `${smtp.url}?maxConnections=1` } },
  );
  for (const name of ["stuck", "next"]) await of("guest").add({ email: `${name}@example.org` });
  await pass();
  expect(smtp.mails.map(({ recipients }) => recipients)).toEqual([["next@example.org"]]);
  expect(await calls("?status=failed")).toHaveLength(1);
});

test("a mail's source is what nodemailer's streams would give", async () => {
  const random = seeded(1);
  const pieces = [
    "a",
    "word ",
    " ",
    "\t",
    "\n",
    "\r\n",
    ".",
    "=",
    "é",
    "日本語のテキスト",
    "😀",
    "x".repeat(90),
  ];
  for (let round = 0; round < 40; round++) {
    const some = pieces.filter(() => random(2) === 0);
    const text = Array.from({ length: random(60) }, () => some[random(some.length)]).join("");
    const node = new MailComposer({
      to: "a@example.org",
      subject: text,
      text,
      html: `<p>${text}</p>`,
    }).compile();
    expect(sourceOf(node).trimEnd()).toBe(String(await node.build()).trimEnd());
  }
});

test.each([421, 554])(
  "a server that ends a connection's mails with %i still gets each once",
  async (responseCode) => {
    let isBarred = false;
    const smtp = await startSmtp(undefined, {
      onMailFrom: (_sender, { transaction }, done) =>
        done(isBarred || transaction > 2 ? Object.assign(new Error("No more"), { responseCode }) : null),
    });
    onTestFinished(smtp.close);
    const { of, pass, calls } = await startFixture(GUESTS, {
      env: { SMTP_URL: `${smtp.url}?maxConnections=2` },
    });
    const addresses = Array.from({ length: 12 }, (_, index) => `${index}@example.org`);
    for (const email of addresses) await of("guest").add({ email });
    await pass();
    expect(smtp.mails.flatMap(({ recipients }) => recipients).sort()).toEqual(addresses.toSorted());

    isBarred = true;
    await of("guest").add({ email: "late@example.org" });
    await pass();
    expect(await calls(`?status=${responseCode < 500 ? "retrying" : "failed"}`)).toHaveLength(1);
  },
);

test("a mail gets a new connection though all that are open have carried enough", async () => {
  const connections = 4;
  const waiting = [];
  const smtp = await startSmtp(undefined, {
    onMailFrom(_sender, { transaction }, done) {
      if (transaction > 1) return done(Object.assign(new Error("No more"), { responseCode: 421 }));
      // The first mails wait for one another, so that each has its own connection.
      if (waiting.push(done) > connections) done();
      else if (waiting.length === connections) for (const accept of waiting) accept();
    },
  });
  onTestFinished(smtp.close);
  const { of, pass } = await startFixture(GUESTS, { env: { SMTP_URL: smtp.url } });
  for (let index = 0; index < connections; index++) await of("guest").add({ email: `${index}@example.org` });
  await pass();
  await of("guest").add({ email: "late@example.org" });
  await pass();
  expect(smtp.mails.slice(connections).map(({ recipients }) => recipients)).toEqual([["late@example.org"]]);
});

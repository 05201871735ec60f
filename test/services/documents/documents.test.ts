import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createClient } from "../../../src/client/index.ts";
import { openEngine, runtimeOf } from "../../../src/runtime/engine/index.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { surfaceOf } from "../../../src/server/api-schema/surface.ts";
import { typeScriptOf } from "../../../src/server/api-schema/typescript.ts";
import { makePdf } from "../../../src/services/documents/pdf.ts";
import { waitingPdfMaker } from "../../../src/services/documents/sweep.ts";
import { sweepOldRows } from "../../../src/services/jobs/cleanup.ts";
import { openJobs } from "../../../src/services/jobs/open.ts";
import { checkArchive } from "../../../src/services/transfer/backup/archive.ts";
import { backUp } from "../../../src/services/transfer/backup/back-up.ts";
import { restore } from "../../../src/services/transfer/backup/restore.ts";
import { everythingStored, NO_SUCH_ID, ok, outcome, records } from "../../runtime/engine/support.ts";
import { traces } from "../../runtime/erasure/support.ts";
import { startApp, type TestApp, type TestUser } from "../../support/app.ts";
import { DAY, testClock } from "../../support/clock.ts";
import { freshDatabase } from "../../support/database.ts";
import { connectMcp } from "../../support/mcp.ts";
import { hasPoppler, textOf, wordsOf } from "../../support/pdf.ts";
import { startSmtp, type TestSmtp } from "../../support/smtp.ts";
import { fileOf } from "../transfer/support.ts";
import { ORDER, specWith } from "./fixture.ts";

const SPEC = specWith(
  {
    screens: `
      Screen | View | Of | Where | For
      Purchase order | document | Order | name != "Draft"
      Costing | document | Order | | Boss
      ### Purchase order
      - File name: {name}
      [[order]]
      ### Costing
      [[costing]]`,
    entities: ORDER,
    states: `
      ### Order
      - Starts: Open
      - On create: if name = "At once" (copy := document(purchase_order))
      Action | From | To | By | Does
      Keep | Open | | Boss | copy := document(purchase_order); note := "Afterwards"
      Send | Open | | Boss | call send
      Fail | Open | | Boss | copy := document(purchase_order); call send; name := "Refused"
      Purge | Open | | Boss | erase this`,
    validations: 'Entity | Rule | Error\nOrder | name != "Refused" | "No."',
    grants: `
      Role | Who
      Clerk | Reads some of it
      Boss | Reads all

      Role | Can | Entity | Where | Fields
      Boss | read, create, update | Order, Supplier
      Boss | create, update | Order | | Name, Note
      Clerk | read | Order | name != "Hidden" | all except Secret, Copy, lines.margin
      Clerk | read | Supplier | | Name`,
    calls: `
      ### Send
      - For: Order
      - Email: "supplier@example.com"
      - Subject: Order
      - Attach: Purchase order, Papers
      [[mail]]`,
    constants: "Name | Value\nMAX_REQUESTS_PER_MINUTE | 100000\nCALL_TRIES | 1",
  },
  {
    order:
      "# Order {name}\n\n{supplier} rated {supplier.rating}; secret {secret}.\n\n{note}\n\n{table of lines: What, Margin, Amount}\n\n**Total: {total}**",
    costing: "{table of lines: What, Abroad}\n\nAll {sum(lines.abroad)}",
    mail: "Please send:\n\n{table of lines: What, Amount}\n\nThank you.",
  },
);

const LINES = [
  { what: "Desk", amount: 1200, margin: 77 },
  { what: "<b>Lamp</b>", amount: "8.50", margin: 11 },
];

/** A font of the tests' own packages that has a character which the shipped one lacks. */
const FONT = "node_modules/@fontsource-variable/inter/files/inter-latin-ext-wght-normal.woff2";

describe.skipIf(!hasPoppler)("documents", () => {
  const clock = testClock("2026-03-02T09:00:00Z");
  const env: Record<string, string> = {};
  let app: TestApp;
  let smtp: TestSmtp;
  let [boss, clerk, admin]: TestUser[] = [];
  let orders: ReturnType<typeof records>;

  beforeAll(async () => {
    smtp = await startSmtp();
    env.SMTP_URL = smtp.url;
    app = await startApp(SPEC, { clock: clock.now, env, log: () => {} });
    [boss, clerk, admin] = [
      await app.user("boss", ["Boss"]),
      await app.user("clerk", ["Clerk"]),
      await app.user("admin", ["Admin"]),
    ];
    orders = records(boss, "order");
  });
  afterAll(() => Promise.all([app.close(), smtp.close()]));

  const pdf = (client, id, name = "purchase_order") =>
    client.get(`/api/records/order/${id}/documents/${name}`);
  const count = async (table) => (await everythingStored(app))[table].length;
  async function sent() {
    await app.jobs.runDue();
    return smtp.mails.splice(0);
  }

  test("a PDF holds what its viewer may read, and nothing else", async () => {
    const supplier = await records(boss, "supplier").add({ name: "Acme", rating: "poor" });
    const id = await orders.add({ name: "A1", supplier, secret: "hush", lines: LINES });
    const whole = await pdf(boss, id);
    expect([whole.headers.get("content-type"), whole.headers.get("content-disposition")]).toEqual([
      "application/pdf",
      expect.stringMatching(/^inline; filename="?A1\.pdf"?$/),
    ]);
    expect(textOf(whole.bytes)).toBe(
      "Order A1\nAcme rated poor; secret hush.\nWhat Margin Amount\nDesk 77 $1,200.00\n<b>Lamp</b> 11 $8.50\nTotal: $1,208.50\nPage 1 of 1",
    );
    expect(textOf((await pdf(clerk, id)).bytes)).toBe(
      "Order A1\nAcme rated ; secret .\nWhat Amount\nDesk $1,200.00\n<b>Lamp</b> $8.50\nTotal: $1,208.50\nPage 1 of 1",
    );
  });

  test("an amount has its own currency's sign and places, and its total stands under it", async () => {
    const id = await orders.add({ currency: "JPY", lines: [{ what: "Tea", abroad: 1500 }] });
    const { bytes } = await pdf(boss, id, "costing");
    expect(textOf(bytes)).toBe("What Abroad\nTea ¥1,500\nAll ¥1,500\nPage 1 of 1");
    const [cell, total] = wordsOf(bytes).filter(({ text }) => text === "¥1,500");
    expect(total.right).toBeCloseTo(cell.right, 0);
  });

  test("a document that is too long is refused before any PDF is begun", async () => {
    const id = await orders.add({ name: "L1", note: "x".repeat(600_000) });
    await ok(orders.update(id, { lines: [{ what: "y".repeat(600_000) }] }));
    expect((await pdf(boss, id)).body).toMatchObject({
      status: 413,
      detail: expect.stringContaining("1000000 characters"),
    });
  });

  test("a backup holds a queued mail's files, and a document that has no PDF yet", async () => {
    await ok(orders.act(await orders.add({ name: "Queued" }), "send"));
    const path = `${fileOf("")}.backup`;
    await backUp(app.engine.database, path, undefined);
    const [{ attachments }] = await sent();
    const { location, remove } = await freshDatabase();
    onTestFinished(remove);
    const options = {
      model: app.engine.model,
      database: await openDatabase(location),
      makePdf,
      clock: clock.now,
    };
    await restore(runtimeOf(options), options.database, {
      path,
      head: await checkArchive(path),
      store: undefined,
    });
    const engine = await openEngine(options);
    await openJobs({
      engine,
      env: (name) => env[name] ?? null,
      origin: () => app.url,
      log: () => {},
    }).runDue();
    await engine.close();
    expect(smtp.mails.splice(0).map((mail) => mail.attachments)).toEqual([attachments]);
    await sweepOldRows(app);
  });

  test("the route gives exactly the documents that the record's page offers", async () => {
    const [plain, draft, hidden] = await Promise.all(
      ["B", "Draft", "Hidden"].map((name) => orders.add({ name })),
    );
    const offered = async (client, id) =>
      (await ok(client.get(`/api/records/order/${id}?view=true`)))._view.documents?.map(({ label }) => label);
    expect([
      await offered(boss, plain),
      await offered(boss, draft),
      await offered(clerk, plain),
      await offered(clerk, draft),
    ]).toEqual([["Purchase order", "Costing"], ["Costing"], ["Purchase order"], undefined]);
    const asked = [
      pdf(clerk, plain, "costing"),
      pdf(boss, draft),
      pdf(clerk, hidden),
      pdf(clerk, NO_SUCH_ID),
      pdf(boss, plain, "other"),
      pdf(app.anonymous, plain),
    ];
    expect(await Promise.all(asked.map(outcome))).toEqual([
      "403 FORBIDDEN",
      ...Array(4).fill("404 NOT_FOUND"),
      "401 UNAUTHENTICATED",
    ]);
    expect((await ok(boss.get("/api/app"))).screens).toEqual([]);
  });

  test("users' text is no markup, and no part of a header", async () => {
    const note = "# **bold** ![x](/etc/hosts) | a | {secret}\n{table of lines: Margin}\n) Tj \\(";
    const id = await orders.add({ name: '../Zoë "x";\u202e a=b\\', note, secret: "hush" });
    const { headers, bytes } = await pdf(clerk, id);
    expect(decodeURIComponent(headers.get("content-disposition"))).toMatch(
      /filename\*=UTF-8''-Zoë -x-; a=b-\.pdf$|filename="-Zoë -x-; a=b-\.pdf"$/,
    );
    expect(textOf(bytes)).toContain(note);
  });

  test("an assistant gets the PDF as a resource, and OpenAPI names the documents of its roles", async () => {
    const id = await orders.add({ name: "M1", secret: "hush" });
    const mcp = await connectMcp(app.url, clerk.token);
    const { content } = await mcp.client.callTool({ name: "document_order", arguments: { id } });
    await mcp.client.close();
    expect(textOf(Buffer.from(content[1].resource.blob, "base64"))).toMatch(/^Order M1\nrated ; secret \.\n/);
    const { paths } = await ok(clerk.get("/api/openapi.json"));
    const described = JSON.stringify(paths["/api/records/order/{id}/documents/{screen}"]);
    expect(described).toContain("One of: purchase_order.");
  });

  test("the typed client gets the PDF, and its types name the documents", async () => {
    const api = createClient({ baseUrl: app.url, token: clerk.token });
    const blob = await api.document("order", await orders.add({ name: "T1" }), "purchase_order");
    expect(textOf(Buffer.from(await blob.arrayBuffer()))).toContain("Order T1");
    const { access, model } = app.engine.unitOfWork(await app.engine.actorByEmail(boss.email, "api"));
    expect(typeScriptOf(model, surfaceOf(access))).toContain(
      'readonly documents: "purchase_order" | "costing";',
    );
  });

  test("a field keeps the document of that moment, with all data, and each use makes a new one", async () => {
    const id = await orders.add({ name: "K1", note: "Before", secret: "hush" });
    const { copy } = await ok(orders.act(id, "keep"));
    const { copy: second } = await ok(orders.act(id, "keep"));
    await ok(orders.update(id, { name: "K2" }));
    const { bytes } = await orders.file(id, second.id);
    expect(second).toEqual({
      id: expect.not.stringMatching(copy.id),
      name: "K1.pdf",
      type: "application/pdf",
      size: bytes.length,
    });
    expect(textOf(bytes)).toMatch(/^Order K1\nrated ; secret hush\.\nAfterwards\n/);
    expect(textOf((await app.engine.documents.file(copy.id)).bytes)).toContain("Before");
    expect(await outcome(records(clerk, "order").file(id, second.id))).toBe("404 NOT_FOUND");
  });

  test("a refused write and a preview store nothing", async () => {
    const id = await orders.add({ name: "R1" });
    const before = await everythingStored(app);
    expect(await outcome(orders.act(id, "fail"))).toBe("422 INVALID");
    await ok(orders.preview({ name: "At once" }));
    expect(await everythingStored(app)).toEqual(before);
    expect((await ok(orders.create({ name: "At once" }))).copy.size).toBeGreaterThan(1000);
  });

  test("a mail has its table, and its attachments as they were when it was queued", async () => {
    const terms = Buffer.from("one\ntwo\r\n.\n");
    const paper = (await ok(boss.upload("Térms.txt", terms))).id;
    const id = await orders.add({ name: "S1", secret: "hush", lines: LINES, papers: [paper] });
    await ok(orders.act(id, "send"));
    await ok(orders.update(id, { name: "S2", lines: [], papers: [] }));
    const [{ text, html, attachments }] = await sent();
    expect(text.trim()).toBe(
      "Please send:\n\nWhat            Amount\n-----------  ---------\nDesk         $1,200.00\n<b>Lamp</b>      $8.50\n\nThank you.",
    );
    expect(html).toMatch(
      /<p>Please send:<\/p>\s*<table.*&#60;b&#62;Lamp.*right.*\$8\.50.*<\/table>\s*<p>Thank you/,
    );
    expect(attachments).toMatchObject([
      { name: "S1.pdf", type: "application/pdf" },
      { name: "Térms.txt", bytes: terms },
    ]);
    expect(textOf(attachments[0].bytes)).toMatch(/^Order S1\n.*hush.*\n.*\nDesk 77/);

    // The PDF goes once it is sent. The upload stays, since the record's history has it.
    const files = await count("_file");
    await sweepOldRows(app);
    expect([await count("_file"), await count("_call_file")]).toEqual([files - 1, 0]);
  });

  test("a character that no font has loses nothing, is told, and works once there is a font", async () => {
    const id = await orders.add({ name: "F1", note: "Sign \u20bf" });
    expect((await pdf(boss, id)).body).toMatchObject({
      status: 422,
      detail: expect.stringContaining("\u20bf (U+20BF)"),
    });
    const { copy } = await ok(orders.act(id, "keep"));
    expect(await outcome(orders.file(id, copy.id))).toBe("422 INVALID");
    await ok(orders.update(id, { note: "Mail \u20bf" }));
    await ok(orders.act(id, "send"));
    expect(await sent()).toEqual([]);
    const [call] = (await ok(admin.get("/api/operations/calls?status=failed"))).items;
    expect(call.tries[0].outcome).toContain("U+20BF");
    const warnings: string[] = [];
    const sweep = waitingPdfMaker(app.engine, (text) => warnings.push(text));
    while (await sweep());
    await sweepOldRows(app);
    expect(warnings).toEqual([expect.stringContaining("U+20BF")]);

    env.NINEFOLD_FONTS = FONT;
    await ok(admin.post(`/api/operations/calls/${call.id}/retry`));
    expect(textOf((await sent())[0].attachments[0].bytes)).toContain("Mail \u20bf");
    while (await sweep());
    const { bytes } = await orders.file(id, copy.id);
    expect([textOf(bytes), (await orders.read(id)).copy.size]).toEqual([
      expect.stringContaining("Sign \u20bf"),
      bytes.length,
    ]);
    delete env.NINEFOLD_FONTS;
  });

  test("erasing a record lets its queued mail go whole, and then leaves nothing of its files", async () => {
    await sweepOldRows(app);
    const files = await count("_file");
    const paper = (await ok(boss.upload("a.txt", "quokkabytes"))).id;
    const id = await orders.add({ name: "Zebrafinch", papers: [paper] });
    for (const action of ["keep", "send", "purge"]) await ok(orders.act(id, action));
    expect((await sent())[0].attachments.map(({ name }) => name)).toEqual(["Zebrafinch.pdf", "a.txt"]);
    await app.jobs.runDue();
    expect([await traces(app, ["Zebrafinch", "quokkabytes"]), await count("_file")]).toEqual([[], files]);
  });

  test("the outbox shows Admin a mail's table and files, for as long as it keeps the mail", async () => {
    delete env.SMTP_URL;
    await ok(orders.act(await orders.add({ name: "O1", lines: LINES }), "send"));
    await app.jobs.runDue();
    await sweepOldRows(app);
    const [mail] = (await ok(admin.get("/api/operations/outbox"))).items;
    expect(mail.body[1].table).toEqual({
      head: ["What", "Amount"],
      align: ["left", "right"],
      rows: [
        ["Desk", "$1,200.00"],
        ["<b>Lamp</b>", "$8.50"],
      ],
    });
    const path = (file = mail.attachments[0].id) => `/api/operations/outbox/${mail.id}/files/${file}`;
    expect(textOf((await admin.get(path())).bytes)).toContain("Order O1");
    const other = (await ok(boss.upload("other.txt", "other"))).id;
    expect([await outcome(boss.get(path())), await outcome(admin.get(path(other)))]).toEqual([
      "403 FORBIDDEN",
      "404 NOT_FOUND",
    ]);
    clock.advance(31 * DAY);
    await sweepOldRows(app);
    expect(await count("_call_file")).toBe(0);
  });
});

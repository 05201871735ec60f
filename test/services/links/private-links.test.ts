import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { ROUTES } from "../../../src/common/protocol/routes/index.ts";
import { fillPath, type Route } from "../../../src/common/protocol/routes/route.ts";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { openEngine } from "../../../src/runtime/engine/index.ts";
import { openDatabase } from "../../../src/runtime/storage/open.ts";
import { holderOf as actorOf } from "../../../src/services/links/private-links.ts";
import {
  everythingStored,
  type Fields,
  ok,
  open,
  outcome,
  records,
  type Sections,
  specOf,
} from "../../runtime/engine/support.ts";
import { DAY, HOUR, MINUTE, testClock } from "../../support/clock.ts";
import { holderOf, tokenIn } from "../../support/links.ts";
import { startSmtp } from "../../support/smtp.ts";

const SPEC = {
  screens: `
    Screen | View | Of | For
    Slip | document | Order | Supplier, Buyer
    Costing | document | Order
    ### Slip
    > {name}
    ### Costing
    > {name}`,
  entities: `
    ### User
    Field | Type
    Site | text
    ### Carrier
    Field | Type
    Name | text
    Rate | integer
    ### Firm
    Field | Type
    Name | text
    Email | email
    ### Order
    - Within: site = me.site
    Field | Type
    Name | text
    Site | text
    Contact | email
    Firm | Firm
    Margin | integer
    Carrier | Carrier
    Spare | Carrier
    Paper | file
    Confirmed by | User
    ### Line
    Field | Type
    Order | part of Order as lines
    What | text`,
  states: `
    ### Order
    - Starts: Draft
    Action | From | To | By | Asks | Does
    Send | Draft, Sent | Sent | Buyer | | call ask
    Confirm | Sent | Confirmed | Supplier | Carrier?, Paper? | confirmed_by := me
    Cancel | Sent | Cancelled | Buyer | Spare?
    Note | Sent | | Member
    Forget | Confirmed | | Buyer | | forget contact`,
  grants: `
    Role | Who
    Buyer | Orders
    Viewer | Follows
    Supplier | Delivers

    Role | Can | Entity | Where | Fields
    Buyer | read, create, update, delete | Order, Carrier, Firm
    Buyer | create | Order | | all, Paper
    Viewer | read | Order | | Name
    Supplier | read, update, delete | Order | | Name, Carrier, Firm, Paper, lines
    Supplier | read | Carrier`,
  calls: `
    ### Ask
    - For: Order
    - Email: [contact, firm.email]
    - Subject: {name}
    - Link as: Supplier
    > Please confirm {name}: {private link} Not this: {{private link}}`,
  constants: 'Name | Value\nLINK_LASTS | duration("P7D")\nMAX_REQUESTS_PER_MINUTE | 100000',
};

async function startShop(options: Parameters<typeof open>[1] = {}, smtpOptions = {}) {
  const clock = testClock("2026-03-02T09:00:00Z");
  const smtp = await startSmtp(undefined, smtpOptions);
  const logged: unknown[] = [];
  const logger = { takes: () => true, write: (...entry) => logged.push(entry) } as never;
  const opened = await open(SPEC, { clock: clock.now, env: { SMTP_URL: smtp.url }, logger, ...options });
  const { app } = opened;
  const buyer = await app.user("buyer", ["Buyer"], { fields: { site: "North" } });
  const orders = records(buyer, "order");
  async function order(fields: Fields = {}) {
    const id = await orders.add({ name: "Desks", site: "North", contact: "oak@example.org", ...fields });
    await ok(orders.act(id, "send"));
    return id;
  }
  /** The holders of the links in the mail that is due. */
  async function delivered() {
    await app.jobs.runDue();
    return smtp.mails.splice(0).map(({ text }) => holderOf(app.url, tokenIn(text)));
  }
  async function sent(fields: Fields = {}) {
    const id = await order(fields);
    const [holder] = await delivered();
    return { id, holder, own: records(holder, "order") };
  }
  const close = () => Promise.all([app.close(), smtp.close()]);
  return { ...opened, clock, smtp, logged, buyer, orders, order, delivered, sent, close };
}

describe("with a mail server", () => {
  let shop: Awaited<ReturnType<typeof startShop>>;
  beforeAll(async () => {
    shop = await startShop();
  });
  afterAll(() => shop.close());

  const works = async (holder: ReturnType<typeof holderOf>) => (await holder.get("/api/link")).status === 200;

  test("a holder reads the record as the role may, whatever its Within, and takes its actions", async () => {
    const { buyer, orders, app } = shop;
    const carrier = await records(buyer, "carrier").add({ name: "Swift", rate: 7 });
    const firm = await records(buyer, "firm").add({ name: "Oak" });
    const { id, holder, own } = await shop.sent({ margin: 40, firm, lines: [{ what: "Desk" }] });
    const before = await everythingStored(app);
    const link = await ok(holder.get("/api/link"));
    expect(link).toMatchObject({ entity: "order", id, address: "oak@example.org" });
    expect(link.entities.map(({ name }) => name)).toEqual(["order", "line"]);
    const record = await ok(own.get(`${id}?view=true`));
    expect(record).toMatchObject({
      name: "Desks",
      firm: { title: null },
      lines: [{ what: "Desk" }],
      _can: { update: [], delete: false, actions: ["confirm"] },
      _view: { documents: [{ name: "slip" }] },
    });
    expect(record).not.toHaveProperty("margin");
    expect(await everythingStored(app)).toEqual(before);

    expect(await outcome(own.act(id, "cancel"))).toBe("403 FORBIDDEN");
    expect(await outcome(own.act(id, "note"))).toBe("403 FORBIDDEN");
    expect(await outcome(own.get(`${id}/documents/costing`))).toBe("403 FORBIDDEN");
    const offered = await ok(own.choices({ id, action: "confirm", field: "carrier" }));
    expect(offered.items).toEqual([{ id: carrier, title: "Swift" }]);
    for (const request of [{}, { id }, { id, action: "cancel" }, { id, action: "confirm" }])
      expect(await outcome(own.choices({ ...request, field: "spare" }))).toBe("403 FORBIDDEN");

    const paper = (await ok(holder.upload("signed.txt", "Signed"))).id;
    const confirmed = await ok(own.act(id, "confirm", { carrier, paper }));
    expect(confirmed).toMatchObject({ state: "Confirmed", carrier: { title: "Swift" } });
    expect((await own.file(id, paper)).text).toBe("Signed");
    expect(await outcome(own.act(id, "confirm"))).toBe("409 WRONG_STATE");
    expect(await outcome(own.choices({ id, action: "confirm", field: "carrier" }))).toBe("403 FORBIDDEN");

    const [entry] = (await ok(orders.history(id))).items;
    expect(entry).toMatchObject({ operation: "confirm", via: "link", by: null, address: "oak@example.org" });
    const viewer = await app.user("viewer", ["Viewer"], { fields: { site: "North" } });
    expect((await records(viewer, "order").history(id)).text).not.toContain("oak@");
  });

  test("every route that identifies its caller refuses a link, but for those about its own record", async () => {
    const paper = (await ok(shop.buyer.upload("other.txt", "Other"))).id;
    const other = await shop.sent({ paper });
    const carrier = await records(shop.buyer, "carrier").add({ name: "Slow" });
    const { id, holder } = await shop.sent();
    const before = await everythingStored(shop.app);
    async function statuses(entity: string, record: string) {
      const values = { entity, id: record, action: "cancel", screen: "costing", file: paper };
      const found: Record<string, string> = {};
      for (const [name, route] of Object.entries<Route>(ROUTES)) {
        if (route.access === "public" || route.access === "secret" || route.needs === "demo") continue;
        const body = route.body ? { id: record, action: "confirm", field: "carrier" } : undefined;
        const reply = await holder.send(
          route.method,
          fillPath(route, (each) => values[each] ?? record),
          body,
        );
        if (!/^A private link is only for/.test(reply.body?.detail) && !/no route/i.test(reply.body?.detail))
          found[name] = reply.body?.code ?? "ok";
      }
      return found;
    }
    const anywhere = { describeLink: "ok", upload: "BAD_REQUEST" };
    expect(await statuses("order", id)).toEqual({
      ...anywhere,
      getRecord: "ok",
      choices: "ok",
      takeAction: "FORBIDDEN",
      download: "NOT_FOUND",
      document: "FORBIDDEN",
    });
    expect(await statuses("order", other.id)).toEqual(anywhere);
    expect(await statuses("carrier", carrier)).toEqual(anywhere);
    expect(await everythingStored(shop.app)).toEqual(before);

    // A program that embeds the engine has no route table before it.
    const { engine } = shop.app;
    const actor = await actorOf(engine, holder.token);
    for (const request of [
      engine.list(actor, "order"),
      engine.totals(actor, "order", {}),
      engine.history(actor, "order", id),
      engine.update(actor, "order", id, { name: "Mine" }),
      engine.delete(actor, "order", id),
    ])
      await expect(request).rejects.toThrow(/private link/);
  });

  test("each recipient has a token of their own, which is stored and logged nowhere", async () => {
    const firm = await records(shop.buyer, "firm").add({ name: "Elm", email: "elm@example.org" });
    const id = await shop.order({ firm });
    await shop.app.jobs.runDue();
    const [{ text, html }] = shop.smtp.mails;
    expect(text).toContain("Not this: {private link}");
    expect(html).toContain(`/_/link#${tokenIn(text)}">`);
    const holders = await shop.delivered();
    const links = await Promise.all(holders.map((holder) => ok(holder.get("/api/link"))));
    expect(links.map(({ address }) => address)).toEqual(["oak@example.org", "elm@example.org"]);
    await ok(records(holders[1], "order").act(id, "confirm"));
    expect((await ok(shop.orders.history(id))).items[0].address).toBe("elm@example.org");
    const kept = [
      await shop.app.storedText(),
      (await shop.admin.get("/api/operations/calls")).text,
      ...shop.logged,
    ];
    expect(JSON.stringify(shop.logged)).toContain("/api/link");
    for (const { token } of holders) expect(JSON.stringify(kept)).not.toContain(token.slice(4));
  });

  test("a user's link acts as them with its role alone, while they are active and have the address", async () => {
    const ben = await shop.app.user("ben", ["Admin", "Buyer"], { fields: { site: "North" } });
    const { id, holder, own } = await shop.sent({ contact: "Ben@Example.com", margin: 1 });
    expect(await own.read(id)).not.toHaveProperty("margin");
    for (const action of ["cancel", "note"]) expect(await outcome(own.act(id, action))).toBe("403 FORBIDDEN");
    expect(await outcome(holder.get("/api/operations"))).toBe("403 FORBIDDEN");
    await ok(own.act(id, "confirm"));
    expect((await shop.orders.read(id)).confirmed_by.id).toBe(ben.id);
    const entryFor = async (reader) => (await ok(records(reader, "order").history(id))).items[0];
    expect(await entryFor(ben)).toMatchObject({ by: { id: ben.id }, via: "link", address: ben.email });
    // The buyer may not read users' addresses.
    expect(await entryFor(shop.buyer)).not.toHaveProperty("address");
    for (const [change, isLive] of [
      [{ active: false }, false],
      [{ email: "moved@example.com" }, false],
      [{ active: true, email: ben.email }, true],
    ] as const) {
      await shop.app.updateUser(ben.id, change);
      expect(await works(holder), JSON.stringify(change)).toBe(isLive);
    }
  });

  test("whoever may update the record, and Admin, revoke its links, those still to be mailed too", async () => {
    const { id, holder, own } = await shop.sent();
    const other = await shop.sent();
    const path = `/api/records/order/${id}/links`;
    const viewer = await shop.app.user("watcher", ["Viewer"], { fields: { site: "North" } });
    expect(await outcome(viewer.delete(path))).toBe("403 FORBIDDEN");
    expect(await outcome((await shop.app.user("stranger")).delete(path))).toBe("404 NOT_FOUND");
    expect(await works(holder)).toBe(true);

    const stale = await actorOf(shop.app.engine, holder.token);
    await shop.smtp.stop();
    await ok(shop.orders.act(id, "send"));
    await shop.app.jobs.runDue();
    for (const revoker of [shop.buyer, shop.admin]) await ok(revoker.delete(path));
    await shop.smtp.start();
    shop.clock.advance(HOUR);
    const [late] = await shop.delivered();
    expect([await works(holder), await works(late), await works(other.holder)]).toEqual([false, false, true]);
    expect(await outcome(own.act(id, "confirm"))).toBe("401 UNAUTHENTICATED");
    await expect(shop.app.engine.act(stale, "order", id, "confirm", {})).rejects.toThrow(/does not work/);
    await ok(shop.orders.act(id, "send"));
    expect(await works((await shop.delivered())[0])).toBe(true);
  });

  test("a link lasts LINK_LASTS, history keeps its address, and guesses are limited", async () => {
    const { id, holder, own } = await shop.sent();
    shop.clock.advance(7 * DAY - 1);
    await ok(own.act(id, "confirm"));
    shop.clock.advance(1);
    expect((await holder.get("/api/link")).body.detail).toMatch(/expired/);
    await shop.app.jobs.runDue();
    expect((await ok(shop.orders.history(id))).items[0].address).toBe("oak@example.org");

    const fresh = await shop.sent();
    shop.clock.advance(MINUTE);
    const statuses = [];
    for (let guess = 0; guess < 22; guess++)
      statuses.push((await holderOf(shop.app.url, `nfl_${guess}`).get("/api/link")).status);
    expect(statuses).toEqual([...Array(20).fill(401), 429, 429]);
    expect(await works(fresh.holder)).toBe(true);
    shop.clock.advance(MINUTE);
  });

  test("an address goes with a forget, and with the record or the user that it came from, and no other link does", async () => {
    const { app, admin, buyer, orders } = shop;
    const stored = async () => JSON.stringify(await everythingStored(app));
    async function confirmed(fields: Fields) {
      const made = await shop.sent(fields);
      await ok(made.own.act(made.id, "confirm"));
      return made;
    }
    async function erase(entity: string, id: string) {
      await ok(records(buyer, entity).delete(id));
      await ok(admin.delete(`/api/deleted/${id}`));
    }
    const [one, two] = [
      await confirmed({ contact: "ash@example.org" }),
      await confirmed({ contact: "ash@example.org" }),
    ];
    await ok(orders.act(one.id, "forget"));
    expect([await works(one.holder), await works(two.holder)]).toEqual([false, true]);
    expect((await orders.history(one.id)).text).not.toContain("ash@");
    await erase("order", two.id);
    expect(await stored()).not.toContain("ash@");

    const firm = await records(buyer, "firm").add({ email: "yew@example.org" });
    const ofFirm = await confirmed({ contact: null, firm });
    await ok(orders.update(ofFirm.id, { firm: null }));
    await erase("firm", firm);
    expect(await stored()).not.toContain("yew@");

    const user = await app.user("fir");
    const ofUser = await confirmed({ contact: user.email });
    await ok(admin.post(`/api/users/${user.id}/erase`));
    expect((await everythingStored(app))._private_link.join()).not.toContain("fir@");
    expect(await works(ofUser.holder)).toBe(false);
  });

  test("links follow the renames of their entity and role, and end for good with their Link as", async () => {
    const { holder } = await shop.sent();
    async function linkUnder(source: string) {
      const { model, diagnostics } = compileSpec(source);
      expect(model, JSON.stringify(diagnostics)).toBeTruthy();
      const database = await openDatabase(shop.app.databaseLocation);
      const engine = await openEngine({ model, database, clock: shop.clock.now });
      return (await actorOf(engine, holder.token).finally(() => engine.close()))?.link ?? null;
    }
    const renamed = specOf(SPEC)
      .replaceAll("Supplier", "Vendor")
      .replaceAll(/Order\b/g, "Deal");
    const marked = renamed
      .replace("### Deal", "### Deal (was Order)")
      .replace("Vendor | Delivers", "Vendor (was Supplier) | Delivers");
    expect(
      await linkUnder(marked.replace("| Deal | part of Deal", "| Deal (was Order) | part of Deal")),
    ).toMatchObject({ entity: "deal", role: "Vendor" });
    expect(await linkUnder(renamed.replace("Link as: Vendor", "Link as: Viewer"))).toBeNull();
    expect(await linkUnder(renamed)).toBeNull();
  });
});

test.each([
  ["has no link that works", undefined],
  ["of a demo has one", []],
])("without a mail server, the outbox %s", async (_, demoUserIds) => {
  const { app, admin, order, close } = await startShop({ env: {}, demoUserIds });
  onTestFinished(close);
  await order();
  await app.jobs.runDue();
  const { text } = await admin.get("/api/operations/outbox");
  expect(text).toContain("Please confirm Desks");
  if (demoUserIds) await ok(holderOf(app.url, tokenIn(text)).get("/api/link"));
  else
    expect([text + (await app.storedText()), (await everythingStored(app))._private_link]).toEqual([
      expect.not.stringContaining("nfl_"),
      [],
    ]);
});

test("a mail server that quotes the mail as it refuses it shows Admin no piece of the token", async () => {
  let token = "";
  const onData = async (stream, _, done) => {
    token = tokenIn(
      Buffer.concat(await stream.toArray())
        .toString()
        .replaceAll("=\r\n", ""),
    );
    done(Object.assign(new Error(`Suspect ${token.slice(0, 25)} ${token.slice(25)}`), { responseCode: 554 }));
  };
  const { app, admin, order, close } = await startShop({}, { onData });
  onTestFinished(close);
  await order();
  await app.jobs.runDue();
  const { text } = await admin.get("/api/operations/calls");
  expect(text).toContain("Suspect");
  for (let at = 4; at + 10 <= token.length; at++) expect(text).not.toContain(token.slice(at, at + 10));
});

test.each<[Sections | [string, string], string]>([
  [["- Link as: Supplier", ""], "needs the role that it gives"],
  [["Link as: Supplier", "Link as: Suplier"], "There is no role"],
  [["Link as: Supplier", "Link as: Member"], "one declared role"],
  [["Link as: Supplier", "Link as: Supplier, Buyer"], "one declared role"],
  [[": {private link}", ""], "has no private link"],
  [['duration("P7D")', "7"], "LINK_LASTS is one of the engine's limits"],
  [
    { calls: '### Ask\n- Email: "a@example.org"\n- Subject: A\n- Link as: Buyer\n> {private link}' },
    "this call has none",
  ],
  [
    {
      calls:
        '### Ask\n- For: Line\n- Email: "a@example.org"\n- Subject: A\n- Link as: Buyer\n> {private link}',
    },
    "is a part",
  ],
])("a mistake is named: %j", (change, message) => {
  const source = Array.isArray(change) ? specOf(SPEC).replace(...change) : specOf({ ...SPEC, ...change });
  expect(
    compileSpec(source)
      .diagnostics.map((each) => each.message)
      .join(),
  ).toContain(message);
});

import { afterAll, beforeAll, expect, test } from "vitest";
import { type Actor, operator } from "../../../src/runtime/engine/api.ts";
import { type Opened, ok, open, outcome, records, seeded, start } from "../engine/support.ts";

// For a longer search: SEARCH_SEED=2 SEARCH_STEPS=200 npx vitest run test/runtime/search/finding

const SPEC = {
  product: "A test.\n- Locale: de-DE\n- Currency: EUR\n- Time zone: Asia/Tokyo",
  screens: "Screen | View | Of | Shows | For\nBy city | list | Order | Number, customer.city | Clerk",
  entities: `
    ### Customer
    Field | Type
    Name | text
    City | text
    Secret | text
    Open | boolean
    ### Order
    Field | Type | Formula
    Number | sequence INV-{00000}
    Customer | Customer
    Partners | many Customer
    Backer | Customer
    Note | text
    Phone | phone
    Priority | one of Low, Sehr dringend
    Tags | any of Fragile, Überlänge
    Amount | money
    Quantity | integer
    Rate | percent
    Spent | duration
    Due | date
    Seen | date-time
    Secret | text
    Cost | money
    Grade | one of Poor, Splendid
    Shared | boolean
    Remark | text
    Share | money | amount / count(Customer)
    ### Line
    Field | Type
    Order | part of Order as lines
    What | text
    Margin note | text
    ### Visit
    - Title: Label
    Field | Type | Formula
    Order | Order
    Label | text | "Besuch " + order.number + "/" + order.customer.name
    Phone | phone | order.phone
    ### Stamp
    - Title: Code
    Field | Type | Formula
    Order | Order
    Code | text | substring(order.note, 3)
    ### Receipt
    Field | Type
    Visit | Visit
    Stamp | Stamp
    ### Tag
    Field | Type | Choose from
    Name | text
    Note | text
    Parent | Tag
    Sibling | Tag | item.name != name
    ### Shelf
    - Unique: Code
    Field | Type
    Name | text
    Code | text
    ### Pass
    Field | Type | Choose from
    Holder | Customer as passes
    Sponsor | Customer | item.open`,
  grants: `
    Role | Who
    Clerk | Sees some

    Role | Can | Entity | Where | Fields
    Admin | read, create, update, delete | Customer, Order, Visit, Stamp, Receipt, Tag, Pass
    Clerk | read | Customer | open | Name, City
    Clerk | read | Customer | count(passes) > 0 | Secret
    Clerk | create | Pass | holder = null
    Clerk | read | Order | | all except Secret, Cost, Grade, Backer, Remark, lines.margin_note
    Clerk | read | Order | shared | Remark
    Clerk | read | Visit, Stamp, Receipt`,
  constants: "Name | Value\nMAX_REQUESTS_PER_MINUTE | 1000000",
};

const CLI = operator("cli");
const draw = seeded(Number(process.env.SEARCH_SEED ?? 1));
const pick = (items) => items[draw(items.length)];

let opened: Opened;
let clerk: Actor;
beforeAll(async () => {
  opened = await open(SPEC);
  await opened.app.user("clerk", ["Clerk"]);
  clerk = await opened.app.engine.actorByEmail("clerk@example.com", "api");
});
afterAll(() => opened.app.close());

const list = async (actor, entity, options = {}) =>
  JSON.parse(await opened.app.engine.list(actor, entity, { limit: 500, ...options }));

const ALPHABETS = [
  "bdfgkmpqvxz",
  "äöłøßčž",
  "γδζθλξπψ",
  "山田商事東京株式会社川本",
  "กขคงจฉชซ",
  "가나다라마바사아자",
];
const word = () => {
  const letters = [...pick(ALPHABETS)];
  return Array.from({ length: 8 }, () => pick(letters)).join("");
};
const money = () => (1 + draw(100_000_000) / 100).toFixed(2);

const INPUTS = {
  customer: () => ({ name: `${word()} ${word()}`, city: word(), secret: word(), open: draw(3) > 0 }),
  order: (ids) => ({
    customer: pick(ids.customer),
    partners: [pick(ids.customer)],
    backer: pick(ids.customer),
    note: `ab${word()}`,
    phone: `+49 30 ${1000 + draw(9000)} ${1000 + draw(9000)}`,
    priority: pick(["Low", "Sehr dringend", null]),
    tags: pick([[], ["Fragile"], ["Fragile", "Überlänge"]]),
    amount: money(),
    quantity: draw(100_000),
    rate: (draw(1000) / 1000).toFixed(3),
    spent: `PT${draw(50)}H${draw(60)}M`,
    due: `2026-0${1 + draw(9)}-1${draw(9)}`,
    seen: `2027-0${1 + draw(9)}-1${draw(9)}T${10 + draw(14)}:30:00Z`,
    secret: word(),
    cost: money(),
    grade: "Splendid",
    shared: draw(2) === 0,
    remark: word(),
    lines: [{ what: word(), margin_note: word() }],
  }),
  visit: (ids) => ({ order: pick(ids.order) }),
  stamp: (ids) => ({ order: pick(ids.order) }),
  receipt: (ids) => ({ visit: pick(ids.visit), stamp: pick(ids.stamp) }),
};

const number = (options) => (value) => new Intl.NumberFormat("de-DE", options).format(value);
const date = (options) => (value) => new Intl.DateTimeFormat("de-DE", options).format(new Date(value));
const euros = number({ style: "currency", currency: "EUR" });

/** What the page shows for a value, or what someone would type for it. */
const TYPED = {
  number: (text) => pick([text, text.replace(/-0+/, "-"), text.replace(/\D+0*/, "")]),
  phone: (text) => pick([text, text.replaceAll(" ", ""), text.replace("+49 ", "0").replaceAll(" ", "/")]),
  amount: euros,
  cost: euros,
  share: euros,
  quantity: number({}),
  rate: number({ style: "percent", maximumFractionDigits: 4 }),
  spent: (text) => `${/(\d+)H/.exec(text)?.[1] ?? 0}:${(/(\d+)M/.exec(text)?.[1] ?? "0").padStart(2, "0")}`,
  due: date({ dateStyle: "medium", timeZone: "UTC" }),
  seen: date({ dateStyle: "medium", timeStyle: "short", timeZone: "Asia/Tokyo" }),
};

function textsOf(record): string[] {
  return Object.entries(record).flatMap(([name, value]) => {
    if (/^(id|version|created_|updated_|_|order$)/.test(name) && !(name === "order" && !record.what))
      return [];
    return [value].flat().flatMap((each) => {
      if (each === null || typeof each === "boolean") return [];
      if (typeof each === "object") return "title" in each ? (each.title ?? []) : textsOf(each);
      return TYPED[name]?.(each) ?? each;
    });
  });
}

test("each record is found by all that it shows, and by nothing that it hides or once held", async () => {
  const { engine } = opened.app;
  const ids = { customer: [], order: [], visit: [], stamp: [], receipt: [] };
  const everHeld = new Set<string>();
  async function write(entity, id?) {
    const input = INPUTS[entity](ids);
    if (id)
      await engine.update(CLI, entity, id, Object.fromEntries(Object.entries(input).filter(() => draw(2))));
    else ids[entity].push((await engine.create(CLI, entity, input)).id);
    for (const [each] of JSON.stringify(input).matchAll(/(?<=[" ])[^\s"\d_aeiou,:{}[\]]{8}(?=[" ])/g))
      everHeld.add(each);
    if (input.cost) everHeld.add(euros(input.cost));
  }
  for (const entity of Object.keys(ids)) for (let count = 0; count < 3; count++) await write(entity);

  async function check(entity) {
    const { items } = await list(clerk, entity, entity === "order" ? { screen: "by_city" } : {});
    const shown = new Map<string, string[]>();
    for (const row of items)
      shown.set(row.id, textsOf({ ...row, ...JSON.parse((await engine.get(clerk, entity, row.id)).json) }));
    const found = async (search) => (await list(clerk, entity, { search })).items.map(({ id }) => id);
    const id = pick([...shown.keys()]);
    for (const search of shown.get(id) ?? [])
      expect(await found(search), `${entity}: ${search}`).toContain(id);
    const held = [...everHeld];
    for (const search of ["Splendid", ...held.filter(() => draw(held.length) < 16)]) {
      const showing = [...shown].filter(([, texts]) => texts.some((text) => text.includes(search)));
      expect(await found(search), `${entity}: ${search}`).toEqual(showing.map(([each]) => each));
    }
  }
  for (let step = 0; step < Number(process.env.SEARCH_STEPS ?? 2); step++) {
    // Enough writes that some rows are in SQLite's index and some still wait for it.
    for (let count = 0; count < 25; count++) {
      const entity = pick(["customer", "order", "order", "visit", "receipt"]);
      await write(entity, draw(4) > 0 ? pick(ids[entity]) : undefined);
    }
    await engine.delete(CLI, "receipt", ids.receipt.pop());
    await write("receipt");
    for (const entity of Object.keys(ids)) await check(entity);
  }
});

test("renaming a customer changes what finds its orders, and rewrites none", async () => {
  const [customers, orders] = [opened.of("customer"), opened.of("order")];
  const customer = await customers.add({ name: "Lantern Books" });
  const id = await orders.add({ customer });
  expect(await orders.column("id", { search: "lantern" })).toEqual([id]);
  await ok(customers.update(customer, { name: "Harbour Books" }));
  expect(await orders.column("id", { search: "lantern" })).toEqual([]);
  expect(await orders.column("version", { search: "harbour" })).toEqual([1]);
});

test("a picker does not search a field that only its unsaved input would show", async () => {
  const holder = await opened.of("customer").add({ name: "Quay Books", secret: "walnut", open: true });
  const offered = async (search) =>
    (await opened.app.engine.choices(clerk, "pass", { field: "sponsor", search, input: { holder } })).items;
  const record = { id: holder, title: "Quay Books" };
  expect([await offered("quay"), await offered("walnut")]).toEqual([[record], []]);
  await opened.of("pass").add({ holder });
  expect(await offered("walnut")).toEqual([record]);
});

test("a number comes before the records that only mention it", async () => {
  const orders = opened.of("order");
  const earlier = await orders.add();
  const { id, number } = await ok(orders.create());
  const later = await orders.add({ note: `See ${number}` });
  await ok(orders.update(earlier, { note: `See ${number}` }));
  for (const sort of ["", "-id"]) {
    for (const search of [number, number.replace(/-0+/, "-"), number.replace(/\D+0*/, "")]) {
      const [first, ...others] = await orders.column("id", { search, sort });
      expect([first, others], search).toEqual([id, expect.arrayContaining([earlier, later])]);
    }
  }
});

test("the record whose one-field Unique is exactly what was typed comes first", async () => {
  for (const code of ["AB 1", "AB", "AB 2"])
    await opened.app.engine.create(CLI, "shelf", { name: "Wall", code });
  const { items } = await list(CLI, "shelf", { search: "ab" });
  expect(items.map(({ code }) => code)).toEqual(["AB", "AB 1", "AB 2"]);
});

test("exact titles come first, and pages of any size give each match once, for common words and rare", async () => {
  const tags = [];
  for (let index = 0; index < 90; index++) {
    const name = index % 15 === 7 ? "Oak" : pick([`Oak ${index % 4}`, "Old oak", "Elm", null]);
    const note = index < 20 ? "oak rare" : pick(["oak", "ash"]);
    tags.push({ name, note, id: (await opened.app.engine.create(CLI, "tag", { name, note })).id });
  }
  async function pages(ask) {
    const ids = [];
    for (let page = await ask(undefined); ; page = await ask(page.next)) {
      expect(page.items.length).toBeGreaterThan(0);
      ids.push(...page.items.map(({ id }) => id));
      if (!page.next) return ids;
    }
  }
  const matching = (search) =>
    tags.filter(({ name, note }) =>
      search.split(" ").every((each) => `${name} ${note}`.toLowerCase().includes(each)),
    );
  const idsOf = (chosen) => chosen.map(({ id }) => id);
  const isOak = ({ name }) => name === "Oak";

  for (const search of ["oak", "rare", "oak rare"]) {
    for (const limit of [3, 6, 7, 50]) {
      const newest = matching(search).toReversed();
      const expected =
        search === "oak" ? [...newest.filter(isOak), ...newest.filter((tag) => !isOak(tag))] : newest;
      const listed = await pages((after) => list(CLI, "tag", { search, sort: "-id", limit, after }));
      expect(listed, `${search} by ${limit}`).toEqual(idsOf(expected));
    }
    expect((await list(CLI, "tag", { search, limit: 1, count: true })).count).toBe(matching(search).length);
  }
  const sorted = await list(CLI, "tag", { search: "oak", sort: "name" });
  expect(sorted.items[0].name).toBe("Elm");

  const byTitle = (a, b) => (a.name ?? "zzz").localeCompare(b.name ?? "zzz");
  const rank = (tag) => (isOak(tag) ? 0 : /oak/i.test(tag.name) ? 1 : 2);
  const picker = records(opened.admin, "tag");
  // The second has a `Choose from`, and so is asked inside a write.
  for (const field of ["parent", "sibling"]) {
    const offered = (search) =>
      pages((after) => ok(picker.choices({ field, search, after, input: { name: "New" } })));
    expect(await offered("")).toEqual(idsOf(tags.toSorted(byTitle)));
    expect(await offered("oak")).toEqual(
      idsOf(matching("oak").sort((a, b) => rank(a) - rank(b) || byTitle(a, b))),
    );
  }
  const { next } = await list(CLI, "tag", { search: "oak", limit: 1 });
  expect(await outcome(picker.choices({ field: "parent", after: next }))).toBe("400 BAD_REQUEST@after");
});

test("a title that is a boolean is found by its word", async () => {
  const { of } = await start({ entities: "### Task\nField | Type\nDone | boolean\nAfter | Task" });
  const done = await of("task").add({ done: true });
  const [next, other] = [await of("task").add({ after: done }), await of("task").add()];
  const found = async (search) => (await ok(of("task").list({ search }))).items.map(({ id }) => id).sort();
  expect([await found("true"), await found("fal")]).toEqual([
    [done, next],
    [next, other],
  ]);
});

import { expect, test } from "vitest";
import { type Fields, failuresOf, ok, outcome, records, start } from "./support.ts";

const SPEC = {
  screens: `
    Screen | View | Of | Shows | Where | Sort | For
    Flagged | list | Sale | Name, shop.city | flagged | -price | Seller
    Figures | dashboard | | | | | Seller
    ### Figures
    Tile | Chart | Of | Measure | By | Where
    Takings | bar | Sale | sum of Price | month of Day | flagged`,
  entities: `
    ### Shop
    Field | Type
    Name | text
    City | text
    ### Sale
    Field | Type | Required | Default | Formula | Show when
    Name | text | yes
    Shop | Shop
    Price | money | | 1
    Day | date
    Flagged | boolean
    Why | text | price > 100 | | | price > 100
    Units | integer | | | sum(rows.units)
    ### Row
    Field | Type | Default
    Sale | part of Sale as rows
    What | text
    Units | integer | 2`,
  validations: 'Entity | Rule | Field | Error\nRow | units > 0 | Units | "Too few."',
  grants: `
    Role | Who
    Seller | Sells

    Role | Can | Entity | Fields
    Admin | read, create, update, delete | Sale, Shop
    Seller | read, create, update | Sale | all except Flagged`,
  constants: "Name | Value\nMAX_PAGE_SIZE | 10",
};

async function scene() {
  const opened = await start(SPEC);
  const sale = opened.of("sale");
  const shop = await opened.of("shop").add({ name: "North", city: "Leeds" });
  const id = await sale.add({ name: "Café crème", shop, price: 1, day: "2026-01-31", flagged: true });
  await sale.add({
    name: "Green tea",
    shop,
    price: 2,
    day: "2026-02-01",
    flagged: true,
    rows: [{ what: "jasmine" }],
  });
  await sale.add({ name: "Black tea", price: 2, day: "2026-02-02" });
  await sale.add({ name: "Water", price: null });
  return { ...opened, sale, shop, id, seller: records(await opened.app.user("ann", ["Seller"]), "sale") };
}

test("search finds every word, by its beginning, in a record and its parts, and stays current", async () => {
  const { sale, id } = await scene();
  const find = (search: string) => sale.column("name", { search });
  expect(await find("TEA")).toEqual(["Green tea", "Black tea"]);
  expect(await find("cafe crem")).toEqual(["Café crème"]);
  expect(await find("jasm tea")).toEqual(["Green tea"]);
  for (const search of ['"', "*", "tea OR water", "c0:tea", "NEAR(", "%"])
    expect(await find(search)).toEqual([]);
  await ok(sale.update(id, { name: "Mocha" }));
  expect([await find("cafe"), await find("mocha")]).toEqual([[], ["Mocha"]]);
  await ok(sale.delete(id));
  expect(await find("mocha")).toEqual([]);
});

test.each([
  ["de-DE", 1, { "2026-01-26": 3, "2026-02-02": 1 }],
  ["ar-EG", 6, { "2026-01-24": 1, "2026-01-31": 3 }],
])("in %s a week begins on day %i, in totals as in the app", async (locale, firstWeekday, weeks) => {
  const entities = "### Sale\nField | Type\nDay | date";
  const { of, admin } = await start({ product: `A test.\n- Locale: ${locale}`, entities });
  for (const day of ["01-30", "01-31", "02-01", "02-02"]) await of("sale").add({ day: `2026-${day}` });
  const { items } = await ok(of("sale").totals({ by: "week:day" }));
  expect(Object.fromEntries(items.map(({ key, value }) => [key, value]))).toEqual(weeks);
  expect(await ok(admin.get("/api/app"))).toMatchObject({ firstWeekday });
});

test("totals measure and group", async () => {
  const { sale, shop } = await scene();
  const cases: [Record<string, string>, unknown[][]][] = [
    [{ measure: "count" }, [[null, 4]]],
    [{ measure: "sum:price", where: "price > 9" }, [[null, "0.00"]]],
    [{ measure: "mean:price" }, [[null, "1.666666666667"]]],
    [{ measure: "min:price", search: "tea" }, [[null, "2.00"]]],
    [
      { measure: "sum:units", by: "flagged" },
      [
        [false, 0],
        [true, 2],
      ],
    ],
    [
      { measure: "max:price", by: "month:day" },
      [
        ["2026-01", "1.00"],
        ["2026-02", "2.00"],
        [null, null],
      ],
    ],
    [
      { by: "week:day" },
      [
        ["2026-01-25", 1],
        ["2026-02-01", 2],
        [null, 1],
      ],
    ],
    [
      { by: "year:day" },
      [
        ["2026", 3],
        [null, 1],
      ],
    ],
    [
      { by: "shop" },
      [
        [{ id: shop, title: "North" }, 2],
        [null, 2],
      ],
    ],
  ];
  for (const [query, pairs] of cases) {
    expect((await ok(sale.totals(query))).items).toEqual(pairs.map(([key, value]) => ({ key, value })));
  }
});

test("the Where of a screen or tile sees all data, its columns what the viewer may, and For guards it", async () => {
  const { sale, seller } = await scene();
  expect((await ok(seller.list({ screen: "flagged" }))).items).toMatchObject([
    { name: "Green tea", "shop.city": null },
    { name: "Café crème" },
  ]);
  expect(await seller.column("name", { screen: "flagged", where: "price < 2" })).toEqual(["Café crème"]);
  expect(await seller.column("name", { where: "flagged" })).toEqual([]);
  expect((await ok(seller.totals({ tile: "takings" }))).items).toEqual([
    { key: "2026-01", value: "1.00" },
    { key: "2026-02", value: "2.00" },
  ]);
  expect(await outcome(sale.list({ screen: "flagged" }))).toBe("403 FORBIDDEN");
  expect(await outcome(sale.totals({ tile: "takings" }))).toBe("403 FORBIDDEN");
});

test("a bad or oversized question is refused, naming the parameter", async () => {
  const { sale } = await scene();
  const wheres = [
    "price >",
    "colour = 1",
    "price",
    'matches(name, "a")',
    "old.price = 1",
    `name = "${"a".repeat(2000)}"`,
    `${"not(".repeat(40)}flagged${")".repeat(40)}`,
  ];
  const lists = [
    ...wheres.map((where) => ({ where })),
    { sort: "colour" },
    { sort: "rows" },
    { sort: "name.x" },
    { screen: "x" },
    { limit: 11 },
  ];
  for (const query of lists)
    expect(await outcome(sale.list(query as never))).toBe(`400 BAD_REQUEST@${Object.keys(query)}`);
  for (const query of [
    { measure: "sum:name" },
    { measure: "median:price" },
    { by: "month:name" },
    { tile: "x" },
  ]) {
    expect(await outcome(sale.totals(query as never))).toBe(`400 BAD_REQUEST@${Object.keys(query)}`);
  }
  expect((await sale.list({ limit: 11 })).body.detail).toContain("MAX_PAGE_SIZE");
  expect(await ok(sale.list())).not.toHaveProperty("count");
});

test("a preview gives defaults, formulas, failures and layout, and stores nothing", async () => {
  const { seller, id, refused } = await scene();
  const input = { price: 200, rows: [{}, { units: -1 }] };
  expect(await refused(() => seller.preview(input))).toBe("200");
  const preview = await ok(seller.preview(input));
  expect(preview).toMatchObject({
    id: null,
    units: 1,
    rows: [{ id: null, units: 2 }, {}],
    _view: { hidden: [], required: ["name", "why"] },
  });
  expect(preview._can.update).not.toContain("flagged");
  expect(failuresOf(preview._errors)).toBe("REQUIRED@name REQUIRED@why INVALID@rows.1.units");
  expect((await seller.create(input)).body.errors).toEqual(preview._errors);
  expect(await refused(() => seller.preview({ id, rows: [{}] }))).toBe("200");
  expect(await ok(seller.preview({ id, rows: [{}] }))).toMatchObject({
    id,
    units: 2,
    _errors: [],
    _view: { hidden: ["why"] },
  });
});

test("history lists what changed, newest first, in pages, and without hidden edits", async () => {
  const { admin, sale, seller, shop, id } = await scene();
  const { rows } = await ok(seller.update(id, { price: 3, rows: [{ what: "a" }, { what: "b" }] }));
  await ok(sale.update(id, { flagged: false }));
  await ok(sale.update(id, { shop: null, rows: [{ id: rows[0].id }, { id: rows[1].id, what: "c" }] }));
  const { items } = await ok(sale.history(id));
  expect(items.map((entry: { changes: Fields }) => Object.keys(entry.changes).sort().join())).toEqual([
    "rows,shop",
    "flagged",
    "price,rows,units",
    "day,flagged,name,price,shop,units",
  ]);
  expect(items[0]).toMatchObject({ by: { id: admin.id, title: "admin" }, operation: "update", via: "api" });
  expect(items[0].changes).toMatchObject({
    shop: { from: { id: shop, title: "North" }, to: null },
    rows: { from: [{ what: "b" }], to: [{ what: "c" }] },
  });
  const first = await ok(seller.history(id, { limit: 1 }));
  expect(first.items[0].changes.shop.from.title).toBeNull();
  await ok(sale.update(id, { price: 4 }));
  expect(await ok(seller.history(id, { limit: 2, after: first.next }))).toMatchObject({
    items: [{ changes: { price: { from: "1.00", to: "3.00" } } }, { operation: "create" }],
    next: null,
  });
});

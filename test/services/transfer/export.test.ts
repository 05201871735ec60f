import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { EXPORT_FORMATS } from "../../../src/common/protocol/transfer.ts";
import { operator } from "../../../src/runtime/engine/index.ts";
import { exportList } from "../../../src/services/transfer/export/run.ts";
import { projectFolder } from "../../cli/process.ts";
import { ok, outcome, queryOf, records, specOf, start } from "../../runtime/engine/support.ts";
import { importing } from "./support.ts";

const SPEC = {
  product: "- Locale: de-DE\n- Time zone: Europe/Berlin",
  entities: `### Thing
    Field | Type | Formula
    Name | text
    Phone | phone
    Amount | money
    Weight | decimal(3)
    Twice | decimal(3) | weight * 0
    Day | date
    Seen | date-time
    Done | boolean
    Marks | any of A, =B
    Shop | Shop
    Shops | many Shop
    Keeper | User
    Notes | long text
    ### Shop
    - Unique: Code
    Field | Type
    Name | text
    Code | text`,
  grants: `Role | Can | Entity | Where | Fields
    Admin | read, create, update | Thing, Shop
    Member | read | Thing | keeper = me | Name, Amount`,
};

const AWKWARD = [
  "00742",
  "3E5",
  "12345678901234567890",
  "=1+1",
  "+1",
  "-1",
  "@a",
  "'=a",
  "''",
  " =a",
  "\t=a",
  " ",
  "NULL",
  "a\r\nb\rc",
  '"',
  "_x000D_",
  "<&>",
  "\u0007",
  "😀",
  "sep=;",
  "```",
];
const optional = <Item>(items: fc.Arbitrary<Item>) => fc.option(items, { freq: 4 });

test("any list comes back unchanged from each format, into its own database and into a new one", async () => {
  const { app, admin, of } = await start(SPEC);
  const shops = [];
  for (const [name, code] of [
    ["Twin", "1"],
    ["Twin", "2"],
    ["1", "3"],
    ["A, B", "4"],
    ["A; B", "5"],
    [null, "6"],
  ])
    shops.push(await of("shop").add({ name, code }));
  const things = fc.record({
    phone: optional(fc.constant("+44 20 7946 0000")),
    amount: optional(fc.constantFrom("-8.25", "0.00", "9999999999999999.99", "1234.00")),
    weight: optional(fc.constantFrom("1.250", "999.001")),
    day: optional(fc.constantFrom("0001-01-01", "1900-02-28", "1900-03-01", "2026-03-04", "9999-12-31")),
    seen: optional(
      fc.constantFrom("2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z", "2026-03-01T09:30:59.999Z"),
    ),
    done: fc.boolean(),
    marks: fc.subarray(["A", "=B"]),
    shop: optional(fc.constantFrom(...shops)),
    shops: fc.shuffledSubarray(shops, { maxLength: 2 }),
  });
  const names = [...AWKWARD, ...fc.sample(fc.string({ minLength: 1 }), { seed: 7, numRuns: 20 })];
  for (const [index, thing] of fc.sample(things, { seed: 7, numRuns: names.length }).entries())
    await of("thing").add({ ...thing, name: names[index], notes: names[index] });
  const listed = async (client = admin) =>
    (await ok(records(client, "thing").list())).items.map(({ created_by, ...rest }) => rest);

  for (const format of EXPORT_FORMATS) {
    const exported = async (entity: string) =>
      (await admin.get(`/api/export/${entity}?format=${format}`)).bytes;
    const again = await importing(app.engine, "thing", await exported("thing"));
    expect([format, again.failures, again.unchanged]).toEqual([format, [], names.length]);
    const fresh = await start(SPEC);
    for (const entity of ["shop", "thing"]) {
      const options = {
        asIs: true,
        columns: { created_by: null },
        ...(format !== "json" && { columns: { "Erstellt von": null } }),
      };
      expect((await importing(fresh.app.engine, entity, await exported(entity), options)).failures).toEqual(
        [],
      );
    }
    const trimmed = (await listed()).map((thing) => ({ ...thing, name: thing.name?.trim() || null }));
    expect(await listed(fresh.admin)).toEqual(trimmed);
  }

  const rows = parse((await admin.get("/api/export/thing")).text, { columns: true });
  const texts = rows.flatMap(({ Amount, ...others }) => Object.values(others));
  expect(texts.filter((text) => /^\s*[=+\-@\t\r]/.test(String(text)))).toEqual([]);
  expect(rows.map(({ Amount }) => Amount)).toContain("-8.25");
});

test("an export is the list, under the user's grants, however many pages it has", async () => {
  const { app, admin } = await start(SPEC);
  const ann = await app.user("ann");
  const lines = Array.from(
    { length: 2100 },
    (_, index) => `n${index},${index % 7},${index < 5 ? ann.email : ""}`,
  );
  await importing(app.engine, "thing", ["Name,Amount,Keeper", ...lines].join("\n"));
  const all = await admin.get("/api/export/thing?format=json&sort=-amount");
  expect(new Set(all.body.map(({ id }) => id)).size).toBe(2100);
  expect(all.body.slice(0, 50)).toEqual((await ok(records(admin, "thing").list({ sort: "-amount" }))).items);

  const own = await ann.get(`/api/export/thing?${queryOf({ sort: "-amount" })}`);
  expect(own.headers.get("content-disposition")).toMatch(/^attachment; filename="?Thing\.csv/);
  const rows = parse(own.text);
  expect([rows.length - 1, rows[0].slice(1, 3), rows[0].length, rows[1][1]]).toEqual([
    5,
    ["Name", "Amount"],
    7,
    "n4",
  ]);
  expect(await outcome(ann.get("/api/export/shop"))).toBe("403 FORBIDDEN");
  expect(await outcome(ann.get("/api/export/thing?format=pdf"))).toBe("400 BAD_REQUEST@format");
  expect(await outcome(app.anonymous.get("/api/export/thing"))).toBe("401 UNAUTHENTICATED");

  const { ninefold } = projectFolder({ "app.md": specOf(SPEC) });
  const command = await ninefold(`export app.md thing --as ${ann.email} --sort -amount`, {
    env: { NINEFOLD_DB: app.databaseLocation },
  });
  expect(command).toMatchObject({ code: 0, stdout: own.text });
});

test("a record that moves in the order during an export comes exactly once", async () => {
  const { app, admin } = await start(SPEC);
  const names = Array.from({ length: 2002 }, (_, index) => `n ${index}`);
  await importing(
    app.engine,
    "thing",
    ["Name,Amount", ...names.map((name, index) => `${name},${index}`)].join("\n"),
  );
  const things = records(admin, "thing");
  const endOf = async (sort: string) => (await ok(things.list({ sort, limit: 1 }))).items[0].id;
  const [first, last] = [await endOf("amount"), await endOf("-amount")];

  const asked = { entity: "thing", format: "json", sort: "amount", search: "n" } as const;
  const { content } = await exportList(app.engine, operator("test"), asked);
  await app.engine.update(operator("test"), "thing", first, { amount: "9999" });
  await app.engine.update(operator("test"), "thing", last, { amount: "-1" });
  const exported = JSON.parse((await content.toArray()).join(""));
  expect(exported.map(({ name }) => name)).toEqual(names);
});

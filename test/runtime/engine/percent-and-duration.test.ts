import { afterAll, beforeAll, expect, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { uiOf } from "../../../src/ui/field-types/index.ts";
import { createFormats } from "../../../src/ui/values/formats.ts";
import { importing } from "../../services/transfer/support.ts";
import { startApp, type TestApp, type TestUser } from "../../support/app.ts";
import { ok, queryOf } from "./support.ts";

const SPECIFICATION = `# Timesheets

## 3. Entities and their fields

### Week

| Field | Type | Formula |
| - | - | - |
| Name | text | |
| Total | duration | sum(entries.time) |
| Usual | duration | mean(entries.time) |

### Entry

| Field | Type |
| - | - |
| Week | Week as entries |
| Time | duration |
| Billed | percent |
| Paid in | currency |

### Shift

| Field | Type |
| - | - |
| Length | duration |

### Rate

| Field | Type |
| - | - |
| Share | percent |
| Shift | Shift |
| Like | Rate |

## 5. Validation rules

| Entity | Rule | Error |
| - | - | - |
| Week | total <= duration("PT60H") | "{total} is too long." |
| Entry | billed <= 1 | "{billed} is too much." |
`;

let app: TestApp;
let admin: TestUser;

beforeAll(async () => {
  app = await startApp(SPECIFICATION);
  admin = await app.user("ann", ["Admin"]);
});
afterAll(() => app.close());

test("durations add up in hours, in rules, totals and messages", async () => {
  const week = await ok(admin.post("/api/records/week", { name: "First" }));
  expect(week).toMatchObject({ total: "PT0S", usual: null });
  for (const time of ["P1DT6H", "PT450M", "PT0.001S", null])
    await ok(admin.post("/api/records/entry", { week: week.id, time }));
  expect(await ok(admin.get(`/api/records/week/${week.id}`))).toMatchObject({
    total: "PT37H30M0.001S",
    usual: "PT12H30M",
  });
  const total = async (measure: string, where = "true") =>
    (await ok(admin.get(`/api/totals/entry?${queryOf({ measure, where })}`))).items[0].value;
  expect(await Promise.all(["sum", "mean", "max"].map((each) => total(`${each}:time`)))).toEqual([
    "PT37H30M0.001S",
    "PT12H30M",
    "PT30H",
  ]);
  expect([await total("sum:time", "false"), await total("mean:time", "false")]).toEqual(["PT0S", null]);
  const refused = await admin.post("/api/records/entry", { week: week.id, time: "PT24H" });
  expect(refused.body.detail).toBe("61:30 is too long.");
  expect((await admin.post("/api/records/entry", { billed: 1.125 })).body.detail).toBe("112.5% is too much.");
});

test.each([{ time: "37:30" }, { time: 5 }, { time: "P1M" }, { billed: "5%" }, { paid_in: "EUX" }])(
  "%j is refused",
  async (input) => {
    const { body } = await admin.post("/api/records/entry", input);
    expect(body.errors).toMatchObject([{ code: "INVALID", field: Object.keys(input)[0] }]);
  },
);

test.each([
  ["Billed,Time,Paid in\n12.5%,-0:01:30,chf\n", { billed: "0.125000", time: "-PT1M30S", paid_in: "CHF" }],
  ["Billed;Time\n12,5 %;PT2H\n", { billed: "0.125000", time: "PT2H" }],
  ["Billed (%),Time\n0.5,100:00\n", { billed: "0.005000", time: "PT100H" }],
  ['[{ "billed": 0.25 }]', { billed: "0.250000" }],
])("the file %j is read", async (file, expected) => {
  expect(await importing(app.engine, "entry", Buffer.from(file))).toMatchObject({ failures: [] });
  expect((await ok(admin.get("/api/records/entry?sort=-id&limit=1"))).items).toMatchObject([expected]);
});

test("a cell without its unit is refused, not guessed", async () => {
  const { failures } = await importing(app.engine, "entry", Buffer.from("Billed,Time\n0.5,1:00\n5%,7.5\n"));
  expect(JSON.stringify(failures)).toMatch(/with its sign.*hours and minutes/);
});

test.each([
  [{ kind: "percent", places: 6 }, ["12,5", "12,5 %"], "0.125000", "12,5\u00a0%", ["0,00001", "%"]],
  [{ kind: "duration" }, ["37:00", " 37 "], "PT37H", "37:00", ["7.30", "7,5", "7:60", "7:5"]],
] as const)("what people type for %j", (type, texts, value, shown, refused) => {
  const formats = createFormats("de-DE", "EUR");
  const control = uiOf(type).input(type, formats);
  if (control.kind !== "parsed") throw new Error("It is typed");
  for (const text of texts) expect(control.parse(text)).toEqual({ value });
  for (const text of refused) expect(control.parse(text)).toHaveProperty("parseError");
  expect(formats.value(type, value)).toBe(shown);
});

test.each([
  ["percent", "20%", "Write 0.2."],
  ["duration", "7:30", 'Write duration("PT7H30M").'],
  ["currency", "EUR", 'Write "EUR".'],
  ["currency", '"EURO"', 'Did you mean "EUR"?'],
])("a %s whose default is %s gets a suggestion", (type, given, suggestion) => {
  const table = `| Field | Type | Default |\n| - | - | - |\n| It | ${type} | ${given} |`;
  const { diagnostics } = compileSpec(`# A\n\n## 3. Entities and their fields\n\n### Thing\n\n${table}\n`);
  expect(diagnostics.filter(({ severity }) => severity === "error")).toMatchObject([{ line: 9, suggestion }]);
});

test.each(["Currency", "currency", "Duration", "percent"])("an entity keeps the type %s", (written) => {
  const table = `| Field | Type |\n| - | - |\n| It | ${written} |`;
  const label = written.replace(/^./, (first) => first.toUpperCase());
  const { model } = compileSpec(`# A\n\n## 3. Entities and their fields\n\n### ${label}\n\n${table}\n`);
  const name = label.toLowerCase();
  expect(model?.entities.get(name)?.fields.get("it")?.type).toEqual({ kind: "reference", entity: name });
});

test.each([
  ["P1D", "24:00", "0.125", "12.5%"],
  ["PT7H5M59.999S", "7:05", "1", "100%"],
  ["-PT30M", "-0:30", "0", "0%"],
])("%s is the title %s, and %s is %s", async (length, hours, share, percentage) => {
  const shift = await ok(admin.post("/api/records/shift", { length }));
  const like = await ok(admin.post("/api/records/rate", { share }));
  const made = await ok(admin.post("/api/records/rate", { shift: shift.id, like: like.id }));
  const { items } = await ok(admin.get(`/api/records/rate?${queryOf({ where: `id = "${made.id}"` })}`));
  for (const each of [made, items[0]])
    expect([each.shift.title, each.like.title]).toEqual([hours, percentage]);
});

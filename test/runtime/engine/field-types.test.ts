// Driven by the table of field types, so that a new type is tried on both databases without a line here.

import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { definitionOf, FIELD_KINDS, holdsList, valueTypeOf } from "../../../src/common/field-types/index.ts";
import { inputForm, readInput } from "../../../src/common/field-types/values.ts";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { sampleValue } from "../../../src/services/scenarios/sample-values.ts";
import { uiOf } from "../../../src/ui/field-types/index.ts";
import { amountKeyOf, currencyRule, keyRule } from "../../../src/ui/screens/key-rule.ts";
import { inCurrency } from "../../../src/ui/values/amounts.ts";
import { createFormats } from "../../../src/ui/values/formats.ts";
import { underContract } from "../../server/api-schema/contract.ts";
import { importing } from "../../services/transfer/support.ts";
import { startApp, type TestApp, type TestUser } from "../../support/app.ts";
import { ok, queryOf } from "./support.ts";

const WRITTEN = FIELD_KINDS.flatMap((kind) => definitionOf({ kind }).syntax.hints?.example ?? []);

const table = (rows: string[]) => ["| Field | Type | Formula |", "| - | - | - |", ...rows].join("\n");

/** Beside each field that can be a formula stand a stored copy of it, and one that each query works out. */
function rowsFor(kind) {
  const { syntax, takes } = definitionOf({ kind });
  if (!syntax.hints) return [];
  const [name, { example }] = [`f${WRITTEN.indexOf(syntax.hints.example)}`, syntax.hints];
  const copies = [
    `| ${name} stored | ${example} | ${name} |`,
    `| ${name} live | ${example} | if version > 0 then ${name} else null |`,
  ];
  return [`| ${name} | ${example} | |`, ...(takes.formula ? copies : [])];
}

const SPECIFICATION = `# Every type

## 1. What the product does and for whom

- Locale: de-DE
- Time zone: Pacific/Auckland
- Currency: KWD

## 3. Entities and their fields

### Thing

${table([...FIELD_KINDS.flatMap(rowsFor), '| Currency | currency | "KWD" |', "| Other | Thing as others | |", "| People | many User | |"])}

### Piece

${table(["| Thing | part of Thing as pieces | |"])}
`;

const { model } = compileSpec(SPECIFICATION);
const fieldsOf = (entity: string) => [...(model?.entities.get(entity)?.fields.values() ?? [])];
const declared = fieldsOf("thing").filter(({ system, formula }) => !system && !formula);
const typed = declared.filter(({ type }) => {
  const { holds, readOnlyBecause } = definitionOf(type);
  return holds === "values" && readOnlyBecause === null;
});
const cases = (fields) => fields.map((field) => [field.type.kind, field]);

/** Sample values, in the form that the API gives. */
const SAMPLES = Array.from({ length: 5 }, (_, index) =>
  Object.fromEntries(
    typed.map((field) => {
      const reading = readInput(field.type, sampleValue(field, index, 0, Date.UTC(2026, 3, 9)));
      return [
        field.name,
        "value" in reading ? inputForm(inCurrency(field.type, "KWD"), reading.value) : reading,
      ];
    }),
  ),
);

let app: TestApp;
let admin: TestUser;

beforeAll(async () => {
  app = await startApp(SPECIFICATION);
  admin = await app.user("ann", ["Admin"]);
  for (const sample of [...SAMPLES, {}]) await ok(admin.post("/api/records/thing", sample));
});
afterAll(() => app.close());

const list = async (query = {}) =>
  (await ok(admin.get(`/api/records/thing?${queryOf({ sort: "id", ...query })}`))).items;
const totals = (query) => admin.get(`/api/totals/thing?${queryOf(query)}`);

test("the specification has every kind, and each type's example gives that type", () => {
  const kinds = [...declared, ...fieldsOf("piece")].map(({ type }) => type.kind);
  expect(new Set(kinds)).toEqual(new Set(FIELD_KINDS));
  expect(kinds.slice(0, WRITTEN.length)).toEqual(
    FIELD_KINDS.filter((kind) => definitionOf({ kind }).syntax.hints),
  );
});

test("values come back as they were written, within the API's schemas, and formulas agree with them", async () => {
  const checked = await underContract(admin);
  const { items } = await ok(checked.get("/api/records/thing?sort=id"));
  expect(items.slice(0, -1)).toMatchObject(SAMPLES);
  for (const row of items) {
    for (const { name } of typed.filter(({ type }) => definitionOf(type).takes.formula))
      expect([row[`${name}_stored`], row[`${name}_live`]], name).toEqual([row[name], row[name]]);
  }
  const [created] = (await ok(admin.get(`/api/records/thing/${items[1].id}/history`))).items;
  for (const { name } of typed) expect(created.changes[name]?.to, name).toEqual(items[1][name]);
});

test.each(["csv", "xlsx", "json"])("an export as %s is imported again without a change", async (format) => {
  const { bytes } = await admin.get(`/api/export/thing?format=${format}`);
  expect(await importing(app.engine, "thing", bytes)).toMatchObject({
    failures: [],
    unchanged: SAMPLES.length + 1,
  });
});

describe.each(cases(declared))("%s", (_, { name, type, ruleType }) => {
  const { sortBy, measures, isList, isDate, holds } = definitionOf(type);

  test("the app offers only what the server does", async () => {
    const ui = uiOf(type);
    expect(isList).toBe(ruleType.kind === "list");
    expect([ui.isList, ui.holdsFiles, ui.time !== null]).toEqual([isList, holds === "files", isDate]);
    expect(ui.column.numeric).toBe(measures.includes("sum"));
    expect(ui.equalsRule !== null).toBe(sortBy !== null);
    if (ui.column.sortable) expect(sortBy).not.toBeNull();
  });

  test("it is sorted, grouped and totalled exactly if its definition says so", async () => {
    const status = (allowed: boolean) => (allowed ? 200 : 400);
    expect((await admin.get(`/api/records/thing?sort=${name}`)).status).toBe(status(sortBy !== null));
    expect((await totals({ by: `month:${name}` })).status).toBe(status(isDate));
    for (const measure of ["sum", "mean", "min", "max"] as const)
      expect((await totals({ measure: `${measure}:${name}` })).status).toBe(
        status(measures.includes(measure)),
      );

    const groups = await totals({ by: name });
    expect(groups.status).toBe(status(sortBy !== null));
    for (const { key, value } of groups.body.items ?? []) {
      const own = amountKeyOf(key);
      const where = own
        ? `${keyRule(name, type, own.amount)} and ${currencyRule(name, type, own.currency)}`
        : keyRule(name, type, key);
      expect(await list({ where }), where).toHaveLength(value);
    }
  });
});

test.each(cases(typed))("%s: what the app prints for editing, it reads back", (_, { name, type }) => {
  const formats = createFormats("de-DE", "KWD");
  const control = uiOf(type).input(inCurrency(type, "KWD"), formats);
  for (const { [name]: value } of SAMPLES) {
    expect(formats.value(type, value)).not.toMatch(/^$|\[object|undefined|NaN/);
    if (control.kind === "parsed") expect(control.parse(control.print(String(value)))).toEqual({ value });
  }
});

// Stored values are left alone where `keepsStored` is true, so a wrong answer would leave some that do not fit.
test("a migration skips only the conversions that would change nothing", () => {
  const pairs = typed.flatMap((from) => typed.map((to) => [from, to]));
  const skipped = pairs.filter(([from, to]) => valueTypeOf(to.type).migration.keepsStored(to.type, from));
  expect(skipped.length).toBeGreaterThan(typed.length);
  for (const [from, to] of skipped) {
    expect(holdsList(to.type)).toBe(holdsList(from.type));
    for (const { [from.name]: value } of SAMPLES)
      expect(readInput(to.type, value), `${from.type.kind} to ${to.type.kind}`).toEqual(
        readInput(from.type, value),
      );
  }
});

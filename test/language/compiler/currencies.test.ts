import { expect, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { specOf } from "../../runtime/engine/support.ts";

const entities = (row = "") => `### Order
  Field | Type | Formula
  Currency | currency
  Rate | decimal(6)
  Fee | money
  Total | money in currency | sum(lines.amount)
  ${row}
  ### Line
  Field | Type | Formula
  Order | part of Order as lines
  Count | integer
  Weight | decimal(3)
  Vat | percent
  Price | money in order.currency
  Amount | money in order.currency | count * price
  ### Invoice
  Field | Type
  Order | Order as invoices
  Due | money in order.currency
  ### Payment
  Field | Type
  Order | Order as payments
  Currency | currency
  Paid | money in currency`;

function diagnosticsOf(sections) {
  const source = specOf(sections);
  return compileSpec(source)
    .diagnostics.filter(({ code }) => code !== "incomplete")
    .map((each) => ({
      ...each,
      marked: source.split("\n")[each.line - 1].substr(each.column - 1, each.length),
    }));
}

test.each([
  ["Order", "total > 100", false],
  ["Order", "total >= old.total", false],
  ["Order", "sum(invoices.due) <= total", false],
  ["Order", "sum(Invoice[order = this].due) - total < lines[1].price * 2", false],
  ["Order", "every each in invoices satisfies each.due <= total", false],
  ["Order", "sum(payments[currency = this.currency].paid) <= total", false],
  ["Order", "total * rate <= fee", false],
  ["Order", 'currency != "USD" or total <= fee', false],
  ["Order", "every each in payments.paid satisfies each > 0", false],
  ["Payment", "currency = order.currency and paid <= order.total", false],
  ["Line", "weight * price <= order.total * 1.05", false],
  ["Order", "total <= fee", true],
  ["Order", "total <= fee * 1.05", true],
  ["Line", "weight * price <= order.fee", true],
  ["Line", '(now() - created_at) / @"PT1H" * price <= order.fee', true],
  ["Line", "price * (1 + vat) <= order.fee", true],
  ["Order", "total * 2 + fee > 0", true],
  ["Order", "sum(payments.paid) > 0", true],
  ["Order", "max(Invoice.due) > 0", true],
  ["Order", "total in payments.paid", true],
  ["Payment", "paid <= order.total", true],
])("of %s, %s mixes currencies: %s", (entity, rule, mixes) => {
  const found = diagnosticsOf({ entities: entities(), validations: `Entity | Rule\n${entity} | ${rule}` });
  expect(found).toMatchObject(mixes ? [{ code: "mixed-currencies", severity: "warning", marked: rule }] : []);
});

test("a validation that two currencies are the same counts for other rules", () => {
  const validations =
    "Entity | Rule\nPayment | currency = order.currency\nOrder | sum(payments.paid) <= total";
  expect(diagnosticsOf({ entities: entities(), validations })).toEqual([]);
});

test("a sum of amounts in its own currency stays a stored formula", () => {
  const { model } = compileSpec(specOf({ entities: entities() }));
  expect(model?.entities.get("order")?.fields.get("total")?.formula?.stored).toBe(true);
});

test.each([
  ["money in curency", "curency", '"Currency"'],
  ["money in rate", "rate", 'type "currency"'],
  ["money in lines.price", "lines", "references to one record"],
  ["money in EUR", "EUR", 'Formula "EUR"'],
  ["money in", "money in", "money in order.currency"],
])("the type %s is a mistake", (type, marked, suggestion) => {
  expect(diagnosticsOf({ entities: entities(`Tip | ${type} | total`) })).toMatchObject([
    { severity: "error", marked, suggestion: expect.stringContaining(suggestion) },
  ]);
});

test.each([
  ["pie", "Currency, Rate", "Rate"],
  ["table", "Currency, Rate, Fee", "Fee"],
  ["bar", "Currency, Rate in (0, x)", "x"],
  ["bar", "Rate in (30, 0)", "30, 0"],
  ["bar", "Currency in (0)", "0"],
  ["table", "Rate in (0, 1), Curency", "Curency"],
])("a %s by %s is a mistake", (chart, by, marked) => {
  const screens = `Screen | View\nFigures | dashboard\n### Figures\nTile | Chart | Of | By\nIt | ${chart} | Order | ${by}`;
  expect(diagnosticsOf({ entities: entities(), screens })).toMatchObject([{ severity: "error", marked }]);
});

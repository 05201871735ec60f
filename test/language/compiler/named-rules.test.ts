import { expect, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { expectMarked, LINE, modelOf, ORDER, spec, table } from "./support.ts";

function using(rule: string, ...named: string[]) {
  return {
    3: ORDER + LINE,
    5: table("Entity | Rule", `Order | ${rule}`),
    9: table("Name | Value", ...named),
  };
}

test.each([
  [
    "unknown-name",
    using("«big(this)»", "big(order) | order.totl > 5"),
    'In big(order), on line 35: Order has no field "totl". Did you mean "total"?',
  ],
  ["unknown-name", using("big(this)", "big(order) | «total» > 5"), "parameter.field"],
  ["unknown-name", using("«bigg»(this)", "big(order) | true"), 'Did you mean "big"?'],
  ["unknown-name", using("«big»", "big(order) | true"), "Write big(…)"],
  ["not-allowed-here", using("big()", "big() | «this».total > 5"), "Add a parameter"],
  ["wrong-type", using("«big(this, 1)»", "big(order) | true"), "Write big(order)."],
  ["syntax", using("big(this)", "big(order) | order.total «>»"), "Expected a value"],
  ["cycle", using("big(this)", "big(order) | «big(order)»"), "ancestors(record, field)"],
  ["cycle", using("a(1) > B", "a(x) | «x + B»", "B | a(2)"), "a() → B → a()"],
  ["duplicate", using("big(1, 2)", "«big(x, x)» | true"), "Two parameters"],
  ["reserved-name", using("big(1)", "«big(me)» | true"), "has a meaning"],
  ["bad-value", using("true", "«big(an order)» | true"), "is_late(invoice, days)"],
  [
    "not-allowed-here",
    using("true", "mine(user) | user = me", "A | «mine(null)»"),
    '"me" cannot be used in a constant',
  ],
  [
    "too-complex",
    using("true", "A | «count(for a in 1..2, b in 1..a * 6000 return 1)»"),
    "more than 10000 items",
  ],
  [
    "constant-condition",
    using("«owed(this)» > 0", "owed(order) | sum(Line[order = order].amount)"),
    'Give the outer "order" another name',
  ],
  [
    "unknown-name",
    using("count(ancestors(this, «owner»)) > 0", "A | 1"),
    "not a field of Order that refers to another Order",
  ],
  ["constant-condition", using("some n in «4..2» satisfies n > total", "A | 1"), "reverse(…)"],
  ["syntax", using("some n in «[1..2]» satisfies n > total", "A | 1"), "for x in 1..10"],
  ["syntax", using("total in 1«..»2", "A | 1"), "x in [1..10]"],
  ["syntax", using("true", "A | «1..2»"), "not a value by itself"],
])("%s, case %#", (code, sections, advice) => expectMarked(code, sections, advice));

test("a constant can use a named rule, which hides a function and captures no name", () => {
  const { constants } = modelOf(
    using(
      "true",
      "A | reverse(3)",
      "reverse(n) | n * B",
      "B | 2",
      "C | for x in [1, 2] return plus(x)",
      "plus(n) | sum(for x in [10] return x + n)",
      "D | count(upto(0)) + count(for i in 1..10000 return i * 2)",
      "upto(n) | for i in 1..n return i",
    ),
  );
  expect(["A", "C", "D"].map((name) => String(constants.get(name)?.value))).toEqual(["6", "11,12", "10000"]);
});

test("rules that double each other are refused at once", () => {
  const named = Array.from({ length: 60 }, (_, n) => `r${n + 1}(x) | r${n}(x) + r${n}(x)`);
  const { diagnostics } = compileSpec(spec(using("r60(total) > 0", "r0(x) | x", ...named)));
  expect(diagnostics.map(({ code }) => code)).toEqual(["too-complex"]);
});

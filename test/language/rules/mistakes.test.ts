import { describe, expect, it } from "vitest";
import { checkRule } from "../../../src/language/rules/check.ts";
import { closest, nameOf } from "../../../src/language/rules/names.ts";
import { BOOLEAN, listType, TEXT } from "../../../src/language/rules/types.ts";
import type { RuleContext } from "../../../src/language/rules/vocabulary.ts";
import { marked } from "./support/mistakes.ts";
import { CONTEXT, ruleOf } from "./support/schema.ts";

function expectMistakes(marks: string, codes: string, advice: string, context: Partial<RuleContext> = {}) {
  const found = marked((text) => checkRule(text, { ...CONTEXT, ...context }), marks);
  expect(found).toEqual({ result: null, marks, codes, advice: expect.stringContaining(advice) });
}

const MISTAKES: Record<string, [marked: string, advice: string][]> = {
  syntax: [
    ["count «==» 1", 'Write "=".'],
    ["urgent «&&» late", 'Write "and".'],
    ["urgent «OR» late", 'Write "or".'],
    ["count «<>» 1", 'Write "!=".'],
    ["state = «'Draft'»", 'Write "Draft".'],
    ["«not» urgent", "Write not(urgent)."],
    ["«!»urgent", "Write not(urgent)."],
    ["state «not» in OPEN", "not(x in list)"],
    ["due «is» null", "x = null"],
    ['title «contains» "a"', "contains(text, part)"],
    ["1 < count «<» 3", "cannot be chained"],
    ["count > 1«,»000", "without commas"],
    ["unit_price > «$»5", "plain number"],
    ["count «:=» 1", "only in an effect"],
    ["count «+»", 'Expected a value after "+".'],
    ["«»", "Expected a value."],
    ["«(»count + 1", "never closed"],
    ["count«)»", "closes nothing"],
    ['title = «"abc»', "never closed"],
    ['title = «"\\u0000"»', "NUL"],
    ["if urgent then «1»", "else null"],
    ["«[1..2]»", "is a test, not a list"],
    ["abs(«n»: 1)", "cannot be named"],
    ["{ a: 1, «a»: 2 }", "given twice"],
    ["some «me» in watchers satisfies true", "cannot name a variable"],
  ],
  "unknown-name": [
    ["«Unit price» > 1", 'Did you mean "unit_price"?'],
    ["«totl» > 1", 'Did you mean "total"?'],
    ["owner.«manger» = me", 'User has no field "manger". Did you mean "manager"?'],
    ["lines[«amont» > 0]", 'Did you mean "amount"?'],
    ["«linez»[amount > 0]", 'Did you mean "lines"?'],
    ["count(«Job line»)", 'Did you mean "Job_line"?'],
    ["urgent = «TRUE»", 'Did you mean "true"?'],
    ["state = «Draft»", '"Draft" with its quotes'],
    ["due < «today»", "Write today()"],
    ["«cuont»(lines)", 'Did you mean "count"?'],
    ["«round»(rate, 2)", 'Did you mean "round half up"?'],
    ["«starts_with»(title, title)", 'Did you mean "starts with"?'],
    ["lines.«length»", "Write count(lines)."],
    ["due.«week»", '"year", "month" or "day"'],
    ["«constructor»", "not a known name"],
    ["owner.«__proto__»", "no field"],
    ["«item» = 1", "not a known name"],
  ],
  "unknown-value": [
    ['state = «"draft"»', 'Did you mean "Draft"?'],
    ['«"Lost"» != state', 'Use "Draft", "In review" or "Done".'],
    ['state in ["Done", «"In reveiw"»]', 'Did you mean "In review"?'],
    ['state in ("Done", «"Lost"»)', "not one of the values"],
    ['«"Clark"» in me.roles', 'Did you mean "Clerk"?'],
    ['list contains(tags, «"Pink"»)', "not one of the values"],
    ['state = (if urgent then "Done" else «"Lost"»)', "not one of the values"],
    ["tags[1] in «OPEN»", '"Draft", in OPEN,'],
    ['day of week(due) = «"Munday"»', 'Did you mean "Monday"?'],
    ['date(«"2026-02-30"»)', "not a date"],
    ["«date(2026, 13, 1)»", "no such day"],
    ['duration(«"3 days"»)', '"P3D"'],
    ['«@"P1M1D"»', "not a duration"],
    ['«@"2026-01-01T00:00:00.0001Z"»', "milliseconds"],
    ['«@"2026-01-01T00:00:00+19:00"»', "offset"],
    ['matches(title, «"(a"»)', "not a pattern"],
    ['matches(title, "a", «"g"»)', "not flags"],
  ],
  "wrong-type": [
    ["matches(title, «notes»)", "cannot depend on data"],
    ['matches(title, "a", «team»)', "cannot depend on data"],
    ['«count = "3"»', "Write 3 without quotes."],
    ['«due > "2026-01-01"»', 'Write date("2026-01-01").'],
    ["«starts < today()»", "Write date(starts)."],
    ["«due = starts»", "Write date(starts)."],
    ["«due + 3»", 'duration("P1D") * 3'],
    ["«today() - due > 3»", 'duration("P1D") * 3'],
    ["«title + count»", "Write string(count)."],
    ["«lines.amount * 2»", "sum(lines.amount)"],
    ["«watchers + [owner]»", "concatenate(a, b)"],
    ["«owner = parent»", "a record of User and cannot be compared with a record of Job"],
    ['«state» < "Done"', "no order"],
    ["max(«children.state»)", "no order"],
    ['«tags» = "Red"', "x in tags"],
    ['«tags» in ["Red"]', "some x in tags"],
    ['"a" in «title»', "contains(title, …)"],
    ["«photo» = parent.photo", "only be compared with null"],
    ["«[]» = null", "cannot be compared"],
    ["urgent and «count»", "true or false"],
    ['if urgent then 1 else «"a"»', "another branch is a number"],
    ["[«lines»]", "cannot hold a list"],
    ["lines[«1.5»]", "a whole number"],
    ["lines[«amount»]", "as in [amount > 0]"],
    ["lines[«quantity» + 1]", 'cannot read "quantity" of the item'],
    ["sort by(children, «state»)", "have no order"],
    ["concatenate(watchers, «children»)", "another list is a list of User records"],
    ["reverse(«owner»)", "not a list"],
    ["distinct values(«papers»)", "cannot be compared"],
    ["ancestors(«children», parent)", "not one record"],
    ["for d in due..«starts» return d", "date(starts)"],
    ["working time(starts, ends, «title»)", "cannot depend on data"],
    ["lines[«0»]", "count from 1"],
    ["sum(«count»)", "not a list"],
    ["sum(«lines.title»)", "a list of numbers"],
    ["floor(rate, «0.5»)", "whole number"],
    ["«contains(title)»", "Write contains(text, part)."],
    ["can read(«title»)", "not a record"],
    ["«request.a + request.b»", "Say what the JSON holds"],
    ['«@"2026-01-01T00:00:00" - @"2026-01-01T00:00:00Z"»', "Only one"],
  ],
};

describe.each(Object.entries(MISTAKES))("%s", (code, scenarios) => {
  it.each(scenarios)("%s", (marks, advice) => expectMistakes(marks, code, advice));
});

it("reports every mistake of a rule, each once", () => {
  expectMistakes(
    '«totl» «==» 1 and state = «"Dome"» and «nope» between 1 and 2 and «late + 1» > 2',
    "unknown-name syntax unknown-value unknown-name wrong-type",
    "",
  );
  expectMistakes("«state» between 1 and 2", "wrong-type", "no order");
});

it.each(["BAD_CONSTANT > 1", "bad_field + 1", "parent.bad_field", "count(Bad_entity[x > 1])"])(
  "fails %s without repeating the mistake in its declaration",
  (text) => expect(checkRule(text, CONTEXT)).toEqual({ result: null, mistakes: [], warnings: [] }),
);

it.each([
  "owner = «me»",
  "«old».title",
  "«today»()",
  "«now»()",
  "«env».KEY",
  '«matches»(title, "a")',
  "«can read»(parent)",
  "count(«Job_line»)",
])("refuses %s where it is not allowed", (marks) => {
  expectMistakes(marks, "not-allowed-here", "cannot be used in a formula.", {
    allows: [],
    place: "a formula",
  });
});

it("holds a rule to the type that its place expects", () => {
  expectMistakes("«count»", "wrong-type", "but here it must be true or false", {
    expected: BOOLEAN,
    place: "a filter",
  });
  expectMistakes('[«"B"»]', "unknown-value", 'Use "A".', {
    expected: listType({ kind: "text", choices: ["A"] }),
  });
  expect(ruleOf("rate", { expected: { kind: "number", scale: 0 } }).type).toMatchObject({ scale: 6 });
  expect(ruleOf("null", { expected: listType(TEXT) })).toMatchObject({ value: [] });
  expect(ruleOf("request.ok", { expected: BOOLEAN })).toMatchObject({ kind: "json-as", type: BOOLEAN });
});

it.each([
  ["Unit price", "unit_price"],
  [" Größe (cm²)! ", "größe_cm²"],
  ["Cafe\u0301", "café"],
  ["कीमत", "कीमत"],
  ["__proto__", "proto"],
  ["?!", ""],
])("names the label %s", (label, name) => expect(nameOf(label)).toBe(name));

it.each([
  ["totla", "total"],
  ["TITLE", "title"],
  ["colour", null],
  ["x", null],
  ["total".repeat(100_000), null],
])("suggests a name, case %#", (word, meant) => expect(closest(word, ["title", "total", "a"])).toBe(meant));

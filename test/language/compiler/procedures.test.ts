import { expect, test } from "vitest";
import { alignTables } from "../../../src/common/syntax/align-tables.ts";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { expectMarked, modelOf, spec, table } from "./support.ts";

const order = (does: string, procedures: string, by = "Member |") => ({
  4: `### Order\n- Starts: Open\n- Ends: Done\n\n${table("Action | From | To | By | After | Does", `Close | Open | Done | ${by} | ${does}`)}\n${procedures}\n`,
});

test.for([
  ["unknown-name", "do tidy", "1. total := 1\n2. if true\n   1. «totl» := 2", 'Did you mean "total"?'],
  ["unknown-name", "do «tidi»", "1. total := 1", 'Did you mean "tidy"?'],
  ["unknown-name", "do «tidy» on owner", "1. total := 1", "User has no procedure"],
  ["unknown-name", "let x = 1; do tidy", "1. total := «x»", "not a known name"],
  ["unknown-name", "do tidy; total := «x»", "1. let x = 1", "not a known name"],
  ["wrong-type", "do tidy on «Order»", "1. total := 1", "not one record"],
  ["syntax", "do tidy", "1. total := 1\n2. «else»\n   1. total := 2", 'follows no "if"'],
  ["syntax", "do tidy", "1. «total := 1»\n   1. total := 2", "cannot have a nested list"],
  ["syntax", "do tidy", "1. «if total > 1»\n2. else\n   1. total := 2", "nest a list under it"],
  ["syntax", "do tidy", "1. if true\n   1. total := 1\n2. «else if false»\n   1. total := 2", "stands alone"],
  ["syntax", "do tidy", "1. let x «:=» 1\n2. total := x", "let name = value"],
  ["not-allowed-here", "do tidy", "1. let total = 1\n2. «total» := 2", "cannot be changed"],
  ["too-complex", "do tidy", "1. do more\n#### To more\n1. do «tidy» on this", "cannot use itself"],
  ["broken-markdown", "do tidy", "1. if true\n    1. total := 1\n  2. «total := 2»", "between two levels"],
  ["duplicate", "do tidy", "1. total := 1\n#### To «Tidy»\n1. total := 2", "already on line"],
])("%s: %s with %j", ([code, does, list, advice]) => {
  expectMarked(code, order(does, `#### To tidy\n\n${list}`), advice);
});

test("a procedure has me only where the effects that use it have", () => {
  const timer = 'timer | duration("P1D")';
  expectMarked("not-allowed-here", order("do tidy", "#### To tidy\n1. owner := «me»", timer), "a timer");
});

test("a used heading needs its list, and an unused list of effects is pointed out", () => {
  expectMarked("missing", order("do tidy", "#### To «tidy»\n\nJust do it."), "no numbered list");
  expectMarked("unused", order("", "#### To «tidy up»\n1. total := 1"), "do tidy_up");
});

test("such a heading over prose stays help, and a procedure does not become help", () => {
  const prose =
    "#### To close\n\n1. Open the order.\n2. Press Close, if it's there.\n\n#### To close\n1. Ask.";
  const text = spec(order("do tidy", `${prose}\n\n#### To tidy\n\n1. total := 1`));
  const { model, diagnostics } = compileSpec(text);
  expect(diagnostics).toEqual([]);
  const help = JSON.stringify(model?.entities.get("order")?.workflow?.help);
  expect(help).toMatch(/To close.*Press Close.*Ask/);
  expect(help).not.toMatch(/tidy|total/);
});

test("lists as editors and fmt leave them mean the same", () => {
  const does = (list: string) =>
    modelOf(alignTables(spec(order("do tidy", `#### To tidy\n\n${list}`))))
      .entities.get("order")
      ?.workflow?.actions.get("close")?.rows[0].does;
  const clean = does("1. if total > 1\n   1. total := total * 2\n2. due := null");
  expect(clean).toHaveLength(2);
  for (const list of [
    "1) if total > 1\n\t1) total := total \\* 2\n1) `due := null`",
    "1. if total > 1\n\n    - total := total\n      * 2\n\nAnd at last:\n\n2. due := null".replace(
      "\n      * 2",
      " *\n      2",
    ),
  ])
    expect(does(list), list).toEqual(clean);
});

test.for([
  [14, "more than 1000 effects"],
  [200, "more than 16 deep"],
] as const)("%i procedures that each use the next twice are refused", ([count, message]) => {
  const chain = Array.from(
    { length: count },
    (_, n) => `#### To p${n}\n1. do p${n + 1}\n2. do p${n + 1} on this`,
  );
  const { diagnostics } = compileSpec(
    spec(order("do p0", `${chain.join("\n")}\n#### To p${count}\n1. total := 1`)),
  );
  expect(diagnostics).not.toEqual([]);
  for (const each of diagnostics)
    expect(each).toMatchObject({ code: "too-complex", message: expect.stringContaining(message) });
});

import { expect, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { ORDER, specWith } from "../../services/documents/fixture.ts";

function compile({
  template = "Hello",
  keys = "",
  row = "Sheet | document | Order",
  does = "",
  attach = "",
  body = "Hi",
  product = "A test.",
}) {
  return compileSpec(
    specWith(
      {
        product,
        screens: `Screen | View | Of | Sort\n${row}\n### Sheet\n${keys}\n[[template]]`,
        entities: ORDER,
        states: does ? `### Order\n- On create: ${does}` : undefined,
        calls: `### Send\n- For: Order\n- On: create\n- Email: created_by\n- Subject: Hi\n${attach && `- Attach: ${attach}`}\n[[body]]`,
      },
      { template, body },
    ),
  );
}

/** The blocks, with each text as a string: `{}` for a value, and `*` and `/` around bold and italic. */
function blocksOf(template: string) {
  const { model, diagnostics } = compile({ template });
  expect(diagnostics).toEqual([]);
  const shown = ({ piece, bold, italic }) => {
    const marks = (bold ? "*" : "") + (italic ? "/" : "");
    return marks + (piece.text ?? "{}") + marks;
  };
  return JSON.parse(
    JSON.stringify(model.documents.get("sheet").body, (key, value) => {
      if (key === "list" || key === "cell") return undefined;
      return Array.isArray(value) && value[0]?.piece ? value.map(shown).join("") : value;
    }),
  );
}

test.each([
  ["{total * 2} and {total * 3}, _{name}_ {{x}}", [{ text: "{} and {}, /{}/ {x}" }]],
  [
    "**Total: {total}**\nnext<br>[site](https://a.example)",
    [{ text: "*Total: **{}*\nnext\nsite (https://a.example)" }],
  ],
  [
    "## {name}\n---\n3. a\n   - b",
    [{ level: 2 }, { kind: "rule" }, { start: 3, items: [[{ text: "a" }, { start: null }]] }],
  ],
  [
    '| Name | Value |\n|---|---|\n| - {name + "|"} | {total} |\n| a \\| b |\nAfter',
    [
      {
        head: ["Name", "Value"],
        align: ["left", "right"],
        rows: [
          ["- {}", "{}"],
          ["a | b", []],
        ],
      },
      { text: "After" },
    ],
  ],
  [
    "{table of lines[amount > 0]:\nWhat, order.supplier, Amount}\n\nNet {total}\nAll {total}\n\nPay {total} soon\n\n{total}",
    [
      { columns: [{ label: "What" }, { label: "Supplier" }, { align: "right" }] },
      { align: "right" },
      { align: "left" },
      { align: "left" },
    ],
  ],
  [
    "![a](./img/our%20logo.PNG)\nText {{table of x}}",
    [{ path: "img/our logo.PNG" }, { text: "\nText {table of x}" }],
  ],
])("the template %j", (template, blocks) => {
  expect(blocksOf(template)).toMatchObject(blocks);
});

test.each([
  ["en-US", "", "Letter"],
  ["de", "", "A4"],
  ["es-MX", "- Paper: a4", "A4"],
])("the paper for %s %s is %s", (locale, keys, paper) => {
  expect(compile({ product: `A test.\n- Locale: ${locale}`, keys }).model.documents.get("sheet").paper).toBe(
    paper,
  );
});

test.each([
  [{ template: "" }, "missing", "Sheet"],
  [{ template: "a\n\nb {nme}" }, "unknown-name", "nme"],
  [{ template: "{me.name}" }, "not-allowed-here", "me"],
  [{ template: "{env.SECRET}" }, "not-allowed-here", "env"],
  [{ template: "{link}" }, "not-allowed-here", "link"],
  [{ template: "See {table of lines: What}" }, "syntax", "See {table of lines: What}"],
  [{ template: "{table of lines}" }, "syntax", "{table of lines}"],
  [{ template: "{table of name: What}" }, "wrong-type", "name"],
  [{ body: "{table of lines: What, Amont}" }, "unknown-name", "Amont"],
  [{ template: "{table of Order: Lines}" }, "wrong-type", "Lines"],
  [{ template: "[Note]: {note}" }, "syntax", "[Note]:"],
  [{ template: "| a |\n|---|\n| b | c |" }, "broken-table", "| b | c |"],
  ...["../logo.png", "/etc/logo.png", "https://a.example/logo.png", "logo.svg", "a/../../b.png"].map(
    (path) => [{ template: `![a](${path})` }, "bad-value", path],
  ),
  [{ template: "![a]({name}.png)" }, "bad-value", "![a]({name}.png)"],
  [{ keys: "- Paper: A3" }, "bad-value", "A3"],
  [{ row: "Sheet | list | Order", keys: "- Paper: A4" }, "no-meaning", "Paper"],
  [{ row: "Sheet | document | Order | Name" }, "no-meaning", "Name"],
  [{ row: "Sheet | document | Line" }, "not-allowed-here", "Line"],
  [
    { row: "Sheet | document | Ordr", does: "copy := document(sheet)", attach: "Sheet" },
    "unknown-name",
    "Ordr",
  ],
  [{ does: "copy := document(shet)" }, "unknown-name", "shet"],
  [{ does: "name := document(sheet)" }, "wrong-type", "document(sheet)"],
  [{ does: "copy := if true then document(sheet) else null" }, "not-allowed-here", "document(sheet)"],
  [{ row: "Sheet | document | Supplier", does: "copy := document(sheet)" }, "wrong-type", "document(sheet)"],
  [{ row: "Sheet | document | Supplier", attach: "Sheet" }, "wrong-type", "Sheet"],
  [{ attach: "Copy, Shet" }, "unknown-name", "Shet"],
  [{ attach: "Supplier.Name" }, "wrong-type", "Supplier.Name"],
])("%j is one mistake", (given, code, words) => {
  const { diagnostics, source } = compile(given);
  const lines = source.split("\n");
  const found = diagnostics.map((each) => [
    each.code,
    lines[each.line - 1].substr(each.column - 1, each.length),
  ]);
  expect(found).toEqual([[code, words]]);
});

test("a block quote under any other screen is still its help text", () => {
  const { model } = compile({ row: "Sheet | list | Order", template: "Mind {this}." });
  expect(JSON.stringify(model.screens[0].help)).toContain("Mind {this}.");
});

test("one text compiles to the same effects each time, so that a migration finds no change in them", () => {
  const given = { template: "{table of lines: What, Order}\n\n{Order}", does: "copy := document(sheet)" };
  const [one, other] = [compile(given), compile(given)].map(
    ({ model }) => model.entities.get("order").onCreate,
  );
  expect(one).toEqual(other);
});

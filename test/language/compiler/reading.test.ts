import { describe, expect, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { SECTIONS } from "../../../src/language/compiler/sections.ts";
import { EXAMPLE, modelOf, ORDER, spec, table } from "./support.ts";

const TEXT = EXAMPLE.replace("One claim covers", "One café claim for €5 covers");
const curly = TEXT.replace(/"([^"\n]*)"/g, "“$1”").replaceAll("'", "’");
const utf16 = (text: string) => Buffer.from(text, "utf16le");

test.each<[string, string | Uint8Array]>([
  ["a byte-order mark", Buffer.from(`\ufeff${TEXT}`)],
  ["CRLF", TEXT.replaceAll("\n", "\r\n")],
  ["CR", TEXT.replaceAll("\n", "\r")],
  ["curly quotes", curly],
  ["no-break spaces", TEXT.replaceAll(" ", "\u00a0")],
  ["tabs", TEXT.replaceAll(" |", "\t|")],
  ["decomposed accents", TEXT.normalize("NFD")],
  ["UTF-16", utf16(`\ufeff${curly.replaceAll("\n", "\r\n")}`)],
  ["UTF-16, big-endian", utf16(`\ufeff${TEXT}`).swap16()],
  ["other bullets", TEXT.replace(/^- /gm, "* ")],
  ["bold keys", TEXT.replace(/^- ([\w ]+):/gm, "- **$1:**")],
  ["backticks around cells", TEXT.replace(/\| ([^|\n]*[^ |\n-]) +(?=\|)/g, "| `$1` ")],
  ["no padding", TEXT.replace(/ *\| */g, "|")],
  [
    "headings in capitals, without numbers",
    TEXT.replace(/^## \d\. (.*)/gm, (_, title) => `## ${title.toUpperCase()} ##`),
  ],
  ["headings with the wrong numbers", TEXT.replace(/^## \d/gm, "## 1")],
  ["headings in other words", TEXT.replace(/^## (\d)\..*/gm, "## $1) Abschnitt")],
  ["comments in cells", TEXT.replaceAll("| yes ", "| yes <!-- a | b --> ")],
])("the example reads the same with %s", (_, input) => {
  expect({ ...modelOf(input), source: "" }).toEqual({ ...modelOf(TEXT), source: "" });
});

test.each([
  ["Windows-1252", Buffer.from("# Caf\xe9\n", "latin1")],
  ["UTF-16 without a mark", utf16(TEXT)],
])("a file in %s is refused, with the way to convert it", (_, input) => {
  expect(compileSpec(input).diagnostics[0]).toMatchObject({
    code: "not-text",
    suggestion: expect.stringContaining("fmt --encoding"),
  });
});

describe("gaps", () => {
  const all = (body: string) =>
    `# Shop\n${SECTIONS.map(({ number, title }) => `## ${number}. ${title}\n\n${body}\n`).join("\n")}`;
  const NINE = [1, 2, 3, 4, 5, 6, 7, 8, 9];

  test.each([
    ["not shown", NINE],
    ["_Not shown._", NINE],
    ["TBD: ask the owner", NINE],
    ["(unknown)", NINE],
    ["<!-- later -->", NINE],
    ["Unknown visitors may order.", NINE.slice(1)],
    ["None of this is settled.", NINE.slice(1)],
    ["none", []],
    ["None. There is no need.", []],
  ])("nine sections that say %s", (body, gaps) => {
    const compiled = compileSpec(all(body));
    expect(compiled).toMatchObject({ gaps, diagnostics: [], model: { gaps } });
    expect([...(compiled.model?.entities.keys() ?? [])]).toEqual(["user"]);
  });

  test("a section that is left out, or whose table is empty", () => {
    expect(modelOf({ 1: "- Currency: EUR", 6: table("Role | Can | Entity") }).gaps).toEqual([
      2, 4, 5, 6, 7, 8, 9,
    ]);
  });
});

describe("prose", () => {
  test.each([
    "- Buyers: they place orders and pay for them.",
    "- Managers: approve orders",
    "- Email: every buyer gets a receipt",
    "- Currency conversion",
    "- See https://example.com/help",
    "Either this | or that.",
    "```\n- Currency: EUR\n| Name | Value |\n|-|-|\n```",
  ])("%s stays prose", (prose) => {
    const { diagnostics, model } = compileSpec(spec({ 1: prose }));
    expect(diagnostics).toEqual([]);
    expect(model).toMatchObject({ currency: "USD", purpose: [{}] });
  });

  test("any other ## may hold tables and lists of its own", () => {
    const appendix = "## Notes on roles\n- For: later\n\n| Role | Person |\n|-|\n| a | b | c |";
    expect(compileSpec(spec({}) + appendix).diagnostics).toEqual([]);
  });

  test("it becomes a tree without HTML, comments or unsafe links", () => {
    const links = "[a](https://example.com) [b](javascript:alert(1)) [c](//example.com) [d](/mine)";
    expect(
      modelOf({ 1: `**Sell** <b>it</b><!-- secret -->\n\n<script>x</script>\n\n${links}` }).purpose,
    ).toEqual([
      { tag: "p", children: [{ tag: "strong", children: ["Sell"] }, " ", "it"] },
      {
        tag: "p",
        children: [
          { tag: "a", href: "https://example.com", children: ["a"] },
          " ",
          "b",
          " ",
          "c",
          " ",
          { tag: "a", href: "/mine", children: ["d"] },
        ],
      },
    ]);
  });

  test("a row in a comment is not read, and does not end its table", () => {
    const rows = `${table("Name | Value | Notes", "A | 1 | why")}<!--\n| B | 2 |\n-->\n| C | 3 |`;
    expect([...modelOf({ 9: rows }).constants.keys()]).toEqual(["A", "C"]);
  });

  test("underlined headings are headings", () => {
    const model = modelOf(`Specification: Shop\n====\n\nEntities\n----\n${ORDER}`);
    expect([model.name, ...model.entities.keys()]).toEqual(["Shop", "order", "user"]);
  });
});

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { verify } from "../../src/verify/verify.ts";
import { modelOf, type Sections, spec, table } from "../language/compiler/support.ts";

// In each specification, «flawed¦sound» gives the two twins, and ✗ marks the line of a finding.

const FIELDS = ["Subject | text | ", "Total | money | ", "Cost | money | ", "Checker | User | "];
const order = (...more: string[]) => `### Order\n${table("Field | Type | Formula", ...FIELDS, ...more)}`;

const flow = (...rows: string[]) =>
  `### Order\n- Starts: Draft\n- Ends: Done\n\n${table("Action | From | To | By | When | Does", ...rows)}`;
const FINISH = "Finish | Draft | Done | Clerk | | ";

const rules = (...rows: string[]) => table("Entity | Rule | On | Error", ...rows);

const OPEN = "Clerk | read, create, update | Order | | ";
const access = (grants: string[], ...promises: string[]) =>
  [
    table("Role | Who", "Clerk | Sells", "Boss | Decides"),
    table("Role | Can | Entity | Where | Fields", ...grants),
    promises.length > 0 ? table("Promise | Entity | Never | When", ...promises) : "",
  ].join("\n");

const CASES: [name: string, sections: Sections, ...findings: [code: string, words: string][]][] = [
  [
    "a state that is never reached",
    {
      4: flow(
        FINISH,
        "✗✗Hold | Draft | Held | Clerk | total > 9 and total < «5¦50» | ",
        "Free | Held | Done | Clerk | | ",
      ),
    },
    ["dead-action", "Nobody can take Hold: its When can never be true"],
    ["unreachable-state", "No Order ever reaches Held"],
  ],
  [
    "a state that cannot be left",
    {
      4: flow(
        FINISH,
        "Hold | Draft | Held | Clerk | | checker := me",
        "✗✗Free | Held | Done | Clerk | checker «=¦!=» null | ",
      ),
    },
    ["dead-action", "Nobody can take Free"],
    ["dead-end", "No Order can leave Held"],
  ],
  [
    "a When that bars the only person whom it allows",
    {
      3: order("Payer | User | "),
      4: flow(
        "Hold | Draft | Held | Clerk | | checker := me; payer := «me¦created_by»",
        "Drop | Held | Done | Clerk | | ",
        "✗Free | Held | Done | Clerk | payer = me and checker != me | ",
      ),
    },
    ["dead-action", "Nobody can take Free"],
  ],
  [
    "a When that a validation rules out",
    {
      4: flow(FINISH, "✗Refund | Draft | Done | Clerk | total < 0 | "),
      5: rules("Order | total > «0¦-10» | | "),
    },
    ["dead-action", "Nobody can take Refund: its When can never be true"],
  ],
  [
    "an action on a record that nobody may read then",
    {
      4: flow(
        FINISH,
        "Hold | Draft | Held | Clerk | | ",
        "✗Drop | Draft, Held | Done | Clerk | | ",
        "Lapse | Held | Done | auto | total > 5 | ",
      ),
      6: access(['Clerk | read, create | Order | «state = "Draft"¦» | ']),
    },
    ["dead-action", "Nobody can take Drop from Held: whoever By and When allow may not read"],
  ],
  [
    "an action whose role cannot read the record",
    {
      4: flow("✗Finish | Draft | Done | Boss | | "),
      6: access([OPEN, 'Boss | read | Order | state «=¦!=» "Done" | ']),
    },
    ["dead-action", "Boss cannot take Finish: that role may not read the Order while it is Draft"],
  ],
  [
    "a row that an earlier one hides",
    {
      4: flow(
        "Finish | Draft | Done | Clerk | total > «10¦1000» | ",
        "✗Finish | Draft | Done | Clerk | total > 100 | cost := 1",
      ),
    },
    ["hidden-row", "This row of Finish is never taken"],
  ],
  [
    "validations that contradict each other",
    { 5: rules("Order | total > 10 | | ", "Order | cost > 0 | | ", "✗Order | total < «10.01¦10.02» | | ") },
    ["contradiction", "contradicts the one on line"],
  ],
  [
    "validations that contradict each other at one action",
    {
      4: flow(FINISH),
      5: rules("Order | total > 10 | «Finish¦create» | ", "✗Order | total < 5 | Finish | "),
    },
    ["contradiction", "cannot be true together"],
  ],
  [
    "a validation that cannot be true",
    { 5: rules("✗Order | total > 5 «and¦or» total < 2 | | ") },
    ["contradiction", "This validation can never be true"],
  ],
  [
    "a grant whose Where cannot be true",
    { 6: access([OPEN, "✗Boss | read | Order | total > 5 and total < «2¦20» | "]) },
    ["dead-grant", "Boss can never read an Order by this grant: its Where can never be true"],
  ],
  [
    "a create grant that a validation always defeats",
    {
      5: rules("Order | total != null | create | "),
      6: access(["Clerk | read, update | Order | | ", "✗Boss | create | Order | | Subject«¦, Total»"]),
    },
    ["dead-grant", "Boss can never create an Order by this grant"],
  ],
  [
    "a formula made from a hidden field",
    {
      3: order("✗Margin | money | total - cost"),
      6: access([OPEN, "Boss | read | Order | | Total, Margin«¦, Cost»"]),
    },
    ["exposed-by-formula", "Margin is made from Cost of Order, and so can show Boss"],
  ],
  [
    "a formula made from a hidden record",
    {
      3: `${order("Deal | Deal | ", "✗Rate | money | deal.price")}\n### Deal\n${table("Field | Type", "Price | money")}`,
      6: access([OPEN, "Clerk | read, create | Deal | «created_by = me¦» | "]),
    },
    ["exposed-by-formula", "Rate is made from Price of Deal, and so can show Clerk"],
  ],
  [
    "a grant to Anyone",
    { 6: access([OPEN, "✗«Anyone¦Member» | read | Order | | Subject"]) },
    ["public", "Anyone, without signing in, can read any Orders: Subject."],
  ],
  [
    "an action for Anyone",
    {
      4: flow("✗Finish | Draft | Done | Anyone | | "),
      6: access([OPEN, "✗Anyone | read | Order | «total > 0¦created_by = me» | Subject"]),
    },
    ["public", "can take Finish on Orders"],
    ["public", "can read some Orders"],
  ],
  [
    "an unused constant",
    { 5: rules("Order | total < «500¦CEILING» | | "), 9: table("Name | Value", "✗CEILING | 500") },
    ["unused", "Nothing uses the constant CEILING"],
  ],
  [
    "an unused error",
    { 5: rules("Order | total < 500 | | «¦TOO_DEAR»"), 8: table("Code | Message", "✗TOO_DEAR | Too dear.") },
    ["unused", "Nothing gives the error TOO_DEAR"],
  ],
  [
    "an unused call",
    {
      4: flow("Finish | Draft | Done | Clerk | | «¦call tell»"),
      7: "### ✗Tell\n- For: Order\n- Request: POST {env.SHOP_URL}/orders",
    },
    ["unused", "Nothing makes the call Tell"],
  ],
  [
    "a promise whose When cannot be true",
    { 6: access([OPEN], "✗Kept | Order | delete | total > 5 and total < «2¦20»") },
    ["vacuous-promise", "its When can never be true"],
  ],
  [
    "a promise about a state that is never reached",
    {
      4: flow(
        FINISH,
        "✗✗Hold | Draft | Held | Clerk | total > 9 and total < «5¦50» | ",
        "Free | Held | Done | Clerk | | ",
      ),
      6: access([OPEN], '✗Kept | Order | delete | state = "Held"'),
    },
    ["dead-action", "Nobody can take Hold"],
    ["unreachable-state", "Held"],
    ["vacuous-promise", "its When can never be true"],
  ],
  [
    "a promise about an action that nobody can take",
    {
      4: flow(FINISH, "✗Waive | Draft | Done | Clerk | total < 5 and total > «9¦1» | "),
      6: access([OPEN], "✗Small | Order | Waive | total > 100"),
    },
    ["dead-action", "Nobody can take Waive"],
    ["vacuous-promise", "nobody can ever take Waive"],
  ],
];

/** The compiler finds what is plain from the tables alone, and the verifier the rest. */
async function findingsOf(text: string) {
  const { diagnostics } = await verify(modelOf(text));
  return [...compileSpec(text).diagnostics, ...diagnostics].sort((a, b) => a.line - b.line);
}

describe.each(CASES)("%s", (_, sections, ...findings) => {
  const marked = spec({ 3: order(), 6: access([OPEN]), ...sections });
  const twin = (which: string) => marked.replace(/«(.*?)¦(.*?)»/g, which).replaceAll("✗", "");
  const lines = marked.split("\n").flatMap((text, index) => [...text.matchAll(/✗/g)].map(() => index + 1));

  test("is found", async () => {
    expect(await findingsOf(twin("$1"))).toMatchObject(
      findings.map(([code, words], index) => ({
        code,
        line: lines[index],
        message: expect.stringContaining(words),
      })),
    );
  });

  test("is not found in its sound twin", async () => expect(await findingsOf(twin("$2"))).toEqual([]));
});

test("a create grant that leaves out a required field, since an effect sets it later, gets a warning", async () => {
  const text = readFileSync(new URL("cases/proofs/useless-grant.md", import.meta.url), "utf8");
  expect(await findingsOf(text)).toMatchObject([
    {
      code: "dead-grant",
      message:
        "Member can never create an Attendance by this grant: it does not let them fill in Status, which is required.",
      suggestion: expect.stringContaining('"all, Status"'),
    },
  ]);
});

test.each(["expenses", "helpdesk", "orders", "procurement"])(
  "the %s example gets no warning, and its promises are proved",
  async (name) => {
    const { promises, diagnostics } = await verify(
      modelOf(readFileSync(new URL(`../../examples/${name}.md`, import.meta.url))),
    );
    expect(diagnostics.filter(({ severity }) => severity !== "note")).toEqual([]);
    expect(new Set(promises.map(({ result }) => result))).toEqual(new Set(["proved"]));
  },
);

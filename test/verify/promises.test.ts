import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, describe, expect, test, vi } from "vitest";
import { type CheckOptions, check } from "../../src/cli/check.ts";
import { verify } from "../../src/verify/verify.ts";
import { modelOf, type Sections, spec, table } from "../language/compiler/support.ts";

// In each specification, «flawed¦sound» gives the two twins, and ‹name› names a line. A step of a
// story is some of its words, then the names of all the lines that it must cite.

const entity = (label: string, ...fields: string[]) =>
  `### ${label}\n${table("Field | Type | Formula", ...fields)}\n`;
const order = (...more: string[]) => entity("Order", "Total | money | ", ...more);
const LINES = order() + entity("Line", "Order | part of Order as lines | ", "Amount | money | ");
const PAYMENTS = order("Paid | boolean | ") + entity("Payment", "Order | Order as payments | ");

const actions = (...rows: string[]) => table("Action | From | To | By | When | After | Asks | Does", ...rows);
const flow = (...rows: string[]) => `### Order\n- Starts: Draft\n\n${actions(...rows)}\n`;
const FINISH = "‹finish›Finish | Draft | Done | Clerk | | | | ";

const BASIC = ["‹make›Clerk | create | Order | | ", "‹see›Clerk | read | Order | | "];
const access = (promise: string, ...grants: string[]) =>
  [
    table("Role | Who", "Clerk | Sells"),
    table("Role | Can | Entity | Where | Fields", ...grants),
    table("Promise | Entity | Never | When", `‹promise›Kept | Order | ${promise}`),
  ].join("\n");

const FROZEN = 'update Total | state = "Done"';
const CREATES = "creates Order 1‹make›";
const FINISHES = "takes Finish on Order 1‹finish›‹see›";

const CASES: Record<string, [sections: Sections, ...story: string[]]> = {
  create: [
    { 6: access("create | total > 100", "‹make›Clerk | create | Order | total <= «100.01¦100» | ") },
    "creates Order 1 with Total 100.01‹make›‹promise›",
  ],
  read: [
    {
      6: access(
        "read | created_by != me",
        "‹make›Clerk | create | Order | | ",
        "‹see›Clerk | read | Order | «¦created_by = me» | ",
      ),
    },
    CREATES,
    "reads Order 1‹see›‹promise›",
  ],
  "read of a field, through a formula": [
    {
      3: order("Double | money | total * 2", "Note | text | "),
      6: access(
        'read Total | not("Clerk" in me.roles)',
        ...BASIC,
        "‹peek›Member | read | Order | | Note«, Double¦»",
      ),
    },
    CREATES,
    "reads Double of Order 1‹peek›‹promise›",
  ],
  "update, by an edit": [
    {
      6: access(
        "update | created_by != me",
        ...BASIC,
        "‹edit›Clerk | update | Order | «¦created_by = me» | ",
      ),
    },
    CREATES,
    "edits Order 1‹edit›‹promise›",
  ],
  delete: [
    {
      4: flow(FINISH),
      6: access('delete | state = "Done"', ...BASIC, '‹drop›Clerk | delete | Order | «¦state = "Draft"» | '),
    },
    CREATES,
    FINISHES,
    "deletes Order 1‹drop›‹promise›",
  ],
  "an action": [
    {
      4: flow("‹finish›Finish | Draft | Done | Clerk | «¦created_by != me» | | | "),
      6: access("Finish | created_by = me", ...BASIC),
    },
    CREATES,
    `${FINISHES}‹promise›`,
  ],
  "exist, which needs an invariant of an earlier state": [
    {
      3: order("Checker | User | "),
      4: flow(
        "‹check›Check | Draft | Checked | Clerk | | | | checker := «null¦me»",
        "‹finish›Finish | Checked | Done | Clerk | | | | ",
      ),
      6: access('exist | state = "Done" and checker = null', ...BASIC),
    },
    CREATES,
    "takes Check on Order 1‹check›‹see›",
    `${FINISHES}‹promise›`,
  ],
  "an edit of parts": [
    {
      3: LINES,
      4: flow(FINISH),
      6: access('update Lines | state = "Done"', ...BASIC, "‹edit›Clerk | update | Order | | «Lines¦Total»"),
    },
    CREATES,
    FINISHES,
    "edits Order 1, setting Lines‹edit›‹promise›",
  ],
  "an action's effect": [
    {
      4: flow(FINISH, "‹waive›Waive | «Done¦Draft» | | Clerk | | | | total := 0"),
      6: access(FROZEN, ...BASIC),
    },
    CREATES,
    FINISHES,
    "takes Waive on Order 1‹waive›‹see›‹promise›",
  ],
  Asks: [
    { 4: flow(FINISH, "‹amend›Amend | «Done¦Draft» | | Clerk | | | Total | "), 6: access(FROZEN, ...BASIC) },
    CREATES,
    FINISHES,
    "takes Amend on Order 1 with Total‹amend›‹see›‹promise›",
  ],
  "another entity's effect": [
    {
      3: PAYMENTS,
      4: `${flow(FINISH)}### Payment\n- On create: if order.state «=¦!=» "Done" (order.total := 0)`,
      6: access(FROZEN, ...BASIC, "‹pay›Clerk | create | Payment | | "),
    },
    CREATES,
    FINISHES,
    "creates Payment 1 with Order Order 1‹pay›‹promise›",
  ],
  "a for": [
    {
      3: order() + entity("Sale", "Name | text | "),
      4: `${flow(FINISH)}### Sale\n- On create: for each in Order (if each.state «=¦!=» "Done" (each.total := 0))`,
      6: access(FROZEN, ...BASIC, "‹sale›Clerk | create | Sale | | "),
    },
    CREATES,
    FINISHES,
    "creates Sale 1‹sale›‹promise›",
  ],
  "take, which skips By": [
    {
      3: PAYMENTS,
      4: `${flow(FINISH)}### Payment\n- On create: take finish on order`,
      6: access(
        'Finish | not("Clerk" in me.roles)',
        ...BASIC,
        "Member | read | Order | | ",
        "‹pay›«Member¦Clerk» | create | Payment | | ",
      ),
    },
    CREATES,
    "creates Payment 1‹pay›‹promise›",
  ],
  "On update": [
    {
      3: order("Note | text | "),
      4: `### Order\n- Starts: Draft\n- On update: if note != old.note «¦and state = "Draft" »(total := 0)\n\n${actions(FINISH)}`,
      6: access(FROZEN, ...BASIC, "‹edit›Clerk | update | Order | | Note"),
    },
    CREATES,
    FINISHES,
    "edits Order 1, setting Note‹edit›‹promise›",
  ],
  auto: [
    {
      4: flow("Pass | Draft | Done | auto | total < «200¦100» | | | "),
      6: access('exist | state = "Done" and total > 100', ...BASIC),
    },
    "It is now Done‹make›‹promise›",
  ],
  "a timer": [
    {
      4: flow('‹lapse›Lapse | Draft | Done | timer | «¦total <= 100» | duration("P3D") | | '),
      6: access('exist | state = "Done" and total > 100', ...BASIC),
    },
    CREATES,
    "later, the timer Lapse fires on Order 1‹lapse›‹promise›",
  ],
  "a call's Then": [
    {
      3: order("Quote | money | "),
      4: flow(`${FINISH}call price`),
      6: access(FROZEN, ...BASIC),
      7: "### ‹call›Price\n- For: Order\n- Request: POST {env.SHOP_URL}/prices\n- Then: «total¦quote» := response.price",
    },
    CREATES,
    FINISHES,
    "The call Price for Order 1 is answered with‹call›‹promise›",
  ],
  Receive: [
    {
      6: access("exist | total > 100", "Clerk | read | Order | | "),
      7: "### ‹hook›Intake\n- Receive: /hooks/intake\n- Verify with: env.SHOP_SECRET\n- Then: create Order { total: «request.total¦100» }",
    },
    'The webhook Intake arrives with {"total":‹hook›‹promise›',
  ],
  "a webhook's header": [
    {
      6: access("exist | total > 100", "Clerk | read | Order | | "),
      7: '### ‹hook›Intake\n- Receive: /hooks/intake\n- Verify with: github env.SHOP_SECRET\n- When: headers["X-Kind"] = "large" and request.kind = "small"\n- Then: create Order { total: if headers["x-kind"] = "«large¦small»" then 101 else 1 }',
    },
    'The webhook Intake arrives with {"kind":"small"} and the headers {"x-kind":"large"}‹hook›‹promise›',
  ],
  "Admin's edit of a User between steps": [
    {
      3: entity("User", "Manager | User | ") + order("Checker | User | "),
      4: flow("‹finish›Finish | Draft | Done | Clerk | created_by.manager = me | | | checker := me"),
      6: access('exist | state = "Done" and checker «!= created_by.manager¦= null»', ...BASIC),
    },
    CREATES,
    FINISHES,
    "setting Manager‹promise›",
  ],
  "someone who is their own manager": [
    {
      3: entity("User", "Manager | User | ") + order(),
      4: flow(
        "‹finish›Finish | Draft | Done | Clerk | created_by.manager = me«¦ and created_by != me» | | | ",
      ),
      6: access("Finish | created_by = me", ...BASIC),
    },
    CREATES,
    `${FINISHES}‹promise›`,
  ],
  "a record that refers to itself": [
    {
      3: order("Twin | Order | "),
      4: flow(
        '‹finish›Finish | Draft | Done | Clerk | twin.state = "Draft"«¦ and twin != this» | | | total := 1; twin.total := 2',
      ),
      6: access(
        'exist | state = "Done" and total = 2',
        ...BASIC,
        '‹edit›Clerk | update | Order | state = "Draft" | Twin',
      ),
    },
    CREATES,
    "edits Order 1, setting Twin Order 1‹edit›",
    `${FINISHES}‹promise›`,
  ],
};

const NAME = /‹\w+›/g;

const markedText = (sections: Sections) => spec({ 3: order(), ...sections });
const twin = (sections: Sections, which: "flawed" | "sound") =>
  markedText(sections)
    .replace(/«(.*?)¦(.*?)»/g, which === "flawed" ? "$1" : "$2")
    .replace(NAME, "");
const verdictOn = async (text: string) => (await verify(modelOf(text), { findings: false })).promises[0];

function citedLines(step: string) {
  return [...step.matchAll(/\blines? (\d+(?:(?:, | and )\d+)*)/g)].flatMap(([, list = ""]) =>
    list.split(/\D+/).map(Number),
  );
}

describe.each(Object.entries(CASES))("%s", (_, [sections, ...story]) => {
  const lineOf = (name: string) =>
    markedText(sections)
      .split("\n")
      .findIndex((line) => line.includes(name)) + 1;

  test("is proved when it is guarded", async () => {
    expect(await verdictOn(twin(sections, "sound"))).toEqual({
      name: "Kept",
      line: lineOf("‹promise›"),
      result: "proved",
      reason: null,
      steps: [],
    });
  });

  test("is broken by a shortest story when it is not", async () => {
    const verdict = await verdictOn(twin(sections, "flawed"));
    expect(verdict).toMatchObject({
      result: "broken",
      reason: null,
      steps: story.map((step) => expect.stringContaining(step.replace(NAME, ""))),
    });
    expect(verdict?.steps.map(citedLines)).toEqual(story.map((step) => step.match(NAME)?.map(lineOf)));
  });
});

/** False, but it takes more records than a story has. */
const UNDECIDED = twin({ 6: access("exist | count(Order) > 50", ...BASIC) }, "sound");

test("a promise with neither a proof nor a story is undecided, with the reason", async () => {
  expect(await verdictOn(UNDECIDED)).toMatchObject({
    result: "undecided",
    reason: expect.stringMatching(
      /^There is no proof that creating an Order keeps it.* No story that breaks it was found among three users/,
    ),
    steps: [],
  });
});

test.for([
  "update Name | this = me",
  "update Active | this = me",
  // None of the solver's other users is an Admin, so one step breaks it only beside a spare one.
  'update Active | this = me and created_by = null and not(some u in User satisfies u != me and u.name in ["Ann", "Ben", "Cat"] and "Admin" in u.roles)',
])("an Admin's change to their own account breaks a promise: %s", async (never) => {
  const text = twin({ 6: access(never, ...BASIC) }, "sound").replace("Kept | Order", "Kept | User");
  expect(await verdictOn(text)).toMatchObject({
    result: "broken",
    steps: [expect.stringContaining("edits")],
  });
});

test("a story that does not replay on the engine breaks nothing", async () => {
  const text = twin(
    {
      3: entity("Order", "Code | text | "),
      6: access('create | upper case(code) = "abc"', ...BASIC),
    },
    "sound",
  );
  expect(await verdictOn(text)).toMatchObject({
    result: "undecided",
    reason: expect.stringContaining("on the real engine it did not"),
    steps: [],
  });
});

test.each(["^[A-Z]{2,4}$", "^(PO|SO)-[0-9]+$", "^[a-f]{3}[.]?x$"])(
  "a story's text fits the pattern %s",
  async (pattern) => {
    const sections = {
      3: entity("Order", "Code | text | "),
      6: access("create | code != null", ...BASIC),
    };
    const validation = `| Entity | Rule |\n| --- | --- |\n| Order | matches(code, "${pattern.replace("|", "\\|")}") |`;
    const verdict = await verdictOn(`${twin(sections, "sound")}\n## 5.\n\n${validation}\n`);
    expect(verdict?.result).toBe("broken");
    expect(verdict?.steps[0]?.match(/Code "(.*?)"/)?.[1]).toMatch(new RegExp(pattern));
  },
);

const [SECTIONS] = CASES["someone who is their own manager"] ?? expect.unreachable();

test("the same specification gives the same story again", async () => {
  const first = await verdictOn(twin(SECTIONS, "flawed"));
  expect(first?.steps).not.toEqual([]);
  expect(await verdictOn(twin(SECTIONS, "flawed"))).toEqual(first);
});

describe("ninefold check", () => {
  const folder = mkdtempSync(join(tmpdir(), "ninefold-promises-"));
  afterAll(() => rmSync(folder, { recursive: true }));

  /** With no gap, so that the promise alone decides what --strict says. */
  async function checked(text: string, options: CheckOptions) {
    const path = join(folder, "shop.md");
    const rest = [1, 2, 4, 5, 7, 8, 9].filter((number) => !text.includes(`## ${number}.`));
    writeFileSync(path, text + rest.map((number) => `\n## ${number}.\n\nnone\n`).join(""));
    const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
    try {
      const code = await check(path, options);
      return { code, output: write.mock.calls.map(([chunk]) => chunk).join("") };
    } finally {
      write.mockRestore();
    }
  }

  const [SMALL] = CASES.create ?? expect.unreachable();

  test.each([
    ["proved", 0, 0, twin(SMALL, "sound"), /^Promise "Kept": proved\.\n/],
    ["undecided", 0, 1, UNDECIDED, /^Promise "Kept": undecided\. There is no proof/],
    [
      "broken",
      1,
      1,
      twin(SMALL, "flawed"),
      /^Promise "Kept": broken\.\n {2}1\. \w+, a Clerk, creates Order 1/,
    ],
  ])(
    "with a promise that is %s exits with %i, and with %i under --strict",
    async (result, code, strict, text, words) => {
      expect(await checked(text, {})).toEqual({ code, output: expect.stringMatching(words) });
      const asJson = await checked(text, { strict: true, json: true });
      expect(asJson.code).toBe(strict);
      expect(JSON.parse(asJson.output)).toEqual({
        gaps: [],
        diagnostics: [],
        promises: [
          {
            name: "Kept",
            line: expect.any(Number),
            result,
            reason: result === "undecided" ? expect.any(String) : null,
            steps: result === "broken" ? [expect.any(String)] : [],
          },
        ],
      });
    },
  );
});

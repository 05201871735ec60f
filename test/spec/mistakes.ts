import type { DiagnosticCode } from "../../src/spec/diagnostics.ts";
import { LINE, ORDER, type Sections, table } from "./support.ts";

/** What is wrong, the specification with the place «marked», and words that the diagnostic must hold. */
type Mistake = readonly [string, string | Sections, string?];

const order = (header: string, ...rows: string[]) => `### Order\n${table(header, ...rows)}\n`;
const fields = (header: string, ...rows: string[]) => ({ 3: order(`Field | Type${header}`, ...rows) });
const actions = (header: string, ...rows: string[]) => ({
  4: `### Order\n- Starts: Open\n\n${table(`Action | From | To | By${header}`, ...rows)}`,
});
const rule = (text: string) => ({ 5: table("Entity | Rule", `Order | ${text}`) });
const grants = (header: string, ...rows: string[]) => ({ 6: table(`Role | Can | Entity${header}`, ...rows) });
const screens = (header: string, ...rows: string[]) => ({ 2: table(`Screen | Of${header}`, ...rows) });
const tiles = (...rows: string[]) => ({
  2: `${table("Screen | View", "Sales | dashboard")}\n### Sales\n${table("Tile | Chart | Of | Measure | By", ...rows)}`,
});
const call = (...keys: string[]) => ({
  7: `### Tell\n- For: Order\n- On: create\n${keys.map((key) => (/^>|^$/.test(key) ? key : `- ${key}`)).join("\n")}`,
});
const constants = (...rows: string[]) => ({ 9: table("Name | Value", ...rows) });
const starting = (header: string, ...rows: string[]) => ({
  3: `${ORDER}#### Starts with\n${table(header, ...rows)}`,
});

export const MISTAKES: Record<
  Exclude<DiagnosticCode, "unreadable" | "too-large" | "internal">,
  readonly Mistake[]
> = {
  "not-text": [
    ["a NUL", "# Shop\n\nab«\0»c", "UTF-8"],
    ["an undecodable character", "# Caf«\ufffd»"],
  ],
  "broken-markdown": [
    ["a comment that never ends", { 1: "«<!--» Soon" }],
    ["a code block that never ends", { 9: "«```»\ncode" }],
    ["a heading without its space", { 3: `«###Order»\n${table("Field | Type", "A | text")}` }],
    ["a key without its dash", { 1: "«Currency»: EUR" }, "- Currency:"],
  ],
  "broken-table": [
    ["no row of dashes", { 9: "«| Name | Value |»\n| A | 1 |", ...rule("total < A") }],
    ["no dashes and no outer bars", { 9: "«Name | Value»\nA | 1" }],
    ["too few dashes", { 9: "| Name | Value |\n«| --- |»\n| A | 1 |" }],
    ["a word processor's dashes", { 9: "| Name | Value |\n«| — | — |»\n| A | 1 |" }],
    ["a blank line among the rows", { 9: `${table("Name | Value", "A | 1")}\n«| B | 2 |»\n| C | B |` }],
    ["a cell too many", rule('subject = "a|«b"»'), "\\|"],
  ],
  misplaced: [
    [
      "a table in another section",
      { 8: "«| Name | Value |»\n|-|-|\n| A | 1 |", ...rule("total < A") },
      "section 9",
    ],
    [
      "a table under another ##",
      { 3: "## Data\n### Order\n«| Field | Type |»\n|-|-|\n| Total | money |", ...rule("total > 0") },
    ],
    ["a table under no ###", { 3: "«| Field | Type |»\n|-|-|\n| A | text |" }],
    [
      "a second table of fields",
      {
        3: `${ORDER}#### Item\n«| Field | Type |»\n|-|-|\n| A | text |`,
        ...grants("", "Member | read | Item"),
      },
    ],
    ["a table in a block quote", { 9: "> «| Name | Value |»\n> |-|-|\n> | A | 1 |" }],
    ["a key of another section", { 3: `${ORDER}- «Starts»: Open` }, "section 4"],
    ["a key above the sections", "# Shop\n- «Currency»: EUR"],
    ["a section at another depth", "# Shop\n### «5. Validation rules»\nnone"],
    ["tiles under no ###", { 2: "«| Tile | Chart | Of |»\n|-|-|-|\n| All | number | Order |" }],
  ],
  "unknown-table": [
    ["columns of no table", { 5: "«| Colour | Shape |»\n|-|-|\n| red | round |" }, "Entity | Rule"],
    ["a slip in Starts with", { 3: `${ORDER}#### «Start with»\n${table("Subject", "A")}` }],
  ],
  "unknown-column": [
    ["a slip", { 3: order("Field | «Tpye»", "Total | money"), ...rule("total > 0") }, '"Type"'],
    [
      "another word for a needed column",
      { 3: order("Field | «Kind»", "Total | money"), ...rule("total > 0") },
    ],
    ["another word for After", actions(" | «Delay»", "Close | Open | Shut | timer | 3")],
  ],
  "unknown-key": [
    ["a slip", { 1: "- «Curency»: EUR" }, '"Currency"'],
    ["a setting that there is not", { 1: "- «Theme»: dark" }],
    [
      "another word for Starts",
      { 4: `### Order\n- «Initial»: Open\n\n${table("Action | From | By", "Poke | Open | Member")}` },
    ],
    ["an event that there is not", { 4: "### Order\n- «On removal»: call tell" }],
    ["another word for Request", call("«Webhook»: POST https://example.com/a")],
    ["a key without its colon", { 1: "- Locale: en-GB\n- «Currency GBP»" }],
    ["effects as bullets", { 4: "### Order\n- On create: total := 1\n  - «due := today()»" }],
  ],
  "unknown-type": [
    [
      "a slip, in a field that is used",
      {
        ...fields("", "Total | «mony»"),
        ...rule("total > 0"),
        ...screens(" | Shows", "All | Order | Total"),
      },
      '"money"',
    ],
    ["another system's word", fields("", "A | «string»"), '"text"'],
    ["a decimal without places", fields("", "A | «decimal»"), "decimal(2)"],
    ["what every object has", fields("", "A | «constructor»")],
  ],
  "unknown-name": [
    ["in a rule", rule("«totl» > 0"), '"total"'],
    ["after an escaped bar", rule('subject = "a\\|b" or «totl» > 0')],
    ["in backticks and emphasis", rule("**`1 < «totl»`**")],
    ["after a comment", rule("1 < <!-- why --> «totl»")],
    ["after escapes that a formatter added", rule("created\\_by = me and 2 \\* «totl» > 0")],
    ["on a key's second line", { 4: "### Order\n- On create: total := 1;\n  due := «tody»()" }],
    ["in an email's body", call("Email: owner", "Subject: Hi", "", "> Dear all,", ">", "> See {«subjet»}.")],
    [
      "in a message that two rules use",
      {
        5: table("Entity | Rule | Error", "Order | total > 0 | BAD", "User | active | BAD"),
        8: table("Code | Message", "BAD | Not {«totl»}"),
      },
    ],
    ["an entity", grants("", "Member | read | «Ordr»"), '"Order"'],
    ["a part's parent", { 3: ORDER + LINE.replace("of Order", "of «Ordr»"), ...rule("count(lines) > 0") }],
    ["a role", actions("", "Close | Open | Shut | «Clerk»"), "section 6"],
    [
      "timer, with its After",
      actions(" | After", 'Close | Open | Shut | «timr» | duration("P1D")'),
      '"timer"',
    ],
    ["the entity of a workflow", { 4: "### «Ordr»\n- Starts: Open", ...rule('state = "Open"') }],
    ["an error code", { 5: table("Entity | Rule | Error", "Order | total > 0 | «TOO_LOW»") }, "in quotes"],
    ["an action under On", { 5: table("Entity | Rule | On", "Order | total > 0 | «creat»") }, '"create"'],
    ["a step of a path", screens(" | Shows", "All | Order | Owner.«nme»"), '"Name"'],
    ["a constant that others use", { ...constants("A | «C» + 1", "B | A * 2"), ...rule("total < B") }],
    ["a starting row's column", starting("«Subjet»", "A")],
    [
      "a call's entity",
      { 4: "### Order\n- On create: call tell", 7: "### Tell\n- For: «Ordr»\n- Run: tell" },
    ],
  ],
  "unknown-value": [
    ["a choice", rule('size = «"Smal"»')],
    ["a role", rule('«"Boss"» in me.roles')],
    [
      "a slip under From",
      actions("", "Close | Open | Shut | Member", "Drop | «Opn» | Shut | Member"),
      '"Open"',
    ],
    [
      "a slip under To",
      {
        4: `### Order\n- Starts: Open\n- Ends: Done\n\n${table("Action | From | To | By", "Send | Open | «Postd» | Member", "A | Posted | Done | Member", "B | Posted | Open | Member")}`,
      },
      '"Posted"',
    ],
    [
      "a first state that no action has",
      {
        4: `### Order\n- Starts: «New»\n\n${table("Action | From | By", "A | Open | Member", "B | Open | Member")}`,
      },
    ],
    ["a starting row's reference", starting("Owner", "«a@example.com»")],
  ],
  missing: [
    ["a column", { 9: "«| Name | Meaning |»\n|-|-|\n| A | x |", ...rule("total < A") }, "Value"],
    ["a cell", { 3: `${ORDER.trimEnd()}\n| A | «»|` }],
    ["a key's value", { 1: "- «Locale»:" }],
    ["Starts", { 4: `### «Order»\n${table("Action | From | By", "Poke | Open | Member")}` }],
    ["a sequence's counter", fields("", "A | «sequence NO-{YYYY}»")],
    ["the name of the parts", { 3: ORDER + LINE.replace("part of Order as lines", "«part of Order»") }],
    [
      "a timer's After",
      { 4: "### Order\n- Starts: Open\n\n| Action | From | By |\n|-|-|-|\n«| Poke | Open | timer |»" },
    ],
    ["a dashboard's tiles", { 2: table("Screen | View", "«Sales» | dashboard") }],
    ["a board's lanes", screens(" | View", "All | Order | «board»")],
    ["what a call does", { 7: "### «Tell»\n- For: Order" }],
    ["an email's body", call("Email: «owner»", "Subject: Hi")],
    ["Verify with", { 7: "### «Paid»\n- Receive: /hooks/paid" }],
    [
      "a starting row's required field",
      {
        3: `${order("Field | Type | Required", "A | text | yes", "B | text | ")}#### Starts with\n| B |\n|-|\n«| x |»`,
      },
    ],
  ],
  duplicate: [
    ["a section", "# Shop\n## Entities\n## «Fields»"],
    ["an entity", { 3: ORDER + ORDER.replace("Order", "«order»") }],
    ["a field's name", fields("", "Unit price | money", "«unit_price» | money")],
    ["a choice", fields("", "A | one of Red, «red»")],
    ["a column", { 9: table("Name | Value | «value»", "A | 1 | 2") }],
    ["a key", { 1: "- Currency: EUR\n- «Currency»: USD" }],
    ["a way back", fields("", "A | User as orders", "B | User as «orders»")],
    ["a former label that is still in use", fields("", "A | text", "B (was «A») | text")],
    ["a parent", { 3: `${ORDER}${LINE.trimEnd()}\n| «Buyer» | part of User as lines |` }],
    ["a route", screens(" | Route", "All | Order | ", "Other | Order | «/All»")],
    ["a tile", tiles("All | number | Order | | ", "«all» | number | Order | | ")],
    [
      "a unique starting value",
      { 3: `${ORDER}- Unique: Subject\n#### Starts with\n| Subject |\n|-|\n| A |\n«| A |»` },
    ],
  ],
  "reserved-name": [
    ["a keyword", fields("", "«Item» | text")],
    ["a field that every record has", fields("", "«Created at» | date")],
    ["State beside states", { ...fields("", "«State» | text"), 4: "### Order\n- Starts: Open" }],
    ["a User's own field", { 3: `### User\n${table("Field | Type", "«Email» | email")}` }],
    ["an action", actions("", "«Delete» | Open | Gone | Member")],
    ["a role", { 6: table("Role | Who", "«Timer» | x") }],
    ["a route", screens(" | Route", "All | Order | «/api/orders»")],
    ["a route from a label", screens("", "«Assets» | Order")],
    ["a header", call("Request: GET https://example.com/", "Header: «Host»: other")],
  ],
  "bad-value": [
    ["a locale", { 1: "- Locale: «en_GB»" }],
    ["a time zone", { 1: "- Time zone: «Europe/Londn»" }, "Europe/London"],
    ["a currency", { 1: "- Currency: «euros»" }],
    ["Sign-up", { 1: "- Sign-up: «open»" }],
    ["a label", fields("", "«???» | text")],
    ["a counter", fields("", "A | sequence NO-«{###}»")],
    ["Required", fields(" | Required", "A | text | «x»")],
    ["an ability", grants("", "Member | «reed» | Order"), '"read"'],
    ["a view", screens(" | View", "All | Order | «kanban»")],
    ["a route with a parameter", screens(" | Route", "All | Order | «/orders/:id»")],
    ["a period", tiles("A | bar | Order | count | «quarter» of Due")],
    ["two states under To", actions("", "Close | Open | Shut, «Gone» | Member")],
    ["a timer beside a role", actions("", "Close | Open | Shut | «timer, Member»")],
    ["a status", { 8: table("Code | Status | Message", "A | «200» | Fine") }],
    ["a built-in code's status", { 8: table("Code | Status | Message", "STALE | «409» | Late") }],
    ["a secret in the file", call("Request: GET https://example.com/", "Sign with: «whsec_123»")],
    ["a URL's scheme", call("Request: GET «file:///a»")],
    ["a path outside /hooks/", { 7: "### Paid\n- Receive: «/paid»\n- Verify with: env.KEY" }],
    ["a null constant", constants("A | «1 / 0»")],
    ["a limit", constants("MAX_PARTS | «2.5»")],
    ["a decimal comma in English", starting("Total", "«8,25»")],
    ["an ambiguous date", starting("Due", "«01/02/2030»"), "year-month-day"],
  ],
  "no-meaning": [
    ["a formula's Default", fields(" | Formula | Default", "A | integer | 1 | «2»")],
    ["a required formula", fields(" | Formula | Required", "A | integer | 1 | «yes»")],
    ["a formula that gives a list", fields(" | Formula", "A | many User | «User»")],
    ["Choose from on a text", fields(" | Choose from", "A | text | «true»")],
    ["After for a person", actions(" | After", "Close | Open | Shut | Member | «due»")],
    ["Asks for a timer", actions(" | After | Asks", "Close | Open | Shut | timer | due | «Subject»")],
    ["Else without When", actions(" | Else", 'Close | Open | Shut | Member | «"No"»')],
    ["Fields for delete", grants(" | Fields", "Member | delete | Order | «Total»")],
    ["a part's Within", { 3: `${ORDER}${LINE}- Within: «amount > 0»` }],
    ["a form's Where", screens(" | View | Where", "New | Order | form | «total > 0»")],
    ["a number's By", tiles("A | number | Order | count | «Size»")],
    ["a request's Subject", call("Request: GET https://example.com/", "«Subject»: Hi")],
    ["a renamed screen", screens("", "All (was «Every») | Order")],
  ],
  cycle: [
    ["formulas", fields(" | Formula", "A | integer | «b + 1»", "B | integer | a + b"), "A → B → A"],
    [
      "defaults, by way of a formula",
      fields(" | Formula | Default", "A | integer | b | ", "B | integer | | «a»"),
    ],
    ["constants", { ...constants("A | «B»", "B | A"), ...rule("total < B") }],
    [
      "parts",
      { 3: order("Field | Type", "Box | «part of Order as boxes»"), ...grants("", "Member | read | Order") },
    ],
    [
      "can read",
      { ...fields("", "Next | Order"), ...grants(" | Where", "Member | read | Order | «can read(next)»") },
    ],
  ],
  unfillable: [
    [
      "left out of the grant",
      {
        ...fields(" | Required", "«A» | text | yes"),
        ...grants(" | Fields", "Member | create | Order | all except A"),
      },
    ],
    [
      "asked for later",
      {
        ...fields(" | Required", "«A» | text | yes"),
        ...actions(" | Asks", "Close | Open | Shut | Member | A"),
        ...grants("", "Member | create | Order"),
      },
      '"all, a"',
    ],
    [
      "left out by an effect",
      {
        ...fields(" | Required", "A | text | yes", "B | text | "),
        4: '### User\n- On create: «create Order { b: "x" }»',
      },
    ],
  ],
  "unsafe-url": [
    "{subject}/a",
    "https://{subject}/a",
    "https://example.com{subject}",
    "{env.URL}{subject}",
    "{env.SCHEME}://{subject}/",
    "{env.SCHEME}:/{subject}",
  ].map((url) => [url, call(`Request: GET «${url}»`)]),
  syntax: [
    ["an operator of another language", rule("total «==» 1")],
    ["a choice without quotes", fields(" | Default", "A | one of Low, High | «Low»"), '"Low"'],
    ["a sort in SQL's words", screens(" | Sort", "All | Order | «Due desc»"), "-Due"],
    ["an address without quotes", call("Email: «a@example.com»", "Subject: Hi", "", "> Hello")],
  ],
  "wrong-type": [
    ["a formula for another type", fields(" | Formula", "A | date | «1 + 1»")],
    ["a validation that is no condition", rule("«total»")],
    ["After", actions(" | After", "Close | Open | Shut | timer | «3»")],
    ["a title", { 3: `${ORDER}- Title: «Scan»` }],
    [
      "a unique formula of the clock",
      { 3: `${order("Field | Type | Formula", "A | date | today()")}- Unique: «A»` },
    ],
    ["a path through a list", { 3: ORDER + LINE, ...screens(" | Shows", "All | Order | «Lines».Amount") }],
    ["a calendar by text", screens(" | View", "All | Order | calendar by «Subject»")],
    ["a sum of text", tiles("A | number | Order | sum of «Subject» | ")],
    ["an email to a number", call("Email: «total»", "Subject: Hi", "", "> Hello")],
  ],
  "not-allowed-here": [
    ["me in a formula", fields(" | Formula", "A | User | «me»")],
    ["old in a grant", grants(" | Where", "Member | update | Order | «old».total = total")],
    ["me in a timer", actions(" | After | Does", "Close | Open | Shut | timer | due | owner := «me»")],
    ["me in a call", call("Run: tell", "When: owner = «me»")],
    [
      "the clock in an auto's formula",
      {
        ...fields(" | Formula", "A | date | today()", "B | date | a"),
        ...actions(" | When", "Close | Open | Shut | auto | «b != null»"),
      },
    ],
    [
      "asking for a formula",
      {
        ...fields(" | Formula", "A | integer | 1"),
        ...actions(" | Asks", "Close | Open | Shut | Member | «A»?"),
      },
    ],
    [
      "leaving an end",
      {
        4: `### Order\n- Starts: Open\n- Ends: Shut\n\n${table("Action | From | To | By", "Close | Open | Shut | Member", "«Reopen» | Shut | Open | Member")}`,
      },
    ],
    ["a part's states", { 3: ORDER + LINE, 4: "### Line\n- Starts: «Open»" }],
    ["a grant on a part", { 3: ORDER + LINE, ...grants("", "Member | read | «Line»") }],
    ["writing a system field", grants(" | Fields", "Member | update | Order | «Created by»")],
    ["hiding a system field", grants(" | Fields", "Member | read | Order | all except «Created by»")],
    ["writing one's roles", grants(" | Fields", "Member | read, update | User | Name, «Roles»")],
    [
      "asking for one's roles",
      {
        4: `### User\n- Starts: New\n\n${table("Action | From | By | Asks", "Pick | New | Member | «Roles»")}`,
      },
    ],
    ["signing up as Admin", { 1: "- Sign-up: open as «Admin»" }],
    ["a file in a starting row", starting("«Scan»", "a.pdf")],
  ],
  "too-complex": [
    ["a path", screens(" | Shows", `All | Order | «${"created_by.".repeat(16)}name»`)],
    [
      "parts",
      {
        3: Array.from(
          { length: 10 },
          (_, n) =>
            `### P${n}\n${table("Field | Type", `Up | ${n === 0 ? "text" : n === 9 ? "«part of P8 as parts»" : `part of P${n - 1} as parts`}`)}`,
        ).join("\n"),
      },
    ],
  ],
  incomplete: [
    ["no name", "«»Some prose."],
    ["an entity without fields", { 3: `${ORDER}### «Remarks»\nSome prose.` }],
  ],
  "unreachable-state": [
    ["a state that only From has", actions("", "Close | Open, «Imported» | Shut | Member")],
  ],
  "dead-end": [
    [
      "a last state outside Ends",
      {
        4: `### Order\n- Starts: Open\n- Ends: Shut\n\n${table("Action | From | To | By", "Close | Open | Shut | Member", "Park | Open | «Parked» | Member")}`,
      },
    ],
  ],
  unused: [
    ["a call", { 7: "### «Tell»\n- Run: tell" }],
    ["an action", actions("", "«Close» | Open | Shut | ")],
    ["a slip in a limit's name", constants("MAX_UPLOADS_MB | «5»"), "MAX_UPLOAD_MB"],
  ],
  "not-yet-run": [
    ["a timer", actions(" | After", "«Close» | Open | Shut | timer | due")],
    ["a call", { 7: "### «Tell»\n- For: Order\n- On: create\n- Run: tell" }],
    ["a Receive", { 7: "### «Paid»\n- Receive: /hooks/paid\n- Verify with: env.KEY" }],
    ["open sign-up", { 1: "- Sign-up: «open as Member»" }],
    ["a public form", screens(" | View | For", "«Ask» | Order | form | Anyone")],
    ["renames", fields("", "A (was «B») | one of X (was «Y»), Z")],
    ["a promise", { 6: table("Promise | Entity | Never", "«Kept» | Order | delete") }],
  ],
};

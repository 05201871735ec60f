import {
  actions,
  call,
  constants,
  fields,
  grants,
  type Mistake,
  order,
  rule,
  screens,
  starting,
  tiles,
} from "./fragments.ts";
import { LINE, ORDER, table } from "./support.ts";

export const MISTAKES_OF_FORM = {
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
    [
      "Authorization beside Token from",
      call(
        "Request: GET https://example.com/",
        "Header: Authorization: x",
        "Token from: «env.A, env.B, env.C»",
      ),
    ],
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
} satisfies Record<string, readonly Mistake[]>;

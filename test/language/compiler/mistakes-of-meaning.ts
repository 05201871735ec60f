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

export const MISTAKES_OF_MEANING = {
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
    ["a sender", { 7: "### Paid\n- Receive: /hooks/paid\n- Verify with: «strip» env.KEY" }, "stripe"],
    [
      "a sender's secret in the file",
      { 7: "### Paid\n- Receive: /hooks/paid\n- Verify with: stripe «whsec_1»" },
    ],
    ["half a Token from", call("Request: GET https://example.com/", "Token from: «env.URL, env.ID»")],
    [
      "more in a Token from",
      call("Request: GET https://example.com/", "Token from: env.A, env.B, env.C, «env.D»"),
    ],
    ["Send as", call("Request: POST https://example.com/", "Send as: «xml»")],
    ["a URL's scheme", call("Request: GET «file:///a»")],
    ["a path outside /hooks/", { 7: "### Paid\n- Receive: «/paid»\n- Verify with: env.KEY" }],
    ["a null constant", constants("A | «1 / 0»")],
    ["a limit", constants("MAX_PARTS | «2.5»")],
    ["a decimal comma in English", starting("Total", "«8,25»")],
    ["an ambiguous date", starting("Due", "«01/02/2030»"), "year-month-day"],
  ],
  "no-meaning": [
    ["a formula's Default", fields(" | Formula | Default", "A | integer | 1 | «2»")],
    [
      "a required sequence that an action gives",
      {
        ...fields(" | Required", "No | sequence {0} at Send | «yes»"),
        ...actions("", "Send | Open | Sent | Member"),
      },
    ],
    ["a formula that gives files", fields(" | Formula", "A | files | «[]»")],
    ["Choose from on a text", fields(" | Choose from", "A | text | «true»")],
    ["After for a person", actions(" | After", "Close | Open | Shut | Member | «due»")],
    ["Asks for a timer", actions(" | After | Asks", "Close | Open | Shut | timer | due | «Subject»")],
    ["Else without When", actions(" | Else", 'Close | Open | Shut | Member | «"No"»')],
    ["Fields for delete", grants(" | Fields", "Member | delete | Order | «Total»")],
    ["a part's Within", { 3: `${ORDER}${LINE}- Within: «amount > 0»` }],
    ["a form's Where", screens(" | View | Where", "New | Order | form | «total > 0»")],
    ["a number's By", tiles("A | number | Order | count | «Size»")],
    ["a request's Subject", call("Request: GET https://example.com/", "«Subject»: Hi")],
    ["a renamed tile", tiles("All (was «Every») | number | Order | count")],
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
    ["a form with no names", call("Request: POST https://example.com/", "Body: [1]", "Send as: «form»")],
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
    ["a link taken apart", call("Request: POST https://example.com/", "Body: «{ a: upper case(link) }»")],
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
  "constant-condition": [
    [
      "a field of a filter's item that is compared with itself",
      { 5: table("Entity | Rule", "Order | count(Order[«owner = owner»]) < 3") },
      "write this.owner",
    ],
    [
      "a record among its own ancestors",
      {
        3: `### Order\n${table("Field | Type", "Parent | Order")}`,
        5: table("Entity | Rule", "Order | not(«this in ancestors(this, parent)»)"),
      },
      "parent != this and not(this in ancestors(parent, parent))",
    ],
  ],
  "mixed-currencies": [
    [
      "an amount added to one in the app's currency",
      {
        3: `### Order\n${table("Field | Type | Formula", "Currency | currency | ", "Net | money in currency | ", "Fee | money | ", "Gross | money in currency | «net + fee»")}`,
      },
    ],
  ],
  "not-a-template": [
    [
      "a link in a Body's quoted text",
      call("Request: POST https://example.com/", 'Body: { text: "See «{link}»" }'),
      '"See " + link',
    ],
  ],
  "secret-header": [
    [
      "the header that holds the token",
      {
        7: '### «Paid»\n- Receive: /hooks/paid\n- Verify with: token env.KEY\n- When: headers["Authorization"] = "x"',
      },
    ],
  ],
  shadowed: [
    [
      "a KEEP_DELETED that is used",
      constants('KEEP_DELETED | «duration("P1D")»', "LONGER | KEEP_DELETED * 2"),
    ],
  ],
  "widens-access": [
    [
      "a field of one's own User that a grant reads",
      {
        3: `${ORDER}### User\n${table("Field | Type", "Limit | money")}`,
        ...grants(
          " | Where | Fields",
          "Member | read | Order | total < me.limit | ",
          "Member | update | User | this = me | «Limit»",
        ),
      },
      "this != me",
    ],
  ],
} satisfies Record<string, readonly Mistake[]>;

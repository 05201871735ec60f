import { describe, expect, test } from "vitest";
import { entityOf, fieldOf } from "../../../src/language/model/lookup.ts";
import { call, fields } from "./fragments.ts";
import { EXAMPLE, expectMarked, LINE, modelOf, ORDER, table } from "./support.ts";

describe("the example", () => {
  const model = modelOf(EXAMPLE);
  const claim = entityOf(model, "claim");

  test("has its settings, roles and entities", () => {
    expect(model).toMatchObject({
      name: "Expense claims",
      locale: "en-GB",
      timeZone: "Europe/London",
      currency: "GBP",
      gaps: [],
    });
    expect(model.roles.map(({ label }) => label)).toEqual(["Employee", "Manager", "Finance", "Admin"]);
    expect([...entityOf(model, "user").fields.keys()].join(" ")).toBe(
      "id version created_at created_by updated_at name email roles active manager reports",
    );
    expect(entityOf(model, "claim_line")).toMatchObject({
      title: "what",
      parent: { field: "claim", entity: "claim", list: "lines" },
    });
    expect(fieldOf(claim, "lines").type).toEqual({ kind: "parts", entity: "claim_line", via: "claim" });
  });

  test("has its workflow", () => {
    expect(claim.workflow?.states).toEqual([
      "Draft",
      "Submitted",
      "Finance review",
      "Approved",
      "Paid",
      "Rejected",
    ]);
    expect(claim.workflow?.actions.get("approve")?.rows).toMatchObject([
      {
        from: ["Submitted"],
        to: "Approved",
        by: { roles: ["Manager"] },
        otherwise: { code: "NOT_APPROVER", status: 403 },
      },
      { to: "Finance review" },
    ]);
    expect(claim.workflow?.actions.get("remind")?.rows).toMatchObject([{ to: null, by: { kind: "timer" } }]);
  });

  test("knows which fields the engine manages", () => {
    const managed = [...claim.fields.values()].filter((field) => field.managed).map(({ name }) => name);
    expect(managed).toEqual(["submitted_at", "approved_by", "reason", "paid_on", "payment_reference"]);
  });

  test("has its screens and calls", () => {
    expect(model.screens[0]).toMatchObject({
      route: "/mine",
      sort: [{ path: ["created_at"], descending: true }],
    });
    expect(model.screens[3]?.tiles[1]).toMatchObject({
      measure: { aggregate: "sum", path: ["total"] },
      by: [{ path: ["paid_on"], period: "month" }],
    });
    expect(model.calls.get("send_to_payroll")?.delivery).toMatchObject({
      method: "POST",
      signWith: "PAYROLL_SECRET",
    });
    expect(model.calls.get("ask_manager")?.delivery).toMatchObject({
      body: expect.arrayContaining([{ kind: "text", text: '".\n\n' }]),
    });
  });
});

function orderField(row: string, more = {}) {
  const fields = `${ORDER.trimEnd()}\n| ${row} |\n\n`.replace(
    "| Field | Type |\n|  --- | ---  |",
    "| Field | Type | Formula |\n|-|-|-|",
  );
  const others = `### Email\n${table("Field | Type", "Order | Order as emails")}`;
  return fieldOf(entityOf(modelOf({ 3: fields + LINE + others, ...more }), "order"), "it");
}

test.each([
  ["Long Text", { kind: "long text" }],
  ["decimal(3)", { kind: "decimal", places: 3 }],
  [
    'one of A+, A-, "Yes, please", Other (say)',
    { kind: "one of", choices: ["A+", "A-", "Yes, please", "Other (say)"] },
  ],
  ["many user as watched", { kind: "many", entity: "user" }],
  ["email", { kind: "email" }],
  ["Email", { kind: "reference", entity: "email" }],
])("the type %s", (written, type) => {
  expect(orderField(`It | ${written}`).type).toEqual(type);
});

test.each([
  ["JPY", 0],
  ["huf", 2],
  ["KWD", 3],
])("money in %s has %i places", (currency, places) => {
  expect(orderField("It | money", { 1: `- Currency: ${currency}` }).type).toEqual({ kind: "money", places });
});

test("a sequence has pieces on both sides of its counter, and may wait for an action", () => {
  const workflow = `### Order\n- Starts: Open\n\n${table("Action | From | By", "Send out | Open | Member")}`;
  expect(
    orderField("It | sequence {owner.name}-{000}/{YY} at Send out", { 4: workflow }).sequence,
  ).toMatchObject({
    prefix: [{ kind: "value" }, { kind: "text", text: "-" }],
    suffix: [
      { kind: "text", text: "/" },
      { kind: "date", part: "YY" },
    ],
    width: 3,
    at: "send_out",
  });
});

test.each([
  ["total > 5", true],
  ["sum(lines[amount > 0].cost) > 5", true],
  ["some line in lines satisfies line.cost > this.total", true],
  ["lines[1].cost > 0", true],
  ["owner = created_by", true],
  ["owner.active", false],
  ["due < today()", false],
  ["version > 1", false],
  ["count(emails) > 0", false],
  ["count(Order) > 0", false],
  ["some line in lines satisfies line.created_by.active", false],
])("the formula %s is stored: %s", (formula, stored) => {
  expect(orderField(`It | boolean | ${formula}`).formula?.stored).toBe(stored);
});

describe("what a grant covers", () => {
  const entities = `### Order
${table("Field | Type | Formula", "No | sequence {0} | ", "Note | text | ", "Owner | User | ", "Margin | money | sum(lines.gain)", "Good | boolean | margin > 0", "Sum | money | sum(lines.amount)")}
### Line
${table("Field | Type | Formula", "Order | part of Order as lines | ", "Amount | money | ", "Cost | money | ", "Gain | money | amount - cost")}`;
  const effects = "### Order\n- On create: owner := me\n### Line\n- On create: cost := 1";

  test.each([
    ["read | Order | ", "no note owner margin good sum lines lines.amount lines.cost lines.gain"],
    ["read | Order | all except lines.cost", "no note owner sum lines lines.amount"],
    ["read | Order | all except Lines, Note", "no owner"],
    ["read | Order | Margin, all except lines.cost", "no note owner margin sum lines lines.amount"],
    ["read | Order | lines.amount, Created by", "lines lines.amount"],
    ["read | Order | Lines", "lines lines.amount lines.cost lines.gain"],
    ["update | Order | all", "note lines lines.amount lines.id"],
    ["update | Order | all, owner, lines.cost", "note owner lines lines.amount lines.cost lines.id"],
    ["create | Order | Lines", "lines lines.amount lines.id"],
    ["update | Order | lines.amount", "lines lines.amount lines.id"],
    ["update | Order | lines.cost", "lines lines.cost"],
    ["read, update | Order | Note, Sum", "note sum; note"],
    ["delete | Order | ", ""],
    ["update | User | ", "name"],
  ])("%s", (row, covered) => {
    const { grants } = modelOf({
      3: entities,
      4: effects,
      6: table("Role | Can | Entity | Fields", `Member | ${row}`),
    });
    expect(grants.map(({ fields }) => [...fields].join(" ")).join("; ")).toBe(covered);
  });
});

test.each([
  ["a default", "1", "", "Member | create | Order | B"],
  ["On create", "", "### Order\n- On create: a := 1", "Member | create | Order | "],
  [
    "an effect, where nobody else creates",
    "",
    "### User\n- On create: create Order { a: 1 }",
    "Member | read | Order | ",
  ],
  ["nothing, where nobody creates", "", "", "Member | update | Order | B"],
])("a required field may be filled by %s", (_, byDefault, workflow, grant) => {
  const order = `### Order\n${table("Field | Type | Required | Default", `A | integer | yes | ${byDefault}`, "B | text | | ")}`;
  const model = modelOf({ 3: order, 4: workflow, 6: table("Role | Can | Entity | Fields", grant) });
  expect(fieldOf(entityOf(model, "order"), "a").required).toBe(true);
});

test("constants use each other in any order, set limits and fill in reworded messages", () => {
  const model = modelOf({
    8: table("Code | Message", "TOO_LARGE | Up to {MAX_UPLOAD_MB} MB.", "SPARE | About {anything}"),
    9: table(
      "Name | Value",
      "MAX_UPLOAD_MB | BASE / 2",
      "BASE | 3",
      'CALL_TIMEOUT | duration("PT2S")',
      "MAX_PARTS | 10",
    ),
  });
  expect(model.limits).toMatchObject({
    maxUploadBytes: 1.5 * 1024 * 1024,
    callTimeoutMs: 2000,
    maxParts: 10,
    maxWork: 30_000_000,
    maxPageSize: 500,
  });
  expect(model.errors.get("TOO_LARGE")).toMatchObject({ status: 413, message: "Up to 1.5 MB." });
  expect(model.errors.get("SPARE")?.status).toBe(422);
});

test("renames keep the former name or label", () => {
  const model = modelOf({
    3: `### Order (was Sales order)\n${table("Field | Type", "Size (was Old size) | one of Big (was Large), Small")}`,
    4: "### Order\n- Starts: Open (was New)",
    6: table("Role | Who", "Clerk (was Staff) | "),
  });
  const order = entityOf(model, "order");
  expect(order.was).toBe("sales_order");
  expect(fieldOf(order, "size")).toMatchObject({ was: "old_size", choicesWere: new Map([["Big", "Large"]]) });
  expect(fieldOf(order, "state").choicesWere).toEqual(new Map([["Open", "New"]]));
  expect(fieldOf(entityOf(model, "user"), "roles").choicesWere).toEqual(new Map([["Clerk", "Staff"]]));
});

test("starting rows are read in the specification's locale", () => {
  const users = `### User\n#### Starts with\n${table("Name | Email", "A | a@example.com")}`;
  const rows = table("Total | Size | Owner | Due | Notes", "1.234,50 € | small | a@example.com | | why");
  const model = modelOf({
    1: "- Locale: de-DE\n- Currency: EUR",
    3: `${ORDER}#### Starts with\n${rows}\n${users}`,
  });
  const [row] = entityOf(model, "order").startsWith;
  expect(row?.values).toEqual({ total: "1234.5", size: "Small" });
  expect(row?.references).toEqual(new Map([["owner", ["a@example.com"]]]));
});

test.each([
  [
    "Board | | board by Size | | ",
    { route: "/board", view: { kind: "board", by: "size" }, roles: ["Member"] },
  ],
  [
    "Days | / | calendar by Created at to Due | | anyone",
    { route: "/", view: { by: "created_at", to: "due" }, roles: ["Anyone"] },
  ],
  ["All orders | | | Owner.Name, total | ", { route: "/all-orders", shows: [["owner", "name"], ["total"]] }],
])("the screen %s", (row, screen) => {
  expect(
    modelOf({ 2: table("Of | Screen | Route | View | Shows | For", `Order | ${row}`) }).screens,
  ).toMatchObject([screen]);
});

test("names that every object has are ordinary names", () => {
  const model = modelOf({
    3: `### Constructor\n${table("Field | Type", "Constructor | text")}\n#### Starts with\n${table("Constructor", "x")}`,
    9: table("Name | Value", "valueOf | 1", "toString | valueOf"),
  });
  expect(entityOf(model, "constructor").startsWith[0]?.values).toEqual({ constructor: "x" });
  expect([...model.constants.keys()]).toEqual(["valueOf", "toString"]);
});

test.each([
  ['13", 15", 17½" wide, Other', ['13"', '15"', '17½" wide', "Other"]],
  ['"Size 1, 2", 3"', ["Size 1, 2", '3"']],
  ['"A \\", B", C', ['A ", B', "C"]],
])("the choices %s", (written, choices) => {
  const order = entityOf(modelOf(fields("", `Size | one of ${written}`)), "order");
  expect(fieldOf(order, "size").type).toMatchObject({ choices });
});

describe("Reply to", () => {
  const email = (replyTo: string) => call("Email: owner", "Subject: Hi", `Reply to: ${replyTo}`, "", "> Hi");

  test.each([
    ["desk@example.com", { kind: "literal", value: "desk@example.com" }],
    ['"desk@example.com"', { kind: "literal", value: "desk@example.com" }],
    ["{owner.email}", { kind: "field", field: "email" }],
    ["{env.DESK}", { kind: "env" }],
  ])("can be %s", (written, replyTo) => {
    expect([...modelOf(email(written)).calls.values()]).toMatchObject([{ delivery: { replyTo } }]);
  });

  test("is no template", () => expectMarked("syntax", email("«desk+{id}@example.com»"), "with +"));
});

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { effectListsOf, rulesOf } from "../../../src/language/model/inventory.ts";
import { readsOf } from "../../../src/language/model/reads.ts";
import { triggersOf } from "../../../src/language/model/triggers.ts";
import { directWritesOf, writesOf } from "../../../src/language/model/writes.ts";
import { modelOf } from "../compiler/support.ts";

const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

const REFERENCE = [...read("docs/language.md").matchAll(/^```\w+\n(.*?)^```/gms)]
  .map(([, example]) => example)
  .join("\n");

/** The outermost objects that pass the test, found with no knowledge of the model's shape. */
function search(value, isWanted, found = new Set(), seen = new Set()) {
  if (typeof value !== "object" || value === null || seen.has(value)) return found;
  seen.add(value);
  if (isWanted(value)) return found.add(value);
  for (const each of value instanceof Map ? value.values() : Object.values(value))
    search(each, isWanted, found, seen);
  return found;
}

const isRule = (value) => typeof value.kind === "string" && typeof value.type?.kind === "string";

describe.each([
  ["the reference", REFERENCE],
  ...["expenses", "helpdesk", "orders", "procurement"].map((name) => [name, read(`examples/${name}.md`)]),
])("%s", (_name, text) => {
  test("has no rule, in an effect or anywhere else, that the inventory leaves out", () => {
    const model = modelOf(text);
    const listed = new Set(rulesOf(model).map(({ rule }) => rule));
    const held = [...search(model, isRule)];
    expect(held.length).toBeGreaterThan(20);
    // What an implied validation ensures is a fact for proofs, and is never run.
    const facts = [...search(model, (value) => "ensures" in value)].map(({ ensures }) => ensures);
    expect(held.filter((rule) => !listed.has(rule) && !facts.includes(rule))).toEqual([]);
  });
});

test("the reference has a trigger for each way in which its writes begin", () => {
  const triggers = triggersOf(modelOf(REFERENCE)).map(({ kind, entity, action, call, receiver, schedule }) =>
    [kind, (action ?? call ?? receiver ?? schedule ?? entity).name].join(": "),
  );
  expect(triggers).toEqual(
    expect.arrayContaining([
      "create: loan",
      "update: user",
      "delete: tool",
      "action: hand_out",
      "timer: lapse",
      "call end: book",
      "receive: payment",
      "schedule: chase_the_late",
      "account: user",
      "starting rows: tool",
      "import as is: loan",
    ]),
  );
  expect(triggers).not.toContain("create: loan_line");
  expect(triggers).not.toContain("call end: notify");
});

const CHAIN = modelOf(`# Chain
## Entities
### Team
| Field | Type | Formula |
| - | - | - |
| Name | text | |
| Late | integer | count(tasks[overdue]) |
| Busy | boolean | late > count(Note) |
### Task
| Field | Type | Formula |
| - | - | - |
| Team | Team as tasks | |
| Due | date | |
| Overdue | boolean | due < today() |
### Note
| Field | Type |
| - | - |
| Text | text |
## States
### Team
- On update: for task in tasks (take close on task)
### Task
- Starts: Open
- Ends: Done

| Action | From | To | By | Does |
| - | - | - | - | - |
| Close | Open | Done | | create Note {} |
### Note
- On create: text := "New"
`);

test("a rule reads through formulas and ways back", () => {
  const { fields, tables, clock } = readsOf(
    CHAIN,
    CHAIN.entities.get("team").fields.get("busy").formula.rule,
  );
  expect([...fields].map(([field, entity]) => `${entity.name}.${field.name}`).sort()).toEqual([
    "task.due",
    "task.overdue",
    "task.team",
    "team.late",
    "team.tasks",
  ]);
  expect({ tables: [...tables], clock }).toEqual({ tables: ["note"], clock: "today" });
});

test("effects write what their actions and new records do", () => {
  const { effects } = effectListsOf(CHAIN).find(
    ({ place, entity }) => place === "On update" && entity === "team",
  );
  const close = { kind: "action", entity: "task", action: "close" };
  expect(directWritesOf(effects)).toEqual([close]);
  expect(writesOf(CHAIN, [effects])).toEqual([
    close,
    { kind: "record", entity: "note", given: [] },
    { kind: "field", entity: "note", field: "text" },
  ]);
});

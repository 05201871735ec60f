import { expect, test } from "vitest";
import { compileSpec } from "../../../src/language/compiler/compile.ts";
import { sourceOf } from "../../verify/cases/case.ts";
import { replay } from "../walk/walk.ts";
import { breachByTwoRuns } from "./two-runs.ts";

const STEPS = [
  { kind: "account", input: { name: "Ann", email: "ann@example.com", roles: ["Chief"] } },
  { kind: "account", input: { name: "Ben", email: "ben@example.com" } },
  { kind: "create", by: "user#1", entity: "job", input: { pay: 5 } },
  { kind: "action", by: "user#1", id: "job#3", action: "review", input: {} },
  { kind: "update", by: "user#2", id: "job#3", input: { out: 3 } },
  { kind: "update", by: "user#1", id: "job#3", input: { pay: 5 } },
].map((step, index) => ({ ...step, number: index + 1 }));

function breachWith({ review = " | ", row = "", grant = "", validations = undefined }) {
  const source = sourceOf({
    entities: "### Job\nField | Type\nPay | integer\nOut | integer\nHidden | integer",
    states: `### Job\n- Starts: New\nAction | From | To | By | When | Does | After
      Review | New | Done | Chief | ${review}\n${row}`,
    validations,
    roles: "Chief",
    grants: `Chief | read, create, update | Job\nMember | read, update | Job | | Out\n${grant}`,
    promise: 'Job | read Pay | not("Chief" in me.roles)',
  });
  const model = compileSpec(source).model ?? expect.unreachable();
  return breachByTwoRuns(replay(model, STEPS), model.promises[0])?.how ?? null;
}

test.each([
  ["an effect", { review: " | out := pay" }, "out"],
  ["an auto", { row: "Mark | Done | | auto | pay > 1 and hidden = null | hidden := 1" }, "is shown"],
  ["a grant", { grant: "Member | delete | Job | pay > 1" }, "delete"],
  ["a timer", { row: 'Ripen | Done | Ripe | timer | pay > 1 | | @"P1D"' }, "timer job#3, ripen"],
  ["a refusal", { validations: "Job | out = null or pay > 1" }, "is refused"],
])("two runs follow a secret through %s", (_, sections, told) => {
  expect(breachWith(sections)).toContain(told);
});

test.each([
  ["an edit that changes it in one run only", {}],
  ["an action that someone else takes knowing it", { review: "pay > 1 | " }],
  ["a copy that stays hidden", { review: " | hidden := pay" }],
])("%s tells nothing", (_, sections) => {
  expect(breachWith(sections)).toBeNull();
});

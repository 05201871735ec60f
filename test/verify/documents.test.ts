import { expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { verify } from "../../src/verify/verify.ts";
import { sourceOf } from "./cases/case.ts";

const OUTSIDER = 'not("Payroll" in me.roles) and not("Admin" in me.roles)';

async function verdictsOn(
  template: string,
  does: string,
  promise: string,
  { where = "", stories = false } = {},
) {
  const { model, diagnostics } = compileSpec(
    sourceOf({
      screens: `Screen | View | Of | Where\nSlip | document | Person | ${where}\n### Slip\n${template}`,
      entities: `### Grade\nField | Type\nCode | text
        ### Person\nField | Type\nName | text\nSalary | integer\nGrade | Grade\nCopy | file
        ### Bonus\nField | Type\nPerson | part of Person as bonuses\nWhy | text\nAmount | integer`,
      states: `### Person\n- Starts: New\nAction | From | To | By | Does\nFile | New | | Payroll | ${does}`,
      roles: "Payroll",
      grants: `Payroll | read, create | Person, Grade
        Member | read | Person | | Name, Grade, Copy, bonuses.why`,
      promise,
    }),
  );
  expect(diagnostics.filter(({ severity }) => severity === "error")).toEqual([]);
  return (await verify(model, { findings: false, stories })).promises.map(({ result }) => result);
}

const SECRETS = ["Person | read Salary", "Person | read bonuses.amount", "Grade | read Code"]
  .map((each) => `${each} | ${OUTSIDER}`)
  .join("\n");

const KEEP = "copy := document(slip)";

test("a document that is only viewed keeps every read promise", async () => {
  const template = "> {salary} {grade}\n>\n> {table of bonuses: Amount}";
  expect(await verdictsOn(template, "", SECRETS)).toEqual(["proved", "proved", "proved"]);
});

test.each([
  ["nothing hidden", "> {name}\n>\n> {table of bonuses: Why}", [true, true, true]],
  ["a footer, and a title", "- Footer: {salary}\n> - **{grade}**", [false, true, false]],
  ["a column", "> {table of bonuses: Why, Amount}", [true, false, true]],
  [
    "a file name, and a filter",
    "- File name: {salary}\n> {table of bonuses[amount > 9]: Why}",
    [false, false, true],
  ],
])("a kept document is a copy of all that it shows: %s", async (_, template, proved) => {
  expect((await verdictsOn(template, KEEP, SECRETS)).map((result) => result === "proved")).toEqual(proved);
});

test("that a document is offered tells what its Where reads", async () => {
  expect(
    await verdictsOn("> {name}", "", `Person | read Salary | ${OUTSIDER}`, { where: "salary > 100" }),
  ).not.toEqual(["proved"]);
});

test("keeping a document again changes the field, though nothing else has", async () => {
  expect(await verdictsOn("> Hello", KEEP, "Person | update Copy | copy != null", { stories: true })).toEqual(
    ["broken"],
  );
});

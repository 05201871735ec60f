import { readFileSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { anyWrite } from "../../src/verify/proof/blocks.ts";
import { prove } from "../../src/verify/proof/prove.ts";
import { openSolver } from "../../src/verify/smt/solver.ts";

// A proof first asks of an `auto` whether it keeps an invariant on any heap. findings.test.ts has this example proved.
const PROCUREMENT = readFileSync(new URL("../../examples/procurement.md", import.meta.url), "utf8");

test.each([
  ["an auto moves on too soon", "every a in approvals satisfies not", "some a in approvals satisfies not"],
  ["an auto opens what was done", /\| Ask +\| Queued /, "| Ask | Queued, Not needed "],
  [
    "a loop adds to other records",
    "create Approval { requisition: this",
    "create Approval { requisition: Requisition[1]",
  ],
])("that no level is open in an approved requisition is not proved if %s", async (_, from, to) => {
  const { model } = compileSpec(
    PROCUREMENT.replace(from, to).replace(/(Queued, Not needed .*?auto +\|)[^|]*/, "$1 level > 0 "),
  );
  const solver = await openSolver();
  onTestFinished(solver.close);
  const promise = model.promises.find(({ name }) => name.includes("level is open"));
  expect(prove(solver, anyWrite(model), promise, [{ guesses: "itself", depth: 2 }])).toMatchObject({
    proved: false,
    gaveUp: false,
  });
});

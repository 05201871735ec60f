import { expect, test } from "vitest";
import { compileSpec } from "../../src/language/compiler/compile.ts";
import { freshDatabase } from "../support/database.ts";
import { judgeCase } from "./judge.ts";
import { replay } from "./walk/walk.ts";

// What a long run has found lacking in the model, and a short one is unlikely to meet.

test("the model and the engine both keep the last Admin", async () => {
  const source = "# Nothing\n\n## 1. What the product does\n\nIt has users.\n";
  const admin = (number: number) => ({
    number,
    kind: "account",
    input: { name: `U${number}`, email: `u${number}@example.com`, roles: ["Admin"] },
  });
  const steps = [
    admin(1),
    admin(2),
    { number: 3, kind: "update", by: "user#1", id: "user#2", input: { roles: [] } },
    { number: 4, kind: "update", by: "user#1", id: "user#1", input: { active: false } },
  ];
  const { turns } = replay(compileSpec(source).model, steps);
  expect(turns.map(({ refusal }) => refusal?.must)).toEqual([undefined, undefined, undefined, ["NOT_NOW"]]);
  expect(await judgeCase({ source, steps }, { newDatabase: freshDatabase, proofs: null })).toBeNull();
});

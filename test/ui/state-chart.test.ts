import { expect, test } from "vitest";
import type { WorkflowDescription } from "../../src/common/protocol/app.ts";
import { layOut } from "../../src/ui/assurance/state-chart-layout.ts";

test("fifteen states with shortcuts and ways back print at nine tenths of their size or more, with no arrow cut off", () => {
  const states = Array.from({ length: 15 }, (_, index) => `Review number ${index}`);
  const steps = states.slice(1).map((_, index) => [index, index + 1]);
  const moves = [...steps, ...steps.slice(0, 9).map(([from]) => [from, 14]), [3, 0], [5, 0], [1, 10]].map(
    ([from = 0, to = 0]) => ({ from: states[from], to: states[to], by: "roles" }),
  );
  const { left, width, scale, arrows } = layOut({
    states,
    actions: [{ moves }],
  } as unknown as WorkflowDescription);
  expect(scale).toBeGreaterThan(0.9);
  expect(arrows.flatMap(({ points }) => points).filter(({ x }) => x <= left || x >= left + width)).toEqual(
    [],
  );
});

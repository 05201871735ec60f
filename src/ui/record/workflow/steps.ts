import type { WorkflowDescription } from "../../../common/protocol/app.ts";
import { linksOf, stateOrder } from "./layout.ts";

export interface Move {
  readonly from: string;
  readonly to: string;
}

interface Route {
  readonly states: readonly string[];
  readonly score: number;
}

/** The states that led to the present one, less any round trip. */
export function statesBehind(taken: readonly Move[], state: string): string[] {
  const path: string[] = [];
  for (const each of [...taken.slice(0, 1).map(({ from }) => from), ...taken.map(({ to }) => to), state]) {
    if (path.includes(each)) path.length = path.indexOf(each);
    path.push(each);
  }
  return path.slice(0, -1);
}

/**
 * The usual way on: the longest path forward, since a short cut such as "Mark as spam" is the exception. It avoids
 * unhappy states, and moves that only a timer makes.
 */
export function statesAhead(
  workflow: WorkflowDescription,
  state: string,
  isUnhappy: (state: string) => boolean,
): readonly string[] {
  const order = stateOrder(workflow);
  const links = linksOf(workflow).filter(({ to }) => !isUnhappy(to));
  const routes = new Map<string, Route>();
  function bestFrom(start: string): Route | undefined {
    const options = links.flatMap(({ from, to, timed }) => {
      const rest = from === start && routes.get(to);
      if (!rest || rest.states.includes(start)) return [];
      return { states: [to, ...rest.states], score: rest.score + (timed ? -2 : 1) };
    });
    return options.toSorted((a, b) => b.score - a.score)[0];
  }
  // From the last state back, so that only moves forward find a route. One that goes nowhere is a last resort.
  for (const each of order.toReversed()) {
    const score = workflow.ends.includes(each) ? 0 : -order.length * 2;
    routes.set(each, bestFrom(each) ?? { states: [], score });
  }
  const forward = routes.get(state)?.states ?? [];
  return forward.length > 0 ? forward : (bestFrom(state)?.states ?? []);
}

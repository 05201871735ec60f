import type { WorkflowDescription } from "../../../common/protocol/app.ts";

/** Every action that leads from one state to another, as one arrow. */
export interface Link {
  readonly from: string;
  readonly to: string;
  readonly labels: readonly string[];
  /** No person chooses it. */
  readonly unattended: boolean;
  /** Only a timer takes it. */
  readonly timed: boolean;
}

/** One state of the diagram, with all that leads out of it. */
export interface Row {
  readonly state: string;
  /** To the state of the next row. */
  readonly down: Link | undefined;
  readonly side: readonly Link[];
}

export function linksOf(workflow: WorkflowDescription): Link[] {
  const links = new Map<string, Link>();
  for (const { label, moves } of workflow.actions) {
    for (const { from, to, by } of moves) {
      if (from === to) continue;
      const key = JSON.stringify([from, to]);
      const known = links.get(key);
      const labels = [...new Set([...(known?.labels ?? []), label])];
      links.set(key, {
        from,
        to,
        labels,
        unattended: by !== "roles" && (known?.unattended ?? true),
        timed: by === "timer" && (known?.timed ?? true),
      });
    }
  }
  return [...links.values()];
}

/** The start first and the ends last, with as few moves going backwards as a depth-first walk finds. */
export function stateOrder(workflow: WorkflowDescription): string[] {
  const links = linksOf(workflow);
  const seen = new Set(workflow.ends);
  const order: string[] = [];
  function visit(state: string): void {
    if (seen.has(state)) return;
    seen.add(state);
    for (const { from, to } of links) if (from === state) visit(to);
    order.unshift(state);
  }
  visit(workflow.starts);
  return [...order, ...workflow.states.filter((state) => !seen.has(state)), ...workflow.ends];
}

/**
 * The states in one column. A move to the next is an arrow down, and any other a short arrow to the side that ends in
 * its state's name, so no two arrows cross, however many there are.
 */
export function layOut(workflow: WorkflowDescription): Row[] {
  const order = stateOrder(workflow);
  const links = linksOf(workflow).sort((a, b) => order.indexOf(a.to) - order.indexOf(b.to));
  return order.map((state, index) => {
    const own = links.filter(({ from }) => from === state);
    const down = own.find(({ to }) => to === order[index + 1]);
    return { state, down, side: own.filter((link) => link !== down) };
  });
}

import { Graph, layout } from "@dagrejs/dagre";
import type { WorkflowDescription } from "../../common/protocol/app.ts";

const LETTER = 7;
const MARGIN = 4;
export const BOX_HEIGHT = 26;

/** The room on a page of A4 or Letter, in pixels before the report's zoom. */
const PAGE = { width: 760, height: 1000 };

/** Below this, the 12 px of a state's name would be under 6 pt on paper. */
export const SMALLEST_SCALE = 0.8;

interface Point {
  readonly x: number;
  readonly y: number;
}

interface Chart {
  readonly left: number;
  readonly width: number;
  readonly height: number;
  /** At which it fits on a page; 1 at most. */
  readonly scale: number;
  readonly boxes: readonly (Point & { readonly state: string; readonly width: number })[];
  readonly arrows: readonly { readonly points: readonly Point[]; readonly unattended: boolean }[];
}

/** From top to bottom, since paper is tall and cannot scroll. */
export function layOut({ states, actions }: WorkflowDescription): Chart {
  const graph = new Graph().setGraph({ nodesep: 18, edgesep: 8, ranksep: 30, marginy: MARGIN });
  for (const state of states)
    graph.setNode(state, { state, width: state.length * LETTER + 24, height: BOX_HEIGHT });
  for (const { from, to, by } of actions.flatMap(({ moves }) => moves)) {
    const unattended = (by === "timer" || by === "auto") && graph.edge(from, to)?.unattended !== false;
    if (from !== to) graph.setEdge(from, to, { unattended });
  }
  layout(graph);
  const boxes = graph.nodes().map((state) => graph.node(state) as Chart["boxes"][number]);
  const arrows = graph.edges().map((edge) => graph.edge(edge) as Chart["arrows"][number]);
  // Dagre's own width leaves out the arrows that pass outside the boxes.
  const xs = [
    ...boxes.flatMap(({ x, width }) => [x - width / 2, x + width / 2]),
    ...arrows.flatMap(({ points }) => points.map(({ x }) => x)),
  ];
  const left = Math.min(...xs) - MARGIN;
  const [width, height] = [Math.max(...xs) + MARGIN - left, graph.graph().height ?? 0];
  return { left, width, height, scale: Math.min(1, PAGE.width / width, PAGE.height / height), boxes, arrows };
}

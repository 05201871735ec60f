import { Graph, layout } from "@dagrejs/dagre";
import { type ReactNode, useId, useMemo } from "react";
import type { WorkflowDescription } from "../../common/protocol/app.ts";
import { t } from "../i18n/index.ts";
import { stateTone } from "../values/tones.ts";

const LETTER = 7;
const BOX_HEIGHT = 26;

/** The room on a page of A4 or Letter, in pixels before the report's zoom. */
const PAGE = { width: 760, height: 1000 };

/** Below this, the 12 px of a state's name would be under 6 pt on paper. */
const SMALLEST_SCALE = 0.8;

interface Point {
  readonly x: number;
  readonly y: number;
}

interface Chart {
  readonly width: number;
  readonly height: number;
  readonly boxes: readonly (Point & { readonly state: string; readonly width: number })[];
  readonly arrows: readonly { readonly points: readonly Point[]; readonly unattended: boolean }[];
}

/** From top to bottom, since paper is tall and cannot scroll. */
function layOut({ states, actions }: WorkflowDescription): Chart {
  const graph = new Graph().setGraph({ nodesep: 18, edgesep: 8, ranksep: 30, marginx: 4, marginy: 4 });
  for (const state of states)
    graph.setNode(state, { state, width: state.length * LETTER + 24, height: BOX_HEIGHT });
  for (const { from, to, by } of actions.flatMap(({ moves }) => moves)) {
    const unattended = (by === "timer" || by === "auto") && graph.edge(from, to)?.unattended !== false;
    if (from !== to) graph.setEdge(from, to, { unattended });
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: graph.nodes().map((state) => graph.node(state) as Chart["boxes"][number]),
    arrows: graph.edges().map((edge) => graph.edge(edge) as Chart["arrows"][number]),
  };
}

/** A workflow for paper: a picture, if it is legible on one page, and a table of the same moves. */
export function StateChart({ workflow }: { workflow: WorkflowDescription }): ReactNode {
  const marker = useId();
  const { width, height, boxes, arrows } = useMemo(() => layOut(workflow), [workflow]);
  const scale = Math.min(1, PAGE.width / width, PAGE.height / height);
  return (
    <>
      <div
        className="state-chart"
        role="img"
        aria-label={t.workflow.picture(workflow.starts)}
        data-too-large={scale < SMALLEST_SCALE || undefined}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a wide diagram
        tabIndex={0}
      >
        <svg viewBox={`0 0 ${width} ${height}`} width={width * Math.max(scale, SMALLEST_SCALE)} aria-hidden>
          <marker id={marker} markerWidth={6} markerHeight={7} refX={5.5} refY={3.5} orient="auto">
            <polygon points="0,0 6,3.5 0,7" />
          </marker>
          {arrows.map(({ points, unattended }) => {
            const line = points.map(({ x, y }) => `${x},${y}`).join(" ");
            return (
              <polyline
                key={line}
                points={line}
                data-unattended={unattended || undefined}
                markerEnd={`url(#${marker})`}
              />
            );
          })}
          {boxes.map(({ state, x, y, width }) => (
            <g key={state} style={{ color: `var(--${stateTone(workflow, state)})` }}>
              <rect
                x={x - width / 2}
                y={y - BOX_HEIGHT / 2}
                width={width}
                height={BOX_HEIGHT}
                rx={workflow.ends.includes(state) ? BOX_HEIGHT / 2 : 7}
              />
              <text x={x} y={y}>
                {state}
              </text>
            </g>
          ))}
        </svg>
      </div>
      <p className="muted small">{t.workflow.key}</p>
      <Moves workflow={workflow} />
    </>
  );
}

function Moves({ workflow: { states, actions } }: { workflow: WorkflowDescription }): ReactNode {
  const { columns, stays, takenBy, steps } = t.workflow;
  const headers = [columns.from, columns.action, columns.to, columns.by];
  const all = states.flatMap((state) =>
    actions.flatMap(({ label, moves }) =>
      moves
        .filter(({ from }) => from === state)
        .map(({ to, by }) => [state, label, to === state ? stays : to, takenBy[by]]),
    ),
  );
  return (
    <table className="state-moves" aria-label={steps}>
      <thead>
        <tr>
          {headers.map((header) => (
            <th key={header} scope="col">
              {header}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {[...new Map(all.map((cells) => [cells.join("|"), cells]))].map(([key, cells]) => (
          <tr key={key}>
            {headers.map((header, index) => (
              <td key={header}>{cells[index]}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

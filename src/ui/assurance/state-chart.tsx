import { type ReactNode, useId, useMemo } from "react";
import type { WorkflowDescription } from "../../common/protocol/app.ts";
import { t } from "../i18n/index.ts";
import { stateTone } from "../values/tones.ts";
import { BOX_HEIGHT, layOut, SMALLEST_SCALE } from "./state-chart-layout.ts";

/** A workflow for paper: a picture, if it is legible on one page, and a table of the same moves. */
export function StateChart({ workflow }: { workflow: WorkflowDescription }): ReactNode {
  const marker = useId();
  const { left, width, height, scale, boxes, arrows } = useMemo(() => layOut(workflow), [workflow]);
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
        <svg
          viewBox={`${left} 0 ${width} ${height}`}
          width={width * Math.max(scale, SMALLEST_SCALE)}
          aria-hidden
        >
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

import type { ReactNode } from "react";
import type { WorkflowDescription } from "../../../common/protocol/app.ts";
import { t } from "../../i18n/index.ts";
import { stateTone } from "../../values/tones.ts";
import { type Link, layOut, stateOrder } from "./layout.ts";
import type { Move } from "./steps.ts";
import "./diagram.css";

/** Where one record stands in a workflow. */
export interface WorkflowMarks {
  readonly state: string;
  /** The moves that led there, oldest first. */
  readonly taken?: readonly Move[];
  /** The names of the actions whose timers are running. */
  readonly timers?: readonly string[];
}

interface Props {
  readonly workflow: WorkflowDescription;
  readonly marks?: WorkflowMarks;
}

type ArrowKind = "other" | "open" | "timer" | "taken";

function kindOf({ from, to }: Link, { workflow, marks }: Props): ArrowKind {
  if (!marks) return "open";
  const same = (move: Move): boolean => move.from === from && move.to === to;
  const timed = workflow.actions.some(
    ({ name, moves }) =>
      marks.timers?.includes(name) && moves.some((move) => move.by === "timer" && same(move)),
  );
  if (from === marks.state && timed) return "timer";
  if (marks.taken?.some(same)) return "taken";
  return from === marks.state ? "open" : "other";
}

/** A workflow as a picture and as a table. It needs no session, router or query. */
export function WorkflowDiagram({ workflow, marks }: Props): ReactNode {
  const path = (marks?.taken ?? []).flatMap(({ from, to }, index) => (index === 0 ? [from, to] : to));

  function box(state: string, kind: "present" | "passed" | "other"): ReactNode {
    return (
      <span
        className="state-box"
        data-box={kind}
        data-end={workflow.ends.includes(state) || undefined}
        style={{ color: `var(--${stateTone(workflow, state)})` }}
      >
        <span>{state}</span>
      </span>
    );
  }

  function arrow(link: Link): object {
    return {
      "data-arrows": kindOf(link, { workflow, marks }),
      "data-unattended": link.unattended || undefined,
      title: t.workflow.arrow(link.labels, link.from, link.to),
    };
  }

  return (
    <div className="workflow">
      <div
        className="workflow-picture"
        role="img"
        aria-label={marks ? t.workflow.position(marks.state, path) : t.workflow.picture(workflow.starts)}
      >
        {layOut(workflow).map(({ state, down, side }) => (
          <div key={state} className="workflow-state">
            {box(
              state,
              state === marks?.state ? "present" : !marks || path.includes(state) ? "passed" : "other",
            )}
            <div className="down-arrow" {...(down && arrow(down))}>
              {down?.labels.join(", ")}
            </div>
            <div className="side-arrows">
              {side.map((link) => (
                <div key={link.to} className="side-arrow" {...arrow(link)}>
                  <i />
                  <span>{link.labels.join(", ")}</span>
                  <i />
                  {box(link.to, "other")}
                </div>
              ))}
            </div>
          </div>
        ))}
      </div>
      <details open={!marks}>
        <summary className="muted small">{t.workflow.steps}</summary>
        <p className="muted small">{marks ? t.workflow.markedKey : t.workflow.key}</p>
        <Steps workflow={workflow} />
      </details>
    </div>
  );
}

function Steps({ workflow }: { workflow: WorkflowDescription }): ReactNode {
  const steps = new Map<string, readonly string[]>();
  for (const state of stateOrder(workflow)) {
    for (const { label, moves } of workflow.actions) {
      for (const { from, to, by } of moves) {
        const cells = [from, label, to === from ? t.workflow.stays : to, t.workflow.takenBy[by]];
        if (from === state) steps.set(JSON.stringify(cells), cells);
      }
    }
  }
  const { from, action, to, by } = t.workflow.columns;
  const columns = [from, action, to, by];
  return (
    <table aria-label={t.workflow.steps}>
      <thead>
        <tr>
          {columns.map((column) => (
            <th key={column} scope="col">
              {column}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {[...steps].map(([key, cells]) => (
          <tr key={key}>
            {columns.map((column, index) => (
              <td key={column}>{cells[index]}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

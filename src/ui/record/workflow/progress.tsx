import { VisuallyHidden } from "@mantine/core";
import { IconCheck, IconChevronDown, IconClock } from "@tabler/icons-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import type { WorkflowDescription } from "../../../common/protocol/app.ts";
import type { Job } from "../../../common/protocol/jobs.ts";
import type { HistoryEntry } from "../../../common/protocol/records.ts";
import { Placeholder } from "../../common/loaded.tsx";
import { ProseText } from "../../common/prose-text.tsx";
import { useApp } from "../../data/app.ts";
import { t } from "../../i18n/index.ts";
import { JobList } from "../../operations/job-list.tsx";
import { stateTone } from "../../values/tones.ts";
import { statesAhead, statesBehind } from "./steps.ts";
import "./progress.css";

const WorkflowDiagram = lazy(async () => ({ default: (await import("./diagram.tsx")).WorkflowDiagram }));

interface Props {
  readonly workflow: WorkflowDescription;
  readonly state: string;
  readonly history: readonly HistoryEntry[];
  readonly jobs: readonly Job[];
}

/** Where a record is in its workflow, as one line. It opens to the diagram and the timers. */
export function Progress({ workflow, state, history, jobs }: Props): ReactNode {
  const { formats } = useApp();
  const [open, setOpen] = useState(false);
  const taken = history.toReversed().flatMap(({ changes }) => {
    const { from, to } = changes.state ?? {};
    return typeof from === "string" && typeof to === "string" ? { from, to } : [];
  });
  const ahead = statesAhead(workflow, state, (each) => stateTone(workflow, each) === "red");
  const behind = statesBehind(taken, state).filter((each) => !ahead.includes(each));
  const timers = jobs.filter(({ kind }) => kind === "timer");
  const failing = timers.filter(({ status }) => status === "retrying");
  const others = timers.filter((timer) => !failing.includes(timer));
  const next = others.find(({ dueAt }) => dueAt);
  const running = workflow.actions.filter(({ label }) =>
    timers.some((timer) => timer.label === label && timer.dueAt),
  );
  return (
    <section className="stack unprinted" aria-label={t.workflow.title}>
      <details className="progress" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <VisuallyHidden>
            {t.workflow.title}. {t.workflow.position(state, behind.length > 0 ? [...behind, state] : [])}
          </VisuallyHidden>
          <span className="steps" aria-hidden>
            {behind.map((each) => (
              <span key={each} data-step="behind">
                <IconCheck size={13} />
                {each}
              </span>
            ))}
            <span data-step="present" style={{ color: `var(--${stateTone(workflow, state)})` }}>
              {state}
            </span>
            {ahead.map((each) => (
              <span key={each} data-step="ahead">
                {each}
              </span>
            ))}
          </span>
          {next?.dueAt && (
            <span className="row muted small next-timer">
              <IconClock size={13} aria-hidden />
              {next.label}: {formats.instant(next.dueAt)}
            </span>
          )}
          <IconChevronDown size={16} className="muted" aria-hidden />
        </summary>
        {open && (
          <div className="stack">
            <ProseText prose={workflow.help} />
            <Suspense fallback={<Placeholder />}>
              <WorkflowDiagram
                workflow={workflow}
                marks={{ state, taken, timers: running.map(({ name }) => name) }}
              />
            </Suspense>
            {others.length > 0 && <JobList jobs={others} />}
          </div>
        )}
      </details>
      {failing.length > 0 && <JobList jobs={failing} />}
    </section>
  );
}

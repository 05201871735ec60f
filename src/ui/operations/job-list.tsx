import { IconArrowsExchange, IconCheck, IconClock, IconX } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { recordPath } from "../../common/protocol/app.ts";
import type { Job, JobStatus, JobTry } from "../../common/protocol/jobs.ts";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import type { Tone } from "../values/tones.ts";
import { JobButtons } from "./job-buttons.tsx";
import "../values/values.css";
import "./operations.css";

const TONES: Readonly<Record<JobStatus, Tone>> = {
  waiting: "blue",
  retrying: "amber",
  failed: "red",
  done: "green",
  skipped: "gray",
  cancelled: "gray",
};

export function JobList({ jobs, withRecords }: { jobs: readonly Job[]; withRecords?: boolean }): ReactNode {
  return (
    <ul className="card plain-list jobs">
      {jobs.map((job) => (
        <JobRow key={`${job.kind} ${job.id}`} job={job} record={withRecords ? job.record : null} />
      ))}
    </ul>
  );
}

function JobRow({ job, record }: { job: Job; record: Job["record"] }): ReactNode {
  const { formats } = useApp();
  const KindIcon = job.kind === "call" ? IconArrowsExchange : IconClock;
  const { operations } = t;
  const next = job.dueAt && !job.blocked ? formats.instant(job.dueAt) : null;
  const due = job.status === "retrying" ? operations.nextTry : operations.due;
  return (
    <li className="job">
      <KindIcon size={16} stroke={1.7} className="muted" role="img" aria-label={operations.kinds[job.kind]} />
      <div className="job-name">
        <strong>{job.label}</strong> {record && <RecordName record={record} />} <Recipient job={job} />
      </div>
      <div className="row wrap job-status">
        <span className="muted small number">
          {job.kind === "schedule" &&
            job.status === "retrying" &&
            `${operations.since.schedule(formats.instant(job.since))} · `}
          {next ? due(next) : operations.since[job.kind](formats.instant(job.since))}
        </span>
        <StatusPill status={job.status} />
        <JobButtons job={job} />
      </div>
      {job.blocked && <p className="job-note job-blocked">{job.blocked}</p>}
      <KeptMessage job={job} />
      <Tries tries={job.tries} />
    </li>
  );
}

/** A call as an entry of its record's timeline. */
export function CallEntry({ job }: { job: Job }): ReactNode {
  const { formats } = useApp();
  const { operations } = t;
  return (
    <li data-kind="call">
      <span className="avatar muted">
        <IconArrowsExchange size={12} role="img" aria-label={operations.kinds.call} />
      </span>
      <div>
        <p>
          <strong>{job.label}</strong> <Recipient job={job} />
        </p>
        <time className="muted small" dateTime={job.since}>
          {formats.instant(job.since)}
        </time>
        <div className="row wrap job-status">
          <StatusPill status={job.status} />
          {job.status === "retrying" && job.dueAt && !job.blocked && (
            <span className="muted small">{operations.nextTry(formats.instant(job.dueAt))}</span>
          )}
          <JobButtons job={job} />
        </div>
        {job.blocked && <p className="job-note job-blocked">{job.blocked}</p>}
        <KeptMessage job={job} />
        <Tries tries={job.tries} />
      </div>
    </li>
  );
}

function Recipient({ job: { recipient } }: { job: Job }): ReactNode {
  return recipient && <span className="muted">{t.outbox.to(recipient)}</span>;
}

function KeptMessage({ job: { id, message } }: { job: Job }): ReactNode {
  if (!message) return null;
  const from = message.from && `${t.outbox.from(message.from)} · `;
  return (
    <div className="job-note">
      <p>
        {from}
        {message.subject || t.common.untitled}
      </p>
      <p>
        <a className="link message-file" href={api.url("downloadMessage", { params: { id } })} download>
          {t.outbox.downloadMessage}
        </a>
      </p>
    </div>
  );
}

function StatusPill({ status }: { status: JobStatus }): ReactNode {
  return (
    <span className="pill" style={{ color: `var(--${TONES[status]})` }}>
      {t.operations.statuses[status]}
    </span>
  );
}

/** Admin may see a job without being allowed to read its record. */
function RecordName({ record }: { record: NonNullable<Job["record"]> }): ReactNode {
  const label = useApp().entity(record.entity)?.label ?? record.entity;
  if (record.title === null)
    return (
      <span className="muted">
        {label} {record.id}
      </span>
    );
  return (
    <Link to={recordPath(record.entity, record.id)} className="link">
      {record.title || label}
    </Link>
  );
}

function Tries({ tries }: { tries: readonly JobTry[] }): ReactNode {
  const { formats } = useApp();
  const [last] = tries;
  if (!last) return null;
  return (
    <details className="job-note">
      <summary>{t.operations.tries(tries.length, last.outcome)}</summary>
      <ol className="plain-list tries">
        {tries.map(({ at, succeeded, outcome }, index) => {
          const Mark = succeeded ? IconCheck : IconX;
          return (
            // biome-ignore lint/suspicious/noArrayIndexKey: tries have no id, and hold no state
            <li key={index}>
              <Mark
                size={13}
                role="img"
                aria-label={succeeded ? t.operations.succeeded : t.operations.statuses.failed}
                style={{ color: `var(--${succeeded ? "green" : "red"})` }}
              />
              <time className="number" dateTime={at}>
                {formats.instant(at)}
              </time>
              <span>{outcome}</span>
            </li>
          );
        })}
      </ol>
    </details>
  );
}

import { Tabs, TextInput } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { IconCircleCheck, IconSearch } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useEffect, useState } from "react";
import type { JobKind, JobStatus } from "../../common/protocol/jobs.ts";
import { Refusal } from "../common/failure.tsx";
import { Loaded, LoadMore, Placeholder } from "../common/loaded.tsx";
import { Callout, Notice } from "../common/notice.tsx";
import { Page } from "../common/page.tsx";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { paths } from "../data/paths.ts";
import { useOperations, usePaged } from "../data/queries.ts";
import { useUrlState } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { JobList } from "./job-list.tsx";
import { Outbox } from "./outbox.tsx";

const REFRESH_MS = 3000;
const TYPING_PAUSE_MS = 250;

const TABS = ["calls", "timers", "schedules", "outbox"] as const;

const STATUSES: Readonly<Record<JobKind, readonly JobStatus[]>> = {
  call: ["failed", "retrying", "waiting", "done", "skipped", "cancelled"],
  timer: ["retrying", "waiting", "cancelled"],
  schedule: ["retrying", "waiting"],
};

export function OperationsPage(): ReactNode {
  const { isAdmin } = useApp();
  return <Page title={t.operations.title}>{isAdmin ? <Operations /> : <Refusal denied />}</Page>;
}

function Operations(): ReactNode {
  const { formats } = useApp();
  const query = useOperations(REFRESH_MS);
  const [state, change] = useUrlState();
  const tab = TABS.find((name) => name === state.tab) ?? "calls";
  return (
    <Loaded query={query}>
      {(summary) => (
        <div className="page-body stack operations">
          {summary.warnings.length > 0 && (
            <Callout tone="amber" title={t.operations.warnings}>
              {summary.warnings.map((warning) => (
                <p key={warning}>{warning}</p>
              ))}
            </Callout>
          )}
          {summary.skippedMail.length > 0 && (
            <Callout tone="amber" title={t.operations.skippedMail}>
              {summary.skippedMail.map(({ label, count }) => (
                <p key={label}>
                  {label}: {formats.count(count)}
                </p>
              ))}
              <p>
                <Link to={paths.operations} search={{ status: "skipped" }} className="link">
                  {t.operations.showSkipped}
                </Link>
              </p>
            </Callout>
          )}
          <Tabs
            value={tab}
            keepMounted={false}
            onChange={(next) => change({ tab: next ?? undefined, status: undefined })}
          >
            <Tabs.List>
              {TABS.map((name) => (
                <Tabs.Tab key={name} value={name}>
                  {t.operations.tabs[name]}
                </Tabs.Tab>
              ))}
            </Tabs.List>
            <Tabs.Panel value="calls">
              <Jobs kind="call" counts={summary.calls} />
            </Tabs.Panel>
            <Tabs.Panel value="timers">
              <Jobs kind="timer" counts={summary.timers} />
            </Tabs.Panel>
            <Tabs.Panel value="schedules">
              <Jobs kind="schedule" counts={summary.schedules} />
            </Tabs.Panel>
            <Tabs.Panel value="outbox">
              <Outbox
                inUse={summary.usesOutbox}
                canAnswer={summary.takesAnswers === true}
                refreshMs={REFRESH_MS}
              />
            </Tabs.Panel>
          </Tabs>
        </div>
      )}
    </Loaded>
  );
}

function Jobs({ kind, counts }: { kind: JobKind; counts: Partial<Record<JobStatus, number>> }): ReactNode {
  const { formats } = useApp();
  const [state, change] = useUrlState();
  const status = STATUSES[kind].find((name) => name === state.status);
  const [typed, setTyped] = useState("");
  const search = useDebouncedValue(typed.trim(), TYPING_PAUSE_MS)[0] || undefined;
  const jobs = usePaged(
    ["jobs", kind, status, search],
    (after) => api.operations.jobs(kind, { status, search, after }),
    search ? undefined : REFRESH_MS,
  );
  // One page of a search looks at some hundreds of jobs, so the first match may be several pages on.
  const { data, hasNextPage, isFetching, isError, fetchNextPage } = jobs;
  const searching = data?.length === 0 && hasNextPage && !isError;
  useEffect(() => {
    if (searching && !isFetching) void fetchNextPage();
  });
  return (
    <div className="stack">
      <TextInput
        type="search"
        aria-label={t.operations.search}
        placeholder={t.operations.search}
        leftSection={<IconSearch size={15} aria-hidden />}
        value={typed}
        onChange={({ currentTarget }) => setTyped(currentTarget.value)}
      />
      <fieldset className="row wrap status-filter" aria-label={t.operations.filter}>
        {[undefined, ...STATUSES[kind]].map((name) => {
          const count = name && counts[name];
          return (
            <button
              key={name ?? ""}
              type="button"
              aria-pressed={name === status}
              onClick={() => change({ status: name })}
            >
              {name ? t.operations.statuses[name] : t.operations.all}
              {count ? <span className="number"> {formats.count(count)}</span> : null}
            </button>
          );
        })}
      </fieldset>
      <Loaded query={jobs}>
        {(items) =>
          searching ? (
            <Placeholder />
          ) : items.length === 0 && !hasNextPage ? (
            <Notice
              icon={IconCircleCheck}
              title={t.operations.empty[kind]}
              text={
                search
                  ? t.operations.noMatch
                  : status
                    ? t.operations.emptyStatus
                    : t.operations.emptyWhy[kind]
              }
            />
          ) : (
            <div aria-busy={jobs.isPlaceholderData}>
              <JobList jobs={items} withRecords />
              <LoadMore query={jobs} />
            </div>
          )
        }
      </Loaded>
    </div>
  );
}

import { Navigate } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense, useRef } from "react";
import type { EntityDescription } from "../../common/protocol/app.ts";
import type { SingleRecord } from "../../common/protocol/records.ts";
import { UserAccess } from "../account/user-access.tsx";
import { Missing } from "../common/failure.tsx";
import { dataToShow, Placeholder, Unloaded } from "../common/loaded.tsx";
import { Page } from "../common/page.tsx";
import { USER_ENTITY, useApp } from "../data/app.ts";
import { entityPath, rowPath } from "../data/paths.ts";
import { useHistory, useRecord } from "../data/queries.ts";
import { useRouteRecord, useUrlState } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { FollowButton } from "../inbox/follow-button.tsx";
import { useRecordJobs } from "../operations/use-record-jobs.ts";
import { StatePill } from "../values/badges.tsx";
import { titleOf } from "../values/title.ts";
import { FileOwner } from "../values/value.tsx";
import { Actions } from "./actions.tsx";
import { Details } from "./details.tsx";
import { RecordTools } from "./record-tools.tsx";
import { Decisions } from "./related/decisions.tsx";
import { Related } from "./related/related.tsx";
import { personField, rankOf, relationsOf } from "./related/relations.ts";
import { Timeline } from "./timeline/timeline.tsx";
import { UnsentMail, UnsentNotes, useUnsentMail } from "./unsent-mail.tsx";
import { Progress } from "./workflow/progress.tsx";
import "./printing.css";
import "./record.css";

const PrintView = lazy(async () => ({ default: (await import("./print/print-view.tsx")).PrintView }));

export function RecordPage(): ReactNode {
  const { entity, id } = useRouteRecord();
  return entity ? <RecordView key={`${entity.name} ${id}`} entity={entity} id={id} /> : <Missing />;
}

function RecordView({ entity, id }: { entity: EntityDescription; id: string }): ReactNode {
  const app = useApp();
  const query = useRecord(entity.name, id);
  const [{ view }] = useUrlState();
  const record = dataToShow(query);
  const parent = { label: entity.plural, path: entityPath(app, entity) };
  if (!record) {
    return (
      <Page title={entity.label} parent={parent}>
        <Unloaded query={query} />
      </Page>
    );
  }
  if (entity.parent) return <Navigate to={rowPath(entity, record)} replace />;

  if (view !== "print") return <Overview entity={entity} record={record} parent={parent} />;
  return (
    <Suspense fallback={<Placeholder />}>
      <PrintView entity={entity} record={record} />
    </Suspense>
  );
}

function Overview({
  entity,
  record,
  parent,
}: {
  entity: EntityDescription;
  record: SingleRecord;
  parent: { label: string; path: string };
}): ReactNode {
  const app = useApp();
  const { id, state } = record;
  const history = useHistory(entity.name, id);
  const jobs = useRecordJobs(entity.name, id);
  const unsent = useUnsentMail(entity.name, id);
  const relations = relationsOf(app.entities, entity, id, record._view?.hidden).toSorted(
    (a, b) => rankOf(a) - rankOf(b),
  );
  const title = titleOf(app, entity, record);
  const heading = useRef<HTMLHeadingElement>(null);
  return (
    <Page
      title={title}
      headingInBody
      parent={parent}
      tools={<RecordTools entity={entity} record={record} title={title} />}
    >
      <FileOwner value={{ entity: entity.name, id }}>
        <UnsentMail value={unsent}>
          <div className="record printable">
            <div className="page-body stack">
              <div className="stack">
                <div className="row record-head">
                  <div>
                    <div className="row wrap record-title">
                      <h1 ref={heading} tabIndex={-1}>
                        {title}
                      </h1>
                      {entity.workflow && state && <StatePill entity={entity} state={state} />}
                    </div>
                    <p className="muted">
                      {t.record.created(
                        app.formats.instant(record.created_at),
                        record.created_by?.title ?? null,
                      )}
                    </p>
                  </div>
                  {app.user && <FollowButton entity={entity.name} id={id} />}
                </div>
                <Actions entity={entity} record={record} onFocusLost={() => heading.current?.focus()} />
                {entity.name === USER_ENTITY && app.isAdmin && <UserAccess user={record} name={title} />}
                <UnsentNotes id={id} />
                {entity.workflow && state && (
                  <Progress
                    workflow={entity.workflow}
                    state={state}
                    history={history.data ?? []}
                    jobs={jobs}
                  />
                )}
              </div>
              {relations.map((relation) => {
                const person = personField(entity, relation);
                return (
                  person && <Decisions key={relation.name} relation={relation} person={person} id={id} />
                );
              })}
              <Details entity={entity} record={record} />
              {relations.map(
                (relation) =>
                  !personField(entity, relation) && (
                    <Related key={relation.name} relation={relation} id={id} />
                  ),
              )}
            </div>
            <Timeline entity={entity} id={id} history={history} jobs={jobs} />
          </div>
        </UnsentMail>
      </FileOwner>
    </Page>
  );
}

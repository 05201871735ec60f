import { Button } from "@mantine/core";
import { IconPencil } from "@tabler/icons-react";
import { Link, Navigate } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { type EntityDescription, recordPath } from "../../protocol/app.ts";
import { UserAccess } from "../account/user-access.tsx";
import { Missing } from "../common/failure.tsx";
import { Unloaded, usable } from "../common/loaded.tsx";
import { Page } from "../common/page.tsx";
import { ProseText } from "../common/prose-text.tsx";
import { USER_ENTITY, useApp } from "../data/app.ts";
import { entityPath, rowPath } from "../data/paths.ts";
import { useRecord } from "../data/queries.ts";
import { useRouteRecord } from "../data/url.ts";
import { RecordJobs } from "../operations/record-jobs.tsx";
import { StatePill } from "../values/badges.tsx";
import { titleOf } from "../values/title.ts";
import { FileOwner } from "../values/value.tsx";
import { words } from "../words/index.ts";
import { Actions } from "./actions.tsx";
import { DeleteButton } from "./delete-button.tsx";
import { Details } from "./details.tsx";
import { History } from "./history.tsx";
import { Related } from "./related.tsx";
import "./record.css";

export function RecordPage(): ReactNode {
  const { entity, id } = useRouteRecord();
  return entity ? <RecordView entity={entity} id={id} /> : <Missing />;
}

function RecordView({ entity, id }: { entity: EntityDescription; id: string }): ReactNode {
  const app = useApp();
  const query = useRecord(entity.name, id);
  const record = usable(query);
  const parent = { label: entity.plural, path: entityPath(app, entity) };
  if (!record) {
    return (
      <Page title={entity.label} parent={parent}>
        <Unloaded query={query} />
      </Page>
    );
  }
  if (entity.parent) return <Navigate to={rowPath(entity, record)} replace />;

  const title = titleOf(app, entity, record);
  const tools = (
    <>
      {record._can.update.length > 0 && (
        <Button
          variant="default"
          component={Link}
          to={`${recordPath(entity.name, id)}/edit`}
          leftSection={<IconPencil size={15} stroke={1.7} />}
        >
          {words.record.edit}
        </Button>
      )}
      {record._can.delete && <DeleteButton entity={entity} record={record} title={title} />}
    </>
  );
  return (
    <Page title={title} headingInBody parent={parent} tools={tools}>
      <FileOwner value={{ entity: entity.name, id }}>
        <div className="record">
          <div className="page-body stack loose">
            <div className="stack">
              <div>
                <div className="row wrap record-title">
                  <h1>{title}</h1>
                  {entity.workflow && record.state && <StatePill entity={entity} state={record.state} />}
                </div>
                <p className="muted">
                  {words.record.created(
                    app.formats.instant(record.created_at),
                    record.created_by?.title ?? null,
                  )}
                </p>
              </div>
              <ProseText prose={entity.workflow?.help ?? []} />
              <Actions entity={entity} record={record} />
              {entity.name === USER_ENTITY && app.isAdmin && <UserAccess user={record} name={title} />}
            </div>
            <Details entity={entity} record={record} />
            <Related entity={entity} id={id} hidden={record._view?.hidden ?? []} />
            {app.user && <RecordJobs entity={entity.name} id={id} />}
          </div>
          <History entity={entity} id={id} />
        </div>
      </FileOwner>
    </Page>
  );
}

import { Button } from "@mantine/core";
import { IconFileTypePdf } from "@tabler/icons-react";
import { type MouseEvent, type ReactNode, useRef } from "react";
import { errorOf } from "../../client/api-error.ts";
import type { EntityDescription } from "../../common/protocol/app.ts";
import { Unloaded } from "../common/loaded.tsx";
import { announceFailure } from "../common/messages.ts";
import { api, linkToken, recheckSession, statusOf } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { useRecord } from "../data/queries.ts";
import { Actions } from "../record/actions.tsx";
import { Details } from "../record/details.tsx";
import { save } from "../record/document-links.tsx";
import { StatePill } from "../values/badges.tsx";
import { titleOf } from "../values/title.ts";
import { FileOwner } from "../values/value.tsx";
import { linkText } from "./messages.ts";
import "../record/record.css";

export function LinkNotice({ title, text }: { title: string; text: string }): ReactNode {
  return (
    <div className="card stack link-card">
      <h1>{title}</h1>
      <p className="muted">{text}</p>
    </div>
  );
}

/** A browser sends no token when it follows a link, and none may stand in an address, so the page fetches each file. */
function downloadWithToken(event: MouseEvent): void {
  const href = (event.target as Element).closest('a[href^="/api/"]')?.getAttribute("href");
  if (!href) return;
  event.preventDefault();
  fetch(href, { headers: { authorization: `Bearer ${linkToken}` } })
    .then(async (response) => (response.ok ? save(response) : Promise.reject(await errorOf(response))))
    .catch((error: Error) => {
      recheckSession(error);
      announceFailure(error);
    });
}

export function LinkedRecord({ entity, id }: { entity: EntityDescription; id: string }): ReactNode {
  const app = useApp();
  const query = useRecord(entity.name, id);
  const heading = useRef<HTMLHeadingElement>(null);
  const record = query.data;
  if (statusOf(query.error) === 404)
    return <LinkNotice title={linkText().goneTitle} text={linkText().goneWhy} />;
  if (!record) return <Unloaded query={query} />;
  const documents = record._view?.documents ?? [];
  return (
    <FileOwner value={{ entity: entity.name, id }}>
      <div className="card stack link-card" onClickCapture={downloadWithToken}>
        <div>
          <p className="muted">{entity.label}</p>
          <div className="row wrap record-title">
            <h1 ref={heading} tabIndex={-1}>
              {titleOf(app, entity, record)}
            </h1>
            {entity.workflow && record.state && <StatePill entity={entity} state={record.state} />}
          </div>
        </div>
        <Details entity={entity} record={record} previews={false} />
        {documents.length > 0 && (
          <div className="row wrap">
            {documents.map(({ name, label }) => (
              <Button
                key={name}
                component="a"
                variant="default"
                href={api.url("document", { params: { entity: entity.name, id, screen: name } })}
                leftSection={<IconFileTypePdf size={15} stroke={1.7} aria-hidden />}
              >
                {label}
              </Button>
            ))}
          </div>
        )}
        <div className="stack link-actions">
          <Actions entity={entity} record={record} onFocusLost={() => heading.current?.focus()} />
        </div>
      </div>
    </FileOwner>
  );
}

import { Button } from "@mantine/core";
import { type UseQueryResult, useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Fragment, type ReactNode, useState } from "react";
import type { HeldRecords, HeldWork } from "../../common/protocol/accounts.ts";
import { recordPath } from "../../common/protocol/app.ts";
import { ConfirmDialog } from "../common/confirm-dialog.tsx";
import { Loaded } from "../common/loaded.tsx";
import { announce, messageOf } from "../common/messages.ts";
import { Callout } from "../common/notice.tsx";
import { api, DATA, refreshData } from "../data/api.ts";
import { fieldOf, USER_ENTITY, useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { referenceText } from "../values/reference-text.ts";
import { useWrite } from "../write/use-write.ts";
import "./account.css";

interface Props {
  readonly userId: string;
  readonly name: string;
}

function useHeldWork(userId: string): UseQueryResult<HeldWork> {
  return useQuery({ queryKey: [DATA, "held work", userId], queryFn: () => api.security.heldWork(userId) });
}

function isEmpty({ items, hidden }: HeldWork): boolean {
  return items.length === 0 && hidden === 0;
}

export function DeactivateButton(props: Props): ReactNode {
  const [asking, setAsking] = useState(false);
  return (
    <>
      <Button variant="default" onClick={() => setAsking(true)}>
        {t.deactivation.deactivate}
      </Button>
      {asking && <DeactivateDialog {...props} onClose={() => setAsking(false)} />}
    </>
  );
}

function DeactivateDialog({ userId, name, onClose }: Props & { onClose(): void }): ReactNode {
  const request = useWrite({
    send: (id: string, headers) => api.update(USER_ENTITY, id, { active: false }, headers),
    onSuccess: () => {
      announce(t.deactivation.done(name));
      return refreshData();
    },
  });
  return (
    <ConfirmDialog
      title={t.deactivation.title(name)}
      label={t.deactivation.deactivate}
      destroys
      pending={request.pending}
      onConfirm={() => request.start(userId)}
      onClose={onClose}
    >
      <p className="muted">{t.deactivation.why}</p>
      <Loaded query={useHeldWork(userId)}>
        {(work) =>
          isEmpty(work) ? (
            <p>{t.deactivation.holdsNothing}</p>
          ) : (
            <Callout tone="amber" title={t.deactivation.holds}>
              <WorkList work={work} />
            </Callout>
          )
        }
      </Loaded>
      {request.error && <Callout>{messageOf(request.error)}</Callout>}
    </ConfirmDialog>
  );
}

/** For an inactive user, however they came to be so, until their work has been handed on. */
export function StrandedWork({ userId, name }: Props): ReactNode {
  const { data } = useHeldWork(userId);
  if (!data || isEmpty(data)) return null;
  return (
    <Callout tone="amber" title={t.deactivation.stillHolds(name)}>
      <WorkList work={data} />
    </Callout>
  );
}

function WorkList({ work }: { work: HeldWork }): ReactNode {
  const { formats } = useApp();
  return (
    <ul className="plain-list held-work">
      {work.items.map((held) => (
        <WorkItem key={`${held.entity} ${held.field}`} held={held} />
      ))}
      {work.hidden > 0 && <li>{t.deactivation.hidden(formats.count(work.hidden))}</li>}
    </ul>
  );
}

function WorkItem({ held: { entity: name, field, count, records } }: { held: HeldRecords }): ReactNode {
  const app = useApp();
  const entity = app.entity(name);
  const how = field === null ? t.deactivation.waiting : entity && fieldOf(entity, field)?.label;
  return (
    <li>
      <p>
        {entity?.plural} ({how}): {app.formats.count(count)}
      </p>
      <p className="small">
        {records.map((record, index) => (
          <Fragment key={record.id}>
            {index > 0 && ", "}
            <Link to={recordPath(name, record.id)} className="link">
              {referenceText(record)}
            </Link>
          </Fragment>
        ))}
        {count > records.length && ` ${t.deactivation.more(app.formats.count(count - records.length))}`}
      </p>
    </li>
  );
}

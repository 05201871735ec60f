import { Button } from "@mantine/core";
import { IconCircleCheck } from "@tabler/icons-react";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { isReadable, type WriteReply } from "../../client/client.ts";
import { type EntityDescription, recordPath, type ScreenDescription } from "../../common/protocol/app.ts";
import type { SingleRecord } from "../../common/protocol/records.ts";
import { Missing, Refusal } from "../common/failure.tsx";
import { Unloaded } from "../common/loaded.tsx";
import { Notice } from "../common/notice.tsx";
import { Page } from "../common/page.tsx";
import { USER_ENTITY, useApp } from "../data/app.ts";
import { entityPath, homePath } from "../data/paths.ts";
import { useRecordToEdit } from "../data/queries.ts";
import { useRouteRecord, useUrlState } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { useAfterWrite } from "../record/use-after-write.ts";
import { titleOf } from "../values/title.ts";
import { NewRecordForm, type Prefill } from "./new-record-form.tsx";
import { parseSet } from "./prefill.ts";
import { RecordForm } from "./record-form.tsx";

export function NewRecordPage(): ReactNode {
  const { entity } = useRouteRecord();
  const [{ set, copy, deleted }] = useUrlState();
  if (!entity || entity.parent) return <Missing />;
  const prefill = {
    set: set ? parseSet(set) : undefined,
    copy: copy || undefined,
    deleted: deleted || undefined,
  };
  return <NewRecord key={`${set} ${copy} ${deleted}`} entity={entity} prefill={prefill} />;
}

export function FormScreen(props: { entity: EntityDescription; screen: ScreenDescription }): ReactNode {
  const [{ set }] = useUrlState();
  return <NewRecord key={set} {...props} prefill={{ set: set ? parseSet(set) : undefined }} />;
}

function NewRecord({
  entity,
  screen,
  prefill,
}: {
  entity: EntityDescription;
  screen?: ScreenDescription;
  prefill?: Prefill;
}): ReactNode {
  const app = useApp();
  const navigate = useNavigate();
  const afterWrite = useAfterWrite(entity);
  const [sent, setSent] = useState(false);
  const list =
    entity.can.read && !screen ? { label: entity.plural, path: entityPath(app, entity) } : undefined;

  function onSaved(reply: WriteReply): void {
    if (!isReadable(reply)) return void setSent(true);
    void afterWrite(reply, t.form.saved);
    const search = entity.name === USER_ENTITY && app.isAdmin ? { added: "true" } : {};
    void navigate({ to: recordPath(entity.name, reply.id), search, replace: !screen });
  }

  const form = (
    <NewRecordForm
      {...prefill}
      entity={entity}
      help={(screen ?? entity).help}
      only={screen?.shows.map(({ path }) => path)}
      cancelPath={list?.path ?? homePath(app)}
      onSaved={onSaved}
    />
  );
  const thanks = (
    <Notice icon={IconCircleCheck} title={t.form.sent} text={t.form.sentWhy}>
      <Button variant="default" autoFocus onClick={() => setSent(false)}>
        {t.form.another}
      </Button>
    </Notice>
  );
  return (
    <Page title={screen?.label ?? t.list.add(entity.label)} parent={list}>
      {!entity.can.create ? <Refusal denied /> : sent ? thanks : form}
    </Page>
  );
}

export function EditRecordPage(): ReactNode {
  const { entity, id } = useRouteRecord();
  return entity ? <EditRecord entity={entity} id={id} /> : <Missing />;
}

function EditRecord({ entity, id }: { entity: EntityDescription; id: string }): ReactNode {
  const app = useApp();
  const navigate = useNavigate();
  const afterWrite = useAfterWrite(entity);
  const query = useRecordToEdit(entity.name, id);
  // Held here, so that the form outlives the cache when the session ends.
  const [record, setRecord] = useState<SingleRecord>();
  if (!record && query.data) setRecord(query.data);
  const path = recordPath(entity.name, id);

  function onSaved(reply: WriteReply): void {
    void afterWrite(reply, t.form.saved);
    if (isReadable(reply)) void navigate({ to: path, replace: true });
  }

  return (
    <Page title={t.form.edit(entity.label)} parent={record && { label: titleOf(app, entity, record), path }}>
      {!record && <Unloaded query={query} />}
      {record?._can.update.length === 0 && <Refusal denied />}
      {record && record._can.update.length > 0 && (
        <RecordForm entity={entity} record={record} help={[]} cancelPath={path} onSaved={onSaved} />
      )}
    </Page>
  );
}

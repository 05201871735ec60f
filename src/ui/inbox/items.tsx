import { ActionIcon, VisuallyHidden } from "@mantine/core";
import { IconCheck } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import type { ReactElement, ReactNode } from "react";
import { type EntityDescription, recordPath } from "../../common/protocol/app.ts";
import type { InboxEvent, InboxItem, ItemsToMark } from "../../common/protocol/inbox.ts";
import { announceFailure } from "../common/messages.ts";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { Changes } from "../record/changes.tsx";
import { authorOf, headlineOf } from "../record/history.tsx";
import { sentence } from "../record/sentence.tsx";
import { StatePill } from "../values/badges.tsx";
import { referenceText } from "../values/reference-text.ts";
import { FileOwner } from "../values/value.tsx";
import { useWrite, type Write } from "../write/use-write.ts";
import { refreshInbox } from "./use-inbox.ts";
import "./inbox.css";

/** How many records and events a brief list shows, so that it leaves room for the rest of Home. */
const BRIEF = { records: 3, events: 2 };

/** `onMarked` can move the focus, since the button that was pressed goes away. */
export function useMarkRead(onMarked: () => void): Write<ItemsToMark> {
  return useWrite<ItemsToMark>({
    keyless: true,
    send: (body) => api.call("markInboxRead", { body }),
    onSuccess: () => refreshInbox().then(onMarked),
    onError: announceFailure,
  });
}

interface Props {
  /** Newest first. */
  readonly items: readonly InboxItem[];
  readonly brief?: boolean;
  onMarked(): void;
}

/** A row for each record, with the latest news first. */
export function InboxItems({ items, brief, onMarked }: Props): ReactNode {
  const byRecord = new Map<string, InboxItem[]>();
  for (const item of items) byRecord.set(item.record.id, [...(byRecord.get(item.record.id) ?? []), item]);
  return (
    <ul className="plain-list card inbox">
      {[...byRecord].slice(0, brief ? BRIEF.records : undefined).map(([id, own]) => (
        <RecordRow key={id} items={own} brief={brief} onMarked={onMarked} />
      ))}
    </ul>
  );
}

function RecordRow({ items, brief, onMarked }: Props): ReactNode {
  const app = useApp();
  const marking = useMarkRead(onMarked);
  const [newest] = items;
  const entity = app.entity(newest?.entity);
  if (!newest || !entity) return null;
  const title = newest.record.title || entity.label;
  const unread = items.some((item) => item.unread);
  const shown = brief ? items.slice(0, BRIEF.events) : items;
  const earlier = items.length - shown.length;
  return (
    <li data-unread={unread || undefined}>
      <div className="stack">
        <p className="inbox-record">
          <Link to={recordPath(entity.name, newest.record.id)}>{title}</Link>{" "}
          <span className="muted small">{entity.label}</span>
          {unread && <VisuallyHidden> {t.inbox.unread}</VisuallyHidden>}
        </p>
        <FileOwner value={{ entity: entity.name, id: newest.record.id }}>
          {shown.map(({ id, at, event }) => (
            <div key={id} className="inbox-event">
              <time className="muted small" dateTime={at}>
                {app.formats.instant(at)}
              </time>
              <Event entity={entity} event={event} />
            </div>
          ))}
        </FileOwner>
        {earlier > 0 && <p className="muted small">{t.inbox.earlier(app.formats.count(earlier))}</p>}
      </div>
      {unread && (
        <ActionIcon
          variant="default"
          size={32}
          aria-label={t.inbox.markRead(title)}
          title={t.inbox.markRead(title)}
          onClick={() => marking.start({ record: newest.record.id, through: newest.id })}
        >
          <IconCheck size={15} />
        </ActionIcon>
      )}
    </li>
  );
}

function Event({ entity, event }: { entity: EntityDescription; event: InboxEvent }): ReactElement {
  const app = useApp();
  switch (event.kind) {
    case "comment": {
      const words = event.mentioned ? t.inbox.mentioned : t.comments.wrote;
      return (
        <>
          <p>{sentence(words, <strong>{referenceText(event.comment.by)}</strong>)}</p>
          <blockquote>{event.comment.text}</blockquote>
        </>
      );
    }
    case "message": {
      const label = app.entity(event.entity)?.label ?? event.entity;
      return (
        <>
          <p>{sentence(t.inbox.message, label, <strong>{authorOf(event.entry)}</strong>)}</p>
          {event.text && <blockquote>{event.text}</blockquote>}
        </>
      );
    }
    case "change":
    case "decision": {
      const { entry, answers } = event;
      const step = event.kind === "decision" ? app.entity(event.entity) : undefined;
      const subject = step ?? entity;
      const state = entry.changes.state?.to;
      return (
        <>
          <p>
            {step && `${step.label}: `}
            {headlineOf(subject, entry)}{" "}
            {typeof state === "string" && <StatePill entity={subject} state={state} />}
          </p>
          {answers.map(({ field, label, text }) => (
            <blockquote key={field}>
              <span className="muted">{label}:</span> {text}
            </blockquote>
          ))}
          {entry.operation === "update" && (
            <Changes entity={entity} changes={new Map(Object.entries(entry.changes))} />
          )}
        </>
      );
    }
  }
}

import {
  type Icon,
  IconArrowsExchange,
  IconBolt,
  IconClock,
  IconKey,
  IconMail,
  IconUser,
  IconWebhook,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import { isAccountEvent } from "../../common/protocol/accounts.ts";
import type { EntityDescription } from "../../common/protocol/app.ts";
import type { HistoryEntry } from "../../common/protocol/records.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { Avatar } from "../values/badges.tsx";
import { referenceText } from "../values/reference-text.ts";
import { Changes } from "./changes.tsx";
import { sentence } from "./sentence.tsx";
import { actionLabel } from "./use-action.ts";

interface Author {
  readonly name: string;
  readonly icon: Icon;
}

function automaticAuthor({ via, schedule = "" }: HistoryEntry): Author | null {
  switch (via) {
    case "schedule":
      return { name: t.history.schedule(schedule), icon: IconClock };
    case "timer":
      return { name: t.history.timer, icon: IconClock };
    case "auto":
      return { name: t.history.auto, icon: IconBolt };
    case "call":
      return { name: t.history.call, icon: IconArrowsExchange };
    case "mail":
      return { name: t.history.mail, icon: IconMail };
    case "webhook":
      return { name: t.history.webhook, icon: IconWebhook };
    default:
      return null;
  }
}

function anonymousAuthor({ via, withheld, address }: HistoryEntry): Author {
  if (via === "link") return { name: address ?? t.history.someone, icon: IconUser };
  if (withheld) return { name: t.history.someone, icon: IconUser };
  if (via === "sso") return { name: t.sso.name, icon: IconKey };
  return via === "page" || via === "api"
    ? { name: t.history.visitor, icon: IconUser }
    : { name: t.history.system, icon: IconBolt };
}

/** What a change to an account is about, such as a token's name. */
function subjectOf({ changes }: HistoryEntry): string {
  return Object.values(changes)
    .map(({ from, to }) => to ?? from)
    .join(", ");
}

function sentenceOf(
  { operation, via }: HistoryEntry,
  byPerson: boolean,
): (who: string, action: string) => string {
  if (isAccountEvent(operation)) return t.accountEvents[operation];
  if (operation === "create") return t.history.created;
  if (operation === "update") return t.history.updated;
  return byPerson && via !== "effect" ? t.history.acted : t.history.actedAlone;
}

function authorsOf(entry: HistoryEntry): { by: HistoryEntry["by"]; nobody: Author } {
  const machine = automaticAuthor(entry);
  // An `auto` action follows from someone's write, but they did not choose it.
  return { by: machine ? null : entry.by, nobody: machine ?? anonymousAuthor(entry) };
}

export function authorOf(entry: HistoryEntry): string {
  const { by, nobody } = authorsOf(entry);
  return by ? referenceText(by) : nobody.name;
}

/** Who did what, as a sentence. */
export function headlineOf(entity: EntityDescription, entry: HistoryEntry): ReactNode {
  const { by } = authorsOf(entry);
  const { operation } = entry;
  return sentence(
    sentenceOf(entry, by !== null || entry.via === "link"),
    <strong>{authorOf(entry)}</strong>,
    <strong>{isAccountEvent(operation) ? subjectOf(entry) : actionLabel(entity, operation)}</strong>,
  );
}

export function ChangeEntry({
  entity,
  entry,
}: {
  entity: EntityDescription;
  entry: HistoryEntry;
}): ReactNode {
  const { formats } = useApp();
  const { operation, via } = entry;
  const { by, nobody } = authorsOf(entry);
  const ofAccount = isAccountEvent(operation);
  const changes = !ofAccount && <Changes entity={entity} changes={new Map(Object.entries(entry.changes))} />;
  return (
    <li data-kind="change">
      {by ? (
        <Avatar name={referenceText(by)} />
      ) : (
        <span className="avatar muted">
          <nobody.icon size={12} aria-hidden />
        </span>
      )}
      <div>
        <p>{headlineOf(entity, entry)}</p>
        <time className="muted small" dateTime={entry.at}>
          {formats.instant(entry.at)}
        </time>
        {(via === "effect" || via === "mcp" || via === "import" || via === "link") && (
          <span className="muted small"> · {t.history[via]}</span>
        )}
        {entry.confirmed && <p className="muted small">{t.warnings.confirmed(entry.confirmed.join(", "))}</p>}
        {operation === "create" ? (
          <details>
            <summary className="muted small">{t.history.values}</summary>
            {changes}
          </details>
        ) : (
          changes
        )}
      </div>
    </li>
  );
}

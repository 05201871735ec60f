import {
  type Icon,
  IconArrowsExchange,
  IconBolt,
  IconClock,
  IconKey,
  IconUser,
  IconWebhook,
} from "@tabler/icons-react";
import type { ReactNode } from "react";
import { isAccountEvent } from "../../protocol/accounts.ts";
import type { EntityDescription } from "../../protocol/app.ts";
import type { HistoryEntry } from "../../protocol/records.ts";
import { Loaded, LoadMore } from "../common/loaded.tsx";
import { useApp } from "../data/app.ts";
import { useHistory } from "../data/queries.ts";
import { Avatar } from "../values/badges.tsx";
import { referenceText } from "../values/formats.ts";
import { words } from "../words/index.ts";
import { Changes } from "./changes.tsx";
import { actionLabel } from "./use-action.ts";

export function History({ entity, id }: { entity: EntityDescription; id: string }): ReactNode {
  const history = useHistory(entity.name, id);
  return (
    <section className="stack history" aria-label={words.history.title}>
      <h2>{words.history.title}</h2>
      <Loaded query={history}>
        {(entries) => (
          <ol className="plain-list timeline">
            {entries.map((entry, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: entries have no id, and one write can give several at one instant
              <Entry key={`${entry.at} ${entries.length - index}`} entity={entity} entry={entry} />
            ))}
          </ol>
        )}
      </Loaded>
      <LoadMore query={history} label={words.history.older} />
    </section>
  );
}

interface Author {
  readonly name: string;
  readonly icon: Icon;
}

function machineOf(via: string): Author | null {
  switch (via) {
    case "timer":
      return { name: words.history.timer, icon: IconClock };
    case "auto":
      return { name: words.history.auto, icon: IconBolt };
    case "call":
      return { name: words.history.call, icon: IconArrowsExchange };
    case "webhook":
      return { name: words.history.webhook, icon: IconWebhook };
    default:
      return null;
  }
}

function nobodyAt(via: string): Author {
  if (via === "sso") return { name: words.sso.name, icon: IconKey };
  return via === "page" || via === "api"
    ? { name: words.history.visitor, icon: IconUser }
    : { name: words.history.system, icon: IconBolt };
}

/** What a change to an account is about, such as a token's name. */
function subjectOf({ changes }: HistoryEntry): string {
  return Object.values(changes)
    .map(({ from, to }) => to ?? from)
    .join(", ");
}

function Entry({ entity, entry }: { entity: EntityDescription; entry: HistoryEntry }): ReactNode {
  const { formats } = useApp();
  const { operation, via } = entry;
  const machine = machineOf(via);
  // An `auto` action follows from someone's write, but they did not choose it.
  const by = machine ? null : entry.by;
  const nobody = machine ?? nobodyAt(via);
  const ofAccount = isAccountEvent(operation);
  const changes = !ofAccount && <Changes entity={entity} changes={new Map(Object.entries(entry.changes))} />;
  return (
    <li>
      {by ? (
        <Avatar name={referenceText(by)} />
      ) : (
        <span className="avatar muted">
          <nobody.icon size={12} aria-hidden />
        </span>
      )}
      <div>
        <p>
          <strong>{by ? referenceText(by) : nobody.name}</strong>{" "}
          {operation === "create" && words.history.created}
          {operation === "update" && words.history.updated}
          {ofAccount && (
            <>
              {words.accountEvents[operation]} <strong>{subjectOf(entry)}</strong>
            </>
          )}
          {operation !== "create" && operation !== "update" && !ofAccount && (
            <>
              {by && via !== "effect" ? words.history.acted : words.history.actedAlone}{" "}
              <strong>{actionLabel(entity, operation)}</strong>
            </>
          )}
        </p>
        <time className="muted small" dateTime={entry.at}>
          {formats.instant(entry.at)}
        </time>
        {via === "effect" && <span className="muted small"> · {words.history.effect}</span>}
        {operation === "create" ? (
          <details>
            <summary className="muted small">{words.history.values}</summary>
            {changes}
          </details>
        ) : (
          changes
        )}
      </div>
    </li>
  );
}

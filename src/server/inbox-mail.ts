import { messagesFor } from "../common/i18n/server.ts";
import { recordPath } from "../common/protocol/app.ts";
import { INBOX_PATH, type InboxItem } from "../common/protocol/inbox.ts";
import type { MailPiece } from "../common/protocol/jobs.ts";
import type { HistoryEntry, Page, RecordData } from "../common/protocol/records.ts";
import { entityOf, fieldOf } from "../language/model/lookup.ts";
import type { Model } from "../language/model/model.ts";
import { type Actor, type Engine, isUnattended, titleOf } from "../runtime/engine/index.ts";
import { openDirectory } from "../services/accounts/directory.ts";
import { shownItems } from "../services/collaboration/inbox.ts";
import { type InboxMail, mailChoiceOf, queueDueMail } from "../services/collaboration/inbox-mail.ts";
import { waitingFor } from "../services/collaboration/overview.ts";
import type { Mail, Notice } from "../services/jobs/api.ts";
import { INBOX, queueNotice } from "../services/jobs/notices.ts";

const ITEMS_PER_MAIL = 50;
const WAITING_PER_ENTITY = 5;

/** Composed with the recipient's own grants as it is sent, from the items that they have not read by then. */
export function inboxNotice(engine: Engine): Notice {
  const directory = openDirectory(engine);
  const { model } = engine;
  const { notices, inboxMail: t } = messagesFor(model.locale);
  return {
    label: notices.inbox,
    queueDue: () => queueDueMail(engine, (now, mail) => queueNotice(now, INBOX, mail)),
    async compose(data, origin): Promise<Mail | null> {
      const { userId, mail, daily } = data as InboxMail;
      const actor = await directory.byId(userId);
      if (!actor?.user || (await engine.inspect(actor, mailChoiceOf)) === "never") return null;
      const found = await engine.inspect(actor, (unitOfWork) =>
        shownItems(unitOfWork, { unread: true, mail }, ITEMS_PER_MAIL + 1),
      );
      const waiting = daily ? await waitingPieces(engine, actor, origin) : [];
      if (found.length + waiting.length === 0) return null;

      const envelope = { to: actor.user.email, replyTo: null };
      const subject = daily ? t.digestSubject(model.name) : t.newsSubject(model.name);
      // The outbox is read by Admin, whose grants are not the recipient's, and it would outlast an erasure.
      if (engine.env("SMTP_URL") === null) return { ...envelope, subject, body: [t.notKept] };

      const groups = byRecord(found.slice(0, ITEMS_PER_MAIL));
      const only = !daily && groups.length === 1 ? groups[0]?.at(-1) : undefined;
      return {
        ...envelope,
        subject: only ? oneLine(`${titleIn(model, only)}: ${linesOf(model, only)[0]}`) : subject,
        body: [
          ...groups.flatMap((items) => recordPieces(model, items, origin)),
          ...(found.length > ITEMS_PER_MAIL ? [`${t.more}\n\n`] : []),
          ...waiting,
          `${t.why} `,
          { link: origin + INBOX_PATH },
        ],
      };
    },
  };
}

function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ");
}

/** The record with the latest news comes first, and each one's items are in the order in which they happened. */
function byRecord(newestFirst: readonly InboxItem[]): InboxItem[][] {
  const groups = new Map<string, InboxItem[]>();
  for (const item of newestFirst) groups.set(item.record.id, [item, ...(groups.get(item.record.id) ?? [])]);
  return [...groups.values()];
}

function titleIn(model: Model, { entity, record }: Pick<InboxItem, "entity" | "record">): string {
  return oneLine(record.title ?? entityOf(model, entity).label);
}

function recordPieces(model: Model, items: readonly InboxItem[], origin: string): MailPiece[] {
  const first = items[0] as InboxItem;
  const lines = [titleIn(model, first), ...items.flatMap((item) => linesOf(model, item))];
  return [`${lines.join("\n")}\n`, { link: origin + recordPath(first.entity, first.record.id) }, "\n\n"];
}

/** A headline, and then what was said. */
function linesOf(model: Model, { entity, event }: InboxItem): string[] {
  const t = messagesFor(model.locale).inboxMail;
  const who = ({ by, withheld, via }: HistoryEntry): string =>
    by?.title ?? (by || withheld || via === "page" || via === "api" ? t.someone : t.system);
  const quoted = (text: string | null): string[] => (text ? [text.replace(/^/gm, "> ")] : []);
  switch (event.kind) {
    case "comment":
      return [t.commented(event.comment.by.title ?? t.someone), ...quoted(event.comment.text)];
    case "message":
      return [t.wrote(who(event.entry), entityOf(model, event.entity).label), ...quoted(event.text)];
    case "change":
    case "decision": {
      const { entry, answers } = event;
      const definition = entityOf(model, event.kind === "decision" ? event.entity : entity);
      if (entry.operation === "update") {
        const labels = Object.keys(entry.changes).map((name) => fieldOf(definition, name).label);
        return [t.edited(who(entry), labels.join(", "))];
      }
      const action = definition.workflow?.actions.get(entry.operation)?.label ?? entry.operation;
      const acted = isUnattended(entry.via) ? t.actedAlone(action) : t.acted(who(entry), action);
      const headline = event.kind === "decision" ? `${definition.label}: ${acted}` : acted;
      const state = entry.changes.state?.to;
      return [
        state ? `${headline} (${state})` : headline,
        ...answers.flatMap(({ label, text }) => quoted(`${label}: ${text}`)),
      ];
    }
  }
}

async function waitingPieces(engine: Engine, actor: Actor, origin: string): Promise<MailPiece[]> {
  const { model } = engine;
  const t = messagesFor(model.locale).inboxMail;
  const limit = Math.min(WAITING_PER_ENTITY, model.limits.maxPageSize);
  const pieces: MailPiece[] = [];
  for (const { entity, count } of (await waitingFor(engine, actor)).items) {
    if (count === 0) continue;
    const page = await engine.list(actor, entity, { waiting: true, sort: "-id", limit });
    const { items } = JSON.parse(page) as Page<RecordData>;
    const records = await engine.inspect(actor, (unitOfWork) =>
      unitOfWork.resolve(() =>
        items.map(({ id }) => ({ id, title: titleOf(unitOfWork, unitOfWork.record(entity, id)) })),
      ),
    );
    const lines = [
      t.waiting(entityOf(model, entity).plural, count.toLocaleString(model.locale)),
      ...records.map((record) => `- ${titleIn(model, { entity, record })}`),
    ];
    const link = `${origin}/records/${encodeURIComponent(entity)}?waiting=true`;
    pieces.push(`${lines.join("\n")}\n`, { link }, "\n\n");
  }
  return pieces;
}

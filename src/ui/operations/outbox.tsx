import { IconMail } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { MailPiece, OutboxMail } from "../../common/protocol/jobs.ts";
import { Loaded, LoadMore } from "../common/loaded.tsx";
import { Notice } from "../common/notice.tsx";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { usePaged } from "../data/queries.ts";
import { t } from "../i18n/index.ts";
import { AnswerForm } from "./answer-form.tsx";
import { MailAttachments, TableInMail } from "./mail-parts.tsx";

interface OutboxProps {
  readonly inUse: boolean;
  readonly canAnswer: boolean;
  readonly refreshMs: number;
}

export function Outbox({ inUse, canAnswer, refreshMs }: OutboxProps): ReactNode {
  const mails = usePaged(["outbox"], (after) => api.operations.outbox({ after }), refreshMs);
  const why = inUse ? t.outbox.inUse : t.outbox.notInUse;
  return (
    <Loaded query={mails}>
      {(items) =>
        items.length === 0 ? (
          <Notice icon={IconMail} title={t.outbox.empty} text={why} />
        ) : (
          <div className="stack">
            <p className="muted">{why}</p>
            <ul className="card plain-list mails">
              {items.map((mail) => (
                <Mail key={mail.id} mail={mail} canAnswer={canAnswer} />
              ))}
            </ul>
            <LoadMore query={mails} />
          </div>
        )
      }
    </Loaded>
  );
}

function Mail({ mail, canAnswer }: { mail: OutboxMail; canAnswer: boolean }): ReactNode {
  const { formats } = useApp();
  return (
    <li>
      <details>
        <summary>
          <strong>{mail.subject || t.common.untitled}</strong>
          <span className="muted">{t.outbox.to(mail.to)}</span>
          <time className="muted small number" dateTime={mail.at}>
            {formats.instant(mail.at)}
          </time>
        </summary>
        <div className="stack mail-body">
          {mail.replyTo && <p className="muted small">{t.outbox.replyTo(mail.replyTo)}</p>}
          <div className="long-text">{mail.body.map(draw)}</div>
          <MailAttachments mail={mail} />
          {canAnswer && <AnswerForm mail={mail} />}
        </div>
      </details>
    </li>
  );
}

/** Only links that the app itself made are drawn as links. An address in a user's text stays text. */
function draw(piece: MailPiece, position: number): ReactNode {
  if (typeof piece === "string") return piece;
  if ("table" in piece) return <TableInMail key={position} table={piece.table} />;
  return (
    <a key={position} href={piece.link} className="link">
      {piece.link}
    </a>
  );
}

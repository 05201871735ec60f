import { IconPaperclip } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { MailTable, OutboxMail } from "../../common/protocol/jobs.ts";
import { api } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import "./mail-parts.css";

export function TableInMail({ table: { head, align, rows } }: { table: MailTable }): ReactNode {
  const cells = (row: readonly string[], Cell: "th" | "td"): ReactNode =>
    [...row.entries()].map(([column, text]) => (
      <Cell key={column} style={{ textAlign: align[column] }}>
        {text}
      </Cell>
    ));
  return (
    <table className="mail-table">
      <thead>
        <tr>{cells(head, "th")}</tr>
      </thead>
      <tbody>
        {[...rows.entries()].map(([position, row]) => (
          <tr key={position}>{cells(row, "td")}</tr>
        ))}
      </tbody>
    </table>
  );
}

export function MailAttachments({ mail: { id, attachments = [] } }: { mail: OutboxMail }): ReactNode {
  const { formats } = useApp();
  return attachments.map((file) => (
    <p key={file.id} className="row">
      <IconPaperclip size={15} aria-hidden />
      <a className="link" href={api.url("downloadFromOutbox", { params: { id, file: file.id } })} download>
        {file.name}
      </a>
      <span className="muted small">{formats.bytes(file.size)}</span>
    </p>
  ));
}

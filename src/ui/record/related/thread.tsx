import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { type FieldDescription, recordPath } from "../../../common/protocol/app.ts";
import type { RecordData } from "../../../common/protocol/records.ts";
import { useApp } from "../../data/app.ts";
import { isEmpty, read } from "../../data/values.ts";
import { t } from "../../i18n/index.ts";
import { typeIn } from "../../values/amounts.ts";
import { Avatar } from "../../values/badges.tsx";
import { referenceText } from "../../values/reference-text.ts";
import { FileOwner, Value } from "../../values/value.tsx";
import { Previews } from "../previews.tsx";
import { previewedFiles, shownFields } from "../shown.ts";
import { UnsentNotes } from "../unsent-mail.tsx";
import type { Relation } from "./relations.ts";

interface Props {
  readonly relation: Relation;
  readonly message: FieldDescription;
  /** Newest first, as they are loaded. They are shown in the order in which they were written. */
  readonly rows: readonly RecordData[];
}

export function Thread({ relation: { source, via }, message, rows }: Props): ReactNode {
  const app = useApp();
  return (
    <ol className="plain-list stack thread">
      {rows.toReversed().map((row) => {
        const author = row.created_by ? referenceText(row.created_by) : t.related.noAuthor;
        const files = previewedFiles(app, source, row);
        const others = shownFields(source, row).filter(
          (field) =>
            field !== via &&
            field !== message &&
            !isEmpty(read(row, field.name)) &&
            read(row, field.name) !== false,
        );
        return (
          <li key={row.id} className="card stack">
            <div className="row wrap">
              <Avatar name={author} />
              <strong>{author}</strong>
              <Link to={recordPath(source.name, row.id)} className="muted small push">
                <time dateTime={row.created_at}>{app.formats.instant(row.created_at)}</time>
              </Link>
            </div>
            <p>
              <Value type={message.type} value={read(row, message.name)} />
            </p>
            <UnsentNotes id={row.id} />
            {others.length > 0 && (
              <FileOwner value={{ entity: source.name, id: row.id }}>
                <div className="row wrap small thread-facts">
                  {others.map(({ name, label, type }) => (
                    <span key={name} className="row">
                      <span className={type.kind === "boolean" ? "tag" : "muted"}>{label}</span>
                      {type.kind !== "boolean" && (
                        <Value type={typeIn(type, row, name)} value={read(row, name)} />
                      )}
                    </span>
                  ))}
                </div>
              </FileOwner>
            )}
            {files.length > 0 && <Previews entity={source.name} id={row.id} files={files} />}
          </li>
        );
      })}
    </ol>
  );
}

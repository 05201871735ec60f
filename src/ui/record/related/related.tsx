import type { ReactNode } from "react";
import { Loaded, LoadMore } from "../../common/loaded.tsx";
import { ProseText } from "../../common/prose-text.tsx";
import { useRecords } from "../../data/queries.ts";
import { t } from "../../i18n/index.ts";
import { defaultColumns } from "../../list/columns.ts";
import { RecordTable } from "../../list/record-table.tsx";
import { AddButton } from "./add-button.tsx";
import { MessageBox } from "./message-box.tsx";
import { messageField, type Relation } from "./relations.ts";
import { RowActions } from "./row-actions.tsx";
import { Thread } from "./thread.tsx";
import { useAddable } from "./use-addable.ts";

const COLUMNS = 4;

/** The records that refer to this one, with the means to add one and to act on each. */
export function Related({ relation, id }: { relation: Relation; id: string }): ReactNode {
  const { label, source } = relation;
  const addable = useAddable(relation, id);
  const message = messageField(relation);
  const boxed =
    message &&
    addable?.writable.includes(message.name) &&
    addable.required.every((name) => name === message.name);
  return (
    <section className="stack related" aria-label={label}>
      <div className="row">
        <h2>{label}</h2>
        {addable && !boxed && (
          <AddButton entity={source} set={addable.link} label={t.related.add(source.label)} />
        )}
      </div>
      <RelatedRecords relation={relation} withActions quietIfNone={boxed} />
      {/* The entity's help may say who sees a message, which matters before writing one. */}
      {message && <ProseText prose={source.help} />}
      {boxed && addable && <MessageBox entity={source} message={message} addable={addable} />}
    </section>
  );
}

export function RelatedRecords({
  relation,
  withActions,
  quietIfNone,
}: {
  relation: Relation;
  withActions?: boolean;
  quietIfNone?: boolean;
}): ReactNode {
  const { source, via, where } = relation;
  const records = useRecords(source.name, { where, sort: "-created_at" });
  const message = messageField(relation);
  const columns = defaultColumns(
    { ...source, fields: source.fields.filter((field) => field !== via || field.name === source.title) },
    COLUMNS,
  );
  const acts =
    withActions && source.workflow?.actions.some(({ moves }) => moves.some(({ by }) => by === "roles"));
  return (
    <Loaded query={records}>
      {(rows) => {
        if (rows.length === 0) return !quietIfNone && <p className="muted">{t.common.none}</p>;
        return message ? (
          <>
            <LoadMore query={records} label={t.history.older} />
            <Thread relation={relation} message={message} rows={rows} />
          </>
        ) : (
          <div className="card table-card">
            <RecordTable
              entity={source}
              columns={columns}
              rows={rows}
              tool={acts ? (row) => <RowActions entity={source} row={row} /> : undefined}
            />
            <LoadMore query={records} />
          </div>
        );
      }}
    </Loaded>
  );
}

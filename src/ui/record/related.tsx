import type { ReactNode } from "react";
import { quote } from "../../client/rule-text.ts";
import type { EntityDescription, FieldDescription } from "../../protocol/app.ts";
import { Loaded, LoadMore } from "../common/loaded.tsx";
import { fieldOf, useApp } from "../data/app.ts";
import { useRecords } from "../data/queries.ts";
import { defaultColumns } from "../list/columns.ts";
import { RecordTable } from "../list/record-table.tsx";
import { words } from "../words/index.ts";

const COLUMNS = 4;

/** The records that refer to this one, a list for each way back. */
export function Related({
  entity,
  id,
  hidden,
}: {
  entity: EntityDescription;
  id: string;
  hidden: readonly string[];
}): ReactNode {
  const app = useApp();
  return entity.fields.map(({ name, label, type }) => {
    if (type.kind !== "referrers" || hidden.includes(name)) return null;
    const source = app.entity(type.entity);
    const via = source?.can.read && fieldOf(source, type.via);
    return via && <Referrers key={name} label={label} source={source} via={via} id={id} />;
  });
}

function Referrers({
  label,
  source,
  via,
  id,
}: {
  label: string;
  source: EntityDescription;
  via: FieldDescription;
  id: string;
}): ReactNode {
  const where = via.type.kind === "many" ? `${quote(id)} in ${via.name}.id` : `${via.name}.id = ${quote(id)}`;
  const records = useRecords(source.name, { where, sort: "-created_at" });
  const columns = defaultColumns(
    { ...source, fields: source.fields.filter((field) => field !== via || field.name === source.title) },
    COLUMNS,
  );
  return (
    <section className="stack" aria-label={label}>
      <h2>{label}</h2>
      <Loaded query={records}>
        {(rows) =>
          rows.length === 0 ? (
            <p className="muted">{words.common.none}</p>
          ) : (
            <div className="card table-card">
              <RecordTable entity={source} columns={columns} rows={rows} />
              <LoadMore query={records} />
            </div>
          )
        }
      </Loaded>
    </section>
  );
}

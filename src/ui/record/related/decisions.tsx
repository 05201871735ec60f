import type { ReactNode } from "react";
import type { FieldDescription } from "../../../common/protocol/app.ts";
import type { Reference } from "../../../common/protocol/records.ts";
import { Loaded, LoadMore } from "../../common/loaded.tsx";
import { useRecords } from "../../data/queries.ts";
import { read } from "../../data/values.ts";
import { t } from "../../i18n/index.ts";
import { defaultColumns } from "../../list/columns.ts";
import { RecordTable } from "../../list/record-table.tsx";
import { referenceText } from "../../values/reference-text.ts";
import { AddButton } from "./add-button.tsx";
import type { Relation } from "./relations.ts";
import { RowActions } from "./row-actions.tsx";
import { useAddable } from "./use-addable.ts";

const COLUMNS = 4;
const NAMES = 5;

interface Props {
  readonly relation: Relation;
  readonly person: FieldDescription;
  readonly id: string;
}

/** Related records that are each one person's turn, such as approvals: oldest first, with who is waited for. */
export function Decisions({ relation, person, id }: Props): ReactNode {
  const { label, source, via, where } = relation;
  const addable = useAddable(relation, id);
  const records = useRecords(source.name, { where, sort: "id" });
  if (records.data?.length === 0 && !addable) return null;

  const moves = source.workflow?.actions.flatMap((action) => action.moves) ?? [];
  const chosenFrom = new Set(moves.filter(({ by }) => by === "roles").map(({ from }) => from));
  const awaited = (records.data ?? []).flatMap((row) => {
    const user = read(row, person.name) as Reference | null | undefined;
    return user && chosenFrom.has(row.state ?? "") ? referenceText(user) : [];
  });
  const names = [...new Set(awaited)];
  const others = source.fields.filter((field) => field !== via && field !== person);
  const columns = defaultColumns({ ...source, title: person.name, fields: [person, ...others] }, COLUMNS);
  const title = others.find(({ name }) => name === source.title);
  if (title && !columns.some(({ path }) => path === title.name))
    columns.splice(1, 0, { ...title, path: title.name });
  return (
    <section className="stack related decisions" aria-label={label}>
      <div className="row wrap">
        <h2>{label}</h2>
        {names.length > 0 && names.length <= NAMES && !records.hasNextPage && (
          <p className="muted">{t.related.waitingFor(names.join(", "))}</p>
        )}
        {addable && <AddButton entity={source} set={addable.link} label={t.related.add(source.label)} />}
      </div>
      <Loaded query={records}>
        {(rows) =>
          rows.length > 0 && (
            <div className="card table-card">
              <RecordTable
                entity={source}
                columns={columns}
                rows={rows}
                tool={(row) => chosenFrom.has(row.state ?? "") && <RowActions entity={source} row={row} />}
              />
              <LoadMore query={records} />
            </div>
          )
        }
      </Loaded>
    </section>
  );
}

import type { ReactNode } from "react";
import type { FieldDescription } from "../../../common/protocol/app.ts";
import type { RecordData, Reference } from "../../../common/protocol/records.ts";
import { Loaded, LoadMore } from "../../common/loaded.tsx";
import { useRecords } from "../../data/queries.ts";
import { read } from "../../data/values.ts";
import { t } from "../../i18n/index.ts";
import { defaultColumns } from "../../list/columns.ts";
import { RecordTable } from "../../list/record-table.tsx";
import { referenceText } from "../../values/reference-text.ts";
import { AddButton } from "./add-button.tsx";
import { isUserField, type Relation } from "./relations.ts";
import { RowActions } from "./row-actions.tsx";
import { useAddable } from "./use-addable.ts";

const COLUMNS = 4;
const NAMES = 5;
/** More than this many scroll, so that the record's details stay near the top. */
const ROWS = 8;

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
  const [mine, ...moreOfMine] = useRecords(source.name, { where, waiting: true }).data ?? [];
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
  // A row must not seem to be its person's doing when another user, such as a stand-in, is named in it.
  const userIn = (row: RecordData, { name }: FieldDescription): string | undefined =>
    (read(row, name) as Reference | null | undefined)?.id;
  const deputy = others.find(
    (field) =>
      isUserField(field) &&
      !columns.some(({ path }) => path === field.name) &&
      records.data?.some((row) => ![undefined, userIn(row, person)].includes(userIn(row, field))),
  );
  if (deputy) {
    // Before the state, which is last.
    if (columns.length >= COLUMNS) columns.splice(-2, 1);
    columns.splice(Math.max(1, columns.length - 1), 0, { ...deputy, path: deputy.name });
  }
  return (
    <section className="stack related decisions" aria-label={label}>
      <div className="row wrap">
        <h2>{label}</h2>
        {names.length > 0 && names.length <= NAMES && !records.hasNextPage && (
          <p className="muted">{t.related.waitingFor(names.join(", "))}</p>
        )}
        {mine && moreOfMine.length === 0 && <RowActions key={mine.id} entity={source} row={mine} asButtons />}
        {addable && <AddButton entity={source} set={addable.link} label={t.related.add(source.label)} />}
      </div>
      <Loaded query={records}>
        {(rows) =>
          rows.length > 0 && (
            <div className={`card table-card${rows.length > ROWS ? " long" : ""}`}>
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

import { IconCircleCheck } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useId } from "react";
import type { ColumnDescription, EntityDescription } from "../../common/protocol/app.ts";
import type { RecordData } from "../../common/protocol/records.ts";
import { Loaded } from "../common/loaded.tsx";
import { api, DATA } from "../data/api.ts";
import { type App, fieldOf, useApp } from "../data/app.ts";
import { entityPath } from "../data/paths.ts";
import { t } from "../i18n/index.ts";
import { defaultColumns } from "../list/columns.ts";
import { NEWEST_FIRST } from "../list/list-body.tsx";
import { RecordTable } from "../list/record-table.tsx";
import { useWaiting } from "./use-waiting.ts";

const FIRST_FEW = { waiting: true, sort: NEWEST_FIRST, limit: 6 } as const;

export function Waiting(): ReactNode {
  const app = useApp();
  const id = useId();
  const waiting = useWaiting();
  // The section is left out for a user whose roles have no actions.
  if (!app.user || waiting.data?.length === 0) return null;
  return (
    <section className="stack" aria-labelledby={id}>
      <h2 id={id}>{t.home.waiting}</h2>
      <Loaded query={waiting}>
        {(items) =>
          items.some(({ count }) => count > 0) ? (
            items.map(({ entity: name, count }) => {
              const entity = app.entity(name);
              return entity && count > 0 && <Queue key={name} entity={entity} count={count} />;
            })
          ) : (
            <p className="card row muted all-clear">
              <IconCircleCheck size={18} color="var(--green)" aria-hidden />
              {t.home.allClear}
            </p>
          )
        }
      </Loaded>
    </section>
  );
}

/** Where the records are other people's, the second column says whose. */
function columnsOf(app: App, entity: EntityDescription, rows: readonly RecordData[]): ColumnDescription[] {
  const creator = fieldOf(entity, "created_by");
  if (!creator || !rows.some(({ created_by }) => created_by && created_by.id !== app.user?.id))
    return defaultColumns(entity);
  return defaultColumns(entity, 5).toSpliced(1, 0, { ...creator, path: creator.name });
}

function Queue({ entity, count }: { entity: EntityDescription; count: number }): ReactNode {
  const app = useApp();
  const query = { ...FIRST_FEW, limit: Math.min(FIRST_FEW.limit, app.maxPageSize) };
  const records = useQuery({
    queryKey: [DATA, "list", entity.name, query],
    queryFn: ({ signal }) => api.list(entity.name, query, signal),
  });
  return (
    <div className="card queue">
      <div className="row queue-head">
        <h3 className="truncate">{entity.plural}</h3>
        <Link to={entityPath(app, entity)} search={{ waiting: "true" }} className="link push touch">
          {t.home.seeAll(app.formats.count(count))}
        </Link>
      </div>
      <div className="table-card">
        <Loaded query={records}>
          {({ items }) => (
            <RecordTable entity={entity} columns={columnsOf(app, entity, items)} rows={items} />
          )}
        </Loaded>
      </div>
    </div>
  );
}

import { IconInbox } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { ListQuery } from "../../client/client.ts";
import type { ColumnDescription, EntityDescription, ScreenDescription } from "../../protocol/app.ts";
import { Refusal } from "../common/failure.tsx";
import { Loaded, LoadMore } from "../common/loaded.tsx";
import { Notice } from "../common/notice.tsx";
import { Page } from "../common/page.tsx";
import { fieldOf, useApp } from "../data/app.ts";
import { rowPath } from "../data/paths.ts";
import { useRecords, useTotals } from "../data/queries.ts";
import { isEmpty, read } from "../data/values.ts";
import { defaultColumns, stateOwner } from "../list/columns.ts";
import { NewButton, Toolbar } from "../list/toolbar.tsx";
import { allOf, useFilters } from "../list/use-filters.ts";
import { titleOf } from "../values/title.ts";
import { Value } from "../values/value.tsx";
import { words } from "../words/index.ts";
import { lanesOf } from "./lanes.ts";
import "./board.css";

const CARD_FIELDS = 4;

export function Board({
  entity,
  screen,
  by,
}: {
  entity: EntityDescription;
  screen: ScreenDescription;
  by: string;
}): ReactNode {
  const app = useApp();
  const filters = useFilters(screen);
  const totals = useTotals(entity.name, { ...filters.query, measure: "count", by });
  const field = fieldOf(entity, by);
  const columns =
    screen.shows.length > 0
      ? screen.shows
      : defaultColumns(entity, CARD_FIELDS).filter(({ path }) => path !== by);
  const lanes = field && totals.data ? lanesOf(field, totals.data.items) : [];

  const board = field && (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll to empty lanes
    <section className="board" tabIndex={0} aria-label={screen.label}>
      {lanes.map(({ key, count, where }) => (
        <section
          key={where}
          className="lane"
          aria-label={app.formats.value(field.type, key) || words.common.none}
        >
          <h2 className="row">
            {key === null ? (
              words.common.none
            ) : (
              <Value type={field.type} value={key} stateOf={stateOwner(app, entity, by)} unlinked />
            )}
            <span className="muted number">{app.formats.count(count)}</span>
          </h2>
          {count > 0 && (
            <Cards
              entity={entity}
              columns={columns}
              query={{ ...filters.query, where: allOf(filters.query.where, where) }}
            />
          )}
        </section>
      ))}
    </section>
  );
  const nothing = (
    <Notice icon={IconInbox} title={words.list.empty(entity.plural)} text={words.list.emptyWhy} />
  );

  return (
    <Page title={screen.label} help={screen.help} tools={<NewButton entity={entity} />}>
      <Toolbar filters={filters} />
      {field ? (
        <Loaded query={totals}>{() => (lanes.length > 0 ? board : nothing)}</Loaded>
      ) : (
        <Refusal denied />
      )}
    </Page>
  );
}

function Cards(props: {
  entity: EntityDescription;
  columns: readonly ColumnDescription[];
  query: ListQuery;
}): ReactNode {
  const { entity, columns, query } = props;
  const app = useApp();
  const records = useRecords(entity.name, query);
  const figure = columns.slice(1).find(({ type }) => type.kind === "money")?.path;
  return (
    <Loaded query={records}>
      {(rows) => (
        <div className="lane-cards">
          {rows.map((row) => {
            const filled = columns.filter(({ path }) => !isEmpty(read(row, path)));
            return (
              <Link key={row.id} to={rowPath(entity, row)} className="card board-card">
                {filled.length === 0 && <span>{titleOf(app, entity, row)}</span>}
                {filled.map(({ path, label, type }) => (
                  <span
                    key={path}
                    className="truncate"
                    title={label}
                    data-figure={path === figure || undefined}
                  >
                    {["boolean", "integer", "decimal"].includes(type.kind) && (
                      <span className="muted">{label} </span>
                    )}
                    <Value
                      type={type}
                      value={read(row, path)}
                      stateOf={stateOwner(app, entity, path)}
                      unlinked
                    />
                  </span>
                ))}
              </Link>
            );
          })}
          <LoadMore query={records} />
        </div>
      )}
    </Loaded>
  );
}

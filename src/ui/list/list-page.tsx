import { Button } from "@mantine/core";
import { IconInbox, IconSearch } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { EntityDescription, ScreenDescription } from "../../protocol/app.ts";
import type { RecordData } from "../../protocol/records.ts";
import { InviteButton } from "../account/invite-button.tsx";
import { Missing, Refusal } from "../common/failure.tsx";
import { Loaded, LoadMore } from "../common/loaded.tsx";
import { Notice } from "../common/notice.tsx";
import { Page } from "../common/page.tsx";
import { USER_ENTITY, useApp } from "../data/app.ts";
import { useCount, useRecords } from "../data/queries.ts";
import { useRouteRecord } from "../data/url.ts";
import { words } from "../words/index.ts";
import { defaultColumns } from "./columns.ts";
import { RecordTable } from "./record-table.tsx";
import { NewButton, Toolbar } from "./toolbar.tsx";
import { useFilters } from "./use-filters.ts";

export function EntityListPage(): ReactNode {
  const { entity } = useRouteRecord();
  return entity ? <ListPage entity={entity} /> : <Missing />;
}

export function UsersPage(): ReactNode {
  const app = useApp();
  const users = app.entity(USER_ENTITY);
  if (app.isAdmin && users) {
    return (
      <ListPage
        entity={users}
        tool={(user) => user.id !== app.user?.id && <InviteButton user={user} variant="default" />}
      />
    );
  }
  return (
    <Page title={words.shell.admin}>
      <Refusal denied />
    </Page>
  );
}

export function ListPage({
  entity,
  screen,
  tool,
}: {
  entity: EntityDescription;
  screen?: ScreenDescription;
  tool?: (row: RecordData) => ReactNode;
}): ReactNode {
  const { formats } = useApp();
  const filters = useFilters(screen);
  // Newest first, where neither the user nor the screen has an order.
  const sort = filters.sort || (screen?.sort ? "" : "-created_at");
  const records = useRecords(entity.name, { ...filters.query, sort });
  const count = useCount(entity.name, filters.query);
  const columns = screen?.shows.length ? screen.shows : defaultColumns(entity);

  const nothing = filters.narrowed ? (
    <Notice icon={IconSearch} title={words.list.noMatch} text={words.list.noMatchWhy}>
      <Button variant="default" onClick={() => filters.change({ q: "", state: "" })}>
        {words.list.clear}
      </Button>
    </Notice>
  ) : (
    <Notice icon={IconInbox} title={words.list.empty(entity.plural)} text={words.list.emptyWhy} />
  );

  return (
    <Page
      title={screen?.label ?? entity.plural}
      help={(screen ?? entity).help}
      tools={<NewButton entity={entity} />}
    >
      <Toolbar filters={filters} states={entity.workflow?.states}>
        <span className="muted small number" role="status">
          {count !== undefined && words.list.count(count, formats.count(count))}
        </span>
      </Toolbar>
      <Loaded query={records}>
        {(rows) =>
          rows.length === 0 ? (
            nothing
          ) : (
            <div className="list-scroll" aria-busy={records.isPlaceholderData}>
              <RecordTable
                entity={entity}
                columns={columns}
                rows={rows}
                tool={tool}
                sorting={{
                  sort: sort || (screen?.sort ?? ""),
                  onSort: (next) => filters.change({ sort: next }),
                }}
              />
              <LoadMore query={records} />
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

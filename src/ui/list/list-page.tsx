import type { ReactNode } from "react";
import type { EntityDescription, ScreenDescription } from "../../common/protocol/app.ts";
import type { RecordData } from "../../common/protocol/records.ts";
import { InviteButton } from "../account/invite-button.tsx";
import { Missing, Refusal } from "../common/failure.tsx";
import { Page } from "../common/page.tsx";
import { USER_ENTITY, useApp } from "../data/app.ts";
import { useCount } from "../data/queries.ts";
import { useRouteRecord } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { chosenColumns, offeredColumns } from "./columns.ts";
import { useRememberList } from "./last-list.ts";
import { ListBody } from "./list-body.tsx";
import { ListMenus } from "./list-menus.tsx";
import { useSavedViews } from "./saved-views.ts";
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
    <Page title={t.shell.admin}>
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
  const { formats, screens } = useApp();
  const filters = useFilters(screen, entity);
  const count = useCount(entity.name, filters.query);
  useRememberList(entity.name);
  // Mounting this fetches the menu's views again, so that one which a colleague has shared appears.
  useSavedViews();
  const shows = screen?.shows ?? [];
  const chosen = chosenColumns(entity, shows, filters.columns);
  // The records behind a figure show what it measured.
  const tiles = screens.find(({ name }) => name === filters.query.screen)?.tiles;
  const measured = tiles?.find(({ name }) => name === filters.query.tile)?.measured;
  const columns =
    measured && filters.columns.length === 0
      ? chosenColumns(entity, shows, [...chosen.map(({ path }) => path), measured])
      : chosen;
  return (
    <Page
      title={screen?.label ?? entity.plural}
      help={(screen ?? entity).help}
      tools={<NewButton entity={entity} />}
    >
      <Toolbar filters={filters} states={entity.workflow?.states}>
        <span className="muted small number" role="status">
          {count !== undefined && t.list.count(count, formats.count(count))}
        </span>
        <ListMenus
          entity={entity}
          screen={screen}
          filters={filters}
          columns={columns}
          offered={offeredColumns(entity, shows)}
        />
      </Toolbar>
      <ListBody
        entity={entity}
        screen={screen}
        filters={filters}
        columns={columns}
        count={count}
        tool={tool}
      />
    </Page>
  );
}

import { type Icon, IconBookmark, IconHome, IconInbox, IconStack2 } from "@tabler/icons-react";
import type { EntityDescription } from "../../common/protocol/app.ts";
import type { SavedView } from "../../common/protocol/collaboration.ts";
import { type App, menuEntities } from "../data/app.ts";
import { entityPath, homePath, paths } from "../data/paths.ts";
import type { UrlState } from "../data/url.ts";
import { t } from "../i18n/index.ts";
import { urlOfView } from "../list/saved-views.ts";
import { VIEW_UI } from "../screens/views.ts";

/** Somewhere that the menu or the palette leads. */
export interface Place {
  readonly key: string;
  readonly label: string;
  readonly icon: Icon;
  readonly path: string;
  readonly search?: UrlState;
}

/** Where the user has screens, an entity with no states and no screen is minor: a table to look things up in. */
export function rankEntities(app: App): Record<"major" | "minor", EntityDescription[]> {
  const entities = menuEntities(app);
  const minor = entities.filter(
    ({ name, workflow }) =>
      app.screens.length > 0 && !workflow && !app.screens.some(({ entity }) => entity === name),
  );
  return { major: entities.filter((entity) => !minor.includes(entity)), minor };
}

export function homePlace(app: App): Place {
  return { key: "home", label: t.shell.home, icon: IconHome, path: homePath(app) };
}

export function inboxPlace(): Place {
  return { key: "inbox", label: t.inbox.title, icon: IconInbox, path: paths.inbox };
}

export function screenPlaces(app: App): Place[] {
  return app.screens.map(({ name, label, view, route }) => ({
    key: `screen ${name}`,
    label,
    icon: VIEW_UI[view.kind].icon,
    path: route,
  }));
}

export function entityPlace(app: App, entity: EntityDescription): Place {
  return {
    key: `entity ${entity.name}`,
    label: entity.plural,
    icon: IconStack2,
    path: entityPath(app, entity),
  };
}

/** Without the views whose list the user can no longer open. */
export function viewPlaces(app: App, views: readonly SavedView[]): Place[] {
  return views.flatMap((view) => {
    const entity = app.entity(view.entity);
    if (!entity?.can.read) return [];
    const path = view.screen
      ? app.screens.find(({ name }) => name === view.screen)?.route
      : entityPath(app, entity);
    return path ? { key: view.id, label: view.name, icon: IconBookmark, path, search: urlOfView(view) } : [];
  });
}

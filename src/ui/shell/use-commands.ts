import { useDebouncedValue } from "@mantine/hooks";
import { IconActivity, IconFileText, IconPlus, IconShieldCheck, IconUserCircle } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import type { EntityDescription } from "../../common/protocol/app.ts";
import type { RecordData } from "../../common/protocol/records.ts";
import { folded } from "../../common/values/text.ts";
import { api, DATA } from "../data/api.ts";
import { type App, menuEntities, ownFields, USER_ENTITY, useApp } from "../data/app.ts";
import { newPath, paths, rowPath } from "../data/paths.ts";
import { read } from "../data/values.ts";
import { t } from "../i18n/index.ts";
import { useSavedViews } from "../list/saved-views.ts";
import { titleOf } from "../values/title.ts";
import { entityPlace, homePlace, inboxPlace, type Place, screenPlaces, viewPlaces } from "./places.ts";

const SEARCH_DELAY_MS = 150;

export interface Command extends Place {
  readonly detail?: string;
  readonly state?: { readonly entity: EntityDescription; readonly state: string };
}

export interface CommandGroup {
  readonly key: string;
  readonly title: string;
  readonly commands: readonly Command[];
}

function recordCommand(app: App, entity: EntityDescription, record: RecordData): Command {
  const text = ownFields(entity).find(({ name, type }) => name !== entity.title && type.kind === "text");
  return {
    key: record.id,
    label: titleOf(app, entity, record),
    detail: text && app.formats.value(text.type, read(record, text.name)),
    state: entity.workflow && record.state ? { entity, state: record.state } : undefined,
    icon: IconFileText,
    path: rowPath(entity, record),
  };
}

/** The app's own pages come first. They are known at once, so results that arrive later do not move them. */
export function useCommands(typed: string): {
  groups: CommandGroup[];
  searching: boolean;
  error: Error | null;
} {
  const app = useApp();
  const views = viewPlaces(app, useSavedViews().data ?? []);
  const [search] = useDebouncedValue(typed.trim(), SEARCH_DELAY_MS);
  const found = useQuery({
    queryKey: [DATA, "search", search],
    queryFn: ({ signal }) => api.collaboration.search(search, signal),
    enabled: search !== "",
  });

  const users = app.isAdmin ? app.entity(USER_ENTITY) : undefined;
  const entities = [...menuEntities(app), ...(users ? [users] : [])];
  const pages: Command[] = [
    homePlace(app),
    ...(app.user ? [inboxPlace()] : []),
    ...screenPlaces(app),
    ...entities.map((entity) => entityPlace(app, entity)),
  ];
  if (app.isAdmin)
    pages.push(
      {
        key: "operations",
        label: t.operations.title,
        icon: IconActivity,
        path: paths.operations,
      },
      { key: "assurance", label: t.assurance.title, icon: IconShieldCheck, path: paths.assurance },
    );
  if (app.user)
    pages.push({ key: "account", label: t.account.title, icon: IconUserCircle, path: paths.account });
  const forms = entities
    .filter(({ can }) => can.create)
    .map((entity) => ({
      key: `new ${entity.name}`,
      label: t.list.add(entity.label),
      icon: IconPlus,
      path: newPath(entity),
    }));

  const parts = folded(typed).split(/\s+/);
  const matches = ({ label }: Command): boolean => parts.every((part) => folded(label).includes(part));
  // Results of an earlier search are dropped, so that a quick Enter cannot open one.
  const current = search === typed.trim();
  const records = (current ? (found.data?.items ?? []) : []).flatMap(({ entity: name, records: rows }) => {
    const entity = app.entity(name);
    return entity
      ? {
          key: `entity ${name}`,
          title: entity.plural,
          commands: rows.map((row) => recordCommand(app, entity, row)),
        }
      : [];
  });
  const groups = [
    { key: "pages", title: t.palette.goTo, commands: pages.filter(matches) },
    { key: "views", title: t.views.saved, commands: views.filter(matches) },
    { key: "forms", title: t.palette.create, commands: forms.filter(matches) },
    ...records,
  ];
  return {
    groups: groups.filter(({ commands }) => commands.length > 0),
    searching: !current || found.isLoading,
    error: found.error,
  };
}

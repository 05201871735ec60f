import { ActionIcon, Button, NativeSelect, TextInput } from "@mantine/core";
import { IconTrash } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import type { EntityDescription, ScreenDescription } from "../../common/protocol/app.ts";
import type { NewView, SavedView } from "../../common/protocol/collaboration.ts";
import { announce, announceFailure, messageOf } from "../common/messages.ts";
import { api, queryClient, statusOf } from "../data/api.ts";
import { useApp } from "../data/app.ts";
import { t } from "../i18n/index.ts";
import { useWrite } from "../write/use-write.ts";
import { groupingOf } from "./grouping.ts";
import { toolText } from "./messages.ts";
import { urlOfView, VIEWS_QUERY } from "./saved-views.ts";
import type { Filters } from "./use-filters.ts";

function refreshViews(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: VIEWS_QUERY.queryKey });
}

// Neither write needs a key: a second save replaces the first by its name, and a view can go only once.

export function ViewChooser(props: {
  entity: EntityDescription;
  screen: ScreenDescription | undefined;
  filters: Filters;
  onDone: () => void;
}): ReactNode {
  const { filters, onDone } = props;
  const text = toolText().views;
  const isAdmin = useApp().isAdmin;
  const list = { entity: props.entity.name, screen: props.screen?.name ?? null };
  const { items = [], roles = [] } = useQuery(VIEWS_QUERY).data ?? {};
  const views = items.filter(({ entity, screen }) => entity === list.entity && screen === list.screen);
  const [name, setName] = useState("");
  const [chosenRole, setChosenRole] = useState<string | null>(null);
  const replaced = views.find((view) => view.mine && view.name === name.trim());
  const role = chosenRole ?? roles.find((each) => each === replaced?.sharedWith) ?? "";
  const roleLabel = (each: string): string => (each === "Member" ? text.everyone : each);
  const saving = useWrite({
    send: (view: NewView) => api.collaboration.saveView(view),
    async onSuccess(view) {
      await refreshViews();
      announce(t.views.done(view.name));
      onDone();
    },
  });

  function save(event: SyntheticEvent): void {
    event.preventDefault();
    const { sort, search, columns, widths, query } = filters;
    saving.start({
      ...list,
      name,
      sort,
      search,
      columns,
      widths,
      where: query.where,
      waiting: query.waiting,
      tile: query.tile,
      dashboard: query.tile && query.screen,
      group: groupingOf(props.entity, props.screen, filters.group)?.name,
      sharedWith: role || null,
    });
  }

  return (
    <div className="stack">
      {views.length === 0 ? (
        <p className="muted small">{text.none}</p>
      ) : (
        <ul className="plain-list chooser" aria-label={t.views.saved}>
          {views.map((view) => (
            <li key={view.id} className="row">
              <Link
                to="."
                search={urlOfView(view)}
                activeOptions={{ exact: true }}
                className="link truncate"
                onClick={onDone}
              >
                {view.name}
              </Link>
              {view.sharedWith && (
                <span className="muted small">{text.shared(roleLabel(view.sharedWith))}</span>
              )}
              {(view.mine || isAdmin) && <RemoveButton view={view} />}
            </li>
          ))}
        </ul>
      )}
      <form className="stack" onSubmit={save}>
        <TextInput
          label={t.views.name}
          autoComplete="off"
          value={name}
          error={saving.error && messageOf(saving.error)}
          onChange={(event) => setName(event.currentTarget.value)}
        />
        {roles.length > 0 && (
          <NativeSelect
            label={text.shareWith}
            description={role && text.sharedWhy}
            value={role}
            data={[
              { value: "", label: text.nobody },
              ...roles.map((value) => ({ value, label: roleLabel(value) })),
            ]}
            onChange={(event) => setChosenRole(event.currentTarget.value)}
          />
        )}
        <Button type="submit" loading={saving.pending}>
          {replaced ? t.views.replace : t.views.save}
        </Button>
      </form>
    </div>
  );
}

function RemoveButton({ view }: { view: SavedView }): ReactNode {
  const removal = useWrite({
    send: () =>
      api.collaboration.removeView(view.id).catch((error: unknown) => {
        if (statusOf(error) !== 404) throw error;
      }),
    onSuccess: refreshViews,
    onError: announceFailure,
  });
  return (
    <ActionIcon
      variant="subtle"
      color="gray"
      className="push"
      aria-label={view.mine ? t.views.remove(view.name) : toolText().views.unshare(view.name)}
      onClick={() => removal.start()}
    >
      <IconTrash size={14} />
    </ActionIcon>
  );
}

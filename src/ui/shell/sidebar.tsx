import { Button, UnstyledButton, VisuallyHidden } from "@mantine/core";
import {
  IconActivity,
  IconChevronRight,
  IconSearch,
  IconShieldCheck,
  IconTrash,
  IconUsers,
} from "@tabler/icons-react";
import { Link, useLocation } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { EntityDescription } from "../../common/protocol/app.ts";
import { MAX_UNREAD_COUNT } from "../../common/protocol/inbox.ts";
import { USER_ENTITY, useApp } from "../data/app.ts";
import { entityPath, paths } from "../data/paths.ts";
import { useOperations } from "../data/queries.ts";
import { useWaiting } from "../home/use-waiting.ts";
import { t } from "../i18n/index.ts";
import { useInboxSummary } from "../inbox/use-inbox.ts";
import { useSavedViews } from "../list/saved-views.ts";
import { AccountMenu } from "./account-menu.tsx";
import { AppMark } from "./app-mark.tsx";
import {
  entityPlace,
  homePlace,
  inboxPlace,
  type Place,
  rankEntities,
  screenPlaces,
  viewPlaces,
} from "./places.ts";

const RECOUNT_MS = 30_000;
const APPLE = /Mac|iPhone|iPad/.test(navigator.userAgent);

export function Sidebar({ onChoose, onSearch }: { onChoose?: () => void; onSearch: () => void }): ReactNode {
  const app = useApp();
  const here = useLocation({ select: (location) => location.href });
  const { major, minor } = rankEntities(app);
  const users = app.isAdmin ? app.entity(USER_ENTITY) : undefined;
  const views = viewPlaces(app, useSavedViews().data ?? []);
  const waiting = useWaiting().data ?? [];

  function item(place: Place, badge?: ReactNode, exact = true): ReactNode {
    return (
      <Link
        key={place.key}
        to={place.path}
        search={place.search}
        className="menu-item"
        activeOptions={{ exact, includeSearch: place.search !== undefined }}
        onClick={onChoose}
      >
        <place.icon size={16} stroke={1.7} aria-hidden />
        <span className="truncate">{place.label}</span>
        {badge}
      </Link>
    );
  }

  function entityItem(entity: EntityDescription): ReactNode {
    const count = waiting.find((each) => each.entity === entity.name)?.count ?? 0;
    return item(entityPlace(app, entity), <Waiting count={count} />, false);
  }

  function search(): void {
    onChoose?.();
    onSearch();
  }

  return (
    <nav className="sidebar" aria-label={t.shell.menu}>
      <div className="row sidebar-name">
        <AppMark name={app.name} />
        <span className="truncate">{app.name}</span>
      </div>
      <div className="sidebar-items">
        <UnstyledButton className="menu-item" aria-keyshortcuts="Control+K Meta+K" onClick={search}>
          <IconSearch size={16} stroke={1.7} aria-hidden />
          {t.palette.open}
          <kbd className="muted small push" data-keys={t.palette.keys(APPLE)} aria-hidden />
        </UnstyledButton>
        {item(homePlace(app), <Waiting count={waiting.reduce((sum, { count }) => sum + count, 0)} />)}
        {app.user && item(inboxPlace(), <Unread />)}
        {screenPlaces(app).map((place) => item(place))}
        {views.length > 0 && <p className="menu-heading">{t.views.saved}</p>}
        {views.map((place) => item(place))}
        {major.length > 0 && <p className="menu-heading">{t.shell.records}</p>}
        {major.map(entityItem)}
        {minor.length > 0 && (
          <details open={minor.some((entity) => here.startsWith(entityPath(app, entity)))}>
            <summary className="menu-item">
              <IconChevronRight size={16} stroke={1.7} aria-hidden />
              {t.shell.more}
            </summary>
            {minor.map(entityItem)}
          </details>
        )}
        {app.isAdmin && <p className="menu-heading">{t.shell.admin}</p>}
        {users && item({ ...entityPlace(app, users), icon: IconUsers })}
        {app.isAdmin &&
          item({ key: "deleted", path: paths.deleted, label: t.deleted.title, icon: IconTrash })}
        {app.isAdmin &&
          item(
            { key: "operations", path: paths.operations, label: t.operations.title, icon: IconActivity },
            <Failures />,
          )}
        {app.isAdmin &&
          item({
            key: "assurance",
            path: paths.assurance,
            label: t.assurance.title,
            icon: IconShieldCheck,
          })}
      </div>
      {app.user ? (
        <AccountMenu user={app.user} onChoose={onChoose} />
      ) : (
        <Button
          variant="default"
          renderRoot={(props) => <Link to={paths.signIn} search={{ next: here }} {...props} />}
        >
          {t.signIn.title}
        </Button>
      )}
    </nav>
  );
}

/** A job that is retrying has failed at least once, and may go on failing for hours. */
function Failures(): ReactNode {
  const { formats } = useApp();
  const summary = useOperations(RECOUNT_MS).data;
  const count = summary
    ? summary.calls.failed +
      summary.calls.retrying +
      summary.timers.retrying +
      summary.schedules.retrying +
      summary.failedDocuments +
      Number(summary.withheldMailFailed)
    : 0;
  if (count === 0) return null;
  return (
    <span className="menu-count number push">
      {formats.count(count)}
      <VisuallyHidden> {t.operations.failures}</VisuallyHidden>
    </span>
  );
}

function Waiting({ count }: { count: number }): ReactNode {
  const text = useApp().formats.count(count);
  return count > 0 && <Count text={text} words={t.shell.waiting(text)} />;
}

function Unread(): ReactNode {
  const count = useInboxSummary().data?.unread ?? 0;
  const text = count < MAX_UNREAD_COUNT ? String(count) : `${MAX_UNREAD_COUNT - 1}+`;
  return count > 0 && <Count text={text} words={t.inbox.count(text)} />;
}

function Count({ text, words }: { text: string; words: string }): ReactNode {
  return (
    <span className="menu-count calm number push">
      <span aria-hidden data-count={text} />
      <VisuallyHidden> {words}</VisuallyHidden>
    </span>
  );
}

import { Button, VisuallyHidden } from "@mantine/core";
import { type Icon, IconActivity, IconHome, IconStack2, IconUsers } from "@tabler/icons-react";
import { Link, useLocation } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { menuEntities, USER_ENTITY, useApp } from "../data/app.ts";
import { entityPath, homePath, paths } from "../data/paths.ts";
import { useOperations } from "../data/queries.ts";
import { words } from "../words/index.ts";
import { AccountMenu } from "./account-menu.tsx";
import { AppMark, VIEW_ICONS } from "./icons.tsx";

const RECOUNT_MS = 30_000;

export function Sidebar({ onChoose }: { onChoose?: () => void }): ReactNode {
  const app = useApp();
  const here = useLocation({ select: (location) => location.href });
  const entities = menuEntities(app);
  const users = app.isAdmin ? app.entity(USER_ENTITY) : undefined;

  function item(path: string, label: string, ItemIcon: Icon, exact: boolean, badge?: ReactNode): ReactNode {
    return (
      <Link
        key={path}
        to={path}
        className="menu-item"
        activeOptions={{ exact, includeSearch: false }}
        onClick={onChoose}
      >
        <ItemIcon size={16} stroke={1.7} aria-hidden />
        <span className="truncate">{label}</span>
        {badge}
      </Link>
    );
  }

  return (
    <nav className="sidebar" aria-label={words.shell.menu}>
      <div className="row sidebar-name">
        <AppMark name={app.name} />
        <span className="truncate">{app.name}</span>
      </div>
      <div className="sidebar-items">
        {item(homePath(app), words.shell.home, IconHome, true)}
        {app.screens.map((screen) => item(screen.route, screen.label, VIEW_ICONS[screen.view.kind], true))}
        {entities.length > 0 && <p className="menu-heading">{words.shell.records}</p>}
        {entities.map((entity) => item(entityPath(app, entity), entity.plural, IconStack2, false))}
        {app.isAdmin && <p className="menu-heading">{words.shell.admin}</p>}
        {users && item(paths.users, users.plural, IconUsers, true)}
        {app.isAdmin && item(paths.operations, words.operations.title, IconActivity, true, <Failures />)}
      </div>
      {app.user ? (
        <AccountMenu user={app.user} onChoose={onChoose} />
      ) : (
        <Button
          variant="default"
          renderRoot={(props) => <Link to={paths.signIn} search={{ next: here }} {...props} />}
        >
          {words.signIn.title}
        </Button>
      )}
    </nav>
  );
}

/** A timer never runs out of tries, so one that is retrying counts as failed. */
function Failures(): ReactNode {
  const { formats } = useApp();
  const summary = useOperations(RECOUNT_MS).data;
  const count = summary ? summary.calls.failed + summary.timers.retrying : 0;
  if (count === 0) return null;
  return (
    <span className="menu-count number push">
      {formats.count(count)}
      <VisuallyHidden> {words.operations.failures}</VisuallyHidden>
    </span>
  );
}

import { type Icon, IconInbox, IconStack2 } from "@tabler/icons-react";
import { Link } from "@tanstack/react-router";
import { lazy, type ReactNode, Suspense, useRef } from "react";
import { Notice } from "../common/notice.tsx";
import { Page } from "../common/page.tsx";
import { ProseText } from "../common/prose-text.tsx";
import { useApp } from "../data/app.ts";
import { entityPath } from "../data/paths.ts";
import { useCount } from "../data/queries.ts";
import { t } from "../i18n/index.ts";
import { useInboxSummary } from "../inbox/use-inbox.ts";
import { VIEW_UI } from "../screens/views.ts";
import { rankEntities } from "../shell/places.ts";
import { Gaps } from "./gaps.tsx";
import { Waiting } from "./waiting.tsx";

const Unread = lazy(async () => ({ default: (await import("../inbox/unread.tsx")).Unread }));
const FirstSteps = lazy(async () => ({ default: (await import("./first-steps.tsx")).FirstSteps }));

export function HomePage(): ReactNode {
  const app = useApp();
  const entities = rankEntities(app).major;
  const unread = useInboxSummary().data?.unread ?? 0;
  const heading = useRef<HTMLHeadingElement>(null);
  return (
    <Page title={t.shell.home} headingInBody>
      <div className="page-body stack loose">
        <div className="stack">
          <h1 ref={heading} tabIndex={-1}>
            {app.name}
          </h1>
          <ProseText prose={app.purpose} />
        </div>
        <Suspense>{app.isAdmin && <FirstSteps />}</Suspense>
        <Suspense>{unread > 0 && <Unread onMarked={() => heading.current?.focus()} />}</Suspense>
        <Waiting />
        {app.screens.length > 0 && (
          <Shortcuts title={t.home.screens}>
            {app.screens.map(({ name, route, label, view, entity }) => (
              <Shortcut
                key={name}
                path={route}
                label={label}
                icon={VIEW_UI[view.kind].icon}
                kind={t.home.views[view.kind]}
              >
                {entity && VIEW_UI[view.kind].hasCount && app.entity(entity)?.can.read && (
                  <Count entity={entity} screen={name} />
                )}
              </Shortcut>
            ))}
          </Shortcuts>
        )}
        {entities.length > 0 && (
          <Shortcuts title={t.shell.records}>
            {entities.map((entity) => (
              <Shortcut
                key={entity.name}
                path={entityPath(app, entity)}
                label={entity.plural}
                icon={IconStack2}
              >
                {entity.can.read && <Count entity={entity.name} />}
              </Shortcut>
            ))}
          </Shortcuts>
        )}
        {app.screens.length + entities.length + app.gaps.length === 0 && (
          <Notice icon={IconInbox} title={t.home.nothing} text={t.home.nothingWhy} />
        )}
        <Gaps />
      </div>
    </Page>
  );
}

function Shortcuts({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="stack">
      <h2>{title}</h2>
      <div className="shortcuts">{children}</div>
    </section>
  );
}

function Shortcut(props: {
  path: string;
  label: string;
  icon: Icon;
  kind?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <Link to={props.path} className="card shortcut">
      <span className="glyph">
        <props.icon size={18} stroke={1.6} aria-hidden />
      </span>
      <span className="truncate">
        <strong className="truncate">{props.label}</strong>
        <span className="muted small">{props.kind}</span>
      </span>
      {props.children}
    </Link>
  );
}

function Count({ entity, screen }: { entity: string; screen?: string }): ReactNode {
  const { formats } = useApp();
  const count = useCount(entity, { screen });
  return count !== undefined && <span className="number push">{formats.count(count)}</span>;
}

import { useDocumentTitle, useWindowEvent } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { createRootRoute, createRoute, createRouter, RouterProvider } from "@tanstack/react-router";
import { type ReactNode, useMemo } from "react";
import { LINK_PATH, type LinkDescription } from "../../common/protocol/links.ts";
import { Unloaded } from "../common/loaded.tsx";
import { APP_KEY, api, statusOf } from "../data/api.ts";
import { type App, AppContext, createApp } from "../data/app.ts";
import { AppMark } from "../shell/app-mark.tsx";
import { LinkedRecord, LinkNotice } from "./linked-record.tsx";
import { linkText } from "./messages.ts";
import "./link.css";

// The record's own components ask a router where they are, so there is one, with this page alone.
const root = createRootRoute();
const router = createRouter({
  routeTree: root.addChildren([
    createRoute({ getParentRoute: () => root, path: LINK_PATH, component: LinkPage }),
  ]),
});

/** What the holder of a private link gets in the place of the app. */
export function LinkApp(): ReactNode {
  // Another link pasted into this tab changes only the fragment, and nothing of this one may stay.
  useWindowEvent("hashchange", () => location.reload());
  return <RouterProvider router={router} />;
}

/** An app with nothing in it but the link's record. */
function appOf(link: LinkDescription): App {
  return createApp({
    ...link,
    purpose: [],
    gaps: [],
    user: null,
    screens: [],
    roles: [],
    maxPageSize: 0,
    needsAdmin: false,
    signIn: { passwords: false, provider: null, awaitsCode: false },
    signUp: false,
    sendsMail: true,
    demoAccounts: null,
    // A reference leads nowhere, not even to another record of the link's own entity.
    entities: link.entities.map((entity) => ({ ...entity, can: { ...entity.can, read: false } })),
  });
}

function LinkPage(): ReactNode {
  // Under the session's key, so that any refusal has the link checked again.
  const query = useQuery({ queryKey: [...APP_KEY, "link"], queryFn: () => api.call("describeLink") });
  const isDead = statusOf(query.error) === 401;
  const link = isDead ? undefined : query.data;
  const app = useMemo(() => link && appOf(link), [link]);
  const entity = app?.entity(link?.entity);
  const text = linkText();
  useDocumentTitle(isDead ? text.deadTitle : (link?.name ?? ""));
  if (!link || !app) {
    return (
      <main className="link-page">
        {isDead ? <LinkNotice title={text.deadTitle} text={text.deadWhy} /> : <Unloaded query={query} />}
      </main>
    );
  }
  return (
    <AppContext value={app}>
      <main className="link-page stack">
        <p className="row link-sender">
          <AppMark name={link.name} />
          {link.name}
        </p>
        {entity ? (
          <LinkedRecord entity={entity} id={link.id} />
        ) : (
          <LinkNotice title={text.goneTitle} text={text.goneWhy} />
        )}
        <p className="muted small">{text.footer(link.address, app.formats.instant(link.expires_at))}</p>
      </main>
    </AppContext>
  );
}

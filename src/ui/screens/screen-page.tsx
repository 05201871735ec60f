import { useParams } from "@tanstack/react-router";
import type { ReactElement } from "react";
import { lazy, type ReactNode, Suspense } from "react";
import type { ScreenDescription } from "../../common/protocol/app.ts";
import { Missing, Refusal } from "../common/failure.tsx";
import { Placeholder } from "../common/loaded.tsx";
import { Page } from "../common/page.tsx";
import { useApp } from "../data/app.ts";
import { type UrlState, useRouteScreen } from "../data/url.ts";
import { HomePage } from "../home/home-page.tsx";
import { ListPage } from "../list/list-page.tsx";

const Board = lazy(async () => ({ default: (await import("./board.tsx")).Board }));
const Calendar = lazy(async () => ({ default: (await import("./calendar.tsx")).Calendar }));
const Dashboard = lazy(async () => ({ default: (await import("./dashboard.tsx")).Dashboard }));
const FormScreen = lazy(async () => ({ default: (await import("../form/form-pages.tsx")).FormScreen }));
const PublicForm = lazy(async () => ({ default: (await import("../form/public-form.tsx")).PublicForm }));

/** Every path that is not the app's own: the specification's screens have theirs. */
export function ScreenPage(): ReactNode {
  const parameters: UrlState = useParams({ strict: false });
  const screen = useRouteScreen();
  if (!screen) return parameters._splat ? <Missing /> : <HomePage />;
  return (
    <Suspense fallback={<Placeholder />}>
      <Screen key={screen.name} screen={screen} />
    </Suspense>
  );
}

function Screen({ screen }: { screen: ScreenDescription }): ReactElement {
  const app = useApp();
  const entity = app.entity(screen.entity);
  const { view } = screen;
  if (view.kind === "dashboard") return <Dashboard screen={screen} />;
  if (!entity) {
    return (
      <Page title={screen.label}>
        <Refusal denied />
      </Page>
    );
  }
  switch (view.kind) {
    case "list":
      return <ListPage entity={entity} screen={screen} />;
    case "form":
      return app.user ? (
        <FormScreen entity={entity} screen={screen} />
      ) : (
        <PublicForm entity={entity} screen={screen} />
      );
    case "board":
      return <Board entity={entity} screen={screen} by={view.by} />;
    case "calendar":
      return <Calendar entity={entity} screen={screen} by={view.by} to={view.to} />;
  }
}

import {
  type AnyRoute,
  createRootRoute,
  createRoute,
  createRouter,
  lazyRouteComponent as lazy,
  type RouteComponent,
} from "@tanstack/react-router";
import { queryString } from "../client/transport.ts";
import { SignInPage } from "./account/sign-in-page.tsx";
import { Failure, Missing } from "./common/failure.tsx";
import { paths } from "./data/paths.ts";
import { HomePage } from "./home/home-page.tsx";
import { EntityListPage, UsersPage } from "./list/list-page.tsx";
import { ScreenPage } from "./screens/screen-page.tsx";
import { Root } from "./shell/root.tsx";
import { Shell } from "./shell/shell.tsx";

const root = createRootRoute({ component: Root });
const shell = createRoute({ getParentRoute: () => root, id: "shell", component: Shell });

function page(parent: AnyRoute, path: string, component: RouteComponent): AnyRoute {
  return createRoute({ getParentRoute: () => parent, path, component });
}

const routeTree = root.addChildren([
  page(root, paths.signIn, SignInPage),
  page(
    root,
    paths.setup,
    lazy(() => import("./account/link-pages.tsx"), "SetupPage"),
  ),
  page(
    root,
    paths.password,
    lazy(() => import("./account/link-pages.tsx"), "SetPasswordPage"),
  ),
  page(
    root,
    paths.verify,
    lazy(() => import("./account/link-pages.tsx"), "VerifyPage"),
  ),
  page(
    root,
    paths.reset,
    lazy(() => import("./account/mail-pages.tsx"), "ResetPage"),
  ),
  page(
    root,
    paths.signUp,
    lazy(() => import("./account/mail-pages.tsx"), "SignUpPage"),
  ),
  shell.addChildren([
    page(shell, paths.home, HomePage),
    page(shell, paths.users, UsersPage),
    page(
      shell,
      paths.inbox,
      lazy(() => import("./inbox/inbox-page.tsx"), "InboxPage"),
    ),
    page(
      shell,
      paths.account,
      lazy(() => import("./account/account-page.tsx"), "AccountPage"),
    ),
    page(
      shell,
      paths.operations,
      lazy(() => import("./operations/operations-page.tsx"), "OperationsPage"),
    ),
    page(
      shell,
      paths.assurance,
      lazy(() => import("./assurance/assurance-page.tsx"), "AssurancePage"),
    ),
    page(
      shell,
      paths.deleted,
      lazy(() => import("./deleted/deleted-page.tsx"), "DeletedPage"),
    ),
    page(shell, "/records/$entity", EntityListPage),
    page(
      shell,
      "/records/$entity/new",
      lazy(() => import("./form/form-pages.tsx"), "NewRecordPage"),
    ),
    page(
      shell,
      "/records/$entity/import",
      lazy(() => import("./import-export/import-page.tsx"), "ImportPage"),
    ),
    page(
      shell,
      "/records/$entity/$id",
      lazy(() => import("./record/record-page.tsx"), "RecordPage"),
    ),
    page(
      shell,
      "/records/$entity/$id/edit",
      lazy(() => import("./form/form-pages.tsx"), "EditRecordPage"),
    ),
    page(shell, "/", ScreenPage),
    page(shell, "$", ScreenPage),
  ]),
]);

export const router = createRouter({
  routeTree,
  // The default reads values as JSON, which would turn a search for 007 or 1.50 into a number.
  parseSearch: (text) => Object.fromEntries(new URLSearchParams(text)),
  stringifySearch: queryString,
  defaultPreload: "intent",
  defaultRemountDeps: ({ params }) => params,
  defaultErrorComponent: Failure,
  defaultNotFoundComponent: Missing,
});

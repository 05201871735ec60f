import { type EntityDescription, recordPath } from "../../common/protocol/app.ts";
import { INBOX_PATH } from "../../common/protocol/inbox.ts";
import { type App, USER_ENTITY } from "./app.ts";
import { read, recordsOf, type Values } from "./values.ts";

export const paths = {
  home: "/_/home",
  inbox: INBOX_PATH,
  signIn: "/_/sign-in",
  setup: "/_/setup",
  password: "/_/password",
  reset: "/_/reset",
  signUp: "/_/sign-up",
  verify: "/_/verify",
  operations: "/_/operations",
  assurance: "/_/assurance",
  deleted: "/_/deleted",
  account: "/_/account",
  users: "/_/users",
} as const;

/** Home gives way to a screen that is declared at `/`. */
export function homePath(app: App): string {
  return app.screens.some((screen) => screen.route === "/") ? paths.home : "/";
}

export function newPath(entity: EntityDescription): string {
  return `/records/${encodeURIComponent(entity.name)}/new`;
}

export function ownUserFormPath({ user }: App): string {
  return `${recordPath(USER_ENTITY, user?.id ?? "")}/edit`;
}

export function importPath(entity: EntityDescription): string {
  return `/records/${encodeURIComponent(entity.name)}/import`;
}

/** The entity's list; for someone who may only create, its form. */
export function entityPath(app: App, entity: EntityDescription): string {
  if (entity.name === USER_ENTITY && app.isAdmin) return paths.users;
  return entity.can.read ? `/records/${encodeURIComponent(entity.name)}` : newPath(entity);
}

/** A part is shown on its parent's page. */
export function rowPath(entity: EntityDescription, row: Values): string {
  const link = entity.fields.find((field) => field.type.kind === "part of");
  const [parent] = recordsOf(link && read(row, link.name));
  if (entity.parent && parent) return recordPath(entity.parent, String(parent.id));
  return recordPath(entity.name, String(row.id));
}

// The route table. For each entry, the compiler asks for a handler in server/routes and a description in
// server/api-schema/routes. The browser loads the table, so it holds no schemas and no prose.

import { ACCOUNT_ROUTES } from "./accounts.ts";
import { APP_ROUTES } from "./app.ts";
import { COLLABORATION_ROUTES } from "./collaboration.ts";
import { DELETED_ROUTES } from "./deleted.ts";
import { LINK_ROUTES } from "./links.ts";
import { OPERATION_ROUTES } from "./operations.ts";
import { RECORD_ROUTES } from "./records.ts";
import { SECURITY_ROUTES } from "./security.ts";
import { TRANSFER_ROUTES } from "./transfer.ts";

/** A name is also an OpenAPI `operationId`. It has no underscore, and so differs from those of a specification. */
export const ROUTES = {
  ...RECORD_ROUTES,
  ...DELETED_ROUTES,
  ...TRANSFER_ROUTES,
  ...COLLABORATION_ROUTES,
  ...ACCOUNT_ROUTES,
  ...SECURITY_ROUTES,
  ...OPERATION_ROUTES,
  ...LINK_ROUTES,
  ...APP_ROUTES,
} as const;

export type Routes = typeof ROUTES;

export type RouteName = keyof Routes;

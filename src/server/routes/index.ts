import multipart from "@fastify/multipart";
import type { FastifyInstance } from "fastify";
import { ACCOUNT_ROUTES } from "../../common/protocol/routes/accounts.ts";
import { COLLABORATION_ROUTES } from "../../common/protocol/routes/collaboration.ts";
import { DELETED_ROUTES } from "../../common/protocol/routes/deleted.ts";
import { ROUTES, type RouteName } from "../../common/protocol/routes/index.ts";
import { LINK_ROUTES } from "../../common/protocol/routes/links.ts";
import { OPERATION_ROUTES } from "../../common/protocol/routes/operations.ts";
import type { RequestBody, Route } from "../../common/protocol/routes/route.ts";
import { SECURITY_ROUTES } from "../../common/protocol/routes/security.ts";
import { TRANSFER_ROUTES } from "../../common/protocol/routes/transfer.ts";
import { authenticate } from "../authentication.ts";
import type { ServerContext } from "../context.ts";
import { type AnyHandler, addRoute, type Handlers, lazily, type OnStop } from "../handlers.ts";
import { API_HEADERS } from "../headers.ts";
import { authenticates, checksOf, isServed } from "../route-access.ts";
import { appHandlers } from "./app.ts";
import { recordHandlers } from "./records.ts";

/** Only the handlers that every app uses are loaded at start. */
function handlersOf(context: ServerContext, onStop: OnStop): Handlers<RouteName> {
  return {
    ...recordHandlers(context),
    ...appHandlers(context),
    ...lazily(DELETED_ROUTES, async () => (await import("./deleted.ts")).deletedHandlers(context)),
    ...lazily(LINK_ROUTES, async () => (await import("./links.ts")).linkHandlers(context)),
    ...lazily(TRANSFER_ROUTES, async () => (await import("./transfer.ts")).transferHandlers(context)),
    ...lazily(COLLABORATION_ROUTES, async () =>
      (await import("./collaboration.ts")).collaborationHandlers(context, onStop),
    ),
    ...lazily(ACCOUNT_ROUTES, async () => (await import("./accounts.ts")).accountHandlers(context)),
    ...lazily(SECURITY_ROUTES, async () => (await import("./security.ts")).securityHandlers(context)),
    ...lazily(OPERATION_ROUTES, async () =>
      (await import("./operations.ts")).operationHandlers(context, onStop),
    ),
  };
}

/** Fastify takes no new hook once it has started, which is before most handlers are loaded. */
function stopHooks(app: FastifyInstance): OnStop {
  const hooks: (() => unknown)[] = [];
  let isStopping = false;
  app.addHook("preClose", async () => {
    isStopping = true;
    await Promise.all(hooks.map((hook) => hook()));
  });
  return (hook) => void (isStopping ? hook() : hooks.push(hook));
}

type Parser = "json" | "multipart" | "raw";

const PARSER_BY_BODY: Readonly<Record<RequestBody["kind"], Parser>> = {
  json: "json",
  "optional json": "json",
  texts: "json",
  multipart: "multipart",
  raw: "raw",
};

interface Endpoint {
  readonly route: Route;
  readonly handler: AnyHandler;
}

/** Fastify sets body parsers by scope. With scopes of their own, they cost the other routes nothing. */
function addEndpoints(scope: FastifyInstance, context: ServerContext, endpoints: readonly Endpoint[]): void {
  const parsedBy = (parser: Parser): Endpoint[] =>
    endpoints.filter(({ route }) => PARSER_BY_BODY[route.body?.kind ?? "json"] === parser);
  function add(to: FastifyInstance, parser: Parser): void {
    for (const { route, handler } of parsedBy(parser))
      addRoute(to, route, handler, { onRequest: checksOf(context, route) });
  }

  add(scope, "json");
  if (parsedBy("multipart").length > 0) {
    scope.register(async (inner) => {
      await inner.register(multipart);
      add(inner, "multipart");
    });
  }
  if (parsedBy("raw").length > 0) {
    scope.register(async (inner) => {
      const options = { parseAs: "buffer", bodyLimit: context.engine.model.limits.maxBodyBytes } as const;
      inner.removeAllContentTypeParsers();
      inner.addContentTypeParser("*", options, (_request, body, done) => done(null, body));
      add(inner, "raw");
    });
  }
}

/** Serves the route table. */
export function apiRoutes(api: FastifyInstance, context: ServerContext): void {
  const handlers = handlersOf(context, stopHooks(api));
  const endpoints = (Object.keys(ROUTES) as RouteName[])
    .map((name): Endpoint => ({ route: ROUTES[name], handler: handlers[name] }))
    .filter(({ route }) => isServed(context, route));
  const open = endpoints.filter(({ route }) => !authenticates(route));
  const authenticated = endpoints.filter(({ route }) => authenticates(route));

  api.addHook("onRequest", (_request, reply, done) => {
    reply.headers(API_HEADERS);
    done();
  });
  addEndpoints(api, context, open);
  api.register(async (scope) => {
    authenticate(scope, context);
    addEndpoints(scope, context, authenticated);
  });
}

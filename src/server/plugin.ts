import type { FastifyInstance } from "fastify";
import { parseJson } from "../engine/json-text.ts";
import { localUrl } from "./addresses.ts";
import { admit, admitLoopbackNamesOnly } from "./admission.ts";
import { causeOf, sendFailure, unknownRoute, wrongContentType } from "./failures.ts";
import { API_HEADERS } from "./headers.ts";
import { observe } from "./observe.ts";
import { accountRoutes } from "./routes/accounts.ts";
import { appRoute } from "./routes/app.ts";
import { assuranceRoute } from "./routes/assurance.ts";
import { eventRoutes } from "./routes/events.ts";
import { exportRoute } from "./routes/export.ts";
import { fileRoutes } from "./routes/files.ts";
import { hookRoutes } from "./routes/hooks.ts";
import { importRoutes } from "./routes/import.ts";
import { mcpRoutes } from "./routes/mcp.ts";
import { monitoringRoutes } from "./routes/monitoring.ts";
import { openApiRoutes } from "./routes/openapi.ts";
import { operationRoutes } from "./routes/operations.ts";
import { pageRoutes } from "./routes/pages.ts";
import { recordRoutes } from "./routes/records.ts";
import { commentRoutes, overviewRoutes } from "./routes/teamwork.ts";
import type { Site } from "./site.ts";

/** An empty body is no body, whatever type it claims. Fastify catches what a parser throws. */
function acceptJson(app: FastifyInstance, bodyLimit: number): void {
  const options = { parseAs: "buffer", bodyLimit } as const;
  app.removeAllContentTypeParsers();
  app.addContentTypeParser<Buffer>("application/json", options, (_request, body, done) => {
    done(null, body.length === 0 ? undefined : parseJson(body));
  });
  app.addContentTypeParser<Buffer>("*", options, (request, body, done) => {
    done(body.length === 0 || request.is404 ? null : wrongContentType());
  });
}

function apiRoutes(api: FastifyInstance, site: Site): void {
  api.addHook("onRequest", (_request, reply, done) => {
    reply.headers(API_HEADERS);
    done();
  });
  // Outside admission, so that a monitor is never told to slow down.
  monitoringRoutes(api, site);
  api.register(async (admitted) => {
    admit(admitted, site);
    appRoute(admitted, site);
    accountRoutes(admitted, site);
    recordRoutes(admitted, site);
    fileRoutes(admitted, site);
    importRoutes(admitted, site);
    exportRoute(admitted, site);
    operationRoutes(admitted, site);
    assuranceRoute(admitted, site);
    overviewRoutes(admitted, site);
    commentRoutes(admitted, site);
    eventRoutes(admitted, site);
    openApiRoutes(admitted, site);
    mcpRoutes(admitted, site);
  });
}

/** Not before the server listens, since links in mail may need its address. */
function runJobs(app: FastifyInstance, site: Site): void {
  app.addHook("onListen", async () => {
    const address = app.server.address();
    if (!site.publicUrl && typeof address === "object" && address) site.origin = localUrl(address);
    for (const warning of [...site.jobs.warnings(), ...(site.sso?.warnings ?? [])])
      site.logger.write("warn", warning);
    site.jobs.start();
  });
  app.addHook("onClose", () => site.jobs.stop());
}

interface PluginOptions {
  readonly site: Site;
  /** In someone else's server, whose 404s are its own. */
  readonly embedded?: boolean;
}

/** The whole app, pages and API, as a Fastify plugin. Whoever opened the engine closes it. */
export async function ninefold(app: FastifyInstance, { site, embedded }: PluginOptions): Promise<void> {
  app.addHook("onRequest", (request, reply, done) => {
    observe(site, request, reply);
    done();
  });
  runJobs(app, site);
  acceptJson(app, site.engine.model.limits.maxBodyBytes);
  if (site.demoUserIds) admitLoopbackNamesOnly(app);
  app.setErrorHandler(async (error, _request, reply) => sendFailure(site, reply, await causeOf(site, error)));
  if (!embedded) app.setNotFoundHandler((request, reply) => sendFailure(site, reply, unknownRoute(request)));
  app.register(async (api) => apiRoutes(api, site), { prefix: "/api" });
  app.register(async (hooks) => hookRoutes(hooks, site));
  pageRoutes(app, site);
}

import type { FastifyInstance } from "fastify";
import { parseJson } from "../engine/json-text.ts";
import { admit, admitLoopbackNamesOnly } from "./admission.ts";
import { sendFailure, unknownRoute, wrongContentType } from "./failures.ts";
import { API_HEADERS } from "./headers.ts";
import { accountRoutes } from "./routes/accounts.ts";
import { appRoute, healthRoute } from "./routes/app.ts";
import { fileRoutes } from "./routes/files.ts";
import { pageRoutes } from "./routes/pages.ts";
import { recordRoutes } from "./routes/records.ts";
import { type AppOptions, openSite, type Site } from "./site.ts";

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
  healthRoute(api, site);
  api.register(async (admitted) => {
    admit(admitted, site);
    appRoute(admitted, site);
    accountRoutes(admitted, site);
    recordRoutes(admitted, site);
    fileRoutes(admitted, site);
  });
}

/** The whole app, pages and API, as a Fastify plugin. Whoever opened the engine closes it. */
export async function ninefold(app: FastifyInstance, options: AppOptions): Promise<void> {
  const site = openSite(options);
  acceptJson(app, site.engine.model.limits.maxBodyBytes);
  if (site.demoUserIds) admitLoopbackNamesOnly(app);
  app.setErrorHandler((error, _request, reply) => sendFailure(site, reply, error));
  app.setNotFoundHandler((request, reply) => sendFailure(site, reply, unknownRoute(request)));
  app.register(async (api) => apiRoutes(api, site), { prefix: "/api" });
  pageRoutes(app, site);
}

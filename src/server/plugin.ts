import type { FastifyInstance } from "fastify";
import { parseJson } from "../runtime/engine/index.ts";
import { localUrl } from "./addresses.ts";
import { allowLoopbackHostsOnly } from "./authentication.ts";
import type { ServerContext } from "./context.ts";
import { causeOf, sendFailure, unknownRoute, wrongContentType } from "./failures.ts";
import { observe } from "./request-log.ts";
import { hasFeature } from "./route-access.ts";
import { apiRoutes } from "./routes/index.ts";
import { pageRoutes } from "./routes/pages.ts";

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

function signUpWarnings(context: ServerContext): string[] {
  if (!hasFeature(context, "signUp") || !context.jobs.usesOutbox || context.demoUserIds) return [];
  return [
    "Sign-up is open, but SMTP_URL is not set, so nobody can finish signing up. Set it, or have an Admin add those whom the outbox lists.",
  ];
}

/** Not before the server listens, since links in mail may need its address. */
function runJobs(app: FastifyInstance, context: ServerContext): void {
  app.addHook("onListen", async () => {
    const address = app.server.address();
    if (!context.publicUrl && typeof address === "object" && address) context.origin = localUrl(address);
    for (const warning of [
      ...context.jobs.warnings(),
      ...(context.sso?.warnings ?? []),
      ...signUpWarnings(context),
    ])
      context.logger.write("warn", warning);
    context.jobs.start();
    context.engine.orderIndexes.start((error) =>
      context.logger.write("warn", "An index for a list's order could not be kept.", {
        error: String(error),
      }),
    );
    const { database } = context.engine;
    if (!database.dialect.serverWarnings) return;
    for (const warning of await database.read(database.dialect.serverWarnings))
      context.logger.write("warn", warning);
  });
  app.addHook("onClose", () => context.jobs.stop());
}

interface PluginOptions {
  readonly context: ServerContext;
  /** True inside a host's Fastify server, which keeps its own 404 handler. */
  readonly embedded?: boolean;
}

/** The whole app, pages and API, as a Fastify plugin. Whoever opened the engine closes it. */
export async function ninefold(app: FastifyInstance, { context, embedded }: PluginOptions): Promise<void> {
  app.addHook("onRequest", (request, reply, done) => {
    observe(context, request, reply);
    done();
  });
  runJobs(app, context);
  acceptJson(app, context.engine.model.limits.maxBodyBytes);
  if (context.demoUserIds) allowLoopbackHostsOnly(app);
  app.setErrorHandler(async (error, _request, reply) =>
    sendFailure(context, reply, await causeOf(context, error)),
  );
  if (!embedded)
    app.setNotFoundHandler((request, reply) => sendFailure(context, reply, unknownRoute(request)));
  app.register(async (api) => apiRoutes(api, context));
  pageRoutes(app, context);
}

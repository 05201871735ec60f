import Fastify, { type FastifyInstance } from "fastify";
import { MAX_HEADER_BYTES, refuseConnection, sendFailure } from "./failures.ts";
import { ninefold } from "./plugin.ts";
import { type AppOptions, openSite, type Site } from "./site.ts";

const REQUEST_ARRIVAL_MS = 5 * 60_000;

/** How long requests under way may take to finish once the server is told to stop. */
const STOP_GRACE_MS = 5000;

export interface ServerOptions extends AppOptions {
  /** Addresses or CIDR ranges of the proxies whose `X-Forwarded-*` headers are believed. */
  readonly trustedProxies?: readonly string[];
}

/** Closes each connection as it falls idle, and in the end those that do not. */
function drainOnClose(app: FastifyInstance): void {
  app.addHook("preClose", async () => {
    const sweep = setInterval(() => app.server.closeIdleConnections(), 50).unref();
    const deadline = setTimeout(() => app.server.closeAllConnections(), STOP_GRACE_MS).unref();
    app.server.once("close", () => {
      clearInterval(sweep);
      clearTimeout(deadline);
    });
  });
}

/** A server for the app alone, ready to `listen`. */
export async function createServer({
  trustedProxies,
  ...options
}: ServerOptions): Promise<FastifyInstance & { site: Site }> {
  const { model } = options.engine;
  const app: FastifyInstance = Fastify({
    bodyLimit: model.limits.maxBodyBytes,
    http: { maxHeaderSize: MAX_HEADER_BYTES },
    requestTimeout: REQUEST_ARRIVAL_MS,
    // A long name or id is left to the engine, which says that there is no such thing.
    routerOptions: { maxParamLength: MAX_HEADER_BYTES },
    trustProxy: trustedProxies ? [...trustedProxies] : false,
    forceCloseConnections: false,
    return503OnClosing: false,
    frameworkErrors: (error, _request, reply) => sendFailure(options, reply, error),
    clientErrorHandler: (error, socket) => refuseConnection(model, error, socket),
  });
  drainOnClose(app);
  const site = openSite(options);
  await app.register(ninefold, { site });
  return Object.assign(app, { site });
}

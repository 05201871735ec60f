import Fastify, { type FastifyInstance } from "fastify";
import { type Drain, prepareDrain } from "./drain.ts";
import { MAX_HEADER_BYTES, refuseConnection, sendFailure } from "./failures.ts";
import { observe } from "./observe.ts";
import { ninefold } from "./plugin.ts";
import { type AppOptions, openSite, type Site } from "./site.ts";

const REQUEST_ARRIVAL_MS = 5 * 60_000;

export interface ServerOptions extends AppOptions {
  /** Addresses or CIDR ranges of the proxies whose `X-Forwarded-*` headers are believed. */
  readonly trustedProxies?: readonly string[];
}

export type AppServer = FastifyInstance & { readonly site: Site; readonly drain: Drain };

function noSchemas(): never {
  throw new Error("The engine checks input, so no route has a schema");
}

/** A server for the app alone, ready to `listen`. */
export async function createServer({ trustedProxies, ...options }: ServerOptions): Promise<AppServer> {
  const { model } = options.engine;
  const site = openSite(options);
  const app: FastifyInstance = Fastify({
    bodyLimit: model.limits.maxBodyBytes,
    http: { maxHeaderSize: MAX_HEADER_BYTES },
    requestTimeout: REQUEST_ARRIVAL_MS,
    // A long name or id is left to the engine, which says that there is no such thing.
    routerOptions: { maxParamLength: MAX_HEADER_BYTES },
    trustProxy: trustedProxies ? [...trustedProxies] : false,
    // Left to itself, Fastify loads two schema compilers at every start.
    schemaController: { compilersFactory: { buildValidator: noSchemas, buildSerializer: noSchemas } },
    forceCloseConnections: false,
    return503OnClosing: false,
    frameworkErrors: (error, request, reply) => {
      observe(site, request, reply);
      sendFailure(site, reply, error);
    },
    clientErrorHandler: (error, socket) => refuseConnection(model, error, socket),
  });
  const drain = prepareDrain(app, site);
  await app.register(ninefold, { site });
  return Object.assign(app, { site, drain });
}

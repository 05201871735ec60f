import type { FastifyInstance } from "fastify";
import { ninefold } from "../server/plugin.ts";
import type { Site } from "../server/site.ts";

const PAGE_FALLBACK = "/*";
const BUILT_IN_PAGE = /^\/(?:$|_\/|records\/)/;

export function requireNoPrefix({ prefix }: FastifyInstance): void {
  if (prefix === "") return;
  throw new Error(
    `Ninefold cannot be registered under the prefix "${prefix}": its pages, cookies and links begin at the root. Give it a host name of its own.`,
  );
}

/** Adds the app to a server that is someone else's. A path that is not the app's gets that server's 404. */
export async function embed(scope: FastifyInstance, site: Site): Promise<void> {
  const screens = new Set(site.engine.model.screens.map(({ route }) => route));
  scope.addHook<{ Params: { "*": string } }>("onRequest", (request, reply, done) => {
    if (request.routeOptions.url !== PAGE_FALLBACK) return done();
    const path = `/${request.params["*"]}`;
    if (BUILT_IN_PAGE.test(path) || screens.has(path.replace(/\/$/, ""))) return done();
    reply.callNotFound();
  });
  await scope.register(ninefold, { site });
}

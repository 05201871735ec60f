import type { FastifyInstance, FastifyRequest } from "fastify";
import { LINK_TOKEN_PREFIX } from "../common/protocol/links.ts";
import { type Actor, anonymous, deadLink, Problem } from "../runtime/engine/index.ts";
import type { RequestSource } from "../services/accounts/sign-in.ts";
import { holderOf } from "../services/links/private-links.ts";
import { isLoopback } from "../services/loopback.ts";
import { networkOf } from "./addresses.ts";
import type { ServerContext } from "./context.ts";
import { limitPublicWrites } from "./public-writes.ts";
import { guessCounter, RequestCounter } from "./rate-limit.ts";
import { readSessionCookie } from "./session-cookie.ts";

declare module "fastify" {
  interface FastifyRequest {
    /** Who is asking. `authenticate` sets it, before the body is read. */
    actor: Actor;
  }
}

const NUL_IN_PATH = /^[^?]*%00/;
const BEARER = /^Bearer +(\S+)$/i;

export function bearerToken({ headers }: FastifyRequest): string | undefined {
  return BEARER.exec(headers.authorization ?? "")?.[1];
}

export function sourceOf(context: ServerContext, request: FastifyRequest): RequestSource {
  return { address: networkOf(request.ip), session: readSessionCookie(context, request) };
}

/** A browser says where a request came from; other clients say nothing, and hold no ambient cookie. */
function isCrossSite(context: ServerContext, request: FastifyRequest): boolean {
  const relation = request.headers["sec-fetch-site"];
  if (relation !== undefined) return relation !== "same-origin" && relation !== "none";
  return hasForeignOrigin(context, request);
}

export function hasForeignOrigin(context: ServerContext, request: FastifyRequest): boolean {
  const { origin } = request.headers;
  if (origin === undefined) return false;
  if (context.publicUrl) return origin !== context.publicUrl.origin;
  return !URL.canParse(origin) || new URL(origin).host !== request.host.toLowerCase();
}

/** Null for credentials that are wrong. A stale cookie counts as not being signed in. */
export async function identify(context: ServerContext, request: FastifyRequest): Promise<Actor | null> {
  if (request.headers.authorization !== undefined) {
    const token = bearerToken(request);
    if (token?.startsWith(LINK_TOKEN_PREFIX)) return await holderOf(context.engine, token);
    return token === undefined ? null : await context.directory.byApiToken(token);
  }
  if (request.method !== "GET" && request.method !== "HEAD" && isCrossSite(context, request)) {
    throw Problem.of("FORBIDDEN", "This request came from another site, so it was refused.");
  }
  const session = readSessionCookie(context, request);
  if (session !== null) return (await context.directory.bySession(session)) ?? anonymous("page");
  const fromBrowser = request.headers["sec-fetch-site"] !== undefined || request.headers.origin !== undefined;
  return anonymous(fromBrowser ? "page" : "api");
}

/** Identifies the caller and applies their rate limit, for every route of this scope. */
export function authenticate(scope: FastifyInstance, context: ServerContext): void {
  const { clock, model } = context.engine;
  const users = new RequestCounter(model.limits.requestsPerMinute);
  const addresses = new RequestCounter(model.limits.anonymousRequestsPerMinute);
  const guesses = guessCounter();
  const publicWrites = limitPublicWrites(context.engine);
  scope.decorateRequest("actor");
  scope.addHook("onClose", () => context.directory.tokenUsage.flush());
  scope.addHook("onRequest", async (request) => {
    const actor = await identify(context, request);
    if (actor?.user && !actor.link) users.count(actor.user.id, clock());
    else addresses.count(networkOf(request.ip), clock());
    if (!actor && bearerToken(request)?.startsWith(LINK_TOKEN_PREFIX)) {
      guesses.count(networkOf(request.ip), clock());
      throw deadLink();
    }
    if (!actor) {
      throw Problem.of(
        "UNAUTHENTICATED",
        "The API token is unknown, revoked or expired, or its user is inactive. Send it as Authorization: Bearer TOKEN.",
      );
    }
    // PostgreSQL refuses to look a NUL up.
    if (NUL_IN_PATH.test(request.url)) throw Problem.of("NOT_FOUND", "No name or id holds a NUL character.");
    if (!actor.user || actor.link) await publicWrites(request);
    request.actor = actor;
  });
}

/** A demo asks for no password, so it must be safe from DNS rebinding. */
export function allowLoopbackHostsOnly(scope: FastifyInstance): void {
  scope.addHook("onRequest", async (request) => {
    if (!isLoopback((request.headers.host ?? "").replace(/:\d+$/, ""))) {
      throw Problem.of("FORBIDDEN", "A demo answers only at localhost or a loopback address.");
    }
  });
}

import { parseCookie, stringifySetCookie } from "cookie";
import type { FastifyReply, FastifyRequest } from "fastify";
import { endSession, handOverSession, SESSION_LIFETIME_MS } from "../accounts/sessions.ts";
import { isSecure, type Site } from "./site.ts";

const SESSION = "ninefold";

/**
 * Browsers share cookies between the ports of a host, so the name holds the port that the browser
 * uses. The `__Host-` prefix keeps a sibling subdomain from planting a session.
 */
function cookieName(site: Site, request: FastifyRequest, stem: string): string {
  const port = site.publicUrl ? site.publicUrl.port : /:(\d{1,5})$/.exec(request.host)?.[1];
  return `${isSecure(site, request) ? "__Host-" : ""}${stem}${port ? `_${port}` : ""}`;
}

export function readCookie(site: Site, request: FastifyRequest, stem: string): string | null {
  const header = request.headers.cookie;
  return (header && parseCookie(header)[cookieName(site, request, stem)]) || null;
}

/** Null removes the cookie. */
export function writeCookie(
  site: Site,
  reply: FastifyReply,
  stem: string,
  value: string | null,
  lifetimeMs: number,
): void {
  const cookie = stringifySetCookie({
    name: cookieName(site, reply.request, stem),
    value: value ?? "",
    maxAge: value === null ? 0 : lifetimeMs / 1000,
    path: "/",
    httpOnly: true,
    sameSite: "lax",
    secure: isSecure(site, reply.request),
  });
  reply.header("set-cookie", cookie);
}

export function readSessionCookie(site: Site, request: FastifyRequest): string | null {
  return readCookie(site, request, SESSION);
}

/** Ends the browser's present session, if it has one, and gives it this one or none: 204, or 202 if a code is owed. */
export async function replaceSession(site: Site, reply: FastifyReply, secret: string | null): Promise<void> {
  const { request } = reply;
  const former = readSessionCookie(site, request);
  if (former !== null) await endSession(site.engine, former);
  const awaitsCode =
    secret !== null && (await handOverSession(site.engine, secret, request.headers["user-agent"] ?? ""));
  writeCookie(site, reply, SESSION, secret, SESSION_LIFETIME_MS);
  reply.code(awaitsCode ? 202 : 204);
}

import { parseCookie, stringifySetCookie } from "cookie";
import type { FastifyReply, FastifyRequest } from "fastify";
import { SESSION_LIFETIME_MS } from "../accounts/sessions.ts";
import { isSecure, type Site } from "./site.ts";

/**
 * Browsers share cookies between the ports of a host, so the name holds the port that the browser
 * uses. The `__Host-` prefix keeps a sibling subdomain from planting a session.
 */
function cookieName(site: Site, request: FastifyRequest): string {
  const port = site.publicUrl ? site.publicUrl.port : /:(\d{1,5})$/.exec(request.host)?.[1];
  return `${isSecure(site, request) ? "__Host-" : ""}ninefold${port ? `_${port}` : ""}`;
}

export function readSessionCookie(site: Site, request: FastifyRequest): string | null {
  const header = request.headers.cookie;
  return (header && parseCookie(header)[cookieName(site, request)]) || null;
}

/** Null removes the cookie. */
export function writeSessionCookie(site: Site, reply: FastifyReply, secret: string | null): void {
  const cookie = stringifySetCookie({
    name: cookieName(site, reply.request),
    value: secret ?? "",
    maxAge: secret === null ? 0 : SESSION_LIFETIME_MS / 1000,
    path: "/",
    httpOnly: true,
    sameSite: "lax",
    secure: isSecure(site, reply.request),
  });
  reply.header("set-cookie", cookie);
}

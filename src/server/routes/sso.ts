import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { newSecret } from "../../accounts/secrets.ts";
import { signInAs } from "../../accounts/sso/identities.ts";
import { authorizationUrl, identityFrom } from "../../accounts/sso/provider.ts";
import { SsoRefusal } from "../../accounts/sso/refusal.ts";
import { ownPath } from "../../protocol/accounts.ts";
import { MINUTE_MS } from "../../values/duration.ts";
import { queryReader } from "../input.ts";
import { readCookie, replaceSession, writeCookie } from "../session-cookie.ts";
import type { Site } from "../site.ts";

/** Holds the secret that binds a sign-in to this browser, and where to go afterwards. */
const COOKIE = "ninefold_sso";
const ATTEMPT_LIFETIME_MS = 15 * MINUTE_MS;

const startQuery = queryReader({ next: "text" });

/** The host must be the cookie's. The provider refuses any that was not registered with it. */
function callbackUrl(site: Site, { protocol, host }: FastifyRequest): URL {
  const asked = `${protocol}://${host}`;
  return new URL("/api/sso/callback", site.publicUrl ?? (URL.canParse(asked) ? asked : site.origin));
}

/** Sends the browser where `work` says, or else to the sign-in page, which tells what went wrong. */
async function redirect(
  site: Site,
  reply: FastifyReply,
  next: string,
  work: () => Promise<string>,
): Promise<FastifyReply> {
  try {
    return reply.redirect(await work(), 303);
  } catch (error) {
    if (!(error instanceof SsoRefusal)) throw error;
    const { failure, message } = error;
    const reason = message.replace(/\p{C}/gu, " ").slice(0, 500);
    site.logger.write("warn", `Single sign-on failed (${failure}): ${reason}`);
    return reply.redirect(`/_/sign-in?${new URLSearchParams({ failure, next })}`, 303);
  }
}

export function ssoRoutes(api: FastifyInstance, site: Site): void {
  const { engine, sso } = site;
  if (!sso) return;

  api.get("/sso/start", async (request, reply) => {
    const next = ownPath(startQuery(request).next);
    return redirect(site, reply, next, async () => {
      const secret = newSecret();
      const url = await authorizationUrl(sso, callbackUrl(site, request), secret);
      writeCookie(
        site,
        reply,
        COOKIE,
        `${secret}.${Buffer.from(next).toString("base64url")}`,
        ATTEMPT_LIFETIME_MS,
      );
      return url.href;
    });
  });

  api.get("/sso/callback", async (request, reply) => {
    const [secret = null, path = ""] = readCookie(site, request, COOKIE)?.split(".") ?? [];
    const next = ownPath(Buffer.from(path, "base64url").toString());
    return redirect(site, reply, next, async () => {
      const callback = callbackUrl(site, request);
      callback.search = new URL(request.url, callback).search;
      writeCookie(site, reply, COOKIE, null, 0);
      const identity = await identityFrom(sso, callback, secret);
      await replaceSession(site, reply, await signInAs(engine, sso, identity));
      return next;
    });
  });
}

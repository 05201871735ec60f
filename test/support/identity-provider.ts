import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import Provider from "oidc-provider";
import { signingKey } from "./signing-key.ts";

const CLIENT = { client_id: "ninefold", client_secret: "a secret of the test client" };
const key = signingKey.export({ format: "jwk" });

/** A real OpenID provider on loopback. Its page signs in whichever of `people` is named, with no password. */
export async function startIdentityProvider({ claimsInIdToken = false } = {}) {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const people = new Map<string, Record<string, unknown>>();

  /** The app's address is known only once it has started, with the issuer's in its settings. */
  function register(appUrl: string) {
    const provider = new Provider(issuer, {
      clients: [{ ...CLIENT, redirect_uris: [`${appUrl}/api/sso/callback`] }],
      jwks: { keys: [key] },
      cookies: { keys: ["for tests"] },
      pkce: { required: () => true },
      claims: { email: ["email", "email_verified"], profile: ["name", "groups"] },
      conformIdTokenClaims: !claimsInIdToken,
      features: { devInteractions: { enabled: false } },
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ ...people.get(sub), sub }) }),
    });
    const answer = provider.callback();
    server.on("request", async (request, response) => {
      const url = new URL(request.url ?? "/", issuer);
      if (!url.pathname.startsWith("/interaction/")) return answer(request, response);
      const accountId = url.searchParams.get("login");
      if (accountId === null) {
        response.setHeader("content-type", "text/html");
        return response.end('<form><label>Login<input name="login"></label><button>Go</button></form>');
      }
      if (!people.has(accountId))
        return provider.interactionFinished(request, response, { error: "access_denied" });
      const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
      grant.addOIDCScope("openid email profile");
      const consent = { grantId: await grant.save() };
      return provider.interactionFinished(request, response, { login: { accountId }, consent });
    });
  }

  /** Goes through the provider as a new browser would, and gives the URL that it sends the browser back to. */
  async function visit(start: string, login: string) {
    const cookies = new Map<string, string>();
    let url = new URL(start);
    while (url.origin === issuer) {
      if (url.pathname.startsWith("/interaction/")) url.searchParams.set("login", login);
      const response = await fetch(url, {
        redirect: "manual",
        headers: { cookie: [...cookies.values()].join("; ") },
      });
      for (const [pair = ""] of response.headers.getSetCookie().map((each) => each.split(";")))
        cookies.set(pair.split("=")[0] ?? "", pair);
      const location = response.headers.get("location");
      if (!location) throw new Error(`The provider said ${response.status}: ${await response.text()}`);
      url = new URL(location, url);
    }
    return url;
  }

  return {
    issuer,
    env: { OIDC_ISSUER: issuer, OIDC_CLIENT_ID: CLIENT.client_id, OIDC_CLIENT_SECRET: CLIENT.client_secret },
    people,
    register,
    visit,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

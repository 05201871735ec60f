import { createHash, randomUUID, sign } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { signingKey } from "./signing-key.ts";

// Identity providers on loopback, each with the ways of one vendor's. `people` holds what a vendor knows of
// each login, and a profile decides which of that goes where.

const SECRET = "a-secret_with.marks~and+more";

const pick = (claims, ...names) =>
  Object.fromEntries(Object.entries(claims).filter(([name]) => names.includes(name)));

/** Lists both ways to send the secret, but takes the Basic header's id as it stands, still percent-encoded. */
export const GOOGLE = {
  clientId: "1234-abcd.apps.googleusercontent.com",
  methods: ["client_secret_post", "client_secret_basic"],
  decodesBasic: false,
  idToken: (person) => pick(person, "name", "email", "email_verified", "hd"),
  userInfo: (person) => pick(person, "name", "email", "email_verified", "hd"),
};

/** Has no `email_verified`, sends no empty list, and past 200 groups sends a marker in their place. */
export const ENTRA = {
  path: "/0b1c2d3e-0000-4000-8000-00000000000a/v2.0",
  methods: ["client_secret_post", "private_key_jwt", "client_secret_basic"],
  idToken({ groups = [], ...person }) {
    const claims = pick(person, "name", "email", "xms_edov", "roles", "hasgroups", "idp", "tid");
    if (groups.length <= 200) return { ...claims, ...(groups.length > 0 && { groups }) };
    const retired = { src1: { endpoint: "http://127.0.0.1:1/users/id/getMemberObjects" } };
    return { ...claims, _claim_names: { groups: "src1" }, _claim_sources: retired };
  },
  userInfo: (person) => pick(person, "name", "email"),
  /** A JWT, but one for Graph, under another issuer. */
  accessToken: () => ({ iss: "https://sts.example.com/", roles: ["graph's own"] }),
  hasGraph: true,
};

/** With its default mappers, which put roles in the access token alone. */
export const KEYCLOAK = {
  path: "/realms/company",
  methods: ["private_key_jwt", "client_secret_basic", "client_secret_post", "tls_client_auth"],
  idToken: (person) => pick(person, "name", "email", "email_verified"),
  userInfo: (person) => pick(person, "name", "email", "email_verified"),
  accessToken: (person) => pick(person, "realm_access", "resource_access"),
};

/** Puts everything in the ID token. */
export const PLAIN = { methods: undefined, idToken: (person) => person, userInfo: () => ({}) };

function jwt(claims) {
  const signed = [{ alg: "RS256", typ: "JWT" }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  return `${signed}.${sign("sha256", Buffer.from(signed), signingKey).toString("base64url")}`;
}

/** Has the interface of `startIdentityProvider`. `registeredFor` is the one way in which the client may send its secret. */
export async function startMockProvider({
  path = "",
  clientId = "ninefold-app",
  decodesBasic = true,
  registeredFor = null,
  ...profile
}) {
  const people = new Map();
  const [byCode, byToken] = [new Map(), new Map()];
  /** How each request for tokens sent the secret. */
  const methodsUsed: string[] = [];

  function credentialsOf({ authorization }, form) {
    if (!authorization) return ["client_secret_post", form.get("client_id"), form.get("client_secret")];
    const pair = atob(authorization.replace("Basic ", "")).split(":");
    return ["client_secret_basic", ...(decodesBasic ? pair.map(decodeURIComponent) : pair)];
  }

  function tokens(headers, form) {
    const [method, id, secret] = credentialsOf(headers, form);
    methodsUsed.push(method);
    if (id !== clientId || secret !== SECRET || method !== (registeredFor ?? method))
      return [401, { error: "invalid_client" }];
    const { login, asked } = byCode.get(form.get("code")) ?? {};
    const challenge = createHash("sha256").update(form.get("code_verifier")).digest("base64url");
    if (!byCode.delete(form.get("code")) || challenge !== asked.get("code_challenge"))
      return [400, { error: "invalid_grant" }];
    const now = Math.floor(Date.now() / 1000);
    const about = { iss: issuer, sub: login, aud: clientId, iat: now, exp: now + 600, jti: randomUUID() };
    const person = people.get(login);
    const accessToken = profile.accessToken
      ? jwt({ ...about, ...profile.accessToken(person) })
      : `opaque.${randomUUID()}`;
    byToken.set(`Bearer ${accessToken}`, login);
    const idToken = jwt({ ...profile.idToken(person), ...about, nonce: asked.get("nonce") });
    return [200, { token_type: "Bearer", access_token: accessToken, id_token: idToken }];
  }

  function answer({ method, url, headers }, body: string) {
    const login = byToken.get(headers.authorization);
    switch (`${method} ${url}`) {
      case `GET ${path}/.well-known/openid-configuration`:
        return [
          200,
          {
            issuer,
            authorization_endpoint: `${origin}/authorize`,
            token_endpoint: `${origin}/token`,
            userinfo_endpoint: `${origin}/oidc/userinfo`,
            token_endpoint_auth_methods_supported: profile.methods,
          },
        ];
      case "POST /token":
        return tokens(headers, new URLSearchParams(body));
      case "GET /oidc/userinfo":
        return login ? [200, { ...profile.userInfo(people.get(login)), sub: login }] : [401, {}];
      case "POST /v1.0/me/getMemberObjects":
        if (!login || !profile.hasGraph) return [403, { error: { code: "Authorization_RequestDenied" } }];
        return "securityEnabledOnly" in JSON.parse(body)
          ? [200, { value: people.get(login).groups }]
          : [400, {}];
      default:
        return [404, {}];
    }
  }

  const server = createServer(async (request, response) => {
    const [status, body] = answer(request, await text(request));
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const origin = `http://127.0.0.1:${server.address().port}`;
  const issuer = origin + path;

  return {
    issuer,
    env: { OIDC_ISSUER: issuer, OIDC_CLIENT_ID: clientId, OIDC_CLIENT_SECRET: SECRET },
    people,
    methodsUsed,
    register() {},
    async visit(start: string, login: string) {
      const [asked, code] = [new URL(start).searchParams, randomUUID()];
      byCode.set(code, { login, asked });
      return new URL(
        `?${new URLSearchParams({ code, state: asked.get("state") })}`,
        asked.get("redirect_uri"),
      );
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

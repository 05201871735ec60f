import { isPlainObject, type JsonObject } from "../../common/protocol/json.ts";
import { memoized } from "../../common/values/cache.ts";
import { SECOND_MS } from "../../common/values/duration.ts";
import type { TokenSource } from "../../language/model/model.ts";
import { codeOf } from "./deliveries/delivery.ts";
import { bytesOf, jsonIn } from "./deliveries/reply.ts";
import { agentOf, httpUrl } from "./http-agent.ts";
import { latestRefreshToken, storeRefreshToken } from "./refresh-tokens.ts";
import type { Settings } from "./settings.ts";

// OAuth 2 access tokens (RFC 6749), for `Token from`. They are kept in memory alone. This file loads undici, so
// import it on first use.

/** Its message holds no secret and none of the server's own words, so it may be logged and shown to Admin. */
export class TokenError extends Error {}

/** A token is given up this long before it expires, or after nine tenths of a short life, so that it lasts the request. */
const MARGIN_MS = 60 * SECOND_MS;

/** Section 5.2. Any other text of a refusal might quote the secret. */
const ERROR_CODES = [
  ...["invalid_request", "invalid_client", "invalid_grant"],
  ...["unauthorized_client", "unsupported_grant_type", "invalid_scope"],
];

/** Printable ASCII with no space, which cannot break out of a header or an IMAP command. */
const TOKEN = /^[!-~]+$/;

interface Client {
  token?: { readonly value: string; readonly until: number };
  /** The request under way, which all who need a token share. */
  pending?: Promise<string>;
  /** Whether the server has taken the id and secret in the body, and not as Basic credentials. */
  postsSecret?: boolean;
  /** The server's replacement for the refresh token, until that has been stored. */
  unstored?: string;
}

interface TokenReply {
  readonly status: number;
  readonly json: JsonObject;
}

const clientsOf = memoized((_settings: Settings) => new Map<string, Client>());

/** Calls with the same `Token from` share a client. */
function clientOf(settings: Settings, source: TokenSource): Client {
  const key = JSON.stringify(source);
  const client = clientsOf(settings).get(key) ?? {};
  clientsOf(settings).set(key, client);
  return client;
}

/** The token that is kept, or a new one. Throws a `TokenError` if the server gives none. */
export async function accessToken(
  settings: Settings,
  source: TokenSource,
  signal: AbortSignal,
): Promise<string> {
  const client = clientOf(settings, source);
  if (client.token && settings.engine.clock() < client.token.until) return client.token.value;
  client.pending ??= renew(settings, source, client, signal).finally(() => {
    client.pending = undefined;
  });
  return client.pending;
}

/** For a token that was refused before its time. A newer one is kept. */
export function forgetToken(settings: Settings, source: TokenSource, refused: string): void {
  const client = clientOf(settings, source);
  if (client.token?.value === refused) client.token = undefined;
}

async function renew(
  settings: Settings,
  source: TokenSource,
  client: Client,
  signal: AbortSignal,
): Promise<string> {
  const askedAt = settings.engine.clock();
  const first = source.refreshToken ? settings.env(source.refreshToken) : null;
  const refreshToken = first && (client.unstored ?? (await latestRefreshToken(settings, first)));
  let reply = await ask(settings, source, { ...client, refreshToken }, signal);
  // Section 2.3.1 allows the credentials in two places, and many servers take only one.
  if (reply.status === 400 || reply.status === 401) {
    const postsSecret = !client.postsSecret;
    const other = await ask(settings, source, { postsSecret, refreshToken }, signal);
    if (other.status === 200) client.postsSecret = postsSecret;
    if (other.status === 200 || reply.json.error === "invalid_client") reply = other;
  }
  const { access_token: value, expires_in: seconds, refresh_token: next, error } = reply.json;
  if (reply.status !== 200 || typeof value !== "string" || !TOKEN.test(value)) {
    const code = ERROR_CODES.find((each) => each === error);
    const reason = code ?? (reply.status === 200 ? "with no usable access_token" : null);
    throw new TokenError(`${source.url} gave no token: HTTP ${reply.status}${reason ? `, ${reason}` : ""}.`);
  }
  const life = Number(seconds ?? Number.NaN) * SECOND_MS;
  const until = Number.isNaN(life)
    ? Number.POSITIVE_INFINITY
    : askedAt + life - Math.min(MARGIN_MS, life / 10);
  if (typeof next === "string" && next !== "" && next !== refreshToken) client.unstored = next;
  if (first && client.unstored) await storeRefreshToken(settings, first, client.unstored);
  client.unstored = undefined;
  client.token = { value, until };
  return value;
}

async function ask(
  settings: Settings,
  source: TokenSource,
  client: { readonly postsSecret?: boolean; readonly refreshToken: string | null },
  signal: AbortSignal,
): Promise<TokenReply> {
  const setting = (name: string): string => settings.env(name) ?? "";
  const url = httpUrl(setting(source.url));
  if (!url) throw new TokenError(`${source.url} is not an http or https address.`);
  const [id, secret] = [setting(source.clientId), setting(source.clientSecret)];
  const { scope } = source;
  const { refreshToken } = client;
  const form = new URLSearchParams({
    grant_type: refreshToken ? "refresh_token" : "client_credentials",
    ...(refreshToken && { refresh_token: refreshToken }),
    ...(scope && { scope: "env" in scope ? setting(scope.env) : scope.text }),
    ...(client.postsSecret && { client_id: id, client_secret: secret }),
  });
  const basic = btoa(`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`);
  try {
    const reply = await agentOf(settings).request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: "POST",
      headers: {
        "user-agent": "Ninefold",
        accept: "application/json",
        "content-type": "application/x-www-form-urlencoded",
        ...(!client.postsSecret && { authorization: `Basic ${basic}` }),
      },
      body: String(form),
      signal,
    });
    const json = jsonIn(await bytesOf(reply));
    return { status: reply.statusCode, json: isPlainObject(json) ? (json as JsonObject) : {} };
  } catch (error) {
    throw new TokenError(`${source.url} gave no token: ${codeOf(error)}.`);
  }
}

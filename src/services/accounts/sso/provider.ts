import type { ClientAuth, Configuration, ServerMetadata } from "openid-client";
import { tidied } from "../../../common/values/text.ts";
import { digestOf } from "../secrets.ts";
import {
  accessTokenClaims,
  type Claims,
  claimAt,
  groupsIn,
  hasGroupsOverage,
  requireAllowedDomain,
  statesVerification,
  verifiedEmail,
} from "./claims.ts";
import { fetchGroupsFromGraph } from "./microsoft-graph.ts";
import { SsoRefusal } from "./refusal.ts";
import type { SsoSettings } from "./settings.ts";

type Library = typeof import("openid-client");
type Tokens = Awaited<ReturnType<Library["authorizationCodeGrant"]>>;

/** Takes a line for the log about a sign-in that goes ahead. */
export type Warn = (message: string) => void;

const TIMEOUT_SECONDS = 10;

/** What the provider says of someone. */
export interface Identity {
  readonly issuer: string;
  readonly subject: string;
  /** Null unless it is verified. */
  readonly email: string | null;
  readonly name: string | null;
  /** Null if the provider has them but did not give them. */
  readonly groups: readonly string[] | null;
}

/** All three come from one secret that the browser holds, so any node can finish what another began. */
function checksOf(secret: string): Record<"state" | "nonce" | "verifier", string> {
  const derived = (use: string): string => digestOf(`${use} ${secret}`);
  return { state: derived("state"), nonce: derived("nonce"), verifier: derived("verifier") };
}

const SECRET_METHODS = ["client_secret_basic", "client_secret_post"];

/**
 * The ways to send the secret, in the provider's own order. Google lists the form first, and fails on the Basic
 * header, whose percent-encoding (RFC 6749, 2.3.1) it does not undo. Basic is the default of a provider that lists none.
 */
function secretMethodsOf({ token_endpoint_auth_methods_supported: listed = [] }: ServerMetadata): string[] {
  const known = listed.filter((method) => SECRET_METHODS.includes(method));
  return known.length > 0 ? known : SECRET_METHODS;
}

function clientAuth(oidc: Library, secret: string | null, choice: number): ClientAuth {
  if (secret === null) return oidc.None();
  return (server, ...request) => {
    const basic = secretMethodsOf(server)[choice] === "client_secret_basic";
    return (basic ? oidc.ClientSecretBasic(secret) : oidc.ClientSecretPost(secret))(server, ...request);
  };
}

/** `choice` picks among the provider's ways to send the secret. */
function discover(
  oidc: Library,
  { issuer, clientId, clientSecret }: SsoSettings,
  choice = 0,
): Promise<Configuration> {
  const execute = issuer.protocol === "http:" ? [oidc.allowInsecureRequests] : [];
  const options = { execute, timeout: TIMEOUT_SECONDS };
  return oidc.discovery(issuer, clientId, undefined, clientAuth(oidc, clientSecret, choice), options);
}

/** Messages and error codes alone, since the library's errors also carry the provider's replies. */
function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return "";
  const code = "error" in error ? `(${String(error.error)})` : "";
  return [error.message, code, reasonOf(error.cause)].filter(Boolean).join(" ");
}

async function withProvider<Result>(
  settings: SsoSettings,
  work: (oidc: Library, configuration: Configuration) => Promise<Result>,
): Promise<Result> {
  const oidc = await import("openid-client");
  try {
    return await work(oidc, await discover(oidc, settings));
  } catch (error) {
    if (error instanceof SsoRefusal) throw error;
    const denied = error instanceof oidc.AuthorizationResponseError && error.error === "access_denied";
    throw new SsoRefusal(denied ? "denied" : "provider", reasonOf(error));
  }
}

export function authorizationUrl(settings: SsoSettings, callback: URL, secret: string): Promise<URL> {
  const { state, nonce, verifier } = checksOf(secret);
  return withProvider(settings, async (oidc, configuration) =>
    oidc.buildAuthorizationUrl(configuration, {
      redirect_uri: callback.href,
      scope: settings.scopes,
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
    }),
  );
}

function refusesClient(oidc: Library, error: unknown): boolean {
  if (error instanceof oidc.WWWAuthenticateChallengeError) return true;
  return (
    error instanceof oidc.ResponseBodyError && ["invalid_client", "unauthorized_client"].includes(error.error)
  );
}

/**
 * Many providers register a client for one way of sending its secret, and discovery does not say which. A refusal
 * of the client leaves the code unspent, so the other way is tried.
 */
async function redeemCode(
  oidc: Library,
  configuration: Configuration,
  settings: SsoSettings,
  callback: URL,
  { state, nonce, verifier }: ReturnType<typeof checksOf>,
): Promise<Tokens> {
  const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
  try {
    return await oidc.authorizationCodeGrant(configuration, callback, checks);
  } catch (error) {
    const hasOther =
      settings.clientSecret !== null && secretMethodsOf(configuration.serverMetadata()).length > 1;
    if (!hasOther || !refusesClient(oidc, error)) throw error;
    return oidc.authorizationCodeGrant(await discover(oidc, settings, 1), callback, checks);
  }
}

/** Trades the code in `callback`'s query for who has signed in. */
export async function identityFrom(
  settings: SsoSettings,
  callback: URL,
  secret: string | null,
  warn: Warn,
): Promise<Identity> {
  const checks = secret === null ? null : checksOf(secret);
  if (!checks || callback.searchParams.get("state") !== checks.state) {
    throw new SsoRefusal("expired", "This browser did not begin the sign-in, or began it too long ago.");
  }
  return withProvider(settings, async (oidc, configuration) => {
    const tokens = await redeemCode(oidc, configuration, settings, callback, checks);
    const token = tokens.claims();
    if (!token) throw new Error("The provider sent no ID token.");
    const { groupsClaim, roles } = settings;
    const { userinfo_endpoint: endpoint } = configuration.serverMetadata();
    const isOverage = hasGroupsOverage(token, groupsClaim);
    const lacksGroups = roles.size > 0 && !isOverage && claimAt(token, groupsClaim) === undefined;
    const isComplete = token.email && token.name && statesVerification(token) && !lacksGroups;
    const info: Claims =
      isComplete || !endpoint ? {} : await oidc.fetchUserInfo(configuration, tokens.access_token, token.sub);
    const email = verifiedEmail(token, info, settings);
    requireAllowedDomain(token, email, settings);

    const claim = [token, info, accessTokenClaims(tokens.access_token, token)]
      .map((claims) => claimAt(claims, groupsClaim))
      .find((value) => value !== undefined);
    let groups: string[] | null = groupsIn(claim);
    if (claim === undefined && isOverage && roles.size > 0) {
      groups = await fetchGroupsFromGraph(
        settings,
        endpoint,
        tokens.access_token,
        TIMEOUT_SECONDS * 1000,
      ).catch((error: unknown) => {
        warn(
          `The subject ${token.sub} has more groups than a token holds, so no role changes. ${reasonOf(error)}`,
        );
        return null;
      });
    }
    const name = token.name ?? info.name;
    return {
      issuer: token.iss,
      subject: token.sub,
      email,
      name: typeof name === "string" ? tidied(name, true) : null,
      groups,
    };
  });
}

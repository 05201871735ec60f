import { isPlainObject } from "../../../common/protocol/json.ts";
import { HOUR_MS } from "../../../common/values/duration.ts";
import type { Engine } from "../../../runtime/engine/index.ts";
import { Problem } from "../../../runtime/engine/index.ts";
import { isLoopback } from "../../loopback.ts";

type Env = Engine["env"];

export interface SsoSettings {
  readonly issuer: URL;
  /** Whether the issuer stands for many of Entra's directories. */
  readonly isMultiTenant: boolean;
  readonly clientId: string;
  readonly clientSecret: string | null;
  readonly name: string;
  readonly scopes: string;
  readonly groupsClaim: string;
  /** For each mapped group, those of its roles that the specification has. */
  readonly roles: ReadonlyMap<string, readonly string[]>;
  /** Who gets an account by signing in. */
  readonly newUsers: "mapped" | "all" | "none";
  /** Whether an address counts as verified when the provider does not say. */
  readonly trustsEmail: boolean;
  /** In lower case; null lets every domain in. */
  readonly domains: readonly string[] | null;
  readonly sessionLifetimeMs: number;
  readonly warnings: readonly string[];
}

/** The Entra issuers that stand for every organisation's directory, or for all personal accounts. */
const MULTI_TENANT = /^\/(?:common|organizations|consumers)(?:\/v2\.0)?\/?$/i;

/** The provider is asked only at sign-in, so this is how long someone whom it has dropped stays in. */
const SESSION_HOURS = 12;
const MAX_SESSION_HOURS = 720;

function badSetting(name: string, fault: string): Problem {
  return Problem.of("INVALID", `${name} ${fault}.`);
}

/** The first choice is the default. */
function oneOf<const Choice extends string>(env: Env, name: string, choices: readonly Choice[]): Choice {
  const given = env(name) ?? choices[0];
  const choice = choices.find((each) => each === given);
  if (choice === undefined) throw badSetting(name, `must be one of: ${choices.join(", ")}`);
  return choice;
}

function isOn(env: Env, name: string): boolean {
  return oneOf(env, name, ["false", "true"]) === "true";
}

export function allowsPasswords({ env }: Engine): boolean {
  return !isOn(env, "OIDC_ONLY");
}

export function requirePasswords(engine: Engine): void {
  if (!allowsPasswords(engine)) {
    throw Problem.of("FORBIDDEN", (t) => t.signIn.noPasswords);
  }
}

function readIssuer(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopback(url.hostname))) return url;
  throw badSetting("OIDC_ISSUER", "must be an https URL (or http, on loopback)");
}

function readDomains(text: string | null): string[] | null {
  const domains =
    text
      ?.toLowerCase()
      .split(/[\s,]+/)
      .filter(Boolean) ?? null;
  if (
    domains?.length === 0 ||
    domains?.some((domain) => !/^[\p{L}\p{N}-]+(?:\.[\p{L}\p{N}-]+)*$/u.test(domain))
  ) {
    throw badSetting("OIDC_DOMAINS", "must list whole domains, such as example.com, example.org");
  }
  return domains;
}

function readSessionLifetime(text: string | null): number {
  const hours = Number(text ?? SESSION_HOURS);
  if (Number.isInteger(hours) && hours >= 1 && hours <= MAX_SESSION_HOURS) return hours * HOUR_MS;
  throw badSetting("OIDC_SESSION_HOURS", `must be a whole number, from 1 to ${MAX_SESSION_HOURS}`);
}

/** Anyone can start a directory of their own, and in it give themselves any address and any of this app's roles. */
function requireLimitOnTenants({ isMultiTenant, domains, trustsEmail }: SsoSettings): void {
  if (!isMultiTenant || (domains !== null && !trustsEmail)) return;
  throw badSetting(
    "OIDC_ISSUER",
    "lets in every organisation's accounts. Put your tenant's id in it, or else set OIDC_DOMAINS and leave OIDC_TRUST_EMAIL off",
  );
}

/** JSON, because a group's name may hold any separator. */
function readMapping(text: string): [group: string, roles: string[]][] {
  const fault = badSetting(
    "OIDC_ROLES",
    'must be JSON such as {"group": "Role", "other": ["Role", "Admin"]}',
  );
  let mapping: unknown;
  try {
    mapping = JSON.parse(text);
  } catch {
    throw fault;
  }
  if (!isPlainObject(mapping)) throw fault;
  return Object.entries(mapping).map(([group, value]) => {
    const roles = [value].flat();
    if (!roles.every((role) => typeof role === "string")) throw fault;
    return [group, roles];
  });
}

function readRoles({ env, model }: Engine): Pick<SsoSettings, "roles" | "warnings"> {
  const known = model.roles.map(({ label }) => label);
  const roles = new Map<string, string[]>();
  const warnings: string[] = [];
  for (const [group, named] of readMapping(env("OIDC_ROLES") ?? "{}")) {
    const given = named.filter((role) => known.includes(role));
    if (given.length > 0 || named.includes("Member")) roles.set(group, given);
    for (const role of named.filter((each) => each !== "Member" && !known.includes(each))) {
      warnings.push(
        `OIDC_ROLES maps the group "${group}" to "${role}", which is not a role and is ignored. The roles are: ${known.join(", ")}.`,
      );
    }
  }
  return { roles, warnings };
}

/** Null without single sign-on. Throws for a setting that is wrong. */
export function readSsoSettings(engine: Engine): SsoSettings | null {
  const { env } = engine;
  const passwords = allowsPasswords(engine);
  const issuer = env("OIDC_ISSUER");
  const clientId = env("OIDC_CLIENT_ID");
  if (issuer === null && clientId === null && passwords) return null;
  if (issuer === null) throw badSetting("OIDC_ISSUER", "must be set for single sign-on");
  if (clientId === null) throw badSetting("OIDC_CLIENT_ID", "must be set for single sign-on");
  const scopes = (env("OIDC_SCOPES") ?? "").split(/[\s,]+/).filter(Boolean);
  const url = readIssuer(issuer);
  const settings: SsoSettings = {
    issuer: url,
    isMultiTenant: MULTI_TENANT.test(url.pathname),
    clientId,
    clientSecret: env("OIDC_CLIENT_SECRET"),
    name: env("OIDC_NAME") ?? "single sign-on",
    scopes: [...new Set(["openid", "email", "profile", ...scopes])].join(" "),
    groupsClaim: env("OIDC_GROUPS_CLAIM") ?? "groups",
    newUsers: oneOf(env, "OIDC_NEW_USERS", ["mapped", "all", "none"]),
    trustsEmail: isOn(env, "OIDC_TRUST_EMAIL"),
    domains: readDomains(env("OIDC_DOMAINS")),
    sessionLifetimeMs: readSessionLifetime(env("OIDC_SESSION_HOURS")),
    ...readRoles(engine),
  };
  requireLimitOnTenants(settings);
  return settings;
}

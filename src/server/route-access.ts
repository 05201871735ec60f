import type { FastifyRequest, onRequestHookHandler } from "fastify";
import type { Feature, Route, RouteAccess } from "../common/protocol/routes/route.ts";
import { type Actor, beyondLink, type Engine, Problem } from "../runtime/engine/index.ts";
import { requireOpenSignUp } from "../services/accounts/sign-up.ts";
import { allowsPasswords, requirePasswords } from "../services/accounts/sso/settings.ts";
import { isAdmin, requireUser } from "../services/accounts/users.ts";
import { bearerToken } from "./authentication.ts";
import type { ServerContext } from "./context.ts";

type Check = (request: FastifyRequest) => void;

interface AccessRule {
  /** Whether the caller is identified, and counted against the rate limit. */
  readonly authenticates: boolean;
  readonly check: Check | null;
}

function requireAdmin(actor: Actor): void {
  requireUser(actor);
  if (!isAdmin(actor)) throw Problem.of("FORBIDDEN", "Only an Admin can do this.");
}

/** A leaked token must not become a password or another token, nor lock its owner out. */
function refuseToken({ byToken }: Actor): void {
  if (byToken) throw Problem.of("FORBIDDEN", "An API token cannot do this. Sign in to the app.");
}

const ACCESS_RULES: Readonly<Record<RouteAccess, AccessRule>> = {
  public: { authenticates: false, check: null },
  secret: { authenticates: false, check: null },
  anyone: { authenticates: true, check: null },
  user: { authenticates: true, check: ({ actor }) => void requireUser(actor) },
  browser: {
    authenticates: true,
    check({ actor }) {
      requireUser(actor);
      refuseToken(actor);
    },
  },
  token: {
    authenticates: true,
    check(request) {
      if (bearerToken(request) !== undefined) return;
      throw Problem.of("UNAUTHENTICATED", "This needs an API token. Send it as Authorization: Bearer TOKEN.");
    },
  },
  admin: { authenticates: true, check: ({ actor }) => requireAdmin(actor) },
  "admin browser": {
    authenticates: true,
    check({ actor }) {
      requireAdmin(actor);
      refuseToken(actor);
    },
  },
};

interface FeatureRule {
  isOn(context: ServerContext): boolean;
  /** Throws the reason why it is off. Without this, its routes do not exist while it is off. */
  readonly require?: (engine: Engine) => void;
}

const FEATURE_RULES: Readonly<Record<Feature, FeatureRule>> = {
  passwords: { isOn: ({ engine }) => allowsPasswords(engine), require: requirePasswords },
  signUp: {
    isOn: ({ engine }) => allowsPasswords(engine) && engine.model.signUpAs !== null,
    require(engine) {
      requirePasswords(engine);
      requireOpenSignUp(engine);
    },
  },
  sso: { isOn: ({ sso }) => sso !== null },
  demo: { isOn: ({ demoUserIds }) => demoUserIds !== undefined },
  metrics: { isOn: ({ metrics }) => metrics !== null },
};

export function hasFeature(context: ServerContext, feature: Feature): boolean {
  return FEATURE_RULES[feature].isOn(context);
}

export function isServed(context: ServerContext, { needs }: Route): boolean {
  return !needs || FEATURE_RULES[needs].require !== undefined || hasFeature(context, needs);
}

export function authenticates({ access }: Route): boolean {
  return ACCESS_RULES[access].authenticates;
}

function refuseLink({ actor }: FastifyRequest): void {
  if (actor.link) throw beyondLink();
}

/** What a request must pass once its caller is known: the route's `takesLink`, then its `needs`, then its `access`. */
export function checksOf(
  { engine }: ServerContext,
  { needs, access, takesLink }: Route,
): onRequestHookHandler {
  const requireFeature = needs && FEATURE_RULES[needs].require;
  const { check, authenticates: identifies } = ACCESS_RULES[access];
  const checks = [
    ...(identifies && !takesLink ? [refuseLink] : []),
    ...(requireFeature ? [() => requireFeature(engine)] : []),
    ...(check ? [check] : []),
  ];
  return (request, _reply, done) => {
    for (const each of checks) each(request);
    done();
  };
}

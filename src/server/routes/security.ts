import type { FastifyInstance } from "fastify";
import { createApiToken, listApiTokens, revokeApiToken } from "../../accounts/api-tokens.ts";
import {
  beginEnrolment,
  confirmEnrolment,
  resetSecondFactor,
  turnOffSecondFactor,
} from "../../accounts/second-factor.ts";
import { securityOf } from "../../accounts/security.ts";
import { endOtherSessions, listSessions, revokeSession } from "../../accounts/sessions.ts";
import { unlinkIdentity } from "../../accounts/sso/identities.ts";
import { requireUser } from "../../accounts/users.ts";
import { textFields } from "../input.ts";
import { readSessionCookie } from "../session-cookie.ts";
import type { Site } from "../site.ts";

interface OfId {
  Params: { id: string };
}

function tokenRoutes(api: FastifyInstance, { engine }: Site): void {
  api.get("/account/tokens", async ({ actor }) => ({
    items: await listApiTokens(engine, requireUser(actor).id),
  }));

  api.post("/account/tokens", async (request, reply) => {
    const user = requireUser(request.actor);
    const token = await createApiToken(engine, user.id, textFields(request, ["name"]).name, request.actor);
    reply.code(201);
    return token;
  });

  api.delete<OfId>("/account/tokens/:id", async ({ actor, params }, reply) => {
    await revokeApiToken(engine, actor, params.id);
    reply.code(204);
  });
}

function signInListRoutes(api: FastifyInstance, site: Site): void {
  const { engine } = site;

  api.get("/account/sessions", async (request) => ({
    items: await listSessions(engine, requireUser(request.actor).id, readSessionCookie(site, request)),
  }));

  api.delete("/account/sessions", async (request, reply) => {
    const { id } = requireUser(request.actor);
    await engine.database.write(() => endOtherSessions(id, readSessionCookie(site, request)));
    reply.code(204);
  });

  api.delete<OfId>("/account/sessions/:id", async ({ actor, params }, reply) => {
    await revokeSession(engine, requireUser(actor).id, params.id);
    reply.code(204);
  });
}

function secondFactorRoutes(api: FastifyInstance, site: Site): void {
  const { engine } = site;

  api.post("/account/second-factor", ({ actor }) => beginEnrolment(engine, actor));

  api.post("/account/second-factor/confirm", async (request) => {
    const { code } = textFields(request, ["code"]);
    return confirmEnrolment(engine, request.actor, code, readSessionCookie(site, request));
  });

  api.post("/account/second-factor/off", async (request, reply) => {
    await turnOffSecondFactor(engine, request.actor, textFields(request, ["code"]).code);
    reply.code(204);
  });
}

function userRoutes(api: FastifyInstance, { engine }: Site): void {
  api.get<OfId>("/users/:id/security", ({ actor, params }) => securityOf(engine, actor, params.id));

  api.delete<OfId>("/users/:id/second-factor", async ({ actor, params }, reply) => {
    await resetSecondFactor(engine, actor, params.id);
    reply.code(204);
  });

  api.delete<OfId>("/users/:id/sso", async ({ actor, params }, reply) => {
    await unlinkIdentity(engine, actor, params.id);
    reply.code(204);
  });
}

/** Seeing and changing the ways into an account. */
export function securityRoutes(api: FastifyInstance, site: Site): void {
  tokenRoutes(api, site);
  signInListRoutes(api, site);
  secondFactorRoutes(api, site);
  userRoutes(api, site);
}

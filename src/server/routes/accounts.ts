import type { FastifyInstance, FastifyReply } from "fastify";
import { createApiToken, listApiTokens, revokeApiToken } from "../../accounts/api-tokens.ts";
import { issuePasswordLink, linkRecipient, redeemPasswordLink } from "../../accounts/password-links.ts";
import { endSession, startSession } from "../../accounts/sessions.ts";
import { completeSetup } from "../../accounts/setup.ts";
import { changePassword, signIn } from "../../accounts/sign-in.ts";
import { checkedName, completeSignUp, requireOpenSignUp } from "../../accounts/sign-up.ts";
import { requireUser } from "../../accounts/users.ts";
import { Problem } from "../../engine/problem.ts";
import { isEmailAddress } from "../../values/fields/text.ts";
import { queueAccountMail } from "../account-mail.ts";
import { networkOf } from "../addresses.ts";
import { requireNoQuery, textFields } from "../input.ts";
import { readSessionCookie, writeSessionCookie } from "../session-cookie.ts";
import type { Site } from "../site.ts";

interface OfId {
  Params: { id: string };
}

/** Ends the browser's present session, if it has one, and gives it this one or none. */
async function replaceSession(site: Site, reply: FastifyReply, secret: string | null): Promise<void> {
  const former = readSessionCookie(site, reply.request);
  if (former !== null) await endSession(site.engine, former);
  writeSessionCookie(site, reply, secret);
  reply.code(204);
}

function sessionRoutes(api: FastifyInstance, site: Site): void {
  const { engine, directory, demoUserIds } = site;

  api.post("/session", async (request, reply) => {
    const credentials = textFields(request, ["email", "password"]);
    await replaceSession(site, reply, await signIn(engine, credentials, networkOf(request.ip)));
  });

  api.delete("/session", (_request, reply) => replaceSession(site, reply, null));

  api.post("/setup", async (request, reply) => {
    const admin = textFields(request, ["token", "name", "email", "password"]);
    await replaceSession(site, reply, await completeSetup(engine, admin));
  });

  api.post("/password", async (request, reply) => {
    const fields = textFields(request, ["token", "password"]);
    await replaceSession(site, reply, await redeemPasswordLink(engine, directory, fields));
  });

  if (!demoUserIds) return;
  api.post("/demo/session", async (request, reply) => {
    const { email } = textFields(request, ["email"]);
    const user = (await engine.actorByEmail(email, "page"))?.user;
    if (!user || !demoUserIds.includes(user.id)) {
      throw Problem.of("INVALID", "That is not one of the demo's accounts.", "email");
    }
    await replaceSession(site, reply, await startSession(engine, user.id));
  });
}

function credentialRoutes(api: FastifyInstance, site: Site): void {
  const { engine, directory } = site;

  api.post<OfId>("/users/:id/password-link", async (request) => {
    const user = await linkRecipient(engine, directory, request.actor, request.params.id);
    return issuePasswordLink(engine, user.id);
  });

  api.put("/account/password", async (request, reply) => {
    const user = requireUser(request.actor);
    const from = { address: networkOf(request.ip), session: readSessionCookie(site, request) };
    await changePassword(engine, user, textFields(request, ["current", "password"]), from);
    reply.code(204);
  });

  api.get("/account/tokens", async (request) => ({
    items: await listApiTokens(engine, requireUser(request.actor).id),
  }));

  api.post("/account/tokens", async (request, reply) => {
    const user = requireUser(request.actor);
    const token = await createApiToken(engine, user.id, textFields(request, ["name"]).name);
    reply.code(201);
    return token;
  });

  api.delete<OfId>("/account/tokens/:id", async (request, reply) => {
    await revokeApiToken(engine, requireUser(request.actor).id, request.params.id);
    reply.code(204);
  });
}

function mailAddress(given: string): string {
  const email = given.trim().toLowerCase();
  if (!isEmailAddress(email)) throw Problem.of("INVALID", "That is not an email address.", "email");
  return email;
}

function mailRoutes(api: FastifyInstance, site: Site): void {
  const { engine, directory } = site;

  api.post<OfId>("/users/:id/invitation", async (request, reply) => {
    const { id, email } = await linkRecipient(engine, directory, request.actor, request.params.id);
    await queueAccountMail(engine, "invitation", { userId: id, email }, null);
    reply.code(202);
  });

  api.post("/password/reset", async (request, reply) => {
    const email = mailAddress(textFields(request, ["email"]).email);
    await queueAccountMail(engine, "password-reset", { email }, networkOf(request.ip));
    reply.code(202);
  });

  api.post("/sign-up", async (request, reply) => {
    requireOpenSignUp(engine);
    const { name, email } = textFields(request, ["name", "email"]);
    const applicant = { name: checkedName(name), email: mailAddress(email) };
    await queueAccountMail(engine, "sign-up", applicant, networkOf(request.ip));
    reply.code(202);
  });

  api.post("/sign-up/verify", async (request, reply) => {
    const fields = textFields(request, ["token", "password"]);
    await replaceSession(site, reply, await completeSignUp(engine, fields));
  });
}

export function accountRoutes(api: FastifyInstance, site: Site): void {
  api.register(async (scope) => {
    scope.addHook("onRequest", async (request) => requireNoQuery(request));
    sessionRoutes(scope, site);
    credentialRoutes(scope, site);
    mailRoutes(scope, site);
  });
}

import type { SignUpRequest } from "../../common/protocol/accounts.ts";
import type { ACCOUNT_ROUTES } from "../../common/protocol/routes/accounts.ts";
import { isEmailAddress } from "../../common/values/email.ts";
import { Problem } from "../../runtime/engine/index.ts";
import { leadingTo, nextPage } from "../../services/accounts/next-page.ts";
import {
  issuePasswordLink,
  linkRecipient,
  redeemPasswordLink,
} from "../../services/accounts/password-links.ts";
import { giveCode } from "../../services/accounts/second-factor.ts";
import { startSession } from "../../services/accounts/sessions.ts";
import { completeSetup } from "../../services/accounts/setup.ts";
import { changePassword, signIn } from "../../services/accounts/sign-in.ts";
import {
  checkedName,
  completeSignUp,
  issueSignUpLink,
  requireOpenSignUp,
} from "../../services/accounts/sign-up.ts";
import { requirePasswords } from "../../services/accounts/sso/settings.ts";
import { queueAccountMail, queueInvitation } from "../account-mail.ts";
import { networkOf } from "../addresses.ts";
import { sourceOf } from "../authentication.ts";
import type { ServerContext } from "../context.ts";
import type { Handlers } from "../handlers.ts";
import { readSessionCookie, replaceSession } from "../session-cookie.ts";
import { ssoHandlers } from "./sso.ts";

function mailAddress(given: string): string {
  const email = given.trim().toLowerCase();
  if (!isEmailAddress(email)) throw Problem.of("INVALID", (t) => t.signIn.notEmail, "email");
  return email;
}

function applicantOf({ name, email }: SignUpRequest): Record<"name" | "email", string> {
  return { name: checkedName(name), email: mailAddress(email) };
}

export function accountHandlers(context: ServerContext): Handlers<keyof typeof ACCOUNT_ROUTES> {
  const { engine, directory, demoUserIds } = context;
  return {
    signIn: async ({ body, request, reply }) =>
      replaceSession(context, reply, await signIn(engine, body, networkOf(request.ip))),

    async giveCode({ body, request, reply }) {
      const waiting = readSessionCookie(context, request) ?? "";
      await replaceSession(context, reply, await giveCode(engine, waiting, body.code));
    },

    signOut: ({ reply }) => replaceSession(context, reply, null),

    async signInToDemo({ body, reply }) {
      const user = (await engine.actorByEmail(body.email, "page"))?.user;
      if (!user || !demoUserIds?.includes(user.id)) {
        throw Problem.of("INVALID", "That is not one of the demo's accounts.", "email");
      }
      await replaceSession(context, reply, await startSession(engine, user.id));
    },

    // Whoever reaches a demo can be its Admin, so an address needs no proof there.
    async signUpToDemo({ body }) {
      requirePasswords(engine);
      requireOpenSignUp(engine);
      const path = await issueSignUpLink(engine, applicantOf(body));
      if (path === null) throw Problem.of("DUPLICATE", (t) => t.signUp.taken, "email");
      return { path: leadingTo(nextPage(engine.model, body.next), path) };
    },

    setUp: async ({ body, reply }) => replaceSession(context, reply, await completeSetup(engine, body)),

    async signUp({ body, request }) {
      const next = nextPage(engine.model, body.next);
      await queueAccountMail(engine, "sign-up", { ...applicantOf(body), next }, networkOf(request.ip));
    },

    verifySignUp: async ({ body, reply }) =>
      replaceSession(context, reply, await completeSignUp(engine, body)),

    async invite({ actor, params, headers }) {
      const user = await linkRecipient(engine, directory, actor, params.id);
      await queueInvitation(engine, user, actor, headers.idempotencyKey);
    },

    async makePasswordLink({ actor, params }) {
      const { id } = await linkRecipient(engine, directory, actor, params.id);
      return issuePasswordLink(engine, id, actor);
    },

    resetPassword: ({ body, request }) =>
      queueAccountMail(
        engine,
        "password-reset",
        { email: mailAddress(body.email), next: nextPage(engine.model, body.next) },
        networkOf(request.ip),
      ),

    setPassword: async ({ body, reply }) =>
      replaceSession(context, reply, await redeemPasswordLink(engine, directory, body)),

    changePassword: ({ actor, body, request }) =>
      changePassword(engine, actor, body, sourceOf(context, request)),

    ...ssoHandlers(context),
  };
}

import { messagesFor } from "../common/i18n/server.ts";
import type { SignedInUser } from "../common/protocol/app.ts";
import type { JsonObject } from "../common/protocol/json.ts";
import { instant } from "../common/values/time.ts";
import { type Actor, type Engine, earlierResult, keepResult } from "../runtime/engine/index.ts";
import type { Work } from "../runtime/storage/database.ts";
import { openDirectory } from "../services/accounts/directory.ts";
import { noteEvent } from "../services/accounts/history.ts";
import { type AccountMail, countMail } from "../services/accounts/mail-limits.ts";
import { leadingTo } from "../services/accounts/next-page.ts";
import {
  issueMailedLink,
  PASSWORD_LINK_LIFETIME_MS,
  RESET_LINK_LIFETIME_MS,
} from "../services/accounts/password-links.ts";
import { reliesOnProvider } from "../services/accounts/security.ts";
import { issueSignUpLink, isTaken } from "../services/accounts/sign-up.ts";
import { requireUser } from "../services/accounts/users.ts";
import type { GuardedLink, Mail, Notice } from "../services/jobs/api.ts";
import { type NoticeSubject, queueNotice } from "../services/jobs/notices.ts";

/** Holds nothing that the asker typed, so that nobody can use the app to mail a text of their own. */
function mail(to: string, subject: string, before: string, link: GuardedLink, after: string): Mail {
  return { to, replyTo: null, subject, body: [`${before}\n\n`, link, `\n\n${after}`] };
}

/** Nobody could be shown the link, so none is made, and the outbox says what an Admin can do in its place. */
function withoutLink(to: string, subject: string, text: string): Mail {
  return { to, replyTo: null, subject, body: [text] };
}

function usesOutbox({ env }: Engine): boolean {
  return env("SMTP_URL") === null;
}

function invitation(engine: Engine): Notice {
  const app = engine.model.name;
  const { mail: t, notices } = messagesFor(engine.model.locale);
  const directory = openDirectory(engine);
  return {
    label: notices.invitation,
    async compose({ userId, askedBy }, origin): Promise<Mail | null> {
      const user = (await directory.byId(String(userId)))?.user;
      if (!user) return null;
      const shownTo = usesOutbox(engine) ? String(askedBy) : null;
      const { path } = await issueMailedLink(engine, user, PASSWORD_LINK_LIFETIME_MS, shownTo);
      const link = { link: origin + path, askedBy: String(askedBy) };
      return mail(user.email, t.invitationSubject(app), t.invitation(app), link, t.forThreeDays);
    },
  };
}

function passwordReset(engine: Engine): Notice {
  const app = engine.model.name;
  const { mail: t, notices } = messagesFor(engine.model.locale);
  return {
    label: notices.reset,
    async compose({ email, next }, origin): Promise<Mail | null> {
      const user = (await engine.actorByEmail(String(email), "page"))?.user;
      if (!user) return null;
      if (await reliesOnProvider(engine, user.id)) {
        return mail(
          user.email,
          t.resetSubject(app),
          t.noPassword(app),
          { link: `${origin}/_/sign-in` },
          t.ifNotYou,
        );
      }
      if (usesOutbox(engine)) return withoutLink(user.email, t.resetSubject(app), t.resetNotSent);
      const { path } = await issueMailedLink(engine, user, RESET_LINK_LIFETIME_MS);
      return mail(
        user.email,
        t.resetSubject(app),
        t.reset(app),
        { link: origin + leadingTo(next, path) },
        `${t.forAnHour} ${t.ifNotYou}`,
      );
    },
  };
}

function signUp(engine: Engine): Notice {
  const app = engine.model.name;
  const { mail: t, notices } = messagesFor(engine.model.locale);
  return {
    label: notices.signUp,
    async compose(data, origin): Promise<Mail | null> {
      if (engine.model.signUpAs === null) return null;
      const email = String(data.email);
      if (usesOutbox(engine) && !(await engine.database.read(() => isTaken(email)))) {
        return withoutLink(email, t.confirmSubject(app), t.signUpNotSent(engine.model.signUpAs));
      }
      const path = await issueSignUpLink(engine, { name: String(data.name), email });
      if (path !== null) {
        return mail(
          email,
          t.confirmSubject(app),
          t.confirm(app),
          { link: origin + leadingTo(data.next, path) },
          `${t.forADay} ${t.ifNotYou}`,
        );
      }
      if (!(await engine.actorByEmail(email, "page"))) return null;
      return mail(email, t.knownSubject(app), t.known(app), { link: `${origin}/_/sign-in` }, t.ifNotYou);
    },
  };
}

export function accountNotices(engine: Engine): ReadonlyMap<string, Notice> {
  return new Map<AccountMail, Notice>([
    ["invitation", invitation(engine)],
    ["password-reset", passwordReset(engine)],
    ["sign-up", signUp(engine)],
  ]);
}

function* queue(
  { clock }: Engine,
  kind: AccountMail,
  data: JsonObject & { readonly email: string },
  network: string | null,
  about: NoticeSubject | null = null,
): Work<void> {
  const now = clock();
  yield* countMail(kind, data.email, network, now);
  yield* queueNotice(instant(now), kind, data, about);
}

/** Looks up no account, so neither the reply nor its timing reveals whether one exists. `compose` decides later. */
export function queueAccountMail(
  engine: Engine,
  kind: Exclude<AccountMail, "invitation">,
  data: JsonObject & { readonly email: string },
  network: string,
): Promise<void> {
  return engine.database.write(() => queue(engine, kind, data, network));
}

/** The mail is a call about the user, so that their page shows how it went. */
export function queueInvitation(
  engine: Engine,
  { id, email }: SignedInUser,
  by: Actor,
  key?: string,
): Promise<void> {
  const attempt = { key, route: ["user", id, "/invitation"], body: null };
  return engine.writeTransaction(by, function* (unitOfWork) {
    if (yield* earlierResult(unitOfWork, attempt)) return;
    const data = { userId: id, email, askedBy: requireUser(by).id };
    yield* queue(engine, "invitation", data, null, { entity: "user", id });
    yield* noteEvent(engine, id, "_invited", by);
    yield* keepResult(unitOfWork, attempt, {});
  });
}

import { MAIL_CHOICES, type MailChoice } from "../../common/protocol/inbox.ts";
import { DAY_MS, MINUTE_MS } from "../../common/values/duration.ts";
import { dateOfInstant, datePlusDuration, instant, instantOfLocalTime } from "../../common/values/time.ts";
import {
  actorOf,
  asInput,
  type Engine,
  MAIL_DUE,
  Problem,
  selectUserSql,
  UnitOfWork,
} from "../../runtime/engine/index.ts";
import { execute, firstRow, rows, type Work } from "../../runtime/storage/database.ts";
import { signedInUser } from "./comments.ts";
import { shownItems } from "./inbox.ts";

// When a user's inbox is mailed. One transaction gives items to a mail, queues it and sets the time of the next, so
// no item is in two mails, on any number of nodes.

/** What happens within this time of a mail goes into the next, so that a bulk action is not a mail for each record. */
const PAUSE_MS = MINUTE_MS;

/** In the specification's time zone. */
const DIGEST_TIME = "07:00:00.000Z";

const USERS_PER_SWEEP = 50;

const DUE_USERS = `SELECT user_id FROM _inbox_mail WHERE choice = 'daily' AND next_at <= ?
  UNION SELECT user_id FROM _inbox_mail
    WHERE user_id IN (SELECT user_id FROM _inbox WHERE mail = '${MAIL_DUE}') AND next_at <= ?
  LIMIT ${USERS_PER_SWEEP}`;

/** What a queued mail holds. Its words are composed as it goes. */
export type InboxMail = {
  readonly userId: string;
  /** What its items have in `_inbox.mail`. */
  readonly mail: string;
  readonly daily: boolean;
};

function nextDigestAt({ now, timeZone }: UnitOfWork): string {
  const today = dateOfInstant(now, timeZone) as string;
  const on = (date: string | null): string =>
    instantOfLocalTime(`${date}T${DIGEST_TIME}`, timeZone) as string;
  return on(today) > now ? on(today) : on(datePlusDuration(today, DAY_MS));
}

export function* mailChoiceOf(unitOfWork: UnitOfWork): Work<MailChoice> {
  const row = yield* firstRow("SELECT choice FROM _inbox_mail WHERE user_id = ?", [
    signedInUser(unitOfWork).id,
  ]);
  return (row?.[0] ?? "never") as MailChoice;
}

export function* chooseMail(unitOfWork: UnitOfWork, body: unknown): Work<void> {
  const { mail, ...rest } = asInput(body);
  const choice = MAIL_CHOICES.find((each) => each === mail);
  if (!choice || Object.keys(rest).length > 0)
    throw Problem.of("INVALID", `The body is { "mail" }, with one of: ${MAIL_CHOICES.join(", ")}.`, "mail");
  if (choice === (yield* mailChoiceOf(unitOfWork))) return;
  const { id } = signedInUser(unitOfWork);
  yield* execute(`UPDATE _inbox SET mail = NULL WHERE user_id = ? AND mail = '${MAIL_DUE}'`, [id]);
  yield* execute("DELETE FROM _inbox_mail WHERE user_id = ?", [id]);
  if (choice === "never") return;
  const nextAt = choice === "daily" ? nextDigestAt(unitOfWork) : unitOfWork.now;
  yield* execute("INSERT INTO _inbox_mail (user_id, choice, next_at) VALUES (?, ?, ?)", [id, choice, nextAt]);
}

/** Queues the mails whose time has come, and says whether there were any to look at. */
export async function queueDueMail(
  engine: Engine,
  queue: (now: string, mail: InboxMail) => Work<void>,
): Promise<boolean> {
  const now = instant(engine.clock());
  const due = await engine.database.read(() => rows(DUE_USERS, [now, now]));
  for (const [userId] of due) {
    await engine.systemWrite(
      "inbox",
      function* (transaction) {
        const mail = yield* claim(transaction, userId as string);
        if (mail) yield* queue(transaction.now, mail);
      },
      { locks: ["mailing inboxes"] },
    );
  }
  return due.length > 0;
}

/** Null if another node has been first, or there is nobody or nothing to tell. */
function* claim(system: UnitOfWork, userId: string): Work<InboxMail | null> {
  const { runtime, now } = system;
  const setting = yield* firstRow("SELECT choice FROM _inbox_mail WHERE user_id = ? AND next_at <= ?", [
    userId,
    now,
  ]);
  if (!setting) return null;
  const daily = setting[0] === "daily";
  const mail = runtime.newId();
  const unmailed = daily ? "unread = 1 AND mail IS NULL" : `mail = '${MAIL_DUE}'`;
  yield* execute(`UPDATE _inbox SET mail = ? WHERE user_id = ? AND ${unmailed}`, [mail, userId]);

  const reader = actorOf(runtime, yield* firstRow(selectUserSql(runtime, "id = ?"), [userId]), "page");
  if (!daily) {
    // A pause after items that are all hidden would tell of them.
    const shown = reader ? yield* shownItems(new UnitOfWork(runtime, reader), { unread: true, mail }, 1) : [];
    if (shown.length === 0) return null;
  }
  const nextAt = daily ? nextDigestAt(system) : instant(Date.parse(now) + PAUSE_MS);
  yield* execute("UPDATE _inbox_mail SET next_at = ? WHERE user_id = ?", [nextAt, userId]);
  return reader && { userId, mail, daily };
}

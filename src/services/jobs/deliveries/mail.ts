import { isDeepStrictEqual } from "node:util";
import { isEmailAddress } from "../../../common/values/email.ts";
import { instant } from "../../../common/values/time.ts";
import { partyOf, piecesOfBody } from "../../../runtime/engine/index.ts";
import { execute, firstRow } from "../../../runtime/storage/database.ts";
import type { Mail, Notice } from "../api.ts";
import { writeInGroup } from "../bookkeeping.ts";
import type { Settings } from "../settings.ts";
import { loadAttachments } from "./attachments.ts";
import { type Attempt, filledText, type Outcome, untilAborted, valueOfPlaceholder } from "./delivery.ts";
import { textOfPiece } from "./mail-body.ts";
import { withPrivateLinks } from "./private-links.ts";
import { withoutQuotations, withoutTokens } from "./redaction.ts";
import { threadHeaders } from "./threading.ts";

const NOBODY: Outcome = { kind: "skipped", detail: "There is no recipient." };
const NO_LOOP: Outcome = { kind: "skipped", detail: "It would have answered an automatic message." };

let smtp: Promise<typeof import("./smtp.ts")> | undefined;

/** Each recipient gets a mail of their own, so that none learns who the others are. */
export async function sendEmail(attempt: Attempt<"email">): Promise<Outcome> {
  const { settings, content } = attempt;
  // The outbox is a page, which no secret may reach.
  const shown = settings.env("SMTP_URL") ? settings : { ...settings, env: (name: string) => `{env.${name}}` };
  const addressIn = (text: string): string => filledText(settings, text).trim().toLowerCase();
  const replyTo = content.replyTo.find((text) => isEmailAddress(addressIn(text)));
  const attachments =
    content.to.length + (content.refused?.length ?? 0) > 0 ? await loadAttachments(attempt) : [];
  if (!Array.isArray(attachments)) return attachments;
  const message = {
    attachments,
    replyTo: replyTo === undefined ? null : filledText(shown, replyTo).trim(),
    subject: filledText(shown, content.subject).replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " "),
    body: piecesOfBody(content.body).map((piece) => {
      if (typeof piece === "string" || "table" in piece) return piece;
      return "path" in piece ? { link: valueOfPlaceholder(shown, piece) } : valueOfPlaceholder(shown, piece);
    }),
  };
  const { to, refused = [] } = content;
  const recipients = attempt.isFirst ? [...to, ...refused] : to;
  const results = new Map<string, Outcome>();
  const distinct = new Map(recipients.map((text) => [addressIn(text), text]));
  const looping = [...distinct.keys()].filter((address) => attempt.barred.includes(partyOf(address)));
  for (const address of looping) distinct.delete(address);
  if (looping.length > 0 && distinct.size + refused.length === 0) return NO_LOOP;
  for (const recipient of distinct.values()) {
    if (!(await getsMail(settings, addressIn(recipient)))) continue;
    const mail = { ...message, to: filledText(shown, recipient).trim() };
    results.set(recipient, await post(attempt, await withPrivateLinks(attempt, addressIn(recipient), mail)));
  }
  const outcome = combined(content, attempt.isFirst ? [] : refused, results);
  if (results.size === 0 || results.size === distinct.size) return outcome;
  const leftOut = `Left out as inactive, or as no address: ${distinct.size - results.size} of ${distinct.size} recipients.`;
  return { ...outcome, detail: `${outcome.detail} ${leftOut}` };
}

/** A mail is tried again while any recipient may yet get it. It then fails if any was refused for good. */
function combined(
  content: Attempt<"email">["content"],
  refusedEarlier: readonly string[],
  results: ReadonlyMap<string, Outcome>,
): Outcome {
  const failures = [...results].flatMap(([to, result]) =>
    result.kind === "failed" ? { ...result, to } : [],
  );
  const left = failures.filter(({ final }) => !final).map(({ to }) => to);
  const refused = [...refusedEarlier, ...failures.filter(({ final }) => final).map(({ to }) => to)];
  if (left.length + refused.length === 0) return [...results.values()][0] ?? NOBODY;
  const isAsStored = isDeepStrictEqual([left, refused], [content.to, content.refused ?? []]);
  return {
    kind: "failed",
    detail: failures[0]?.detail ?? "The others have it, but the mail server refused some at an earlier try.",
    serverSaid: [...new Set(failures.map(({ serverSaid }) => serverSaid))].join(" "),
    final: left.length === 0,
    rest: isAsStored ? undefined : { ...content, to: left, refused },
  };
}

export async function sendNotice(attempt: Attempt<"notice">, notice: Notice): Promise<Outcome> {
  const { settings, content } = attempt;
  const mail = await notice.compose(content.data, settings.origin());
  return mail && (await getsMail(settings, mail.to.toLowerCase())) ? post(attempt, mail) : NOBODY;
}

/** Asked as the mail goes, since a user may have been made inactive while it waited. */
async function getsMail({ engine }: Settings, address: string): Promise<boolean> {
  if (!isEmailAddress(address)) return false;
  const sql = 'SELECT 1 FROM "user" WHERE email = ? AND NOT active';
  return (await engine.database.query({ sql, parameters: [address] })).length === 0;
}

async function post(attempt: Attempt, mail: Mail): Promise<Outcome> {
  const { settings, id, signal } = attempt;
  const headers = await threadHeaders(attempt, mail.to);
  const { engine, env } = settings;
  const url = env("SMTP_URL");
  if (url === null) {
    const values = [
      engine.newId(),
      instant(engine.clock()),
      mail.to,
      mail.replyTo,
      mail.subject,
      JSON.stringify(mail.body),
      id,
    ];
    const insert =
      "INSERT INTO _outbox (id, at, recipient, reply_to, subject, body, call_id) VALUES (?, ?, ?, ?, ?, ?, ?)";
    await writeInGroup(engine.database, () => execute(insert, values));
    return {
      kind: "sent",
      detail: "Put in the outbox, since SMTP_URL is not set.",
      response: null,
      serverMs: 0,
    };
  }
  smtp ??= import("./smtp.ts");
  const { failureOf, sendBySmtp } = await smtp;
  try {
    signal.throwIfAborted();
    const started = performance.now();
    await untilAborted(signal, sendBySmtp(attempt, url, mail, headers));
    return {
      kind: "sent",
      detail: "The mail server took it.",
      response: null,
      serverMs: performance.now() - started,
    };
  } catch (error) {
    const late = "The mail server did not answer in time (CALL_TIMEOUT).";
    if (signal.aborted) return { kind: "failed", detail: late };
    const failure = failureOf(error);
    // Admin knows users' addresses. Any other is a record's data.
    const isUser = await engine.database.read(() =>
      firstRow('SELECT 1 FROM "user" WHERE email = ?', [mail.to.toLowerCase()]),
    );
    // Only a reply to DATA can quote the mail itself, which may hold a sign-in link.
    const hasReadMail = (error as { command?: string }).command === "DATA";
    const body = mail.body.map(textOfPiece);
    const sent = [
      isUser ? null : mail.to,
      hasReadMail ? [mail.replyTo, mail.subject, body, headers.messageId, headers.references] : null,
    ];
    const said = withoutQuotations(failure.serverSaid ?? "", sent);
    return { ...failure, serverSaid: hasReadMail ? withoutTokens(said, body) : said };
  }
}

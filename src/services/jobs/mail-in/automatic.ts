import type { Attachment, Email } from "postal-mime";
import type { IncomingMail } from "../../../runtime/engine/index.ts";

// Which messages a program has sent, and which of those say that a mail did not arrive.

const MAIL_SYSTEM = /(?:^|<)(?:mailer-daemon|postmaster)(?:[@>]|$)/i;
const RETURNED_TYPES = ["message/rfc822", "text/rfc822-headers", "message/global", "message/global-headers"];
const STATUS_TYPES = ["message/delivery-status", "message/global-delivery-status"];

/** More than any block of headers. */
const READ_BYTES = 128 * 1024;

export function headerOf({ headers }: Email, name: string): string | null {
  return headers.find(({ key }) => key === name)?.value.trim() ?? null;
}

/** RFC 3834, and what Exchange and older programs send in its place. A mailing list passes people's mail on, so it is not counted. */
export function isAutomatic(email: Email): boolean {
  const has = (name: string, value = /^/): boolean => {
    const header = headerOf(email, name);
    return header !== null && value.test(header);
  };
  return (
    has("auto-submitted", /^(?!no\b)/i) ||
    has("precedence", /^(?:bulk|junk|auto[_-]reply)\b/i) ||
    has("return-path", /^<\s*>$/) ||
    has("content-type", /^multipart\/report\b/i) ||
    has("x-auto-response-suppress", /\ball\b/i) ||
    has("from", MAIL_SYSTEM) ||
    ["x-autoreply", "x-autorespond", "x-failed-recipients"].some((name) => has(name))
  );
}

function partOf({ attachments }: Email, types: readonly string[]): string | null {
  const part: Attachment | undefined = attachments.find(({ mimeType }) => types.includes(mimeType));
  return part
    ? new TextDecoder().decode(new Uint8Array(part.content as ArrayBuffer).subarray(0, READ_BYTES))
    : null;
}

/** A report of RFC 3464, or Exim's, which is plain text. One that tells of a delay or a delivery is no bounce. */
export function bounceOf(email: Email, answers: readonly string[]): IncomingMail["bounce"] {
  const report = /^multipart\/report\b/i.test(headerOf(email, "content-type") ?? "")
    ? partOf(email, STATUS_TYPES)
    : null;
  const hasFailed =
    report === null ? headerOf(email, "x-failed-recipients") !== null : /^action:[ \t]*failed/im.test(report);
  if (!hasFailed) return null;
  const returned = partOf(email, RETURNED_TYPES) ?? email.text?.slice(0, READ_BYTES) ?? "";
  const about = /^message-id:\s*(<[^<>\s]+>)/im.exec(returned)?.[1] ?? answers[0];
  const status = /^status:[ \t]*([45]\.\d{1,3}\.\d{1,3})/im.exec(report ?? "")?.[1] ?? null;
  return about ? { about, status } : null;
}

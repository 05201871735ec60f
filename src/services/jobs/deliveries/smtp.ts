import { createTransport, type SendMailOptions } from "nodemailer";
import MailComposer from "nodemailer/lib/mail-composer";
import type { MailHeaders } from "../../../runtime/engine/index.ts";
import { isLoopback } from "../../loopback.ts";
import type { Mail } from "../api.ts";
import { type Attempt, codeOf, type Outcome } from "./delivery.ts";
import { htmlOf, textOfPiece } from "./mail-body.ts";
import { sourceOf } from "./mime-source.ts";
import { SmtpPool, smtpPoolsOf } from "./smtp-connections.ts";
import { mailDomain } from "./threading.ts";

export async function sendBySmtp(
  attempt: Attempt,
  smtpUrl: string,
  mail: Mail,
  identity: MailHeaders,
): Promise<void> {
  const { settings, id, queue } = attempt;
  const { model } = settings.engine;
  const pools = smtpPoolsOf(settings);
  const pool = pools.get(queue) ?? poolFor(withDefaults(smtpUrl, model.limits.callTimeoutMs));
  pools.set(queue, pool);
  const message: SendMailOptions = {
    from: settings.env("MAIL_FROM") ?? { name: model.name, address: `no-reply@${mailDomain(settings)}` },
    to: { name: "", address: mail.to },
    replyTo: mail.replyTo === null ? undefined : { name: "", address: mail.replyTo },
    subject: mail.subject,
    text: mail.body.map(textOfPiece).join(""),
    html: htmlOf(mail.body),
    // As base64, or nodemailer would rewrite the line ends of a text file.
    attachments: mail.attachments?.map(({ name, type, bytes }) => ({
      filename: name,
      contentType: /^(?:multipart|message)\//i.test(type) ? "application/octet-stream" : type,
      contentDisposition: "attachment",
      contentTransferEncoding: "base64",
      content: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength),
    })),
    messageId: identity.messageId,
    inReplyTo: identity.references.at(-1),
    references: identity.references.join(" ") || undefined,
    headers: { "Idempotency-Key": id, "Auto-Submitted": "auto-generated" },
    disableFileAccess: true,
    disableUrlAccess: true,
  };
  if (mail.attachments?.length) return pool.send(attempt, message);
  // Streamed, each piece of it would cost its connection a packet and a turn of the event loop.
  const composed = new MailComposer(message).compile();
  return pool.send(attempt, { envelope: composed.getEnvelope(), raw: sourceOf(composed) });
}

function poolFor(url: URL): SmtpPool {
  const unpooled = new URL(url);
  unpooled.searchParams.delete("pool");
  const connections = Number(url.searchParams.get("maxConnections")) || 1;
  return new SmtpPool(createTransport(url.href), createTransport(unpooled.href), connections);
}

/** From RFC 5321, section 4.2.3, and RFC 4954. */
const REPLY_CODES: Readonly<Record<number, string>> = {
  530: "it wants a user name and password",
  535: "it refuses the user name or password",
  550: "the address is unknown to it, or it refuses mail to it or from this sender",
  551: "the address is not one of its own",
  552: "the mailbox is full, or the mail is too large",
  553: "it does not allow the address or the sender",
};

function meaningOf(code: number): string {
  return `${REPLY_CODES[code] ?? (code < 500 ? "it asks to be tried later" : "it refuses the mail")} (${code})`;
}

export function failureOf(error: unknown): Outcome & { readonly kind: "failed" } {
  const { code, responseCode, response } = error as {
    code?: string;
    responseCode?: number;
    response?: string;
  };
  // Such a server has not seen the mail, so it has not refused it.
  if (code === "ETLS") {
    const detail = "The mail server does not take TLS, so neither the password nor the mail was sent to it.";
    return { kind: "failed", detail, serverSaid: response };
  }
  const isCertificate = code === "ESOCKET" && /certificate/i.test((error as Error).message);
  const reason = responseCode
    ? meaningOf(responseCode)
    : isCertificate
      ? "its certificate is not trusted"
      : codeOf(error);
  return {
    kind: "failed",
    detail: `The mail server did not take it: ${reason}.`,
    serverSaid: response,
    final: responseCode !== undefined && responseCode >= 500,
  };
}

/** A connection carries up to 100 mails, which is nodemailer's default, and is closed once it has been idle for 5 s. */
const POOL = { pool: "true", maxConnections: "16", idleTimeout: "5000", maxRequeues: "2" };

/** nodemailer takes its options from the URL's query, where the operator's own come first. */
function withDefaults(smtpUrl: string, timeoutMs: number): URL {
  const url = new URL(smtpUrl);
  const defaults = ["connectionTimeout", "greetingTimeout", "socketTimeout"].map((name) => [
    name,
    String(timeoutMs),
  ]);
  defaults.push(...Object.entries(POOL));
  // A relay on this machine seldom has a certificate for "localhost", and nobody can come between.
  if (isLoopback(url.hostname)) defaults.push(["tls.rejectUnauthorized", "false"]);
  else if (url.searchParams.get("ignoreTLS") !== "true") defaults.push(["requireTLS", "true"]);
  for (const [name = "", value = ""] of defaults)
    if (!url.searchParams.has(name)) url.searchParams.set(name, value);
  return url;
}

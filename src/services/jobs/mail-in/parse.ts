import { TextDecoder } from "@exodus/bytes/encoding.js";
import PostalMime, { type Address, type Attachment, type Email } from "postal-mime";
import { isEmailAddress } from "../../../common/values/email.ts";
import type { FileContent, IncomingMail } from "../../../runtime/engine/index.ts";
import { bounceOf, headerOf, isAutomatic } from "./automatic.ts";
import { textOfHtml } from "./html.ts";
import { withoutQuoted } from "./quotes.ts";

// From a message's bytes to what rules see. This file loads the parsers, so import it on first use.

/** Its message holds nothing of the mail, so it may be logged. */
export class UnreadableMail extends Error {}

/** Making HTML plain is slow, so it has a limit of its own. */
const MAX_HTML_LENGTH = 2_000_000;
const MAX_NAME_LENGTH = 200;

/** Each may cost a query. */
const MAX_ANSWERS = 100;

/** Printable ASCII, since it is repeated in the headers of answers. */
const MESSAGE_ID = /<[!-;=?-~]{1,250}>/g;

/** The secret of one of the app's links, or what link-secrets.ts has put in its place. */
const LINK_SECRET = /(\/_\/[\w/-]{1,40}(?:\?[^\s#]{0,500})?#)[\w-]{20,}/g;

const WINDOWS_1252 = new TextDecoder("windows-1252");

/**
 * As both databases can store it. postal-mime uses Node's decoder, which in some releases reads windows-1252 as
 * Latin-1, and so makes control characters of Outlook's quotation marks and euro signs.
 */
function storable(text = ""): string {
  return text
    .replace(/[\x80-\x9f]/g, (control) => WINDOWS_1252.decode(Uint8Array.of(control.charCodeAt(0))))
    .replace(/\p{Surrogate}/gu, "\ufffd")
    .replaceAll("\0", "");
}

function oneLine(text = ""): string {
  return storable(text)
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ")
    .trim();
}

function validAddresses(texts: readonly (string | undefined)[]): string[] {
  return [...new Set(texts.map((text = "") => text.trim().toLowerCase()).filter(isEmailAddress))];
}

function addressesIn(...given: readonly (Address | undefined)[]): string[] {
  return validAddresses(given.flatMap((each) => each?.group ?? each ?? []).map(({ address }) => address));
}

function idsIn(header = ""): string[] {
  return header.match(MESSAGE_ID) ?? [];
}

function fileOf({ filename, mimeType, content }: Attachment): FileContent {
  // Neither a path, nor a character that turns the name around.
  const name = oneLine(filename?.split(/[/\\]/).at(-1)).replace(/\p{Bidi_Control}/gu, "");
  return {
    name:
      [...name].slice(-MAX_NAME_LENGTH).join("") ||
      (mimeType === "message/rfc822" ? "message.eml" : "attachment"),
    type: /^[\w.+-]{1,100}\/[\w.+-]{1,100}$/.test(mimeType) ? mimeType : "application/octet-stream",
    bytes: Buffer.from(content as ArrayBuffer),
  };
}

function bodyOf({ text, html = "" }: Email): string {
  if (text?.trim()) return text;
  if (html.length > MAX_HTML_LENGTH)
    throw new UnreadableMail(`Its HTML is longer than ${MAX_HTML_LENGTH.toLocaleString("en")} characters.`);
  return textOfHtml(html);
}

function mailOf(email: Email): IncomingMail {
  const [from = null] = addressesIn(email.from);
  const subject = oneLine(email.subject);
  const fullText = storable(bodyOf(email)).replace(/\r\n?/g, "\n").replace(LINK_SECRET, "$1…").trim();
  const named = [...idsIn(email.inReplyTo), ...idsIn(email.references).toReversed()];
  const answers = [...new Set(named)].slice(0, MAX_ANSWERS);
  const returnPath = headerOf(email, "return-path")?.replace(/^<|>$/g, "");
  return {
    from,
    name: oneLine(email.from?.name) || (from ?? ""),
    to: addressesIn(...(email.to ?? [])),
    cc: addressesIn(...(email.cc ?? [])),
    subject,
    text: withoutQuoted(fullText, subject, answers.length > 0),
    fullText,
    files: email.attachments.map(fileOf),
    automatic: isAutomatic(email),
    senders: validAddresses([...addressesIn(email.from, email.sender, ...(email.replyTo ?? [])), returnPath]),
    messageId: idsIn(email.messageId)[0] ?? null,
    answers,
    bounce: bounceOf(email, answers),
  };
}

export async function parseMail(source: Uint8Array): Promise<IncomingMail> {
  try {
    return mailOf(await PostalMime.parse(source));
  } catch (error) {
    if (error instanceof UnreadableMail) throw error;
    throw new UnreadableMail("It cannot be read: it is damaged, or has too many parts within one another.");
  }
}

/** What the headers alone say, of a message that cannot be read whole; null if they cannot be read either. */
export function parseHeaders(headers: Uint8Array): Promise<IncomingMail | null> {
  return parseMail(headers).catch(() => null);
}

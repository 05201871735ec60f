import { LINK_TOKEN_PREFIX } from "../../../common/protocol/links.ts";

// An answer, a forward or a bounce may quote a link that lets its holder in. Its secret is overwritten in the message's
// source, so that it is in no text, no attached mail and no kept message. All else stays byte for byte.

/** Quoted-printable's soft break, or where a mail program has wrapped a line and perhaps quoted the next. */
const BREAK = String.raw`(?:=\r?\n| ?\r?\n[> ]{0,20}){0,2}`;

function anyOf(...spellings: string[]): string {
  const spelt = (text: string): string => [...text].map((character) => `[${character}]${BREAK}`).join("");
  return `(?:${spellings.map(spelt).join("|")})`;
}

/** With the escapes of quoted-printable, and of the scanners that wrap links: Microsoft's Safe Links and Proofpoint. */
const PAGE = [
  anyOf("_", "%5F", "-5F"),
  anyOf("/", "%2F", "%252F", "_"),
  anyOf("link", "password", "verify", "setup"),
  anyOf("#", "%23", "%2523", "=23", "-23", "*"),
].join("");

const LINK = new RegExp(String.raw`(${PAGE})(${anyOf(LINK_TOKEN_PREFIX)}?(?:[\w-]${BREAK}){20,43})`, "gi");

function overwritten(text: string): string {
  return text.replace(LINK, (_, page: string, secret: string) => page + secret.replace(/[\w-]/g, "x"));
}

/** Only text is changed, since another file may have a checksum. */
function inBase64(body: string): string {
  if (/\0|^%PDF/.test(Buffer.from(body.slice(0, 2000), "base64").toString("latin1"))) return body;
  const decoded = Buffer.from(body, "base64").toString("latin1");
  const safe = inSource(decoded);
  if (safe === decoded) return body;
  const encoded = Buffer.from(safe, "latin1").toString("base64");
  return `${encoded.replace(/.{76}(?=.)/g, "$&\r\n")}\r\n`;
}

function inSource(source: string): string {
  const header = /^content-transfer-encoding:\s*base64\b/gim;
  const body = /(?<=\n\r?\n)[A-Za-z0-9+/=\s]*/g;
  let done = 0;
  let safe = "";
  while (header.test(source)) {
    body.lastIndex = header.lastIndex;
    const found = body.exec(source);
    if (!found) break;
    safe += overwritten(source.slice(done, found.index)) + inBase64(found[0]);
    done = body.lastIndex;
    header.lastIndex = done;
  }
  return safe + overwritten(source.slice(done));
}

/** Null if it holds none. */
export function withoutLinkSecrets(source: Buffer): Buffer | null {
  const text = source.toString("latin1");
  const safe = inSource(text);
  return safe === text ? null : Buffer.from(safe, "latin1");
}

import { createHash } from "node:crypto";

// A UID names a message only until the server renumbers its mailbox, and a Message-ID may be missing or used twice. So a
// message is known by what its sender wrote. Other headers are left out, since servers add and change them.

export const IDENTIFYING_HEADERS: readonly string[] = ["message-id", "from", "date", "subject"];

/** With the empty line that ends them. */
export function headersOf(source: Buffer): Buffer {
  const ends = ["\r\n\r\n", "\n\n"].flatMap((end) => {
    const at = source.indexOf(end);
    return at < 0 ? [] : at + end.length;
  });
  return source.subarray(0, Math.min(source.length, ...ends));
}

/** Of a whole message, or of its headers alone. */
export function keyOf(source: Buffer): string {
  const headers = headersOf(source);
  const lines = headers
    .toString("latin1")
    .split(/\r?\n(?![ \t])/)
    .filter((line) => IDENTIFYING_HEADERS.includes(line.slice(0, line.indexOf(":")).toLowerCase()))
    .map((line) => line.replace(/\s+/g, "").replace(/^[^:]+/, (name) => name.toLowerCase()));
  return createHash("sha256")
    .update(JSON.stringify(lines.sort()))
    .update(source.subarray(headers.length))
    .digest("base64url");
}

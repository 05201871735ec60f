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
  const all = headers.toString("latin1").split(/\r?\n(?![ \t])/);
  const nameOf = (line: string): string => line.slice(0, line.indexOf(":")).toLowerCase();
  // Without a Message-ID, as from a scanner or an alarm, only its way here tells a message from one that says the same.
  const names = [...IDENTIFYING_HEADERS, ...(all.map(nameOf).includes("message-id") ? [] : ["received"])];
  const lines = all
    .filter((line) => names.includes(nameOf(line)))
    .map((line) => line.replace(/\s+/g, "").replace(/^[^:]+/, (name) => name.toLowerCase()));
  return createHash("sha256")
    .update(JSON.stringify(lines.sort()))
    .update(source.subarray(headers.length))
    .digest("base64url");
}

import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

export const MAX_SPEC_BYTES = 5 * 1024 * 1024;

/** The text as its author sees it, with `\n` line ends. Bytes are UTF-8, unless a byte-order mark says otherwise. */
export function decode(input: string | Uint8Array): string {
  return (typeof input === "string" ? input : legacyHookDecode(input))
    .replace(/[\ufeff\u200b\u2060]/g, "")
    .replace(/\r\r?\n|\r/g, "\n")
    .normalize("NFC");
}

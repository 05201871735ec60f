export const MAX_SPEC_BYTES = 5 * 1024 * 1024;

/** Bytes 0x80 to 0x9F. Some versions of Node decode this encoding as Latin-1, which lacks them. */
const WINDOWS_1252 = "€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ";

/** The text as its author sees it, with `\n` line ends. */
export function decode(input: string | Uint8Array): string {
  return (typeof input === "string" ? input : textOf(input))
    .replace(/[\ufeff\u200b\u2060]/g, "")
    .replace(/\r\r?\n|\r/g, "\n")
    .normalize("NFC");
}

/** Undoes what word processors do to quotes and spaces. Every character keeps its offset. */
export function straighten(source: string): string {
  return source
    .replace(/[“”„‟]/g, '"')
    .replace(/[‘’‚‛]/g, "'")
    .replace(/[\t\f\v\u00a0\u2000-\u200a\u2028\u2029\u202f\u3000]/g, " ");
}

function textOf(bytes: Uint8Array): string {
  const wide = utf16Of(bytes);
  if (wide) return new TextDecoder(wide).decode(bytes);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    const lenient = new TextDecoder().decode(bytes);
    // Any well-formed sequence shows that this is damaged UTF-8, which is reported, not guessed at.
    if (bytes[0] === 0xef || /[\u0080-\ufffc]/.test(lenient)) return lenient;
    return Buffer.from(bytes)
      .toString("latin1")
      .replace(/[\u0080-\u009f]/g, (byte) => WINDOWS_1252.charAt(byte.charCodeAt(0) - 0x80));
  }
}

/** Without a byte-order mark, UTF-16 shows itself by the zero half of each ASCII character. */
function utf16Of(bytes: Uint8Array): "utf-16le" | "utf-16be" | null {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const sample = bytes.subarray(0, 4096);
  const odd = sample.filter((byte, index) => byte === 0 && index % 2 === 1).length;
  const even = sample.filter((byte, index) => byte === 0 && index % 2 === 0).length;
  if (Math.abs(odd - even) * 16 <= sample.length) return null;
  return odd > even ? "utf-16le" : "utf-16be";
}

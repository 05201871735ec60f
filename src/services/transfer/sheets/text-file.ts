import { createReadStream } from "node:fs";
import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { Problem } from "../../../runtime/engine/index.ts";
import { bytesInPieces } from "../pieces.ts";

// Node's own TextDecoder is not used, since some versions read Windows-1252 as Latin-1, which has no € or curly quotes.

export interface TextFile {
  readonly encoding: string;
  /** Reads it anew, without its byte-order mark. */
  chunks(): AsyncIterable<string>;
}

/** `label` is one of the WHATWG Encoding Standard's, such as `latin2` or `sjis`. */
export function encodingNamed(label: string): string {
  const encoding = normalizeEncoding(label);
  if (encoding && encoding !== "replacement") return encoding;
  throw Problem.of("BAD_REQUEST", (t) => t.sheet.unknownEncoding(JSON.stringify(label)), "encoding");
}

export function misfitBytes(encoding: string, line: number): Problem {
  return Problem.of("INVALID", (t) => t.sheet.otherEncoding(encoding.toUpperCase(), line), "encoding");
}

async function* decoded(path: string, encoding: string, fatal: boolean): AsyncGenerator<string> {
  const decoder = new TextDecoder(encoding, { fatal });
  for await (const bytes of bytesInPieces(createReadStream(path)))
    yield decoder.decode(bytes, { stream: true });
  yield decoder.decode();
}

async function firstMisfitLine(path: string, encoding: string): Promise<number> {
  let line = 1;
  for await (const text of decoded(path, encoding, false)) {
    const [sound = ""] = text.split("\ufffd", 1);
    line += sound.split("\n").length - 1;
    if (sound !== text) break;
  }
  return line;
}

export function openTextFile(path: string, start: Uint8Array, label = "utf-8"): TextFile {
  const named = encodingNamed(label);
  const encoding = getBOMEncoding(start) ?? named;
  return {
    encoding,
    async *chunks() {
      try {
        yield* decoded(path, encoding, true);
      } catch (error) {
        throw error instanceof TypeError
          ? misfitBytes(encoding, await firstMisfitLine(path, encoding))
          : error;
      }
    },
  };
}

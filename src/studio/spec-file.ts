import { createHash } from "node:crypto";
import { readFileSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding.js";
import { MAX_SPEC_BYTES } from "../language/compiler/decode.ts";
import { fileProblem, UnusableFile } from "../services/transfer/unusable-file.ts";

/** A specification's file, as it was when it was read. */
export interface SpecFile {
  /** With `\n` line ends, and no byte-order mark. */
  readonly text: string;
  /** Changes when any byte does. */
  readonly version: string;
  /** Gives another text the file's byte-order mark and line ends. Without a mark it is UTF-8. */
  encode(text: string): Buffer;
}

function specFileOf(bytes: Buffer, encoding?: string): SpecFile {
  const written = legacyHookDecode(bytes, encoding);
  const marked = getBOMEncoding(bytes);
  const mark = marked ? "\ufeff" : "";
  const lineEnd = written.includes("\r\n") ? "\r\n" : "\n";
  return {
    text: written.replace(/\r\r?\n|\r/g, "\n"),
    version: createHash("sha256").update(bytes).digest("hex"),
    encode(text) {
      const encoded = Buffer.from(
        mark + text.replaceAll("\n", lineEnd),
        marked?.startsWith("utf-16") ? "utf16le" : "utf8",
      );
      return marked === "utf-16be" ? encoded.swap16() : encoded;
    },
  };
}

export function readSpecFile(path: string, encoding?: string): SpecFile {
  try {
    if (statSync(path).size > MAX_SPEC_BYTES) throw new UnusableFile(`${path} is larger than 5 MB.`);
    const file = specFileOf(readFileSync(path), encoding);
    // Writing it back would lose the bytes that could not be read.
    if (/[\0\ufffd]/.test(file.text))
      throw new UnusableFile(
        `${path} is not plain text in ${encoding ?? "UTF-8"}. Save it as UTF-8, or have "ninefold fmt --encoding" convert it.`,
      );
    return file;
  } catch (error) {
    throw fileProblem(error, path, "read");
  }
}

/** Replaces the file whole, and gives it as it now is. Null, with nothing written, unless it still has this version. */
export function replaceSpecFile(
  path: string,
  version: string,
  text: string,
  encoding?: string,
): SpecFile | null {
  const present = readSpecFile(path, encoding);
  if (present.version !== version) return null;
  const bytes = present.encode(text);
  if (bytes.length > MAX_SPEC_BYTES || /[\0\ufffd]/.test(text))
    throw new UnusableFile("A specification is plain text of 5 MB at most.");
  const target = realpathSync(path);
  const unfinished = `${target}.${process.pid}.unfinished`;
  try {
    // Renaming would get round a file that its owner made read-only.
    writeFileSync(target, "", { flag: "a" });
    writeFileSync(unfinished, bytes, { mode: statSync(target).mode, flush: true });
    if (readSpecFile(path, encoding).version !== version) return null;
    renameSync(unfinished, target);
    return specFileOf(bytes);
  } catch (error) {
    throw fileProblem(error, path, "write");
  } finally {
    rmSync(unfinished, { force: true });
  }
}

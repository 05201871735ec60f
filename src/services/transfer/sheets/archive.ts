import { crc32 } from "node:zlib";
import { Parser } from "htmlparser2";
import yauzl, { type Entry, type ZipFile } from "yauzl";
import { Problem } from "../../../runtime/engine/index.ts";
import { bytesInPieces } from "../pieces.ts";
import { unreadable } from "./sheet.ts";

export type Attributes = Readonly<Record<string, string>>;

/** Names come without their namespace's prefix. */
export interface XmlVisitor {
  open?(name: string, attributes: Attributes): void;
  text?(text: string): void;
  close?(name: string): void;
}

/** A limit on the unpacked size, against zip bombs. */
export interface Limit {
  readonly megabytes: number;
}

export const INDEX_LIMIT: Limit = { megabytes: 32 };
export const SHEET_LIMIT: Limit = { megabytes: 2048 };

/** Bytes without a tag, which would all be one cell's. */
const MAX_UNTAGGED = 16 * 2 ** 20;
const MAX_ENTRIES = 10_000;

function localName(name: string): string {
  return name.slice(name.indexOf(":") + 1);
}

function findEntry(zip: ZipFile, name: string): Promise<Entry | null> {
  return new Promise((resolve, reject) => {
    zip.on("entry", (entry: Entry) =>
      entry.fileName.toLowerCase() === name.toLowerCase() ? resolve(entry) : zip.readEntry(),
    );
    zip.on("end", () => resolve(null)).on("error", reject);
    zip.readEntry();
  });
}

/** Parses one file of the archive, and pauses after each chunk. A file that is not there is empty. */
export async function* parseEntry(
  path: string,
  name: string,
  limit: Limit,
  visitor: XmlVisitor,
): AsyncGenerator<void> {
  let zip: ZipFile | undefined;
  let untagged = 0;
  const parser = new Parser(
    {
      onopentag(tag, attributes) {
        untagged = 0;
        visitor.open?.(localName(tag), attributes);
      },
      ontext: (text) => visitor.text?.(text),
      onclosetag: (tag) => visitor.close?.(localName(tag)),
    },
    { xmlMode: true },
  );
  try {
    zip = await yauzl.openPromise(path, { lazyEntries: true, autoClose: false });
    if (zip.entryCount > MAX_ENTRIES) throw new Error("too many parts");
    const entry = await findEntry(zip, name);
    if (!entry) return;
    if (entry.uncompressedSize > limit.megabytes * 2 ** 20)
      throw unreadable((t) => t.sheet.workbookTooLarge(limit.megabytes));
    const decoder = new TextDecoder();
    let checksum = 0;
    for await (const bytes of bytesInPieces(await zip.openReadStreamPromise(entry))) {
      checksum = crc32(bytes, checksum);
      untagged += bytes.length;
      if (untagged > MAX_UNTAGGED) throw new Error("a cell is too long");
      parser.write(decoder.decode(bytes, { stream: true }));
      yield;
    }
    if (checksum !== entry.crc32) throw new Error("a checksum does not fit");
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw unreadable((t) => t.sheet.damagedWorkbook((error as Error).message.split(". ")[0] ?? ""));
  } finally {
    zip?.close();
  }
}

export async function readEntry(
  path: string,
  name: string,
  limit: Limit,
  visitor: XmlVisitor,
): Promise<void> {
  for await (const _ of parseEntry(path, name, limit, visitor));
}

import { execFileSync } from "node:child_process";
import { crc32, deflateSync } from "node:zlib";
import { findPoppler } from "../../scripts/system-packages.js";

// PDFs are read by Poppler, which shares no code with what makes them.

export const hasPoppler = findPoppler() !== undefined;

function poppler(program: string, words: string[], pdf: Uint8Array) {
  return execFileSync(program, words, { input: pdf, maxBuffer: 1e8 }).toString();
}

/** The text of each page as it is laid out, with single spaces and no empty lines. */
export function pagesOf(pdf: Uint8Array) {
  const text = poppler("pdftotext", ["-layout", "-", "-"], pdf).replace(/[^\S\n\f]+/g, " ");
  return text
    .split("\f")
    .slice(0, -1)
    .map((page) => page.trim().replace(/ ?\n\s*/g, "\n"));
}

export const textOf = (pdf: Uint8Array) => pagesOf(pdf).join("\n");

/** Each word with its box, in points. */
export function wordsOf(pdf: Uint8Array) {
  const pages = poppler("pdftotext", ["-bbox", "-", "-"], pdf).split("<page ").slice(1);
  return pages.flatMap((html, page) =>
    [...html.matchAll(/xMin="(.*?)" yMin="(.*?)" xMax="(.*?)" yMax="(.*?)">(.*?)</g)].map((match) => {
      const [left, top, right, bottom] = match.slice(1, 5).map(Number) as [number, number, number, number];
      return { page, left, top, right, bottom, text: match[5] as string };
    }),
  );
}

export const infoOf = (pdf: Uint8Array) => poppler("pdfinfo", ["-"], pdf);

/** The size in pixels of each image. */
export function imagesOf(pdf: Uint8Array) {
  return [...poppler("pdfimages", ["-list", "-"], pdf).matchAll(/ image +(\d+) +(\d+)/g)].map(
    ([, x, y]) => `${x}x${y}`,
  );
}

/** The top left of the first page, at 96 pixels an inch and three bytes a pixel. */
export function pixelsOf(pdf: Uint8Array) {
  const ppm = execFileSync("pdftoppm", ["-r", "96", "-l", "1", "-W", "300", "-H", "200", "-"], {
    input: pdf,
  });
  return ppm.subarray(-300 * 200 * 3);
}

export function pngChunk(type: string, data: Buffer) {
  const whole = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)]);
  whole.writeUInt32BE(data.length);
  whole.writeUInt32BE(crc32(whole.subarray(4, -4)), whole.length - 4);
  return whole;
}

interface PngKind {
  readonly depth: number;
  readonly colourType: number;
  /** Each row is this, as often as it fits. */
  readonly pattern: readonly number[];
  readonly chunks?: readonly Buffer[];
}

const CHANNELS = { 0: 1, 2: 3, 3: 1, 4: 2, 6: 4 };

/** By default a picture of one colour, with an alpha channel as most logos have. */
export function pngOf(
  width: number,
  height: number,
  { depth, colourType, pattern, chunks = [] }: PngKind = {
    depth: 8,
    colourType: 6,
    pattern: [20, 90, 160, 255],
  },
) {
  const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, depth, colourType, 0, 0, 0]);
  header.writeUInt32BE(width);
  header.writeUInt32BE(height, 4);
  const length = Math.ceil((width * CHANNELS[colourType] * depth) / 8);
  const row = Buffer.concat([Buffer.alloc(1), Buffer.alloc(length, Buffer.from(pattern))]);
  return Buffer.concat([
    Buffer.from("89504e470d0a1a0a", "hex"),
    pngChunk("IHDR", header),
    ...chunks,
    pngChunk("IDAT", deflateSync(Buffer.alloc(row.length * height, row))),
    pngChunk("IEND", Buffer.alloc(0)),
  ]);
}

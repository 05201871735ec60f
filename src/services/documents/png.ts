import { createRequire } from "node:module";
import type { PNG } from "pngjs";

// pdfkit reads only some kinds of PNG rightly, and passes damaged ones on unseen, so each is decoded here first.

export const PNG_SIGNATURE = "89504e470d0a1a0a";

/** A small file can claim a size that no memory holds. */
export const MAX_MEGAPIXELS = 16;

export const isPng = (bytes: Buffer): boolean => bytes.toString("hex", 0, 8) === PNG_SIGNATURE;

export function isTooLarge(png: Buffer): boolean {
  return png.length >= 24 && png.readUInt32BE(16) * png.readUInt32BE(20) > MAX_MEGAPIXELS * 1e6;
}

/** The library loads on first use. */
function codec(): typeof PNG.sync {
  return (createRequire(import.meta.url)("pngjs") as { PNG: typeof PNG }).PNG.sync;
}

/** Null if it is damaged. Viewers pass over whatever follows the last chunk, and so does this. */
export function decodePng(png: Buffer): PNG | null {
  try {
    return codec().read(png.subarray(0, png.lastIndexOf("IEND") + 8));
  } catch {
    return null;
  }
}

/** The same picture with 8 bits a channel, and no palette or interlacing. Throws if it is damaged. */
export function plainPng(png: Buffer): Buffer {
  const picture = decodePng(png);
  if (!picture) throw new Error("The PNG is damaged");
  const isOpaque = picture.data.every((byte, index) => index % 4 !== 3 || byte === 255);
  return codec().write(picture, { colorType: isOpaque ? 2 : 6, filterType: 2 });
}

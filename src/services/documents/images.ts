import { createHash } from "node:crypto";
import { RecentCache } from "../../common/values/cache.ts";
import { isPng, plainPng } from "./png.ts";

/** An image as pdfkit has opened it, which its types leave out. Its size is in pixels. */
export interface OpenedImage {
  readonly width: number;
  readonly height: number;
  /** A JPEG's, by Exif. */
  readonly orientation?: number;
  /** For a PNG with transparency: decodes it, and sets the two members below. */
  splitAlphaChannel?(): void;
  readonly imgData?: Uint8Array;
  readonly alphaChannel?: Uint8Array;
}

const plainImages = new RecentCache<Buffer>(16);
const channels = new RecentCache<Pick<OpenedImage, "imgData" | "alphaChannel">>(16);

/** pdfkit would decode a transparent logo again for each PDF, which takes longer than all the rest of a page. */
export function openImage(pdf: PDFKit.PDFDocument, bytes: Uint8Array): OpenedImage {
  const digest = createHash("sha256").update(bytes).digest("hex");
  const file = Buffer.from(bytes);
  const plain = isPng(file) ? plainImages.get(digest, () => plainPng(file)) : file;
  const image = (pdf as unknown as { openImage(source: Uint8Array): OpenedImage }).openImage(plain);
  const split = image.splitAlphaChannel?.bind(image);
  if (!split) return image;
  image.splitAlphaChannel = () => {
    const known = channels.get(digest, () => {
      split();
      return { imgData: image.imgData, alphaChannel: image.alphaChannel };
    });
    Object.assign(image, known);
  };
  return image;
}

import { createHash } from "node:crypto";
import { RecentCache } from "../../common/values/cache.ts";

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

const channels = new RecentCache<Pick<OpenedImage, "imgData" | "alphaChannel">>(16);

/** pdfkit would decode a transparent logo again for each PDF, which takes longer than all the rest of a page. */
export function openImage(pdf: PDFKit.PDFDocument, bytes: Uint8Array): OpenedImage {
  const image = (pdf as unknown as { openImage(source: Uint8Array): OpenedImage }).openImage(
    Buffer.from(bytes),
  );
  const split = image.splitAlphaChannel?.bind(image);
  if (!split) return image;
  image.splitAlphaChannel = () => {
    const known = channels.get(createHash("sha256").update(bytes).digest("hex"), () => {
      split();
      return { imgData: image.imgData, alphaChannel: image.alphaChannel };
    });
    Object.assign(image, known);
  };
  return image;
}

import { buffer } from "node:stream/consumers";
import type { Font } from "fontkit";
import PdfDocument from "pdfkit";
import type { DocumentPages, PageMark } from "../../common/protocol/studio.ts";
import type { DocumentContent } from "../../runtime/engine/index.ts";
import { LayoutFailure } from "./failure.ts";
import { Fonts } from "./fonts.ts";
import { type OpenedImage, openImage } from "./images.ts";
import { layOut } from "./layout.ts";
import { LineBuilder } from "./lines.ts";
import { type Mark, PAPER_SIZES } from "./sheets.ts";

export interface RenderJob {
  readonly content: DocumentContent;
  readonly images: ReadonlyMap<string, Uint8Array>;
  /** The paths of the operator's fonts. */
  readonly fonts: readonly string[];
}

/** One PDF in the making. */
class Renderer {
  readonly pages: Mark[][];
  readonly #job: RenderJob;
  readonly #pdf: PDFKit.PDFDocument;
  readonly #images = new Map<string, OpenedImage>();

  constructor(job: RenderJob) {
    const { name, author, at, locale, paper } = job.content;
    this.#job = job;
    this.#pdf = new PdfDocument({
      size: [...PAPER_SIZES[paper]],
      margin: 0,
      autoFirstPage: false,
      font: "",
      lang: locale,
      pdfVersion: "1.4",
      // With the content's own date, the same content always gives the same bytes.
      info: {
        Title: name.slice(0, -".pdf".length),
        Author: author,
        Creator: "Ninefold",
        CreationDate: new Date(at),
      },
    });
    const builder = new LineBuilder(new Fonts(job.fonts), (font, text, size) =>
      this.#use(font, size).widthOfString(text),
    );
    this.pages = layOut(job.content, builder, (path) => {
      const { width, height, orientation = 1 } = this.#image(path);
      // By Exif, these are a quarter turn.
      return orientation > 4 ? { width: height, height: width } : { width, height };
    });
  }

  bytes(): Promise<Buffer> {
    const pdf = this.#pdf;
    for (const marks of this.pages) {
      pdf.addPage();
      let colour = "";
      for (const mark of marks) {
        if ("colour" in mark && mark.colour !== colour) {
          colour = mark.colour;
          pdf.fillColor(colour);
        }
        this.#draw(mark);
      }
    }
    pdf.end();
    return buffer(pdf);
  }

  #draw(mark: Mark): void {
    const { x, y, width } = mark;
    switch (mark.kind) {
      case "text":
        this.#use(mark.font, mark.size).text(mark.text, x, y, { lineBreak: false, baseline: "alphabetic" });
        break;
      case "box":
        this.#pdf.rect(x, y, width, mark.height).fill();
        break;
      case "image":
        try {
          this.#pdf.image(this.#image(mark.path) as unknown as Buffer, x, y, { width, height: mark.height });
        } catch {
          throw new LayoutFailure({ kind: "bad image", path: mark.path });
        }
        break;
      default:
        mark satisfies never;
    }
  }

  #use(font: Font, size: number): PDFKit.PDFDocument {
    // pdfkit takes a font that fontkit has opened, though its types do not say so.
    return this.#pdf.font(font as unknown as Buffer).fontSize(size);
  }

  #image(path: string): OpenedImage {
    try {
      const bytes = this.#job.images.get(path) ?? new Uint8Array();
      const image = this.#images.get(path) ?? openImage(this.#pdf, bytes);
      this.#images.set(path, image);
      return image;
    } catch {
      throw new LayoutFailure({ kind: "bad image", path });
    }
  }
}

export function renderPdf(job: RenderJob): Promise<Uint8Array> {
  return new Renderer(job).bytes();
}

const MOST_PAGES_SHOWN = 5;

/** The first pages as the PDF would have them, for a browser to draw. */
export function renderPages(job: RenderJob): DocumentPages {
  const { pages } = new Renderer(job);
  const [width, height] = PAPER_SIZES[job.content.paper];
  function shown(mark: Mark): PageMark {
    if (mark.kind === "box") return mark;
    if (mark.kind === "image") {
      const bytes = Buffer.from(job.images.get(mark.path) ?? []);
      const type = bytes[0] === 0xff ? "jpeg" : "png";
      return { ...mark, source: `data:image/${type};base64,${bytes.toString("base64")}` };
    }
    const { font, ...text } = mark;
    const style = font.subfamilyName ?? "";
    return { ...text, bold: /bold/i.test(style), italic: /italic/i.test(style) };
  }
  const first = pages.slice(0, MOST_PAGES_SHOWN).map((marks) => marks.map(shown));
  return { width, height, count: pages.length, pages: first };
}

import { messagesFor } from "../../common/i18n/server.ts";
import type { Block } from "../../language/model/documents.ts";
import type { DocumentContent, Text } from "../../runtime/engine/index.ts";
import type { LineBuilder } from "./lines.ts";
import {
  type Column,
  HAIRLINE,
  LEADING,
  MARGIN,
  type Mark,
  MUTED,
  marksOfLine,
  PAPER_SIZES,
  Sheets,
  type TextStyle,
} from "./sheets.ts";
import { placeTable } from "./table.ts";

const BODY_SIZE = 10;
const FOOTER_SIZE = 8;
const HEADING_SIZES = [20, 13, 11];
const BLOCK_GAP = 10;
const LOGO = { width: 170, height: 52 };
const PAGE_NUMBER_WIDTH = 90;
const MAX_FOOTER_LINES = 12;

/** A pixel is taken for 1/96 inch, as on the web. */
const POINTS_PER_PIXEL = 0.75;

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** Gives an image's size in pixels. */
export type ImageSizes = (path: string) => Size;

function fitted({ width, height }: Size, most: Size): Size {
  const scale = Math.min(POINTS_PER_PIXEL, most.width / width, most.height / height);
  return { width: width * scale, height: height * scale };
}

function isEmpty(block: Block<Text>): boolean {
  return "text" in block && block.text.every(({ text }) => text.trim() === "");
}

/** Decides where everything goes: the marks of each page. */
export function layOut(content: DocumentContent, builder: LineBuilder, sizeOf: ImageSizes): Mark[][] {
  const [width, height] = PAPER_SIZES[content.paper];
  const page: Column = { x: MARGIN, width: width - 2 * MARGIN };
  const footerWords = builder.wordsOf([{ text: content.footer }], FOOTER_SIZE);
  const footerLines = builder.linesOf(footerWords, page.width - PAGE_NUMBER_WIDTH, FOOTER_SIZE);
  // A footer that would crowd out the page is set once, after the text.
  const footer = footerLines.length <= MAX_FOOTER_LINES ? footerLines : [];
  const footerTop = height - 36 - Math.max(1, footer.length) * FOOTER_SIZE * LEADING;
  const sheets = new Sheets(footerTop - 22);
  const flow = new Flow(sheets, builder, sizeOf);
  flow.document(content.blocks, page);
  if (footer !== footerLines)
    flow.blocks([{ kind: "paragraph", align: "left", text: [{ text: content.footer }] }], page);

  const style = { size: FOOTER_SIZE, colour: MUTED };
  const t = messagesFor(content.locale);
  return sheets.pages.map((marks, index, { length }) => {
    const words = builder.wordsOf([{ text: t.document.page(index + 1, length) }], FOOTER_SIZE);
    return [
      ...marks,
      { kind: "box", ...page, y: footerTop - 6, height: 0.5, colour: HAIRLINE },
      ...footer.flatMap((line, row) =>
        marksOfLine(line, page, footerTop + row * FOOTER_SIZE * LEADING, style),
      ),
      ...builder
        .linesOf(words, page.width, FOOTER_SIZE)
        .flatMap((line) => marksOfLine(line, page, footerTop, { ...style, align: "right" })),
    ];
  });
}

/** Sets blocks one below another. */
class Flow {
  readonly #sheets: Sheets;
  readonly #builder: LineBuilder;
  readonly #sizeOf: ImageSizes;

  constructor(sheets: Sheets, builder: LineBuilder, sizeOf: ImageSizes) {
    this.#sheets = sheets;
    this.#builder = builder;
    this.#sizeOf = sizeOf;
  }

  /** An image that comes first is the logo. It stands at the right, beside the heading that follows it. */
  document(blocks: readonly Block<Text>[], page: Column): void {
    const sheets = this.#sheets;
    const [logo, title] = blocks;
    if (logo?.kind !== "image") {
      this.blocks(blocks, page);
      return;
    }
    const size = fitted(this.#sizeOf(logo.path), LOGO);
    sheets.add({ kind: "image", path: logo.path, x: page.x + page.width - size.width, y: MARGIN, ...size });
    const hasTitle = title?.kind === "heading";
    if (hasTitle) this.#block(title, { ...page, width: page.width - size.width - 2 * BLOCK_GAP });
    if (sheets.pages.length === 1) sheets.y = Math.max(sheets.y, MARGIN + size.height);
    sheets.skip(2 * BLOCK_GAP);
    this.blocks(blocks.slice(hasTitle ? 2 : 1), page);
  }

  blocks(blocks: readonly Block<Text>[], column: Column, gap = BLOCK_GAP): void {
    for (const block of blocks.filter((each) => !isEmpty(each))) {
      this.#block(block, column);
      this.#sheets.skip(block.kind === "heading" && block.level > 1 ? gap / 2 : gap);
    }
  }

  #block(block: Block<Text>, column: Column): void {
    const sheets = this.#sheets;
    switch (block.kind) {
      case "heading": {
        const size = HEADING_SIZES[block.level - 1] ?? BODY_SIZE;
        sheets.skip(size / 2);
        // A heading stays with the start of what it heads.
        sheets.need(size * LEADING + 5 * BODY_SIZE * LEADING);
        this.#text(block.text, column, { size }, true);
        break;
      }
      case "paragraph":
        this.#text(block.text, column, { size: BODY_SIZE, align: block.align });
        break;
      case "list":
        this.#list(block, column);
        break;
      case "table":
        if (block.head) sheets.skip(BLOCK_GAP / 2);
        placeTable(sheets, this.#builder, block, column, block.head ? BODY_SIZE - 0.5 : BODY_SIZE);
        break;
      case "rule":
        sheets.need(BLOCK_GAP);
        sheets.y += 2;
        sheets.rule(column);
        sheets.y += 2;
        break;
      case "image": {
        const size = fitted(this.#sizeOf(block.path), {
          width: column.width,
          height: sheets.bottom - MARGIN,
        });
        sheets.need(size.height);
        sheets.add({ kind: "image", path: block.path, x: column.x, y: sheets.y, ...size });
        sheets.y += size.height;
        break;
      }
      default:
        block satisfies never;
    }
  }

  #text(text: Text, column: Column, style: TextStyle, bold = false): void {
    const sheets = this.#sheets;
    const height = style.size * LEADING;
    const lines = this.#builder.linesOf(
      this.#builder.wordsOf(text, style.size, bold),
      column.width,
      style.size,
    );
    lines.forEach((line, index) => {
      // Neither a paragraph's first line nor its last is left alone on a page.
      const isOneOfTwo = lines.length > 1 && (index === 0 || index === lines.length - 2);
      sheets.need(isOneOfTwo ? 2 * height : height);
      sheets.add(...marksOfLine(line, column, sheets.y, style));
      sheets.y += height;
    });
  }

  #list({ start, items: all }: Block<Text> & { readonly kind: "list" }, column: Column): void {
    const sheets = this.#sheets;
    const items = all.filter((item) => !item.every(isEmpty));
    const indent = BODY_SIZE * (start === null ? 1.4 : 1.2 + 0.6 * String(start + items.length).length);
    items.forEach((item, index) => {
      sheets.need(2 * BODY_SIZE * LEADING);
      const { y } = sheets;
      this.#text([{ text: start === null ? "•" : `${start + index}.` }], column, { size: BODY_SIZE });
      sheets.y = y;
      this.blocks(item, { x: column.x + indent, width: column.width - indent }, 2);
    });
  }
}

import type { Alignment, Paper } from "../../language/model/documents.ts";
import { LayoutFailure } from "./failure.ts";
import type { Line, Run } from "./lines.ts";

export const PAPER_SIZES: Readonly<Record<Paper, readonly [number, number]>> = {
  A4: [595.28, 841.89],
  Letter: [612, 792],
};

export const MARGIN = 56;
export const LEADING = 1.4;

export const INK = "#1a1d21";
export const MUTED = "#5b626b";
export const HAIRLINE = "#d5d9de";

const MAX_PAGES = 1000;

/** From the page's top left corner. */
interface Place {
  readonly x: number;
  readonly y: number;
}

/** One thing on a page. The `y` of text is its baseline. */
export type Mark = Place &
  (
    | ({ readonly kind: "text"; readonly size: number; readonly colour: string } & Run)
    | { readonly kind: "box"; readonly width: number; readonly height: number; readonly colour: string }
    | { readonly kind: "image"; readonly width: number; readonly height: number; readonly path: string }
  );

/** The part of the page's width that a block may use. */
export interface Column {
  readonly x: number;
  readonly width: number;
}

export interface TextStyle {
  readonly size: number;
  readonly align?: Alignment;
  readonly colour?: string;
}

export function marksOfLine(line: Line, column: Column, top: number, style: TextStyle): Mark[] {
  const { size, align = "left", colour = INK } = style;
  let x = column.x + (column.width - line.width) * { left: 0, center: 0.5, right: 1 }[align];
  return line.runs.map((run) => {
    x += run.width;
    return { kind: "text", ...run, x: x - run.width, y: top + size * 1.05, size, colour };
  });
}

/** The pages so far, and how far down the last one is filled. */
export class Sheets {
  readonly pages: Mark[][] = [[]];
  readonly bottom: number;
  y: number = MARGIN;

  constructor(bottom: number) {
    this.bottom = bottom;
  }

  get isAtTop(): boolean {
    return this.y === MARGIN;
  }

  add(...marks: Mark[]): void {
    this.pages.at(-1)?.push(...marks);
  }

  skip(height: number): void {
    if (!this.isAtTop) this.y += height;
  }

  /** Starts a page unless this much fits, and says whether it did. */
  need(height: number): boolean {
    if (this.isAtTop || this.y + height <= this.bottom) return false;
    if (this.pages.length === MAX_PAGES)
      throw new LayoutFailure({ kind: "too many pages", limit: MAX_PAGES });
    this.pages.push([]);
    this.y = MARGIN;
    return true;
  }

  rule({ x, width }: Column, colour: string = HAIRLINE, height = 0.5): void {
    this.add({ kind: "box", x, y: this.y - height / 2, width, height, colour });
  }
}

import type { Message } from "../../../common/i18n/server.ts";
import { Problem } from "../../../runtime/engine/index.ts";

export interface NumberCell {
  readonly kind: "number";
  /** Exact, with a point and no exponent. Of a percentage it is the number before the sign. */
  readonly text: string;
  /** As its format shows it: `02079 460123`, `€1,200.00`. */
  readonly shown?: string;
  /** `%`, or a currency's sign or code. */
  readonly unit?: string;
  /** As `text`, if the cell shows fewer places than that has. */
  readonly rounded?: string;
  /** Whether a formula gave it, so that nobody meant the places that it does not show. */
  readonly isCalculated?: boolean;
}

/** A value whose type the file itself gave, as workbooks and JSON do, so that no convention is needed to read it. */
export type TypedCell =
  | NumberCell
  /** `text` is a length of time, as in `36:00`. */
  | { readonly kind: "hours"; readonly text: string }
  /** A text that has a link. */
  | { readonly kind: "text"; readonly text: string }
  /** `text` is a local date and time, as in `2026-03-01T09:30:00.000`. Its format may show the day alone. */
  | { readonly kind: "moment"; readonly text: string; readonly hidesTime?: boolean }
  | { readonly kind: "boolean"; readonly text: "true" | "false" }
  /** What a spreadsheet shows for a formula that failed, such as `#N/A`. */
  | { readonly kind: "error"; readonly text: string }
  | { readonly kind: "list"; readonly text: string; readonly items: readonly unknown[] }
  /** A member that a JSON record does not have, which is not the same as one that is null. */
  | { readonly kind: "absent"; readonly text: "" };

/** An empty cell is `""`. */
export type Cell = string | (TypedCell & { readonly link?: string });

export interface SheetRow {
  /** As a spreadsheet would number it: the file's first row is 1. */
  readonly number: number;
  /** There may be fewer than headers, or more. */
  readonly cells: readonly Cell[];
}

/** Some dozens of rows at a time. Each call reads the file anew. */
export type Rows = () => AsyncIterable<readonly SheetRow[]>;

/** A table in a file, whatever the file's format. */
export interface Sheet {
  /** Empty for a column that has none. */
  readonly headers: readonly string[];
  /** What was decided about the file that its owner should hear, such as a title that was passed over. */
  readonly notes: readonly Message[];
  /** What stands between the cells, in a text file. */
  readonly separator?: string;
  /** The worksheet, in a workbook that has several. */
  readonly name?: string;
  readonly isJson?: boolean;
  /** The numbers of the rows that begin like a total, among those that have been read. */
  readonly rowsLikeTotals?: ReadonlySet<number>;
  /** Likewise, of those that have no word, and nothing in the first column. */
  readonly namelessRows?: ReadonlySet<number>;
  /** Those below the header that are not empty. */
  readonly rows: Rows;
}

/** One sheet of a workbook. */
export interface Worksheet {
  readonly name: string;
  readonly hidden: boolean;
  /** All its rows. Without `headerRow` they serve to find the header, so links and merged cells are not looked at. */
  rows(headerRow?: number): AsyncIterable<readonly SheetRow[]>;
}

export interface SheetOptions {
  /** Whether a text is a header that the reader expects, which helps to find the header row. */
  readonly isHeader?: (text: string) => boolean;
  /** The worksheet, in a workbook that has several. */
  readonly sheet?: string | undefined;
  /** Of a text file without a byte-order mark. */
  readonly encoding?: string | undefined;
}

export const MAX_COLUMNS = 1000;

export function textOf(cell: Cell | undefined): string {
  return typeof cell === "object" ? cell.text : (cell ?? "");
}

/** Null for a cell whose type the file gave. */
export function untypedText(cell: Cell | undefined): string | null {
  if (typeof cell === "object") return cell.kind === "text" ? cell.text : null;
  return cell ?? null;
}

export function withLink(cell: Cell, link: string | undefined): Cell {
  if (!link || cell === "") return cell;
  return typeof cell === "string" ? { kind: "text", text: cell, link } : { ...cell, link };
}

export function isBlank(cell: Cell | undefined): boolean {
  return textOf(cell).trim() === "";
}

/** `A` for the first column, `AA` for the 27th. */
export function columnLetters(index: number): string {
  return (
    (index < 26 ? "" : columnLetters(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26))
  );
}

export function unreadable(why: Message): Problem {
  return Problem.of("INVALID", why);
}

/** A value whose type the file itself gave, as xlsx and JSON do, so that no convention is needed to read it. */
export type TypedCell =
  /** `text` is exact, with a point and no exponent. */
  | { readonly kind: "number"; readonly text: string }
  /** `text` is a local date and time, as in `2026-03-01T09:30:00.000`. */
  | { readonly kind: "moment"; readonly text: string }
  | { readonly kind: "boolean"; readonly text: "true" | "false" };

/** An empty cell is `""`. */
export type Cell = string | TypedCell;

export interface SheetRow {
  /** As a spreadsheet would number it: the file's first row is 1. */
  readonly number: number;
  /** One for each header. */
  readonly cells: readonly Cell[];
}

/** A table in a file, whatever the file's format. */
export interface Sheet {
  readonly headers: readonly string[];
  /** What was decided about the file that its owner should hear, such as a title that was passed over. */
  readonly notes: readonly string[];
  /** The rows below the header that are not empty, some hundreds at a time. Each call reads the file anew. */
  batches(): AsyncIterable<readonly SheetRow[]>;
}

export function textOf(cell: Cell): string {
  return typeof cell === "string" ? cell : cell.text;
}

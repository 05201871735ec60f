import { givingWay } from "../pieces.ts";
import { type Sheet, type SheetRow, textOf } from "./sheet.ts";

/** What a row and a cell take besides their text. */
const BYTES = { row: 100, text: 32, typed: 120 };

export interface KeepingSheet extends Sheet {
  /** Whether it has been read to its end, and all its rows are in memory. */
  isKept(): boolean;
}

function bytesOf({ cells }: SheetRow): number {
  let bytes = BYTES.row;
  for (const cell of cells)
    bytes += textOf(cell).length + (typeof cell === "string" ? BYTES.text : BYTES.typed);
  return bytes;
}

/** The sheet, which parses its file only once if the rows fit into about this much memory. */
export function keepingRows(sheet: Sheet, mostBytes: number): KeepingSheet {
  let kept: (readonly SheetRow[])[] | null = null;
  let fits = true;
  return {
    ...sheet,
    isKept: () => kept !== null,
    async *rows() {
      if (kept) return yield* givingWay(kept);
      const batches: (readonly SheetRow[])[] = [];
      let bytes = 0;
      for await (const batch of sheet.rows()) {
        if (fits) for (const row of batch) bytes += bytesOf(row);
        fits &&= bytes <= mostBytes;
        if (fits) batches.push(batch);
        else batches.length = 0;
        yield batch;
      }
      if (fits) kept = batches;
    },
  };
}

import { givingWay } from "../pieces.ts";
import { type Cell, type Sheet, type SheetRow, textOf } from "./sheet.ts";

/** What a row and a cell take besides their text. */
const BYTES = { row: 100, text: 32, typed: 120 };

/** A server may run several imports. */
const MOST_KEPT_CHARACTERS = 16 * 2 ** 20;

export interface KeepingSheet extends Sheet {
  /** About how much memory its rows would take as objects, once it has been read to its end. */
  bytes(): number;
}

function bytesOf({ cells }: SheetRow): number {
  let bytes = BYTES.row;
  for (const cell of cells)
    bytes += textOf(cell).length + (typeof cell === "string" ? BYTES.text : BYTES.typed);
  return bytes;
}

function packed(batch: readonly SheetRow[]): string {
  return JSON.stringify(batch.map(({ number, cells }) => [number, cells]));
}

function unpacked(text: string): SheetRow[] {
  return (JSON.parse(text) as [number, Cell[]][]).map(([number, cells]) => ({ number, cells }));
}

/**
 * The sheet, which parses its file only once unless that is large. Rows are kept as JSON, which is quick to read and costs
 * the garbage collector little. A JSON file is read again, since its lists hold exact numbers.
 */
export function keepingRows(sheet: Sheet): KeepingSheet {
  let kept: string[] | null = null;
  let total = Number.POSITIVE_INFINITY;
  return {
    ...sheet,
    bytes: () => total,
    async *rows() {
      if (kept) {
        for await (const text of givingWay(kept)) yield unpacked(text);
        return;
      }
      let texts: string[] | null = sheet.isJson || total < Number.POSITIVE_INFINITY ? null : [];
      let [bytes, characters] = [0, 0];
      for await (const batch of sheet.rows()) {
        for (const row of batch) bytes += bytesOf(row);
        if (texts) {
          const text = packed(batch);
          characters += text.length;
          if (characters <= MOST_KEPT_CHARACTERS) texts.push(text);
          else texts = null;
        }
        yield batch;
      }
      [kept, total] = [texts, bytes];
    },
  };
}

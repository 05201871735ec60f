import type { Message } from "../../../common/i18n/server.ts";
import { requireHeader } from "./header-checks.ts";
import { isBlank, MAX_COLUMNS, type Rows, type Sheet, type SheetRow, textOf, unreadable } from "./sheet.ts";
import { beginsLikeTotal, isNameless } from "./total-labels.ts";

/** How far down the header may stand. */
export const TOP_ROWS = 50;

/** The share of the columns that a row must fill to be a header. A title row fills fewer. */
const HEADER_SHARE = 0.6;

export interface Header {
  readonly row: SheetRow;
  /** How many of its cells are expected headers. */
  readonly known: number;
  /** How many of its cells are filled. */
  readonly width: number;
}

export function isEmptyRow({ cells }: SheetRow): boolean {
  return cells.every(isBlank);
}

/** The first wide row, unless another has more of the expected headers. `top` has no empty row. */
export function findHeader(top: readonly SheetRow[], isHeader: (text: string) => boolean): Header | null {
  const candidates = top.map((row) => {
    const texts = row.cells.filter((cell) => !isBlank(cell)).map(textOf);
    return { row, width: texts.length, known: new Set(texts.filter(isHeader)).size };
  });
  const widest = Math.max(...candidates.map(({ width }) => width));
  const wide = candidates.find(({ width }) => width >= widest * HEADER_SHARE);
  if (!wide) return null;
  // One value may be spelled like a header by chance.
  const likely = candidates.filter(
    ({ known, width }) => known > wide.known && (known > 1 || known === width),
  );
  return likely.toSorted((a, b) => b.known - a.known)[0] ?? wide;
}

export async function topOf(rows: Rows): Promise<SheetRow[]> {
  const top: SheetRow[] = [];
  for await (const batch of rows()) {
    top.push(...batch.filter((row) => !isEmptyRow(row)).slice(0, TOP_ROWS - top.length));
    if (top.length === TOP_ROWS) break;
  }
  return top;
}

/** The table under a header. `top` holds the file's first rows that are not empty. */
export function tableUnder(
  header: Header | null,
  top: readonly SheetRow[],
  rows: Rows,
  notes: readonly Message[],
): Sheet {
  if (!header) throw unreadable((t) => t.sheet.empty);
  requireHeader(header.row, header.known, top);
  const { number, cells } = header.row;
  const headers = cells.map((cell) => textOf(cell).trim());
  while (headers.at(-1) === "") headers.pop();
  if (headers.length > MAX_COLUMNS) throw unreadable((t) => t.sheet.tooWide(MAX_COLUMNS));
  const passedOver: Message[] = top[0] === header.row ? [] : [(t) => t.sheet.headerRow(number)];
  const rowsLikeTotals = new Set<number>();
  const namelessRows = new Set<number>();
  const first = headers.findIndex(Boolean);
  return {
    headers,
    rowsLikeTotals,
    namelessRows,
    notes: [...notes, ...passedOver],
    async *rows() {
      for await (const batch of rows()) {
        const filled = batch.filter((row) => row.number > number && !isEmptyRow(row));
        for (const row of filled) {
          if (beginsLikeTotal(row)) rowsLikeTotals.add(row.number);
          else if (isNameless(row, first)) namelessRows.add(row.number);
        }
        yield filled;
      }
    },
  };
}

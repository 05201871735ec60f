import { type SheetRow, textOf, unreadable } from "./sheet.ts";

// Excel takes a workbook for damaged if a cell has over 32,767 characters. So an export lets a longer text go on in
// cells after the last column of its row, and an import joins them again.

const PIECE = 32_000;
const GOES_ON = " [continued at the end of this row]";

function openingOf(header: string): string {
  return `[${header}, continued] `;
}

/** The text's own cell, and then those that go at the end of the row. */
export function splitLongText(header: string, text: string): [string, ...string[]] {
  const cells: string[] = [];
  let [rest, opening] = [text, ""];
  while (rest.length > PIECE || rest.endsWith(GOES_ON)) {
    // Not between the halves of a surrogate pair.
    const end = /[\ud800-\udbff]/.test(rest.charAt(PIECE - 1)) ? PIECE - 1 : PIECE;
    cells.push(opening + rest.slice(0, end) + GOES_ON);
    [rest, opening] = [rest.slice(end), openingOf(header)];
  }
  const [own = "", ...more] = [...cells, opening + rest];
  return [own, ...more];
}

export function joinLongTexts(headers: readonly string[], row: SheetRow): SheetRow {
  if (!row.cells.some((cell) => textOf(cell).endsWith(GOES_ON))) return row;
  const rest = row.cells.slice(headers.length);
  const cells = headers.map((header, index) => {
    let piece = textOf(row.cells[index]);
    if (!piece.endsWith(GOES_ON)) return row.cells[index] ?? "";
    let text = "";
    while (piece.endsWith(GOES_ON)) {
      text += piece.slice(0, -GOES_ON.length);
      const next = rest.findIndex((cell) => textOf(cell).startsWith(openingOf(header)));
      if (next < 0) throw unreadable((t) => t.sheet.restMissing(row.number, header));
      piece = textOf(rest.splice(next, 1)[0]).slice(openingOf(header).length);
    }
    return text + piece;
  });
  return { number: row.number, cells: [...cells, ...rest] };
}

// The text that spreadsheets put on the clipboard, and take from it.

/** A quoted cell or a plain one, and then what ends it. */
const CELL = /(?:"([^"]*(?:""[^"]*)*)"|([^\t\r\n]*))(\t|\r\n|\r|\n|$)/y;
const NEEDS_QUOTES = /[\t\r\n"]/;

export function parseCells(text: string): string[][] {
  const rows: string[][] = [];
  let row: string[] = [];
  CELL.lastIndex = 0;
  do {
    const [, quoted, plain = "", end] = CELL.exec(text) as RegExpExecArray;
    // Spreadsheets quote only what needs it, so the quotes of `"Big"` are its own.
    const isOwn = quoted && !NEEDS_QUOTES.test(quoted);
    row.push(isOwn ? `"${quoted}"` : (quoted?.replaceAll('""', '"').replace(/\r\n?/g, "\n") ?? plain));
    if (end !== "\t") {
      rows.push(row);
      row = [];
    }
  } while (CELL.lastIndex < text.length || row.length > 0);
  return rows;
}

export function printCells(rows: readonly (readonly string[])[]): string {
  const quote = (cell: string): string =>
    NEEDS_QUOTES.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
  const lines = rows.map((row) => row.map(quote).join("\t"));
  // A last line end is read as no row, so an empty last row needs one of its own.
  return lines.join("\n") + (lines.at(-1) === "" ? "\n" : "");
}

import type { Report } from "../report.ts";
import { plain } from "./inline.ts";
import { type Snippet, slice, trim } from "./snippet.ts";

/** A table as Markdown has it, before its columns mean anything. */
export interface Grid {
  readonly kind: "grid";
  readonly header: GridRow;
  readonly rows: GridRow[];
}

export interface GridRow {
  readonly at: Snippet;
  readonly cells: readonly Snippet[];
}

export function gridRow(line: Snippet): GridRow {
  const at = trim(line);
  const cells: Snippet[] = [];
  let from = 0;
  for (const { 0: token, index } of at.text.matchAll(/\\.|\|/g)) {
    if (token !== "|") continue;
    if (index > 0) cells.push(plain(slice(at, from, index)));
    from = index + 1;
  }
  if (from < at.text.length) cells.push(plain(slice(at, from)));
  return { at, cells };
}

/** A row of dashes, well formed or not. */
export function looksLikeDelimiter(line: Snippet): boolean {
  return /^[ |:+=–—-]+$/.test(line.text) && /[=–—-]/.test(line.text) && /[|+]/.test(line.text);
}

/** Reports a table that other Markdown readers would show as prose. */
export function checkDelimiter(header: GridRow, line: Snippet | null, report: Report): void {
  const count = header.cells.length;
  const right = `|${" --- |".repeat(Math.min(count, 12))}`;
  if (!line) {
    const message = "This table has no row of dashes under its header.";
    report.add("broken-table", header.at, message, `Add the line ${right} under it.`);
    return;
  }
  const { at, cells } = gridRow(line);
  if (cells.length === count && cells.every((cell) => /^:?-+:?$/.test(cell.text))) return;
  const message = `This row of dashes does not fit the header, which has ${count} columns.`;
  report.add("broken-table", at, message, `Write it as ${right}.`);
}

export function addRow(grid: Grid, line: Snippet, report: Report): void {
  const row = gridRow(line);
  const count = grid.header.cells.length;
  const extra = row.cells.slice(count).find((cell) => cell.text !== "");
  if (extra) {
    const message = `This row has ${row.cells.length} cells, but the header has ${count}.`;
    report.add("broken-table", extra, message, "Remove a cell, or write \\| for a | inside one.");
    // Its cells may be under the wrong columns.
    report.silenceLine(row.at);
    report.excuse(row.at.text);
  }
  if (row.cells.some((cell) => cell.text !== "")) grid.rows.push(row);
}

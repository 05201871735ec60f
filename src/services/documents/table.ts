import type { Block } from "../../language/model/documents.ts";
import type { Text } from "../../runtime/engine/index.ts";
import { type Line, type LineBuilder, naturalWidth, type Word } from "./lines.ts";
import { type Column, INK, LEADING, MARGIN, marksOfLine, type Sheets } from "./sheets.ts";

type Table = Block<Text> & { readonly kind: "table" };

/** A row's cells, as words and then as lines. */
type Row<Item> = readonly (readonly Item[])[];

const SMALLEST_SIZE = 5;

/** In ems. A word that is longer, such as a web address, is cut before it makes the whole table smaller. */
const LONGEST_UNCUT = 11;

/** In ems, between two columns. */
const GAP = 1.4;

const sum = (numbers: readonly number[]): number => numbers.reduce((total, each) => total + each, 0);

/** How narrow and how wide each column could be. An amount is never broken. */
function boundsOf({ align, head }: Table, rows: readonly Row<Word>[], size: number): [number[], number[]] {
  const [least, most] = [align.map(() => 0), align.map(() => 0)];
  rows.forEach((row, index) => {
    row.forEach((words, column) => {
      const natural = naturalWidth(words);
      const isAmount =
        align[column] === "right" && !(head && index === 0) && natural < 2 * LONGEST_UNCUT * size;
      const longest = words.reduce((width, word) => Math.max(width, word.width), 0);
      least[column] = Math.max(
        least[column] ?? 0,
        isAmount ? natural : Math.min(longest, LONGEST_UNCUT * size),
      );
      most[column] = Math.max(most[column] ?? 0, natural);
    });
  });
  return [least, most];
}

/** Much as a browser shares out a table's width: narrow columns get all that they want, and wide ones wrap. */
function widthsOf({ align, head }: Table, [least, most]: [number[], number[]], room: number): number[] {
  if (sum(least) >= room) return least.map((width) => (width * room) / sum(least));
  const spare = room - sum(most);
  if (spare < 0) {
    const widths = [...least];
    const wants = (column: number): number => (most[column] ?? 0) - (least[column] ?? 0);
    const order = align.map((_, column) => column).sort((a, b) => wants(a) - wants(b));
    order.forEach((column, done) => {
      const share = (room - sum(widths)) / (order.length - done);
      widths[column] = (least[column] ?? 0) + Math.min(wants(column), share);
    });
    return widths;
  }
  if (head) {
    // The widest column of words takes half of what is left over, and all share the rest.
    const ofWords = most.map((width, column) => (align[column] === "right" ? 0 : width));
    const widest = ofWords.indexOf(Math.max(...ofWords));
    return most.map((width, column) => width + spare / 2 / most.length + (column === widest ? spare / 2 : 0));
  }
  // Labels and their amounts stay together at the right; other cells are spread evenly, as two addresses are.
  if (align.every((each) => each === "right"))
    return most.map((width, column) => width + (column ? 0 : spare));
  const even = room / most.length;
  return most.map((width) => (Math.max(...most) <= even ? even : width + spare / most.length));
}

/** The head is repeated on each page, and a row is split only if no page could hold it. */
export function placeTable(
  sheets: Sheets,
  builder: LineBuilder,
  table: Table,
  area: Column,
  usualSize: number,
): void {
  const { align, head } = table;
  if (align.length === 0) return;
  const measured = (size: number): Row<Word>[] => [
    ...(head ? [head.map((cell) => builder.wordsOf(cell, size, true))] : []),
    ...table.rows.map((row) => row.map((cell) => builder.wordsOf(cell, size))),
  ];
  let size = usualSize;
  let rows = measured(size);
  const gaps = GAP * (align.length - 1);
  const needed = sum(boundsOf(table, rows, size)[0]) + gaps * size;
  if (needed > area.width) {
    size = Math.max(SMALLEST_SIZE, Math.floor((10 * size * area.width) / needed) / 10);
    rows = measured(size);
  }
  const gap = Math.min(GAP * size, area.width / 3 / align.length);
  const widths = widthsOf(table, boundsOf(table, rows, size), area.width - gap * (align.length - 1));
  const columns = widths.map((width, index) => ({
    x: area.x + sum(widths.slice(0, index)) + gap * index,
    width,
  }));
  const lined = rows.map((row) =>
    row.map((words, index) => builder.linesOf(words, widths[index] ?? 0, size)),
  );

  const [lineHeight, padding] = [size * LEADING, size * (head ? 0.45 : 0.15)];
  const linesIn = (row: Row<Line>): number => Math.max(head ? 1 : 0, ...row.map((cell) => cell.length));
  const heightOf = (row: Row<Line> | undefined): number =>
    row ? linesIn(row) * lineHeight + 2 * padding : 0;
  const pageHeight = sheets.bottom - MARGIN;
  const headRow = head ? lined.shift() : undefined;

  function placeRow(row: Row<Line>, onNewPage?: () => void): void {
    sheets.y += padding;
    for (let from = 0; from < linesIn(row); ) {
      if (sheets.need(lineHeight)) onNewPage?.();
      const count = Math.min(
        linesIn(row) - from,
        Math.max(1, Math.floor((sheets.bottom - sheets.y) / lineHeight)),
      );
      // Cell by cell, which is the order in which text is then selected.
      row.forEach((cell, index) => {
        cell.slice(from, from + count).forEach((line, offset) => {
          const style = { size, align: align[index] };
          sheets.add(...marksOfLine(line, columns[index] ?? area, sheets.y + offset * lineHeight, style));
        });
      });
      sheets.y += count * lineHeight;
      from += count;
    }
    sheets.y += padding;
  }

  function placeHead(): void {
    if (!headRow) return;
    placeRow(headRow);
    sheets.rule(area, INK, 0.8);
  }

  const repeatHead = heightOf(headRow) < pageHeight / 3 ? placeHead : undefined;
  const keptTogether = (row: Row<Line> | undefined): number =>
    heightOf(headRow) + heightOf(row) <= pageHeight ? heightOf(row) : 3 * lineHeight;
  sheets.need(heightOf(headRow) + keptTogether(lined[0]));
  placeHead();
  lined.forEach((row, index) => {
    // The last row leaves room for a total, which should not stand alone on a page.
    const after = head && index > 0 && index === lined.length - 1 ? 3 * lineHeight : 0;
    if (sheets.need(keptTogether(row) + after)) repeatHead?.();
    placeRow(row, repeatHead);
    if (head) sheets.rule(area);
  });
}

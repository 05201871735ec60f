import { quote } from "../../../runtime/engine/index.ts";
import { type Cell, isBlank, type SheetRow, textOf, unreadable } from "./sheet.ts";

/** The first that fits is a cell's shape. A year is apart from other numbers, since it may head a column of them. */
const SHAPES = [
  /^(19|20)\d\d$/,
  /^\d{1,4}([-/.])\d{1,2}\1\d{1,4}/,
  /^\d+:\d\d/,
  /^[-+(\p{Sc} ]*\d[\d.,' ]*[%)\p{Sc} ]*$/u,
  /^\S+@\S+\.\w+$/,
];

/** -1 for words, and for nothing. */
function shapeOf(cell: Cell | undefined): number {
  const text = textOf(cell).trim();
  return SHAPES.findIndex((shape) => shape.test(text));
}

/** Whether `lower` names columns that `upper` leaves unnamed, or the other way round, above the `record`. */
function isTwoRowHeader(upper: SheetRow, lower: SheetRow, record: SheetRow): boolean {
  const filled = (row: SheetRow, index: number): boolean => !isBlank(row.cells[index]);
  const only = (row: SheetRow, other: SheetRow): number[] =>
    [...record.cells.keys()].filter(
      (index) => filled(record, index) && filled(row, index) && !filled(other, index),
    );
  const [above, below] = [only(upper, lower), only(lower, upper)];
  // A title fills one cell.
  const isWide = upper.cells.filter((cell) => !isBlank(cell)).length > 1;
  const areWords = [...upper.cells, ...lower.cells].every((cell) => shapeOf(cell) <= 0);
  const headsValues = below.some((index) => shapeOf(record.cells[index]) > 0);
  return lower.number === upper.number + 1 && isWide && areWords && above.length > 0 && headsValues;
}

/** Refuses a row that is half of a header, or a record. `top` holds the file's first rows that are not empty. */
export function requireHeader(row: SheetRow, known: number, top: readonly SheetRow[]): void {
  const position = top.indexOf(row);
  for (const start of [position, position - 1]) {
    const [upper, lower, record] = [top[start], top[start + 1], top[start + 2]];
    if (upper && lower && record && isTwoRowHeader(upper, lower, record))
      throw unreadable((t) => t.sheet.twoRowHeader(upper.number, lower.number));
  }
  const below = top.slice(position + 1);
  if (known > 0 || below.length === 0) return;
  const value = row.cells.find((cell, index) => {
    const column = below.map(({ cells }) => cells[index]).filter((each) => !isBlank(each));
    return (
      shapeOf(cell) >= 0 &&
      column.length > 0 &&
      column.filter((each) => shapeOf(each) === shapeOf(cell)).length * 2 > column.length
    );
  });
  if (value) throw unreadable((t) => t.sheet.noHeader(row.number, quote(textOf(value))));
}

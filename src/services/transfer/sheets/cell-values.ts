import type { Reading } from "../../../common/field-types/definition.ts";
import { valueTypeOf } from "../../../common/field-types/index.ts";
import { readInput } from "../../../common/field-types/values.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import type { Convention, Side } from "./conventions.ts";
import { type Cell, type NumberCell, textOf, untypedText } from "./sheet.ts";

/** How one column is read. `convention` is there for numbers and dates. */
export interface ColumnForm {
  readonly type: FieldType;
  readonly timeZone: string;
  readonly convention: Convention | null;
  readonly side: Side;
}

/** A spreadsheet has rounded a number with more digits than this. */
const EXACT_WHOLE = /^-?\d{1,15}(\.|$)/;

/** How a spreadsheet shows, and saves in a CSV, a number of twelve digits or more. */
const CUT_DIGITS = /^\s*-?\d(?:[.,]\d{1,10})?E\+(?:1[1-9]|[2-9]\d)\s*$/;

export function hasCutDigits(cell: Cell): boolean {
  const text = untypedText(cell) ?? "";
  return text.includes("E+") && CUT_DIGITS.test(text);
}

/** A cell as a text field takes it. */
export function cellText(cell: Cell): string {
  if (typeof cell === "string") return cell;
  if (cell.kind === "moment" && cell.hidesTime) return cell.text.slice(0, 10);
  if (cell.kind === "moment") return cell.text.replace(/T00:00:00\.000$|(:00)?\.000$/, "").replace("T", " ");
  return cell.kind === "number" ? (cell.shown ?? cell.rounded ?? cell.text) : cell.text;
}

/** A cell as a reference takes it. The key 1200 is the same however its digits are grouped. */
export function keyTextOf(cell: Cell): string {
  const text = cellText(cell);
  return typeof cell === "object" && cell.kind === "number" && /^[1-9][\d.,]*$/.test(text) ? cell.text : text;
}

/** A cell's link, if that says more than its text. One whose text is an address means what it shows. */
export function linkOf(cell: Cell): string | null {
  if (typeof cell === "string" || !cell.link || /^\s*https?:\/\//i.test(cell.text)) return null;
  return cell.link;
}

/** Whether a number field drops zeros that the cell shows in front, as those of a postal code. */
export function losesZeros({ convention }: ColumnForm, cell: Cell): boolean {
  return convention?.subject === "numbers" && /^\s*0\d/.test(cellText(cell));
}

function readPlain({ type, timeZone }: ColumnForm, text: string, shown: string = text): Reading {
  return valueTypeOf(type).cells.fromFile(type, { text, shown }, timeZone);
}

/** The letters that a number's format adds, such as `kg`. An amount that has any but its currency's is of something else. */
export function lettersOf(cell: Cell): string | undefined {
  return typeof cell === "object" && cell.kind === "number" ? cell.shown?.match(/\p{L}+/u)?.[0] : undefined;
}

function readNumber(form: ColumnForm, convention: Convention, cell: NumberCell, text: string): Reading {
  const unit = cell.unit ?? (["money", "money in"].includes(form.type.kind) ? lettersOf(cell) : undefined);
  const [plain] = unit ? convention.readings(`${text} ${unit}`) : [text];
  return plain === null ? { problem: (t) => t.column.notNumber } : readPlain(form, plain);
}

/** What a cell is rounded to, if it is. A number that was typed keeps the places that it hides, if its field has them. */
export function roundingOf(form: ColumnForm, cell: Cell): string | null {
  const { convention } = form;
  if (typeof cell === "string" || cell.kind !== "number" || !cell.rounded) return null;
  const isKept =
    convention?.subject === "numbers" &&
    !cell.isCalculated &&
    "value" in readNumber(form, convention, cell, cell.text);
  return isKept ? null : cell.rounded;
}

function readByConvention(form: ColumnForm, convention: Convention, cell: Cell): Reading {
  const isNumber = convention.subject === "numbers";
  if (typeof cell === "object" && cell.kind === "number" && isNumber)
    return readNumber(form, convention, cell, roundingOf(form, cell) ?? cell.text);
  if (typeof cell === "object" && cell.kind === "moment" && !isNumber)
    return readPlain(
      form,
      convention.gregorian(form.type.kind === "date" && cell.hidesTime ? cellText(cell) : cell.text),
    );
  const readings = convention.readings(cellText(cell).trim());
  const reading = readings[form.side];
  if (reading !== null) return readPlain(form, reading);
  if (readings.some((each) => each !== null)) return { problem: (t) => t.column.unlikeTheRest };
  return { problem: (t) => (isNumber ? t.column.notNumber : t.column.notDate) };
}

/** Reads a cell that is not empty, for a field that holds neither records nor files. */
export function readCellAs(form: ColumnForm, cell: Cell): Reading {
  const { type, convention } = form;
  if (typeof cell === "object") {
    if (cell.kind === "error") return { problem: (t) => t.column.formulaFailed };
    if (cell.kind === "list") return readInput(type, cell.items);
    if (cell.kind === "number" && !convention && !EXACT_WHOLE.test(cell.text))
      return { problem: (t) => t.column.digitsLost };
  }
  const link = type.kind === "url" && linkOf(cell);
  if (link) return readPlain(form, link);
  return convention
    ? readByConvention(form, convention, cell)
    : readPlain(form, textOf(cell), cellText(cell));
}

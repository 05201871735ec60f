import type { Reading } from "../../../common/field-types/definition.ts";
import { valueTypeOf } from "../../../common/field-types/index.ts";
import { readInput } from "../../../common/field-types/values.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import type { Convention, Side } from "./conventions.ts";
import { type Cell, textOf } from "./sheet.ts";

/** How one column is read. `convention` is there for numbers and dates. */
export interface ColumnForm {
  readonly type: FieldType;
  readonly timeZone: string;
  readonly convention: Convention | null;
  readonly side: Side;
}

/** A spreadsheet has rounded a number with more digits than this. */
const EXACT_WHOLE = /^-?\d{1,15}(\.|$)/;

/** A cell as a text field, or a reference, takes it. */
export function cellText(cell: Cell): string {
  if (typeof cell === "string") return cell;
  if (cell.kind === "moment") return cell.text.replace(/T00:00:00\.000$|(:00)?\.000$/, "").replace("T", " ");
  return cell.kind === "number" ? (cell.shown ?? cell.text) : cell.text;
}

/** Whether a number field drops zeros that the cell shows in front, as those of a postal code. */
export function losesZeros({ convention }: ColumnForm, cell: Cell): boolean {
  return convention?.subject === "numbers" && /^\s*0\d/.test(cellText(cell));
}

function readPlain({ type, timeZone }: ColumnForm, text: string, shown: string = text): Reading {
  return valueTypeOf(type).cells.fromFile(type, { text, shown }, timeZone);
}

function readByConvention(form: ColumnForm, convention: Convention, cell: Cell): Reading {
  const isNumber = convention.subject === "numbers";

  if (typeof cell === "object" && cell.kind === (isNumber ? "number" : "moment"))
    return readPlain(form, cell.text);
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
  return convention
    ? readByConvention(form, convention, cell)
    : readPlain(form, textOf(cell), cellText(cell));
}

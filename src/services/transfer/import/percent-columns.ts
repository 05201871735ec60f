import type { ColumnForm } from "../sheets/cell-values.ts";
import type { Cell } from "../sheets/sheet.ts";
import type { Column } from "./columns.ts";

// A percent's cell needs its sign, since 12.5 could be an eighth or twelve and a half. These are the exceptions.

const SIGN = /[%％٪]/;

/** JSON holds values as the API does, where a percent is a fraction. */
export function formInJson(form: ColumnForm): ColumnForm {
  const { type } = form;
  return type.kind === "percent" ? { ...form, type: { ...type, kind: "decimal" }, convention: null } : form;
}

/** A sign in the header stands for one in each cell. */
export function withSignOfHeader({ header }: Column, { type }: ColumnForm, cell: Cell): Cell {
  if (type.kind !== "percent" || !SIGN.test(header)) return cell;
  if (typeof cell === "string") return SIGN.test(cell) ? cell : `${cell}%`;
  const isBare = cell.kind === "number" && !SIGN.test(cell.text + (cell.shown ?? ""));
  return isBare ? { ...cell, text: `${cell.text}%` } : cell;
}

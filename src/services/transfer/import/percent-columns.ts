import { type ColumnForm, cellText } from "../sheets/cell-values.ts";
import { type Cell, textOf } from "../sheets/sheet.ts";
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
  if (hasPercentSign(cell)) return cell;
  return typeof cell === "object" && cell.kind === "number"
    ? { ...cell, unit: cell.unit ?? "%" }
    : `${textOf(cell)}%`;
}

export function hasPercentSign(cell: Cell): boolean {
  return SIGN.test(cellText(cell));
}

/** A decimal takes 20% as 0.2. But one that is labelled as a percentage may be meant to hold 20. */
export function isDoubtfulPercent({ field }: Column, cell: Cell): boolean {
  return (
    field.type.kind === "decimal" &&
    /[%％٪]|per ?cent|pct|prozent|por ?cent/i.test(field.label) &&
    hasPercentSign(cell)
  );
}

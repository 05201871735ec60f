import { currencyColumnOf } from "../export/table.ts";
import { currenciesOf } from "../sheets/currency-signs.ts";
import { type Cell, type Sheet, textOf } from "../sheets/sheet.ts";
import type { Column } from "./columns.ts";

/** The code that the row gives for the currency of a `money in`: in that field's column, or in the one that an export adds. */
export function statedCurrency(
  { headers }: Sheet,
  columns: readonly Column[],
  { field }: Column,
  cells: readonly Cell[],
): string | null {
  const { type } = field;
  if (type.kind !== "money in") return null;
  const added = currencyColumnOf(field);
  const index = added
    ? headers.indexOf(added.label)
    : columns.find((each) => each.field.name === type.path[0])?.index;
  return (
    textOf(cells[index ?? -1])
      .trim()
      .toUpperCase() || null
  );
}

/** An amount's cell is refused for having a sign, unless its format only repeats the currency. */
export function withoutSignOf(currency: string | null, cell: Cell): Cell {
  if (currency === null || typeof cell === "string" || cell.kind !== "number" || !cell.unit) return cell;
  return currenciesOf(cell.unit).includes(currency) ? { ...cell, unit: undefined } : cell;
}

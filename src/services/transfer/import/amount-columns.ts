import type { Message } from "../../../common/i18n/server.ts";
import { memoized } from "../../../common/values/cache.ts";
import { pathRule } from "../../../language/model/currencies.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Path } from "../../../language/model/model.ts";
import { thisRecord } from "../../../language/rules/build.ts";
import { type LiveRecord, Problem, quote, type Transaction } from "../../../runtime/engine/index.ts";
import type { Access } from "../../../runtime/policy/access.ts";
import { masked } from "../../../runtime/policy/mask.ts";
import { currencyColumnOf } from "../export/table.ts";
import { currenciesOf } from "../sheets/currency-signs.ts";
import { type Cell, textOf } from "../sheets/sheet.ts";
import { ownFailure } from "./counts.ts";
import type { ReadRow, RowReading } from "./read-row.ts";

/** The code that the row gives for the currency of a `money in`: in that field's column, or in the one that an export adds. */
export function statedCurrency(
  { entity, sheet, columns }: RowReading,
  field: Field,
  cells: readonly Cell[],
): string | null {
  if (field.type.kind !== "money in") return null;
  const source = currencyColumnOf(field) ?? fieldOf(entity, String(field.type.path[0]));
  // The column of a formula is not among those that are read.
  const index = columns.find((each) => each.field === source)?.index ?? sheet.headers.indexOf(source.label);
  return textOf(cells[index]).trim().toUpperCase() || null;
}

const visibleCurrency = memoized((access: Access) =>
  memoized((entity: Entity) =>
    memoized((path: Path) =>
      masked(access, pathRule(access.model, thisRecord(entity.name), path), { readable: false }),
    ),
  ),
);

/** Refuses a row whose amount has been stored in another currency than the row says. */
export function requireStatedCurrencies(
  transaction: Transaction,
  record: LiveRecord,
  { currencies }: ReadRow,
): void {
  for (const [{ name, label, type }, stated] of currencies) {
    if (type.kind !== "money in") continue;
    const rule = visibleCurrency(transaction.access)(record.definition)(type.path);
    const actual = transaction.evaluate(rule, transaction.about(record)) as string | null;
    if (actual === null || actual === stated) continue;
    const detail: Message = (t) => t.field.sentence(label, t.field.otherCurrency(actual, quote(stated)));
    throw new Problem([ownFailure(transaction.model, "INVALID", detail, name)]);
  }
}

/** An amount's cell is refused for having a sign, unless its format only repeats the currency. */
export function withoutSignOf(currency: string | null, cell: Cell): Cell {
  if (currency === null || typeof cell === "string" || cell.kind !== "number" || !cell.unit) return cell;
  return currenciesOf(cell.unit).includes(currency) ? { ...cell, unit: undefined } : cell;
}

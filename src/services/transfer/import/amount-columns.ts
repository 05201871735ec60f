import type { Message } from "../../../common/i18n/server.ts";
import { memoized } from "../../../common/values/cache.ts";
import { numberReadings } from "../../../common/values/cells/numbers.ts";
import { pathRule } from "../../../language/model/currencies.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field, Path } from "../../../language/model/model.ts";
import { thisRecord } from "../../../language/rules/build.ts";
import { type LiveRecord, Problem, quote, type Transaction } from "../../../runtime/engine/index.ts";
import type { Access } from "../../../runtime/policy/access.ts";
import { masked } from "../../../runtime/policy/mask.ts";
import { currencyColumnOf } from "../export/table.ts";
import { currenciesOf, currencySignIn } from "../sheets/currency-signs.ts";
import { type Cell, textOf, untypedText } from "../sheets/sheet.ts";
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

/** What a row says of an amount's currency: in a column, and by a sign in the amount's own cell. */
export interface StatedCurrency {
  readonly code: string | null;
  readonly sign: string | null;
}

/** Refuses a row whose amount has been stored in another currency than the row says. */
export function requireStatedCurrencies(
  transaction: Transaction,
  record: LiveRecord,
  { currencies }: ReadRow,
): void {
  for (const [{ name, label, type }, { code, sign }] of currencies) {
    if (type.kind !== "money in") continue;
    const rule = visibleCurrency(transaction.access)(record.definition)(type.path);
    const actual = transaction.evaluate(rule, transaction.about(record)) as string | null;
    const currency = actual ?? code;
    const wrong = [code, sign].find(
      (each) => each && each !== currency && !currenciesOf(each).includes(currency ?? ""),
    );
    if (!wrong) continue;
    const detail: Message = (t) =>
      t.field.sentence(label, currency ? t.field.otherCurrency(currency, quote(wrong)) : t.field.bareAmount);
    throw new Problem([ownFailure(transaction.model, "INVALID", detail, name)]);
  }
}

/** The cell of a `money in` as a bare number, and the currency sign or code that its text or format had. */
export function splitSign({ type }: Field, cell: Cell): { bare: Cell; sign: string | null } {
  const unsigned = { bare: cell, sign: null };
  if (type.kind !== "money in") return unsigned;
  if (typeof cell === "object" && cell.kind === "number")
    return cell.unit && currenciesOf(cell.unit).length > 0
      ? { bare: { ...cell, shown: undefined, unit: undefined }, sign: cell.unit }
      : unsigned;
  const text = untypedText(cell)?.normalize("NFKC").trim() ?? "";
  const sign = currencySignIn(text);
  const isAmount = sign && numberReadings(text, [sign]).some((reading) => reading !== null);
  return isAmount ? { bare: text.replace(sign, "").trim(), sign } : unsigned;
}

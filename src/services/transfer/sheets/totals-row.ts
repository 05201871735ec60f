import { Decimal } from "../../../common/values/decimal.ts";
import { parseHours } from "../../../common/values/hours.ts";
import type { ColumnForm } from "./cell-values.ts";
import { type Cell, isBlank, type Sheet, type SheetRow, textOf, unreadable, untypedText } from "./sheet.ts";

const WORDS = "grand total|totals?|sum|summe|gesamt(summe)?|suma|totale|totaal";
const LABEL = new RegExp(`^(${WORDS}):?$`, "i");
const NEARLY_LABEL = new RegExp(`\\b(sub-?|zwischen)?(${WORDS})\\b`, "i");

type NumberColumn = {
  readonly index: number;
  readonly form: Pick<ColumnForm, "type" | "convention" | "side">;
};

function numberIn(cell: Cell | undefined, { convention, side }: NumberColumn["form"]): Decimal | null {
  const hours = parseHours(textOf(cell));
  if (hours !== null) return Decimal.of(hours);
  const text = untypedText(cell);
  return Decimal.parse((text === null ? textOf(cell) : convention?.readings(text.trim())[side]) ?? "");
}

/** Those of the columns in which `last` has the sum of the rows above, and the columns that those rows fill. */
async function sumsAbove(
  sheet: Sheet,
  last: SheetRow,
  columns: readonly NumberColumn[],
): Promise<{ summed: NumberColumn[]; filled: Set<number> }> {
  const sums = columns.map((column) => ({ ...column, sum: Decimal.ZERO, terms: 0 }));
  const filled = new Set<number>();
  for await (const batch of sheet.rows()) {
    for (const { cells } of batch.filter(({ number }) => number < last.number)) {
      for (const [index, cell] of cells.entries()) if (!isBlank(cell)) filled.add(index);
      for (const each of sums) {
        const number = numberIn(cells[each.index], each.form);
        if (number && number.units !== 0n) [each.sum, each.terms] = [each.sum.add(number), each.terms + 1];
      }
    }
  }
  const summed = sums.filter(({ index, form, sum, terms }) => {
    const stated = numberIn(last.cells[index], form);
    const places = Math.min(Math.max(stated?.scale ?? 0, 2), 6);
    return terms > 1 && stated?.round(places).compare(sum.round(places)) === 0;
  });
  return { summed, filled };
}

/**
 * The last row, if it says that it holds totals, and a number in it is the sum of its column. A customer may be called
 * Total, so the word alone is not enough. A row that adds up, and has no name or a doubtful one, is refused.
 */
export async function totalsRowOf(
  sheet: Sheet,
  last: SheetRow | undefined,
  columns: readonly NumberColumn[],
): Promise<SheetRow | undefined> {
  if (!last || sheet.isJson) return undefined;
  const numbers = columns.filter(
    ({ index, form }) =>
      (form.convention?.subject === "numbers" || form.type.kind === "duration") &&
      numberIn(last.cells[index], form),
  );
  const words = last.cells
    .filter((_, index) => !numbers.some((each) => each.index === index))
    .map((cell) => textOf(cell).trim())
    .filter((text) => !/^[\d.,%]*$/.test(text));
  const isLabelled = words.some((text) => LABEL.test(text));
  if (numbers.length === 0 || !(isLabelled || words.every((text) => NEARLY_LABEL.test(text))))
    return undefined;
  const { summed, filled } = await sumsAbove(sheet, last, numbers);
  if (summed.length === 0) return undefined;
  if (isLabelled) return last;
  const lacking = [...filled].filter((index) => isBlank(last.cells[index]));
  const isNameless =
    lacking.includes(Math.min(...filled)) || (lacking.length > 0 && summed.length === numbers.length);
  if (words.length > 0 || isNameless) throw unreadable((t) => t.sheet.maybeTotals(last.number));
  return undefined;
}

import { Decimal } from "../../../common/values/decimal.ts";
import { parseHours } from "../../../common/values/hours.ts";
import type { ColumnForm } from "./cell-values.ts";
import { type Cell, isBlank, type Sheet, type SheetRow, textOf, unreadable, untypedText } from "./sheet.ts";
import { isTotalLabel, mentionsTotal } from "./total-labels.ts";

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

/** The sums of some rows, and how many of them fill each column. */
class Sums {
  readonly #sums: { readonly column: NumberColumn; sum: Decimal; terms: number }[];
  readonly #filled = new Map<number, number>();
  #rows = 0;

  constructor(columns: readonly NumberColumn[]) {
    this.#sums = columns.map((column) => ({ column, sum: Decimal.ZERO, terms: 0 }));
  }

  add({ cells }: SheetRow): void {
    this.#rows++;
    for (const [index, cell] of cells.entries())
      if (!isBlank(cell)) this.#filled.set(index, (this.#filled.get(index) ?? 0) + 1);
    for (const each of this.#sums) {
      const number = numberIn(cells[each.column.index], each.column.form);
      if (number && number.units !== 0n) [each.sum, each.terms] = [each.sum.add(number), each.terms + 1];
    }
  }

  /** Whether none, some or all of the row's numbers are these sums. */
  statedBy({ cells }: SheetRow, fewestTerms = 2): "none" | "some" | "all" {
    const verdicts = this.#sums.flatMap(({ column, sum, terms }) => {
      const stated = numberIn(cells[column.index], column.form);
      const places = Math.min(Math.max(stated?.scale ?? 0, 2), 6);
      return stated ? terms >= fewestTerms && stated.round(places).compare(sum.round(places)) === 0 : [];
    });
    if (!verdicts.includes(true)) return "none";
    return verdicts.includes(false) ? "some" : "all";
  }

  /** Whether the row leaves empty the first column that these fill, any that they fill, and any that all of them fill. */
  gapsOf({ cells }: SheetRow): { first: boolean; any: boolean; usual: boolean } {
    const lacking = [...this.#filled].filter(([index]) => isBlank(cells[index]));
    return {
      first: isBlank(cells[Math.min(...this.#filled.keys())]),
      any: lacking.length > 0,
      usual: lacking.some(([, count]) => count === this.#rows),
    };
  }
}

/** Sums the rows above `last`. It refuses one that begins like a total, and is that of its group or of all above it. */
async function sumsAbove(sheet: Sheet, last: SheetRow, columns: readonly NumberColumn[]): Promise<Sums> {
  const [all, unlabelled] = [new Sums(columns), new Sums(columns)];
  const hasGroups = hasInnerTotals(sheet, last);
  let group = new Sums(columns);
  for await (const batch of sheet.rows()) {
    for (const row of batch.filter(({ number }) => number < last.number)) {
      all.add(row);
      if (!hasGroups) continue;
      if (!sheet.rowsLikeTotals?.has(row.number)) {
        group.add(row);
        unlabelled.add(row);
        continue;
      }
      const isStated = (sums: Sums): boolean =>
        sums.statedBy(row) === "all" || (sums.statedBy(row) === "some" && sums.gapsOf(row).usual);
      if ([group, unlabelled].some(isStated)) throw unreadable((t) => t.sheet.innerTotal(row.number));
      group = new Sums(columns);
    }
  }
  // Groups of one row each have subtotals that nothing else gives away.
  if (
    hasGroups &&
    all.statedBy(last) === "none" &&
    unlabelled.statedBy(last) === "all" &&
    sheet.rowsLikeTotals?.has(last.number)
  ) {
    const [first = last.number] = sheet.rowsLikeTotals;
    throw unreadable((t) => t.sheet.innerTotal(first));
  }
  return all;
}

/** Refuses subtotals that have no label. One row can be a sum by chance, so each row without a name must be one. */
async function refuseNamelessTotals(
  sheet: Sheet,
  last: SheetRow,
  columns: readonly NumberColumn[],
): Promise<void> {
  const { namelessRows, rowsLikeTotals } = sheet;
  const [first = last.number] = namelessRows ?? [];
  if (first === last.number) return;
  const named = new Sums(columns);
  let group = new Sums(columns);
  let addsSeveral = false;
  for await (const batch of sheet.rows()) {
    for (const row of batch) {
      if (namelessRows?.has(row.number)) {
        if ([group, named].every((sums) => sums.statedBy(row, 1) === "none")) return;
        addsSeveral ||= [group, named].some((sums) => sums.statedBy(row) === "all");
        group = new Sums(columns);
      } else if (!rowsLikeTotals?.has(row.number)) for (const sums of [group, named]) sums.add(row);
    }
  }
  if (addsSeveral) throw unreadable((t) => t.sheet.innerTotal(first));
}

function hasInnerTotals({ rowsLikeTotals = new Set() }: Sheet, last: SheetRow): boolean {
  return rowsLikeTotals.size > Number(rowsLikeTotals.has(last.number));
}

/**
 * The last row, if it says that it holds totals, and a number in it is the sum of its column. A customer may be called
 * Total, so the word alone is not enough. A row that adds up is refused if it has no name or a doubtful one,
 * or if it is a total with more rows under it. The sheet has been read once.
 */
export async function totalsRowOf(
  sheet: Sheet,
  last: SheetRow | undefined,
  columns: readonly NumberColumn[],
): Promise<SheetRow | undefined> {
  if (!last || sheet.isJson) return undefined;
  const summable = columns.filter(
    ({ form }) => form.convention?.subject === "numbers" || form.type.kind === "duration",
  );
  if (summable.length === 0) return undefined;
  await refuseNamelessTotals(sheet, last, summable);
  const numbers = summable.filter(({ index, form }) => numberIn(last.cells[index], form));
  const words = last.cells
    .filter((_, index) => !numbers.some((each) => each.index === index))
    .map((cell) => textOf(cell).trim())
    .filter((text) => !/^[\d.,%]*$/.test(text));
  const isLabelled = words.some(isTotalLabel);
  const mayBeTotal = numbers.length > 0 && (isLabelled || words.every(mentionsTotal));
  if (!mayBeTotal && !hasInnerTotals(sheet, last)) return undefined;
  const sums = await sumsAbove(sheet, last, summable);
  const stated = sums.statedBy(last);
  if (!mayBeTotal || stated === "none") return undefined;
  if (isLabelled) return last;
  const gaps = sums.gapsOf(last);
  if (words.length > 0 || gaps.first || (gaps.any && stated === "all"))
    throw unreadable((t) => t.sheet.maybeTotals(last.number));
  return undefined;
}

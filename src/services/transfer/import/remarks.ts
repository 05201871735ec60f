import type { Message } from "../../../common/i18n/server.ts";
import { quote } from "../../../runtime/engine/index.ts";
import { type ColumnForm, cellText, linkOf, losesZeros, roundingOf } from "../sheets/cell-values.ts";
import type { Cell } from "../sheets/sheet.ts";
import type { Column } from "./columns.ts";
import { hasPercentSign } from "./percent-columns.ts";

/** A difference below this share of a number is the noise of binary arithmetic. */
const NOISE = 1e-10;

type Remark = "rounded" | "linkDropped" | "zerosDropped" | "asFraction";

/** A spreadsheet makes a link of any address that is typed, which says nothing more. */
function isLinkToItself(text: string, link: string): boolean {
  const bare = (address: string): string =>
    address.toLowerCase().replace(/^(mailto:|tel:|https?:\/\/)|\/$|\s/g, "");
  return bare(text) === bare(link);
}

function remarksOn(form: ColumnForm, cell: Cell): Remark[] {
  const remarks: Remark[] = [];
  if (losesZeros(form, cell)) remarks.push("zerosDropped");
  if (form.type.kind === "decimal" && hasPercentSign(cell)) remarks.push("asFraction");
  if (typeof cell === "string") return remarks;
  const [link, rounded, exact] = [linkOf(cell), roundingOf(form, cell), Number(cell.text)];
  if (link && form.type.kind !== "url" && !isLinkToItself(cell.text, link)) remarks.push("linkDropped");
  if (rounded && Math.abs(Number(rounded) - exact) > NOISE * Math.max(Math.abs(exact), 1))
    remarks.push("rounded");
  return remarks;
}

/** Notes what a column's cells hold that will not be stored, in all its rows and not only the previewed ones. */
export class ColumnRemarks {
  readonly column: Column;
  readonly #form: ColumnForm;
  readonly #found = new Map<Remark, { row: number; text: string; count: number }>();

  constructor(column: Column, form: ColumnForm) {
    this.column = column;
    this.#form = form;
  }

  see(cell: Cell, row: number): void {
    for (const remark of remarksOn(this.#form, cell)) {
      const first = this.#found.get(remark) ?? { row, text: cellText(cell), count: 0 };
      first.count++;
      this.#found.set(remark, first);
    }
  }

  get notes(): Message[] {
    const { header } = this.column;
    return [...this.#found].map(
      ([remark, { row, text, count }]) =>
        (t) =>
          `${t.column.remarks[remark](header, quote(text), row)} ${t.column.cellsLikeIt(count)}`,
    );
  }
}

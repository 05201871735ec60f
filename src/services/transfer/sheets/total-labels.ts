import { isBlank, type SheetRow, textOf } from "./sheet.ts";

/** What spreadsheets, and those who use them, call a total. */
const WORDS = [
  "grand total|totals?|sum|summe|gesamt(?:summe|ergebnis|betrag)?|insgesamt|suma|total g[eé]n[eé]ral|total geral",
  "totale|totaal|eindtotaal|totalt|summa|i alt|yhteensä|razem|celkem|spolu|összesen|ukupno|toplam|σύνολο",
  'итого|всего|разом|合計|合计|總計|总计|総計|합계|총계|รวม|المجموع|الإجمالي|סה["״]כ',
].join("|");
const DOUBTFUL = "balance|saldo|ergebnis|小計|小计|소계";

const LABEL = new RegExp(`^(?:${WORDS}) ?[:：]?$`, "iu");
const NEARLY_LABEL = new RegExp(`(?<!\\p{L})(?:(?:sub|zwischen)?(?:${WORDS})|${DOUBTFUL})(?!\\p{L})`, "iu");

const LONGEST_LABEL = 80;

export function isTotalLabel(text: string): boolean {
  return LABEL.test(text);
}

/** As `Subtotal` and `Total North` do, and a customer's name may. */
export function mentionsTotal(text: string): boolean {
  return text.length <= LONGEST_LABEL && NEARLY_LABEL.test(text);
}

/** `first` is the table's first column. A currency's code is too short to be a word. */
export function isNameless({ cells }: SheetRow, first: number): boolean {
  return isBlank(cells[first]) && !cells.some((cell) => /\p{L}{4}/u.test(textOf(cell)));
}

/** Asked of every row, so it looks at the first filled cell alone. */
export function beginsLikeTotal({ cells }: SheetRow): boolean {
  return mentionsTotal(textOf(cells.find((cell) => !isBlank(cell))));
}

import { currencySigns } from "../../../common/values/cells/numbers.ts";
import { currenciesOf, currencySignIn } from "../sheets/currency-signs.ts";
import { type Cell, type Sheet, textOf } from "../sheets/sheet.ts";

export const MONEY_HEADER: RegExp =
  /\b(price|amount|total|cost|fee|salary|balance|budget|revenue|freight|tax|preis|betrag|precio|importe)\b/i;

const AMOUNT = /^[-(]?([^\d\s.,(-]{1,3}\.?)? {0,30}[-(]?\d[\d.,'\s]*([^\d\s)]{1,3})?\)?$/;

/** The currency that an amount is written with. Letters need more to go by, since `PEN 12` may be an article's code. */
export function signOfCell(cell: Cell, header: string): string | undefined {
  if (typeof cell === "object" && cell.kind === "number") return cell.unit === "%" ? undefined : cell.unit;
  const text = textOf(cell).trim();
  const [, before, after] = AMOUNT.exec(text) ?? [];
  const written = before ?? after;
  const isLikely =
    written && (/\p{Sc}/u.test(written) || MONEY_HEADER.test(header) || /[.,]\d\d\b/.test(text));
  return isLikely ? currencySignIn(text) : undefined;
}

/** As in `Price (EUR)` and `Cost €`. */
export function signOfHeader(header: string): string | undefined {
  const [, bracketed] = /[([](.{1,3})[)\]]/.exec(header) ?? [];
  const isLikely = /\p{Sc}/u.test(header) || MONEY_HEADER.test(header);
  return currencySignIn(bracketed ?? (isLikely ? header.replace(/^\p{L}+/u, "") : ""));
}

export function isSignOf(sign: string, { locale, currency }: { locale: string; currency: string }): boolean {
  return currencySigns(locale, currency).some((own) => own.normalize("NFKC") === sign);
}

/** The file's currency, by the first sign in its cells or else in its headers, with a note if that could be another's. */
export async function currencyOf(sheet: Sheet): Promise<{ currency?: string; notes: string[] }> {
  const isKnown = (sign: string | undefined): boolean => sign !== undefined && currenciesOf(sign).length > 0;
  let sign: string | undefined;
  for await (const batch of sheet.rows()) {
    for (const { cells } of batch)
      sign ??= cells.map((cell, index) => signOfCell(cell, sheet.headers[index] ?? "")).find(isKnown);
    if (sign) break;
  }
  sign ??= sheet.headers.map(signOfHeader).find(isKnown);
  const [currency, ...others] = sign ? currenciesOf(sign) : [];
  const isShared = others.length > 0 && sign !== "£";
  return {
    currency,
    notes: isShared ? [`${sign} is taken for ${currency}. If it is another, change the Currency.`] : [],
  };
}

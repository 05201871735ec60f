import { currencySigns } from "../../../common/values/cells/numbers.ts";
import { CURRENCIES } from "../../../common/values/currencies.ts";

/** What a sign that several currencies share most likely stands for. */
const COMMONEST = ["USD", "EUR", "GBP", "JPY", "INR", "KRW", "SEK"];

let codesBySign: Map<string, string[]> | undefined;

/** The currencies that this sign or code may stand for, the likeliest first. */
export function currenciesOf(sign: string): readonly string[] {
  if (!codesBySign) {
    codesBySign = new Map();
    for (const code of new Set([...COMMONEST, ...CURRENCIES]))
      for (const each of new Set(currencySigns("en", code)))
        codesBySign.set(each, [...(codesBySign.get(each) ?? []), code]);
  }
  return codesBySign.get(sign) ?? [];
}

/** A single letter counts only in front of an amount, as in `R 12` or `R12.50`: `12 L` is litres, and `P012` a code. */
const SIGN = /[A-Z]{0,2}\p{Sc}|\p{L}{2,}|[円元원]|р\.|(?<=^[-(]?)[A-Z](?= +[-(]?(?!0\d)\d|-?\d+[., ]\d\d)/gu;

/** The first currency sign or code in a text. */
export function currencySignIn(text: string): string | undefined {
  return text
    .normalize("NFKC")
    .match(SIGN)
    ?.find((word) => /\p{Sc}/u.test(word) || (word.length <= 3 && currenciesOf(word).length > 0));
}

import { RecentCache } from "../cache.ts";
import { Decimal } from "../decimal.ts";
import { withoutUnseen, withPlainDigits } from "../text.ts";

export type DecimalMark = "." | ",";

/** What a text means if its decimal mark is a point, and if it is a comma: plain numbers, or null. */
export type NumberReadings = readonly [string | null, string | null];

/** Digits in threes (or, as in India, twos before the last three), with one mark throughout. */
const GROUPED = /^[1-9]\d{0,2}([.,' ])(?:(?:\d{3}\1)*|(?:\d\d\1)*)\d{3}$/;
const WHOLE = /^(?:0|-?[1-9]\d{0,30})$/;
const POINTED = /^-?(?:0|[1-9]\d{0,30})\.(?:\d\d?|\d{4,30})$/;
const SIGNED = /^ *(?:(-)|\+)? *([\d.,' ]*\d)(e[+-]?\d{1,2})? *$/i;
const MAX_LENGTH = 100;

/** What spreadsheets write for a currency in its own country. */
const LOCAL_SIGNS: Readonly<Record<string, readonly string[]>> = {
  BGN: ["лв.", "лв"],
  CHF: ["SFr.", "SFr", "Fr.", "Fr"],
  CNY: ["元"],
  JPY: ["円"],
  KRW: ["원"],
  RUB: ["руб.", "руб", "р."],
  TRY: ["TL"],
  UAH: ["грн.", "грн"],
};

const marks = new RecentCache<DecimalMark>(50);
const signs = new RecentCache<readonly string[]>(50);

export function decimalMarkOf(locale: string): DecimalMark {
  return marks.get(locale, () => (new Intl.NumberFormat(locale).format(1.5).includes(",") ? "," : "."));
}

/** The currency's code and signs, longest first. */
export function currencySigns(locale: string, currency: string): readonly string[] {
  return signs.get(`${locale} ${currency}`, () =>
    (["symbol", "narrowSymbol", "code"] as const)
      .flatMap((currencyDisplay) =>
        new Intl.NumberFormat(locale, { style: "currency", currency, currencyDisplay }).formatToParts(1),
      )
      .flatMap(({ type, value }) => (type === "currency" ? value : []))
      .concat(LOCAL_SIGNS[currency] ?? [])
      .sort((a, b) => b.length - a.length),
  );
}

function withMark(digits: string, mark: DecimalMark): string | null {
  const [whole = "", fraction = "0", ...more] = digits.split(mark);
  const isSound = (/^\d*$/.test(whole) || GROUPED.test(whole)) && /^\d+$/.test(fraction);
  return isSound && more.length === 0 ? `0${whole.replace(/\D/g, "")}.${fraction}` : null;
}

/** `allowedSigns` may stand before or after it. A minus may follow it, or brackets stand for one. */
export function numberReadings(text: string, allowedSigns: readonly string[]): NumberReadings {
  if (WHOLE.test(text)) return [text, text];
  if (POINTED.test(text)) return [text, null];
  if (text.length > MAX_LENGTH) return [null, null];
  let rest = withPlainDigits(withoutUnseen(text)).replaceAll("٫", ".").replaceAll("٬", ",");
  rest = rest.replace(/\s/g, " ").trim().replace(/[−–]/g, "-").replaceAll("’", "'");
  const bare = rest.replace(/^[(+-]|[)-]$/g, "");
  const sign = allowedSigns.map(withPlainDigits).find((one) => bare.endsWith(one) || bare.startsWith(one));
  if (sign) rest = rest.replace(sign, "").trim();
  // An accounting format shows zero as a dash beside the sign.
  if (sign && rest === "-") return ["0", "0"];
  // In `12,-` the dash stands for no cents.
  rest = rest.replace(/(\d)[.,]--?$/, "$1").replace(/^\((.*)\)$|^(.*\d) ?-$/, "-$1$2");
  const [, minus = "", digits, exponent = ""] = SIGNED.exec(rest) ?? [];
  const read = (mark: DecimalMark): string | null => {
    const plain = digits === undefined ? null : withMark(digits, mark);
    return plain && (Decimal.parse(minus + plain + exponent)?.toString() ?? null);
  };
  return [read("."), read(",")];
}

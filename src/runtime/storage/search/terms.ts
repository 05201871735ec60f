import { memoized } from "../../../common/values/cache.ts";
import { dateReadings, firstOfDate } from "../../../common/values/cells/dates.ts";
import { currencySigns, decimalMarkOf, numberReadings } from "../../../common/values/cells/numbers.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { dateOfInstant } from "../../../common/values/time.ts";
import type { Model } from "../../../language/model/model.ts";
import { isCurrencySign, lettersOf, shownDay } from "./locale-forms.ts";
import {
  LEAST_PHONE_DIGITS,
  LOCAL_PHONE_DIGITS,
  MOST_PHONE_DIGITS,
  nameToken,
  numberToken,
  type Phrase,
  phoneDigits,
  phoneToken,
} from "./tokens.ts";
import { fold, plainWords, soughtBigrams, splitWords, withBigrams, withoutLeadingZeros } from "./words.ts";

/**
 * All that one word of a search may mean. A phone number, an amount or a date can take several words,
 * each of which then also stands for the whole.
 */
export interface SearchTerm {
  /** For the index, and for the labels of choices. Any one is enough. */
  readonly phrases: readonly Phrase[];
  /** As `plainWords` gives them, for a text that is in no index. */
  readonly words: string;
  /** Whether those must be all of the text. */
  readonly isWhole: boolean;
  readonly number: Decimal | null;
  /** Whether the number has a sign, a mark or a separator, and so is no mere run of digits. */
  readonly isAmount: boolean;
  readonly day: string | null;
}

export interface SearchTerms {
  readonly each: readonly SearchTerm[];
  /** The whole search, as the name of a record. */
  readonly name: SearchTerm;
}

type Settings = Pick<Model, "locale" | "currency" | "timeZone">;
type Reading = Partial<Omit<SearchTerm, "words" | "isWhole">>;

/** A token that no value has. */
const NOTHING = "∅ ";

/** The most words of a date with its time, or of an amount. */
const LONGEST_RUN = 8;

const PHONE_PIECE = /^\+?[\d()./\p{Pd}\u2212]+$/u;

/** Digits and marks, between what may be a currency's sign, a percent sign or a minus. */
const AMOUNT =
  /^([\p{L}\p{Sc}%٪(+−./ -]*?)((?:(?<!\p{L})[.,])?\d(?:[^\p{L}]*\d)?)(?:[.,]--?)?([\p{L}\p{Sc}%٪)−./ -]*)$/u;

export function termOfPhrases(phrases: readonly Phrase[]): SearchTerm {
  const given = phrases.length > 0 ? [...new Set(phrases)] : [NOTHING];
  return { phrases: given, words: "", isWhole: false, number: null, isAmount: false, day: null };
}

function asText(piece: string): Reading {
  const words = splitWords(fold(piece));
  const plain = withoutLeadingZeros(words);
  // `INV-0742` is INV-00742, but not INV-07421.
  const repadded = plain !== words && words.includes(" ") ? [`${withBigrams(plain)} `] : [];
  return { phrases: words === "" ? [] : [soughtBigrams(words), ...repadded] };
}

function asPhone(written: string): Reading {
  const digits = phoneDigits(written);
  // Zeros in front may be dialled first, or be part of the number's ending.
  const runs = [digits, written.replace(/\D/g, "")].filter(
    ({ length }) => length >= LEAST_PHONE_DIGITS && length <= MOST_PHONE_DIGITS,
  );
  // A country's code has up to three digits, and the record may have the number without it.
  const national = /^\(?(\+|00)/.test(written) ? [1, 2, 3].map((length) => digits.slice(length)) : [];
  const all = [...runs, ...national.filter(({ length }) => length >= LOCAL_PHONE_DIGITS)];
  return { phrases: all.map(phoneToken) };
}

function asNumber(written: string, { locale, currency }: Settings): Reading {
  const [, before = "", middle, after = ""] = AMOUNT.exec(fold(written)) ?? [];
  // Zeros in front make it a code.
  if (!middle || /^0\d/.test(middle)) return {};
  const letters = lettersOf(written);
  const isOwnSign = (sign: string): boolean => fold(lettersOf(sign)) === fold(letters);
  if (letters && !currencySigns(locale, currency).some(isOwnSign) && !isCurrencySign(letters, locale))
    return {};
  const minus = /[-−]|\(.*\)/.test(before + after) ? "-" : "";
  const digits = minus + middle.replace("٫", decimalMarkOf(locale)).replaceAll("٬", "");
  const [byPoint, byComma] = numberReadings(digits, []);
  const plain = decimalMarkOf(locale) === "." ? (byPoint ?? byComma) : (byComma ?? byPoint);
  const number = plain === null ? null : Decimal.parse(plain);
  if (!number) return {};
  // 12 begins 12.75, but 12.00 does not.
  const phrase = numberToken(number) + (/\.\d*0$/.test(plain ?? "") || /[.,]\d?0$/.test(digits) ? " " : "");
  return { phrases: [phrase], number, isAmount: !/^\d+$/.test(written) };
}

function asDate(written: string, { locale, timeZone }: Settings): Reading {
  // A date has a year of four digits, or two separators.
  if (/^\d+$/.test(written) || !/\d{4}|\d[./-]\d+[./-]\d/.test(fold(written))) return {};
  const [dayFirst, monthFirst] = dateReadings(written, locale);
  const isAmbiguous = dayFirst && monthFirst && dayFirst !== monthFirst;
  const read = isAmbiguous && firstOfDate(locale) === "month" ? monthFirst : (dayFirst ?? monthFirst);
  const date = read ?? shownDay(written, locale);
  if (!date) return {};
  return { day: date.endsWith("Z") ? dateOfInstant(date, timeZone) : date.slice(0, 10) };
}

/** For each word, the readings of the runs of words that it is in, with the longer after the shorter. */
function readingsOf(pieces: readonly string[], settings: Settings): Reading[][] {
  const readings = pieces.map((piece) => [asText(piece)]);
  if (!pieces.some((piece) => /\p{N}/u.test(piece))) return readings;
  const isPhone = pieces.map((piece) => PHONE_PIECE.test(fold(piece)));
  for (let length = 1; length <= pieces.length; length++) {
    for (let start = 0, end = length; end <= pieces.length; start++, end++) {
      const written = pieces.slice(start, end).join(" ");
      const isAlone = length === 1 || !(isPhone[start - 1] || isPhone[end]);
      const found = [
        ...(isAlone && isPhone.slice(start, end).every(Boolean) ? [asPhone(fold(written))] : []),
        ...(length <= LONGEST_RUN ? [asNumber(written, settings), asDate(written, settings)] : []),
      ];
      for (const own of readings.slice(start, end)) own.push(...found);
    }
  }
  return readings;
}

function readTerms(pieces: readonly string[], settings: Settings): SearchTerms {
  const each = readingsOf(pieces, settings).map(
    (readings, position): SearchTerm => ({
      ...Object.assign(termOfPhrases([]), ...readings),
      phrases: termOfPhrases(readings.flatMap(({ phrases = [] }) => phrases)).phrases,
      words: plainWords(pieces[position] ?? ""),
    }),
  );
  const whole = pieces.join(" ");
  const words = plainWords(whole);
  const reading = /\p{N}/u.test(whole) ? { ...asNumber(whole, settings), ...asDate(whole, settings) } : {};
  const names = reading.number ? [words, numberToken(reading.number)] : [words];
  const phrases = names.map((name) => `${nameToken(name)} `);
  return { each, name: { ...termOfPhrases([]), ...reading, phrases, words, isWhole: true } };
}

/** Worked out once for a request, however many parameters ask. */
export const termsOf: (model: Model) => (pieces: readonly string[]) => SearchTerms = memoized(
  (model: Model) => memoized((pieces: readonly string[]) => readTerms(pieces, model)),
);

import { RecentCache } from "../../../common/values/cache.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { formatHours } from "../../../common/values/format.ts";
import { percentageOf } from "../../../common/values/percent.ts";
import type { SqlValue } from "../database.ts";
import { fold, splitWords, withBigrams, withoutLeadingZeros } from "./words.ts";

// What the index holds for one value: its words, then the other ways in which it may be typed. Tokens that are not
// words begin with a sign that no word holds.

/**
 * How a column is read: the kind of its values, what they are to the record, and a number's places. It is one text,
 * so that it can be stored in the shape and passed through SQL.
 */
export type Form = `${IndexedKind} ${Role} ${number}`;

export type IndexedKind = "words" | "phone" | "number" | "percent" | "hours";

/** A record comes first when one of its names is searched for whole. A sequence's counter is one too. */
export type Role = "value" | "name" | "sequence";

/** Tokens in a row, with a space between each two. The last need only begin a token, unless a space follows it. */
export type Phrase = string;

/** Keeps a phrase from running on into the next spelling. */
const GAP = " ¦ ";

/** A phone number is found by any run of this many of its digits. */
export const LEAST_PHONE_DIGITS = 4;
export const MOST_PHONE_DIGITS = 17;

/** In other texts, only by as many as a local number has. */
export const LOCAL_PHONE_DIGITS = 7;

/** A run of digits may be several numbers, as in `030 1234567 / 030 7654321`. A longer one is taken for data. */
const MOST_RUN_DIGITS = 3 * MOST_PHONE_DIGITS;

const DIGIT_RUN = /\d(?:[ ()./\p{Pd}\u2212]{0,3}\d){6,}/gu;

export function numberToken(number: Decimal): string {
  const [whole, fraction = ""] = number.abs().toString().split(".");
  return `¤${whole}·${fraction.replace(/0+$/, "")}`;
}

export function phoneToken(digits: string): string {
  return `☎${digits}`;
}

/** Without the zeros that are dialled first, or the `(0)` that is written after a country's code. */
export function phoneDigits(folded: string): string {
  return folded.replace("(0)", "").replace(/\D/g, "").replace(/^0+/, "");
}

/** An FNV-1a hash. It only ranks records that match anyway, so a collision does no harm. */
export function nameToken(plainWords: string): string {
  let hash = 0x811c9dc5;
  for (let index = 0; index < plainWords.length; index++)
    hash = Math.imul(hash ^ plainWords.charCodeAt(index), 0x1000193);
  return `≡${(hash >>> 0).toString(36)}`;
}

/** Each ending of the number, so that a national or local one is found inside it. */
function phoneTokens(written: string, leastDigits: number): string[] {
  const digits = phoneDigits(written);
  const count = digits.length > MOST_RUN_DIGITS ? 0 : digits.length - leastDigits + 1;
  return Array.from({ length: count }, (_, start) =>
    phoneToken(digits.slice(start, start + MOST_PHONE_DIGITS)),
  );
}

/** The last group of digits that is padded, or else that is no year. */
function counterOf(words: string): string {
  const groups = words.match(/\d+/g) ?? [];
  const counter =
    groups.findLast((each) => each.startsWith("0")) ?? groups.findLast((each) => !/^20\d\d$/.test(each));
  return withoutLeadingZeros(counter ?? groups.at(-1) ?? "");
}

function textSpellings(text: string, kind: IndexedKind, role: Role): string[] {
  const folded = fold(text);
  const words = splitWords(folded);
  const spellings = [withBigrams(words)];
  const isPadded = words.includes("0") && /(?<![^ ])0\d/.test(words);
  if (isPadded) {
    for (const piece of folded.split(/\s+/))
      if (/(?<!\d)0\d/.test(piece)) spellings.push(withBigrams(withoutLeadingZeros(splitWords(piece))));
  }
  if (kind === "phone") spellings.push(...phoneTokens(folded, LEAST_PHONE_DIGITS));
  for (const run of kind === "phone" ? [] : (folded.match(DIGIT_RUN) ?? []))
    spellings.push(...phoneTokens(run, LOCAL_PHONE_DIGITS));
  if (role !== "value") spellings.push(nameToken(isPadded ? withoutLeadingZeros(words) : words));
  if (role === "sequence") spellings.push(nameToken(counterOf(words)));
  return spellings;
}

function spellingsOf(stored: NonNullable<SqlValue>, kind: IndexedKind, role: Role, places: number): string[] {
  switch (kind) {
    case "words":
    case "phone":
      return textSpellings(String(stored), kind, role);
    case "hours":
      return textSpellings(formatHours(Number(stored)), kind, role);
    case "number":
    case "percent": {
      const value =
        typeof stored === "bigint" ? new Decimal(stored, places) : (Decimal.parse(String(stored)) as Decimal);
      const shown = kind === "percent" ? percentageOf(value) : value;
      const token = numberToken(shown);
      // A title is typed digit by digit, so its beginning must find it too.
      return role === "value" ? [token] : [token, splitWords(shown.toString()), nameToken(token)];
    }
  }
}

const forms = new RecentCache<readonly string[]>(200);

/** Each with a space before and after it. */
export function tokensOf(form: Form, stored: SqlValue): string | null {
  if (stored === null) return null;
  const [kind, role, places] = forms.get(form, () => form.split(" "));
  return ` ${spellingsOf(stored, kind as IndexedKind, role as Role, Number(places)).join(GAP)} `;
}

export function holdsPhrase(tokens: string | null, phrases: readonly Phrase[]): boolean {
  return tokens !== null && phrases.some((phrase) => tokens.includes(` ${phrase}`));
}

/** Text that every value with one of the phrases holds once it is folded. It is empty if there is none. */
export function commonText([phrase = "", ...others]: readonly Phrase[]): string {
  if (others.length > 0 || !/^[\p{L}\p{N}]/u.test(phrase)) return "";
  const longest = [...(phrase.split(" ").toSorted((a, b) => b.length - a.length)[0] ?? "")];
  // The two characters of a bigram may stand apart.
  return longest.slice(0, longest.length > 2 ? undefined : 1).join("");
}

/** Gives what `holdsPhrase` does of a value's tokens. Most texts are settled without making those. */
export function matcherOf(phrases: readonly Phrase[]): (form: Form, stored: SqlValue) => boolean {
  const needed = commonText(phrases);
  const isPlainWord = phrases.length === 1 && /^[a-z]+$/.test(needed) && needed === phrases[0];
  return (form, stored) => {
    if (needed !== "" && typeof stored === "string") {
      const folded = fold(stored);
      const start = folded.indexOf(needed);
      if (start < 0) return false;
      if (isPlainWord && (start === 0 || folded[start - 1] === " ")) return true;
    }
    return holdsPhrase(tokensOf(form, stored), phrases);
  };
}

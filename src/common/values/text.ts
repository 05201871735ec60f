const FIRST_SURROGATE = 0xd800;
const LAST_SURROGATE = 0xdfff;

/** Surrogates stand for the highest code points, though their own values are not the highest. */
function rank(unit: number): number {
  return unit >= FIRST_SURROGATE && unit <= LAST_SURROGATE ? unit + 0x10000 : unit;
}

/** By code point, as databases order UTF-8. JavaScript's `<` goes by UTF-16 unit, which differs. */
export function compareText(left: string, right: string): -1 | 0 | 1 {
  if (left === right) return 0;
  const shared = Math.min(left.length, right.length);
  for (let index = 0; index < shared; index++) {
    const difference = rank(left.charCodeAt(index)) - rank(right.charCodeAt(index));
    if (difference !== 0) return difference < 0 ? -1 : 1;
  }
  return left.length < right.length ? -1 : 1;
}

/** In code points. */
export function textLength(text: string): number {
  let length = 0;
  for (const _ of text) length++;
  return length;
}

/** Whether a database gives it back unchanged: it has no NUL and no half of a surrogate pair. */
export function isStorableText(text: string): boolean {
  return !text.includes("\0") && !/\p{Surrogate}/u.test(text);
}

/** No language has such a run of marks, and the time that it takes to order them grows with the square of their number. */
const ENDLESS_MARKS = /\p{M}{64}/u;

/** With each accent joined to its letter (NFC). */
export function composed(text: string): string {
  return /[\u0300-\uffff]/.test(text) && !ENDLESS_MARKS.test(text) ? text.normalize("NFC") : text;
}

/** Any kind of space or line break, those of no width too. */
const PADDING = /[\s\u0085\u200b\u2060]/;
const VISIBLE = /[^\s\u0085\p{Default_Ignorable_Code_Point}]/u;

/** A text as a field takes it: composed, and without padding if it is of one line. Null if it shows nothing. */
export function tidied(text: string, isOneLine: boolean): string | null {
  if (!VISIBLE.test(text)) return null;
  let [start, end] = [0, text.length];
  while (isOneLine && PADDING.test(text.charAt(start))) start++;
  while (isOneLine && PADDING.test(text.charAt(end - 1))) end--;
  return composed(text.slice(start, end));
}

/** Soft hyphens, spaces of no width and direction marks. Joiners are not among them, since they change how a word is spelt. */
const UNSEEN = /[\u00ad\u200b\u2060\ufeff\p{Bidi_Control}]/gu;

export function withoutUnseen(text: string): string {
  return text.replace(UNSEEN, "");
}

/** With full-width digits, letters and signs, and Arabic digits, as those of ASCII. */
export function withPlainDigits(text: string): string {
  return text
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[\u0660-\u0669\u06f0-\u06f9]/g, (digit) => String(digit.charCodeAt(0) % 16));
}

/**
 * The same for texts that differ only in letter case, in spacing, or in how their accents are encoded. By way of
 * upper case, ß is ss, and both sigmas and the Turkish i's are one letter. Unique keys are stored in this form, so
 * a change here needs an upgrade step.
 */
export function caselessKey(text: string): string {
  const lower = composed(withoutUnseen(text)).toLowerCase().toUpperCase().toLowerCase();
  return composed(lower.replaceAll("i\u0307", "i"))
    .replace(/[\s\u0085]+/g, " ")
    .trim();
}

/** Without accents and in lower case, for matching what someone typed. */
export function folded(text: string): string {
  return text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
}

const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{Emoji_Presentation}\uff01-\uff60]/gu;

/** The width in a terminal, or in any font of fixed width. */
export function columnsOf(text: string): number {
  return [...text.replace(/\p{Mn}/gu, "").replace(WIDE, "  ")].length;
}

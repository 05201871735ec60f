// How any text becomes words, for records and for searches alike. The stored indexes depend on it, so a change to what
// it gives needs an upgrade step that rebuilds them.

/** Accents, the vowel points of Hebrew and Arabic, and characters that take no room. */
export const IGNORED: RegExp =
  // biome-ignore lint/suspicious/noMisleadingCharacterClass: each mark is meant by itself
  /[\u00ad\u0300-\u036f\u0591-\u05bd\u05bf\u05c1\u05c2\u061c\u0640\u064b-\u065f\u0670\u200c-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]/gu;

/** The zeros of the Arabic, Persian, Devanagari, Bengali, Thai and Burmese digits, which some locales show. */
const ZEROS = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0x1040];

/** What Unicode does not take apart, and how it is typed on a keyboard that lacks it. */
export const FOLDS: ReadonlyMap<string, string> = new Map([
  ..."ß:ss æ:ae œ:oe þ:th ð:d đ:d ħ:h ı:i ł:l ŋ:n ø:o ŧ:t ə:e ς:σ ʻ:' ʼ:'"
    .split(" ")
    .map((pair) => pair.split(":") as [string, string]),
  ...ZEROS.flatMap((zero) =>
    Array.from({ length: 10 }, (_, digit): [string, string] => [
      String.fromCodePoint(zero + digit),
      String(digit),
    ]),
  ),
]);
const FOLDED = new RegExp(`[${[...FOLDS.keys()].join("")}]`, "gu");

/** Scripts that put no space between words, and Korean, which joins nouns and particles. */
const UNSPACED = ["Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"];
const OF_UNSPACED = `[${UNSPACED.map((script) => `\\p{sc=${script}}`).join("")}ー]`;

/** Each matches one character. A word is one of the first kind, or a run of either other kind. */
export const CHARACTERS: Readonly<Record<"single" | "digit" | "letter", string>> = {
  single: `(?=${OF_UNSPACED})[\\p{L}\\p{M}]`,
  digit: "\\p{N}",
  letter: `(?!${OF_UNSPACED})[\\p{L}\\p{M}]`,
};

/** A longer run is cut into several words, since an index takes none of any length. */
export const WORD_LENGTH = 200;

const RUN = `{1,${WORD_LENGTH}}`;
const WORD = new RegExp(
  `${CHARACTERS.single}|${CHARACTERS.digit}${RUN}|(?:${CHARACTERS.letter})${RUN}`,
  "gu",
);
const ASCII_WORD = new RegExp(`[a-z]${RUN}|[0-9]${RUN}`, "g");
const NOT_ASCII = /[^\0-\x7f]/;

/** In lower case and without accents, with its punctuation still in place. */
export function fold(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase();
  return text
    .normalize("NFKD")
    .toLowerCase()
    .replace(IGNORED, "")
    .replace(FOLDED, (character) => FOLDS.get(character) as string)
    .normalize("NFC");
}

/** Of a text that is folded, with a space between each two. */
export function splitWords(folded: string): string {
  return folded.match(NOT_ASCII.test(folded) ? WORD : ASCII_WORD)?.join(" ") ?? "";
}

export function withoutLeadingZeros(words: string): string {
  return words.replace(/(?<![^ ])0+(?=\d)/g, "");
}

/** The words by which two texts count as the same. postgres/routines/words.ts gives the same in SQL. */
export function plainWords(text: string): string {
  return withoutLeadingZeros(splitWords(fold(text)));
}

const BEFORE_SINGLE = new RegExp(`(${CHARACTERS.single})(?= (${CHARACTERS.single}))`, "gu");

/** Joins each single character to the next, since an index finds a pair (a bigram) far sooner than two characters. */
export function withBigrams(words: string): string {
  return NOT_ASCII.test(words) ? words.replace(BEFORE_SINGLE, "$1$2") : words;
}

const AFTER_LAST_BIGRAM = new RegExp(`(?<=(?:${CHARACTERS.single}){2}) ${CHARACTERS.single}$`, "u");

/** As `withBigrams`, for a search, whose last pair already holds its last character. */
export function soughtBigrams(words: string): string {
  return withBigrams(words).replace(AFTER_LAST_BIGRAM, "");
}

import { collationLocale } from "../collation.ts";

// Node compares texts, but does not give out the weights that it compares by. They are found again here, by binary search
// among all characters in sorted order. The levels are those of the Unicode Collation Algorithm (UTS #10).

/** What one character, or one contraction such as the Czech "ch", adds to each level of a key. A weight is a code point. */
export interface Weights {
  readonly letters: string;
  readonly accents: string;
  readonly cases: string;
}

type Compare = (left: string, right: string) => number;
type Range = readonly [first: number, last: number];

interface Alphabet {
  /** Characters and contractions, in order. */
  readonly units: readonly string[];
  /** One unit for each letter. Expansions, such as ß for "ss", are left out. */
  readonly letters: readonly string[];
}

/** The combining grapheme joiner weighs nothing, and keeps its neighbours from forming a contraction. */
export const APART = "\u034f";
/** Sorts after every letter. */
const LAST = "\uffff";

/** The lowest weight, which most accents and cases have. */
export const PLAIN = "\u0002";
/** Above any other weight. What follows it places a unit in the gap after the weight before it. */
const BEYOND = "\u{10ffff}";

/** Latin, Greek, Cyrillic, punctuation and full-width ASCII, which take a few milliseconds to sort. */
const COMMON: readonly Range[] = [
  [0x1, 0x52f],
  [0x1e00, 0x20cf],
  [0xff01, 0xff5e],
];
/** Sorted only once a text needs it. Hangul syllables are expansions, and so need no place. */
const ALL: readonly Range[] = [
  [0x1, 0xabff],
  [0xd7b0, 0xd7ff],
  [0xf900, 0x1ffff],
];

const LATIN = [..."abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"];
const HUNGARIAN_TRIGRAPHS = ["dzs", "Dzs", "DZS"];

function weight(rank: number): string {
  const point = rank + PLAIN.charCodeAt(0);
  return String.fromCodePoint(point < 0xd800 ? point : point + 0x800);
}

/** How many items, from the first, pass a test that none passes after one has failed. */
function countWhile(items: readonly string[], passes: (item: string) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (passes(items[middle] as string)) low = middle + 1;
    else high = middle;
  }
  return low;
}

function charactersIn(ranges: readonly Range[]): string[] {
  const all = ranges.flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => String.fromCodePoint(first + index)),
  );
  return all.filter((character) => /\P{Unassigned}/u.test(character));
}

export class CollationWeights {
  readonly compare: Compare;
  readonly #byLetters: Compare;
  readonly #byAccents: Compare;
  /** Those of the letters A to Z. */
  readonly contractions: readonly string[];
  readonly #common: Alphabet;
  #all: Alphabet | undefined;

  constructor(locale: string) {
    const by = (sensitivity: "base" | "accent" | "variant"): Compare =>
      new Intl.Collator(collationLocale(locale), { sensitivity, numeric: false }).compare;
    this.compare = by("variant");
    this.#byLetters = by("base");
    this.#byAccents = by("accent");
    const pairs = LATIN.flatMap((first) => LATIN.map((second) => first + second));
    this.contractions = [...pairs, ...HUNGARIAN_TRIGRAPHS].filter(
      (each) => this.compare(each, [...each].join(APART)) !== 0,
    );
    this.#common = this.#alphabetOf(COMMON);
  }

  /** Numbers sort just before this letter, in a place that `of` leaves free. */
  numberLead(): string {
    return weight(2 * countWhile(this.#common.letters, (each) => this.#byLetters(each, "0") <= 0) - 1);
  }

  of(unit: string): Weights {
    if (this.compare(unit, "") === 0) return { letters: "", accents: "", cases: "" };
    if (this.#byLetters(unit, "") === 0) return this.#ofMark(unit);
    const spelling: string[] = [];
    let letters = "";
    let units = this.#common.units;
    while (this.#byLetters(spelling.join(APART), unit) !== 0) {
      let next = this.#nextLetter(this.#common, spelling, unit);
      letters += weight(2 * next.rank);
      if (next.letter === null) {
        units = this.#everything().units;
        next = this.#nextLetter(this.#everything(), spelling, unit);
        letters += BEYOND + weight(next.rank);
      }
      // The rarest ideographs, and characters that are private or not yet assigned, go by their code points.
      if (next.letter === null)
        return { letters: letters + BEYOND + unit.toLowerCase(), accents: PLAIN, cases: PLAIN };
      spelling.push(next.letter);
    }
    const accents = this.#refine(units, spelling, unit, this.#byLetters, this.#byAccents);
    const cases =
      this.#byAccents(spelling.join(APART), unit) === 0
        ? this.#refine(units, spelling, unit, this.#byAccents, this.compare)
        : weight(countWhile(units, (each) => this.compare(each, unit) < 0));
    return { letters, accents, cases };
  }

  /** An accent that no character holds together with its letter. */
  #ofMark(mark: string): Weights {
    const rankIn = ({ units }: Alphabet): number =>
      countWhile(units, (each) => this.#byAccents(each, mark) <= 0);
    const rank = rankIn(this.#common);
    const isCommon = this.#byAccents(this.#common.units[rank - 1] ?? "", mark) === 0;
    const rare = isCommon ? "" : BEYOND + BEYOND + weight(rankIn(this.#everything()));
    return { letters: "", accents: BEYOND + weight(rank) + rare, cases: PLAIN };
  }

  /** The last letter that does not take the spelling past the unit. It is null if the unit goes on with none of the alphabet's. */
  #nextLetter(
    { letters }: Alphabet,
    spelling: readonly string[],
    unit: string,
  ): { rank: number; letter: string | null } {
    const compared = (...more: string[]): number => this.#byLetters([...spelling, ...more].join(APART), unit);
    const rank = countWhile(letters, (each) => compared(each) <= 0);
    const letter = letters[rank - 1];
    return { rank, letter: letter !== undefined && compared(letter, LAST) > 0 ? letter : null };
  }

  /** Gives the next level's weights, and turns each letter of `spelling` into its form that is nearest to the unit. */
  #refine(
    units: readonly string[],
    spelling: string[],
    unit: string,
    coarse: Compare,
    fine: Compare,
  ): string {
    const formsOf = spelling.map((letter) =>
      units
        .slice(
          countWhile(units, (each) => coarse(each, letter) < 0),
          countWhile(units, (each) => coarse(each, letter) <= 0),
        )
        .filter((each, index, all) => index === 0 || fine(all[index - 1] as string, each) !== 0),
    );
    let weights = "";
    for (const [index, forms] of formsOf.entries()) {
      const fits = (form: string): boolean => fine(spelling.with(index, form).join(APART), unit) <= 0;
      const fitting = countWhile(forms, fits);
      const rank = Math.max(fitting - 1, 0);
      spelling[index] = forms[rank] as string;
      // The Japanese length mark comes before every form of its vowel, so rarer letters leave the lowest weight free.
      weights += weight(units === this.#common.units ? rank : fitting);
    }
    if (fine(spelling.join(APART), unit) === 0) return weights;
    return weights + BEYOND + BEYOND + weight(countWhile(units, (each) => fine(each, unit) < 0));
  }

  #everything(): Alphabet {
    this.#all ??= this.#alphabetOf(ALL);
    return this.#all;
  }

  #alphabetOf(ranges: readonly Range[]): Alphabet {
    const units = [...charactersIn(ranges), ...this.contractions].sort(this.compare);
    const letters: string[] = [];
    for (const unit of units) {
      const last = letters.at(-1);
      if (this.#byLetters(unit, last === undefined ? "" : last + APART + LAST) > 0) letters.push(unit);
    }
    return { units, letters };
  }
}

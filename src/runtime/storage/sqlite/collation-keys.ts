import { RecentCache } from "../../../common/values/cache.ts";
import { APART, CollationWeights, PLAIN, type Weights } from "./collation-weights.ts";

// better-sqlite3 cannot register a collation, so text is sorted by a key whose bytes compare as `Intl.Collator` compares the texts.

/** Keys may be compared only if this was the same when each was made. Raise the first number when a key's form changes. */
export const KEY_VERSION = `1 ${process.versions.icu} ${process.versions.cldr}`;

/** Below every weight, so that a text sorts before those that it begins. */
const NEXT_LEVEL = "\u0001";

/** The Hungarian "ddzs". */
const LONGEST_CONTRACTION = 4;
const REMEMBERED_UNITS = 20_000;

const NUMBERS = /(\p{Nd}+)/u;
const ACCENT = /(?=\p{M})/u;
const ASCII = /^[ -~]*$/;
const DIGITS = [..."0123456789"];

function withoutPlainEnd(weights: string): string {
  let end = weights.length;
  while (weights[end - 1] === PLAIN) end--;
  return weights.slice(0, end);
}

class Collation {
  readonly #weights: CollationWeights;
  readonly #known = new Map<string, Weights>();
  readonly #numberLead: string;
  /** In Canadian French, the last accent that differs decides. */
  readonly #readsAccentsBackwards: boolean;

  constructor(locale: string) {
    this.#weights = new CollationWeights(locale);
    this.#numberLead = this.#weights.numberLead();
    this.#readsAccentsBackwards = this.#weights.compare("côte", "coté") < 0;
  }

  keyOf(text: string): string {
    const isAscii = ASCII.test(text);
    let [letters, accents, cases] = ["", "", ""];
    const add = (weights: Weights): void => {
      letters += weights.letters;
      accents = this.#readsAccentsBackwards ? weights.accents + accents : accents + weights.accents;
      cases += weights.cases;
    };
    for (const [index, piece] of (isAscii ? text : text.normalize()).split(NUMBERS).entries()) {
      if (index % 2 === 1) add(this.#ofNumber(piece));
      else for (const unit of this.#unitsOf(piece, isAscii)) add(this.#ofUnit(unit));
    }
    return letters + NEXT_LEVEL + withoutPlainEnd(accents) + NEXT_LEVEL + withoutPlainEnd(cases);
  }

  /** Characters, but for those that weigh otherwise together than apart. */
  #unitsOf(text: string, isAscii: boolean): Iterable<string> {
    const { compare, contractions } = this.#weights;
    if (isAscii && contractions.length === 0) return text;
    const characters = [...text];
    if (compare(text, characters.join(APART)) === 0) return characters;
    const units: string[] = [];
    for (let start = 0; start < characters.length; ) {
      const ahead = characters.slice(start, start + LONGEST_CONTRACTION);
      let length = 1;
      while (compare(ahead.join(""), ahead.toSpliced(length, 0, APART).join("")) !== 0) length++;
      units.push(...this.#withAccentsApart(ahead.slice(0, length).join(""), length));
      start += length;
    }
    return units;
  }

  /** A contraction can end inside a character: the Danish "aå" is "aa" and a ring. */
  #withAccentsApart(unit: string, length: number): string[] {
    if (length === 1) return [unit];
    const pieces = unit.normalize("NFD").split(ACCENT);
    return this.#weights.compare(unit, pieces.join(APART)) === 0 ? pieces : [unit];
  }

  #ofUnit(unit: string): Weights {
    const known = this.#known.get(unit);
    if (known) return known;
    if (this.#known.size >= REMEMBERED_UNITS) this.#known.clear();
    const weights = this.#weights.of(unit);
    this.#known.set(unit, weights);
    return weights;
  }

  /** A longer number is a greater one, once its leading zeros are gone. */
  #ofNumber(number: string): Weights {
    const latin = (digit: string): string =>
      DIGITS.find((each) => this.#ofUnit(each).letters === this.#ofUnit(digit).letters) ?? "0";
    const digits = (ASCII.test(number) ? number : [...number].map(latin).join("")).replace(/^0+/, "");
    const letters = this.#numberLead + String.fromCodePoint(digits.length + 1) + digits;
    return { letters, accents: PLAIN, cases: PLAIN };
  }
}

const collations = new RecentCache<Collation>(4);

export function collationKey(locale: string, text: string): string {
  return collations.get(locale, () => new Collation(locale)).keyOf(text);
}

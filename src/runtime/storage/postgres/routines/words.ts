import { CHARACTERS, FOLDS, IGNORED, WORD_LENGTH } from "../../search/words.ts";
import { type Range, setOf } from "../character-set.ts";
import { isAscii, replaced, routine } from "./routine.ts";

/** Unicode has no letter or digit after its fourth plane. */
const LAST_POINT = 0x3ffff;

/** Every character in order, without the surrogates. */
function everyCharacter(): string {
  const blocks = Array.from({ length: (LAST_POINT + 1) / 0x800 }, (_, block) => block * 0x800);
  return blocks
    .filter((first) => first !== 0xd800)
    .map((first) => String.fromCodePoint(...Array.from({ length: 0x800 }, (_, offset) => first + offset)))
    .join("");
}

function rangesOf(characters: string, pattern: string): Range[] {
  return Array.from(characters.matchAll(new RegExp(`(?:${pattern})+`, "gu")), ([run]) => [
    run.codePointAt(0) as number,
    [...run.slice(-2)].at(-1)?.codePointAt(0) as number,
  ]);
}

/** `plainWords`, after a space, for the formulas that no index holds. It is made from the same tables. */
export function wordsRoutine(): string {
  const characters = everyCharacter();
  const set = (pattern: string): string => setOf(rangesOf(characters, pattern));
  const run = `{1,${WORD_LENGTH}}`;
  const words = (pattern: string): string =>
    `array_to_string(ARRAY(SELECT word[1] FROM regexp_matches(folded, '${pattern}', 'g') word), ' ')`;
  return routine(
    "nf_words(t text) RETURNS text",
    `DECLARE folded text COLLATE "C" := lower(t COLLATE "C");
    BEGIN
      IF ${isAscii("t")} THEN folded := ${words(`[a-z]${run}|[0-9]${run}`)};
      ELSE
        folded := regexp_replace(nf_lower(normalize(t, NFKD)) COLLATE "C", '${set(IGNORED.source)}', '', 'g');
        folded := normalize(${replaced("folded", FOLDS)}, NFC);
        folded := ${words(`${set(CHARACTERS.single)}|${set(CHARACTERS.digit)}+|${set(CHARACTERS.letter)}+`)};
        folded := regexp_replace(folded, '([^ ]{${WORD_LENGTH}})(?=[^ ])', '\\1 ', 'g');
      END IF;
      RETURN regexp_replace(' ' || folded, ' 0+(?=[0-9])', ' ', 'g');
    END`,
    1000,
  );
}

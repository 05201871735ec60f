import { MAX_JOINED_TEXT } from "../../../../language/rules/limits.ts";
import { type Range, setOf } from "../character-set.ts";
import { isAscii, replaced, returning, routine } from "./routine.ts";

// PostgreSQL's own upper() and lower() depend on how the server was built and set up. These are made
// from the tables of the JavaScript runtime, which the evaluator uses.

/** No letter has a case beyond the first two planes. Plane 14 has characters that case ignores. */
const PLANES: readonly Range[] = [
  [1, 0xd7ff],
  [0xe000, 0x1ffff],
  [0xe0000, 0xe0fff],
];

function characters(): string {
  let text = "";
  for (const [first, last] of PLANES) {
    for (let point = first; point <= last; point++) text += String.fromCodePoint(point);
  }
  return text;
}

function changes(text: string, change: (character: string) => string): Map<string, string> {
  const cased = text.match(/\p{Changes_When_Casemapped}/gu) ?? [];
  return new Map(cased.filter((each) => change(each) !== each).map((each) => [each, change(each)]));
}

function setMatching(text: string, pattern: RegExp): string {
  const points = (text.match(pattern) ?? []).map((character) => character.codePointAt(0) ?? 0);
  return setOf(points.map((point) => [point, point]));
}

/** A sigma that ends a word has a small form of its own. */
function finalSigma(text: string): string {
  const cased = setMatching(text, /(?!\p{Case_Ignorable})\p{Cased}/gu);
  const ignored = setMatching(text, /\p{Case_Ignorable}/gu);
  return `(?<=${cased}${ignored}*)Σ(?!${ignored}*${cased})`;
}

export function textRoutines(): string[] {
  const all = characters();
  const upper = changes(all, (character) => character.toUpperCase());
  const lower = changes(all, (character) => character.toLowerCase());
  const withSigmas = `CASE strpos(t, 'Σ') WHEN 0 THEN t ELSE regexp_replace(t, '${finalSigma(all)}', 'ς', 'g') END`;
  return [
    returning(
      "nf_upper(t text) RETURNS text",
      `CASE WHEN ${isAscii("t")} THEN upper(t COLLATE "C") ELSE nf_upper_beyond_ascii(t) END`,
    ),
    returning("nf_upper_beyond_ascii(t text) RETURNS text", replaced("t", upper)),
    returning(
      "nf_lower(t text) RETURNS text",
      `CASE WHEN ${isAscii("t")} THEN lower(t COLLATE "C") ELSE nf_lower_beyond_ascii(t) END`,
    ),
    returning("nf_lower_beyond_ascii(t text) RETURNS text", replaced(withSigmas, lower)),
    // The limit is in UTF-16 units, of which a character beyond the first plane has two.
    returning(
      "nf_concat(a text, b text) RETURNS text",
      `CASE WHEN octet_length(a) + octet_length(b) <= ${MAX_JOINED_TEXT}
        OR length(a || b) + regexp_count(a || b, '${setOf([[0x10000, 0x10ffff]])}') <= ${MAX_JOINED_TEXT}
        THEN a || b END`,
    ),
    returning(
      "nf_join(items jsonb, separator text) RETURNS text",
      "nf_concat(array_to_string(ARRAY(SELECT jsonb_array_elements_text(items)), separator), '')",
    ),
    routine(
      "nf_substring(t text, start numeric, size numeric) RETURNS text",
      `DECLARE n integer := length(t);
      BEGIN
        IF trunc(start) = 0 OR trunc(size) < 0 THEN RETURN NULL; END IF;
        start := CASE WHEN start > 0 THEN least(trunc(start), n + 1) ELSE greatest(n + trunc(start) + 1, 1) END;
        RETURN substr(t, CAST(start AS integer), CAST(least(trunc(size), n) AS integer));
      END`,
    ),
    returning(
      "nf_substring_before(t text, part text) RETURNS text",
      "left(t, greatest(strpos(t, part) - 1, 0))",
    ),
    returning(
      "nf_substring_after(t text, part text) RETURNS text",
      "CASE strpos(t, part) WHEN 0 THEN '' ELSE substr(t, strpos(t, part) + length(part)) END",
    ),
  ];
}

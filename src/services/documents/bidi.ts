import { createRequire } from "node:module";
import type { Bidi } from "bidi-js";
import type { Font } from "fontkit";

// pdfkit shapes a word of Arabic or Hebrew from right to left, but does not put the words of a line in order.
// That is done here, by Unicode's bidirectional algorithm.

const bidi = (createRequire(import.meta.url)("bidi-js") as () => Bidi)();

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdcf\ufdf0-\ufdff\ufe70-\ufefc]/;

/** A word of such letters, which must be shaped as one, or else a single character with its marks. */
const PIECE = new RegExp(`(?:(?=\\p{L})${RIGHT_TO_LEFT.source}[\\p{M}\\u200c\\u200d]*)+|.\\p{M}*`, "gsu");

export type Direction = "ltr" | "rtl";

interface Piece {
  readonly font: Font;
  readonly text: string;
}

/** By the text's first letter. Null if nothing in it is written from right to left. */
export function directionOf(text: string): Direction | null {
  if (!RIGHT_TO_LEFT.test(text)) return null;
  return bidi.getEmbeddingLevels(text, "auto").paragraphs[0]?.level ? "rtl" : "ltr";
}

/** One line's runs, cut and put in the order in which they are drawn from the left. */
export function inVisualOrder(runs: readonly Piece[], direction: Direction): Piece[] {
  const line = runs
    .map(({ text }) => text)
    .join("")
    .trimEnd();
  const embedding = bidi.getEmbeddingLevels(line, direction);
  const { levels } = embedding;
  const pieces: { font: Font; text: string; start: number; isPlain: boolean }[] = [];
  let start = 0;
  for (const { font, text: whole } of runs) {
    for (const text of whole.slice(0, Math.max(0, line.length - start)).match(PIECE) ?? []) {
      const isReversed = (levels[start] ?? 0) % 2 === 1;
      const isPlain = !isReversed && !RIGHT_TO_LEFT.test(text);
      const last = pieces.at(-1);
      const shown = (isReversed && bidi.getMirroredCharacter(text)) || text;
      if (isPlain && last?.isPlain && last.font === font && levels[last.start] === levels[start])
        last.text += text;
      else pieces.push({ font, text: shown, start, isPlain });
      start += text.length;
    }
  }
  const places = new Map(bidi.getReorderedIndices(line, embedding).map((index, place) => [index, place]));
  return pieces.sort((a, b) => (places.get(a.start) ?? 0) - (places.get(b.start) ?? 0));
}

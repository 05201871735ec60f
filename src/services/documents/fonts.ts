import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { create, type Font } from "fontkit";
import type { Emphasis } from "../../language/model/documents.ts";
import { LayoutFailure } from "./failure.ts";

/** By style: regular, bold, italic, both. */
const SHIPPED = ["400Regular", "700Bold", "400Regular_Italic", "700Bold_Italic"].map((style) =>
  createRequire(import.meta.url).resolve(`@expo-google-fonts/arimo/${style}/Arimo_${style}.ttf`),
);

/** Parsing a font's kerning takes longer than a whole page, so each is opened once. */
const opened = new Map<string, Font>();

function fontAt(path: string): Font {
  const font = opened.get(path) ?? openFont(path);
  if (!font) throw new LayoutFailure({ kind: "bad font", path });
  opened.set(path, font);
  return font;
}

/** Of a collection (`.ttc`), the first. Null if pdfkit could not embed it, or it would come out blank as coloured emoji do. */
function openFont(path: string): Font | null {
  try {
    const file = create(readFileSync(path));
    const font = "fonts" in file ? (file.fonts[0] as Font) : file;
    const { tables } = (font as unknown as { directory: { tables: object } }).directory;
    if (!("glyf" in tables || "CFF " in tables) || "COLR" in tables || "sbix" in tables) return null;
    const subset = font.createSubset();
    subset.includeGlyph(1);
    subset.encode();
    return font;
  } catch {
    return null;
  }
}

/** Picks a font for each character: the shipped one, or else the first of the operator's that has it. */
export class Fonts {
  readonly #added: readonly string[];

  constructor(added: readonly string[]) {
    this.#added = added;
  }

  /** The text, cut where its font changes. */
  runsOf(text: string, { bold, italic }: Emphasis): { font: Font; text: string }[] {
    const shipped = fontAt(SHIPPED[(bold ? 1 : 0) + (italic ? 2 : 0)] as string);
    if (/^[ -~]*$/.test(text)) return [{ font: shipped, text }];
    const runs: { font: Font; text: string }[] = [];
    for (const character of text) {
      const last = runs.at(-1);
      // A mark must be in the font of the letter that it sits on, and a joiner only steers the shaping.
      const isJoiner = /[\u200c\u200d]/.test(character);
      if (isJoiner && (!last || last.font === shipped)) continue;
      const clings = isJoiner || (/\p{M}/u.test(character) && last && has(last.font, character));
      const font = last && clings ? last.font : this.#fontFor(character, shipped, bold === true);
      if (last?.font === font) last.text += character;
      else runs.push({ font, text: character });
    }
    return runs;
  }

  #fontFor(character: string, shipped: Font, bold: boolean): Font {
    const codePoint = character.codePointAt(0) as number;
    if (has(shipped, character)) return shipped;
    const able = this.#added.map(fontAt).filter((font) => has(font, character));
    const font = able.find((font) => /bold/i.test(font.subfamilyName ?? "") === bold) ?? able[0];
    if (!font) throw new LayoutFailure({ kind: "no font", codePoint });
    return font;
  }
}

function has(font: Font, character: string): boolean {
  return font.hasGlyphForCodePoint(character.codePointAt(0) as number);
}

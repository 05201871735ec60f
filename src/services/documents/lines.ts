import type { Font } from "fontkit";
import { LineBreaker } from "linebreak";
import type { Text } from "../../runtime/engine/index.ts";
import { type Direction, directionOf, inVisualOrder } from "./bidi.ts";
import type { Fonts } from "./fonts.ts";

/** Text in one font. Its width, like every length here, is in points. */
export interface Run {
  readonly font: Font;
  readonly text: string;
  readonly width: number;
}

/** What stands between two places where a line may break. */
export interface Word {
  readonly runs: readonly Run[];
  /** Without the spaces at its end, which are `space` wide. */
  readonly width: number;
  readonly space: number;
  readonly endsLine: boolean;
  /** That of the text around it, if any of that is written from right to left. */
  readonly direction?: Direction | null;
}

export interface Line {
  readonly runs: readonly Run[];
  readonly width: number;
}

export type Measure = (font: Font, text: string, size: number) => number;

/** Shaping takes more than linear time, so a longer word is taken in pieces. */
const MAX_WORD = 200;

/** Rounding errors must not break a line that was measured to fit. */
const TOLERANCE = 0.01;

/** Without the characters that are meant to show as nothing, and with one kind of line end. */
function printable(text: string): string {
  return text
    .normalize("NFC")
    .replace(/\r\n?|[\v\f\u0085\u2028\u2029]/g, "\n")
    .replaceAll("\t", " ")
    .replace(/(?![\n\u200c\u200d])[\p{Cc}\p{Default_Ignorable_Code_Point}]/gu, "");
}

/** Cuts text into words by Unicode's rules for line breaks, measures them, and fills lines with them. */
export class LineBuilder {
  readonly #fonts: Fonts;
  readonly #measure: Measure;

  constructor(fonts: Fonts, measure: Measure) {
    this.#fonts = fonts;
    this.#measure = measure;
  }

  wordsOf(given: Text, size: number, bold = false): Word[] {
    let length = 0;
    const spans = given.map((span) => {
      const text = printable(span.text);
      length += text.length;
      return { ...span, ...(bold && { bold }), text, start: length - text.length, end: length };
    });
    const whole = spans.map(({ text }) => text).join("");
    const runsBetween = (from: number, to: number): Run[] =>
      spans.flatMap((span) => {
        const text = whole.slice(Math.max(from, span.start), Math.min(to, span.end));
        if (text === "") return [];
        return this.#fonts.runsOf(text, span).map((run) => this.#run(run.font, run.text, size));
      });
    const direction = directionOf(whole);
    const words: Word[] = [];
    let from = whole.length - whole.trimStart().length;
    const last = whole.trimEnd().length;
    for (const { position } of new LineBreaker(whole)) {
      while (from < Math.min(position, last)) {
        const most = from + MAX_WORD + (/[\udc00-\udfff]/.test(whole.charAt(from + MAX_WORD)) ? 1 : 0);
        const to = Math.min(position, last, most);
        const text = whole.slice(from, to);
        const endsLine = text.endsWith("\n");
        const inked = from + text.replace(/[ \n]+$/, "").length;
        const [runs, spaces] = [runsBetween(from, inked), endsLine ? [] : runsBetween(inked, to)];
        words.push({
          runs: [...runs, ...spaces],
          width: widthOf(runs),
          space: widthOf(spaces),
          endsLine,
          direction,
        });
        from = to;
      }
    }
    return words;
  }

  /** A word that is wider than a line is cut wherever it must be. */
  linesOf(words: readonly Word[], room: number, size: number): Line[] {
    const lines: Line[] = [];
    let runs: Run[] = [];
    let [width, space] = [0, 0];
    const direction = words[0]?.direction;
    const endLine = (): void => {
      const ordered =
        direction &&
        inVisualOrder(joined(runs), direction).map(({ font, text }) => this.#run(font, text, size));
      lines.push(ordered ? { runs: ordered, width: widthOf(ordered) } : { runs: joined(runs), width });
      [runs, width, space] = [[], 0, 0];
    };
    for (const whole of words) {
      for (const word of whole.width > room + TOLERANCE ? this.#letters(whole, size) : [whole]) {
        if (runs.length > 0 && width + space + word.width > room + TOLERANCE) endLine();
        runs.push(...word.runs);
        [width, space] = [width + space + word.width, word.space];
      }
      if (whole.endsLine) endLine();
    }
    if (runs.length > 0) endLine();
    return lines;
  }

  #run(font: Font, text: string, size: number): Run {
    return { font, text, width: this.#measure(font, text, size) };
  }

  #letters({ runs }: Word, size: number): Word[] {
    return runs.flatMap(({ font, text }) =>
      (text.match(/.[\p{M}\u200c\u200d]*/gsu) ?? []).map((letter) => {
        const run = this.#run(font, letter, size);
        const [width, space] = letter === " " ? [0, run.width] : [run.width, 0];
        return { runs: [run], width, space, endsLine: false };
      }),
    );
  }
}

function widthOf(runs: readonly Run[]): number {
  return runs.reduce((sum, { width }) => sum + width, 0);
}

function joined(runs: readonly Run[]): Run[] {
  const result: Run[] = [];
  for (const run of runs) {
    const last = result.at(-1);
    if (last?.font !== run.font) result.push(run);
    else result[result.length - 1] = { ...last, text: last.text + run.text, width: last.width + run.width };
  }
  return result;
}

/** The width of the longest line, if no line is broken but at a line end. */
export function naturalWidth(words: readonly Word[]): number {
  let [widest, start] = [0, 0];
  for (const { width, space, endsLine } of words) {
    widest = Math.max(widest, start + width);
    start = endsLine ? 0 : start + width + space;
  }
  return widest;
}

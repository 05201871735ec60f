import type { Report } from "../report.ts";
import { addRow, checkDelimiter, type Grid, gridRow, looksLikeDelimiter } from "./grid.ts";
import { plain } from "./inline.ts";
import { type Line, linesOf } from "./lines.ts";
import { type Snippet, slice, trim } from "./snippet.ts";

export interface Heading {
  readonly kind: "heading";
  readonly depth: number;
  readonly title: Snippet;
}

/** `lines` are as written, markers and all. A `text` is one line, perhaps blank. */
export interface Passage {
  readonly kind: "bullet" | "quote" | "text" | "code";
  readonly lines: Snippet[];
}

export type Block = Heading | Grid | Passage;

export const BULLET = /^ *(?:[-*+•–]|\d{1,3}[.)]) +(?=\S)/;
export const QUOTE = /^ *> ?/;
const HEADING = /^ *(#{1,6})(?: |$)|^(#{2,6})(?=[\p{L}\p{N}])/u;

/**
 * Finds the blocks that can carry behaviour. A Markdown library cannot do this job: where a table
 * is slightly wrong it must see prose, and here that has to be an error at a line and column.
 */
export function blocksOf(
  text: string,
  isHeader: (cells: readonly Snippet[]) => boolean,
  report: Report,
): Block[] {
  const lines = linesOf(text, report);
  const blocks: Block[] = [];
  /** The last table, while only blank lines have followed it. */
  let recent: Grid | null = null;
  let skip = false;
  for (const [index, line] of lines.entries()) {
    if (skip) {
      skip = false;
      continue;
    }
    const next = lines[index + 1];
    const open = blocks.at(-1);
    const blank = line.text.trim() === "";
    const piped = line.text.trimStart().startsWith("|");
    const marked = line.fenced || HEADING.test(line.text) || BULLET.test(line.text) || QUOTE.test(line.text);
    const inTable = !marked && line.text.includes("|");
    const delimiter = inTable && next && looksLikeDelimiter(next) && !isOrdinaryRow(next, open) ? next : null;
    if (inTable && open?.kind === "grid" && !delimiter) {
      addRow(open, line, report);
    } else if (inTable && (delimiter || piped || isHeader(gridRow(line).cells))) {
      const header = gridRow(line);
      if (recent && !delimiter && !isHeader(header.cells)) {
        const message = "A blank line cuts this row off from its table.";
        report.add("broken-table", header.at, message, "Remove the blank line above it.");
        while (blocks.at(-1) !== recent) blocks.pop();
        addRow(recent, line, report);
        continue;
      }
      checkDelimiter(header, delimiter, report);
      recent = { kind: "grid", header, rows: [] };
      blocks.push(recent);
      skip = delimiter !== null;
    } else {
      if (!blank) recent = null;
      if (!blank && !marked && continues(open, line)) open.lines.push(line);
      else if (!line.fenced && QUOTE.test(line.text) && open?.kind === "quote") open.lines.push(line);
      else {
        const underline = blank || marked || !startsParagraph(open) ? null : underlineDepth(next);
        blocks.push(
          underline ? { kind: "heading", depth: underline, title: plain(line) } : blockOf(line, report),
        );
        skip = underline !== null;
      }
    }
  }
  return blocks;
}

/** Within a table, `| - | - |` is a row of its own. */
function isOrdinaryRow(line: Snippet, open: Block | undefined): boolean {
  return open?.kind === "grid" && !line.text.includes("--");
}

function continues(open: Block | undefined, line: Snippet): open is Passage {
  return (open?.kind === "bullet" || open?.kind === "quote") && !/^ *[-*_]{3,} *$/.test(line.text);
}

function startsParagraph(open: Block | undefined): boolean {
  return open?.kind !== "text" || open.lines[0]?.text.trim() === "";
}

function underlineDepth(line: Line | undefined): number | null {
  const mark = line && /^ {0,3}(?:(=)={2,}|-{3,}) *$/.exec(line.text);
  if (!mark) return null;
  return mark[1] ? 1 : 2;
}

function blockOf(line: Line, report: Report): Block {
  if (line.fenced) return { kind: "code", lines: [line] };
  const heading = HEADING.exec(line.text);
  if (heading) {
    const [opening, spaced, unspaced = ""] = heading;
    if (!spaced) {
      const message = "Without a space after its # signs, this is not a heading.";
      report.add("broken-markdown", line, message, `Put a space after ${unspaced}.`);
    }
    const rest = trim(slice(line, opening.length));
    const title = plain(slice(rest, 0, / #+$/.exec(rest.text)?.index));
    return { kind: "heading", depth: (spaced ?? unspaced).length, title };
  }
  if (QUOTE.test(line.text)) return { kind: "quote", lines: [line] };
  return { kind: BULLET.test(line.text) ? "bullet" : "text", lines: [line] };
}

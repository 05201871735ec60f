import type { Image, PhrasingContent, RootContent } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { cellsOf } from "../../../common/syntax/markdown/grid.ts";
import { type Snippet, slice } from "../../../common/syntax/markdown/snippet.ts";
import type { Alignment, Emphasis, TemplateBlock, TemplateText } from "../../model/documents.ts";
import { withoutCurrency } from "../../rules/amounts.ts";
import type { Template } from "../../rules/tree.ts";
import type { Draft } from "../draft.ts";
import { isQuickToParse } from "../prose.ts";
import { quote } from "../report.ts";
import { type RuleLocation, readTemplate } from "./rules.ts";
import { splitAtTables } from "./table-of.ts";

// Markdown is parsed once, here, with a token in the place of each rule. So a rule's `*` or `|` is not markup, and nor is
// any value that it gives. A token is a number between two noncharacters, which count as letters beside a `*`.
const TOKEN = /\ufdd0(\d+)\ufdd1/;
const TOKEN_MARKS = /[\ufdd0\ufdd1]/g;

const DELIMITER_CELL = /^\s*:?-+:?\s*$/;
const IMAGE_PATH = /^(?:[^/\\:\p{Cc}\ufdd0]+\/)*[^/\\:\p{Cc}\ufdd0]+\.(?:png|jpe?g)$/iu;

/** `onImage` is told where each image is named. */
export function readDocumentBody(
  draft: Draft,
  lines: readonly Snippet[],
  location: RuleLocation,
  onImage: (path: string, at: Snippet) => void,
): TemplateBlock[] {
  const blocks = splitAtTables(draft, lines, location).flatMap((part): TemplateBlock[] => {
    if (!part || !("text" in part)) return part ? [part] : [];
    const template = readTemplate(draft, part, location);
    return template ? new MarkdownReader(draft, part, template, onImage).blocks() : [];
  });
  return withTotalsAligned(blocks);
}

/** The paragraphs that follow a table of amounts are its totals, as long as each line ends in a number. */
function withTotalsAligned(blocks: readonly TemplateBlock[]): TemplateBlock[] {
  let isUnderAmounts = false;
  return blocks.map((block) => {
    if (block.kind === "paragraph" && isUnderAmounts && linesEndInNumbers(block.text))
      return { ...block, align: "right" };
    isUnderAmounts = block.kind === "table of" && block.columns.at(-1)?.align === "right";
    return block;
  });
}

function isNumber(span: TemplateText[number] | undefined): boolean {
  return span?.piece.kind === "value" && withoutCurrency(span.piece.rule).type.kind === "number";
}

function linesEndInNumbers(text: TemplateText): boolean {
  const breaksFit = text.every(({ piece }, index) => {
    if (piece.kind !== "text" || !piece.text.includes("\n")) return true;
    return piece.text.lastIndexOf("\n") === 0 && isNumber(text[index - 1]);
  });
  return breaksFit && isNumber(text.at(-1));
}

class MarkdownReader {
  readonly #draft: Draft;
  readonly #at: Snippet;
  readonly #template: Template;
  readonly #onImage: (path: string, at: Snippet) => void;

  constructor(draft: Draft, at: Snippet, template: Template, onImage: (path: string, at: Snippet) => void) {
    this.#draft = draft;
    this.#at = at;
    this.#template = template;
    this.#onImage = onImage;
  }

  /** CommonMark has no tables, so they are taken out before the rest is parsed. */
  blocks(): TemplateBlock[] {
    const lines = this.#template
      .map((piece, index) =>
        piece.kind === "text" ? piece.text.replace(TOKEN_MARKS, "") : `\ufdd0${index}\ufdd1`,
      )
      .join("")
      .split("\n");
    const blocks: TemplateBlock[] = [];
    let from = 0;
    for (let index = 0; index < lines.length; index++) {
      const delimiter = lines[index + 1] ?? "";
      const startsTable = lines[index]?.includes("|") && delimiter.includes("|") && delimiter.includes("-");
      if (!startsTable || !cellsOf(delimiter).every(({ text }) => DELIMITER_CELL.test(text))) continue;
      let end = index + 2;
      while (lines[end]?.includes("|")) end++;
      blocks.push(...this.#flow(lines.slice(from, index).join("\n")), this.#table(lines.slice(index, end)));
      from = end;
      index = end - 1;
    }
    return [...blocks, ...this.#flow(lines.slice(from).join("\n"))];
  }

  /** Where these words stand, or else the whole passage. */
  #placeOf(words: string): Snippet {
    const [plain = ""] = words.split(TOKEN_MARKS);
    const index = plain.trim() ? this.#at.text.indexOf(plain) : -1;
    return index < 0 ? this.#at : slice(this.#at, index, index + plain.length);
  }

  #parse(markdown: string): RootContent[] {
    return markdown.split(/(?<=\n\n)(?=#|[\p{L}\ufdd0])/u).flatMap((passage) => {
      if (isQuickToParse(passage)) return fromMarkdown(passage).children;
      const message = "This passage is too long, or has too much markup.";
      this.#draft.report.add("too-complex", this.#placeOf(passage), message, "Split it into paragraphs.");
      return [];
    });
  }

  #flow(markdown: string): TemplateBlock[] {
    return this.#parse(markdown).flatMap((node) => this.#block(node));
  }

  #block(node: RootContent): TemplateBlock[] {
    if (node.type === "paragraph") return this.#paragraph(node.children);
    if (node.type === "heading")
      return [{ kind: "heading", level: node.depth, text: this.#text(node.children) }];
    if (node.type === "thematicBreak") return [{ kind: "rule" }];
    if (node.type === "blockquote") return node.children.flatMap((child) => this.#block(child));
    if (node.type === "list") {
      const items = node.children.map((item) => item.children.flatMap((child) => this.#block(child)));
      return [{ kind: "list", start: node.ordered ? (node.start ?? 1) : null, items }];
    }
    if (node.type === "code" || node.type === "html")
      return [{ kind: "paragraph", align: "left", text: this.#spans(node.value, {}) }];
    // What remains is a link's definition, which would swallow a line such as "[Note]: {note}".
    const at = this.#placeOf(node.type === "definition" ? `[${node.label}]:` : "");
    this.#draft.report.add("syntax", at, "Markdown would hide this line.", "Put a \\ before its [.");
    return [];
  }

  /** An image is a block of its own, wherever it stands in its paragraph. */
  #paragraph(children: readonly PhrasingContent[]): TemplateBlock[] {
    const index = children.findIndex(({ type }) => type === "image");
    const image = children[index];
    if (image?.type !== "image")
      return children.length > 0 ? [{ kind: "paragraph", align: "left", text: this.#text(children) }] : [];
    return [
      ...this.#paragraph(children.slice(0, index)),
      ...this.#image(image),
      ...this.#paragraph(children.slice(index + 1)),
    ];
  }

  #image({ url }: Image): TemplateBlock[] {
    const path = url.replace(/^\.\//, "").replaceAll("%20", " ");
    const at = this.#placeOf(url);
    if (IMAGE_PATH.test(path) && !path.split("/").includes("..")) {
      this.#onImage(path, at);
      return [{ kind: "image", path }];
    }
    this.#draft.report.add(
      "bad-value",
      at,
      `${quote(at === this.#at ? "This image" : url)} is not a PNG or JPEG file beside the specification.`,
      'Put the file in the specification\'s folder, and write "![Logo](logo.png)".',
    );
    return [];
  }

  #table([header = "", delimiter = "", ...lines]: readonly string[]): TemplateBlock {
    const marks = cellsOf(delimiter).map(({ text }) => text.trim());
    const rowOf = (line: string): TemplateText[] => {
      const cells = cellsOf(line);
      if (cells.length > marks.length) {
        const message = `This row has ${cells.length} cells, but its table has ${marks.length} columns.`;
        this.#draft.report.add("broken-table", this.#placeOf(line), message, "Write \\| for a plain bar.");
      }
      return marks.map((_, column) => this.#cell(cells[column]?.text.trim() ?? ""));
    };
    const [head, rows] = [rowOf(header), lines.map(rowOf)];
    const align = marks.map((mark, column): Alignment => {
      if (mark.endsWith(":")) return mark.startsWith(":") ? "center" : "right";
      const cells = rows.map((row) => row[column] ?? []).filter((cell) => cell.length > 0);
      const isAmounts = cells.length > 0 && cells.every((cell) => cell.length === 1 && isNumber(cell[0]));
      return isAmounts && !mark.startsWith(":") ? "right" : "left";
    });
    return { kind: "table", align, head: head.some((cell) => cell.length > 0) ? head : null, rows };
  }

  /** Parsed as a heading's text, so that a cell which begins with `-` or `1.` is no list. */
  #cell(markdown: string): TemplateText {
    const [node] = this.#parse(`# ${markdown} #`);
    return node?.type === "heading" ? this.#text(node.children) : [];
  }

  #text(nodes: readonly PhrasingContent[], emphasis: Emphasis = {}): TemplateText {
    return nodes.flatMap((node): TemplateText => {
      if (node.type === "strong") return this.#text(node.children, { ...emphasis, bold: true });
      if (node.type === "emphasis") return this.#text(node.children, { ...emphasis, italic: true });
      if (node.type === "break" || (node.type === "html" && /^<br *\/?>$/i.test(node.value)))
        return this.#spans("\n", emphasis);
      if ("value" in node) return this.#spans(node.value, emphasis);
      if (node.type === "link") {
        // Paper cannot be clicked, so it shows where a link leads.
        const [first] = node.children;
        const showsItself = first?.type === "text" && node.url.endsWith(first.value);
        const address = showsItself ? [] : this.#spans(` (${node.url})`, emphasis);
        return [...this.#text(node.children, emphasis), ...address];
      }
      const at = this.#placeOf("url" in node ? node.url : "");
      const suggestion = "Put it in a paragraph of its own.";
      this.#draft.report.add("not-allowed-here", at, "An image cannot stand here.", suggestion);
      return [];
    });
  }

  #spans(text: string, emphasis: Emphasis): TemplateText {
    return text.split(TOKEN).flatMap((part, index): TemplateText => {
      const piece = index % 2 === 0 ? ({ kind: "text", text: part } as const) : this.#template[Number(part)];
      return piece && part !== "" ? [{ ...emphasis, piece }] : [];
    });
  }
}

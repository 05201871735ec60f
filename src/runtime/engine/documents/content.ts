import type { MailTable } from "../../../common/protocol/jobs.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import type {
  Block,
  Document,
  Emphasis,
  Paper,
  TableOf,
  TemplateBlock,
  TemplateText,
} from "../../../language/model/documents.ts";
import { bind, type Scope } from "../../../language/rules/scope.ts";
import type { Rule, Template, TemplatePiece } from "../../../language/rules/tree.ts";
import type { Work } from "../../storage/database.ts";
import { Problem } from "../problem.ts";
import type { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import { imageDigests } from "./images.ts";

/** For a document that someone asks for. No write is refused for its documents, since that would tell of what they hold. */
const MAX_ROWS = 10_000;
const MAX_CHARACTERS = 1_000_000;

const MAX_NAME_LENGTH = 100;

export type Text = readonly (Emphasis & { readonly text: string })[];

/** A document with its values filled in: all that its PDF is made from, but for images and fonts. It is stored as JSON. */
export interface DocumentContent {
  /** The file's name, which ends in `.pdf`. */
  readonly name: string;
  readonly author: string;
  readonly at: string;
  readonly locale: string;
  readonly paper: Paper;
  readonly footer: string;
  readonly blocks: readonly Block<Text>[];
  /** The digests of its images, by path. */
  readonly images: Readonly<Record<string, string>>;
}

/** How much of the data a template is shown. Its methods are called inside `resolve`. */
export interface Reader {
  readonly hasLimits: boolean;
  evaluate(rule: Rule, scope: Scope): Value;
  show(piece: TemplatePiece, scope: Scope): string;
  /** Whether the piece is empty for every record, since the reader may never see it. */
  hides(piece: TemplatePiece): boolean;
}

/** Fills in templates, and counts what they give against the limits. */
export class TemplateFiller {
  readonly #unitOfWork: UnitOfWork;
  readonly #reader: Reader;
  #rows = 0;
  #characters = 0;

  constructor(unitOfWork: UnitOfWork, reader: Reader) {
    this.#unitOfWork = unitOfWork;
    this.#reader = reader;
  }

  *document(document: Document, record: RecordValue): Work<DocumentContent> {
    const { model, now } = this.#unitOfWork;
    const scope = bind(this.#unitOfWork.scope, "this", record);
    const [name = "", footer = ""] = yield* this.#filled([document.fileName, document.footer], scope);
    return {
      name: `${safeName(name) || safeName(document.label)}.pdf`,
      author: model.name,
      at: now,
      locale: model.locale,
      paper: document.paper,
      footer,
      blocks: yield* this.#blocks(document.body, scope),
      images: imageDigests(model, document),
    };
  }

  *table({ list, columns: all }: TableOf, scope: Scope): Work<MailTable> {
    const reader = this.#reader;
    const items = yield* this.#unitOfWork.resolve(() => reader.evaluate(list, scope) as readonly Value[]);
    this.#rows += items.length;
    if (reader.hasLimits && this.#rows > MAX_ROWS)
      throw Problem.of("TOO_LARGE", (t) => t.document.tooManyRows(MAX_ROWS));
    const columns = all.filter(({ cell }) => !cell.every(reader.hides));
    const cells = columns.map(({ cell }) => cell);
    const rows: string[][] = [];
    // A row at a time, since `resolve` starts its work again for each record that it has to fetch.
    for (const item of items)
      if (item !== null) rows.push(yield* this.#filled(cells, bind(scope, "this", item)));
    return { head: columns.map(({ label }) => label), align: columns.map(({ align }) => align), rows };
  }

  *#filled(templates: readonly Template[], scope: Scope): Work<string[]> {
    const texts = yield* this.#unitOfWork.resolve(() =>
      templates.map((template) => template.map((piece) => this.#reader.show(piece, scope)).join("")),
    );
    for (const text of texts) this.#characters += text.length;
    if (this.#reader.hasLimits && this.#characters > MAX_CHARACTERS)
      throw Problem.of("TOO_LARGE", (t) => t.document.tooLong(MAX_CHARACTERS));
    return texts;
  }

  *#texts(all: readonly TemplateText[], scope: Scope): Work<Text[]> {
    const texts: Text[] = [];
    for (const spans of all) {
      const shown = yield* this.#filled(
        spans.map(({ piece }) => [piece]),
        scope,
      );
      texts.push(withoutEmptyLines(spans, shown));
    }
    return texts;
  }

  *#blocks(blocks: readonly TemplateBlock[], scope: Scope): Work<Block<Text>[]> {
    const filled: Block<Text>[] = [];
    for (const block of blocks) filled.push(yield* this.#block(block, scope));
    return filled;
  }

  *#block(block: TemplateBlock, scope: Scope): Work<Block<Text>> {
    switch (block.kind) {
      case "heading":
      case "paragraph":
        return { ...block, text: (yield* this.#texts([block.text], scope)).flat() };
      case "list": {
        const items: Block<Text>[][] = [];
        for (const item of block.items) items.push(yield* this.#blocks(item, scope));
        return { ...block, items };
      }
      case "table": {
        const rows: Text[][] = [];
        for (const row of block.rows) rows.push(yield* this.#texts(row, scope));
        return { ...block, head: block.head && (yield* this.#texts(block.head, scope)), rows };
      }
      case "table of": {
        const { head, align, rows } = yield* this.table(block, scope);
        const plain = (cells: readonly string[]): Text[] => cells.map((text) => [{ text }]);
        return { kind: "table", align, head: plain(head), rows: rows.map(plain) };
      }
      case "rule":
      case "image":
        return block;
    }
  }
}

/** A line of the template that holds only an empty value is left out, as the second line of an address often is. */
function withoutEmptyLines(spans: TemplateText, shown: readonly string[]): Text {
  let isAtLineStart = true;
  return spans.flatMap(({ piece, ...emphasis }, index) => {
    let text = shown[index] ?? "";
    if (isAtLineStart && piece.kind === "text" && shown[index - 1] === "") text = text.replace(/^ *\n/, "");
    if (text === "") return [];
    isAtLineStart = text.endsWith("\n");
    return { ...emphasis, text };
  });
}

/** Fit for any file system and any header: no path, no control character, and nothing that reverses the text around it. */
function safeName(text: string): string {
  const plain = text
    .replace(/[\s\p{Cc}]+/gu, " ")
    .replace(/[\p{Cf}\p{Cs}]/gu, "")
    .replace(/[/\\:*?"<>|]/g, "-")
    .replace(/^[. ]+|(?:\.pdf)? *$/gi, "");
  return [...plain]
    .slice(0, MAX_NAME_LENGTH)
    .join("")
    .replace(/[. ]+$/, "");
}

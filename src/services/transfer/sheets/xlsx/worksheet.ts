import { composed } from "../../../../common/values/text.ts";
import { type Attributes, parseEntry, readEntry, SHEET_LIMIT, type XmlVisitor } from "../archive.ts";
import { linkInFormula } from "../formatted-cells.ts";
import { type Cell, MAX_COLUMNS, type SheetRow, unreadable, withLink } from "../sheet.ts";
import { type NumberFormat, numberCell, unescaped } from "./values.ts";

/** What the sheets of one workbook share. */
export interface Workbook {
  readonly path: string;
  readonly strings: readonly string[];
  /** By the number of a cell's style. */
  readonly numberFormats: readonly NumberFormat[];
  readonly epoch: number;
}

/** Joins the runs of one rich text, without the phonetic guides (furigana) that Japanese text may have. */
export class RichText implements XmlVisitor {
  #text = "";
  #inRun = false;
  #hasRuns = false;
  #inAid = false;

  open(name: string): void {
    if (name === "rPh") this.#inAid = true;
    // Some programs write an inline text twice, as its runs and as a value.
    if (name === "t" && !this.#hasRuns) [this.#text, this.#hasRuns] = ["", true];
    this.#inRun = name === "t" ? !this.#inAid : name === "v" && !this.#hasRuns;
  }

  text(text: string): void {
    if (this.#inRun) this.#text += text;
  }

  close(name: string): void {
    if (name === "rPh") this.#inAid = false;
    this.#inRun = false;
  }

  take(): string {
    const text = composed(unescaped(this.#text.replace(/\r\n?/g, "\n")));
    [this.#text, this.#hasRuns] = ["", false];
    return text;
  }
}

function columnOf(reference: string): number {
  return (
    [...reference.replace(/\d+$/, "")].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1
  );
}

function cellOf(book: Workbook, { t: type, s: style }: Attributes, text: string, hasFormula: boolean): Cell {
  // A program that writes formulas may leave it to the spreadsheet to work them out.
  if (text === "") return hasFormula && type !== "str" ? { kind: "error", text: "=…" } : "";
  switch (type) {
    case "s":
      return book.strings[Number(text)] ?? { kind: "error", text: "#REF!" };
    case "b":
      return { kind: "boolean", text: text === "1" || text === "true" ? "true" : "false" };
    case "e":
      return { kind: "error", text };
    case "str":
    case "inlineStr":
    case "d":
      return text;
    default:
      return numberCell(text, book.numberFormats[Number(style ?? 0)] ?? null, book.epoch, hasFormula);
  }
}

/** By row number and column index. */
export type Links = ReadonlyMap<string, string>;

/** Bounds the work for a link that was given to whole columns. */
const MAX_LINKED_CELLS = 2_000_000;

/** A sheet lists its links after its cells, so they take a pass of their own. `targets` are the addresses, by id. */
export async function linksOf(
  book: Workbook,
  entry: string,
  targets: ReadonlyMap<string, string>,
): Promise<Links> {
  const links = new Map<string, string>();
  if (targets.size === 0) return links;
  let [lastRow, visited] = [0, 0];
  await readEntry(book.path, entry, SHEET_LIMIT, {
    open(name, attributes) {
      if (name === "row") lastRow = Number(attributes.r ?? lastRow + 1);
      const target = name === "hyperlink" && targets.get(relationIdOf(attributes));
      if (!target) return;
      const [from = "", to = from] = (attributes.ref ?? "").split(":");
      const rowOf = (reference: string): number => Number(reference.replace(/^\D+/, ""));
      for (let row = rowOf(from); row <= Math.min(rowOf(to), lastRow); row++) {
        for (let column = columnOf(from); column <= Math.min(columnOf(to), MAX_COLUMNS); column++) {
          if (++visited > MAX_LINKED_CELLS) throw new Error("too many links");
          links.set(`${row} ${column}`, attributes.location ? `${target}#${attributes.location}` : target);
        }
      }
    },
  });
  return links;
}

export function relationIdOf(attributes: Attributes): string {
  return Object.entries(attributes).find(([name]) => name.endsWith(":id"))?.[1] ?? "";
}

/** Cells merged downwards have a value in their first row alone, so they are refused below `headerRow`. */
export async function* rowsOf(
  book: Workbook,
  entry: string,
  headerRow: number,
  links: Links,
): AsyncGenerator<SheetRow[]> {
  const content = new RichText();
  let batch: SheetRow[] = [];
  let cells: Cell[] = [];
  let [number, column, hasFormula] = [0, -1, false];
  let attributesOfCell: Attributes = {};
  let [formula, inFormula] = ["", false];
  const visitor: XmlVisitor = {
    open(name, attributes) {
      content.open(name);
      inFormula = name === "f";
      if (name === "row") [number, column, cells] = [Number(attributes.r ?? number + 1), -1, []];
      else if (name === "f") hasFormula = true;
      else if (name === "c") {
        column = attributes.r ? columnOf(attributes.r) : column + 1;
        [attributesOfCell, hasFormula, formula] = [attributes, false, ""];
      } else if (name === "mergeCell") {
        const range = attributes.ref ?? "";
        const [first = 0, last = 0] = (range.match(/\d+/g) ?? []).map(Number);
        if (first > headerRow && last > first && first <= number)
          throw unreadable((t) => t.sheet.merged(range));
      }
    },
    text(text) {
      if (inFormula) formula += text;
      content.text(text);
    },
    close(name) {
      content.close(name);
      inFormula = false;
      if (name === "row") batch.push({ number, cells });
      if (name !== "c") return;
      const cell = cellOf(book, attributesOfCell, content.take(), hasFormula);
      if (cell === "") return;
      if (!(column >= 0 && column < MAX_COLUMNS)) throw unreadable((t) => t.sheet.tooWide(MAX_COLUMNS));
      while (cells.length < column) cells.push("");
      const link = links.size > 0 ? links.get(`${number} ${column}`) : undefined;
      cells[column] = withLink(cell, link ?? linkInFormula(formula));
    },
  };
  for await (const _ of parseEntry(book.path, entry, SHEET_LIMIT, visitor)) {
    yield batch;
    batch = [];
  }
}

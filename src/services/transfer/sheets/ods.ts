import { parseDuration } from "../../../common/values/duration.ts";
import { composed } from "../../../common/values/text.ts";
import { givingWay } from "../pieces.ts";
import {
  type Attributes,
  INDEX_LIMIT,
  parseEntry,
  readEntry,
  SHEET_LIMIT,
  type XmlVisitor,
} from "./archive.ts";
import { formattedNumber, formattedTime, linkInFormula } from "./formatted-cells.ts";
import {
  type Cell,
  columnLetters,
  MAX_COLUMNS,
  type SheetRow,
  unreadable,
  type Worksheet,
  withLink,
} from "./sheet.ts";

// OpenDocument spreadsheets. A cell has its value in attributes, and what it shows as its text.

const CONTENT = "content.xml";

/** As many as a spreadsheet has. A few bytes can repeat a row or a space any number of times. */
const MAX_ROWS = 1_048_576;
const MAX_SPACES = 1000;

/** Comments and drawings stand inside a cell, and have paragraphs of their own. */
const NOT_CONTENT = new Set(["annotation", "frame", "custom-shape", "g", "shapes"]);

export async function isOds(path: string): Promise<boolean> {
  let found = false;
  await readEntry(path, "META-INF/manifest.xml", INDEX_LIMIT, {
    open(_, { "manifest:media-type": type = "" }) {
      found ||= type.startsWith("application/vnd.oasis.opendocument.spreadsheet");
    },
  });
  return found;
}

function countOf(attribute: string | undefined): number {
  return Math.max(Number.parseInt(attribute ?? "1", 10) || 1, 1);
}

/** A day has three numbers at most, and no colon. */
function showsDayAlone(shown: string): boolean {
  return shown !== "" && !shown.includes(":") && (shown.match(/\d+/g) ?? []).length <= 3;
}

function cellOf(attributes: Attributes, shown: string): Cell {
  const { "office:value-type": type, "table:formula": formula } = attributes;
  if (attributes["calcext:value-type"] === "error") return { kind: "error", text: shown };
  switch (type) {
    case "float":
    case "percentage":
    case "currency":
      return formattedNumber({
        value: Number(attributes["office:value"]),
        shown,
        isPercent: type === "percentage",
        currency: attributes["office:currency"],
        isCalculated: formula !== undefined,
      });
    case "date": {
      const [, day, time = "00:00:00", fraction = ""] =
        /^(\d{4}-\d\d-\d\d)(?:T(\d\d:\d\d:\d\d)(\.\d+)?)?$/.exec(attributes["office:date-value"] ?? "") ?? [];
      const instant = Date.parse(`${day}T${time}Z`) + Math.round(Number(fraction) * 1000);
      return Number.isNaN(instant)
        ? shown
        : {
            kind: "moment",
            text: new Date(instant).toISOString().slice(0, -1),
            hidesTime: showsDayAlone(shown),
          };
    }
    case "time": {
      const length = parseDuration(attributes["office:time-value"]?.replace(/(\.\d{3})\d+/, "$1") ?? "");
      return length === null ? shown : formattedTime(length, false);
    }
    case "boolean":
      return { kind: "boolean", text: attributes["office:boolean-value"] === "true" ? "true" : "false" };
    default:
      // A program that writes formulas may leave it to the spreadsheet to work them out.
      if (formula !== undefined && type === undefined && shown === "") return { kind: "error", text: "=…" };
      return composed(attributes["office:string-value"] ?? shown);
  }
}

/** Gathers the rows of one table. */
class TableReader implements XmlVisitor {
  batch: SheetRow[] = [];
  done = false;
  /** How many tables are still to be passed over. -1 inside the one that is read. */
  #ahead: number;
  readonly #headerRow: number;
  #skipDepth = 0;
  #number = 1;
  #repeats = 1;
  #column = 0;
  #cells: Cell[] = [];
  #attributes: Attributes = {};
  #paragraphs: string[] = [];
  #inParagraph = false;
  #link: string | undefined;

  constructor(position: number, headerRow: number) {
    this.#ahead = position;
    this.#headerRow = headerRow;
  }

  open(name: string, attributes: Attributes): void {
    if (this.#skipDepth > 0 || NOT_CONTENT.has(name)) this.#skipDepth++;
    else if (name === "table") this.#ahead--;
    else if (this.#ahead !== -1) return;
    else if (name === "table-row")
      [this.#cells, this.#column, this.#repeats] = [[], 0, countOf(attributes["table:number-rows-repeated"])];
    else if (name.endsWith("table-cell"))
      [this.#attributes, this.#paragraphs, this.#link] = [attributes, [], undefined];
    else if (name === "p" || name === "h") {
      this.#paragraphs.push("");
      this.#inParagraph = true;
    } else if (name === "s") this.text(" ".repeat(Math.min(countOf(attributes["text:c"]), MAX_SPACES)));
    else if (name === "tab") this.text("\t");
    else if (name === "line-break") this.text("\n");
    else if (name === "a" && !attributes["xlink:href"]?.startsWith("#"))
      this.#link ??= attributes["xlink:href"];
  }

  text(text: string): void {
    if (this.#inParagraph && this.#skipDepth === 0) this.#paragraphs.push(this.#paragraphs.pop() + text);
  }

  close(name: string): void {
    if (this.#skipDepth > 0) this.#skipDepth--;
    else if (this.#ahead !== -1) return;
    else if (name === "p" || name === "h") this.#inParagraph = false;
    else if (name === "table") this.done = true;
    else if (name === "table-row") this.#endRow();
    else if (name.endsWith("table-cell")) this.#endCell(name === "table-cell");
  }

  #endCell(shows: boolean): void {
    const [attributes, start, row] = [this.#attributes, this.#column, this.#number];
    this.#column += countOf(attributes["table:number-columns-repeated"]);
    const cell = shows ? cellOf(attributes, this.#paragraphs.join("\n")) : "";
    if (cell === "") return;
    if (this.#column > MAX_COLUMNS) throw unreadable((t) => t.sheet.tooWide(MAX_COLUMNS));
    const [height, letters] = [countOf(attributes["table:number-rows-spanned"]), columnLetters(start)];
    if (height > 1 && row > this.#headerRow)
      throw unreadable((t) => t.sheet.merged(`${letters}${row}:${letters}${row + height - 1}`));
    const linked = withLink(cell, this.#link ?? linkInFormula(attributes["table:formula"] ?? ""));
    while (this.#cells.length < this.#column) this.#cells.push(this.#cells.length < start ? "" : linked);
  }

  #endRow(): void {
    const end = this.#number + this.#repeats;
    if (this.#cells.length > 0) {
      if (end - 1 > MAX_ROWS) throw new Error("too many rows");
      for (let number = this.#number; number < end; number++) this.batch.push({ number, cells: this.#cells });
    }
    this.#number = end;
  }
}

const BATCH = 50;

async function* rowsOf(path: string, position: number, headerRow: number): AsyncGenerator<SheetRow[]> {
  const reader = new TableReader(position, headerRow);
  for await (const _ of parseEntry(path, CONTENT, SHEET_LIMIT, reader)) {
    const rows = reader.batch.splice(0);
    const starts = Array.from({ length: Math.ceil(rows.length / BATCH) }, (_, index) => index * BATCH);
    for await (const start of givingWay(starts)) yield rows.slice(start, start + BATCH);
    if (reader.done) return;
  }
}

export async function odsWorksheets(path: string): Promise<Worksheet[]> {
  const sheets: Worksheet[] = [];
  const hiddenStyles = new Set<string | undefined>();
  let [style, skipDepth]: [string | undefined, number] = [undefined, 0];
  await readEntry(path, CONTENT, SHEET_LIMIT, {
    open(name, attributes) {
      if (skipDepth > 0 || NOT_CONTENT.has(name)) skipDepth++;
      else if (name === "style") style = attributes["style:name"];
      else if (name === "table-properties" && attributes["table:display"] === "false")
        hiddenStyles.add(style);
      else if (name === "table") {
        const position = sheets.length;
        sheets.push({
          name: attributes["table:name"] ?? "",
          hidden: hiddenStyles.has(attributes["table:style-name"]),
          rows: (headerRow = Number.POSITIVE_INFINITY) => rowsOf(path, position, headerRow),
        });
      }
    },
    close() {
      if (skipDepth > 0) skipDepth--;
    },
  });
  if (sheets.length === 0) throw unreadable((t) => t.sheet.unknownFormat);
  return sheets;
}

import { CsvError, type Options, Parser } from "csv-parse";
import { unescapeFormula } from "../../../common/values/cells/formula-escape.ts";
import { composed } from "../../../common/values/text.ts";
import { findHeader, isEmptyRow, TOP_ROWS, tableUnder } from "./header.ts";
import { type Sheet, type SheetRow, unreadable } from "./sheet.ts";
import type { TextFile } from "./text-file.ts";

const SEPARATORS = [",", ";", "\t", "|"];

/** Excel's own way to name the separator. */
const SEP_LINE = /^"?sep=(.)"?[\r\n]/i;

/** What is left of a table that was copied from a page of Markdown. */
const FENCE = /^```\w*$/;

const MAX_ROW_MB = 4;

function optionsFor(delimiter: string): Options {
  return {
    delimiter,
    record_delimiter: ["\r\n", "\n", "\r"],
    // Only outside quotes, so that a text keeps the spaces that were meant.
    trim: true,
    // An inch mark, as in `5" nail`, opens no quotation.
    relax_quotes: true,
    relax_column_count: true,
    max_record_size: MAX_ROW_MB * 2 ** 20,
  };
}

/** `="00123"`, which programs write so that a spreadsheet shows the text as it is. */
const TEXT_FORMULA = /^="([^"]*)"$/;

function cellOf(written: string): string {
  const text = composed(written);
  return (text.startsWith("=") ? TEXT_FORMULA.exec(text)?.[1] : undefined) ?? unescapeFormula(text);
}

/** Takes rows as they are parsed: a stream would drop those that it holds when a later one fails. */
class RowParser extends Parser {
  batch: SheetRow[] = [];
  count = 0;

  override push(cells: string[] | null): boolean {
    if (!cells) return true;
    const number = ++this.count;
    const isNoise =
      cells.length <= 2 && ((number === 1 && /^sep=.?$/i.test(cells.join(""))) || FENCE.test(cells.join()));
    if (!isNoise) this.batch.push({ number, cells: cells.map(cellOf) });
    return true;
  }
}

async function* rowsOf(file: TextFile, separator: string): AsyncGenerator<SheetRow[]> {
  const parser = new RowParser(optionsFor(separator));
  parser.on("error", () => undefined);
  async function* taken(failure: unknown): AsyncGenerator<SheetRow[]> {
    yield parser.batch.splice(0);
    if (!failure) return;
    const row = parser.count + 1;
    const tooLong = failure instanceof CsvError && failure.code === "CSV_MAX_RECORD_SIZE";
    throw unreadable((t) => (tooLong ? t.sheet.rowTooLong(row, MAX_ROW_MB) : t.sheet.openQuote(row)));
  }
  for await (const text of file.chunks()) {
    if (text !== "") yield* taken(await new Promise((resolve) => parser.write(text, resolve)));
  }
  yield* taken(await new Promise((resolve) => parser.end(resolve)));
}

/** The wrong separator can make valid quotes look broken, so a parse error only ends the sample. */
async function sampleOf(file: TextFile, separator: string): Promise<{ top: SheetRow[]; failure: unknown }> {
  const top: SheetRow[] = [];
  try {
    for await (const batch of rowsOf(file, separator)) {
      top.push(...batch.filter((row) => !isEmptyRow(row)).slice(0, TOP_ROWS - top.length));
      if (top.length === TOP_ROWS) break;
    }
    return { top, failure: null };
  } catch (failure) {
    return { top, failure };
  }
}

/** The separator is the one that gives most expected headers, and then the most regular table. */
export async function openCsv(
  file: TextFile,
  start: string,
  isHeader: (text: string) => boolean,
): Promise<Sheet> {
  const named = SEP_LINE.exec(start)?.[1];
  const attempts = [];
  for (const separator of named ? [named] : SEPARATORS) {
    const { top, failure } = await sampleOf(file, separator);
    const header = findHeader(top, isHeader);
    const width = header?.row.cells.length ?? 0;
    const below = top.filter(({ number }) => number >= (header?.row.number ?? 0));
    const regular = below.filter(({ cells }) => cells.length === width).length / Math.max(below.length, 1);
    const isFirst = header?.row === top[0];
    const rank = [header?.known ?? 0, Number(width > 1 && regular >= 0.5), regular, Number(isFirst), width];
    attempts.push({ separator, top, failure, header, rank });
  }
  const { separator, top, failure, header } = attempts.reduce((best, each) => {
    const differing = each.rank.findIndex((value, index) => value !== best.rank[index]);
    return (each.rank[differing] ?? 0) > (best.rank[differing] ?? 0) ? each : best;
  });
  if (failure) throw failure;
  return { ...tableUnder(header, top, () => rowsOf(file, separator), []), separator };
}

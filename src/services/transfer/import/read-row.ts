import type { Reading } from "../../../common/field-types/definition.ts";
import { cellsOfType } from "../../../common/field-types/values.ts";
import { translate } from "../../../common/i18n/server.ts";
import type { Value } from "../../../common/values/value.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { isId, keyText, matchKey, quote } from "../../../runtime/engine/index.ts";
import { cellText, hasCutDigits, keyTextOf, readCellAs } from "../sheets/cell-values.ts";
import { cellOfJson } from "../sheets/json.ts";
import { type Cell, columnLetters, isBlank, type Sheet, type SheetRow, textOf } from "../sheets/sheet.ts";
import { type StatedCurrency, splitSign, statedCurrency } from "./amount-columns.ts";
import type { ImportCounts } from "./counts.ts";
import type { FormedColumn } from "./first-pass.ts";
import { isDoubtfulPercent, withSignOfHeader } from "./percent-columns.ts";

/**
 * A row with its cells read, before the database is asked anything. An empty cell is null. What names
 * records is still text, or a list of texts.
 */
export interface ReadRow extends SheetRow {
  readonly id: string | null;
  readonly values: ReadonlyMap<Field, Value>;
  /** For each `money in` that has an amount, the currency that the row says it is in. */
  readonly currencies: ReadonlyMap<Field, StatedCurrency>;
  /** The lists of parts that a JSON record may hold, as the API takes them. */
  readonly parts: Readonly<Record<string, readonly unknown[]>>;
}

export interface RowReading {
  readonly entity: Entity;
  readonly sheet: Sheet;
  readonly columns: readonly FormedColumn[];
  readonly unnamed: readonly number[];
  readonly match: Field | null;
  readonly nulls: readonly string[];
}

const NO_CURRENCIES: ReadRow["currencies"] = new Map();

function readingOf(sheet: Sheet, column: FormedColumn, cell: Cell): Reading {
  const { field, form } = column;
  if (!sheet.isJson && hasCutDigits(cell)) return { problem: (t) => t.column.digitsCut };
  if (isDoubtfulPercent(column, cell)) return { problem: (t) => t.column.percentOrFraction };
  if (field.name === "id") {
    const id = textOf(cell).trim().toLowerCase();
    return isId(id) ? { value: id } : { problem: (t) => t.importing.notAnId };
  }
  if (!("entity" in field.type) || (typeof cell === "object" && cell.kind === "error"))
    return readCellAs(form, withSignOfHeader(column, form, cell));
  if (field.type.kind === "parts") return { problem: (t) => t.importing.partsApart };
  const isList = typeof cell === "object" && cell.kind === "list" && field.type.kind === "many";
  return { value: isList ? cell.items.map((item) => textOf(cellOfJson(item))) : keyTextOf(cell) };
}

/** Gives a function that reads one row after another; null for a row that fails. */
export function rowReader(reading: RowReading, counts: ImportCounts): (row: SheetRow) => ReadRow | null {
  const { entity, sheet, columns, unnamed, match, nulls } = reading;
  const holder = columns.find(({ field }) => field.type.kind === "part of")?.field;
  /** The row in which each id, or each value of the matched field, first stood. */
  const seen = new Map<string, number>();

  function isEmpty(cell: Cell, { type }: Field): boolean {
    const text = textOf(cell);
    const trimmed = text.trim();
    return nulls.includes(trimmed) || (trimmed === "" && (text === "" || !cellsOfType(type)?.keepsSpaces));
  }

  function keyOf(id: string | null, values: ReadonlyMap<Field, Value>): string | null {
    const matched = match && (values.get(match) ?? null);
    if (id !== null || !match || matched === null) return id;
    return `${keyText(holder && entity.parent ? (values.get(holder) ?? null) : null)}\0${matchKey(entity, match, matched)}`;
  }

  /**
   * A header comes again where two files were joined. With a single column it could be a value, so it is let
   * through.
   */
  function repeatsHeader({ headers }: Sheet, cells: readonly Cell[]): boolean {
    return headers.length > 1 && headers.every((header, index) => textOf(cells[index]).trim() === header);
  }

  return ({ number, cells }) => {
    if (repeatsHeader(sheet, cells)) {
      counts.fail(number, null, "INVALID", (t) => t.importing.headerAgain);
      return null;
    }
    const stray = cells.findIndex(
      (cell, index) => (index >= sheet.headers.length || unnamed.includes(index)) && !isBlank(cell),
    );
    if (stray >= 0) {
      const text = quote(textOf(cells[stray]));
      counts.fail(
        number,
        { header: columnLetters(stray) },
        "INVALID",
        (t) => t.importing.strayCell(text) + (sheet.separator ? ` ${t.importing.useQuotes}` : ""),
      );
      return null;
    }
    const failuresBefore = counts.failureCount;
    const values = new Map<Field, Value>();
    const parts: Record<string, readonly unknown[]> = {};
    let currencies: Map<Field, StatedCurrency> | null = null;
    let id: string | null = null;
    for (const column of columns) {
      const { field, index } = column;
      const code = statedCurrency(reading, field, cells);
      const { bare: cell, sign } = splitSign(field, cells[index] ?? "");
      if ((code ?? sign) && !isBlank(cell)) {
        currencies ??= new Map();
        currencies.set(field, { code, sign });
      }
      if (typeof cell === "object" && cell.kind === "absent") continue;
      if (field.type.kind === "parts" && typeof cell === "object" && cell.kind === "list") {
        parts[field.name] = cell.items;
        continue;
      }
      const read = isEmpty(cell, field) ? { value: null } : readingOf(sheet, column, cell);
      if ("problem" in read) {
        counts.fail(number, column, "INVALID", (t) =>
          t.importing.badCell(
            t.field.sentence(field.label, translate(read.problem, t)),
            quote(cellText(cell)),
          ),
        );
      } else if (field.name === "id") id = read.value as string | null;
      else if (field.type.kind !== "parts") values.set(field, read.value);
    }
    const key = keyOf(id, values);
    const earlier = key === null ? undefined : seen.get(key);
    if (earlier !== undefined) {
      const column =
        columns.find(({ field }) => (id === null ? field === match : field.name === "id")) ?? null;
      counts.fail(number, column, "DUPLICATE", (t) => t.importing.sameRecord(earlier));
    } else if (key !== null) seen.set(key, number);
    return counts.failureCount === failuresBefore
      ? { number, cells, id, values, currencies: currencies ?? NO_CURRENCIES, parts }
      : null;
  };
}

/** The rows that could be read, among those up to the `end`th. */
export interface Chunk {
  readonly rows: readonly ReadRow[];
  readonly end: number;
}

const CHUNK = { rows: 200, characters: 2 ** 20 };

/** Reads the first `count` rows. Where a chunk ends does not depend on the file's format. */
export async function* inChunks(
  sheet: Sheet,
  count: number,
  readRow: (row: SheetRow) => ReadRow | null,
): AsyncGenerator<Chunk> {
  let rows: ReadRow[] = [];
  let [end, characters] = [0, 0];
  for await (const batch of sheet.rows()) {
    for (const row of batch) {
      if (end === count) return;
      const read = readRow(row);
      if (read) rows.push(read);
      for (const cell of row.cells) characters += textOf(cell).length;
      if (++end % CHUNK.rows !== 0 && end < count && characters < CHUNK.characters) continue;
      yield { rows, end };
      [rows, characters] = [[], 0];
    }
  }
}

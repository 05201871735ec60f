import { isPlainObject } from "../../../common/protocol/json.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import { parseJson } from "../../../runtime/engine/index.ts";
import { type Cell, MAX_COLUMNS, type Sheet, textOf, unreadable } from "./sheet.ts";
import type { TextFile } from "./text-file.ts";

const MAX_RECORD_MB = 16;
const ABSENT: Cell = { kind: "absent", text: "" };

/**
 * Reads one array of objects without holding the whole file: it finds where each object ends, and
 * `parseJson` parses it, with the API's exact numbers and limits.
 *
 * @streamparser/json 0.0.26 is not used. It can keep a number's digits, but it drops U+FEFF from
 * the texts that it reads, and is slower than `JSON.parse` on each record.
 */
async function* recordsOf(file: TextFile): AsyncGenerator<Record<string, unknown>[]> {
  let [depth, count] = [0, 0];
  /** The start of a record that goes on in the next chunk. */
  let unfinished = "";
  /** What has come since the last record, without white space. */
  let between = "";
  let [inString, escaped] = [false, false];
  const broken = (): Error => unreadable((t) => t.sheet.notRecords(count + 1));
  function parsed(text: string): Record<string, unknown> {
    try {
      const record = parseJson(Buffer.from(text)) as Record<string, unknown>;
      count++;
      return record;
    } catch {
      throw broken();
    }
  }
  for await (const chunk of file.chunks()) {
    const records: Record<string, unknown>[] = [];
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const character = chunk.charAt(at);
      if (inString) [inString, escaped] = [escaped || character !== '"', !escaped && character === "\\"];
      else if (character === "{" && depth++ === 0) {
        if (between !== (count === 0 ? "[" : ",")) throw broken();
        [start, between] = [at, ""];
      } else if (depth === 0) {
        between += character.trim();
        if (between.length > 2) throw broken();
      } else if (character === '"') inString = true;
      else if (character === "}" && --depth === 0) {
        records.push(parsed(unfinished + chunk.slice(start, at + 1)));
        unfinished = "";
      }
    }
    if (depth > 0) unfinished += chunk.slice(start);
    if (unfinished.length > MAX_RECORD_MB * 2 ** 20)
      throw unreadable((t) => t.sheet.rowTooLong(count + 1, MAX_RECORD_MB));
    yield records;
  }
  if (depth > 0 || between !== (count === 0 ? "[]" : "]")) throw broken();
}

/** A reference or a file, as the API gives it, stands for its id. */
export function cellOfJson(value: unknown): Cell {
  if (value === null || typeof value === "string") return value ?? "";
  if (typeof value === "boolean") return { kind: "boolean", text: `${value}` };
  if (typeof value === "number" || value instanceof Decimal)
    return { kind: "number", text: String(Decimal.parse(String(value))) };
  if (Array.isArray(value))
    return { kind: "list", items: value, text: value.map((item) => textOf(cellOfJson(item))).join("; ") };
  return isPlainObject(value) && typeof value.id === "string" ? value.id : JSON.stringify(value);
}

/** Records are numbered from 1. Members that the API adds, such as `_can`, are no columns. */
export async function openJson(file: TextFile): Promise<Sheet> {
  const names = new Set<string>();
  for await (const records of recordsOf(file)) {
    for (const name of records.flatMap(Object.keys)) if (!name.startsWith("_")) names.add(name);
    if (names.size > MAX_COLUMNS) throw unreadable((t) => t.sheet.tooWide(MAX_COLUMNS));
  }
  const headers = [...names];
  return {
    headers,
    notes: [],
    isJson: true,
    separator: ",",
    async *rows() {
      let number = 0;
      for await (const records of recordsOf(file)) {
        yield records.map((record) => ({
          number: ++number,
          cells: headers.map((name) => (Object.hasOwn(record, name) ? cellOfJson(record[name]) : ABSENT)),
        }));
      }
    },
  };
}

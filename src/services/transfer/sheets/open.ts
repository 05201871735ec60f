import { open } from "node:fs/promises";
import { fileProblem, UnusableFile } from "../unusable-file.ts";
import { openCsv } from "./csv.ts";
import { openJson } from "./json.ts";
import { type Sheet, type SheetOptions, unreadable } from "./sheet.ts";
import { misfitBytes, openTextFile } from "./text-file.ts";

const START_BYTES = 4096;

/** An Excel file of before 2007, or a newer one with a password. */
const COMPOUND_FILE = "\xd0\xcf\x11\xe0";
const ZIP_FILE = "PK\x03\x04";

/** Web pages saved as `.xls`, and what has the control characters of a binary file. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what is looked for
const NO_TABLE = /^\s*<[!?]?[a-z]+[\s>]|(?:[\x00-\x08][\s\S]{0,20}){5}/i;

async function startOf(path: string): Promise<Buffer> {
  try {
    const file = await open(path);
    try {
      if ((await file.stat()).isFIFO())
        throw new UnusableFile(`${path} is a pipe. It is read twice, so save it first.`);
      const { buffer, bytesRead } = await file.read(Buffer.alloc(START_BYTES), 0, START_BYTES, 0);
      return buffer.subarray(0, bytesRead);
    } finally {
      await file.close();
    }
  } catch (error) {
    throw fileProblem(error, path, "read");
  }
}

/** Finds the table in a CSV, TSV, xlsx, ods or JSON file. The content tells which it is, whatever its name. */
export async function openSheet(
  path: string,
  { isHeader = () => false, sheet, encoding }: SheetOptions = {},
): Promise<Sheet> {
  const start = await startOf(path);
  const magic = start.toString("latin1", 0, 4);
  if (magic === ZIP_FILE) return (await import("./workbook.ts")).openWorkbook(path, isHeader, sheet);
  if (magic === COMPOUND_FILE) throw unreadable((t) => t.sheet.oldExcel);
  if (magic === "%PDF") throw unreadable((t) => t.sheet.unknownFormat);
  const file = openTextFile(path, start, encoding);
  let text = "";
  for await (text of file.chunks()) break;
  // UTF-16 without its mark is valid UTF-8, with a zero for half of each letter.
  if (/^\0?(?:[^\0]\0){4}/.test(text)) throw misfitBytes(file.encoding, 1);
  if (NO_TABLE.test(text.slice(0, START_BYTES))) throw unreadable((t) => t.sheet.unknownFormat);
  return /^\s*(\[\s*[{\]]|\{\s*")/.test(text) ? openJson(file) : openCsv(file, text, isHeader);
}

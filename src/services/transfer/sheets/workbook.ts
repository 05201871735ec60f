import type { Message } from "../../../common/i18n/server.ts";
import { loosely } from "../../../common/values/cells/words.ts";
import { findHeader, tableUnder, topOf } from "./header.ts";
import { joinLongTexts } from "./long-texts.ts";
import { isOds, odsWorksheets } from "./ods.ts";
import { type Sheet, unreadable, type Worksheet } from "./sheet.ts";
import { xlsxWorksheets } from "./xlsx/workbook.ts";

/** Reads the sheet that is named, or else the visible one that has most of the expected headers, or is most like a table. */
export async function openWorkbook(
  path: string,
  isHeader: (text: string) => boolean,
  wanted: string | undefined,
): Promise<Sheet> {
  const sheets = await ((await isOds(path)) ? odsWorksheets(path) : xlsxWorksheets(path));
  const namesOf = (some: readonly Worksheet[]): string => some.map(({ name }) => `"${name}"`).join(", ");
  const open = sheets.filter(({ name, hidden }) =>
    wanted === undefined ? !hidden : loosely(name) === loosely(wanted),
  );
  if (wanted !== undefined && open.length === 0)
    throw unreadable((t) => t.sheet.noSheet(wanted, namesOf(sheets)));
  const filled = [];
  for (const sheet of open) {
    const top = await topOf(() => sheet.rows());
    const header = findHeader(top, isHeader);
    // A single column is more often a note or a list of choices, however long it is.
    if (header) filled.push({ ...sheet, top, header, size: (header.width - 1) * (top.length - 1) });
  }
  const [best, ...others] = filled.toSorted((a, b) => b.header.known - a.header.known || b.size - a.size);
  if (!best) throw unreadable((t) => t.sheet.empty);
  const alike = others.filter(({ header }) => header.known > 0 && header.known === best.header.known);
  if (alike.length > 0) throw unreadable((t) => t.sheet.severalSheets(namesOf([best, ...alike])));
  const notes: Message[] = others.length > 0 ? [(t) => t.sheet.sheetChosen(best.name, namesOf(others))] : [];
  const table = tableUnder(best.header, best.top, () => best.rows(best.header.row.number), notes);
  return {
    ...table,
    name: others.length > 0 ? best.name : wanted,
    async *rows() {
      for await (const batch of table.rows()) yield batch.map((row) => joinLongTexts(table.headers, row));
    },
  };
}

import { Readable } from "node:stream";
import { ZipFile } from "yazl";
import type { ExportedCell } from "../../../common/field-types/definition.ts";
import { CURRENCIES } from "../../../common/values/currencies.ts";
import { DAY_MS } from "../../../common/values/duration.ts";
import { momentOf, wallClockAt } from "../../../common/values/time-zone.ts";
import type { Entity, Field, Model } from "../../../language/model/model.ts";
import { KEPT_DIGITS } from "../sheets/formatted-cells.ts";
import { splitLongText } from "../sheets/long-texts.ts";
import { columnLetters } from "../sheets/sheet.ts";
import { EPOCH_1900, escaped, FIRST_TRUE_DAY } from "../sheets/xlsx/values.ts";
import type { Plain } from "./table.ts";
import { exportedCell } from "./table.ts";

const DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n';
const SCHEMAS = "http://schemas.openxmlformats.org";
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONSHIPS = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml";

/** By position in `cellXfs`. The styles of `Formats` follow them. */
const STYLE = { header: 1, text: 2 };
const FIRST_OWN_STYLE = 3;
const FIRST_OWN_FORMAT = 164;

function xml(text: string): string {
  return escaped(text).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
}

/** The number formats that cells have used. */
class Formats {
  readonly codes: string[] = [];

  styleOf(code: string): number {
    const index = this.codes.indexOf(code);
    return FIRST_OWN_STYLE + (index < 0 ? this.codes.push(code) - 1 : index);
  }
}

function numberFormat(places: number): string {
  return places ? `0.${"0".repeat(places)}` : "0";
}

function styles({ codes }: Formats): string {
  const formats = codes.map(
    (code, index) => `<numFmt numFmtId="${FIRST_OWN_FORMAT + index}" formatCode="${xml(code)}"/>`,
  );
  const style = (format: number, font = 0): string =>
    `<xf numFmtId="${format}" fontId="${font}" fillId="0" borderId="0" xfId="0" applyNumberFormat="1" applyFont="1"/>`;
  // Format 49 is text, so that a cell which is edited stays text.
  const cells = [
    style(0),
    style(49, 1),
    style(49),
    ...codes.map((_, index) => style(FIRST_OWN_FORMAT + index)),
  ];
  const font = (more: string): string => `<font>${more}<sz val="11"/><name val="Calibri"/></font>`;
  return `<styleSheet ${MAIN}><numFmts count="${formats.length}">${formats.join("")}</numFmts>
<fonts count="2">${font("")}${font("<b/>")}</fonts>
<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>
<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>
<cellXfs count="${cells.length}">${cells.join("")}</cellXfs>
<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`;
}

function relationships(targets: Readonly<Record<string, string>>): string {
  const each = Object.entries(targets).map(
    ([type, target]) => `<Relationship Id="${type}" Type="${RELATIONSHIPS}/${type}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${each.join("")}</Relationships>`;
}

function fixedParts({ plural }: Entity): Record<string, string> {
  const name = [...plural.replace(/[\\/?*[\]:']/g, " ")].slice(0, 31).join("");
  const override = (part: string, type: string): string =>
    `<Override PartName="/xl/${part}.xml" ContentType="${CONTENT_TYPE}.${type}+xml"/>`;
  return {
    "[Content_Types].xml": `<Types xmlns="${SCHEMAS}/package/2006/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="xml" ContentType="application/xml"/>
${override("workbook", "sheet.main")}${override("worksheets/sheet1", "worksheet")}${override("styles", "styles")}</Types>`,
    "_rels/.rels": relationships({ officeDocument: "xl/workbook.xml" }),
    "xl/workbook.xml": `<workbook ${MAIN} xmlns:r="${RELATIONSHIPS}"><sheets><sheet name="${xml(name)}" sheetId="1" r:id="worksheet"/></sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": relationships({ worksheet: "worksheets/sheet1.xml", styles: "styles.xml" }),
  };
}

/** Text is never a formula in a workbook, whatever it begins with. */
function textCell(text: string, style: number): string {
  return `s="${style}" t="inlineStr"><is><t xml:space="preserve">${xml(text)}</t></is>`;
}

function isExact(number: string): boolean {
  return number.replace(/\D/g, "").replace(/^0+|0+$/g, "").length <= KEPT_DIGITS;
}

/** What a spreadsheet would change, such as an 18-digit number or an hour that comes twice, is written as text. */
function cellOf(cell: ExportedCell, timeZone: string, formats: Formats): string {
  const { text } = cell;
  switch (cell.kind) {
    case "text":
      return textCell(text, STYLE.text);
    case "percent":
      return isExact(cell.number)
        ? `s="${formats.styleOf("0.00##%")}"><v>${cell.number}</v>`
        : textCell(text, STYLE.text);
    case "hours": {
      // Excel shows no negative time.
      const [isPlain, seconds] = /^\d{1,7}:\d\d(:\d\d)?$/.exec(text) ?? [];
      return isPlain
        ? `s="${formats.styleOf(seconds ? "[h]:mm:ss" : "[h]:mm")}"><v>${cell.number}</v>`
        : textCell(text, STYLE.text);
    }
    case "boolean":
      return `t="b"><v>${Number(text === "true")}</v>`;
    case "number": {
      const code = CURRENCIES.includes(cell.currency ?? "") ? `\\ "${cell.currency}"` : "";
      return isExact(text)
        ? `s="${formats.styleOf(numberFormat(cell.places) + code)}"><v>${text}</v>`
        : textCell(`${text}${cell.places === 3 ? "0" : ""}`, STYLE.text);
    }
    case "date":
      return serialCell(Date.parse(text), formats.styleOf("yyyy\\-mm\\-dd")) ?? textCell(text, STYLE.text);
    case "instant": {
      const moment = Date.parse(text);
      const clock = wallClockAt(moment, timeZone);
      const serial =
        momentOf(clock, timeZone) === moment
          ? serialCell(clock, formats.styleOf("yyyy\\-mm\\-dd\\ hh:mm"))
          : null;
      return serial ?? textCell(text, STYLE.text);
    }
  }
}

/** A time on the wall clock as a spreadsheet's count of days. Null before the days that it counts correctly. */
function serialCell(clock: number, style: number): string | null {
  const days = (clock - EPOCH_1900) / DAY_MS;
  return days >= FIRST_TRUE_DAY ? `s="${style}"><v>${days}</v>` : null;
}

async function* worksheet(
  timeZone: string,
  formats: Formats,
  fields: readonly Field[],
  pages: AsyncIterable<readonly Plain[][]>,
): AsyncGenerator<string> {
  const letters = fields.map((_, index) => columnLetters(index));
  let number = 0;
  function rowOf(cells: readonly (string | null)[]): string {
    number++;
    const written = cells.map((cell, index) =>
      cell === null ? "" : `<c r="${letters[index] ?? columnLetters(index)}${number}" ${cell}</c>`,
    );
    return `<row r="${number}">${written.join("")}</row>`;
  }
  yield `${DECLARATION}<worksheet ${MAIN}><sheetViews><sheetView workbookViewId="0">
<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>
<cols><col min="1" max="${fields.length}" width="20" customWidth="1"/></cols>
<sheetData>${rowOf(fields.map(({ label }) => textCell(label, STYLE.header)))}`;
  function cellsOf(row: readonly Plain[]): (string | null)[] {
    const overflow: string[] = [];
    const own = fields.map(({ type, label }, index) => {
      if (row[index] === null) return null;
      const cell = exportedCell(type, row[index] ?? "");
      if (cell.kind !== "text") return cellOf(cell, timeZone, formats);
      const [text, ...rest] = splitLongText(label, cell.text);
      overflow.push(...rest);
      return cellOf({ kind: "text", text }, timeZone, formats);
    });
    return [...own, ...overflow.map((text) => textCell(text, STYLE.text))];
  }
  for await (const rows of pages) {
    yield rows.map((row) => rowOf(cellsOf(row))).join("");
  }
  yield "</sheetData></worksheet>";
}

export function xlsxOf(
  { timeZone }: Model,
  entity: Entity,
  fields: readonly Field[],
  pages: AsyncIterable<readonly Plain[][]>,
): Readable {
  const zip = new ZipFile();
  const output = zip.outputStream as Readable;
  const formats = new Formats();
  const sheet = Readable.from(worksheet(timeZone, formats, fields, pages), { objectMode: false });
  sheet.on("error", (error) => output.destroy(error));
  output.on("close", () => sheet.destroy());
  for (const [name, text] of Object.entries(fixedParts(entity)))
    zip.addBuffer(Buffer.from(DECLARATION + text), name);
  zip.addReadStream(sheet, "xl/worksheets/sheet1.xml");
  // The archive asks for its entries in order, so by then every format has been used.
  zip.addReadStreamLazy("xl/styles.xml", (give) =>
    give(null, Readable.from([DECLARATION + styles(formats)], { objectMode: false })),
  );
  zip.end();
  return output;
}

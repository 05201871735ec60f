import { posix } from "node:path";
import { type Attributes, INDEX_LIMIT, readEntry } from "../archive.ts";
import { unreadable, type Worksheet } from "../sheet.ts";
import { builtInFormat, EPOCH_1900, EPOCH_1904, type NumberFormat, numberFormatOf } from "./values.ts";
import { type Links, linksOf, RichText, relationIdOf, rowsOf, type Workbook } from "./worksheet.ts";

/** The different texts of all its sheets, which are held in memory. */
const STRINGS_LIMIT = { megabytes: 128 };

async function elementsOf(path: string, entry: string): Promise<[string, Attributes][]> {
  const elements: [string, Attributes][] = [];
  await readEntry(path, entry, INDEX_LIMIT, {
    open: (name, attributes) => elements.push([name, attributes]),
  });
  return elements;
}

/** The files that `entry` refers to, each with its id and the last word of its type. */
async function relationsOf(
  path: string,
  entry: string,
): Promise<{ id: string; type: string; target: string; entry: string }[]> {
  const folder = posix.dirname(entry);
  const elements = await elementsOf(path, posix.join(folder, "_rels", `${posix.basename(entry)}.rels`));
  return elements.map(([, { Id = "", Type = "", Target = "" }]) => ({
    id: Id,
    type: posix.basename(Type),
    target: Target,
    entry: posix.resolve("/", folder, Target).slice(1),
  }));
}

async function stringsOf(path: string, entry: string): Promise<string[]> {
  const strings: string[] = [];
  const content = new RichText();
  await readEntry(path, entry, STRINGS_LIMIT, {
    open: (name) => content.open(name),
    text: (text) => content.text(text),
    close(name) {
      content.close(name);
      if (name === "si") strings.push(content.take());
    },
  });
  return strings;
}

async function numberFormatsOf(path: string, entry: string): Promise<NumberFormat[]> {
  const elements = await elementsOf(path, entry);
  const start = elements.findIndex(([name]) => name === "cellXfs");
  const codes = new Map(
    elements
      .slice(0, start)
      .flatMap(([name, each]) => (name === "numFmt" ? [[each.numFmtId, each.formatCode]] : [])),
  );
  return elements.slice(start).flatMap(([name, { numFmtId }]) => {
    if (name !== "xf") return [];
    const code = codes.get(numFmtId);
    return [code === undefined ? builtInFormat(Number(numFmtId)) : numberFormatOf(code)];
  });
}

function worksheetOf(book: Workbook, entry: string, { name = "", state = "visible" }: Attributes): Worksheet {
  let links: Links | undefined;
  return {
    name,
    hidden: state !== "visible",
    async *rows(headerRow) {
      if (headerRow !== undefined && !links) {
        const linked = (await relationsOf(book.path, entry)).filter(({ type }) => type === "hyperlink");
        links = await linksOf(book, entry, new Map(linked.map(({ id, target }) => [id, target])));
      }
      yield* rowsOf(book, entry, headerRow ?? Number.POSITIVE_INFINITY, links ?? new Map());
    },
  };
}

export async function xlsxWorksheets(path: string): Promise<Worksheet[]> {
  const main = (await relationsOf(path, "")).find(({ type }) => type === "officeDocument")?.entry ?? "";
  const elements = main.endsWith(".xml") ? await elementsOf(path, main) : [];
  if (elements[0]?.[0] !== "workbook") throw unreadable((t) => t.sheet.unknownFormat);
  const relations = await relationsOf(path, main);
  const entryOf = (wanted: string): string => relations.find(({ type }) => type === wanted)?.entry ?? "";
  const from1904 = elements.some(([, { date1904 }]) => date1904 === "1" || date1904 === "true");
  const strings = await stringsOf(path, entryOf("sharedStrings"));
  const numberFormats = await numberFormatsOf(path, entryOf("styles"));
  const book = { path, strings, numberFormats, epoch: from1904 ? EPOCH_1904 : EPOCH_1900 };
  return elements.flatMap(([tag, attributes]) => {
    const relation = relations.find(
      ({ id, type }) => id === relationIdOf(attributes) && type === "worksheet",
    );
    return tag === "sheet" && relation ? worksheetOf(book, relation.entry, attributes) : [];
  });
}

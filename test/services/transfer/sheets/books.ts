import { buffer } from "node:stream/consumers";
import { ZipFile } from "yazl";

/** A cell as a spreadsheet holds it. `shown` is what it displays, and so what it saves in a CSV. */
export interface Held {
  readonly shown: string;
  readonly value?: number;
  readonly format?: string;
  readonly formula?: boolean;
  readonly link?: string;
}

export type Table = readonly (readonly (string | Held)[])[];

const held = (cell: string | Held): Held => (typeof cell === "string" ? { shown: cell } : cell);
const xml = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

export function zipOf(files: Record<string, string>) {
  const zip = new ZipFile();
  for (const [name, text] of Object.entries(files)) zip.addBuffer(Buffer.from(text), name);
  zip.end();
  return buffer(zip.outputStream);
}

function relations(targets: readonly (readonly [type: string, target: string])[]) {
  const each = targets.map(
    ([type, target], id) => `<Relationship Id="r${id}" Type="x/${type}" Target="${xml(target)}"/>`,
  );
  return `<Relationships>${each.join("")}</Relationships>`;
}

export function xlsxOf(...tables: Table[]) {
  const formats = [...new Set(["General", ...tables.flat(2).flatMap((cell) => held(cell).format ?? [])])];
  const files: Record<string, string> = {
    "_rels/.rels": relations([["officeDocument", "book.xml"]]),
    "book.xml": `<workbook>${tables.map((_, id) => `<sheet name="S${id}" r:id="r${id}"/>`).join("")}</workbook>`,
    "_rels/book.xml.rels": relations([
      ...tables.map((_, id) => ["worksheet", `s${id}.xml`] as const),
      ["styles", "styles.xml"],
    ]),
    "styles.xml": `<styleSheet>${formats.map((code, id) => `<numFmt numFmtId="${200 + id}" formatCode="${xml(code)}"/>`).join("")}
      <cellXfs>${formats.map((_, id) => `<xf numFmtId="${200 + id}"/>`).join("")}</cellXfs></styleSheet>`,
  };
  for (const [id, table] of tables.entries()) {
    const links: [string, string][] = [];
    const rows = table.map((row, above) => {
      const cells = row.map(held).map(({ shown, value, format = "General", formula, link }, column) => {
        if (link) links.push([String.fromCharCode(65 + column) + (above + 1), link]);
        // Some programs write an inline text twice.
        if (value === undefined)
          return `<c t="inlineStr"><v>${xml(shown)}</v><is><t>${xml(shown)}</t></is></c>`;
        return `<c s="${formats.indexOf(format)}">${formula ? "<f>1</f>" : ""}<v>${value}</v></c>`;
      });
      return `<row>${cells.join("")}</row>`;
    });
    const linked = links.map(([ref], index) => `<hyperlink ref="${ref}" r:id="r${index}"/>`);
    files[`s${id}.xml`] = `<worksheet>${rows.join("")}${linked.join("")}</worksheet>`;
    files[`_rels/s${id}.xml.rels`] = relations(links.map(([, link]) => ["hyperlink", link]));
  }
  return zipOf(files);
}

function odsCell({ shown, value, format = "", formula, link }: Held) {
  const typed = format.includes("h")
    ? `office:value-type="time" office:time-value="PT${Math.round((value ?? 0) * 24 * 60)}M"`
    : `office:value-type="${/[^"]%$/.test(format) ? "percentage" : "float"}" office:value="${value}"`;
  const text = link ? `<text:a xlink:href="${xml(link)}">${xml(shown)}</text:a>` : xml(shown);
  return `<table:table-cell ${value === undefined ? 'office:value-type="string"' : typed} ${formula ? 'table:formula="of:=1"' : ""}>
    <office:annotation><text:p>A comment</text:p></office:annotation><text:p>${text}</text:p></table:table-cell>`;
}

export function odsWith(tables: string) {
  return zipOf({
    "META-INF/manifest.xml":
      '<manifest:file-entry manifest:media-type="application/vnd.oasis.opendocument.spreadsheet"/>',
    "content.xml": `<office:spreadsheet>${tables}</office:spreadsheet>`,
  });
}

export function odsOf(...tables: Table[]) {
  const rowOf = (row: Table[number]) =>
    `<table:table-row>${row.map(held).map(odsCell).join("")}<table:table-cell table:number-columns-repeated="16000"/></table:table-row>`;
  const blank = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>';
  return odsWith(
    tables
      .map(
        (table, id) => `<table:table table:name="S${id}">${table.map(rowOf).join("")}${blank}</table:table>`,
      )
      .join(""),
  );
}

export async function csvOf(table: Table) {
  return table.map((row) => row.map((cell) => `"${held(cell).shown}"`).join(",")).join("\n");
}

import type { ExportedCell } from "../../../common/field-types/definition.ts";
import { escapeFormula } from "../../../common/values/cells/formula-escape.ts";
import { decimalMarkOf } from "../../../common/values/cells/numbers.ts";
import type { Field, Model } from "../../../language/model/model.ts";
import type { Plain } from "./table.ts";
import { exportedCell } from "./table.ts";

/** Other separators too, and outer spaces, so that no reader takes the cell apart or trims it. */
const NEEDS_QUOTES = /[",;\t|\r\n]|^\s|\s$/;

function textCell(text: string): string {
  const safe = escapeFormula(text);
  return NEEDS_QUOTES.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export async function* csvOf(
  model: Model,
  fields: readonly Field[],
  pages: AsyncIterable<readonly Plain[][]>,
): AsyncGenerator<string> {
  // Where points mark thousands, 1.250 would be read back as 1250; 1.2500 cannot be.
  const padding = decimalMarkOf(model.locale) === "," ? "0" : "";
  function written(cell: ExportedCell): string {
    switch (cell.kind) {
      case "number":
        return cell.places === 3 ? cell.text + padding : cell.text;
      case "percent":
      case "hours":
        return cell.text;
      case "text":
      case "boolean":
      case "date":
      case "instant":
        return textCell(cell.text);
    }
  }
  function lineOf(row: readonly Plain[]): string {
    const cells = fields.map(({ type }, index) => {
      const value = row[index] ?? null;
      return value === null ? "" : written(exportedCell(type, value));
    });
    return `${cells.join(",")}\r\n`;
  }
  yield `${fields.map(({ label }) => textCell(label)).join(",")}\r\n`;
  for await (const rows of pages) yield rows.map(lineOf).join("");
}

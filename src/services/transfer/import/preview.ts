import { isDeepStrictEqual } from "node:util";
import { inputForm } from "../../../common/field-types/values.ts";
import type { JsonObject } from "../../../common/protocol/json.ts";
import type { PreviewedRow } from "../../../common/protocol/transfer.ts";
import { cellText, losesZeros } from "../sheets/cell-values.ts";
import type { FormedColumn } from "./first-pass.ts";
import type { ReadRow } from "./read-row.ts";

/** Those that every edit changes, and the API's own members, such as `_can`. */
const UNREMARKABLE = /^(_|version$|updated_at$)/;

/** `former` and `record` are as the importer may read them, so what either lacks is not compared. */
export function previewOf(
  columns: readonly FormedColumn[],
  row: ReadRow,
  former: JsonObject | null,
  record: JsonObject,
): Omit<PreviewedRow, "row" | "outcome"> {
  const before = Object.entries(former ?? {}).filter(
    ([name, value]) => !UNREMARKABLE.test(name) && name in record && !isDeepStrictEqual(value, record[name]),
  );
  const typed = columns.flatMap(({ field, form, index }) => {
    const [value = null, stored, cell] = [row.values.get(field), record[field.name], row.cells[index] ?? ""];
    if (value === null || stored === undefined || field.system || "entity" in field.type) return [];
    const text = cellText(cell).trim();
    const isRespelled =
      field.ruleType.kind === "text" && !field.ruleType.choices && String(stored).trim() !== text;
    const isOverwritten = !isDeepStrictEqual(inputForm(field.type, value), stored);
    return isRespelled || isOverwritten || losesZeros(form, cell) ? [[field.name, text]] : [];
  });
  return { record, before: Object.fromEntries(before), typed: Object.fromEntries(typed) };
}

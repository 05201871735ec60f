import { parse } from "node:path";
import { messagesFor } from "../../../common/i18n/server.ts";
import { RESERVED_NAMES } from "../../../language/rules/names.ts";
import { labelFrom } from "../../../language/scaffold/blank.ts";
import { distinctHeaders, headerKey } from "../import/columns.ts";
import { unreadable } from "../sheets/sheet.ts";
import { singular } from "./singular.ts";

const RESERVED_HEADERS = new Set(
  [...RESERVED_NAMES, "id", "version", "state", "created_at", "created_by", "updated_at"].map(headerKey),
);
const MAX_LABEL = 150;

/** What a file's name says of the file, and not of one row. */
const ABOUT_THE_FILE =
  /( (\d+|v\d+|export|copy|final|list|register|log|tracker|inventory|overview|directory|database|table|data|master))+$|^[\d ]+|^(copy|list|register) of /g;

const UNCOUNTABLE =
  /\b(equipment|staff|stock|software|hardware|furniture|feedback|machinery|personnel|series|species)$/i;

/** `Orders 2026 (1).csv` and `Order list.xlsx` both give Order and Orders. */
export function entityNamedBy(path: string, locale: string): { label: string; plural: string } {
  const words = labelFrom(parse(path).name).toLowerCase().replace(ABOUT_THE_FILE, "").trim();
  // User is built in, and a type's name would be read as that type.
  const isTaken =
    /^(users?|(long )?texts?|dates?|integers?|booleans?|money|percents?|durations?|currenc(y|ies))$/.test(
      words,
    );
  const given = labelFrom(isTaken ? `listed ${words}` : words) || "Records";
  const label = singular(given);
  const isPlural = label !== given || UNCOUNTABLE.test(label) || !locale.startsWith("en");
  return { label, plural: isPlural ? given : messagesFor(locale).pluralOf(label) };
}

/** Each is one that an import matches with its header. */
export function labelsOf(entity: string, headers: readonly string[]): string[] {
  const keys = new Set<string>();
  return distinctHeaders(headers).map((header) => {
    const plain = labelFrom(header);
    const label = RESERVED_HEADERS.has(headerKey(plain)) ? `${entity} ${plain.toLowerCase()}` : plain;
    if (label.length > MAX_LABEL || keys.has(headerKey(label)))
      throw unreadable(`The header "${header}" cannot name a field. Give the column another.`);
    keys.add(headerKey(label));
    return label;
  });
}

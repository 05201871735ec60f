import type { ExportedCell } from "../../../common/field-types/definition.ts";
import { isWayBack } from "../../../common/field-types/index.ts";
import { cellsOfType } from "../../../common/field-types/values.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import type { Json, JsonObject } from "../../../common/protocol/json.ts";
import { entityOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { isFalse } from "../../../language/rules/build.ts";
import { TEXT } from "../../../language/rules/types.ts";
import type { RecordFinder, UnitOfWork } from "../../../runtime/engine/index.ts";
import type { Access } from "../../../runtime/policy/access.ts";
import type { Work } from "../../../runtime/storage/database.ts";

/** A value as the API gives it, with records and files by name and lists as one text. */
export type Plain = null | boolean | number | string | Amount;

interface Amount {
  readonly amount: string;
  readonly currency: string | null;
}

const LAST = ["created_at", "created_by", "updated_at", "version"];

/** Those that the reader may see of any record. The id and the version let an import update what was exported. */
export function exportedFields(access: Access, entity: Entity): Field[] {
  const rank = ({ name, system }: Field): number => (system ? LAST.indexOf(name) : -1);
  return [...entity.fields.values()]
    .filter(({ type }) => !isWayBack(type))
    .filter((field) => !isFalse(access.readsFieldOfReadable(entity, field)))
    .sort((a, b) => rank(a) - rank(b))
    .flatMap((field) => [field, currencyColumnOf(field) ?? []].flat());
}

/** An amount whose currency is another record's has it in the next column, which an import checks and does not store. */
export function currencyColumnOf(field: Field): Field | null {
  const { type, label } = field;
  if (type.kind !== "money in" || type.path.length === 1) return null;
  return { ...field, label: `${label} (currency)`, type: { kind: "currency" }, ruleType: TEXT };
}

/** A record goes by its title, unless an import would take that for another. */
export function* plainRows(
  unitOfWork: UnitOfWork,
  finder: RecordFinder,
  fields: readonly Field[],
  records: readonly string[],
): Work<Plain[][]> {
  const names = new Map<string, string>();
  function* nameOf({ type }: Field, item: Json): Work<string> {
    if (typeof item !== "object") return String(item);
    const { id, title, name } = item as { id: string; title?: string | null; name?: string };
    if (!("entity" in type)) return name ?? id;
    if (!title?.trim() || (type.kind === "many" && (title.includes(";") || title !== title.trim())))
      return id;
    if (!names.has(id)) {
      const found = yield* finder.find(unitOfWork, entityOf(unitOfWork.model, type.entity), title);
      names.set(id, found.every((each) => each.id === id) ? title : id);
    }
    return names.get(id) ?? id;
  }
  const rows: Plain[][] = [];
  for (const text of records) {
    const record = JSON.parse(text) as JsonObject;
    const row: Plain[] = [];
    for (const field of fields) {
      const value = Object.hasOwn(record, field.name) ? (record[field.name] ?? null) : null;
      const currencies = (record._currencies ?? {}) as Readonly<Record<string, string | null>>;
      if (value !== null && Object.hasOwn(currencies, field.name)) {
        const currency = currencies[field.name] ?? null;
        row.push(field.type.kind === "currency" ? currency : { amount: String(value), currency });
        continue;
      }
      const items: string[] = [];
      if (value && typeof value === "object")
        for (const item of [value].flat()) items.push(yield* nameOf(field, item));
      row.push(typeof value === "object" ? items.join("; ") || null : value);
    }
    rows.push(row);
  }
  return rows;
}

export function exportedCell(type: FieldType, value: NonNullable<Plain>): ExportedCell {
  const { amount: text, currency } =
    typeof value === "object" ? value : { amount: String(value), currency: null };
  return (
    cellsOfType(type)?.toFile(type.kind === "money in" ? { ...type, currency } : type, text) ?? {
      kind: "text",
      text,
    }
  );
}

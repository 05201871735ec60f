import { MONEY_IN_PREFIX } from "../../../common/field-types/money-in.ts";
import { after } from "../../../common/syntax/markdown/snippet.ts";
import { CURRENCIES } from "../../../common/values/currencies.ts";
import { nameOf } from "../../rules/names.ts";
import type { Draft, EntityDraft, FieldDraft } from "../draft.ts";
import { findPath } from "../read/resolve.ts";

/** Follows the path of each `money in`. One with a mistake becomes a plain number, so that later passes can trust the rest. */
export function resolveCurrencyPaths(draft: Draft): void {
  for (const entity of draft.entities.values()) {
    for (const field of entity.fields.values()) {
      const { type } = field;
      if (type.kind !== "money in") continue;
      const path = pathOf(draft, entity, field);
      field.type = path ? { ...type, path } : { kind: "decimal", places: type.places };
    }
  }
}

function pathOf(draft: Draft, entity: EntityDraft, field: FieldDraft): string[] | null {
  const { report } = draft;
  const cell = draft.fieldRows.get(field)?.get("Type");
  const at = cell && after(cell, MONEY_IN_PREFIX);
  if (!cell || !at) return null;
  const type = draft.entities.has("currency") ? "currency code" : "currency";
  const advice = `Name a field of the type "${type}", as in "money in order.currency".`;
  if (at.text === "") {
    report.add("missing", cell, "This does not say where the currency is.", advice);
    return null;
  }
  if (CURRENCIES.includes(at.text) && !entity.fields.has(nameOf(at.text))) {
    const suggestion = `Add a field of the type "${type}" with the Formula "${at.text}", and name that field.`;
    report.add("bad-value", at, '"money in" takes a field, not a code.', suggestion);
    return null;
  }
  const found = findPath(draft, entity, at, "references");
  if (!found || found.field.type.kind === "currency") return found?.names ?? null;
  const target = "entity" in found.field.type ? draft.entities.get(found.field.type.entity) : undefined;
  const code = [...(target?.fields.values() ?? [])].find((each) => each.type.kind === "currency");
  const suggestion = code ? `Did you mean "${at.text}.${code.name}"?` : advice;
  report.add("wrong-type", at, `${found.field.label} is not of the type "${type}".`, suggestion);
  return null;
}

import { choicesOfType, definitionOf } from "../../../common/field-types/index.ts";
import type { FieldType } from "../../../common/protocol/field-type.ts";
import type { Field } from "../../../language/model/model.ts";
import type { Access } from "../../policy/access.ts";
import { SORTED_CHARACTERS } from "../collation.ts";
import type { Dialect, Term } from "../dialect.ts";
import { type Sql, sql, textLiteral } from "../sql/fragment.ts";
import type { Frame } from "../sql/frame.ts";
import { titleTerm } from "./record-json.ts";

/** A value that has an order. Its `value` is what a cursor holds, and `keyOf` gives what that is compared by. */
export interface Sortable {
  readonly value: Sql;
  readonly keyOf: (value: Sql) => Sql;
}

export function asItIs(value: Sql): Sortable {
  return { value, keyOf: (same) => same };
}

/** A reference sorts by its title, text as the Locale has it, and choices in the order they were declared. */
export function sortable(frame: Frame, access: Access, type: FieldType, term: Term): Sortable {
  const { locale } = access.model;
  if (!("entity" in type)) return ownSortable(frame.dialect, locale, type, term);
  return textSortable(frame.dialect, locale, titleTerm(frame, access, type.entity, term).sql);
}

export function sortKey(frame: Frame, access: Access, type: FieldType, term: Term): Sql {
  const { value, keyOf } = sortable(frame, access, type, term);
  return keyOf(value);
}

export function isAlwaysSet({ system, name }: Field): boolean {
  return system && name !== "created_by";
}

function textSortable(dialect: Dialect, locale: string, text: Sql): Sortable {
  return {
    value: sql`substr(${text}, 1, ${String(SORTED_CHARACTERS)})`,
    keyOf: (value) => dialect.textSortKey(value, locale),
  };
}

/** For all but references. An index on its key serves the sort. */
export function ownSortable(dialect: Dialect, locale: string, type: FieldType, term: Term): Sortable {
  const { sortBy } = definitionOf(type);
  switch (sortBy) {
    case "value":
      return asItIs(term.sql);
    case "text":
      // A field that the reader may never see is a null without a type.
      return term.type.kind === "text" ? textSortable(dialect, locale, term.sql) : asItIs(term.sql);
    case "declared order": {
      const ranks = choicesOfType(type).map((choice, rank) => `WHEN ${textLiteral(choice)} THEN ${rank}`);
      return asItIs(sql`(CASE ${term.sql} ${ranks.join(" ")} END)`);
    }
    case "title":
    case null:
      throw new Error(`A ${type.kind} field has no sort key of its own`);
  }
}

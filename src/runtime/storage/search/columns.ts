import { definitionOf } from "../../../common/field-types/index.ts";
import { memoized } from "../../../common/values/cache.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { isUniqueAlone } from "../../../language/model/unique.ts";
import { scaleOf } from "../../../language/rules/types.ts";
import type { Form, IndexedKind, Role } from "./tokens.ts";

/** Null for a field whose values are not in the index. Choices and dates are compared as they are stored. */
export function indexedKind({ type, system }: Field): IndexedKind | null {
  const { search } = definitionOf(type);
  switch (search) {
    case "words":
    case "phone":
    case "number":
    case "percent":
    case "hours":
      return system ? null : search;
    case "choices":
    case "date":
    case "title":
    case "parts":
    case "nothing":
      return null;
  }
}

/** A record's title, its sequences and whatever is unique by itself. */
export const namesOf: (entity: Entity) => readonly Field[] = memoized((entity: Entity) =>
  [...entity.fields.values()].filter(
    ({ name, type }) => name === entity.title || type.kind === "sequence" || isUniqueAlone(entity, name),
  ),
);

export function formOf(entity: Entity, field: Field): Form {
  const role: Role = field.sequence ? "sequence" : namesOf(entity).includes(field) ? "name" : "value";
  const places = field.ruleType.kind === "number" ? scaleOf(field.ruleType) : 0;
  return `${indexedKind(field) as IndexedKind} ${role} ${places}`;
}

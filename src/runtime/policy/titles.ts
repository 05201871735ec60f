import { memoized } from "../../common/values/cache.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Model } from "../../language/model/model.ts";
import { apply, fieldRule, nothing, thisRecord } from "../../language/rules/build.ts";
import type { Operation, Rule } from "../../language/rules/tree.ts";
import { TEXT, type Type } from "../../language/rules/types.ts";
import type { Access } from "./access.ts";
import { masked } from "./mask.ts";

const AS_TEXT: Partial<Record<Type["kind"], Operation>> = {
  number: "numberText",
  boolean: "booleanText",
  date: "dateText",
  "date-time": "instantText",
  duration: "durationText",
};

/** The text that names `this`. A title that is a reference is that record's title. */
export function titleRule(model: Pick<Model, "entities">, entity: Entity): Rule {
  const seen = new Set<Entity>();
  let value = thisRecord(entity.name);
  while (value.type.kind === "record") {
    const holder = entityOf(model, value.type.entity);
    if (holder.title === null || seen.has(holder)) return nothing(TEXT);
    seen.add(holder);
    value = fieldRule(value, fieldOf(holder, holder.title));
  }
  if (value.type.kind === "text") return value;
  const operation = AS_TEXT[value.type.kind];
  return operation ? apply(operation, [value], TEXT) : nothing(TEXT);
}

const visibleTitles = memoized((access: Access) =>
  memoized((entity: Entity) => masked(access, titleRule(access.model, entity), { readable: false })),
);

/** Null where the reader may not see it. */
export function visibleTitle(access: Access, entity: string): Rule {
  return visibleTitles(access)(entityOf(access.model, entity));
}

import { currencyPathOf } from "../../language/model/currencies.ts";
import { entityOf } from "../../language/model/lookup.ts";
import type { Entity, Model } from "../../language/model/model.ts";
import { fieldText, readSchema } from "./field-schemas.ts";
import { actionSchema, createSchema, updateSchema } from "./input-schemas.ts";
import { arrayOf, BOOLEAN, described, named, objectOf, orNull, type Schema, STRING } from "./json-schema.ts";
import { namesOf } from "./names.ts";
import { plainText } from "./plain-text.ts";
import type { EntitySurface, ReadField } from "./surface.ts";

const CURRENCIES = described(
  { type: "object", additionalProperties: orNull(STRING) },
  "The currency of each amount that has its own. Null if it is empty, or you may not see it.",
);

/** Every shape in which an entity is read or written, by its name. */
export function entitySchemas(model: Model, surface: EntitySurface): Map<string, Schema> {
  const { entity, reads, creates, updates, actions } = surface;
  const { type } = namesOf(model);
  const schemas = new Map<string, Schema>();
  if (reads) {
    const whole = fieldsSchema(model, reads);
    schemas.set(type(entity, ""), described(singleSchema(whole, surface), plainText(entity.help)));
    schemas.set(type(entity, "Row"), {
      ...fieldsSchema(
        model,
        reads.filter(({ field }) => field.type.kind !== "parts"),
        isShownWithAmounts(model, entity),
      ),
      description: `${entity.label}, as a list gives it.`,
      // A screen's columns from other entities: `customer.city`.
      patternProperties: { "\\.": {} },
    });
    if (entity.parent)
      schemas.set(type(entity, "Part"), described(whole, `${entity.label}, within its record.`));
  }
  if (creates) schemas.set(type(entity, "Create"), createSchema(model, entity, creates));
  if (updates) schemas.set(type(entity, "Update"), updateSchema(model, entity, updates));
  for (const each of actions) schemas.set(type(entity, each.action), actionSchema(model, entity, each));
  return schemas;
}

/** Whether a screen shows an amount with a currency, which may be another entity's. */
function isShownWithAmounts(model: Model, entity: Entity): boolean {
  const screens = model.screens.filter((screen) => screen.entity === entity.name);
  return screens.some(({ shows }) => shows.some((path) => currencyPathOf(model, entity, path)));
}

function fieldsSchema(model: Model, reads: readonly ReadField[], showsAmounts = false): Schema {
  const properties = reads.map(({ field }) => {
    if (field.type.kind !== "parts") return [field.name, readSchema(model, field)];
    const part = named(namesOf(model).type(entityOf(model, field.type.entity), "Part"));
    return [field.name, described(arrayOf(part), fieldText(field))];
  });
  const required = reads.filter(({ always }) => always).map(({ field }) => field.name);
  if (reads.some(({ field }) => field.type.kind === "money in") || showsAmounts)
    properties.push(["_currencies", CURRENCIES]);
  return objectOf(Object.fromEntries(properties), required);
}

function namesAmong(names: readonly string[]): Schema {
  return names.length === 0 ? { ...arrayOf(STRING), maxItems: 0 } : arrayOf({ type: "string", enum: names });
}

function singleSchema({ properties, required = [] }: Schema, { updates, actions }: EntitySurface): Schema {
  const can = objectOf({
    update: namesAmong([...(updates ?? [])].filter((path) => !path.includes("."))),
    delete: BOOLEAN,
    actions: namesAmong(actions.map(({ action }) => action.name)),
  });
  return objectOf(
    {
      ...properties,
      _can: described(can, "What you may do with this record now."),
      _view: described(named("RecordView"), "Only with view=true."),
    },
    [...required, "_can"],
  );
}

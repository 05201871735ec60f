import type { Json, JsonObject } from "../../src/common/protocol/json.ts";
import { entityOf } from "../../src/language/model/lookup.ts";
import type { Field } from "../../src/language/model/model.ts";
import type { Actor } from "../../src/runtime/engine/index.ts";
import type { Driver } from "./driver.ts";
import { Finding } from "./finding.ts";

const KINDS = ["text", "one of", "integer", "date", "boolean", "reference"];

/**
 * Holds a sorted list to a plain sort of `items`, which are the same list by id. An entity is always sorted by the same
 * field, so that its index is made early and must then follow every write. Only SQLite's are kept up by Ninefold itself.
 */
export async function agreeOnOrder(driver: Driver, actor: Actor, entity: string, items: JsonObject[]) {
  const { engine } = driver;
  const { model, database } = engine;
  const fields = [...entityOf(model, entity).fields.values()].filter(
    ({ name, type, system }) => KINDS.includes(type.kind) && (!system || name === "state"),
  );
  const field = fields[model.source.length % fields.length];
  if (database.remote || !field || items.length < 2) return;
  const sign = model.source.length % 3 === 0 ? -1 : 1;
  const { compare } = new Intl.Collator(model.locale, { numeric: true });
  const expected = items
    .map((item) => ({ id: item.id, value: sortedValue(field, item[field.name] ?? null) }))
    .sort(({ value: a }, { value: b }) => {
      if (a === null || b === null) return Number(a === null) - Number(b === null);
      return sign * (typeof a === "string" ? compare(a, b as string) : a - (b as number));
    })
    .map(({ id }) => id);
  const sort = `${sign < 0 ? "-" : ""}${field.name}`;
  const first = JSON.parse(await engine.list(actor, entity, { sort, limit: items.length - 1 }));
  const rest = first.next && JSON.parse(await engine.list(actor, entity, { sort, after: first.next }));
  const actual = [...first.items, ...(rest?.items ?? [])].map(({ id }) => driver.readable(id));
  if (String(actual) !== String(expected))
    throw new Finding("values", `By ${sort}, the model has ${expected} and the engine ${actual}.`);
  await engine.orderIndexes.idle();
}

function sortedValue({ type }: Field, value: Json): string | number | null {
  if (value === null) return null;
  if (type.kind === "reference") return (value as JsonObject).title as string | null;
  if (type.kind !== "one of") return typeof value === "string" ? value : Number(value);
  return type.choices.includes(value as string) ? type.choices.indexOf(value as string) : null;
}

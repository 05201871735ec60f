import type { EntityDescription } from "../../../common/protocol/app.ts";
import { api } from "../../data/api.ts";
import type { App } from "../../data/app.ts";
import { recordsOf } from "../../data/values.ts";
import { uiOf } from "../../field-types/index.ts";
import { titleOf } from "../../values/title.ts";
import type { Condition } from "./conditions.ts";

export interface Option {
  readonly value: string;
  readonly label: string;
}

export async function readable(
  app: App,
  target: string,
  query: { search?: string; where?: string },
): Promise<Option[]> {
  const entity = app.entity(target);
  if (!entity?.can.read) return [];
  const { items } = await api.list(target, query);
  return items.map((record) => ({ value: record.id, label: titleOf(app, entity, record) }));
}

/** A user's name shows on a record even to those who may not read the user, so the records supply these. */
export async function namedUsers(entity: EntityDescription, { fields }: Condition): Promise<Option[]> {
  if (fields.some(({ type }) => uiOf(type).isList)) return [];
  const by = fields.map(({ name }) => name).join(".");
  // There may be more groups than the server gives; the readable users are offered all the same.
  const totals = await api.totals(entity.name, { measure: "count", by }).catch(() => null);
  return recordsOf(totals?.items.map(({ key }) => key)).map(({ id, title }) => ({
    value: String(id),
    label: String(title),
  }));
}

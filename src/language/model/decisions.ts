import type { Entity, Field, Model } from "./model.ts";

/** What makes an entity's records steps of another record's workflow, as a purchase's approvals are. */
export interface Decision {
  /** The reference to the record that is decided on. */
  readonly link: Field;
  /** The entity that `link` refers to. */
  readonly holder: string;
}

/** A decision has states and always names a user. It belongs to the first record with states that it requires. */
export function decisionOf(model: Model, entity: Entity): Decision | null {
  if (!entity.workflow) return null;
  const fields = [...entity.fields.values()];
  const namesUser = fields.some(
    ({ name, type, system, required }) =>
      !system &&
      type.kind === "reference" &&
      type.entity === "user" &&
      (required === true || name === entity.title),
  );
  if (!namesUser) return null;
  for (const link of fields) {
    const { type, required } = link;
    if (type.kind === "reference" && required === true && model.entities.get(type.entity)?.workflow)
      return { link, holder: type.entity };
  }
  return null;
}

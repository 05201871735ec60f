import { memoized } from "../../common/values/cache.ts";
import type { Entity, Field } from "./model.ts";

/** What makes an entity's records read as the messages of a thread, as a ticket's replies do. */
export interface Thread {
  /** The reference to the record that the thread is on. */
  readonly link: Field;
  /** The entity that `link` refers to. */
  readonly holder: string;
  readonly text: Field;
}

/**
 * A message has no workflow or parts, one long text, and no other name. It belongs to the record of its first required
 * reference. One to a user is passed over, since it names an author or an addressee.
 */
export const threadOf = memoized((entity: Entity): Thread | null => {
  const fields = [...entity.fields.values()];
  if (entity.workflow || entity.parent || fields.some(({ type }) => type.kind === "parts")) return null;
  const [text, ...others] = fields.filter(({ type, formula }) => type.kind === "long text" && !formula);
  if (!text || others.length > 0) return null;
  for (const link of fields) {
    const { type, required } = link;
    if (type.kind !== "reference" || type.entity === "user" || required !== true) continue;
    return [null, text.name, link.name].includes(entity.title) ? { link, holder: type.entity, text } : null;
  }
  return null;
});

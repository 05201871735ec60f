import { isReadable, type WriteReply } from "../../../client/client.ts";
import type { EntityDescription, FieldDescription } from "../../../common/protocol/app.ts";
import type { JsonObject } from "../../../common/protocol/json.ts";
import type { RecordData } from "../../../common/protocol/records.ts";
import { type App, ownFields } from "../../data/app.ts";
import { isSame, read } from "../../data/values.ts";
import { wireValue } from "../../form/draft.ts";
import { takesText } from "../../form/paste/cell-text.ts";

/** New values for one record, in the form that the API returns. */
export interface Change {
  /** As the user saw it. */
  readonly row: RecordData;
  readonly values: ReadonlyMap<FieldDescription, unknown>;
}

/** The field behind a column, if a list can edit it. Whether this user may, in this record, is the server's to say. */
export function editableField(
  app: App,
  entity: EntityDescription,
  path: string,
): FieldDescription | undefined {
  const field = ownFields(entity).find(({ name }) => name === path);
  return field && !entity.parent && !field.formula && takesText(field.type, app.formats) ? field : undefined;
}

export function holds(row: RecordData, { name, type }: FieldDescription, value: unknown): boolean {
  // A list's order is not the user's to set, and a box that was never ticked may be null.
  const compared = (each: unknown): unknown => {
    const sent = wireValue(type, each);
    return Array.isArray(sent) ? sent.toSorted() : sent === false ? null : sent;
  };
  const stored = read(row, name);
  return stored !== undefined && isSame(compared(stored), compared(value));
}

export function bodyOf({ values }: Change): JsonObject {
  return Object.fromEntries([...values].map(([{ name, type }, value]) => [name, wireValue(type, value)]));
}

/** The change as it was stored, since the server may tidy a value. A later version may hold someone else's. */
export function asStored(change: Change, reply: WriteReply): Change {
  if (!isReadable(reply) || reply.version > change.row.version + 1) return change;
  const values = [...change.values].map(([field, value]) => {
    const stored = read(reply, field.name);
    return [field, stored === undefined ? value : stored] as const;
  });
  return { ...change, values: new Map(values) };
}

/** The change that takes one back, of the record as it is now. Null if a value is neither the new one nor the old. */
export function reversalOf({ row, values }: Change, latest: RecordData): Change | null {
  const left = [...values].filter(([field]) => !holds(latest, field, read(row, field.name)));
  if (!left.every(([field, value]) => holds(latest, field, value))) return null;
  return { row: latest, values: new Map(left.map(([field]) => [field, read(row, field.name)])) };
}

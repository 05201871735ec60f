import type { ColumnDescription, EntityDescription, FieldDescription } from "../../common/protocol/app.ts";
import { type App, fieldOf, ownFields, USER_ENTITY } from "../data/app.ts";
import { uiOf } from "../field-types/index.ts";

const MAX_DEFAULT_COLUMNS = 6;

function columnOf({ name, label, type }: FieldDescription): ColumnDescription {
  return { path: name, label, type };
}

export function isSummed({ path, type }: ColumnDescription): boolean {
  return uiOf(type).column.numeric && !path.includes(".");
}

/** The title, the state, and the fields that are likeliest to be filled in, in the specification's order. */
export function defaultColumns(
  entity: EntityDescription,
  limit: number = MAX_DEFAULT_COLUMNS,
): ColumnDescription[] {
  const title = fieldOf(entity, entity.title);
  const state = entity.workflow ? fieldOf(entity, "state") : undefined;
  const candidates = entity.fields.filter(
    (field) =>
      field !== title && ownFields(entity).includes(field) && uiOf(field.type).column.offered === "default",
  );
  const filled = (field: FieldDescription): number =>
    Number(entity.name !== USER_ENTITY && (field.required || field.formula || field.hasDefault));
  const chosen = candidates.toSorted((a, b) => filled(b) - filled(a)).slice(0, limit - (state ? 2 : 1));
  const fields = [title, ...candidates.filter((field) => chosen.includes(field)), state].filter(
    (field) => !!field,
  );
  const updated = fields.length < limit - 2 ? fieldOf(entity, "updated_at") : undefined;
  return (updated ? [...fields, updated] : fields).map(columnOf);
}

/** The entity whose state a path such as `order.state` ends in, if it does. */
export function stateOwner(app: App, entity: EntityDescription, path: string): EntityDescription | undefined {
  const [name = "", ...rest] = path.split(".");
  if (rest.length === 0) return name === "state" && entity.workflow ? entity : undefined;
  const type = fieldOf(entity, name)?.type;
  const target = type && "entity" in type ? app.entity(type.entity) : undefined;
  return target && stateOwner(app, target, rest.join("."));
}

/** The screen's own columns, which may be paths, and every field that a list carries. */
export function offeredColumns(
  entity: EntityDescription,
  shows: readonly ColumnDescription[],
): ColumnDescription[] {
  const listed = entity.fields.filter(
    ({ name, type }) => !["id", "version"].includes(name) && uiOf(type).column.offered !== "never",
  );
  return [...new Map([...shows, ...listed.map(columnOf)].map((column) => [column.path, column])).values()];
}

/** Unknown paths are ignored, since a saved link can outlive a field. */
export function chosenColumns(
  entity: EntityDescription,
  shows: readonly ColumnDescription[],
  paths: readonly string[],
): readonly ColumnDescription[] {
  const offered = offeredColumns(entity, shows);
  const chosen = [...new Set(paths)].flatMap((path) => offered.find((column) => column.path === path) ?? []);
  if (chosen.length > 0) return chosen;
  if (shows.length > 0) return shows;
  const usual = defaultColumns(entity);
  // Parts are listed apart from their parents, so each row says whose it is.
  return [...usual, ...offered.filter(({ type }) => type.kind === "part of")];
}

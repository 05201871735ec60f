import { inputForm } from "../../common/field-types/values.ts";
import type {
  EntityDescription,
  FieldDescription,
  ScreenDescription,
  ScreenView,
  TileDescription,
  WorkflowDescription,
} from "../../common/protocol/app.ts";
import { entityOf, fieldAt, fieldsAlong, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model, Screen, Tile, Workflow } from "../../language/model/model.ts";
import { linkKindsTo } from "../../language/model/private-links.ts";
import { ownFieldsRead } from "../../language/model/reads.ts";
import { isUniqueAlone } from "../../language/model/unique.ts";
import { isFalse, isVariable } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import type { Access } from "../policy/access.ts";
import { allRowsFor } from "./transitions.ts";

/** The entities and screens that someone with this access has any use for. */
export function describeFor(access: Access): { entities: EntityDescription[]; screens: ScreenDescription[] } {
  const { model } = access;
  const entities = [...model.entities.values()].flatMap((entity) => describeEntity(access, entity) ?? []);
  const screens = model.screens.filter((screen) => access.holds(screen.roles));
  return { entities, screens: screens.flatMap((screen) => describeScreen(access, screen) ?? []) };
}

function mayCreate(access: Access, entity: Entity): boolean {
  return access.permits(entity, "create").length > 0;
}

function describeEntity(access: Access, entity: Entity): EntityDescription | null {
  const { root, prefix } = rootOf(access.model, entity);
  const permits = [...access.permits(root, "create"), ...access.permits(root, "update")];
  const writes = (path: string): boolean => permits.some((permit) => permit.fields.has(path));
  const updates = (path: string): boolean =>
    access.permits(root, "update").some(({ fields }) => fields.has(path));
  const read = access.mayRead(entity);
  if (!read && !(entity.parent ? writes(prefix.slice(0, -1)) : mayCreate(access, entity))) return null;

  const rows = allRowsFor(access, entity);
  const asked = new Set(rows.flatMap((row) => row.asks.map((ask) => ask.field)));
  const reads = (field: Field): boolean =>
    read &&
    !isFalse(access.readsField(entity, field)) &&
    (field.type.kind !== "referrers" || access.mayRead(entityOf(access.model, field.type.entity)));
  const fields = [...entity.fields.values()].filter(
    (field) => reads(field) || writes(prefix + field.name) || asked.has(field.name),
  );
  return {
    name: entity.name,
    label: entity.label,
    plural: entity.plural,
    help: entity.help,
    title: entity.title,
    parent: entity.parent?.entity ?? null,
    fields: fields.map((field) => describeField(entity, field, fields)),
    ...(linkKindsTo(access.model, entity.name).length > 0 && { hasLinks: true as const }),
    workflow: read && entity.workflow ? describeWorkflow(entity.workflow) : null,
    can: {
      read,
      create: mayCreate(access, entity),
      import: entity.parent ? updates(prefix.slice(0, -1)) : permits.length > 0,
    },
  };
}

function describeField(
  entity: Entity,
  { name, label, type, system, group, help, ...field }: Field,
  described: readonly Field[],
): FieldDescription {
  const read = field.default && ownFieldsRead(entity, field.default);
  const facts = {
    required: field.required === true,
    formula: field.formula !== null,
    frozenCopyOf: field.formula?.frozenWhen ? copiedPath(field.formula.rule) : null,
    hasDefault: field.default !== null,
    defaultReads: read ? described.map((each) => each.name).filter((each) => read.has(each)) : [],
    unique: isUniqueAlone(entity, name),
  };
  return { name, label, type, system, group, help, ...facts };
}

function copiedPath(rule: Rule): string | null {
  if (rule.kind !== "field" || rule.of.kind !== "field" || !isVariable(rule.of.of, "this")) return null;
  return `${rule.of.field}.${rule.field}`;
}

export function describeWorkflow({ help, states, starts, ends, actions }: Workflow): WorkflowDescription {
  const described = [...actions.values()].map(({ name, label, rows }) => ({
    name,
    label,
    moves: rows.flatMap((row) => row.from.map((from) => ({ from, to: row.to ?? from, by: row.by.kind }))),
  }));
  return { help, states, starts, ends, actions: described };
}

function mayUse(access: Access, view: ScreenView, entity: Entity): boolean {
  switch (view.kind) {
    case "list":
    case "board":
    case "calendar":
    case "dashboard":
      return access.mayRead(entity);
    case "form":
      return mayCreate(access, entity);
  }
}

/** Null if the grants leave nothing on it, and for a document, which only a record offers. */
function describeScreen(access: Access, screen: Screen): ScreenDescription | null {
  const { model } = access;
  const { name, label, route, help, view } = screen;
  if (view.kind === "document") return null;
  const entity = screen.entity === null ? null : entityOf(model, screen.entity);
  if (entity && !mayUse(access, view, entity)) return null;
  const shows = screen.shows.flatMap((path) => {
    if (!entity) return [];
    const labels = fieldsAlong(model, entity, path).map((field) => field.label);
    return { path: path.join("."), label: labels.join(" › "), type: fieldAt(model, entity, path).type };
  });
  const sort = screen.sort.map(({ path, descending }) => (descending ? "-" : "") + path.join(".")).join(",");
  const tiles = screen.tiles.filter((tile) => access.mayRead(entityOf(model, tile.entity)));
  return {
    name,
    label,
    route,
    help,
    view,
    entity: screen.entity,
    shows,
    sort,
    tiles: tiles.map((tile) => describeTile(model, tile)),
  };
}

function describeTile(model: Model, { name, label, chart, measure, by, ...tile }: Tile): TileDescription {
  const entity = entityOf(model, tile.entity);
  const groupings = by.map(({ path, period, bands }) => {
    const { type } = fieldAt(model, entity, path);
    const keys = bands?.map((bound) => inputForm(type, bound) as string | number);
    return { path: path.join("."), type, period, bands: keys ?? null };
  });
  return {
    name,
    label,
    chart,
    entity: entity.name,
    aggregate: measure.aggregate,
    measured: measure.aggregate === "count" ? null : measure.path.join("."),
    measure: measure.aggregate === "count" ? null : fieldAt(model, entity, measure.path).type,
    by: groupings[0] ?? null,
    by2: groupings[1] ?? null,
  };
}

import { choicesOfType } from "../../common/field-types/index.ts";
import type { SavedView, ViewSettings } from "../../common/protocol/collaboration.ts";
import { memoized } from "../../common/values/cache.ts";
import type { Value } from "../../common/values/value.ts";
import { entityOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../language/model/model.ts";
import { directReadsOf } from "../../language/model/reads.ts";
import { isFalse, isTrue, TRUE } from "../../language/rules/build.ts";
import { checkRule } from "../../language/rules/check.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { childrenOf, freeVariables, nodesOf } from "../../language/rules/walk.ts";
import { digest, filterContext, isId, isReadable, type UnitOfWork } from "../../runtime/engine/index.ts";
import { Access } from "../../runtime/policy/access.ts";
import { isGranted } from "../../runtime/policy/permits.ts";
import type { Work } from "../../runtime/storage/database.ts";
import { type Place, placesOf } from "../../runtime/storage/search/places.ts";

// A view's records are read under its reader's grants, like any list. But its settings come from someone who
// may read more, and can quote what they read: `customer.name = "Acme"` tells that Acme is a customer.

/** Null if an edit of the specification has broken it. */
function ruleOf(model: Model, entity: Entity, where: string): Rule | null {
  return where.trim() === "" ? TRUE : checkRule(where, filterContext(model, entity)).result;
}

/** The largest parts of a rule that depend on the user alone, such as `me.company`. */
function termsAboutUser(rule: Rule): Rule[] {
  const variables = freeVariables(rule);
  if (!variables.has("me")) return [];
  return variables.size === 1 ? [rule] : childrenOf(rule).flatMap(termsAboutUser);
}

/** Such as `me.company`, which colleagues have in common, unlike `me` or a test of their roles. */
function isUsersReference(term: Rule): boolean {
  return term.kind === "field" && term.type.kind === "record";
}

function textOf(value: Value): string {
  if (Array.isArray(value)) return JSON.stringify(value.map(textOf).sort());
  return typeof value === "object" && value && "id" in value ? value.id : String(value);
}

function tenantTerms(model: Model, entities: readonly Entity[]): Rule[] {
  return entities.flatMap((entity) => termsAboutUser(rootOf(model, entity).root.within ?? TRUE));
}

/**
 * A digest of what the `Within` rules read of the user, for the entities that a view names. It is kept with the
 * view, which so stays with its tenant if its author moves. It is made of values alone, so renames leave it.
 */
export function* tenantOf(unitOfWork: UnitOfWork, view: ViewSettings): Work<string> {
  const { model } = unitOfWork;
  const listed = entityOf(model, view.entity);
  const { fields, tables } = directReadsOf(model, ruleOf(model, listed, view.where) ?? TRUE);
  const own = tenantTerms(model, [
    listed,
    ...fields.values(),
    ...[...tables].map((name) => entityOf(model, name)),
  ]);
  // Users, and the tenants themselves, have no `Within`. A view of them still has a name that one tenant wrote.
  const terms =
    own.length > 0 ? own : tenantTerms(model, [...model.entities.values()]).filter(isUsersReference);
  const values = yield* unitOfWork.resolve(() =>
    terms.map((term) => textOf(unitOfWork.evaluate(term, unitOfWork.scope))),
  );
  return digest([...new Set(values)].sort());
}

function readsSome(access: Access, entity: Entity, field: Field): boolean {
  return !isFalse(access.readsField(entity, field));
}

/** Whether the reader reads the field in every record of their tenant. */
function readsAll(access: Access, entity: Entity, field: Field): boolean {
  if (isTrue(access.readsField(entity, field))) return true;
  const { root, prefix } = rootOf(access.model, entity);
  const path = isGranted(field) ? prefix + field.name : prefix.slice(0, -1);
  return access.model.grants.some(
    (grant) =>
      grant.can === "read" &&
      grant.entity === root.name &&
      grant.where === null &&
      access.holds(grant.roles) &&
      (path === "" || grant.fields.has(path)),
  );
}

/** Whether the reader reads all that the words may have been copied from. */
function readsAllSearched(access: Access, entity: Entity, search: string): boolean {
  const hasDigits = /\p{N}/u.test(search);
  const readsPlace = (holder: Entity, place: Place): boolean => {
    switch (place.kind) {
      case "index":
        return place.fields.every(
          (field) => (field.ruleType.kind !== "text" && !hasDigits) || readsAll(access, holder, field),
        );
      case "link":
        return (
          place.places.every((inner) => readsPlace(place.target, inner)) &&
          readsAll(access, holder, place.field)
        );
      case "date":
      case "number":
        return !hasDigits || readsAll(access, holder, place.field);
      case "text":
      case "boolean":
      case "choices":
        return readsAll(access, holder, place.field);
    }
  };
  return placesOf(accessOfEveryRole(access.model))(entity).shown.every((place) => readsPlace(entity, place));
}

/** What no role reads cannot have been copied. */
const accessOfEveryRole = memoized((model: Model) => {
  const roles = [...model.roles.map(({ label }) => label), ...model.grants.flatMap((grant) => grant.roles)];
  return new Access(model, { unlimited: false, roles: new Set([...roles, "Member"]) });
});

function readsPath(access: Access, start: Entity, path: string): boolean {
  let entity: Entity | undefined = start;
  for (const name of path.split(".")) {
    const field: Field | undefined = entity?.fields.get(name);
    if (!entity || !field || !readsSome(access, entity, field)) return false;
    entity = "entity" in field.type ? access.model.entities.get(field.type.entity) : undefined;
  }
  return true;
}

function conditionsIn(rule: Rule): Rule[] {
  const joins = rule.kind === "and" || rule.kind === "or" || rule.kind === "not";
  return joins ? childrenOf(rule).flatMap(conditionsIn) : [rule];
}

function literalsIn(rule: Rule): Rule[] {
  if (rule.kind === "list") return rule.items.flatMap(literalsIn);
  return rule.kind === "literal" ? [rule] : rule.kind === "apply" ? rule.items.flatMap(literalsIn) : [];
}

/**
 * What may have been copied from a record: any text, and any value that a field is to equal. A bound, as in
 * `total > 500`, says nothing of a record, and nor does a choice, a boolean or a constant.
 */
function quotedIn(condition: Rule, fields: readonly Field[]): Value[] {
  const choices: readonly Value[] = fields.flatMap(({ type }) => choicesOfType(type));
  const literals = nodesOf(condition).flatMap((node) => {
    if (node.kind === "literal") {
      const { kind } = node.type.kind === "list" ? node.type.item : node.type;
      return kind === "text" ? [node] : [];
    }
    if (node.kind !== "equal" && node.kind !== "member") return [];
    const sides = childrenOf(node);
    const isCount = sides.some((side) => side.kind === "aggregate" && side.aggregate === "count");
    return isCount ? [] : sides.flatMap(literalsIn);
  });
  return literals
    .flatMap((node): readonly Value[] =>
      node.kind === "literal" && !node.constant ? [node.value].flat() : [],
    )
    .filter((value) => value !== null && typeof value !== "boolean" && !choices.includes(value));
}

function* mayKnowCondition(unitOfWork: UnitOfWork, condition: Rule): Work<boolean> {
  const { access, model } = unitOfWork;
  const reads = directReadsOf(model, condition);
  const fields = [...reads.fields];
  if (!fields.every(([field, entity]) => readsSome(access, entity, field))) return false;
  if (![...reads.tables].every((name) => access.mayRead(entityOf(model, name)))) return false;
  const identified = fields.flatMap(([{ name }, entity]) => (name === "id" ? entity : []));
  for (const value of new Set(quotedIn(condition, [...reads.fields.keys()]))) {
    const known =
      isId(value) && identified.length > 0
        ? yield* readsRecord(unitOfWork, identified, value)
        : fields.every(([field, entity]) => readsAll(access, entity, field));
    if (!known) return false;
  }
  return true;
}

function* readsRecord(unitOfWork: UnitOfWork, entities: readonly Entity[], id: string): Work<boolean> {
  for (const { name } of entities) {
    const record = yield* unitOfWork.load(name, id);
    // A user shows by name to everyone who meets a reference to them.
    const shows = (): boolean =>
      name === "user" ? unitOfWork.exists(record) : isReadable(unitOfWork, record);
    if (yield* unitOfWork.resolve(shows)) return true;
  }
  return false;
}

function mayOpenList({ model, access }: UnitOfWork, entity: Entity, view: ViewSettings): boolean {
  const name = view.screen ?? view.dashboard;
  const screen = model.screens.find((each) => each.name === name);
  const hasTile = view.tile === null || screen?.tiles.some((tile) => tile.name === view.tile) === true;
  return access.mayRead(entity) && hasTile && (name === null || access.holds(screen?.roles ?? []));
}

/**
 * Null if the reader may not know the view's filter: without one of its conditions it would be another list.
 * Columns, order and grouping only lose the fields that they may not read.
 */
export function* shownToReader(
  unitOfWork: UnitOfWork,
  view: SavedView,
  tenant: string,
): Work<SavedView | null> {
  const { access, model } = unitOfWork;
  const entity = model.entities.get(view.entity);
  const rule = entity && mayOpenList(unitOfWork, entity, view) && ruleOf(model, entity, view.where);
  if (!entity || !rule || tenant !== (yield* tenantOf(unitOfWork, view))) return null;
  for (const condition of conditionsIn(rule))
    if (!(yield* mayKnowCondition(unitOfWork, condition))) return null;
  if (view.search.trim() !== "" && !readsAllSearched(access, entity, view.search)) return null;

  const shows = (path: string): boolean => readsPath(access, entity, path.trim());
  return {
    ...view,
    sort: view.sort
      .split(",")
      .filter((key) => shows(key.trim().replace(/^[-+]/, "")))
      .join(","),
    group: shows(view.group.replace(/^.*:/, "")) ? view.group : "",
    columns: view.columns.filter(shows),
    widths: Object.fromEntries(Object.entries(view.widths).filter(([path]) => shows(path))),
  };
}

import { IMPLIED_ROLES } from "../../../common/syntax/keywords.ts";
import { actionRowsOf } from "../../../language/model/inventory.ts";
import { fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Grant, Model, Screen, SortKey } from "../../../language/model/model.ts";
import {
  conjunctsOf,
  fieldRule,
  isVariable,
  literal,
  member,
  not,
  TRUE,
  thisRecord,
} from "../../../language/rules/build.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { listType, TEXT } from "../../../language/rules/types.ts";
import { literalsOf } from "./subsets.ts";
import { hasColumn } from "./tables.ts";

/** A list as the app asks for it. */
export interface ScreenList {
  readonly where: Rule;
  /** The field that a board fixes, since it asks for each lane by itself. */
  readonly lane: readonly string[];
  /** Null for a total, which takes rows in any order. */
  readonly sort: readonly SortKey[] | null;
  readonly roles: readonly string[];
}

const PLAIN: ScreenList = { where: TRUE, lane: [], sort: [], roles: IMPLIED_ROLES };

/** The entity's own list, those of its screens and tiles, and that of what waits for someone. */
export function listsOf(model: Model, entity: Entity): ScreenList[] {
  return [
    PLAIN,
    ...model.screens.flatMap((screen) => [...ownList(screen, entity), ...tileLists(screen, entity)]),
    ...waitingList(entity),
  ];
}

/** True of the records whose workflow has not ended. A query must have it as it is, to use their index. */
export function isOpen(entity: Entity): Rule {
  const ends = entity.workflow?.ends ?? [];
  if (ends.length === 0) return TRUE;
  const state = fieldRule(thisRecord(entity.name), fieldOf(entity, "state"));
  return not(member(state, literal(ends, listType(TEXT))));
}

/** A grant's own index would lead past all of a person's finished records. */
function waitingList(entity: Entity): ScreenList[] {
  const roles = actionRowsOf(entity).flatMap(({ row: { by } }) => (by.kind === "roles" ? by.roles : []));
  return roles.length > 0 ? [{ where: isOpen(entity), lane: [], sort: [], roles: [...new Set(roles)] }] : [];
}

function ownList({ entity: shown, view, where, sort, roles }: Screen, entity: Entity): ScreenList[] {
  if (shown !== entity.name) return [];
  const list: ScreenList = { where: where ?? TRUE, lane: [], sort, roles };
  switch (view.kind) {
    case "list":
      return [list];
    case "board":
      return [{ ...list, lane: hasColumn(fieldOf(entity, view.by)) ? [view.by] : [] }];
    case "calendar":
      return [sort.length > 0 ? list : { ...list, sort: [{ path: [view.by], descending: false }] }];
    case "form":
    case "dashboard":
    case "document":
      return [];
  }
}

/** A total reads every row that it covers, so an index pays only for a tile of work in hand. */
function tileLists({ tiles, roles }: Screen, entity: Entity): ScreenList[] {
  return tiles.flatMap(({ entity: counted, where }) =>
    counted === entity.name && where && conjunctsOf(where).some((each) => namesOpenStates(entity, each))
      ? { where, lane: [], sort: null, roles }
      : [],
  );
}

function namesOpenStates({ workflow }: Entity, rule: Rule): boolean {
  if (!workflow || (rule.kind !== "equal" && rule.kind !== "member")) return false;
  const [own, named] = rule.kind === "equal" ? [rule.left, rule.right] : [rule.item, rule.list];
  if (own.kind !== "field" || own.field !== "state" || !isVariable(own.of, "this")) return false;
  return literalsOf(named).every((state) => typeof state === "string" && !workflow.ends.includes(state));
}

/** The grants under which these roles read. If they have none, their holders must read through other roles. */
export function grantsFor(roles: readonly string[], grants: readonly Grant[]): readonly Grant[] {
  if (roles.some((role) => IMPLIED_ROLES.includes(role))) return grants;
  const applies = (role: string) => (grant: Grant) =>
    grant.roles.some((each) => each === role || IMPLIED_ROLES.includes(each));
  return roles.flatMap((role) => (grants.some(applies(role)) ? grants.filter(applies(role)) : grants));
}

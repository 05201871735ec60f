import type { Entity, Model } from "../../language/model/model.ts";
import { conjunctsOf, isVariable } from "../../language/rules/build.ts";
import { type Permit, permitsOf } from "./permits.ts";

/** Who is shown a comment, among those who may read its record. Its author always is. */
export interface Audience {
  /** What its author could read of the record as they wrote it. A reader must be able to read all of it. */
  readonly paths: readonly string[];
  /** For the fields that have been removed since: a reader must hold a role of each list. */
  readonly roles: readonly (readonly string[])[];
}

/** Those of the permits' paths that tell one reader from another, in a fixed order. */
export function decidingPaths(entity: Entity, permits: readonly Permit[]): string[] {
  const isAlwaysShown = (path: string): boolean =>
    path.endsWith(".id") || (entity.name === "user" && path === "name");
  return [...new Set(permits.flatMap(({ fields }) => [...fields]))]
    .filter((path) => !isAlwaysShown(path))
    .sort();
}

export function covers(permits: readonly Permit[], paths: readonly string[]): boolean {
  return paths.every((path) => permits.some(({ fields }) => fields.has(path)));
}

/** Each role that has read grants of its own on the entity, with those. `Member` and `Anyone` count as roles. */
export function readingRoles(model: Model, entity: Entity): Map<string, readonly Permit[]> {
  const names = [...model.roles.map(({ label }) => label), "Member", "Anyone"];
  const own = (role: string): Permit[] =>
    permitsOf(model, { roles: new Set([role]), unlimited: false }, entity, "read");
  return new Map(names.map((role) => [role, own(role)] as const).filter(([, permits]) => permits.length > 0));
}

/** Whether every grant that lets anyone read a record of the entity lets them read these paths. */
export function isReadByAll(model: Model, entity: Entity, paths: readonly string[]): boolean {
  return [...readingRoles(model, entity).values()].flat().every((permit) => covers([permit], paths));
}

/** As `isReadByAll`, less a role's grants that say `me = null`. Those hold only for a private link, which shows no comment. */
export function isReadByAllWhoSeeComments(model: Model, entity: Entity, paths: readonly string[]): boolean {
  return [...readingRoles(model, entity)].every(([role, permits]) =>
    permits.every((permit) => (role !== "Anyone" && needsNoUser(permit)) || covers([permit], paths)),
  );
}

function needsNoUser({ where }: Permit): boolean {
  return conjunctsOf(where).some(
    (rule) =>
      rule.kind === "equal" &&
      isVariable(rule.left, "me") &&
      rule.right.kind === "literal" &&
      rule.right.value === null,
  );
}

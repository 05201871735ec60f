import type { Entity } from "../../../src/language/model/model.ts";
import type { Move, Who } from "../steps.ts";
import type { Right } from "./access.ts";
import type { Data } from "./data.ts";

// docs/private-links.md. Wherever grants are asked, the holder of a link can stand in the place of a user.

export interface Holder {
  readonly role: string;
  readonly id: string;
  readonly user: Who;
}

export function holderName({ role, id, user }: Holder): string {
  return `${user ?? "a visitor"} as ${role} by link to ${id}`;
}

export function holderNamed(who: Who): Holder | null {
  const [, user, role, id] = /^(.+) as (.+) by link to (.+)$/.exec(who ?? "") ?? [];
  return user && role && id ? { role, id, user: user === "a visitor" ? null : user } : null;
}

/** Whose grants a step is taken under. */
export function askerOf(step: Move): Who {
  if (step.kind === "action" && step.link) return holderName({ role: step.link, id: step.id, user: step.by });
  return "by" in step ? step.by : null;
}

/** The roles that links to the entity's records give. */
export function linkRolesOf({ spec }: Data, { name }: Entity): string[] {
  return [...spec.calls.values()].flatMap(({ entity, delivery }) =>
    entity === name && delivery.kind === "email" ? (delivery.linkAs ?? []) : [],
  );
}

export function holdersOf(data: Data, people: readonly Who[]): Who[] {
  return [...data.rows.values()].flatMap(({ id, entity }) =>
    linkRolesOf(data, entity).flatMap((role) => people.map((user) => holderName({ role, id, user }))),
  );
}

/** The entities whose titles a record of this one can show. */
function namedBy(data: Data, entity: Entity, only?: string | null, seen = new Set<string>()): Set<string> {
  for (const { name, type } of entity.fields.values()) {
    const target =
      "entity" in type && (only === undefined || only === name) && data.spec.entities.get(type.entity);
    if (!target) continue;
    if (type.kind === "parts") namedBy(data, target, undefined, seen);
    else if ((type.kind === "reference" || type.kind === "many" || only) && !seen.has(target.name))
      namedBy(data, target, target.title, seen.add(target.name));
  }
  return seen;
}

export function readRightsOfHolder(data: Data, { role, id }: Holder, entity: Entity): Right[] {
  const linked = data.spec.entities.get(id.slice(0, id.indexOf("#"))) as Entity;
  return data.spec.grants
    .filter((grant) => grant.can === "read" && grant.entity === entity.name)
    .flatMap(({ roles, where, fields }): Right[] => {
      const covers = (path: string): boolean => fields.has(path);
      const [isPublic, isRoles] = [roles.includes("Anyone"), roles.includes(role)];
      return [
        ...(isPublic || isRoles ? [{ where, covers, isWithin: false, only: id }] : []),
        ...(isPublic ? [{ where, covers, isWithin: true }] : []),
        ...(isRoles && namedBy(data, linked).has(entity.name)
          ? [{ where, covers: (path: string) => path === entity.title && covers(path), isWithin: true }]
          : []),
      ];
    });
}

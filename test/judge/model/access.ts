import { attributionsOf } from "../../../src/language/model/attribution.ts";
import { rootOf } from "../../../src/language/model/lookup.ts";
import type { Ability, Entity, Grant } from "../../../src/language/model/model.ts";
import type { Who } from "../steps.ts";
import { type Data, type Handle, READER } from "./data.ts";
import { holderNamed, readRightsOfHolder } from "./private-links.ts";

// docs/language.md, section 6.

/** A grant as far as the model needs it. */
export interface Right extends Pick<Grant, "where"> {
  readonly covers: (path: string) => boolean;
  /** Whether the entity's Within applies, as it does to every grant that the specification writes. */
  readonly isWithin: boolean;
  /** For the grant on one's own User, and a private link's on its record. */
  readonly only?: string;
}

const OWN_FIELDS = ["name", "email", "roles", "active"];
const ADMIN_ONLY = ["email", "roles", "active"];

export function handleOf(who: Who): Handle | null {
  const holder = holderNamed(who);
  if (holder) return handleOf(holder.user);
  return who === null ? null : { entity: "user", id: who };
}

export function rolesOf(data: Data, who: Who): string[] {
  const holder = holderNamed(who);
  if (holder) return ["Anyone", holder.role];
  return who === null ? ["Anyone"] : ["Anyone", "Member", ...(data.get(who, "roles") as string[])];
}

/** Whatever their Where says. `entity` is not a part. */
export function rightsOf(data: Data, who: Who, can: Ability, entity: Entity): Right[] {
  const holder = holderNamed(who);
  if (holder) return can === "read" ? readRightsOfHolder(data, holder, entity) : [];
  const roles = rolesOf(data, who);
  const isAdmin = roles.includes("Admin");
  const isUser = entity.name === "user";
  const rights: Right[] = [];
  for (const grant of data.spec.grants) {
    if (
      grant.can !== can ||
      grant.entity !== entity.name ||
      !grant.roles.some((role) => roles.includes(role))
    )
      continue;
    if (isUser && can === "create" && !isAdmin) continue;
    const isBarred = (path: string): boolean => isUser && can !== "read" && ADMIN_ONLY.includes(path);
    rights.push({
      where: grant.where,
      isWithin: true,
      covers: (path) => grant.fields.has(path) && !isBarred(path),
    });
  }
  if (isUser && isAdmin) rights.push({ where: null, isWithin: false, covers: () => true });
  if (isUser && can === "read" && who !== null)
    rights.push({ where: null, isWithin: false, only: who, covers: (path) => OWN_FIELDS.includes(path) });
  return rights;
}

export function applies(data: Data, who: Who, right: Right, id: string): boolean {
  const variables = { this: data.handle(id), me: handleOf(who), [READER]: who };
  return (
    (right.only ?? id) === id &&
    data.holds(right.where, variables) &&
    (!right.isWithin || data.holds(data.row(id).entity.within, variables))
  );
}

/** Those that hold of a record that is not a part. */
export function rightsOn(data: Data, who: Who, can: Ability, id: string): Right[] {
  return rightsOf(data, who, can, data.row(id).entity).filter((right) => applies(data, who, right, id));
}

const known = new WeakMap<Data, Map<string, Right[]>>();

function readRights(data: Data, who: Who, id: string): Right[] {
  const byReader = known.get(data) ?? new Map<string, Right[]>();
  known.set(data, byReader);
  const key = `${who} ${id}`;
  const rights = byReader.get(key) ?? rightsOn(data, who, "read", data.rootOf(id));
  byReader.set(key, rights);
  return rights;
}

/** A part is guarded as that field of its parent. */
export function mayRead(data: Data, who: Who, id: string): boolean {
  if (!data.rows.has(id)) return false;
  const list = rootOf(data.spec, data.row(id).entity).prefix.slice(0, -1);
  return readRights(data, who, id).some((right) => list === "" || right.covers(list));
}

export function mayReadField(data: Data, who: Who, id: string, name: string): boolean {
  const { entity } = data.row(id);
  const isAlwaysShown = entity.fields.get(name)?.system || name === entity.parent?.field;
  if (isAlwaysShown || (entity.name === "user" && name === "name")) return mayRead(data, who, id);
  const path = rootOf(data.spec, entity).prefix + name;
  return readRights(data, who, id).some((right) => right.covers(path));
}

/**
 * Whether the record's `created_by` may be empty for this reader: docs/language.md, "Anonymous actors". Which writes
 * could store their actor is the compiler's to say. The twins test that enough is withheld.
 */
export function mayHideCreator(data: Data, who: Who, id: string): boolean {
  const { entity } = data.row(id);
  if (data.records(id, "created_by").some((creator) => creator.id === handleOf(who)?.id)) return false;
  return attributionsOf(data.spec).some(({ made }) => made.some((site) => site.entity === entity));
}

/** Everyone who can ask anything: someone not signed in, and the active users. */
export function peopleOf(data: Data): Who[] {
  return [null, ...data.all("user").flatMap(({ id }) => (data.get(id, "active") ? id : []))];
}

import { memoized } from "../../common/values/cache.ts";
import { entityOf, fieldOf, rootOf } from "../../language/model/lookup.ts";
import type { Ability, Entity, Field, Model } from "../../language/model/model.ts";
import { effectiveRolesOf, isGranted, type Permit, permitsOf } from "../../runtime/policy/permits.ts";
import { type Term, TRUE } from "../smt/terms.ts";
import { known } from "./context.ts";
import { memberColumn, valueColumn } from "./heap.ts";
import { holdsLink, LINKED, linkedRecord, readPermitsOfLinks, roleOfLink } from "./private-links.ts";
import { holds } from "./translate.ts";
import { binding, type View } from "./view.ts";

// The policy's own permits, each under the condition that the actor has its role.

export interface RolePermit extends Permit {
  readonly role: string;
}

/** Someone who is not signed in, a user with no role, and each role that a user can hold. */
export function rolesOf(model: Model): string[] {
  return ["Anyone", "Member", ...model.roles.map(({ label }) => label)];
}

const permitsByRole = memoized((model: Model) =>
  memoized((entity: Entity) => {
    const of = (can: Ability): RolePermit[] =>
      rolesOf(model).flatMap((role) => {
        const effectiveRoles = {
          roles: new Set([role]),
          unlimited: effectiveRolesOf(model, [role]).unlimited,
        };
        return permitsOf(model, effectiveRoles, entity, can).map((permit) => ({ ...permit, role }));
      });
    return {
      read: [...of("read"), ...readPermitsOfLinks(model, entity)],
      create: of("create"),
      update: of("update"),
      delete: of("delete"),
    };
  }),
);

export function permitsFor(model: Model, entity: Entity, can: Ability): readonly RolePermit[] {
  return permitsByRole(model)(entity)[can];
}

/** Roles are those that the actor had as the write began. */
export function hasRole(view: View, role: string): Term {
  const { context, actor, start } = view;
  const { terms, model } = context;
  if (role === "Anyone") return TRUE;
  if (!rolesOf(model).includes(role)) return holdsLink(view, ({ kind }) => roleOfLink(kind) === role);
  const roles = fieldOf(entityOf(model, "user"), "roles");
  return terms.and(
    terms.not(holdsLink(view)),
    terms.not(actor.none),
    role === "Member" ? TRUE : start.holds(memberColumn("user", roles, role), actor.value),
  );
}

/** The counterpart of `Access.holds`. */
export function hasAnyRole(view: View, roles: readonly string[]): Term {
  const { terms, model } = view.context;
  const unlimited = rolesOf(model).filter((role) => effectiveRolesOf(model, [role]).unlimited);
  return terms.or(
    ...[...roles, ...unlimited].map((role) => hasRole(view, role)),
    holdsLink(view, ({ kind }) => roles.includes(kind.role)),
  );
}

/** `Anyone` is someone who is not signed in, and `Member` a user with no role. */
export function hasOnlyRole(view: View, role: string): Term {
  const { terms, model } = view.context;
  if (role === "Anyone") return terms.and(view.actor.none, terms.not(holdsLink(view)));
  return terms.and(
    hasRole(view, role),
    ...model.roles.filter(({ label }) => label !== role).map(({ label }) => terms.not(hasRole(view, label))),
  );
}

/** Nobody, or a user who exists and is active. A link that they hold leads to a record that exists. */
export function canBeActor(view: View): Term {
  const { context, actor, start } = view;
  const { terms, model } = context;
  const active = valueColumn("user", fieldOf(entityOf(model, "user"), "active"));
  return terms.and(
    terms.or(actor.none, terms.and(start.exists("user", actor.value), start.holds(active, actor.value))),
    terms.not(holdsLink(view, ({ kind, record }) => terms.not(start.exists(kind.entity, record)))),
  );
}

export function viewForPermit(view: View, id: Term): View {
  const withLink = view.actor.links ? binding(view, LINKED, linkedRecord(view)) : view;
  return binding(binding(withLink, "me", view.actor), "this", known(id));
}

export function permitHolds(view: View, permit: RolePermit, id: Term): Term {
  return view.context.terms.and(hasRole(view, permit.role), holds(viewForPermit(view, id), permit.where));
}

/** The record at the top that a part belongs to. */
export function ownerOf(view: View, entity: Entity, id: Term): Term {
  if (!entity.parent) return id;
  const parent = view.heap.read(valueColumn(entity.name, fieldOf(entity, entity.parent.field)), id);
  return ownerOf(view, entityOf(view.context.model, entity.parent.entity), parent.value);
}

/** Those under which the record, or this field of it, is read. A part is read under its parent's. */
export function readPermitsOf(model: Model, entity: Entity, field: Field | null): RolePermit[] {
  const { root, prefix } = rootOf(model, entity);
  const path = field && isGranted(field) ? prefix + field.name : prefix.slice(0, -1);
  return permitsFor(model, root, "read").filter(({ fields }) => path === "" || fields.has(path));
}

/** The counterpart of `Access.reads` and `Access.readsField`. */
export function mayRead(view: View, entity: Entity, id: Term, field: Field | null = null): Term {
  const { terms, model } = view.context;
  const owner = ownerOf(view, entity, id);
  return terms.or(...readPermitsOf(model, entity, field).map((permit) => permitHolds(view, permit, owner)));
}

import type { EndedActorLink } from "../../language/model/actor-links.ts";
import type { Ability, Entity, Grant, Model } from "../../language/model/model.ts";
import { isForHolder, type LinkKind } from "../../language/model/private-links.ts";
import { allOf, isTrue, TRUE } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { Access } from "./access.ts";
import { effectiveRolesOf, type Permit, permitsOf } from "./permits.ts";

type Kind = Pick<LinkKind, "entity" | "role">;

/**
 * What a private link lets its holder read of an entity, beyond what anyone may. `isLinked` is true of the link's
 * own record, where `Within` does not apply. Of every other record, the role's grants give the title alone.
 */
export function linkPermitsOf(model: Model, kind: Kind, entity: Entity, isLinked: Rule): Permit[] {
  const own = entity.name === kind.entity ? ownPermitsOf(model, kind, isLinked) : [];
  const titles = readGrantsOn(model, entity.name)
    .filter(({ roles }) => roles.includes(kind.role) && isReferredTo(model, kind, entity))
    .map(({ where, fields, line }) => ({
      where: allOf([entity.within ?? TRUE, where ?? TRUE]),
      fields: new Set([...fields].filter((path) => path === entity.title)),
      line,
    }));
  return [...own, ...titles];
}

function readGrantsOn({ grants }: Model, name: string): Grant[] {
  return grants.filter(({ entity, can }) => entity === name && can === "read");
}

function ownPermitsOf(model: Model, kind: Kind, isLinked: Rule): Permit[] {
  return readGrantsOn(model, kind.entity)
    .filter(({ roles }) => isForHolder(kind, roles))
    .map(({ where, fields, line }) => ({ where: allOf([isLinked, where ?? TRUE]), fields, line }));
}

/** Whether the linked record or its parts can refer to one, or a title that they show can be one's. */
function isReferredTo({ entities }: Model, kind: Kind, target: Entity): boolean {
  const whole = new Set([kind.entity]);
  const referred = new Set<string>();
  for (const name of whole) {
    for (const { type } of entities.get(name)?.fields.values() ?? []) {
      if (type.kind === "parts") whole.add(type.entity);
      if (type.kind === "reference" || type.kind === "many") referred.add(type.entity);
    }
  }
  for (const name of referred) {
    const entity = entities.get(name);
    const type = entity?.fields.get(entity.title ?? "")?.type;
    if (type && "entity" in type) referred.add(type.entity);
  }
  return referred.has(target.name);
}

/**
 * The holder of a private link has its role and `Anyone`, and writes only by taking actions. With `isLinked` simply true, it
 * describes what they may do with the link's own record.
 */
export class LinkAccess extends Access {
  readonly #kind: Kind;
  readonly #isLinked: Rule;

  constructor(model: Model, kind: Kind, isLinked: Rule, endedLinks: readonly EndedActorLink[] = []) {
    super(model, { roles: new Set([kind.role, "Anyone"]), unlimited: false }, endedLinks);
    this.#kind = kind;
    this.#isLinked = isLinked;
  }

  protected override granted(entity: Entity, can: Ability): readonly Permit[] {
    if (can !== "read") return [];
    if (isTrue(this.#isLinked) && entity.name === this.#kind.entity)
      return ownPermitsOf(this.model, this.#kind, TRUE);
    return [
      ...linkPermitsOf(this.model, this.#kind, entity, this.#isLinked),
      ...permitsOf(this.model, effectiveRolesOf(this.model, null), entity, can),
    ];
  }
}

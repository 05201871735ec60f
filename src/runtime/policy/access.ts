import type { EndedActorLink } from "../../language/model/actor-links.ts";
import { entityOf, fieldOf, rootOf } from "../../language/model/lookup.ts";
import type { Ability, Entity, Field, Model } from "../../language/model/model.ts";
import { about, anyOf, equal, fieldRule, TRUE, thisRecord } from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { mapChildren } from "../../language/rules/walk.ts";
import { type EffectiveRoles, isGranted, type Permit, permitsOf } from "./permits.ts";

/**
 * What one set of roles may do, as rules about `this` and `me`. It holds no data, so it can be
 * shared by everyone with those roles and never goes stale.
 */
export class Access {
  readonly model: Model;
  /** What earlier specifications kept anonymous in this database. Only a migration changes it. */
  readonly endedLinks: readonly EndedActorLink[];
  readonly #effectiveRoles: EffectiveRoles;
  readonly #permits = new Map<Entity, Map<Ability, readonly Permit[]>>();
  readonly #rules = new Map<string, Rule>();

  constructor(model: Model, effectiveRoles: EffectiveRoles, endedLinks: readonly EndedActorLink[] = []) {
    this.model = model;
    this.endedLinks = endedLinks;
    this.#effectiveRoles = effectiveRoles;
  }

  /** Whether the roles include one of these. */
  holds(roles: readonly string[]): boolean {
    return this.#effectiveRoles.unlimited || roles.some((role) => this.#effectiveRoles.roles.has(role));
  }

  permits(entity: Entity, can: Ability): readonly Permit[] {
    const byAbility = remembered(this.#permits, entity, () => new Map<Ability, readonly Permit[]>());
    return remembered(byAbility, can, () =>
      this.granted(entity, can).map((permit) => ({
        ...permit,
        where: this.expanded(permit.where),
      })),
    );
  }

  protected granted(entity: Entity, can: Ability): readonly Permit[] {
    return permitsOf(this.model, this.#effectiveRoles, entity, can);
  }

  /** Whether any record of the entity could be readable. */
  mayRead(entity: Entity): boolean {
    return this.#readPermits(entity, null).length > 0;
  }

  reads(entity: Entity): Rule {
    return remembered(this.#rules, entity.name, () =>
      this.#anyHolds(entity, this.#readPermits(entity, null)),
    );
  }

  /** Of a record that may or may not be readable itself. */
  readsField(entity: Entity, field: Field): Rule {
    if (alwaysShows(entity, field)) return TRUE;
    return remembered(this.#rules, `${entity.name}.${field.name}`, () =>
      this.#anyHolds(entity, this.#readPermits(entity, field)),
    );
  }

  /** Of a record that is known to be readable, which most often settles it. */
  readsFieldOfReadable(entity: Entity, field: Field): Rule {
    const covering = this.#readPermits(entity, field).length;
    return covering > 0 && covering === this.#readPermits(entity, null).length
      ? TRUE
      : this.readsField(entity, field);
  }

  /** A part is read under its parent's grants, as that field of it. */
  #readPermits(entity: Entity, field: Field | null): readonly Permit[] {
    const { root, prefix } = rootOf(this.model, entity);
    const path = field && isGranted(field) ? prefix + field.name : prefix.slice(0, -1);
    const permits = this.permits(root, "read");
    return path === "" ? permits : permits.filter((permit) => permit.fields.has(path));
  }

  #anyHolds(entity: Entity, permits: readonly Permit[]): Rule {
    const { parent } = entity;
    if (!parent) return anyOf(permits.map((permit) => permit.where));
    const ofParent = this.#anyHolds(entityOf(this.model, parent.entity), permits);
    if (ofParent.kind === "literal") return ofParent;
    return about(fieldRule(thisRecord(entity.name), fieldOf(entity, parent.field)), ofParent);
  }

  /** With the grants in the place of each `can read`. */
  expanded(rule: Rule): Rule {
    if (rule.kind !== "readable") return mapChildren(rule, (child) => this.expanded(child));
    const { type } = rule.record;
    const readable = type.kind === "record" ? this.reads(entityOf(this.model, type.entity)) : TRUE;
    return equal(about(this.expanded(rule.record), readable), TRUE);
  }
}

/** A reference shows its id to whoever reads the reference, and a User's name with it. */
function alwaysShows(entity: Entity, field: Field): boolean {
  return field.name === "id" || (entity.name === "user" && field.name === "name");
}

function remembered<Key, Item>(items: Map<Key, Item>, key: Key, make: () => Item): Item {
  let item = items.get(key);
  if (item === undefined) {
    item = make();
    items.set(key, item);
  }
  return item;
}

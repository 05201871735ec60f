import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Ability, Action, Entity, Model, Transition } from "../../language/model/model.ts";
import {
  allOf,
  anyOf,
  equal,
  FALSE,
  fieldRule,
  isFilled,
  member,
  TRUE,
  thisRecord,
} from "../../language/rules/build.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { Access } from "../../runtime/policy/access.ts";
import { effectiveRolesOf } from "../../runtime/policy/permits.ts";
import { permitsFor, type RolePermit, rolesOf } from "../symbolic/policy.ts";
import { fails, ME, text } from "./logic.ts";
import type { Version } from "./pairing.ts";
import { Reading, ReadingAfter, type Write } from "./reading.ts";
import type { SharedData } from "./shared-data.ts";

export function hasRole(model: Model, role: string): Rule {
  if (role === "Anyone") return TRUE;
  if (role === "Member") return isFilled(ME);
  return member(text(role), fieldRule(ME, fieldOf(entityOf(model, "user"), "roles")));
}

/** The engine's policy for every set of roles at once: each permit asks for its role in its condition. */
class EveryRoleAccess extends Access {
  readonly #permits = new Map<string, readonly RolePermit[]>();

  constructor(model: Model) {
    super(model, effectiveRolesOf(model, null));
  }

  override permits(entity: Entity, can: Ability): readonly RolePermit[] {
    const key = `${can} ${entity.name}`;
    const permits =
      this.#permits.get(key) ??
      permitsFor(this.model, entity, can)
        // The holders of links are compared on their own.
        .filter(({ role }) => rolesOf(this.model).includes(role))
        .map((permit) => ({
          ...permit,
          where: allOf([hasRole(this.model, permit.role), this.expanded(permit.where)]),
        }));
    this.#permits.set(key, permits);
    return permits;
  }
}

/** One grant, or one row of an action, for one role. */
export interface Way {
  readonly role: string;
  /** Null for a grant that is built in. */
  readonly line: number | null;
  /** All that the engine asks, as a rule about the shared data. */
  readonly condition: Rule;
  /** The fields that it reads, writes or asks for, as a grant names them. */
  readonly paths: ReadonlySet<string>;
  readonly row?: Transition;
}

/** What one version allows. */
export class Permissions {
  readonly model: Model;
  readonly access: EveryRoleAccess;
  readonly before: Reading;
  /** Null unless a create or an update is asked about. */
  readonly after: ReadingAfter | null;

  constructor(data: SharedData, version: Version, write: Write | null) {
    this.model = data.pairing[version];
    this.access = new EveryRoleAccess(this.model);
    this.before = new Reading(data, version, write);
    this.after = write && new ReadingAfter(this.before, write);
  }

  /** `can` is an ability, or an action's name. */
  ways(entity: Entity, can: string): Way[] {
    const action = entity.workflow?.actions.get(can);
    if (!isAbility(can)) return action ? this.#rows(entity, action) : [];
    const readable = this.before.rule(this.access.reads(entity));
    return this.access.permits(entity, can).map(({ role, line = null, where, fields }) => {
      const [before, after = TRUE] = [this.before.rule(where), this.after?.rule(where)];
      const conditions = {
        read: [before],
        create: [after],
        update: [before, after, readable],
        delete: [before, readable],
      }[can];
      return {
        role,
        line,
        condition: allOf(conditions),
        paths: can === "read" ? shown(entity, fields) : fields,
      };
    });
  }

  /** That the row's From and When hold. */
  applies(entity: Entity, row: Transition): Rule {
    return this.before.rule(allOf([startsFrom(entity, row), row.when ?? TRUE]));
  }

  /** The first row that holds is the one that is taken. */
  #rows(entity: Entity, { rows }: Action): Way[] {
    const readable = this.before.rule(this.access.reads(entity));
    const unlimited = rolesOf(this.model).filter((role) => effectiveRolesOf(this.model, [role]).unlimited);
    let earlier = FALSE;
    return rows.flatMap((row) => {
      const roles = row.by.kind === "roles" ? [...new Set([...row.by.roles, ...unlimited])] : [];
      const starts = startsFrom(entity, row);
      const holds = roles.map((role) =>
        this.before.rule(allOf([hasRole(this.model, role), starts, row.when ?? TRUE])),
      );
      const isFirst = fails(earlier);
      earlier = anyOf([earlier, ...holds]);
      return roles.map((role, index) => ({
        role,
        line: row.line,
        condition: allOf([holds[index] as Rule, isFirst, readable]),
        paths: new Set(row.asks.map(({ field }) => field)),
        row,
      }));
    });
  }
}

function startsFrom(entity: Entity, { from }: Transition): Rule {
  const state = fieldRule(thisRecord(entity.name), fieldOf(entity, "state"));
  return anyOf(from.map((each) => equal(state, text(each))));
}

const ABILITIES: readonly Ability[] = ["read", "create", "update", "delete"];

export function isAbility(can: string): can is Ability {
  return (ABILITIES as readonly string[]).includes(can);
}

/** A User's name shows with the record, and a part's id with its list. */
function shown(entity: Entity, fields: ReadonlySet<string>): Set<string> {
  return new Set(
    [...(entity.name === "user" ? ["name"] : []), ...fields].filter((path) => !path.endsWith(".id")),
  );
}

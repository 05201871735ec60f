import { messagesFor } from "../../common/i18n/server.ts";
import type {
  Allowance,
  EntityRights,
  RoleRights,
  UnattendedAction,
} from "../../common/protocol/assurance.ts";
import { entityOf, fieldsAlong } from "../../language/model/lookup.ts";
import type { Ability, Action, Entity, Model, Transition } from "../../language/model/model.ts";
import { linkKindsTo } from "../../language/model/private-links.ts";
import { TRUE } from "../../language/rules/build.ts";
import { describeWorkflow, rowsFor } from "../../runtime/engine/index.ts";
import { Access } from "../../runtime/policy/access.ts";
import { effectiveRolesOf, everyPath, type Permit } from "../../runtime/policy/permits.ts";
import { LinkAccess } from "../../runtime/policy/private-links.ts";
import { ALWAYS, both, type Cases, casesOf, conditionOf, either, NEVER } from "./cases.ts";
import type { Assumptions } from "./partial-evaluation.ts";
import type { Wording } from "./wording.ts";

/** The one built-in permit that has a condition, and so no text in the specification. */
const OWN_USER = "this = me";

interface Covered {
  readonly cases: Cases;
  readonly fields: readonly string[];
}

/** Who can do what in each state, from the permits and rows that the engine enforces. */
export function rightsOf(model: Model, wording: Wording): EntityRights[] {
  const holders = [
    { role: "Anyone", roles: null },
    { role: "Member", roles: [] },
    ...model.roles.map(({ label }) => ({ role: label, roles: [label] })),
  ].map(({ role, roles }) => ({
    role,
    signedIn: roles !== null,
    access: new Access(model, effectiveRolesOf(model, roles)),
  }));
  return [...model.entities.values()]
    .filter(({ parent, workflow }) => !parent || workflow)
    .map((entity) => ({
      name: entity.name,
      label: entity.label,
      partOf: entity.parent && entityOf(model, entity.parent.entity).label,
      fields: everyPath(model, entity, "read").map((path) => ({ path, label: labelOf(model, entity, path) })),
      workflow: entity.workflow && describeWorkflow(entity.workflow),
      states: (entity.workflow?.states ?? [null]).map((state) => ({
        state,
        roles: [...holders, ...linkHolders(model, entity)].map(({ role, signedIn, access }) => ({
          role,
          ...rightsIn({ model, entity, state, signedIn }, access, wording),
        })),
        unattended: unattendedIn({ model, entity, state, signedIn: true }, wording),
      })),
    }));
}

/** What they may do with the link's own record. They may be a user or not, so a rule about `me` is left as it is. */
function linkHolders(model: Model, entity: Entity): { role: string; signedIn: boolean; access: Access }[] {
  return linkKindsTo(model, entity.name).map((kind) => ({
    role: messagesFor(model.locale).link.holder(kind.role),
    signedIn: true,
    access: new LinkAccess(model, kind, TRUE),
  }));
}

function labelOf(model: Model, entity: Entity, path: string): string {
  const fields = fieldsAlong(model, entity, path.replace(/\.id$/, "").split("."));
  return fields.map(({ label }) => label).join(" › ");
}

function rightsIn(assumptions: Assumptions, access: Access, wording: Wording): Omit<RoleRights, "role"> {
  const { entity, state } = assumptions;

  function textsOf({ line }: Permit): (string | null)[] {
    const within = access instanceof LinkAccess ? null : wording.within(entity);
    return line === undefined ? [OWN_USER] : [within, wording.cell({ line }, "Where")];
  }

  function covered(can: Ability, needs: Cases = ALWAYS): Covered[] {
    return access.permits(entity, can).map((permit) => ({
      cases: both(needs, casesOf(permit.where, textsOf(permit), assumptions)),
      fields: [...permit.fields],
    }));
  }

  const read = entity.parent
    ? [
        {
          cases: casesOf(access.reads(entity), [`can read(${entity.parent.field})`], assumptions),
          fields: [],
        },
      ]
    : covered("read");
  const readable = either(read.map(({ cases }) => cases));
  const isFirst = state === null || state === entity.workflow?.starts;
  return {
    read: limiters(read),
    create: isFirst ? limiters(covered("create")) : [],
    update: limiters(covered("update", readable).filter(({ fields }) => fields.length > 0)),
    delete: conditionOf(either(covered("delete", readable).map(({ cases }) => cases))),
    actions: actionsOf(entity)
      .filter(({ rows }) => rows.some((row) => row.by.kind === "roles" && startsIn(row, state)))
      .map((action) => {
        const own = rowsFor(access, action).map((row) => ({ row, when: whenOf(row, assumptions, wording) }));
        // No row is reached after one that always holds.
        const last = own.findIndex(({ when }) => conditionOf(when).kind === "always");
        const rows = own
          .slice(0, last < 0 ? undefined : last + 1)
          .map(({ row, when }) => ({
            to: row.to ?? state ?? "",
            condition: conditionOf(both(readable, when)),
          }))
          .filter(({ condition }) => condition.kind !== "never");
        const { name, label } = action;
        return {
          name,
          label,
          condition: conditionOf(both(readable, either(own.map(({ when }) => when)))),
          rows,
        };
      }),
  };
}

function unattendedIn(assumptions: Assumptions, wording: Wording): UnattendedAction[] {
  return actionsOf(assumptions.entity).flatMap(({ label, rows }) =>
    rows.flatMap((row) => {
      if (row.by.kind === "roles" || !startsIn(row, assumptions.state)) return [];
      const condition = conditionOf(whenOf(row, assumptions, wording));
      return { label, by: row.by.kind, after: wording.cell(row, "After"), condition };
    }),
  );
}

function actionsOf({ workflow }: Entity): Action[] {
  return [...(workflow?.actions.values() ?? [])];
}

function startsIn({ from }: Transition, state: string | null): boolean {
  return state !== null && from.includes(state);
}

function whenOf(row: Transition, assumptions: Assumptions, wording: Wording): Cases {
  return startsIn(row, assumptions.state)
    ? casesOf(row.when, [wording.cell(row, "When")], assumptions)
    : NEVER;
}

/** One for each set of fields, less those that give nothing beyond another. */
function limiters(all: readonly Covered[]): Allowance[] {
  const byFields = new Map<string, Covered>();
  for (const { cases, fields } of all) {
    const key = fields.toSorted().join();
    if (cases.length > 0)
      byFields.set(key, { cases: either([byFields.get(key)?.cases ?? NEVER, cases]), fields });
  }
  const byCondition = new Map<string, Allowance>();
  for (const { cases, fields } of byFields.values()) {
    const condition = conditionOf(cases);
    const key = JSON.stringify(condition);
    const earlier = byCondition.get(key)?.fields ?? [];
    byCondition.set(key, { condition, fields: [...new Set([...earlier, ...fields])] });
  }
  const merged = [...byCondition.values()];
  const always = merged.find(({ condition }) => condition.kind === "always");
  return merged.filter(
    (one) => !always || one === always || one.fields.some((path) => !always.fields.includes(path)),
  );
}

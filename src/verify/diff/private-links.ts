import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Action, Entity, Grant, Model, Transition } from "../../language/model/model.ts";
import { findLinkKind, isForHolder, type LinkKind, linkKindsOf } from "../../language/model/private-links.ts";
import { TRUE } from "../../language/rules/build.ts";
import { LinkAccess, linkPermitsOf } from "../../runtime/policy/private-links.ts";
import type { Change, Subject } from "./changes.ts";
import { otherThan, Pairing, type Version } from "./pairing.ts";

// The holder of a private link is compared by restating each version as an app in which anyone may do just what the
// holder may, and nobody more. That a link leads to one record makes no difference, since it can be any.

export function subjectsOfLinks(model: Model, allowing: Version): Subject[] {
  return linkKindsOf(model).flatMap((kind) => {
    const link = { entity: kind.entity, role: kind.role };
    const actions = [...(entityOf(model, kind.entity).workflow?.actions.values() ?? [])];
    const titled = [...model.entities.values()].filter(
      (entity) => entity.name !== kind.entity && linkPermitsOf(model, kind, entity, TRUE).length > 0,
    );
    return [
      ...["read", ...actions.map(({ name }) => name)].map((can) => ({
        allowing,
        entity: kind.entity,
        can,
        link,
      })),
      ...titled.map(({ name }) => ({ allowing, entity: name, can: "read", link })),
    ];
  });
}

/** The two versions as the subject's holder has them; as they are, for a subject that is about no link. */
export function versionsFor(former: Model, model: Model, { link, allowing }: Subject): [Model, Model] {
  if (!link) return [former, model];
  const pairing = new Pairing(former, model);
  const own = findLinkKind(pairing[allowing], link.entity, link.role);
  const [before, after] = [former, model].map((each) => fieldOf(entityOf(each, "user"), "roles"));
  const counterpart = pairing.entity(allowing, link.entity);
  const other = linkKindsOf(pairing[otherThan(allowing)]).find(({ entity, role }) => {
    const [oldRole, newRole] = allowing === "new" ? [role, link.role] : [link.role, role];
    return (
      entity === counterpart?.name && before && after && pairing.choice(before, after, oldRole) === newRole
    );
  });
  return allowing === "new"
    ? [asHeld(former, other), asHeld(model, own)]
    : [asHeld(former, own), asHeld(model, other)];
}

/** Without a kind, it is the app of someone whose link opens nothing. */
function asHeld(model: Model, kind: LinkKind | undefined): Model {
  const access = kind && new LinkAccess(model, kind, TRUE);
  const grants = [...model.entities.values()].flatMap((entity): Grant[] =>
    access && !entity.parent
      ? access.permits(entity, "read").map(({ where, fields, line = entity.line }) => ({
          roles: ["Anyone"],
          can: "read",
          entity: entity.name,
          where,
          fields,
          line,
        }))
      : [],
  );
  function restated(entity: Entity): Entity {
    const { workflow } = entity;
    const rowOf = (row: Transition): Transition => {
      if (row.by.kind !== "roles") return row;
      const isHolders = entity.name === kind?.entity && isForHolder(kind, row.by.roles);
      return { ...row, by: { kind: "roles", roles: isHolders ? ["Anyone"] : [] } };
    };
    const actions = [...(workflow?.actions ?? [])].map(([name, action]): [string, Action] => [
      name,
      { ...action, rows: action.rows.map(rowOf) },
    ]);
    return { ...entity, within: null, workflow: workflow && { ...workflow, actions: new Map(actions) } };
  }
  const entities = new Map([...model.entities].map(([name, entity]) => [name, restated(entity)]));
  return { ...model, entities, grants, gaps: [] };
}

/** Each change of the restated app once, under the link's role, since it matters little who the holder is. */
export function asHolders({ link }: Subject, changes: Change[]): Change[] {
  if (!link) return changes;
  const byKind = new Map<string, Change>();
  for (const change of changes) {
    const { roles, capability, paths, line, doubt, example } = change;
    // What no person does has been compared already.
    if (roles.some((role) => ["auto", "timer", "effect"].includes(role))) continue;
    const key = JSON.stringify([capability, paths, line]);
    const earlier = byKind.get(key);
    if (earlier && (earlier.doubt === null || doubt !== null)) continue;
    const who = roles.includes("Anyone")
      ? `Someone with a private link as ${link.role}`
      : `${example?.who} using a private link as ${link.role},`;
    byKind.set(key, { ...change, roles: [link.role], example: example && { ...example, who } });
  }
  return [...byKind.values()];
}

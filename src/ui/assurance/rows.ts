import type { Condition, RoleRights } from "../../common/protocol/assurance.ts";

/** What a role may do under one condition. A member is null if that is not allowed. */
export interface Permission {
  /** The condition; null if there is none. */
  readonly rule: string | null;
  read: readonly string[] | null;
  create: readonly string[] | null;
  update: readonly string[] | null;
  delete: boolean;
  readonly actions: string[];
}

export interface RoleGroup {
  readonly roles: readonly string[];
  readonly permissions: readonly Permission[];
}

function permissionsOf(rights: RoleRights): Permission[] {
  const byRule = new Map<string | null, Permission>();
  function under(condition: Condition): Permission {
    const rule = condition.kind === "where" ? condition.rule : null;
    const none = { rule, read: null, create: null, update: null, delete: false, actions: [] };
    const permission: Permission = byRule.get(rule) ?? none;
    byRule.set(rule, permission);
    return permission;
  }
  for (const can of ["read", "create", "update"] as const) {
    for (const { condition, fields } of rights[can]) under(condition)[can] = fields;
  }
  if (rights.delete.kind !== "never") under(rights.delete).delete = true;
  for (const { label, rows } of rights.actions) {
    for (const [index, { to, condition }] of rows.entries())
      under(condition).actions.push(rows.length > 1 ? `${label} (${index + 1}) → ${to}` : label);
  }
  return [...byRule.values()];
}

/** Roles with the same rights share their rows, and those with none have no row. */
export function groupRoles(all: readonly RoleRights[]): RoleGroup[] {
  const groups = new Map<string, RoleGroup>();
  for (const rights of all) {
    const permissions = permissionsOf(rights);
    const key = JSON.stringify(permissions);
    const roles = [...(groups.get(key)?.roles ?? []), rights.role];
    if (permissions.length > 0) groups.set(key, { roles, permissions });
  }
  return [...groups.values()];
}

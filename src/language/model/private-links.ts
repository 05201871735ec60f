import { memoized } from "../../common/values/cache.ts";
import { equal, member, variable } from "../rules/build.ts";
import type { Rule } from "../rules/tree.ts";
import { recordType } from "../rules/types.ts";
import type { Model } from "./model.ts";

/** A role that some Email's private link gives, for one record of an entity. The entity is never a part. */
export interface LinkKind {
  readonly entity: string;
  readonly role: string;
  /** Whom those mails go to, as rules about the record. */
  readonly recipients: readonly Rule[];
}

export const linkKindsOf = memoized(({ calls }: Model): readonly LinkKind[] => {
  const kinds = new Map<string, LinkKind>();
  for (const { entity, delivery } of calls.values()) {
    if (entity === null || delivery.kind !== "email" || delivery.linkAs === undefined) continue;
    const key = `${entity} ${delivery.linkAs}`;
    const recipients = [...(kinds.get(key)?.recipients ?? []), delivery.to];
    kinds.set(key, { entity, role: delivery.linkAs, recipients });
  }
  return [...kinds.values()];
});

export function findLinkKind(model: Model, entity: string, role: string): LinkKind | undefined {
  return linkKindsOf(model).find((kind) => kind.entity === entity && kind.role === role);
}

export function linkKindsTo(model: Model, entity: string): LinkKind[] {
  return linkKindsOf(model).filter((kind) => kind.entity === entity);
}

/** Whether a grant, a row or a screen for these roles is the holder's. */
export function isForHolder({ role }: Pick<LinkKind, "role">, roles: readonly string[]): boolean {
  return roles.includes(role) || roles.includes("Anyone");
}

/** What is true of a user who acts by a link to the entity, in one of these roles: a rule for each way to have got it. */
export function holderConditions(model: Model, entity: string, roles: readonly string[]): Rule[] {
  const me = variable("me", recordType("user"));
  const ways = (to: Rule): Rule[] => {
    if (to.kind === "list" || to.kind === "concatenate") return to.items.flatMap(ways);
    if (to.kind === "if") return [...ways(to.yes), ...ways(to.no)];
    const own = to.type.kind === "list" ? member(me, to) : equal(me, to);
    if (to.kind === "filter") return ways(to.list);
    if (to.kind === "map") return [own, ...ways(to.list)];
    return to.kind === "field" && to.entity === "user" && to.field === "email" ? ways(to.of) : [own];
  };
  return linkKindsTo(model, entity)
    .filter((kind) => isForHolder(kind, roles))
    .flatMap(({ recipients }) => recipients.flatMap(ways));
}

import type { EndedActorLink } from "../../../language/model/actor-links.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Model } from "../../../language/model/model.ts";
import { equal, fieldRule, literal, thisRecord } from "../../../language/rules/build.ts";
import { TEXT } from "../../../language/rules/types.ts";
import { LinkAccess } from "../../policy/private-links.ts";
import { firstRow, type Work } from "../../storage/database.ts";
import type { ActingUser, Actor, HeldLink } from "../api.ts";
import { Problem } from "../problem.ts";

/** The user's own roles count for nothing, so that no check for Admin can see them. */
export function linkHolder(link: HeldLink, user: ActingUser | null): Actor {
  return { user: user && { ...user, roles: [] }, operator: false, channel: "link", link };
}

export function accessOfLink(
  model: Model,
  link: HeldLink,
  endedLinks: readonly EndedActorLink[],
): LinkAccess {
  const id = fieldRule(thisRecord(link.entity), fieldOf(entityOf(model, link.entity), "id"));
  return new LinkAccess(model, link, equal(id, literal(link.record, TEXT)), endedLinks);
}

/** The same for a link that has expired, has been revoked or never was. */
export function deadLink(): Problem {
  return Problem.of("UNAUTHENTICATED", (t) => t.link.dead);
}

/** Asked again inside a write, since a write ahead of it may have revoked the link. */
export function* requireLiveLink({ id }: HeldLink, now: string): Work<void> {
  const live = "SELECT 1 FROM _private_link WHERE id = ? AND digest IS NOT NULL AND expires_at > ?";
  if (!(yield* firstRow(live, [id, now]))) throw deadLink();
}

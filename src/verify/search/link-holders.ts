import type { Model } from "../../language/model/model.ts";
import { type LinkKind, linkKindsOf } from "../../language/model/private-links.ts";
import { type Actor, linkHolder } from "../../runtime/engine/index.ts";
import type { Term } from "../smt/terms.ts";
import type { View } from "../symbolic/view.ts";

// A counterexample names an actor by one text, so that two can be compared: their user's slot, or null. The holder of a
// private link is `link`, its kind's place, its record's slot, and their user's slot if they have one.

export interface Holder {
  readonly kind: LinkKind;
  readonly record: Term;
  readonly user: Term | null;
}

/** It asks `value` for the same terms whatever the answers are. */
export function actorName({ context, actor }: View, value: (term: Term) => bigint): Term | null {
  const is = (condition: Term): boolean => value(context.terms.bit(condition)) === 1n;
  const slot = String(value(actor.value));
  const user = is(actor.none) ? null : slot;
  const names = (actor.links ?? []).flatMap(({ isHeld, record }, place) => {
    const name = ["link", place, value(record), user ?? []].flat().join(" ");
    return is(isHeld) ? name : [];
  });
  return names[0] ?? user;
}

export function holderNamed(model: Model, name: Term): Holder | null {
  const [mark, place, record = "", user = null] = name.split(" ");
  const kind = mark === "link" && linkKindsOf(model)[Number(place)];
  return kind ? { kind, record, user } : null;
}

/** A replay mails nothing, so the link is made up. */
export function holding({ kind: { entity, role } }: Holder, record: string, { user }: Actor): Actor {
  const address = user?.email ?? "outsider@example.com";
  return linkHolder({ id: "replayed", entity, record, role, address, expiresAt: "" }, user);
}

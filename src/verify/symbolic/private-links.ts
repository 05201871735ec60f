import type { Entity, Model } from "../../language/model/model.ts";
import { type LinkKind, linkKindsOf } from "../../language/model/private-links.ts";
import { equal, thisRecord, variable } from "../../language/rules/build.ts";
import { recordType } from "../../language/rules/types.ts";
import type { Permit } from "../../runtime/policy/permits.ts";
import { linkPermitsOf } from "../../runtime/policy/private-links.ts";
import { FALSE, type Term } from "../smt/terms.ts";
import { NONE, type Sym, type SymbolicContext } from "./context.ts";
import type { View } from "./view.ts";

// An actor may hold a private link of any kind that the specification mails, to any record, whether or not such a mail
// would ever go. Whether they are a user is left open, and their own roles then count for nothing.

export interface SymbolicLink {
  readonly kind: LinkKind;
  /** At most one of an actor's is true. */
  readonly isHeld: Term;
  readonly record: Term;
}

/** The user, or nobody, with the links that they might act by. */
export interface SymbolicActor extends Sym {
  readonly links?: readonly SymbolicLink[];
}

/** In a link's permits, the variable that is its record. No author can spell it. */
export const LINKED = "linked@";

export function withAnyLink(context: SymbolicContext, user: Sym): SymbolicActor {
  const { terms, model, slots } = context;
  const links: SymbolicLink[] = [];
  for (const kind of linkKindsOf(model)) {
    const key = terms.uniqueKey();
    const { none, value } = slots
      ? context.oneOf(key, context.slotsOf(kind.entity))
      : context.unknown(key, recordType(kind.entity));
    const isHeld = terms.and(terms.not(none), ...links.map((earlier) => terms.not(earlier.isHeld)));
    links.push({ kind, isHeld, record: value });
  }
  return links.length === 0 ? user : { ...user, links };
}

export function holdsLink(
  { context, actor }: View,
  test: (link: SymbolicLink) => Term | boolean = () => true,
): Term {
  const { terms } = context;
  const cases = (actor.links ?? []).map((link) => {
    const verdict = test(link);
    if (typeof verdict === "boolean") return verdict ? link.isHeld : FALSE;
    return terms.and(link.isHeld, verdict);
  });
  return terms.or(...cases);
}

/** That the actor holds no link, or one to this record. */
export function isWithinLink(view: View, entity: Entity, id: Term): Term {
  const { terms } = view.context;
  return terms.not(
    holdsLink(view, ({ kind, record }) => kind.entity !== entity.name || terms.not(terms.equal(record, id))),
  );
}

export function linkedRecord({ context, actor }: View): Sym {
  return (actor.links ?? []).reduce<Sym>(
    (rest, { isHeld, record }) => context.choose(isHeld, { none: FALSE, value: record }, rest),
    NONE,
  );
}

/** That two actors hold the same link, or none. */
export function holdSameLink(one: View, other: View): Term {
  const { terms } = one.context;
  const isOthersToo = ({ kind, record }: SymbolicLink): Term =>
    holdsLink(other, (theirs) => theirs.kind === kind && terms.equal(theirs.record, record));
  return terms.or(holdsLink(one, isOthersToo), terms.not(terms.or(holdsLink(one), holdsLink(other))));
}

/** The stand-in for a role under which a link's own permits are listed. No label holds a line break. */
export function roleOfLink({ entity, role }: LinkKind): string {
  return `${role}\n${entity}`;
}

export function readPermitsOfLinks(model: Model, entity: Entity): (Permit & { role: string })[] {
  const isLinked = equal(thisRecord(entity.name), variable(LINKED, recordType(entity.name)));
  return linkKindsOf(model).flatMap((kind) =>
    linkPermitsOf(model, kind, entity, isLinked).map((permit) => ({ ...permit, role: roleOfLink(kind) })),
  );
}

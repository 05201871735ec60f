import type { Entity } from "../../language/model/model.ts";
import type { Effect, Rule } from "../../language/rules/tree.ts";
import { freeVariables } from "../../language/rules/walk.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import type { Sym } from "./context.ts";
import type { NamedValue, View } from "./view.ts";
import type { Control, Flow, Update, Write } from "./write.ts";

/** Under what condition and for whom effects run. */
export interface Cause {
  readonly guard: Term;
  readonly me: Sym;
  /** The `take` and `create` effects that they run within. */
  readonly callers: readonly (Effect & { readonly kind: "create" | "take" })[];
  /** The records whose `On update` they do not set off: new ones, and the one whose `On update` they are. */
  readonly quiet: readonly Update[];
  readonly controls: readonly Control[];
}

export function causeFor(me: Sym, guard: Term = TRUE): Cause {
  return { guard, me, callers: [], quiet: [], controls: [] };
}

export function under(write: Write, cause: Cause, ...conditions: Term[]): Cause {
  return { ...cause, guard: write.context.terms.and(cause.guard, ...conditions) };
}

/** For effects that run, or not, by what these rules give. */
export function decidedBy(cause: Cause, view: View, ...rules: Rule[]): Cause {
  const controls = rules.map(
    (rule): Control =>
      (influence) =>
        influence.couldAffect(view, rule),
  );
  return { ...cause, controls: [...cause.controls, ...controls] };
}

/** The taint analysis takes variables to be clean, so an effect that uses a `let` hangs on the rule that it names. */
export function decidedByNames(cause: Cause, { named }: View, rules: readonly Rule[]): Cause {
  if (!named) return cause;
  const namedIn = (rule: Rule): NamedValue[] =>
    [...freeVariables(rule)].flatMap((name) => named.get(name) ?? []);
  const used = new Set(rules.flatMap(namedIn));
  for (const { rule } of used) for (const each of namedIn(rule)) used.add(each);
  return [...used].reduce((decided, { view, rule }) => decidedBy(decided, view, rule), cause);
}

export function quietOn(cause: Cause, entity: Entity, id: Term): Cause {
  return { ...cause, quiet: [...cause.quiet, { entity, id }] };
}

export function noteFlow(
  write: Write,
  { guard, controls }: Cause,
  flow: Pick<Flow, "entity" | "id" | "columns" | "source" | "isUnseen">,
): void {
  if (guard !== FALSE) write.flows.push({ ...write.progress, guard, controls, ...flow });
}

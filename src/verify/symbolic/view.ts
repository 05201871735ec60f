import type { Rule } from "../../language/rules/tree.ts";
import { DATE, DATE_TIME, type Type } from "../../language/rules/types.ts";
import { type Term, TRUE } from "../smt/terms.ts";
import { type Item, known, type Sym, type SymbolicContext } from "./context.ts";
import type { Cell, Heap } from "./heap.ts";
import type { SymbolicActor } from "./private-links.ts";

export interface Clock {
  readonly now: Term;
  readonly today: Term;
}

/** Where and when a rule is read. */
export interface View {
  readonly context: SymbolicContext;
  readonly heap: Heap;
  readonly clock: Clock;
  readonly variables: ReadonlyMap<string, Sym>;
  /** Whose grants `can read` asks, and the heap that holds their roles. */
  readonly actor: SymbolicActor;
  readonly start: Heap;
  /** The clock at `start`, if time has passed since. */
  readonly startClock?: Clock;
  /** The variables of the loops and quantifiers around the rule. Whatever is left unknown in it may differ with them. */
  readonly scope: readonly Term[];
  /** For a Default: the heap from before the new records, which are not yet in any entity's list or way back. */
  readonly listed?: Heap;
  /** For the Defaults and `On create` of a record that an effect makes. */
  readonly made?: Made;
  /** What `let` has named. A single value is among the `variables` too. */
  readonly named?: ReadonlyMap<string, NamedValue>;
}

/** A rule, and the moment at which it was read. */
export interface NamedValue {
  readonly view: View;
  readonly rule: Rule;
}

export interface Made {
  readonly id: Term;
  /** The cells in which the effect itself put a constant, nothing, or a reference that does not come from `me`. */
  readonly cells: ReadonlySet<Cell>;
}

export function unknownClock(context: SymbolicContext, key = ""): Clock {
  return {
    now: context.unknown(`now${key}`, DATE_TIME).value,
    today: context.unknown(`today${key}`, DATE).value,
  };
}

/** A view of the heap as a write by this actor finds it. */
export function viewOf(heap: Heap, clock: Clock, actor: SymbolicActor): View {
  const variables = new Map<string, Sym>([["me", actor]]);
  return { context: heap.context, heap, clock, actor, start: heap, variables, scope: [] };
}

export function atStart(view: View): View {
  return { ...view, heap: view.start, clock: view.startClock ?? view.clock };
}

/** Where a record's fields are read. */
export function heapOf(view: View, { heap, isPast = TRUE }: Sym): Heap {
  return heap ? view.heap.or(isPast, heap) : view.heap;
}

/** A value of which nothing is known. */
export function anyValue(view: View, type: Type): Sym {
  return view.context.unknown(view.context.terms.uniqueKey(), type, view.scope);
}

/** For a rule about the item. */
export function within(view: View, { over }: Pick<Item, "over">): View {
  return over.length === 0
    ? view
    : { ...view, scope: [...view.scope, ...over.map(({ variable }) => variable)] };
}

export function binding(view: View, name: string, sym: Sym): View {
  return { ...view, variables: new Map(view.variables).set(name, sym) };
}

/** With `this` and `old` bound to a record. */
export function about(view: View, entity: string, id: Term): View {
  const old: Sym = {
    none: view.context.terms.not(view.start.exists(entity, id)),
    value: id,
    heap: view.start,
  };
  return binding(binding(view, "old", old), "this", known(id));
}

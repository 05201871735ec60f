import { DATE, DATE_TIME } from "../../rules/types.ts";
import type { Term } from "../smt/terms.ts";
import type { Heap } from "./heap.ts";
import { known, type Sym, type Universe } from "./universe.ts";

export interface Clock {
  readonly now: Term;
  readonly today: Term;
}

/** Where and when a rule is read. */
export interface View {
  readonly universe: Universe;
  readonly heap: Heap;
  readonly clock: Clock;
  readonly variables: ReadonlyMap<string, Sym>;
  /** Whose grants `can read` asks, and the heap that holds their roles. */
  readonly actor: Sym;
  readonly start: Heap;
}

export function unknownClock(universe: Universe): Clock {
  return { now: universe.unknown("now", DATE_TIME).value, today: universe.unknown("today", DATE).value };
}

/** A view of the heap as a write by this actor finds it. */
export function viewOf(heap: Heap, clock: Clock, actor: Sym): View {
  return { universe: heap.universe, heap, clock, actor, start: heap, variables: new Map([["me", actor]]) };
}

export function binding(view: View, name: string, sym: Sym): View {
  return { ...view, variables: new Map(view.variables).set(name, sym) };
}

/** With `this` and `old` bound to a record. */
export function about(view: View, entity: string, id: Term): View {
  const old: Sym = {
    none: view.universe.terms.not(view.start.exists(entity, id)),
    value: id,
    heap: view.start,
  };
  return binding(binding(view, "old", old), "this", known(id));
}

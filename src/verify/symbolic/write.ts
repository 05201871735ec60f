import { holdsList, isWayBack } from "../../common/field-types/index.ts";
import { entityOf, fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Transition } from "../../language/model/model.ts";
import type { Rule } from "../../language/rules/tree.ts";
import { INTEGER } from "../../language/rules/types.ts";
import { noteWritten } from "../smt/binders.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { known, type Sym, type SymbolicContext } from "./context.ts";
import {
  type Column,
  emptySym,
  existsColumn,
  type Heap,
  memberColumn,
  positionColumn,
  queuedColumn,
  unknownCell,
  valueColumn,
} from "./heap.ts";
import type { Influence } from "./influence.ts";
import { isStamp } from "./translate.ts";
import { about, anyValue, binding, type View } from "./view.ts";

/** How far a write had come: how many requirements and loops lay behind it. */
export interface Progress {
  readonly requirements: number;
  readonly loops: number;
}

/** An action that the write takes, and how things stood just before. */
export interface ActionTaken extends Progress {
  readonly guard: Term;
  readonly entity: string;
  readonly action: string;
  readonly id: Term;
  readonly view: View;
}

export interface Change {
  readonly column: Column;
  readonly where: (id: Term) => Term;
  /** The one record that it is to, if that is plain. */
  readonly id: Term | null;
  /** Whether it is only to records that this write has made. */
  readonly isToNew: boolean;
  /** What it adds to each record's value, if that is all that it does. */
  readonly amount?: (id: Term) => Sym;
  /** In a loop: true of all the records that any round can make it to. */
  readonly within?: (id: Term) => Term;
  /** For the state: the rows that it may have followed. */
  readonly rows?: readonly Transition[];
}

/** Any number of rounds. An invariant holds of `after` if it holds of `before`, and each round from `between` keeps it. */
export interface Loop extends Progress {
  readonly guard: Term;
  readonly before: Heap;
  readonly between: Heap;
  readonly after: Heap;
  /** One for each kind of round, as it would run by itself. */
  readonly rounds: readonly Write[];
  /** Unless it is a `for`: the same rounds, on a heap of which nothing is known. */
  readonly anywhere?: { readonly heap: Heap; readonly rounds: readonly Write[] };
  /** For a `for`, the variable that tells its rounds apart. */
  readonly variable: Term | null;
}

/** Whether a secret could affect something that decided which effects run. */
export type Control = (influence: Influence) => Term;

/** Where something is stored, and what it comes from. */
export interface Flow extends Progress {
  readonly guard: Term;
  readonly controls: readonly Control[];
  readonly entity: Entity;
  readonly id: Term;
  readonly columns: readonly Column[];
  /** True for a queued call, which changes no record. */
  readonly isUnseen?: boolean;
  /** Null for the state, a queued call, or the making of a record. */
  readonly source: { readonly field: Field; readonly view: View; readonly rules: readonly Rule[] } | null;
}

/** A list of effects that runs, or not, by what some rules give. */
export interface Decision extends Progress {
  readonly guard: Term;
  readonly controls: readonly Control[];
}

/** A point at which the write is refused unless one of the rules is true. */
export interface Gate extends Progress {
  readonly guard: Term;
  readonly controls: readonly Control[];
  readonly view: View;
  readonly rules: readonly Rule[];
  /** What a message calls it. */
  readonly name: string;
}

/** A record whose `On update` may have become due; with a null `id`, any of the entity's. */
export interface Update {
  readonly entity: Entity;
  readonly id: Term | null;
}

export function storedFields(entity: Entity): Field[] {
  return [...entity.fields.values()].filter(
    (field) => !field.formula && !isStamp(field) && field.name !== "id" && !isWayBack(field.type),
  );
}

/** Where a field is kept: in one column, or in a flag for each possible member. */
export function columnsOf(context: SymbolicContext, entity: string, field: Field): Column[] {
  const { type } = field;
  const whole = [valueColumn(entity, field)];
  if (!holdsList(type)) return whole;
  switch (type.kind) {
    case "any of":
      return type.choices.map((choice) => memberColumn(entity, field, choice));
    case "many":
      return context.slots
        ? context.slotsOf(type.entity).map((slot) => memberColumn(entity, field, slot))
        : whole;
    case "files":
    case "parts":
    case "referrers":
      return whole;
  }
}

/** All that making one of the entity's records sets. */
export function columnsOfRecord(context: SymbolicContext, entity: Entity): Column[] {
  const calls = [...context.model.calls.values()].filter((call) => call.entity === entity.name);
  return [
    existsColumn(entity.name),
    ...storedFields(entity).flatMap((field) => columnsOf(context, entity.name, field)),
    ...(entity.parent && !context.slots ? [positionColumn(entity.name)] : []),
    ...calls.map(({ name }) => queuedColumn(entity.name, name)),
  ];
}

export function linkOf(part: Entity): Column {
  return valueColumn(part.name, fieldOf(part, part.parent?.field ?? ""));
}

/** For a record that a loop has made: the value that the loop's variable had then. */
export function creatorOf({ terms }: SymbolicContext, variable: Term, id: Term): Term {
  return terms.unknown(`creator ${variable}`, "Int", [id]);
}

/** One transaction under way, or one round of a loop within it, whose every choice is left open. */
export class Write {
  readonly context: SymbolicContext;
  /** As the transaction found things. */
  readonly origin: View;
  /** The variables of the loops around it. */
  readonly scope: readonly Term[];
  heap: Heap;
  /** What must be so for it to go on, in the order in which the engine asks. */
  readonly requirements: Term[] = [];
  /** What gives the unknowns their meaning, and so holds of a write that is refused too. */
  readonly definitions: Term[] = [];
  readonly actionsTaken: ActionTaken[] = [];
  readonly changes: Change[] = [];
  readonly updates: Update[] = [];
  readonly loops: Loop[] = [];
  readonly flows: Flow[] = [];
  readonly gates: Gate[] = [];
  readonly decisions: Decision[] = [];
  /** Whether it runs effects too deep to follow. */
  isTooDeep = false;
  /** For a request with input: how things stand with the input and the defaults in. */
  draft: (Progress & { readonly view: View }) | null = null;
  readonly #made = new Set<string>();

  constructor(origin: View, heap: Heap = origin.heap, scope: readonly Term[] = []) {
    this.context = origin.context;
    this.origin = origin;
    this.heap = heap;
    this.scope = scope;
  }

  /** What is so if it is committed. */
  get conditions(): Term[] {
    return [...this.definitions, ...this.requirements];
  }

  /** Whether it may take the action other than as its `actionsTaken`, or those of its `for` loops, say. */
  mayTakeUnseen(entity: string, action: string): boolean {
    const takes = (round: Write): boolean =>
      round.actionsTaken.some((each) => each.entity === entity && each.action === action) ||
      round.loops.some(({ rounds }) => rounds.some(takes));
    return (
      this.isTooDeep ||
      this.loops.some(({ variable, rounds }) =>
        rounds.some((round) => (variable === null ? takes(round) : round.mayTakeUnseen(entity, action))),
      )
    );
  }

  get progress(): Progress {
    return { requirements: this.requirements.length, loops: this.loops.length };
  }

  view(me: Sym = this.origin.actor): View {
    return binding({ ...this.origin, heap: this.heap, scope: this.scope }, "me", me);
  }

  about(entity: Entity, id: Term, me?: Sym): View {
    return about(this.view(me), entity.name, id);
  }

  require(guard: Term, condition: Term): void {
    this.requirements.push(this.context.terms.implies(guard, condition));
  }

  define(guard: Term, condition: Term): void {
    this.definitions.push(this.context.terms.implies(guard, condition));
  }

  /** Any value that the column can hold. */
  anyIn(column: Column): (id: Term) => Sym {
    return unknownCell(this.context, column, undefined, this.scope).at;
  }

  /** Each record for which `where` holds gets `value`. */
  change(
    column: Column,
    where: (id: Term) => Term,
    value: (id: Term) => Sym,
    more: Partial<Change> = {},
  ): void {
    this.heap = this.heap.changing(column, where, value);
    this.log({ column, where, id: null, isToNew: false, ...more });
  }

  /** For a change that is in the heap already. */
  log(change: Change): void {
    this.changes.push(
      this.#made.has(`${change.column.entity} ${change.id}`) ? { ...change, isToNew: true } : change,
    );
  }

  setColumn(guard: Term, column: Column, id: Term, value: Sym, more: Partial<Change> = {}): void {
    const { terms } = this.context;
    noteWritten(terms, id);
    if (guard !== FALSE)
      this.change(
        column,
        (each) => terms.and(guard, terms.equal(each, id)),
        () => value,
        { id, ...more },
      );
  }

  /** `values` has one for each of the field's columns. */
  set(
    guard: Term,
    entity: Entity,
    id: Term,
    field: Field,
    values: readonly Sym[],
    more: Partial<Change> = {},
  ): void {
    for (const [index, column] of columnsOf(this.context, entity.name, field).entries())
      this.setColumn(guard, column, id, values[index] as Sym, more);
  }

  /** A change to a part is one to its parents too. It is no update of the records in `quiet`. */
  noteUpdate(entity: Entity, id: Term | null, quiet: readonly Update[]): void {
    if (!quiet.some((each) => each.entity === entity && each.id === id)) this.updates.push({ entity, id });
    if (!entity.parent) return;
    const parent = entityOf(this.context.model, entity.parent.entity);
    this.noteUpdate(parent, id && this.heap.read(linkOf(entity), id).value, quiet);
  }

  /** Gives an empty record to each identity for which `where` holds. A part is given its parent apart. */
  make(entity: Entity, where: (id: Term) => Term, me: Sym, id: Term | null = null): void {
    const { context } = this;
    const fixed = new Map<string, Sym>([
      [existsColumn(entity.name).key, context.truth(TRUE)],
      [`${entity.name}.created_by`, me],
      [`${entity.name}.created_at`, known(this.origin.clock.now)],
    ]);
    if (entity.workflow) fixed.set(`${entity.name}.state`, known(context.text(entity.workflow.starts)));
    for (const column of columnsOfRecord(context, entity)) {
      if (column.field?.type.kind === "part of") continue;
      const isPosition = column.key === positionColumn(entity.name).key;
      const value = isPosition ? this.anyIn(column) : (): Sym => fixed.get(column.key) ?? emptySym(column);
      this.change(column, where, value, { id, isToNew: true });
    }
  }

  /** An identity for a record that an effect makes. In a search it is the first free slot, if there is one. */
  newIdentity(entity: Entity): Term {
    const { context } = this;
    if (!context.slots) return anyValue(this.view(), INTEGER).value;
    const slots = context.slotsOf(entity.name);
    return slots.reduceRight(
      (rest, slot) => context.terms.ite(this.#isFree(entity, slot), slot, rest),
      slots.at(-1) ?? "0",
    );
  }

  /** Makes one record, with an identity that none has had in this write. */
  makeOne(guard: Term, entity: Entity, id: Term, me: Sym): void {
    const { context } = this;
    const { terms } = context;
    const hasRoom = context.slots && context.slotsOf(entity.name).length === 0 ? FALSE : TRUE;
    const creators = this.scope.map((variable) => terms.equal(creatorOf(context, variable, id), variable));
    this.define(guard, terms.and(hasRoom, this.#isFree(entity, id), ...creators));
    this.make(entity, (each) => terms.and(guard, terms.equal(each, id)), me, id);
    this.#made.add(`${entity.name} ${id}`);
  }

  /** Deletes the records for which `where` holds, with their parts. `only` is the one record, if that is plain. */
  remove(entity: Entity, where: (id: Term) => Term, only: Term | null = null): void {
    const { heap, context } = this;
    for (const { type } of entity.fields.values()) {
      if (type.kind !== "parts") continue;
      const part = entityOf(context.model, type.entity);
      this.remove(part, (id) => where(heap.read(linkOf(part), id).value));
    }
    this.change(existsColumn(entity.name), where, () => context.truth(FALSE), { id: only });
  }

  #isFree({ name }: Entity, id: Term): Term {
    const { terms } = this.context;
    return terms.not(terms.or(this.heap.exists(name, id), this.origin.heap.exists(name, id)));
  }
}

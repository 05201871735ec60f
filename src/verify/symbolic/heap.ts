import { holdsFiles, holdsList } from "../../common/field-types/index.ts";
import type { Field } from "../../language/model/model.ts";
import { BOOLEAN, INTEGER } from "../../language/rules/types.ts";
import { FALSE, numeralValue, type Term, TRUE } from "../smt/terms.ts";
import { known, NONE, type Sym, type SymbolicContext } from "./context.ts";

/** One thing that is stored about each record of an entity. */
export interface Column {
  readonly key: string;
  readonly entity: string;
  /** Null for a flag or a mark. */
  readonly field: Field | null;
  /** A flag is true or false. A mark is a number that stands for a whole `many`, or a part's place in its list. */
  readonly kind: "value" | "flag" | "mark";
}

/** A column's value for each record. */
export interface Cell {
  at(id: Term): Sym;
}

/** For a formula, it holds the value that is frozen. */
export function valueColumn(entity: string, field: Field): Column {
  const kind = holdsList(field.type) && !holdsFiles(field.type) ? "mark" : "value";
  return { key: `${entity}.${field.name}`, entity, field: kind === "value" ? field : null, kind };
}

function flagColumn(entity: string, name: string): Column {
  return { key: `${entity} ${name}`, entity, field: null, kind: "flag" };
}

export function existsColumn(entity: string): Column {
  return flagColumn(entity, "exists");
}

/** Whether a call has ever been queued for the record. */
export function queuedColumn(entity: string, call: string): Column {
  return flagColumn(entity, `queued ${call}`);
}

/** For taint alone: how the record's calls of that name fare, which their status shows. */
export function statusColumn(entity: string, call: string): Column {
  return flagColumn(entity, `status ${call}`);
}

/** Whether an `any of` holds a choice, or a `many` the record in a slot. */
export function memberColumn(entity: string, field: Field, member: string): Column {
  return flagColumn(entity, `${field.name} has ${member}`);
}

export function positionColumn(part: string): Column {
  return { key: `${part} position`, entity: part, field: null, kind: "mark" };
}

export function cellOf(at: (id: Term) => Sym): Cell {
  const values = new Map<Term, Sym>();
  return {
    at(id) {
      if (!values.has(id)) values.set(id, at(id));
      return values.get(id) as Sym;
    },
  };
}

/** It may differ with each of `scope`, the variables of the loops around it. */
export function unknownCell(
  context: SymbolicContext,
  column: Column,
  key: string = context.terms.uniqueKey(),
  scope: readonly Term[] = [],
): Cell {
  const { entity, field, kind } = column;
  const traits = { domain: entity, isCommon: column.key === existsColumn(entity).key };
  return cellOf((id) => {
    // In a search each slot has unknowns of its own, which spares the solver its theory of functions.
    const isSlot = context.slots !== null && numeralValue(id) !== null;
    const [name, items] = isSlot ? [`${key} ${id}`, scope] : [key, [...scope, id]];
    if (!field) return known(context.unknown(name, kind === "flag" ? BOOLEAN : INTEGER, items, traits).value);
    const sym = context.unknownIn(name, field.type, field.ruleType, items, entity);
    const alwaysSet = field.type.kind === "part of" || (field.system && field.name !== "created_by");
    return alwaysSet ? known(sym.value) : sym;
  });
}

export function emptySym({ field, kind }: Column): Sym {
  return kind === "value" && field?.type.kind !== "boolean" ? NONE : known("0");
}

/** All that is stored, at one moment. A change gives a new heap. */
export class Heap {
  readonly context: SymbolicContext;
  readonly identity: string;
  /** The columns that differ from the heap that this one began as. */
  readonly changed: ReadonlyMap<string, { readonly column: Column; readonly cell: Cell }>;
  readonly #base: (column: Column) => Cell;

  private constructor(context: SymbolicContext, base: (column: Column) => Cell, changed: Heap["changed"]) {
    this.context = context;
    this.identity = context.terms.uniqueKey();
    this.#base = base;
    this.changed = changed;
  }

  /** `make` is asked once for each column that is read. By default nothing is known of any. */
  static of(context: SymbolicContext, make = (column: Column): Cell => unknownCell(context, column)): Heap {
    const cells = new Map<string, Cell>();
    function base(column: Column): Cell {
      if (!cells.has(column.key)) cells.set(column.key, make(column));
      return cells.get(column.key) as Cell;
    }
    return new Heap(context, base, new Map());
  }

  /** Any heap between two writes, in which each required field is filled. */
  static atRest(context: SymbolicContext): Heap {
    return Heap.of(context, (column) => {
      const cell = unknownCell(context, column);
      const isFilled = column.field?.required === true && !column.field.formula;
      return isFilled ? cellOf((id) => known(cell.at(id).value)) : cell;
    });
  }

  /** `other` where the condition holds, and this heap elsewhere. */
  or(condition: Term, other: Heap): Heap {
    if (condition === TRUE || condition === FALSE) return condition === TRUE ? other : this;
    return Heap.of(this.context, (column) =>
      cellOf((id) => this.context.choose(condition, other.cell(column).at(id), this.cell(column).at(id))),
    );
  }

  cell(column: Column): Cell {
    return this.changed.get(column.key)?.cell ?? this.#base(column);
  }

  read(column: Column, id: Term): Sym {
    const { context } = this;
    const cell = this.cell(column);
    if (!context.slots || numeralValue(id) !== null) return cell.at(id);
    // By slot, so that the history of the cell is built once however many terms read it.
    const slots = context.slotsOf(column.entity).filter((slot) => context.terms.equal(id, slot) !== FALSE);
    const isSlot = context.terms.nodeOf(id)?.outcomes?.length === slots.length;
    return slots.reduce(
      (rest, slot) => context.choose(context.terms.equal(id, slot), cell.at(slot), rest),
      isSlot ? cell.at(slots.shift() as Term) : emptySym(column),
    );
  }

  holds(flag: Column, id: Term): Term {
    return this.context.isTrue(this.read(flag, id));
  }

  exists(entity: string, id: Term): Term {
    return this.holds(existsColumn(entity), id);
  }

  /** Each record for which `where` holds gets `value`. */
  changing(column: Column, where: (id: Term) => Term, value: (id: Term) => Sym): Heap {
    const { context } = this;
    const before = this.cell(column);
    return this.with(
      column,
      cellOf((id) => {
        const condition = where(id);
        if (condition === FALSE) return before.at(id);
        const { none, value: stored } = value(id);
        return context.choose(condition, { none, value: stored }, before.at(id));
      }),
    );
  }

  with(column: Column, cell: Cell): Heap {
    return new Heap(this.context, this.#base, new Map(this.changed).set(column.key, { column, cell }));
  }

  /** The columns in which this heap, made from `earlier`, differs from it. */
  since(earlier: Heap): Column[] {
    return [...this.changed.values()]
      .filter(({ column, cell }) => earlier.cell(column) !== cell)
      .map(({ column }) => column);
  }
}

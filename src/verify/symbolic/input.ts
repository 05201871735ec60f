import { entityOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../language/model/model.ts";
import { isWritable } from "../../runtime/policy/permits.ts";
import { noteWritten } from "../smt/binders.ts";
import { FALSE, type Term, TRUE } from "../smt/terms.ts";
import { type Cause, quietOn } from "./causes.ts";
import { type Item, known, type Sym, type SymbolicContext } from "./context.ts";
import { giveNumbers, runEffects } from "./effects.ts";
import { type Column, positionColumn, unknownCell } from "./heap.ts";
import { everyRecord, fieldItems, isAmong, onlyIf, recordsOf, someItem } from "./lists.ts";
import { anyRounds, forEach } from "./loops.ts";
import { mayRead, ownerOf } from "./policy.ts";
import { fieldSym } from "./translate.ts";
import type { View } from "./view.ts";
import { columnsOf, linkOf, storedFields, type Update, type Write } from "./write.ts";

/** Whatever a caller may send with one request. */
export class Request {
  readonly key: string;
  /** The record that it is about. */
  readonly id: Term;
  readonly #context: SymbolicContext;
  readonly #paths: ReadonlySet<string>;

  /** `paths` are all that it could name, as a grant names them. */
  constructor(context: SymbolicContext, paths: Iterable<string>, id?: Term) {
    this.#context = context;
    this.#paths = new Set(paths);
    this.key = context.terms.uniqueKey();
    this.id = id ?? context.terms.unknown(this.key, "Int");
    noteWritten(context.terms, this.id);
  }

  /** Whether it names the field, in the record or in any of its parts. A part's `id` stands for adding and removing. */
  names(entity: Entity, field: string): Term {
    const path = rootOf(this.#context.model, entity).prefix + field;
    return this.#paths.has(path) ? this.#context.terms.unknown(`${this.key} names ${path}`, "Bool") : FALSE;
  }

  /** Whether it gives the field of this record or part. */
  gives(entity: Entity, field: Field, id: Term): Term {
    const named = this.names(entity, field.name);
    return entity.parent
      ? this.#context.terms.and(named, this.#says(`gives ${field.name}`, entity, id))
      : named;
  }

  value(column: Column, id: Term): Sym {
    return unknownCell(this.#context, column, `${this.key} gives ${column.key}`).at(id);
  }

  /** Whether a list that gains or loses parts has this one afterwards. */
  lists(entity: Entity, part: Term): Term {
    return this.#says("lists", entity, part);
  }

  #says(what: string, { name }: Entity, id: Term): Term {
    const { terms, slots } = this.#context;
    const key = `${this.key} ${what} ${name}`;
    return slots ? terms.unknown(`${key} ${id}`, "Bool") : terms.unknown(key, "Bool", [id], { domain: name });
  }
}

export function writableFields(entity: Entity): Field[] {
  return storedFields(entity).filter(isWritable);
}

export function partEntities(model: Model, entity: Entity): Entity[] {
  return [...entity.fields.values()].flatMap(({ type }) =>
    type.kind === "parts" ? entityOf(model, type.entity) : [],
  );
}

/** The entity, and its parts at every depth. */
export function familyOf(model: Model, entity: Entity): Entity[] {
  return [entity, ...partEntities(model, entity).flatMap((part) => familyOf(model, part))];
}

/** Each path that a grant could cover, with whether the request names it. */
export function namedPaths(model: Model, request: Request, root: Entity): [string, Term][] {
  return familyOf(model, root).flatMap((entity) => {
    const names = [...entity.fields.values()].filter(isWritable).map(({ name }) => name);
    return (entity.parent ? ["id", ...names] : names).map((name): [string, Term] => [
      rootOf(model, entity).prefix + name,
      request.names(entity, name),
    ]);
  });
}

/** Sets one field of the record, where the guard holds. */
export function applyField(write: Write, request: Request, entity: Entity, field: Field, guard: Term): void {
  const values = columnsOf(write.context, entity.name, field).map((column) =>
    request.value(column, request.id),
  );
  write.set(guard, entity, request.id, field, values);
}

/** Each reference that the input has put in the field is one that was there, or to a record that the actor may read. */
export function isReadableInput(view: View, entity: Entity, id: Term, field: Field): Term {
  const { context, start } = view;
  const { terms, model } = context;
  const { type } = field;
  if (type.kind !== "reference" && type.kind !== "many") return TRUE;
  const target = entityOf(model, type.entity);
  const targetsIn = (at: View): Item[] => {
    if (type.kind === "many") return fieldItems(at, known(id), entity.name, field);
    const sym = fieldSym(at, known(id), entity.name, field);
    return [{ present: terms.not(sym.none), sym, over: [] }];
  };
  const isUnreadable = someItem(view, targetsIn(view), (inner, { sym }) => {
    const before = { ...inner, heap: start };
    const isKept = terms.and(start.exists(entity.name, id), isAmong(before, sym, targetsIn(before), true));
    return terms.not(
      terms.or(isKept, terms.and(start.exists(target.name, sym.value), mayRead(before, target, sym.value))),
    );
  });
  return terms.not(isUnreadable);
}

/** Adds, changes, reorders and removes the parts of the request's record, at every depth. `isGuarded` is false for the operator. */
export function applyParts(
  write: Write,
  request: Request,
  holder: Entity,
  cause: Cause,
  isGuarded: boolean,
): void {
  const { context, origin } = write;
  const { terms, model } = context;
  for (const part of partEntities(model, holder)) {
    const listed = request.names(holder, part.parent?.list ?? "");
    if (listed === FALSE) continue;
    const reshapes = request.names(part, "id");
    const inner = [...part.fields.values()].filter(isWritable).map(({ name }) => request.names(part, name));
    write.define(terms.or(reshapes, ...inner), listed);
    const existed = (id: Term): Term => origin.heap.exists(part.name, id);
    const link = linkOf(part);
    // In a proof, a record that does not exist has any parent already.
    const parentOf = (id: Term): Sym => (holder.parent ? request.value(link, id) : known(request.id));
    if (context.slots) write.change(link, (id) => terms.and(reshapes, terms.not(existed(id))), parentOf);
    const view = write.view();
    const isMine = (id: Term): Term => {
      const hasParent = holder.parent ? view.heap.exists(holder.name, view.heap.read(link, id).value) : TRUE;
      return terms.and(terms.equal(ownerOf(view, part, id), request.id), hasParent);
    };
    if (reshapes !== FALSE) {
      write.remove(part, (id) => terms.and(isMine(id), reshapes, terms.not(request.lists(part, id))));
      write.make(
        part,
        (id) => terms.and(isMine(id), reshapes, terms.not(existed(id)), request.lists(part, id)),
        cause.me,
      );
    }
    const position = positionColumn(part.name);
    if (!context.slots) write.change(position, (id) => terms.and(isMine(id), listed), write.anyIn(position));
    for (const field of writableFields(part).filter(({ name }) => request.names(part, name) !== FALSE)) {
      const isGiven = (id: Term): Term => terms.and(isMine(id), request.gives(part, field, id));
      for (const column of columnsOf(context, part.name, field))
        write.change(column, isGiven, (id) => request.value(column, id));
      if (isGuarded)
        write.require(
          TRUE,
          everyRecord(write.view(), part.name, (at, id) =>
            terms.implies(isGiven(id), isReadableInput(at, part, id, field)),
          ),
        );
    }
    write.updates.push({ entity: part, id: null }, ...(holder.parent ? [{ entity: holder, id: null }] : []));
    applyParts(write, request, part, cause, isGuarded);
  }
}

/** Numbers the records that the write has made so far, and runs their `On create`: the counterpart of `runOnCreate`. */
export function runOnCreate(write: Write, entities: readonly Entity[], cause: Cause, one?: Update): void {
  const { context, origin } = write;
  const view = write.view();
  const newOnes = (entity: Entity): Item[] => {
    if (one?.entity === entity) return [{ present: TRUE, sym: known(one.id as Term), over: [] }];
    return recordsOf(view, entity.name).flatMap((item) =>
      onlyIf(context, context.terms.not(origin.heap.exists(entity.name, item.sym.value)), [item]),
    );
  };
  for (const entity of entities.filter(({ fields }) => [...fields.values()].some(({ sequence }) => sequence)))
    forEach(write, newOnes(entity), cause.guard, (round, guard, { sym }) =>
      giveNumbers(round, entity, sym.value, null, { ...cause, guard }),
    );

  const run = (round: Write, guard: Term, entity: Entity, id: Term): void =>
    runEffects(
      round,
      entity.onCreate,
      round.about(entity, id, cause.me),
      quietOn({ ...cause, guard }, entity, id),
    );
  const each = (entity: Entity): void =>
    forEach(write, newOnes(entity), cause.guard, (round, guard, { sym }) =>
      run(round, guard, entity, sym.value),
    );
  const active = entities.filter(({ onCreate }) => onCreate.length > 0);
  for (const group of [active.filter(({ parent }) => parent), active.filter(({ parent }) => !parent)]) {
    if (context.slots || group.length === 1) group.forEach(each);
    // Records of several entities take their turns in any order.
    else {
      const bodies = group.map((entity) => (round: Write) => {
        const id = round.newIdentity(entity);
        run(round, isAmong(round.view(), known(id), newOnes(entity), true), entity, id);
      });
      anyRounds(write, cause.guard, bodies);
    }
  }
}

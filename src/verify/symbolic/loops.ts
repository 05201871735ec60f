import { entityOf } from "../../language/model/lookup.ts";
import type { Transition } from "../../language/model/model.ts";
import { exists, forall, least, sum } from "../smt/binders.ts";
import { FALSE, numeral, type Term, TRUE } from "../smt/terms.ts";
import { type Item, NONE, type Sym, type SymbolicContext } from "./context.ts";
import { type Column, cellOf, Heap, unknownCell } from "./heap.ts";
import { type Change, creatorOf, Write } from "./write.ts";

// Loops over any number of items. One round is run, on a heap of which all that earlier rounds could have changed is
// unknown (havoc). What the whole loop does is then put in closed form, from what that round did.

type Body = (write: Write, guard: Term) => void;

/** A proof runs a body once for each item of a list that is spelt out, up to this many. */
const MAX_UNROLLED = 4;

/** For a proof: one item that stands for all of a long list such as `[1, 2, 3, 4, 5]`, which makes it one loop. */
export function rolledUp(context: SymbolicContext, items: readonly Item[]): readonly Item[] {
  const { terms, slots } = context;
  if (slots || items.length <= MAX_UNROLLED || items.some(({ over }) => over.length > 0)) return items;
  const domain = "place in a list";
  const variable = terms.variable(domain);
  const isAt = (place: number): Term => terms.equal(variable, numeral(place));
  const present = terms.or(...items.map((item, place) => terms.and(isAt(place), item.present)));
  const sym = items.reduce((rest, item, place) => context.choose(isAt(place), item.sym, rest), NONE);
  return [{ present, sym, over: [{ variable, rank: variable }] }];
}

/** Runs the body for each item that is present. */
export function forEach<Each extends Item>(
  write: Write,
  items: readonly Each[],
  guard: Term,
  body: (write: Write, guard: Term, item: Each) => void,
): void {
  const { terms } = write.context;
  for (const item of items) {
    const variables = item.over.map(({ variable }) => variable);
    const conjuncts = variables.length > 0 ? terms.conjunctsOf(item.present) : [item.present];
    const within = (outer: Write, condition: Term, [variable, ...inner]: readonly Term[]): void => {
      const settled = conjuncts.filter((each) => !inner.some((other) => terms.mentions(each, other)));
      const reached = terms.and(condition, ...settled);
      if (reached === FALSE) return;
      if (variable === undefined) body(outer, reached, item);
      else loop(outer, variable, condition, reached, (round, isRun) => within(round, isRun, inner));
    };
    within(write, guard, variables);
  }
}

function byColumn(changes: readonly Change[]): Map<string, [Change, ...Change[]]> {
  const groups = new Map<string, [Change, ...Change[]]>();
  for (const change of changes)
    groups.set(change.column.key, [change, ...(groups.get(change.column.key) ?? [])]);
  return groups;
}

/** `isItem` says of the variable that there is a round for it. */
function loop(write: Write, variable: Term, guard: Term, isItem: Term, body: Body): void {
  const { context, origin, heap: before, progress } = write;
  const { terms } = context;
  const scope = [...write.scope, variable];
  // A first run, on any heap at all, shows what a round can change.
  const trial = new Write(origin, Heap.of(context), scope);
  body(trial, isItem);
  const between = havocked(before, trial.changes, scope, variable);
  const round = new Write(origin, between, scope);
  body(round, isItem);

  for (const [key, changes] of byColumn(round.changes)) {
    if (!between.changed.has(key)) throw new Error(`A loop changes ${key}, which its first run did not`);
    summarize(write, { variable, isItem, before, round }, changes);
  }
  write.definitions.push(...round.definitions.map((each) => forall(terms, [variable], each)));
  write.requirements.push(...round.requirements.map((each) => forall(terms, [variable], each)));
  write.updates.push(
    ...round.updates.map(({ entity, id }) => ({
      entity,
      id: id && terms.mentions(id, variable) ? null : id,
    })),
  );
  write.isTooDeep ||= round.isTooDeep;
  write.loops.push({ ...progress, guard, before, between, after: write.heap, rounds: [round], variable });
}

/**
 * The heap after any number of such changes. What they cannot do is kept (frame conditions): records stay unless one deletes, those that
 * there were keep what only a new record is given, and a state moves only along the rows. With `own`, a change to
 * that record alone is one that no earlier round has made to it.
 */
function havocked(before: Heap, changes: readonly Change[], scope: readonly Term[], own?: Term): Heap {
  const { context } = before;
  const { terms } = context;
  let heap = before;
  for (const group of byColumn(changes).values()) {
    const { column } = group[0];
    const toOld = group.filter(({ isToNew }) => !isToNew);
    const any = unknownCell(context, column, undefined, scope).at;
    const isKept = (id: Term): Term => {
      const existed = before.exists(column.entity, id);
      if (toOld.length === 0) return existed;
      const isOwn = toOld.every((change) => change.id === own) ? terms.equal(id, own as Term) : FALSE;
      const rows = toOld.every((change) => change.rows) ? toOld.flatMap((change) => change.rows ?? []) : null;
      const isAstray = rows ? terms.not(leadsTo(before, column, rows, id, any(id).value)) : FALSE;
      const isOutside = terms.not(terms.or(...toOld.map(({ within }) => within?.(id) ?? TRUE)));
      return terms.and(existed, terms.or(isOwn, isAstray, isOutside));
    };
    heap = heap.changing(column, (id) => terms.not(isKept(id)), any);
  }
  return heap;
}

/** The states that the rows lead to from this one, in any number of steps. */
export function statesAfter(start: string, rows: readonly Transition[]): Set<string> {
  const states = new Set([start]);
  for (const state of states)
    for (const { from, to } of rows) if (to !== null && from.includes(state)) states.add(to);
  return states;
}

function leadsTo(heap: Heap, column: Column, rows: readonly Transition[], id: Term, later: Term): Term {
  const { context } = heap;
  const { terms } = context;
  const is = (value: Term, state: string): Term => terms.equal(value, context.text(state));
  return terms.or(
    ...(entityOf(context.model, column.entity).workflow?.states ?? []).map((state) =>
      terms.and(
        is(heap.read(column, id).value, state),
        terms.or(...[...statesAfter(state, rows)].map((each) => is(later, each))),
      ),
    ),
  );
}

interface Rounds {
  readonly variable: Term;
  readonly isItem: Term;
  readonly before: Heap;
  readonly round: Write;
}

/** Gives one column the value that it has after all the rounds. */
function summarize(
  write: Write,
  { variable, isItem, before, round }: Rounds,
  changes: readonly [Change, ...Change[]],
): void {
  const { context } = write;
  const { terms } = context;
  const [{ column, id: firstId }] = changes;
  // Worked out once, for any record.
  const record = terms.variable(column.entity);
  const at = (term: Term, id: Term): Term => terms.substitution([[record, id]])(term);
  const symAt = ({ none, value }: Sym, id: Term): Sym => ({ none: at(none, id), value: at(value, id) });
  const isWritten = terms.and(isItem, terms.or(...changes.map(({ where }) => where(record))));
  const isToNew = changes.every((change) => change.isToNew);
  const isToOne =
    firstId !== null && !terms.mentions(firstId, variable) && changes.every(({ id }) => id === firstId);
  const rows = changes.every((change) => change.rows || change.isToNew)
    ? changes.flatMap((change) => change.rows ?? [])
    : undefined;
  const summary = { column, id: isToOne ? firstId : null, isToNew, rows };
  const old = before.read(column, record);

  if (!isToNew && changes.every(({ amount }) => amount)) {
    const amounts = changes.map(({ where, amount }) => ({
      when: terms.and(isItem, where(record)),
      ...(amount?.(record) as Sym),
    }));
    const total = {
      none: terms.or(...amounts.map(({ when, none }) => exists(terms, [variable], terms.and(when, none)))),
      value: terms.add(...amounts.map(({ when, value }) => sum(terms, [variable], when, value))),
    };
    const after = { none: terms.or(old.none, total.none), value: terms.add(old.value, total.value) };
    const isTouched = exists(terms, [variable], isWritten);
    write.heap = write.heap.with(
      column,
      cellOf((id) => symAt(after, id)),
    );
    write.log({ ...summary, where: (id) => at(isTouched, id), amount: (id) => symAt(total, id) });
    return;
  }

  // Otherwise a record has what the last round to write it left.
  const order = terms.unknown(`order of ${variable}`, "Int", round.scope);
  const isToOwn = changes.every(({ id }) => id === variable);
  const last = isToOwn
    ? record
    : isToNew
      ? creatorOf(context, variable, record)
      : least(terms, variable, isWritten, order);
  const inLast = terms.substitution([[variable, last]]);
  const { none, value } = round.heap.read(column, record);
  const isTouched = terms.and(
    inLast(isWritten),
    isToNew ? terms.not(before.exists(column.entity, record)) : TRUE,
  );
  const left = { none: inLast(none), value: inLast(value) };
  write.change(
    column,
    (id) => at(isTouched, id),
    (id) => symAt(left, id),
    summary,
  );
}

/** A condition that the solver chooses freely. */
export function anyTruth({ context, scope }: Write): Term {
  return context.terms.unknown(context.terms.uniqueKey(), "Bool", scope);
}

/** Any number of rounds, each of any of these kinds. Nothing is known of what they leave but what `havocked` keeps. */
export function anyRounds(
  write: Write,
  guard: Term,
  bodies: readonly Body[],
  confined: (change: Change) => Change = (change) => change,
): void {
  const { context, origin, heap: before, progress, scope } = write;
  if (bodies.length === 0 || guard === FALSE) return;
  const roundsFrom = (heap: Heap): Write[] =>
    bodies.map((body) => {
      const round = new Write(origin, heap, scope);
      round.define(TRUE, guard);
      body(round, TRUE);
      return round;
    });
  const anyHeap = Heap.of(context);
  const anywhere = { heap: anyHeap, rounds: roundsFrom(anyHeap) };
  const changes = anywhere.rounds.flatMap((trial) => trial.changes.map(confined));
  const between = havocked(before, changes, scope);
  const rounds = roundsFrom(between);
  // A heap of its own: what the rest of the write requires of it need not be so between two rounds.
  havoc(write, guard, changes);
  for (const round of rounds) {
    write.updates.push(...round.updates.map(({ entity }) => ({ entity, id: null })));
    write.isTooDeep ||= round.isTooDeep;
  }
  const after = write.heap;
  write.loops.push({ ...progress, guard, before, between, after, rounds, anywhere, variable: null });
}

/** Makes any number of such changes, to any records. */
export function havoc(write: Write, guard: Term, changes: readonly Change[]): void {
  const after = havocked(write.heap, changes, write.scope);
  for (const [{ column }] of byColumn(changes).values())
    write.heap = write.heap.changing(column, () => guard, after.cell(column).at);
  for (const { column, isToNew, rows } of changes)
    write.log({ column, where: () => guard, id: null, isToNew, rows });
}

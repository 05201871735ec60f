import { DAY_MS, HOUR_MS } from "../../common/values/duration.ts";
import { instantOfDate } from "../../common/values/time.ts";
import { freezablesOf } from "../../language/model/frozen.ts";
import { fieldOf } from "../../language/model/lookup.ts";
import type { Entity, Field } from "../../language/model/model.ts";
import { FALSE, numeral, type Term, TRUE } from "../smt/terms.ts";
import { checksOf, endingOf, factsAtRest, isPassed } from "../symbolic/checks.ts";
import { known, NONE, type Sym } from "../symbolic/context.ts";
import { type Column, cellOf, existsColumn, type Heap, memberColumn, valueColumn } from "../symbolic/heap.ts";
import type { Request } from "../symbolic/input.ts";
import { fieldItems, isAmong } from "../symbolic/lists.ts";
import { withAnyLink } from "../symbolic/private-links.ts";
import { reactInRounds } from "../symbolic/reactions.ts";
import { fieldSym, symOf } from "../symbolic/translate.ts";
import { begin, dueTimeOf, isByPerson, requestFor, type StepTrigger } from "../symbolic/triggers.ts";
import { about, type Clock, type View, viewOf } from "../symbolic/view.ts";
import { Write } from "../symbolic/write.ts";
import { isDisturbed } from "../symbolic/write-set.ts";
import type { SearchBounds } from "./bounds.ts";
import { isDueTime } from "./due-times.ts";
import { USUAL_DAY } from "./sandbox.ts";

const USUAL = Date.parse(USUAL_DAY) / DAY_MS;
const DAYS_EITHER_WAY = 20 * 365;

export function noonOf(day: number, timeZone: string): number {
  return (
    Date.parse(instantOfDate(new Date(day * DAY_MS).toISOString().slice(0, 10), timeZone) ?? "") +
    12 * HOUR_MS
  );
}

/** A write to the record in one slot, the passing of some days, or the choice of another day to begin on. */
export type Planned = { readonly trigger: StepTrigger; readonly slot: Term } | "wait" | "first day";

/** A step of the plan. The solver chooses whether it is taken, and by whom, with what input. */
export interface OpenStep {
  readonly planned: Planned;
  readonly isTaken: Term;
  /** As it ends, if it is taken. */
  readonly view: View;
}

export interface OpenWrite extends OpenStep {
  readonly trigger: StepTrigger;
  readonly request: Request;
  readonly write: Write;
}

/** Bounded model checking: every run that takes some of the plan's steps, with lists and sums worked out exactly. */
export class Unrolling {
  readonly bounds: SearchBounds;
  /** Without those that can never be taken. */
  readonly steps: OpenStep[] = [];
  readonly writes: OpenWrite[] = [];
  /** After the last step. Its actor is who reads then. */
  readonly end: View;
  /** That the steps which are taken can be. */
  readonly isPossible: Term;
  readonly #conditions: Term[];
  #heap: Heap;
  #clock: Clock;

  /** With `inOrder`, an entity's slots are filled from the first, which spares the solver runs that differ only in that. */
  constructor(bounds: SearchBounds, plan: readonly Planned[], inOrder: boolean) {
    const { context, entities, heap } = bounds;
    this.bounds = bounds;
    this.#heap = heap;
    this.#clock = this.#clockOn(numeral(USUAL));
    this.#conditions = entities.flatMap((entity) => factsAtRest(viewOf(heap, this.#clock, NONE), entity));
    for (const planned of plan) {
      if (typeof planned === "string") this.#addWait(planned);
      else this.#addWrite(planned, inOrder);
    }
    this.end = viewOf(this.#heap, this.#clock, withAnyLink(context, this.#anyone()));
    this.isPossible = context.terms.and(...this.#conditions);
  }

  #anyone(): Sym {
    const { context } = this.bounds;
    return context.oneOf(context.terms.uniqueKey(), context.slotsOf("user"));
  }

  #clockOn(today: Term): Clock {
    const { terms, model } = this.bounds.context;
    const noon = numeral(noonOf(USUAL, model.timeZone) - USUAL * DAY_MS);
    return { today, now: terms.add(terms.multiply(today, numeral(DAY_MS)), noon) };
  }

  /** Moves the clock on, if the step is taken. */
  #later(isTaken: Term, isFirst = false): Clock {
    const { terms } = this.bounds.context;
    const day = terms.unknown(terms.uniqueKey(), "Int");
    const isLater = isFirst ? TRUE : terms.compare(">=", day, this.#clock.today);
    this.#conditions.push(
      terms.implies(
        isTaken,
        terms.and(isLater, terms.between(day, USUAL - DAYS_EITHER_WAY, USUAL + DAYS_EITHER_WAY)),
      ),
    );
    this.#clock = this.#clockOn(terms.ite(isTaken, day, this.#clock.today));
    return this.#clock;
  }

  #addWait(planned: Planned & string): void {
    const isFirst = planned === "first day";
    const { terms } = this.bounds.context;
    const isTaken = terms.unknown(terms.uniqueKey(), "Bool");
    const before = this.#clock;
    const clock = this.#later(isTaken, isFirst);
    this.steps.push({
      planned,
      isTaken,
      view: { ...viewOf(this.#heap, clock, NONE), startClock: isFirst ? clock : before },
    });
  }

  #addWrite(planned: Exclude<Planned, string>, inOrder: boolean): void {
    const { context, entities } = this.bounds;
    const { terms, model } = context;
    const { trigger, slot } = planned;
    if (this.#isHopeless(trigger, slot)) return;
    const isTaken = terms.unknown(terms.uniqueKey(), "Bool");
    const before = this.#clock;
    const actor = isByPerson(trigger) ? this.#anyone() : NONE;
    const origin = viewOf(
      this.#heap,
      trigger.kind === "timer" || trigger.kind === "schedule" ? this.#later(isTaken) : before,
      trigger.kind === "action" ? withAnyLink(context, actor) : actor,
    );
    const write = new Write(origin);
    const request = requestFor(context, trigger, slot);
    begin(write, trigger, request);
    reactInRounds(write);

    const changed = new Set(write.changes.map(({ column }) => column.key));
    const ending = endingOf([write], { entity: trigger.entity, id: slot }, false);
    const touched = new Set([
      ...write.changes.map(({ column }) => column.entity),
      ...write.actionsTaken.map(({ entity }) => entity),
    ]);
    const checks = entities
      .flatMap((entity) => checksOf(model, entity))
      .filter(({ entity, fails, when, isSize }) => {
        if (isSize) return false;
        if (typeof when !== "string") return entity.parent ? true : touched.has(entity.name);
        return changed.has(existsColumn(entity.name).key) || isDisturbed(context, fails, changed);
      });
    const isAllowed = terms.and(
      ...write.conditions,
      isDue(origin, trigger, request, before),
      ...checks.map((check) => isPassed(ending, check)),
      ...(inOrder ? entities.filter(({ name }) => changed.has(existsColumn(name).key)) : []).map((entity) =>
        this.#isInOrder(ending.view, entity),
      ),
    );
    this.#conditions.push(terms.implies(isTaken, isAllowed));
    if (isAllowed === FALSE) return;

    const after = withFrozenValues(
      ending.view,
      entities.filter((entity) => freezablesOf(entity).length > 0),
    );
    for (const column of after.since(this.#heap))
      this.#heap = this.#heap.changing(column, () => isTaken, after.cell(column).at);
    const step = { planned, trigger, isTaken, request, write, view: ending.view };
    this.steps.push(step);
    this.writes.push(step);
  }

  /** Whether the record is plainly missing, or in the wrong state. */
  #isHopeless(trigger: StepTrigger, slot: Term): boolean {
    const { context } = this.bounds;
    const { entity } = trigger;
    if (!entity || trigger.kind === "create") return false;
    const state =
      "row" in trigger
        ? this.#heap.read(valueColumn(entity.name, fieldOf(entity, "state")), slot).value
        : null;
    const isIn = (from: string): boolean =>
      state === null || context.terms.equal(state, context.text(from)) !== FALSE;
    return (
      this.#heap.exists(entity.name, slot) === FALSE || ("row" in trigger && !trigger.row.from.some(isIn))
    );
  }

  #isInOrder({ heap, start }: View, { name }: Entity): Term {
    const { terms } = this.bounds.context;
    const free = this.bounds.free.get(name) ?? [];
    const isNew = (slot: Term): Term =>
      terms.and(heap.exists(name, slot), terms.not(start.exists(name, slot)));
    const wasUsed = (slot: Term): Term => terms.or(heap.exists(name, slot), start.exists(name, slot));
    return terms.and(
      ...free.slice(1).map((slot, index) => terms.implies(isNew(slot), wasUsed(free[index] as Term))),
    );
  }
}

/** As a write ends, each value that can be frozen is stored. It is looked at only if it is frozen. */
function withFrozenValues(view: View, entities: readonly Entity[]): Heap {
  let { heap } = view;
  const changed = new Set(heap.since(view.start).map(({ key }) => key));
  for (const entity of entities) {
    for (const { field, when } of freezablesOf(entity)) {
      if (!changed.has(existsColumn(entity.name).key) && !isDisturbed(view.context, when, changed)) continue;
      for (const [column, at] of frozenCells(view, entity.name, field)) heap = heap.with(column, cellOf(at));
    }
  }
  return heap;
}

/** A list is kept as a flag for each possible member. */
function frozenCells(view: View, entity: string, field: Field): [Column, (id: Term) => Sym][] {
  const { context } = view;
  const { type } = field;
  const flag = (member: string, value: Term): [Column, (id: Term) => Sym] => [
    memberColumn(entity, field, member),
    (id) =>
      context.truth(isAmong(view, known(value), fieldItems(view, known(id), entity, field, "members"), true)),
  ];
  if (type.kind === "any of") return type.choices.map((choice) => flag(choice, context.text(choice)));
  if (type.kind === "many") return context.slotsOf(type.entity).map((slot) => flag(slot, slot));
  return [[valueColumn(entity, field), (id) => fieldSym(view, known(id), entity, field)]];
}

/** A duration is counted from the step before, which is never sooner than it should be. */
function isDue(origin: View, trigger: StepTrigger, request: Request, previous: Clock): Term {
  const { context, clock } = origin;
  const { terms } = context;
  if (trigger.kind === "schedule") {
    const isOnTime = isDueTime(context, trigger.schedule, dueTimeOf(context, request), clock.today);
    return terms.and(isOnTime, terms.compare(">", clock.today, previous.today));
  }
  if (trigger.kind !== "timer" || trigger.row.by.kind !== "timer") return TRUE;
  const { after } = trigger.row.by;
  const { none, value } = symOf(about(origin, trigger.entity.name, request.id), after);
  const { now, today } = origin.clock;
  const wait = after.type.kind === "months" ? terms.multiply(value, numeral(31 * DAY_MS)) : value;
  const moment =
    after.type.kind === "date" || after.type.kind === "date-time" ? value : terms.add(previous.now, wait);
  return terms.and(terms.not(none), terms.compare(">=", after.type.kind === "date" ? today : now, moment));
}

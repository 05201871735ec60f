import { rulesOf } from "../../language/model/inventory.ts";
import { entityOf, rootOf } from "../../language/model/lookup.ts";
import type { Entity, Model, SpecPromise } from "../../language/model/model.ts";
import { readsClock } from "../../language/rules/walk.ts";
import type { Solver } from "../smt/solver.ts";
import type { Term } from "../smt/terms.ts";
import type { Products } from "../symbolic/context.ts";
import type { StepTrigger } from "../symbolic/triggers.ts";
import { boundsFor, type SearchBounds } from "./bounds.ts";
import { confirm } from "./confirm.ts";
import { type Counterexample, counterexampleOf } from "./counterexample.ts";
import { goalsOf } from "./goal.ts";
import { distancesFor, patternFor, roomPastLimits } from "./plan.ts";
import type { Sandbox } from "./sandbox.ts";
import { simplified } from "./simplify.ts";
import { type Planned, Unrolling } from "./unrolling.ts";

/** How widely one attempt looks. */
export interface Breadth {
  /** How many new records of an entity there is room for. `past limits` is one more than a rule's limit on their number. */
  readonly room: number | "past limits";
  /** How often it goes through all the writes. */
  readonly passes: number;
  /** The most steps in its plan. To keep to that, the entities furthest from the promise get room for one record, and no edits. */
  readonly size: number;
  readonly products?: Products;
}

/** In Z3's steps, for one question. */
const SEARCH_EFFORT = 6_000_000;

/** A plan that takes more terms than this is far beyond the solver. */
const MAX_TERMS = 300_000;

/** So many counterexamples that do not replay mean that the solver misreads some rule, and more would go the same way. */
const MAX_MISMATCHES = 6;
const MISMATCHES_AN_ATTEMPT = 3;

/** Looks for steps that break one promise, more widely at each call. */
export class Search {
  /** The most records of a kind among which an attempt has ruled out all counterexamples. */
  room = 0;
  /** Why the last counterexample that the solver found did not replay. */
  mismatch: string | null = null;
  readonly #solver: Solver;
  readonly #model: Model;
  readonly #promise: SpecPromise;
  readonly #sandbox: () => Promise<Sandbox>;
  readonly #tried = new Set<string>();
  #mismatches = 0;
  #isApproximate = false;

  constructor(solver: Solver, model: Model, promise: SpecPromise, sandbox: () => Promise<Sandbox>) {
    this.#solver = solver;
    this.#model = model;
    this.#promise = promise;
    this.#sandbox = sandbox;
  }

  /** The steps of a counterexample that the engine has replayed. */
  async find(breadths: readonly Breadth[]): Promise<string[] | null> {
    const model = this.#model;
    const hasRows = [...model.entities.values()].some(({ startsWith }) => startsWith.length > 0);
    const starting = hasRows ? (await this.#sandbox()).startingRecords : new Map();
    for (const breadth of breadths) {
      const { products = "small", passes } = breadth;
      if (this.#mismatches >= MAX_MISMATCHES || (products === "exact" && !this.#isApproximate)) continue;
      const { rooms, pattern } = fitted(model, this.#promise, breadth);
      const key = JSON.stringify([[...rooms.values()], pattern.length, passes, products]);
      if (this.#tried.has(key)) continue;
      this.#tried.add(key);
      const bounds = boundsFor(model, starting, rooms, products);
      const story = await this.#attempt(bounds, planOf(bounds, pattern, passes));
      if (story) return story;
      this.#isApproximate ||= bounds.context.isApproximate;
    }
    return null;
  }

  async #attempt(bounds: SearchBounds, plan: readonly Planned[]): Promise<string[] | null> {
    const question = bounds.context.terms.withinBudget(MAX_TERMS, () => {
      const unrolling = new Unrolling(bounds, plan, true);
      return { unrolling, goals: goalsOf(unrolling, this.#promise) };
    });
    if (!question) return null;
    const { unrolling, goals } = question;
    for (const [way, goal] of goals.entries()) {
      const story = await this.#pursue(unrolling, way, goal);
      if (story) return story;
    }
    return null;
  }

  /** `way` is the goal's place among those of the promise. */
  async #pursue(unrolling: Unrolling, way: number, isBroken: Term): Promise<string[] | null> {
    const { bounds } = unrolling;
    const { terms } = bounds.context;
    const probes = unrolling.steps.map(({ isTaken }) => terms.bit(isTaken));
    let goal = terms.and(unrolling.isPossible, isBroken);
    for (let tries = 0; tries < MISMATCHES_AN_ATTEMPT && this.#mismatches < MAX_MISMATCHES; tries++) {
      const answer = this.#solver.ask(terms, goal, SEARCH_EFFORT, probes);
      if (answer.kind === "impossible")
        this.room = Math.max(this.room, ...[...bounds.free.values()].map(({ length }) => length));
      if (answer.kind !== "possible") break;
      const taken = unrolling.steps.filter(({ isTaken }) => answer.value(terms.bit(isTaken)) === 1n);
      const shortest = this.#shortest(
        bounds,
        way,
        taken.map(({ planned }) => planned),
      );
      if (!shortest) break;
      const told = async (story: Counterexample): Promise<string[] | null> => {
        const outcome = await confirm(await this.#sandbox(), this.#promise, story, bounds.starting);
        if (typeof outcome === "string") this.mismatch = outcome;
        return typeof outcome === "string" ? null : outcome;
      };
      const steps = await told(shortest.story);
      if (steps) return simplified(this.#model, shortest.story, steps, told);
      this.#mismatches++;
      // The next try must do without one of the writes that this one needed.
      const needed = taken.filter(
        ({ planned }) => typeof planned !== "string" && shortest.plan.includes(planned),
      );
      goal = terms.and(goal, terms.not(terms.and(...needed.map(({ isTaken }) => isTaken))));
    }
    return null;
  }

  /** Asks again of those steps alone, which is a small question, until none of them can be left out. */
  #shortest(
    bounds: SearchBounds,
    way: number,
    steps: readonly Planned[],
  ): { story: Counterexample; plan: Planned[] } | null {
    const { terms } = bounds.context;
    const unrolling = new Unrolling(bounds, steps, false);
    const probes = unrolling.steps.map(({ isTaken }) => terms.bit(isTaken));
    const goal = terms.and(unrolling.isPossible, goalsOf(unrolling, this.#promise)[way] as Term);
    const isFewer = terms.not(terms.and(...unrolling.steps.map(({ isTaken }) => isTaken)));
    const fewer = this.#solver.ask(terms, terms.and(goal, isFewer), SEARCH_EFFORT / 4, probes, true);
    const kept = unrolling.steps.filter(
      ({ isTaken }) => fewer.kind !== "possible" || fewer.value(terms.bit(isTaken)) === 1n,
    );
    const isJustThose = unrolling.steps.map((step) =>
      kept.includes(step) ? step.isTaken : terms.not(step.isTaken),
    );
    counterexampleOf(unrolling, (term) => {
      probes.push(term);
      return 0n;
    });
    const answer = this.#solver.ask(terms, terms.and(goal, ...isJustThose), SEARCH_EFFORT, probes);
    return answer.kind === "possible"
      ? { story: counterexampleOf(unrolling, answer.value), plan: kept.map(({ planned }) => planned) }
      : null;
  }
}

/** The widest rooms and pattern that keep to the size, or else the narrowest. */
function fitted(
  model: Model,
  promise: SpecPromise,
  breadth: Breadth,
): { rooms: Map<Entity, number>; pattern: StepTrigger[] } {
  const distances = distancesFor(model, promise);
  const room =
    breadth.room === "past limits" ? Math.max(2, roomPastLimits(model, promise, distances)) : breadth.room;
  const { root } = rootOf(model, entityOf(model, promise.entity));
  for (let reach = Math.max(...distances.values()); ; reach--) {
    const roomOf = (entity: Entity, distance: number): number => {
      if (entity.name === "user") return promise.entity === "user" ? 1 : 0;
      if (distance > reach && rootOf(model, entity).root !== root) return 1;
      // The parts of all parents share their slots, and add no step.
      return entity.parent && breadth.passes > 1 ? room + 1 : room;
    };
    const rooms = new Map([...distances].map(([entity, distance]) => [entity, roomOf(entity, distance)]));
    const pattern = patternFor(model, promise, distances, Math.max(0, reach));
    const size = pattern.reduce(
      (sum, { entity }) => sum + (entity?.name === "user" ? 3 : ((entity && rooms.get(entity)) ?? 1)),
      0,
    );
    if (size * breadth.passes <= breadth.size || reach < 0) return { rooms, pattern };
  }
}

/** Each write of the pattern, to each slot. Where a rule reads the clock, days may pass before and after each pass. */
function planOf({ context, free }: SearchBounds, pattern: readonly StepTrigger[], passes: number): Planned[] {
  const wait: Planned[] = rulesOf(context.model).some(({ rule }) => readsClock(rule)) ? ["wait"] : [];
  const slotsFor = ({ kind, entity }: StepTrigger): readonly Term[] => {
    if (!entity) return ["0"];
    return kind === "create" ? (free.get(entity.name) ?? []) : context.slotsOf(entity.name);
  };
  const pass = (): Planned[] =>
    pattern.flatMap((trigger) => slotsFor(trigger).map((slot) => ({ trigger, slot })));
  return [
    ...wait.map((): Planned => "first day"),
    ...Array.from({ length: passes }, () => [...pass(), ...wait]).flat(),
  ];
}

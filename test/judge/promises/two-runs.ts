import { isPlainObject, type Json, type JsonObject } from "../../../src/common/protocol/json.ts";
import { instantPlusDuration } from "../../../src/common/values/time.ts";
import type { SpecPromise } from "../../../src/language/model/model.ts";
import { Dice } from "../dice.ts";
import { firstDifference } from "../finding.ts";
import { peopleOf } from "../model/access.ts";
import { type Outcome, perform } from "../model/app.ts";
import type { Cell, Data } from "../model/data.ts";
import { Undetermined } from "../model/outcome.ts";
import { dueTimers } from "../model/timers.ts";
import { printed } from "../model/values.ts";
import type { State } from "../model/write.ts";
import { describeStep, MODEL_ID, type Move, type Step, type Who } from "../steps.ts";
import { Inputs } from "../walk/inputs.ts";
import { PROPOSERS } from "../walk/moves.ts";
import type { Trace, Turn } from "../walk/walk.ts";
import { type Breach, meeting, pathsOf } from "./breaches.ts";
import { cellsAt } from "./disclosure.ts";
import { observed, type Run } from "./observation.ts";

// `read`, as docs/proofs.md defines it: two runs of the model in which people do the same things and only the secret
// differs (self-composition). The promise is broken if a reader of whom When is true can tell them apart.

/** How many of the walk's inputs are varied for each promise. */
const VARIATIONS = 4;

/** How many more steps are tried after the walk's own, since a walk seldom has the reader try just what tells. */
const PROBES = 16;

/** Their numbers are clear of any walk's. */
const FIRST_PROBE = 1000;

/** Half of them come this much later, when timers are due. */
const LATER_MINUTES = 60 * 24 * 5;

type Pair<Item> = readonly [Item, Item];

/** A value that someone types, and the same step with another. */
interface Variation {
  readonly index: number;
  readonly cell: Cell;
  /** The record whose secret it is. */
  readonly subject: string;
  withValue(value: Json): Step;
}

/** Each cell that the input gives a value, with the input that gives it another. `data` must have the records. */
function cellsGiven(data: Data, id: string, input: JsonObject): [Cell, (value: Json) => JsonObject][] {
  return Object.entries(input).flatMap(([name, given]) => {
    const field = data.row(id).entity.fields.get(name);
    if (!field || field.system) return [];
    const own: [Cell, (value: Json) => JsonObject] = [
      { id, field },
      (value) => ({ ...input, [name]: value }),
    ];
    if (field.type.kind !== "parts" || !Array.isArray(given)) return [own];
    const ofParts = given.flatMap((item, place) => {
      const part = isPlainObject(item)
        ? ((item.id as string) ?? data.records(id, name)[place]?.id)
        : undefined;
      if (!part || !data.rows.has(part)) return [];
      return cellsGiven(data, part, item as JsonObject).map(([cell, change]): typeof own => [
        cell,
        (value) => own[1](given.with(place, change(value))),
      ]);
    });
    return [own, ...ofParts];
  });
}

function variationsOf({ turns }: Trace, promise: SpecPromise): Variation[] {
  return turns.flatMap(({ step, refusal, write }, index) => {
    const data = write.drafted ?? write.data;
    if (refusal || !("input" in step) || write.subject === null || !data.rows.has(write.subject)) return [];
    const subjects = data.withParts(write.subject).filter(({ entity }) => entity.name === promise.entity);
    const given = cellsGiven(data, write.subject, step.input).filter(
      ([{ field }]) => field.type.kind !== "parts",
    );
    return subjects.flatMap(({ id: subject }) => {
      const secret = pathsOf(promise).flatMap((path) => cellsAt(data, subject, path));
      return given
        .filter(([cell]) => secret.some(({ id, field }) => id === cell.id && field === cell.field))
        .map(([cell, change]) => ({
          index,
          cell,
          subject,
          withValue: (value: Json) => ({ ...step, input: change(value) }),
        }));
    });
  });
}

/** The two runs, taken step by step together. */
class TwoRuns {
  readonly #promise: SpecPromise;
  readonly #subject: string;
  #runs: Pair<Run>;
  /** The steps whose writes have made other records in the two runs, so that an id from one may name another record. */
  readonly #shifted = new Set<string>();

  constructor(promise: SpecPromise, subject: string, previous: State) {
    this.#promise = promise;
    this.#subject = subject;
    const run = { state: previous, actions: [] };
    this.#runs = [run, run];
  }

  get states(): Pair<State> {
    return [this.#runs[0].state, this.#runs[1].state];
  }

  /** Those of whom When is true in both runs. */
  get readers(): Who[] {
    return peopleOf(this.states[0].data).filter((who) =>
      this.states.every((each) => this.#isBarredAt(each, who)),
    );
  }

  /** What tells the runs apart as they stand, if anything does. */
  difference(readers: readonly Who[] = this.readers, runs = this.#runs): string | null {
    for (const who of readers) {
      const found = firstDifference(observed(runs[0], who), observed(runs[1], who));
      if (found) return `${who ?? "a visitor"} is shown ${found.left} or ${found.right} at ${found.path}`;
    }
    return null;
  }

  commit(outcomes: Pair<Outcome | null>, step: Step): void {
    this.#runs = this.#after(outcomes);
    const [one, other] = this.states.map(({ data }) =>
      [...data.rows.keys()].filter((id) => numberIn(id) === String(step.number)).join(),
    );
    if (one !== other) this.#shifted.add(String(step.number));
  }

  /** Takes the step in both runs, or in neither. It gives what the reader learns by the reply, if the step is theirs. */
  take(step: Step): string | null {
    const ids = JSON.stringify(step).match(MODEL_ID) ?? [];
    if (ids.some((id) => id.includes(".") && this.#shifted.has(numberIn(id)))) return this.#pass(step);
    const tried = this.states.map((state) => perform(state, step));
    const outcomes = tried.map((each) =>
      each instanceof Undetermined ? null : each,
    ) as unknown as Pair<Outcome | null>;
    if (!("by" in step) && step.kind !== "account") {
      // Timers, calls and webhooks happen in whichever run they can, unless the model cannot say what comes of one.
      const isMissing = (state: State): boolean =>
        step.kind === "timer"
          ? !dueTimers(aMinuteOn(state).data, state.timers).some(
              ({ id, action, index }) => id === step.id && action.name === step.action && index === step.row,
            )
          : step.kind === "call end" &&
            !state.calls.some(({ name, id }) => name === step.call && id === step.id);
      if (this.states.some((state, side) => !outcomes[side] && !isMissing(state))) return this.#pass(step);
      this.commit(outcomes, step);
      return null;
    }
    const [one, other] = outcomes;
    if (!one || !other) return this.#pass(step);
    const isOwn = "by" in step && this.states.every((state) => this.#isBarredAt(aMinuteOn(state), step.by));
    if (!one.refusal !== !other.refusal)
      return isOwn ? `${describeStep(step)} is refused in one of the two runs` : this.#pass(step);
    if (one.refusal || !this.#overwritesDifference(step)) {
      this.commit(outcomes, step);
      return null;
    }
    // Whether someone else's edit changes a value is their doing, and no secret.
    const runs = this.#after(outcomes);
    const isStillBarred = isOwn && runs.every(({ state }) => this.#isBarredAt(state, step.by));
    return (isStillBarred && this.difference([step.by], runs)) || this.#pass(step);
  }

  #isBarredAt({ data }: State, who: Who): boolean {
    return peopleOf(data).includes(who) && meeting(data, this.#promise, who).includes(this.#subject);
  }

  #overwritesDifference(step: Step): boolean {
    if (!("input" in step) || !("id" in step)) return false;
    const [{ data: one }, { data: other }] = this.states;
    return cellsGiven(one, step.id, step.input).some(
      ([{ id, field }]) =>
        !other.rows.has(id) || printed(one.get(id, field.name)) !== printed(other.get(id, field.name)),
    );
  }

  #pass(step: Step): null {
    this.commit([null, null], step);
    return null;
  }

  /** Time goes on in a run where the step does not happen. */
  #after(outcomes: Pair<Outcome | null>): Pair<Run> {
    const next = ({ state, actions }: Run, outcome: Outcome | null): Run => {
      if (!outcome) return { state: aMinuteOn(state), actions };
      const taken = outcome.refusal ? [] : outcome.write.taken;
      return {
        state: outcome.state,
        actions: [...actions, ...taken.map(({ id, action }) => ({ id, action }))],
      };
    };
    return [next(this.#runs[0], outcomes[0]), next(this.#runs[1], outcomes[1])];
  }
}

function numberIn(id: string): string {
  return /#(\d+)/.exec(id)?.[1] ?? "";
}

function aMinuteOn(state: State): State {
  return { ...state, data: state.data.at(instantPlusDuration(state.data.now, 60_000) as string) };
}

/** The step that types the secret, with two values. Null unless it is stored, and changes the cell, with either. */
function diverging(turn: Turn, { cell, withValue }: Variation, dice: Dice): Pair<Outcome> | null {
  const { previous, step } = turn;
  const held = (data: Data): string | null =>
    data.rows.has(cell.id) ? printed(data.get(cell.id, cell.field.name)) : null;
  const typed = ({ write }: Outcome): string | null => held(write.drafted ?? write.data);
  const inputs = new Inputs(previous.data, dice, "by" in step ? step.by : null);
  for (let tries = 0; tries < 4 && typed(turn) !== held(previous.data); tries++) {
    const value = inputs.value(cell.field, true);
    const other = perform(previous, withValue(value));
    if (other instanceof Undetermined || other.refusal) continue;
    // Generated rules mostly set small numbers against larger ones.
    const isFar = typeof value !== "number" || tries > 1 || value > 1 !== Number(typed(turn)) > 1;
    if (isFar && ![typed(turn), held(previous.data)].includes(typed(other))) return [turn, other];
  }
  return null;
}

/** What could happen next in either run. The readers' own steps are preferred. */
function* probes(runs: TwoRuns, dice: Dice): Generator<Move> {
  for (let count = 0; count < PROBES; count++) {
    if (count === PROBES / 2) yield { kind: "wait", minutes: LATER_MINUTES };
    const state = runs.states[count % 2] as State;
    const proposers = Object.entries(PROPOSERS).filter(([kind]) => kind !== "account" && kind !== "wait");
    const { propose } = dice.weighted(proposers, ([, { weight }]) => weight(state))[1];
    const moves = [1, 2, 3].flatMap(() => propose(state, dice) ?? []);
    const { readers } = runs;
    const move = moves.find((each) => "by" in each && readers.includes(each.by)) ?? moves[0];
    if (move) yield move;
  }
  for (let count = 0; count < PROBES; count++) {
    const due = runs.states.flatMap(({ data, timers }) => dueTimers(data, timers));
    const timer = dice.any(due);
    if (timer) yield { kind: "timer", id: timer.id, action: timer.action.name, row: timer.index };
  }
}

function breachBy(trace: Trace, promise: SpecPromise, variation: Variation, dice: Dice): Breach | null {
  const { index, cell, subject } = variation;
  const turn = trace.turns[index] as Turn;
  const outcomes = diverging(turn, variation, dice);
  if (!outcomes) return null;
  const runs = new TwoRuns(promise, subject, turn.previous);
  runs.commit(outcomes, turn.step);
  const values = outcomes.map(({ write }) => {
    const data = write.drafted ?? write.data;
    return data.rows.has(cell.id) ? printed(data.get(cell.id, cell.field.name)) : "nothing";
  });
  const taken: Step[] = [];
  function* steps(): Generator<Step> {
    for (const { step } of trace.turns.slice(index + 1)) yield step;
    for (const move of probes(runs, dice)) {
      taken.push({ number: FIRST_PROBE + taken.length, ...move });
      yield taken.at(-1) as Step;
    }
  }
  let [last, found] = [turn.step, runs.difference()];
  for (const step of found ? [] : steps()) {
    [last, found] = [step, runs.take(step) ?? runs.difference()];
    if (found) break;
  }
  if (!found) return null;
  const secret = `with ${values.join(" or ")} in ${cell.field.name} of ${cell.id} at step ${turn.step.number}`;
  const more = taken.map((step) => `\n${describeStep(step)}`).join("");
  return { step: last.number, how: `${found}, ${secret}${more}`, ease: 0 };
}

/** Null if no variation that was tried tells. The result follows from the walk alone. */
export function breachByTwoRuns(trace: Trace, promise: SpecPromise): Breach | null {
  const dice = new Dice(0);
  for (const variation of dice.shuffled(variationsOf(trace, promise)).slice(0, VARIATIONS)) {
    try {
      const breach = breachBy(trace, promise, variation, dice);
      if (breach) return breach;
    } catch (error) {
      if (!(error instanceof Undetermined)) throw error;
    }
  }
  return null;
}

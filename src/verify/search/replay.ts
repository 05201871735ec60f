import type { Json, JsonObject } from "../../common/protocol/json.ts";
import { instant } from "../../common/values/time.ts";
import type { Schedule, SpecPromise } from "../../language/model/model.ts";
import type { LiveRecord } from "../../runtime/engine/index.ts";
import {
  type Actor,
  actOnRecord,
  actorOf,
  anonymous,
  createRecord,
  deleteRecord,
  fireTimer,
  operator,
  Problem,
  removesLastAdmin,
  runAfterCall,
  runMailReceiver,
  runSchedule,
  selectUserSql,
  Transaction,
  takeDelivery,
  timersOf,
  updateRecord,
} from "../../runtime/engine/index.ts";
import { execute, firstRow, type Work } from "../../runtime/storage/database.ts";
import type { Term } from "../smt/terms.ts";
import { isByPerson } from "../symbolic/triggers.ts";
import { emailOf } from "./bounds.ts";
import { type Counterexample, type Given, Placeholder, type Step } from "./counterexample.ts";
import { firstDueFrom } from "./due-times.ts";
import { holderNamed, holding } from "./link-holders.ts";
import { isPossibleMessage } from "./mail.ts";
import { type Observation, observationOf, shownSecret } from "./observation.ts";
import type { Sandbox } from "./sandbox.ts";
import { StepDescriber } from "./step-describer.ts";
import { noonOf } from "./unrolling.ts";
import { type Breach, breachBetween, meets, type Snapshot, snapshotOf, storedRecord } from "./witness.ts";

/** The counterexample does not go as the solver thought. */
class ReplayMismatch extends Error {}

/** How a run went. */
export interface Run {
  /** The story, if it broke the promise. */
  readonly told: string[] | null;
  /** For a promise about reading: how things stood for the reader before each of their own steps, and at the end. */
  readonly moments: Moment[];
  /** The step that was refused, with the reason. */
  readonly refusal: {
    readonly step: number;
    readonly message: string;
    readonly isOfLastAdmin: boolean;
  } | null;
}

export interface Moment extends Observation {
  /** How many steps lay behind it. */
  readonly step: number;
  /** How the story would go on from here, to say that the reader is shown this. */
  ending(shown: string): string[];
}

/** Runs a counterexample through the engine's own writes, and undoes them. */
export function replay(
  sandbox: Sandbox,
  promise: SpecPromise,
  counterexample: Counterexample,
  starting: ReadonlyMap<Term, string>,
): Promise<Run> {
  return sandbox.database.dryRun(() => new Replay(sandbox, promise, starting).run(counterexample));
}

class Replay {
  readonly #sandbox: Sandbox;
  readonly #promise: SpecPromise;
  readonly #ids: Map<Term, string>;
  readonly #entities = new Map<Term, string>();
  readonly #describer: StepDescriber;
  readonly #moments: Moment[] = [];
  /** Those that the reader's own steps were given, as more that they have been shown. */
  readonly #warnings = new Map<string, string>();
  #step = 0;

  constructor(sandbox: Sandbox, promise: SpecPromise, starting: ReadonlyMap<Term, string>) {
    this.#sandbox = sandbox;
    this.#promise = promise;
    this.#ids = new Map(starting);
    this.#describer = new StepDescriber(sandbox.runtime.model);
    for (const [entity, records] of sandbox.startingRecords)
      for (const [slot, id] of starting)
        if (records.some((record) => record.id === id)) this.#entities.set(slot, entity);
  }

  *run(counterexample: Counterexample): Work<Run> {
    try {
      return { told: yield* this.#play(counterexample), moments: this.#moments, refusal: null };
    } catch (error) {
      if (!(error instanceof Problem || error instanceof ReplayMismatch)) throw error;
      const isOfLastAdmin = error instanceof Problem && removesLastAdmin(error);
      const refusal = { step: this.#step, message: error.message, isOfLastAdmin };
      return { told: null, moments: this.#moments, refusal };
    }
  }

  *#play({ users, steps, reader, lastDay }: Counterexample): Work<string[] | null> {
    const { runtime, time } = this.#sandbox;
    const { timeZone } = runtime.model;
    time.now = noonOf(steps[0]?.day ?? lastDay, timeZone);
    // Accounts are made as `user add` makes them, and whatever refers to another is set afterwards.
    for (const isLate of [false, true]) {
      for (const { name, slot, fields } of users) {
        const own = Object.entries(fields).filter(
          ([, value]) => [value].flat().some((each) => each instanceof Placeholder) === isLate,
        );
        const input = (yield* this.#resolved(Object.fromEntries(own), null)) as object;
        const transaction = new Transaction(runtime, operator("check"));
        if (isLate) yield* updateRecord(transaction, "user", this.#idOf(slot), input, {});
        else
          this.#ids.set(
            slot,
            (yield* createRecord(transaction, "user", { name, email: emailOf(name), ...input }, {})).id,
          );
      }
    }
    yield* this.#describer.begin(
      new Transaction(runtime, operator("check")),
      users.map(({ slot }) => this.#idOf(slot)),
    );

    const promise = this.#promise;
    const { kind } = promise.never;
    for (const step of steps) {
      const breach =
        (yield* this.#waitUntil(noonOf(step.day, timeZone))) ?? (yield* this.#take(step, reader));
      if (breach) return this.#describer.end(promise, breach);
      this.#step++;
    }
    const breach = yield* this.#waitUntil(noonOf(lastDay, timeZone));
    if (breach) return this.#describer.end(promise, breach);
    if (kind !== "exist" && kind !== "read") return null;
    const transaction = new Transaction(runtime, yield* this.#actorIn(kind === "read" ? reader : null));
    const violation = yield* (kind === "read" ? shownSecret : storedRecord)(transaction, promise);
    if (violation) return yield* this.#describer.endWith(transaction, promise, violation);
    if (kind === "read") yield* this.#look(reader, true);
    return null;
  }

  *#look(reader: Term | null, isEnd: boolean): Work<void> {
    const transaction = new Transaction(this.#sandbox.runtime, yield* this.#actorIn(reader));
    const observation = yield* observationOf(
      transaction,
      this.#promise,
      isEnd ? (record) => this.#describer.nameOf(transaction, record) : null,
    );
    this.#moments.push({
      ...observation,
      shown: new Map([...this.#warnings, ...observation.shown]),
      step: this.#step,
      ending: this.#describer.ending(transaction, this.#promise),
    });
  }

  /** The records of which the promise's When is true for this actor, with what they show. */
  *#snapshot(actor: Actor): Work<Snapshot> {
    return yield* snapshotOf(new Transaction(this.#sandbox.runtime, actor), this.#promise);
  }

  /** Gives what the passing of time alone changes against the promise, if anything. */
  *#waitUntil(moment: number): Work<Breach | null> {
    const { runtime, time } = this.#sandbox;
    if (moment <= time.now) return null;
    const before = yield* this.#snapshot(anonymous("check"));
    time.now = moment;
    const breach = breachBetween(this.#promise, before, yield* this.#snapshot(anonymous("check")));
    if (breach) this.#describer.wait(runtime.now());
    return breach;
  }

  /** Gives the record with which the step breaks the promise, if it does. */
  *#take(step: Step, reader: Term | null): Work<Breach | null> {
    const promise = this.#promise;
    const { trigger } = step;
    const actor = yield* this.#actorIn(step.by, trigger.kind);
    const id = trigger.kind === "create" || !trigger.entity ? "" : this.#idOf(step.on);
    const timer = trigger.kind === "timer" ? yield* this.#waitForTimer(step, id) : "";
    const scheduled = trigger.kind === "schedule" ? this.#waitForRun(trigger.schedule, step.day) : "";
    if (promise.never.kind === "read" && step.by === reader && isByPerson(trigger))
      yield* this.#look(reader, false);
    const before = yield* this.#snapshot(actor);
    const input = (yield* this.#resolved(step.input, actor.user?.id ?? null)) as Record<string, Json>;
    const transaction = new Transaction(this.#sandbox.runtime, actor);
    let violator: LiveRecord | undefined;
    transaction.beforeAction = function* (record, action, me) {
      const isForbidden =
        promise.never.kind === "action" &&
        promise.never.action === action &&
        promise.entity === record.entity;
      if (isForbidden && (yield* transaction.resolve(() => meets(transaction, promise, record, me))))
        violator = record;
    };
    const lines = yield* this.#describer.linesAllowing(transaction, trigger, id);
    if ("action" in trigger)
      yield* transaction.beforeAction(
        yield* transaction.load(trigger.entity.name, id),
        trigger.action.name,
        transaction.me,
      );

    switch (trigger.kind) {
      case "create":
        yield* createRecord(transaction, trigger.entity.name, input, { confirm: "all" });
        break;
      case "update":
        yield* updateRecord(transaction, trigger.entity.name, id, input, { confirm: "all" });
        break;
      case "delete":
        yield* deleteRecord(transaction, trigger.entity.name, id, {});
        break;
      case "action":
        yield* actOnRecord(transaction, trigger.entity.name, id, trigger.action.name, input, {
          confirm: "all",
        });
        break;
      case "timer":
        yield* fireTimer(transaction, timer);
        if (transaction.taken.size === 0)
          throw new ReplayMismatch(`the timer ${trigger.action.label} did not fire`);
        break;
      case "receive":
        yield* takeDelivery(transaction, trigger.receiver, input.json ?? null, {
          id: null,
          headers: (input.headers ?? {}) as JsonObject,
        });
        break;
      case "mail": {
        const message = (input.json ?? {}) as Record<string, Json>;
        if (!isPossibleMessage(message)) throw new ReplayMismatch("a mail had no real address");
        yield* runMailReceiver(transaction, trigger.receiver, message);
        break;
      }
      case "schedule":
        yield* runSchedule(transaction, trigger.schedule, scheduled);
        break;
      case "call end": {
        const end =
          "DELETE FROM _call WHERE id = (SELECT min(id) FROM _call WHERE name = ? AND coalesce(record, '') = ?) RETURNING id";
        if (!(yield* firstRow(end, [trigger.call.name, id])))
          throw new ReplayMismatch(`${trigger.call.label} was not called`);

        yield* runAfterCall(
          transaction,
          trigger.effects,
          trigger.entity && { entity: trigger.entity.name, id },
          trigger.succeeded ? (input.json ?? null) : null,
        );
        break;
      }
      default:
        trigger satisfies never;
    }
    if (step.by === reader && isByPerson(trigger))
      this.#warnings.set(
        `the warnings of step ${this.#step + 1}`,
        transaction.warnings.map(({ code }) => code).join(),
      );
    for (const [entity, slots] of step.fills) {
      const made = [...transaction.touched].filter((record) => record.isNew && record.entity === entity);
      for (const [index, record] of made.slice(0, slots.length).entries()) {
        this.#ids.set(slots[index] as Term, record.id);
        this.#entities.set(slots[index] as Term, entity);
      }
    }
    yield* this.#describer.tell(transaction, trigger, id, input, lines);
    if (violator) return { record: violator, field: null };
    // An actor carries their own row as it was, which would hide a change to it. Only `create` asks When afterwards.
    const observer = promise.never.kind === "create" ? actor : anonymous("check");
    return breachBetween(promise, before, yield* this.#snapshot(observer));
  }

  /** Moves the clock on to when it is due. Admin could have cancelled any that was due before. */
  *#waitForTimer({ trigger }: Step, record: string): Work<string> {
    const { runtime, time } = this.#sandbox;
    const timer = timersOf(runtime.model).find(({ row }) => "row" in trigger && row === trigger.row);
    const select =
      "SELECT id, due_at FROM _timer WHERE record = ? AND action = ? AND ordinal = ? AND due_at IS NOT NULL";
    const stored = timer && (yield* firstRow(select, [record, timer.action.name, BigInt(timer.ordinal)]));
    if (!stored) throw new ReplayMismatch("a timer was not set");
    time.now = Math.max(time.now, Date.parse(stored[1] as string));
    return stored[0] as string;
  }

  /** The same for a schedule's run on that day. Gives its due time. */
  #waitForRun(schedule: Schedule, day: number): string {
    const { runtime, time } = this.#sandbox;
    const due = firstDueFrom(schedule, runtime.model.timeZone, day);
    time.now = Math.max(time.now, due);
    return instant(due);
  }

  *#actorIn(slot: Term | null, channel = "check"): Work<Actor> {
    if (slot === null) return anonymous(channel);
    const { runtime } = this.#sandbox;
    const holder = holderNamed(runtime.model, slot);
    if (holder) return holding(holder, this.#idOf(holder.record), yield* this.#actorIn(holder.user));
    const actor = actorOf(
      runtime,
      yield* firstRow(selectUserSql(runtime, "id = ?"), [this.#idOf(slot)]),
      channel,
    );
    if (!actor) throw Problem.of("UNAUTHENTICATED", "This account is no longer active.");
    return actor;
  }

  #idOf(slot: Term): string {
    const id = this.#ids.get(slot);
    if (id === undefined) throw new ReplayMismatch("a record that it needs was not made");
    return id;
  }

  *#resolved(given: Given, uploader: string | null): Work<Json> {
    if (given instanceof Placeholder) {
      const { slot, field } = given;
      if (slot === null) return yield* this.#upload(uploader);
      // Where any text will do, the solver may choose the id of a record that is yet to be made.
      if (field !== null && !this.#ids.has(slot)) return `Some text ${slot}`;
      const id = this.#idOf(slot);
      if (field === null || field === "id") return id;
      const transaction = new Transaction(this.#sandbox.runtime, operator("check"));
      const record = transaction.record(this.#entities.get(slot) ?? "user", id);
      return yield* transaction.resolve(() => transaction.field(record, field) as string | null);
    }
    if (typeof given !== "object" || given === null) return given;
    const entries: [string, Json][] = [];
    for (const [key, value] of Object.entries(given))
      entries.push([key, yield* this.#resolved(value, uploader)]);
    return Array.isArray(given) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
  }

  *#upload(uploader: string | null): Work<string> {
    const { runtime } = this.#sandbox;
    const id = runtime.newId();
    const insert =
      "INSERT INTO _file (id, name, type, size, uploader, uploaded_at) VALUES (?, 'file.txt', 'text/plain', 0, ?, ?)";
    yield* execute(insert, [id, uploader, runtime.now()]);
    return id;
  }
}

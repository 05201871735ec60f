import { actorOf, selectUserSql } from "../../engine/actors.ts";
import { type Actor, anonymous, operator } from "../../engine/api.ts";
import { timersOf } from "../../engine/background/timers.ts";
import { fireTimer, runAfterCall, takeDelivery } from "../../engine/background/unattended.ts";
import { Problem } from "../../engine/problem.ts";
import type { LiveRecord } from "../../engine/workspace/records.ts";
import { actOnRecord, createRecord, deleteRecord, updateRecord } from "../../engine/write/operations.ts";
import { Transaction } from "../../engine/write/transaction.ts";
import type { Json } from "../../protocol/json.ts";
import type { SpecPromise } from "../../spec/model.ts";
import { execute, firstRow, type Work } from "../../storage/database.ts";
import { DAY_MS } from "../../values/duration.ts";
import type { Term } from "../smt/terms.ts";
import { Narrator } from "./narrator.ts";
import { emailOf } from "./scene.ts";
import { type Stage, USUAL_DAY } from "./stage.ts";
import { type Given, Placeholder, type Step, type Story } from "./story.ts";
import { noonOf } from "./unrolling.ts";
import { brokenAtRest, brokenByWrite, meets } from "./witness.ts";

/** The story does not go as the solver thought. */
export class Astray extends Error {}

/** Runs a story through the engine's own writes, and tells it. It throws unless it breaks the promise. */
export function replay(
  stage: Stage,
  promise: SpecPromise,
  story: Story,
  starting: ReadonlyMap<Term, string>,
): Promise<string[]> {
  return stage.database.rehearse(() => new Replay(stage, promise, starting).run(story));
}

class Replay {
  readonly #stage: Stage;
  readonly #promise: SpecPromise;
  readonly #ids: Map<Term, string>;
  readonly #narrator: Narrator;

  constructor(stage: Stage, promise: SpecPromise, starting: ReadonlyMap<Term, string>) {
    this.#stage = stage;
    this.#promise = promise;
    this.#ids = new Map(starting);
    this.#narrator = new Narrator(stage.runtime.model);
  }

  *run({ cast, steps, reader }: Story): Work<string[]> {
    const { runtime, time } = this.#stage;
    const { timeZone } = runtime.model;
    time.now = noonOf(steps[0]?.day ?? Date.parse(USUAL_DAY) / DAY_MS, timeZone);
    // Accounts are made as `user add` makes them, and whatever refers to another is set afterwards.
    for (const isLate of [false, true]) {
      for (const { name, slot, fields } of cast) {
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
    yield* this.#narrator.begin(
      new Transaction(runtime, operator("check")),
      cast.map(({ slot }) => this.#idOf(slot)),
    );

    let breaker: LiveRecord | undefined;
    for (const step of steps) {
      time.now = Math.max(time.now, noonOf(step.day, timeZone));
      breaker = yield* this.#take(step);
    }
    const { kind } = this.#promise.never;
    if (kind === "exist" || kind === "read") {
      const transaction = new Transaction(runtime, yield* this.#actorIn(kind === "read" ? reader : null));
      const sighting = yield* brokenAtRest(transaction, this.#promise);
      if (sighting) return yield* this.#narrator.endWith(transaction, this.#promise, sighting);
    } else if (breaker) return this.#narrator.end(this.#promise, breaker);
    throw new Astray("its last step did not break the promise");
  }

  /** Gives the record with which the step breaks the promise, if it does. */
  *#take(step: Step): Work<LiveRecord | undefined> {
    const promise = this.#promise;
    const { writer } = step;
    const actor = yield* this.#actorIn(step.by, writer.kind);
    const id = writer.kind === "create" || !writer.entity ? "" : this.#idOf(step.on);
    const timer = writer.kind === "timer" ? yield* this.#waitForTimer(step, id) : "";
    const input = (yield* this.#resolved(step.input, actor.user?.id ?? null)) as Record<string, Json>;
    const transaction = new Transaction(this.#stage.runtime, actor);
    let breaker: LiveRecord | undefined;
    transaction.beforeAction = function* (record, action, me) {
      const isForbidden =
        promise.never.kind === "action" &&
        promise.never.action === action &&
        promise.entity === record.entity;
      if (isForbidden && (yield* transaction.resolve(() => meets(transaction, promise, record, me))))
        breaker = record;
    };
    const lines = yield* this.#narrator.linesAllowing(transaction, writer, id);
    if ("action" in writer)
      yield* transaction.beforeAction(
        yield* transaction.load(writer.entity.name, id),
        writer.action.name,
        transaction.me,
      );

    switch (writer.kind) {
      case "create":
        yield* createRecord(transaction, writer.entity.name, input, {});
        break;
      case "update":
        yield* updateRecord(transaction, writer.entity.name, id, input, {});
        break;
      case "delete":
        yield* deleteRecord(transaction, writer.entity.name, id, {});
        break;
      case "action":
        yield* actOnRecord(transaction, writer.entity.name, id, writer.action.name, input, {});
        break;
      case "timer":
        yield* fireTimer(transaction, timer);
        if (transaction.taken.size === 0) throw new Astray(`the timer ${writer.action.label} did not fire`);
        break;
      case "receive":
        yield* takeDelivery(transaction, writer.receiver, input.json ?? null);
        break;
      default: {
        const end =
          "DELETE FROM _call WHERE id = (SELECT min(id) FROM _call WHERE name = ? AND coalesce(record, '') = ?) RETURNING id";
        if (!(yield* firstRow(end, [writer.call.name, id])))
          throw new Astray(`${writer.call.label} was not called`);
        const effects = writer.kind === "then" ? writer.call.afterSuccess : writer.call.afterFailure;
        yield* runAfterCall(
          transaction,
          effects,
          writer.entity && { entity: writer.entity.name, id },
          writer.kind === "then" ? (input.json ?? null) : null,
        );
      }
    }
    for (const [entity, slots] of step.fills) {
      const made = [...transaction.touched].filter((record) => record.isNew && record.entity === entity);
      for (const [index, record] of made.slice(0, slots.length).entries())
        this.#ids.set(slots[index] as Term, record.id);
    }
    yield* this.#narrator.tell(transaction, writer, id, input, lines);
    return breaker ?? (yield* transaction.resolve(() => brokenByWrite(transaction, promise)));
  }

  /** Moves the clock on to when it is due. Admin could have cancelled any that was due before. */
  *#waitForTimer({ writer }: Step, record: string): Work<string> {
    const { runtime, time } = this.#stage;
    const timer = timersOf(runtime.model).find(({ row }) => "row" in writer && row === writer.row);
    const select =
      "SELECT id, due_at FROM _timer WHERE record = ? AND action = ? AND ordinal = ? AND due_at IS NOT NULL";
    const stored = timer && (yield* firstRow(select, [record, timer.action.name, BigInt(timer.ordinal)]));
    if (!stored) throw new Astray("a timer was not set");
    time.now = Math.max(time.now, Date.parse(stored[1] as string));
    return stored[0] as string;
  }

  *#actorIn(slot: Term | null, door = "check"): Work<Actor> {
    if (slot === null) return anonymous(door);
    const { runtime } = this.#stage;
    const actor = actorOf(
      runtime,
      yield* firstRow(selectUserSql(runtime, "id = ?"), [this.#idOf(slot)]),
      door,
    );
    if (!actor) throw Problem.of("UNAUTHENTICATED", "This account is no longer active.");
    return actor;
  }

  #idOf(slot: Term): string {
    const id = this.#ids.get(slot);
    if (id === undefined) throw new Astray("a record that it needs was not made");
    return id;
  }

  *#resolved(given: Given, uploader: string | null): Work<Json> {
    if (given instanceof Placeholder)
      return given.slot === null ? yield* this.#upload(uploader) : this.#idOf(given.slot);
    if (typeof given !== "object" || given === null) return given;
    const entries: [string, Json][] = [];
    for (const [key, value] of Object.entries(given))
      entries.push([key, yield* this.#resolved(value, uploader)]);
    return Array.isArray(given) ? entries.map(([, value]) => value) : Object.fromEntries(entries);
  }

  *#upload(uploader: string | null): Work<string> {
    const { runtime } = this.#stage;
    const id = runtime.newId();
    const insert =
      "INSERT INTO _file (id, name, type, size, uploader, uploaded_at) VALUES (?, 'file.txt', 'text/plain', 0, ?, ?)";
    yield* execute(insert, [id, uploader, runtime.now()]);
    return id;
  }
}

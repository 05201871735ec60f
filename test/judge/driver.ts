import type { Json, JsonObject } from "../../src/common/protocol/json.ts";
import type { Model } from "../../src/language/model/model.ts";
import { runSchedule } from "../../src/runtime/engine/background/schedules.ts";
import {
  type Actor,
  anonymous,
  type Engine,
  fireTimer,
  openEngine,
  operator,
  Problem,
  runAfterCall,
  takeDelivery,
  takeMail,
} from "../../src/runtime/engine/index.ts";
import type { Database, Row } from "../../src/runtime/storage/database.ts";
import { openDatabase } from "../../src/runtime/storage/open.ts";
import { parseMail } from "../../src/services/jobs/mail-in/parse.ts";
import { holderOf } from "../../src/services/links/private-links.ts";
import { storeLink } from "../support/links.ts";
import { mailAbout } from "../support/mail-in.ts";
import { message } from "../support/messages.ts";
import { EVERY_ORDER } from "../support/orders.ts";
import { type Data, settingOf } from "./model/data.ts";
import { askerOf, holderNamed } from "./model/private-links.ts";
import { timerKey } from "./model/timers.ts";
import { OPERATOR, type Reader } from "./model/view.ts";
import { confirms, entityOfId, headersOf, MODEL_ID, START, type Step, type StepOf } from "./steps.ts";

/** Gives an empty database. `location` is what `--db` takes. */
export type NewDatabase = () => Promise<{ readonly location: string; remove(): Promise<void> }>;

/** What a request gave, with the model's ids in the place of the engine's. */
export type Reply =
  { readonly codes: null; readonly body: Json } | { readonly codes: string[]; readonly body: Json };

export interface StoredTimer {
  readonly id: string;
  readonly key: string;
  readonly dueAt: string;
}

const UUID = /[0-9a-f]{8}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12}/g;

/** Runs steps on the real engine, and speaks of records by the model's ids. */
export class Driver {
  readonly engine: Engine;
  readonly #time: { now: number };
  readonly #engineIds = new Map<string, string>();
  readonly #modelIds = new Map<string, string>();
  readonly #actors = new Map<string, Actor>();
  readonly #seenCalls = new Set<unknown>();

  private constructor(engine: Engine, time: { now: number }) {
    this.engine = engine;
    this.#time = time;
  }

  static async use<Result>(
    model: Model,
    newDatabase: NewDatabase,
    work: (driver: Driver) => Promise<Result>,
  ): Promise<Result> {
    const { location, remove } = await newDatabase();
    const time = { now: Date.parse(START) };
    try {
      const opened = await openDatabase(location);
      // Starting SQLite's reader threads would take longer than a whole walk.
      const database: Database = { ...opened, readWithin: (_, read) => opened.read(read) };
      const engine = await openEngine({
        model,
        database,
        clock: () => time.now,
        env: settingOf,
        orderThresholds: EVERY_ORDER,
      });
      return await work(new Driver(engine, time)).finally(() => engine.close());
    } finally {
      await remove();
    }
  }

  /** The id that the engine gave the record. */
  id(modelId: string): string {
    return this.#engineIds.get(modelId) ?? "00000000-0000-7000-8000-000000000000";
  }

  translated<Input extends Json>(input: Input): Input {
    return JSON.parse(JSON.stringify(input).replace(MODEL_ID, (id) => this.id(id)));
  }

  /** Ids that belong to no record read as `?`. */
  readable(text: string): string {
    return text.replace(UUID, (id) => this.#modelIds.get(id) ?? "?");
  }

  async actor(reader: Reader): Promise<Actor> {
    if (reader === null) return anonymous("api");
    if (reader === OPERATOR) return operator("api");
    const holder = holderNamed(reader);
    if (holder) {
      const address = (await this.actor(holder.user)).user?.email;
      const token = await storeLink(
        this.engine,
        entityOfId(holder.id),
        this.id(holder.id),
        holder.role,
        address,
      );
      return (await holderOf(this.engine, token)) as Actor;
    }
    const actor = this.#actors.get(reader) ?? (await this.engine.actorLookup("?")([this.id(reader)], "api"));
    if (!actor) throw new Error(`${reader} cannot sign in`);
    this.#actors.set(reader, actor);
    return actor;
  }

  /** `request` gives JSON text, or anything that can be made into that. */
  async ask(request: () => Promise<unknown>): Promise<Reply> {
    const parsed = (result: unknown): Json =>
      JSON.parse(
        this.readable(typeof result === "string" ? result : JSON.stringify(result ?? null)),
        (_, value) => (value?.type === "application/pdf" ? value.name : value),
      );
    try {
      return { codes: null, body: parsed(await request()) };
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      return {
        codes: error.failures.map(({ code }) => code),
        body: parsed(error.toDocument(this.engine.model)),
      };
    }
  }

  setClock(now: string): void {
    this.#time.now = Date.parse(now);
  }

  /** `after` is the model's data once the step is done, which gives the time and names the new records. */
  async perform(step: Step, after: Data): Promise<Reply> {
    this.setClock(after.now);
    const reply = await this.ask(async () => {
      const result = await this.#send(step);
      await this.nameRecords(after);
      return result;
    });
    this.#actors.clear();
    return reply;
  }

  async #send(step: Step): Promise<unknown> {
    const { engine } = this;
    const actor = await this.actor("by" in step ? askerOf(step) : OPERATOR);
    const input: JsonObject = "input" in step ? this.translated(step.input) : {};
    const options = { confirm: confirms(step) ? ("all" as const) : [] };
    switch (step.kind) {
      case "account":
        return (await engine.create(actor, "user", input)).json;
      case "create":
        return (await engine.create(actor, step.entity, input, options)).json;
      case "update":
        return (await engine.update(actor, entityOfId(step.id), this.id(step.id), input, options)).json;
      case "delete":
        return engine.delete(actor, entityOfId(step.id), this.id(step.id));
      case "action":
        return (await engine.act(actor, entityOfId(step.id), this.id(step.id), step.action, input, options))
          .json;
      case "timer": {
        const timer = (await this.timers()).find(
          ({ key }) => key === timerKey(step.id, step.action, step.row),
        );
        return timer && this.fire(timer);
      }
      case "call end": {
        const call = engine.model.calls.get(step.call);
        const effects = (step.succeeded ? call?.afterSuccess : call?.afterFailure) ?? [];
        const subject = step.id === null ? null : { entity: entityOfId(step.id), id: this.id(step.id) };
        return engine.systemWrite("call", (transaction) =>
          runAfterCall(transaction, effects, subject, step.response),
        );
      }
      case "receive": {
        const [receiver] = engine.model.receivers.filter(({ name }) => name === step.receiver);
        return (
          receiver && {
            result: await engine.systemWrite("webhook", (transaction) =>
              takeDelivery(transaction, receiver, step.request, { id: null, headers: headersOf(step) }),
            ),
          }
        );
      }
      case "mail":
        return this.#mail(step);
      case "schedule": {
        const schedule = engine.model.schedules.find(({ name }) => name === step.schedule);
        const due = new Date(this.#time.now - step.late * 60_000).toISOString();
        return (
          schedule && engine.systemWrite("schedule", (transaction) => runSchedule(transaction, schedule, due))
        );
      }
      case "wait":
        return null;
    }
  }

  /** As a real message, which names the Message-ID of a mail about the record. */
  async #mail({
    number,
    receiver: name,
    thread,
    message: { from, subject, text, automatic },
  }: StepOf<"mail">) {
    const { engine } = this;
    const headers = {
      From: from,
      Subject: subject,
      "Message-ID": `<${number}@example.org>`,
      "In-Reply-To": await mailAbout(engine, thread && this.id(thread)),
      "Auto-Submitted": automatic ? "auto-replied" : null,
    };
    const mail = await parseMail(Buffer.from(message(headers, text)));
    const [receiver] = engine.model.mailReceivers.filter((each) => each.name === name);
    await (receiver &&
      engine.systemWrite("mail", (transaction) => takeMail(transaction, receiver, mail, [])));
    return null;
  }

  fire({ id }: StoredTimer): Promise<void> {
    return this.engine.systemWrite("timer", (transaction) => fireTimer(transaction, id));
  }

  /** Ids sort by creation, so each entity's new records pair up with the model's in order. */
  async nameRecords(data: Data): Promise<void> {
    const unnamed = [...data.rows.keys()].filter((id) => !this.#engineIds.has(id));
    for (const entity of new Set(unnamed.map(entityOfId))) {
      const rows = await this.#select(`SELECT id FROM "${entity}" ORDER BY id`);
      const fresh = rows.map(([id]) => id as string).filter((id) => !this.#modelIds.has(id));
      for (const [index, modelId] of unnamed.filter((id) => entityOfId(id) === entity).entries()) {
        const id = fresh[index];
        if (id === undefined) continue;
        this.#engineIds.set(modelId, id);
        this.#modelIds.set(id, modelId);
      }
    }
  }

  /** Those that have a time. */
  async timers(): Promise<StoredTimer[]> {
    const rows = await this.#select(
      "SELECT id, record, action, ordinal, due_at FROM _timer WHERE due_at IS NOT NULL ORDER BY record, action, ordinal",
    );
    return rows.map(([id, record, action, ordinal, dueAt]) => ({
      id: id as string,
      key: timerKey(this.readable(record as string), action as string, Number(ordinal)),
      dueAt: dueAt as string,
    }));
  }

  /** Those queued since this was last called. */
  async newCalls(): Promise<{ name: string; id: string | null; content: JsonObject }[]> {
    const rows = await this.#select("SELECT id, name, record, content FROM _call ORDER BY id");
    const fresh = rows.filter(([id]) => !this.#seenCalls.has(id));
    for (const [id] of fresh) this.#seenCalls.add(id);
    return fresh.map(([, name, record, content]) => ({
      name: name as string,
      id: record === null ? null : this.readable(record as string),
      content: JSON.parse(content as string),
    }));
  }

  #select(sql: string): Promise<readonly Row[]> {
    return this.engine.database.query({ sql, parameters: [] });
  }
}

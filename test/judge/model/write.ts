import { Decimal } from "../../../src/common/values/decimal.ts";
import { dateOfInstant } from "../../../src/common/values/time.ts";
import type { Value } from "../../../src/common/values/value.ts";
import type { Entity, Field, SequencePiece } from "../../../src/language/model/model.ts";
import type { Who } from "../steps.ts";
import { handleOf } from "./access.ts";
import type { QueuedCall } from "./calls.ts";
import type { Data, Row, Variables } from "./data.ts";
import type { TimerMemory } from "./timers.ts";
import { printed } from "./values.ts";

/** All that an app remembers between writes. */
export interface State {
  readonly data: Data;
  /** The last number of each sequence and expanded prefix. */
  readonly counters: ReadonlyMap<string, number>;
  readonly timers: TimerMemory;
  /** Those that have not been answered. */
  readonly calls: readonly QueuedCall[];
  /** The values of Once per that have been seen. */
  readonly received: ReadonlySet<string>;
  /** The users whom history names. */
  readonly actors: ReadonlySet<Who>;
}

export interface Taking {
  readonly id: string;
  readonly action: string;
  readonly me: Who;
  /** Just before it. */
  readonly data: Data;
}

export interface Numbering {
  readonly id: string;
  readonly field: Field;
  /** What its prefix was worked out from. */
  readonly data: Data;
}

/** One write under way. */
export class Write {
  readonly before: Data;
  data: Data;
  readonly counters: Map<string, number>;
  readonly received: Set<string>;
  readonly queued: QueuedCall[] = [];
  readonly taken: Taking[] = [];
  readonly numbered: Numbering[] = [];
  /** The records that entered a state, or entered it anew. */
  readonly entered = new Set<string>();
  /** The records that have changed since the round began, with who changed each first. */
  readonly updated = new Map<string, Who>();
  /** The same, since the write began. */
  readonly changedBy = new Map<string, Who>();
  /** New records whose On create has not ended, to which a change is no update. */
  readonly unborn = new Set<string>();
  /** The data after each change. */
  readonly moments: Data[] = [];
  /** The record whose On update is running, which does not set itself off. */
  updating: string | null = null;
  /** What happened, for steering the walk and for measuring it. */
  readonly events = new Set<string>();
  /** Each check that failed, with its record. */
  readonly failed: string[] = [];
  /** Who began it. */
  readonly actor: Who;
  /** Whose grants are asked: the actor, or the holder of a link. */
  readonly asker: Who;
  /** Whom rules see as `me`: the actor, but nobody within an `auto` action. */
  me: Who;
  /** The record that the write was sent to, if any. */
  subject: string | null = null;
  /** With the input and the defaults of a create or an update, before any effect. */
  drafted: Data | null = null;
  depth = 0;
  readonly #number: number;
  #made = 0;

  constructor(state: State, number: number, actor: Who, asker = actor) {
    this.before = state.data;
    this.data = state.data;
    this.counters = new Map(state.counters);
    this.received = new Set(state.received);
    this.actor = actor;
    this.asker = asker;
    this.me = actor;
    this.#number = number;
  }

  /** What a rule about this record sees. */
  about(id: string | null, me: Who = this.me): Variables {
    if (id === null) return { me: handleOf(me) };
    const self = this.data.handle(id);
    return { this: self, old: this.before.rows.has(id) ? this.before.asPast(self) : null, me: handleOf(me) };
  }

  isNew(id: string): boolean {
    return !this.before.rows.has(id);
  }

  /** Whether its stored fields or its parts are not as they were before the write. */
  isUpdated(id: string): boolean {
    return !this.isNew(id) && storedText(this.before, id) !== storedText(this.data, id);
  }

  set(id: string, name: string, value: Value): void {
    if (printed(this.data.get(id, name)) === printed(value)) return;
    this.data = this.data.with(id, { [name]: value });
    this.touch(id);
  }

  /** A change to a part is one to the records that hold it, too. */
  touch(id: string): void {
    for (let each: string | null = id; each !== null; each = this.data.parentOf(each)) {
      if (!this.changedBy.has(each)) this.changedBy.set(each, this.me);
      if (!this.updated.has(each) && !this.unborn.has(each) && this.updating !== each)
        this.updated.set(each, this.me);
      if (!this.isNew(each)) this.data = this.data.with(each, this.#stamps(each));
    }
    this.moments.push(this.data);
  }

  /** One write is one version, or none if it ends where it began. */
  #stamps(id: string): Row["values"] {
    const version = this.before.get(id, "version") as Decimal;
    if (this.isUpdated(id)) return { version: version.add(Decimal.of(1)), updated_at: this.data.now };
    return { version, updated_at: this.before.get(id, "updated_at") };
  }

  /** Whom the record's validations see as `me`. */
  meFor(id: string): Who {
    return id === this.subject || !this.changedBy.has(id) ? this.actor : (this.changedBy.get(id) as Who);
  }

  /** A draft, until it has its defaults. */
  add(entity: Entity, given: Row["values"]): string {
    const id = `${entity.name}#${this.#number}${this.#made === 0 ? "" : `.${this.#made}`}`;
    this.#made++;
    const { now } = this.data;
    const me = handleOf(this.me);
    const state: Row["values"] = entity.workflow ? { state: entity.workflow.starts } : {};
    const values = {
      version: Decimal.of(1),
      created_at: now,
      updated_at: now,
      created_by: me,
      ...state,
      ...given,
    };
    this.data = this.data.withRow({ entity, id, values, isDraft: true });
    this.entered.add(id);
    this.unborn.add(id);
    this.changedBy.set(id, this.me);
    return id;
  }

  /** `at` is an action, or null for creation. */
  giveNumbers(id: string, at: string | null): void {
    const { entity } = this.data.row(id);
    for (const field of entity.fields.values()) {
      const { sequence, name } = field;
      if (!sequence || sequence.at !== at || this.data.get(id, name) !== null) continue;
      const [prefix, suffix] = [sequence.prefix, sequence.suffix].map((pieces) =>
        expand(this.data, id, pieces),
      );
      const key = `${entity.name}.${name} ${prefix}`;
      const numberOf = (count: number): string =>
        `${prefix}${String(count).padStart(sequence.width, "0")}${suffix}`;
      const used = this.data.all(entity.name).map((each) => this.data.get(each.id, name));
      let count = (this.counters.get(key) ?? 0) + 1;
      while (used.includes(numberOf(count))) count++;
      this.counters.set(key, count);
      this.numbered.push({ id, field, data: this.data });
      this.events.add(at === null ? "sequence at creation" : "sequence at an action");
      this.set(id, name, numberOf(count));
    }
  }
}

export function expand(data: Data, id: string, pieces: readonly SequencePiece[]): string {
  const [year = "", month, day] = (dateOfInstant(data.now, data.timeZone) ?? "").split("-");
  const texts = pieces.map((piece) => {
    if (piece.kind === "text") return piece.text;
    if (piece.kind === "date") return { YYYY: year, YY: year.slice(2), MM: month, DD: day }[piece.part];
    return data.evaluate(piece.rule, { this: data.handle(id) }) ?? "";
  });
  return texts.join("");
}

/** The stored fields of a record and its parts. */
export function storedText(data: Data, id: string): string {
  const texts = data
    .withParts(id)
    .flatMap(({ entity, id: each }) =>
      [...entity.fields.values()]
        .filter((field) => !field.formula && field.type.kind !== "referrers" && !isStamp(field))
        .map(({ name }) => printed(data.get(each, name))),
    );
  return texts.join();
}

export function isStamp({ system, name }: Field): boolean {
  return system && (name === "version" || name === "updated_at");
}

import { definitionOf, holdsFiles } from "../../../common/field-types/index.ts";
import { emptyValue } from "../../../common/field-types/values.ts";
import { type Message, translate } from "../../../common/i18n/server.ts";
import { Decimal } from "../../../common/values/decimal.ts";
import type { RecordValue, Value } from "../../../common/values/value.ts";
import { flaggedName } from "../../../language/model/frozen.ts";
import { entityOf, fieldOf } from "../../../language/model/lookup.ts";
import type { Entity, Field } from "../../../language/model/model.ts";
import { sameValue } from "../../../language/rules/compare.ts";
import type { Scope } from "../../../language/rules/scope.ts";
import type { Rule } from "../../../language/rules/tree.ts";
import { checkpoint, type Work } from "../../storage/database.ts";
import { projectionsOf } from "../erasure/calls.ts";
import { Retention } from "../erasure/retention.ts";
import { type Failure, failure } from "../problem.ts";
import type { KeptFolds } from "../unit-of-work/kept-folds.ts";
import { LiveRecord } from "../unit-of-work/records.ts";
import { UnitOfWork } from "../unit-of-work/unit-of-work.ts";
import type { DeferredUniques } from "./deferred-uniques.ts";
import { Freezer } from "./freezer.ts";
import { Journal } from "./journal.ts";
import { Store } from "./store.ts";
import type { Request } from "./taint/of-write.ts";

/** What set a change off. */
export interface Cause {
  /** Null for what happens by itself. */
  readonly me: LiveRecord | null;
  /** For history: a channel, `effect` or `auto`. */
  readonly via: string;
  /** How many effects and `auto` actions lie between the request and this. */
  readonly depth: number;
  /** The record whose `On update` this is, which must not set itself off. */
  readonly updating?: LiveRecord;
  /**
   * Where in a timer's or a schedule's own Does this is: outside any loop, or in a round of an outermost one. Those rounds do not count towards
   * the limit of effects. They grow only as the data does, and a refusal would stop the timer for ever, and tell how long the list is.
   */
  readonly inTimer?: "does" | "round";
}

/** What the On of a validation can name, with whom the rule then sees as `me`. */
export interface Occasion {
  /** `create`, `update` or an action. */
  readonly name: string;
  readonly me: LiveRecord | null;
}

/** What has happened to one record since its reactions last ran. */
export interface PendingChange {
  /** Null for every field: it was made or deleted. */
  fields: Set<string> | null;
  /** Null unless its `On update` is due. */
  updatedBy: Cause | null;
}

/**
 * One write, with all that it sets off. Changes are made to records in memory, and reach the
 * database when it is about to be asked something, and at the end.
 */
export class Transaction extends UnitOfWork {
  /** Input and validation failures. They are gathered, so that the caller hears of all at once. */
  readonly failures: Failure[] = [];
  /** The warnings that a person's own write has given, confirmed or not. */
  readonly warnings: Failure[] = [];
  readonly journal: Journal = new Journal(this);
  readonly freezer: Freezer = new Freezer(this);
  /** The request itself. */
  readonly cause: Cause = { me: this.me, via: this.actor.channel, depth: 0 };
  /** The actions taken on each record, each with who took it. */
  readonly taken: Map<LiveRecord, Occasion[]> = new Map();
  /** New records whose `On create` has yet to finish, to which a change is not an update. */
  readonly awaitingOnCreate: Set<LiveRecord> = new Set();
  /** New records that await their defaults, and so are not yet among their entity's records. */
  readonly awaitingDefaults: Set<LiveRecord> = new Set();
  /** Records that an action has put in a state, even the one that they were in. */
  readonly entered: Set<LiveRecord> = new Set();
  /** Lets the verifier see each action that an effect or an `auto` is about to take. */
  beforeAction: ((record: LiveRecord, action: string, me: LiveRecord | null) => Work<void>) | null = null;
  /** The record that a preview is of. No effect deletes it or its parts, since the form goes on showing them. */
  previewed: LiveRecord | null = null;
  /** The create or update that it began with. */
  drafted: Request | null = null;
  /** The files that effects have made of documents, whose PDFs are made after the commit. */
  readonly keptDocuments: string[] = [];
  /** The ids of the calls that it has queued. */
  readonly queuedCalls: string[] = [];
  /** Whether it is one of many in a held transaction, which brings what is derived up to date at its end. */
  inBulk = false;
  /** Takes over the Unique checks of its new records, if it is one of many that can be made again. */
  deferredUniques: DeferredUniques | null = null;
  /** Whether nothing follows the reply to its create, update or action but the commit. */
  endsWithReply = false;
  /** How many effects have run. */
  effectCount = 0;

  readonly #store = new Store(this);
  readonly #causes = new Map<LiveRecord, Cause>();
  readonly #subjects = new Map<LiveRecord, string>();
  #refused: Map<LiveRecord, Set<string>> | null = null;
  #pendingChanges = new Map<LiveRecord, PendingChange>();
  #reads: Map<string, Set<string>> | null = null;
  #retention: Retention | null = null;

  get retention(): Retention {
    this.#retention ??= new Retention(this);
    return this.#retention;
  }

  /** False for most writes, which attach, delete and forget nothing. */
  get concernsRetention(): boolean {
    return this.#retention !== null;
  }

  /** A part is not in its parent's list until that is set. */
  make(entity: Entity, cause: Cause, parent: LiveRecord | null = null, id?: string): LiveRecord {
    const record = this.record(entity.name, id ?? this.runtime.newId());
    record.isNew = true;
    record.row = null;
    record.changes
      .set("id", record.id)
      .set("version", Decimal.of(1))
      .set("created_at", this.now)
      .set("updated_at", this.now)
      .set("created_by", cause.me);
    if (entity.workflow) record.changes.set("state", entity.workflow.starts);
    if (entity.parent) record.changes.set(entity.parent.field, parent);
    else this.journal.opened(record, "create", cause);
    this.awaitingOnCreate.add(record);
    this.awaitingDefaults.add(record);
    this.freezer.made(record);
    this.#note(record, null, cause);
    return record;
  }

  /** The value must fit the field. Setting the value that it has already is no change. */
  *set(record: LiveRecord, field: Field, given: Value, cause: Cause): Work<void> {
    const value = "entity" in field.type ? this.present(given) : given;
    if (field.formula) return this.freezer.give(record, field, value);
    const before = record.isNew ? this.field(record, field.name) : yield* this.#loaded(record, field);
    if (this.isDueToPause()) yield* checkpoint();
    if (record.deleted || sameValue(before, value)) return;
    record.changes.set(field.name, value);
    this.#note(record, field.name, cause);
    if (holdsFiles(field.type)) this.retention.attached(record, value);
    if (field.type.kind === "parts") {
      const kept = new Set(value as readonly LiveRecord[]);
      for (const part of before as readonly LiveRecord[])
        if (!kept.has(part)) yield* this.remove(part, cause);
      this.#store.renumber(value as readonly LiveRecord[]);
    }
    if (record.definition.parent) yield* this.#touchParents(record, cause);
    yield* this.freezer.changed(record, field);
  }

  /** As `set`, for the commonest case, which concerns nothing but the record. False, with nothing done, in any other. */
  setIfSimple(record: LiveRecord, field: Field, value: Value): boolean {
    const isSimple =
      this.awaitingDefaults.has(record) &&
      !record.definition.parent &&
      !field.formula &&
      definitionOf(field.type).holds === "values" &&
      this.#pendingChanges.get(record)?.fields === null &&
      !record.changes.has(field.name) &&
      !record.deleted;
    if (!isSimple) return false;
    if (sameValue(emptyValue(field.type), value)) return true;
    // `make` has noted the record as a whole, and it is stored as a whole.
    record.changes.set(field.name, value);
    this.noteChange(record, field.name);
    return true;
  }

  /** Quicker for a value that the write has set. */
  override valueIn(record: LiveRecord, field: Field): Value {
    const set = field.formula || this.#reads || !record.isNew ? undefined : record.changes.get(field.name);
    return set === undefined ? this.field(record, field.name) : set;
  }

  /** Sets a frozen value or its flag. These follow from other changes, so they set nothing off themselves. */
  *setDerived(record: LiveRecord, field: Field, value: Value): Work<void> {
    record.changes.set(field.name, value);
    this.#mark(record, field.name);
    // No rule names a flag, so what it concerns cannot be told.
    this.forgetAnswers();
    this.forgetFolds();
    if (record.definition.parent) yield* this.#touchParents(record, null);
  }

  /** Lets rules find the new records among their entity's. */
  publishNewRecords(): void {
    for (const record of this.awaitingDefaults) this.noteChange(record, null);
    this.awaitingDefaults.clear();
  }

  /** Deletes a record with its parts. */
  *remove(record: LiveRecord, cause: Cause): Work<void> {
    for (const field of record.definition.fields.values()) {
      if (field.type.kind !== "parts") continue;
      for (const part of (yield* this.#loaded(record, field)) as readonly LiveRecord[])
        yield* this.remove(part, cause);
    }
    if (this.isDueToPause()) yield* checkpoint();
    record.deleted = true;
    this.#retention ??= new Retention(this);
    this.#note(record, null, cause);
  }

  override isDraft(record: RecordValue): boolean {
    return this.awaitingDefaults.has(record as LiveRecord) || (record as LiveRecord).deleted;
  }

  override hasDraftsIn({ type }: Field): boolean {
    for (const part of this.awaitingDefaults) {
      const holder = type.kind === "parts" && part.entity === type.entity ? this.parentOf(part) : null;
      if (holder !== null && !this.isDraft(holder)) return true;
    }
    return false;
  }

  override get folds(): KeptFolds | null {
    return this.#reads ? null : super.folds;
  }

  /** One write is one version, or none if it ends where it began. Rules see that from its first change to the record. */
  override field(value: RecordValue, name: string): Value {
    this.#noteRead(value, name);
    const isStamp = name === "version" || name === "updated_at";
    if (!isStamp || !(value instanceof LiveRecord) || value.isNew) return super.field(value, name);
    const stored = this.stored(value, fieldOf(value.definition, name));
    if (value.deleted || !this.isChanged(value)) return stored;
    return name === "version" ? (stored as Decimal).add(Decimal.of(1)) : this.now;
  }

  override beforeQuery(node: Rule, scope: Scope): void {
    if (!this.#reads) return;
    for (const { list, fields } of projectionsOf(this.model, node)) {
      for (const record of this.evaluate(list, scope) as readonly (RecordValue | null)[])
        if (record) for (const name of fields) this.#noteRead(record, name);
    }
  }

  /** Also gives the names of the fields that the work has read, by their record's id. `subject` is among those. */
  *watchingReads<Result>(
    subject: LiveRecord | null,
    work: Work<Result>,
  ): Work<[Result, Map<string, Set<string>>]> {
    const reads = new Map(subject ? [[subject.id, new Set<string>()]] : []);
    // A formula's kept answer would hide what it reads.
    this.forgetAnswers();
    this.#reads = reads;
    try {
      return [yield* work, reads];
    } finally {
      this.#reads = null;
    }
  }

  override flush(): Work<void> {
    return this.#store.flush();
  }

  /** The stored fields that differ from before the write. Parts do if any one of them does. */
  changedFields(record: LiveRecord): string[] {
    const changed: string[] = [];
    for (const [name, value] of record.changes) {
      const field = fieldOf(record.definition, name);
      if (name === "version" || name === "updated_at" || flaggedName(name) !== null) continue;
      // To be frozen is no change. To be given another frozen value, by an import, is.
      if (field.formula && !(record.past && this.isFrozen(record.past, field))) continue;
      const partChanged =
        field.type.kind === "parts" && (value as LiveRecord[]).some((part) => this.isChanged(part));
      if (partChanged || !sameValue(value, this.stored(record, field))) changed.push(name);
    }
    return changed;
  }

  isChanged(record: LiveRecord): boolean {
    return record.isNew || record.deleted || this.changedFields(record).length > 0;
  }

  /** The changed fields of each record that differs from before the write; null if it is new or deleted. */
  *netChanges(): Work<Map<LiveRecord, readonly string[] | null>> {
    const changes = new Map<LiveRecord, readonly string[] | null>();
    for (const record of this.touched) {
      const fields = record.isNew || record.deleted ? null : this.changedFields(record);
      if (fields?.length !== 0) changes.set(record, fields);
      if (this.isDueToPause()) yield* checkpoint();
    }
    return changes;
  }

  /** What has happened since this was last called. */
  takePendingChanges(): ReadonlyMap<LiveRecord, PendingChange> {
    const pendingChanges = this.#pendingChanges;
    this.#pendingChanges = new Map();
    return pendingChanges;
  }

  /** What first touched the record. */
  causeOf(record: LiveRecord): Cause {
    return this.#causes.get(record) ?? this.cause;
  }

  parentOf(record: LiveRecord): LiveRecord | null {
    const { parent } = record.definition;
    return parent && (this.field(record, parent.field) as LiveRecord | null);
  }

  /** Makes failures in this record and its parts name their field, after `prefix`. */
  addSubject(record: LiveRecord, prefix = ""): void {
    this.#subjects.set(record, prefix);
    // Its validations are about the caller, even if an `auto` is the first to change it.
    if (!this.#causes.has(record)) this.#causes.set(record, this.cause);
  }

  /** Where the caller's input has this field; null if the record is not one that they wrote. */
  placeOf(record: LiveRecord, field: string | null): string | null {
    const prefix = this.#subjects.get(record);
    if (prefix !== undefined) return (field === null ? prefix.slice(0, -1) : prefix + field) || null;
    const { parent } = record.definition;
    const holder = this.parentOf(record);
    if (!parent || !holder || record.deleted) return null;
    const list = this.placeOf(holder, parent.list);
    return list && `${list}.${record.position}${field === null ? "" : `.${field}`}`;
  }

  /** Notes that a field cannot have the value it was given. `problem` follows its label. */
  refuse(record: LiveRecord, field: Field, problem: Message, code: "INVALID" | "REQUIRED" = "INVALID"): void {
    if (this.isRefused(record, field.name)) return;
    this.#refused ??= new Map();
    this.#refused.set(record, (this.#refused.get(record) ?? new Set<string>()).add(field.name));
    const place = this.placeOf(record, field.name);
    const message: Message = (t) =>
      place === null
        ? t.field.sentenceOf(field.label, record.definition.label, translate(problem, t))
        : t.field.sentence(field.label, translate(problem, t));
    this.failures.push(failure(code, message, place));
  }

  isRefused(record: LiveRecord, field: string): boolean {
    return this.#refused?.get(record)?.has(field) ?? false;
  }

  #noteRead({ id }: RecordValue, name: string): void {
    if (name !== "id") this.#reads?.set(id, (this.#reads.get(id) ?? new Set<string>()).add(name));
  }

  /** Loads the stored value before it is changed, since `old` needs it after the next flush. */
  #loaded(record: LiveRecord, field: Field): Work<Value> {
    return this.resolve(() => {
      this.exists(record);
      return this.field(record, field.name);
    });
  }

  *#touchParents(part: LiveRecord, cause: Cause | null): Work<void> {
    const { parent } = part.definition;
    const holder = this.parentOf(part);
    if (!parent || !holder) return;
    const list = fieldOf(entityOf(this.model, parent.entity), parent.list);
    holder.changes.set(list.name, yield* this.#loaded(holder, list));
    if (cause) this.#note(holder, list.name, cause);
    else this.#mark(holder, list.name);
    yield* this.#touchParents(holder, cause);
  }

  #mark(record: LiveRecord, field: string | null): void {
    this.noteChange(record, field);
    this.touched.add(record);
    this.#store.mark(record, field);
  }

  #note(record: LiveRecord, field: string | null, cause: Cause): void {
    this.#mark(record, field);
    if (!this.#causes.has(record)) this.#causes.set(record, cause);
    const pending = this.#pendingChanges.get(record) ?? { fields: new Set<string>(), updatedBy: null };
    this.#pendingChanges.set(record, pending);
    if (field === null) pending.fields = null;
    else pending.fields?.add(field);
    if (!this.awaitingOnCreate.has(record) && cause.updating !== record) pending.updatedBy ??= cause;
  }
}

import { isWayBack } from "../../../../common/field-types/index.ts";
import type { RecordValue } from "../../../../common/values/value.ts";
import { actionRowsOf, rulesOfSequence } from "../../../../language/model/inventory.ts";
import { entityOf, fieldOf, rootOf } from "../../../../language/model/lookup.ts";
import type { Entity, Field, Model } from "../../../../language/model/model.ts";
import { readsOf } from "../../../../language/model/reads.ts";
import { fieldRule, isTrue, thisRecord } from "../../../../language/rules/build.ts";
import type { Rule, RuleOf } from "../../../../language/rules/tree.ts";
import { isGranted } from "../../../policy/permits.ts";
import { type LiveRecord, PastRecord } from "../../unit-of-work/records.ts";
import type { Given } from "../input.ts";
import type { Transaction } from "../transaction.ts";
import { readsChanges, valueBefore } from "./before.ts";
import { EffectFlows, type Ledger } from "./effects.ts";
import {
  CLEAN,
  type Flow,
  flowOf,
  HIDDEN,
  type Holder,
  INPUT,
  joined,
  type Label,
  PROBE,
  type Records,
  type Variables,
} from "./labels.ts";
import { flowOfRule, type Sources } from "./rules.ts";
import { type Side, WriteSet } from "./write-set.ts";

/** A write that will be undone. */
export interface Unsaved {
  /** The record that the request is about; never a part. */
  readonly record: LiveRecord;
  /** The fields that the input names, in it or its parts. */
  readonly supplied: ReadonlySet<Field>;
  /** Those that it gives for each new record, which so do not get their Default. */
  readonly given?: Given;
  /** The action that the request takes. */
  readonly action?: string | undefined;
  /** Whether the grants refuse it, so that the actor could never store it and read the result. */
  readonly forbidden?: boolean;
  /** Whether other records may hold unsaved input too, as in an import. */
  readonly amongOthers: boolean;
}

/**
 * Taint analysis of an unsaved write: which of its values follow from its input and from what the actor could
 * read before it. A stored write is in history and binds its author. An unsaved one can be repeated with any
 * input, so a value that depends both on that input and on hidden data would give the data away.
 *
 * It reads records, so its methods must be called inside `resolve`, once the write has made all its changes.
 */
export class Taint implements Sources, Ledger {
  readonly model: Model;
  readonly #transaction: Transaction;
  readonly #unsaved: Unsaved;
  readonly #writes = new WriteSet();
  /** The fields that have been found to hold a `PROBE`, in the request's own records and in any. */
  readonly #probes = { own: new Set<Field>(), any: new Set<Field>() };
  /** The fields that the input has made readable in some record. */
  readonly #widened = new Set<Field>();
  readonly #verdicts = new Map<
    Rule,
    { readonly mayDiffer: boolean; readonly of: Map<LiveRecord, boolean> }
  >();
  readonly #cells = new Map<Field, Map<Holder, Flow>>();
  /** Each part of a record may read all the others, as a share of their sum does. */
  #columns = new WeakMap<readonly RecordValue[], Map<Field, Flow>>();
  readonly #underWay = new Set<string>();
  #readable: ReadonlySet<string> = new Set();
  #isSettled = false;

  constructor(transaction: Transaction, unsaved: Unsaved) {
    this.model = transaction.model;
    this.#transaction = transaction;
    this.#unsaved = unsaved;
  }

  /** Whether the actor could read the field in the record as the write leaves it, whatever the hidden data is. */
  isReadableAfter(entity: Entity, field: Field): boolean {
    this.#settle();
    return this.#isReadable(entity, field);
  }

  /** Whether the field shows nothing hidden in this record. A list may still hold records that are. */
  isCleanField(record: LiveRecord, field: Field): boolean {
    this.#settle();
    return (this.#cell(record.definition, field, record).label & HIDDEN) === 0;
  }

  isCleanRule(record: LiveRecord, rule: Rule): boolean {
    this.#settle();
    return (this.flow(rule, this.about([record])).label & HIDDEN) === 0;
  }

  /** Whether an effect may have set it in the request's own records, or set something that it is made from. */
  isSetByEffect(entity: Entity, field: Field): boolean {
    this.#settle();
    const { fields } = readsOf(this.model, fieldRule(thisRecord(entity.name), field));
    return [...fields.keys()].some((each) => this.#writes.labelOf(each, "own") !== null);
  }

  /** Of the fields that have been asked about: whether the input could use it to show hidden data. */
  isWithheld(field: Field, records: "own" | "any"): boolean {
    return this.#probes[records].has(field) || this.#widened.has(field);
  }

  /** Of the fields that have been asked about: whether the input has fetched hidden data into it, in the request's own records. */
  isOwnProbe({ entity, field }: RuleOf<"field">): boolean {
    return this.#probes.own.has(fieldOf(entityOf(this.model, entity), field));
  }

  /** Whether the actor could read the field before the write. */
  wasReadable(record: LiveRecord, field: Field): boolean {
    const transaction = this.#transaction;
    const rule = transaction.access.readsField(record.definition, field);
    if (rule.kind === "literal") return isTrue(rule);
    const verdicts = this.#verdicts.get(rule) ?? {
      mayDiffer: readsChanges(transaction, rule),
      of: new Map(),
    };
    this.#verdicts.set(rule, verdicts);
    let verdict = verdicts.of.get(record);
    if (verdict === undefined) {
      const now = transaction.holds(rule, record);
      verdict = verdicts.mayDiffer ? valueBefore(transaction, rule, record) === true : now;
      if (now && !verdict) this.#widened.add(field);
      verdicts.of.set(record, verdict);
    }
    return verdict;
  }

  about(records: Records): Variables {
    const transaction = this.#transaction;
    const past =
      typeof records === "string" ? records : records.flatMap((each) => transaction.live(each).past ?? []);
    return new Map([
      ["this", { label: CLEAN, records }],
      ["old", { label: CLEAN, records: past }],
      ["me", { label: CLEAN, records: transaction.me ? [transaction.me] : [] }],
    ]);
  }

  flow(rule: Rule, variables: Variables): Flow {
    return flowOfRule(this, rule, variables);
  }

  table(entity: Entity): Label {
    return (
      (isTrue(this.#transaction.access.reads(entity)) ? CLEAN : HIDDEN) |
      (this.#writes.creationOf(entity) ?? CLEAN)
    );
  }

  fieldInAll(entity: Entity, field: Field, records: Records): Flow {
    if (typeof records === "string") return this.field(entity, field, records);
    const known = this.#columns.get(records) ?? new Map<Field, Flow>();
    const flow = known.get(field) ?? joined(records.map((each) => this.field(entity, field, each)));
    if (records.length > 1) this.#columns.set(records, known.set(field, flow));
    return flow;
  }

  field(entity: Entity, field: Field, holder: Holder): Flow {
    const { type } = field;
    const isNew =
      typeof holder !== "string" && !(holder instanceof PastRecord) && (holder as LiveRecord).isNew;
    if (type.kind === "referrers") {
      const source = entityOf(this.model, type.entity);
      const members =
        (this.#writes.creationOf(source) ?? CLEAN) | this.#changeOf(fieldOf(source, type.via), "any");
      const isWhole = isNew || isTrue(this.#transaction.access.readsField(source, fieldOf(source, type.via)));
      return flowOf(members | (isWhole ? CLEAN : HIDDEN), "any");
    }
    const cell = this.#cell(entity, field, holder);
    if (type.kind !== "many" || type.entity === "user" || isNew) return cell;
    return flowOf(cell.label | (this.table(entityOf(this.model, type.entity)) & HIDDEN), cell.records);
  }

  written(entity: Entity, field: Field, records: Records, label: Label): void {
    const sides: Side[] = typeof records === "string" ? [records] : records.map((each) => this.#sideOf(each));
    for (const side of new Set(sides)) this.#writes.add(this.model, entity, field, side, label);
  }

  created(entity: Entity, label: Label): void {
    this.#writes.addCreation(entity, label);
  }

  /** Labels only grow, and what is readable only shrinks, so this reaches a fixed point. */
  #settle(): void {
    if (this.#isSettled) return;
    const transaction = this.#transaction;
    const { record, amongOthers } = this.#unsaved;
    const own = this.#withParts(record);
    for (const { isNew, definition } of own) if (isNew || amongOthers) this.created(definition, INPUT);
    const holding = transaction.access
      .permits(record.definition, "read")
      .filter(({ where }) => transaction.holds(where, record));
    for (let progress = "", last = null; progress !== last; ) {
      // A grant that turns on a probe would show it, by which fields are there.
      const sure = holding.filter(
        ({ where }) =>
          ![...readsOf(this.model, where).fields.keys()].some((each) => this.#probes.any.has(each)),
      );
      this.#readable = new Set(sure.flatMap(({ fields }) => ["", ...fields]));
      this.#cells.clear();
      this.#columns = new WeakMap();
      this.#followEffects(own);
      for (const { where } of holding) this.flow(where, this.about([record]));
      last = progress;
      progress = `${this.#writes.revision} ${this.#probes.any.size}`;
    }
    this.#isSettled = true;
  }

  #withParts(record: LiveRecord): LiveRecord[] {
    if (record.deleted || this.#sideOf(record) !== "own") return [];
    const lists = [...record.definition.fields.values()].filter(({ type }) => type.kind === "parts");
    const parts = lists.flatMap(({ name }) => this.#transaction.partsOf(record, name));
    return [record, ...parts.flatMap((part) => this.#withParts(part))];
  }

  #followEffects(own: readonly LiveRecord[]): void {
    const effects = new EffectFlows(this);
    const writes = this.#writes;
    for (const entity of this.model.entities.values()) {
      const records = own.filter(({ definition }) => definition === entity);
      const made = records.filter(({ isNew }) => isNew);
      if (made.length > 0) effects.run(entity.onCreate, made, CLEAN);
      const rows = actionRowsOf(entity);
      const taken = rows.filter(({ action }) => action.name === this.#unsaved.action);
      if (taken.length > 0 && entity === this.#unsaved.record.definition)
        effects.take(entity, taken, records, CLEAN);
      const isEdited = made.length < records.length && this.#unsaved.supplied.size > 0;
      const [ownUpdate, otherUpdate] = [writes.updateOf(entity, "own"), writes.updateOf(entity, "others")];
      if (isEdited || ownUpdate !== null) effects.run(entity.onUpdate, records, ownUpdate ?? CLEAN);
      if (otherUpdate !== null) effects.run(entity.onUpdate, "others", otherUpdate);

      const autos = rows.filter(({ row }) => row.by.kind === "auto");
      const isWoken = autos.some(({ row }) => row.when && this.#isAffected(row.when));
      if (autos.length > 0 && records.length > 0) effects.take(entity, autos, records, CLEAN);
      if (autos.length > 0 && (isWoken || otherUpdate !== null || writes.creationOf(entity) !== null))
        effects.take(entity, autos, "others", CLEAN);
    }
  }

  /** Whether the write could change anything that the rule reads. */
  #isAffected(rule: Rule): boolean {
    const { fields, tables } = readsOf(this.model, rule);
    const isMade = (entity: Entity): boolean => this.#writes.creationOf(entity) !== null;
    return (
      [...tables].some((name) => isMade(entityOf(this.model, name))) ||
      [...fields].some(
        ([field, entity]) =>
          isMade(entity) || this.#unsaved.supplied.has(field) || this.#writes.labelOf(field, "any") !== null,
      )
    );
  }

  /** The request's own are its record, and the parts that were there or that its input gives. */
  #sideOf(value: RecordValue): Side {
    const transaction = this.#transaction;
    const record = transaction.live(value);
    if (record.isNew && record !== this.#unsaved.record && transaction.causeOf(record) !== transaction.cause)
      return "others";
    return this.#isWithin(record) ? "own" : "others";
  }

  #isWithin(record: LiveRecord): boolean {
    const holder = this.#transaction.parentOf(record);
    return holder ? this.#isWithin(holder) : record === this.#unsaved.record;
  }

  #isReadable(entity: Entity, field: Field): boolean {
    const { prefix } = rootOf(this.model, entity);
    return this.#readable.has(isGranted(field) ? prefix + field.name : prefix.slice(0, -1));
  }

  /** The label of what the input and the effects may have put into a stored field. */
  #changeOf(field: Field, given: Side): Label {
    const side = this.#unsaved.amongOthers ? "any" : given;
    const isSupplied = side !== "others" && this.#unsaved.supplied.has(field);
    return (isSupplied ? INPUT : CLEAN) | (this.#writes.labelOf(field, side) ?? CLEAN);
  }

  #cell(entity: Entity, field: Field, holder: Holder): Flow {
    const known = this.#cells.get(field) ?? new Map<Holder, Flow>();
    this.#cells.set(field, known);
    let flow = known.get(holder);
    if (!flow) {
      flow =
        typeof holder === "string"
          ? flowOf(this.#labelInAny(entity, field, holder), "any")
          : this.#flowIn(holder, field);
      known.set(holder, flow);
      if (flow.label === PROBE) this.#probes.any.add(field);
    }
    return flow;
  }

  #labelInAny(entity: Entity, field: Field, side: "any" | "others"): Label {
    const isReadable = isTrue(this.#transaction.access.readsField(entity, field));
    const variables = this.about(side);
    if (field.formula) {
      const label = this.#formulaLabel(field, variables);
      return isReadable && !(label & INPUT) ? CLEAN : label;
    }
    const label = (isReadable ? CLEAN : HIDDEN) | this.#changeOf(field, side);
    const creation = this.#writes.creationOf(entity);
    // A Default may read its own field in other records, which adds nothing.
    const key = `${entity.name}.${field.name} ${side}`;
    if (creation === null || !field.default || this.#underWay.has(key)) return label;
    this.#underWay.add(key);
    try {
      return label | creation | this.flow(field.default, variables).label;
    } finally {
      this.#underWay.delete(key);
    }
  }

  #formulaLabel({ formula }: Field, variables: Variables): Label {
    const rules = [formula?.rule ?? [], formula?.frozenWhen ?? []].flat();
    return rules.reduce((label, rule) => label | this.flow(rule, variables).label, CLEAN);
  }

  #flowIn(holder: RecordValue, field: Field): Flow {
    const transaction = this.#transaction;
    const record = transaction.live(holder);
    const isPast = holder instanceof PastRecord;
    const wasReadable = record.isNew || this.wasReadable(record, field);
    const side = this.#sideOf(record);
    let label = wasReadable ? CLEAN : HIDDEN;
    if (!isPast)
      label = field.formula
        ? this.#labelOfFormula(record, field, label)
        : label | this.#labelOfStored(record, field, side);
    if (!isPast && this.#isWithin(record)) {
      // What no input can steer is only what the actor would read of any stored result.
      const isRead = wasReadable && !this.#unsaved.forbidden && this.#isReadable(record.definition, field);
      if (label === HIDDEN && isRead) label = CLEAN;
      if (label === PROBE) this.#probes.own.add(field);
    }
    if (label & HIDDEN || !("entity" in field.type)) return flowOf(label, []);
    // An effect may have pointed it elsewhere for a while.
    const wasMoved =
      !isPast &&
      !isWayBack(field.type) &&
      field.type.kind !== "part of" &&
      this.#writes.labelOf(field, side) !== null;
    return flowOf(
      label,
      wasMoved ? "any" : ([transaction.field(holder, field.name) ?? []].flat() as RecordValue[]),
    );
  }

  #labelOfFormula(record: LiveRecord, field: Field, before: Label): Label {
    const { rule, frozenWhen } = field.formula ?? {};
    if (record.isNew) return this.#formulaLabel(field, this.about([record]));
    const mayThaw = frozenWhen && this.flow(frozenWhen, this.about([record])).label !== CLEAN;
    if (!mayThaw && record.past && this.#transaction.isFrozen(record.past, field)) return before;
    if (!mayThaw && rule && !this.#isAffected(rule)) return before;
    const label = this.#formulaLabel(field, this.about([record]));
    return label & INPUT ? label : label & before;
  }

  #labelOfStored(record: LiveRecord, field: Field, side: Side): Label {
    const change = this.#changeOf(field, side);
    const isStamp = field.system && (field.name === "version" || field.name === "updated_at");
    // The request's record gets new stamps whatever its effects do.
    if (isStamp && record !== this.#unsaved.record)
      return this.#writes.updateOf(record.definition, side) ?? CLEAN;
    // An earlier row may have made it.
    if (
      this.#unsaved.amongOthers &&
      side === "others" &&
      !record.isNew &&
      this.#writes.creationOf(record.definition) !== null
    )
      return change | (this.#labelInAny(record.definition, field, side) & (field.default ? PROBE : INPUT));
    if (!record.isNew || this.#unsaved.given?.get(record)?.has(field.name)) return change;
    const rules = [field.default ?? [], rulesOfSequence(field)].flat();
    // A number counts the entity's records.
    const start = change | (field.sequence ? this.table(record.definition) & HIDDEN : CLEAN);
    // A Default may read its own field, in this record or another new one. What holds of any record ends that circle.
    const key = `${record.entity}.${field.name} new`;
    if (this.#underWay.has(key)) return start | this.#labelInAny(record.definition, field, "any");
    this.#underWay.add(key);
    try {
      return rules.reduce((label, rule) => label | this.flow(rule, this.about([record])).label, start);
    } finally {
      this.#underWay.delete(key);
    }
  }
}
